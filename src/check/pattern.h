// What the reader of a pattern shares with that of its edges.
#pragma once

#include "check/plan.h"

// Where a path has got to.
typedef struct {
    Vertex *tail;
    Ast *link;      // an edge or closure that waits for its right end
    Step *closure;  // of that link
    bool merges;    // the next node pattern describes the tail
    bool is_opened; // a bracket has just opened
    bool link_is_context;
} Tip;

typedef struct {
    Checker *c;
    Plan *plan;
    Match *match;
    Tip tip;
    int effects; // Checker.effects at the start
    int contexts, brackets;
    Locals declared; // by `Type v;`, and null once they are bound
    Vertex *in, *out;
    Tree *optional_out; // the end of an option, which is `out` where that has matched
} Reader;

// pattern.c

void plan_owns(Reader *r, Local *local);
Vertex *new_vertex(Reader *r);
// The step depends on the variables that Checker.reads lists from `first_read` on.
Step *add_plan_step(Reader *r, StepKind kind, Vertex *from, Vertex *to, Tree *tree, uint32_t first_read);
Tree *node_of_vertex(Reader *r, Vertex *vertex);
void describe_vertex(Reader *r, Ast *pattern, Vertex *vertex);

// pattern_edges.c

Trees joined_trees(Checker *c, Trees first, Trees rest);
void add_pattern_edge(Reader *r, Vertex *from, Vertex *to, Tree *mask, Way way, bool is_context,
                      uint32_t first_read);
void add_written_edge(Reader *r, Ast *edge, Vertex *from, Vertex *to, bool is_context);
