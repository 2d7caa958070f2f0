// What drawings and charts share of SVG.
#pragma once

#include "base/text.h"

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

// Appends a string so that XML and HTML read it as text, in an element or a quoted attribute. Control
// characters become spaces, and bytes that are not UTF-8 the replacement character.
void text_xml(Text *text, const char *string);

// Opens the picture and fills it with the colour 0xRRGGBB of `paper`. Text is written in `ink`.
void svg_begin(Text *svg, double width, double height, uint32_t paper, uint32_t ink);

// `y` is the baseline. `attributes` is markup, empty or starting with a space.
void svg_text(Text *svg, double x, double y, Anchor anchor, const char *attributes, const char *string);

enum { SVG_FONT_SIZE = 13 };

// An estimate that errs on the wide side, since the viewer chooses the font.
double svg_text_width(const char *string);
