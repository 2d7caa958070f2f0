// Wavefront OBJ, with its materials in a .mtl and its textures as .png files beside it.
#include <stdlib.h>

#include "formats/digits.h"
#include "formats/polygons.h"
#include "scene/png.h"

enum { NORMAL_DECIMALS = 3, UV_DECIMALS = 5, COLOR_DECIMALS = 4 };

typedef struct {
    Export export;
    Polygons *polygons; // for each form
    Pieces pieces;      // counted by Attribute
    bool *used;         // for each material
    int scene_decimals;
} Obj;

// An index as text, with the slash that precedes it. A shape's faces repeat each index several times.
typedef struct {
    char text[15];
    uint8_t length;
} Reference;

static int decimals_to_resolve(double step) {
    int decimals = 0;
    for (; step < 1 && decimals <= FAST_DECIMALS; step *= 10) decimals++;
    return decimals;
}

// Enough for a millionth of the scene, and for a thousandth of the shape's least size.
static int position_decimals(const Obj *obj, const Shape *shape) {
    const float *axes[] = {shape->at.left, shape->at.up, shape->at.head};
    double scale = INFINITY, least = INFINITY;
    for (int i = 0; i < 3; i++) {
        double squared = axes[i][0] * axes[i][0] + axes[i][1] * axes[i][1] + axes[i][2] * axes[i][2];
        if (squared > 0 && squared < scale) scale = squared;
        if (shape->size[i] != 0 && fabsf(shape->size[i]) < least) least = fabsf(shape->size[i]);
    }
    int decimals =
        shape->kind == SHAPE_MESH ? FAST_DECIMALS - 1 : decimals_to_resolve(least * sqrt(scale) / 1e3);
    return decimals > obj->scene_decimals ? decimals : obj->scene_decimals;
}

static inline char *put_numbers(char *out, const float *values, int count, int decimals) {
    for (int i = 0; i < count; i++) {
        *out++ = ' ';
        out = put_decimal(out, values[i], decimals);
    }
    return out;
}

// The origin is added in double precision, so that a small leaf far away keeps its shape.
static char *put_vertices(char *out, const Mesh *mesh, const double origin[3], int decimals) {
    for (size_t first = 0; first < mesh->positions.count; first += 3) {
        *out++ = 'v';
        for (int i = 0; i < 3; i++) {
            *out++ = ' ';
            out = put_decimal(out, origin[i] + mesh->positions.at[first + i], decimals);
        }
        if (mesh->colors.count) {
            Tint tint = vertex_tint(mesh, first / 3, (Tint){0});
            out = put_numbers(out, tint.rgb, 3, COLOR_DECIMALS);
        }
        *out++ = '\n';
    }
    for (size_t first = 0; first < mesh->normals.count; first += 3) {
        out = put_numbers(mempcpy(out, "vn", 2), mesh->normals.at + first, 3, NORMAL_DECIMALS);
        *out++ = '\n';
    }
    for (size_t first = 0; first < mesh->uvs.count; first += 2) {
        out = put_numbers(mempcpy(out, "vt", 2), mesh->uvs.at + first, 2, UV_DECIMALS);
        *out++ = '\n';
    }
    return out;
}

static void spell_references(Reference *references, size_t count, uint64_t before, char lead, int leads) {
    for (size_t i = 0; i < count; i++) {
        char *text = references[i].text;
        text[0] = text[1] = lead;
        references[i].length = put_whole(text + leads, before + i + 1) - text;
    }
}

static inline char *put_reference(char *out, const Reference *reference) {
    memcpy(out, reference, sizeof *reference);
    return out + reference->length;
}

// `references` has a list for each attribute, or null if the faces go without it.
static char *put_faces(char *out, const Polygons *polygons, Reference *const references[], bool mirrored) {
    const Corner *corners = polygons->corners.at;
    const Reference *positions = references[POSITION], *uvs = references[UV], *normals = references[NORMAL];
    vec_each (face_size, &polygons->face_sizes) {
        uint32_t size = *face_size;
        *out++ = size == 1 ? 'p' : size == 2 ? 'l' : 'f';
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t *of = corners[mirrored ? size - 1 - i : i].of;
            out = put_reference(out, &positions[of[POSITION]]);
            if (uvs) out = put_reference(out, &uvs[of[UV]]);
            if (normals) out = put_reference(out, &normals[of[NORMAL]]);
        }
        *out++ = '\n';
        corners += size;
    }
    return out;
}

