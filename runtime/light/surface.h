// What a ray finds where it hits.
#pragma once

#include "light/space.h"

typedef struct {
    const Shape *shape;       // null if the ray hit nothing
    const Material *material; // of the side that was hit
    double distance;
    Vec position, normal; // the normal faces the ray
    double margin;        // a ray that starts this far off the surface cannot hit it by rounding
    bool front;
    const uint32_t *corners; // of a mesh's triangle
    float uv[2]; // on a mesh the weights of the second and third corner, else the place in the texture
} Hit;

// The ray that leaves the hit, on whichever side it points to.
static inline Ray ray_from(const Hit *hit, Vec direction) {
    double margin = dot(direction, hit->normal) < 0 ? -hit->margin : hit->margin;
    return (Ray){along(hit->position, hit->normal, margin), direction, INFINITY};
}

// True where a texture is less than half opaque. For rays nothing is there.
bool is_cut_out(const Scene *scene, const Hit *hit);

// The diffuse colour, from the texture, the mesh's colours or the material.
Color surface_color(const Scene *scene, const Hit *hit);

// The normal for shading, which a mesh may interpolate. It lies on the side of the hit's own.
Vec smooth_normal(const Scene *scene, const Hit *hit);
