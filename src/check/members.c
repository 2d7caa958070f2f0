// Fields, methods and patterns of a class. Their types are resolved only when they are used, so that
// naming one built-in class does not load all that it mentions.
#include <string.h>

#include "base/suggestion.h"
#include "check/checker.h"

enum { MAX_OBJECT_SIZE = 16000, MAX_PARAMETERS = 250 };

Ast *find_note(Ast *declaration, const char *name) {
    list_each (note, declaration ? declaration->notes : NULL)
        if (!strcmp(note->name, name)) return note;
    return NULL;
}

Method *new_method(Checker *c, Type *owner, Name name, Role role, Ast *declaration, uint32_t flags) {
    Method *method = arena_new(arena_of(c), Method);
    *method =
        (Method){.name = name, .role = role, .owner = owner, .declaration = declaration, .flags = flags};
    return method;
}

static void add_method(Checker *c, Type *owner, Name name, Role role, Ast *declaration, uint32_t flags) {
    Method *method = new_method(c, owner, name, role, declaration, flags),
           **last = &add_member(c, &owner->members, name)->methods;
    while (*last) last = &(*last)->overload;
    *last = method;
    list_add(c, &owner->methods, method);
}

static Method *add_initializer(Checker *c, Type *owner, Role role, Ast *declaration, Field *field) {
    Method *method =
        new_method(c, owner, field ? field->name : named(c, "static"), role, declaration, MOD_STATIC);
    method->field = field;
    // A block may rely on everything above it, in ways that its own reads do not show.
    for (uint32_t i = 0; !field && i < owner->initializers.count; i++)
        list_add(c, &method->uses, owner->initializers.at[i]);
    list_add(c, &owner->initializers, method);
    if (!field) owner->last_block = method;
    return method;
}

Field *add_field(Checker *c, Type *owner, Name name, Ast *declaration, Type *type, uint32_t flags) {
    Field *field = arena_new(arena_of(c), Field);
    *field = (Field){name, owner, type, declaration, flags};
    list_add(c, &owner->fields, field);
    if (flags & MOD_STATIC) {
        field->offset = c->program->static_count++;
    } else {
        Kind kind = type ? type->kind : KIND_REF;
        for (Kind wide = KIND_LONG; !type && wide <= KIND_DOUBLE; wide++)
            if (declaration->type->name == c->primitives[wide]->name && !declaration->type->dimensions)
                kind = wide;
        field->offset = owner->class.size;
        owner->class.size += field_size(kind);
        if (owner->class.size > MAX_OBJECT_SIZE)
            error_once(c, owner->declaration->pos, "%s has too many fields", owner->name);
    }
    if (name[0] == '$' && !declaration) return field;
    Member *member = add_member(c, &owner->members, name);
    if (member->field && declaration)
        error_at(c, declaration->pos, "%s already has a field %s", owner->name, name);
    member->field = field;
    return field;
}

static bool is_settable(Checker *c, Type *type) {
    while (type->element) type = type->element;
    return type->kind != KIND_REF || type == c->string;
}

static void declare_field(Checker *c, Type *type, Ast *variable) {
    uint32_t flags = variable->flags | (type->class.is_interface ? MOD_STATIC | MOD_FINAL : 0);
    Field *field = add_field(c, type, variable->name, variable, NULL, flags);
    if (type->is_file && is_settable(c, field_type(c, field))) {
        list_add(c, &c->parameters, field);
        field->parameter = c->parameters.count;
    }
    if (flags & MOD_STATIC && (variable->init || field->parameter))
        field->initializer = add_initializer(c, type, ROLE_STATIC_INITIALIZER, variable, field);
}

static void declare_module(Checker *c, Type *type) {
    Ast *module = type->declaration;
    Pattern pattern = {0};
    list_each (parameter, module->params) {
        if (!(parameter->flags & IS_INHERITED) && !parameter->right)
            add_field(c, type, parameter->name, parameter, NULL, MOD_PUBLIC);
        list_add(c, &pattern.positions, parameter);
    }
    list_add(c, &type->patterns, pattern);
    add_method(c, type, named(c, "<init>"), ROLE_MODULE_CONSTRUCTOR, module, MOD_PUBLIC);
    if (module->then) add_method(c, type, named(c, "$instantiate"), ROLE_INSTANTIATION, module, 0);
}

