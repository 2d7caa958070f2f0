#include "library/datasets.h"

#include "library/arguments.h"

enum { LETTERS = 26 };

// The class Dataset keeps these alive.
typedef VEC(Ref) Published;

static void release_published(void *state) { vec_free((Published *)state); }

static const Part PUBLISHED = {sizeof(Published), release_published};

const Dataset *dataset_at(Vm *vm, size_t index) {
    const Published *published = vm_part(vm, &PUBLISHED);
    return index < published->count ? &AT(vm, Dataset, published->at[index], 0) : NULL;
}

static Ref element_or_null(const Vm *vm, Ref array, size_t index) {
    return array && index < (size_t)length_of(vm, array) ? ELEMENTS(vm, Ref, array)[index] : 0;
}

Datacell dataset_cell(const Vm *vm, const Dataset *dataset, size_t row, size_t column) {
    Ref cell = element_or_null(vm, element_or_null(vm, dataset->cells, row), column);
    return cell ? AT(vm, Datacell, cell, 0) : (Datacell){0};
}

void dataset_row_key(const Vm *vm, const Dataset *dataset, size_t row, Text *key) {
    Ref given = element_or_null(vm, dataset->row_keys, row);
    if (given)
        vm_text(vm, given, key);
    else
        text_format(key, "%zu", row + 1);
}

// A to Z, then AA, as in a spreadsheet.
static void text_letters(Text *text, size_t column) {
    if (column >= LETTERS) text_letters(text, column / LETTERS - 1);
    text_format(text, "%c", (int)('A' + column % LETTERS));
}

void dataset_column_key(const Vm *vm, const Dataset *dataset, size_t column, Text *key) {
    Ref given = element_or_null(vm, dataset->column_keys, column);
    if (given)
        vm_text(vm, given, key);
    else
        text_letters(key, column);
}

bool dataset_has_row_keys(const Vm *vm, const Dataset *dataset) {
    for (int32_t row = 0; row < dataset->row_count; row++)
        if (element_or_null(vm, dataset->row_keys, (size_t)row)) return true;
    return false;
}

static void publish(Vm *vm, Value *frame) {
    Published *published = vm_part(vm, &PUBLISHED);
    vec_push(published, frame[0].r);
}

static void column_key(Vm *vm, Value *frame) {
    if (frame[1].i < 0) {
        vm_raise(vm, FAULT_ARRAY_INDEX, "the columns of a dataset count from 0, so there is no %d",
                 frame[1].i);
        return;
    }
    Text key = {0};
    dataset_column_key(vm, &AT(vm, Dataset, frame[0].r, 0), (size_t)frame[1].i, &key);
    frame[0].r = string_from(vm, &key);
}

const Native dataset_natives[] = {{"Dataset.$publish", publish}, {"Dataset.$columnKey", column_key}, {0}};
