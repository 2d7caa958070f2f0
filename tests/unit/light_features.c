// Materials, sensors, spectra, clones and settings of the light model. Bounds are as in light_physics.c.
#include <string.h>

#include "light/spectrum.h"
#include "light_check.h"

// A narrow beam of 3 W falls on a square, above a black floor.
static Scene beam_on(Material material, Vec normal) {
    Scene scene = {0};
    add_square(&scene, UP, normal, 1, add_material(&scene, material));
    add_shape(&scene, SHAPE_PLANE, heading((Vec){0}, UP), UP, add_rgb(&scene, 0, 0, 0));
    add_lamp(&scene, LAMP_SPOT, xyz(0, 0, 2), DOWN, 3)->outer_angle = 0.01F;
    return scene;
}

static void check_fate(Scene scene, double absorbed, double reflected, double transmitted) {
    LightResult *result = run(&scene, with_rays(20000));
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED), absorbed, 1e-6);
    CHECK_NEAR(power_of(result, 0, LIGHT_REFLECTED), reflected, 1e-6);
    CHECK_NEAR(power_of(result, 0, LIGHT_TRANSMITTED), transmitted, 1e-6);
    CHECK_NEAR(power_of(result, 1, LIGHT_ABSORBED), transmitted, 4 * light_error(result, 1, LIGHT_ABSORBED));
    CHECK_NEAR(light_balance(result).created, absorbed + reflected + transmitted - 3, 1e-6);
    finish(&scene, result);
}

static void materials(void) {
    Material phong = {MATERIAL_PHONG,
                      {{0.1F, 0.3F, 0.2F}},
                      .specular = grey(0.1F),
                      .transparency = grey(0.2F),
                      .diffuse_transparency = {{0.3F, 0.1F, 0}},
                      .exponent = 4};
    check_fate(beam_on(phong, UP), 1.1, 0.9, 1);
    phong.interpolated_transparency = true;
    check_fate(beam_on(phong, UP), 1.28, 0.72, 1);
    // S = 2: a quarter of the rays pass with weight 2, and the rest reflect with (4/3, 2/3, 0).
    check_fate(beam_on((Material){.diffuse = {{1, 0.5F, 0}}, .alpha = 0.5F}, UP), 0.75 * 4 / 3, 1.5, 1.5);
    Material sided = {.diffuse = grey(1), .alpha = 1, .back = 2};
    check_fate(beam_on(sided, UP), 0, 3, 0);
    check_fate(beam_on(sided, DOWN), 3, 0, 0);
    for (int side = -1; side <= 1; side += 2) {
        Scene scene = beam_on(sided, UP);
        scene.shapes.at[0].kind = SHAPE_LABEL;
        add_square_mesh(&scene,
                        placed(xyz(-0.5, -0.5, 1), (Axes){xyz(1, 0, 0), xyz(0, 1, 0), times(UP, side)}), 0)
            ->node = 0;
        check_fate(scene, side > 0 ? 0 : 3, side > 0 ? 3 : 0, 0);
    }
}

// The texture's top row is clear, and its bottom row is red and white.
static void cut_out(bool as_mesh) {
    Scene scene = {0};
    static const uint8_t texels[] = {9, 9, 9, 0, 9, 9, 9, 100, 255, 0, 0, 255, 255, 255, 255, 200};
    vec_push(&scene.textures, (Texture){2, 2, memcpy(allocate(16, 1), texels, 16)});
    uint32_t leaf = add_material(&scene, (Material){.texture = 1});
    if (as_mesh)
        add_square_mesh(&scene, heading(UP, UP), leaf);
    else
        add_shape(&scene, SHAPE_PARALLELOGRAM,
                  placed(xyz(0.5, 0, 1), (Axes){xyz(-1, 0, 0), UP, xyz(0, 1, 0)}), xyz(1, 1, 0), leaf);
    add_square(&scene, xyz(0.5, 1, 0.999), UP, 1, add_rgb(&scene, 0, 0, 0));
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 5), DOWN, 12);
    LightResult *result = run(&scene, with_rays(50000));
    check_share(power_of(result, 0, LIGHT_RECEIVED), 6, 0.19, 50000);
    check_share(power_of(result, 0, LIGHT_ABSORBED), 2, 0.09, 50000);
    check_share(power_of(result, 1, LIGHT_ABSORBED), 12, 0.39, 50000);
    finish(&scene, result);
}

