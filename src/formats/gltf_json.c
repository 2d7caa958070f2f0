// The JSON half of a .glb file.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/gltf.h"
#include "scene/srgb.h"

// glTF takes its numbers from OpenGL.
enum {
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTEX_BUFFER = 34962,
    INDEX_BUFFER = 34963
};

// Of light at 555 nm. Blender converts with the same factor, so it gets the model's watts back.
static const double LUMENS_PER_WATT = 683;

typedef struct {
    Text text;
    size_t count;
} List;

typedef struct {
    const Gltf *gltf;
    List nodes, meshes, materials, textures, images, accessors, views, lights;
    size_t *texture_numbers; // for each of the scene's textures, its index here
    bool *cut_out;           // for each of the scene's textures
    uint64_t binary_size;
    bool instancing;
} Document;

// Starts the next element, and returns its index.
__attribute__((format(printf, 2, 3))) static size_t list_add(List *list, const char *format, ...) {
    if (list->count) text_add(&list->text, ",");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&list->text, format, arguments);
    va_end(arguments);
    return list->count++;
}

// glTF forbids empty arrays.
static void put_list(Text *json, const char *name, List *list) {
    if (list->count) text_format(json, ",\"%s\":[%s]", name, list->text.at);
    vec_free(&list->text);
}

static void put_floats(Text *json, const char *name, const float *values, int count) {
    text_format(json, "\"%s\":", name);
    for (int i = 0; i < count; i++) text_format(json, "%c%.9g", i ? ',' : '[', values[i]);
    text_add(json, "]");
}

float linear_from_srgb(float channel) { return within_unit(decode_srgb(within_unit(channel))); }

// Claims the next bytes of the binary data.
static size_t add_view(Document *document, uint64_t size, size_t stride, int target) {
    List *views = &document->views;
    size_t index = list_add(views, "{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%" PRIu64,
                            document->binary_size, size);
    if (stride) text_format(&views->text, ",\"byteStride\":%zu", stride);
    if (target) text_format(&views->text, ",\"target\":%d", target);
    text_add(&views->text, "}");
    document->binary_size += (size + 3) / 4 * 4;
    return index;
}

// `more` is further members, each after a comma.
static size_t add_accessor(Document *document, size_t view, size_t offset, int component, uint64_t count,
                           const char *type, const char *more) {
    return list_add(&document->accessors,
                    "{\"bufferView\":%zu,\"byteOffset\":%zu,\"componentType\":%d,\"count\":%" PRIu64
                    ",\"type\":\"%s\"%s}",
                    view, offset, component, count, type, more);
}

static void put_phong(Text *json, const Material *material) {
    const float *specular = material->specular.rgb, *emissive = material->emissive.rgb;
    // A lobe of exponent n is about as wide as that of microfacets with the fourth root of 2 / (n + 2).
    bool shiny = specular[0] + specular[1] + specular[2] > 0 && material->exponent > 0;
    text_format(json, "%.4g},", shiny ? pow(2 / (material->exponent + 2.0), 0.25) : 1);
    float linear[3];
    for (int i = 0; i < 3; i++) linear[i] = linear_from_srgb(emissive[i]);
    put_floats(json, "emissiveFactor", linear, 3);
}

static size_t add_material(Document *document, const Batch *batch) {
    const Look *look = &batch->look;
    const Export *export = &document->gltf->export;
    const Material *material = look->material >= 0 ? &export->scene->materials.at[look->material] : NULL;
    float factor[4] = {1, 1, 1, 1};
    if (!look->painted) {
        Tint tint = export_tint(export, material);
        for (int i = 0; !batch->textured && i < 3; i++) factor[i] = linear_from_srgb(tint.rgb[i]);
        factor[3] = tint.alpha;
    }
    Text *json = &document->materials.text;
    size_t index =
        list_add(&document->materials, "{\"doubleSided\":%s,", look->side == BOTH_SIDES ? "true" : "false");
    if (material ? material_opacity(material) < 1 : look->material == PAINTED_TRANSLUCENT)
        text_add(json, "\"alphaMode\":\"BLEND\",");
    else if (batch->textured && document->cut_out[material->texture - 1])
        text_add(json, "\"alphaMode\":\"MASK\",");
    text_add(json, "\"pbrMetallicRoughness\":{");
    put_floats(json, "baseColorFactor", factor, 4);
    if (batch->textured)
        text_format(json, ",\"baseColorTexture\":{\"index\":%zu}",
                    document->texture_numbers[material->texture - 1]);
    text_add(json, ",\"metallicFactor\":0,\"roughnessFactor\":");
    if (material && material->kind == MATERIAL_PHONG)
        put_phong(json, material);
    else
        text_add(json, "1}");
    text_add(json, "}");
    return index;
}

