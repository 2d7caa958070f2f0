// Each unit is written relative to its mother as a reader will place her, so that rounding does not add up.
#include <stdlib.h>
#include <string.h>

#include "base/numeral.h"
#include "measured/dtd.h"

static const double MILLIMETRES = 1000;
// A base that is further from its mother's axis than this part of their lengths needs a bridge.
static const double TOLERANCE = 1e-5;
enum { DIGITS = 7, ANGLE_DECIMALS = 5 };

// A unit as a reader will see it.
typedef struct {
    const char *name; // null until it is written
    Frame frame;
    double length;
    int32_t order;
    bool is_waiting;
} Written;

typedef struct {
    Survey *survey;
    Text line;
    Written *written; // by entity
    Register names;
    uint32_t options[COUNT_OF(DTD_OPTIONS)], directives[DIRECTIVES], bud, name; // features
    const char *in_force[DIRECTIVES];
    size_t bridges, serial;
} Writer;

static const char *unique_name(Writer *writer, const char *wish) {
    Arena *arena = &writer->survey->arena;
    if (wish && (!*wish || strchr("#\\", *wish) || wish[word_length(wish, "{<")])) wish = NULL;
    const char *name = wish;
    while (!name || register_find(writer->names, name, strlen(name)))
        name = arena_format(arena, "%s%s%zu", wish ? wish : "", wish ? "_" : "", ++writer->serial);
    register_put(&writer->names, arena, name, 1);
    return name;
}

static double add_size(Writer *writer, const char *option, double size) {
    text_add(&writer->line, option);
    return text_decimal(&writer->line, size * MILLIMETRES, decimals_for(size * MILLIMETRES, DIGITS)) /
           MILLIMETRES;
}

static double add_angle(Writer *writer, const char *option, double angle) {
    text_add(&writer->line, option);
    return text_decimal(&writer->line, angle / radians(1), ANGLE_DECIMALS);
}

// Global angles level the frame. Others are used where that would roll the unit.
static Frame add_direction(Writer *writer, const Frame *mother, Vector origin, const Frame *wanted,
                           int32_t order) {
    Vector head = wanted->head;
    bool is_global = order <= 1 || vector_dot(level_frame(origin, head).left, wanted->left) + 1e-9 >=
                                       vector_dot(dtd_frame(mother, origin, head).left, wanted->left);
    double x = is_global ? head.x : vector_dot(head, mother->up),
           y = is_global ? head.y : -vector_dot(head, mother->left);
    double angle = add_angle(writer, is_global ? " . W" : " W",
                             is_global ? atan2(head.z, hypot(x, y))
                                       : atan2(hypot(x, y), vector_dot(head, mother->head)));
    head =
        dtd_heading(mother, angle, add_angle(writer, " S", hypot(x, y) < 1e-9 ? 0 : atan2(y, x)), is_global);
    return is_global ? level_frame(origin, head) : dtd_frame(mother, origin, head);
}

static double place_on(const Written *mother, Vector point) {
    return fmin(fmax(vector_dot(vector_sub(point, mother->frame.origin), mother->frame.head), 0),
                mother->length);
}

static Written add_unit(Writer *writer, const Written *mother, const char *name, const Entity *unit,
                        int32_t order) {
    Written written = {unique_name(writer, name), .order = order};
    text_add(&writer->line, written.name);
    written.length = add_size(writer, " L", unit->length);
    text_format(&writer->line, " #%s", mother->name);
    if (mother != writer->written && order == mother->order) text_add(&writer->line, " V");
    double place = place_on(mother, unit->frame.origin);
    place = place < mother->length * (1 - 1e-6) ? add_size(writer, " A", place) : mother->length;
    written.frame =
        add_direction(writer, &mother->frame, vector_mix(mother->frame.origin, 1, mother->frame.head, place),
                      &unit->frame, order);
    add_size(writer, " D", unit->diameter);
    return written;
}

static void add_directives(Writer *writer, uint32_t unit) {
    const Survey *survey = writer->survey;
    if (!(survey_number(survey, unit, survey_find(survey, "leaves")) > 0)) return;
    for (Directive i = 0; i < DIRECTIVES; i++) {
        const char *value = survey_text(survey, unit, writer->directives[i]),
                   *unset = i == PHYLLOTAXY ? PHYLLOTAXIES[0] : "0";
        bool is_valid = i != PHYLLOTAXY && survey_number(survey, unit, writer->directives[i]) >= 0;
        for (size_t k = 0; i == PHYLLOTAXY && value && k < COUNT_OF(PHYLLOTAXIES); k++)
            is_valid |= !strcmp(value, PHYLLOTAXIES[k]);
        if (!is_valid && !writer->in_force[i]) continue;
        if (!is_valid) value = unset;
        if (!writer->in_force[i] || strcmp(value, writer->in_force[i]) != 0)
            text_format(&writer->line, "\\%s %s,\n", DTD_DIRECTIVES[i], value);
        writer->in_force[i] = value;
    }
}

static bool is_count(double value) { return value >= 0 && value <= MAX_DTD_COUNT && value == floor(value); }

