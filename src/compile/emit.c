// Code for one method. Registers are handed out like a stack: a temporary lasts for its expression, a
// local for its scope, and everything below an open choice for as long as that can be come back to.
#include "base/guard.h"
#include "compile/compile.h"

enum { ANY = -1, MAX_REGISTERS = 60000 };

// A try statement whose body is being emitted.
typedef struct {
    uint32_t start;
    Label *handler;
    const Tree *cleanup; // the finally clause
} Region;

typedef struct {
    uint32_t start, end;
    Label *handler;
} Covered;

typedef struct {
    Checker *c;
    Method *method;
    VEC(Instruction) code;
    VEC(uint32_t) positions;
    VEC(Argument) arguments;
    VEC(Region) regions;
    VEC(Covered) covered;
    VEC(Local *) locals; // that have a register
    int top, floor, most;
    Label *fail;
    Pos pos;
    bool is_reachable;
} Emitter;

static int value(Emitter *e, const Tree *tree, int target);
static void effect(Emitter *e, const Tree *tree);
static void branch(Emitter *e, const Tree *tree, bool when, Label *label);

static int take_register(Emitter *e) {
    if (e->top == MAX_REGISTERS) fail("the method %s is too long: split it", e->method->name);
    if (++e->top > e->most) e->most = e->top;
    return e->top - 1;
}

static void release(Emitter *e, int top) { e->top = top > e->floor ? top : e->floor; }

static int register_of(Emitter *e, Local *local) {
    if (local->reg) return local->reg - 1;
    for (Local *part = local; part; part = part->partner) {
        part->reg = take_register(e) + 1;
        vec_push(&e->locals, part);
    }
    e->floor = e->top;
    return local->reg - 1;
}

static int result_register(Emitter *e, int target) { return target == ANY ? take_register(e) : target; }

static Instruction *put(Emitter *e, int opcode, int a, int b, int c) {
    vec_push(&e->code, (Instruction){(uint16_t)opcode, (uint16_t)(a < 0 ? 0 : a), (uint16_t)(b < 0 ? 0 : b),
                                     (uint16_t)(c < 0 ? 0 : c)});
    vec_push(&e->positions, e->pos);
    if (opcode == DO_GOTO || opcode == DO_LOOP || opcode == DO_RETURN || opcode == DO_RESUME_FAULT)
        e->is_reachable = false;
    return &vec_last(&e->code);
}

static Label *fresh_label(Emitter *e, bool is_backward) {
    return arena_copy(arena_of(e->c), &(Label){is_backward, (int)e->regions.count}, sizeof(Label));
}

// The jumps that wait for a label are chained through their targets. No label means failing, to
// whichever choice is the latest by now.
static void aim(Emitter *e, Instruction *instruction, Label *label) {
    if (!label) label = e->fail;
    instruction->x = label->is_backward ? label->position : label->pending;
    if (!label->is_backward) label->pending = (int)e->code.count;
}

static void place(Emitter *e, Label *label) {
    label->position = (int)e->code.count;
    e->is_reachable |= label->pending || label->is_backward;
    while (label->pending) {
        Instruction *waiting = &e->code.at[label->pending - 1];
        label->pending = waiting->x;
        waiting->x = label->position;
    }
}

static void go(Emitter *e, Label *label) {
    if (!label) label = e->fail;
    if (e->is_reachable) aim(e, put(e, label->is_backward ? DO_LOOP : DO_GOTO, 0, 0, 0), label);
}

static int move(Emitter *e, Kind kind, int from, int target) {
    if (target == ANY || target == from) return from;
    put(e, opcode_for(DO_MOVE_I, kind), target, from, 0);
    return target;
}

// Evaluates operands in order. A local is read in place, unless a later operand might change it first.
static void operands(Emitter *e, Tree *const *trees, size_t count, int *registers) {
    size_t calm = count;
    while (calm > 1 && leaves_locals_alone(trees[calm - 1])) calm--;
    for (size_t i = 0; i < count; i++) {
        bool is_named = trees[i] && (trees[i]->kind != TREE_LOCAL || trees[i]->local->name);
        registers[i] = !trees[i] ? 0 : value(e, trees[i], i + 1 < calm && is_named ? take_register(e) : ANY);
    }
}

static int element_opcode(const Tree *element) {
    static const int opcodes[] = {[KIND_BOOLEAN] = DO_LOAD_BYTE,
                                  DO_LOAD_BYTE,
                                  DO_LOAD_INT,
                                  DO_LOAD_CHAR,
                                  DO_LOAD_INT,
                                  DO_LOAD_LONG,
                                  DO_LOAD_FLOAT,
                                  DO_LOAD_DOUBLE,
                                  DO_LOAD_REF};
    return opcodes[element->type->kind];
}

