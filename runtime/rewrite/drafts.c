// Reuse in place; see shortcuts.h.
#include <string.h>

#include "vm/interpreter.h"

static void open_drafts(Vm *vm, uint32_t id, uint32_t draft_size) {
    Rewriter *rewriter = &vm->rewriter;
    Extent *extent = &vm->graph.extents[id];
    graph_close_run(extent);
    if (extent->draft_rest == extent->draft_end) {
        if (rewriter->draft_pages_used == rewriter->draft_pages.count) {
            Ref page = heap_take_pages(&vm->heap, 1);
            vec_push(&rewriter->draft_pages, page);
        }
        extent->draft_rest = rewriter->draft_pages.at[rewriter->draft_pages_used++];
        extent->draft_end = extent->draft_rest + PAGE_BYTES / draft_size * draft_size;
    }
    graph_push_run(&vm->graph, id, extent->draft_rest, extent->draft_rest, false);
    extent->draft = extent->draft_rest;
    extent->has_drafts = rewriter->has_drafts = true;
    vm->graph.made_before += (extent->draft_end - extent->draft) / draft_size; // they add no nodes
}

Ref rewrite_renew_slowly(Vm *vm, Ref old, uint32_t id) {
    uint32_t size = vm->classes[id]->size;
    if (vm->rewriter.is_usual && page_of(&vm->heap, old)->class_id == id) {
        open_drafts(vm, id, size - DRAFT_SAVING);
        return rewrite_renew(vm, old, id, size);
    }
    Ref node = rewrite_sprout(vm, id, size);
    rewrite_replace(vm, old, node, node);
    return node;
}

static inline void hold_node(Vm *vm, Ref node) {
    if (vm->graph.extents[page_of(&vm->heap, node)->class_id].has_drafts) node_hold(&vm->graph, node);
}

static void hold_if_drafted(Vm *vm, uint32_t word) {
    if (heap_is_slot(&vm->heap, word)) hold_node(vm, word);
}

// Searches and generators that are under way keep their nodes in scratch arrays.
static void hold_from_register(Vm *vm, uint32_t word) {
    hold_if_drafted(vm, word);
    if (!heap_is_slot(&vm->heap, word) || page_of(&vm->heap, word)->class_id != CLASS_SCRATCH) return;
    for (int32_t i = 0; i < length_of(vm, word); i++) hold_if_drafted(vm, ELEMENTS(vm, Ref, word)[i]);
}

// A search that is under way would go on through the rest of its run, and take renewed nodes for old ones.
// It keeps that rest as two neighbouring words, of a register or of a scratch array.
static void hold_span(Vm *vm, uint32_t from, uint32_t to) {
    if (from >= to || (from ^ (to - 1)) >= PAGE_BYTES || !heap_is_slot(&vm->heap, from)) return;
    const Page *page = page_of(&vm->heap, from);
    for (; page->is_node && from < to; from += page->size) hold_if_drafted(vm, from);
}

static void hold_searched_nodes(Vm *vm) {
    for (const Value *slot = vm->stack; slot < vm->top; slot++) {
        hold_span(vm, slot->r, (uint32_t)(slot->l >> 32));
        if (!heap_is_slot(&vm->heap, slot->r) || page_of(&vm->heap, slot->r)->class_id != CLASS_SCRATCH)
            continue;
        const Ref *words = ELEMENTS(vm, Ref, slot->r);
        for (int32_t i = 1; i < length_of(vm, slot->r); i++) hold_span(vm, words[i - 1], words[i]);
    }
}

// Fields and arrays hold a node from the moment that it is stored. The other holders are few.
static void hold_known_nodes(Vm *vm) {

    for (uint32_t i = 0; i < vm->static_count; i++) hold_if_drafted(vm, vm->statics[i].r);
    vec_each (ref, &vm->pinned) hold_if_drafted(vm, *ref);
    vec_each (change, &vm->rewriter.changes)
        if (change->kind != CHANGE_DELETE && change->kind != CHANGE_EXCISE)
            hold_node(vm, change->a), hold_node(vm, change->b);
    vec_each (piece, &vm->rewriter.interpreted) hold_if_drafted(vm, piece->a), hold_if_drafted(vm, piece->b);
}

