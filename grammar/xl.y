// The grammar of XL. It has no conflicts: precedence settles only operators, `else` and the lengths of a
// new array, and whatever needs a longer view is told apart by src/syntax/filter.c. The filter supplies
//
//   markers without text: DECLARATION (of a local), QUERY_VARIABLE, LAMBDA, QUALIFIER (the T of T.class)
//                         and DIMENSION (before an empty [ ] that belongs to a type);
//   for (                 CAST, GROUP (in a production) and SUBPATTERN;
//   for .                 WITH (before a list) and TYPE_DOT (after a qualifier);
//   for :                 RANGE, where it separates nothing;
//   for a name            TARGET (of a break) and OPERATOR_NAME.
//
// The automaton never meets an error. src/syntax/recovery.c puts SKIPPED for what it could not read.

%name xl_
%token_prefix T_
%token_type {const Token *}
%default_type {Ast *}
%extra_context {Parser *parser}
%stack_size 0
%stack_overflow { fail("out of memory"); }

%include {
#define NDEBUG
#define YYNOERRORRECOVERY
#define xl__ENGINEALWAYSONSTACK
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "syntax/build.h"

#define MAKE(ast_kind, token, ...) build(parser, &(Ast){ast_kind, .pos = (token)->pos, __VA_ARGS__})
#define NAMED(kind, token, ...) MAKE(kind, token, .name = name_of(parser, token), __VA_ARGS__)
#define EMPTY ((List){0})
}

%nonassoc THEN.
%nonassoc ELSE.
%right ASSIGN COMPOUND_ASSIGN.
%left RANGE.
%right GIVES.
%right QUESTION.
%left GUARD.
%left OR.
%left AND.
%left BAR.
%left CARET.
%left AMPERSAND.
%left EQUALITY.
%left LESS GREATER RELATION EDGE INSTANCEOF.
%left SHIFT.
%left PLUS MINUS.
%left STAR DIVISION.
%right POWER.
%right NOT.
%left INCREMENT DECREMENT.
%left RIGHT_ARROW LEFT_ARROW.
%nonassoc NEW.
%nonassoc LBRACKET.

start ::= UNIT unit(L).                            { parser->result = build_unit(parser, L); }
start ::= EXPRESSION expression(E).                { parser->result = E; }

// ---- Declarations

%type unit {List}
unit(A) ::= .                                      { A = EMPTY; }
unit(A) ::= unit(A) member(M).                     { A = join(A, M); }
unit(A) ::= unit(A) PACKAGE path(P) SEMICOLON.     { A = append(A, build_path(parser, AST_UNIT, P, 0)); }
unit(A) ::= unit(A) IMPORT import_kind(K) path(P) SEMICOLON.
    { A = append(A, build_path(parser, AST_IMPORT, P, K)); }
unit(A) ::= unit(A) IMPORT import_kind(K) path(P) DOT STAR SEMICOLON.
    { A = append(A, build_path(parser, AST_IMPORT, P, K | IS_ON_DEMAND)); }

%type import_kind {uint32_t}
import_kind(A) ::= .                               { A = 0; }
import_kind(A) ::= MODIFIER(M).                    { A = import_flags(parser, M); }

// A dotted name is known by its first token.
%type path {const Token *}
path(A) ::= NAME(A).
path(A) ::= path(A) DOT NAME.

%type dimensions {int}
%type brackets {int}
dimensions(A) ::= .                                { A = 0; }
dimensions(A) ::= brackets(A).
brackets(A) ::= DIMENSION LBRACKET RBRACKET.       { A = 1; }
brackets(A) ::= brackets(A) DIMENSION LBRACKET RBRACKET. { A++; }

plain_type(A) ::= PRIMITIVE(T).                    { A = NAMED(AST_TYPE, T); }
plain_type(A) ::= class_type(A).
class_type(A) ::= path(P).                         { A = build_path(parser, AST_TYPE, P, 0); }
type(A) ::= plain_type(A) dimensions(D).           { add_dimensions(parser, A, D); }

%type class_types {List}
class_types(A) ::= class_type(T).                  { A = list_of(T); }
class_types(A) ::= class_types(A) COMMA class_type(T). { A = append(A, T); }

%type modifiers {Modifiers}
modifiers(A) ::= .                                 { A = (Modifiers){.start = parser->at->pos}; }
modifiers(A) ::= modifiers(A) MODIFIER(M).         { A.flags |= M->detail; }
modifiers(A) ::= modifiers(A) note(N).             { A.notes = append(A.notes, N); }