static void put_attributes(Document *document, const Batch *batch, Text *json) {
    VertexLayout layout = vertex_layout(batch);
    uint64_t count = batch->pieces.total[STORED_VERTICES];
    size_t view = add_view(document, count * layout.size, layout.size, VERTEX_BUFFER);
    Text bounds = {0};
    text_add(&bounds, ",");
    put_floats(&bounds, "min", batch->low, 3);
    text_add(&bounds, ",");
    put_floats(&bounds, "max", batch->high, 3);
    text_format(json, "\"POSITION\":%zu", add_accessor(document, view, 0, FLOAT, count, "VEC3", bounds.at));
    vec_free(&bounds);
    if (layout.normal)
        text_format(json, ",\"NORMAL\":%zu",
                    add_accessor(document, view, layout.normal, FLOAT, count, "VEC3", ""));
    if (layout.uv)
        text_format(json, ",\"TEXCOORD_0\":%zu",
                    add_accessor(document, view, layout.uv, FLOAT, count, "VEC2", ""));
    if (layout.color)
        text_format(json, ",\"COLOR_0\":%zu",
                    add_accessor(document, view, layout.color, UNSIGNED_SHORT, count, "VEC4",
                                 ",\"normalized\":true"));
}

static size_t add_mesh(Document *document, const Batch *batch, size_t material) {
    Text *json = &document->meshes.text;
    size_t index =
        list_add(&document->meshes, "{\"primitives\":[{\"mode\":%d,\"material\":%zu,\"attributes\":{",
                 batch->look.mode, material);
    put_attributes(document, batch, json);
    text_add(json, "}");
    uint64_t indices = batch->pieces.total[STORED_INDICES];
    if (indices) {
        size_t view = add_view(document, indices * sizeof(uint32_t), 0, INDEX_BUFFER);
        text_format(json, ",\"indices\":%zu",
                    add_accessor(document, view, 0, UNSIGNED_INT, indices, "SCALAR", ""));
    }
    text_add(json, "}]}");
    return index;
}

