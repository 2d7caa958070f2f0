// Statements. Loops and switches become labels and jumps.
#include <string.h>

#include "check/checker.h"

Tree *check_effect(Checker *c, Ast *ast) {
    int generators = c->body->generators;
    Binding *scope = c->body->scope;
    Tree *tree = check_expression(c, ast);
    if (c->body->generators > generators) tree = each(c, tree, nothing(c));
    c->body->generators = generators;
    c->body->scope = scope;
    return scoped(c, tree);
}

Tree *declare_variables(Checker *c, Ast *locals, bool may_generate) {
    Trees steps = {0};
    list_each (variable, locals->body) {
        Type *type = check_type(c, variable->type);
        Tree *value = !variable->init ? zero_of(c, type)
                      : may_generate && variable->init->kind != AST_ARRAY
                          ? convert(c, check_expression(c, variable->init), type)
                          : check_initializer(c, variable->init, type);
        Local *local = declare_local(c, variable->name, type, variable->pos);
        local->is_constant = variable->flags & MOD_FINAL && variable->init && is_constant(value);
        list_add(c, &steps, assign(c, local_tree(c, local), value));
    }
    return sequence(c, steps);
}

Tree *check_statements(Checker *c, Ast *first) {
    Trees statements = {0};
    list_each (statement, first) list_add(c, &statements, check_statement(c, statement));
    list_add(c, &statements, nothing(c));
    return sequence(c, statements);
}

static Tree *nested(Checker *c, Ast *ast, CheckBody check_body) {
    Binding *scope = c->body->scope;
    Tree *tree = scoped(c, check_body(c, ast));
    c->body->scope = scope;
    return tree;
}

// A label that stands right before a loop also names it for `continue`.
static Tree *loop_body(Checker *c, Ast *loop, Target *target, CheckBody check_body) {
    *target = (Target){NULL, new_label(c), new_label(c), true, c->body->targets};
    for (Target *label = c->body->targets; label && label->name && !label->again && label->statement == loop;
         label = label->outer)
        label->again = target->again;
    c->body->targets = target;
    Tree *body = nested(c, loop->body, check_body);
    c->body->targets = target->outer;
    return SEQUENCE(c, body, label_tree(c, target->again));
}

static Tree *check_loop(Checker *c, Ast *ast, CheckBody check_body) {
    Tree *start = check_statements(c, ast->init), *holds = NULL;
    if (ast->condition && ast->kind != AST_DO) holds = check_condition(c, ast->condition);
    Target target;
    Trees body = TREES(c, loop_body(c, ast, &target, check_body));
    list_each (step, ast->step) list_add(c, &body, check_effect(c, step));
    if (ast->kind == AST_DO)
        list_add(c, &body, jump(c, target.exit, negation(c, check_condition(c, ast->condition))));
    Label *top = new_label(c);
    top->is_backward = true;
    return SEQUENCE(c, start, label_tree(c, top), holds ? jump(c, target.exit, negation(c, holds)) : NULL,
                    sequence(c, body), jump(c, top, NULL), label_tree(c, target.exit));
}

static Tree *check_for_each(Checker *c, Ast *ast, CheckBody check_body) {
    int generators = c->body->generators;
    Tree *values = check_expression(c, ast->right);
    if (c->body->generators == generators) {
        Tree *elements = elements_of(c, values);
        values = elements ? elements
                          : error_at(c, ast->right->pos,
                                     "`for` needs a range such as 1:n, a query or an array, but this is %s",
                                     values->type->name);
    }
    c->body->generators = generators;
    if (ast->params) {
        Type *type = check_type(c, ast->params->type);
        values = values->type == c->object ? cast(c, values, type) : convert(c, values, type);
        values =
            assign(c, local_tree(c, declare_local(c, ast->params->name, type, ast->params->pos)), values);
    }
    Target target;
    Tree *body = loop_body(c, ast, &target, check_body);
    return SEQUENCE(c, each(c, values, body), label_tree(c, target.exit));
}

static bool calls_library(Checker *c, const Ast *ast, const char *name) {
    if (ast->kind != AST_CALL || strcmp(ast->name, name) != 0) return false;
    Methods visible = visible_methods(c, ast->name);
    return ast->left ? as_qualifier(c, ast->left) == builtin(c, "Library")
                     : visible.at[0]->owner->class.is_builtin;
}