// All the sensors are in one place, and none takes light from another.
static void sensors(void) {
    Scene scene = {0};
    Sensor plain = {heading(UP, UP), 0.5F, 0, {1, 1, 1}, .two_sided = true, .node = 4000000000};
    vec_push(&scene.sensors, plain);
    vec_push(&scene.sensors, (Sensor){heading(UP, xyz(0.8, 0, 0.6)), 0.5F, 2, {1, 0, 0}, .node = 1});
    vec_push(&scene.sensors, (Sensor){heading(UP, DOWN), 0.5F, 0, {1, 1, 1}, .node = 2});
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 5), DOWN, 90);
    LightSettings settings = with_rays(30000);
    LightResult *result = run(&scene, settings);
    check_share(power_of(result, plain.node, LIGHT_SENSED), 90 / (4 * M_PI), 0.25, 30000);
    check_share(power_of(result, 1, LIGHT_SENSED), 30 * 3 * 0.36 / (2 * M_PI), 0.25, 30000);
    CHECK(power_of(result, 2, LIGHT_SENSED) == 0 && light_balance(result).absorbed == 0);
    light_free(result);

    // In an endless stand, and under a roof that hides half of it.
    settings.tile = (Tile){{0, 0}, {2, 2}};
    add_square(&scene, xyz(0.5, 0, 2), UP, 1, add_rgb(&scene, 0, 0, 0));
    result = run(&scene, settings);
    check_share(power_of(result, plain.node, LIGHT_SENSED), 45 / (4 * M_PI), 0.098, 30000);
    light_free(result);
    settings.sensors = false;
    result = run(&scene, settings);
    CHECK(power_of(result, plain.node, LIGHT_SENSED) == 0);
    finish(&scene, result);
}

static uint32_t add_ramp(Scene *scene, float at_400, float at_700) {
    Spectrum ramp = {0};
    for (int i = 0; i < 2; i++)
        vec_push(&ramp.wavelengths, i ? 700 : 400), vec_push(&ramp.values, i ? at_700 : at_400);
    vec_push(&scene->spectra, ramp);
    return scene->spectra.count;
}

// With x from 0 to 1 over the domain, the lamp gives 6 x and the leaf reflects x.
static void spectra(void) {
    Scene scene = beam_on((Material){MATERIAL_PHONG, .diffuse.spectrum = 1}, UP);
    scene.lamps.at[0].color.spectrum = add_ramp(&scene, 0, 1);
    LightSettings settings = with_rays(20000);
    settings.mode = MEASURE_BUCKETS, settings.buckets = 2, settings.shortest = 400, settings.longest = 700;
    LightResult *result = run(&scene, settings);
    double values[3], bound = 4 * light_error(result, 0, LIGHT_ABSORBED);
    CHECK(light_channels(result) == 2 && bound < 0.02);
    light_of_node(result, 0, LIGHT_RECEIVED, values);
    CHECK_NEAR(values[0], 0.75, 1e-6);
    light_of_node(result, 0, LIGHT_ABSORBED, values);
    CHECK_NEAR(values[0], 0.5, bound);
    CHECK_NEAR(values[1], 0.5, bound);
    light_free(result);

    add_ramp(&scene, 5e6F, 5e6F);
    settings.mode = MEASURE_WEIGHTED, settings.weights = scene.spectra.at, settings.weight_count = 1;
    result = run(&scene, settings);
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED), 0.5, 1e-3);
    light_free(result);
    settings.weights++;
    result = run(&scene, settings);
    CHECK_NEAR(power_of(result, 0, LIGHT_ABSORBED), 5e6, 5e3);
    light_free(result);

    // Only FluxLightModel takes a lamp's colour from its curve.
    for (int flux = 0; flux < 2; flux++) {
        settings.mode = MEASURE_RGB, settings.flux = flux;
        result = run(&scene, settings);
        CHECK_NEAR(light_of_node(result, 0, LIGHT_RECEIVED, values), 3, 1e-6);
        CHECK(flux ? values[0] > values[1] && values[1] > 2 * values[2] : values[0] == values[2]);
        light_free(result);
    }
    float rgb[3];
    spectrum_rgb(&scene.spectra.at[1], rgb);
    for (int i = 0; i < 3; i++) CHECK_NEAR(rgb[i], 5e6, 1);
    scene_free(&scene);
}

