// Parses the translation of an L-system, and moves each place in it back into the user's file.
#include "syntax/lsys.h"

typedef struct {
    const LSystem *system;
    const Source *translation;
} Relocation;

// A place that has been moved is left alone, as some nodes of a tree are shared.
static void relocate(const Relocation *relocation, Pos *pos) {
    if (*pos < relocation->translation->start) return;
    const Origin *origins = relocation->system->origins.at;
    size_t found = 0;
    for (size_t beyond = relocation->system->origins.count; beyond - found > 1;) {
        size_t middle = (found + beyond) / 2;
        *(origins[middle].offset <= *pos - relocation->translation->start ? &found : &beyond) = middle;
    }
    *pos = origins[found].pos;
}

static void relocate_all(const Relocation *relocation, Ast *first) {
    list_each (ast, first) {
        relocate(relocation, &ast->pos);
        relocate(relocation, &ast->end);
        Ast *parts[] = {ast->type, ast->left,      ast->right, ast->body,      ast->args, ast->params,
                        ast->init, ast->condition, ast->then,  ast->otherwise, ast->step, ast->interfaces};
        for (size_t i = 0; i < COUNT_OF(parts); i++) relocate_all(relocation, parts[i]);
    }
}

Ast *lsys_tree(LSystem *system) {
    Sources *sources = system->sources;
    if (system->xl.count > MAX_SOURCE_SIZE) {
        report_error(sources, system->source->start,
                     "this L-system is too large: written as XL it would pass the limit of %d MB",
                     MAX_SOURCE_SIZE >> 20);
        return NULL;
    }
    Relocation relocation = {
        system, sources_borrow(sources, system->source->path, text_string(&system->xl), system->xl.count, 1)};
    Ast *unit = parse_unit(sources, relocation.translation);
    relocate_all(&relocation, unit);
    vec_each (diagnostic, &sources->diagnostics) relocate(&relocation, &diagnostic->pos);
    return unit;
}
