// Sends rays through a stage. Embree finds the shape in floats near the stage's centre, and the hit is
// then worked out again in doubles.
#include "light/solid.h"
#include "light/stage_parts.h"

// A ray that is nearly level could cross tiles for ever.
enum { MAX_TILES_CROSSED = 10000 };
// A few roundings of a float.
static const double ROUNDING = 0x1.8p-22;

typedef struct {
    EmbreeContext context;
    void (*visit)(void *context, const Shape *sphere);
    void *visitor;
} Query;

// Embree lays out N rays or hits field by field.
#define LANE(Type, Struct, field, packet, count, lane)                                                       \
    ((Type *)(packet))[offsetof(struct Struct, field) / 4 * (count) + (lane)]
#define RAY_LANE(field) LANE(float, RTCRay, field, packet, count, lane)
#define HIT_LANE(Type, field) LANE(Type, RTCRayHit, hit.field, packet, count, lane)

static Ray ray_in_lane(const Stage *stage, void *packet, unsigned count, unsigned lane) {
    return (Ray){plus(stage->centre, xyz(RAY_LANE(org_x), RAY_LANE(org_y), RAY_LANE(org_z))),
                 xyz(RAY_LANE(dir_x), RAY_LANE(dir_y), RAY_LANE(dir_z)), RAY_LANE(tfar)};
}

void intersect_solid(const struct RTCIntersectFunctionNArguments *arguments) {
    const Group *group = arguments->geometryUserPtr;
    const Stage *stage = group->stage;
    const Shape *shape = &stage->scene->shapes.at[group->solids.at[arguments->primID]];
    const Query *query = (const Query *)arguments->context;
    void *packet = arguments->rayhit;
    for (unsigned lane = 0, count = arguments->N; lane < count; lane++) {
        if (!arguments->valid[lane]) continue;
        Ray ray = ray_in_lane(stage, packet, count, lane);
        SolidHit hit;
        if (query->visit) {
            if (enters_sphere(shape, &ray)) query->visit(query->visitor, shape);
        } else if (solid_hit(shape, stage->options.hairline, &ray, RAY_LANE(tnear), &hit)) {
            RAY_LANE(tfar) = hit.distance;
            // The normal's fields carry the local point, and u carries the face.
            HIT_LANE(float, Ng_x) = hit.local.x, HIT_LANE(float, Ng_y) = hit.local.y;
            HIT_LANE(float, Ng_z) = hit.local.z, HIT_LANE(float, u) = hit.face;
            HIT_LANE(unsigned, primID) = arguments->primID, HIT_LANE(unsigned, geomID) = SOLIDS;
            HIT_LANE(unsigned, instID) = query->context.instID[0];
        }
    }
}

void occlude_solid(const struct RTCOccludedFunctionNArguments *arguments) {
    const Group *group = arguments->geometryUserPtr;
    const Stage *stage = group->stage;
    const Shape *shape = &stage->scene->shapes.at[group->solids.at[arguments->primID]];
    void *packet = arguments->ray;
    for (unsigned lane = 0, count = arguments->N; lane < count; lane++) {
        if (!arguments->valid[lane]) continue;
        Ray ray = ray_in_lane(stage, packet, count, lane);
        SolidHit hit;
        if (solid_hit(shape, stage->options.hairline, &ray, RAY_LANE(tnear), &hit))
            RAY_LANE(tfar) = -INFINITY;
    }
}

// The part of a ray within the stage's box, taken a tile at a time.
typedef struct {
    const Ray *ray;
    double from, to, end; // the current stretch, and the end of the last
    float near;           // skips what is cut out, counted from `from`
    int crossed;
    Vec shift; // of the current tile
} Course;

static double tile_exit(const Tile *tile, const Course *course, int axis) {
    double direction = course->ray->direction.at[axis];
    double border = tile->low[axis] + course->shift.at[axis] + (direction > 0 ? tile->size[axis] : 0);
    return direction == 0 ? INFINITY : (border - course->ray->origin.at[axis]) / direction;
}

static void end_stretch(const Tile *tile, Course *course) {
    double exit = lesser(tile_exit(tile, course, 0), tile_exit(tile, course, 1));
    course->to = greater(lesser(exit, course->end), course->from);
}

