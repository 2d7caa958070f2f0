// Descriptive tree data: a line `name Llength #mother options` for each growth unit.
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/numeral.h"
#include "measured/dtd.h"

// In the file's units.
static const double SHORT_SHOOT = 7.07, DEFAULT_DIAMETER = 1.001, DEFAULT_LEAF_LENGTH = 50, LARGEST = 1e30;
// The breadth of a leaf, as a share of its length, where the directives leave it open.
static const double LEAF_SHAPE = 0.6;
static const double LEAF_ANGLE = 45;

typedef struct {
    const char *at;
    size_t length;
} Word;

typedef struct {
    Word name, words['Z' - 'A' + 1]; // the options by letter
    double values['Z' - 'A' + 1];
    const char *mother_place;
    uint32_t mother;
    bool is_global, is_level;
} Line;

typedef struct {
    Survey *survey;
    Units units;
    const char *at;
    Register names;
    VEC(int32_t) orders; // by entity
    const char *directives[DIRECTIVES];
    Register skipped; // directives that have been warned of
} Reader;

static bool has(const Line *line, char letter) { return line->words[letter - 'A'].at; }
static double value_or(const Line *line, char letter, double otherwise) {
    return has(line, letter) ? line->values[letter - 'A'] : otherwise;
}

static bool is_word(Word word, const char *text) {
    return word.length == strlen(text) && !strncasecmp(word.at, text, word.length);
}

static bool skip_blanks(Reader *reader) {
    for (;;) {
        const char *at = reader->at;
        char closer = *at == '{' ? '}' : *at == '<' ? '>' : '\0';
        const char *end = closer ? strchr(at, closer) : NULL;
        if (closer && !end)
            return survey_refuse(reader->survey, at, "this comment has no closing %c", closer);
        reader->at = end ? end + 1 : at + blank_length(at);
        if (reader->at == at) return true;
    }
}

static Word take_word(Reader *reader, const char *stops) {
    Word word = {reader->at, word_length(reader->at, stops)};
    reader->at += word.length;
    return word;
}

static bool is_line_end(const Reader *reader) { return !*reader->at || *reader->at == '\n'; }

static bool read_mother(Reader *reader, Word word, Line *line) {
    if (line->mother_place) return survey_refuse(reader->survey, word.at, "the unit has two mothers");
    line->mother_place = word.at;
    if (is_word(word, "##")) return true;
    line->mother = register_find(reader->names, word.at + 1, word.length - 1);
    return line->mother ||
           survey_refuse(reader->survey, word.at,
                         "the mother `%.*s` is unknown: she must stand on an earlier line, and a root has ##",
                         shown(word.length - 1), word.at + 1);
}

static bool check_value(Reader *reader, Word word, char letter, double value) {
    if (strchr("QIEORBFCG", letter) &&
        (value != floor(value) || value < (letter == 'Q') || value > MAX_DTD_COUNT))
        return survey_refuse(reader->survey, word.at, "%c needs a whole number from %d to %d, not %g", letter,
                             letter == 'Q', MAX_DTD_COUNT, value);
    if (strchr("LAD", letter) && (value < 0 || value > LARGEST))
        return survey_refuse(reader->survey, word.at, "%c needs a size from 0 to %g, not %g", letter, LARGEST,
                             value);
    return true;
}

static bool read_option(Reader *reader, Word word, Line *line) {
    if (*word.at == '#') return read_mother(reader, word, line);
    if (is_word(word, ".")) return line->is_global = true;
    if (is_word(word, "$")) return line->is_level = true;
    bool is_side = is_word(word, "+") || is_word(word, "-");
    char letter = is_side ? 'R' : (char)toupper((unsigned char)*word.at);
    bool is_flag = letter == 'V' || letter == 'K';
    double value = *word.at == '+' ? 3 : 7;
    if (!strchr("LQAIEVOWSRDNBFCGJKPMTX", letter) || (letter == 'V' && word.length > 1))
        return survey_refuse(reader->survey, word.at,
                             "`%.*s` is no option of a unit; a comment stands in { }", shown(word.length),
                             word.at);
    if (has(line, letter)) return survey_refuse(reader->survey, word.at, "%c is given twice", letter);
    if (!is_side && !(is_flag && word.length == 1) && !read_numeral(word.at + 1, word.length - 1, &value))
        return survey_refuse(reader->survey, word.at,
                             "`%.*s` needs a number right after its letter, as in %c12 or %c1250.5",
                             shown(word.length), word.at, letter, letter);
    line->words[letter - 'A'] = word, line->values[letter - 'A'] = value;
    return check_value(reader, word, letter, value);
}

// Of `(D5 4.8 ...)` only the first diameter counts.
static bool read_group(Reader *reader, Line *line) {
    const char *start = reader->at++, *end = start + strcspn(start, ")\n");
    if (*end != ')') return survey_refuse(reader->survey, start, "this ( has no closing )");
    while (blank_length(reader->at)) reader->at += blank_length(reader->at);
    Word word = take_word(reader, ")");
    reader->at = end + 1;
    if (toupper((unsigned char)*word.at) == 'D') return read_option(reader, word, line);
    return survey_refuse(reader->survey, start,
                         "only diameters stand in ( ), as in (D5); a comment stands in { }");
}

