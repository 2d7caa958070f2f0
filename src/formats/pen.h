// Draws lines and polygons into SVG, joining all that follow each other in one style into one path.
#pragma once

#include "base/text.h"

// On the paper, in pixels from the top left.
typedef struct {
    double x, y;
} Spot;

// Colours are 0xRRGGBB.
typedef struct {
    uint32_t stroke, fill;
    float width, opacity;
    bool has_flat_ends;
} Style;

enum { NO_FILL = 1 << 24 };

typedef struct {
    Text svg;
    Style style;
    size_t points;         // in the open path
    Spot written, reached; // a straight stretch between these is held back, as it may go on
    bool holding;
} Pen;

void pen_line(Pen *pen, Style style, Spot from, Spot to);
void pen_polygon(Pen *pen, Style style, const Spot *corners, size_t count);

// The radii are along the axes of the paper, turned clockwise by `degrees`.
void pen_ellipse(Pen *pen, Style style, Spot middle, Spot radii, double degrees);

// Ends the open path, so that other markup can follow.
void pen_lift(Pen *pen);
