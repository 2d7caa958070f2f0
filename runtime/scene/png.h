// PNG files in memory. To read one as a texture or a height map, see image.h.
#pragma once

#include "base/text.h"
#include "scene/scene.h"

// Appends the image's file to `bytes`. An opaque image is saved without its alpha channel.
void encode_png(const Texture *image, Text *bytes);

bool is_png(const void *bytes, size_t size);

// The caller frees `image->rgba`.
bool decode_png(const void *bytes, size_t size, Texture *image, Text *error);