static int emit_assign(Emitter *e, const Tree *tree, int target) {
    const Tree *place = tree->left;
    Kind kind = place->type->kind;
    if (place->kind == TREE_LOCAL)
        return move(e, kind, value(e, tree->right, register_of(e, place->local)), target);
    int at[3];
    operands(e, (Tree *[]){place->left, place->right, tree->right}, 3, at);
    e->pos = place->pos;
    if (place->kind == TREE_ELEMENT)
        put(e, element_opcode(place) + 1, at[2], at[0], at[1]);
    else
        put(e, opcode_for(place->left ? DO_PUT_I : DO_PUT_STATIC_I, kind), at[2], at[0], 0)->x =
            (int32_t)place->field->offset;
    return move(e, kind, at[2], target);
}

static int emit_operation(Emitter *e, const Tree *tree, int target) {
    int top = e->top, at[3];
    operands(e, (Tree *[]){tree->left, tree->right, tree->extra}, 3, at);
    release(e, top);
    int a = tree->extra || tree->type->kind == KIND_VOID ? at[2] : result_register(e, target);
    e->pos = tree->pos;
    Kind kind = tree->type->kind;
    int opcode = tree->kind == TREE_ELEMENT ? element_opcode(tree)
                 : tree->kind == TREE_FIELD ? opcode_for(tree->left ? DO_GET_I : DO_GET_STATIC_I, kind)
                                            : tree->opcode;
    Instruction *instruction =
        put(e, opcode, a, opcode == DO_YIELD ? (int)tree->extra->type->kind : at[0], at[1]);
    if (tree->kind == TREE_FIELD) instruction->x = (int32_t)tree->field->offset;
    if (tree->kind != TREE_OPERATION) return a;
    instruction->x = tree->x;
    instruction->y = tree->y;
    // An object takes at least a word, so that no two have the same reference.
    if (opcode == DO_NEW || opcode == DO_SPROUT || opcode == DO_RENEW || opcode == DO_RENEW_AT_ONCE)
        instruction->y = tree->type->class.size ? (int32_t)tree->type->class.size : 4;
    return a;
}

static int emit_call(Emitter *e, const Tree *tree, int target) {
    const Method *method = tree->method;
    int top = e->top, at[MAX_ARGUMENTS];
    operands(e, tree->items.at, tree->items.count, at);
    release(e, top);
    e->pos = tree->pos;
    const Tree *receiver = method->flags & MOD_STATIC ? NULL : tree->items.at[0];
    bool is_self = receiver && receiver->kind == TREE_LOCAL && !(e->method->flags & MOD_STATIC) &&
                   receiver->local == e->method->locals.at[0];
    if (receiver && !is_self && method->name[0] != '<') put(e, DO_CHECK_NULL, at[0], 0, 0);
    bool dispatches = tree->is_virtual && method->selector;
    int result = result_register(e, target);
    Instruction *instruction =
        put(e, dispatches ? DO_CALL_VIRTUAL : DO_CALL, result, tree->type->kind, (int)tree->items.count);
    instruction->x = (int32_t)(dispatches ? method->selector - 1 : method->function.id);
    instruction->y = (int32_t)e->arguments.count;
    for (uint32_t i = 0; i < tree->items.count; i++)
        vec_push(&e->arguments, (Argument){(uint16_t)at[i], (uint8_t)tree->items.at[i]->type->kind});
    return result;
}

static void emit_condition(Emitter *e, const Tree *tree, bool when, Label *label) {
    int top = e->top, at[3], opcode = when ? tree->opcode : tree->inverse;
    operands(e, (Tree *[]){tree->left, tree->right, tree->extra}, 3, at);
    release(e, top);
    e->pos = tree->pos;
    Label *past = opcode == NO_OPCODE ? fresh_label(e, false) : NULL;
    if (past) opcode = when ? tree->inverse : tree->opcode;
    Instruction *instruction =
        put(e, opcode, at[tree->x], opcode == DO_RESUME ? (int)tree->left->type->kind : at[!tree->x], at[2]);
    instruction->y = tree->y;
    aim(e, instruction, past ? past : label);
    if (!past) return;
    go(e, label);
    place(e, past);
}

// Jumps if the tree's value is `when`.
static void branch(Emitter *e, const Tree *tree, bool when, Label *label) {
    int top = e->top;
    if (tree->kind == TREE_NOT) {
        branch(e, tree->left, !when, label);
    } else if (tree->kind == TREE_AND || tree->kind == TREE_OR) {
        bool decides = tree->kind == TREE_OR;
        Label *past = fresh_label(e, false);
        branch(e, tree->left, decides, decides == when ? label : past);
        branch(e, tree->right, when, label);
        place(e, past);
    } else if (tree->kind == TREE_CONDITION) {
        emit_condition(e, tree, when, label);
    } else if (tree->kind == TREE_CONSTANT) {
        if (tree->value.i == when) go(e, label);
    } else if (tree->kind == TREE_SEQUENCE && tree->items.count) {
        for (uint32_t i = 0; i + 1 < tree->items.count; i++) effect(e, tree->items.at[i]);
        branch(e, tree->items.at[tree->items.count - 1], when, label);
    } else {
        int holds = value(e, tree, ANY);
        aim(e, put(e, when ? DO_IF_TRUE : DO_UNLESS_TRUE, holds, 0, 0), label);
    }
    release(e, top);
}

