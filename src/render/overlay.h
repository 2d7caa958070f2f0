// What is drawn over the traced picture: the labels and the legend.
#pragma once

#include "render/view.h"

// How many pixels the legend takes on the right.
double legend_width(const Scene *scene, const RenderOptions *options);

void draw_overlay(const Scene *scene, const RenderOptions *options, const View *view, Texture *picture);
