// Derives a model from the grammar in typed_models.txt, whose head explains its notation.
#include <string.h>

#include "fuzz.h"

enum { MAX_DEPTH = 5, MAX_FORMS = 1000, MAX_BINDINGS = 200, MAX_NAME = 16 };

extern const char typed_models[];

typedef struct {
    char symbol[MAX_NAME];
    const char *text;
    int number; // that # stands for in a binding
} Form;

typedef struct {
    const unsigned char *choices, *end;
    Form forms[MAX_FORMS + MAX_BINDINGS]; // those of the grammar, and then the bindings in scope
    int count, expansions;
    Text *model;
} Derivation;

static void add_form(Derivation *d, const char *symbol, size_t length, const char *text, int number) {
    if (d->count == COUNT_OF(d->forms) || length >= MAX_NAME)
        report_finding("the grammar is too large", text);
    d->forms[d->count] = (Form){.text = text, .number = number};
    memcpy(d->forms[d->count++].symbol, symbol, length);
}

static void read_grammar(Derivation *d) {
    const char *symbol = "";
    for (const char *line = typed_models; *line; line = strchr(line, '\n') + 1)
        if (*line == ' ')
            add_form(d, symbol, strcspn(symbol, ":"), line + strspn(line, " "), 0);
        else
            symbol = line;
}

// A binding counts as often as this many forms, so that variables are used.
enum { BINDING_WEIGHT = 4 };

static const Form *choose(Derivation *d, const char *symbol, size_t length, int depth) {
    const Form *fitting[MAX_FORMS + BINDING_WEIGHT * MAX_BINDINGS];
    int count = 0;
    for (const Form *form = d->forms; form < d->forms + d->count; form++) {
        if (*form->symbol != *symbol || strncmp(form->symbol, symbol, length) != 0 || form->symbol[length])
            continue;
        if (count && depth > MAX_DEPTH && !form->number) continue;
        for (int i = 0; i < (form->number ? BINDING_WEIGHT : 1); i++) fitting[count++] = form;
    }
    if (!count) report_finding("the grammar lacks a symbol", symbol);
    return fitting[count > 1 && d->choices < d->end ? *d->choices++ % count : 0];
}

static void expand(Derivation *d, const char *symbol, size_t length, int depth) {
    const Form *form = choose(d, symbol, length, depth);
    int scope = d->count, number = form->number ? form->number : ++d->expansions;
    for (const char *at = form->text; *at != (form->number ? '@' : '\n'); at++) {
        if (*at == '#') {
            text_format(d->model, "%d", number);
        } else if (*at == '@') {
            size_t name = strcspn(++at, "=@");
            if (!name)
                d->count = scope;
            else if (at[name] == '=')
                add_form(d, at, name, at + name + 1, number);
            else
                expand(d, at, name, depth + 1);
            at = strchr(at, '@');
        } else {
            text_append(d->model, at, 1);
        }
    }
    d->count = scope;
}

void generate_model(const char *bytes, size_t size, Text *model) {
    Derivation d = {(const unsigned char *)bytes, (const unsigned char *)bytes + size, .model = model};
    read_grammar(&d);
    for (int i = 0; i < d.count; i++)
        if (!strcmp(d.forms[i].symbol, "declarations"))
            text_append(model, d.forms[i].text, strcspn(d.forms[i].text, "\n") + 1);
    do {
        expand(&d, "method", strlen("method"), 0);
        text_add(model, "\n");
    } while (d.choices < d.end);
}
