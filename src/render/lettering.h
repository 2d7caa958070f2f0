// Text on a picture.
#pragma once

#include "scene/scene.h"

typedef struct Font Font;

// Fails if the font is not installed.
Font *font_open(void);
void font_close(Font *font);

// `size` is the height of a line in pixels. The text is one line of UTF-8.
double text_width(const Font *font, const char *text, double size);

// (x, y) is the left end of the baseline. A halo in black or white sets the text off from what is behind.
void draw_text(Texture *picture, const Font *font, const char *text, double x, double y, double size,
               const float rgb[3]);

// Lays an sRGB colour over a pixel, if it is in the picture.
void blend_pixel(Texture *picture, int x, int y, const float rgb[3], double opacity);