// However a loop such as `for (apply(n))` is left, it derives.
static Tree *check_deriving_loop(Checker *c, Ast *ast, CheckBody check_body) {
    bool interprets = calls_library(c, ast->right, "interpretiveRules");
    if (!interprets && !calls_library(c, ast->right, "apply") &&
        !calls_library(c, ast->right, "applyUntilFinished"))
        return check_for_each(c, ast, check_body);
    Trees steps = {0};
    Tree *mode =
        interprets ? keep(c, &steps, call_builtin(c, "Library", "getDerivationMode", NO_ARGUMENTS)) : NULL;
    c->body->regions++;
    Tree *loop = scoped(c, check_for_each(c, ast, check_body));
    c->body->regions--;
    Tree *leaving = SEQUENCE(c, call_builtin(c, "Library", "derive", NO_ARGUMENTS),
                             mode ? call_builtin(c, "Library", "setDerivationMode", TREES(c, mode)) : NULL);
    return SEQUENCE(c, sequence(c, steps), new_tree(c, TREE_FINALLY, NULL, loop, leaving));
}

static Tree *is_case(Checker *c, Tree *value, Tree *label) {
    return value->type == c->string ? call_method(c, value, "equals", TREES(c, label))
                                    : binary(c, OP_EQUAL, value, label);
}

static Tree *check_switch(Checker *c, Ast *ast, CheckBody check_body) {
    Trees tests = {0}, body = {0}, clears = {0};
    Tree *value = unboxed(c, check_single(c, ast->condition, "a switch"));
    if (!is_integral(value->type) && value->type != c->string && !is_error(c, value))
        value =
            error_at(c, ast->condition->pos,
                     "a switch needs a whole number, a char or a String, but this is %s", value->type->name);
    value = keep(c, &tests, value);
    Target target = {NULL, new_label(c), NULL, true, c->body->targets};
    c->body->targets = &target;
    Binding *scope = c->body->scope;
    Label *otherwise = target.exit;
    list_each (item, ast->body) {
        if (item->kind != AST_CASE) {
            list_add(c, &body, check_body(c, item));
            continue;
        }
        Label *label = new_label(c);
        list_add(c, &body, label_tree(c, label));
        if (item->left)
            list_add(c, &tests, jump(c, label, is_case(c, value, check_single(c, item->left, "a case"))));
        if (!item->left) otherwise = label;
    }
    // A jump may pass over a declaration.
    for (Binding *binding = c->body->scope; binding != scope; binding = binding->outer)
        if (binding->local)
            list_add(c, &clears, assign(c, local_tree(c, binding->local), zero_of(c, binding->local->type)));
    c->body->targets = target.outer;
    return SEQUENCE(c, sequence(c, clears), sequence(c, tests), jump(c, otherwise, NULL), sequence(c, body),
                    label_tree(c, target.exit));
}

static Tree *check_labeled(Checker *c, Ast *ast, CheckBody check_body) {
    Target target = {ast->name, new_label(c), .outer = c->body->targets, .statement = ast->body};
    while (target.statement->kind == AST_LABELED) target.statement = target.statement->body;
    c->body->targets = &target;
    Tree *body = nested(c, ast->body, check_body);
    c->body->targets = target.outer;
    return SEQUENCE(c, body, label_tree(c, target.exit));
}

static Tree *check_jump(Checker *c, Ast *ast) {
    bool breaks = ast->kind == AST_BREAK;
    for (Target *target = c->body->targets; target; target = target->outer) {
        Label *label = breaks ? target->exit : target->again;
        if (label && (ast->name ? target->name == ast->name : target->takes_plain_break))
            return jump(c, label, NULL);
    }
    if (ast->name)
        return error_at(c, ast->pos, "no %s around this is labelled %s", breaks ? "statement" : "loop",
                        ast->name);
    return error_at(c, ast->pos,
                    breaks ? "`break` needs a loop, a switch or a rule around it"
                           : "`continue` needs a loop around it");
}

static Tree *check_control_kind(Checker *c, Ast *ast, CheckBody check_body) {
    switch (ast->kind) {
    case AST_IF: {
        Tree *holds = check_condition(c, ast->condition), *then = nested(c, ast->then, check_body);
        return conditional(c, holds, then, ast->otherwise ? nested(c, ast->otherwise, check_body) : NULL);
    }
    case AST_WHILE:
    case AST_DO:
    case AST_FOR: return check_loop(c, ast, check_body);
    case AST_FOR_EACH: return check_deriving_loop(c, ast, check_body);
    case AST_SWITCH: return check_switch(c, ast, check_body);
    case AST_LABELED: return check_labeled(c, ast, check_body);
    case AST_BREAK:
    case AST_CONTINUE: return check_jump(c, ast);
    default: return NULL;
    }
}

Tree *check_control(Checker *c, Ast *ast, CheckBody check_body) {
    Binding *scope = c->body->scope;
    Tree *tree = check_control_kind(c, ast, check_body);
    c->body->scope = scope;
    return tree ? scoped(c, tree) : NULL;
}

static Tree *leave(Checker *c, Tree *value) { return new_tree(c, TREE_RETURN, NULL, value, NULL); }

