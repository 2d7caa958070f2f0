#include "formats/color_by.h"

#include <math.h>
#include <stdlib.h>

#include "base/suggestion.h"

enum { SHADES = 256 };

static const float UNKNOWN_GRAY = 0.7F;

static bool is_paintable(const FieldInfo *field) {
    return field && !field->is_private && field->kind != KIND_REF;
}

bool check_color_field(const Vm *vm, const char *field, Text *error) {
    Suggestion nearest = {.wanted = field};
    const Class *holder = NULL;
    vec_each (entry, &vm->program->classes) {
        const Class *class = *entry;
        if (!class->is_node) continue;
        if (is_paintable(class_field(class, field))) return true;
        if (class_field(class, field)) holder = class;
        for (uint32_t i = 0; i < class->field_count; i++)
            if (is_paintable(&class->fields[i])) suggest(&nearest, class->fields[i].name);
    }
    if (holder) return refuse(error, "cannot colour by %s: in %s it is no number", field, holder->name);
    refuse(error, "cannot colour by %s: no module has such a field", field);
    if (nearest.best) text_format(error, "; did you mean %s?", nearest.best);
    return false;
}

static double value_of(const Vm *vm, const FieldInfo *const *fields, Ref node) {
    const FieldInfo *field = fields[class_of(vm, node)->id];
    if (!is_paintable(field)) return NAN;
    Value value = vm_load(vm, node, field->offset, field->kind);
    return field->kind == KIND_DOUBLE  ? value.d
           : field->kind == KIND_FLOAT ? value.f
           : field->kind == KIND_LONG  ? (double)value.l
                                       : value.i;
}

// A shade's material is made when it is first needed, so that a file lists no unused ones.
static uint32_t material_of_shade(Scene *scene, uint32_t known[SHADES + 1], int shade) {
    if (known[shade]) return known[shade] - 1;
    Material material = {MATERIAL_RGBA, {{UNKNOWN_GRAY, UNKNOWN_GRAY, UNKNOWN_GRAY}}, .alpha = 1};
    if (shade < SHADES) legend_color(shade / (SHADES - 1.0), material.diffuse.rgb);
    vec_push(&scene->materials, material);
    known[shade] = scene->materials.count;
    return known[shade] - 1;
}

bool color_scene_by(const Vm *vm, const char *field, Scene *scene) {
    const FieldInfo **fields = (const FieldInfo **)allocate(vm->program->classes.count, sizeof *fields);
    vec_each (class, &vm->program->classes) fields[(*class)->id] = class_field(*class, field);
    double low = INFINITY, high = -INFINITY;
    vec_each (shape, &scene->shapes) {
        double value = value_of(vm, fields, shape->node);
        if (isfinite(value)) low = fmin(low, value), high = fmax(high, value);
    }
    uint32_t known[SHADES + 1] = {0};
    scene->materials.count = 0;
    vec_each (shape, &scene->shapes) {
        double value = value_of(vm, fields, shape->node);
        double share = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
        shape->material =
            material_of_shade(scene, known, isfinite(value) ? (int)lround(share * (SHADES - 1)) : SHADES);
    }
    vec_each (mesh, &scene->meshes) mesh->colors.count = 0;
    free((void *)fields);
    if (low > high) return false;
    free(scene->legend.title);
    scene->legend.title = copy_string(field);
    scene->legend.low = low, scene->legend.high = high;
    return true;
}
