// Holds the light model to closed forms. A statistical bound is four standard deviations of independent
// rays; the seeds are fixed.
#include "light_check.h"

#include "light/daylight.h"

static void green_absorbs_two_thirds(double side) {
    Scene scene = {0};
    add_square(&scene, xyz(3, 4, 5), UP, side, add_rgb(&scene, 0, 1, 0));
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 20), DOWN, 100);
    LightResult *result = run(&scene, with_rays(50000));
    double rgb[3], arriving = 100 * side * side;
    check_share(light_of_node(result, 0, LIGHT_ABSORBED, rgb), arriving * 2 / 3, 2 / M_PI, 50000);
    CHECK(rgb[1] == 0 && rgb[0] == rgb[2]);
    check_share(power_of(result, 0, LIGHT_RECEIVED), arriving, 2 / M_PI, 50000);
    check_share(power_of(result, 0, LIGHT_REFLECTED), arriving / 3, 2 / M_PI, 50000);
    check_share(light_hits(result, 0), 50000 * 2 / M_PI, 2 / M_PI, 50000);
    CHECK_NEAR(light_balance(result).emitted, arriving * M_PI / 2, 1e-3);
    CHECK(power_of(result, 77, LIGHT_ABSORBED) == 0);
    finish(&scene, result);
}

// Beer's law. The bound, 0.01, is four deviations between random canopies of this size, rays included.
static void endless_canopy(int area_index, double zenith, double expected, Vec shift) {
    Scene scene = {0};
    Stream stream = {area_index};
    uint32_t black = add_rgb(&scene, 0, 0, 0);
    add_shape(&scene, SHAPE_PLANE, heading(xyz(0, 0, -0.1), UP), UP, black);
    add_canopy(&scene, &stream, area_index * 10000, shift, 0.02, black);
    Vec beam = xyz(0.6 * sin(zenith), 0.8 * sin(zenith), -cos(zenith));
    add_lamp(&scene, LAMP_DIRECTIONAL, (Vec){0}, beam, 100);
    LightSettings settings = with_rays(60000);
    settings.tile = (Tile){{0, 0}, {2, 2}};
    LightResult *result = run(&scene, settings);
    CHECK_NEAR(light_balance(result).emitted, 400 * cos(zenith), 1e-3);
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED) / (400 * cos(zenith)), expected, 0.01);
    CHECK(light_balance(result).escaped == 0);
    finish(&scene, result);
}

// A white floor is a Lambertian source, and the black wall beside it gets no direct light.
static void view_factor(void) {
    Scene scene = {0};
    add_square(&scene, xyz(0, 0, 0), UP, 1, add_rgb(&scene, 1, 1, 1));
    Axes upright = {xyz(1, 0, 0), xyz(0, 1, 0), UP};
    add_shape(&scene, SHAPE_PARALLELOGRAM, placed(xyz(0, 0.5, 0), upright), xyz(1, 1, 0),
              add_rgb(&scene, 0, 0, 0));
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 5), DOWN, 100);
    LightResult *result = run(&scene, with_rays(200000));
    check_share(power_of(result, 1, LIGHT_ABSORBED) / power_of(result, 0, LIGHT_REFLECTED), 0.20004, 0.2,
                light_hits(result, 0));
    finish(&scene, result);
}

static void white_loses_nothing(void) {
    Scene scene = {0};
    Stream stream = {1};
    Material leaf = {MATERIAL_PHONG,
                     grey(0.25F),
                     .specular = grey(0.25F),
                     .transparency = grey(0.25F),
                     .diffuse_transparency = grey(0.25F),
                     .exponent = 4};
    add_canopy(&scene, &stream, 300, (Vec){0}, 0.2, add_material(&scene, leaf));
    add_shape(&scene, SHAPE_FRUSTUM, heading(xyz(1, 1, 0), UP), xyz(1, 0.3, 0.1), add_rgb(&scene, 1, 1, 1));
    add_lamp(&scene, LAMP_POINT, xyz(0.3, 0.4, 0.5), UP, 100);
    LightSettings settings = with_rays(10000);
    settings.depth = 1000;
    LightResult *result = run(&scene, settings);
    LightBalance balance = light_balance(result);
    double received = 0;
    vec_each (shape, &scene.shapes) received += power_of(result, shape->node, LIGHT_RECEIVED);
    CHECK(received > 50);
    CHECK_NEAR(balance.escaped, 100, 1e-9);
    CHECK_NEAR(balance.absorbed + balance.cut_off + balance.created, 0, 1e-9);
    finish(&scene, result);
}

