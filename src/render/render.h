// Ray-traced pictures of a scene. They have the same bytes on any number of threads.
#pragma once

#include "base/text.h"
#include "scene/scene.h"

enum {
    DEFAULT_PICTURE_WIDTH = 1200,
    DEFAULT_PICTURE_HEIGHT = 900,
    MAX_PICTURE_SIDE = 8192,
    DEFAULT_SAMPLES = 12,
    MAX_SAMPLES = 1024,
};

// All zeros asks for the defaults.
typedef struct {
    int width, height;
    int samples; // for each pixel
    int threads;
    // Degrees. At azimuth 0 the camera looks along +y, and it moves anticlockwise as seen from above.
    bool has_camera;
    double azimuth, elevation;
    double zoom; // 1 fits the scene
    // Frames this box in place of the scene, so that several pictures have one scale.
    bool has_bounds;
    double low[3], high[3];
    bool (*is_cancelled)(const void *context); // may be null; any thread calls it
    const void *context;
} RenderOptions;

// Tells before a long run whether the options are in range.
bool check_render_options(const RenderOptions *options, Text *error);

// The caller frees `picture->rgba`.
bool render(const Scene *scene, const RenderOptions *options, Texture *picture, Text *error);

bool write_png(const Scene *scene, const RenderOptions *options, const char *path, Text *error);
