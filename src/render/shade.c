#include "render/shade.h"

#include <string.h>

// How many see-through surfaces a ray passes.
enum { MAX_LAYERS = 12 };
// Of many lamps a sample weighs only so many, and their light counts as soft.
enum { LAMP_CANDIDATES = 6 };
// The light that shines through a leaf, and that comes back from whatever hides the sky.
static const double TRANSLUCENCY = 0.4, BOUNCE = 0.28;
// Only things within this part of the scene's radius hide the sky, or the inside of a crown would be black.
static const double SKY_REACH = 0.3;

typedef struct {
    Pixel *pixel;
    uint32_t x, y, index; // of the pixel, and within it
    bool takes_soft;
    double share; // of the pixel
    Ray ray;
    Hit hit;
    Vec normal, albedo, light;
    Ray shadow;
} Sample;

typedef enum { OUTWARD, AROUND, LAMP_CHOICE } Dimension;

// Stands in for a random number. The steps, in parts of 2^32, spread the values evenly over a pixel and
// its neighbours. They were searched for the least ripple after soft light is shared.
static double spread(const Sample *sample, Dimension dimension) {
    static const uint32_t steps[][3] = {
        {0xC02451F3, 0x3FF89149, 0xA54551C2},
        {0xE52098C0, 0xD34B610D, 0x71794679},
        {0xA54FF53A, 0x3C6EF372, 0x5DB3D743},
    };
    const uint32_t *step = steps[dimension];
    return (uint32_t)(sample->x * step[0] + sample->y * step[1] + sample->index * step[2]) * 0x1p-32;
}

static void add(float sum[3], Vec value, double weight) {
    for (int i = 0; i < 3; i++) sum[i] += (float)(value.at[i] * weight);
}

static double opacity(const Material *material) {
    if (material->kind == MATERIAL_PHONG)
        return clamped(1 - luminance(widened(material->transparency.rgb)), 0, 1);
    return material->texture ? 1 : clamped(material->alpha, 0, 1);
}

static bool is_kind(const Hit *hit, ShapeKind kind) { return hit->shape && hit->shape->kind == kind; }

// Endless ground fades into the backdrop.
static double presence(const Studio *studio, const Hit *hit) {
    if (!hit->material) return 0;
    if (hit->shape && hit->shape->kind != SHAPE_PLANE) return 1;
    Vec offset = minus(hit->position, studio->view.centre);
    offset = along(offset, hit->normal, -dot(offset, hit->normal));
    double left = 1 - smooth_step(0.8, 3.2, norm(offset) / studio->view.radius);
    return left * left;
}

static double facing(const Sample *sample, Vec to_lamp) {
    double cosine = dot(sample->normal, to_lamp);
    bool is_thin = is_kind(&sample->hit, SHAPE_PARALLELOGRAM) || is_kind(&sample->hit, SHAPE_MESH);
    return cosine > 0 ? cosine : is_thin ? -cosine * TRANSLUCENCY : 0;
}

// Picks one lamp, by the light that it would give, to stand for all.
static void choose_lamp(const Studio *studio, Sample *sample) {
    size_t lamps = studio->sources.count, candidates = lamps < LAMP_CANDIDATES ? lamps : LAMP_CANDIDATES;
    const Source *source = studio->sources.at;
    Vec lights[LAMP_CANDIDATES];
    Ray shadows[LAMP_CANDIDATES];
    double sums[LAMP_CANDIDATES], total = 0, choice = spread(sample, LAMP_CHOICE);
    for (size_t i = 0; i < candidates; i++) {
        double weight = 1;
        if (lamps > candidates) {
            double place = (i + spread(sample, AROUND)) / candidates;
            while (source->chances_so_far < place && source < &vec_last(&studio->sources)) source++;
            weight = 1 / (source->chance * candidates);
        } else {
            source = &studio->sources.at[i];
        }
        lights[i] = source_light(studio, source, &sample->hit, spread(sample, OUTWARD),
                                 spread(sample, AROUND), &shadows[i]);
        lights[i] = times(lights[i], facing(sample, shadows[i].direction) * weight);
        sums[i] = total += luminance(lights[i]);
    }
    for (size_t i = 0; i < candidates; i++) {
        if (sums[i] <= choice * total) continue;
        sample->light = times(lights[i], total / luminance(lights[i])), sample->shadow = shadows[i];
        return;
    }
}

