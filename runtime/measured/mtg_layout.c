// An MTG has geometry only by convention, and often for few of its entities. What is missing is filled in:
// places between measured ones, and beyond them a sketch of the topology.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "measured/survey.h"

static const double SKETCH_ANGLE = 50, DIVERGENCE = 137.5;
// An unmeasured tip is this part of a usual unit's length thick, and sketched plants stand so many apart.
static const double SLENDERNESS = 0.08, PLANT_DISTANCE = 20;

typedef enum { TIP_X, TIP_Y, TIP_Z, BASE_X, BASE_Y, BASE_Z, LENGTH_OF, COLOR, DIAMETER_OF } Measure;

// Of the diameters, the first that a unit has counts.
static const char *const NAMES[] = {
    "XX",    "YY",       "ZZ",          "BaseX",  "BaseY",          "BaseZ",     "Length",
    "Color", "Diameter", "TopDiameter", "TopDia", "BottomDiameter", "BottomDia", "diam"};

typedef struct {
    Vector target;  // the next measured tip along the axis
    uint32_t steps; // to there, this unit included; 0 if there is none
    uint32_t components, tips, turns;
    double measured_diameter; // or NaN
    bool is_placed;
} Note;

typedef struct {
    Survey *survey;
    Units units;
    uint32_t features[COUNT_OF(NAMES)];
    Note *notes;
    double usual_length;
    uint32_t sketches;
} Layout;

bool is_geometry(const char *feature) {
    for (size_t which = 0; which < COUNT_OF(NAMES); which++)
        if (!strcmp(feature, NAMES[which])) return true;
    return false;
}

// In any letter case, unless there is one of just that name.
static uint32_t feature_like(const Survey *survey, const char *name) {
    uint32_t found = survey_find(survey, name);
    for (uint32_t feature = 1; !found && feature < survey->features.count; feature++)
        if (!strcasecmp(survey->features.at[feature].name, name)) found = feature;
    return found;
}

static double measure(const Layout *layout, uint32_t entity, size_t which) {
    return survey_number(layout->survey, entity, layout->features[which]);
}

static bool point_of(const Layout *layout, uint32_t entity, Measure x, Vector *point) {
    Vector given = {measure(layout, entity, x), measure(layout, entity, x + 1),
                    measure(layout, entity, x + 2)};
    if (isnan(given.x + given.y + given.z)) return false;
    *point = vector_scale(given, layout->units.length);
    return true;
}

// Leaves NaN for sizes that neither an entity nor its complexes have.
static void read_sizes(Layout *layout, uint32_t index) {
    Entity *entities = layout->survey->entities.at, *entity = &entities[index];
    entity->length = fabs(measure(layout, index, LENGTH_OF)) * layout->units.length;
    if (isnan(entity->length) && entity->complex)
        entity->length = entities[entity->complex].length / layout->notes[entity->complex].components;
    entity->diameter = NAN;
    for (size_t which = DIAMETER_OF; which < COUNT_OF(NAMES) && isnan(entity->diameter); which++)
        entity->diameter = fabs(measure(layout, index, which)) * layout->units.diameter;
    if (isnan(entity->diameter) && entity->complex) entity->diameter = entities[entity->complex].diameter;
    // A `color` of the user's own need be no number in the palette.
    double color = survey_number(layout->survey, index, survey_find(layout->survey, NAMES[COLOR]));
    if (color >= 0 && color < 1e9) entity->color = (int32_t)color;
    if (entities[entity->bearer].end) entity->bearer = entities[entity->bearer].bearer;
}

// From the tips down.
static void look_ahead(Layout *layout, uint32_t index) {
    const Entity *unit = &layout->survey->entities.at[index];
    Note *note = &layout->notes[index], *below = &layout->notes[unit->bearer];
    if (point_of(layout, index, TIP_X, &note->target)) note->steps = 1;
    if (note->steps && !unit->is_branch) below->target = note->target, below->steps = note->steps + 1;
    below->tips += note->tips += !note->tips;
}

// A plant starts where one of its complexes was measured, or else on the ground below its first measured tip.
static Vector root_base(Layout *layout, uint32_t index) {
    const Entity *entities = layout->survey->entities.at;
    const Note *note = &layout->notes[index];
    Vector base;
    for (uint32_t complex = entities[index].complex; complex; complex = entities[complex].complex)
        if (point_of(layout, complex, TIP_X, &base)) return base;
    if (note->steps) return (Vector){note->target.x, note->target.y, fmin(note->target.z, 0)};
    return (Vector){PLANT_DISTANCE * layout->sketches++ * layout->usual_length, 0, 0};
}

static Vector sketched_head(Layout *layout, uint32_t index) {
    const Entity *unit = &layout->survey->entities.at[index];
    Frame frame = layout->survey->entities.at[unit->bearer].frame;
    Note *below = &layout->notes[unit->bearer];
    layout->notes[index].turns = below->turns += unit->bearer > 0;
    if (!unit->is_branch || !unit->bearer) return frame.head;
    turn_axes(&frame.left, &frame.up, radians(DIVERGENCE * below->turns));
    turn_axes(&frame.head, &frame.left, radians(SKETCH_ANGLE));
    return vector_unit(frame.head);
}

