#include "sweep/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void outcome_add_row(Text *rows, int64_t step, const double *numbers, size_t count, const char *cells) {
    text_append(rows, (const char *)&step, sizeof step);
    text_append(rows, (const char *)numbers, count * sizeof(double));
    text_append(rows, cells, strlen(cells) + 1);
}

OutcomeRow outcome_next_row(const char **at, size_t measures) {
    OutcomeRow row = {.numbers = *at + sizeof row.step};
    memcpy(&row.step, *at, sizeof row.step);
    row.cells = row.numbers + measures * sizeof(double);
    *at = row.cells + strlen(row.cells) + 1;
    return row;
}

// FNV-1a. It starts above zero, so the zeros that a power cut leaves are no entry.
static uint32_t checksum_on(uint32_t sum, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) sum = (sum ^ ((const uint8_t *)bytes)[i]) * 16777619u;
    return sum;
}

static uint32_t checksum_of(EntryHead head, const char *outcome) {
    head.checksum = 0;
    return checksum_on(checksum_on(2166136261u, &head, sizeof head), outcome, head.size);
}

// Returns the size of the whole entries, or -1 with errno.
static off_t read_entries(const Sweep *sweep, const char *path, EntryVisitor *visit, void *context) {
    FILE *file = fopen(path, "re");
    if (!file) return -1;
    struct stat status = {0};
    fstat(fileno(file), &status);
    Text outcome = {0};
    off_t whole = 0;
    for (EntryHead head; fread(&head, sizeof head, 1, file) == 1; whole += (off_t)(sizeof head + head.size)) {
        if (!head.size || head.size > (uint64_t)status.st_size || head.run < 0 ||
            head.run >= sweep->design.runs)
            break;
        vec_reserve(&outcome, head.size);
        if (fread(outcome.at, head.size, 1, file) != 1 || checksum_of(head, outcome.at) != head.checksum)
            break;
        if (visit) visit(context, &head, outcome.at);
    }
    if (ferror(file)) whole = -1;
    fclose(file);
    vec_free(&outcome);
    return whole;
}

typedef VEC(char *) Paths;

// The files that may hold runs of the shard, in an order that is the same everywhere.
static Paths journal_paths(const Sweep *sweep, Shard shard) {
    Paths paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(sweep->folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; free(entries[i++])) {
        long long number, of;
        if (sscanf(entries[i]->d_name, "journal-%lld-of-%lld", &number, &of) != 2) continue;
        if (of == shard.count && number != shard.index + 1) continue;
        Text path = {0};
        text_format(&path, "%s/%s", sweep->folder, entries[i]->d_name);
        vec_push(&paths, path.at);
    }
    free(entries);
    return paths;
}

static void paths_free(Paths *paths) {
    vec_each (path, paths) free(*path);
    vec_free(paths);
}

bool journals_read(const Sweep *sweep, Shard shard, EntryVisitor *visit, void *context, Text *error) {
    Paths paths = journal_paths(sweep, shard);
    bool is_read = true;
    vec_each (path, &paths)
        if (is_read && read_entries(sweep, *path, visit, context) < 0)
            is_read = refuse(error, "cannot read %s: %s", *path, strerror(errno));
    paths_free(&paths);
    return is_read;
}

// Some file systems of clusters have no locks; there nobody is kept out.
static bool is_locked(int descriptor) { return flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; }

bool journals_are_busy(const Sweep *sweep) {
    Paths paths = journal_paths(sweep, (Shard){0, 1});
    bool is_busy = false;
    vec_each (path, &paths) {
        int descriptor = open(*path, O_RDWR | O_CLOEXEC);
        is_busy |= descriptor >= 0 && is_locked(descriptor);
        if (descriptor >= 0) close(descriptor);
    }
    paths_free(&paths);
    return is_busy;
}

static void note_entry(void *context, const EntryHead *head, const char *outcome) {
    (void)outcome;
    Ledger *ledger = context;
    (head->has_failed ? ledger->failed : ledger->done)[head->run / 8] |= 1 << head->run % 8;
}

bool ledger_read(const Sweep *sweep, Shard shard, Ledger *ledger, Text *error) {
    size_t size = (size_t)sweep->design.runs / 8 + 1;
    *ledger = (Ledger){allocate(size, 1), allocate(size, 1)};
    if (!journals_read(sweep, shard, note_entry, ledger, error)) return false;
    bool retries = option_value(sweep->arguments, "retry");
    for (size_t i = 0; i < size; i++) {
        ledger->failed[i] &= retries ? 0 : ~ledger->done[i];
        ledger->done[i] |= ledger->failed[i];
    }
    return true;
}

void ledger_free(Ledger *ledger) {
    free(ledger->done);
    free(ledger->failed);
}

bool journal_open(const Sweep *sweep, Journal *journal, Text *error) {
    Shard shard = sweep->shard;
    *journal = (Journal){.lock = PTHREAD_MUTEX_INITIALIZER};
    text_format(&journal->path, "%s/journal-%lld-of-%lld", sweep->folder, (long long)shard.index + 1,
                (long long)shard.count);
    journal->descriptor = open(journal->path.at, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (journal->descriptor >= 0 && is_locked(journal->descriptor))
        return refuse(error, "another process is doing these runs in %s", sweep->folder);
    off_t whole = journal->descriptor < 0 ? -1 : read_entries(sweep, journal->path.at, NULL, NULL);
    if (whole < 0 || ftruncate(journal->descriptor, whole))
        return refuse(error, "cannot write %s: %s", journal->path.at, strerror(errno));
    if (!ledger_read(sweep, shard, &journal->earlier, error)) return false;
    for (int64_t run = shard.index; run < sweep->design.runs; run += shard.count) {
        journal->missing += !has_bit(journal->earlier.done, run);
        journal->failed += has_bit(journal->earlier.failed, run);
    }
    return true;
}

bool journal_add(Journal *journal, int64_t run, const char *failure, Text *rows) {
    const char *status = failure ? failure : "ok";
    EntryHead head = {0, failure != NULL, strlen(status) + 1 + rows->count, run};
    size_t size = sizeof head + head.size;
    vec_reserve(rows, size - rows->count);
    memmove(rows->at + size - rows->count, rows->at, rows->count);
    memcpy(rows->at + sizeof head, status, strlen(status) + 1);
    head.checksum = checksum_of(head, rows->at + sizeof head);
    memcpy(rows->at, &head, sizeof head);
    rows->count = 0;
    pthread_mutex_lock(&journal->lock);
    for (size_t written = 0; written < size && !journal->failure;) {
        ssize_t more = write(journal->descriptor, rows->at + written, size - written);
        if (more >= 0)
            written += (size_t)more;
        else if (errno != EINTR)
            journal->failure = errno;
    }
    bool is_kept = !journal->failure;
    journal->missing -= is_kept;
    journal->failed += is_kept && failure;
    pthread_mutex_unlock(&journal->lock);
    return is_kept;
}

bool journal_close(Journal *journal, Text *error) {
    if (journal->descriptor >= 0 && close(journal->descriptor) && !journal->failure) journal->failure = errno;
    if (journal->failure)
        refuse(error, "cannot write %s: %s; the same command goes on from here", journal->path.at,
               strerror(journal->failure));
    ledger_free(&journal->earlier);
    vec_free(&journal->path);
    return !journal->failure;
}
