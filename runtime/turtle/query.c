// A query climbs to the nearest ancestor that has a note of the answer, and replays the path from there.
// On the way down it leaves notes on a sample of the nodes. The sample depends on references, but an
// answer is the same wherever its replay starts.
#include "turtle/query.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_AIMING_DEPTH = 500 };

// Valid while its stamp is the current one.
typedef struct {
    uint32_t stamp;
    union {
        uint32_t index;
        float value;
    };
} Note;

typedef struct {
    Note *notes;
    uint32_t slot_size;
    uint32_t reciprocal; // 2^32 / slot_size, rounded up
} NotePage;

// Notes lie in the order of their nodes, in arrays for just the pages of the heap that were asked about.
typedef VEC(NotePage) Notes;

typedef struct {
    Ref node;
    Note *note; // to fill with what holds after the node, or null
} Step;

// The first `size` bytes of turtles: their states, or the frames too.
typedef struct {
    Notes notes;
    VEC(char) bytes;
} Checkpoints;

typedef struct {
    uint64_t version;
    uint32_t stamp, depth;
    bool is_valid; // false if a note may be wrong although the version is the same
    const Command *commands;
    size_t extent;
    VEC(Step) path;
    Notes variable_notes[VARIABLES], location_notes;
    Checkpoints states, turtles;
    VEC(Vector) locations;
    Vector unkept;
    Ref last; // a cone is often asked for again and again
    Sighting last_sighting;
} Queries;

static void free_notes(Notes *notes) {
    vec_each (page, notes) free(page->notes);
    vec_free(notes);
}

static void release_queries(void *state) {
    Queries *queries = state;
    for (int i = 0; i < VARIABLES; i++) free_notes(&queries->variable_notes[i]);
    free_notes(&queries->location_notes);
    free_notes(&queries->states.notes);
    free_notes(&queries->turtles.notes);
    vec_free(&queries->states.bytes);
    vec_free(&queries->turtles.bytes);
    vec_free(&queries->locations);
    vec_free(&queries->path);
}

static const Part PART = {sizeof(Queries), release_queries};

static __attribute__((noinline)) void forget(Vm *vm, Queries *queries) {
    if (queries->stamp == UINT32_MAX) release_queries(queries), queries->stamp = 0;
    queries->stamp++;
    queries->version = vm->graph.version;
    queries->is_valid = !vm->host.is_plain;
    queries->states.bytes.count = queries->turtles.bytes.count = queries->locations.count = 0;
    queries->last = 0;
    queries->commands = commands_of(vm);
    queries->extent = program_extent(vm->program);
}

static inline Queries *queries_of(Vm *vm) {
    Queries *queries = vm_part(vm, &PART);
    bool is_current = queries->is_valid && queries->version == vm->graph.version &&
                      queries->extent == program_extent(vm->program);
    if (unlikely(!is_current) && !queries->depth) forget(vm, queries);
    return queries;
}

bool query_is_settled(Vm *vm) {
    const Queries *queries = vm_part(vm, &PART);
    return queries->is_valid && queries->version == vm->graph.version;
}

void query_note_repaint(Vm *vm) {
    Queries *queries = vm_part(vm, &PART);
    if (queries->version == vm->graph.version++) queries->version++;
}

static __attribute__((noinline)) void add_note_page(Notes *notes, uint32_t page, uint32_t slot_size) {
    while (notes->count <= page) vec_push(notes, (NotePage){0});
    Note *fresh = allocate(PAGE_BYTES / slot_size + 1, sizeof(Note));
    free(notes->at[page].notes);
    notes->at[page] = (NotePage){fresh, slot_size, UINT32_MAX / slot_size + 1};
}

static inline Note *note_of(Notes *notes, const Vm *vm, Ref node) {
    uint32_t page = node >> PAGE_BITS, slot_size = page_of(&vm->heap, node)->size;
    if (unlikely(page >= notes->count || notes->at[page].slot_size != slot_size))
        add_note_page(notes, page, slot_size);
    return &notes->at[page].notes[(uint64_t)(node % PAGE_BYTES) * notes->at[page].reciprocal >> 32];
}

