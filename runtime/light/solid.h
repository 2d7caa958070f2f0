// Exact spheres, frusta and boxes under any affine frame.
//
// A `hairline` above 0 is for pictures: no segment has a smaller radius, and lines and points get a body.
#pragma once

#include "light/space.h"

typedef struct {
    double distance;
    Vec local; // in the solid's frame
    int face;
} SolidHit;

typedef struct {
    Vec position, normal; // the normal is the outward one
    double size;          // of the solid
    float uv[2];
} SolidPoint;

bool is_solid(const Shape *shape, double hairline);

Box solid_box(const Scene *scene, const Shape *shape, double hairline);

// The first hit from `near` up to the ray's reach.
bool solid_hit(const Shape *shape, double hairline, const Ray *ray, double near, SolidHit *hit);

// Whether the ray passes into a sphere.
bool enters_sphere(const Shape *sphere, const Ray *ray);

// The uvs are those of the shape's mesh, and are left out unless the solid is `textured`.
SolidPoint solid_point(const Shape *shape, double hairline, Vec local, int face, bool textured);
