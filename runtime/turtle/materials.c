// Shaders can change, and be collected, while instantiation rules run, so materials are told apart by
// their content and not by their references.
#include <stdlib.h>
#include <string.h>

#include "scene/image.h"
#include "turtle/builder.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

enum { MAX_SWITCHES = 32, GRAY = 0x808080 };

typedef struct Interned {
    UT_hash_handle hh;
    uint32_t number;
    char bytes[];
} Interned;

// Numbers distinct contents from 1.
static uint32_t intern(Interned **table, const void *bytes, size_t size) {
    Interned *entry;
    HASH_FIND(hh, *table, bytes, size, entry);
    if (entry) return entry->number;
    entry = allocate(1, sizeof(Interned) + size);
    entry->number = HASH_COUNT(*table) + 1;
    memcpy(entry->bytes, bytes, size);
    HASH_ADD_KEYPTR(hh, *table, entry->bytes, size, entry);
    return entry->number;
}

static void free_interned(Interned *table) {
    Interned *entry = table;
    HASH_CLEAR(hh, table);
    for (Interned *next; entry; entry = next) next = entry->hh.next, free(entry);
}

// Images are too large to compare. Their arrays of bytes are kept alive instead, as keys of a Map.
static void mark_images(Vm *vm, void *state) {
    const Map *images = state;
    for (uint32_t i = 0; i < images->capacity; i++) vm_mark(vm, images->entries[i].key);
}

static void release_images(void *images) { map_free(images); }

static const Part IMAGES = {sizeof(Map), release_images, mark_images};

void materials_free(Builder *builder) {
    free_interned(builder->materials);
    free_interned(builder->spectra);
    map_free(&builder->paints);
    map_free(vm_part(builder->vm, &IMAGES));
}

uint32_t spectrum_of(Builder *builder, Ref curve) {
    Vm *vm = builder->vm;
    if (!curve || builder->purpose != PURPOSE_FLUX) return 0;
    // A SpectralCurve's first field has its wavelengths and values in turn.
    Ref table = AT(vm, Ref, curve, 0);
    if (!table) return 0;
    const float *samples = ELEMENTS(vm, float, table);
    uint32_t number = intern(&builder->spectra, samples, length_of(vm, table) * sizeof(float));
    if (number <= builder->scene->spectra.count) return number;
    Spectrum spectrum = {0};
    for (int32_t i = 0; i < length_of(vm, table); i += 2) {
        vec_push(&spectrum.wavelengths, samples[i]);
        vec_push(&spectrum.values, samples[i + 1]);
    }
    vec_push(&builder->scene->spectra, spectrum);
    return number;
}

// Leaves `number` 0 if the map has no image.
static bool texture_of(Builder *builder, Ref image_map, uint32_t *number) {
    Vm *vm = builder->vm;
    Ref adapter = OPERAND(vm, Ref, image_map, 0), bytes = adapter ? AT(vm, Ref, adapter, 0) : 0;
    Map *images = vm_part(vm, &IMAGES);
    if (!bytes || (*number = map_get(images, bytes))) return true;
    Texture texture;
    Text error = {0};
    if (!decode_image(ELEMENTS(vm, char, bytes), length_of(vm, bytes), &texture, &error)) {
        builder_refuse(builder, "its shader's image is unreadable: %s", text_string(&error));
        vec_free(&error);
        return false;
    }
    vec_push(&builder->scene->textures, texture);
    map_put(images, bytes, *number = builder->scene->textures.count);
    return true;
}

static Color gray(float level) { return (Color){{level, level, level}}; }

// An image stands for its mean where a material cannot take a texture.
static Color mean_color(const Texture *texture) {
    size_t count = (size_t)texture->width * texture->height, stride = count / 1024 | 1, samples = 0;
    Color sum = {0};
    for (size_t pixel = 0; pixel < count; pixel += stride, samples++)
        for (int i = 0; i < 3; i++) sum.rgb[i] += texture->rgba[4 * pixel + i];
    for (int i = 0; i < 3; i++) sum.rgb[i] /= 255.0F * samples;
    return sum;
}

static Verb verb_of(const Builder *builder, Ref object) {
    return object ? command_of(builder->vm, builder->commands, object).verb : VERB_NONE;
}

// Leaves `color` as it is for null. Gives an image to `texture`, unless that is null.
static bool read_color(Builder *builder, Ref map, Color *color, uint32_t *texture) {
    Vm *vm = builder->vm;
    Verb verb = verb_of(builder, map);
    if (verb == VERB_GRAYTONE) *color = gray(OPERAND(vm, float, map, 0));
    if (verb == VERB_SPD) color->spectrum = spectrum_of(builder, OPERAND(vm, Ref, map, 3));
    if (verb == VERB_SPD || verb == VERB_RGB || verb == VERB_RGBA)
        for (int i = 0; i < 3; i++) color->rgb[i] = OPERAND(vm, float, map, i);
    if (verb != VERB_IMAGE) return true;
    uint32_t number = 0;
    if (!texture_of(builder, map, &number)) return false;
    if (texture) *texture = number;
    *color = number && !texture ? mean_color(&builder->scene->textures.at[number - 1]) : gray(0.5F);
    return true;
}

