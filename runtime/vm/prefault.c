#include "vm/prefault.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { STRIDE = 2 << 20, LEAD = 3 * STRIDE, STACK_BYTES = 256 << 10 };

struct Prefaulter {
    char *base;
    size_t used, done, limit;
    bool is_over;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

static void *prefault(void *context) {
    Prefaulter *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_over) {
        // The page that the owner is in is its own business.
        size_t next = self->used / STRIDE * STRIDE + STRIDE;
        if (next < self->done) next = self->done;
        if (next > self->used + LEAD || next + STRIDE > self->limit) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        self->done = next + STRIDE;
        pthread_mutex_unlock(&self->lock);
        madvise(self->base + next, STRIDE, MADV_POPULATE_WRITE);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

Prefaulter *prefault_start(char *base, size_t used, size_t limit) {
    Prefaulter *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (Prefaulter){
        base, used, 0, limit, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool has_started = !pthread_create(&self->thread, &attributes, prefault, self);
    pthread_attr_destroy(&attributes);
    if (!has_started) free(self);
    return has_started ? self : NULL;
}

static void tell(Prefaulter *self, size_t used, bool is_over) {
    pthread_mutex_lock(&self->lock);
    self->used = used;
    self->is_over = is_over;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
}

void prefault_ahead(Prefaulter *prefaulter, size_t used) { tell(prefaulter, used, false); }

void prefault_stop(Prefaulter *prefaulter) {
    if (!prefaulter) return;
    tell(prefaulter, 0, true);
    pthread_join(prefaulter->thread, NULL);
    free(prefaulter);
}
