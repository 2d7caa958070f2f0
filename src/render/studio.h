// What surrounds a scene in its picture: lamps, sky, ground and backdrop. Colours here are linear, and
// an irradiance of 1 shows a surface in its own colour.
#pragma once

#include "light/lamp.h"
#include "light/stage.h"
#include "render/view.h"

enum { GAMMA_STEPS = 1024 };

typedef struct {
    Beam beam;
    Vec color;                     // with the power and the exposure
    double chance, chances_so_far; // of being picked among many, which goes by its light in the scene
} Source;

typedef struct {
    const Scene *scene;
    const RenderOptions *options;
    View view;
    Stage *stage;
    Lamp sun; // shines unless the scene has lamps that light what is seen
    VEC(Source) sources;
    Vec sky, backdrop[2]; // the backdrop's top and bottom
    bool see_through;     // some material is
    Material ground;
    float linear[GAMMA_STEPS + 1]; // by sRGB value
} Studio;

// The studio points into itself, so it must stay where it is.
void studio_open(Studio *studio, const Scene *scene, const RenderOptions *options, double reserved);
void studio_close(Studio *studio);

static inline Vec linear_color(const Studio *studio, const float srgb[3]) {
    Vec color;
    for (int i = 0; i < 3; i++)
        color.at[i] = studio->linear[(int)(clamped(srgb[i], 0, 1) * GAMMA_STEPS + 0.5)];
    return color;
}

static inline double luminance(Vec color) { return dot(color, xyz(0.2126, 0.7152, 0.0722)); }
static inline double brightest(Vec color) { return greater(greater(color.x, color.y), color.z); }
static inline Vec tinted(Vec a, Vec b) { return xyz(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline Vec mixed(Vec a, Vec b, double share) { return along(a, minus(b, a), share); }

// Traces like stage_trace, but the ground is there too. A hit on it has a material and no shape.
void studio_trace(const Studio *studio, const Ray *rays, int count, Hit *hits);

// The irradiance across the rays if nothing is in the way. `shadow` gets the way to the lamp, which is
// given some width by (u, v) in the unit square.
Vec source_light(const Studio *studio, const Source *source, const Hit *hit, double u, double v, Ray *shadow);
