// Text files as users save them, in whatever encoding and with whatever line ends.
#pragma once

#include "base/text.h"

// Appends the bytes of a file, or of a pipe. More than `limit` bytes are refused.
bool read_file(const char *path, size_t limit, Text *bytes, Text *error);

// Turns bytes into UTF-8 with \n line ends, in place and ended by a zero. A byte-order mark decides
// the encoding; without one `charset`, which may be null; else it is UTF-8 if that is valid, and
// windows-1252 if not. Refuses an unknown charset and bytes that it lacks, and then changes nothing.
bool decode_text(Text *text, const char *charset, Text *error);

// Reads one character of valid UTF-8 and steps over it.
uint32_t utf8_next(const char **at);
