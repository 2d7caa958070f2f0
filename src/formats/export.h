// What the writers of meshes share: the size of each shape's mesh, known before it is made, and a
// way to write a long list of shapes on several threads in little memory.
#pragma once

#include "base/outfile.h"
#include "formats/scene_formats.h"
#include "scene/mesh.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary formats are written from memory");

// Shapes of one form have meshes that differ only in where the vertices lie. Each of the scene's own
// meshes is a form, from FIRST_MESH_FORM on.
enum { FORM_NOTHING, FIRST_MESH_FORM = 1 + (SHAPE_LABEL + 1) * 4 * 27 };

typedef struct {
    const Shape *example; // null if the scene has no such shape
    uint32_t vertices, triangles;
} Form;

typedef struct {
    float rgb[3], alpha;
} Tint;

typedef struct {
    const Scene *scene;
    int sides, threads;
    double low[3], high[3], extent; // the scene's box and its diagonal
    Form *forms;
    size_t form_count;
    Tint *texture_means;
    OutFile file;
} Export;

// Opens the file. After success, end with export_end.
bool export_begin(Export *export, const Scene *scene, const ExportOptions *options, const char *path,
                  Text *error);

// Commits the file if `succeeded`, else discards it. Returns whether the file is in place.
bool export_end(Export *export, bool succeeded, Text *error);

size_t form_index(const Shape *shape);

static inline const Form *form_of(const Export *export, const Shape *shape) {
    return &export->forms[form_index(shape)];
}

// The shape's mesh in its own frame. A line has two vertices and a point has one, with no normals.
void export_mesh(const Export *export, const Shape *shape, Mesh *mesh);

// How much of the light a surface stops, whatever its texture.
float material_opacity(const Material *material);

// One colour within [0, 1] for the whole material: of a texture, the mean of what it does not cut out.
Tint export_tint(const Export *export, const Material *material);

// The colour of a vertex of a shape's mesh.
Tint vertex_tint(const Mesh *mesh, size_t vertex, Tint material);

// NaN becomes 0.
static inline float within_unit(float value) { return value > 0 ? (value < 1 ? value : 1) : 0; }

static inline uint8_t color_byte(float channel) { return (uint8_t)(within_unit(channel) * 255 + 0.5F); }

// 0xRRGGBB, darkened by a `shade` below 1.
static inline uint32_t hex_color(const float rgb[3], float shade) {
    return color_byte(rgb[0] * shade) << 16 | color_byte(rgb[1] * shade) << 8 | color_byte(rgb[2] * shade);
}

// A stretch of a list of shapes, small enough to stay in the cache while it is formatted.
typedef struct {
    size_t first, end;
    uint64_t before[3]; // the sums of a format's own counts over all earlier pieces
} Piece;

typedef struct {
    VEC(Piece) list;
    uint64_t total[3];
} Pieces;

// Appends the next shape, by what it adds to the counts. The first count is a measure of its work.
// Each piece but the last ends with a shape whose first count is not zero.
void pieces_add(Pieces *pieces, uint64_t first_count, uint64_t second_count, uint64_t third_count);

// `mesh` is scratch space. The bytes are appended to `out`.
typedef void PieceWriter(void *context, size_t piece, Mesh *mesh, Text *out);

// Formats the pieces on all threads, and writes them in order.
void export_pieces(Export *export, size_t count, PieceWriter *writer, void *context);
