#include "light/surface.h"

static Vec interpolated(const Hit *hit, const float *values, size_t width) {
    double weights[3] = {1.0 - hit->uv[0] - hit->uv[1], hit->uv[0], hit->uv[1]};
    Vec sum = {0};
    for (int corner = 0; corner < 3; corner++)
        for (size_t i = 0; i < width; i++)
            sum.at[i] += weights[corner] * values[width * hit->corners[corner] + i];
    return sum;
}

static const Mesh *mesh_of(const Scene *scene, const Hit *hit) {
    return hit->corners ? &scene->meshes.at[hit->shape->detail] : NULL;
}

// Textures repeat.
static size_t wrapped(double place, uint32_t size) {
    return (size_t)clamped((place - floor(place)) * size, 0, size - 1);
}

static const uint8_t *texel_at(const Scene *scene, const Hit *hit) {
    const Texture *texture = &scene->textures.at[hit->material->texture - 1];
    const Mesh *mesh = mesh_of(scene, hit);
    Vec uv = xyz(hit->uv[0], hit->uv[1], 0);
    if (mesh) uv = mesh->uvs.count ? interpolated(hit, mesh->uvs.at, 2) : (Vec){0};
    size_t row = texture->height - 1 - wrapped(uv.y, texture->height);
    return texture->rgba + 4 * (row * texture->width + wrapped(uv.x, texture->width));
}

bool is_cut_out(const Scene *scene, const Hit *hit) {
    return hit->material->texture && texel_at(scene, hit)[3] < 128;
}

Color surface_color(const Scene *scene, const Hit *hit) {
    if (hit->material->texture) {
        const uint8_t *texel = texel_at(scene, hit);
        return (Color){{texel[0] / 255.0F, texel[1] / 255.0F, texel[2] / 255.0F}};
    }
    const Mesh *mesh = mesh_of(scene, hit);
    if (!mesh || !mesh->colors.count) return hit->material->diffuse;
    Vec color = interpolated(hit, mesh->colors.at, 3);
    return (Color){{color.x, color.y, color.z}};
}

Vec smooth_normal(const Scene *scene, const Hit *hit) {
    const Mesh *mesh = mesh_of(scene, hit);
    if (!mesh || !mesh->normals.count) return hit->normal;
    Axes axes = axes_of(&hit->shape->at), cofactors = cofactors_of(&axes);
    Vec normal = combined(&cofactors, interpolated(hit, mesh->normals.at, 3));
    double agreement = dot(normal, hit->normal);
    return fabs(agreement) > 0 ? unit(times(normal, agreement)) : hit->normal;
}
