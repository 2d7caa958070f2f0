// Changes of whole words get much further into a parser, and past it, than changes of bytes.
#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const char *const EXTREMES[] = {"",     "0",     "-1",  "2147483647", "-2147483648", "1e308", "1e-320",
                                       "1e38", "65536", "nan", "(0f / 0)",   "null",        "\"\"",  "this"};

typedef struct {
    size_t start, length;
} Word;

static bool is_letter(uint8_t byte) { return isalnum(byte) || byte == '_'; }

// A run of letters and digits, or one other character.
static Word word_at(const uint8_t *bytes, size_t size, size_t at) {
    while (at + 1 < size && isspace(bytes[at])) at++;
    size_t start = at, end = at + 1;
    while (is_letter(bytes[at]) && start && is_letter(bytes[start - 1])) start--;
    while (is_letter(bytes[at]) && end < size && is_letter(bytes[end])) end++;
    return (Word){start, end - start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    enum { LONGEST = 200, FEW_WORDS = 24 };
    Random random;
    random_seed(&random, seed);
    int kind = random_below(&random, 6);
    if (!size || kind < 2) return LLVMFuzzerMutate(bytes, size, room);
    Word old = word_at(bytes, size, (size_t)random_below(&random, (int32_t)size));
    Word other = word_at(bytes, size, (size_t)random_below(&random, (int32_t)size));
    if (kind == 2) {
        Word last = word_at(bytes, size, (other.start + (size_t)random_below(&random, FEW_WORDS)) % size);
        if (last.start > other.start) other.length = last.start + last.length - other.start;
    }
    char new[LONGEST];
    size_t length = other.length < LONGEST ? other.length : LONGEST;
    memcpy(new, bytes + other.start, length);
    if (kind == 3 || isdigit(bytes[old.start]))
        length = (size_t)(stpcpy(new, EXTREMES[random_below(&random, COUNT_OF(EXTREMES))]) - new);
    if (size - old.length + length > room) return LLVMFuzzerMutate(bytes, size, room);
    memmove(bytes + old.start + length, bytes + old.start + old.length, size - old.start - old.length);
    memcpy(bytes + old.start, new, length);
    return size - old.length + length;
}