// A highlight, as a share of the lamp's light. Plain materials get a faint one, which shows their form.
static Vec gleam(const Studio *studio, const Sample *sample) {
    const Material *material = sample->hit.material;
    double cosine = dot(sample->normal, unit(minus(sample->shadow.direction, sample->ray.direction)));
    if (!sample->hit.shape || studio->view.flat || cosine <= 0 ||
        dot(sample->normal, sample->shadow.direction) <= 0)
        return (Vec){0};
    if (material->kind == MATERIAL_PHONG)
        return times(linear_color(studio, material->specular.rgb),
                     powf(cosine, 4 * greater(material->exponent, 0)));
    return times(xyz(1, 1, 1), 0.05 * powf(cosine, 32));
}

static bool is_softly_lit(const Studio *studio, const Sample *sample) {
    return !sample->hit.shape || studio->sources.count > LAMP_CANDIDATES;
}

// Books what needs no more rays, and returns the share that is left for what lies behind.
static double open_sample(const Studio *studio, Sample *sample, Vec backdrop) {
    const Hit *hit = &sample->hit;
    double present = presence(studio, hit);
    add(sample->pixel->sharp, backdrop, sample->share * (1 - present));
    double opaque = present > 0 ? opacity(hit->material) : 1, behind = sample->share * present * (1 - opaque);
    sample->share *= present * opaque;
    sample->light = (Vec){0};
    if (sample->share == 0) return behind;
    Color color = surface_color(studio->scene, hit);
    sample->albedo = linear_color(studio, color.rgb);
    if (is_kind(hit, SHAPE_LINE) || is_kind(hit, SHAPE_POINT)) {
        add(sample->pixel->sharp, sample->albedo, sample->share);
        sample->share = 0;
        return behind;
    }
    if (hit->material->kind == MATERIAL_PHONG)
        add(sample->pixel->sharp, linear_color(studio, hit->material->emissive.rgb), sample->share);
    // In full sun a bright colour would burn out and lose its form.
    double peak = brightest(sample->albedo);
    if (!studio->view.flat) sample->albedo = times(sample->albedo, 1 - 0.3 * peak * peak);
    add(sample->pixel->albedo, sample->albedo, sample->share);
    sample->normal = smooth_normal(studio->scene, hit);
    if (sample->takes_soft || !is_softly_lit(studio, sample)) choose_lamp(studio, sample);
    return behind;
}

static double transmittance(const Studio *studio, Ray ray) {
    double passing = 1;
    for (int layer = 0; layer < MAX_LAYERS && passing > 0; layer++) {
        Hit hit;
        stage_trace(studio->stage, &ray, 1, &hit);
        if (!hit.shape) return passing;
        passing *= 1 - opacity(hit.material);
        double reach = ray.reach - hit.distance;
        ray = ray_from(&hit, ray.direction);
        ray.reach = reach;
    }
    return 0;
}

static void cast_shadows(const Studio *studio, Sample *samples, int count) {
    Sample *lit[PACKET];
    Ray rays[PACKET];
    bool blocked[PACKET];
    int shadows = 0;
    for (Sample *sample = samples; sample < samples + count; sample++)
        if (luminance(sample->light) > 0) lit[shadows] = sample, rays[shadows++] = sample->shadow;
    if (!shadows || studio->view.flat) return;
    stage_blocks(studio->stage, rays, shadows, blocked);
    for (int i = 0; i < shadows; i++)
        if (blocked[i])
            lit[i]->light = times(lit[i]->light, studio->see_through ? transmittance(studio, rays[i]) : 0);
}

