#include "scene/png.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "base/lazy.h"
#include "scene/image.h"

#define PNG(function) LAZY("libpng16.so.16", function)

// Returns null if a pixel is not opaque.
static uint8_t *without_alpha(const Texture *image) {
    size_t count = (size_t)image->width * image->height;
    for (size_t i = 0; i < count; i++)
        if (image->rgba[4 * i + 3] != 255) return NULL;
    uint8_t *rgb = allocate(count, 3);
    for (size_t i = 0; i < count; i++) memcpy(rgb + 3 * i, image->rgba + 4 * i, 3);
    return rgb;
}

void encode_png(const Texture *image, Text *bytes) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    vec_reserve(bytes, size);
    uint8_t *rgb = without_alpha(image);
    if (rgb) png.format = PNG_FORMAT_RGB;
    bool written = PNG(png_image_write_to_memory)(&png, bytes->at + bytes->count, &size, 0,
                                                  rgb ? rgb : image->rgba, 0, NULL);
    free(rgb);
    if (!written) fail("cannot encode a PNG: %s", png.message);
    bytes->count += size;
}

bool is_png(const void *bytes, size_t size) { return size >= 4 && memcmp(bytes, "\x89PNG", 4) == 0; }

bool decode_png(const void *bytes, size_t size, Texture *image, Text *error) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!PNG(png_image_begin_read_from_memory)(&png, bytes, size))
        return refuse(error, "the PNG image is damaged (%s)", png.message);
    if (!check_image_size(png.width, png.height, error)) {
        PNG(png_image_free)(&png);
        return false;
    }
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    uint8_t *rgba = allocate((size_t)png.width * png.height, 4);
    if (!PNG(png_image_finish_read)(&png, NULL, rgba, 0, NULL)) {
        free(rgba);
        return refuse(error, "the PNG image is damaged (%s)", png.message);
    }
    *image = (Texture){png.width, png.height, rgba};
    return true;
}
