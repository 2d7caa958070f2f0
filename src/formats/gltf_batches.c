// Sorts a scene's shapes into the few batches that a viewer can draw quickly.
#include <math.h>

#include "formats/gltf.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

#include "scene/products.h"

enum {
    MOST_SEPARATE_MATERIALS = 256, // beyond this, plain colours move into the vertices
    FEWEST_INSTANCES = 4,
    TAPER_STEPS = 1024, // instances share a prototype if their ratio of radii rounds to the same step
};

// Cosines below this between a frame's axes are rounding and not shear.
static const double SHEAR_TOLERANCE = 1e-5;

VertexLayout vertex_layout(const Batch *batch) {
    VertexLayout layout = {.size = 3 * sizeof(float)};
    if (batch->look.mode == MODE_TRIANGLES) layout.normal = layout.size, layout.size += 3 * sizeof(float);
    if (batch->textured) layout.uv = layout.size, layout.size += 2 * sizeof(float);
    if (batch->look.painted) layout.color = layout.size, layout.size += 4 * sizeof(uint16_t);
    return layout;
}

// The quaternion x, y, z, w that turns the global axes into these.
static void quaternion_of(const double axes[3][3], float quaternion[4]) {
    // The products of the components, times four. The row of the largest component is the most exact.
    double products[4][4];
    products[3][3] = 1 + axes[0][0] + axes[1][1] + axes[2][2];
    int largest = 3;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        products[i][i] = 1 + axes[i][i] - axes[j][j] - axes[k][k];
        products[i][j] = products[j][i] = axes[i][j] + axes[j][i];
        products[i][3] = products[3][i] = axes[j][k] - axes[k][j];
        if (products[i][i] > products[largest][largest]) largest = i;
    }
    const double *row = products[largest];
    double length = sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
    for (int i = 0; i < 4; i++) quaternion[i] = row[i] / length;
}

static float widest_radius(const Shape *frustum) {
    return fmaxf(fabsf(frustum->size[1]), fabsf(frustum->size[2]));
}

static void prototype_scale(const Shape *shape, double scale[3]) {
    const float *size = shape->size;
    scale[0] = scale[1] = scale[2] = 1;
    if (shape->kind == SHAPE_MESH) return;
    scale[2] = fabsf(size[0]);
    if (shape->kind == SHAPE_SPHERE) {
        scale[0] = scale[1] = scale[2];
    } else if (shape->kind == SHAPE_FRUSTUM) {
        scale[0] = scale[1] = widest_radius(shape);
    } else {
        scale[0] = fabsf(size[1]);
        if (shape->kind == SHAPE_BOX) scale[1] = fabsf(size[2]);
    }
}

bool instance_of(const Shape *shape, const double offset[3], Instance *instance) {
    if (shape->kind == SHAPE_PLANE || !(placement_determinant(&shape->at) > 0)) return false;
    const float *frame[] = {shape->at.left, shape->at.up, shape->at.head};
    double scale[3], axes[3][3];
    prototype_scale(shape, scale);
    for (int i = 0; i < 3; i++) {
        double axis[3] = {frame[i][0], frame[i][1], frame[i][2]}, length = sqrt(dot_product(axis, axis));
        for (int j = 0; j < 3; j++) axes[i][j] = axis[j] / length;
        instance->translation[i] = shape->at.origin[i] - offset[i];
        instance->scale[i] = scale[i] * length;
        if (!isnormal(instance->scale[i])) return false;
    }
    for (int i = 0; i < 3; i++)
        if (fabs(dot_product(axes[i], axes[(i + 1) % 3])) > SHEAR_TOLERANCE) return false;
    quaternion_of(axes, instance->rotation);
    return true;
}

static Shape prototype_of(const Shape *example, const Look *look) {
    Shape prototype = *example;
    prototype.at = (Placement){.left = {1, 0, 0}, .up = {0, 1, 0}, .head = {0, 0, 1}};
    for (int i = 0; i < 3; i++) prototype.size[i] = (example->size[i] > 0) - (example->size[i] < 0);
    for (int i = 0; example->kind == SHAPE_FRUSTUM && i < 2; i++)
        prototype.size[i + 1] = (float)look->radii[i] / TAPER_STEPS;
    return prototype;
}

static Look plain_look(const Scene *scene, const Shape *shape, Side side) {
    uint32_t index = side == BACK_SIDE ? scene->materials.at[shape->material].back - 1 : shape->material;
    Mode mode = shape->kind == SHAPE_POINT  ? MODE_POINTS
                : shape->kind == SHAPE_LINE ? MODE_LINES
                                            : MODE_TRIANGLES;
    bool painted = shape->kind == SHAPE_MESH && scene->meshes.at[shape->detail].colors.count;
    return (Look){index, mode, side, painted};
}

