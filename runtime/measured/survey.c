#include "measured/survey.h"

#include <string.h>

#include "base/numeral.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

#include "base/path.h"

struct Listed {
    uint32_t number;
    UT_hash_handle hh;
};

static struct Listed *listed(Register table, const char *name, size_t length) {
    struct Listed *found;
    HASH_FIND(hh, table, name, length, found);
    return found;
}

uint32_t register_find(Register table, const char *name, size_t length) {
    const struct Listed *found = listed(table, name, length);
    return found ? found->number : 0;
}

void register_put(Register *table, Arena *arena, const char *name, uint32_t number) {
    size_t length = strlen(name);
    struct Listed *entry = listed(*table, name, length);
    if (!entry) {
        entry = arena_new(arena, struct Listed);
        HASH_ADD_KEYPTR(hh, *table, name, length, entry);
    }
    entry->number = number;
}

void register_clear(Register *table) { HASH_CLEAR(hh, *table); }

void survey_init(Survey *survey) {
    *survey = (Survey){0};
    vec_push(&survey->entities, (Entity){.frame = level_frame((Vector){0}, (Vector){0, 0, 1})});
    vec_push(&survey->features, (Feature){0});
    vec_push(&survey->attributes, (Attribute){0});
}

void survey_free(Survey *survey) {
    register_clear(&survey->feature_names);
    vec_free(&survey->entities);
    vec_free(&survey->features);
    vec_free(&survey->attributes);
    vec_free(&survey->blades);
    vec_free(&survey->warnings);
    vec_free(&survey->error);
    arena_free(&survey->arena);
}

bool survey_refuse(Survey *survey, const char *place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&survey->error, format, arguments);
    va_end(arguments);
    survey->error_place = place;
    return false;
}

bool survey_refuse_size(Survey *survey, const char *place) {
    return survey_refuse(survey, place, "a measured plant can have at most %d parts", MAX_ENTITIES);
}

uint32_t survey_add(Survey *survey, Entity entity) {
    vec_push(&survey->entities, entity);
    return survey->entities.count - 1;
}

void survey_note_component(Survey *survey, uint32_t entity) {
    const Entity *component = &survey->entities.at[entity];
    Entity *complex = &survey->entities.at[component->complex];
    if (component->complex && (!complex->end || (component->parent == complex->end && !component->is_branch)))
        complex->end = entity;
}

uint32_t survey_last_unit(const Survey *survey, uint32_t entity) {
    while (survey->entities.at[entity].end) entity = survey->entities.at[entity].end;
    return entity;
}

uint32_t survey_find(const Survey *survey, const char *name) {
    return register_find(survey->feature_names, name, strlen(name));
}

uint32_t survey_feature(Survey *survey, const char *name) {
    uint32_t known = survey_find(survey, name);
    if (known) return known;
    vec_push(&survey->features, (Feature){arena_string(&survey->arena, name, strlen(name))});
    register_put(&survey->feature_names, &survey->arena, vec_last(&survey->features).name,
                 survey->features.count - 1);
    return survey->features.count - 1;
}

void survey_set(Survey *survey, uint32_t entity, uint32_t feature, uint32_t observation, const char *value) {
    Entity *owner = &survey->entities.at[entity];
    uint32_t index = survey->attributes.count;
    vec_push(&survey->attributes, (Attribute){feature, observation, 0, value});
    if (owner->last_attribute)
        survey->attributes.at[owner->last_attribute].next = index;
    else
        owner->first_attribute = index;
    owner->last_attribute = index;
}

const char *survey_text(const Survey *survey, uint32_t entity, uint32_t feature) {
    const char *value = NULL;
    if (!feature) return NULL;
    each_attribute(attribute, survey, entity) {
        if (attribute->feature == feature) value = attribute->value;
    }
    return value;
}

double survey_number(const Survey *survey, uint32_t entity, uint32_t feature) {
    const char *text = survey_text(survey, entity, feature);
    double value;
    return text && read_numeral(text, strlen(text), &value) ? value : NAN;
}

Frame level_frame(Vector origin, Vector head) {
    Vector left = vector_cross((Vector){0, 0, 1}, head);
    left = vector_length(left) < 1e-9 ? (Vector){-1, 0, 0} : vector_unit(left);
    return (Frame){left, vector_cross(head, left), head, origin};
}

bool survey_read(Survey *survey, const char *path, const char *text, size_t length, Units units) {
    bool is_dtd = has_extension(path, "dtd");
    if (!is_dtd && !has_extension(path, "mtg"))
        return survey_refuse(survey, NULL, "the name of a measured plant must end in .dtd or .mtg");
    if (strlen(text) < length)
        return survey_refuse(survey, text + strlen(text),
                             "a zero byte stands here, so this is no plain text");
    if (units.length == 0) units.length = is_dtd ? 0.001 : 1;
    if (units.diameter == 0) units.diameter = units.length;
    if (!(is_dtd ? read_dtd(survey, text, units) : read_mtg(survey, text))) return false;
    if (survey->entities.count == 1) return survey_refuse(survey, text, "the file describes no plant");
    if (!is_dtd) lay_out_mtg(survey, units);
    return true;
}
