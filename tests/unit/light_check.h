// What the tests of the light model share.
#pragma once

#include "check.h"
#include "light/light.h"
#include "scenery.h"

static inline LightSettings with_rays(int rays) {
    return (LightSettings){.rays = rays,
                           .depth = 10,
                           .min_power = 0.001,
                           .sensors = true,
                           .buckets = 10,
                           .shortest = 380,
                           .longest = 720};
}

// Every run must balance.
static inline LightResult *run(const Scene *scene, LightSettings settings) {
    Text error = {0};
    LightResult *result = light_compute(scene, &settings, &error);
    CHECK(result);
    LightBalance sums = light_balance(result);
    CHECK_NEAR(sums.absorbed + sums.escaped + sums.cut_off, sums.emitted + sums.created, 1e-9 * sums.emitted);
    return result;
}

static inline void finish(Scene *scene, LightResult *result) {
    light_free(result);
    scene_free(scene);
}

static inline double power_of(const LightResult *result, uint32_t node, LightQuantity quantity) {
    return light_of_node(result, node, quantity, NULL);
}

// For a value that each of the rays adds to with the given chance: four binomial standard deviations.
#define check_share(value, expected, chance, rays)                                                           \
    CHECK_NEAR(value, expected, 4 * (expected)*sqrt((1 - (chance)) / ((chance) * (rays))))