static bool read_phong(Builder *builder, Ref shader, Material *material) {
    Vm *vm = builder->vm;
    material->kind = MATERIAL_PHONG;
    material->diffuse = gray(0.5F);
    Color shininess = gray(NAN);
    Color *colors[] = {&material->diffuse,      &material->specular,
                       &material->transparency, &material->diffuse_transparency,
                       &material->emissive,     &shininess};
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        if (!read_color(builder, OPERAND(vm, Ref, shader, i), colors[i], i ? NULL : &material->texture))
            return false;
    // The exponent grows without bound towards a shininess of 1.
    double level = fmin(fmax(shininess.rgb[0], 0), 0.999);
    material->exponent = isnan(shininess.rgb[0]) ? 4 : -2 / log(level * (2 - level));
    material->interpolated_transparency = OPERAND(vm, int32_t, shader, 6);
    return true;
}

// What a switch or reference stands for; 0 if that is nothing.
static bool choose(Builder *builder, Ref *shader, bool is_back) {
    Vm *vm = builder->vm;
    Verb verb = verb_of(builder, *shader);
    if (verb == VERB_SHADER_REF) {
        Value result;
        const Function *hook = class_hook(vm->program, class_of(vm, *shader), "resolve");
        if (!vm_call(vm, hook, &(Value){.r = *shader}, &result)) return false;
        *shader = result.r;
        return true;
    }
    int last = verb == VERB_SIDE_SWITCH            ? is_back
               : builder->purpose == PURPOSE_LIGHT ? 2
                                                   : builder->purpose == PURPOSE_FLUX;
    while (last && !OPERAND(vm, Ref, *shader, last)) last--;
    *shader = OPERAND(vm, Ref, *shader, last);
    return true;
}

// Materials are compared with their padding, so they start as bytes.
static void start_material(Material *material, Vector rgb) {
    memset(material, 0, sizeof *material);
    material->diffuse = (Color){{rgb.x, rgb.y, rgb.z}};
    material->alpha = 1;
}

static Vector unpack(uint32_t rgb) {
    return (Vector){(rgb >> 16) / 255.0F, (rgb >> 8 & 255) / 255.0F, (rgb & 255) / 255.0F};
}

static bool read_side(Builder *builder, Ref shader, bool is_back, Material *material, bool *has_sides) {
    start_material(material, unpack(GRAY));
    for (int i = 0; i < MAX_SWITCHES; i++) {
        Verb verb = verb_of(builder, shader);
        *has_sides |= verb == VERB_SIDE_SWITCH;
        if (verb == VERB_PHONG) return read_phong(builder, shader, material);
        if (verb == VERB_RGBA) material->alpha = OPERAND(builder->vm, float, shader, 3);
        if (verb != VERB_SIDE_SWITCH && verb != VERB_ALGORITHM_SWITCH && verb != VERB_SHADER_REF)
            return read_color(builder, shader, &material->diffuse, &material->texture);
        if (!choose(builder, &shader, is_back)) return false;
    }
    return builder_refuse(builder, "its switch shaders go round in a circle");
}

// A colour is often a ratio of the model's quantities, and is NaN while those are still zero.
static void mend(float *channel) {
    if (!isfinite(*channel)) *channel = *channel > 0;
}

static uint32_t add_material(Builder *builder, Material *material) {
    Color *colors[] = {&material->diffuse, &material->specular, &material->transparency,
                       &material->diffuse_transparency, &material->emissive};
    for (size_t i = 0; i < 3 * COUNT_OF(colors); i++) mend(&colors[i / 3]->rgb[i % 3]);
    mend(&material->alpha);
    uint32_t number = intern(&builder->materials, material, sizeof *material);
    if (number > builder->scene->materials.count) vec_push(&builder->scene->materials, *material);
    return number;
}

uint32_t plain_material(Builder *builder, Vector rgb) {
    Material material;
    start_material(&material, rgb);
    return add_material(builder, &material);
}

bool material_of(Builder *builder, Paint paint, uint32_t *number) {
    if (!paint) paint = rgb_paint(GRAY);
    if (paint_is_rgb(paint)) {
        if (!(*number = map_get(&builder->paints, paint)))
            map_put(&builder->paints, paint, *number = plain_material(builder, unpack(paint_rgb(paint))));
        return true;
    }
    Material front, back;
    bool has_sides = false;
    if (!read_side(builder, paint, false, &front, &has_sides)) return false;
    if (has_sides && !read_side(builder, paint, true, &back, &has_sides)) return false;
    if (has_sides) front.back = add_material(builder, &back);
    *number = add_material(builder, &front);
    return true;
}
