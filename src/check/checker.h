// The checker resolves names and types and lowers syntax trees to typed ones. Built-in classes are
// parsed when they are named, and their methods checked when they are reached.
#pragma once

// Tables grow in the arena of the checker `c` that is in scope.
#define uthash_malloc(size) arena_allocate(arena_of(c), size)
#define uthash_free(block, size) (void)0
#include <uthash.h>

#include "base/suggestion.h"
#include "check/tree.h"

typedef struct Unit {
    Ast *imports;
    Type *file; // the class of an .rgg file
    bool is_builtin;
} Unit;

// An entry of a scope: a variable, a local class, or with neither name the object of `.( )`.
typedef struct Binding {
    Name name;
    Local *local;
    Type *type;
    struct Binding *outer;
    int depth;
} Binding;

// Where `break` and `continue` can go.
typedef struct Target {
    Name name;
    Label *exit, *again;
    bool takes_plain_break;
    struct Target *outer;
    const Ast *statement; // that the name labels
} Target;

// The method that is being checked.
typedef struct {
    Method *method;
    Type *type;
    Local *self; // null in a static method
    Binding *scope;
    Target *targets;
    int regions;    // enclosing try statements
    int generators; // that nothing has consumed yet
    bool is_producing, is_instantiating;
    bool keeps_locals; // the right side changes no variable
} Body;

typedef struct Checker {
    Sources *sources;
    Program *program;
    Body *body;
    Pos pos; // given to the trees that are being built
    Type *primitives[KIND_REF], *null, *error, *object, *string, *node;
    struct Member *globals;  // the model's top-level classes
    Type **builtins;         // by index in the prelude
    struct Member *lambdas;  // interfaces that have been made up
    struct Member *literals; // 1 + the index of each string constant
    struct Member *imported; // by path
    struct Member *missing;  // by name, whether a class that we lack was first wanted as a module
    struct Member *implicit; // by name, the implicit classes that may declare it
    Types types;             // by class id
    Types instantiated;
    Methods reached; // by function id
    Methods selectors;
    Methods overridden;       // of the model's own, that have no selector yet
    Methods initializers;     // in the order in which they run
    Methods roots;            // initializers that have no place in that order yet
    LIST(Field *) parameters; // the constants and top-level fields that can be set from outside
    Types files;
    LIST(Local *) reads; // every use of a variable, from which patterns learn what they depend on
    uint32_t checked;    // of `reached`
    int inlining;        // how many constructors wait for one that they call
    int linking;         // how many classes wait for their superclass
    uint32_t trees;
    uint32_t serial;            // of the latest local
    int effects, producer_uses; // counted, so that a pass can tell whether a part has any
} Checker;

#define arena_of(c) (&(c)->sources->arena)

void *list_grow(Checker *c, void *at, uint32_t *capacity, size_t size);
#define list_add(c, list, ...)                                                                               \
    do {                                                                                                     \
        __typeof__(*(list)->at) added_ = (__VA_ARGS__);                                                      \
        if ((list)->count == (list)->capacity)                                                               \
            (list)->at = list_grow(c, (list)->at, &(list)->capacity, sizeof added_);                         \
        (list)->at[(list)->count++] = added_;                                                                \
    } while (0)

// checker.c

