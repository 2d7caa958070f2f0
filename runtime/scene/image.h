// Images of the usual kinds, from memory: PNG, JPEG, GIF and BMP. Errors name the cause, not the file.
#pragma once

#include "base/text.h"
#include "scene/scene.h"

enum { MAX_IMAGE_PIXELS = 8192 * 8192 };

typedef struct {
    uint32_t width, height;
    uint16_t *levels; // rows from the top; white is 65535
} GreyImage;

bool check_image_size(uint32_t width, uint32_t height, Text *error);

// The caller frees `image->rgba`.
bool decode_image(const void *bytes, size_t size, Texture *image, Text *error);

// For height maps: the levels as they are stored, whatever gamma the file states. The caller frees them.
bool decode_grey_image(const void *bytes, size_t size, GreyImage *image, Text *error);