static Vec sky_light(const Studio *studio, const Sample *sample) {
    if (studio->view.flat) return studio->sky;
    Ray ray = ray_from(
        &sample->hit, diffuse_direction(sample->hit.normal, spread(sample, OUTWARD), spread(sample, AROUND)));
    ray.reach = studio->view.radius * SKY_REACH;
    bool blocked;
    stage_blocks(studio->stage, &ray, 1, &blocked);
    double level = luminance(studio->sky);
    if (blocked) return times(mixed(xyz(1, 1, 1), sample->albedo, 0.3), BOUNCE * level);
    return mixed(times(xyz(0.85, 0.83, 0.66), level), studio->sky, smooth_step(-0.3, 0.3, ray.direction.z));
}

static void close_sample(const Studio *studio, const Sample *sample) {
    Pixel *pixel = sample->pixel;
    bool soft = is_softly_lit(studio, sample);
    if (!soft && luminance(sample->light) > 0)
        add(pixel->sharp, tinted(sample->light, plus(sample->albedo, gleam(studio, sample))), sample->share);
    if (!sample->takes_soft) return;
    double weight = sample->share * (luminance(sample->albedo) + 0.01);
    add(pixel->soft, along(sky_light(studio, sample), sample->light, soft), weight);
    add(pixel->position, minus(sample->hit.position, studio->view.centre), weight / studio->view.pixel);
    add(pixel->normal, sample->normal, weight);
    pixel->weight += (float)weight;
}

// Shades one layer of a packet. Returns how many samples go on to the next, moved to the front.
static int shade_layer(const Studio *studio, Sample *samples, int count, Vec backdrop) {
    Ray rays[PACKET];
    Hit hits[PACKET];
    double behind[PACKET];
    rays[0] = samples[0].ray;
    for (int i = 1; i < count; i++) rays[i] = samples[i].ray;
    studio_trace(studio, rays, count, hits);
    for (int i = 0; i < count; i++) {
        Sample *sample = &samples[i];
        sample->hit = hits[i];
        // A twig that only this sample hits needs its soft light too.
        bool seen =
            sample->pixel->weight > 0 || (i > 0 && sample[-1].pixel == sample->pixel && sample[-1].share > 0);
        sample->takes_soft |= !seen;
        behind[i] = open_sample(studio, sample, backdrop);
    }
    cast_shadows(studio, samples, count);
    int left = 0;
    for (int i = 0; i < count; i++) {
        if (samples[i].share > 0) close_sample(studio, &samples[i]);
        if (behind[i] == 0) continue;
        samples[i].share = behind[i], samples[i].ray = ray_from(&hits[i], rays[i].direction);
        samples[left++] = samples[i];
    }
    return left;
}

static void shade_packet(const Studio *studio, Sample *samples, int count, Vec backdrop) {
    for (int layer = 0; count > 0 && layer < MAX_LAYERS; layer++)
        count = shade_layer(studio, samples, count, backdrop);
    for (int i = 0; i < count; i++) add(samples[i].pixel->sharp, backdrop, samples[i].share);
}

void shade_row(const Studio *studio, int y, Pixel *row) {
    int width = studio->options->width, each = studio->options->samples, count = 0;
    Vec backdrop = mixed(studio->backdrop[0], studio->backdrop[1],
                         smooth_step(-0.3, 0.9, (y + 0.5) / studio->options->height));
    Sample samples[PACKET];
    memset(row, 0, width * sizeof *row);
    for (int x = 0; x < width; x++) {
        for (int i = 0; i < each; i++) {
            Sample *sample = &samples[count++];
            sample->pixel = &row[x], sample->share = 1.0 / each, sample->takes_soft = i % 2 == 0;
            sample->x = x, sample->y = y, sample->index = i;
            double down = 0.5 + i * 0.6180339887;
            sample->ray = view_ray(&studio->view, x + (i + 0.5) / each, y + down - (int)down);
            if (count == PACKET) shade_packet(studio, samples, count, backdrop), count = 0;
        }
    }
    shade_packet(studio, samples, count, backdrop);
}
