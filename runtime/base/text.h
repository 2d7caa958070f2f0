// A growing string of UTF-8. All zeros is an empty one; release it with vec_free.
#pragma once

#include <stdarg.h>

#include "base/memory.h"

typedef VEC(char) Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vformat(Text *text, const char *format, va_list arguments);
// Appends a JSON string, with its quotes.
void text_json(Text *text, const char *string);
// Valid until the text next changes.
const char *text_string(Text *text);

// Appends the cause of an error and returns false: `return refuse(error, "...")`.
bool refuse(Text *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
