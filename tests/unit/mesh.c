// Each shape's mesh against the textbook: box, area, volume, normals, and no gaps.
#include "scene/mesh.h"

#include "check.h"

static const Placement UPRIGHT = {.left = {1, 0, 0}, .up = {0, 1, 0}, .head = {0, 0, 1}};
static const Placement MIRRORED_SHEAR = {{1, 2, 3}, {-2, 0, 0}, {0.5F, 1, 0}, {0, 0.25F, 1.5F}};
static const double SHEAR_VOLUME = 3;

static Scene scene;
static Mesh mesh;

static const float *corner(size_t index) { return mesh.positions.at + 3 * mesh.triangles.at[index]; }

static size_t next_corner(size_t index) { return index % 3 == 2 ? index - 2 : index + 1; }

static bool coincide(const float *a, const float *b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

typedef struct {
    double area, volume, low[3], high[3];
} Measures;

static Measures measure(void) {
    Measures sums = {.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
    CHECK(mesh.normals.count == mesh.positions.count && mesh.uvs.count / 2 == mesh.positions.count / 3);
    vec_each (uv, &mesh.uvs) CHECK(*uv >= 0 && *uv <= 1);
    for (size_t index = 0; index < mesh.triangles.count; index++) {
        const float *a = corner(index), *b = corner(next_corner(index)),
                    *c = corner(next_corner(next_corner(index)));
        const float *normal = mesh.normals.at + 3 * mesh.triangles.at[index];
        double squared = 0, agreement = 0, length = 0;
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            double cross = ((double)b[j] - a[j]) * (c[k] - a[k]) - ((double)b[k] - a[k]) * (c[j] - a[j]);
            squared += cross * cross, agreement += cross * normal[i], length += normal[i] * normal[i];
            sums.volume += cross * a[i] / 18;
            sums.low[i] = fmin(sums.low[i], a[i]), sums.high[i] = fmax(sums.high[i], a[i]);
        }
        CHECK(squared > 0 && agreement > 0);
        CHECK_NEAR(length, 1, 1e-5);
        sums.area += sqrt(squared) / 6;
    }
    return sums;
}

// Edges that no other triangle runs back along.
static size_t loose_edges(void) {
    size_t loose = 0;
    for (size_t edge = 0; edge < mesh.triangles.count; edge++) {
        size_t partners = 0;
        for (size_t other = 0; other < mesh.triangles.count; other++)
            partners += coincide(corner(edge), corner(next_corner(other))) &&
                        coincide(corner(next_corner(edge)), corner(other));
        loose += partners != 1;
    }
    return loose;
}

static void build(Shape shape, int sides) {
    mesh_of_shape(&scene, &shape, sides, 10, &mesh);
    mesh_place(&mesh, &shape.at, (double[3]){0});
}

static void check_bounds(Shape shape, const Measures *found) {
    double low[3], high[3];
    CHECK(scene_bounds(&(Scene){.shapes = {&shape, 1}}, low, high));
    for (int i = 0; i < 3; i++) {
        CHECK_NEAR(found->low[i], low[i], 0.005);
        CHECK_NEAR(found->high[i], high[i], 0.005);
    }
}

static void check_solid(ShapeKind kind, float a, float b, float c, double area, double volume) {
    for (int signs = 0; signs < 8; signs++) {
        Shape shape = {UPRIGHT, {signs & 1 ? -a : a, signs & 2 ? -b : b, signs & 4 ? -c : c}, .kind = kind};
        build(shape, 128);
        Measures found = measure();
        CHECK_NEAR(found.area, area, area / 500);
        CHECK_NEAR(found.volume, volume, volume / 500);
        CHECK_NEAR(found.high[2], kind == SHAPE_SPHERE || !(signs & 1) ? a : 0, 1e-6);
        check_bounds(shape, &found);
        shape.at = MIRRORED_SHEAR;
        build(shape, 128);
        found = measure();
        CHECK_NEAR(found.volume, SHEAR_VOLUME * volume, volume / 150);
        check_bounds(shape, &found);
        // Under shear, the smooth normals of so few sides can lean away from a face.
        shape.at = UPRIGHT;
        shape.at.up[1] = -1;
        for (int sides = 3; sides <= 9; sides++) {
            build(shape, sides);
            CHECK(measure().volume > 0 && loose_edges() == 0);
        }
    }
}

static void test_open_ends(void) {
    for (int sign = -1; sign <= 1; sign += 2) {
        build((Shape){UPRIGHT, {sign * 4, 4, 1}, .flags = SHAPE_BASE_OPEN}, 256);
        CHECK_NEAR(measure().area, 26 * M_PI, 0.02);
        build((Shape){UPRIGHT, {sign * 4, 4, 1}, .flags = SHAPE_BASE_OPEN | SHAPE_TOP_OPEN}, 8);
        CHECK(loose_edges() == 16);
    }
}

static void test_flat_shapes(void) {
    Shape leaf = {UPRIGHT, {-3, 2}, .kind = SHAPE_PARALLELOGRAM};
    build(leaf, 8);
    Measures found = measure();
    CHECK(found.low[0] == -1 && found.low[2] == -3 && mesh.normals.at[1] == 1);
    CHECK_NEAR(found.area, 6, 1e-6);
    check_bounds(leaf, &found);
    for (size_t i = 0; i < 4; i++) CHECK(mesh.uvs.at[2 * i + 1] == mesh.positions.at[3 * i + 2] / -3);
    build((Shape){UPRIGHT, .kind = SHAPE_PLANE}, 8);
    CHECK_NEAR(measure().area, 400, 1e-6);
    CHECK(mesh.normals.at[2] == 1);
}

static void test_given_mesh(void) {
    float positions[] = {0, 0, 0, 2, 0, 0, 0, 3, 0};
    uint32_t triangles[] = {0, 0, 1, 0, 2, 1, 0, 1, 3};
    scene.meshes.at =
        &(Mesh){{positions, COUNT_OF(positions)}, .triangles = {triangles, COUNT_OF(triangles)}};
    build((Shape){UPRIGHT, .kind = SHAPE_MESH}, 8);
    CHECK(mesh.triangles.count == 3 && mesh.normals.at[2] == -1);
    CHECK_NEAR(measure().area, 3, 1e-6);
    scene.meshes.at = NULL;
}

static void test_shapes_without_area(void) {
    const Shape shapes[] = {
        {UPRIGHT, {0, 1, 1}},
        {UPRIGHT, {1, 0, 0}},
        {UPRIGHT, {0, 1, 1}, .kind = SHAPE_SPHERE},
        {UPRIGHT, {1, 0, 0}, .kind = SHAPE_BOX},
        {UPRIGHT, {1, 0, 1}, .kind = SHAPE_PARALLELOGRAM},
        {UPRIGHT, {1, 1, 1}, .kind = SHAPE_LINE},
        {{.head = {NAN}}, {1, 1, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        build(shapes[i], 8);
        CHECK(!mesh.triangles.count && !mesh.positions.count);
    }
    build((Shape){.size = {1, 1, 1}}, 8);
    vec_each (part, &mesh.normals) CHECK(isfinite(*part));
    double low[3], high[3];
    CHECK(!scene_bounds(&(Scene){.shapes = {&(Shape){UPRIGHT, .kind = SHAPE_PLANE}, 1}}, low, high));
}

int main(void) {
    check_solid(SHAPE_FRUSTUM, 3, 2, 2, 20 * M_PI, 12 * M_PI);
    check_solid(SHAPE_FRUSTUM, 4, 4, 1, 42 * M_PI, 28 * M_PI);
    check_solid(SHAPE_FRUSTUM, 4, 3, 0, 24 * M_PI, 12 * M_PI);
    check_solid(SHAPE_FRUSTUM, 4, 0, 3, 24 * M_PI, 12 * M_PI);
    check_solid(SHAPE_SPHERE, 2, 0, 0, 16 * M_PI, 32 * M_PI / 3);
    check_solid(SHAPE_BOX, 2, 3, 4, 52, 24);
    test_open_ends();
    test_flat_shapes();
    test_given_mesh();
    test_shapes_without_area();
    mesh_free(&mesh);
    return 0;
}
