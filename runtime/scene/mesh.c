#include "scene/mesh.h"

#include <math.h>

#include "scene/products.h"

typedef struct {
    float x, y, z;
} Triple;

static uint32_t vertex_count(const Mesh *mesh) { return mesh->positions.count / 3; }

static void make_room(Mesh *mesh, size_t vertices, size_t triangles) {
    vec_reserve(&mesh->positions, 3 * vertices);
    vec_reserve(&mesh->normals, 3 * vertices);
    vec_reserve(&mesh->uvs, 2 * vertices);
    vec_reserve(&mesh->triangles, 3 * triangles);
}

static inline void add_vertex(Mesh *mesh, Triple position, Triple normal, float u, float v) {
    float *p = mesh->positions.at + mesh->positions.count, *n = mesh->normals.at + mesh->normals.count;
    float *uv = mesh->uvs.at + mesh->uvs.count;
    p[0] = position.x, p[1] = position.y, p[2] = position.z;
    n[0] = normal.x, n[1] = normal.y, n[2] = normal.z;
    uv[0] = u, uv[1] = v;
    mesh->positions.count += 3, mesh->normals.count += 3, mesh->uvs.count += 2;
}

static inline void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = mesh->triangles.at + mesh->triangles.count;
    corners[0] = a, corners[1] = b, corners[2] = c;
    mesh->triangles.count += 3;
}

// Joins the last `corners` vertices into one convex face.
static void add_face(Mesh *mesh, uint32_t corners) {
    uint32_t first = vertex_count(mesh) - corners;
    for (uint32_t i = 2; i < corners; i++) add_triangle(mesh, first, first + i - 1, first + i);
}

static bool normalize(const double vector[3], float unit[3]) {
    double squared = vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
    if (!(squared > 0 && squared < INFINITY)) return false;
    double scale = 1 / sqrt(squared);
    for (int i = 0; i < 3; i++) unit[i] = vector[i] * scale;
    return true;
}

// The directions around the z axis. The last repeats the first exactly, so that the seam is tight.
typedef struct {
    int sides;
    struct {
        float x, y;
    } at[MESH_MOST_SIDES + 1];
} Circle;

static void make_circle(Circle *circle, int sides) {
    sides = sides < MESH_FEWEST_SIDES ? MESH_FEWEST_SIDES : sides > MESH_MOST_SIDES ? MESH_MOST_SIDES : sides;
    double cosine = cos(2 * M_PI / sides), sine = sin(2 * M_PI / sides), x = 1, y = 0;
    circle->sides = sides;
    for (int i = 0; i < sides; i++) {
        circle->at[i].x = x, circle->at[i].y = y;
        double next = x * cosine - y * sine;
        y = x * sine + y * cosine, x = next;
    }
    circle->at[sides] = circle->at[0];
}

// A level of a surface of revolution. `outward` and `upward` are the parts of its normal.
typedef struct {
    float z, radius, outward, upward, v;
} Ring;

static void add_ring(Mesh *mesh, const Circle *circle, Ring ring) {
    make_room(mesh, circle->sides + 1, 0);
    for (int i = 0; i <= circle->sides; i++) {
        float x = circle->at[i].x, y = circle->at[i].y;
        add_vertex(mesh, (Triple){x * ring.radius + 0.0F, y * ring.radius + 0.0F, ring.z},
                   (Triple){x * ring.outward, y * ring.outward, ring.upward}, (float)i / circle->sides,
                   ring.v);
    }
}

// Joins the last two rings. Where one is a tip, each side has one triangle and not two.
static void add_band(Mesh *mesh, int sides, bool lower_is_tip, bool upper_is_tip) {
    make_room(mesh, 0, 2 * sides);
    uint32_t upper = vertex_count(mesh) - (sides + 1), lower = upper - (sides + 1);
    for (int i = 0; i < sides; i++, lower++, upper++) {
        if (!lower_is_tip) add_triangle(mesh, lower, lower + 1, upper + 1);
        if (!upper_is_tip) add_triangle(mesh, lower, upper + 1, upper);
    }
}

static void add_cap(Mesh *mesh, const Circle *circle, Ring ring, float facing) {
    make_room(mesh, circle->sides, circle->sides);
    for (int i = 0; i < circle->sides; i++) {
        int corner = facing > 0 ? i : circle->sides - i;
        float x = circle->at[corner].x, y = circle->at[corner].y;
        add_vertex(mesh, (Triple){x * ring.radius + 0.0F, y * ring.radius + 0.0F, ring.z},
                   (Triple){0, 0, facing}, (1 + x) / 2, (1 + y) / 2);
    }
    add_face(mesh, circle->sides);
}

