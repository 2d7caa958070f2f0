#include "formats/node_text.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

// A large table that many nodes share would otherwise be written for each.
enum { MAX_ELEMENTS = 1000, MAX_NESTING = 2, MAX_TUPLE = 16 };

// The fewest digits that read back, and whole numbers without `.0`.
static void text_number(Text *text, double value, Kind kind) {
    if (fabs(value) < 1e7 && value == (int32_t)value)
        text_long(text, (int32_t)value);
    else if (kind == KIND_FLOAT)
        text_float(text, (float)value);
    else
        text_double(text, value);
}

void json_number(Text *text, double value, Kind kind) {
    if (!isfinite(value)) text_add(text, "\"");
    text_number(text, value, kind);
    if (!isfinite(value)) text_add(text, "\"");
}

typedef struct {
    Text *text;
    const Vm *vm;
    const Census *census; // for JSON
    int nesting;
} Printer;

static void print_value(Printer printer, Value value, Kind kind);

static Value element(const Vm *vm, Ref array, Kind kind, int32_t index) {
    uint32_t size = element_size(kind), offset = ARRAY_HEADER + index * size;
    if (size >= 4) return vm_load(vm, array, offset, kind);
    return (Value){.i = size == 1 ? AT(vm, int8_t, array, offset) : AT(vm, uint16_t, array, offset)};
}

// Vectors, colours and matrices.
static bool is_tuple(const Class *class) {
    for (uint32_t i = 0; i < class->field_count; i++)
        if (class->fields[i].kind == KIND_REF) return false;
    return class->is_builtin && !class->is_node && class->field_count && class->field_count <= MAX_TUPLE;
}

static void print_list(Printer printer, Ref object, const Class *class) {
    bool is_array = class->element_kind != KIND_VOID;
    const char *brackets = printer.census ? "[]" : is_array ? "{}" : "()";
    int32_t count = is_array ? length_of(printer.vm, object) : (int32_t) class->field_count;
    printer.nesting++;
    text_append(printer.text, brackets, 1);
    for (int32_t i = 0; i < count; i++) {
        if (i) text_add(printer.text, printer.census ? "," : ", ");
        Kind kind = is_array ? class->element_kind : class->fields[i].kind;
        print_value(printer,
                    is_array ? element(printer.vm, object, kind, i)
                             : vm_load(printer.vm, object, class->fields[i].offset, kind),
                    kind);
    }
    text_append(printer.text, brackets + 1, 1);
}

static void print_object(Printer printer, Ref object) {
    const Class *class = class_of(printer.vm, object);
    uint32_t number = printer.census && class->is_node ? map_get(&printer.census->numbers, object) : 0;
    if (class->id == CLASS_STRING) {
        Text string = {0};
        vm_text(printer.vm, object, &string);
        text_json(printer.text, text_string(&string));
        vec_free(&string);
    } else if (number) {
        text_format(printer.text, "{\"node\":%u}", number - 1);
    } else if (class->element_kind != KIND_VOID
                   ? printer.nesting < MAX_NESTING && length_of(printer.vm, object) <= MAX_ELEMENTS
                   : is_tuple(class)) {
        print_list(printer, object, class);
    } else {
        (printer.census ? text_json : text_add)(printer.text, class->name);
    }
}

static void print_value(Printer printer, Value value, Kind kind) {
    if (kind == KIND_BOOLEAN)
        text_add(printer.text, value.i ? "true" : "false");
    else if (kind <= KIND_LONG)
        text_long(printer.text, kind == KIND_LONG ? value.l : value.i);
    else if (kind <= KIND_DOUBLE)
        (printer.census ? json_number : text_number)(printer.text, kind == KIND_FLOAT ? value.f : value.d,
                                                     kind);
    else if (value.r)
        print_object(printer, value.r);
    else
        text_add(printer.text, "null");
}

void json_field(Text *text, const Vm *vm, const Census *census, Ref node, const FieldInfo *field) {
    print_value((Printer){text, vm, census}, vm_load(vm, node, field->offset, field->kind), field->kind);
}

void text_field(Text *text, const Vm *vm, Ref node, const FieldInfo *field) {
    json_field(text, vm, NULL, node, field);
}

// F stores the diameter and colour that were left out as -1.
static uint32_t argument_count(const Vm *vm, Ref node) {
    const Class *class = class_of(vm, node);
    if (!class->is_builtin || strcmp(class->name, "F") != 0) return class->parameter_count;
    return AT(vm, int32_t, node, class->operands[2]) != -1 ? 3
           : AT(vm, float, node, class->operands[1]) != -1 ? 2
                                                           : 1;
}

void text_node(Text *text, const Vm *vm, Ref node) {
    const Class *class = class_of(vm, node);
    uint32_t count = argument_count(vm, node);
    text_add(text, class->name);
    for (uint32_t i = 0; i < count; i++) {
        text_add(text, i ? ", " : "(");
        text_field(text, vm, node, &class->parameters[i]);
    }
    if (count) text_add(text, ")");
}

void text_edge_kind(Text *text, int bit) {
    static const char *const names[] = {
        [8] = "successor", [9] = "branch",    [10] = "contains",     [12] = "refine",
        [13] = "mark",     [14] = "notifies", [15] = "into_carrier", [16] = "from_carrier"};
    if (bit >= (int)COUNT_OF(names))
        text_format(text, "EDGE_%d", bit - (int)COUNT_OF(names));
    else if (names[bit])
        text_add(text, names[bit]);
    else
        text_format(text, "bit_%d", bit);
}