static bool start_course(const Stage *stage, const Ray *ray, double reach, Course *course) {
    if (!stage->tree) return false;
    double from = 0, end = reach;
    for (int axis = 0; axis < 3; axis++) {
        double slowness = 1 / ray->direction.at[axis];
        double low = (stage->padded_box.low.at[axis] - ray->origin.at[axis]) * slowness;
        double high = (stage->padded_box.high.at[axis] - ray->origin.at[axis]) * slowness;
        from = greater(lesser(low, high), from), end = lesser(greater(low, high), end);
    }
    if (!(from < end)) return false;
    *course = (Course){ray, from, end, end};
    const Tile *tile = &stage->options.tile;
    if (!is_endless(tile)) return true;
    Vec start = along(ray->origin, ray->direction, from);
    for (int axis = 0; axis < 2; axis++)
        course->shift.at[axis] =
            floor((start.at[axis] - tile->low[axis]) / tile->size[axis]) * tile->size[axis];
    end_stretch(tile, course);
    return true;
}

static bool next_stretch(const Stage *stage, Course *course) {
    if (course->to >= course->end || ++course->crossed > MAX_TILES_CROSSED) return false;
    const Tile *tile = &stage->options.tile;
    int axis = tile_exit(tile, course, 1) < tile_exit(tile, course, 0);
    course->shift.at[axis] += copysign(tile->size[axis], course->ray->direction.at[axis]);
    course->from = course->to, course->near = 0;
    end_stretch(tile, course);
    return true;
}

static inline void put_stretch(const Stage *stage, const Course *course, void *packet, unsigned count,
                               unsigned lane) {
    const Ray *ray = course->ray;
    Vec origin = minus(along(ray->origin, ray->direction, course->from), plus(course->shift, stage->centre));
    RAY_LANE(org_x) = origin.x, RAY_LANE(org_y) = origin.y, RAY_LANE(org_z) = origin.z;
    RAY_LANE(dir_x) = ray->direction.x, RAY_LANE(dir_y) = ray->direction.y,
    RAY_LANE(dir_z) = ray->direction.z;
    RAY_LANE(tnear) = course->near, RAY_LANE(tfar) = course->to - course->from;
    LANE(unsigned, RTCRay, mask, packet, count, lane) = UINT32_MAX;
    HIT_LANE(unsigned, geomID) = HIT_LANE(unsigned, instID) = RTC_INVALID_GEOMETRY_ID;
}

// Takes the normal of the front side.
static void face_ray(const Scene *scene, const Ray *ray, Vec normal, Hit *hit) {
    hit->front = dot(normal, ray->direction) <= 0;
    hit->normal = hit->front ? normal : times(normal, -1);
    hit->material = &scene->materials.at[hit->shape->material];
    if (!hit->front && hit->material->back) hit->material = &scene->materials.at[hit->material->back - 1];
}

static SolidPoint leaf_point(const Shape *shape, float u, float v) {
    Leaf leaf = leaf_of(shape);
    Vec normal = unit(cross(leaf.across, leaf.upward));
    return (SolidPoint){along(along(leaf.corner, leaf.across, u), leaf.upward, v),
                        dot(normal, widened(shape->at.up)) < 0 ? times(normal, -1) : normal,
                        dot(plus(absolute(leaf.across), absolute(leaf.upward)), xyz(1, 1, 1)),
                        {u, v}};
}

static SolidPoint facet_point(const Mesh *mesh, const Hit *hit, float u, float v) {
    Vec corners[3];
    for (int i = 0; i < 3; i++)
        placement_point(&hit->shape->at, mesh->positions.at + 3 * (size_t)hit->corners[i], corners[i].at);
    Vec first = minus(corners[1], corners[0]), second = minus(corners[2], corners[0]);
    return (SolidPoint){
        along(along(corners[0], first, u), second, v),
        times(unit(cross(first, second)), placement_determinant(&hit->shape->at) < 0 ? -1 : 1),
        dot(plus(absolute(first), absolute(second)), xyz(1, 1, 1)),
        {u, v}};
}

