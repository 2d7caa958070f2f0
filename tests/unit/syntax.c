// The trees that the parser makes of XL's tricky forms, its messages, and its limits.
#include <string.h>

#include "base/decode.h"
#include "base/suggestion.h"
#include "check.h"
#include "syntax/ast.h"

static const char *const KINDS[] = {[AST_UNIT] = "unit",
                                    [AST_IMPORT] = "import",
                                    [AST_NOTE] = "note",
                                    [AST_CLASS] = "class",
                                    [AST_MODULE] = "module",
                                    [AST_METHOD] = "method",
                                    [AST_CONSTRUCTOR] = "constructor",
                                    [AST_INITIALIZER] = "initializer",
                                    [AST_VARIABLE] = "var",
                                    [AST_BLOCK] = "block",
                                    [AST_LOCALS] = "locals",
                                    [AST_EXPRESSION] = "do",
                                    [AST_IF] = "if",
                                    [AST_WHILE] = "while",
                                    [AST_DO] = "repeat-while",
                                    [AST_FOR] = "for",
                                    [AST_FOR_EACH] = "each",
                                    [AST_SWITCH] = "switch",
                                    [AST_CASE] = "case",
                                    [AST_LABELED] = "label",
                                    [AST_BREAK] = "break",
                                    [AST_CONTINUE] = "continue",
                                    [AST_RETURN] = "return",
                                    [AST_YIELD] = "yield",
                                    [AST_THROW] = "throw",
                                    [AST_TRY] = "try",
                                    [AST_CATCH] = "catch",
                                    [AST_ASSERT] = "assert",
                                    [AST_RULES] = "rules",
                                    [AST_PRODUCE] = "produce",
                                    [AST_THIS] = "this",
                                    [AST_SUPER] = "super",
                                    [AST_SELECT] = "select",
                                    [AST_CALL] = "call",
                                    [AST_INDEX] = "index",
                                    [AST_ELEMENTS] = "elements",
                                    [AST_WITH] = "with",
                                    [AST_NEW] = "new",
                                    [AST_NEW_ARRAY] = "new-array",
                                    [AST_ARRAY] = "array",
                                    [AST_CLASS_OF] = "class-of",
                                    [AST_CAST] = "cast",
                                    [AST_INSTANCEOF] = "instanceof",
                                    [AST_UNARY] = "",
                                    [AST_BINARY] = "",
                                    [AST_ASSIGN] = "set",
                                    [AST_CONDITIONAL] = "?",
                                    [AST_COMMA] = "comma",
                                    [AST_LAMBDA] = "lambda",
                                    [AST_QUERY] = "query",
                                    [AST_ROOT] = "root",
                                    [AST_RULE] = "rule",
                                    [AST_CODE] = "code",
                                    [AST_PATH] = "path",
                                    [AST_CONDITION] = "when",
                                    [AST_NODE] = "node",
                                    [AST_ANY] = "any",
                                    [AST_EDGE] = "edge",
                                    [AST_BRANCH] = "branch",
                                    [AST_CONTEXT] = "context",
                                    [AST_REPEAT] = "repeat",
                                    [AST_OPTION] = "option",
                                    [AST_GROUP] = "group",
                                    [AST_SEPARATOR] = "cut"};

static const char *const FLAGS[] = {
    "public",   "protected", "private",   "static",    "final",     "const",   "abstract",
    "native",   "transient", "on-demand", "interface", "generator", "varargs", "inherited",
    "deferred", "optional",  "first",     "enclosed",  "params",    "args",    "body"};

static void show_literal(const Ast *ast, Text *out) {
    if (ast->op == LITERAL_STRING)
        for (uint32_t i = 0; i < ast->value.string.length; i++)
            text_format(out, "\\%x", ast->value.string.units[i]);
    else if (ast->op == LITERAL_FLOAT || ast->op == LITERAL_DOUBLE)
        text_format(out, "%.10g%s", ast->value.real, ast->op == LITERAL_FLOAT ? "f" : "d");
    else
        text_format(out, "%lld%s", (long long)ast->value.integer, ast->op == LITERAL_LONG ? "L" : "");
}

