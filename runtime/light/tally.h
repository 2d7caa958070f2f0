// A row of sums for each node. They are integers, so the order of adding cannot change them.
#pragma once

#include <stdatomic.h>

#include "base/map.h"

typedef struct {
    size_t width;
    Map rows; // from 1 + node to 1 + row
    _Atomic int64_t *sums;
} Tally;

// Enrol all nodes, then open the tally, then add to it.
void tally_enrol(Tally *tally, uint32_t node);
void tally_open(Tally *tally, size_t width);
void tally_free(Tally *tally);

// 0 for a node that was not enrolled.
int64_t tally_sum(const Tally *tally, uint32_t node, size_t column);

// One thread's recent additions. Without it all threads would fight over the ground's row.
typedef struct {
    Tally *tally;
    uint32_t *nodes;
    int64_t *sums;
} Notepad;

Notepad notepad_for(Tally *tally);

// The row to add to. It is valid until the next call.
int64_t *notepad_row(Notepad *notepad, uint32_t node);

// Hands in what is left.
void notepad_close(Notepad *notepad);
