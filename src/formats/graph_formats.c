// The formats that list every node: JSON Lines, Graphviz and the table.
#include "formats/graph_formats.h"

#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/number.h"
#include "base/outfile.h"
#include "formats/node_text.h"
#include "turtle/walk.h"

typedef VEC(const FieldInfo *) Fields;

typedef struct {
    Ref target;
    uint32_t bits;
} Edge;

typedef struct Listing {
    Vm *vm;
    OutFile file;
    Text text, scratch;
    Census census;
    size_t written;
    void (*write_node)(struct Listing *listing, const Visit *visit);
    Fields *fields;            // by class id: those that are shown, for the classes that occur
    VEC(const char *) columns; // of the table
    VEC(Edge) edges;           // that leave the node
} Listing;

static uint32_t id_of(const Listing *listing, Ref node) {
    return map_get(&listing->census.numbers, node) - 1;
}

static void list_fields(Listing *listing) {
    size_t class_count = listing->vm->program->classes.count;
    listing->fields = allocate(class_count, sizeof(Fields));
    bool *is_listed = allocate(class_count, sizeof(bool));
    vec_each (node, &listing->census.nodes) {
        const Class *class = class_of(listing->vm, *node);
        for (uint32_t i = 0; !is_listed[class->id] && i < class->field_count; i++) {
            const FieldInfo *field = &class->fields[i];
            if (field->name[0] != '$' && class_field(class, field->name) == field)
                vec_push(&listing->fields[class->id], field);
        }
        is_listed[class->id] = true;
    }
    free(is_listed);
}

// Returns all their bits.
static uint32_t list_edges(Listing *listing, Ref node) {
    const Graph *graph = &listing->vm->graph;
    listing->edges.count = 0;
    each_child (child, graph, node) vec_push(&listing->edges, (Edge){child, node_edge(graph, child)});
    each_side_edge (edge, graph, node) vec_push(&listing->edges, (Edge){edge->ends[1], edge->bits});
    uint32_t bits = 0;
    vec_each (edge, &listing->edges) bits |= edge->bits;
    return bits;
}

static WalkOrder list_node(void *context, const Visit *visit) {
    Listing *listing = context;
    if (id_of(listing, visit->node) < listing->written) return WALK_SKIP_CHILDREN;
    listing->write_node(listing, visit);
    listing->written++;
    outfile_drain(&listing->file, &listing->text);
    return WALK_ON;
}

// The walks repeat those of the census.
static bool list_nodes(Listing *listing, Text *error) {
    Vm *vm = listing->vm;
    while (listing->written < listing->census.nodes.count) {
        if (turtle_walk(vm, listing->census.nodes.at[listing->written], (Visitor){list_node, listing}))
            continue;
        refuse(error, "cannot write %s: %s", listing->file.path, text_string(&vm->fault.message));
        fault_free(&vm->fault);
        return false;
    }
    return true;
}

static void listing_free(Listing *listing) {
    for (size_t id = 0; id < listing->vm->program->classes.count; id++) vec_free(&listing->fields[id]);
    free(listing->fields);
    census_free(&listing->census);
    vec_free(&listing->text);
    vec_free(&listing->scratch);
    vec_free(&listing->columns);
    vec_free(&listing->edges);
}

static bool write_listing(Listing *listing, const char *path, void (*begin)(Listing *listing),
                          const char *end, Text *error) {
    if (!outfile_open(&listing->file, path, error)) return false;
    census_take(&listing->census, &listing->vm->graph, listing->vm->graph.root);
    list_fields(listing);
    if (begin) begin(listing);
    bool is_listed = list_nodes(listing, error);
    listing_free(listing);
    if (!is_listed) {
        outfile_discard(&listing->file);
        return false;
    }
    outfile_write(&listing->file, end, strlen(end));
    return outfile_commit(&listing->file, error);
}

static void add_vector(Text *text, Vector vector, void (*add_number)(Text *text, double value, Kind kind)) {
    double parts[] = {vector.x, vector.y, vector.z};
    for (int i = 0; i < 3; i++) {
        if (i) text_add(text, ",");
        add_number(text, parts[i], KIND_DOUBLE);
    }
}

// JSON Lines