// True for one node in 2^bits.
static inline bool is_sampled(Ref node, int bits) {
    uint32_t mixed = node * 0x9E3779B1U;
    return (mixed ^ mixed >> 15) * 0x85EBCA6BU >> (32 - bits) == 0;
}

// Loose and pending nodes are linked, and their slots used again, without a new version.
static bool is_anchored(const Graph *graph, Ref top) {
    return top == graph->root || (node_has_side(graph, top) && node_is_live(graph, top));
}

// A global variable depends on nothing but its own assignments, so a note is small enough for every fork.
float query_variable(Vm *vm, Ref node, Variable variable) {
    Queries *queries = queries_of(vm);
    const Graph *graph = &vm->graph;
    float value = INITIAL_TURTLE.state.global.variables[variable];
    Ref parent;
    for (; (parent = node_parent(graph, node)); node = parent) {
        bool is_fork = node_sibling(graph, node) || node_child(graph, parent) != node;
        Note *note = NULL;
        if ((is_fork || is_sampled(parent, 5)) && queries->is_valid)
            note = note_of(&queries->variable_notes[variable], vm, parent);
        if (note && note->stamp == queries->stamp) {
            value = note->value;
            break;
        }
        Command command = command_of(vm, queries->commands, parent);
        bool assigns = command.verb == VERB_ASSIGN ? command.variable == variable
                                                   : command.verb == VERB_THIN && variable == DIAMETER;
        if (assigns || note) vec_push(&queries->path, (Step){assigns ? parent : 0, note});
    }
    bool keeps = parent || is_anchored(graph, node);
    while (queries->path.count) {
        Step step = vec_pop(&queries->path);
        if (step.node)
            value = assigned_value(vm, command_of(vm, queries->commands, step.node), step.node, value);
        if (step.note && keeps) *step.note = (Note){queries->stamp, .value = value};
    }
    return value;
}

// A replay of states, or of whole turtles.
typedef struct {
    Vm *vm;
    Queries *queries;
    Checkpoints *checkpoints;
    size_t size;
    bool is_anchored;
} Replay;

// Lists the ancestors below the nearest checkpoint, and starts the turtle from that.
static void climb(Replay *replay, Ref node, Turtle *turtle) {
    Queries *queries = replay->queries;
    Vm *vm = replay->vm;
    for (Ref parent; (parent = node_parent(&vm->graph, node)); node = parent) {
        // Every RN gets a note, or those that aim past each other would take exponential time.
        bool is_noted = (is_sampled(parent, 3) && !vm->host.is_plain) ||
                        command_of(vm, queries->commands, parent).verb == VERB_RN;
        Note *note = is_noted ? note_of(&replay->checkpoints->notes, vm, parent) : NULL;
        if (note && note->stamp == queries->stamp) {
            memcpy(turtle, replay->checkpoints->bytes.at + note->index * replay->size, replay->size);
            replay->is_anchored = true;
            return;
        }
        vec_push(&queries->path, (Step){parent, note});
    }
    *turtle = INITIAL_TURTLE;
    replay->is_anchored = is_anchored(&vm->graph, node);
}

static void save_checkpoint(const Replay *replay, Step step, const Turtle *turtle) {
    Queries *queries = replay->queries;
    if (!replay->is_anchored) {
        if (command_of(replay->vm, queries->commands, step.node).verb != VERB_RN) return;
        queries->is_valid = false;
    }
    Checkpoints *checkpoints = replay->checkpoints;
    *step.note = (Note){queries->stamp, .index = checkpoints->bytes.count / replay->size};
    vec_reserve(&checkpoints->bytes, replay->size);
    memcpy(checkpoints->bytes.at + checkpoints->bytes.count, turtle, replay->size);
    checkpoints->bytes.count += replay->size;
}

