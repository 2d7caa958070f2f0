#include "render/lettering.h"

#include <stb/stb_truetype.h>
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "base/guard.h"
#include "base/lazy.h"
#include "base/unicode.h"
#include "light/space.h"

#define FONT_PATH "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
#define STB(function) LAZY("libstb.so.0", stbtt_##function)

enum { MAX_FONT_BYTES = 1 << 24, MAX_LINE_BYTES = 1024 };

struct Font {
    Text file;
    stbtt_fontinfo info;
    double scale; // for a line of height 1
    __typeof__(&stbtt_GetCodepointHMetrics) metrics;
    __typeof__(&stbtt_GetCodepointBitmapSubpixel) bitmap;
};

Font *font_open(void) {
    Font *font = allocate(1, sizeof *font);
    Text error = {0};
    if (!read_file(FONT_PATH, MAX_FONT_BYTES, &font->file, &error) ||
        !STB(InitFont)(&font->info, (const uint8_t *)font->file.at, 0)) {
        vec_free(&error);
        font_close(font);
        fail("text in a picture needs " FONT_PATH ": install the package fonts-dejavu-core");
    }
    font->scale = STB(ScaleForPixelHeight)(&font->info, 1);
    font->metrics = STB(GetCodepointHMetrics), font->bitmap = STB(GetCodepointBitmapSubpixel);
    return font;
}

void font_close(Font *font) {
    vec_free(&font->file);
    free(font);
}

typedef struct {
    uint16_t letters[MAX_LINE_BYTES];
    size_t count;
} Letters;

static Letters letters_of(const char *text) {
    Letters line;
    line.count = utf8_to_utf16(text, strnlen(text, MAX_LINE_BYTES), line.letters);
    for (size_t i = 0; i < line.count; i++)
        if (line.letters[i] < ' ') line.letters[i] = ' ';
    return line;
}

static double advance(const Font *font, int letter, double size) {
    int width;
    font->metrics(&font->info, letter, &width, NULL);
    return width * font->scale * size;
}

double text_width(const Font *font, const char *text, double size) {
    Letters line = letters_of(text);
    double width = 0;
    for (size_t i = 0; i < line.count; i++) width += advance(font, line.letters[i], size);
    return width;
}

void blend_pixel(Texture *picture, int x, int y, const float rgb[3], double opacity) {
    if ((uint32_t)x >= picture->width || (uint32_t)y >= picture->height) return;
    uint8_t *pixel = picture->rgba + 4 * ((size_t)y * picture->width + x);
    for (int i = 0; i < 3; i++)
        pixel[i] = lround(pixel[i] + (255 * clamped(rgb[i], 0, 1) - pixel[i]) * opacity);
}

// Each pixel of the letters is laid down as a disc of the radius `bold`.
static void stamp(Texture *picture, const Font *font, const Letters *line, Vec at, double size,
                  const float rgb[3], int bold) {
    for (size_t i = 0; i < line->count && at.x < picture->width;
         at.x += advance(font, line->letters[i++], size)) {
        int width, height, left, top;
        float scale = font->scale * size;
        uint8_t *cover = font->bitmap(&font->info, scale, scale, at.x - floor(at.x), 0, line->letters[i],
                                      &width, &height, &left, &top);
        left += (int)floor(at.x), top += (int)lround(at.y);
        for (int k = 0; cover && k < width * height; k++)
            for (int y = -bold; cover[k] && y <= bold; y++)
                for (int x = -bold; x <= bold; x++)
                    if (x * x + y * y <= bold * bold + bold)
                        blend_pixel(picture, left + k % width + x, top + k / width + y, rgb,
                                    cover[k] / 255.0 / (1 + 0.5 * bold));
        free(cover);
    }
}

void draw_text(Texture *picture, const Font *font, const char *text, double x, double y, double size,
               const float rgb[3]) {
    Letters line = letters_of(text);
    float halo = 0.3 * rgb[0] + 0.6 * rgb[1] + 0.1 * rgb[2] > 0.5 ? 0.1F : 1;
    stamp(picture, font, &line, xyz(x, y, 0), size, (float[]){halo, halo, halo},
          (int)clamped(size / 11, 1, 6));
    stamp(picture, font, &line, xyz(x, y, 0), size, rgb, 0);
}
