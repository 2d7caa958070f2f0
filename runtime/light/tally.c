#include "light/tally.h"

#include <stdlib.h>

enum { NOTEPAD_BITS = 8, NOTEPAD_ROWS = 1 << NOTEPAD_BITS };

void tally_enrol(Tally *tally, uint32_t node) {
    if (!map_get(&tally->rows, node + 1)) map_put(&tally->rows, node + 1, tally->rows.count + 1);
}

void tally_open(Tally *tally, size_t width) {
    tally->width = width;
    tally->sums = allocate(tally->rows.count * width, sizeof *tally->sums);
}

void tally_free(Tally *tally) {
    map_free(&tally->rows);
    free((void *)tally->sums);
}

static _Atomic int64_t *row_of(const Tally *tally, uint32_t node) {
    uint32_t row = map_get(&tally->rows, node + 1);
    return row ? tally->sums + (row - 1) * tally->width : NULL;
}

int64_t tally_sum(const Tally *tally, uint32_t node, size_t column) {
    _Atomic int64_t *row = row_of(tally, node);
    return row ? row[column] : 0;
}

Notepad notepad_for(Tally *tally) {
    return (Notepad){tally, allocate(NOTEPAD_ROWS, sizeof(uint32_t)),
                     allocate(NOTEPAD_ROWS * tally->width, sizeof(int64_t))};
}

static void hand_in(Notepad *notepad, size_t place) {
    _Atomic int64_t *row = row_of(notepad->tally, notepad->nodes[place]);
    int64_t *sums = notepad->sums + place * notepad->tally->width;
    for (size_t i = 0; i < notepad->tally->width; i++) {
        if (sums[i]) atomic_fetch_add_explicit(&row[i], sums[i], memory_order_relaxed);
        sums[i] = 0;
    }
}

int64_t *notepad_row(Notepad *notepad, uint32_t node) {
    size_t place = node * 0x9E3779B1U >> (32 - NOTEPAD_BITS);
    if (notepad->nodes[place] != node) {
        hand_in(notepad, place);
        notepad->nodes[place] = node;
        // The row is far away in memory, and is not needed before the next node takes this place.
        _Atomic int64_t *row = row_of(notepad->tally, node);
        __builtin_prefetch((void *)row, 1);
        __builtin_prefetch((void *)(row + notepad->tally->width - 1), 1);
    }
    return notepad->sums + place * notepad->tally->width;
}

void notepad_close(Notepad *notepad) {
    for (size_t place = 0; place < NOTEPAD_ROWS; place++) hand_in(notepad, place);
    free(notepad->nodes);
    free(notepad->sums);
}
