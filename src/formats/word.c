#include "base/outfile.h"
#include "formats/graph_formats.h"
#include "formats/node_text.h"

// A node whose brackets are being written.
typedef struct {
    Ref next;      // the next child to look at
    Ref successor; // the first, which comes after all brackets
    bool is_past_branches;
    const char *closer; // of the bracket that the node's chain stands in
} Stop;

typedef struct {
    const Vm *vm;
    OutFile file;
    Text text;
    bool has_begun;
    VEC(Stop) stops;
} Word;

static void add_token(Word *word, const char *token) {
    if (word->has_begun) text_add(&word->text, " ");
    word->has_begun = true;
    text_add(&word->text, token);
}

static void enter(Word *word, Ref node, const char *closer) {
    if (node != word->vm->graph.root) {
        add_token(word, "");
        text_node(&word->text, word->vm, node);
    }
    outfile_drain(&word->file, &word->text);
    vec_push(&word->stops, (Stop){.next = node_child(&word->vm->graph, node), .closer = closer});
}

// The branches in one pass over the children, and the further successors in a second.
static Ref next_bracket(const Graph *graph, Stop *stop) {
    for (;;) {
        if (!stop->next && !stop->is_past_branches)
            stop->is_past_branches = true,
            stop->next = stop->successor ? node_sibling(graph, stop->successor) : 0;
        Ref child = stop->next;
        if (!child) return 0;
        stop->next = node_sibling(graph, child);
        bool is_branch = node_edge(graph, child) == EDGE_BRANCH;
        if (is_branch != stop->is_past_branches) return child;
        if (!is_branch && !stop->successor) stop->successor = child;
    }
}

bool write_word(Vm *vm, const char *path, Text *error) {
    Word word = {vm};
    if (!outfile_open(&word.file, path, error)) return false;
    enter(&word, vm->graph.root, NULL);
    while (word.stops.count) {
        Ref child = next_bracket(&vm->graph, &vec_last(&word.stops));
        if (child) {
            bool is_branch = node_edge(&vm->graph, child) == EDGE_BRANCH;
            add_token(&word, is_branch ? "[" : "{");
            enter(&word, child, is_branch ? "]" : "}");
            continue;
        }
        Stop done = vec_pop(&word.stops);
        if (done.successor)
            enter(&word, done.successor, done.closer);
        else if (done.closer)
            add_token(&word, done.closer);
    }
    text_add(&word.text, "\n");
    outfile_drain(&word.file, &word.text);
    vec_free(&word.text);
    vec_free(&word.stops);
    return outfile_commit(&word.file, error);
}
