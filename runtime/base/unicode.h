// Models count UTF-16 units, as Java does; everything else is UTF-8.
#pragma once

#include "base/text.h"

// `units` needs room for `length` of them. A byte that is no UTF-8 becomes U+FFFD. Returns their number.
size_t utf8_to_utf16(const char *utf8, size_t length, uint16_t *units);
// A lone surrogate becomes `?`, as in Java.
void text_utf16(Text *text, const uint16_t *units, size_t length);
