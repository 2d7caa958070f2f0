// Builders of typed trees.
#include <string.h>

#include "base/guard.h"
#include "check/checker.h"

// About a gigabyte.
enum { MAX_TREES = 6000000 };

void *list_grow(Checker *c, void *at, uint32_t *capacity, size_t size) {
    size_t old = *capacity;
    *capacity = old ? *capacity * 2 : 4;
    void *grown = arena_allocate(arena_of(c), *capacity * size);
    return old ? memcpy(grown, at, old * size) : grown;
}

Tree *new_tree(Checker *c, TreeKind kind, Type *type, Tree *left, Tree *right) {
    if (++c->trees > MAX_TREES)
        fail("the model is too large to compile: grow long words by rules, and read data from files");
    Tree *tree = arena_new(arena_of(c), Tree);
    *tree = (Tree){kind, c->pos, type ? type : PRIMITIVE(c, VOID), left, right};
    return tree;
}

Tree *constant(Checker *c, Type *type, Value value) {
    Tree *tree = new_tree(c, TREE_CONSTANT, type, NULL, NULL);
    tree->value = value;
    return tree;
}

Tree *integer(Checker *c, int32_t value) {
    return constant(c, PRIMITIVE(c, INT), (Value){.l = (uint32_t)value});
}
Tree *boolean(Checker *c, bool value) { return constant(c, PRIMITIVE(c, BOOLEAN), (Value){.l = value}); }
Tree *zero_of(Checker *c, Type *type) { return constant(c, type, (Value){.l = 0}); }
Tree *nothing(Checker *c) { return new_tree(c, TREE_SEQUENCE, NULL, NULL, NULL); }

Tree *string_constant(Checker *c, const uint16_t *units, uint32_t length) {
    // Models compare literals with ==, which works because equal ones are one object.
    Text key = {0};
    text_add(&key, "\"");
    for (uint32_t i = 0; i < length; i++)
        text_append(&key,
                    (char[]){(char)(units[i] >> 12 | 64), (char)((units[i] >> 6 & 63) | 64),
                             (char)((units[i] & 63) | 64)},
                    3);
    Member *known = add_member(c, &c->literals, intern(c->sources, key.at, key.count));
    vec_free(&key);
    if (!known->index) {
        vec_push(&c->program->strings, (StringConstant){units, length});
        known->index = (uint32_t)c->program->strings.count;
    }
    Tree *tree = operation(c, DO_STRING, c->string, NULL, NULL);
    tree->x = (int32_t)known->index - 1;
    return tree;
}

Local *new_local(Checker *c, Name name, Type *type) {
    return arena_copy(arena_of(c), &(Local){name, type, c->body->method, .serial = ++c->serial},
                      sizeof(Local));
}

Tree *local_tree(Checker *c, Local *local) {
    Tree *tree = new_tree(c, TREE_LOCAL, local->type, NULL, NULL);
    tree->local = local;
    return tree;
}

Tree *temporary(Checker *c, Type *type) { return local_tree(c, new_local(c, NULL, type)); }

Tree *keep(Checker *c, Trees *steps, Tree *value) {
    if (value->kind == TREE_CONSTANT) return value;
    Tree *kept = temporary(c, value->type);
    list_add(c, steps, assign(c, kept, value));
    return kept;
}

Tree *assign(Checker *c, Tree *target, Tree *value) {
    return new_tree(c, TREE_ASSIGN, target->type, target, value);
}

Tree *field_tree(Checker *c, Tree *object, Field *field) {
    Tree *tree = new_tree(c, TREE_FIELD, field_type(c, field), object, NULL);
    tree->field = field;
    return tree;
}

Tree *operation(Checker *c, int opcode, Type *type, Tree *left, Tree *right) {
    Tree *tree = new_tree(c, TREE_OPERATION, type, left, right);
    tree->opcode = opcode;
    return tree;
}

Tree *instruction(Checker *c, int opcode, Tree *a, Tree *b, Tree *third, int32_t x, int32_t y) {
    Tree *tree = operation(c, opcode, NULL, b, third);
    tree->extra = a;
    tree->x = x;
    tree->y = y;
    return tree;
}

Tree *allocation(Checker *c, int opcode, Type *type, Tree *operand) {
    note_instantiated(c, type);
    Tree *tree = operation(c, opcode, type, operand, NULL);
    tree->x = (int32_t)type->class.id;
    return tree;
}

