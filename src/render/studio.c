#include "render/studio.h"

#include <stdlib.h>

#include "scene/srgb.h"

// The least radius of a twig, in pixels of a picture of the default size.
static const double HAIRLINE = 0.3, FLAT_HAIRLINE = 0.55;
// The angular radius of the sun. It is wider than the real one, for softer shadows.
static const double SUN_WIDTH = 0.025;
// The exposure is measured on a grid with so many points to a side.
enum { METER = 64 };

void studio_trace(const Studio *studio, const Ray *rays, int count, Hit *hits) {
    stage_trace(studio->stage, rays, count, hits);
    for (int i = 0; i < count; i++) {
        const Ray *ray = &rays[i];
        if (hits[i].shape) continue;
        hits[i].material = NULL;
        if (!studio->view.has_ground || ray->direction.z >= 0) continue;
        double distance = (studio->view.ground - ray->origin.z) / ray->direction.z;
        hits[i] = (Hit){NULL, &studio->ground, distance, along(ray->origin, ray->direction, distance),
                        xyz(0, 0, 1)};
    }
}

Vec source_light(const Studio *studio, const Source *source, const Hit *hit, double u, double v,
                 Ray *shadow) {
    const Beam *beam = &source->beam;
    if (beam->lamp->kind == LAMP_DIRECTIONAL) {
        *shadow = ray_from(hit, times(polar(&beam->axes, 1 - u * SUN_WIDTH * SUN_WIDTH / 2, v), -1));
        return source->color;
    }
    Vec to_lamp = minus(origin_of(&beam->lamp->at), hit->position);
    double bulb = SUN_WIDTH * studio->view.radius, distance = norm(to_lamp);
    Axes axes = axes_around(unit(to_lamp));
    double squared = distance * distance + bulb * bulb;
    *shadow = ray_from(hit, polar(&axes, 1 - u * bulb * bulb / squared / 2, v));
    // A lamp often sits at the tip of a stem, which must not hide it.
    shadow->reach = greater(distance - bulb, 0);
    return times(source->color, beam_intensity(beam, times(axes.z, -1)) / squared);
}

static void drop_sources(Studio *studio) {
    vec_each (source, &studio->sources) beam_free(&source->beam);
    vec_free(&studio->sources);
}