static void show_head(const Ast *ast, Text *out) {
    bool has_operator = ast->kind == AST_UNARY || ast->kind == AST_BINARY || ast->kind == AST_ASSIGN;
    text_format(out, "(%s%s", KINDS[ast->kind], has_operator ? operator_text(ast->op) : "");
    if (ast->kind == AST_UNARY && ast->op >= OP_POST_INCREMENT) text_add(out, "after");
    if (ast->kind == AST_RULE) text_add(out, (const char *[]){"==>", "==>>", "::>"}[ast->op]);
    if (ast->kind == AST_EDGE) text_add(out, (const char *[]){">", "<", "-", "<>"}[ast->op]);
    if (ast->kind == AST_EDGE && !ast->left)
        text_add(out, (const char *[]){"", "+", "/", "*"}[ast->value.integer]);
    if (ast->name) text_format(out, " %s", ast->name);
}

// Names, types, literals and plain nodes are bare; all else is (kind name children... #flags).
static void show(const Ast *ast, Text *out) {
    if (ast->kind == AST_NAME || ast->kind == AST_TYPE) {
        text_format(out, "%s%.*s", ast->name, 2 * ast->dimensions, "[][][]");
    } else if (ast->kind == AST_LITERAL) {
        show_literal(ast, out);
    } else if (ast->kind == AST_NODE && !ast->name && !ast->args && ast->left) {
        text_add(out, "@");
        show(ast->left, out);
    } else {
        show_head(ast, out);
        const Ast *lists[] = {ast->notes, ast->type, ast->interfaces, ast->params,    ast->left,
                              ast->right, ast->args, ast->init,       ast->condition, ast->step,
                              ast->body,  ast->then, ast->otherwise};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            list_each (child, lists[i]) text_add(out, " "), show(child, out);
        text_add(out, ")");
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        if (ast->flags >> i & 1) text_format(out, "#%s", FLAGS[i]);
}

static Ast *parse_text(Sources *sources, const char *text) {
    return parse_unit(sources, sources_add(sources, "T.rgg", text, strlen(text), NULL));
}

static void check_text(const char *source, Text *found, const char *expected) {
    if (strcmp(text_string(found), expected) != 0) {
        fprintf(stderr, "%.300s\n  gives %s\n  not   %s\n", source, found->at, expected);
        exit(1);
    }
    vec_free(found);
}

typedef enum { UNIT, STATEMENTS, EXPRESSION, RULES, PATTERN, PRODUCTION } Setting;

static void check_tree(Setting setting, const char *source, const char *expected) {
    static const char *const before[] = {
        "", "void f() {", "int x = ", "void f() [", "void f() [", "void f() [ A ==> "};
    static const char *const after[] = {"", "}", ";", "]", " ==> ; ]", "; ]"};
    Sources sources = {0};
    Text out = {0};
    const Ast *unit =
        parse_text(&sources, arena_format(&sources.arena, "%s%s%s", before[setting], source, after[setting]));
    describe_diagnostics(&sources, &out);
    const Ast *list = sources.errors          ? NULL
                      : setting == UNIT       ? unit
                      : setting == EXPRESSION ? unit->body->init
                                              : unit->body->body->body;
    if (list && setting == PATTERN) list = list->left;
    if (list && setting == PRODUCTION) list = list->body;
    list_each (ast, list) text_add(&out, ast == list ? "" : " "), show(ast, &out);
    check_text(source, &out, expected);
    sources_free(&sources);
}

static const struct {
    Setting setting;
    const char *source, *tree;
} TREES[] = {
    {EXPRESSION, "-2**2**3 * 4", "(* (** (- 2) (** 2 3)) 4)"},
    {EXPRESSION, "a - b - c << 1 < d == e & f ^ g | h && i || j",
     "(|| (&& (| (^ (& (== (< (<< (- (- a b) c) 1) d) e) f) g) h) i) j)"},
    {EXPRESSION, "a ? b : c : d", "(: (? a b c) d)"},
    {EXPRESSION, "c?a:-1", "(? c a (- 1))"},
    {EXPRESSION, "a ? b : c ? d : e", "(? a b (? c d e))"},
    {EXPRESSION, "y = 1:n-1", "(set y (: 1 (- n 1)))"},
    {EXPRESSION, "2 in 1:3", "(: (in 2 1) 3)"},
    {EXPRESSION, "n[f] :'= a :**= -b++", "(set' (index n f) (set** a (- (++after b)))#deferred)#deferred"},
    {EXPRESSION, "sum((int i = (1:5), i*i :: i > 1))",
     "(call sum (comma (locals (var i int (: 1 5)#enclosed)) (:: (* i i) (> i 1)))#enclosed)"},
    {EXPRESSION, "(a)-b + (int)-b + (A) b + (a.B[]) -c",
     "(+ (+ (+ (- a#enclosed b) (cast int (- b))) (cast A b)) (cast a.B[] (- c)))"},
    {EXPRESSION, "double x => double x*x", "(lambda double (var x double) (* x x))"},
    {EXPRESSION, "void => int* (1:3)", "(lambda int (: 1 3)#enclosed)#generator"},
    {EXPRESSION, "a.(b, $)[:].c()", "(call c (elements (with a b $)))"},
    {EXPRESSION, "f(int[].class, a.B.class, A.this.x, super.g())",
     "(call f (class-of int[]) (class-of a.B) (select x (this A)) (call g (super)))"},
    {EXPRESSION, "f(new int[2][3][], new A[] {a, {}, }, new B(1) { int y; })",
     "(call f (new-array int[][][] 2 3) (new-array A[] (array a (array))) (new B 1 (var y int))#body)"},
    {EXPRESSION, "a -> b +> c", "( +> ( -> a b) c)"},
    {EXPRESSION, "x instanceof A[] && System.in != $in",
     "(&& (instanceof A[] x) (!= (select in System) in))"},
    {EXPRESSION, "f(A < B, c > D)", "(call f (< A B) (> c D))"},
    {EXPRESSION, "f(-2147483648, 0xffffffff, 017, -9223372036854775808L)",
     "(call f -2147483648 -1 15 -9223372036854775808L)"},
    {EXPRESSION, "f(0.1f, .5, 1., 1e3, 2d, '\\'', '\\101')", "(call f 0.1000000015f 0.5d 1d 1000d 2d 39 65)"},
    {EXPRESSION, "\"\\n\\u00e4\xc3\xa4\xf0\x9f\x8c\xb2\\0\"", "\\a\\e4\\e4\\d83c\\df32\\0"},
    {EXPRESSION, "(* A *)[v] + g.(* B *)", "(+ (index (query (path @A)) v) (query g (path @B)))"},

    {STATEMENTS, "a.B[] c, d[] = null; a.b[0] = 1; final int e;",
     "(locals (var c a.B[]) (var d a.B[][] 0)) (do (set (index (select b a) 0) 1)) (locals (var e "
     "int)#final)"},
    {STATEMENTS, "if (a) if (b) c(); else ;", "(if a (if b (do (call c)) (block)))"},
    {STATEMENTS, "for (int i : 1:n) ; for (1:3) ; for (apply(3)) [ ]",
     "(each (var i int) (: 1 n) (block)) (each (: 1 3) (block)) (each (call apply 3) (rules))"},
    {STATEMENTS, "for (i = 0, j = 1; ; i++) ;", "(for (do (set i 0)) (do (set j 1)) (++after i) (block))"},
    {STATEMENTS, "out: while (a) { continue out; }", "(label out (while a (block (continue out))))"},
    {STATEMENTS, "switch (a) { case b: default: break; } assert a : b;",
     "(switch a (case b) (case) (break)) (assert b a)"},
    {STATEMENTS, "try { } catch (E e) { throw e; } finally { }",
     "(try (catch (var e E) (block (throw e))) (block) (block))"},
    {STATEMENTS, "final class L { } synchronized (a) { b(); }",
     "(class L)#final (block (block (locals (var $lock java.lang.Object a))) (block (do (call b))))"},
    {STATEMENTS, "makeGraph ==> A B; ==> C; g.[ ]", "(produce makeGraph @A @B) (produce @C) (rules g)"},

    {RULES, "a:A ::> { }; { int k; } ==>> ^ [X]",
     "(rule::> (query (path (node a A))) (block)) (code (locals (var k int))) (rule==>> (query) @(root) "
     "(branch @X))"},
    {RULES, "A ::>", "(rule::> (query (path @A)) (block))"},
    {RULES, "A ==>>; B ::> x = 1", "(rule==>> (query (path @A))) (rule::> (query (path @B)) (do (set x 1)))"},

    {PATTERN, "Bud(,,i,) A(.) B((K)) C()",
     "(query (path @(call Bud (any) (any) i (any)) @(call A (any)) @(call B K#enclosed) @(call C)))"},
    {PATTERN, "a < < b > +> -- </> c",
     "(query (path @a (edge<) (edge<) @b (edge>) (edge>+) (edge-*) (edge<>/) @c))"},
    {PATTERN, "A < B > C", "(query (path @A (edge<) @B (edge>) @C))"},
    {PATTERN, "B (* (<)* A *)", "(query (path @B (context (path (repeat 0 (path (edge<))) @A))))"},
    {PATTERN, "(* A <-ancestor- *) B", "(query (path (context (path @A (edge< ancestor))) @B))"},
    {PATTERN, "A -f(1)-> -(a|b)- p.B",
     "(query (path @A (edge> (call f 1)) (edge- (| a b)#enclosed) @(select B p)))"},
    {PATTERN, "(noninjective()) A (x), (x > 1), B",
     "(query (call noninjective) (path @(call A x)) (when (> x 1)) (path @B))"},
    {PATTERN, "A (-e-> B){1,} (>){2} (>)? C",
     "(query (path @A (repeat 1 (path (edge> e) @B)) (repeat 2 2 (path (edge>))) (repeat 0 1 (path (edge>))) "
     "@C))"},
    {PATTERN, "c (<--)+ :(A)", "(query (path @c (repeat 1 (path (edge<*)) (query (path @A)))))"},
    {PATTERN, "k (? +> L) (: B) (?: C)",
     "(query (path @k (option (path (edge>+) @L))#optional (option (path @B))#first (option (path "
     "@C))#optional#first))"},
    {PATTERN, "A(x) { f(); } [> y:.] i:int b:B|a",
     "(query (path @(call A x) (code (do (call f))) (branch (edge>) (node y)) (node i int) (node b B a)))"},
    {PATTERN, "Node v; v w", "(query (locals (var v Node)) (path @v @w))"},

    {PRODUCTION, "x:F(1).(setColor(2)) F0 n[0] `n[0]`",
     "(node x (with (call F 1) (call setColor 2))) @F0 @n (branch @0) @(index n 0)#enclosed"},
    {PRODUCTION, "A (x) (B) -e-> C, { f(); } ^ make",
     "@(call A x) (group @B) (edge> e) @C (cut) (code (do (call f))) @(root) @make"},
    {PRODUCTION, "if (a) (B) else if (c) { } else (break)",
     "(if a (group @B) (if c (block) (group (break))))"},
    {PRODUCTION, "l: for (1:a[n]) ( F break l ) do (G) while (b)",
     "(label l (each (: 1 (index a n)) (group @F (break l)))) (repeat-while b (group @G))"},
    {PRODUCTION, "switch (e) ( case 1: X break default: y:Y )",
     "(switch e (case 1) @X (break) (case) (node y Y))"},

    {UNIT, "package a.b; import static c.D.*; import e.F; ; const int K = 1;",
     "(unit a.b (import c.D)#static#on-demand (import e.F) (var K int 1)#static#final#const)"},
    {UNIT, "module X() extends a.F(1).(g()) implements I {{ h(); }};",
     "(unit (module X a.F I 1 (call g) (initializer (block (do (call h)))))#params#args)"},
    {UNIT, "module B(super.l, int w return f()) extends O.(g()) { } ==> T;",
     "(unit (module B O (var l)#inherited (var w int (call f)) (call g) (group @T))#params)"},
    {UNIT, "native int* g(int a[], B... b) throws E; void f() [ ] int h()[] { }",
     "(unit (method g int (var a int[]) (var b B[])#varargs)#native#generator (method f void (rules)) "
     "(method h int[] (block)))"},
    {UNIT, "V operator+ (V b); V operator[](int i); int operator;",
     "(unit (method operator+ V (var b V)) (method operator[] V (var i int)) (var operator int))"},
    {UNIT, "@A(b = {1}) @C interface I extends J, K { } class D { synchronized D() { this(1); } static { } }",
     "(unit (class I (note A (set b (array 1))) (note C) J K)#interface (class D (constructor D (block (do "
     "(call this 1)))) (initializer (block))#static))"},
};

// Each error is "LINE:COLUMN words of its message", and there must be no other.
static const struct {
    const char *source, *errors[4];
} MISTAKES[] = {
    {"module A\nint x = 1\nint y;", {"1:9 missing ';'", "2:10 missing ';'"}},
    {"void f() [\n  A ==> B\n  C(x), (x > 1) ==> D;\n  E ==> F G ==> H;\n]",
     {"2:10 missing ';'", "4:13 missing ';'"}},
    {"void f() [\n  A ==> F [ B [ C ];\n]", {"2:20 missing ']' to close the '[' at line 2, column 11"}},
    {"void f() {\n  if (x) {\n    g();\n}\npublic void g() { }",
     {"3:9 missing '}' to close the '{' at line 2, column 10"}},
    {"void f() [\n  A ==> B;\npublic void g() [ ]", {"2:11 missing ']' to close the '[' at line 1"}},
    {"void f() {\n  if (x > 1 {\n  }\n  h(1 2);\n}",
     {"2:12 missing ')'", "4:7 expected an operator, ',' or ')', but found '2'"}},
    {"void f() [\n  A ==> B ] C;\n  D ==> E;\n]\nint x;", {"2:11 ends the body that starts at line 1"}},
    {"void f() { x = (1)); y = 1 +; int 3; }",
     {"1:19 closes nothing", "1:29 expected an expression", "1:35 expected a name"}},
    {"void f()\n  g();\n  h();\n}\nint x", {"1:9 missing '{'", "5:6 missing ';'"}},
    {"void f() [\n  a:A ::> { g();\n  b:B ::> { h(); }\n  c:C ==> ;\n]",
     {"2:17 missing '}' to close the '{' at line 2"}},
    {"int x;\n/* open\nint y", {"2:1 never closed"}},
    {"void f() {\n  if (g(\"a)) {\n  }\n  h(;\n}", {"2:9 string is not closed", "4:5 missing ')'"}},
    {"int x = 1 \xe2\x88\x92 2;", {"1:11 plain minus"}},
    {"void f() [ A ==> if (x) B; C ==> new D(); E -> F; x = 1; ]",
     {"1:25 in parentheses", "1:34 without 'new'", "1:45 arrow", "1:53 braces"}},
    {"void f() [\n  for (;;) { g(); }\n  A ==> B --> C [];\n]",
     {"2:3 in braces", "3:11 any type", "3:17 branch is empty"}},
    {"A ==> B;\nprintln(1);\nmodule M(x);",
     {"1:3 between [ and ]", "2:9 inside a method", "3:11 needs a type"}},
    {"int n = count(* A *), m;\nint k = count((* A (>) B *));\nint in;",
     {"1:14 parentheses of its own", "2:24 needs *, +, ?", "3:5 reserved"}},
    {"List<Node> l;\nvoid f() { Map<A, List<B>> m; }\nenum E { A, B }",
     {"1:5 no generics", "2:15 no generics", "3:1 no enums"}},
    {"void f() { g(x -> x * 2); g(() -> 1); }", {"1:16 no Java lambdas", "1:32 no Java lambdas"}},
    {"void f() { g(a -> b, a); }\nstatic int operator-> (M a, M b) { return 1; }", {0}},
    {"void f() [ A(v) ==> if (v > 1) {F(1) C} else {C}; ]", {"1:32 nodes stand in parentheses"}},
    {"void f() [ A ==> if (v) {g();} else {C}; B ==> {g()} C; ]",
     {"1:37 nodes stand in", "1:52 missing ';'"}},
    {"void f() [\na:A ==> a.v = 2;\na:A ==> a[v] = 2;\nA(v) ==> v++ A(v);\nA ==> int w = 2;\n]",
     {" arrow ::>", " arrow ::>", " arrow ::>", " arrow ::>"}},
    {"void f() [ A(int v) ==> C; A(v) : v > 1 ==> C; ]", {"1:14 have no types", "1:33 after a comma"}},
    {"int a = 2147483648, b = 09, c = 'ab', d = \"\\d\";",
     {"1:9 too large", "1:25 octal", "1:33 one character", "1:44 no escape"}},
};

static void check_errors(const char *source, const char *const *errors, size_t most) {
    Sources sources = {0};
    Text out = {0};
    parse_text(&sources, source);
    describe_diagnostics(&sources, &out);
    size_t count = 0;
    while (count < most && errors[count]) count++;
    bool agrees = sources.diagnostics.count == count;
    for (size_t i = 0; agrees && i < count; i++) {
        const Diagnostic *found = &sources.diagnostics.at[i];
        Place place = sources_place(&sources, found->pos);
        const char *start = arena_format(&sources.arena, "%d:%d ", place.line, place.column);
        agrees = (errors[i][0] == ' ' || strstr(errors[i], start) == errors[i]) &&
                 strstr(found->message, strchr(errors[i], ' ') + 1);
    }
    if (!agrees) check_text(source, &out, count ? errors[0] : "no error");
    vec_free(&out);
    sources_free(&sources);
}

// The text is start, `count` times open, middle, `count` times close, and end.
static void check_repeated(const char *const parts[5], int count, const char *error) {
    Text text = {0};
    for (int part = 0; part < 5; part++)
        for (int i = 0; i < (part % 2 ? count : 1); i++) text_add(&text, parts[part]);
    check_errors(text.at, &error, 1);
    vec_free(&text);
}

static void test_limits(void) {
    static const char *const lists[][5] = {{"int[] a = {", "1, ", "", "", "};"},
                                           {"void f() [ A ==> ", "F(1) [ B ] ", "", "", "; ]"},
                                           {"int ", "a, ", "b", "", "; // c"}};
    static const char *const chains[][5] = {{"int x = ", "1 + ", "1", "", ";"},
                                            {"int x = a", ".b()", "", "", ";"},
                                            {"int x = ", "a ? 1 : ", "2", "", ";"},
                                            {"void f() { ", "if (a) b(); else ", "c();", "", "}"}};
    static const char *const nests[][5] = {{"int x = ", "(", "1", ")", ";"},
                                           {"void f() [ A ==> ", "[ F ", "", "]", "; ]"},
                                           {"int x = ", "!", "a", "", ";"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) check_repeated(lists[i], 100000, NULL);
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        check_repeated(chains[i], MAX_CHAIN - 1, NULL);
        check_repeated(chains[i], MAX_CHAIN + 2, " limit is 1000");
        check_repeated(chains[i], 20000, " limit is 1000");
    }
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        check_repeated(nests[i], MAX_NESTING - 10, NULL);
        check_repeated(nests[i], MAX_NESTING + 1, " limit is 200");
    }
    check_repeated((const char *[]){"", "                ", " ", "", ""}, MAX_SOURCE_SIZE / 16,
                   " limit of 16 MB");
}