static void count_attributes(const Obj *obj, const Shape *shape, const Polygons *polygons, size_t counts[]) {
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        counts[attribute] = polygons->distinct[attribute].count;
    if (counts[UV] && !obj->export.scene->materials.at[shape->material].texture) counts[UV] = 0;
}

typedef struct {
    uint64_t before[ATTRIBUTE_COUNT];
    VEC(Reference) references;
    Mesh *mesh;
    Text *out;
} Progress;

static void write_shape(const Obj *obj, const Shape *shape, const Polygons *polygons, Progress *progress) {
    size_t counts[ATTRIBUTE_COUNT];
    count_attributes(obj, shape, polygons, counts);
    size_t values = counts[POSITION] + counts[NORMAL] + counts[UV];
    Mesh *mesh = progress->mesh;
    export_mesh(&obj->export, shape, mesh);
    polygons_condense(polygons, mesh);
    mesh->uvs.count = 2 * counts[UV];
    mesh_place(mesh, &shape->at, shape->at.origin);

    // The spare ones take what put_whole may touch beyond the last.
    vec_reserve(&progress->references, values + 1 + NUMBER_ROOM / sizeof(Reference));
    Reference *references[ATTRIBUTE_COUNT] = {0}, *next = progress->references.at;
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        if (counts[attribute]) references[attribute] = next;
        spell_references(next, counts[attribute], progress->before[attribute],
                         attribute == POSITION ? ' ' : '/', attribute == NORMAL && !counts[UV] ? 2 : 1);
        next += counts[attribute];
        progress->before[attribute] += counts[attribute];
    }

    Text *out = progress->out;
    vec_reserve(out, (values + 1) * 5 * NUMBER_ROOM + polygons->corners.count * 4 * sizeof(Reference));
    char *end = put_vertices(out->at + out->count, mesh, shape->at.origin, position_decimals(obj, shape));
    out->count = put_faces(end, polygons, references, placement_determinant(&shape->at) < 0) - out->at;
}

static void write_piece(void *context, size_t index, Mesh *mesh, Text *out) {
    const Obj *obj = context;
    const Piece *piece = &obj->pieces.list.at[index];
    const Shape *shapes = obj->export.scene->shapes.at;
    Progress progress = {.mesh = mesh, .out = out};
    memcpy(progress.before, piece->before, sizeof progress.before);
    int64_t material = piece->first ? (int64_t)shapes[piece->first - 1].material : -1;
    for (const Shape *shape = shapes + piece->first; shape < shapes + piece->end; shape++) {
        const Polygons *polygons = &obj->polygons[form_index(shape)];
        if (!polygons->corners.count) continue;
        if (shape->material != material) text_format(out, "usemtl material%u\n", shape->material + 1);
        material = shape->material;
        write_shape(obj, shape, polygons, &progress);
    }
    vec_free(&progress.references);
}

static void plan(Obj *obj) {
    const Export *export = &obj->export;
    obj->scene_decimals = decimals_to_resolve((export->extent > 0 ? export->extent : 1) / 1e6);
    obj->used = allocate(export->scene->materials.count, sizeof(bool));
    obj->polygons = allocate(export->form_count, sizeof(Polygons));
    for (size_t i = 0; i < export->form_count; i++)
        if (export->forms[i].vertices) polygons_of_form(export, &export->forms[i], &obj->polygons[i]);
    vec_each (shape, &export->scene->shapes) {
        size_t counts[ATTRIBUTE_COUNT];
        count_attributes(obj, shape, &obj->polygons[form_index(shape)], counts);
        pieces_add(&obj->pieces, counts[POSITION], counts[NORMAL], counts[UV]);
        if (counts[POSITION]) obj->used[shape->material] = true;
    }
}

// The files beside the .obj. They stay out of sight until everything is written.
typedef struct {
    Text stem; // the path less its extension
    size_t folder_length;
    VEC(OutFile) files;
    const ExportOptions *options;
} Companions;

// Neither format has quoting, so the name must not end its line or start a comment.
static void find_stem(Companions *companions, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    companions->folder_length = name - path;
    text_append(&companions->stem, path, dot ? (size_t)(dot - path) : strlen(path));
    for (char *c = companions->stem.at + companions->folder_length; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '#') *c = '_';
}