void checker_init(Checker *c, Sources *sources, Program *program);
// Declares a file's classes. One with a `class_name` is the body of that class, as .rgg files are.
void checker_add_unit(Checker *c, Ast *unit, Name class_name);
// Checks all of the model's own code, and what it reaches.
void checker_check_model(Checker *c);
// A method of `type` that gives the value of an expression: a number as a double, anything else as text.
Method *checker_add_expression(Checker *c, Type *type, Ast *expression);
// Checks what has been reached since, and orders the new initializers.
void checker_finish(Checker *c);
void reach(Checker *c, Method *method);
void reach_virtually(Checker *c, Method *method);
void reach_static(Checker *c, Field *field);
void note_instantiated(Checker *c, Type *type);
void check_class_now(Checker *c, Type *type);
Tree *error_at(Checker *c, Pos pos, const char *format, ...) __attribute__((format(printf, 3, 4)));
// For what is missing: it is listed once, at its first place.
Tree *error_once(Checker *c, Pos pos, const char *format, ...) __attribute__((format(printf, 3, 4)));
Name named(Checker *c, const char *text);
Name name_format(Checker *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

// types.c

Type *new_class(Checker *c, Name name, Ast *declaration, Unit *unit, Type *outer);
void name_member_classes(Checker *c, Type *type);
Type *array_of(Checker *c, Type *element);
// Resolves the supertypes.
void link_type(Checker *c, Type *type);
bool is_subtype(Checker *c, Type *type, Type *super);
bool is_node(Checker *c, Type *type);
// Whether one object could have both types.
bool may_overlap(Checker *c, Type *a, Type *b);
static inline bool is_numeric(const Type *type) {
    return type->kind >= KIND_BYTE && type->kind <= KIND_DOUBLE;
}
static inline bool is_integral(const Type *type) {
    return type->kind >= KIND_BYTE && type->kind <= KIND_LONG;
}
#define PRIMITIVE(c, kind) ((c)->primitives[KIND_##kind])

// lookup.c: types by name.

typedef struct Member {
    Name name;
    Field *field;
    Method *methods; // linked by `overload`
    Type *type;
    Types declarers;
    uint32_t index;
    UT_hash_handle hh;
} Member;

Member *find_member(Member *table, Name name);
Member *add_member(Checker *c, Member **table, Name name);
Type *builtin(Checker *c, const char *name);
// These give null if there is none.
Type *member_class(Checker *c, Type *type, Name name);
Type *find_type(Checker *c, Type *from, Binding *scope, Name name);
Type *find_dotted_type(Checker *c, Type *from, Binding *scope, Name path);
// Reports what is missing and gives the error type.
Type *resolve_type(Checker *c, Type *from, Binding *scope, Ast *type);
Type *check_type(Checker *c, Ast *type);
void report_missing_type(Checker *c, Type *from, Pos pos, Name name, bool is_module);
// Reports a name that a static import would bring, if we had its class. Null if there is no such import.
Tree *report_missing_import(Checker *c, Name name);
// The classes whose static members of that name a unit sees, the nearest first.
Types static_sources(Checker *c, Unit *unit, Name name);
Types implicit_classes(Checker *c, Name name);

// members.c

void declare_members(Checker *c, Type *type);
Field *add_field(Checker *c, Type *owner, Name name, Ast *declaration, Type *type, uint32_t flags);
Method *new_method(Checker *c, Type *owner, Name name, Role role, Ast *declaration, uint32_t flags);
Field *find_field(Checker *c, Type *type, Name name);
Type *field_type(Checker *c, Field *field);
void resolve_signature(Checker *c, Method *method);
// Adds the methods of that name that the type declares or inherits.
void collect_methods(Checker *c, Type *type, Name name, Methods *found);
// The method that a call of `method` runs on an instance of `type`, or null.
Method *find_override(Checker *c, Type *type, Method *method);
Ast *find_note(Ast *declaration, const char *name);
const char *describe_method(Checker *c, Method *method);
void check_inheritance(Checker *c, Type *type);

// build.c

Tree *new_tree(Checker *c, TreeKind kind, Type *type, Tree *left, Tree *right);
Tree *constant(Checker *c, Type *type, Value value);
Tree *integer(Checker *c, int32_t value);
Tree *boolean(Checker *c, bool value);
Tree *zero_of(Checker *c, Type *type);
Tree *string_constant(Checker *c, const uint16_t *units, uint32_t length);
Tree *nothing(Checker *c);
Local *new_local(Checker *c, Name name, Type *type);
Tree *local_tree(Checker *c, Local *local);
Tree *temporary(Checker *c, Type *type);
// Evaluates `value` into a temporary as part of `steps`, unless it is a constant.
Tree *keep(Checker *c, Trees *steps, Tree *value);
Tree *assign(Checker *c, Tree *target, Tree *value);
Tree *field_tree(Checker *c, Tree *object, Field *field);
Tree *operation(Checker *c, int opcode, Type *type, Tree *left, Tree *right);
Tree *instruction(Checker *c, int opcode, Tree *a, Tree *b, Tree *third, int32_t x, int32_t y);
Tree *allocation(Checker *c, int opcode, Type *type, Tree *operand);
Tree *condition(Checker *c, int opcode, int inverse, Tree *left, Tree *right, int32_t y);
Tree *is_null(Checker *c, Tree *value);
Tree *is_instance_of(Checker *c, Tree *value, Type *type);
Tree *negation(Checker *c, Tree *value);
Tree *conditional(Checker *c, Tree *test, Tree *then, Tree *otherwise);
Tree *sequence(Checker *c, Trees items);
// The value is the last one's. Null items are left out.
#define SEQUENCE(c, ...) sequence_of(c, (Tree *[]){__VA_ARGS__}, COUNT_OF(((Tree *[]){__VA_ARGS__})))
Tree *sequence_of(Checker *c, Tree **items, size_t count);
#define TREES(c, ...) trees_of(c, (Tree *[]){__VA_ARGS__}, COUNT_OF(((Tree *[]){__VA_ARGS__})))
Trees trees_of(Checker *c, Tree **items, size_t count);
Tree *retyped(Checker *c, Tree *tree, Type *type);
Tree *scoped(Checker *c, Tree *statement);
Tree *choice(Checker *c, Tree *again);
Tree *test(Checker *c, Tree *holds);
Tree *each(Checker *c, Tree *generator, Tree *body);
Label *new_label(Checker *c);
Tree *label_tree(Checker *c, Label *label);
Tree *jump(Checker *c, Label *label, Tree *when);
// Runs `generator` up to its first solution, and says whether there is one.
Tree *has_solution(Checker *c, Tree *generator);
// The place of a search: two registers, which `steps` clears.
Tree *new_cursor(Checker *c, Trees *steps, Type *first, Tree *second);
// Generates the nodes that an instruction such as NEXT_OF_CLASS finds, in `node`.
Tree *search(Checker *c, int opcode, Tree *node, Tree *from, Tree *cursor, int32_t y);
#define is_error(c, tree) ((tree)->type == (c)->error)

// convert.c

enum {
    COST_NARROWING = 1,
    COST_BOXING = 100,
    COST_CONVERTER = 200,
    COST_VARARGS = 10000,
    NO_CONVERSION = -1
};
// 0 for widening alone.
int conversion_cost(Checker *c, Type *from, Type *to);
bool is_constant(const Tree *tree);
// Whether an int becomes a smaller type without a cast, as a constant does. Only a literal's range is tested.
bool narrows_freely(const Tree *value, const Type *to);
// As in an assignment; reports a mismatch.
Tree *convert(Checker *c, Tree *value, Type *to);
Tree *cast(Checker *c, Tree *value, Type *to);
Tree *convert_number(Checker *c, Tree *value, Type *to);
// The value itself unless it is a wrapper.
Tree *unboxed(Checker *c, Tree *value);
Type *promoted(Checker *c, Type *a, Type *b);
Tree *as_string(Checker *c, Tree *value);
Type *common_type(Checker *c, Type *a, Type *b);

// names.c

Local *declare_local(Checker *c, Name name, Type *type, Pos pos);
void add_binding(Checker *c, Name name, Local *local, Type *type);
Local *find_local(Checker *c, Name name);
// The field in which a local class keeps a variable of the method around.
Field *capture(Checker *c, Type *type, Local *local);
Tree *use_local(Checker *c, Local *local);
// The instance of an enclosing class, or null if the code has none.
Tree *enclosing_instance(Checker *c, Type *type);
// The getter of a built-in class that stands for a field, or null.
Method *find_getter(Checker *c, Type *type, Name name);
// A field, or the accessors that stand for one. Null if there is neither.
Tree *find_property(Checker *c, Tree *object, Name name, bool by_accessors);
Tree *find_variable(Checker *c, Name name);
// The type that a name or a chain of selections stands for, or null.
Type *as_type(Checker *c, Ast *ast);
// The same, unless a variable of that name comes first.
Type *as_qualifier(Checker *c, Ast *ast);
Tree *check_name(Checker *c, Ast *ast);
Tree *check_select(Checker *c, Ast *ast);
void suggest_members(Checker *c, Suggestion *suggestion, Type *type, bool methods);
void suggest_visible(Checker *c, Suggestion *suggestion, bool methods);
const char *hint(Checker *c, const Suggestion *suggestion);

// calls.c

Trees check_arguments(Checker *c, Ast *arguments);
// The overload that fits best, or null.
Method *choose_overload(Checker *c, Methods candidates, Trees arguments);
Trees convert_arguments(Checker *c, Method *method, Trees arguments);
Tree *call(Checker *c, Method *method, Tree *receiver, Trees arguments);
// Calls by name; null if nothing fits.
// A private one of a built-in class, seen from the model.
bool is_hidden_method(const Checker *c, const Method *method);
Tree *try_method(Checker *c, Tree *receiver, Name name, Trees arguments);
Tree *try_function(Checker *c, Name name, Trees arguments);
Methods visible_methods(Checker *c, Name name);
Tree *call_method(Checker *c, Tree *receiver, const char *name, Trees arguments);
Tree *call_builtin(Checker *c, const char *class, const char *name, Trees arguments);
#define NO_ARGUMENTS ((Trees){0})
Tree *report_no_overload(Checker *c, const char *what, Methods candidates, Trees arguments);
Tree *check_call(Checker *c, Ast *ast);

// construct.c

typedef struct {
    Field *field;
    Tree *value;
} Store;

// A constructor call taken apart. If the constructor only stores numbers, `stores` does all its work.
typedef struct {
    Type *type;
    Method *constructor;
    Trees steps; // evaluate the arguments
    Trees arguments;
    bool is_inlined;
    LIST(Store) stores;
    Tree *outer; // as in `outer.new Inner()`; else null
} Construction;

// With `keeps_locals`, variables among the arguments are known not to change before the object is made.
bool prepare_construction(Checker *c, Type *type, Trees arguments, bool keeps_locals,
                          Construction *construction);
Tree *store_fields(Checker *c, const Construction *construction, Tree *object);
Tree *finish_construction(Checker *c, Construction *construction);
Tree *construct(Checker *c, Type *type, Trees arguments);
Tree *check_new(Checker *c, Ast *ast);
Tree *check_lambda(Checker *c, Ast *ast);
void check_local_class(Checker *c, Ast *ast);

// methods.c

void check_method(Checker *c, Method *method);

// expression.c

// May be a generator.
Tree *check_expression(Checker *c, Ast *ast);
// Must not be one. `where` completes "a generator cannot stand in ...".
Tree *check_single(Checker *c, Ast *ast, const char *where);
Tree *check_condition(Checker *c, Ast *ast);
Tree *check_initializer(Checker *c, Ast *ast, Type *type);
Tree *array_with(Checker *c, Type *type, Trees elements);
Tree *class_constant(Checker *c, Type *type);
// Evaluates the list with the members of `object` in scope.
Tree *check_with(Checker *c, Tree *object, Ast *list);
// Generates the elements of an array, a collection or a generating lambda; null for other types.
Tree *elements_of(Checker *c, Tree *values);
Tree *range(Checker *c, Tree *from, Tree *to);

// operators.c

Tree *binary(Checker *c, Operator op, Tree *left, Tree *right);
Tree *try_operator(Checker *c, const char *sign, Tree *left, Tree *right);
Tree *check_binary(Checker *c, Ast *ast);
Tree *check_unary(Checker *c, Ast *ast);

// assign.c

Tree *check_assign(Checker *c, Ast *ast);
Tree *check_increment(Checker *c, Ast *ast);

// aggregate.c

bool is_aggregate(Name name, uint32_t argument_count);
// For a call with the wrong number of arguments; null if the name is no aggregate's.
Tree *report_aggregate_use(Checker *c, Name name);
void suggest_aggregates(Suggestion *suggestion);
// `generators` is Body.generators from before the arguments.
Tree *check_aggregate(Checker *c, Name name, Trees arguments, int generators);

// statement.c

typedef Tree *(*CheckBody)(Checker *c, Ast *ast);
Tree *check_statement(Checker *c, Ast *ast);
// In the current scope.
Tree *check_statements(Checker *c, Ast *first);
// An if, loop, switch, label or jump, whose bodies are statements or else right sides. Null for others.
Tree *check_control(Checker *c, Ast *ast, CheckBody check_body);
Tree *declare_variables(Checker *c, Ast *locals, bool may_generate);
// Runs an expression for each of its values.
Tree *check_effect(Checker *c, Ast *ast);

// pattern.c, plan.c

typedef struct {
    Tree *from, *to, *mask;
    Way way;
} MatchedEdge;

typedef struct {
    Tree *generator;
    Tree *in, *out;
    Tree *value; // that a query gives
    Trees nodes; // those that are not context
    LIST(MatchedEdge) edges;
    bool is_one_node;
    bool may_stray; // an option may leave its nodes null, or an expression give one that is not in the graph
} Match;

// A rule that `deletes` skips the nodes that earlier matches have used up.
Match check_pattern(Checker *c, Ast *query, bool deletes);
Tree *check_query(Checker *c, Ast *ast);
// The bits of an edge token, or the expression of -e->, which may be of any type.
Tree *edge_token_bits(Checker *c, Ast *edge);
// Of the half of an edge that lies before (AGAINST) or after (ALONG) the node that it carries.
Tree *carrier_bits(Checker *c, Way way, Way side);

// nearby.c

// Only the solutions for which `test` is `wanted` matter, and nothing has effects. Then one search whose
// variable is newer than `serial` may be able to skip most others.
bool narrow_search(Checker *c, const Tree *test, bool wanted, uint32_t serial);

// production.c

Tree *check_rules(Checker *c, Ast *rules);
Tree *check_produce(Checker *c, Ast *ast);
Tree *check_instantiation(Checker *c, Ast *group);