static void place_unit(Layout *layout, uint32_t index) {
    Entity *entities = layout->survey->entities.at, *unit = &entities[index];
    const Note *note = &layout->notes[index];
    Vector base, head = sketched_head(layout, index);
    if (!point_of(layout, index, BASE_X, &base))
        base = unit->bearer ? tip_of(&entities[unit->bearer]) : root_base(layout, index);
    if (note->steps) {
        Vector way = vector_sub(note->target, base);
        unit->length = vector_length(way) / note->steps;
        if (unit->length > 1e-12 * vector_length(base)) head = vector_unit(way);
    } else if (isnan(unit->length)) {
        unit->length = layout->usual_length;
    }
    unit->frame = level_frame(base, head);
    for (uint32_t complex = unit->complex; complex && !layout->notes[complex].is_placed;
         complex = entities[complex].complex)
        entities[complex].frame = unit->frame, layout->notes[complex].is_placed = true;
}

// The mean of the lengths that were measured; 0 if there are none.
static double mean_length(const Layout *layout, bool counts_places) {
    double sum = 0, count = 0;
    for (uint32_t i = 1; i < layout->survey->entities.count; i++) {
        const Entity *unit = &layout->survey->entities.at[i];
        bool is_known = counts_places ? layout->notes[i].steps : unit->length > 0;
        if (!unit->end && is_known) sum += unit->length, count++;
    }
    return count > 0 ? sum / count : 0;
}

// An unmeasured unit is as thick as the thickest that it bears, else as the pipe model says.
static void fill_diameters(Layout *layout) {
    Entity *entities = layout->survey->entities.at;
    size_t count = layout->survey->entities.count;
    for (size_t i = 1; i < count; i++) layout->notes[i].measured_diameter = entities[i].diameter;
    for (size_t i = count; --i;) {
        uint32_t bearer = entities[i].bearer;
        if (!entities[i].end && bearer && isnan(layout->notes[bearer].measured_diameter))
            entities[bearer].diameter = fmax(entities[bearer].diameter, entities[i].diameter);
    }
    for (size_t i = 1; i < count; i++) {
        if (entities[i].end || !isnan(entities[i].diameter)) continue;
        double piped = SLENDERNESS * layout->usual_length * sqrt(layout->notes[i].tips);
        entities[i].diameter =
            entities[i].bearer ? fmin(piped, entities[entities[i].bearer].diameter) : piped;
    }
}

// Diameters are often in a smaller unit than lengths, and the file does not say so.
static void check_proportions(Layout *layout) {
    Survey *survey = layout->survey;
    double thickest = 0, reach = 0;
    const Entity *first = &survey->entities.at[1];
    for (const Entity *unit = first; unit <= &vec_last(&survey->entities); unit++) {
        if (unit->end) continue;
        thickest = fmax(thickest, unit->diameter);
        reach = fmax(reach, vector_length(vector_sub(tip_of(unit), first->frame.origin)));
    }
    if (!layout->features[BASE_X] && layout->units.diameter == layout->units.length && thickest > reach / 5)
        text_format(&survey->warnings,
                    "the plant is %g long and up to %g thick; if its diameters are in a smaller unit, set "
                    "diameterUnit, for instance to %g\n",
                    reach, thickest, layout->units.length / 10);
}

static void place_units(Layout *layout) {
    layout->sketches = 0;
    for (uint32_t i = 1; i < layout->survey->entities.count; i++) layout->notes[i].is_placed = false;
    for (uint32_t i = 1; i < layout->survey->entities.count; i++)
        if (!layout->survey->entities.at[i].end) place_unit(layout, i);
}

void lay_out_mtg(Survey *survey, Units units) {
    uint32_t count = survey->entities.count;
    Layout layout = {survey, units, .notes = allocate(count, sizeof(Note))};
    for (size_t which = 0; which < COUNT_OF(NAMES); which++)
        layout.features[which] = feature_like(survey, NAMES[which]);
    for (uint32_t i = 1; i < count; i++) layout.notes[survey->entities.at[i].complex].components++;
    for (uint32_t i = 1; i < count; i++) read_sizes(&layout, i);
    for (uint32_t i = count; --i;)
        if (!survey->entities.at[i].end) look_ahead(&layout, i);
    layout.usual_length = mean_length(&layout, false);
    if (layout.usual_length == 0) {
        // A first pass finds how long the units between measured places are.
        place_units(&layout);
        layout.usual_length = mean_length(&layout, true);
        for (uint32_t i = 1; i < count; i++) survey->entities.at[i].length = NAN;
    }
    if (layout.usual_length == 0) layout.usual_length = units.length;
    place_units(&layout);
    fill_diameters(&layout);
    check_proportions(&layout);
    free(layout.notes);
}
