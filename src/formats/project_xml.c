#include "formats/project_xml.h"

#include <expat.h>
#include <string.h>

#include "base/lazy.h"

#define EXPAT(function) LAZY("libexpat.so.1", function)

typedef struct {
    Arena *arena;
    XML_Parser parser;
    __typeof__(&XML_GetCurrentByteIndex) offset;
    bool (*is_skipped)(const Element *element);
    Element *open;
    size_t skipped; // levels, from the element whose children are left out
} Reading;

static const char *own(Arena *arena, const char *text) { return arena_string(arena, text, strlen(text)); }

static void open_element(void *context, const char *tag, const char **attributes) {
    Reading *reading = context;
    if (reading->skipped) {
        reading->skipped++;
        return;
    }
    size_t count = 0;
    while (attributes[count]) count++;
    Element *element = arena_new(reading->arena, Element), *parent = reading->open;
    *element = (Element){own(reading->arena, tag),
                         (const char **)arena_allocate(reading->arena, (count + 1) * sizeof(char *)),
                         (size_t)reading->offset(reading->parser), parent};
    for (size_t i = 0; i < count; i++) element->attributes[i] = own(reading->arena, attributes[i]);
    *(parent->last ? &parent->last->next : &parent->first) = element;
    reading->open = parent->last = element;
    reading->skipped = reading->is_skipped(element);
}

static void close_element(void *context, const char *tag) {
    (void)tag;
    Reading *reading = context;
    if (!reading->skipped || !--reading->skipped) reading->open = reading->open->parent;
}

Element *read_elements(Arena *arena, const Text *text, bool (*is_skipped)(const Element *element),
                       size_t *offset, Text *error) {
    Element *document = arena_new(arena, Element);
    Reading reading = {arena, EXPAT(XML_ParserCreate)("UTF-8"), EXPAT(XML_GetCurrentByteIndex), is_skipped,
                       document};
    *offset = 0;
    if (!reading.parser) return refuse(error, "out of memory"), NULL;
    EXPAT(XML_SetUserData)(reading.parser, &reading);
    EXPAT(XML_SetElementHandler)(reading.parser, open_element, close_element);
    bool is_read = EXPAT(XML_Parse)(reading.parser, text->at, (int)text->count, true) == XML_STATUS_OK;
    if (!is_read) {
        refuse(error, "%s", EXPAT(XML_ErrorString)(EXPAT(XML_GetErrorCode)(reading.parser)));
        size_t place = (size_t)reading.offset(reading.parser);
        *offset = place < text->count ? place : text->count;
    }
    EXPAT(XML_ParserFree)(reading.parser);
    return is_read ? document->first : NULL;
}

const char *attribute_of(const Element *element, const char *name) {
    for (const char **attribute = element->attributes; *attribute; attribute += 2)
        if (!strcmp(*attribute, name)) return attribute[1];
    return "";
}

bool has_attribute(const Element *element, const char *name, const char *value) {
    return !strcmp(attribute_of(element, name), value);
}

const Element *child_with(const Element *parent, const char *name, const char *value) {
    list_each (child, parent ? parent->first : NULL)
        if (has_attribute(child, name, value)) return child;
    return NULL;
}

const Element *next_element(const Element *element, const Element *top) {
    if (element->first) return element->first;
    while (element != top && !element->next) element = element->parent;
    return element == top ? NULL : element->next;
}

void unwrap_manifest(Text *manifest) {
    size_t kept = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        if (manifest->at[i] == '\n' && manifest->at[i + 1] == ' ')
            i++;
        else
            manifest->at[kept++] = manifest->at[i] == '\\' ? '/' : manifest->at[i];
    }
    manifest->count = kept;
    text_string(manifest);
}

const char *manifest_charset(Arena *arena, const char *manifest, const char *path) {
    const char *block = strcasestr(manifest, arena_format(arena, "Name: %s\n", path));
    if (!block) return NULL;
    const char *end = strstr(block, "\n\n"), *charset = strcasestr(block, "charset=");
    if (!charset || (end && charset > end)) return NULL;
    charset += strlen("charset=");
    charset += strspn(charset, "\" ");
    return arena_string(arena, charset, strcspn(charset, "\"; \t\n"));
}
