// The syntax tree of XL. Each kind lists the fields that it uses; [x] is a list linked by `next`,
// and x? may be null. Names are not resolved here: `a.b.c` is two selections whatever a is.
#pragma once

#include "syntax/source.h"

typedef enum {
    // Declarations. All take flags and [notes], and members value.doc; pos is that of the name. Variables
    // that are declared together share their type and notes. A local class is a statement.
    AST_UNIT,   // [params] imports, [body] members; name? is the (first) package
    AST_IMPORT, // name is the dotted path without `.*`; MOD_STATIC, IS_ON_DEMAND
    AST_NOTE,   // @name([args]); a named argument is an AST_ASSIGN
    AST_CLASS,  // name, type? extends, [interfaces], [body]; IS_INTERFACE has all supertypes in interfaces
    AST_MODULE, // as a class, and [params], [args] of extends, [init] of .( ), then? the instantiation
                // (an AST_GROUP); HAS_PARAMS, HAS_ARGS
    AST_METHOD, // name, type, [params], body? (AST_BLOCK or AST_RULES); IS_GENERATOR; `operator+` is
                // named "operator+"
    AST_CONSTRUCTOR, // name, [params], body
    AST_INITIALIZER, // body (AST_BLOCK or AST_RULES); MOD_STATIC
    AST_VARIABLE,    // field, local or parameter, one for each declarator: name, type, init?; IS_VARARGS has
                     // the array type. A module's `super.x` has IS_INHERITED and no type; its
                     // `T x return e` has e in `right`
    AST_TYPE,        // name (dotted, or a primitive's keyword, or "void"), dimensions

    // Statements.
    AST_BLOCK,      // [body]; end is the closing brace. An empty statement is an empty block
    AST_LOCALS,     // [body] of AST_VARIABLE. Also an item of AST_COMMA
    AST_EXPRESSION, // left
    AST_IF,         // condition, then, otherwise?
    AST_WHILE,      // condition, body
    AST_DO,         // body, condition
    AST_FOR,        // [init] statements, condition?, [step] expressions, body
    AST_FOR_EACH,   // params? the AST_VARIABLE, right, body
    AST_SWITCH,     // condition, [body] statements (or items) with AST_CASE among them
    AST_CASE,       // left? (null for default)
    AST_LABELED,    // name, body
    AST_BREAK,      // name?
    AST_CONTINUE,   // name?
    AST_RETURN,     // left?
    AST_YIELD,      // left?
    AST_THROW,      // left
    AST_TRY,        // body, [args] of AST_CATCH, otherwise? the finally block
    AST_CATCH,      // params the AST_VARIABLE, body
    AST_ASSERT,     // condition, right?
    AST_RULES,      // [body] of AST_RULE and AST_CODE; end is the closing bracket; left? as in left.[ ]
    AST_PRODUCE,    // left? ==> [body] items ;

    // Expressions. The pos of an operator, selection or call is that of its sign or name.
    AST_LITERAL,     // op is a Literal; value
    AST_NAME,        // name
    AST_THIS,        // type? as in Outer.this
    AST_SUPER,       // only as the left of AST_SELECT and AST_CALL; type? as in Outer.super
    AST_SELECT,      // left . name
    AST_CALL,        // left? . name ([args]); `this(...)` and `super(...)` have those names
    AST_INDEX,       // left [ right ]
    AST_ELEMENTS,    // left [:]
    AST_WITH,        // left .( [args] )
    AST_NEW,         // type ([args]) [body]; HAS_BODY for an anonymous class; left? as in left.new T()
    AST_NEW_ARRAY,   // type is the whole array type, [args] the given lengths, init? an AST_ARRAY
    AST_ARRAY,       // { [args] }
    AST_CLASS_OF,    // type .class
    AST_CAST,        // (type) left
    AST_INSTANCEOF,  // left instanceof type
    AST_UNARY,       // op left
    AST_BINARY,      // left op right
    AST_ASSIGN,      // left op= right, where op is OP_NONE for plain `=`; IS_DEFERRED for := and :op=
    AST_CONDITIONAL, // condition ? then : otherwise
    AST_COMMA,       // ([args]), two or more, or one declaration
    AST_LAMBDA,      // params? (null for void) => type left; IS_GENERATOR
    AST_QUERY,       // (* [body] *) or a rule's left side: AST_PATH, AST_CONDITION and AST_LOCALS;
                     // [args] is the opening list, as in (noninjective()); left? as in left.(* *)
    AST_ROOT,        // ^ in a pattern or a production

    // Rules and patterns.
    AST_RULE,      // left the AST_QUERY, op an Arrow, [body] items, or the one statement of ::>;
                   // pos is its first token and end its last
    AST_CODE,      // { [body] } that opens no scope: in a rule block, a pattern or a production
    AST_PATH,      // [body] of AST_NODE, AST_EDGE, AST_BRANCH, AST_CONTEXT, AST_REPEAT, AST_OPTION, AST_CODE
    AST_CONDITION, // , (left)
    AST_NODE,      // name? is the label; left is the type name, variable, call, literal, AST_ROOT or
                   // quoted expression, with any selections and .( ), or null for `x:.`; a primitive
                   // pattern (`i:int`) has type and no left; [args] are the AST_NAMEs of `|a`
    AST_ANY,       // `.` or nothing as an argument of a pattern
    AST_EDGE,      // op a Direction; left? is the e of -e->, else value.integer is an EdgeToken
    AST_BRANCH,    // [ [body] ]: the elements of a path, or items
    AST_CONTEXT,   // (* [body] *) in a pattern, as AST_QUERY
    AST_REPEAT,    // ([body] as AST_QUERY){left, right?}, where *, + and ? are given as literals;
                   // {n} has one tree as both; then? is the AST_QUERY of :( )
    AST_OPTION,    // ([body] as AST_QUERY) with IS_OPTIONAL for (? ), IS_FIRST for (: ) and (& ), or both

    // Items of a production are AST_NODE, AST_EDGE, AST_BRANCH, AST_CODE, AST_BREAK, AST_CONTINUE,
    // the control statements, whose bodies are AST_GROUP, AST_BLOCK or control statements, and:
    AST_GROUP,     // ( [body] )
    AST_SEPARATOR, // ,
} AstKind;

