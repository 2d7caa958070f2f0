#include "base/guard.h"

#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

typedef struct Guard {
    jmp_buf jump;
    char *message;
    size_t budget; // or 0
    struct Guard *outer;
} Guard;

static _Thread_local Guard *innermost;

bool guarded(void (*body)(void *context), void *context, char message[FAILURE_SIZE]) {
    Guard guard = {.message = message, .outer = innermost};
    // Numbers in files have a decimal point, whatever locale the host program has set.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), hosts = uselocale(plain);
    volatile bool is_done = false;
    innermost = &guard;
    if (!setjmp(guard.jump)) {
        body(context);
        is_done = true;
    }
    innermost = guard.outer;
    uselocale(hosts);
    if (plain) freelocale(plain);
    return is_done;
}

void guard_set_budget(size_t bytes) {
    if (innermost) innermost->budget = bytes;
}

void guard_check_budget(size_t bytes) {
    if (innermost && innermost->budget && bytes > innermost->budget) fail_for_memory(innermost->budget);
}

// A heap takes at most half of a limited address space, and less if that much is not free.
const char *memory_limit_setter(size_t limit) {
    struct rlimit space;
    return !getrlimit(RLIMIT_AS, &space) && space.rlim_cur / 5 < limit ? "`ulimit -v`" : "--max-memory";
}

void fail_for_memory(size_t limit) {
    fail("the model needs more than its %zu MB of memory; %s sets that limit", limit >> 20,
         memory_limit_setter(limit));
}

void fail(const char *format, ...) {
    if (!innermost) abort();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(innermost->message, FAILURE_SIZE, format, arguments);
    va_end(arguments);
    longjmp(innermost->jump, 1);
}