static SolidPoint find_point(const Group *group, void *packet, unsigned count, unsigned lane, Hit *hit) {
    const Scene *scene = group->stage->scene;
    unsigned primitive = HIT_LANE(unsigned, primID);
    float u = HIT_LANE(float, u), v = HIT_LANE(float, v);
    hit->corners = NULL;
    if (HIT_LANE(unsigned, geomID) == LEAVES) {
        hit->shape = &scene->shapes.at[group->leaves.at[primitive]];
        return leaf_point(hit->shape, u, v);
    }
    if (HIT_LANE(unsigned, geomID) == FACETS) {
        Facet facet = group->facets.at[primitive];
        hit->shape = &scene->shapes.at[facet.shape];
        const Mesh *mesh = &scene->meshes.at[hit->shape->detail];
        hit->corners = mesh->triangles.at + 3 * (size_t)facet.triangle;
        return facet_point(mesh, hit, u, v);
    }
    hit->shape = &scene->shapes.at[group->solids.at[primitive]];
    const Material *material = &scene->materials.at[hit->shape->material];
    return solid_point(hit->shape, group->stage->options.hairline,
                       xyz(HIT_LANE(float, Ng_x), HIT_LANE(float, Ng_y), HIT_LANE(float, Ng_z)), (int)u,
                       material->texture || material->back);
}

// Takes Embree's answer for the current stretch. Returns false, and moves the course on, if the ray
// must be sent again.
static bool settle(const Stage *stage, Course *course, void *packet, unsigned count, unsigned lane,
                   Hit *best) {
    if (HIT_LANE(unsigned, geomID) == RTC_INVALID_GEOMETRY_ID) {
        if (next_stretch(stage, course)) return false;
        if (course->crossed > MAX_TILES_CROSSED) best->shape = NULL, best->distance = course->to;
        return true;
    }
    unsigned instance = HIT_LANE(unsigned, instID);
    const Copy *copy = &stage->copies.at[instance == RTC_INVALID_GEOMETRY_ID ? 0 : instance];
    Hit hit;
    SolidPoint point = find_point(copy->group, packet, count, lane, &hit);
    face_ray(stage->scene, course->ray, point.normal, &hit);
    hit.uv[0] = point.uv[0], hit.uv[1] = point.uv[1];
    if (is_cut_out(stage->scene, &hit)) {
        course->near = nextafterf(greater(RAY_LANE(tfar), course->near), INFINITY);
        return false;
    }
    Vec magnitude = plus(absolute(minus(point.position, stage->centre)), absolute(copy->offset));
    hit.margin = ROUNDING * (dot(magnitude, absolute(hit.normal)) + point.size);
    hit.position = plus(point.position, plus(copy->offset, course->shift));
    hit.distance = course->from + RAY_LANE(tfar);
    *best = hit;
    return true;
}

static void hit_plane(const Stage *stage, const Shape *plane, const Ray *ray, Hit *best) {
    Axes axes = axes_of(&plane->at), rows = cofactors_of(&axes);
    Vec offset = minus(ray->origin, origin_of(&plane->at));
    double distance = -dot(offset, rows.z) / dot(ray->direction, rows.z), volume = dot(rows.z, axes.z);
    if (!(distance > 0 && distance < lesser(best->distance, ray->reach))) return;
    Hit hit = {.shape = plane, .distance = distance};
    Vec normal = unit(volume < 0 ? times(rows.z, -1) : rows.z);
    offset = along(offset, ray->direction, distance);
    offset = along(offset, normal, -dot(offset, normal));
    hit.position = plus(origin_of(&plane->at), offset);
    hit.margin = 1e-12 * (norm(hit.position) + norm(offset));
    hit.uv[0] = dot(offset, rows.x) / volume, hit.uv[1] = dot(offset, rows.y) / volume;
    face_ray(stage->scene, ray, normal, &hit);
    if (!is_cut_out(stage->scene, &hit)) *best = hit;
}

// Returns how far to look for other shapes: a little beyond a plane, so that what lies on it is seen.
static double hit_planes(const Stage *stage, const Ray *ray, Hit *hit) {
    hit->shape = NULL, hit->distance = INFINITY;
    vec_each (plane, &stage->planes) hit_plane(stage, &stage->scene->shapes.at[*plane], ray, hit);
    if (!hit->shape) return ray->reach;
    double slack = stage->tree ? ROUNDING * norm(box_size(stage->box)) : 0;
    hit->margin += slack;
    return hit->distance - slack / dot(ray->direction, hit->normal);
}

static struct RTCRayHit cast_stretch(const Stage *stage, const Course *course, Query *query) {
    struct RTCRayHit single = {0};
    put_stretch(stage, course, &single, 1, 0);
    stage->embree.rtcIntersect1(stage->tree, EMBREE_ARGUMENTS(Intersect, false, &query->context, &single));
    return single;
}

