#include <stdio.h>
#include <stdlib.h>

#include "base/guard.h"
#include "base/parallel.h"
#include "light/solid.h"
#include "light/stage_parts.h"

// Fewer shapes are built faster than Embree's threads start.
enum { SHAPES_PER_THREAD = 10000 };
// Embree takes no coordinate much beyond this.
static const double FARTHEST = 1e17;

bool is_on_stage(const Shape *shape, const StageOptions *options) {
    if (options->hidden_layers >> (shape->layer & 15) & 1 || !shape_is_placed(shape)) return false;
    if (shape->kind == SHAPE_PARALLELOGRAM) return shape->size[0] != 0 && shape->size[1] != 0;
    return shape->kind == SHAPE_PLANE || shape->kind == SHAPE_MESH || is_solid(shape, options->hairline);
}

static Group *group_of(const Stage *stage, const Shape *shape) {
    return &stage->groups.at[stage->options.cloning == CLONES_NONE ? 0 : shape->cloner];
}

static void sort_shapes(Stage *stage) {
    const Scene *scene = stage->scene;
    for (size_t i = 0; i <= scene->cloners.count; i++)
        vec_push(&stage->groups, (Group){.stage = stage, .box = empty_box(), .copies = 1});
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.at[i];
        if (!is_on_stage(shape, &stage->options)) continue;
        if (shape->kind == SHAPE_PLANE) {
            vec_push(&stage->planes, i);
            continue;
        }
        Box box = solid_box(scene, shape, stage->options.hairline);
        if (!(norm(box.low) + norm(box.high) < FARTHEST)) continue;
        Group *group = group_of(stage, shape);
        group->box = box_union(group->box, box);
        if (shape->kind == SHAPE_PARALLELOGRAM)
            vec_push(&group->leaves, i);
        else if (shape->kind == SHAPE_MESH)
            vec_push(&group->meshes, i);
        else
            vec_push(&group->solids, i);
    }
}

static void check_copies(double count) {
    if (!(count <= MAX_COPIES))
        fail("the cloners and periodic borders make more than %d copies: use fewer clones or a larger tile",
             MAX_COPIES);
}

// A copy is needed for each tile that the shapes reach into.
static void add_copy(Stage *stage, const Group *group, Vec offset) {
    const Tile *tile = &stage->options.tile;
    Box box = box_moved(group->box, offset);
    stage->box = box_union(stage->box, box);
    double first[2] = {0}, count[2] = {1, 1};
    for (int i = 0; is_endless(tile) && i < 2; i++) {
        first[i] = floor((box.low.at[i] - tile->low[i]) / tile->size[i]);
        count[i] = floor((box.high.at[i] - tile->low[i]) / tile->size[i]) - first[i] + 1;
    }
    check_copies(stage->copies.count + count[0] * count[1]);
    for (int i = 0; i < count[0]; i++) {
        for (int j = 0; j < count[1]; j++) {
            Vec shift = xyz((first[0] + i) * tile->size[0], (first[1] + j) * tile->size[1], 0);
            vec_push(&stage->copies, (Copy){group, minus(offset, shift)});
        }
    }
}

static void add_clones(Stage *stage, Group *group, const Cloner *cloner) {
    int64_t first[2], end[2];
    Vec steps[2];
    for (int i = 0; i < 2; i++) {
        end[i] = cloner->count[i];
        first[i] = stage->options.cloning == CLONES_FOUR_QUADRANTS && end[i] ? 1 - end[i] : 0;
        steps[i] = xyz(cloner->step[i][0], cloner->step[i][1], cloner->step[i][2]);
        group->copies *= end[i] - first[i];
    }
    check_copies(group->copies);
    if (group->copies == 0 || !(norm(steps[0]) + norm(steps[1]) < FARTHEST)) return;
    for (int64_t i = first[0]; i < end[0]; i++)
        for (int64_t j = first[1]; j < end[1]; j++)
            add_copy(stage, group, along(times(steps[0], i), steps[1], j));
}

static void lay_out_copies(Stage *stage) {
    stage->box = empty_box();
    for (size_t i = 0; i < stage->groups.count; i++) {
        Group *group = &stage->groups.at[i];
        if (box_is_empty(group->box)) continue;
        if (i == 0)
            add_copy(stage, group, (Vec){0});
        else
            add_clones(stage, group, &stage->scene->cloners.at[i - 1]);
    }
    stage->centre = box_centre(stage->box);
    stage->padded_box = box_grown(stage->box, 1e-5 * norm(box_size(stage->box)));
    for (int i = 0; is_endless(&stage->options.tile) && i < 2; i++)
        stage->padded_box.low.at[i] = -INFINITY, stage->padded_box.high.at[i] = INFINITY;
}

