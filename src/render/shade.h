// Traces and lights the samples of a picture.
#pragma once

#include "render/studio.h"

// A pixel's colour is sharp + albedo * soft. The soft light is noisy but changes slowly, so it is shared
// with neighbours on the same surface.
typedef struct {
    float sharp[3], albedo[3];
    float soft[3], weight;        // a weighted sum of irradiances
    float position[3], normal[3]; // weighted sums too; the position is in pixels from the view's centre
} Pixel;

void shade_row(const Studio *studio, int y, Pixel *row);