static const char *bare_name(const Companions *companions) {
    return companions->stem.at + companions->folder_length;
}

static bool add_companion(Companions *companions, const char *ending, Text *content, Text *error) {
    Text path = {0};
    text_format(&path, "%s%s", companions->stem.at, ending);
    OutFile file;
    const ExportOptions *options = companions->options;
    bool opened = (!options->may_write || options->may_write(options->context, path.at, error)) &&
                  outfile_open(&file, path.at, error);
    vec_free(&path);
    if (!opened) return false;
    outfile_drain(&file, content);
    vec_push(&companions->files, file);
    return outfile_flush(&vec_last(&companions->files), error);
}

static void add_color(Text *library, const char *statement, const float rgb[3]) {
    char line[5 * NUMBER_ROOM];
    float clamped[3] = {within_unit(rgb[0]), within_unit(rgb[1]), within_unit(rgb[2])};
    char *end = put_numbers(stpcpy(line, statement), clamped, 3, COLOR_DECIMALS);
    *end++ = '\n';
    text_append(library, line, end - line);
}

static void describe_material(const Obj *obj, size_t index, const char *name, Text *library) {
    const Material *material = &obj->export.scene->materials.at[index];
    bool phong = material->kind == MATERIAL_PHONG;
    text_format(library, "\nnewmtl material%zu\nillum %d\nd %.4g\n", index + 1, phong ? 2 : 1,
                material_opacity(material));
    add_color(library, "Kd", material->texture ? (const float[]){1, 1, 1} : material->diffuse.rgb);
    add_color(library, "Ks", phong ? material->specular.rgb : (const float[3]){0});
    if (phong) {
        add_color(library, "Ke", material->emissive.rgb);
        text_format(library, "Ns %.4g\n", 1000 * within_unit(material->exponent / 1000));
    }
    if (material->texture) text_format(library, "map_Kd %s_texture%u.png\n", name, material->texture);
}

static bool write_companions(const Obj *obj, Companions *companions, Text *error) {
    const Scene *scene = obj->export.scene;
    bool *shown = allocate(scene->textures.count + 1, sizeof *shown);
    Text content = {0};
    text_add(&content, "# Xylem\n");
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (!obj->used[i]) continue;
        describe_material(obj, i, bare_name(companions), &content);
        shown[scene->materials.at[i].texture] = true;
    }
    bool done = add_companion(companions, ".mtl", &content, error);
    for (size_t texture = 1; done && texture <= scene->textures.count; texture++) {
        if (!shown[texture]) continue;
        char ending[2 * NUMBER_ROOM];
        snprintf(ending, sizeof ending, "_texture%zu.png", texture);
        encode_png(&scene->textures.at[texture - 1], &content);
        done = add_companion(companions, ending, &content, error);
    }
    vec_free(&content);
    free(shown);
    return done;
}

static bool write_files(Obj *obj, Companions *companions, Text *error) {
    OutFile *file = &obj->export.file;
    // A pipe or a device has no folder for other files.
    if (file->target && !write_companions(obj, companions, error)) return false;
    Text header = {0};
    text_add(&header, "# Xylem, z up\n");
    if (file->target) text_format(&header, "mtllib %s.mtl\n", bare_name(companions));
    outfile_drain(file, &header);
    vec_free(&header);
    export_pieces(&obj->export, obj->pieces.list.count, write_piece, obj);
    return outfile_flush(file, error);
}

bool write_obj(const Scene *scene, const ExportOptions *options, const char *path, Text *error) {
    Obj obj = {0};
    if (!export_begin(&obj.export, scene, options, path, error)) return false;
    plan(&obj);
    Companions companions = {.options = options};
    find_stem(&companions, path);
    bool done = write_files(&obj, &companions, error);
    vec_each (file, &companions.files) {
        if (done)
            done = outfile_commit(file, error);
        else
            outfile_discard(file);
    }
    vec_free(&companions.files);
    vec_free(&companions.stem);
    for (size_t i = 0; i < obj.export.form_count; i++) polygons_free(&obj.polygons[i]);
    free(obj.polygons);
    free(obj.used);
    vec_free(&obj.pieces.list);
    return export_end(&obj.export, done, error);
}