static bool read_line(Reader *reader, Line *line) {
    Survey *survey = reader->survey;
    Word name = line->name = take_word(reader, "{<");
    while (skip_blanks(reader) && !is_line_end(reader))
        if (*reader->at == '(' ? !read_group(reader, line)
                               : !read_option(reader, take_word(reader, "{<"), line))
            return false;
    if (survey->error.count) return false;
    if (has(line, 'L') == has(line, 'Q'))
        return survey_refuse(
            survey, name.at,
            "the unit `%.*s` needs either a length L or a number of short shoots Q; a line reads "
            "`name L100 #mother`, with blanks between",
            shown(name.length), name.at);
    return line->mother_place ||
           survey_refuse(survey, name.at, "the unit `%.*s` needs #mother, or ## for a root",
                         shown(name.length), name.at);
}

static bool name_unit(Reader *reader, const Line *line, const char *name, uint32_t unit) {
    if (register_find(reader->names, name, strlen(name)))
        return survey_refuse(reader->survey, line->name.at, "an earlier unit is also called `%.60s`", name);
    register_put(&reader->names, &reader->survey->arena, name, unit);
    return true;
}

static double insertion(Reader *reader, const Line *line) {
    Survey *survey = reader->survey;
    double length = survey->entities.at[line->mother].length;
    if (has(line, 'A')) return fmin(value_or(line, 'A', 0) * reader->units.length, length);
    double internodes =
        has(line, 'I') ? survey_number(survey, line->mother, survey_feature(survey, "internodes")) : 0;
    return internodes > 0 ? length * fmax(1 - value_or(line, 'I', 0) / internodes, 0) : length;
}

static Frame place_unit(Reader *reader, const Line *line, int32_t order) {
    const Frame *mother = &reader->survey->entities.at[line->mother].frame;
    double azimuth = value_or(line, 'S', (value_or(line, 'R', 3) - 1) * 45);
    Vector head = dtd_heading(mother, value_or(line, 'W', 0), azimuth, line->is_global);
    Vector origin = vector_mix(mother->origin, 1, mother->head, insertion(reader, line));
    return order <= 1 || line->is_level || line->is_global ? level_frame(origin, head)
                                                           : dtd_frame(mother, origin, head);
}

static const char *own_number(Survey *survey, Word word) {
    char *number = arena_string(&survey->arena, word.at, word.length), *comma = strchr(number, ',');
    if (comma) *comma = '.';
    return number;
}

static void keep_attributes(Reader *reader, const Line *line, uint32_t unit) {
    Survey *survey = reader->survey;
    for (const DtdOption *option = DTD_OPTIONS; option < DTD_OPTIONS + COUNT_OF(DTD_OPTIONS); option++) {
        Word word = line->words[option->letter - 'A'];
        if (word.at)
            survey_set(survey, unit, survey_feature(survey, option->feature), 0,
                       own_number(survey, (Word){word.at + 1, word.length - 1}));
    }
    if (has(line, 'K')) survey_set(survey, unit, survey_feature(survey, "bud"), 0, "1");
    for (int i = 0; value_or(line, 'B', 0) > 0 && i < DIRECTIVES; i++)
        if (reader->directives[i])
            survey_set(survey, unit, survey_feature(survey, DTD_DIRECTIVES[i]), 0, reader->directives[i]);
}

static double directive_number(const Reader *reader, Directive directive) {
    const char *text = reader->directives[directive];
    double value;
    return text && read_numeral(text, strlen(text), &value) ? value : 0;
}

static Blade blade_size(const Reader *reader) {
    double area = directive_number(reader, LEAF_AREA), length = directive_number(reader, LEAF_LENGTH),
           breadth = directive_number(reader, LEAF_BREADTH);
    if (length == 0 && breadth > 0) length = area > 0 ? area / breadth : breadth / LEAF_SHAPE;
    if (length == 0) length = area > 0 ? sqrt(area / LEAF_SHAPE) : DEFAULT_LEAF_LENGTH;
    if (breadth == 0) breadth = area > 0 ? area / length : length * LEAF_SHAPE;
    return (Blade){.length = length * reader->units.length, .breadth = breadth * reader->units.length};
}

static void add_leaves(Reader *reader, const Line *line, uint32_t index) {
    const Entity *unit = &reader->survey->entities.at[index];
    const char *phyllotaxy = reader->directives[PHYLLOTAXY];
    int count = (int)value_or(line, 'B', 0), per_node = phyllotaxy == PHYLLOTAXIES[2] ? 2 : 1;
    if (!count) return;
    double internodes = value_or(line, 'E', 0);
    if (internodes == 0)
        internodes = fmax(ceil((double)count / per_node), directive_number(reader, LEAST_INTERNODES));
    Blade blade = blade_size(reader);
    blade.unit = index;
    for (int leaf = 0; leaf < count; leaf++) {
        int node = leaf / per_node;
        double azimuth =
            90.0 + (phyllotaxy == PHYLLOTAXIES[1] ? 137.5 : 180) * leaf + 90.0 * node * (per_node - 1);
        Vector head = dtd_heading(&unit->frame, LEAF_ANGLE, azimuth, false);
        Vector left = vector_unit(vector_cross(unit->frame.head, head));
        blade.frame = (Frame){left, vector_cross(head, left), head,
                              vector_mix(unit->frame.origin, 1, unit->frame.head,
                                         unit->length * fmax(1 - node / internodes, 0))};
        vec_push(&reader->survey->blades, blade);
    }
}