static void follow(const Stage *stage, Course *course, Hit *hit) {
    Query query = {EMBREE_CONTEXT(false)};
    for (;;) {
        struct RTCRayHit single = cast_stretch(stage, course, &query);
        if (settle(stage, course, &single, 1, 0, hit)) return;
    }
}

// The rays of a packet that meet the stage's box.
typedef struct {
    struct RTCRayHit16 packet;
    _Alignas(64) int valid[PACKET];
    Course courses[PACKET];
} Volley;

static int aim(const Stage *stage, const Ray *rays, int count, Hit *hits, Volley *volley) {
    int valid = 0;
    for (int i = 0; i < count; i++) {
        double reach = hit_planes(stage, &rays[i], &hits[i]);
        volley->valid[i] = -start_course(stage, &rays[i], reach, &volley->courses[i]);
        valid -= volley->valid[i];
    }
    if (!valid || count == 1) return valid;
    volley->packet = (struct RTCRayHit16){0};
    for (int i = 0; i < PACKET; i++) {
        if (i >= count) volley->valid[i] = 0;
        if (volley->valid[i]) put_stretch(stage, &volley->courses[i], &volley->packet, PACKET, i);
    }
    return valid;
}

// The leaves that a packet has hit lie far apart in memory, so they are all asked for before the first is
// read.
static void prefetch_leaves(const Stage *stage, const Volley *volley, int count) {
    const struct RTCHit16 *hit = &volley->packet.hit;
    for (int i = 0; i < count; i++) {
        if (!volley->valid[i] || hit->geomID[i] != LEAVES) continue;
        const Group *group =
            stage->copies.at[hit->instID[0][i] == RTC_INVALID_GEOMETRY_ID ? 0 : hit->instID[0][i]].group;
        const Shape *leaf = &stage->scene->shapes.at[group->leaves.at[hit->primID[i]]];
        __builtin_prefetch(leaf);
        __builtin_prefetch(&leaf->cloner);
    }
}

void stage_trace(const Stage *stage, const Ray *rays, int count, Hit *hits) {
    Volley volley;
    if (!aim(stage, rays, count, hits, &volley)) return;
    Query query = {EMBREE_CONTEXT(true)};
    if (count > 1)
        stage->embree.rtcIntersect16(volley.valid, stage->tree,
                                     EMBREE_ARGUMENTS(Intersect, true, &query.context, &volley.packet));
    if (count > 1) prefetch_leaves(stage, &volley, count);
    for (int i = 0; i < count; i++) {
        Course *course = &volley.courses[i];
        if (volley.valid[i] && (count == 1 || !settle(stage, course, &volley.packet, PACKET, i, &hits[i])))
            follow(stage, course, &hits[i]);
    }
}

static bool blocks_stretch(const Stage *stage, const Course *course) {
    Query query = {EMBREE_CONTEXT(false)};
    struct RTCRayHit single = {0};
    put_stretch(stage, course, &single, 1, 0);
    stage->embree.rtcOccluded1(stage->tree, EMBREE_ARGUMENTS(Occluded, false, &query.context, &single.ray));
    return single.ray.tfar < 0;
}

void stage_blocks(const Stage *stage, const Ray *rays, int count, bool *blocked) {
    Hit hits[PACKET];
    Volley volley;
    Query query = {EMBREE_CONTEXT(true)};
    // Only the full trace sees holes and further tiles.
    bool full = stage->scene->textures.count || is_endless(&stage->options.tile);
    if (full)
        stage_trace(stage, rays, count, hits);
    else if (aim(stage, rays, count, hits, &volley) && count > 1)
        stage->embree.rtcOccluded16(volley.valid, stage->tree,
                                    EMBREE_ARGUMENTS(Occluded, true, &query.context, &volley.packet.ray));
    for (int i = 0; i < count; i++) {
        blocked[i] = hits[i].shape;
        if (!full && !blocked[i] && volley.valid[i])
            blocked[i] =
                count > 1 ? volley.packet.ray.tfar[i] < 0 : blocks_stretch(stage, &volley.courses[i]);
    }
}

void stage_cross(const Stage *stage, const Ray *ray, void (*visit)(void *context, const Shape *sphere),
                 void *context) {
    Query query = {EMBREE_CONTEXT(false), visit, context};
    Course course;
    for (bool more = start_course(stage, ray, ray->reach, &course); more; more = next_stretch(stage, &course))
        cast_stretch(stage, &course, &query);
}
