#include "base/text.h"

#include <stdio.h>
#include <string.h>

void text_append(Text *text, const char *bytes, size_t length) {
    vec_reserve(text, length + 1);
    if (length) memcpy(text->at + text->count, bytes, length);
    text->count += length;
    text->at[text->count] = '\0';
}

void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_vformat(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    vec_reserve(text, 64);
    size_t room = text->capacity - text->count;
    size_t length = (size_t)vsnprintf(text->at + text->count, room, format, arguments);
    if (length >= room) {
        vec_reserve(text, length + 1);
        vsnprintf(text->at + text->count, length + 1, format, again);
    }
    text->count += length;
    va_end(again);
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_json(Text *text, const char *string) {
    text_add(text, "\"");
    for (const char *c = string; *c; c++) {
        // `<` is escaped so that the JSON can stand inside a page's script element.
        if ((unsigned char)*c < ' ' || *c == '<') {
            text_format(text, "\\u%04x", *c);
            continue;
        }
        if (*c == '"' || *c == '\\') text_add(text, "\\");
        text_append(text, c, 1);
    }
    text_add(text, "\"");
}

const char *text_string(Text *text) {
    text_append(text, "", 0);
    return text->at;
}

bool refuse(Text *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(error, format, arguments);
    va_end(arguments);
    return false;
}
