// The way out for failures that no caller can mend, such as exhausted memory. Each entry point of
// the library runs under a guard, so the code below it need not check every allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { FAILURE_SIZE = 1024 };

// Calls `body`. Returns false, with the cause in `message`, if it ended in fail().
bool guarded(void (*body)(void *context), void *context, char message[FAILURE_SIZE]);

// Under the innermost guard, no one list may grow past this many bytes.
void guard_set_budget(size_t bytes);
// Fails if the size is past that.
void guard_check_budget(size_t bytes);

// Unwinds to this thread's innermost guard. What only the unwound frames own is lost, so ordinary
// errors are returned and not raised here.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
// What the user must change to get more than this much memory.
const char *memory_limit_setter(size_t limit);
_Noreturn void fail_for_memory(size_t limit);