// The attributes of a chain of short shoots go to the last, which also takes the line's plain name.
static bool add_units(Reader *reader, const Line *line) {
    Survey *survey = reader->survey;
    int32_t inherited = reader->orders.at[line->mother], count = (int32_t)value_or(line, 'Q', 1);
    int32_t order = (int32_t)value_or(line, 'O', line->mother ? inherited + !has(line, 'V') : 0);
    if ((double)(survey->entities.count + survey->blades.count) + count + value_or(line, 'B', 0) >
        MAX_ENTITIES)
        return survey_refuse_size(survey, line->name.at);
    const char *name = arena_string(&survey->arena, line->name.at, line->name.length);
    Entity unit = {name,
                   .parent = line->mother,
                   .color = (int32_t)value_or(line, 'C', DTD_COLOR),
                   .is_branch = line->mother && order != inherited,
                   .frame = place_unit(reader, line, order),
                   .length = value_or(line, 'L', SHORT_SHOOT) * reader->units.length,
                   .diameter = value_or(line, 'D', DEFAULT_DIAMETER) * reader->units.diameter};
    for (int32_t i = 1; i <= count; i++) {
        if (has(line, 'Q')) unit.name = arena_format(&survey->arena, "%s.%d", name, i);
        unit.parent = survey_add(survey, unit);
        unit.is_branch = false, unit.frame.origin = tip_of(&unit);
        vec_push(&reader->orders, order);
        if (i == 1 && count > 1 && has(line, 'O'))
            survey_set(survey, unit.parent, survey_feature(survey, "order"), 0,
                       arena_format(&survey->arena, "%d", order));
        if (has(line, 'Q') && !name_unit(reader, line, unit.name, unit.parent)) return false;
    }
    keep_attributes(reader, line, unit.parent);
    add_leaves(reader, line, unit.parent);
    return name_unit(reader, line, name, unit.parent);
}

static bool set_directive(Reader *reader, Directive directive, Word value) {
    double number;
    if (directive == PHYLLOTAXY) {
        for (size_t i = 0; i < COUNT_OF(PHYLLOTAXIES); i++)
            if (is_word(value, PHYLLOTAXIES[i])) return (reader->directives[directive] = PHYLLOTAXIES[i]);
        return survey_refuse(reader->survey, value.at, "\\phyllotaxy is alternate, spiral or opposite");
    }
    if (!read_numeral(value.at, value.length, &number) || number < 0 || number > LARGEST)
        return survey_refuse(reader->survey, value.at, "\\%s needs a number from 0 to %g",
                             DTD_DIRECTIVES[directive], LARGEST);
    reader->directives[directive] = own_number(reader->survey, value);
    return true;
}

static bool skip_directive(Reader *reader, Word name) {
    Survey *survey = reader->survey;
    if (!register_find(reader->skipped, name.at, name.length)) {
        register_put(&reader->skipped, &survey->arena, arena_string(&survey->arena, name.at, name.length), 1);
        text_format(&survey->warnings, "the directive \\%.*s is skipped\n", shown(name.length), name.at);
    }
    while (skip_blanks(reader) && !is_line_end(reader) && *reader->at != ',') take_word(reader, "{<,");
    reader->at += *reader->at == ',';
    return !survey->error.count;
}

static bool read_directive(Reader *reader) {
    reader->at++;
    Word name = take_word(reader, "{<,");
    Directive directive = 0;
    while (directive < DIRECTIVES && !is_word(name, DTD_DIRECTIVES[directive])) directive++;
    if (directive == DIRECTIVES) return skip_directive(reader, name);
    if (!skip_blanks(reader)) return false;
    Word value = take_word(reader, "{<\\");
    value.length -= value.length && value.at[value.length - 1] == ',';
    if (!set_directive(reader, directive, value) || !skip_blanks(reader)) return false;
    reader->at += *reader->at == ',';
    return true;
}

bool read_dtd(Survey *survey, const char *text, Units units) {
    Reader reader = {survey, units, text};
    vec_push(&reader.orders, 0);
    while (!survey->error.count && skip_blanks(&reader) && *reader.at) {
        Line line = {0};
        if (*reader.at == '\n')
            reader.at++;
        else if (*reader.at == '\\')
            read_directive(&reader);
        else if (read_line(&reader, &line))
            add_units(&reader, &line);
    }
    register_clear(&reader.names);
    register_clear(&reader.skipped);
    vec_free(&reader.orders);
    return !survey->error.count;
}
