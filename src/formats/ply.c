// Binary PLY: vertices with normals and colours, triangles, and edges for lines.
#include "formats/export.h"

#include <inttypes.h>
#include <string.h>

enum { VERTICES, FACES, EDGES };

typedef struct {
    float position[3], normal[3];
    uint8_t rgba[4];
} Vertex;

typedef struct __attribute__((packed)) {
    uint8_t count;
    int32_t corners[3];
} Face;

typedef struct {
    Export export;
    Pieces pieces;
    int element; // the one that is being written
} Ply;

static void add_vertices(const Export *export, const Shape *shape, const Mesh *mesh, Text *out) {
    Tint material = export_tint(export, &export->scene->materials.at[shape->material]);
    size_t count = mesh->positions.count / 3;
    vec_reserve(out, count * sizeof(Vertex));
    Vertex vertex = {.normal = {0, 0, 1}, .rgba[3] = color_byte(material.alpha)};
    for (size_t i = 0; i < count; i++, out->count += sizeof vertex) {
        memcpy(vertex.position, mesh->positions.at + 3 * i, sizeof vertex.position);
        if (mesh->normals.count) memcpy(vertex.normal, mesh->normals.at + 3 * i, sizeof vertex.normal);
        if (i == 0 || mesh->colors.count) {
            Tint tint = vertex_tint(mesh, i, material);
            for (int channel = 0; channel < 3; channel++)
                vertex.rgba[channel] = color_byte(tint.rgb[channel]);
        }
        memcpy(out->at + out->count, &vertex, sizeof vertex);
    }
}

static void add_faces(const Mesh *mesh, uint32_t first_vertex, Text *out) {
    vec_reserve(out, mesh->triangles.count / 3 * sizeof(Face));
    for (size_t first = 0; first < mesh->triangles.count; first += 3, out->count += sizeof(Face)) {
        Face *face = (Face *)(out->at + out->count);
        face->count = 3;
        for (int i = 0; i < 3; i++) face->corners[i] = first_vertex + mesh->triangles.at[first + i];
    }
}

static void write_element(void *context, size_t index, Mesh *mesh, Text *out) {
    const Ply *ply = context;
    const Piece *piece = &ply->pieces.list.at[index];
    uint32_t vertex = piece->before[VERTICES];
    for (size_t i = piece->first; i < piece->end; i++) {
        const Shape *shape = &ply->export.scene->shapes.at[i];
        if (ply->element == EDGES && shape->kind != SHAPE_LINE) {
            vertex += form_of(&ply->export, shape)->vertices;
            continue;
        }
        export_mesh(&ply->export, shape, mesh);
        uint32_t count = mesh->positions.count / 3;
        // Faces need only the order of their corners.
        if (ply->element == FACES) mesh->positions.count = mesh->normals.count = 0;
        mesh_place(mesh, &shape->at, (double[3]){0});
        if (ply->element == VERTICES) add_vertices(&ply->export, shape, mesh, out);
        if (ply->element == FACES) add_faces(mesh, vertex, out);
        if (ply->element == EDGES && count) text_append(out, (char *)(uint32_t[]){vertex, vertex + 1}, 8);
        vertex += count;
    }
}

static void write_header(Ply *ply) {
    const uint64_t *total = ply->pieces.total;
    Text header = {0};
    text_format(&header,
                "ply\nformat binary_little_endian 1.0\ncomment Xylem, z up\n"
                "element vertex %" PRIu64 "\nproperty float x\nproperty float y\nproperty float z\n"
                "property float nx\nproperty float ny\nproperty float nz\n"
                "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n"
                "element face %" PRIu64 "\nproperty list uchar int vertex_indices\n",
                total[VERTICES], total[FACES]);
    if (total[EDGES])
        text_format(&header, "element edge %" PRIu64 "\nproperty int vertex1\nproperty int vertex2\n",
                    total[EDGES]);
    text_add(&header, "end_header\n");
    outfile_drain(&ply->export.file, &header);
    vec_free(&header);
}

bool write_ply(const Scene *scene, const ExportOptions *options, const char *path, Text *error) {
    Ply ply = {0};
    if (!export_begin(&ply.export, scene, options, path, error)) return false;
    vec_each (shape, &scene->shapes) {
        const Form *form = form_of(&ply.export, shape);
        pieces_add(&ply.pieces, form->vertices, form->triangles, shape->kind == SHAPE_LINE && form->vertices);
    }
    bool fits = ply.pieces.total[VERTICES] <= INT32_MAX ||
                refuse(error, "cannot write %s: a .ply file holds at most %d vertices; use fewer --sides",
                       path, INT32_MAX);
    if (fits) write_header(&ply);
    for (ply.element = VERTICES; fits && ply.element <= EDGES; ply.element++)
        if (ply.pieces.total[ply.element])
            export_pieces(&ply.export, ply.pieces.list.count, write_element, &ply);
    vec_free(&ply.pieces.list);
    return export_end(&ply.export, fits, error);
}
