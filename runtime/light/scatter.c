#include "light/scatter.h"

// GroIMP lets a translucent RGBAShader reflect all of its colour and pass 1 - alpha as well. It draws one
// of the two, and the shape absorbs what that ray lacks. This is the mean of that.
static double translucent_absorption(const Color *color, double reflectance, double clear) {
    double reflecting = (double)color->rgb[0] + color->rgb[1] + color->rgb[2], sum = reflecting + clear;
    return greater(clear / sum - clear, 0) + greater(reflecting / sum - reflectance, 0);
}

static void scatter_rgba(const Bands *bands, const Line *lines, const Hit *hit, const double *power,
                         Scattering *out) {
    Color color = surface_color(bands->scene, hit);
    double clear = hit->material->texture ? 0 : clamped(1 - hit->material->alpha, 0, 1), reflected = 0,
           passed = 0;
    for (int band = 0; band < bands->count; band++) {
        double reflectance = color_at(bands, &color, lines[band]);
        double absorption =
            clear > 0 ? translucent_absorption(&color, reflectance, clear) : greater(1 - reflectance, 0);
        out->absorbed[band] = power[band] * absorption;
        reflected += out->reflected[band] = out->lobes[LOBE_DIFFUSE][band] = power[band] * reflectance;
        passed += out->transmitted[band] = out->lobes[LOBE_STRAIGHT][band] = power[band] * clear;
    }
    out->lobe_totals[LOBE_DIFFUSE] = reflected, out->lobe_totals[LOBE_STRAIGHT] = passed;
}

static void scatter_phong(const Bands *bands, const Line *lines, const Hit *hit, const double *power,
                          Scattering *out) {
    const Material *material = hit->material;
    Color color = surface_color(bands->scene, hit);
    for (int band = 0; band < bands->count; band++) {
        double clear = color_at(bands, &material->transparency, lines[band]);
        double dense = material->interpolated_transparency ? greater(1 - clear, 0) : 1;
        double parts[LOBES] = {
            [LOBE_DIFFUSE] = power[band] * dense * color_at(bands, &color, lines[band]),
            [LOBE_GLOSSY] = power[band] * dense * color_at(bands, &material->specular, lines[band]),
            [LOBE_STRAIGHT] = power[band] * clear,
            [LOBE_TRANSLUCENT] = power[band] * color_at(bands, &material->diffuse_transparency, lines[band]),
        };
        for (int lobe = 0; lobe < LOBES; lobe++)
            out->lobe_totals[lobe] += out->lobes[lobe][band] = parts[lobe];
        out->reflected[band] = parts[LOBE_DIFFUSE] + parts[LOBE_GLOSSY];
        out->transmitted[band] = parts[LOBE_STRAIGHT] + parts[LOBE_TRANSLUCENT];
        out->absorbed[band] = greater(power[band] - out->reflected[band] - out->transmitted[band], 0);
    }
}

void scatter(const Bands *bands, const Line *lines, const Hit *hit, const double *power, Scattering *out) {
    for (int lobe = 0; lobe < LOBES; lobe++) out->lobe_totals[lobe] = 0;
    if (hit->material->kind == MATERIAL_PHONG)
        scatter_phong(bands, lines, hit, power, out);
    else
        scatter_rgba(bands, lines, hit, power, out);
    out->total = 0;
    for (int lobe = 0; lobe < LOBES; lobe++) out->total += out->lobe_totals[lobe];
}

Lobe draw_lobe(const Scattering *scattering, Stream *stream) {
    double left = stream_uniform(stream) * scattering->total;
    Lobe drawn = LOBE_DIFFUSE;
    for (Lobe lobe = 0; lobe < LOBES && left >= 0; lobe++) {
        if (scattering->lobe_totals[lobe] > 0) drawn = lobe;
        left -= scattering->lobe_totals[lobe];
    }
    return drawn;
}

static Vec mirrored(Vec direction, Vec normal) {
    return along(direction, normal, -2 * dot(direction, normal));
}

Vec draw_direction(Lobe lobe, const Hit *hit, Vec incoming, Stream *stream) {
    if (lobe == LOBE_STRAIGHT) return incoming;
    double u = stream_uniform(stream), v = stream_uniform(stream);
    if (lobe != LOBE_GLOSSY)
        return diffuse_direction(times(hit->normal, lobe == LOBE_DIFFUSE ? 1 : -1), u, v);
    Axes axes = axes_around(unit(mirrored(incoming, hit->normal)));
    Vec direction = polar(&axes, pow(1 - u, 1 / (greater(hit->material->exponent, 0) + 1)), v);
    // The part of the lobe that dips below the surface is folded back, so that no power is lost.
    return dot(direction, hit->normal) < 0 ? mirrored(direction, hit->normal) : direction;
}
