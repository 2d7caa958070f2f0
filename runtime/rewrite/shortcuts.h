// The quick ways to rewrite, for rules that replace one node by a fixed arrangement of new ones.
//
// `A(x) ==> A(f(x))` keeps the node's storage. Its match writes a draft: the old node's reference and
// then the new fields, in a page of drafts. Drafts are listed like new nodes, so they keep their place
// in the match order. The derivation copies each draft over its node, or makes a new node of it if the
// model could tell the difference.
#pragma once

#include "vm/vm.h"

// A draft has one reference where a node has its links.
enum { DRAFT_SAVING = sizeof(Links) - sizeof(Ref) };

// A new node that will be in the graph after the next derivation.
static inline Ref rewrite_sprout(Vm *vm, uint32_t id, uint32_t size) {
    Ref node = heap_new(&vm->heap, vm->classes[id], id, size);
    links_of(&vm->graph, node)->down = NODE_LIVE;
    graph_enlist(&vm->graph, node, id, size);
    return node;
}

static inline void rewrite_replace(Vm *vm, Ref old, Ref first, Ref last) {
    if (unlikely(!vm->rewriter.is_usual || !first)) {
        rewrite_replace_slowly(vm, old, first, last);
        return;
    }
    links_of(&vm->graph, old)->down |= NODE_CLAIMED;
    vec_push(&vm->rewriter.replacements, (Replacement){old, first, last});
}

Ref rewrite_renew_slowly(Vm *vm, Ref old, uint32_t id);

// Replaces `old` by one node of class `id`. Returns the reference through which to store its fields,
// which start as zeros and must not be references.
static inline Ref rewrite_renew(Vm *vm, Ref old, uint32_t id, uint32_t size) {
    Extent *extent = &vm->graph.extents[id];
    Ref draft = extent->draft;
    if (unlikely(!draft || draft == extent->draft_end || page_of(&vm->heap, old)->class_id != id))
        return rewrite_renew_slowly(vm, old, id);
    extent->draft = draft + size - DRAFT_SAVING;
    vm->graph.made++;
    links_of(&vm->graph, old)->down |= NODE_CLAIMED;
    AT(vm, Ref, draft, 0) = old;
    __builtin_memset(&AT(vm, char, draft, sizeof(Ref)), 0, size - sizeof(Links));
    return draft - DRAFT_SAVING;
}

// Starts a run of nodes that are overwritten, if `old` may be.
bool rewrite_open_renewals(Vm *vm, Ref old, uint32_t id);

// The same as rewrite_renew, where the compiler knows that the rest of the method cannot find the node.
static inline Ref rewrite_renew_at_once(Vm *vm, Ref old, uint32_t id, uint32_t size) {
    Extent *extent = &vm->graph.extents[id];
    bool goes_on = likely(extent->renewed == old) && likely(old & (PAGE_BYTES - 1)) &&
                   likely(!(links_of(&vm->graph, old)->next & LINK_HELD));
    if (!goes_on && !rewrite_open_renewals(vm, old, id)) return rewrite_renew(vm, old, id, size);
    extent->renewed = old + size;
    vm->graph.made++;
    __builtin_memset(links_of(&vm->graph, old) + 1, 0, size - sizeof(Links));
    return old;
}

// Turns the drafts into pending nodes.
void rewrite_apply_drafts(Vm *vm);