// With a target the branches give a value.
static int emit_if(Emitter *e, const Tree *test, const Tree *then, const Tree *otherwise, int target) {
    Label *second = fresh_label(e, false), *end = fresh_label(e, false);
    int top = e->top;
    branch(e, test, false, second);
    target == ANY ? effect(e, then) : (void)value(e, then, target);
    release(e, top);
    if (otherwise) go(e, end);
    place(e, second);
    if (otherwise) target == ANY ? effect(e, otherwise) : (void)value(e, otherwise, target);
    release(e, top);
    place(e, end);
    return target;
}

static int value(Emitter *e, const Tree *tree, int target) {
    switch (tree->kind) {
    case TREE_CONSTANT:
        target = result_register(e, target);
        put(e, opcode_for(DO_CONSTANT_I, tree->type->kind), target, 0, 0)->k = tree->value;
        return target;
    case TREE_LOCAL: return move(e, tree->type->kind, register_of(e, tree->local), target);
    case TREE_FIELD:
    case TREE_ELEMENT:
    case TREE_OPERATION: return emit_operation(e, tree, target);
    case TREE_ASSIGN: return emit_assign(e, tree, target);
    case TREE_CALL: return emit_call(e, tree, target);
    case TREE_IF: return emit_if(e, tree->extra, tree->left, tree->right, result_register(e, target));
    case TREE_SEQUENCE:
        for (uint32_t i = 0; i + 1 < tree->items.count; i++) effect(e, tree->items.at[i]);
        return value(e, tree->items.at[tree->items.count - 1], target);
    default: return emit_if(e, tree, boolean(e->c, true), boolean(e->c, false), result_register(e, target));
    }
}

// Try statements. A finally clause is emitted anew on each way out, outside the code that it guards.

static void cover(Emitter *e, const Region *region) {
    if (region->start < e->code.count)
        vec_push(&e->covered, (Covered){region->start, (uint32_t)e->code.count, region->handler});
}

// Runs the finally clauses of all but the `kept` outermost regions, then leaves by `label` or a return.
static void leave_regions(Emitter *e, size_t kept, Label *label, int result, Kind kind) {
    size_t count = e->regions.count;
    Region *saved = arena_copy(arena_of(e->c), e->regions.at, count > kept ? count * sizeof(Region) : 0);
    while (e->regions.count > kept) {
        Region region = vec_pop(&e->regions);
        cover(e, &region);
        if (region.cleanup) effect(e, region.cleanup);
    }
    if (label)
        go(e, label);
    else
        put(e, DO_RETURN, result, kind, 0);
    for (size_t i = kept; i < count; i++)
        vec_push(&e->regions, (Region){(uint32_t)e->code.count, saved[i].handler, saved[i].cleanup});
}

static void emit_try(Emitter *e, const Tree *tree) {
    bool is_finally = tree->kind == TREE_FINALLY;
    Label *handler = fresh_label(e, false), *end = fresh_label(e, false);
    vec_push(&e->regions, (Region){(uint32_t)e->code.count, handler, is_finally ? tree->right : NULL});
    effect(e, tree->left);
    leave_regions(e, e->regions.count - 1, end, 0, KIND_VOID);
    e->regions.count--;
    place(e, handler);
    e->is_reachable = true;
    int fault = is_finally ? take_register(e) : register_of(e, tree->local);
    put(e, DO_SUSPEND_FAULT, fault, 0, 0);
    effect(e, tree->right);
    if (is_finally) put(e, DO_RESUME_FAULT, fault, 0, 0);
    place(e, end);
}

static void emit_jump(Emitter *e, const Tree *tree) {
    Label *label = tree->label, *past = fresh_label(e, false);
    if (tree->left && !label->is_backward && (size_t)label->regions >= e->regions.count) {
        branch(e, tree->left, true, label);
        return;
    }
    if (tree->left) branch(e, tree->left, false, past);
    leave_regions(e, (size_t)label->regions, label, 0, KIND_VOID);
    place(e, past);
}

// Backtracking.

// From here on, failing comes back to this place, so the registers in use must stay as they are.
static Label *open_choice(Emitter *e) {
    Label *outer = e->fail;
    place(e, e->fail = fresh_label(e, true));
    return outer;
}