static Tree *check_return(Checker *c, Ast *ast) {
    const Method *method = c->body->method;
    bool wants_value = method->result->kind != KIND_VOID && !(method->flags & IS_GENERATOR);
    if (ast->left && !wants_value)
        return error_at(c, ast->pos,
                        method->flags & IS_GENERATOR ? "a generator gives its values by `yield`"
                                                     : "a void method cannot return a value");
    if (!ast->left)
        return wants_value ? error_at(c, ast->pos, "%s must return %s", method->name, method->result->name)
                           : leave(c, NULL);
    return scoped(c, leave(c, convert(c, check_single(c, ast->left, "`return`"), method->result)));
}

static Tree *check_yield(Checker *c, Ast *ast) {
    const Method *method = c->body->method;
    if (!(method->flags & IS_GENERATOR))
        return error_at(c, ast->pos, "`yield` needs a generator method, such as `int* %s()`", method->name);
    Binding *scope = c->body->scope;
    Tree *value = ast->left ? convert(c, check_expression(c, ast->left), method->result)
                            : zero_of(c, method->result->kind ? method->result : PRIMITIVE(c, INT));
    c->body->generators = 0;
    c->body->scope = scope;
    return scoped(c, each(c, instruction(c, DO_YIELD, value, NULL, NULL, 0, 0), nothing(c)));
}

static Tree *throw_tree(Checker *c, Tree *exception) {
    return scoped(c, SEQUENCE(c,
                              call_builtin(c, "$Faults", "raise",
                                           TREES(c, convert(c, exception, builtin(c, "Throwable")))),
                              leave(c, NULL)));
}

static Tree *check_assert(Checker *c, Ast *ast) {
    // As in Java by default, assertions are checked by the compiler but not run.
    check_condition(c, ast->condition);
    if (ast->right) check_single(c, ast->right, "an assertion");
    return nothing(c);
}

static Tree *check_catches(Checker *c, Ast *ast, Tree *body) {
    Tree *tree = new_tree(c, TREE_CATCH, NULL, body, NULL), *fault = temporary(c, PRIMITIVE(c, INT));
    Label *done = new_label(c);
    Trees steps = {0};
    Tree *exception = keep(c, &steps, call_builtin(c, "$Exceptions", "of", TREES(c, fault)));
    list_each (clause, ast->args) {
        Binding *scope = c->body->scope;
        Type *type = check_type(c, clause->params->type);
        if (!is_subtype(c, type, exception->type))
            error_at(c, clause->params->pos, "%s is not an exception", type->name);
        Tree *caught = assign(
            c, local_tree(c, declare_local(c, clause->params->name, type, clause->params->pos)), exception);
        Tree *handled = SEQUENCE(c, caught, call_builtin(c, "$Faults", "drop", TREES(c, fault)),
                                 check_statement(c, clause->body), jump(c, done, NULL));
        list_add(c, &steps, conditional(c, is_instance_of(c, exception, type), scoped(c, handled), NULL));
        c->body->scope = scope;
    }
    tree->local = fault->local;
    tree->right = SEQUENCE(c, sequence(c, steps), instruction(c, DO_RESUME_FAULT, fault, NULL, NULL, 0, 0),
                           label_tree(c, done));
    return tree;
}

static Tree *check_try(Checker *c, Ast *ast) {
    c->body->regions += !!ast->args + !!ast->otherwise;
    Tree *tree = check_statement(c, ast->body);
    c->body->regions -= !!ast->args;
    if (ast->args) tree = check_catches(c, ast, tree);
    c->body->regions -= !!ast->otherwise;
    return scoped(
        c, ast->otherwise ? new_tree(c, TREE_FINALLY, NULL, tree, check_statement(c, ast->otherwise)) : tree);
}

static Tree *check_block(Checker *c, Ast *ast) { return check_statements(c, ast->body); }

static Tree *check_kind(Checker *c, Ast *ast) {
    switch (ast->kind) {
    case AST_BLOCK: return nested(c, ast, check_block);
    case AST_LOCALS: return declare_variables(c, ast, false);
    case AST_EXPRESSION: return check_effect(c, ast->left);
    case AST_RETURN: return check_return(c, ast);
    case AST_YIELD: return check_yield(c, ast);
    case AST_THROW: return throw_tree(c, check_single(c, ast->left, "`throw`"));
    case AST_TRY: return check_try(c, ast);
    case AST_ASSERT: return check_assert(c, ast);
    case AST_RULES: return nested(c, ast, check_rules);
    case AST_PRODUCE: return check_produce(c, ast);
    case AST_CLASS:
    case AST_MODULE: return check_local_class(c, ast), nothing(c);
    default: {
        Tree *control = check_control(c, ast, check_statement);
        return control ? control : check_effect(c, ast);
    }
    }
}

Tree *check_statement(Checker *c, Ast *ast) {
    Pos outer = c->pos;
    int generators = c->body->generators;
    c->pos = ast->pos;
    c->body->generators = 0;
    Tree *tree = check_kind(c, ast);
    c->body->generators = generators;
    c->pos = outer;
    return tree;
}
