#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

#include "base/guard.h"

// Where address space is limited, as on clusters, many threads' stacks would leave none for the work.
enum { MAX_WORKERS = 1024, SPACE_PER_WORKER = 128 << 20 };

typedef struct {
    void (*body)(void *context, size_t index, int worker);
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int workers;
    atomic_bool failed;
    char failure[FAILURE_SIZE];
} Loop;

int processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int worker_count(int threads, size_t count) {
    if (threads <= 0) threads = processor_count();
    if (threads > MAX_WORKERS) threads = MAX_WORKERS;
    struct rlimit space;
    if (threads > 1 && !getrlimit(RLIMIT_AS, &space) && space.rlim_cur / SPACE_PER_WORKER < (rlim_t)threads)
        threads = (int)(space.rlim_cur / SPACE_PER_WORKER);
    if (count == 0 || threads == 0) return 1;
    return count < (size_t)threads ? (int)count : threads;
}

static void take_turns(void *context) {
    Loop *loop = context;
    int worker = loop->workers++;
    for (size_t index; !loop->failed && (index = loop->next++) < loop->count;)
        loop->body(loop->context, index, worker);
}

static void *work(void *context) {
    Loop *loop = context;
    char failure[FAILURE_SIZE];
    if (!guarded(take_turns, loop, failure) && !atomic_exchange(&loop->failed, true))
        memcpy(loop->failure, failure, FAILURE_SIZE);
    return NULL;
}

void parallel_for(int threads, size_t count, void (*body)(void *context, size_t index, int worker),
                  void *context) {
    Loop loop = {.body = body, .context = context, .count = count};
    pthread_t others[MAX_WORKERS];
    int wanted = worker_count(threads, count) - 1, started = 0;
    // A thread that cannot start only leaves more turns to the rest.
    while (started < wanted && pthread_create(&others[started], NULL, work, &loop) == 0) started++;
    work(&loop);
    while (started > 0) pthread_join(others[--started], NULL);
    if (loop.failed) fail("%s", loop.failure);
}