static void add_frustum(Mesh *mesh, const Shape *shape, int sides) {
    Ring ends[2] = {{.radius = fabsf(shape->size[1])},
                    {.z = shape->size[0], .radius = fabsf(shape->size[2]), .v = 1}};
    bool open[2] = {shape->flags & SHAPE_BASE_OPEN, shape->flags & SHAPE_TOP_OPEN};
    if (ends[1].z == 0 || (ends[0].radius == 0 && ends[1].radius == 0)) return;
    int lower = ends[1].z < 0, upper = !lower;
    float slant[3] = {1, 0, 0};
    normalize((double[]){fabsf(ends[1].z), 0, (double)ends[lower].radius - ends[upper].radius}, slant);
    for (int i = 0; i < 2; i++) ends[i].outward = slant[0], ends[i].upward = slant[2];
    Circle circle;
    make_circle(&circle, sides);
    add_ring(mesh, &circle, ends[lower]);
    add_ring(mesh, &circle, ends[upper]);
    add_band(mesh, circle.sides, ends[lower].radius == 0, ends[upper].radius == 0);
    if (!open[lower] && ends[lower].radius > 0) add_cap(mesh, &circle, ends[lower], -1);
    if (!open[upper] && ends[upper].radius > 0) add_cap(mesh, &circle, ends[upper], 1);
}

static void add_sphere(Mesh *mesh, float radius, int sides) {
    if (radius == 0) return;
    Circle circle;
    make_circle(&circle, sides);
    // An even number of bands puts a ring on the equator.
    int bands = (circle.sides + 3) / 4 * 2;
    for (int i = 0; i <= bands; i++) {
        float outward = i % bands ? sin(M_PI * i / bands) : 0, upward = -cos(M_PI * i / bands);
        add_ring(mesh, &circle, (Ring){radius * upward, radius * outward, outward, upward, (float)i / bands});
        if (i > 0) add_band(mesh, circle.sides, i == 1, i == bands);
    }
}

// The side of the box from `low` to `high` that faces along `axis`, or against it.
static void add_rectangle(Mesh *mesh, const float low[3], const float high[3], int axis, bool along) {
    // Upright sides have their v along z.
    int across = axis == 0 ? 1 : 0, upward = axis == 2 ? 1 : 2;
    bool mirrored = (axis == 1) == along;
    if (low[across] == high[across] || low[upward] == high[upward]) return;
    make_room(mesh, 4, 2);
    for (int corner = 0; corner < 4; corner++) {
        bool u = (corner == 1 || corner == 2) != mirrored, v = corner >= 2;
        float position[3], normal[3] = {0};
        position[axis] = (along ? high : low)[axis] + 0.0F;
        position[across] = (u ? high : low)[across];
        position[upward] = (v ? high : low)[upward];
        normal[axis] = along ? 1 : -1;
        add_vertex(mesh, (Triple){position[0], position[1], position[2]},
                   (Triple){normal[0], normal[1], normal[2]}, u, v);
    }
    add_face(mesh, 4);
}

// Zero only for zero, even if the size is the least that a float holds.
static float half(float size) { return fabsf(size) - fabsf(size) / 2; }

static void add_box(Mesh *mesh, const Shape *shape) {
    float x = half(shape->size[1]), y = shape->kind == SHAPE_BOX ? half(shape->size[2]) : 0;
    float low[3] = {-x, -y, fminf(shape->size[0], 0)}, high[3] = {x, y, fmaxf(shape->size[0], 0)};
    if (shape->kind == SHAPE_PARALLELOGRAM) {
        add_rectangle(mesh, low, high, 1, true);
        // A leaf's picture starts at its base, whichever way the leaf points.
        for (size_t i = 1; shape->size[0] < 0 && i < mesh->uvs.count; i += 2)
            mesh->uvs.at[i] = 1 - mesh->uvs.at[i];
        return;
    }
    for (int side = 0; side < 6; side++) add_rectangle(mesh, low, high, side / 2, side % 2);
}

bool mesh_face_normal(const Mesh *mesh, const uint32_t corners[3], float normal[3]) {
    double edges[2][3], product[3];
    for (int edge = 0; edge < 2; edge++)
        for (int i = 0; i < 3; i++)
            edges[edge][i] = (double)mesh->positions.at[3 * (size_t)corners[edge + 1] + i] -
                             mesh->positions.at[3 * (size_t)corners[0] + i];
    cross_product(edges[0], edges[1], product);
    normal[0] = normal[1] = normal[2] = 0;
    return normalize(product, normal);
}