static void put_instances(Document *document, size_t count, Text *json) {
    static const char *const parts[] = {"TRANSLATION", "ROTATION", "SCALE"};
    text_add(json, ",\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":");
    for (int part = 0; part < 3; part++) {
        size_t view = add_view(document, count * (part == 1 ? 4 : 3) * sizeof(float), 0, 0);
        text_format(json, "%c\"%s\":%zu", part ? ',' : '{', parts[part],
                    add_accessor(document, view, 0, FLOAT, count, part == 1 ? "VEC4" : "VEC3", ""));
    }
    text_add(json, "}}}");
    document->instancing = true;
}

static void add_batches(Document *document) {
    // Batches that differ only in their shapes share a material.
    typedef size_t Numbers[3][2][2];
    const Gltf *gltf = document->gltf;
    Numbers *known = allocate(gltf->export.scene->materials.count - PAINTED_TRANSLUCENT, sizeof *known);
    vec_each (batch, &gltf->batches) {
        const Look *look = &batch->look;
        size_t *number =
            &known[look->material - PAINTED_TRANSLUCENT][look->side][look->painted][batch->textured];
        if (!*number) *number = 1 + add_material(document, batch);
        list_add(&document->nodes, "{\"mesh\":%zu", add_mesh(document, batch, *number - 1));
        if (is_instanced(batch)) put_instances(document, batch->shapes.count, &document->nodes.text);
        text_add(&document->nodes.text, "}");
    }
    free(known);
}

static bool has_holes(const Texture *texture) {
    for (size_t i = 0; i < (size_t)texture->width * texture->height; i++)
        if (texture->rgba[4 * i + 3] < UINT8_MAX) return true;
    return false;
}

static void add_textures(Document *document) {
    const Scene *scene = document->gltf->export.scene;
    document->texture_numbers = allocate(scene->textures.count, sizeof(size_t));
    document->cut_out = allocate(scene->textures.count, sizeof(bool));
    for (size_t i = 0; i < scene->textures.count; i++) {
        if (!document->gltf->images[i].count) continue;
        document->texture_numbers[i] =
            list_add(&document->textures, "{\"source\":%zu}", document->textures.count);
        document->cut_out[i] = has_holes(&scene->textures.at[i]);
    }
}

static void add_images(Document *document) {
    for (size_t i = 0; i < document->gltf->export.scene->textures.count; i++) {
        size_t size = document->gltf->images[i].count;
        if (size)
            list_add(&document->images, "{\"mimeType\":\"image/png\",\"bufferView\":%zu}",
                     add_view(document, size, 0, 0));
    }
}

// The node is left open for more members.
static void start_node_at(Document *document, const Placement *at, const char *name) {
    const double *offset = document->gltf->offset;
    list_add(&document->nodes, "{\"translation\":[%.15g,%.15g,%.15g],\"name\":", at->origin[0] - offset[0],
             at->origin[1] - offset[1], at->origin[2] - offset[2]);
    text_json(&document->nodes.text, name);
}

// glTF's lamps shine down their z axis. This is the shortest turn that takes that to the head.
static void aim(const float head[3], float quaternion[4]) {
    double x = head[0], y = head[1], z = head[2], w = sqrt(x * x + y * y + z * z) - z;
    double length = sqrt(x * x + y * y + w * w);
    bool upward = !(length > 0);
    quaternion[0] = upward ? 1 : y / length;
    quaternion[1] = upward ? 0 : -x / length;
    quaternion[2] = 0;
    quaternion[3] = upward ? 0 : w / length;
}

// In candela, or in lux for a directional lamp.
static double lamp_intensity(const Lamp *lamp) {
    double spread = lamp->kind == LAMP_POINT ? 4 * M_PI
                    : lamp->kind == LAMP_SPOT
                        ? M_PI * (2 - cos((double)lamp->inner_angle) - cos((double)lamp->outer_angle))
                        : 1;
    double intensity = LUMENS_PER_WATT * lamp->power / spread;
    return isfinite(intensity) && intensity > 0 ? intensity : 0;
}

static void add_lamp(Document *document, const Lamp *lamp) {
    static const char *const types[] = {
        [LAMP_POINT] = "point", [LAMP_SPOT] = "spot", [LAMP_DIRECTIONAL] = "directional"};
    if (lamp->kind == LAMP_AMBIENT || !shape_is_placed(&(Shape){lamp->at})) return;
    // A lamp's colour gives shares of its power, so it is linear already.
    const float *rgb = lamp->color.rgb;
    float strongest = fmaxf(rgb[0], fmaxf(rgb[1], rgb[2])), color[3], rotation[4];
    for (int i = 0; i < 3; i++) color[i] = within_unit(rgb[i] / strongest);
    Text *json = &document->lights.text;
    size_t index = list_add(&document->lights, "{\"type\":\"%s\",\"intensity\":%.7g,", types[lamp->kind],
                            lamp_intensity(lamp));
    put_floats(json, "color", color, 3);
    if (lamp->kind == LAMP_SPOT) {
        // glTF wants 0 <= inner < outer <= 90 degrees.
        double outer = fmin(fmax(lamp->outer_angle, 1e-3), 1.5707);
        text_format(json, ",\"spot\":{\"innerConeAngle\":%.7g,\"outerConeAngle\":%.7g}",
                    fmin(fmax(lamp->inner_angle, 0), outer * 0.999), outer);
    }
    text_add(json, "}");
    json = &document->nodes.text;
    start_node_at(document, &lamp->at, types[lamp->kind]);
    aim(lamp->at.head, rotation);
    text_add(json, ",");
    put_floats(json, "rotation", rotation, 4);
    text_format(json, ",\"extensions\":{\"KHR_lights_punctual\":{\"light\":%zu}}}", index);
}

// glTF has no text, so a label is an empty node that bears it as its name.
static void add_labels(Document *document) {
    const Scene *scene = document->gltf->export.scene;
    vec_each (shape, &scene->shapes) {
        if (shape->kind != SHAPE_LABEL || !shape_is_placed(shape)) continue;
        start_node_at(document, &shape->at, scene->labels.at[shape->detail]);
        text_add(&document->nodes.text, "}");
    }
}

// Holds all other nodes, and turns our z to glTF's y.
static size_t add_root(Document *document) {
    const double *offset = document->gltf->offset;
    size_t root = list_add(&document->nodes,
                           "{\"name\":\"Model\",\"matrix\":[1,0,0,0,0,0,-1,0,0,1,0,0,%.17g,%.17g,%.17g,1]",
                           offset[0], offset[2], 0 - offset[1]);
    List children = {0};
    for (size_t node = 0; node < root; node++) list_add(&children, "%zu", node);
    put_list(&document->nodes.text, "children", &children);
    text_add(&document->nodes.text, "}");
    return root;
}

static void put_extensions(Document *document, Text *json) {
    List used = {0};
    if (document->instancing) {
        list_add(&used, "\"EXT_mesh_gpu_instancing\"");
        text_format(json, ",\"extensionsRequired\":[%s]", used.text.at);
    }
    if (document->lights.count) {
        list_add(&used, "\"KHR_lights_punctual\"");
        text_format(json, ",\"extensions\":{\"KHR_lights_punctual\":{\"lights\":[%s]}}",
                    document->lights.text.at);
        vec_free(&document->lights.text);
    }
    put_list(json, "extensionsUsed", &used);
}

uint64_t gltf_describe(const Gltf *gltf, Text *json) {
    Document document = {gltf};
    add_textures(&document);
    add_batches(&document);
    add_images(&document);
    vec_each (lamp, &gltf->export.scene->lamps) add_lamp(&document, lamp);
    add_labels(&document);
    text_format(
        json,
        "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Xylem\"},\"scene\":0,\"scenes\":[{\"nodes\":[%zu]}]",
        add_root(&document));
    put_extensions(&document, json);
    put_list(json, "nodes", &document.nodes);
    put_list(json, "meshes", &document.meshes);
    put_list(json, "materials", &document.materials);
    put_list(json, "textures", &document.textures);
    put_list(json, "images", &document.images);
    put_list(json, "accessors", &document.accessors);
    put_list(json, "bufferViews", &document.views);
    if (document.binary_size)
        text_format(json, ",\"buffers\":[{\"byteLength\":%" PRIu64 "}]", document.binary_size);
    text_add(json, "}");
    free(document.texture_numbers);
    free(document.cut_out);
    return document.binary_size;
}
