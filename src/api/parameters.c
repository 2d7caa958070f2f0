// Values of parameters as text, both ways.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/number.h"
#include "base/suggestion.h"

// Without `vm` the text is only checked.
typedef struct {
    Vm *vm;
    const char *at;
} Reader;

static void skip_blanks(Reader *reader) { reader->at += strspn(reader->at, " \t"); }

static bool take(Reader *reader, const char *any_of) {
    skip_blanks(reader);
    return *reader->at && strchr(any_of, *reader->at) && reader->at++;
}

static bool read_number(Reader *reader, Kind kind, Value *value) {
    static const int64_t largest[] = {[KIND_BYTE] = INT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, INT64_MAX};
    const char *start = reader->at;
    char *end;
    double real = read_real(start, &end, false);
    reader->at = end + (*end && strchr(kind >= KIND_FLOAT ? "fFdD" : "lL", *end));
    if (end == start) return false;
    if (kind == KIND_DOUBLE) value->d = real;
    if (kind == KIND_FLOAT) value->f = (float)real;
    if (kind >= KIND_FLOAT)
        return isfinite(kind == KIND_FLOAT ? value->f : real) || isalpha((unsigned char)end[-1]);
    char *whole_end;
    errno = 0;
    int64_t whole = strtoll(start, &whole_end, strpbrk(start, "xX") == start + 1 ? 16 : 10);
    // Spreadsheets and scripts write whole numbers as 3.0 or 1e6.
    if (whole_end != end && (real != floor(real) || fabs(real) > 0x1p53)) return false;
    if (whole_end != end) whole = (int64_t)real;
    if (kind == KIND_LONG)
        value->l = whole;
    else
        value->i = (int32_t)whole;
    return !errno && whole <= largest[kind] && whole >= (kind == KIND_CHAR ? 0 : ~largest[kind]);
}

// Quoted, or else as it stands up to one of `ends`.
static bool read_string(Reader *reader, const char *ends, Value *value) {
    Text text = {0};
    if (take(reader, "\"")) {
        for (; *reader->at && *reader->at != '"'; reader->at++) {
            bool is_escaped = *reader->at == '\\' && reader->at[1] && strchr("\"\\", reader->at[1]);
            text_append(&text, reader->at += is_escaped, 1);
        }
        if (!take(reader, "\"")) return vec_free(&text), false;
    } else {
        text_append(&text, reader->at, strcspn(reader->at, ends));
        reader->at += text.count;
    }
    if (reader->vm) value->r = vm_string(reader->vm, text_string(&text), text.count);
    vec_free(&text);
    return true;
}

static bool read_value(Reader *reader, const Type *type, bool is_nested, Value *value);

static bool read_array(Reader *reader, const Type *type, bool is_nested, Value *value) {
    bool has_braces = take(reader, "{["), is_read = has_braces || !is_nested;
    VEC(Value) elements = {0};
    if (is_read && !(has_braces && take(reader, "}]"))) {
        do {
            vec_push(&elements, (Value){.l = 0});
            is_read = read_value(reader, type->element, true, &vec_last(&elements));
        } while (is_read && take(reader, ","));
        is_read = is_read && (!has_braces || take(reader, "}]"));
    }
    if (is_read && reader->vm) {
        Kind kind = type->element->kind;
        value->r = heap_new_array(&reader->vm->heap, &type->class, (uint32_t)elements.count);
        for (size_t i = 0; i < elements.count; i++)
            memcpy(ELEMENTS(reader->vm, char, value->r) + i * element_size(kind), &elements.at[i],
                   element_size(kind));
    }
    vec_free(&elements);
    return is_read;
}

static bool read_value(Reader *reader, const Type *type, bool is_nested, Value *value) {
    skip_blanks(reader);
    if (type->element) return read_array(reader, type, is_nested, value);
    if (type->kind == KIND_REF) return read_string(reader, is_nested ? ",}]" : "", value);
    if (type->kind == KIND_CHAR && reader->at[0] == '\'' && reader->at[1] && reader->at[2] == '\'') {
        value->i = (unsigned char)reader->at[1];
        reader->at += 3;
        return true;
    }
    if (type->kind != KIND_BOOLEAN) return read_number(reader, type->kind, value);
    value->i = !strncasecmp(reader->at, "true", 4);
    if (!value->i && strncasecmp(reader->at, "false", 5) != 0) return false;
    reader->at += value->i ? 4 : 5;
    return true;
}

static bool parse(Vm *vm, const char *text, const Type *type, Value *value) {
    Reader reader = {vm, text};
    bool is_read = read_value(&reader, type, false, value);
    skip_blanks(&reader);
    return is_read && !*reader.at;
}

