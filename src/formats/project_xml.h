// The XML of a project's registry and graph as a tree, and its manifest.
#pragma once

#include "base/text.h"

typedef struct Element {
    const char *tag;
    const char **attributes; // names and values in turn, ending with null
    size_t offset;           // in the text
    struct Element *parent, *first, *last, *next;
} Element;

// Reads UTF-8. The children of the elements that `is_skipped` picks are left out. Null after an error, whose
// place is then in `offset`.
Element *read_elements(Arena *arena, const Text *text, bool (*is_skipped)(const Element *element),
                       size_t *offset, Text *error);

// Empty if it is absent.
const char *attribute_of(const Element *element, const char *name);
bool has_attribute(const Element *element, const char *name, const char *value);
// The first child with that attribute. Null also for a null parent.
const Element *child_with(const Element *parent, const char *name, const char *value);
// The element that follows in the text, while it lies within `top`.
const Element *next_element(const Element *element, const Element *top);

// The charset that a manifest with \n line ends declares for a file, or null.
const char *manifest_charset(Arena *arena, const char *manifest, const char *path);
// Joins the lines that were wrapped.
void unwrap_manifest(Text *manifest);
