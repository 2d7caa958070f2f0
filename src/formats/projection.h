// The direction that a drawing sees its scene from.
#pragma once

#include "formats/scene_formats.h"

typedef struct {
    double axes[3][3]; // to the right, upward, and toward the viewer
    bool flat;         // the model lies in the plane of the paper
} Projection;

// The camera of the options, else square on to a flat model, else from the front and a little above.
Projection choose_projection(const Scene *scene, const ExportOptions *options);

// The same shape, with its frame in the coordinates of the projection.
Shape project_shape(const Projection *projection, const Shape *shape);
