// Turns the objects in a project's graph into the text of a class, with a method that makes each. Only names
// that the checker knows, and numbers that were printed here, go into that text.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/project.h"

enum { MAX_SAVED_DEPTH = 50, MAX_SAVED_NODES = 20000, MAX_SAVED_NUMBERS = 1000000 };

// What has become of a node of the graph. Its method is named by its offset.
typedef struct {
    const Element *element;
    Type *type; // null if it could not be made, and while it is being written
    bool is_visited;
} Saved;

typedef struct {
    XylemModel *model;
    Project *project;
    const Document *graph;
    Member *ids; // 1 + the index in `nodes`
    LIST(Saved) nodes;
    Member *warned;
    Text text;
    int depth;
} Writing;

// An expression of XL. Without a type, there is none.
typedef struct {
    Type *type;
    const char *text;
} Code;

#define FORMAT(...) arena_format(arena_of(c), __VA_ARGS__)

static Code warn_once(Writing *writing, const Element *element, const char *message) {
    Checker *c = &writing->model->checker;
    if (!add_member(c, &writing->warned, named(c, message))->index++)
        report_warning(c->sources, document_pos(writing->model, writing->graph, element->offset), "%s",
                       message);
    return (Code){0};
}

static const char *full_name(Checker *c, const Type *type) {
    if (type->element) return FORMAT("%s[]", full_name(c, type->element));
    if (type->outer) return FORMAT("%s.%s", full_name(c, type->outer), type->name);
    return type->package ? FORMAT("%s.%s", type->package, type->name) : type->name;
}

static bool can_make(Checker *c, Type *type) {
    if (!type->declaration || type->declaration->flags & (MOD_ABSTRACT | IS_INTERFACE)) return false;
    Methods constructors = {0};
    collect_methods(c, type, named(c, "<init>"), &constructors);
    return choose_overload(c, constructors, NO_ARGUMENTS);
}

static Type *saved_class(Checker *c, const char *name, size_t length) {
    enum { MAX_NAME = 200 };
    if (!length || length > MAX_NAME) return NULL;
    char *dotted = arena_string(arena_of(c), name, length);
    for (char *sign = dotted; (sign = strchr(sign, '$'));) *sign = '.';
    Name path = named(c, dotted), file = intern(c->sources, dotted, strcspn(dotted, "."));
    Member *own = find_member(c->globals, file);
    return find_dotted_type(c, own ? own->type : c->object, NULL, path);
}

static const char *number_text(Checker *c, double number, const Type *type) {
    if (type->kind == KIND_BOOLEAN) return number ? "true" : "false";
    const char *digits = isnan(number)   ? "0.0 / 0"
                         : isinf(number) ? number > 0 ? "1.0 / 0" : "-1.0 / 0"
                                         : FORMAT("%.17e", number);
    return FORMAT("(%s) (%s)", type->name, digits);
}

// Reads the next number, `true` or `false`, and steps over it.
static bool next_number(const char **at, double *number) {
    const char *start = *at + strspn(*at, " \t\n{}[],");
    char *end;
    *number = strtod(start, &end);
    *at = end;
    if (!strncmp(start, "true", 4)) *number = 1, *at = start + 4;
    if (!strncmp(start, "false", 5)) *at = start + 5;
    return *at != start;
}

// Goes by way of a text, which costs the compiler nothing however many numbers it has.
static const char *numbers_text(Checker *c, const char *list, int *count) {
    Text text = {0};
    *count = 0;
    for (double number; *count < MAX_SAVED_NUMBERS && next_number(&list, &number); ++*count)
        text_format(&text, "%.17g ", isfinite(number) ? number : 0);
    const char *code = FORMAT("$Project.numbers(\"%s\")", text_string(&text));
    vec_free(&text);
    return code;
}

static Code number_array(Checker *c, const char *list, Type *wanted) {
    const char *numbers = numbers_text(c, list, &(int){0});
    Kind kind = wanted->element->kind;
    if (kind == KIND_DOUBLE) return (Code){wanted, numbers};
    if (kind != KIND_FLOAT && kind != KIND_INT) return (Code){0};
    return (Code){wanted, FORMAT("$Project.%ss(%s)", wanted->element->name, numbers)};
}

