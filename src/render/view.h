// Where the camera stands, and what it sees besides the scene.
#pragma once

#include "light/space.h"
#include "render/render.h"

typedef struct {
    Vec eye;
    Axes axes;        // right, up and forward
    double middle[2]; // the pixel that lies straight ahead
    double pitch;     // a pixel's width at distance 1
    Vec centre;       // of what is framed
    double radius;
    double pixel; // a pixel's width at the centre
    bool flat;    // a plane figure, seen face on
    bool has_ground;
    double ground; // its height
} View;

// The options must have their defaults filled in. `reserved` pixels on the right stay free.
View view_of(const Scene *scene, const RenderOptions *options, double reserved);

// Pixels count from the top left corner.
Ray view_ray(const View *view, double x, double y);

// Returns false for a point behind the camera.
bool view_project(const View *view, Vec point, double *x, double *y);
