#include "scene/image.h"

#include <limits.h>
#include <stb/stb_image.h>

#include "base/lazy.h"
#include "scene/png.h"

// What stb returns comes from malloc.
#define STB(function) LAZY("libstb.so.0", function)

bool check_image_size(uint32_t width, uint32_t height, Text *error) {
    if ((uint64_t)width * height <= MAX_IMAGE_PIXELS) return true;
    return refuse(error, "the image has %u x %u pixels, and the limit is %d in all", width, height,
                  MAX_IMAGE_PIXELS);
}

static bool check_header(const void *bytes, size_t size, Text *error) {
    int width, height, channels;
    if (size > INT_MAX || !STB(stbi_info_from_memory)(bytes, (int)size, &width, &height, &channels))
        return refuse(error, "this is not a PNG, JPEG, GIF or BMP image");
    // A BMP that is stored from the top states a negative height.
    return check_image_size(width, height < 0 ? -height : height, error);
}

static bool refuse_damaged(Text *error) {
    return refuse(error, "the image is damaged (%s)", STB(stbi_failure_reason)());
}

bool decode_image(const void *bytes, size_t size, Texture *image, Text *error) {
    if (is_png(bytes, size)) return decode_png(bytes, size, image, error);
    if (!check_header(bytes, size, error)) return false;
    int width, height, channels;
    uint8_t *rgba = STB(stbi_load_from_memory)(bytes, (int)size, &width, &height, &channels, 4);
    if (!rgba) return refuse_damaged(error);
    *image = (Texture){width, height, rgba};
    return true;
}

// Not by libpng, whose simplified reader would bend the levels by the file's gamma.
bool decode_grey_image(const void *bytes, size_t size, GreyImage *image, Text *error) {
    if (!check_header(bytes, size, error)) return false;
    int width, height, channels;
    uint16_t *levels = STB(stbi_load_16_from_memory)(bytes, (int)size, &width, &height, &channels, 1);
    if (!levels) return refuse_damaged(error);
    *image = (GreyImage){width, height, levels};
    return true;
}
