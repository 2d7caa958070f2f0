// The clock for progress, statistics and time limits.
#pragma once

#include <time.h>

// Since some fixed moment. It never goes back.
static inline double steady_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