static void write_value(const Vm *vm, const Type *type, Value value, Text *out) {
    if (type->kind == KIND_REF && !value.r) {
        text_add(out, "null");
    } else if (type->element) {
        size_t size = element_size(type->element->kind);
        text_add(out, "{");
        for (int32_t i = 0; i < length_of(vm, value.r); i++) {
            Value element = {.l = 0};
            memcpy(&element, ELEMENTS(vm, char, value.r) + (size_t)i * size, size);
            if (size == 1) element.i = (element.i << 24) >> 24;
            text_add(out, i ? ", " : "");
            write_value(vm, type->element, element, out);
        }
        text_add(out, "}");
    } else if (type->kind == KIND_REF) {
        Text text = {0};
        vm_text(vm, value.r, &text);
        text_add(out, "\"");
        vec_each (byte, &text) text_format(out, *byte == '"' || *byte == '\\' ? "\\%c" : "%c", *byte);
        text_add(out, "\"");
        vec_free(&text);
    } else if (type->kind >= KIND_FLOAT) {
        type->kind == KIND_FLOAT ? text_float(out, value.f) : text_double(out, value.d);
    } else if (type->kind == KIND_BOOLEAN) {
        text_add(out, value.i ? "true" : "false");
    } else {
        text_format(out, "%lld", type->kind == KIND_LONG ? (long long)value.l : value.i);
    }
}

static void store(XylemSimulation *simulation, const Field *field, const char *text, Ref instance) {
    Value value = {.l = 0};
    parse(&simulation->vm, text, field->type, &value);
    if (instance)
        vm_save(&simulation->vm, instance, field->offset, field->type->kind, value);
    else
        simulation->vm.statics[field->offset] = value;
}

void override_parameter(Vm *vm, uint32_t parameter, Ref instance) {
    XylemSimulation *simulation = vm->host.owner;
    if (simulation->overrides[parameter])
        store(simulation, simulation->model->checker.parameters.at[parameter],
              simulation->overrides[parameter], instance);
}

static const Field *find_parameter(XylemSimulation *simulation, const char *name) {
    const XylemModel *model = simulation->model;
    Suggestion suggestion = {.wanted = name};
    const char *shared = NULL, *dot = strchr(name, '.');
    for (size_t i = 0; i < model->parameters.count; i++) {
        const Field *field = model->checker.parameters.at[i];
        bool is_in_file = dot && !strcmp(dot + 1, field->name) &&
                          !strncmp(name, field->owner->name, (size_t)(dot - name)) &&
                          !field->owner->name[dot - name];
        if (is_in_file || !strcmp(model->parameters.at[i].name, name)) return field;
        if (!strcmp(field->name, name)) shared = model->parameters.at[i].name;
        suggest(&suggestion, model->parameters.at[i].name);
    }
    if (shared)
        misuse(simulation, "several files have a parameter %s: write it with its file, as in %s", name,
               shared);
    else if (suggestion.best)
        misuse(simulation, "no parameter %s; did you mean %s?", name, suggestion.best);
    else
        misuse(simulation, "no parameter %s; `xylem params %s` lists them", name, model->path);
    return NULL;
}

static Ref holder_of(const XylemSimulation *simulation, const Field *field) {
    return field->flags & MOD_STATIC ? 0 : simulation_instance(simulation, field->owner);
}

static XylemStatus set_body(XylemSimulation *simulation, void *context) {
    const char *name = ((const char **)context)[0], *text = ((const char **)context)[1];
    const Field *field = find_parameter(simulation, name);
    if (!field) return XYLEM_MISUSED;
    if (!parse(NULL, text, field->type, &(Value){.l = 0})) {
        bool has_comma = strchr(text, ',') && !field->type->element && field->type->kind >= KIND_FLOAT;
        return misuse(simulation, "%s is of type %s, which cannot be `%s`%s", name, field->type->name, text,
                      has_comma ? ": write a decimal point" : "");
    }
    if (simulation->stage == STAGE_NEW)
        simulation->overrides[field->parameter - 1] = arena_string(&simulation->arena, text, strlen(text));
    else
        store(simulation, field, text, holder_of(simulation, field));
    return XYLEM_OK;
}

XylemStatus xylem_set(XylemSimulation *simulation, const char *name, const char *value) {
    return simulation_enter(simulation, set_body, (const char *[]){name, value});
}

static XylemStatus get_body(XylemSimulation *simulation, void *name) {
    const Field *field = find_parameter(simulation, name);
    if (!field || !simulation_advance(simulation, STAGE_INITIALIZED)) return XYLEM_MISUSED;
    const Vm *vm = &simulation->vm;
    Ref holder = holder_of(simulation, field);
    simulation->answer.count = 0;
    write_value(vm, field->type,
                holder ? vm_load(vm, holder, field->offset, field->type->kind) : vm->statics[field->offset],
                &simulation->answer);
    return XYLEM_OK;
}

const char *xylem_get(XylemSimulation *simulation, const char *name) {
    return simulation_enter(simulation, get_body, (void *)name) ? NULL : simulation->answer.at;
}
