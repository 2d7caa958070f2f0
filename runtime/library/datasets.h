// Reads the datasets of a running model. They lie in its heap, and only XL code changes them.
#pragma once

#include "vm/vm.h"

// The fields of Dataset and Datacell in prelude/datasets.xl.
typedef struct {
    Ref earlier, name, title, x_label, y_label;
    int32_t row_count, column_count;
    int32_t chart; // a type with its flags, or -1
    int32_t series_in_rows;
    Ref cells, row_keys, column_keys;
} Dataset;

typedef struct {
    Double4 value[3];
    int32_t dimension; // how many of the values were given
    Ref text;
} Datacell;

// Those with a name or a chart, in the order of their first use; null past the last.
const Dataset *dataset_at(Vm *vm, size_t index);

// A place that was never filled, or lies outside the table, gives an empty cell.
Datacell dataset_cell(const Vm *vm, const Dataset *dataset, size_t row, size_t column);

// These append the key that the model has set, or else the default one.
void dataset_row_key(const Vm *vm, const Dataset *dataset, size_t row, Text *key);
void dataset_column_key(const Vm *vm, const Dataset *dataset, size_t column, Text *key);

bool dataset_has_row_keys(const Vm *vm, const Dataset *dataset);
