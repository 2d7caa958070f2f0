// Loops whose turns run on several threads.
#pragma once

#include <stddef.h>

// The processors that this process may run on.
int processor_count(void);

// How many workers parallel_for uses at most. No more than 0 threads means one for each processor.
int worker_count(int threads, size_t count);

// Calls `body` once for each index below `count`, handing the next index to whichever worker is free.
// `worker` is below worker_count(threads, count), and no two calls with the same one overlap.
// After a fail() in `body` no more turns start, and the failure goes on to the caller's guard.
void parallel_for(int threads, size_t count, void (*body)(void *context, size_t index, int worker),
                  void *context);