static void emit_each(Emitter *e, const Tree *tree) {
    Label *outer = e->fail, *done = e->fail = fresh_label(e, false);
    effect(e, tree->left);
    effect(e, tree->right);
    go(e, e->fail);
    place(e, done);
    e->fail = outer;
}

static void emit_optional(Emitter *e, const Tree *tree) {
    enum { NONE_YET, FOUND, GAVE_DEFAULT };
    Label *outer = e->fail, *exhausted = e->fail = fresh_label(e, false), *solved = fresh_label(e, false);
    int state = value(e, integer(e->c, NONE_YET), ANY), scratch = take_register(e);
    e->floor = e->top;
    effect(e, tree->left);
    Label *again = e->fail;
    value(e, integer(e->c, FOUND), state);
    go(e, solved);
    open_choice(e);
    value(e, integer(e->c, GAVE_DEFAULT), scratch);
    aim(e, put(e, DO_IF_EQUAL_I, state, scratch, 0), outer);
    go(e, again);
    place(e, exhausted);
    aim(e, put(e, DO_IF_TRUE, state, 0, 0), outer);
    value(e, integer(e->c, GAVE_DEFAULT), state);
    effect(e, tree->right);
    place(e, solved);
}

static void emit_scope(Emitter *e, const Tree *tree) {
    int floor = e->floor;
    size_t locals = e->locals.count;
    effect(e, tree->left);
    while (e->locals.count > locals) vec_pop(&e->locals)->reg = 0;
    e->floor = floor;
}

static void emit_return(Emitter *e, const Tree *tree) {
    // A finally clause may change the variable whose value is being returned.
    int result = tree->left ? value(e, tree->left, e->regions.count ? take_register(e) : ANY) : 0;
    leave_regions(e, 0, NULL, result, tree->left ? tree->left->type->kind : KIND_VOID);
}

static void emit_fall_off(Emitter *e, const Tree *tree) {
    if (!e->is_reachable) return;
    if (!e->method->owner->class.is_builtin)
        report_warning(e->c->sources, tree->pos,
                       "%s can end here without a `return`, and then gives 0, false or null",
                       e->method->name);
    effect(e, tree->left);
}

static void effect(Emitter *e, const Tree *tree) {
    int top = e->top;
    switch (tree->kind) {
    case TREE_CONSTANT:
    case TREE_LOCAL: break;
    case TREE_IF: emit_if(e, tree->extra, tree->left, tree->right, ANY); break;
    case TREE_SEQUENCE:
        for (uint32_t i = 0; i < tree->items.count; i++) effect(e, tree->items.at[i]);
        break;
    case TREE_SCOPE: emit_scope(e, tree); break;
    case TREE_CHOICE:
        e->floor = e->top;
        branch(e, tree->left, false, open_choice(e));
        break;
    case TREE_TEST: branch(e, tree->left, false, NULL); break;
    case TREE_EACH: emit_each(e, tree); break;
    case TREE_OPTIONAL: emit_optional(e, tree); break;
    case TREE_LABEL: place(e, tree->label); break;
    case TREE_JUMP: emit_jump(e, tree); break;
    case TREE_RETURN: emit_return(e, tree); break;
    case TREE_FALL_OFF: emit_fall_off(e, tree); break;
    case TREE_CATCH:
    case TREE_FINALLY: emit_try(e, tree); break;
    default: value(e, tree, ANY);
    }
    release(e, top);
}

#define KEEP(vec) arena_copy(arena_of(c), (vec).at, (vec).count * sizeof *(vec).at)

void emit_method(Checker *c, Method *method) {
    Emitter e = {c, method, .pos = method->declaration->pos, .most = 1, .is_reachable = true};
    for (uint32_t i = 0; i < method->locals.count; i++) register_of(&e, method->locals.at[i]);
    effect(&e, method->body);
    put(&e, DO_RETURN, 0, KIND_VOID, 0);
    Handler *handlers = arena_allocate(arena_of(c), e.covered.count * sizeof(Handler));
    for (size_t i = 0; i < e.covered.count; i++)
        handlers[i] = (Handler){e.covered.at[i].start, e.covered.at[i].end,
                                (uint32_t)e.covered.at[i].handler->position};
    Function *function = &method->function;
    function->code = KEEP(e.code);
    function->positions = KEEP(e.positions);
    function->arguments = KEEP(e.arguments);
    function->handlers = handlers;
    function->length = (uint32_t)e.code.count;
    function->argument_count = (uint32_t)e.arguments.count;
    function->handler_count = (uint32_t)e.covered.count;
    function->register_count = (uint32_t)e.most;
    vec_free(&e.code);
    vec_free(&e.positions);
    vec_free(&e.arguments);
    vec_free(&e.regions);
    vec_free(&e.covered);
    vec_free(&e.locals);
}