// A tuple, a colour or a matrix is a list of numbers. A colour has a flag in front.
static const char *numbers_statement(Checker *c, Type *type, const char *list) {
    static const char *const parts[] = {"x", "y", "z", "w"};
    if (*list == 't' || *list == 'f') list += strcspn(list, " ");
    int count;
    const char *numbers = numbers_text(c, list, &count), *code = "";
    if (is_subtype(c, type, builtin(c, "Matrix4d")))
        return count == 16 ? FORMAT("it.set(%s);\n", numbers) : "";
    double number;
    for (size_t i = 0; i < COUNT_OF(parts) && next_number(&list, &number); i++) {
        Field *field = find_field(c, type, named(c, parts[i]));
        if (field && is_numeric(field_type(c, field)) && !(field->flags & MOD_FINAL))
            code = FORMAT("%sit.%s = %s;\n", code, field->name, number_text(c, number, field->type));
    }
    return code;
}

static Code object_code(Writing *writing, const Element *element, Type *declared);

static Code node_code(Writing *writing, const char *id) {
    Checker *c = &writing->model->checker;
    Member *known = find_member(writing->ids, named(c, id));
    if (!known) return (Code){0};
    Saved *saved = &writing->nodes.at[known->index - 1];
    if (!saved->is_visited) {
        saved->is_visited = true;
        saved->type = object_code(writing, saved->element, NULL).type;
    }
    return (Code){saved->type, FORMAT("$%zu()", saved->element->offset)};
}

// Either `MetaGraph:#12`, or `/:"/project/objects/images/leaf"`.
static Code shared_code(Writing *writing, const char *target) {
    Checker *c = &writing->model->checker;
    const char *objects = strstr(target, "/objects/");
    if (!objects) return strchr(target, '#') ? node_code(writing, strchr(target, '#') + 1) : (Code){0};
    objects += strlen("/objects/");
    const char *path = arena_string(arena_of(c), objects, strcspn(objects, "\""));
    for (size_t i = 0; i < writing->project->items.count; i++) {
        const ProjectItem *item = &writing->project->items.at[i];
        size_t length = strlen(item->folder);
        if (strncmp(path, item->folder, length) != 0 || strcmp(path + length, item->name) != 0) continue;
        if (!strncmp(path, "images/", strlen("images/")))
            return (Code){builtin(c, "ImageAdapter"), FORMAT("$Project.image(%zu)", i)};
    }
    return (Code){0};
}

// Text stays out of the code: it becomes an item of the project.
static Code string_code(Writing *writing, const char *text) {
    Checker *c = &writing->model->checker;
    size_t length = strlen(text);
    vec_push(&writing->project->items,
             (ProjectItem){"", "", NULL, arena_string(arena_of(c), text, length), length});
    return (Code){c->string, FORMAT("$Project.text(%zu)", writing->project->items.count - 1)};
}

// An object within an attribute, as `[de.grogra.math.RGBColor false 1.0 0.5 0.0]`.
static Code bracketed_code(Writing *writing, const char *text) {
    Checker *c = &writing->model->checker;
    size_t length = strcspn(text + 1, " ]");
    Type *type = saved_class(c, text + 1, length);
    if (!type || !can_make(c, type)) return (Code){0};
    const char *name = full_name(c, type), *list = text + 1 + length + strspn(text + 1 + length, " ");
    size_t number = writing->text.count;
    text_format(&writing->text, "static %s $in%zu() {\n%s it = new %s();\n%sreturn it;\n}\n", name, number,
                name, name, numbers_statement(c, type, list));
    return (Code){type, FORMAT("$in%zu()", number)};
}

static Code plain_code(Writing *writing, const char *text, Type *wanted) {
    Checker *c = &writing->model->checker;
    double number;
    if (wanted == c->string) return string_code(writing, text);
    if (wanted->element) return number_array(c, text, wanted);
    if (wanted->kind == KIND_REF) return *text == '[' ? bracketed_code(writing, text) : (Code){0};
    return next_number(&text, &number) ? (Code){wanted, number_text(c, number, wanted)} : (Code){0};
}