note(A) ::= AT path(P).                            { A = build_path(parser, AST_NOTE, P, 0); }
note(A) ::= AT path(P) LPAREN RPAREN.              { A = build_path(parser, AST_NOTE, P, 0); }
note(A) ::= AT path(P) LPAREN note_arguments(L) RPAREN.
    { A = with_args(build_path(parser, AST_NOTE, P, 0), L); }

%type note_arguments {List}
note_arguments(A) ::= note_argument(E).            { A = list_of(E); }
note_arguments(A) ::= note_arguments(A) COMMA note_argument(E). { A = append(A, E); }
note_argument(A) ::= expression(A).
note_argument(A) ::= note_value(A).
note_argument(A) ::= expression(L) ASSIGN(T) note_value(R).
    { A = MAKE(AST_ASSIGN, T, .left = L, .right = R); }
note_value(A) ::= note(A).
note_value(A) ::= LBRACE(T) RBRACE.                { A = MAKE(AST_ARRAY, T); }
note_value(A) ::= LBRACE(T) note_arguments(L) last_comma RBRACE. { A = MAKE(AST_ARRAY, T, .args = L.first); }

%type members {List}
%type member {List}
%type class_body {List}
class_body(A) ::= LBRACE members(L) RBRACE.        { A = L; }
members(A) ::= .                                   { A = EMPTY; }
members(A) ::= members(A) member(M).               { A = join(A, M); }
member(A) ::= SEMICOLON|SKIPPED.                   { A = EMPTY; }
member(A) ::= modifiers(M) declaration(D).         { A = build_members(parser, M, NULL, list_of(D)); }
member(A) ::= modifiers(M) type(T) declarators(L) SEMICOLON. { A = build_members(parser, M, T, L); }

declaration(A) ::= class(A).
declaration(A) ::= module(A).
declaration(A) ::= body(B).                        { A = MAKE(AST_INITIALIZER, B, .body = B); }
declaration(A) ::= NAME(N) parameters(P) throws body(B).
    { A = NAMED(AST_CONSTRUCTOR, N, .params = P, .body = B); }
declaration(A) ::= method(A) throws body(B).       { A->body = B; }
declaration(A) ::= method(A) throws SEMICOLON.
declaration(A) ::= method(A) DEFAULT note_argument SEMICOLON.

method(A) ::= type(T) NAME(N) parameters(P) dimensions(D). { A = build_method(parser, T, N, P, D, 0); }
method(A) ::= type(T) OPERATOR_NAME(N) parameters(P). { A = build_method(parser, T, N, P, 0, 0); }
method(A) ::= type(T) STAR NAME|OPERATOR_NAME(N) parameters(P).
    { A = build_method(parser, T, N, P, 0, IS_GENERATOR); }
throws ::= .
throws ::= THROWS class_types.
body(A) ::= block(A).
body(A) ::= rule_block(A).

%type parameter_list {List}
parameters(A) ::= LPAREN RPAREN.                   { A = NULL; }
parameters(A) ::= LPAREN parameter_list(L) RPAREN. { A = L.first; }
parameter_list(A) ::= parameter(P).                { A = list_of(P); }
parameter_list(A) ::= parameter_list(A) COMMA parameter(P). { A = append(A, P); }
parameter(A) ::= modifiers(M) type(T) variable(V). { A = declare(parser, M, T, V); }
parameter(A) ::= modifiers(M) type(T) ELLIPSIS NAME(N).
    { A = declare(parser, M, T, NAMED(AST_VARIABLE, N, .dimensions = 1, .flags = IS_VARARGS)); }

%type declarators {List}
declarators(A) ::= declarator(V).                  { A = list_of(V); }
declarators(A) ::= declarators(A) COMMA declarator(V). { A = append(A, V); }
declarator(A) ::= variable(A).
declarator(A) ::= variable(A) ASSIGN initializer(E). { A->init = E; }
variable(A) ::= NAME(N) dimensions(D).             { A = add_dimensions(parser, NAMED(AST_VARIABLE, N), D); }

%type initializers {List}
initializer(A) ::= expression(A).
initializer(A) ::= array(A).
array(A) ::= LBRACE(T) last_comma RBRACE.          { A = MAKE(AST_ARRAY, T); }
array(A) ::= LBRACE(T) initializers(L) last_comma RBRACE. { A = MAKE(AST_ARRAY, T, .args = L.first); }
initializers(A) ::= initializer(E).                { A = list_of(E); }
initializers(A) ::= initializers(A) COMMA initializer(E). { A = append(A, E); }
last_comma ::= .
last_comma ::= COMMA.

class(A) ::= CLASS NAME(N) superclass(S) interfaces(I) class_body(B).
    { A = NAMED(AST_CLASS, N, .type = S, .interfaces = I, .body = B.first); }
