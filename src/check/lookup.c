// Finds types by name: in scopes, in imports and in the prelude.
#include <string.h>

#include "base/guard.h"
#include "base/suggestion.h"
#include "check/checker.h"
#include "library/native.h"

Member *find_member(Member *table, Name name) {
    Member *member;
    HASH_FIND_PTR(table, &name, member);
    return member;
}

Member *add_member(Checker *c, Member **table, Name name) {
    Member *member = find_member(*table, name);
    if (member) return member;
    member = arena_new(arena_of(c), Member);
    member->name = name;
    HASH_ADD_PTR(*table, name, member);
    return member;
}

static Type *parse_builtin(Checker *c, const char *path, const char *text, size_t length, int line) {
    Unit *unit = arena_new(arena_of(c), Unit);
    unit->is_builtin = true;
    Source *source = sources_borrow(c->sources, path, text, length, line);
    source->is_internal = true;
    Ast *declaration = parse_unit(c->sources, source)->body;
    if (!declaration) fail("the built-in file %s is damaged at line %d", path, line);
    return new_class(c, declaration->name, declaration, unit, NULL);
}

static Type *load_builtin(Checker *c, size_t index) {
    if (c->builtins[index]) return c->builtins[index];
    const PreludeClass *entry = &prelude_classes[index];
    Type *type = c->builtins[index] = parse_builtin(c, entry->path, entry->text, entry->length, entry->line);
    type->package = entry->package;
    name_member_classes(c, type);
    return type;
}