static void test_lone_expression(void) {
    Sources sources = {0};
    Text out = {0};
    // A borrowed text may be a piece of a longer one.
    show(parse_expression(&sources, sources_borrow(&sources, "piece", "-1.5 * K; more", 8, 7)), &out);
    check_text("a piece", &out, "(* (- 1.5d) K)");
    CHECK(!parse_expression(&sources, sources_borrow(&sources, "piece", "1 +", 3, 7)));
    CHECK(sources.errors == 1 && sources_place(&sources, sources.diagnostics.at[0].pos).line == 7);
    CHECK(!parse_expression(&sources, sources_borrow(&sources, "empty", "", 0, 1)));
    sources_free(&sources);
}

static void test_caret(void) {
    Sources sources = {0};
    Text out = {0};
    parse_text(&sources, "\xef\xbb\xbfint a;\r\n\tString \xe6\xa8\xb9 =\t\"\xc3\xa4\" + ;\r\n");
    describe_diagnostics(&sources, &out);
    check_text("a wide character", &out,
               "T.rgg:2:19: error: expected an expression, but found ';'\n"
               "    2 |     String \xe6\xa8\xb9 = \"\xc3\xa4\" + ;\n"
               "      |                       ^\n");
    sources_free(&sources);
}

static void test_docs(void) {
    Sources sources = {0};
    Text out = {0};
    const Ast *unit = parse_text(&sources, "// one\n// two\nconst int A = 1;\nint b; // three\nint c;\n/** "
                                           "four\n * five */\n@N\nvoid f() { }\n// far\n\nint d;");
    list_each (member, unit->body) text_format(&out, "%s|", member->value.doc ? member->value.doc : "-");
    check_text("comments", &out, "one two|three|-|four five|-|");
    sources_free(&sources);
}

