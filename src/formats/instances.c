#include "formats/instances.h"

#include <math.h>
#include <stdlib.h>

#include "formats/export.h"
#include "formats/node_text.h"
#include "turtle/frame.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

// A frustum's thinner end is rounded to a 64th of its thicker one, so that few meshes serve all.
enum { TAPER_LEVELS = 64, OPACITY_LEVELS = 32, MAX_TEXTURE_SIDE = 512, MAX_LABELS = 200, LEGEND_STOPS = 9 };

typedef struct {
    float left[3], up[3], head[3], origin[3];
    uint8_t color[4];
    uint32_t node;
} Instance;

typedef struct {
    uint32_t mesh, texture;
    uint8_t kind, flags, base, top;
    uint32_t opacity;
} BatchKey;

typedef struct {
    BatchKey key;
    VEC(Instance) instances;
    UT_hash_handle hh;
} Batch;

typedef struct {
    const Vm *vm;
    size_t most_shapes;
    const Scene *scene;
    double low[3], high[3], extent;
    Batch *batches;
    Text json, data;
} Packer;

static BatchKey key_of(const Scene *scene, const Shape *shape) {
    const Material *material = &scene->materials.at[shape->material];
    BatchKey key = {shape->kind == SHAPE_MESH ? shape->detail : 0, material->texture, shape->kind,
                    .opacity = lroundf(material_opacity(material) * OPACITY_LEVELS)};
    if (shape->kind != SHAPE_FRUSTUM) return key;
    float base = fabsf(shape->size[1]), top = fabsf(shape->size[2]);
    key.flags = shape->flags & (SHAPE_BASE_OPEN | SHAPE_TOP_OPEN);
    key.base = base < top ? lroundf(base / top * TAPER_LEVELS) : TAPER_LEVELS;
    key.top = top < base ? lroundf(top / base * TAPER_LEVELS) : TAPER_LEVELS;
    return key;
}

// What stretches the unit mesh along left, up and head.
static Vector scale_of(const Packer *packer, const Shape *shape) {
    const float *size = shape->size;
    double radius = fmaxf(fabsf(size[1]), fabsf(size[2])), reach = 4 * packer->extent;
    switch (shape->kind) {
    case SHAPE_FRUSTUM: return (Vector){radius, radius, size[0]};
    case SHAPE_SPHERE: return (Vector){size[0], size[0], size[0]};
    case SHAPE_BOX: return (Vector){size[1], size[2], size[0]};
    case SHAPE_PARALLELOGRAM: return (Vector){size[1], size[1], size[0]};
    case SHAPE_PLANE: return (Vector){reach, reach, reach};
    default: return (Vector){1, 1, 1};
    }
}

static Instance instance_of(const Packer *packer, const Shape *shape) {
    const Placement *at = &shape->at;
    const Material *material = &packer->scene->materials.at[shape->material];
    Vector scale = scale_of(packer, shape);
    // A mirrored instance would be lit from within. The unit meshes are symmetric, so it can be turned back.
    if (shape->kind != SHAPE_MESH && placement_determinant(at) * scale.x * scale.y * scale.z < 0)
        scale.x = -scale.x;
    bool is_tinted = !material->texture &&
                     !(shape->kind == SHAPE_MESH && packer->scene->meshes.at[shape->detail].colors.count);
    double end[3];
    if (shape->kind == SHAPE_LINE) placement_point(at, shape->size, end);
    Instance instance = {.node = shape->node};
    for (int i = 0; i < 3; i++) {
        instance.left[i] = at->left[i] * scale.x;
        instance.up[i] = at->up[i] * scale.y;
        instance.head[i] = shape->kind == SHAPE_LINE ? end[i] - at->origin[i] : at->head[i] * scale.z;
        instance.origin[i] = at->origin[i];
        instance.color[i] = is_tinted ? color_byte(material->diffuse.rgb[i]) : 255;
    }
    return instance;
}

static void add_shape(Packer *packer, const Shape *shape) {
    if (shape->kind == SHAPE_LABEL || (shape->kind == SHAPE_FRUSTUM && shape->size[0] == 0)) return;
    BatchKey key = key_of(packer->scene, shape);
    Batch *batch;
    HASH_FIND(hh, packer->batches, &key, sizeof key, batch);
    if (!batch) {
        batch = allocate(1, sizeof *batch);
        batch->key = key;
        HASH_ADD(hh, packer->batches, key, sizeof key, batch);
    }
    vec_push(&batch->instances, instance_of(packer, shape));
}