// The points of a function are an array of tuples.
static Code tuple_array(Writing *writing, const Element *array, Type *wanted) {
    Checker *c = &writing->model->checker;
    Text items = {0};
    list_each (item, array->first) {
        Code code = object_code(writing, item, wanted->element);
        if (code.type && is_subtype(c, code.type, wanted->element))
            text_format(&items, "%s%s", items.count ? ", " : "", code.text);
    }
    Code code = {wanted, FORMAT("new %s {%s}", full_name(c, wanted), text_string(&items))};
    vec_free(&items);
    return code;
}

static Code value_code(Writing *writing, const Element *field, Type *wanted) {
    const char *value = attribute_of(field, "gx:value");
    if (!strcmp(field->tag, "ref")) return node_code(writing, value);
    if (!strcmp(field->tag, "shared")) return shared_code(writing, value);
    if (!strcmp(field->tag, "object")) return object_code(writing, field, wanted);
    return wanted->element && wanted->element->kind == KIND_REF ? tuple_array(writing, field, wanted)
                                                                : plain_code(writing, value, wanted);
}

// Sets a field of `it` to an element, or else to an attribute's text. A field that we lack only concerns
// GroIMP's windows, or its own ray tracer.
static void set_field(Writing *writing, Text *body, Type *type, const char *name, const Element *element,
                      const char *text) {
    Checker *c = &writing->model->checker;
    if (!isalpha((unsigned char)*name)) return;
    if (!strcmp(name, "image")) name = "imageAdapter";
    Field *field = find_field(c, type, named(c, name));
    bool is_open = field && !(field->flags & (MOD_STATIC | MOD_FINAL | MOD_PRIVATE));
    Methods setters = {0};
    if (!is_open) collect_methods(c, type, name_format(c, "set%c%s", toupper(*name), name + 1), &setters);
    Type *wanted = is_open ? field_type(c, field) : NULL;
    for (uint32_t i = 0; i < setters.count && !wanted; i++)
        if (setters.at[i]->parameters.count == 1) wanted = setters.at[i]->parameters.at[0];
    if (!wanted || wanted == c->error) return;
    Code code = element ? value_code(writing, element, wanted) : plain_code(writing, text, wanted);
    for (uint32_t i = 0; code.type && i < setters.count; i++) {
        const Method *setter = setters.at[i];
        if (setter->parameters.count != 1 || !is_subtype(c, code.type, setter->parameters.at[0])) continue;
        text_format(body, "it.%s(%s);\n", setter->name, code.text);
        return;
    }
    if (is_open && code.type && is_subtype(c, code.type, wanted))
        text_format(body, "it.%s = %s;\n", field->name, code.text);
}

static Code write_object(Writing *writing, const Element *element, Type *type) {
    Checker *c = &writing->model->checker;
    Text body = {0};
    text_add(&body, numbers_statement(c, type, attribute_of(element, "gx:value")));
    bool is_node_element = !strcmp(element->tag, "node");
    for (const char **attribute = element->attributes; *attribute && !is_node_element; attribute += 2)
        set_field(writing, &body, type, attribute[0], NULL, attribute[1]);
    list_each (field, element->first)
        set_field(writing, &body, type, attribute_of(field, "gx:name"), field, NULL);
    const char *name = full_name(c, type);
    text_format(&writing->text, "static %s $%zu() {\n%s it = new %s();\n%sreturn it;\n}\n", name,
                element->offset, name, name, text_string(&body));
    vec_free(&body);
    return (Code){type, FORMAT("$%zu()", element->offset)};
}

static Code write_shared_object(Writing *writing, const Element *holder) {
    Checker *c = &writing->model->checker;
    const Element *field = child_with(holder, "gx:name", "object");
    Code code = field ? value_code(writing, field, c->object) : (Code){0};
    if (code.type)
        text_format(&writing->text, "static %s $%zu() { return %s; }\n", full_name(c, code.type),
                    holder->offset, code.text);
    return code;
}

// `declared` is the class of an object that names none.
static Code object_code(Writing *writing, const Element *element, Type *declared) {
    Checker *c = &writing->model->checker;
    const char *name = attribute_of(element, !strcmp(element->tag, "node") ? "type" : "gx:type");
    if (writing->depth > MAX_SAVED_DEPTH)
        return warn_once(writing, element, "saved objects that are nested this deep are left out");
    Type *type = *name ? saved_class(c, name, strlen(name)) : declared;
    Code code = {0};
    writing->depth++;
    if (strstr(name, ".SharedObjectNode"))
        code = write_shared_object(writing, element);
    else if (type && can_make(c, type))
        code = write_object(writing, element, type);
    else if (*name)
        warn_once(writing, element, FORMAT("the saved %s is left out: Xylem cannot make this class", name));
    writing->depth--;
    return code;
}

