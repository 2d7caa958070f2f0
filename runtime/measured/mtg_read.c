// Multiscale tree graphs: a table with a header of classes and features, then a row for each run of entities.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeral.h"
#include "measured/survey.h"

typedef enum { PREAMBLE, CODE, CLASSES, DESCRIPTION, FEATURES, BODY, SECTIONS } Section;

static const char *const TITLES[SECTIONS] = {"", "CODE", "CLASSES", "DESCRIPTION", "FEATURES", "MTG"};

typedef struct {
    const char *place; // in the file
    char *text;        // without padding or quotes; lasts until the next row
} Cell;

typedef struct {
    const char *symbol;
    int32_t scale;
} EntityClass;

typedef struct {
    Survey *survey;
    const char *at;
    Text row;
    VEC(Cell) cells; // up to the last that is not empty
    Section section;
    Register symbols, aliases;
    VEC(EntityClass) classes;
    VEC(uint32_t) columns; // the feature of each, or 0
    VEC(uint32_t) latest;  // the last entity of each column
    VEC(uint32_t) stems;   // what stood in the column before a `^+` to a coarser scale, or 0
    size_t topology_columns;
    uint32_t current, observation;
    VEC(uint32_t) described; // the entities that the row's values belong to
} Reader;

// The row's buffer has room for the whole line.
static void split_cell(Reader *reader) {
    const char *at = reader->at;
    while (*at != '\t' && blank_length(at)) at += blank_length(at);
    Cell cell = {at, reader->row.at + reader->row.count};
    char *next = cell.text, *end = next;
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && *at != '\n' && *at != '\t' && (is_quoted || *at != '#');) {
        size_t blank = is_quoted ? 0 : blank_length(at);
        if (is_quoted && *at == '"' && *++at != '"') {
            is_quoted = false;
            continue;
        }
        *next++ = blank ? ' ' : *at;
        at += blank ? blank : 1;
        if (!blank) end = next;
    }
    *end = '\0';
    reader->row.count = end + 1 - reader->row.at;
    reader->at = at;
    vec_push(&reader->cells, cell);
}

static void split_row(Reader *reader) {
    const char *end = strchrnul(reader->at, '\n');
    reader->row.count = reader->cells.count = 0;
    vec_reserve(&reader->row, (size_t)(end - reader->at) + 1);
    for (split_cell(reader); *reader->at == '\t'; split_cell(reader)) reader->at++;
    while (reader->cells.count && !*vec_last(&reader->cells).text) reader->cells.count--;
    reader->at = end + (*end != '\0');
}

// The cell after that many that are not empty. Beyond them, an empty one.
static Cell filled_cell(const Reader *reader, size_t skipped) {
    vec_each (cell, &reader->cells)
        if (*cell->text && !skipped--) return *cell;
    return (Cell){reader->cells.at->place, ""};
}

// What follows the colon if the text is that title, else null.
static const char *after_title(const char *text, Section section) {
    size_t length = strlen(TITLES[section]);
    if (strncasecmp(text, TITLES[section], length) != 0) return NULL;
    text += length + strspn(text + length, " ");
    return *text == ':' ? text + 1 : NULL;
}

static bool open_section(Reader *reader, Section section, const char *rest) {
    Cell title = filled_cell(reader, 0), form = filled_cell(reader, 1);
    if (section <= reader->section || (section > CLASSES && reader->section < CLASSES) ||
        (section > CODE && !reader->section))
        return survey_refuse(
            reader->survey, title.place,
            "the sections of an MTG are CODE:, CLASSES:, DESCRIPTION:, FEATURES: and MTG:, in this order");
    reader->section = section;
    rest += strspn(rest, " ");
    if (section != CODE || !strcasecmp(*rest ? rest : form.text, "FORM-A")) return true;
    if (*rest && strpbrk(rest, ",;|"))
        return survey_refuse(reader->survey, title.place, "the columns of an MTG must be separated by tabs");
    return survey_refuse(reader->survey, form.place, "only the code FORM-A can be read, not `%.60s`",
                         *rest ? rest : form.text);
}

static size_t symbol_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' || text[length] & 0x80) length++;
    return length;
}

static bool check_tabs(Reader *reader) {
    Cell first = filled_cell(reader, 0);
    return *filled_cell(reader, 1).text ||
           survey_refuse(reader->survey, first.place,
                         "a row of %s: needs at least two columns, separated by tabs",
                         TITLES[reader->section]);
}