// An operator can also be declared by GroIMP's inner name for it, as in `operator$add`.
static Name method_name(Checker *c, Name name) {
    static const char *const signs[][2] = {
        {"add", "+"},        {"sub", "-"},        {"mul", "*"},        {"div", "/"},       {"rem", "%"},
        {"pow", "**"},       {"pos", "+"},        {"neg", "-"},        {"not", "!"},       {"com", "~"},
        {"shl", "<<"},       {"shr", ">>"},       {"ushr", ">>>"},     {"and", "&"},       {"or", "|"},
        {"xor", "^"},        {"eq", "=="},        {"neq", "!="},       {"lt", "<"},        {"le", "<="},
        {"gt", ">"},         {"ge", ">="},        {"cmp", "<=>"},      {"in", "in"},       {"index", "[]"},
        {"addAssign", "+="}, {"subAssign", "-="}, {"mulAssign", "*="}, {"divAssign", "/="}};
    size_t prefix = strlen("operator$");
    for (size_t i = 0; !strncmp(name, "operator$", prefix) && i < COUNT_OF(signs); i++)
        if (!strcmp(name + prefix, signs[i][0])) return name_format(c, "operator%s", signs[i][1]);
    return name;
}

// Models write `void grow();` for a method that does nothing until a subclass overrides it.
static void give_empty_body(Checker *c, Ast *method) {
    if (method->next && method->next->kind == AST_INITIALIZER && !(method->next->flags & MOD_STATIC))
        error_at(c, method->pos, "a `;` cuts %s off from its body: remove it", method->name);
    method->body = ast_new(c->sources, AST_BLOCK, method->pos);
}

static void declare_member(Checker *c, Type *type, Ast *member) {
    static const uint32_t NOT_FOR_CONSTRUCTORS = MOD_STATIC | MOD_ABSTRACT | MOD_NATIVE;
    uint32_t flags = member->flags;
    switch (member->kind) {
    case AST_VARIABLE: declare_field(c, type, member); break;
    case AST_LOCALS:
        list_each (variable, member->body) declare_field(c, type, variable);
        break;
    case AST_CONSTRUCTOR:
        if (member->name != type->name)
            error_at(c, member->pos, "the method %s lacks its result type: write `void %s(...)`",
                     member->name, member->name);
        else if (flags & NOT_FOR_CONSTRUCTORS)
            error_at(c, member->pos, "a constructor cannot be static, abstract or native");
        add_method(c, type, named(c, "<init>"), ROLE_CONSTRUCTOR, member, flags & ~NOT_FOR_CONSTRUCTORS);
        break;
    case AST_METHOD:
        if (flags & MOD_NATIVE && !type->class.is_builtin)
            error_at(c, member->pos, "a model cannot have native methods");
        if (!member->body && !(flags & (MOD_NATIVE | MOD_ABSTRACT)) && !type->class.is_interface)
            give_empty_body(c, member);
        if (!member->body && !(flags & MOD_NATIVE)) flags |= MOD_ABSTRACT;
        add_method(c, type, method_name(c, member->name), ROLE_METHOD, member,
                   member->body ? flags & ~(uint32_t)MOD_ABSTRACT : flags);
        break;
    case AST_INITIALIZER:
        if (flags & MOD_STATIC) add_initializer(c, type, ROLE_STATIC_INITIALIZER, member, NULL);
        break;
    default: break;
    }
}

static void add_default_constructor(Checker *c, Type *type) {
    Member *constructors = find_member(type->members, named(c, "<init>"));
    for (Method *method = constructors ? constructors->methods : NULL; method; method = method->overload)
        if (!method->declaration->params) return;
    if (!type->class.is_interface && (!constructors || type->class.is_node))
        add_method(c, type, named(c, "<init>"), ROLE_DEFAULT_CONSTRUCTOR, type->declaration, MOD_PUBLIC);
}