class(A) ::= interface NAME(N) superinterfaces(I) class_body(B).
    { A = NAMED(AST_CLASS, N, .flags = IS_INTERFACE, .interfaces = I, .body = B.first); }
interface ::= INTERFACE.
interface ::= AT INTERFACE.
superclass(A) ::= .                                { A = NULL; }
superclass(A) ::= EXTENDS class_type(T).           { A = T; }
interfaces(A) ::= .                                { A = NULL; }
interfaces(A) ::= IMPLEMENTS class_types(L).       { A = L.first; }
superinterfaces(A) ::= .                           { A = NULL; }
superinterfaces(A) ::= EXTENDS class_types(L).     { A = L.first; }

// A module grows from left to right.
module(A) ::= module_head(A) SEMICOLON.
module(A) ::= module_head(A) instantiation(G).     { A->then = G; }
module(A) ::= module_head(A) class_body(B).        { A->body = B.first; }
module(A) ::= module_head(A) class_body(B) instantiation(G). { A->body = B.first, A->then = G; }
instantiation(A) ::= REPLACE(T) items(L) SEMICOLON. { A = MAKE(AST_GROUP, T, .body = L.first); }
module_head(A) ::= module_name(A) interfaces(I).   { A->interfaces = I; }
module_head(A) ::= module_base(A) module_setup(S) interfaces(I). { A->init = S, A->interfaces = I; }
module_base(A) ::= module_name(A) EXTENDS class_type(T). { A->type = T; }
module_base(A) ::= module_name(A) EXTENDS class_type(T) arguments(L).
    { A->type = T, A->args = L, A->flags |= HAS_ARGS; }
module_setup(A) ::= .                              { A = NULL; }
module_setup(A) ::= WITH LPAREN comma_list(L) RPAREN. { A = L.first; }
module_name(A) ::= MODULE NAME(N).                 { A = NAMED(AST_MODULE, N); }
module_name(A) ::= MODULE NAME(N) LPAREN RPAREN.   { A = NAMED(AST_MODULE, N, .flags = HAS_PARAMS); }
module_name(A) ::= MODULE NAME(N) LPAREN positions(L) RPAREN.
    { A = NAMED(AST_MODULE, N, .flags = HAS_PARAMS, .params = L.first); }

%type positions {List}
positions(A) ::= position(P).                      { A = list_of(P); }
positions(A) ::= positions(A) COMMA position(P).   { A = append(A, P); }
position(A) ::= parameter(A).
position(A) ::= parameter(A) RETURN expression(E). { A->right = E; }
position(A) ::= SUPER DOT NAME(N).                 { A = NAMED(AST_VARIABLE, N, .flags = IS_INHERITED); }

// ---- Statements

%type statements {List}
block(A) ::= LBRACE(T) statements(L) RBRACE(E).    { A = MAKE(AST_BLOCK, T, .end = E->pos, .body = L.first); }
code(A) ::= block(A).                              { A->kind = AST_CODE; }
statements(A) ::= .                                { A = EMPTY; }
statements(A) ::= statements(A) statement(S).      { A = append(A, S); }
statements(A) ::= statements(A) SKIPPED.

statement(A) ::= body(A).
statement(A) ::= SEMICOLON.                        { A = build_empty_statement(parser); }
statement(A) ::= locals(A) SEMICOLON.
statement(A) ::= DECLARATION modifiers(M) class(C). { A = declare(parser, M, NULL, C); }
statement(A) ::= expression(E) SEMICOLON.          { A = MAKE(AST_EXPRESSION, E, .left = E); }
statement(A) ::= NAME(N) COLON statement(S).       { A = NAMED(AST_LABELED, N, .body = S); }
statement(A) ::= if(A) statement(S). [THEN]        { A->then = S; }
statement(A) ::= if(A) statement(S) ELSE statement(O). { A->then = S, A->otherwise = O; }
statement(A) ::= loop(A) statement(S).             { A->body = S; }
statement(A) ::= DO(T) statement(S) WHILE condition(C) SEMICOLON.
    { A = MAKE(AST_DO, T, .body = S, .condition = C); }
statement(A) ::= switch(A) LBRACE cases(L) RBRACE. { A->body = L.first; }
statement(A) ::= jump(A) SEMICOLON.
statement(A) ::= RETURN(T) optional(E) SEMICOLON.  { A = MAKE(AST_RETURN, T, .left = E); }
statement(A) ::= YIELD(T) optional(E) SEMICOLON.   { A = MAKE(AST_YIELD, T, .left = E); }
statement(A) ::= THROW(T) expression(E) SEMICOLON. { A = MAKE(AST_THROW, T, .left = E); }
statement(A) ::= ASSERT(T) expression(C) SEMICOLON. { A = MAKE(AST_ASSERT, T, .condition = C); }
statement(A) ::= ASSERT(T) expression(C) COLON expression(E) SEMICOLON.
    { A = MAKE(AST_ASSERT, T, .condition = C, .right = E); }
