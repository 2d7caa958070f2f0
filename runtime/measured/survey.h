// A measured plant between its file and the graph: a flat list of entities with their places and attributes.
#pragma once

#include "base/outfile.h"
#include "turtle/frame.h"

enum { MAX_ENTITIES = 5000000, MAX_SCALE = 100 };

// In the turtle's palette.
enum { DTD_COLOR = 10, MTG_COLOR = 6 };

// A table from strings, which it borrows, to numbers other than 0. Null is an empty one.
typedef struct Listed *Register;

// A unit of wood, or at a coarser scale a complex of them. Entities are named by their index, and 0 is the
// scene, which stands for none.
typedef struct {
    const char *name;         // may be null
    const char *symbol;       // its MTG class, or null
    uint32_t parent, complex; // at the same scale, and at the next coarser one
    uint32_t end;             // of a complex: the component that ends its main axis. A unit has none.
    uint32_t bearer;          // while an MTG is read: the finest entity that it grows from
    uint32_t first_attribute, last_attribute;
    int32_t scale, color;
    bool is_branch;
    Frame frame; // at its base; of unit size, in the plant's coordinates
    double length, diameter;
} Entity;

typedef struct {
    const char *name;
    const char *type; // as an MTG declares it, or null
} Feature;

typedef struct {
    uint32_t feature, observation, next;
    const char *value;
} Attribute;

typedef struct {
    uint32_t unit;
    Frame frame;
    double length, breadth;
} Blade;

// Index 0 of the features and attributes is unused too.
typedef struct {
    VEC(Entity) entities;
    VEC(Feature) features;
    VEC(Attribute) attributes;
    VEC(Blade) blades;
    Register feature_names;
    Arena arena;
    Text warnings; // a line each
    Text error;
    const char *error_place; // in the text that was read
} Survey;

// survey.c

void survey_init(Survey *survey);
void survey_free(Survey *survey);
// Both return false.
bool survey_refuse(Survey *survey, const char *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool survey_refuse_size(Survey *survey, const char *place);

uint32_t survey_add(Survey *survey, Entity entity);
// Tells an entity's complex of it. Parents must come first.
void survey_note_component(Survey *survey, uint32_t entity);
// The unit that ends a complex's main axis, or the entity itself if it is a unit.
uint32_t survey_last_unit(const Survey *survey, uint32_t entity);
static inline Vector tip_of(const Entity *unit) {
    return vector_mix(unit->frame.origin, 1, unit->frame.head, unit->length);
}

// The feature of that name, or 0.
uint32_t survey_find(const Survey *survey, const char *name);
// Adds the feature if it is new, with a copy of the name.
uint32_t survey_feature(Survey *survey, const char *name);
// The value must last as long as the survey. Observations must not fall.
void survey_set(Survey *survey, uint32_t entity, uint32_t feature, uint32_t observation, const char *value);
// The latest value, or null. Feature 0 has none.
const char *survey_text(const Survey *survey, uint32_t entity, uint32_t feature);
// NaN if that is no number.
double survey_number(const Survey *survey, uint32_t entity, uint32_t feature);

#define each_attribute(attribute, survey, entity)                                                            \
    for (const Attribute *attribute =                                                                        \
             (survey)->attributes.at + (survey)->entities.at[entity].first_attribute;                        \
         attribute != (survey)->attributes.at; attribute = (survey)->attributes.at + attribute->next)

uint32_t register_find(Register table, const char *name, size_t length);
// Replaces the number of a name that is there.
void register_put(Register *table, Arena *arena, const char *name, uint32_t number);
void register_clear(Register *table);

// The frame that heads in a direction, with its left level.
Frame level_frame(Vector origin, Vector head);

// What one of the file's lengths and diameters is in the model. 0 is the format's own: a DTD has mm and the
// model m, and the numbers of an MTG are taken as they are.
typedef struct {
    double length, diameter;
} Units;

// Reads decoded text as the path's extension says.
bool survey_read(Survey *survey, const char *path, const char *text, size_t length, Units units);

// dtd_read.c, mtg_read.c and mtg_layout.c

bool read_dtd(Survey *survey, const char *text, Units units);
bool read_mtg(Survey *survey, const char *text);
// Gives the entities of an MTG their frames and sizes.
void lay_out_mtg(Survey *survey, Units units);
// Whether that is one of the features that it reads.
bool is_geometry(const char *feature);

// dtd_write.c and mtg_write.c. They add to the warnings what the format cannot hold.

void write_dtd(Survey *survey, OutFile *file);
void write_mtg(Survey *survey, OutFile *file);
