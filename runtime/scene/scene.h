// The flat scene that the turtle makes of a graph. Every exporter, the renderer, the light model and
// the viewer read this and nothing else. Global z is up.
#pragma once

#include "base/memory.h"

// The axes are the turtle's left (x), up (y) and head (z). They carry any scaling, so they need be
// neither of unit length nor at right angles.
typedef struct {
    double origin[3];
    float left[3], up[3], head[3];
} Placement;

typedef enum {
    SHAPE_FRUSTUM,       // z in [0, size[0]], base radius size[1], top radius size[2]; also F, Cylinder, Cone
    SHAPE_SPHERE,        // radius size[0], about the origin
    SHAPE_BOX,           // z in [0, size[0]], x within size[1] / 2, y within size[2] / 2
    SHAPE_PARALLELOGRAM, // z in [0, size[0]], x within size[1] / 2; its front faces +y
    SHAPE_PLANE,         // all of z = 0; its front faces +z
    SHAPE_MESH,          // meshes[detail], two-sided
    SHAPE_LINE,          // from the origin to the local point `size`; it has no width and catches no light
    SHAPE_POINT,
    SHAPE_LABEL, // labels[detail]
} ShapeKind;

enum {
    SHAPE_BASE_OPEN = 1,
    SHAPE_TOP_OPEN = 2,
    SHAPE_SEGMENT = 4, // made by an F kind, so a line drawing shows it as a stroke
};

typedef struct {
    Placement at;
    float size[3];     // may be zero or negative, but is finite
    uint32_t material; // index into materials
    uint32_t node;     // id of the graph's node that is, or instantiates, this shape
    uint32_t detail;
    uint8_t kind, flags, layer;
    uint8_t cloner; // 1 + index into cloners, or 0
} Shape;

typedef struct {
    VEC(float) positions;    // x, y, z
    VEC(float) normals;      // one for each position, or none for flat faces
    VEC(float) uvs;          // u, v for each position, or none
    VEC(float) colors;       // r, g, b for each position in place of the diffuse colour, or none
    VEC(uint32_t) triangles; // three indices each, anticlockwise seen from the front
} Mesh;

// Linear between the samples and constant beyond them. Wavelengths are in nm and rise.
typedef struct {
    VEC(float) wavelengths, values;
} Spectrum;

// Channels in [0, 1] as the model states them; pictures take them as sRGB.
typedef struct {
    float rgb[3];
    uint32_t spectrum; // 1 + index into spectra, or 0
} Color;

typedef struct {
    uint32_t width, height;
    uint8_t *rgba; // rows from the top; v = 0 is the bottom row
} Texture;

typedef enum { MATERIAL_RGBA, MATERIAL_PHONG } MaterialKind;

typedef struct {
    MaterialKind kind;
    Color diffuse;
    float alpha;      // 1 is opaque
    uint32_t texture; // 1 + index into textures, or 0; stands for diffuse and alpha
    uint32_t back;    // 1 + index of the material of the back side, or 0 for the same
    // Phong only.
    Color specular, transparency, diffuse_transparency, emissive;
    float exponent;
    bool interpolated_transparency;
} Material;

typedef enum { LAMP_POINT, LAMP_SPOT, LAMP_DIRECTIONAL, LAMP_AMBIENT } LampKind;

// Spot and directional lamps shine along the head.
typedef struct {
    Placement at;
    LampKind kind;
    Color color;
    float power;                    // W, or W/m2 for a directional lamp
    float inner_angle, outer_angle; // half angles in radians
    uint32_t rows, columns;         // of `intensities`
    float *intensities;             // a point lamp's distribution by azimuth and polar angle, or null
    uint32_t node;
    uint8_t layer;
    bool distant; // a directional lamp that has no shapes behind it, wherever it stands
} Lamp;

// A sphere that rays cross unchanged.
typedef struct {
    Placement at;
    float radius, exponent, rgb[3];
    bool two_sided;
    uint32_t node;
    uint8_t layer, cloner;
} Sensor;

// For light, repeats its shapes at i * step[0] + j * step[1].
typedef struct {
    uint32_t count[2];
    double step[2][3];
} Cloner;

typedef struct Scene {
    VEC(Shape) shapes; // depth first, so a segment is mostly followed by the one that continues it
    VEC(Material) materials;
    VEC(Mesh) meshes;
    VEC(Texture) textures;
    VEC(Spectrum) spectra;
    VEC(Lamp) lamps;
    VEC(Sensor) sensors;
    VEC(Cloner) cloners;
    VEC(char *) labels;
    // Set when the shapes are painted by a field, so that a picture can show the scale.
    struct {
        char *title;
        double low, high;
    } legend;
} Scene;

// Frees everything that the scene points to.
void scene_free(Scene *scene);

// The box around all shapes but planes. Returns false if there are none.
bool scene_bounds(const Scene *scene, double low[3], double high[3]);

// The box around one shape. For a plane or an empty mesh, low is above high.
void shape_bounds(const Scene *scene, const Shape *shape, double low[3], double high[3]);

// The colour of the legend's scale at `share` in [0, 1].
void legend_color(double share, float rgb[3]);

// The global coordinates of a point of the frame.
void placement_point(const Placement *at, const float local[3], double global[3]);

// Negative for a mirrored frame, zero for a flattened one.
double placement_determinant(const Placement *at);

// False if the frame is not finite, as after RO along its own vector. The turtle refuses such a shape.
bool shape_is_placed(const Shape *shape);