static bool is_node_first(const Scene *scene, const Shape *shape) {
    return shape == scene->shapes.at || shape[-1].node != shape->node;
}

// Too many shapes are thinned evenly. Each node's first shape goes last, so a shoot outlives its needles.
static void add_shapes(Packer *packer) {
    const Scene *scene = packer->scene;
    size_t present[2] = {0}, wanted[2], credit[2] = {0};
    vec_each (shape, &scene->shapes) present[is_node_first(scene, shape)]++;
    wanted[1] = present[1] < packer->most_shapes ? present[1] : packer->most_shapes;
    wanted[0] = packer->most_shapes - wanted[1];
    vec_each (shape, &scene->shapes) {
        bool rank = is_node_first(scene, shape);
        if ((credit[rank] += wanted[rank]) < present[rank]) continue;
        credit[rank] -= present[rank];
        add_shape(packer, shape);
    }
}

// Every span is a multiple of 4 bytes long.
static void add_span(Packer *packer, const char *name, const void *bytes, size_t size) {
    text_format(&packer->json, ",\"%s\":[%zu,%zu]", name, packer->data.count, size);
    if (size) text_append(&packer->data, bytes, size);
}

#define add_vec(packer, name, vec) add_span(packer, name, (vec).at, (vec).count * sizeof *(vec).at)

static void start_item(Text *json) { text_add(json, vec_last(json) == '[' ? "{" : ",{"); }

static int sides_for(size_t shapes) { return shapes < 50 ? 48 : shapes < 1000 ? 20 : shapes < 20000 ? 8 : 5; }