static bool pass(const Replay *replay, Ref node, Turtle *turtle, Pose *pose) {
    Queries *queries = replay->queries;
    Vm *vm = replay->vm;
    if (replay->size == sizeof(TurtleState)) {
        state_pass(&turtle->state, vm, command_of(vm, queries->commands, node), node);
        return true;
    }
    // The model can write to such a matrix at any time.
    const Look *look = look_of(vm, queries->commands, node);
    if (look && look->flags & LOOK_SHARES_MATRIX) queries->is_valid = false;
    if (queries->depth == MAX_AIMING_DEPTH) {
        vm_raise(vm, FAULT_ILLEGAL_STATE,
                 "an RN aims at a node whose place depends on that same RN, or on a chain of more than %d "
                 "others: aim at a node outside its subtree, or use RP with a point",
                 MAX_AIMING_DEPTH);
        return false;
    }
    queries->depth++;
    bool is_passed = turtle_pass(turtle, vm, queries->commands, node, pose);
    queries->depth--;
    return is_passed;
}

static bool replay_to(Replay *replay, Ref node, Turtle *turtle) {
    Queries *queries = replay->queries;
    size_t base = queries->path.count;
    climb(replay, node, turtle);
    while (queries->path.count > base) {
        Step step = vec_pop(&queries->path);
        Pose pose;
        state_enter(&turtle->state, &replay->vm->graph, step.node);
        if (!pass(replay, step.node, turtle, &pose)) {
            queries->path.count = base;
            return false;
        }
        if (step.note) save_checkpoint(replay, step, turtle);
    }
    state_enter(&turtle->state, &replay->vm->graph, node);
    return true;
}

static Replay turtle_replay(Vm *vm, Queries *queries) {
    return (Replay){vm, queries, &queries->turtles, sizeof(Turtle)};
}

TurtleState query_state(Vm *vm, Ref node) {
    Queries *queries = queries_of(vm);
    Turtle turtle;
    replay_to(&(Replay){vm, queries, &queries->states, sizeof(TurtleState)}, node, &turtle);
    return turtle.state;
}

bool query_turtle(Vm *vm, Ref node, Turtle *turtle) {
    Replay replay = turtle_replay(vm, queries_of(vm));
    return replay_to(&replay, node, turtle);
}

static bool sight(Replay *replay, Ref node, Sighting *sighting) {
    Turtle turtle;
    if (!replay_to(replay, node, &turtle)) return false;
    sighting->before = turtle.frame;
    if (!pass(replay, node, &turtle, &sighting->pose)) return false;
    sighting->end = turtle.frame;
    return true;
}

bool query_node(Vm *vm, Ref node, Sighting *sighting) {
    Queries *queries = queries_of(vm);
    if (queries->last == node) {
        *sighting = queries->last_sighting;
        return true;
    }
    Replay replay = turtle_replay(vm, queries);
    if (!sight(&replay, node, sighting)) return false;
    if (replay.is_anchored && queries->is_valid) queries->last = node, queries->last_sighting = *sighting;
    // What an RN does depends on its target, which may change unnoticed as well.
    if (!replay.is_anchored && queries->depth) queries->is_valid = false;
    return true;
}

// Null after a fault. Valid until the next query.
static __attribute__((noinline)) const Vector *find_location(Vm *vm, Queries *queries, Ref node) {
    Replay replay = turtle_replay(vm, queries);
    Sighting sighting;
    if (!sight(&replay, node, &sighting)) return NULL;
    queries->unkept = sighting.pose.frame.origin;
    if (!replay.is_anchored || !queries->is_valid) return &queries->unkept;
    vec_push(&queries->locations, queries->unkept);
    *note_of(&queries->location_notes, vm, node) =
        (Note){queries->stamp, .index = queries->locations.count - 1};
    return &vec_last(&queries->locations);
}

static inline const Vector *locate(Vm *vm, Queries *queries, Ref node) {
    const Note *note = note_of(&queries->location_notes, vm, node);
    return likely(note->stamp == queries->stamp) ? &queries->locations.at[note->index]
                                                 : find_location(vm, queries, node);
}

bool query_location(Vm *vm, Ref node, Vector *location) {
    const Vector *found = locate(vm, queries_of(vm), node);
    if (found) *location = *found;
    return found;
}

double query_distance_squared(Vm *vm, Ref a, Ref b) {
    Queries *queries = queries_of(vm);
    const Vector *found = locate(vm, queries, a);
    if (!found) return NAN;
    Vector from = *found;
    if (!(found = locate(vm, queries, b))) return NAN;
    Vector way = vector_sub(*found, from);
    return vector_dot(way, way);
}