static void index_nodes(Writing *writing) {
    Checker *c = &writing->model->checker;
    const Element *root = writing->graph->root;
    for (const Element *element = root; element; element = next_element(element, root)) {
        if (strcmp(element->tag, "node") != 0 || !*attribute_of(element, "id")) continue;
        list_add(c, &writing->nodes, (Saved){element});
        add_member(c, &writing->ids, named(c, attribute_of(element, "id")))->index = writing->nodes.count;
    }
}

static bool is_scenery(const Element *element) {
    return !strcmp(element->tag, "node") && *attribute_of(element, "id") &&
           strpbrk(attribute_of(element, "edges"), "+-") &&
           !has_attribute(element, "type", "de.grogra.rgg.RGGRoot");
}

// A lamp whose light we lack must not shine as the default one.
static bool is_unlit(Writing *writing, const Element *node) {
    const Element *light = child_with(node, "gx:name", "light");
    const char *name = light ? attribute_of(light, "gx:type") : "";
    return *name && !saved_class(&writing->model->checker, name, strlen(name));
}

// The nodes are listed from the top down, each with its depth.
static const char *scenery_statements(Writing *writing) {
    Checker *c = &writing->model->checker;
    const Element *root = child_with(writing->graph->root, "root", "MainGraph");
    Text text = {0};
    int count = 0, depth = 1;
    for (const Element *element = root ? root->first : NULL; element;) {
        bool is_taken = is_scenery(element) && count++ < MAX_SAVED_NODES;
        Code code = is_taken ? node_code(writing, attribute_of(element, "id")) : (Code){0};
        if (is_taken)
            text_format(&text, "hang(%d, %s, %s);\n", depth,
                        strchr(attribute_of(element, "edges"), '+') ? "true" : "false",
                        code.type && is_node(c, code.type) && !is_unlit(writing, element) ? code.text
                                                                                          : "null");
        else if (count > MAX_SAVED_NODES)
            warn_once(writing, element,
                      FORMAT("only %d of the nodes beside the RGGRoot are kept", MAX_SAVED_NODES));
        if (is_taken && element->first) {
            element = element->first, depth++;
            continue;
        }
        while (element != root && !element->next) element = element->parent, depth--;
        element = element == root ? NULL : element->next;
    }
    const char *code = FORMAT("%s", text_string(&text));
    vec_free(&text);
    return code;
}

static const char *item_cases(Writing *writing, const SavedItems *items) {
    Checker *c = &writing->model->checker;
    Text text = {0};
    vec_each (item, items) {
        Code code = node_code(writing, item->id);
        if (code.type) text_format(&text, "case %zu: return %s;\n", item->item, code.text);
    }
    const char *code = FORMAT("%s", text_string(&text));
    vec_free(&text);
    return code;
}

void compile_saved_objects(XylemModel *model, Project *project, const Document *graph,
                           const SavedItems *items) {
    Checker *c = &model->checker;
    Writing writing = {model, project, graph};
    index_nodes(&writing);
    const char *cases = item_cases(&writing, items), *scenery = scenery_statements(&writing);
    const char *text = FORMAT("final class $SavedObjects extends $Saved {\n%s"
                              "Object make(int item) {\nswitch (item) {\n%s}\nreturn null;\n}\n"
                              "void hangAll() {\n%s}\n}\n",
                              text_string(&writing.text), cases, scenery);
    vec_free(&writing.text);
    if (!*cases && !*scenery) return;
    Source *source = sources_add(&model->sources, FORMAT("%s.xl", graph->path), text, strlen(text), "UTF-8");
    if (!source) return;
    source->is_internal = true;
    checker_add_unit(c, parse_unit(&model->sources, source), NULL);
    if (model->sources.errors) return;
    Type *saved = find_member(c->globals, named(c, "$SavedObjects"))->type;
    note_instantiated(c, saved);
    project->saved = &saved->class;
    project->has_scenery = *scenery;
}
