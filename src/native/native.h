// The native tier. Functions that a run spends its time in are written out as C, from the same
// instruction bodies as the interpreter's. The system's compiler builds them in the background into a
// cache, where this run and later ones pick them up. Without a compiler nothing happens.
#pragma once

#include <pthread.h>

#include "vm/vm.h"

typedef enum {
    TIER_WHEN_HOT,
    TIER_NEVER,  // XYLEM_NATIVE=never
    TIER_ALWAYS, // XYLEM_NATIVE=always: everything is compiled before the run, as tests want it
} TierPolicy;

enum { MAX_GENERATIONS = 6 };

// One for each model.
typedef struct NativeTier {
    const Program *program;
    TierPolicy policy;
    uint32_t function_count; // expressions that are compiled later stay interpreted
    Text stem;               // the cached files are this and a generation's number; empty without a cache
    // A later generation adds what has become hot since.
    void *libraries[MAX_GENERATIONS];
    atomic_int generation;
    const NativeFunction *entries;
    double interpreted, last_tick; // seconds
    bool is_building;
    pthread_mutex_t lock;
} NativeTier;

// Hooks into the program, and loads what the cache has for it. Fails to the guard only under TIER_ALWAYS.
void tier_init(NativeTier *tier, Program *program);
void tier_free(NativeTier *tier);

// translate.c

bool can_translate(const Function *function);
// Appends C for the chosen functions. It exports `const NativeFunction *link_model(void *const *imports)`,
// which gives them by id.
void translate_program(const Program *program, const bool *chosen, uint32_t count, Text *out);
extern void *const native_imports[];
// Appends all that the translation depends on besides the program.
void describe_translator(Text *out);