// Every ray hits the wall again and again, so no ray may leak and the roulette must be fair.
static void closed_room(ShapeKind kind, float albedo, int depth) {
    Scene scene = {0};
    Axes sheared = {xyz(2, 0, 0.5), xyz(0.3, -0.5, 0), xyz(0.2, 0, 1)};
    add_shape(&scene, kind, placed((Vec){0}, sheared), xyz(1, 2, 1), add_rgb(&scene, albedo, albedo, albedo));
    add_lamp(&scene, LAMP_POINT, xyz(0.1, 0, 0.5), UP, 100);
    LightSettings settings = with_rays(20000);
    settings.depth = depth, settings.min_power = 0;
    LightResult *result = run(&scene, settings);
    double left = pow(albedo, depth + 1), error = light_error(result, 0, LIGHT_ABSORBED);
    CHECK(error < 0.3);
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED), 100 * (1 - left), 4 * error + 1e-6);
    CHECK_NEAR(light_balance(result).absorbed_error, error, 1e-3);
    CHECK_NEAR(light_balance(result).cut_off, 100 * left, 0.3);
    CHECK_NEAR(light_hits(result, 0), 20000 * (depth + 1), 0.03 * 20000 * depth);
    finish(&scene, result);
}

// A flat or convex shape cannot hit itself. The second shape keeps the stage's centre far away.
static void no_self_shadow(ShapeKind kind, Vec place, Vec normal) {
    Scene scene = {0};
    uint32_t white = add_rgb(&scene, 1, 1, 1);
    Shape *shape = add_square(&scene, place, normal, 0.001, white);
    shape->kind = kind, shape->size[2] = 0.001F;
    add_square(&scene, times(place, -0.01), UP, 0.001, white);
    Vec aim = along(place, widened(scene.shapes.at[0].at.head), kind == SHAPE_SPHERE ? -0.0005 : 0);
    add_lamp(&scene, LAMP_SPOT, along(aim, unit(normal), 0.01), times(normal, -1), 1)->outer_angle = 0.02F;
    LightResult *result = run(&scene, with_rays(3000));
    CHECK(light_hits(result, 0) == 3000);
    CHECK_NEAR(light_balance(result).escaped, 1, 1e-9);
    finish(&scene, result);
}

// A convex body in a beam catches its shadow's area.
static void silhouette(ShapeKind kind, Axes axes, Vec size, int flags, Vec beam, double area) {
    Scene scene = {0};
    add_shape(&scene, kind, placed(xyz(1, 2, 3), axes), size, add_rgb(&scene, 0, 0, 0))->flags = flags;
    add_lamp(&scene, LAMP_DIRECTIONAL, times(beam, -50), beam, 1);
    LightResult *result = run(&scene, with_rays(40000));
    check_share(power_of(result, 0, LIGHT_ABSORBED), area, area / light_balance(result).emitted, 40000);
    finish(&scene, result);
}

static void silhouettes(void) {
    Axes plain = axes_around(UP), stretched = {xyz(2, 0, 0), xyz(0, -3, 0), xyz(1, 0, 1)};
    Vec north = xyz(0, 1, 0);
    silhouette(SHAPE_SPHERE, stretched, xyz(1, 0, 0), 0, north, 2 * M_PI);
    silhouette(SHAPE_SPHERE, (Axes){plain.x, plain.y}, xyz(1, 0, 0), 0, DOWN, M_PI);
    silhouette(SHAPE_FRUSTUM, stretched, xyz(2, 1, 0.5), 0, north, 6);
    silhouette(SHAPE_FRUSTUM, plain, xyz(-2, 1, 0), 0, north, 2);
    silhouette(SHAPE_FRUSTUM, plain, xyz(2, 1, 0.5), 0, DOWN, M_PI);
    silhouette(SHAPE_FRUSTUM, plain, xyz(2, 1, 0.5), SHAPE_BASE_OPEN | SHAPE_TOP_OPEN, DOWN, 0.75 * M_PI);
    silhouette(SHAPE_FRUSTUM, plain, xyz(2, 1, 1), 0, xyz(0.6, 0, -0.8), 0.8 * M_PI + 0.6 * 4);
    silhouette(SHAPE_BOX, plain, xyz(1, 2, 3), 0, xyz(2.0 / 3, 1.0 / 3, -2.0 / 3), 2 + 2.0 / 3 + 4);
    silhouette(SHAPE_BOX, stretched, xyz(1, 2, 3), 0, north, 4);
}