static void check_decoding(const char *bytes, size_t length, const char *charset, const char *expected) {
    Text text = {0}, error = {0};
    text_append(&text, bytes, length);
    check_text(expected, decode_text(&text, charset, &error) ? &text : &error, expected);
    vec_free(&text);
}

static void test_decoding(void) {
    check_decoding("a\r\nb\rc\n", 7, NULL, "a\nb\nc\n");
    check_decoding("\xe4\x80", 2, NULL, "\xc3\xa4\xe2\x82\xac");
    check_decoding("\xed\xa0\x80", 3, NULL, "\xc3\xad\xc2\xa0\xe2\x82\xac");
    check_decoding("\xff\xfe\xe4\0\r\0\n\0", 8, "ISO-8859-1", "\xc3\xa4\n");
    check_decoding("\0a\0b", 4, NULL, "ab");
    check_decoding("\xa4", 1, "ISO-8859-15", "\xe2\x82\xac");
    check_decoding("a", 1, "runes", "the character set runes is unknown");
}

static void test_suggestions(void) {
    Suggestion near = {.wanted = "Ru"}, swapped = {.wanted = "lenght"}, far = {.wanted = "Bud"};
    static const char *const names[] = {"RL", "RU", "height", "length", "Box"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggest(&near, names[i]), suggest(&swapped, names[i]), suggest(&far, names[i]);
    CHECK(near.best == names[1] && swapped.best == names[3] && !far.best);
}

// Whatever is cut out of a source or pasted into it, the parser ends with a tree, and its messages have
// places.
static void test_damaged_sources(void) {
    unsigned seed = 1;
    for (int round = 0; round < 4000; round++) {
        Text text = {0}, out = {0};
        for (int piece = 0; piece < 6; piece++) {
            const char *source = rand_r(&seed) % 2 ? TREES[rand_r(&seed) % COUNT_OF(TREES)].source
                                                   : MISTAKES[rand_r(&seed) % COUNT_OF(MISTAKES)].source;
            size_t length = strlen(source), from = piece ? rand_r(&seed) % length : 0;
            text_append(&text, source + from, 1 + rand_r(&seed) % (length - from));
        }
        Sources sources = {0};
        CHECK(parse_text(&sources, text.at)->kind == AST_UNIT);
        vec_each (diagnostic, &sources.diagnostics) CHECK(sources_place(&sources, diagnostic->pos).source);
        describe_diagnostics(&sources, &out);
        sources_free(&sources);
        vec_free(&text);
        vec_free(&out);
    }
}

int main(void) {
    for (size_t i = 0; i < COUNT_OF(TREES); i++) check_tree(TREES[i].setting, TREES[i].source, TREES[i].tree);
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++)
        check_errors(MISTAKES[i].source, MISTAKES[i].errors, COUNT_OF(MISTAKES[i].errors));
    test_limits();
    test_lone_expression();
    test_caret();
    test_docs();
    test_decoding();
    test_suggestions();
    test_damaged_sources();
}
