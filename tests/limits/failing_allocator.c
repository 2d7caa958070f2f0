// Stands between Xylem's own code and the C library. FAIL_FROM and FAIL_TO give the numbers of the first and
// last allocation that fail. Without them, the count of allocations is printed at the end.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long count;

static bool fails(void) {
    const char *from = getenv("FAIL_FROM"), *to = getenv("FAIL_TO");
    long number = ++count;
    return from && to && number >= strtol(from, NULL, 10) && number <= strtol(to, NULL, 10);
}

__attribute__((destructor)) static void print_count(void) {
    if (!getenv("FAIL_FROM")) fprintf(stderr, "%ld\n", (long)count);
}

// The linker sets these names.
#define WRAP(name, parameters, arguments)                                                                    \
    void *__real_##name parameters;                                                                          \
    void *__wrap_##name parameters { return fails() ? NULL : __real_##name arguments; }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t number, size_t size), (number, size))
WRAP(reallocarray, (void *block, size_t number, size_t size), (block, number, size))
WRAP(strdup, (const char *text), (text))
