#include "formats/polygons.h"

#include <stdlib.h>
#include <string.h>

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

typedef struct {
    float value[3];
    uint32_t index;
    UT_hash_handle hh;
} Seen;

static void weld(Polygons *polygons, Attribute attribute, const float *values, size_t count,
                 Corner *vertices) {
    size_t width = attribute == UV ? 2 : 3;
    Seen *entries = allocate(count, sizeof *entries), *table = NULL, *found;
    for (size_t vertex = 0; vertex < count; vertex++) {
        Seen *entry = &entries[vertex];
        for (size_t i = 0; i < width; i++) entry->value[i] = values[vertex * width + i] + 0.0F;
        HASH_FIND(hh, table, entry->value, sizeof entry->value, found);
        if (!found) {
            entry->index = polygons->distinct[attribute].count;
            vec_push(&polygons->distinct[attribute], vertex);
            HASH_ADD(hh, table, value, sizeof entry->value, entry);
        }
        vertices[vertex].of[attribute] = (found ? found : entry)->index;
    }
    HASH_CLEAR(hh, table);
    free(entries);
}

static void keep_apart(Polygons *polygons, size_t count, Corner *vertices) {
    for (size_t vertex = 0; vertex < count; vertex++) {
        vertices[vertex] = (Corner){{vertex, vertex, vertex}};
        for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
            vec_push(&polygons->distinct[attribute], vertex);
    }
}

static void add_faces(Polygons *polygons, const Mesh *mesh, const Corner *vertices, bool join_fans) {
    for (size_t first = 0; first < mesh->triangles.count; first += 3) {
        const uint32_t *triangle = mesh->triangles.at + first;
        bool continues = join_fans && first && triangle[0] == triangle[-3] && triangle[1] == triangle[-1];
        for (int i = continues ? 2 : 0; i < 3; i++) vec_push(&polygons->corners, vertices[triangle[i]]);
        if (continues)
            vec_last(&polygons->face_sizes)++;
        else
            vec_push(&polygons->face_sizes, 3);
    }
}

void polygons_of_form(const Export *export, const Form *form, Polygons *polygons) {
    // At unit size, vertices coincide only where they do in every shape of the form.
    Shape shape = *form->example;
    for (int i = 0; i < 3; i++) shape.size[i] = (shape.size[i] > 0) - (shape.size[i] < 0);
    Mesh mesh = {0};
    export_mesh(export, &shape, &mesh);
    Corner *vertices = allocate(form->vertices, sizeof *vertices);
    if (!form->triangles) {
        for (uint32_t vertex = 0; vertex < form->vertices; vertex++) {
            vec_push(&polygons->distinct[POSITION], vertex);
            vec_push(&polygons->corners, (Corner){{vertex}});
        }
        vec_push(&polygons->face_sizes, form->vertices);
    } else if (shape.kind == SHAPE_MESH) {
        keep_apart(polygons, form->vertices, vertices);
    } else {
        weld(polygons, POSITION, mesh.positions.at, form->vertices, vertices);
        weld(polygons, NORMAL, mesh.normals.at, form->vertices, vertices);
        weld(polygons, UV, mesh.uvs.at, form->vertices, vertices);
    }
    add_faces(polygons, &mesh, vertices, shape.kind != SHAPE_MESH);
    free(vertices);
    mesh_free(&mesh);
}

static inline size_t gather(const Polygons *polygons, Attribute attribute, float *values, size_t width) {
    size_t count = polygons->distinct[attribute].count;
    for (size_t i = 0; i < count; i++)
        memmove(values + width * i, values + width * polygons->distinct[attribute].at[i],
                width * sizeof(float));
    return count * width;
}

void polygons_condense(const Polygons *polygons, Mesh *mesh) {
    mesh->positions.count = gather(polygons, POSITION, mesh->positions.at, 3);
    mesh->normals.count = gather(polygons, NORMAL, mesh->normals.at, 3);
    mesh->uvs.count = gather(polygons, UV, mesh->uvs.at, 2);
    mesh->triangles.count = 0;
}

void polygons_free(Polygons *polygons) {
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        vec_free(&polygons->distinct[attribute]);
    vec_free(&polygons->corners);
    vec_free(&polygons->face_sizes);
}
