#include "base/suggestion.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUGGESTED_LENGTH = 63 };

static int smaller(int a, int b) { return a < b ? a : b; }

// In quarters of an edit. A change of case costs one, and a swap of two neighbours three.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1];
    for (int i = 0; i <= a_length; i++) cost[i][0] = 4 * i;
    for (int j = 0; j <= b_length; j++) cost[0][j] = 4 * j;
    for (int i = 1; i <= a_length; i++)
        for (int j = 1; j <= b_length; j++) {
            unsigned char x = a[i - 1], y = b[j - 1];
            int change = x == y ? 0 : tolower(x) == tolower(y) ? 1 : 4;
            int best = smaller(cost[i - 1][j - 1] + change, smaller(cost[i - 1][j], cost[i][j - 1]) + 4);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 3);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

void suggest(Suggestion *suggestion, const char *candidate) {
    int length = (int)strlen(suggestion->wanted), other = (int)strlen(candidate);
    if (length > MAX_SUGGESTED_LENGTH || other > MAX_SUGGESTED_LENGTH) return;
    int edits = (length + 1) / 3;
    if (abs(length - other) > edits) return;
    int distance = edit_distance(suggestion->wanted, length, candidate, other);
    if (distance && strcasecmp(suggestion->wanted, candidate) == 0) distance = 1;
    if (distance == 0 || distance > 4 * edits + 1) return;
    if (suggestion->best && suggestion->distance <= distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}
