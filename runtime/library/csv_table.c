// CsvTable: files such as weather, read by the names of their columns.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/csv.h"
#include "library/arguments.h"
#include "library/file_policy.h"

static void release_table(void *table) {
    csv_free(table);
    free(table);
}

static void read_table(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[1].r)) return;
    Text path = text_from(vm, frame[1].r), real = {0}, error = {0};
    CsvTable table;
    if (vm_resolve_path(vm, path.at, ACCESS_READ, &real)) {
        if (csv_read(real.at, &table, &error)) {
            CsvTable *kept = memcpy(allocate(1, sizeof table), &table, sizeof table);
            kept->file = arena_string(&kept->arena, path.at, path.count);
            vm_attach(vm, frame[0].r, kept, release_table,
                      table.row_count * table.column_count * sizeof(CsvCell));
        } else {
            raise_text(vm, access(real.at, F_OK) ? FAULT_FILE_NOT_FOUND : FAULT_IO, &error);
        }
    }
    vec_free(&path);
    vec_free(&real);
}

static const CsvTable *table_of(const Vm *vm, const Value *frame) { return vm_attached(vm, frame[0].r); }

static void row_count(Vm *vm, Value *frame) { frame[0].i = (int32_t)table_of(vm, frame)->row_count; }
static void column_count(Vm *vm, Value *frame) { frame[0].i = (int32_t)table_of(vm, frame)->column_count; }

static bool is_within(Vm *vm, const CsvTable *table, int32_t index, size_t count, const char *what) {
    if ((size_t)index < count) return true;
    vm_raise(vm, FAULT_ARRAY_INDEX, "%s has %zu %ss, which count from 0, so there is no %s %d", table->file,
             count, what, what, index);
    return false;
}

static Ref string_of_cell(Vm *vm, const CsvCell *cell) {
    return vm_string(vm, cell->text, strlen(cell->text));
}

static void column_name(Vm *vm, Value *frame) {
    const CsvTable *table = table_of(vm, frame);
    if (is_within(vm, table, frame[1].i, table->column_count, "column"))
        frame[0].r = string_of_cell(vm, &table->header[frame[1].i]);
}

static bool find_column(const Vm *vm, const CsvTable *table, Ref name, size_t *column, Text *error) {
    Text text = text_from(vm, name);
    bool is_found = csv_column(table, text.at, column, error);
    vec_free(&text);
    return is_found;
}

static void has_column(Vm *vm, Value *frame) {
    Text error = {0};
    frame[0].i = find_column(vm, table_of(vm, frame), frame[1].r, &(size_t){0}, &error);
    vec_free(&error);
}

// For a call with a row and a column's name. False after a fault.
static bool locate_cell(Vm *vm, const Value *frame, size_t *column) {
    const CsvTable *table = table_of(vm, frame);
    Text error = {0};
    if (find_column(vm, table, frame[2].r, column, &error))
        return is_within(vm, table, frame[1].i, table->row_count, "row");
    raise_text(vm, FAULT_ILLEGAL_ARGUMENT, &error);
    return false;
}

static void cell_number(Vm *vm, Value *frame) {
    size_t column;
    Text error = {0};
    if (locate_cell(vm, frame, &column) &&
        !csv_value(table_of(vm, frame), (size_t)frame[1].i, column, &frame[0].d, &error))
        raise_text(vm, FAULT_NUMBER_FORMAT, &error);
}

static void cell_text(Vm *vm, Value *frame) {
    size_t column;
    if (locate_cell(vm, frame, &column))
        frame[0].r = string_of_cell(vm, csv_cell(table_of(vm, frame), (size_t)frame[1].i, column));
}

const Native csv_table_natives[] = {
    {"CsvTable.$read", read_table},
    {"CsvTable.getRowCount", row_count},
    {"CsvTable.getColumnCount", column_count},
    {"CsvTable.getColumnKey", column_name},
    {"CsvTable.hasColumn", has_column},
    {"CsvTable.getDouble", cell_number},
    {"CsvTable.getString", cell_text},
    {0},
};
