// `xylem run -o plant.html`: one page that holds the player and a scene for each step.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/guard.h"
#include "base/lazy.h"
#include "base/outfile.h"
#include "base/path.h"
#include "formats/markup.h"
#include "view/assets.h"
#include "view/workbench.h"

// A longer run shows every so many steps, and always the last.
enum { MAX_FRAMES = 100, MAX_FRAME_SHAPES = 150000, MAX_PAGE_MEGABYTES = 400 };

typedef struct {
    VEC(const char *) paths;
    GrowthPage page;
} PageOutput;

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

bool page_add(GrowthPage *page, XylemSimulation *simulation, bool is_last) {
    int64_t step = xylem_steps_done(simulation);
    if (is_last ? page->frames.count && page->last_step == step
                : step % ((page->planned - 1) / MAX_FRAMES + 1))
        return true;
    XylemBytes scene;
    if (xylem_scene(simulation, MAX_FRAME_SHAPES, page->color_by, &scene))
        return refuse(&page->error, "%s", xylem_error(simulation));
    uLongf size = LAZY("libz.so.1", compressBound)(scene.size);
    uint8_t *packed = allocate(size, 1);
    if (LAZY("libz.so.1", compress2)(packed, &size, (const uint8_t *)scene.at, scene.size, Z_BEST_SPEED))
        fail("out of memory");
    text_format(&page->frames, "<script type=\"text/plain\" data-step=\"%lld\">", (long long)step);
    add_base64(&page->frames, packed, size);
    text_add(&page->frames, "</script>\n");
    free(packed);
    page->last_step = step;
    return page->frames.count <= (size_t)MAX_PAGE_MEGABYTES << 20 ||
           refuse(&page->error,
                  "error: the page passes %d MB at step %lld, which no browser opens: take fewer steps\n",
                  MAX_PAGE_MEGABYTES, (long long)step);
}

void page_html(const GrowthPage *page, const char *model, Text *html) {
    text_add(html, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>");
    text_xml(html, basename(model));
    text_format(html, "</title>\n<style>%s</style>\n<body>\n", player_style);
    text_append(html, page->frames.at, page->frames.count);
    text_format(html, "<script type=\"module\">%s</script>\n", player_script);
}

void page_free(GrowthPage *page) {
    vec_free(&page->frames);
    vec_free(&page->error);
}

static int report(Text *error) {
    fprintf(stderr, "error: %s\n", error->at);
    vec_free(error);
    return EXIT_ERROR;
}

static int begin(Watch *watch) {
    PageOutput *output = watch->state = allocate(1, sizeof *output);
    output->page = (GrowthPage){watch->planned, watch->setup->export.color_by};
    Text error = {0};
    each_value(given, watch->arguments, "output") {
        if (!has_extension(given->value, page_watcher.extension)) continue;
        if (strstr(given->value, "{step}"))
            return usage_error("a page holds all steps: leave {step} out of %s", given->value);
        if (!outfile_check(given->value, &error)) return report(&error);
        vec_push(&output->paths, given->value);
    }
    return EXIT_DONE;
}

static int add_frame(Watch *watch, bool is_last) {
    PageOutput *output = watch->state;
    if (!output->paths.count || page_add(&output->page, watch->simulation, is_last)) return EXIT_DONE;
    fputs(output->page.error.at, stderr);
    return EXIT_ERROR;
}

static int step(Watch *watch, int64_t number) {
    (void)number;
    return add_frame(watch, false);
}

static int end(Watch *watch, bool is_done) {
    PageOutput *output = watch->state;
    int status = is_done ? add_frame(watch, true) : EXIT_DONE;
    Text html = {0}, error = {0};
    vec_each (path, &output->paths) {
        if (!is_done || status) break;
        if (!html.count) page_html(&output->page, watch->arguments->operands.at[0], &html);
        if (!check_not_input(watch->model, *path, &error) || !write_file(*path, html.at, html.count, &error))
            status = report(&error);
    }
    vec_free(&html);
    vec_free(&output->paths);
    page_free(&output->page);
    free(output);
    return status;
}

const Watcher page_watcher = {"html", begin, step, end};
