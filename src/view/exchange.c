// Forms come in, and JSON goes out.
#include <stdlib.h>
#include <string.h>

#include "view/workbench.h"

void form_read(Exchange *exchange, char *body, size_t (*unescape)(char *)) {
    for (char *plus = body; (plus = strchr(plus, '+'));) *plus = ' ';
    while (body) {
        char *value = strsep(&body, "&"), *name = strsep(&value, "=");
        if (value) vec_push(&exchange->form, (FormField){name, value, unescape(value)});
    }
}

const FormField *form_field(const Exchange *exchange, const char *name) {
    vec_each (field, &exchange->form)
        if (!strcmp(field->name, name)) return field;
    return NULL;
}

const char *form_value(const Exchange *exchange, const char *name) {
    const FormField *field = form_field(exchange, name);
    return field ? field->value : "";
}

int64_t form_number(const Exchange *exchange, const char *name) {
    return strtoll(form_value(exchange, name), NULL, 10);
}

void json_name(Text *json, const char *name) {
    if (json->count && !strchr("[{", vec_last(json))) text_add(json, ",");
    if (name) text_format(json, "\"%s\":", name);
}

void json_open(Text *json, const char *name, char bracket) {
    json_name(json, name);
    text_append(json, &bracket, 1);
}

void json_string(Text *json, const char *name, const char *value) {
    json_name(json, name);
    value ? text_json(json, value) : text_add(json, "null");
}

void json_integer(Text *json, const char *name, int64_t value) {
    json_name(json, name);
    text_format(json, "%lld", (long long)value);
}

void json_place(Text *json, const char *name, XylemPlace place) {
    json_open(json, name, '{');
    json_string(json, "file", place.path ? basename(place.path) : "");
    json_integer(json, "line", place.line);
    json_integer(json, "column", place.column);
    text_add(json, "}");
}