static bool read_class(Reader *reader) {
    Survey *survey = reader->survey;
    Cell symbol = filled_cell(reader, 0), scale = filled_cell(reader, 1);
    size_t length = strlen(symbol.text);
    double number;
    if (!strcmp(symbol.text, "$")) return true;
    if (symbol_length(symbol.text) != length)
        return survey_refuse(survey, symbol.place, "a class's symbol is a letter or a word, not `%.60s`",
                             symbol.text);
    if (register_find(reader->symbols, symbol.text, length))
        return survey_refuse(survey, symbol.place, "the class %.60s is declared twice", symbol.text);
    if (!read_numeral(scale.text, strlen(scale.text), &number) || number != floor(number) || number < 0 ||
        number > MAX_SCALE)
        return survey_refuse(survey, scale.place, "a scale is a whole number up to %d, not `%.60s`",
                             MAX_SCALE, scale.text);
    vec_push(&reader->classes,
             (EntityClass){arena_string(&survey->arena, symbol.text, length), (int32_t)number});
    register_put(&reader->symbols, &survey->arena, vec_last(&reader->classes).symbol, reader->classes.count);
    return true;
}

static void read_feature(Reader *reader) {
    Survey *survey = reader->survey;
    uint32_t feature = survey_feature(survey, filled_cell(reader, 0).text);
    const char *type = filled_cell(reader, 1).text;
    survey->features.at[feature].type = arena_string(&survey->arena, type, strlen(type));
}

static bool read_column_names(Reader *reader) {
    Survey *survey = reader->survey;
    const Cell *first = reader->cells.at;
    if (strcasecmp(first->text, "ENTITY-CODE") != 0 && strcasecmp(first->text, "TOPO") != 0)
        return survey_refuse(
            survey, first->place,
            "the row after MTG: must start with ENTITY-CODE or TOPO, then tabs and the features");
    reader->topology_columns = SIZE_MAX;
    vec_each (cell, &reader->cells) {
        bool is_named = cell > first && *cell->text;
        uint32_t feature = is_named ? survey_find(survey, cell->text) : 0;
        if (is_named && !feature)
            return survey_refuse(survey, cell->place,
                                 "the column `%.60s` is not declared under FEATURES:", cell->text);
        if (is_named && reader->topology_columns == SIZE_MAX) reader->topology_columns = cell - first;
        vec_push(&reader->columns, feature);
    }
    return true;
}

static uint32_t at_scale(const Survey *survey, uint32_t entity, int32_t scale) {
    while (survey->entities.at[entity].scale > scale) entity = survey->entities.at[entity].complex;
    return survey->entities.at[entity].scale == scale ? entity : 0;
}

// A complex's first component takes over its link, from the component of that scale that bears it.
static void link_entity(const Reader *reader, char relation, Entity *entity) {
    const Survey *survey = reader->survey;
    const Entity *from = &survey->entities.at[reader->current];
    entity->bearer = survey_last_unit(survey, reader->current);
    if (relation != '/') {
        entity->parent = at_scale(survey, reader->current, entity->scale);
        entity->complex = survey->entities.at[entity->parent].complex;
        entity->is_branch = relation == '+';
        return;
    }
    entity->complex = reader->current;
    if (from->end) return;
    entity->bearer = from->bearer, entity->is_branch = from->is_branch;
    if (from->parent) entity->parent = at_scale(survey, from->bearer, entity->scale);
}

// Some files link to a finer scale with < or +. After `S3+B2` they mean to go on from S3, and where there is
// nothing of that scale, they mean a component. Returns the relation that is meant.
static char mend_link(Reader *reader, char relation, int32_t scale) {
    const Entity *from = &reader->survey->entities.at[reader->current];
    if (relation == '/' || !reader->current || scale <= from->scale) return relation;
    uint32_t bearer = at_scale(reader->survey, from->bearer, scale);
    if (bearer) reader->current = bearer;
    return bearer ? relation : '/';
}