statement(A) ::= SYNCHRONIZED(T) condition(E) block(B). { A = build_synchronized(parser, T, E, B); }
statement(A) ::= TRY(T) block(B) catches(L) finally(F). { A = build_try(parser, T, B, L, F); }
statement(A) ::= REPLACE(T) items(L) SEMICOLON.    { A = MAKE(AST_PRODUCE, T, .body = L.first); }
statement(A) ::= expression(E) REPLACE(T) items(L) SEMICOLON.
    { A = MAKE(AST_PRODUCE, T, .left = E, .body = L.first); }
statement(A) ::= primary(E) DOT rule_block(R).     { A = R, A->left = E; }

locals(A) ::= DECLARATION modifiers(M) type(T) declarators(L). { A = build_locals(parser, M, T, L); }

// Productions share the heads of the control statements.
condition(A) ::= LPAREN expression(E) RPAREN.      { A = E; }
if(A) ::= IF(T) condition(C).                      { A = MAKE(AST_IF, T, .condition = C); }
switch(A) ::= SWITCH(T) condition(C).              { A = MAKE(AST_SWITCH, T, .condition = C); }
loop(A) ::= WHILE(T) condition(C).                 { A = MAKE(AST_WHILE, T, .condition = C); }
loop(A) ::= FOR(T) LPAREN expression(E) RPAREN.    { A = MAKE(AST_FOR_EACH, T, .right = E); }
loop(A) ::= FOR(T) LPAREN DECLARATION modifiers(M) type(Y) variable(V) COLON expression(E) RPAREN.
    { A = MAKE(AST_FOR_EACH, T, .params = declare(parser, M, Y, V), .right = E); }
loop(A) ::= FOR(T) LPAREN for_start(I) SEMICOLON optional(C) SEMICOLON optional_list(S) RPAREN.
    { A = MAKE(AST_FOR, T, .init = I, .condition = C, .step = S); }
for_start(A) ::= locals(A).
for_start(A) ::= optional_list(L).                 { A = build_statements(parser, L); }
jump(A) ::= BREAK(T) target(N).                    { A = MAKE(AST_BREAK, T, .name = N); }
jump(A) ::= CONTINUE(T) target(N).                 { A = MAKE(AST_CONTINUE, T, .name = N); }
case(A) ::= CASE(T) expression(E) COLON.           { A = MAKE(AST_CASE, T, .left = E); }
case(A) ::= DEFAULT(T) COLON.                      { A = MAKE(AST_CASE, T); }

%type target {Name}
target(A) ::= .                                    { A = NULL; }
target(A) ::= TARGET(N).                           { A = name_of(parser, N); }

%type cases {List}
cases(A) ::= .                                     { A = EMPTY; }
cases(A) ::= cases(A) case(C).                     { A = append(A, C); }
cases(A) ::= cases(A) statement(S).                { A = append(A, S); }
cases(A) ::= cases(A) SKIPPED.

%type catches {List}
catches(A) ::= .                                   { A = EMPTY; }
catches(A) ::= catches(A) CATCH(T) LPAREN parameter(P) RPAREN block(B).
    { A = append(A, MAKE(AST_CATCH, T, .params = P, .body = B)); }
finally(A) ::= .                                   { A = NULL; }
finally(A) ::= FINALLY block(B).                   { A = B; }

// ---- Expressions

expression(A) ::= primary(A).
expression(A) ::= expression(L) ASSIGN(T) expression(R). { A = MAKE(AST_ASSIGN, T, .left = L, .right = R); }
expression(A) ::= expression(L) COMPOUND_ASSIGN(T) expression(R).
    { A = MAKE(AST_ASSIGN, T, .op = T->op, .flags = T->detail, .left = L, .right = R); }
expression(A) ::= expression(C) QUESTION(T) expression(L) COLON expression(R).
    { A = MAKE(AST_CONDITIONAL, T, .condition = C, .then = L, .otherwise = R); }
