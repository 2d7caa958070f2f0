#include "syntax/ast.h"

Ast *ast_new(Sources *sources, AstKind kind, Pos pos) {
    Ast *ast = arena_new(&sources->arena, Ast);
    ast->kind = kind;
    ast->pos = pos;
    return ast;
}

const char *operator_text(Operator op) {
    static const char *const texts[] = {
#define X(name, text) text,
        OPERATORS(X)
#undef X
    };
    return texts[op];
}
