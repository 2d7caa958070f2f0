// One line of a textbook L-system. The first terminal, which has no text, says what kind of line it is.
// Brackets are symbols here, so that a word is a flat list however deep its branches go.

%name lsys_automaton_
%token_prefix L_
%token_type {Lexeme}
%default_type {Formula *}
%extra_context {LineReader *reader}
%stack_size 1000
%stack_overflow { line_error(reader, reader->start, "this formula is nested too deeply"); }
%syntax_error { line_refuse(reader, TOKEN); }

%include {
#define NDEBUG
#define YYNOERRORRECOVERY
#define lsys_automaton__ENGINEALWAYSONSTACK
#include "syntax/lsys_reader.h"

#define UNARY(sign, operand) formula_new(reader, FORMULA_UNARY, sign, operand, NULL)
#define BINARY(left, sign, right) formula_new(reader, FORMULA_BINARY, sign, left, right)
}

%left OR.
%left AND.
%right NOT.
%left SIGN.
%left PRODUCT.
%right NEGATION.
%right POWER.

line ::= RULE left(L) condition(C) ARROW word(W). {
    L.condition = C;
    L.successor = W.first;
    line_rule(reader, L);
}
line ::= SHAPE symbols(S) COLON symbols(P). { line_shape(reader, S.first, P.first); }
line ::= LISTING word(W). { line_listing(reader, W.first); }
line ::= SETTING value(V). { line_constant(reader, reader->name, reader->start, V); }
line ::= CONSTANT NAME(N) value(V). { line_constant(reader, N.text, N.pos, V); }
line ::= CONSTANT NAME(N) EQUALS value(V). { line_constant(reader, N.text, N.pos, V); }
line ::= ANGLE angle.
line ::= ANGLE angle LESS(L) value(V) GREATER. { line_constant(reader, "jitter", L.pos, V); }
line ::= STEPS NUMBER(N). { line_steps(reader, N); }
line ::= PLUS NAME(N). { line_plus(reader, N); }

angle ::= value(V). { line_constant(reader, "angle", reader->start, V); }

%type left {Production}
left(A) ::= middle(A).
left(A) ::= middle(A) WEIGHT(W). { A.weight = W.number, A.weight_pos = W.pos; }

%type middle {Production}
middle(A) ::= start(A).
middle(A) ::= start(A) GREATER symbols(S). { A.after = S.first; }

%type start {Production}
start(A) ::= symbols(S). { A = (Production){.predecessor = S.first, .weight = 1}; }
start(A) ::= symbols(B) LESS symbols(S). { A = (Production){B.first, S.first, .weight = 1}; }

condition(A) ::= . { A = NULL; }
condition(A) ::= COLON ANY. { A = NULL; }
condition(A) ::= COLON test(T). { A = T; }

%type word {Terms}
word(A) ::= . { A = (Terms){0}; }
word(A) ::= symbols(A).

%type symbols {Terms}
symbols(A) ::= word(W) SYMBOL(S) parameters(P). { A = terms_add(reader, W, S, P); }

%type parameters {Formulas}
parameters(A) ::= . { A = (Formulas){0}; }
parameters(A) ::= OPEN arguments(L) CLOSE. { A = L; }

%type arguments {Formulas}
arguments(A) ::= value(V). { A = formulas_add((Formulas){0}, V); }
arguments(A) ::= arguments(L) COMMA value(V). { A = formulas_add(L, V); }

%token_class relation RELATION|LESS|GREATER|EQUALS.
test(A) ::= value(A).
test(A) ::= value(L) relation(O) value(R). { A = BINARY(L, O, R); }
test(A) ::= test(L) AND(O) test(R). { A = BINARY(L, O, R); }
test(A) ::= test(L) OR(O) test(R). { A = BINARY(L, O, R); }
test(A) ::= NOT(O) test(T). { A = UNARY(O, T); }

value(A) ::= NUMBER(N). { A = formula_new(reader, FORMULA_NUMBER, N, NULL, NULL); }
value(A) ::= NAME(N). { A = formula_new(reader, FORMULA_NAME, N, NULL, NULL); }
value(A) ::= NAME(N) OPEN CLOSE. { A = formula_new(reader, FORMULA_CALL, N, NULL, NULL); }
value(A) ::= NAME(N) OPEN arguments(L) CLOSE. { A = formula_new(reader, FORMULA_CALL, N, L.first, NULL); }
value(A) ::= OPEN(O) test(T) CLOSE. { A = formula_new(reader, FORMULA_GROUP, O, T, NULL); }
value(A) ::= SIGN(O) value(V). [NEGATION] { A = UNARY(O, V); }
value(A) ::= value(L) SIGN(O) value(R). { A = BINARY(L, O, R); }
value(A) ::= value(L) PRODUCT(O) value(R). { A = BINARY(L, O, R); }
value(A) ::= value(L) POWER(O) value(R). { A = BINARY(L, O, R); }

%code {
void lsys_parse_line(LineReader *reader, int goal) {
    yyParser automaton;
    lsys_automaton_Init(&automaton, reader);
    for (Lexeme lexeme = {goal}; !reader->has_failed; lexeme = lsys_next(reader)) {
        lsys_automaton_(&automaton, lexeme.kind, lexeme);
        if (!lexeme.kind) break;
    }
    lsys_automaton_Finalize(&automaton);
}
}
