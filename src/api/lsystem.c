// Textbook L-systems as models, and their derived word.
#include <stdlib.h>

#include "api/bundled.h"
#include "api/handles.h"
#include "base/outfile.h"
#include "base/path.h"
#include "formats/graph_formats.h"
#include "formats/node_text.h"
#include "syntax/lsys.h"

enum { DRAIN_SIZE = 1 << 14 };

static void release_lsystem(void *system) { lsys_free(system); }

void read_lsystem(XylemModel *model, const Text *text) {
    Sources *sources = &model->sources;
    LSystem *system = arena_new(&sources->arena, LSystem);
    vec_push(&model->resources, (Attachment){.data = system, .release = release_lsystem});
    system->sources = sources;
    system->source = sources_add(sources, model->path, text->count ? text->at : "", text->count, NULL);
    system->is_assignment = has_extension(model->path, "txt");
    if (!sources->errors) lsys_read(system);
    if (!sources->errors) lsys_analyse(system);
    if (sources->errors) return;
    lsys_translate(system);
    Ast *unit = lsys_tree(system);
    if (!unit) return;
    checker_add_unit(&model->checker, unit, intern_string(sources, "LSystem"));
    model->lsystem = system;
    model->own_steps = system->steps;
}

bool xylem_names_lsystem(const char *path) {
    const BundledFile *bundled = is_bundled_path(path) ? bundled_find(path + 1) : NULL;
    const char *extension = extension_of(bundled ? bundled->name : path, (char[16]){0});
    return !strcmp(extension, "lsys") || !strcmp(extension, "txt");
}

const char *xylem_translation(const XylemModel *model) {
    return xylem_is_valid(model) && model->lsystem ? model->lsystem->xl.at : NULL;
}

// By class id. The nodes that are no symbols have none.
static const Letter **letters_by_class(const XylemModel *model) {
    const Letter **letters = allocate(model->program.classes.count, sizeof *letters);
    vec_each (class, &model->program.classes)
        if (!(*class)->is_builtin) letters[(*class)->id] = lsys_module(model->lsystem, (*class)->name);
    return letters;
}

static void add_symbol(Text *word, const Vm *vm, Ref node, const Letter *letter) {
    text_add(word, letter->symbol);
    for (int i = 0; i < letter->arity; i++) {
        text_add(word, i ? "," : "(");
        text_field(word, vm, node, &class_of(vm, node)->parameters[i]);
    }
    if (letter->arity) text_add(word, ")");
}

// Closes the branches that end with a node that has no children. Returns the node after them, or 0.
static Ref leave(Text *word, const Graph *graph, Ref node) {
    for (; node != graph->root; node = node_parent(graph, node)) {
        if (node_edge(graph, node) == EDGE_BRANCH) text_add(word, "]");
        if (node_sibling(graph, node)) return node_sibling(graph, node);
    }
    return 0;
}

bool export_word(XylemSimulation *simulation, const char *path, Text *error) {
    Vm *vm = &simulation->vm;
    if (!simulation->model->lsystem) return write_word(vm, path, error);
    OutFile file;
    if (!outfile_open(&file, path, error)) return false;
    const Letter **letters = letters_by_class(simulation->model);
    const Graph *graph = &vm->graph;
    Text word = {0};
    for (Ref node = node_child(graph, graph->root); node;) {
        const Letter *letter = letters[class_of(vm, node)->id];
        if (node_edge(graph, node) == EDGE_BRANCH) text_add(&word, "[");
        if (letter) add_symbol(&word, vm, node, letter);
        node = node_child(graph, node) ? node_child(graph, node) : leave(&word, graph, node);
        if (word.count > DRAIN_SIZE) outfile_drain(&file, &word);
    }
    text_add(&word, "\n");
    outfile_drain(&file, &word);
    vec_free(&word);
    free((void *)letters);
    return outfile_commit(&file, error);
}

static XylemStatus word_body(XylemSimulation *simulation, void *path) {
    Text error = {0};
    bool is_written = simulation_advance(simulation, STAGE_STARTED) && export_word(simulation, path, &error);
    if (error.count) misuse(simulation, "%s", error.at);
    vec_free(&error);
    return is_written ? XYLEM_OK : XYLEM_FAILED;
}

XylemStatus xylem_export_word(XylemSimulation *simulation, const char *path) {
    return simulation_enter(simulation, word_body, (void *)path);
}