Tree *condition(Checker *c, int opcode, int inverse, Tree *left, Tree *right, int32_t y) {
    Tree *tree = new_tree(c, TREE_CONDITION, PRIMITIVE(c, BOOLEAN), left, right);
    tree->opcode = opcode;
    tree->inverse = inverse;
    tree->y = y;
    return tree;
}

Tree *is_null(Checker *c, Tree *value) { return condition(c, DO_IF_NULL, DO_UNLESS_NULL, value, NULL, 0); }

Tree *is_instance_of(Checker *c, Tree *value, Type *type) {
    return condition(c, DO_IF_INSTANCE, DO_UNLESS_INSTANCE, value, NULL, (int32_t)type->class.id);
}

Tree *negation(Checker *c, Tree *value) { return new_tree(c, TREE_NOT, PRIMITIVE(c, BOOLEAN), value, NULL); }

Tree *conditional(Checker *c, Tree *test, Tree *then, Tree *otherwise) {
    Tree *tree =
        new_tree(c, TREE_IF, otherwise && otherwise->type == then->type ? then->type : NULL, then, otherwise);
    tree->extra = test;
    return tree;
}

Tree *sequence(Checker *c, Trees items) {
    Tree *tree = new_tree(c, TREE_SEQUENCE, items.count ? items.at[items.count - 1]->type : NULL, NULL, NULL);
    tree->items = items;
    return tree;
}

Trees trees_of(Checker *c, Tree **items, size_t count) {
    Trees trees = {arena_allocate(arena_of(c), count * sizeof(Tree *)), 0, (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        if (items[i]) trees.at[trees.count++] = items[i];
    return trees;
}

Tree *sequence_of(Checker *c, Tree **items, size_t count) { return sequence(c, trees_of(c, items, count)); }

Tree *retyped(Checker *c, Tree *tree, Type *type) {
    if (tree->type == type) return tree;
    Tree *copy = tree->kind == TREE_CONSTANT ? constant(c, type, tree->value) : SEQUENCE(c, tree);
    copy->type = type;
    return copy;
}

Tree *scoped(Checker *c, Tree *statement) { return new_tree(c, TREE_SCOPE, NULL, statement, NULL); }

Tree *choice(Checker *c, Tree *again) {
    c->body->generators++;
    return new_tree(c, TREE_CHOICE, NULL, again, NULL);
}

Tree *test(Checker *c, Tree *holds) {
    c->body->generators++;
    return new_tree(c, TREE_TEST, NULL, holds, NULL);
}

Tree *each(Checker *c, Tree *generator, Tree *body) { return new_tree(c, TREE_EACH, NULL, generator, body); }

Label *new_label(Checker *c) {
    return arena_copy(arena_of(c), &(Label){.regions = c->body->regions}, sizeof(Label));
}

Tree *label_tree(Checker *c, Label *label) {
    Tree *tree = new_tree(c, TREE_LABEL, NULL, NULL, NULL);
    tree->label = label;
    return tree;
}

Tree *jump(Checker *c, Label *label, Tree *when) {
    Tree *tree = new_tree(c, TREE_JUMP, NULL, when, NULL);
    tree->label = label;
    return tree;
}

Tree *has_solution(Checker *c, Tree *generator) {
    Tree *found = temporary(c, PRIMITIVE(c, BOOLEAN));
    Label *done = new_label(c);
    return SEQUENCE(c, assign(c, found, boolean(c, true)), each(c, generator, jump(c, done, NULL)),
                    assign(c, found, boolean(c, false)), label_tree(c, done), found);
}

Tree *new_cursor(Checker *c, Trees *steps, Type *first, Tree *second) {
    Tree *cursor = temporary(c, first), *partner = temporary(c, second->type);
    cursor->local->partner = partner->local;
    list_add(c, steps, assign(c, cursor, zero_of(c, first)));
    list_add(c, steps, assign(c, partner, second));
    return cursor;
}

Tree *search(Checker *c, int opcode, Tree *node, Tree *from, Tree *cursor, int32_t y) {
    Tree *next = condition(c, NO_OPCODE, opcode, node, from, y);
    next->extra = cursor;
    return choice(c, next);
}

bool leaves_locals_alone(const Tree *tree) {
    for (; tree; tree = tree->left) {
        if (tree->kind == TREE_ASSIGN || tree->kind > TREE_SEQUENCE) return false;
        if (!leaves_locals_alone(tree->right) || !leaves_locals_alone(tree->extra)) return false;
        for (uint32_t i = 0; i < tree->items.count; i++)
            if (!leaves_locals_alone(tree->items.at[i])) return false;
    }
    return true;
}