static double irradiance_at(const Studio *studio, const Hit *hit) {
    double sum = 0;
    vec_each (source, &studio->sources) {
        Ray shadow;
        bool blocked;
        Vec light = source_light(studio, source, hit, 0, 0, &shadow);
        stage_blocks(studio->stage, &shadow, 1, &blocked);
        if (!blocked) sum += brightest(light) * greater(dot(shadow.direction, hit->normal), 0);
    }
    return sum;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The irradiance of the brightest tenth of what is lit and near. 0 if nothing is.
static double measure_light(const Studio *studio) {
    double levels[METER * METER];
    size_t count = 0;
    for (int row = 0; row < METER; row++) {
        for (int column = 0; column < METER; column++) {
            Ray ray = view_ray(&studio->view, (column + 0.5) / METER * studio->options->width,
                               (row + 0.5) / METER * studio->options->height);
            Hit hit;
            studio_trace(studio, &ray, 1, &hit);
            if (!hit.material || norm(minus(hit.position, studio->view.centre)) > 1.2 * studio->view.radius)
                continue;
            levels[count] = irradiance_at(studio, &hit);
            count += levels[count] > 0;
        }
    }
    qsort(levels, count, sizeof *levels, compare_doubles);
    return count ? levels[count * 9 / 10] : 0;
}

static void rank_sources(Studio *studio) {
    double total = 0, sum = 0;
    vec_each (source, &studio->sources) {
        const Lamp *lamp = source->beam.lamp;
        double distance =
            greater(norm(minus(origin_of(&lamp->at), studio->view.centre)), studio->view.radius);
        total += source->chance =
            brightest(source->color) / (lamp->kind == LAMP_DIRECTIONAL ? 1 : M_PI * distance * distance);
    }
    vec_each (source, &studio->sources) source->chances_so_far = sum += source->chance /= total;
}

static bool use_own_lamps(Studio *studio) {
    vec_each (lamp, &studio->scene->lamps) {
        Vec color = widened(lamp->color.rgb);
        double sum = dot(color, xyz(1, 1, 1));
        if (lamp_shines(lamp) && sum > 0)
            vec_push(&studio->sources, (Source){beam_of(lamp), times(color, lamp->power / sum)});
    }
    double level = studio->sources.count ? measure_light(studio) : 0;
    if (!(level > 0 && isfinite(level))) {
        drop_sources(studio);
        return false;
    }
    vec_each (source, &studio->sources) source->color = times(source->color, 0.95 / level);
    rank_sources(studio);
    studio->sky = times(studio->sky, 0.7);
    return true;
}

// The sun stands behind the camera's left shoulder, wherever the camera is.
static void use_sun(Studio *studio) {
    Axes axes = studio->view.axes;
    if (!studio->view.flat) axes = (Axes){axes.x, xyz(0, 0, 1), xyz(-axes.x.y, axes.x.x, 0)};
    Vec head = combined(&axes, studio->view.flat ? xyz(0.3, -0.4, 1) : xyz(0.52, -0.8, 0.42));
    studio->sun = (Lamp){.at.head = {head.x, head.y, head.z}, .kind = LAMP_DIRECTIONAL};
    Vec color = studio->view.flat ? xyz(0.55, 0.55, 0.55) : xyz(1.08, 0.99, 0.84);
    vec_push(&studio->sources, (Source){beam_of(&studio->sun), color});
}

static bool is_pale(const Studio *studio) {
    double sum = 0;
    vec_each (shape, &studio->scene->shapes)
        sum += luminance(linear_color(studio, studio->scene->materials.at[shape->material].diffuse.rgb));
    return sum > 0.55 * studio->scene->shapes.count;
}

static void set_surroundings(Studio *studio) {
    // Pale shapes, such as the turtle's yellow segments, need something darker behind them.
    static const float backdrops[2][2][2][3] = {
        {{{0.70F, 0.82F, 0.95F}, {0.97F, 0.97F, 0.95F}}, {{0.27F, 0.42F, 0.64F}, {0.66F, 0.75F, 0.82F}}},
        {{{1, 1, 1}, {1, 1, 1}}, {{0.11F, 0.14F, 0.20F}, {0.11F, 0.14F, 0.20F}}},
    };
    bool pale = is_pale(studio);
    for (int i = 0; i < 2; i++)
        studio->backdrop[i] = linear_color(studio, backdrops[studio->view.flat][pale][i]);
    studio->ground.alpha = 1;
    studio->ground.diffuse = pale ? (Color){{0.40F, 0.45F, 0.41F}} : (Color){{0.71F, 0.73F, 0.64F}};
    studio->sky = studio->view.flat ? xyz(0.55, 0.55, 0.55) : xyz(0.46, 0.52, 0.62);
    Vec ambient = {0};
    vec_each (lamp, &studio->scene->lamps)
        if (lamp->kind == LAMP_AMBIENT) ambient = plus(ambient, linear_color(studio, lamp->color.rgb));
    studio->sky = along(studio->sky, ambient, 0.4 / greater(luminance(ambient), 1));
}

// In a forest the twigs are countless and shorter than a pixel. Thickened, they would bury the foliage.
static double hairline_of(const Studio *studio) {
    const RenderOptions *options = studio->options;
    double pixel =
        studio->view.pixel * greater(lesser(options->width, options->height) / DEFAULT_PICTURE_HEIGHT, 1);
    if (studio->view.flat) return FLAT_HAIRLINE * pixel;
    double length = 0, segments = 0;
    vec_each (shape, &studio->scene->shapes) {
        if (shape->kind != SHAPE_FRUSTUM || !shape_is_placed(shape)) continue;
        length += fabsf(shape->size[0]) * norm(widened(shape->at.head)), segments++;
    }
    double full = HAIRLINE * pixel;
    return length > 200 * studio->view.radius ? lesser(full, 0.07 * length / segments) : full;
}

void studio_open(Studio *studio, const Scene *scene, const RenderOptions *options, double reserved) {
    *studio = (Studio){scene, options, view_of(scene, options, reserved)};
    for (int i = 0; i <= GAMMA_STEPS; i++) studio->linear[i] = decode_srgb((double)i / GAMMA_STEPS);
    vec_each (material, &scene->materials)
        studio->see_through |= material->alpha < 1 || luminance(widened(material->transparency.rgb)) > 0;
    studio->stage =
        stage_new(scene, &(StageOptions){.hairline = hairline_of(studio), .threads = options->threads});
    set_surroundings(studio);
    if (!use_own_lamps(studio)) use_sun(studio);
}

void studio_close(Studio *studio) {
    drop_sources(studio);
    stage_free(studio->stage);
}