// Three copies are stacked in the beam and two of those stacks stand side by side.
static void clones(bool flux) {
    Scene scene = {0};
    vec_push(&scene.cloners, (Cloner){{2, 3}, {{1.5, 0, 0}, {0, 0, 0.25}}});
    add_shape(&scene, SHAPE_BOX, heading((Vec){0}, UP), xyz(0.1, 1, 1), add_rgb(&scene, 0, 0, 0))->cloner = 1;
    add_square(&scene, xyz(-1.5, 0, -1), UP, 1, 0);
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 5), DOWN, 15);
    LightSettings settings = with_rays(60000);
    settings.flux = flux;
    LightResult *result = run(&scene, settings);
    check_share(power_of(result, 0, LIGHT_ABSORBED), flux ? 3.0 : 5.0, 0.12, 60000);
    check_share(power_of(result, 1, LIGHT_ABSORBED), flux ? 0.0 : 15.0, 0.06, 60000);
    finish(&scene, result);
}

// Each ray of the dim lamp is far below the unit in which sums are kept.
static void dim_beside_bright(void) {
    Scene scene = beam_on((Material){.alpha = 1}, UP);
    add_lamp(&scene, LAMP_SPOT, xyz(5, 0, 2), UP, 3e10F)->outer_angle = 0.1F;
    LightResult *result = run(&scene, with_rays(1000));
    check_share(power_of(result, 0, LIGHT_ABSORBED), 3.0, 0.29, 1000);
    finish(&scene, result);
}

static void layers_and_misplaced_lamps(void) {
    Scene scene = {0};
    uint32_t black = add_rgb(&scene, 0, 0, 0);
    for (int i = 0; i < 4; i++) add_square(&scene, xyz(0, 0, i), UP, 1, black)->layer = i;
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 1.5), DOWN, 1)->node = 9;
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 9), DOWN, 1)->layer = 1;
    LightSettings settings = with_rays(1);
    settings.hidden_layers = 1 << 1;
    LightResult *result = run(&scene, settings);
    CHECK(light_hits(result, 0) > 50 &&
          light_hits(result, 1) + light_hits(result, 2) + light_hits(result, 3) == 0);
    size_t count;
    const MisplacedLamp *lamp = light_misplaced_lamps(result, &count);
    CHECK(count == 1 && lamp->lamp_node == 9 && lamp->shapes == 2 && lamp->first_shape_node == 2);
    light_free(result);
    scene.lamps.at[0].distant = true;
    result = run(&scene, settings);
    light_misplaced_lamps(result, &count);
    CHECK(count == 0 && light_hits(result, 3) > 50);
    finish(&scene, result);
}

