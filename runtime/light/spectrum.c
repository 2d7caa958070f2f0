#include "light/spectrum.h"

#include "light/space.h"

double spectrum_at(const Spectrum *spectrum, double wavelength) {
    const float *x = spectrum->wavelengths.at, *y = spectrum->values.at;
    size_t low = 0, high = spectrum->wavelengths.count;
    if (high-- == 0) return 0;
    if (wavelength <= x[low]) return y[low];
    if (wavelength >= x[high]) return y[high];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (x[middle] <= wavelength)
            low = middle;
        else
            high = middle;
    }
    return y[low] + (y[high] - y[low]) * (wavelength - x[low]) / (x[high] - x[low]);
}

static double bell(double wavelength, double peak, double below, double above) {
    double x = (wavelength - peak) * (wavelength < peak ? below : above);
    return exp(-x * x / 2);
}

// The CIE 1931 observer, by the fit of Wyman, Sloan and Shirley (2013).
static Vec observer(double w) {
    return xyz(0.362 * bell(w, 442.0, 0.0624, 0.0374) + 1.056 * bell(w, 599.8, 0.0264, 0.0323) -
                   0.065 * bell(w, 501.1, 0.0490, 0.0382),
               0.821 * bell(w, 568.8, 0.0213, 0.0247) + 0.286 * bell(w, 530.9, 0.0613, 0.0322),
               1.217 * bell(w, 437.0, 0.0845, 0.0278) + 0.681 * bell(w, 459.0, 0.0385, 0.0725));
}

void spectrum_rgb(const Spectrum *spectrum, float rgb[3]) {
    const Axes to_rgb = {xyz(3.2406, -1.5372, -0.4986), xyz(-0.9689, 1.8758, 0.0415),
                         xyz(0.0557, -0.2040, 1.0570)};
    Vec color = {0}, white = {0};
    for (int wavelength = 380; wavelength <= 780; wavelength++) {
        Vec response = projected(&to_rgb, observer(wavelength));
        color = along(color, response, spectrum_at(spectrum, wavelength));
        white = plus(white, response);
    }
    for (int i = 0; i < 3; i++) rgb[i] = greater(color.at[i] / white.at[i], 0);
}

int channel_at(double wavelength) { return wavelength < 490 ? 2 : wavelength < 590 ? 1 : 0; }
