// The natives of prelude/terrain.xl.
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "library/data_file.h"
#include "scene/mesh.h"
#include "terrain/height_map.h"

// The fields of $HeightMap.
typedef struct {
    Double4 spacing, easting, northing;
    int32_t columns, rows;
    Ref heights;
} MapFields;

static HeightMap map_of(const Vm *vm, Ref object) {
    MapFields fields = AT(vm, MapFields, object, 0);
    return (HeightMap){fields.columns, fields.rows, fields.spacing,
                       .heights = ELEMENTS(vm, float, fields.heights)};
}

// Replaces the array in a field by one of the same class with these 4-byte elements.
static void refill(Vm *vm, Ref object, const char *field, const void *elements, size_t count) {
    uint32_t offset = class_field(class_of(vm, object), field)->offset;
    Ref array = heap_new_array(&vm->heap, class_of(vm, AT(vm, Ref, object, offset)), count);
    if (count) memcpy(ELEMENTS(vm, char, array), elements, 4 * count);
    vm_store(vm, object, offset, array);
}

static void keep_map(Vm *vm, Ref object, const HeightMap *map) {
    MapFields *fields = &AT(vm, MapFields, object, 0);
    *fields =
        (MapFields){map->spacing, map->easting, map->northing, map->columns, map->rows, fields->heights};
    refill(vm, object, "heights", map->heights, (size_t)map->columns * map->rows);
}

static void make_fractal(Vm *vm, Value *frame) {
    int32_t cells = frame[4].i;
    HeightMap map = {.spacing = frame[1].d / cells};
    Text error = {0};
    if (!height_map_open(&map, cells + 1.0, cells + 1.0, &error)) {
        raise_text(vm, FAULT_ILLEGAL_ARGUMENT, &error);
        return;
    }
    height_map_fractal(&map, frame[2].d, frame[5].d, frame[3].l);
    keep_map(vm, frame->r, &map);
    free(map.heights);
}

static void read_picture(Vm *vm, Value *frame) {
    DataFile file;
    HeightMap map = {0};
    if (data_file_open(vm, frame[1].r, &file) &&
        height_map_from_image(&file.bytes, frame[2].d, frame[3].d, &map, &file.error))
        keep_map(vm, frame->r, &map);
    data_file_close(vm, &file);
    free(map.heights);
}

static bool parse_grid(DataFile *file, HeightMap *map) {
    if (file->bytes.count > 4 && !memcmp(file->bytes.at, "\x89PNG", 4))
        return refuse(&file->error, "a picture has no scale: write Terrain(file, width, relief)");
    return decode_text(&file->bytes, NULL, &file->error) &&
           height_map_from_grid(text_string(&file->bytes), map, &file->line, &file->error);
}

static void read_grid(Vm *vm, Value *frame) {
    DataFile file;
    HeightMap map = {0};
    if (data_file_open(vm, frame[1].r, &file) && parse_grid(&file, &map)) keep_map(vm, frame->r, &map);
    data_file_close(vm, &file);
    free(map.heights);
}

static void sample(Vm *vm, Value *frame) {
    HeightMap map = map_of(vm, frame->r);
    Vector found = height_map_sample(&map, frame[1].d, frame[2].d);
    frame->d = (double[]){found.x, found.y, found.z}[frame[3].i];
}

static void scatter(Vm *vm, Value *frame) {
    HeightMap map = map_of(vm, frame->r);
    Spots spots = {0};
    Text error = {0};
    if (!scatter_spots(&map, frame[1].d, &vm->random, &spots, &error)) {
        raise_text(vm, FAULT_ILLEGAL_ARGUMENT, &error);
        return;
    }
    frame->r = heap_new_array(&vm->heap, class_of(vm, frame[2].r), 3 * spots.count);
    if (spots.count) memcpy(ELEMENTS(vm, char, frame->r), spots.at, spots.count * sizeof(Vector));
    vec_free(&spots);
}

static void fill_mesh(Vm *vm, Value *frame) {
    HeightMap map = map_of(vm, frame->r);
    Ref polygons = frame[1].r, levels = frame[2].r;
    GroundStyle style = {ELEMENTS(vm, int32_t, levels), length_of(vm, levels), frame[3].i, frame[4].d,
                         frame[5].d};
    Mesh mesh = {0};
    ground_mesh(&map, &style, &mesh);
    refill(vm, polygons, "$vertices", mesh.positions.at, mesh.positions.count);
    refill(vm, polygons, "$normals", mesh.normals.at, mesh.normals.count);
    refill(vm, polygons, "$colors", mesh.colors.at, mesh.colors.count);
    refill(vm, polygons, "$indices", mesh.triangles.at, mesh.triangles.count);
    mesh_free(&mesh);
}

const Native terrain_natives[] = {
    {"$HeightMap.makeFractal", make_fractal},
    {"$HeightMap.readPicture", read_picture},
    {"$HeightMap.readGrid", read_grid},
    {"$HeightMap.sample", sample},
    {"$HeightMap.scatter", scatter},
    {"$HeightMap.fillMesh", fill_mesh},
    {0},
};
