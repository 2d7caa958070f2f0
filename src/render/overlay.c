#include "render/overlay.h"

#include <stdio.h>

#include "render/lettering.h"

static const float INK[3] = {0.12F, 0.14F, 0.17F};

static double line_height(const RenderOptions *options) {
    return greater(lesser(options->width, options->height) / 38, 11);
}

double legend_width(const Scene *scene, const RenderOptions *options) {
    return scene->legend.title ? lesser(6 * line_height(options), options->width / 2.0) : 0;
}

static void draw_label(const Scene *scene, const Shape *label, const View *view, const Font *font,
                       double size, Texture *picture) {
    double x, y;
    if (!view_project(view, origin_of(&label->at), &x, &y)) return;
    if (!(x >= 0 && x < picture->width && y >= 0 && y < picture->height)) return;
    const char *text = scene->labels.at[label->detail];
    double last = picture->width - text_width(font, text, size) - size / 4;
    draw_text(picture, font, text, greater(lesser(x + size / 4, last), 0), greater(y - size / 4, size), size,
              scene->materials.at[label->material].diffuse.rgb);
}

static void draw_bar(Texture *picture, int left, int right, int top, int bottom) {
    for (int y = top - 1; y <= bottom + 1; y++) {
        float rgb[3];
        legend_color((double)(bottom - y) / (bottom - top), rgb);
        for (int x = left - 1; x <= right + 1; x++)
            blend_pixel(picture, x, y, x < left || x > right || y < top || y > bottom ? INK : rgb, 1);
    }
}

// 1, 2 or 5 times a power of ten, so that a range holds 2 to 6 steps.
static double round_step(double range) {
    double power = pow(10, floor(log10(range / 6))), times = range / 6 / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static void draw_tick(Texture *picture, const Font *font, double value, int x, double y, double size) {
    char number[32];
    snprintf(number, sizeof number, "%.6g", value + 0.0);
    for (int i = 0; i < size / 4; i++) blend_pixel(picture, x + i, (int)lround(y), INK, 1);
    double room = picture->width - x - 0.6 * size,
           fit = size * lesser(room / text_width(font, number, size), 1);
    draw_text(picture, font, number, x + 0.45 * size, y + 0.32 * fit, fit, INK);
}

static void draw_legend(const Scene *scene, const RenderOptions *options, const Font *font,
                        Texture *picture) {
    double size = line_height(options), width = legend_width(scene, options);
    int left = picture->width - 0.85 * width, right = left + 0.9 * size;
    int top = 0.25 * picture->height, bottom = 0.75 * picture->height + 1;
    draw_bar(picture, left, right, top, bottom);
    double last = picture->width - text_width(font, scene->legend.title, size) - size / 2;
    draw_text(picture, font, scene->legend.title, greater(lesser(left, last), 0), top - size, size, INK);
    double low = scene->legend.low, range = scene->legend.high - low, step = round_step(range);
    if (!(range > 0 && isfinite(range))) {
        draw_tick(picture, font, low, right + 1, (top + bottom) / 2.0, 0.85 * size);
        return;
    }
    for (int i = 0; i <= 6; i++) {
        double value = (ceil(low / step - 1e-6) + i) * step, share = (value - low) / range;
        if (share <= 1 + 1e-6)
            draw_tick(picture, font, value, right + 1, bottom - share * (bottom - top), 0.85 * size);
    }
}

void draw_overlay(const Scene *scene, const RenderOptions *options, const View *view, Texture *picture) {
    if (!scene->labels.count && !scene->legend.title) return;
    Font *font = font_open();
    vec_each (shape, &scene->shapes)
        if (shape->kind == SHAPE_LABEL) draw_label(scene, shape, view, font, line_height(options), picture);
    if (scene->legend.title) draw_legend(scene, options, font, picture);
    font_close(font);
}
