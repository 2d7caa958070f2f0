// Binary glTF 2.0: the container, and the data that its JSON describes.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/gltf.h"
#include "scene/png.h"

enum { FILE_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

typedef struct {
    float low[3], high[3];
} Box;

// One pass over one batch.
typedef struct {
    const Gltf *gltf;
    const Batch *batch;
    Box *boxes; // for each piece
} Pass;

static const Shape *stored_shape(const Pass *pass, size_t index) {
    const Batch *batch = pass->batch;
    return is_instanced(batch) ? &batch->prototype
                               : &pass->gltf->export.scene->shapes.at[batch->shapes.at[index]];
}

static void place(const Pass *pass, const Shape *shape, Mesh *mesh) {
    if (!is_instanced(pass->batch)) mesh_place(mesh, &shape->at, pass->gltf->offset);
}

static Box empty_box(void) {
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void widen(Box *box, const float point[3]) {
    for (int i = 0; i < 3; i++) {
        box->low[i] = point[i] < box->low[i] ? point[i] : box->low[i];
        box->high[i] = point[i] > box->high[i] ? point[i] : box->high[i];
    }
}

static void measure_piece(void *context, size_t index, Mesh *mesh, Text *out) {
    (void)out;
    const Pass *pass = context;
    const Piece *piece = &pass->batch->pieces.list.at[index];
    Box box = empty_box();
    for (size_t i = piece->first; i < piece->end; i++) {
        const Shape *shape = stored_shape(pass, i);
        export_mesh(&pass->gltf->export, shape, mesh);
        mesh->normals.count = 0;
        place(pass, shape, mesh);
        for (size_t first = 0; first < mesh->positions.count; first += 3)
            widen(&box, mesh->positions.at + first);
    }
    pass->boxes[index] = box;
}

// The JSON comes first in the file and must give the exact bounds, so the positions are made twice.
static void measure(Gltf *gltf, Batch *batch) {
    size_t count = batch->pieces.list.count;
    Pass pass = {gltf, batch, allocate(count, sizeof(Box))};
    export_pieces(&gltf->export, count, measure_piece, &pass);
    Box box = empty_box();
    for (size_t i = 0; i < count; i++) {
        widen(&box, pass.boxes[i].low);
        widen(&box, pass.boxes[i].high);
    }
    memcpy(batch->low, box.low, sizeof box.low);
    memcpy(batch->high, box.high, sizeof box.high);
    free(pass.boxes);
}

static void encode_color(Tint tint, uint16_t color[4]) {
    for (int i = 0; i < 4; i++)
        color[i] = lroundf(UINT16_MAX * (i < 3 ? linear_from_srgb(tint.rgb[i]) : tint.alpha));
}

static void add_vertices(const Pass *pass, const Shape *shape, const Mesh *mesh, Text *out) {
    const Export *export = &pass->gltf->export;
    const Look *look = &pass->batch->look;
    VertexLayout layout = vertex_layout(pass->batch);
    Tint tint = export_tint(
        export,
        &export->scene->materials.at[look->material < 0 ? shape->material : (uint32_t)look->material]);
    float facing = look->side == BACK_SIDE ? -1 : 1;
    uint16_t color[4];
    size_t count = mesh->positions.count / 3;
    vec_reserve(out, count * layout.size);
    for (size_t i = 0; i < count; i++, out->count += layout.size) {
        char *vertex = out->at + out->count;
        memcpy(vertex, mesh->positions.at + 3 * i, 3 * sizeof(float));
        for (int axis = 0; layout.normal && axis < 3; axis++)
            ((float *)(vertex + layout.normal))[axis] = facing * mesh->normals.at[3 * i + axis];
        if (layout.uv) {
            // glTF counts v from the top of the picture.
            float uv[2] = {mesh->uvs.at[2 * i], 1 - mesh->uvs.at[2 * i + 1]};
            memcpy(vertex + layout.uv, isfinite(uv[0] + uv[1]) ? uv : (float[2]){0}, sizeof uv);
        }
        if (layout.color) {
            if (i == 0 || mesh->colors.count) encode_color(vertex_tint(mesh, i, tint), color);
            memcpy(vertex + layout.color, color, sizeof color);
        }
    }
}

static void write_vertices(void *context, size_t index, Mesh *mesh, Text *out) {
    const Pass *pass = context;
    const Piece *piece = &pass->batch->pieces.list.at[index];
    for (size_t i = piece->first; i < piece->end; i++) {
        const Shape *shape = stored_shape(pass, i);
        export_mesh(&pass->gltf->export, shape, mesh);
        place(pass, shape, mesh);
        add_vertices(pass, shape, mesh, out);
    }
}

static void write_indices(void *context, size_t index, Mesh *mesh, Text *out) {
    const Pass *pass = context;
    const Piece *piece = &pass->batch->pieces.list.at[index];
    uint32_t vertex = piece->before[STORED_VERTICES];
    size_t form = FORM_NOTHING;
    for (size_t i = piece->first; i < piece->end; i++) {
        const Shape *shape = stored_shape(pass, i);
        if (form_index(shape) != form) export_mesh(&pass->gltf->export, shape, mesh);
        form = form_index(shape);
        bool turned = (placement_determinant(&shape->at) < 0) != (pass->batch->look.side == BACK_SIDE);
        vec_reserve(out, mesh->triangles.count * sizeof(uint32_t));
        uint32_t *indices = (uint32_t *)(out->at + out->count);
        for (size_t first = 0; first < mesh->triangles.count; first += 3) {
            const uint32_t *corners = mesh->triangles.at + first;
            indices[first] = vertex + corners[0];
            indices[first + 1] = vertex + corners[1 + turned];
            indices[first + 2] = vertex + corners[2 - turned];
        }
        out->count += mesh->triangles.count * sizeof(uint32_t);
        vertex += mesh->positions.count / 3;
    }
}

static void write_instances(Gltf *gltf, const Batch *batch, size_t part, size_t size) {
    vec_each (index, &batch->shapes) {
        Instance instance;
        instance_of(&gltf->export.scene->shapes.at[*index], gltf->offset, &instance);
        outfile_write(&gltf->export.file, (char *)&instance + part, size);
    }
}

static void write_batch(Gltf *gltf, const Batch *batch) {
    Pass pass = {gltf, batch};
    export_pieces(&gltf->export, batch->pieces.list.count, write_vertices, &pass);
    if (batch->look.mode == MODE_TRIANGLES)
        export_pieces(&gltf->export, batch->pieces.list.count, write_indices, &pass);
    if (!is_instanced(batch)) return;
    write_instances(gltf, batch, offsetof(Instance, translation), 3 * sizeof(float));
    write_instances(gltf, batch, offsetof(Instance, rotation), 4 * sizeof(float));
    write_instances(gltf, batch, offsetof(Instance, scale), 3 * sizeof(float));
}

static void write_tagged(OutFile *file, uint32_t number, const char tag[4]) {
    outfile_write(file, &number, sizeof number);
    outfile_write(file, tag, 4);
}

// Makes the JSON, and returns the size of the whole file.
static uint64_t lay_out(const Gltf *gltf, Text *json, uint64_t *binary_size) {
    json->count = 0;
    *binary_size = gltf_describe(gltf, json);
    while (json->count % 4) text_add(json, " ");
    return FILE_HEADER_SIZE + CHUNK_HEADER_SIZE + json->count +
           (*binary_size ? CHUNK_HEADER_SIZE + *binary_size : 0);
}

static bool write_container(Gltf *gltf, Text *json, bool instancing, Text *error) {
    // The first layout lacks only the bounds. It refuses a scene that is far too large before any is made.
    uint64_t binary_size, size = lay_out(gltf, json, &binary_size);
    if (size <= UINT32_MAX) {
        vec_each (batch, &gltf->batches) measure(gltf, batch);
        size = lay_out(gltf, json, &binary_size);
    }
    OutFile *file = &gltf->export.file;
    if (size > UINT32_MAX)
        return refuse(
            error, "cannot write %s: it would take %.1f GB, and a .glb file holds 4 GB; use %sfewer --sides",
            file->path, size / 0x1p30, instancing ? "" : "--instancing or ");
    outfile_write(file, "glTF", 4);
    outfile_write(file, (uint32_t[]){2, size}, 2 * sizeof(uint32_t));
    write_tagged(file, json->count, "JSON");
    outfile_drain(file, json);
    if (binary_size) write_tagged(file, binary_size, "BIN");
    vec_each (batch, &gltf->batches) write_batch(gltf, batch);
    for (size_t i = 0; i < gltf->export.scene->textures.count; i++) {
        while (gltf->images[i].count % 4) vec_push(&gltf->images[i], 0);
        outfile_drain(file, &gltf->images[i]);
    }
    return true;
}

// Floats are too coarse for a model that lies far from the origin for its size.
static void choose_offset(Gltf *gltf) {
    const Export *export = &gltf->export;
    for (int i = 0; i < 3; i++) {
        double middle = (export->low[i] + export->high[i]) / 2;
        if (fabs(middle) > 4 * export->extent) gltf->offset[i] = middle;
    }
}

static void encode_images(Gltf *gltf) {
    const Scene *scene = gltf->export.scene;
    gltf->images = allocate(scene->textures.count, sizeof(Text));
    vec_each (batch, &gltf->batches) {
        if (!batch->textured) continue;
        size_t texture = scene->materials.at[batch->look.material].texture - 1;
        if (!gltf->images[texture].count) encode_png(&scene->textures.at[texture], &gltf->images[texture]);
    }
}

bool write_glb(const Scene *scene, const ExportOptions *options, const char *path, Text *error) {
    Gltf gltf = {0};
    if (!export_begin(&gltf.export, scene, options, path, error)) return false;
    choose_offset(&gltf);
    gltf_make_batches(&gltf, options->instancing);
    encode_images(&gltf);
    Text json = {0};
    bool done = write_container(&gltf, &json, options->instancing, error);
    vec_free(&json);
    vec_each (batch, &gltf.batches) {
        vec_free(&batch->shapes);
        vec_free(&batch->pieces.list);
    }
    vec_free(&gltf.batches);
    for (size_t i = 0; i < scene->textures.count; i++) vec_free(&gltf.images[i]);
    free(gltf.images);
    return export_end(&gltf.export, done, error);
}
