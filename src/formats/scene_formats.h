// The 3D and drawing formats that a scene can be saved in. Each file appears whole or not at all,
// and its bytes do not depend on the number of threads.
#pragma once

#include "base/text.h"
#include "scene/scene.h"

enum { DEFAULT_SIDES = 8 };

typedef bool Permission(void *context, const char *path, Text *error);

// All zeros are the defaults.
typedef struct {
    int sides;       // around a round shape, from MESH_FEWEST_SIDES to MESH_MOST_SIDES
    int threads;     // 0 is one for each processor
    bool instancing; // .glb: repeated shapes are stored once
    // .svg: where the viewer stands, in degrees. Without it a flat model is seen square on.
    bool has_camera;
    double azimuth, elevation;
    Permission *may_write; // .obj: is asked for each file beside it; may be null
    void *context;
} ExportOptions;

typedef bool SceneWriter(const Scene *scene, const ExportOptions *options, const char *path, Text *error);

// write_obj also writes a .mtl, and a .png for each texture, beside `path`.
SceneWriter write_glb, write_obj, write_ply, write_stl, write_svg;
