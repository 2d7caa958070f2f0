// Heavy libraries are loaded when they are first used, which keeps start-up short.
#pragma once

// Fails to the guard if the library or the symbol is missing. Look a symbol up once, not in a loop.
void *lazy_symbol(const char *library, const char *name);

// A function of `library`, typed by the library's own header: LAZY("libz.so.1", crc32)(0, bytes, n).
#define LAZY(library, function) ((__typeof__(&function))lazy_symbol(library, #function))
