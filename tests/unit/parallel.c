#include "base/parallel.h"

#include <string.h>

#include "base/guard.h"
#include "check.h"

enum { TURNS = 5000, THREADS = 4 };

static void count_turn(void *context, size_t index, int worker) {
    CHECK(worker >= 0 && worker < THREADS);
    ((int *)context)[index]++;
}

static void fail_once(void *context, size_t index, int worker) {
    (void)context, (void)worker;
    if (index == 1234) fail("turn %zu", index);
}

static void run_failing(void *context) { parallel_for(THREADS, TURNS, fail_once, context); }

int main(void) {
    int turns[TURNS] = {0};
    parallel_for(THREADS, 0, count_turn, turns);
    parallel_for(THREADS, TURNS, count_turn, turns);
    for (int i = 0; i < TURNS; i++) CHECK(turns[i] == 1);
    char message[FAILURE_SIZE];
    CHECK(!guarded(run_failing, NULL, message) && strcmp(message, "turn 1234") == 0);
    CHECK(worker_count(0, TURNS) == processor_count() && worker_count(8, 3) == 3);
}