bool rewrite_open_renewals(Vm *vm, Ref old, uint32_t id) {
    Rewriter *rewriter = &vm->rewriter;
    Extent *extent = &vm->graph.extents[id];
    if (!rewriter->is_usual || vm->depth_left != MAX_CALL_DEPTH - 1 ||
        page_of(&vm->heap, old)->class_id != id)
        return false;
    if (rewriter->renewing != vm->graph.rule) {
        rewriter->renewing = vm->graph.rule;
        extent->has_drafts = rewriter->has_drafts = true;

        hold_known_nodes(vm);
        vec_each (assignment, &rewriter->assignments)
            hold_if_drafted(vm, assignment->node), hold_if_drafted(vm, assignment->value.r);
        vm->graph.made_before += extent->live; // they add no nodes
    }
    if (links_of(&vm->graph, old)->next & LINK_HELD) return false;
    graph_push_run(&vm->graph, id, old, old, true);
    return true;
}

// The renewed nodes, whose pending runs have a key, leave their old runs. They are told from others by
// being loose for a moment.
static void leave_runs(Graph *graph, uint32_t id, uint32_t size) {
    Extent *extent = &graph->extents[id];
    size_t count = 0;
    vec_each (run, &extent->pending)
        if (run->key) count += (run->end - run->start) / size;
    if (count == extent->live) {
        extent->runs.count = extent->dead = 0;
    } else if (count) {
        vec_each (run, &extent->pending)
            for (Ref node = run->start; run->key && node < run->end; node += size)
                node_set_state(graph, node, NODE_LOOSE);
        graph_sift(graph, id, NODE_LOOSE, NODE_LIVE);
    }
    extent->live -= count;
    graph->count -= count;
}

// A held node keeps its place in the match order, and is replaced like any other.
static Ref replace_held(Vm *vm, const Class *class, Ref old) {
    Ref node = heap_new(&vm->heap, class, class->id, class->size);
    vec_push(&vm->rewriter.replacements, (Replacement){old, node, node});
    return node;
}

// Copies each draft over its node, and lists the nodes as runs, whose `key` says whether they are renewed.
static inline void apply_run(Vm *vm, const Class *class, uint32_t size, Run drafts, Runs *runs) {
    char *base = vm->heap.base;
    Run run = {.rule = drafts.rule};
    for (Ref draft = drafts.start; draft < drafts.end; draft += size - DRAFT_SAVING) {
        Ref node = *(Ref *)(base + draft);
        bool is_renewed = !(((Links *)(base + node))->next & LINK_HELD);
        if (unlikely(!is_renewed)) node = replace_held(vm, class, node);
        Links *links = (Links *)(base + node);
        links->down = link_target(links->down) | NODE_LIVE;
        memcpy(links + 1, base + draft + sizeof(Ref), size - sizeof(Links));
        if (unlikely(node != run.end || is_renewed != run.key)) {
            if (run.start) vec_push(runs, run);
            run.start = node;
            run.key = is_renewed;
        }
        run.end = node + size;
    }
    if (run.start) vec_push(runs, run);
}

static void apply_class(Vm *vm, const Class *class) {
    Extent *extent = &vm->graph.extents[class->id];
    Runs runs = {0};
    vec_each (run, &extent->pending) {
        // Drafts lie in pages without a class, so this is a run of nodes.
        if (class_of(vm, run->start)) {
            vec_push(&runs, *run);
            continue;
        }
        // With a constant size the copy is a move or two, not a call.
        switch (class->size) {
        case 16: apply_run(vm, class, 16, *run, &runs); break;
        case 20: apply_run(vm, class, 20, *run, &runs); break;
        case 24: apply_run(vm, class, 24, *run, &runs); break;
        case 28: apply_run(vm, class, 28, *run, &runs); break;
        default: apply_run(vm, class, class->size, *run, &runs);
        }
    }
    vec_free(&extent->pending);
    extent->pending = runs;
    leave_runs(&vm->graph, class->id, class->size);
    extent->has_drafts = false;
    extent->draft_rest = extent->draft_end = 0;
}

void rewrite_apply_drafts(Vm *vm) {
    if (!vm->rewriter.has_drafts) return;
    hold_known_nodes(vm);
    for (const Value *slot = vm->stack; slot < vm->top; slot++) hold_from_register(vm, slot->r);
    hold_searched_nodes(vm);
    vec_each (id, &vm->graph.growing)
        if (vm->graph.extents[*id].has_drafts) apply_class(vm, vm->classes[*id]);
    vm->rewriter.draft_pages_used = vm->rewriter.renewing = vm->rewriter.has_drafts = 0;
}
