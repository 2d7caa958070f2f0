#include "base/guard.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Guard {
    jmp_buf jump;
    char *message;
    struct Guard *outer;
} Guard;

static _Thread_local Guard *innermost;

bool guarded(void (*body)(void *context), void *context, char message[FAILURE_SIZE]) {
    Guard guard = {.message = message, .outer = innermost};
    innermost = &guard;
    if (setjmp(guard.jump)) {
        innermost = guard.outer;
        return false;
    }
    body(context);
    innermost = guard.outer;
    return true;
}

void fail(const char *format, ...) {
    if (!innermost) abort();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(innermost->message, FAILURE_SIZE, format, arguments);
    va_end(arguments);
    longjmp(innermost->jump, 1);
}