// The index of the first class of that name, if there is one.
static size_t prelude_index(const char *name) {
    size_t low = 0, high = prelude_class_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(prelude_classes[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t common_prefix(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length]) length++;
    return length;
}

// Classes have moved between packages from one GroIMP to the next, so the nearest package will do, as
// long as the first two parts agree. Without a package the shapes and turtle commands come first.
static Type *find_builtin(Checker *c, const char *package, const char *name) {
    size_t best = SIZE_MAX, best_score = 0;
    for (size_t i = prelude_index(name); i < prelude_class_count && !strcmp(prelude_classes[i].name, name);
         i++) {
        const char *home = prelude_classes[i].package, *dot = strchr(home, '.');
        size_t root = dot ? (size_t)(dot + 1 - home) + strcspn(dot + 1, ".") : strlen(home);
        size_t score = package ? common_prefix(home, package) + !strcmp(home, package)
                               : 1u + (strstr(home, ".imp3d") || strstr(home, ".turtle") ||
                                       strstr(home, ".rgg") || !strcmp(home, "java.lang"));
        if (score > best_score && (!package || score >= root)) best = i, best_score = score;
    }
    return best == SIZE_MAX ? NULL : load_builtin(c, best);
}

Type *builtin(Checker *c, const char *name) {
    Type *type = find_builtin(c, NULL, name);
    if (!type) fail("the built-in class %s is missing", name);
    return type;
}

// Steps over a word such as Double in DoubleToInt. Gives the type that it stands for, or null.
static const char *lambda_word(Checker *c, const char **at) {
    for (Kind kind = KIND_VOID; kind <= KIND_REF; kind++) {
        const char *word = kind == KIND_REF ? "Object" : c->primitives[kind]->name;
        if (**at != (word[0] & ~0x20) || strncmp(*at + 1, word + 1, strlen(word) - 1) != 0) continue;
        *at += strlen(word);
        return word;
    }
    return NULL;
}

// There is an interface for every pair of types, such as DoubleToDouble or VoidToIntGenerator.
static Type *lambda_interface(Checker *c, Name name) {
    const char *at = name, *parameter = lambda_word(c, &at), *result = NULL;
    if (parameter && !strncmp(at, "To", 2) && (at += 2)) result = lambda_word(c, &at);
    if (!result || (*at && strcmp(at, "Generator") != 0)) return NULL;
    Member *known = add_member(c, &c->lambdas, name);
    if (known->type) return known->type;
    bool has_parameter = strcmp(parameter, "void") != 0;
    const char *text = arena_format(arena_of(c), "interface %s { %s%s evaluate%c%s(%s%s); }", name, result,
                                    *at ? "*" : "", result[0] & ~0x20, result + 1,
                                    has_parameter ? parameter : "", has_parameter ? " x" : "");
    return known->type = parse_builtin(c, "lambda.xl", text, strlen(text), 1);
}

Type *member_class(Checker *c, Type *type, Name name) {
    Member *member = find_member(type->members, name);
    if (member && member->type) return member->type;
    link_type(c, type);
    Type *found = type->super ? member_class(c, type->super, name) : NULL;
    for (uint32_t i = 0; i < type->interfaces.count && !found; i++)
        found = member_class(c, type->interfaces.at[i], name);
    return found;
}

static const char *last_part(const char *path) { return strrchr(path, '.') ? strrchr(path, '.') + 1 : path; }

static Name before_last_part(Checker *c, const char *path) {
    return intern(c->sources, path, (size_t)(last_part(path) - path) - (last_part(path) != path));
}

// A path as an import has it: from a top-level class or a package.
static Type *find_absolute(Checker *c, Name path) {
    Name name = named(c, last_part(path));
    if (name == path)
        return find_member(c->globals, name) ? find_member(c->globals, name)->type
                                             : find_builtin(c, NULL, name);
    Name prefix = before_last_part(c, path);
    Type *outer = find_absolute(c, prefix), *found = outer ? member_class(c, outer, name) : NULL;
    if (!found) found = find_builtin(c, prefix, name);
    if (!found && !strcmp(prefix, "de.grogra.xl.lang")) found = lambda_interface(c, name);
    // The model's own packages are not told apart.
    if (!found && !outer && find_member(c->globals, name)) found = find_member(c->globals, name)->type;
    return found;
}

// The class that an import names, or whose members it names. Null for a package and for what we lack.
static Type *imported_class(Checker *c, Ast *import) {
    bool names_member = import->flags & MOD_STATIC && !(import->flags & IS_ON_DEMAND);
    Member *known =
        add_member(c, &c->imported, names_member ? before_last_part(c, import->name) : import->name);
    if (!known->index++) known->type = find_absolute(c, known->name);
    return known->type;
}

static Type *find_imported(Checker *c, Unit *unit, Name name) {
    list_each (import, unit->imports) {
        Type *found = import->flags & IS_ON_DEMAND || strcmp(last_part(import->name), name) != 0
                          ? NULL
                          : find_absolute(c, import->name);
        if (found) return found;
    }
    if (find_member(c->globals, name)) return find_member(c->globals, name)->type;
    list_each (import, unit->imports) {
        Type *outer = import->flags & IS_ON_DEMAND ? imported_class(c, import) : NULL;
        Type *found = outer ? member_class(c, outer, name) : NULL;
        if (found) return found;
    }
    return NULL;
}

Type *find_type(Checker *c, Type *from, Binding *scope, Name name) {
    for (; scope; scope = scope->outer)
        if (scope->type && scope->name == name) return scope->type;
    for (Type *outer = from; outer; outer = outer->outer) {
        Type *found = member_class(c, outer, name);
        if (found) return found;
        if (outer->name == name && outer->class.is_builtin) return outer;
    }
    Type *found = from->class.is_builtin ? NULL : find_imported(c, from->unit, name);
    // A file is often named after a built-in class that it uses, as Box.rgg or Terrain.rgg.
    if (found && !found->is_file) return found;
    Type *library = find_builtin(c, NULL, name);
    return library ? library : found ? found : lambda_interface(c, name);
}

Type *find_dotted_type(Checker *c, Type *from, Binding *scope, Name path) {
    if (last_part(path) == path) return find_type(c, from, scope, path);
    Type *outer = find_dotted_type(c, from, scope, before_last_part(c, path));
    Type *found = outer ? member_class(c, outer, named(c, last_part(path))) : NULL;
    return found ? found : find_absolute(c, path);
}

void report_missing_type(Checker *c, Type *from, Pos pos, Name name, bool is_module) {
    list_each (import, from->unit->imports)
        if (!strcmp(last_part(import->name), name)) name = import->name;
    if (last_part(name) != name) {
        error_once(c, pos, "the class %s is not part of Xylem's library", name);
        return;
    }
    Suggestion suggestion = {.wanted = name};
    for (uint32_t id = 0; id < c->types.count; id++) {
        Type *type = c->types.at[id];
        if (type->class.is_builtin) continue;
        if (type->name == name && type->outer && !type->is_local) {
            error_once(c, pos, "%s is declared in %s: add `import %s.*;`", name, type->outer->name,
                       type->outer->name);
            return;
        }
        if (!type->is_file) suggest(&suggestion, type->name);
    }
    for (size_t i = 0; i < prelude_class_count; i++)
        if (prelude_classes[i].name[0] != '$') suggest(&suggestion, prelude_classes[i].name);
    Member *first = add_member(c, &c->missing, name);
    if (!first->index) first->index = 1 + is_module;
    if (first->index > 1)
        error_once(c, pos, "no module %s: declare it with `module %s;`%s", name, name, hint(c, &suggestion));
    else
        error_once(c, pos, "no class or module %s%s", name, hint(c, &suggestion));
}

Tree *report_missing_import(Checker *c, Name name) {
    const Ast *wildcard = NULL;
    list_each (import, c->body->type->unit->imports) {
        if (import->flags & IS_ON_DEMAND && import->flags & MOD_STATIC && !imported_class(c, import) &&
            last_part(import->name) != import->name)
            wildcard = import;
        if (!(import->flags & IS_ON_DEMAND) && last_part(import->name) != import->name &&
            !strcmp(last_part(import->name), name))
            return error_once(c, c->pos, "%s%s is not part of Xylem's library",
                              import->flags & MOD_STATIC ? "" : "the class ", import->name);
    }
    return wildcard ? error_once(c, c->pos,
                                 "%s is unknown; it may belong to %s, which is not part of Xylem's library",
                                 name, wildcard->name)
                    : NULL;
}

Type *resolve_type(Checker *c, Type *from, Binding *scope, Ast *ast) {
    Type *type = NULL;
    for (Kind kind = KIND_VOID; kind < KIND_REF; kind++)
        if (c->primitives[kind]->name == ast->name) type = c->primitives[kind];
    if (!type) type = find_dotted_type(c, from, scope, ast->name);
    if (!type) report_missing_type(c, from, ast->pos, ast->name, false);
    if (!type) return c->error;
    if (type->kind == KIND_VOID && ast->dimensions)
        return error_at(c, ast->pos, "there is no array of void")->type;
    for (int i = 0; i < ast->dimensions; i++) type = array_of(c, type);
    return type;
}

Type *check_type(Checker *c, Ast *type) { return resolve_type(c, c->body->type, c->body->scope, type); }

Types implicit_classes(Checker *c, Name name) {
    Member *known = add_member(c, &c->implicit, name);
    if (known->index++) return known->declarers;
    // Without a name, all of them. Operators are spelt with or without a blank.
    Name word = name_format(c, name ? " %s " : "%s",
                            !name                           ? " "
                            : !strncmp(name, "operator", 8) ? "operator"
                                                            : name);
    for (size_t i = 0; i < prelude_class_count; i++)
        if (prelude_classes[i].implicit_names && strstr(prelude_classes[i].implicit_names, word))
            list_add(c, &known->declarers, load_builtin(c, i));
    return known->declarers;
}

Types static_sources(Checker *c, Unit *unit, Name name) {
    Types sources = {0};
    list_each (import, unit->imports) {
        bool fits = import->flags & MOD_STATIC &&
                    (!name || import->flags & IS_ON_DEMAND || !strcmp(last_part(import->name), name));
        if (fits && imported_class(c, import)) list_add(c, &sources, imported_class(c, import));
    }
    Types implicit = implicit_classes(c, name);
    for (uint32_t i = 0; i < implicit.count; i++) list_add(c, &sources, implicit.at[i]);
    list_add(c, &sources, builtin(c, "Math"));
    return sources;
}