static void write_batch(Packer *packer, const Batch *batch, Mesh *mesh) {
    static const char *const kinds[] = {"frustum", "sphere", "box",  "parallelogram",
                                        "plane",   "mesh",   "line", "point"};
    BatchKey key = batch->key;
    Shape unit = {{{0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1, 1, 1}, .detail = key.mesh, key.kind, key.flags};
    if (key.kind == SHAPE_FRUSTUM)
        unit.size[1] = (float)key.base / TAPER_LEVELS, unit.size[2] = (float)key.top / TAPER_LEVELS;
    mesh_of_shape(packer->scene, &unit, sides_for(packer->most_shapes), 1, mesh);
    start_item(&packer->json);
    text_format(&packer->json, "\"kind\":\"%s\",\"texture\":%u,\"opacity\":", kinds[key.kind], key.texture);
    json_number(&packer->json, (double)key.opacity / OPACITY_LEVELS, KIND_FLOAT);
    add_vec(packer, "positions", mesh->positions);
    add_vec(packer, "normals", mesh->normals);
    add_vec(packer, "uvs", mesh->uvs);
    add_vec(packer, "colors", mesh->colors);
    add_vec(packer, "triangles", mesh->triangles);
    add_vec(packer, "instances", batch->instances);
    text_add(&packer->json, "}");
}

static void write_batches(Packer *packer) {
    Mesh mesh = {0};
    Batch *batch = packer->batches;
    HASH_CLEAR(hh, packer->batches);
    text_add(&packer->json, ",\"batches\":[");
    for (Batch *next; batch; batch = next) {
        next = batch->hh.next;
        write_batch(packer, batch, &mesh);
        vec_free(&batch->instances);
        free(batch);
    }
    text_add(&packer->json, "]");
    mesh_free(&mesh);
}

// Bottom row first.
static void write_texture(Packer *packer, const Texture *texture) {
    size_t width = fmin(texture->width, MAX_TEXTURE_SIDE), height = fmin(texture->height, MAX_TEXTURE_SIDE);
    Text texels = {0};
    for (size_t y = height; y--;) {
        const uint8_t *row = texture->rgba + y * texture->height / height * texture->width * 4;
        for (size_t x = 0; x < width; x++)
            text_append(&texels, (const char *)row + x * texture->width / width * 4, 4);
    }
    start_item(&packer->json);
    text_format(&packer->json, "\"width\":%zu,\"height\":%zu", width, height);
    add_vec(packer, "texels", texels);
    text_add(&packer->json, "}");
    vec_free(&texels);
}

static void write_point(Text *json, const char *name, const double point[3]) {
    text_format(json, ",\"%s\":", name);
    for (int i = 0; i < 3; i++) text_add(json, i ? "," : "["), json_number(json, point[i], KIND_FLOAT);
    text_add(json, "]");
}

static void write_labels(Packer *packer) {
    text_add(&packer->json, ",\"labels\":[");
    vec_each (shape, &packer->scene->shapes) {
        if (shape->kind != SHAPE_LABEL || shape->detail >= MAX_LABELS) continue;
        start_item(&packer->json);
        text_add(&packer->json, "\"text\":");
        text_json(&packer->json, packer->scene->labels.at[shape->detail]);
        write_point(&packer->json, "position", shape->at.origin);
        text_add(&packer->json, "}");
    }
    text_add(&packer->json, "]");
}

// The fields that could colour the shapes; one that several classes have comes several times.
static void write_fields(Packer *packer) {
    Map listed = {0};
    text_add(&packer->json, ",\"fields\":[");
    vec_each (shape, &packer->scene->shapes) {
        const Class *class = class_of(packer->vm, shape->node);
        if (map_get(&listed, class->id)) continue;
        map_put(&listed, class->id, 1);
        for (uint32_t i = 0; i < class->field_count; i++)
            if (!class->fields[i].is_private && class->fields[i].kind != KIND_REF)
                text_format(&packer->json, "%s\"%s\"", vec_last(&packer->json) == '[' ? "" : ",",
                            class->fields[i].name);
    }
    text_add(&packer->json, "]");
    map_free(&listed);
}

static void write_legend(Packer *packer) {
    const Scene *scene = packer->scene;
    Text *json = &packer->json;
    if (!scene->legend.title) return;
    text_add(json, ",\"legend\":{\"title\":");
    text_json(json, scene->legend.title);
    text_add(json, ",\"low\":"), json_number(json, scene->legend.low, KIND_FLOAT);
    text_add(json, ",\"high\":"), json_number(json, scene->legend.high, KIND_FLOAT);
    text_add(json, ",\"colors\":[");
    for (int i = 0; i < LEGEND_STOPS; i++) {
        float rgb[3];
        legend_color((double)i / (LEGEND_STOPS - 1), rgb);
        text_format(json, "%s\"#%06x\"", i ? "," : "", hex_color(rgb, 1));
    }
    text_add(json, "]}");
}

static void write_scene(Packer *packer) {
    const Scene *scene = packer->scene;
    text_format(&packer->json, "{\"shapes\":%zu", scene->shapes.count);
    if (!scene_bounds(scene, packer->low, packer->high))
        for (int i = 0; i < 3; i++) packer->low[i] = packer->high[i] = 0;
    for (int i = 0; i < 3; i++) packer->extent = hypot(packer->extent, packer->high[i] - packer->low[i]);
    if (packer->extent == 0) packer->extent = 1;
    text_format(&packer->json, ",\"shown\":%zu", packer->most_shapes);
    write_point(&packer->json, "low", packer->low);
    write_point(&packer->json, "high", packer->high);
    add_shapes(packer);
    write_batches(packer);
    text_add(&packer->json, ",\"textures\":[");
    vec_each (texture, &scene->textures) write_texture(packer, texture);
    text_add(&packer->json, "]");
    write_labels(packer);
    write_fields(packer);
    write_legend(packer);
    text_add(&packer->json, "}");
}

void pack_instances(const Vm *vm, const Scene *scene, size_t most_shapes, Text *packet) {
    Packer packer = {vm, most_shapes < scene->shapes.count ? most_shapes : scene->shapes.count, scene};
    write_scene(&packer);
    text_packet(packet, &packer.json, &packer.data);
    vec_free(&packer.json);
    vec_free(&packer.data);
}

void text_packet(Text *packet, Text *json, Text *data) {
    while (json->count % 4) text_add(json, " ");
    uint32_t length = json->count;
    text_append(packet, (const char *)&length, sizeof length);
    text_append(packet, json->at, length);
    text_append(packet, data->at, data->count);
}
