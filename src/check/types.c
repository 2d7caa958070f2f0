// Classes, arrays, and how they are related.
#include "base/guard.h"
#include "check/checker.h"

enum { MAX_CLASSES = 60000, MAX_ANCESTORS = 200 };

Type *new_class(Checker *c, Name name, Ast *declaration, Unit *unit, Type *outer) {
    if (c->types.count == MAX_CLASSES) fail("a model can have at most %d classes", MAX_CLASSES);
    Type *type = arena_new(arena_of(c), Type);
    *type = (Type){.kind = KIND_REF, .name = name, .declaration = declaration, .unit = unit, .outer = outer};
    type->class = (Class){name, c->types.count, .is_builtin = !unit || unit->is_builtin,
                          .is_interface = declaration && declaration->flags & IS_INTERFACE};
    list_add(c, &c->types, type);
    return type;
}

void name_member_classes(Checker *c, Type *type) {
    list_each (declaration, type->declaration->body) {
        if (declaration->kind != AST_CLASS && declaration->kind != AST_MODULE) continue;
        Member *member = add_member(c, &type->members, declaration->name);
        if (member->type) {
            error_at(c, declaration->pos, "%s is declared twice: rename or remove one", declaration->name);
            continue;
        }
        member->type = new_class(c, declaration->name, declaration, type->unit, type);
        member->type->scope = type->scope;
        name_member_classes(c, member->type);
    }
}

Type *array_of(Checker *c, Type *element) {
    if (element == c->error) return element;
    if (element->array) return element->array;
    Type *array = element->array = new_class(c, name_format(c, "%s[]", element->name), NULL, NULL, NULL);
    array->element = element;
    array->class.element_kind = element->kind;
    return array;
}

static Type *default_super(Checker *c, const Type *type) {
    if (type->is_file) return builtin(c, "RGG");
    return type->declaration && type->declaration->kind == AST_MODULE ? c->node : c->object;
}

// Gives null after an error.
static Type *resolve_super(Checker *c, Type *type, Ast *name, bool wants_interface) {
    Type *super = resolve_type(c, type->outer ? type->outer : type, type->scope, name);
    // `module F extends F` means the built-in one.
    if (super == type && !type->class.is_builtin) super = find_dotted_type(c, c->object, NULL, name->name);
    if (super == c->error) return NULL;
    if (super) link_type(c, super);
    if (!super || super->state == TYPE_LINKING)
        error_at(c, name->pos, "%s cannot extend itself, even by way of other classes", type->name);
    else if (!super->declaration || super == c->string)
        error_at(c, name->pos, "%s cannot be extended", super->name);
    else if (super->class.depth >= MAX_ANCESTORS)
        error_at(c, name->pos, "a class can have at most %d superclasses", MAX_ANCESTORS);
    else if (super->class.is_interface != wants_interface)
        error_at(c, name->pos, "%s is %s: write `%s`", super->name,
                 wants_interface ? "a class" : "an interface", wants_interface ? "extends" : "implements");
    else
        return super;
    return NULL;
}

void link_type(Checker *c, Type *type) {
    if (type->state != TYPE_NAMED) return;
    Ast *declaration = type->declaration;
    if (++c->linking > MAX_ANCESTORS) fail("a class can have at most %d superclasses", MAX_ANCESTORS);
    type->state = TYPE_LINKING;
    Type *super = type->super;
    if (!super && declaration && declaration->type) {
        super = resolve_super(c, type, declaration->type, false);
        type->is_incomplete = !super;
    }
    if (!super && type != c->object) link_type(c, super = default_super(c, type));
    type->super = super;
    list_each (name, declaration ? declaration->interfaces : NULL) {
        Type *interface = resolve_super(c, type, name, true);
        if (interface) list_add(c, &type->interfaces, interface);
        type->is_incomplete |= !interface || interface->is_incomplete;
    }
    type->is_incomplete |= super && super->is_incomplete;
    type->class.depth = super ? super->class.depth + 1 : 0;
    type->class.is_node = type == c->node || (super && super->class.is_node);
    type->state = TYPE_LINKED;
    c->linking--;
}

bool is_subtype(Checker *c, Type *type, Type *super) {
    if (type == super || type == c->error || super == c->error) return true;
    if (type->kind != KIND_REF || super->kind != KIND_REF || super == c->null) return false;
    if (type == c->null || super == c->object) return true;
    if (type->element)
        return super->element && type->element->kind == KIND_REF &&
               is_subtype(c, type->element, super->element);
    link_type(c, type);
    for (uint32_t i = 0; super->class.is_interface && i < type->interfaces.count; i++)
        if (is_subtype(c, type->interfaces.at[i], super)) return true;
    return type->super && is_subtype(c, type->super, super);
}

bool is_node(Checker *c, Type *type) {
    link_type(c, type);
    return type->class.is_node;
}

bool may_overlap(Checker *c, Type *a, Type *b) {
    if (is_subtype(c, a, b) || is_subtype(c, b, a)) return true;
    if (a->element && b->element) return may_overlap(c, a->element, b->element);
    return a->declaration && b->declaration && (a->class.is_interface || b->class.is_interface);
}