static bool add_entity(Reader *reader, const char *place, char relation, const EntityClass *class,
                       const char *label) {
    Survey *survey = reader->survey;
    relation = mend_link(reader, relation, class->scale);
    const Entity *from = &survey->entities.at[reader->current];
    const char *before = reader->current ? from->name : "the scene";
    if (relation == '/' && class->scale != from->scale + 1)
        return survey_refuse(survey, place,
                             "%.60s has scale %d, so it cannot be a component of %.60s at scale %d", label,
                             class->scale, before, from->scale);
    if (relation != '/' && (!reader->current || !class->scale))
        return survey_refuse(
            survey, place,
            "%c links %.60s to nothing: a plant starts with /, and a branch stands one column to the right",
            relation, label);
    if (survey->entities.count > MAX_ENTITIES) return survey_refuse_size(survey, place);
    Entity entity = {label, class->symbol, .scale = class->scale, .color = MTG_COLOR};
    link_entity(reader, relation, &entity);
    reader->current = survey_add(survey, entity);
    survey_note_component(survey, reader->current);
    return true;
}

// Adds the entities between the current one and the end of a range.
static bool fill_range(Reader *reader, const char *place, char relation, const char *label,
                       bool shares_values) {
    Survey *survey = reader->survey;
    const char *start = reader->current ? survey->entities.at[reader->current].name : "";
    size_t stem = symbol_length(start);
    long first = strtol(start + stem, NULL, 10), last = strtol(label + symbol_length(label), NULL, 10);
    if (!reader->current || last <= first)
        return survey_refuse(survey, place,
                             "a range must rise, as in E1<<E5, and not run from `%.60s` to `%.60s`", start,
                             label);
    if (last - first > MAX_ENTITIES - (long)survey->entities.count) return survey_refuse_size(survey, place);
    const EntityClass *class = &reader->classes.at[register_find(reader->symbols, start, stem) - 1];
    for (long index = first; index < last; index++) {
        if (index > first && !add_entity(reader, place, relation, class,
                                         arena_format(&survey->arena, "%s%ld", class->symbol, index)))
            return false;
        if (shares_values) vec_push(&reader->described, reader->current);
    }
    return true;
}

// Reads one relation and its label from the code, and steps over them.
static bool read_step(Reader *reader, const Cell *cell, const char **code) {
    Survey *survey = reader->survey;
    const char *at = *code, *place = cell->place + (at - cell->text);
    char relation = *at++;
    if (!strchr("/<+", relation))
        return survey_refuse(survey, place,
                             "expected /, < or + before `%.60s`; are the columns separated by tabs?", *code);
    bool shares_values = relation != '/' && at[0] == '.' && at[1] == relation;
    bool is_range = shares_values || (relation != '/' && at[0] == relation);
    at += is_range + shares_values;
    at += strspn(at, " ");
    size_t stem = symbol_length(at), length = stem + strspn(at + stem, "0123456789");
    *code = at + length + strspn(at + length, " ");
    uint32_t number = register_find(reader->symbols, at, stem);
    if (!stem) return survey_refuse(survey, place, "%c needs a label, such as E1", relation);
    // Some programs name the scene itself.
    if (!reader->current && relation == '/' &&
        (number ? !reader->classes.at[number - 1].scale : stem == 5 && !strncmp(at, "Scene", 5)))
        return true;
    if (!number)
        return survey_refuse(survey, place + 1,
                             "the class `%.*s` is not declared under CLASSES:", shown(stem), at);
    const char *label = arena_string(&survey->arena, at, length);
    if (**code) shares_values = false;
    return (!is_range || fill_range(reader, place, relation, label, shares_values)) &&
           add_entity(reader, place, relation, &reader->classes.at[number - 1], label);
}

// Sets the entity that the code goes on from, and steps over what says so.
static bool find_start(Reader *reader, const Cell *cell, const char **code) {
    size_t column = cell - reader->cells.at;
    if (**code == '(') {
        size_t length = strcspn(++*code, ")");
        reader->current = (*code)[length] ? register_find(reader->aliases, *code, length) : 0;
        if (!reader->current)
            return survey_refuse(reader->survey, cell->place, "no earlier row has the Alias `%.*s`",
                                 shown(length), *code);
        *code += length + 1;
        return true;
    }
    bool continues = **code == '^';
    size_t needed = column + continues;
    *code += continues;
    if (needed > reader->latest.count)
        return survey_refuse(
            reader->survey, cell->place,
            continues ? "^ goes on from an earlier entity in the same column, and there is none"
                      : "this goes on from an entity in the column to its left, and there is none");
    reader->current = needed ? reader->latest.at[needed - 1] : 0;
    // As OpenAlea reads it, axes written as `^+B2`, with their components beside them, share one stem.
    if (continues && **code == '+' && reader->stems.at[column] &&
        reader->survey->entities.at[reader->current].end)
        reader->current = reader->stems.at[column];
    return true;
}