static void check_device(const Stage *stage) {
    enum RTCError error = stage->embree.rtcGetDeviceError(stage->device);
    if (error == RTC_ERROR_OUT_OF_MEMORY) fail("out of memory");
    if (error != RTC_ERROR_NONE) fail("the ray tracing library Embree reports error %d", error);
}

static RTCGeometry new_geometry(const Stage *stage, enum RTCGeometryType type) {
    RTCGeometry geometry = stage->embree.rtcNewGeometry(stage->device, type);
    check_device(stage);
    return geometry;
}

static void *new_buffer(const Stage *stage, RTCGeometry geometry, enum RTCFormat format, size_t count) {
    enum RTCBufferType type = format == RTC_FORMAT_FLOAT3 ? RTC_BUFFER_TYPE_VERTEX : RTC_BUFFER_TYPE_INDEX;
    if (count > UINT32_MAX) fail("the scene has too many triangles to trace");
    size_t stride = format == RTC_FORMAT_UINT4 ? 16 : 12;
    void *buffer = stage->embree.rtcSetNewGeometryBuffer(geometry, type, 0, format, stride, count);
    check_device(stage);
    return buffer;
}

static void attach(const Stage *stage, RTCScene tree, RTCGeometry geometry, unsigned id) {
    stage->embree.rtcCommitGeometry(geometry);
    stage->embree.rtcAttachGeometryByID(tree, geometry, id);
    stage->embree.rtcReleaseGeometry(geometry);
}

static float *put_vertex(const Stage *stage, float *vertex, Vec position) {
    for (int i = 0; i < 3; i++) vertex[i] = position.at[i] - stage->centre.at[i];
    return vertex + 3;
}

static void bound_solid(const struct RTCBoundsFunctionArguments *arguments) {
    const Group *group = arguments->geometryUserPtr;
    const Stage *stage = group->stage;
    const Shape *shape = &stage->scene->shapes.at[group->solids.at[arguments->primID]];
    Box box = box_moved(solid_box(stage->scene, shape, stage->options.hairline), times(stage->centre, -1));
    // Rounding to floats must not shrink it.
    box = box_grown(box, 0x1p-23 * (norm(box.low) + norm(box.high)));
    *arguments->bounds_o =
        (struct RTCBounds){box.low.x, box.low.y, box.low.z, 0, box.high.x, box.high.y, box.high.z, 0};
}

static void add_solids(const Stage *stage, Group *group) {
    const Embree *embree = &stage->embree;
    RTCGeometry geometry = new_geometry(stage, RTC_GEOMETRY_TYPE_USER);
    embree->rtcSetGeometryUserPrimitiveCount(geometry, group->solids.count);
    embree->rtcSetGeometryUserData(geometry, group);
    embree->rtcSetGeometryBoundsFunction(geometry, bound_solid, group);
    embree->rtcSetGeometryIntersectFunction(geometry, intersect_solid);
    embree->rtcSetGeometryOccludedFunction(geometry, occlude_solid);
    attach(stage, group->tree, geometry, SOLIDS);
}

static void add_leaves(const Stage *stage, Group *group) {
    RTCGeometry geometry = new_geometry(stage, RTC_GEOMETRY_TYPE_QUAD);
    float *vertex = new_buffer(stage, geometry, RTC_FORMAT_FLOAT3, 4 * group->leaves.count);
    uint32_t *indices = new_buffer(stage, geometry, RTC_FORMAT_UINT4, group->leaves.count);
    for (size_t i = 0; i < 4 * group->leaves.count; i++) indices[i] = i;
    vec_each (index, &group->leaves) {
        Leaf leaf = leaf_of(&stage->scene->shapes.at[*index]);
        vertex = put_vertex(stage, vertex, leaf.corner);
        vertex = put_vertex(stage, vertex, plus(leaf.corner, leaf.across));
        vertex = put_vertex(stage, vertex, plus(plus(leaf.corner, leaf.across), leaf.upward));
        vertex = put_vertex(stage, vertex, plus(leaf.corner, leaf.upward));
    }
    attach(stage, group->tree, geometry, LEAVES);
}

// Lists the triangles that name no missing vertex, and returns the number of vertices.
static size_t list_facets(const Scene *scene, Group *group) {
    size_t total = 0;
    vec_each (index, &group->meshes) {
        const Mesh *mesh = &scene->meshes.at[scene->shapes.at[*index].detail];
        size_t vertices = mesh->positions.count / 3;
        for (size_t i = 0; i < mesh->triangles.count / 3; i++) {
            const uint32_t *corners = mesh->triangles.at + 3 * i;
            if (corners[0] < vertices && corners[1] < vertices && corners[2] < vertices)
                vec_push(&group->facets, (Facet){*index, i});
        }
        total += vertices;
    }
    return total;
}