static void copy_vertex(Mesh *mesh, const Mesh *source, size_t index, const float normal[3]) {
    const float *p = source->positions.at + 3 * index;
    const float *uv = source->uvs.count ? source->uvs.at + 2 * index : (const float[2]){0};
    float n[3] = {0, 0, 1};
    normalize((double[]){normal[0], normal[1], normal[2]}, n);
    bool finite = isfinite((double)p[0] + p[1] + p[2]);
    make_room(mesh, 1, 0);
    add_vertex(mesh, finite ? (Triple){p[0], p[1], p[2]} : (Triple){0}, (Triple){n[0], n[1], n[2]}, uv[0],
               uv[1]);
    for (int i = 0; source->colors.count && i < 3; i++)
        vec_push(&mesh->colors, source->colors.at[3 * index + i]);
}

// A model's own mesh, less the triangles that have no area or name a missing vertex. Flat faces
// get vertices of their own, to carry their normal.
static void add_given_mesh(Mesh *mesh, const Mesh *source) {
    uint32_t count = vertex_count(source);
    bool smooth = source->normals.count > 0;
    for (size_t i = 0; smooth && i < count; i++) copy_vertex(mesh, source, i, source->normals.at + 3 * i);
    for (size_t i = 0; i + 2 < source->triangles.count; i += 3) {
        const uint32_t *corners = source->triangles.at + i;
        float normal[3];
        if (corners[0] >= count || corners[1] >= count || corners[2] >= count) continue;
        if (!mesh_face_normal(source, corners, normal)) continue;
        make_room(mesh, 0, 1);
        if (smooth) {
            add_triangle(mesh, corners[0], corners[1], corners[2]);
        } else {
            for (int corner = 0; corner < 3; corner++) copy_vertex(mesh, source, corners[corner], normal);
            add_face(mesh, 3);
        }
    }
    if (!mesh->triangles.count) mesh_clear(mesh);
}

void mesh_of_shape(const Scene *scene, const Shape *shape, int sides, double plane_reach, Mesh *mesh) {
    mesh_clear(mesh);
    if (!shape_is_placed(shape)) return;
    float reach = plane_reach;
    switch (shape->kind) {
    case SHAPE_FRUSTUM: add_frustum(mesh, shape, sides); break;
    case SHAPE_SPHERE: add_sphere(mesh, fabsf(shape->size[0]), sides); break;
    case SHAPE_BOX:
    case SHAPE_PARALLELOGRAM: add_box(mesh, shape); break;
    case SHAPE_PLANE:
        add_rectangle(mesh, (float[]){-reach, -reach, 0}, (float[]){reach, reach, 0}, 2, true);
        break;
    case SHAPE_MESH: add_given_mesh(mesh, &scene->meshes.at[shape->detail]); break;
    default: break;
    }
}

static inline void transform(const double axes[3][3], const float *vector, double result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = vector[0] * axes[0][i] + vector[1] * axes[1][i] + vector[2] * axes[2][i];
}

void mesh_place(Mesh *mesh, const Placement *at, const double offset[3]) {
    double axes[3][3], cofactors[3][3], shift[3], moved[3];
    for (int i = 0; i < 3; i++) {
        axes[0][i] = at->left[i], axes[1][i] = at->up[i], axes[2][i] = at->head[i];
        shift[i] = at->origin[i] - offset[i];
    }
    for (size_t first = 0; first < mesh->positions.count; first += 3) {
        float *position = mesh->positions.at + first;
        transform(axes, position, moved);
        for (int i = 0; i < 3; i++) position[i] = moved[i] + shift[i];
    }
    // Cofactors turn normals as the inverse transpose does, and exist for a flattened frame too. A
    // normal that they wipe out belongs to a face without area, and stays as it was.
    bool mirrored = placement_determinant(at) < 0;
    for (int i = 0; i < 3; i++)
        cross_product(axes[(i + 1 + mirrored) % 3], axes[(i + 2 - mirrored) % 3], cofactors[i]);
    for (size_t first = 0; first < mesh->normals.count; first += 3) {
        transform(cofactors, mesh->normals.at + first, moved);
        normalize(moved, mesh->normals.at + first);
    }
    for (size_t first = 0; mirrored && first < mesh->triangles.count; first += 3) {
        uint32_t *corners = mesh->triangles.at + first, second = corners[1];
        corners[1] = corners[2], corners[2] = second;
    }
}

void mesh_clear(Mesh *mesh) {
    mesh->positions.count = mesh->normals.count = mesh->uvs.count = mesh->colors.count = 0;
    mesh->triangles.count = 0;
}

void mesh_free(Mesh *mesh) {
    vec_free(&mesh->positions);
    vec_free(&mesh->normals);
    vec_free(&mesh->uvs);
    vec_free(&mesh->colors);
    vec_free(&mesh->triangles);
}