// A black ball covers the cone of the given half angle about `direction`.
static double caught(Lamp lamp, Vec direction, double angle) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_SPHERE, heading(direction, UP), xyz(sin(angle), 0, 0), add_rgb(&scene, 0, 0, 0));
    vec_push(&scene.lamps, lamp);
    LightResult *result = run(&scene, with_rays(50000));
    double power = power_of(result, 0, LIGHT_ABSORBED);
    scene.lamps.count = 0;
    finish(&scene, result);
    return power;
}

static void lamps(void) {
    Lamp lamp = {heading(xyz(0, 0, 0), UP), LAMP_POINT, grey(1), 1, .inner_angle = 0.3F, .outer_angle = 0.9F};
    double share = (1 - cos(0.7)) / 2;
    check_share(caught(lamp, xyz(1, 0, 0), 0.7), share, share, 50000);

    // The smooth step's upper half holds 13/16 of its area.
    lamp.kind = LAMP_SPOT;
    double middle = (cos(0.3) + cos(0.9)) / 2;
    share = (1 - cos(0.3) + (cos(0.3) - cos(0.9)) * 13 / 32) / (1 - middle);
    check_share(caught(lamp, UP, acos(middle)), share, share, 50000);
    CHECK_NEAR(caught(lamp, UP, 0.901), 1, 1e-8);

    // The intensity falls linearly from the head to the equator.
    lamp.kind = LAMP_POINT, lamp.rows = 1, lamp.columns = 2, lamp.intensities = (float[]){5, 0};
    share = (1 - cos(0.8) - 2 / M_PI * (sin(0.8) - 0.8 * cos(0.8))) / (1 - 2 / M_PI);
    check_share(caught(lamp, UP, 0.8), share, share, 50000);

    // Only the row at the azimuth -pi / 2 shines.
    lamp.rows = 4, lamp.columns = 1, lamp.intensities = (float[]){0, 1, 0, 0};
    CHECK(caught(lamp, xyz(0, -1, 0), 1.5) > 0.9 && caught(lamp, xyz(0, 1, 0), 1.5) == 0);
}

static void sun_and_sky(void) {
    CHECK_NEAR(asin(daylight_at(52, 172, 12).toward_sun.z) * 180 / M_PI, 90 - 52 + 23.44, 0.1);
    CHECK(daylight_at(52, 172, 12).toward_sun.y < 0 && daylight_at(-35, 172, 12).toward_sun.y > 0);
    CHECK_NEAR(daylight_at(30, 81, 6).toward_sun.x, 1, 1e-3);
    CHECK(daylight_at(80, 355, 12).direct == 0 && daylight_at(80, 172, 0).direct > 0);

    Scene scene = {0};
    Daylight daylight = daylight_at(52, 120, 9);
    add_shape(&scene, SHAPE_PLANE, heading(xyz(0, 0, 50), UP), UP, add_rgb(&scene, 0, 0, 0));
    add_daylight(&scene, &daylight, &(Lamp){.color = grey(1)});
    LightSettings settings = with_rays(1000);
    settings.tile = (Tile){{0, 0}, {1, 1}};
    LightResult *result = run(&scene, settings);
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED),
               daylight.direct * daylight.toward_sun.z + daylight.diffuse, 1e-3);
    light_free(result);

    // A ball gets 12/7 of the overcast sky's horizontal irradiance on its cross-section.
    scene.shapes.at[0].kind = SHAPE_SPHERE, scene.shapes.at[0].size[0] = 1;
    result = run(&scene, with_rays(100000));
    check_share(power_of(result, 0, LIGHT_ABSORBED), M_PI * (daylight.direct + daylight.diffuse * 12 / 7),
                1.0 / 3, 100000);
    finish(&scene, result);
}

int main(void) {
    green_absorbs_two_thirds(1);
    green_absorbs_two_thirds(2);
    endless_canopy(1, 0, 0.6065, (Vec){0});
    endless_canopy(3, 0, 0.2231, xyz(0.7, -1.3, 0));
    endless_canopy(1, M_PI / 3, 0.3679, xyz(101, 0.5, 0));
    endless_canopy(3, M_PI / 3, 0.0498, (Vec){0});
    view_factor();
    white_loses_nothing();
    for (ShapeKind kind = SHAPE_FRUSTUM; kind <= SHAPE_BOX; kind++) {
        closed_room(kind, 0.6F, 4);
        closed_room(kind, 0.9F, 0);
    }
    Stream stream = {5};
    for (int i = 0; i < 40; i++)
        no_self_shadow(i % 4, times(any_direction(&stream), 1000), any_direction(&stream));
    silhouettes();
    lamps();
    sun_and_sky();
}