// `order` is negative unless it has to be stated.
static void add_attributes(Writer *writer, uint32_t unit, int32_t order) {
    const Survey *survey = writer->survey;
    int32_t color = survey->entities.at[unit].color;
    if (color >= 0 && color <= MAX_DTD_COUNT && color != DTD_COLOR) text_format(&writer->line, " C%d", color);
    if (order >= 0) text_format(&writer->line, " O%d", order);
    for (size_t i = 0; i < COUNT_OF(DTD_OPTIONS); i++) {
        double value = survey_number(survey, unit, writer->options[i]);
        if (DTD_OPTIONS[i].letter != 'O' && (DTD_OPTIONS[i].is_count ? is_count(value) : !isnan(value)))
            text_format(&writer->line, " %c%s", DTD_OPTIONS[i].letter,
                        survey_text(survey, unit, writer->options[i]));
    }
    if (survey_number(survey, unit, writer->bud) > 0) text_add(&writer->line, " K");
    text_add(&writer->line, "\n");
}

// The format has no gaps, so a unit of no thickness spans one.
static Written add_bridge(Writer *writer, const Written *mother, Vector from, Vector gap, int32_t order) {
    Entity bridge = {.frame = level_frame(from, vector_unit(gap)), .length = vector_length(gap)};
    Written written = add_unit(writer, mother, "gap", &bridge, order);
    text_add(&writer->line, "\n");
    writer->bridges++;
    return written;
}

static void write_unit(Writer *writer, uint32_t index, uint32_t mother_index) {
    const Survey *survey = writer->survey;
    const Entity *unit = &survey->entities.at[index];
    const Written *mother = &writer->written[mother_index];
    int32_t order = mother_index ? mother->order + unit->is_branch : 0;
    Vector foot =
        vector_mix(mother->frame.origin, 1, mother->frame.head, place_on(mother, unit->frame.origin));
    Vector gap = vector_sub(unit->frame.origin, foot);
    Written bridge;
    bool is_bridged =
        vector_length(gap) > TOLERANCE * (mother->length + unit->length + vector_length(foot) / 10);
    if (is_bridged) bridge = add_bridge(writer, mother, foot, gap, order), mother = &bridge;
    double stated = survey_number(survey, index, survey_find(survey, "order"));
    bool states_order =
        !is_bridged && is_count(stated) && (!mother_index || (stated != mother->order) == unit->is_branch);
    const char *name = survey_text(survey, index, writer->name);
    add_directives(writer, index);
    writer->written[index] =
        add_unit(writer, mother, name ? name : unit->name, unit, states_order ? (int32_t)stated : order);
    add_attributes(writer, index, states_order ? (int32_t)stated : -1);
}

static uint32_t mother_of(const Survey *survey, uint32_t unit) {
    const Entity *entities = survey->entities.at;
    while (unit && !entities[unit].parent) unit = entities[unit].complex;
    return survey_last_unit(survey, entities[unit].parent);
}

// Finds the features that have a place in the format, and warns of the others.
static void match_features(Writer *writer) {
    Survey *survey = writer->survey;
    for (uint32_t feature = 1; feature < survey->features.count; feature++) {
        const char *name = survey->features.at[feature].name;
        uint32_t *place = !strcmp(name, "bud") ? &writer->bud : !strcmp(name, "Name") ? &writer->name : NULL;
        for (size_t i = 0; i < COUNT_OF(DTD_OPTIONS); i++)
            if (!strcmp(name, DTD_OPTIONS[i].feature)) place = &writer->options[i];
        for (Directive i = 0; i < DIRECTIVES; i++)
            if (!strcmp(name, DTD_DIRECTIVES[i])) place = &writer->directives[i];
        if (place)
            *place = feature;
        else if (!is_geometry(name))
            text_format(&writer->line, "%s%s", writer->line.count ? ", " : "", name);
    }
    bool has_scales = false;
    vec_each (entity, &survey->entities)
        has_scales |= entity->end && (entity->scale > 1 || entity->first_attribute);
    if (has_scales) text_format(&writer->line, "%sthe coarser scales", writer->line.count ? ", " : "");
    if (writer->line.count)
        text_format(&survey->warnings, "DTD has no place for %s; an .mtg has\n", text_string(&writer->line));
    writer->line.count = 0;
}

void write_dtd(Survey *survey, OutFile *file) {
    Writer writer = {survey, .written = allocate(survey->entities.count, sizeof(Written))};
    writer.written[0] = (Written){"#", survey->entities.at[0].frame};
    match_features(&writer);
    // A mother at another scale may come later in the list.
    VEC(uint32_t) waiting = {0};
    for (uint32_t first = 1; first < survey->entities.count; first++) {
        if (survey->entities.at[first].end) continue;
        for (uint32_t unit = first; unit && !writer.written[unit].is_waiting && !writer.written[unit].name;
             unit = mother_of(survey, unit)) {
            writer.written[unit].is_waiting = true;
            vec_push(&waiting, unit);
        }
        while (waiting.count) {
            uint32_t unit = vec_pop(&waiting), mother = mother_of(survey, unit);
            write_unit(&writer, unit, writer.written[mother].name ? mother : 0);
            outfile_drain(file, &writer.line);
        }
    }
    if (writer.bridges)
        text_format(&survey->warnings,
                    "DTD cannot leave gaps, so %zu of them became units of diameter 0 named gap; an .mtg "
                    "needs none\n",
                    writer.bridges);
    register_clear(&writer.names);
    vec_free(&waiting);
    vec_free(&writer.line);
    free(writer.written);
}