void declare_members(Checker *c, Type *type) {
    link_type(c, type);
    if (type->state != TYPE_LINKED) return;
    type->state = TYPE_DECLARED;
    if (type->super) declare_members(c, type->super);
    Ast *declaration = type->declaration;
    if (!declaration) return;
    type->class.size = type == c->node ? sizeof(Links) : type->super ? type->super->class.size : 0;
    if (declaration->kind == AST_MODULE) declare_module(c, type);
    list_each (member, declaration->body) declare_member(c, type, member);
    if (declaration->kind != AST_NEW) add_default_constructor(c, type);
    list_each (note, type->class.is_builtin ? declaration->notes : NULL) {
        Pattern pattern = {0};
        list_each (name, note->args) list_add(c, &pattern.positions, name);
        if (!strcmp(note->name, "Pattern")) list_add(c, &type->patterns, pattern);
    }
    bool is_inner = declaration->kind == AST_CLASS && !(declaration->flags & (MOD_STATIC | IS_INTERFACE)) &&
                    type->outer && !type->outer->is_file && !type->outer->class.is_interface &&
                    !type->class.is_builtin && !type->is_local;
    if (is_inner || type->has_outer)
        type->outer_instance = add_field(c, type, named(c, "$outer"), NULL, type->outer, MOD_FINAL);
    if (!type->is_file) return;
    Field *instance = type->instance = add_field(c, type, named(c, "INSTANCE"), NULL, type, MOD_STATIC);
    instance->initializer = add_initializer(c, type, ROLE_INSTANCE_INITIALIZER, declaration, instance);
}

Field *find_field(Checker *c, Type *type, Name name) {
    declare_members(c, type);
    Member *member = find_member(type->members, name);
    Field *field = member ? member->field : NULL;
    if (!field && type->super) field = find_field(c, type->super, name);
    for (uint32_t i = 0; i < type->interfaces.count && !field; i++)
        field = find_field(c, type->interfaces.at[i], name);
    return field;
}

static Type *variable_type(Checker *c, Type *owner, Ast *variable) {
    Type *type = resolve_type(c, owner, owner->scope, variable->type);
    return type->kind == KIND_VOID ? error_at(c, variable->pos, "a variable cannot be void")->type : type;
}

Type *field_type(Checker *c, Field *field) {
    return field->type ? field->type : (field->type = variable_type(c, field->owner, field->declaration));
}

static Type *inherited_parameter_type(Checker *c, Type *module, Ast *parameter) {
    Field *field = find_field(c, module->super, parameter->name);
    if (field) return field_type(c, field);
    Method *getter = find_getter(c, module->super, parameter->name);
    if (getter) return getter->result;
    if (module->is_incomplete) return c->error;
    Suggestion suggestion = {.wanted = parameter->name};
    suggest_members(c, &suggestion, module->super, false);
    return error_at(c, parameter->pos, "%s has no field %s to inherit%s", module->super->name,
                    parameter->name, hint(c, &suggestion))
        ->type;
}

void resolve_signature(Checker *c, Method *method) {
    if (method->result) return;
    Ast *declaration = method->declaration;
    Type *owner = method->owner;
    method->result = method->role == ROLE_METHOD ? resolve_type(c, owner, owner->scope, declaration->type)
                                                 : PRIMITIVE(c, VOID);
    list_each (parameter, method->role <= ROLE_MODULE_CONSTRUCTOR ? declaration->params : NULL) {
        list_add(c, &method->parameters,
                 parameter->flags & IS_INHERITED ? inherited_parameter_type(c, owner, parameter)
                                                 : variable_type(c, owner, parameter));
        method->flags |= parameter->flags & IS_VARARGS;
    }
    if (method->parameters.count > MAX_PARAMETERS)
        error_at(c, declaration->pos, "there can be at most %d parameters", MAX_PARAMETERS);
}

static bool same_parameters(const Method *a, const Method *b) {
    return a->parameters.count == b->parameters.count &&
           (!a->parameters.count ||
            !memcmp(a->parameters.at, b->parameters.at, a->parameters.count * sizeof(Type *)));
}