// Each leaf is there twice, so the result also depends on the order in Embree's tree.
static void threads_change_nothing(void) {
    Scene scene = {0};
    uint32_t leaf = add_rgb(&scene, 0.3F, 0.6F, 0.2F);
    for (int i = 0; i < 2; i++) add_canopy(&scene, &(Stream){3}, 20000, (Vec){0}, 0.03, leaf);
    for (size_t i = 0; i < scene.shapes.count; i += 4) scene.shapes.at[i].kind = SHAPE_BOX;
    add_lamp(&scene, LAMP_DIRECTIONAL, xyz(0, 0, 5), xyz(1, 0, -2), 100);
    add_lamp(&scene, LAMP_POINT, xyz(1, 1, 0.5), UP, 100);
    LightResult *results[3];
    for (int i = 0; i < 3; i++) {
        LightSettings settings = with_rays(40000);
        settings.threads = i ? 5 : 1, settings.seed = i / 2;
        results[i] = run(&scene, settings);
    }
    double sum = 0;
    for (uint32_t node = 0; node < scene.shapes.count; node++) {
        for (LightQuantity quantity = 0; quantity < LIGHT_SENSED; quantity++)
            CHECK(power_of(results[0], node, quantity) == power_of(results[1], node, quantity));
        CHECK(light_error(results[0], node, LIGHT_ABSORBED) == light_error(results[1], node, LIGHT_ABSORBED));
        sum += power_of(results[0], node, LIGHT_ABSORBED);
    }
    CHECK_NEAR(sum, light_balance(results[0]).absorbed, 1e-4);
    CHECK(light_balance(results[0]).escaped == light_balance(results[1]).escaped);
    CHECK(light_balance(results[1]).absorbed != light_balance(results[2]).absorbed);
    for (int i = 0; i < 3; i++) light_free(results[i]);
    scene_free(&scene);
}

// Scattered light is as noisy as independent rays are, so here the stated error must be the true one.
// The deviation of 100 runs is itself uncertain by 7%.
static void error_matches_scatter(void) {
    Scene scene = beam_on((Material){.diffuse = grey(0.3F), .alpha = 1}, UP);
    add_square(&scene, xyz(0, 0, 3), DOWN, 2, 1);
    double sum = 0, squares = 0, stated = 0;
    for (int seed = 0; seed < 100; seed++) {
        LightSettings settings = with_rays(1000);
        settings.seed = seed;
        LightResult *result = run(&scene, settings);
        double power = power_of(result, 2, LIGHT_ABSORBED);
        sum += power, squares += power * power, stated += light_error(result, 2, LIGHT_ABSORBED) / 100;
        light_free(result);
    }
    CHECK_NEAR(sqrt((squares - sum * sum / 100) / 99) / stated, 1, 0.28);
    scene_free(&scene);
}

static void check_refused(LightSettings settings, const char *cause) {
    Text error = {0};
    CHECK(!light_compute(&(Scene){0}, &settings, &error) && strstr(text_string(&error), cause));
    vec_free(&error);
}

static bool read_flag(const void *flag) { return *(const bool *)flag; }

static void odd_input(void) {
    check_refused((LightSettings){0}, "rays, not 0");
    check_refused((LightSettings){.rays = 1, .depth = -1}, "depth");
    check_refused((LightSettings){.rays = 1, .tile.size = {1, 0}}, "tile");
    check_refused((LightSettings){.rays = 1, .mode = MEASURE_BUCKETS, .buckets = 513}, "buckets, not 513");
    check_refused((LightSettings){.rays = 1, .mode = MEASURE_BUCKETS, .buckets = 1}, "domain");
    check_refused((LightSettings){.rays = 1, .is_cancelled = read_flag, .context = &(bool){true}},
                  "cancelled");

    Scene scene = {0};
    add_odd_shapes(&scene);
    LightResult *result = run(&scene, with_rays(30000));
    CHECK(light_balance(result).emitted == 0 && light_error(result, 0, LIGHT_ABSORBED) == 0);
    light_free(result);
    for (LampKind kind = 0; kind <= LAMP_AMBIENT; kind++) add_lamp(&scene, kind, UP, DOWN, 1);
    result = run(&scene, with_rays(30000));
    vec_each (shape, &scene.shapes) CHECK(isfinite(power_of(result, shape->node, LIGHT_ABSORBED)));
    finish(&scene, result);
}

int main(void) {
    materials();
    for (int variant = 0; variant < 2; variant++) cut_out(variant), clones(variant);
    sensors();
    spectra();
    dim_beside_bright();
    layers_and_misplaced_lamps();
    threads_change_nothing();
    error_matches_scatter();
    odd_input();
}
