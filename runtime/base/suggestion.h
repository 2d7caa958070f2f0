// Finds the candidate that a misspelt name most likely meant.
#pragma once

// Start with {.wanted = name}.
typedef struct {
    const char *wanted;
    const char *best; // null while nothing is near enough
    int distance;
} Suggestion;

void suggest(Suggestion *suggestion, const char *candidate);