void collect_methods(Checker *c, Type *type, Name name, Methods *found) {
    declare_members(c, type);
    Member *member = find_member(type->members, name);
    for (Method *method = member ? member->methods : NULL; method; method = method->overload) {
        resolve_signature(c, method);
        bool is_hidden = false;
        for (uint32_t i = 0; i < found->count; i++) is_hidden |= same_parameters(found->at[i], method);
        if (!is_hidden) list_add(c, found, method);
    }
    if (name[0] == '<') return;
    if (type->super) collect_methods(c, type->super, name, found);
    for (uint32_t i = 0; i < type->interfaces.count; i++)
        collect_methods(c, type->interfaces.at[i], name, found);
    if (type->name != named(c, "Library") || !type->class.is_builtin) return;
    Types parts = implicit_classes(c, name);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.at[i] != type) collect_methods(c, parts.at[i], name, found);
}

static bool may_override(const Method *method, const Method *inherited) {
    return same_parameters(method, inherited) && !((method->flags | inherited->flags) & MOD_STATIC) &&
           method->result->kind == inherited->result->kind &&
           !((method->flags ^ inherited->flags) & IS_GENERATOR);
}

Method *find_override(Checker *c, Type *type, Method *method) {
    for (; type; type = type->super) {
        declare_members(c, type);
        Member *member = find_member(type->members, method->name);
        for (Method *own = member ? member->methods : NULL; own; own = own->overload) {
            resolve_signature(c, own);
            if (may_override(own, method) && is_subtype(c, own->result, method->result))
                return own->flags & MOD_ABSTRACT ? NULL : own;
        }
    }
    return NULL;
}

const char *describe_method(Checker *c, Method *method) {
    resolve_signature(c, method);
    Text text = {0};
    text_format(&text, "%s(", method->name[0] == '<' ? method->owner->name : method->name);
    Ast *parameter = method->declaration->params;
    for (uint32_t i = 0; i < method->parameters.count; i++, parameter = parameter->next)
        text_format(&text, "%s%s %s", i ? ", " : "", method->parameters.at[i]->name, parameter->name);
    Name described = name_format(c, "%s)", text.at);
    vec_free(&text);
    return described;
}

static void check_abstract_methods(Checker *c, Type *type, Type *super) {
    declare_members(c, super);
    for (uint32_t i = 0; i < super->methods.count; i++) {
        Method *method = super->methods.at[i];
        if (!(method->flags & MOD_ABSTRACT)) continue;
        resolve_signature(c, method);
        if (find_override(c, type, method)) continue;
        if (super == type)
            error_at(c, method->declaration->pos, "%s needs a body, unless %s is declared abstract",
                     method->name, type->name);
        else
            error_at(c, type->declaration->pos, "%s must define %s %s of %s", type->name,
                     method->result->name, describe_method(c, method), super->name);
    }
    if (super->super) check_abstract_methods(c, type, super->super);
    for (uint32_t i = 0; i < super->interfaces.count; i++)
        check_abstract_methods(c, type, super->interfaces.at[i]);
}

static void check_overriding(Checker *c, Method *method) {
    resolve_signature(c, method);
    for (Method *other = method->overload; other; other = other->overload) {
        resolve_signature(c, other);
        bool is_unknown = false;
        for (uint32_t i = 0; i < other->parameters.count; i++)
            is_unknown |= other->parameters.at[i] == c->error;
        if (same_parameters(method, other) && !is_unknown)
            error_at(c, other->declaration->pos, "%s is declared twice", describe_method(c, other));
    }
    for (Type *super = method->owner->super; super && method->name[0] != '<'; super = super->super) {
        Member *member = find_member(super->members, method->name);
        for (Method *inherited = member ? member->methods : NULL; inherited;
             inherited = inherited->overload) {
            resolve_signature(c, inherited);
            if (!may_override(method, inherited) || inherited->owner->class.is_builtin) continue;
            if (!inherited->is_overridden) list_add(c, &c->overridden, inherited);
            inherited->is_overridden = true;
        }
    }
}

void check_inheritance(Checker *c, Type *type) {
    for (uint32_t i = 0; i < type->methods.count; i++) check_overriding(c, type->methods.at[i]);
    if (!(type->declaration->flags & (MOD_ABSTRACT | IS_INTERFACE)) && !type->is_incomplete)
        check_abstract_methods(c, type, type);
}
