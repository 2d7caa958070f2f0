#include "light/daylight.h"

enum { SKY_RINGS = 6, SKY_SECTORS = SKY_LAMPS / SKY_RINGS };
static const double SOLAR_CONSTANT = 1361, CLEAR_TRANSMITTANCE = 0.7, DEGREE = M_PI / 180;

// The powers are those of Liu and Jordan's clear sky.
Daylight daylight_at(double latitude, double day, double hour) {
    double declination = -23.44 * DEGREE * cos(2 * M_PI * (day + 10) / 365);
    double angle = 15 * DEGREE * (hour - 12), north = latitude * DEGREE;
    double meridian = cos(declination) * cos(angle);
    Daylight daylight = {xyz(-cos(declination) * sin(angle),
                             sin(declination) * cos(north) - meridian * sin(north),
                             sin(declination) * sin(north) + meridian * cos(north))};
    double height = daylight.toward_sun.z;
    if (height > 0) {
        double passing = pow(CLEAR_TRANSMITTANCE, 1 / height);
        daylight.direct = SOLAR_CONSTANT * passing;
        daylight.diffuse = 0.3 * SOLAR_CONSTANT * (1 - passing) * height;
    }
    return daylight;
}

static void add_distant_lamp(Scene *scene, const Lamp *model, Vec toward, double density) {
    if (!(density > 0 && toward.z > 0)) return;
    Lamp lamp = {.kind = LAMP_DIRECTIONAL,
                 .color = model->color,
                 .power = density,
                 .node = model->node,
                 .layer = model->layer,
                 .distant = true};
    Axes axes = axes_around(times(unit(toward), -1));
    for (int i = 0; i < 3; i++)
        lamp.at.left[i] = axes.x.at[i], lamp.at.up[i] = axes.y.at[i], lamp.at.head[i] = axes.z.at[i];
    vec_push(&scene->lamps, lamp);
}

// The sky's radiance goes as 1 + 2 z. These integrate it from the horizon up to the height z, across the
// rays and on level ground, where the whole sky gives 1.
static double sky_across(double z) { return (z + z * z) * 6 / 7; }
static double sky_on_ground(double z) { return (3 + 4 * z) * z * z / 7; }

void add_daylight(Scene *scene, const Daylight *daylight, const Lamp *model) {
    add_distant_lamp(scene, model, daylight->toward_sun, daylight->direct);
    Axes upright = axes_around(xyz(0, 0, 1));
    for (int ring = 0; ring < SKY_RINGS; ring++) {
        double low = sin(M_PI / 2 * ring / SKY_RINGS), high = sin(M_PI / 2 * (ring + 1) / SKY_RINGS);
        double across = sky_across(high) - sky_across(low);
        // At this height the ring gives both a sphere and level ground their due.
        double height = (sky_on_ground(high) - sky_on_ground(low)) / across;
        for (int sector = 0; sector < SKY_SECTORS; sector++)
            add_distant_lamp(scene, model, polar(&upright, height, (sector + ring % 2 / 2.0) / SKY_SECTORS),
                             daylight->diffuse * across / SKY_SECTORS);
    }
}