expression(A) ::= lambda(A) expression(E). [GIVES] { A->left = E; }
expression(A) ::= expression(L) RANGE(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) GUARD(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) OR(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) AND(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) BAR(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) CARET(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) AMPERSAND(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) EQUALITY(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) LESS|GREATER|RELATION(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) EDGE(T) expression(R). { A = build_overloaded(parser, L, T, R); }
expression(A) ::= expression(L) INSTANCEOF(T) type(Y). { A = MAKE(AST_INSTANCEOF, T, .left = L, .type = Y); }
expression(A) ::= expression(L) SHIFT(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) PLUS|MINUS(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) STAR|DIVISION(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= expression(L) POWER(T) expression(R). { A = build_binary(parser, L, T, R); }
expression(A) ::= NOT|PLUS|MINUS|INCREMENT|DECREMENT(T) expression(E). [NOT]
    { A = build_prefix(parser, T, E); }
expression(A) ::= CAST(T) type(Y) RPAREN expression(E). [NOT] { A = MAKE(AST_CAST, T, .type = Y, .left = E); }
expression(A) ::= expression(E) INCREMENT(T).
    { A = MAKE(AST_UNARY, T, .op = OP_POST_INCREMENT, .left = E); }
expression(A) ::= expression(E) DECREMENT(T).
    { A = MAKE(AST_UNARY, T, .op = OP_POST_DECREMENT, .left = E); }
expression(A) ::= expression(L) RIGHT_ARROW|LEFT_ARROW(T) primary(R).
    { A = build_overloaded(parser, L, T, R); }

lambda(A) ::= LAMBDA lambda_parameter(P) GIVES(T) type(Y).
    { A = MAKE(AST_LAMBDA, T, .params = P, .type = Y); }
lambda(A) ::= LAMBDA lambda_parameter(P) GIVES(T) type(Y) STAR.
    { A = MAKE(AST_LAMBDA, T, .params = P, .type = Y, .flags = IS_GENERATOR); }
lambda_parameter(A) ::= PRIMITIVE.                 { A = NULL; }
lambda_parameter(A) ::= type(T) NAME(N).           { A = NAMED(AST_VARIABLE, N, .type = T); }

// What is a node in a pattern or a production too, without arguments.
atom(A) ::= LITERAL(T).                            { A = build_literal(parser, T); }
atom(A) ::= NAME(N).                               { A = NAMED(AST_NAME, N); }
atom(A) ::= THIS(T).                               { A = MAKE(AST_THIS, T); }
atom(A) ::= LQUOTE(T) comma_list(L) RQUOTE.        { A = build_enclosed(parser, T, L); }

primary(A) ::= atom(A).
primary(A) ::= LPAREN(T) comma_list(L) RPAREN.     { A = build_enclosed(parser, T, L); }
primary(A) ::= NAME(N) arguments(L).               { A = NAMED(AST_CALL, N, .args = L); }
primary(A) ::= THIS(N) arguments(L).               { A = NAMED(AST_CALL, N, .args = L); }
primary(A) ::= SUPER(N) arguments(L).              { A = NAMED(AST_CALL, N, .args = L); }
primary(A) ::= primary(E) DOT NAME(N).             { A = NAMED(AST_SELECT, N, .left = E); }
primary(A) ::= primary(E) DOT NAME(N) arguments(L). { A = NAMED(AST_CALL, N, .left = E, .args = L); }
primary(A) ::= primary(E) DOT SUPER(N) arguments(L). { A = NAMED(AST_CALL, N, .left = E, .args = L); }
primary(A) ::= super(E) DOT NAME(N).               { A = NAMED(AST_SELECT, N, .left = E); }
primary(A) ::= super(E) DOT NAME(N) arguments(L).  { A = NAMED(AST_CALL, N, .left = E, .args = L); }
primary(A) ::= primary(E) LBRACKET(T) expression(I) RBRACKET.
    { A = MAKE(AST_INDEX, T, .left = E, .right = I); }
primary(A) ::= primary(E) LBRACKET(T) COLON RBRACKET. { A = MAKE(AST_ELEMENTS, T, .left = E); }
primary(A) ::= primary(E) with(W).                 { A = W, A->left = E; }
primary(A) ::= LQUERY(T) query(Q) RQUERY.          { A = enclose_query(Q, AST_QUERY, T, 0); }
primary(A) ::= primary(E) DOT LQUERY(T) query(Q) RQUERY.
    { A = enclose_query(Q, AST_QUERY, T, 0), A->left = E; }
primary(A) ::= QUALIFIER type(Y) TYPE_DOT CLASS(T). { A = MAKE(AST_CLASS_OF, T, .type = Y); }
primary(A) ::= QUALIFIER type(Y) TYPE_DOT THIS(T). { A = MAKE(AST_THIS, T, .type = Y); }
primary(A) ::= new(A).
primary(A) ::= primary(E) DOT new(N).              { A = N, A->left = E; }
primary(A) ::= NEW(T) plain_type(Y) lengths(L).    { A = build_new_array(parser, T, Y, L, 0, NULL); }
primary(A) ::= NEW(T) plain_type(Y) lengths(L) brackets(D). { A = build_new_array(parser, T, Y, L, D, NULL); }
primary(A) ::= NEW(T) plain_type(Y) brackets(D) array(I). { A = build_new_array(parser, T, Y, EMPTY, D, I); }
super(A) ::= SUPER(T).                             { A = MAKE(AST_SUPER, T); }
super(A) ::= QUALIFIER type(Y) TYPE_DOT SUPER(T).  { A = MAKE(AST_SUPER, T, .type = Y); }
with(A) ::= WITH(T) LPAREN comma_list(L) RPAREN.   { A = MAKE(AST_WITH, T, .args = L.first); }
new(A) ::= NEW(T) class_type(Y) arguments(L).      { A = MAKE(AST_NEW, T, .type = Y, .args = L); }
new(A) ::= NEW(T) class_type(Y) arguments(L) class_body(B).
    { A = MAKE(AST_NEW, T, .type = Y, .args = L, .body = B.first, .flags = HAS_BODY); }

%type lengths {List}
lengths(A) ::= LBRACKET expression(E) RBRACKET.    { A = list_of(E); }
lengths(A) ::= lengths(A) LBRACKET expression(E) RBRACKET. { A = append(A, E); }

%type expressions {List}
arguments(A) ::= LPAREN optional_list(L) RPAREN.   { A = L; }
optional(A) ::= .                                  { A = NULL; }
optional(A) ::= expression(A).
optional_list(A) ::= .                             { A = NULL; }
optional_list(A) ::= expressions(L).               { A = L.first; }
expressions(A) ::= expression(E).                  { A = list_of(E); }
expressions(A) ::= expressions(A) COMMA expression(E). { A = append(A, E); }

%type comma_list {List}
comma_list(A) ::= comma_item(E).                   { A = list_of(E); }
comma_list(A) ::= comma_list(A) COMMA comma_item(E). { A = append(A, E); }
comma_item(A) ::= expression(A).
comma_item(A) ::= DECLARATION modifiers(M) type(T) declarator(V).
    { A = build_locals(parser, M, T, list_of(V)); }

// ---- Rules and patterns

%type rules {List}
rule_block(A) ::= LBRACKET(T) rules(L) RBRACKET(E).
    { A = MAKE(AST_RULES, T, .end = E->pos, .body = L.first); }
rules(A) ::= .                                     { A = EMPTY; }
rules(A) ::= rules(A) rule(R).                     { A = append(A, R); }
rules(A) ::= rules(A) code(C).                     { A = append(A, C); }
rules(A) ::= rules(A) SEMICOLON|SKIPPED.
rule(A) ::= query(Q) REPLACE|REWRITE(T) items(L) SEMICOLON. { A = build_rule(parser, Q, T, L.first); }
rule(A) ::= query(Q) UPDATE(T) statement(S).       { A = build_rule(parser, Q, T, S); }

%type query_variables {List}
%type parts {List}
query(A) ::= query_start(A) query_variables(V).    { fill_query(A, V); }
query(A) ::= query_start(A) query_variables(V) parts(L). { fill_query(A, join(V, L)); }
query_start(A) ::= .                               { A = MAKE(AST_QUERY, parser->at); }
query_variables(A) ::= .                           { A = EMPTY; }
query_variables(A) ::= query_variables(A) QUERY_VARIABLE type(T) declarators(L) SEMICOLON.
    { A = append(A, build_locals(parser, (Modifiers){0}, T, L)); }
parts(A) ::= pattern(P).                           { A = list_of(P); }
parts(A) ::= opening(O).                           { A = list_of(O); }
parts(A) ::= opening(O) pattern(P).                { A = append(list_of(O), P); }
parts(A) ::= parts(A) COMMA pattern(P).            { A = append(A, P); }
parts(A) ::= parts(A) COMMA LPAREN(T) comma_list(L) RPAREN. { A = append(A, build_condition(parser, T, L)); }
opening(A) ::= LPAREN(T) comma_list(L) RPAREN.     { A = MAKE(AST_COMMA, T, .args = L.first); }
pattern(A) ::= elements(L).                        { A = MAKE(AST_PATH, L.first, .body = L.first); }

%type elements {List}
elements(A) ::= element(E).                        { A = list_of(E); }
elements(A) ::= elements(A) element(E).            { A = append(A, E); }
elements(A) ::= elements(A) code(C).               { A = append(A, C); }

%type folds {List}
element(A) ::= pattern_node(A) folds(L).           { A->args = L.first; }
element(A) ::= edge(A).
element(A) ::= LBRACKET(T) elements(L) RBRACKET.   { A = MAKE(AST_BRANCH, T, .body = L.first); }
element(A) ::= LQUERY(T) query(Q) RQUERY.          { A = enclose_query(Q, AST_CONTEXT, T, 0); }
element(A) ::= SUBPATTERN(T) option(F) query(Q) RPAREN. { A = enclose_query(Q, AST_OPTION, T, F); }
element(A) ::= repeat(A).
element(A) ::= repeat(A) COLON LPAREN query(Q) RPAREN. { A->then = Q; }
folds(A) ::= .                                     { A = EMPTY; }
folds(A) ::= folds(A) BAR NAME(N).                 { A = append(A, NAMED(AST_NAME, N)); }

%type option {uint32_t}
option(A) ::= QUESTION.                            { A = IS_OPTIONAL; }
option(A) ::= COLON.                               { A = IS_FIRST; }
option(A) ::= AMPERSAND.                           { A = IS_FIRST; }
option(A) ::= QUESTION COLON.                      { A = IS_OPTIONAL | IS_FIRST; }
option(A) ::= COLON QUESTION.                      { A = IS_OPTIONAL | IS_FIRST; }

closure(A) ::= SUBPATTERN(T) query(Q) RPAREN.      { A = enclose_query(Q, AST_REPEAT, T, 0); }
repeat(A) ::= closure(A) STAR|PLUS|QUESTION(T).    { quantify(parser, A, T); }
repeat(A) ::= closure(A) LBRACE expression(N) RBRACE. { A->left = A->right = N; }
repeat(A) ::= closure(A) LBRACE expression(N) COMMA optional(M) RBRACE. { A->left = N, A->right = M; }

pattern_node(A) ::= pattern_term(E).               { A = build_node(parser, NULL, E); }
pattern_node(A) ::= NAME(N) COLON pattern_term(E). { A = build_node(parser, N, E); }
pattern_node(A) ::= NAME(N) COLON DOT.             { A = NAMED(AST_NODE, N); }
pattern_node(A) ::= PRIMITIVE(T).                  { A = MAKE(AST_NODE, T, .type = NAMED(AST_TYPE, T)); }
pattern_node(A) ::= NAME(N) COLON PRIMITIVE(T).    { A = NAMED(AST_NODE, N, .type = NAMED(AST_TYPE, T)); }

pattern_term(A) ::= atom(A).
pattern_term(A) ::= CARET(T).                      { A = MAKE(AST_ROOT, T); }
pattern_term(A) ::= NAME(N) slots(L).              { A = NAMED(AST_CALL, N, .args = L); }
pattern_term(A) ::= pattern_term(E) DOT NAME(N).   { A = NAMED(AST_SELECT, N, .left = E); }
pattern_term(A) ::= pattern_term(E) DOT NAME(N) slots(L). { A = NAMED(AST_CALL, N, .left = E, .args = L); }
pattern_term(A) ::= pattern_term(E) with(W).       { A = W, A->left = E; }

%type slot_list {List}
slots(A) ::= LPAREN(T) slot_list(L) RPAREN.        { A = T[1].kind == T_RPAREN ? NULL : L.first; }
slot_list(A) ::= slot(E).                          { A = list_of(E); }
slot_list(A) ::= slot_list(A) COMMA slot(E).       { A = append(A, E); }
slot(A) ::= .                                      { A = MAKE(AST_ANY, parser->at); }
slot(A) ::= DOT(T).                                { A = MAKE(AST_ANY, T); }
slot(A) ::= expression(A).

edge(A) ::= EDGE|GREATER|LESS|DECREMENT(T).        { A = build_edge(parser, T); }
edge(A) ::= MINUS(T) primary(E) RIGHT_ARROW.       { A = MAKE(AST_EDGE, T, .op = EDGE_FORWARD, .left = E); }
edge(A) ::= MINUS(T) primary(E) MINUS.             { A = MAKE(AST_EDGE, T, .op = EDGE_EITHER, .left = E); }
edge(A) ::= LEFT_ARROW(T) primary(E) MINUS.        { A = MAKE(AST_EDGE, T, .op = EDGE_BACKWARD, .left = E); }
edge(A) ::= LEFT_ARROW(T) primary(E) RIGHT_ARROW.  { A = MAKE(AST_EDGE, T, .op = EDGE_BOTH, .left = E); }

// ---- Productions

%type items {List}
items(A) ::= .                                     { A = EMPTY; }
items(A) ::= items(A) item(I).                     { A = append(A, I); }

item(A) ::= term(E).                               { A = build_node(parser, NULL, E); }
item(A) ::= NAME(N) COLON term(E).                 { A = build_node(parser, N, E); }
item(A) ::= edge(A).                               { check_produced_edge(parser, A); }
item(A) ::= LBRACKET(T) items(L) RBRACKET.         { A = build_branch(parser, T, L); }
item(A) ::= COMMA(T).                              { A = MAKE(AST_SEPARATOR, T); }
item(A) ::= code(A).
item(A) ::= jump(A).
item(A) ::= compound(A).
item(A) ::= NAME(N) COLON compound(S).             { A = NAMED(AST_LABELED, N, .body = S); }

compound(A) ::= GROUP(T) items(L) RPAREN.          { A = MAKE(AST_GROUP, T, .body = L.first); }
compound(A) ::= if(A) controlled(S). [THEN]        { A->then = S; }
compound(A) ::= if(A) controlled(S) ELSE controlled(O). { A->then = S, A->otherwise = O; }
compound(A) ::= loop(A) controlled(S).             { A->body = S; }
compound(A) ::= DO(T) controlled(S) WHILE condition(C). { A = MAKE(AST_DO, T, .body = S, .condition = C); }
compound(A) ::= switch(A) LPAREN case_items(L) RPAREN. { A->body = L.first; }
controlled(A) ::= compound(A).
controlled(A) ::= block(A).

%type case_items {List}
case_items(A) ::= .                                { A = EMPTY; }
case_items(A) ::= case_items(A) case(C).           { A = append(A, C); }
case_items(A) ::= case_items(A) item(I).           { A = append(A, I); }

term(A) ::= atom(A).
term(A) ::= CARET(T).                              { A = MAKE(AST_ROOT, T); }
term(A) ::= NAME(N) arguments(L).                  { A = NAMED(AST_CALL, N, .args = L); }
term(A) ::= term(E) DOT NAME(N).                   { A = NAMED(AST_SELECT, N, .left = E); }
term(A) ::= term(E) DOT NAME(N) arguments(L).      { A = NAMED(AST_CALL, N, .left = E, .args = L); }
term(A) ::= term(E) with(W).                       { A = W, A->left = E; }

// ---- The automaton as the filter and the recovery see it. Lemon keeps its tables private to this file.

%code {
void automaton_open(Parser *parser) {
    parser->automaton = allocate(1, sizeof(yyParser));
    xl_Init(parser->automaton, parser);
}

void automaton_close(Parser *parser) {
    xl_Finalize(parser->automaton);
    free(parser->automaton);
}

void automaton_feed(Parser *parser, int terminal, const Token *token) {
    xl_(parser->automaton, terminal, token);
}

int automaton_depth(const Parser *parser) {
    const yyParser *automaton = parser->automaton;
    return (int)(automaton->yytos - automaton->yystack);
}

const Token *automaton_token(const Parser *parser, int level) {
    const yyStackEntry *entry = &((const yyParser *)parser->automaton)->yystack[level];
    return entry->major < YYNTOKEN ? entry->minor.yy0 : NULL;
}

void automaton_pop(Parser *parser) { yy_pop_parser_stack(parser->automaton); }

void probe_start(Probe *probe, const Parser *parser) {
    probe->parser = parser;
    probe->depth = automaton_depth(parser);
    probe->count = 0;
}

static YYACTIONTYPE probe_state(const Probe *probe) {
    if (probe->count) return probe->states[probe->count - 1];
    return ((const yyParser *)probe->parser->automaton)->yystack[probe->depth].stateno;
}

bool probe_shift(Probe *probe, int terminal) {
    if (terminal >= YYNTOKEN) return false;
    for (YYACTIONTYPE action = probe_state(probe); probe->count < (int)COUNT_OF(probe->states);) {
        action = yy_find_shift_action((YYCODETYPE)terminal, action);
        if (action <= YY_MAX_SHIFTREDUCE) {
            if (action > YY_MAX_SHIFT) action += YY_MIN_REDUCE - YY_MIN_SHIFTREDUCE;
            probe->states[probe->count++] = action;
            return true;
        }
        if (action < YY_MIN_REDUCE) return action == YY_ACCEPT_ACTION;
        int rule = action - YY_MIN_REDUCE;
        probe->count += yyRuleInfoNRhs[rule]; // which is negative
        if (probe->count < 0) probe->depth += probe->count, probe->count = 0;
        action = yy_find_reduce_action(probe_state(probe), yyRuleInfoLhs[rule]);
        probe->states[probe->count++] = action;
    }
    return false;
}

bool probe_accepts(const Probe *probe, int terminal) {
    Probe trial = *probe;
    return probe_shift(&trial, terminal);
}

bool takes(const Parser *parser, int terminal) {
    Probe probe;
    probe_start(&probe, parser);
    return probe_shift(&probe, terminal);
}
}
