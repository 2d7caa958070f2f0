// A growing graph spends much of its time waiting for the kernel to clear fresh pages. A second thread
// can have that done a little ahead of need.
#pragma once

#include <stddef.h>

typedef struct Prefaulter Prefaulter;

// Null if no thread is to be had.
Prefaulter *prefault_start(char *base, size_t used, size_t limit);
// The first `used` bytes are in use now.
void prefault_ahead(Prefaulter *prefaulter, size_t used);
// Takes null too.
void prefault_stop(Prefaulter *prefaulter);