static void add_json_edges(Listing *listing, Ref node) {
    Text *text = &listing->text;
    uint32_t kinds = list_edges(listing, node);
    for (uint32_t rest = kinds; rest; rest &= rest - 1) {
        int bit = __builtin_ctz(rest);
        text_add(text, rest == kinds ? "\"" : ",\"");
        text_edge_kind(text, bit);
        const char *separator = "\":[";
        vec_each (edge, &listing->edges) {
            if (!(edge->bits >> bit & 1)) continue;
            text_add(text, separator);
            text_long(text, id_of(listing, edge->target));
            separator = ",";
        }
        text_add(text, "]");
    }
}

static void add_json_pose(Text *text, const Visit *visit) {
    const Frame *frame = &visit->pose.frame;
    static const char *const keys[] = {",\"position\":[", "],\"head\":[", "],\"left\":[", "],\"up\":["};
    Vector vectors[] = {frame->origin, frame->head, frame->left, frame->up};
    for (int i = 0; i < 4; i++) {
        text_add(text, keys[i]);
        add_vector(text, vectors[i], json_number);
    }
    text_add(text, "]");
    if (visit->command.verb != VERB_SEGMENT) return;
    text_add(text, ",\"segment\":{\"length\":");
    json_number(text, visit->pose.resolved.amount, KIND_FLOAT);
    text_add(text, ",\"diameter\":");
    json_number(text, visit->pose.resolved.diameter, KIND_FLOAT);
    text_add(text, "}");
}

static void add_json_node(Listing *listing, const Visit *visit) {
    Text *text = &listing->text;
    const Class *class = class_of(listing->vm, visit->node);
    text_add(text, "{\"id\":");
    text_long(text, listing->written);
    text_add(text, ",\"type\":");
    text_json(text, class->name);
    text_add(text, ",\"fields\":{");
    vec_each (field, &listing->fields[class->id]) {
        if (field != listing->fields[class->id].at) text_add(text, ",");
        text_json(text, (*field)->name);
        text_add(text, ":");
        json_field(text, listing->vm, &listing->census, visit->node, *field);
    }
    text_add(text, "},\"edges\":{");
    add_json_edges(listing, visit->node);
    text_add(text, "}");
    add_json_pose(text, visit);
    text_add(text, "}\n");
}

bool write_jsonl(Vm *vm, const char *path, Text *error) {
    return write_listing(&(Listing){vm, .write_node = add_json_node}, path, NULL, "", error);
}

// Graphviz

static void add_dot_edge(Listing *listing, Ref target, int bit) {
    Text *text = &listing->text;
    uint32_t kind = 1U << bit;
    text_format(text, "  n%zu -> n%u", listing->written, id_of(listing, target));
    if (kind == EDGE_BRANCH) text_add(text, " [style=dashed]");
    if (!(kind & EDGE_TREE)) {
        text_format(text, " [style=dotted, color=%1$s, fontcolor=%1$s, label=",
                    kind == EDGE_REFINE ? "blue" : "brown");
        text_edge_kind(text, bit);
        text_add(text, "]");
    }
    text_add(text, ";\n");
}

static void add_dot_node(Listing *listing, const Visit *visit) {
    Text *text = &listing->text;
    listing->scratch.count = 0;
    text_node(&listing->scratch, listing->vm, visit->node);
    text_format(text, "  n%zu [label=\"", listing->written);
    vec_each (byte, &listing->scratch) {
        if (*byte == '"' || *byte == '\\') text_add(text, "\\");
        text_append(text, byte, 1);
        // Graphviz reads entities in labels.
        if (*byte == '&') text_add(text, "amp;");
    }
    text_add(text, "\"];\n");
    list_edges(listing, visit->node);
    vec_each (edge, &listing->edges) {
        for (uint32_t rest = edge->bits; rest; rest &= rest - 1)
            add_dot_edge(listing, edge->target, __builtin_ctz(rest));
    }
}

static void begin_dot(Listing *listing) {
    text_add(&listing->text,
             "// Successor edges are solid and branch edges dashed; all others are dotted and named.\n"
             "digraph xylem {\n  rankdir=BT;\n  node [shape=box, style=rounded];\n");
}

bool write_dot(Vm *vm, const char *path, Text *error) {
    return write_listing(&(Listing){vm, .write_node = add_dot_node}, path, begin_dot, "}\n", error);
}

// The table

static const char FIXED_COLUMNS[] =
    "id,parent,edge,type,x,y,z,head_x,head_y,head_z,segment_length,segment_diameter";

