// Colours as functions of the wavelength, in nm.
#pragma once

#include "scene/scene.h"

double spectrum_at(const Spectrum *spectrum, double wavelength);

// The curve's CIE colour in linear sRGB, where a constant curve c gives (c, c, c).
void spectrum_rgb(const Spectrum *spectrum, float rgb[3]);

// The channel that stands for the wavelength in a colour without a spectrum.
int channel_at(double wavelength);