typedef enum {
    LITERAL_NULL,
    LITERAL_BOOLEAN, // value.integer, as are char, int and long
    LITERAL_CHAR,
    LITERAL_INT,
    LITERAL_LONG,
    LITERAL_FLOAT, // value.real, already rounded to float
    LITERAL_DOUBLE,
    LITERAL_STRING, // value.string
} Literal;

// clang-format off
#define OPERATORS(X) \
    X(NONE, "") X(ADD, "+") X(SUBTRACT, "-") X(MULTIPLY, "*") X(DIVIDE, "/") X(REMAINDER, "%") X(POWER, "**") \
    X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(SHIFT_UNSIGNED, ">>>") X(BIT_AND, "&") X(BIT_OR, "|") \
    X(BIT_XOR, "^") X(EQUAL, "==") X(NOT_EQUAL, "!=") X(LESS, "<") X(LESS_EQUAL, "<=") X(GREATER, ">") \
    X(GREATER_EQUAL, ">=") X(COMPARE, "<=>") X(AND, "&&") X(OR, "||") X(IN, "in") X(GUARD, "::") \
    X(RANGE, ":") X(PLUS, "+") X(NEGATE, "-") X(NOT, "!") X(COMPLEMENT, "~") X(PRE_INCREMENT, "++") \
    X(PRE_DECREMENT, "--") X(POST_INCREMENT, "++") X(POST_DECREMENT, "--") X(RATE, "'") \
    X(OVERLOADED, "") // an arrow or edge token between two expressions; its text is the name
// clang-format on

typedef enum {
#define X(name, text) OP_##name,
    OPERATORS(X)
#undef X
} Operator;

typedef enum { ARROW_REPLACE, ARROW_GRAPH, ARROW_UPDATE } Arrow; // ==>  ==>>  ::>
typedef enum { EDGE_FORWARD, EDGE_BACKWARD, EDGE_EITHER, EDGE_BOTH } Direction;
typedef enum { TOKEN_SUCCESSOR, TOKEN_BRANCH, TOKEN_REFINEMENT, TOKEN_ANY_EDGE } EdgeToken;

enum {
    MOD_PUBLIC = 1 << 0,
    MOD_PROTECTED = 1 << 1,
    MOD_PRIVATE = 1 << 2,
    MOD_STATIC = 1 << 3,
    MOD_FINAL = 1 << 4,
    MOD_CONST = 1 << 5, // comes with MOD_STATIC and MOD_FINAL
    MOD_ABSTRACT = 1 << 6,
    MOD_NATIVE = 1 << 7,
    MOD_TRANSIENT = 1 << 8,
    IS_ON_DEMAND = 1 << 9,
    IS_INTERFACE = 1 << 10,
    IS_GENERATOR = 1 << 11,
    IS_VARARGS = 1 << 12,
    IS_INHERITED = 1 << 13,
    IS_DEFERRED = 1 << 14,
    IS_OPTIONAL = 1 << 15,
    IS_FIRST = 1 << 16,
    IS_ENCLOSED = 1 << 17, // an expression in parentheses or backquotes
    HAS_PARAMS = 1 << 18,
    HAS_ARGS = 1 << 19,
    HAS_BODY = 1 << 20,
};

typedef struct Ast Ast;
struct Ast {
    uint8_t kind, op, dimensions;
    uint32_t flags;
    Pos pos, end;
    Name name;
    Ast *next;
    Ast *type, *left, *right, *body, *args, *params, *init;
    Ast *condition, *then, *otherwise, *step, *interfaces, *notes;
    union {
        int64_t integer;
        double real;
        struct {
            const uint16_t *units; // UTF-16
            uint32_t length;
        } string;
        const char *doc; // of a declaration: the comment that ends its line, else the one above; or null
    } value;
};

// The deepest nesting that the parser lets through, so that later passes may recurse. Chains that
// grow to the left (a + b + c, a.b().c()) and `else if` count up to MAX_CHAIN.
enum { MAX_NESTING = 200, MAX_CHAIN = 1000 };

// Parses a file of imports and members. Errors go to `sources`; the tree then holds what could be read.
Ast *parse_unit(Sources *sources, const Source *source);
// Parses a text that is one expression. Returns null after an error.
Ast *parse_expression(Sources *sources, const Source *source);

Ast *ast_new(Sources *sources, AstKind kind, Pos pos);
const char *operator_text(Operator op);
