// A model's dataset as a table and as a chart.
#pragma once

#include "formats/chart.h"
#include "library/datasets.h"

void dataset_csv(const Vm *vm, const Dataset *dataset, Text *csv);
// The chart that `write` gets lasts only for the call.
void dataset_chart(const Vm *vm, const Dataset *dataset, void (*write)(const Chart *chart, Text *out),
                   Text *out);
void dataset_svg(const Vm *vm, const Dataset *dataset, Text *svg);
