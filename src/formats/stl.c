// Binary STL: bare triangles, for printing and for solvers.
#include "formats/export.h"

#include <string.h>

typedef struct __attribute__((packed)) {
    float normal[3], corners[3][3];
    uint16_t attributes;
} Facet;

typedef struct {
    Export export;
    Pieces pieces;
} Stl;

static void write_facets(void *context, size_t index, Mesh *mesh, Text *out) {
    const Stl *stl = context;
    const Piece *piece = &stl->pieces.list.at[index];
    for (size_t i = piece->first; i < piece->end; i++) {
        const Shape *shape = &stl->export.scene->shapes.at[i];
        export_mesh(&stl->export, shape, mesh);
        mesh->normals.count = 0;
        mesh_place(mesh, &shape->at, (double[3]){0});
        vec_reserve(out, mesh->triangles.count / 3 * sizeof(Facet));
        for (size_t first = 0; first < mesh->triangles.count; first += 3, out->count += sizeof(Facet)) {
            const uint32_t *corners = mesh->triangles.at + first;
            Facet *facet = (Facet *)(out->at + out->count);
            float normal[3];
            mesh_face_normal(mesh, corners, normal);
            memcpy(facet->normal, normal, sizeof normal);
            for (int corner = 0; corner < 3; corner++)
                memcpy(facet->corners[corner], mesh->positions.at + 3 * (size_t)corners[corner],
                       sizeof normal);
            facet->attributes = 0;
        }
    }
}

bool write_stl(const Scene *scene, const ExportOptions *options, const char *path, Text *error) {
    Stl stl = {0};
    if (!export_begin(&stl.export, scene, options, path, error)) return false;
    vec_each (shape, &scene->shapes) pieces_add(&stl.pieces, form_of(&stl.export, shape)->triangles, 0, 0);
    bool fits = stl.pieces.total[0] <= UINT32_MAX ||
                refuse(error, "cannot write %s: an .stl file holds at most %u triangles; use fewer --sides",
                       path, UINT32_MAX);
    if (fits) {
        struct {
            char title[80];
            uint32_t triangles;
        } header = {"Xylem, z up", stl.pieces.total[0]};
        outfile_write(&stl.export.file, &header, sizeof header);
        export_pieces(&stl.export, stl.pieces.list.count, write_facets, &stl);
    }
    vec_free(&stl.pieces.list);
    return export_end(&stl.export, fits, error);
}
