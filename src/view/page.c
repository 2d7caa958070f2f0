// `xylem run -o plant.html`: one page that holds the player and a scene for each step.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/guard.h"
#include "base/lazy.h"
#include "base/outfile.h"
#include "formats/markup.h"
#include "view/assets.h"
#include "view/workbench.h"

// A longer run shows every so many steps, and always the last.
enum { MAX_FRAMES = 100, MAX_FRAME_SHAPES = 150000, MAX_PAGE_MEGABYTES = 400 };

typedef struct {
    VEC(const char *) paths;
    Text frames;
    int64_t last_step;
} Page;

static void add_base64(Text *text, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    vec_reserve(text, size / 3 * 4 + 5);
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = i; k < i + 3; k++) group = group << 8 | (k < size ? bytes[k] : 0);
        for (size_t k = 0; k < 4; k++)
            text->at[text->count++] = i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=';
    }
}

static int report(Text *error) {
    fprintf(stderr, "error: %s\n", error->at);
    vec_free(error);
    return EXIT_ERROR;
}

static int add_frame(Watch *watch, int64_t step) {
    Page *page = watch->state;
    XylemBytes scene;
    XylemStatus status =
        xylem_scene(watch->simulation, MAX_FRAME_SHAPES, watch->setup->export.color_by, &scene);
    if (status) return conclude(watch->simulation, status);
    uLongf size = LAZY("libz.so.1", compressBound)(scene.size);
    uint8_t *packed = allocate(size, 1);
    if (LAZY("libz.so.1", compress2)(packed, &size, (const uint8_t *)scene.at, scene.size, Z_BEST_SPEED))
        fail("out of memory");
    text_format(&page->frames, "<script type=\"text/plain\" data-step=\"%lld\">", (long long)step);
    add_base64(&page->frames, packed, size);
    text_add(&page->frames, "</script>\n");
    free(packed);
    page->last_step = step;
    if (page->frames.count <= (size_t)MAX_PAGE_MEGABYTES << 20) return EXIT_DONE;
    Text error = {0};
    refuse(&error, "%s would pass %d MB at step %lld, which no browser opens: take fewer steps",
           page->paths.at[0], MAX_PAGE_MEGABYTES, (long long)step);
    return report(&error);
}

static int begin(Watch *watch) {
    Page *page = watch->state = allocate(1, sizeof(Page));
    Text error = {0};
    each_value(given, watch->arguments, "output") {
        const char *dot = strrchr(given->value, '.');
        if (!dot || strcasecmp(dot + 1, page_watcher.extension) != 0) continue;
        if (strstr(given->value, "{step}"))
            return usage_error("a page holds all steps: leave {step} out of %s", given->value);
        if (!outfile_check(given->value, &error)) return report(&error);
        vec_push(&page->paths, given->value);
    }
    return EXIT_DONE;
}

static int step(Watch *watch, int64_t number) {
    bool is_wanted =
        ((Page *)watch->state)->paths.count && number % ((watch->planned - 1) / MAX_FRAMES + 1) == 0;
    return is_wanted ? add_frame(watch, number) : EXIT_DONE;
}

static int write_pages(Watch *watch) {
    Page *page = watch->state;
    int64_t steps = xylem_steps_done(watch->simulation);
    int status = page->last_step < steps || !page->frames.count ? add_frame(watch, steps) : EXIT_DONE;
    Text html = {0}, error = {0};
    text_add(&html, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n<title>");
    text_xml(&html, basename(watch->arguments->operands.at[0]));
    text_format(&html, "</title>\n<style>%s</style>\n<body>\n", player_style);
    text_append(&html, text_string(&page->frames), page->frames.count);
    text_format(&html, "<script type=\"module\">%s</script>\n", player_script);
    vec_each (path, &page->paths)
        if (!status && !write_file(*path, html.at, html.count, &error)) status = report(&error);
    vec_free(&html);
    return status;
}

static int end(Watch *watch, bool is_done) {
    Page *page = watch->state;
    int status = is_done && page->paths.count ? write_pages(watch) : EXIT_DONE;
    vec_free(&page->paths);
    vec_free(&page->frames);
    free(page);
    return status;
}

const Watcher page_watcher = {"html", begin, step, end};
