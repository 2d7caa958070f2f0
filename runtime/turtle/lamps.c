#include "turtle/builder.h"

static bool read_distribution(Builder *builder, Ref table, Lamp *lamp) {
    Vm *vm = builder->vm;
    if (!table || !length_of(vm, table)) return true;
    const Ref *rows = ELEMENTS(vm, Ref, table);
    lamp->rows = length_of(vm, table);
    lamp->columns = rows[0] ? length_of(vm, rows[0]) : 0;
    for (uint32_t row = 0; row < lamp->rows; row++)
        if (!rows[row] || !lamp->columns || (uint32_t)length_of(vm, rows[row]) != lamp->columns)
            return builder_refuse(builder,
                                  "the rows of its PhysicalLight must have one length, of at least 1");
    float *intensity = lamp->intensities = allocate((size_t)lamp->rows * lamp->columns, sizeof(float));
    for (uint32_t row = 0; row < lamp->rows; row++)
        for (uint32_t column = 0; column < lamp->columns; column++, intensity++)
            if (!isfinite(*intensity = ELEMENTS(vm, Double4, rows[row])[column]))
                return builder_refuse(builder, "an intensity of its PhysicalLight is NaN or infinite");
    return true;
}

// Every light's operands start with its colour and, unless it is ambient, its power.
static bool read_light(Builder *builder, Ref light, Lamp *lamp) {
    Vm *vm = builder->vm;
    Verb verb = command_of(vm, builder->commands, light).verb;
    if (verb < VERB_POINT_LIGHT || verb > VERB_AMBIENT_LIGHT)
        return builder_refuse(builder,
                              "it needs a point, spot, physical, directional or ambient light, not %s",
                              class_of(vm, light)->name);
    Vector color = float_tuple_vector(vm, OPERAND(vm, Ref, light, 0));
    lamp->color = (Color){{color.x, color.y, color.z}};
    lamp->kind = verb == VERB_SPOT_LIGHT          ? LAMP_SPOT
                 : verb == VERB_DIRECTIONAL_LIGHT ? LAMP_DIRECTIONAL
                 : verb == VERB_AMBIENT_LIGHT     ? LAMP_AMBIENT
                                                  : LAMP_POINT;
    if (verb != VERB_AMBIENT_LIGHT) lamp->power = OPERAND(vm, float, light, 1);
    if (verb == VERB_SPOT_LIGHT)
        lamp->inner_angle = OPERAND(vm, float, light, 2), lamp->outer_angle = OPERAND(vm, float, light, 3);
    return verb != VERB_PHYSICAL_LIGHT || read_distribution(builder, OPERAND(vm, Ref, light, 2), lamp);
}

bool add_lamp(Builder *builder, Lamp lamp, Ref light) {
    Vm *vm = builder->vm;
    bool is_spectral = light && command_of(vm, builder->commands, light).verb == VERB_SPECTRAL_LIGHT;
    Ref source = is_spectral ? OPERAND(vm, Ref, light, 0) : light;
    if (!source) return true;
    vec_push(&builder->scene->lamps, lamp);
    Lamp *added = &vec_last(&builder->scene->lamps);
    if (!read_light(builder, source, added)) return false;
    if (is_spectral) {
        added->power = OPERAND(vm, float, light, 1);
        added->color.spectrum = spectrum_of(builder, OPERAND(vm, Ref, light, 2));
    }
    const float *rgb = added->color.rgb;
    return isfinite((double)added->power + added->inner_angle + added->outer_angle + rgb[0] + rgb[1] +
                    rgb[2]) ||
           builder_refuse(builder, "its light's power, colour or angle is NaN or infinite");
}
