// A model's dataset as a table and as a chart.
#pragma once

#include "library/datasets.h"

void dataset_csv(const Vm *vm, const Dataset *dataset, Text *csv);
void dataset_svg(const Vm *vm, const Dataset *dataset, Text *svg);
