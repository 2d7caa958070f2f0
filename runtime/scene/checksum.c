#include "scene/checksum.h"

#include <string.h>

static uint64_t stir(uint64_t checksum, uint64_t word) {
    checksum = (checksum ^ word) * 0x9E3779B97F4A7C15U;
    return checksum ^ checksum >> 32;
}

uint64_t checksum_add(uint64_t checksum, const void *bytes, size_t size) {
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        checksum = stir(checksum, word);
    }
    if (at < size) memcpy(&word, (const char *)bytes + at, size - at);
    return stir(stir(checksum, word), size);
}

#define ADD(v) (sum = checksum_add(sum, (v).at, (v).count * sizeof *(v).at))

uint64_t scene_checksum(const Scene *scene) {
    uint64_t sum = 0;
    ADD(scene->shapes), ADD(scene->materials), ADD(scene->sensors), ADD(scene->cloners);
    vec_each (mesh, &scene->meshes)
        ADD(mesh->positions), ADD(mesh->normals), ADD(mesh->uvs), ADD(mesh->colors), ADD(mesh->triangles);
    vec_each (spectrum, &scene->spectra) ADD(spectrum->wavelengths), ADD(spectrum->values);
    vec_each (texture, &scene->textures)
        sum = checksum_add(sum, texture->rgba, (size_t)texture->width * texture->height * 4);
    vec_each (lamp, &scene->lamps) {
        sum = checksum_add(sum, lamp, offsetof(Lamp, intensities));
        sum = checksum_add(sum, lamp->intensities, (size_t)lamp->rows * lamp->columns * sizeof(float));
        sum = stir(sum, (uint64_t)lamp->node << 8 | lamp->layer);
    }
    return sum;
}
