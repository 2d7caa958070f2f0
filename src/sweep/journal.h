// The outcomes of finished runs, kept so that no crash can lose or spoil one. Each shard appends to a file
// of its own, in the order in which its runs end. A checksum shows where a writer was cut off.
#pragma once

#include <pthread.h>

#include "sweep/sweep.h"

typedef struct {
    uint32_t checksum; // of all that follows
    uint32_t has_failed;
    uint64_t size; // of the outcome
    int64_t run;
} EntryHead;

// An outcome is the status and then rows, each of them the step, a number for each measure, and their cells.
// Texts end with a zero.
typedef struct {
    int64_t step;
    const char *numbers; // doubles that may lie anywhere
    const char *cells;   // with a comma after each
} OutcomeRow;

void outcome_add_row(Text *rows, int64_t step, const double *numbers, size_t count, const char *cells);
// Reads the row at `*at` and steps over it.
OutcomeRow outcome_next_row(const char **at, size_t measures);

typedef void EntryVisitor(void *context, const EntryHead *head, const char *outcome);

// Visits the whole entries of all files that may hold runs of the shard. A run can come more than once.
bool journals_read(const Sweep *sweep, Shard shard, EntryVisitor *visit, void *context, Text *error);

// Which runs are done, and which of them have failed. With --retry those count as not done.
typedef struct {
    uint8_t *done, *failed;
} Ledger;

// Either way, end with ledger_free.
bool ledger_read(const Sweep *sweep, Shard shard, Ledger *ledger, Text *error);
void ledger_free(Ledger *ledger);

static inline bool has_bit(const uint8_t *bits, int64_t index) { return bits[index / 8] >> index % 8 & 1; }

struct Journal {
    Text path;
    int descriptor;
    Ledger earlier;
    int64_t missing, failed; // in the shard
    int failure;             // errno of the first write that failed
    pthread_mutex_t lock;
};

// Opens the shard's file, which no other process can then do. Either way, end with journal_close.
bool journal_open(const Sweep *sweep, Journal *journal, Text *error);
// For any thread. `rows` is used up. Returns false once a write has failed.
bool journal_add(Journal *journal, int64_t run, const char *failure, Text *rows);
// Returns false if anything was lost.
bool journal_close(Journal *journal, Text *error);
// Whether a process has one of the sweep's files open.
bool journals_are_busy(const Sweep *sweep);
