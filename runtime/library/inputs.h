// The files that a model's runs have read, so that no output takes their place. Any thread may call these.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// Starts as zeros.
typedef struct {
    void *paths; // a search tree of real paths
    pthread_mutex_t lock;
} Inputs;

// Only an existing regular file counts.
void inputs_add(Inputs *inputs, const char *path);
bool inputs_have(Inputs *inputs, const char *path);
void inputs_free(Inputs *inputs);
