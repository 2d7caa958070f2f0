// Collects messages, and shows each with its line and a caret.
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/decode.h"
#include "syntax/source.h"

enum { MAX_KEPT = 500, MAX_SHOWN = 30, TAB_WIDTH = 4, EXCERPT_REACH = 120 };

static void report(Sources *sources, Pos pos, bool is_warning, const char *format, va_list arguments) {
    Diagnostic *slot = NULL;
    vec_each (earlier, &sources->diagnostics) {
        // An error is never lost to a warning.
        bool yields = earlier->is_warning && !is_warning;
        if (earlier->pos == pos && !yields) return;
        if (yields && (earlier->pos == pos || (!slot && sources->diagnostics.count == MAX_KEPT)))
            slot = earlier;
    }
    sources->errors += !is_warning;
    if (!slot && sources->diagnostics.count == MAX_KEPT) return;
    Text message = {0};
    text_vformat(&message, format, arguments);
    Diagnostic diagnostic = {pos, is_warning, arena_string(&sources->arena, message.at, message.count)};
    vec_free(&message);
    if (slot)
        *slot = diagnostic;
    else
        vec_push(&sources->diagnostics, diagnostic);
}

void report_error(Sources *sources, Pos pos, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(sources, pos, false, format, arguments);
    va_end(arguments);
}

void report_warning(Sources *sources, Pos pos, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(sources, pos, true, format, arguments);
    va_end(arguments);
}

// The columns that a terminal gives a character, whatever locale the host program has set.
static int display_width(uint32_t code) {
    if (code < 0x300) return 1;
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!unicode) return 1;
    locale_t before = uselocale(unicode);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    freelocale(unicode);
    return width < 0 ? 1 : width;
}

// Appends text with blanks for tabs and control characters. Returns the column that it reaches.
static int add_visible(Text *out, const char *at, const char *end, int column) {
    while (at < end) {
        const char *start = at;
        uint32_t code = utf8_next(&at);
        int width = code == '\t' ? TAB_WIDTH - column % TAB_WIDTH : display_width(code);
        if (code < ' ' || (code >= 0x7f && code < 0xa0))
            text_format(out, "%*s", width, "");
        else
            text_append(out, start, (size_t)(at - start));
        column += width;
    }
    return column;
}

// Of a very long line only the surroundings of the place are shown.
static void add_excerpt(Place place, Pos pos, Text *out) {
    const Source *source = place.source;
    const char *at = source->text + (pos - source->start), *from = at, *to = at;
    const char *line = source->text + (source->lines[place.line - source->first_line] - source->start);
    const char *end = source->text + source->length;
    while (from > line && (at - from < EXCERPT_REACH || (*from & 0xc0) == 0x80)) from--;
    while (to < end && *to != '\n' && (to - at < EXCERPT_REACH || (*to & 0xc0) == 0x80)) to++;
    size_t before = out->count;
    text_format(out, "%5d | %s", place.line, from > line ? "..." : "");
    int margin = (int)(strchr(out->at + before, '|') - (out->at + before));
    int caret = add_visible(out, from, at, from > line ? 3 : 0);
    add_visible(out, at, to, caret);
    text_format(out, "%s\n%*s| %*s^\n", to < end && *to != '\n' ? "..." : "", margin, "", caret, "");
}

static void describe(Place place, const char *severity, const char *message, Text *out) {
    if (place.source) text_format(out, "%s:%d:%d: ", place.source->path, place.line, place.column);
    text_format(out, "%s: %s\n", severity, message);
}

void describe_at(const Sources *sources, Pos pos, const char *severity, const char *message, Text *out) {
    Place place = sources_place(sources, pos);
    describe(place, severity, message, out);
    if (place.source) add_excerpt(place, pos, out);
}

static int compare_places(const void *a, const void *b) {
    Pos left = ((const Diagnostic *)a)->pos, right = ((const Diagnostic *)b)->pos;
    return (left > right) - (left < right);
}

void describe_diagnostics(Sources *sources, Text *out) {
    if (!sources->diagnostics.count) return;
    qsort(sources->diagnostics.at, sources->diagnostics.count, sizeof(Diagnostic), compare_places);
    int errors = 0, warnings = 0;
    vec_each (diagnostic, &sources->diagnostics) {
        // Past the first few, each takes one line: a port needs the whole list of what is missing.
        bool is_brief = ++*(diagnostic->is_warning ? &warnings : &errors) > MAX_SHOWN;
        const char *severity = diagnostic->is_warning ? "warning" : "error";
        if (is_brief)
            describe(sources_place(sources, diagnostic->pos), severity, diagnostic->message, out);
        else
            describe_at(sources, diagnostic->pos, severity, diagnostic->message, out);
    }
    if (sources->errors > errors) text_format(out, "... and %d more errors\n", sources->errors - errors);
}