static Look stored_look(const Scene *scene, const Shape *shape, Side side) {
    Look look = plain_look(scene, shape, side);
    const Material *material = &scene->materials.at[look.material];
    if (scene->materials.count > MOST_SEPARATE_MATERIALS && material->kind == MATERIAL_RGBA &&
        !material->texture && side == BOTH_SIDES) {
        look.material = material_opacity(material) < 1 ? PAINTED_TRANSLUCENT : PAINTED_OPAQUE;
        look.painted = true;
    }
    return look;
}

static bool instanced_look(const Scene *scene, const Shape *shape, Side side, Look *look) {
    *look = plain_look(scene, shape, side);
    if (look->mode != MODE_TRIANGLES || !instance_of(shape, shape->at.origin, &(Instance){0})) return false;
    look->form = form_index(shape);
    for (int i = 0; shape->kind == SHAPE_FRUSTUM && i < 2; i++)
        look->radii[i] = lroundf(fabsf(shape->size[i + 1]) / widest_radius(shape) * TAPER_STEPS);
    return true;
}

typedef struct {
    Look look;
    size_t candidates; // shapes that could be instances of it
    size_t batch;      // 1 + index, or 0
    UT_hash_handle hh;
} Entry;

typedef struct {
    Gltf *gltf;
    bool instancing;
    Entry *table, *latest;
    Arena arena;
} Sorter;

static Entry *entry_of(Sorter *sorter, Look look) {
    Entry *entry = sorter->latest;
    if (!entry || memcmp(&entry->look, &look, sizeof look) != 0)
        HASH_FIND(hh, sorter->table, &look, sizeof look, entry);
    if (!entry) {
        entry = arena_new(&sorter->arena, Entry);
        entry->look = look;
        HASH_ADD(hh, sorter->table, look, sizeof look, entry);
    }
    return sorter->latest = entry;
}

static void count_candidate(Sorter *sorter, const Shape *shape, Side side) {
    Look look;
    if (instanced_look(sorter->gltf->export.scene, shape, side, &look)) entry_of(sorter, look)->candidates++;
}

static void store(const Export *export, Batch *batch, const Shape *shape) {
    const Form *form = form_of(export, shape);
    pieces_add(&batch->pieces, form->vertices, 3 * (uint64_t)form->triangles, 0);
}

static Batch new_batch(const Export *export, const Shape *first, Look look) {
    Batch batch = {look};
    batch.textured =
        look.mode == MODE_TRIANGLES && !look.painted && export->scene->materials.at[look.material].texture;
    if (!is_instanced(&batch)) return batch;
    // A radius that rounds to nothing makes a cone, which may be a form that the scene lacks.
    batch.prototype = prototype_of(first, &look);
    Mesh mesh = {0};
    export_mesh(export, &batch.prototype, &mesh);
    pieces_add(&batch.pieces, mesh.positions.count / 3, mesh.triangles.count, 0);
    mesh_free(&mesh);
    return batch;
}

static void add_to_batch(Sorter *sorter, const Shape *shape, Side side) {
    Gltf *gltf = sorter->gltf;
    const Scene *scene = gltf->export.scene;
    Look look;
    if (!sorter->instancing || !instanced_look(scene, shape, side, &look) ||
        entry_of(sorter, look)->candidates < FEWEST_INSTANCES)
        look = stored_look(scene, shape, side);
    Entry *entry = entry_of(sorter, look);
    if (!entry->batch) {
        vec_push(&gltf->batches, new_batch(&gltf->export, shape, look));
        entry->batch = gltf->batches.count;
    }
    Batch *batch = &gltf->batches.at[entry->batch - 1];
    vec_push(&batch->shapes, shape - scene->shapes.at);
    if (!is_instanced(batch)) store(&gltf->export, batch, shape);
}

static void each_side(Sorter *sorter, void (*visit)(Sorter *, const Shape *, Side)) {
    const Export *export = &sorter->gltf->export;
    vec_each (shape, &export->scene->shapes) {
        const Form *form = form_of(export, shape);
        if (!form->vertices) continue;
        bool two_faced = form->triangles && export->scene->materials.at[shape->material].back;
        visit(sorter, shape, two_faced ? FRONT_SIDE : BOTH_SIDES);
        if (two_faced) visit(sorter, shape, BACK_SIDE);
    }
}

void gltf_make_batches(Gltf *gltf, bool instancing) {
    Sorter sorter = {gltf, instancing};
    if (instancing) each_side(&sorter, count_candidate);
    each_side(&sorter, add_to_batch);
    HASH_CLEAR(hh, sorter.table);
    arena_free(&sorter.arena);
}