static bool read_code(Reader *reader, const Cell *cell) {
    const char *code = cell->text;
    size_t column = cell - reader->cells.at;
    if (!find_start(reader, cell, &code)) return false;
    uint32_t start = reader->current;
    for (code += strspn(code, " "); *code;)
        if (!read_step(reader, cell, &code)) return false;
    while (reader->latest.count <= column)
        vec_push(&reader->latest, reader->current), vec_push(&reader->stems, 0);
    const Entity *entities = reader->survey->entities.at;
    bool climbs = !strncmp(cell->text, "^+", 2) && entities[reader->current].scale < entities[start].scale;
    reader->stems.at[column] = climbs ? start : 0;
    reader->latest.at[column] = reader->current;
    return true;
}

static bool read_value(Reader *reader, const Cell *cell) {
    Survey *survey = reader->survey;
    size_t column = cell - reader->cells.at, length = strlen(cell->text);
    uint32_t number = column < reader->columns.count ? reader->columns.at[column] : 0;
    if (!number)
        return survey_refuse(survey, cell->place,
                             "`%.60s` stands in column %zu, which has no feature's name above it", cell->text,
                             column + 1);
    const Feature *feature = &survey->features.at[number];
    char *value = arena_string(&survey->arena, cell->text, length), *comma = strchr(value, ',');
    if (!strcasecmp(feature->type, "INT") || !strcasecmp(feature->type, "REAL")) {
        if (!read_numeral(value, length, &(double){0}))
            return survey_refuse(survey, cell->place,
                                 "%s needs a plain number such as 1250.5, or an empty cell, not `%.60s`",
                                 feature->name, value);
        if (comma) *comma = '.';
    }
    if (!strcmp(feature->name, "Alias"))
        register_put(&reader->aliases, &survey->arena, value, reader->current);
    vec_each (entity, &reader->described) survey_set(survey, *entity, number, reader->observation, value);
    return true;
}

static bool read_body_row(Reader *reader) {
    const Cell *cell = reader->cells.at;
    while (!*cell->text) cell++;
    if ((size_t)(cell - reader->cells.at) >= reader->topology_columns)
        return survey_refuse(reader->survey, cell->place,
                             "the row has no entity in the %zu columns before the first feature",
                             reader->topology_columns);
    reader->described.count = 0;
    bool is_observation = !strcmp(cell->text, "*");
    if (is_observation && !reader->current)
        return survey_refuse(reader->survey, cell->place, "* needs an entity in the row above");
    if (!is_observation && !read_code(reader, cell)) return false;
    const Survey *survey = reader->survey;
    reader->observation =
        survey->attributes.at[survey->entities.at[reader->current].last_attribute].observation +
        is_observation;
    vec_push(&reader->described, reader->current);
    while (++cell <= &vec_last(&reader->cells))
        if (*cell->text && !read_value(reader, cell)) return false;
    return true;
}

static bool read_row(Reader *reader) {
    const char *first = filled_cell(reader, 0).text;
    for (Section section = CODE; section < SECTIONS; section++) {
        const char *rest = after_title(first, section);
        if (rest) return open_section(reader, section, rest);
    }
    if (reader->section == BODY)
        return reader->columns.count ? read_body_row(reader) : read_column_names(reader);
    if (reader->section != CLASSES && reader->section != FEATURES) return true;
    if (!check_tabs(reader)) return false;
    bool is_heading = !strcasecmp(first, reader->section == CLASSES ? "SYMBOL" : "NAME") &&
                      !strcasecmp(filled_cell(reader, 1).text, reader->section == CLASSES ? "SCALE" : "TYPE");
    if (is_heading) return true;
    if (reader->section == CLASSES) return read_class(reader);
    read_feature(reader);
    return true;
}

bool read_mtg(Survey *survey, const char *text) {
    Reader reader = {survey, text};
    while (*reader.at && !survey->error.count) {
        split_row(&reader);
        if (reader.cells.count) read_row(&reader);
    }
    if (!survey->error.count && reader.section != BODY)
        survey_refuse(survey, reader.section ? reader.at : text,
                      "the file has no section %s:", TITLES[reader.section ? BODY : CODE]);
    register_clear(&reader.symbols);
    register_clear(&reader.aliases);
    vec_free(&reader.row);
    vec_free(&reader.cells);
    vec_free(&reader.classes);
    vec_free(&reader.columns);
    vec_free(&reader.latest);
    vec_free(&reader.stems);
    vec_free(&reader.described);
    return !survey->error.count;
}
