#include "render/render.h"

#include <stdlib.h>

#include "base/outfile.h"
#include "base/parallel.h"
#include "render/overlay.h"
#include "render/shade.h"
#include "scene/png.h"
#include "scene/srgb.h"

// The picture is traced in bands, so that memory does not grow with its height. Soft light is shared
// with pixels up to SPREAD away.
enum { BAND = 256, SPREAD = 3, KEPT_ROWS = BAND + 2 * SPREAD, TONES = 8192 };

typedef struct {
    Studio studio;
    Texture *picture;
    Pixel *rows;              // a ring of KEPT_ROWS
    int first;                // the row that a loop starts at
    uint8_t tones[TONES + 1]; // sRGB by the square root of the linear value
} Job;

static bool check_range(const char *what, double value, double low, double high, Text *error) {
    return (value >= low && value <= high) ||
           refuse(error, "the picture's %s must be from %g to %g, not %g", what, low, high, value);
}

static RenderOptions with_defaults(RenderOptions options) {
    if (!options.width && !options.height)
        options.width = DEFAULT_PICTURE_WIDTH, options.height = DEFAULT_PICTURE_HEIGHT;
    if (!options.samples) options.samples = DEFAULT_SAMPLES;
    if (options.zoom == 0) options.zoom = 1;
    return options;
}

bool check_render_options(const RenderOptions *options, Text *error) {
    RenderOptions full = with_defaults(*options);
    for (int i = 0; full.has_bounds && i < 3; i++)
        if (!(full.low[i] <= full.high[i] && isfinite(full.high[i] - full.low[i])))
            return refuse(error, "the picture's bounds must rise, not run from %g to %g", full.low[i],
                          full.high[i]);
    return check_range("width", full.width, 1, MAX_PICTURE_SIDE, error) &&
           check_range("height", full.height, 1, MAX_PICTURE_SIDE, error) &&
           check_range("samples", full.samples, 1, MAX_SAMPLES, error) &&
           check_range("azimuth", full.azimuth, -360, 360, error) &&
           check_range("elevation", full.elevation, -90, 90, error) &&
           check_range("zoom", full.zoom, 0.01, 1000, error);
}

static bool is_cancelled(const RenderOptions *options) {
    return options->is_cancelled && options->is_cancelled(options->context);
}

static Pixel *row_at(const Job *job, int y) {
    return job->rows + (size_t)(y % KEPT_ROWS) * job->picture->width;
}

static void trace_row(void *context, size_t index, int worker) {
    (void)worker;
    Job *job = context;
    if (is_cancelled(job->studio.options)) return;
    int y = job->first + (int)index;
    Pixel *row = row_at(job, y);
    shade_row(&job->studio, y, row);
    for (Pixel *pixel = row; pixel < row + job->picture->width; pixel++)
        for (int i = 0; pixel->weight > 0 && i < 3; i++)
            pixel->position[i] /= pixel->weight, pixel->normal[i] /= pixel->weight;
}

// Near 1 for a neighbour on the same surface.
static float likeness(const Pixel *pixel, const Pixel *other) {
    float height = 0, turn = 0;
    for (int i = 0; i < 3; i++) {
        float difference = other->normal[i] - pixel->normal[i];
        height += (other->position[i] - pixel->position[i]) * pixel->normal[i];
        turn += difference * difference;
    }
    float unlike = 1 + 0.03F * height * height + 2 * turn;
    return 1 / (unlike * unlike);
}

static Vec soft_light(const Job *job, int x, int y) {
    static const float taper[2 * SPREAD + 1] = {0.45F, 0.8F, 1, 1, 1, 0.8F, 0.45F};
    const Pixel *pixel = row_at(job, y) + x;
    int width = job->picture->width, height = job->picture->height;
    float sum[3] = {0}, total = 0;
    for (int j = y < SPREAD ? 0 : y - SPREAD; j <= y + SPREAD && j < height; j++) {
        const Pixel *row = row_at(job, j);
        for (int i = x < SPREAD ? 0 : x - SPREAD; i <= x + SPREAD && i < width; i++) {
            float weight = taper[j - y + SPREAD] * taper[i - x + SPREAD] * likeness(pixel, &row[i]);
            sum[0] += weight * row[i].soft[0], sum[1] += weight * row[i].soft[1],
                sum[2] += weight * row[i].soft[2];
            total += weight * row[i].weight;
        }
    }
    return times(widened(sum), 1 / total);
}

static void develop_row(void *context, size_t index, int worker) {
    (void)worker;
    Job *job = context;
    int y = job->first + (int)index, width = job->picture->width;
    uint8_t *rgba = job->picture->rgba + 4 * (size_t)y * width;
    for (int x = 0; x < width; x++, rgba += 4) {
        const Pixel *pixel = row_at(job, y) + x;
        Vec color = widened(pixel->sharp);
        if (pixel->weight > 0) color = plus(color, tinted(widened(pixel->albedo), soft_light(job, x, y)));
        // Too bright a colour keeps its hue.
        color = times(color, 1 / greater(brightest(color), 1));
        for (int i = 0; i < 3; i++) rgba[i] = job->tones[(int)(sqrt(clamped(color.at[i], 0, 1)) * TONES)];
        rgba[3] = 255;
    }
}

static void trace_picture(Job *job) {
    const RenderOptions *options = job->studio.options;
    for (int done = 0, traced = 0; done < options->height && !is_cancelled(options); done += BAND) {
        int end = (int)lesser(done + BAND, options->height),
            needed = (int)lesser(end + SPREAD, options->height);
        job->first = traced;
        parallel_for(options->threads, needed - traced, trace_row, job);
        traced = needed, job->first = done;
        parallel_for(options->threads, end - done, develop_row, job);
    }
}

bool render(const Scene *scene, const RenderOptions *options, Texture *picture, Text *error) {
    if (!check_render_options(options, error)) return false;
    RenderOptions full = with_defaults(*options);
    Job job = {.picture = picture};
    studio_open(&job.studio, scene, &full, legend_width(scene, &full));
    for (int i = 0; i <= TONES; i++) job.tones[i] = lround(255 * encode_srgb(pow((double)i / TONES, 2)));
    *picture = (Texture){full.width, full.height, allocate((size_t)full.width * full.height, 4)};
    job.rows = allocate((size_t)KEPT_ROWS * full.width, sizeof(Pixel));
    trace_picture(&job);
    free(job.rows);
    studio_close(&job.studio);
    draw_overlay(scene, &full, &job.studio.view, picture);
    if (!is_cancelled(options)) return true;
    free(picture->rgba);
    *picture = (Texture){0};
    return refuse(error, "the picture was cancelled");
}

bool write_png(const Scene *scene, const RenderOptions *options, const char *path, Text *error) {
    Texture picture;
    if (!render(scene, options, &picture, error)) return false;
    Text bytes = {0};
    encode_png(&picture, &bytes);
    free(picture.rgba);
    bool written = write_file(path, bytes.at, bytes.count, error);
    vec_free(&bytes);
    return written;
}
