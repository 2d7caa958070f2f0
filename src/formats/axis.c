#include "formats/axis.h"

#include <math.h>
#include <stdio.h>

// Leaves room for differences and for widening.
static const double LARGEST = 1e300, SLACK = 1e-9;

bool axis_shows(const Axis *axis, double value) {
    return fabs(value) <= LARGEST && (!axis->log || value >= 1 / LARGEST);
}

void axis_include(Axis *axis, double value) {
    if (!axis_shows(axis, value)) return;
    if (!axis->started || value < axis->low) axis->low = value;
    if (!axis->started || value > axis->high) axis->high = value;
    axis->started = true;
}

double round_step(double least) {
    double power = pow(10, floor(log10(least))), leading = least / power * (1 - SLACK);
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static Tick *add_tick(Axis *axis, double value) {
    double slack = SLACK * (axis->log ? value : axis->high - axis->low);
    if (value < axis->low - slack || value > axis->high + slack || axis->tick_count == MOST_TICKS)
        return NULL;
    axis->ticks[axis->tick_count].value = value;
    return &axis->ticks[axis->tick_count++];
}

static void settle_linear(Axis *axis, int wanted, bool widen) {
    double step = round_step((axis->high - axis->low) / wanted);
    if (axis->whole && step < 1) step = 1;
    double first = floor(axis->low / step + SLACK), last = ceil(axis->high / step - SLACK);
    if (widen) axis->low = first * step, axis->high = last * step;
    int finest = (int)floor(log10(step) + SLACK);
    int largest = (int)floor(log10(fmax(fabs(axis->low), fabs(axis->high))));
    for (int i = 0; i <= last - first; i++) {
        Tick *tick = add_tick(axis, (first + i) * step + 0.0);
        if (!tick) continue;
        if (largest < 7 && largest > -5)
            snprintf(tick->label, TICK_LABEL_SIZE, "%.*f", finest < 0 ? -finest : 0, tick->value);
        else
            snprintf(tick->label, TICK_LABEL_SIZE, "%.*g", (int)fmin(largest - finest + 1, 15), tick->value);
    }
}

static void settle_log(Axis *axis, int wanted, bool widen) {
    int first = (int)floor(log10(axis->low) + SLACK), last = (int)ceil(log10(axis->high) - SLACK);
    if (last == first) last++;
    if (widen) axis->low = pow(10, first), axis->high = pow(10, last);
    int stride = (last - first + wanted - 1) / wanted;
    static const int multiples[] = {1, 2, 5};
    for (int decade = first; decade <= last; decade++) {
        for (int i = 0; decade % stride == 0 && i < (last - first <= 3 ? 3 : 1); i++) {
            Tick *tick = add_tick(axis, multiples[i] * pow(10, decade));
            if (tick) snprintf(tick->label, TICK_LABEL_SIZE, "%g", tick->value);
        }
    }
}

void axis_settle(Axis *axis, int wanted, bool widen) {
    if (!axis->started) axis->low = axis->log, axis->high = axis->log ? 10 : 1;
    double size = fmax(fabs(axis->low), fabs(axis->high));
    if (!axis->log && axis->high - axis->low <= fmax(1e-13 * size, 1 / LARGEST)) {
        double room = size > 1 / LARGEST ? size / 10 : 1;
        axis->low -= room, axis->high += room;
    }
    (axis->log ? settle_log : settle_linear)(axis, wanted, widen);
}

void axis_pad(Axis *axis, double share) {
    if (axis->log) {
        double factor = fmin(pow(axis->high / axis->low, share), 10);
        axis->low /= factor, axis->high *= factor;
    } else {
        double room = (axis->high - axis->low) * share;
        axis->low -= room, axis->high += room;
    }
}

double axis_place(const Axis *axis, double value) {
    value = fmin(fmax(value, axis->low), axis->high);
    double share = axis->log ? (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low))
                             : (value - axis->low) / (axis->high - axis->low);
    return axis->from + share * (axis->to - axis->from);
}