static void add_meshes(const Stage *stage, Group *group) {
    const Scene *scene = stage->scene;
    size_t vertices = list_facets(scene, group), facet = 0, first = 0;
    if (!group->facets.count) return;
    RTCGeometry geometry = new_geometry(stage, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertex = new_buffer(stage, geometry, RTC_FORMAT_FLOAT3, vertices);
    uint32_t *corner = new_buffer(stage, geometry, RTC_FORMAT_UINT3, group->facets.count);
    vec_each (index, &group->meshes) {
        const Shape *shape = &scene->shapes.at[*index];
        const Mesh *mesh = &scene->meshes.at[shape->detail];
        for (size_t i = 0; i + 2 < mesh->positions.count; i += 3) {
            Vec position;
            placement_point(&shape->at, mesh->positions.at + i, position.at);
            vertex = put_vertex(stage, vertex, position);
        }
        for (; facet < group->facets.count && group->facets.at[facet].shape == *index; facet++)
            for (size_t i = 0; i < 3; i++)
                *corner++ = first + mesh->triangles.at[3 * (size_t)group->facets.at[facet].triangle + i];
        first += mesh->positions.count / 3;
    }
    attach(stage, group->tree, geometry, FACETS);
}

static RTCScene new_tree(const Stage *stage) {
    RTCScene tree = stage->embree.rtcNewScene(stage->device);
    check_device(stage);
    stage->embree.rtcSetSceneFlags(tree, RTC_SCENE_FLAG_ROBUST);
    return tree;
}

static void build_group(const Stage *stage, Group *group) {
    group->tree = new_tree(stage);
    if (group->solids.count) add_solids(stage, group);
    if (group->leaves.count) add_leaves(stage, group);
    add_meshes(stage, group);
    stage->embree.rtcCommitScene(group->tree);
}

static bool is_instanced(const Stage *stage) {
    return stage->copies.count > 1 || norm(stage->copies.at[0].offset) > 0;
}

static RTCScene build_instances(const Stage *stage) {
    RTCScene tree = new_tree(stage);
    for (size_t i = 0; i < stage->copies.count; i++) {
        Vec offset = stage->copies.at[i].offset;
        float matrix[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, offset.x, offset.y, offset.z};
        RTCGeometry geometry = new_geometry(stage, RTC_GEOMETRY_TYPE_INSTANCE);
        stage->embree.rtcSetGeometryInstancedScene(geometry, stage->copies.at[i].group->tree);
        stage->embree.rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, matrix);
        attach(stage, tree, geometry, i);
    }
    stage->embree.rtcCommitScene(tree);
    return tree;
}

Stage *stage_new(const Scene *scene, const StageOptions *options) {
    Stage *stage = allocate(1, sizeof *stage);
    stage->scene = scene, stage->options = *options;
    sort_shapes(stage);
    lay_out_copies(stage);
    if (!stage->copies.count) return stage;
    char configuration[32];
    snprintf(configuration, sizeof configuration, "threads=%d",
             worker_count(options->threads, scene->shapes.count / SHAPES_PER_THREAD));
    load_embree(&stage->embree);
    stage->device = stage->embree.rtcNewDevice(configuration);
    check_device(stage);
    vec_each (group, &stage->groups)
        if (!box_is_empty(group->box)) build_group(stage, group);
    stage->tree = is_instanced(stage) ? build_instances(stage) : stage->copies.at[0].group->tree;
    check_device(stage);
    return stage;
}

void stage_free(Stage *stage) {
    if (!stage) return;
    if (stage->tree && is_instanced(stage)) stage->embree.rtcReleaseScene(stage->tree);
    vec_each (group, &stage->groups) {
        if (group->tree) stage->embree.rtcReleaseScene(group->tree);
        vec_free(&group->solids);
        vec_free(&group->leaves);
        vec_free(&group->meshes);
        vec_free(&group->facets);
    }
    if (stage->device) stage->embree.rtcReleaseDevice(stage->device);
    vec_free(&stage->groups);
    vec_free(&stage->copies);
    vec_free(&stage->planes);
    free(stage);
}

Box stage_box(const Stage *stage) { return stage->box; }

double stage_copies(const Stage *stage, const Shape *shape) {
    return shape->kind == SHAPE_PLANE ? 1 : group_of(stage, shape)->copies;
}