static size_t column_of(Listing *listing, const char *name) {
    for (size_t column = 0; column < listing->columns.count; column++)
        if (strcmp(listing->columns.at[column], name) == 0) return column;
    vec_push(&listing->columns, name);
    return listing->columns.count - 1;
}

static bool is_fixed_column(const char *name) {
    size_t length = strlen(name);
    for (const char *column = FIXED_COLUMNS; column; column = strchr(column, ',')) {
        column += *column == ',';
        if (strcspn(column, ",") == length && strncmp(column, name, length) == 0) return true;
    }
    return false;
}

// Also spreads each class's fields over the columns, with null for those that it lacks.
static void begin_table(Listing *listing) {
    for (size_t id = 0; id < listing->vm->program->classes.count; id++) {
        Fields spread = {0};
        vec_each (field, &listing->fields[id]) {
            size_t column = column_of(listing, (*field)->name);
            while (spread.count <= column) vec_push(&spread, NULL);
            spread.at[column] = *field;
        }
        vec_free(&listing->fields[id]);
        listing->fields[id] = spread;
    }
    text_add(&listing->text, FIXED_COLUMNS);
    vec_each (name, &listing->columns)
        text_format(&listing->text, ",%s%s", is_fixed_column(*name) ? "field." : "", *name);
    text_add(&listing->text, "\n");
}

static void add_number_cell(Text *text, double value, Kind kind) {
    if (kind == KIND_FLOAT)
        csv_float(text, (float)value);
    else
        csv_number(text, value + 0.0);
}

static void add_field_cell(Listing *listing, Ref node, const FieldInfo *field) {
    const Vm *vm = listing->vm;
    Value value = vm_load(vm, node, field->offset, field->kind);
    listing->scratch.count = 0;
    if (field->kind == KIND_FLOAT || field->kind == KIND_DOUBLE) {
        add_number_cell(&listing->text, field->kind == KIND_FLOAT ? value.f : value.d, field->kind);
        return;
    }
    if (field->kind == KIND_REF && !value.r) return;
    if (field->kind == KIND_REF && class_of(vm, value.r)->id == CLASS_STRING)
        vm_text(vm, value.r, &listing->scratch);
    else if (field->kind == KIND_REF && map_get(&listing->census.numbers, value.r))
        text_long(&listing->scratch, id_of(listing, value.r));
    else
        text_field(&listing->scratch, vm, node, field);
    csv_text(&listing->text, text_string(&listing->scratch));
}

// The parent of a node that has none in the tree is the first node from which an edge leads to it.
static void add_parent_cells(Listing *listing, Ref node) {
    const Graph *graph = &listing->vm->graph;
    Ref parent = node_parent(graph, node);
    int32_t bits = node_edge(graph, node);
    if (node != graph->root && !(parent && map_get(&listing->census.numbers, parent))) {
        EdgeCursor cursor = 0;
        do parent = graph_neighbour(graph, node, EDGE_ANY, AGAINST, &cursor);
        while (parent && !map_get(&listing->census.numbers, parent));
        bits = graph_edge(graph, parent, node);
    }
    if (parent) text_long(&listing->text, id_of(listing, parent));
    text_add(&listing->text, ",");
    if (parent) text_edge_kind(&listing->text, __builtin_ctz(bits));
}

static void add_row(Listing *listing, const Visit *visit) {
    Text *text = &listing->text;
    const Class *class = class_of(listing->vm, visit->node);
    text_long(text, listing->written);
    text_add(text, ",");
    add_parent_cells(listing, visit->node);
    text_format(text, ",%s,", class->name);
    add_vector(text, visit->pose.frame.origin, add_number_cell);
    text_add(text, ",");
    add_vector(text, visit->pose.frame.head, add_number_cell);
    float sizes[] = {visit->pose.resolved.amount, visit->pose.resolved.diameter};
    for (int i = 0; i < 2; i++) {
        text_add(text, ",");
        if (visit->command.verb == VERB_SEGMENT) csv_float(text, sizes[i]);
    }
    const Fields *fields = &listing->fields[class->id];
    for (size_t column = 0; column < listing->columns.count; column++) {
        text_add(text, ",");
        if (column < fields->count && fields->at[column])
            add_field_cell(listing, visit->node, fields->at[column]);
    }
    text_add(text, "\n");
}

bool write_node_table(Vm *vm, const char *path, Text *error) {
    return write_listing(&(Listing){vm, .write_node = add_row}, path, begin_table, "", error);
}
