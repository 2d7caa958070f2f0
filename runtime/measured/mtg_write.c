// One entity a row. An axis stays in its column, and its branches stand one column to the right.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeral.h"
#include "measured/survey.h"

// Beyond so many columns the largest subtree stays in its column, which keeps the table narrow.
enum { EASY_COLUMNS = 24, DIGITS = 7, COORDINATE_DIGITS = 9 };

// The rows form a tree of their own: each goes on from an earlier one.
typedef struct {
    uint32_t entry;                   // of a complex: its first component
    uint32_t context, child, sibling; // in that tree
    uint32_t weight, column, class;
    char relation;
    bool continues;
} Row;

typedef struct {
    const char *symbol;
    int32_t scale;
} WrittenClass;

typedef struct {
    Survey *survey;
    Row *rows; // by entity
    VEC(uint32_t) order;
    VEC(WrittenClass) classes;
    Register symbols, wishes;
    uint32_t columns;
    Text text;
} Writer;

static void wrap_in_complexes(Survey *survey, uint32_t index) {
    while (survey->entities.at[index].scale > 1) {
        int32_t scale = survey->entities.at[index].scale - 1;
        uint32_t complex = survey_add(survey, (Entity){.scale = scale, .end = index});
        survey->entities.at[index].complex = complex;
        index = complex;
    }
}

// A model may have changed the graph in any way, but the scales of an MTG must agree.
static void reconcile_scales(Writer *writer) {
    Survey *survey = writer->survey;
    uint32_t count = survey->entities.count;
    for (uint32_t i = 1; i < count; i++)
        if (!survey->entities.at[i].parent && !survey->entities.at[i].complex) wrap_in_complexes(survey, i);
    writer->rows = allocate(survey->entities.count, sizeof(Row));
    Entity *entities = survey->entities.at;
    for (uint32_t i = 1; i < survey->entities.count; i++) {
        Entity *entity = &entities[i];
        const Entity *complex = &entities[entity->complex];
        uint32_t inherited = entities[entity->parent].complex;
        bool enters = entity->complex && complex->parent == inherited &&
                      complex->is_branch == entity->is_branch && !writer->rows[entity->complex].entry;
        if (entity->parent && !enters) entity->complex = inherited;
        bool is_inside = entity->parent && entity->complex == inherited;
        writer->rows[i].relation = !is_inside ? '/' : entity->is_branch ? '+' : '<';
        if (!is_inside && entity->complex && !writer->rows[entity->complex].entry)
            writer->rows[entity->complex].entry = i;
    }
}

// A link is written from the finest entity that it leaves.
static uint32_t context_of(const Writer *writer, uint32_t index) {
    const Entity *entities = writer->survey->entities.at;
    if (writer->rows[index].relation == '/') return entities[index].complex;
    while (entities[writer->rows[index].entry].parent) index = writer->rows[index].entry;
    return entities[index].parent;
}

static int rank_of(const Row *row) { return row->relation == '<' ? 2 : row->relation == '/'; }

// The child that stays in the row's column, and so comes last.
static uint32_t heir_of(const Writer *writer, const Row *row) {
    uint32_t best = row->child;
    for (uint32_t child = row->child; child; child = writer->rows[child].sibling) {
        const Row *candidate = &writer->rows[child], *holder = &writer->rows[best];
        if (row->column < EASY_COLUMNS || row->entry ? rank_of(candidate) >= rank_of(holder)
                                                     : candidate->weight >= holder->weight)
            best = child;
    }
    return best;
}

static void weigh_rows(Writer *writer) {
    Row *rows = writer->rows;
    for (uint32_t i = writer->survey->entities.count; --i;) {
        Row *context = &rows[rows[i].context = context_of(writer, i)];
        rows[i].sibling = context->child, context->child = i;
    }
    vec_push(&writer->order, 0);
    for (size_t i = 0; i < writer->order.count; i++)
        for (uint32_t child = rows[writer->order.at[i]].child; child; child = rows[child].sibling)
            vec_push(&writer->order, child);
    while (writer->order.count > 1) {
        const Row *row = &rows[vec_pop(&writer->order)];
        rows[row->context].weight += row->weight + 1;
    }
    writer->order.count = 0;
}

static void arrange_rows(Writer *writer) {
    Row *rows = writer->rows;
    VEC(uint32_t) stack = {0}, others = {0};
    vec_push(&stack, 0);
    while (stack.count) {
        uint32_t index = vec_pop(&stack), heir = index ? heir_of(writer, &rows[index]) : 0;
        if (index) vec_push(&writer->order, index);
        if (rows[index].column >= writer->columns) writer->columns = rows[index].column + 1;
        for (uint32_t child = rows[index].child; child; child = rows[child].sibling) {
            rows[child].continues = child == heir;
            rows[child].column = rows[index].column + (index && child != heir);
            if (child != heir) vec_push(&others, child);
        }
        if (heir) vec_push(&stack, heir);
        while (others.count) vec_push(&stack, vec_pop(&others));
    }
    vec_free(&stack);
    vec_free(&others);
}

// A symbol that plants use at two scales gets another name at the second.
static uint32_t class_for(Writer *writer, const char *wish, int32_t scale) {
    Arena *arena = &writer->survey->arena;
    writer->text.count = 0;
    text_format(&writer->text, "%s%d", wish, scale);
    uint32_t known = register_find(writer->wishes, writer->text.at, writer->text.count);
    if (known) return known - 1;
    const char *symbol = wish;
    for (int letter = 'A'; register_find(writer->symbols, symbol, strlen(symbol)); letter++)
        symbol = letter <= 'Z' ? arena_format(arena, "%c", letter) : arena_format(arena, "%s_", symbol);
    vec_push(&writer->classes, (WrittenClass){symbol, scale});
    register_put(&writer->symbols, arena, symbol, 1);
    register_put(&writer->wishes, arena, arena_string(arena, writer->text.at, writer->text.count),
                 writer->classes.count);
    return writer->classes.count - 1;
}

static void classify(Writer *writer) {
    vec_each (index, &writer->order) {
        const Entity *entity = &writer->survey->entities.at[*index];
        Row *row = &writer->rows[*index];
        if (entity->symbol || !entity->parent)
            row->class = class_for(writer,
                                   entity->symbol       ? entity->symbol
                                   : entity->scale == 1 ? "P"
                                                        : "S",
                                   entity->scale);
        else
            row->class = writer->rows[entity->parent].class;
    }
    writer->text.count = 0;
}

static uint32_t declared(Survey *survey, const char *name, const char *type) {
    uint32_t feature = survey_feature(survey, name);
    if (!survey->features.at[feature].type) survey->features.at[feature].type = type;
    return feature;
}

// What was measured stays as it was written, while it is still true.
static void set_measure(Writer *writer, uint32_t unit, const char *name, double value, double slack,
                        int decimals) {
    Survey *survey = writer->survey;
    uint32_t feature = declared(survey, name, strcmp(name, "Color") != 0 ? "REAL" : "INT");
    if (fabs(survey_number(survey, unit, feature) - value) <= slack) return;
    writer->text.count = 0;
    text_decimal(&writer->text, value, decimals);
    uint32_t observation = survey->attributes.at[survey->entities.at[unit].last_attribute].observation;
    survey_set(survey, unit, feature, observation,
               arena_string(&survey->arena, writer->text.at, writer->text.count));
    writer->text.count = 0;
}

static void set_geometry(Writer *writer, uint32_t index) {
    static const char *const names[] = {"XX", "YY", "ZZ", "BaseX", "BaseY", "BaseZ"};
    Survey *survey = writer->survey;
    const Entity *unit = &survey->entities.at[index];
    Vector base = unit->frame.origin, tip = tip_of(unit);
    double values[] = {tip.x, tip.y, tip.z, base.x, base.y, base.z};
    double extent = vector_length(base) + unit->length, slack = 1e-7 * unit->length + 1e-8 * extent;
    int decimals = (int)fmin(decimals_for(extent, COORDINATE_DIGITS),
                             unit->length > 0 ? decimals_for(unit->length, DIGITS) : INFINITY);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        set_measure(writer, index, names[i], values[i], slack, decimals);
    set_measure(writer, index, "Length", unit->length, INFINITY, decimals_for(unit->length, DIGITS));
    set_measure(writer, index, "Diameter", unit->diameter, 1e-7 * unit->diameter,
                decimals_for(unit->diameter, DIGITS));
    bool has_color = survey_text(survey, index, survey_find(survey, "Color"));
    if (unit->color >= 0 && (has_color || unit->color != MTG_COLOR))
        set_measure(writer, index, "Color", unit->color, 0, 0);
    if (unit->name && !unit->symbol)
        survey_set(survey, index, declared(survey, "Name", "STRING"), 0, unit->name);
}

// A declared type stays if the values fit it.
static void settle_types(Survey *survey) {
    static const char *const types[] = {"INT", "REAL", "STRING"};
    uint8_t *widths = allocate(survey->features.count, 1);
    for (const Attribute *attribute = survey->attributes.at + 1; attribute <= &vec_last(&survey->attributes);
         attribute++) {
        const char *value = attribute->value;
        size_t length = strlen(value), sign = *value == '-';
        uint8_t width = length > sign && strspn(value + sign, "0123456789") == length - sign ? 0
                        : !strchr(value, ',') && read_numeral(value, length, &(double){0})   ? 1
                                                                                             : 2;
        if (width > widths[attribute->feature]) widths[attribute->feature] = width;
    }
    for (size_t i = 1; i < survey->features.count; i++) {
        const char **type = &survey->features.at[i].type;
        for (int width = 0; *type && width < widths[i]; width++)
            if (!strcasecmp(*type, types[width])) *type = types[widths[i]];
        if (!*type) *type = types[widths[i]];
    }
    free(widths);
}

// Quotes what a reader would otherwise cut short.
static void add_cell(Text *text, const char *value) {
    size_t length = strlen(value);
    bool is_quoted = length && (strchr(value, '#') || strchr("\" ", *value) || value[length - 1] == ' ');
    if (is_quoted) vec_push(text, '"');
    for (; *value; value++) {
        if (is_quoted && *value == '"') vec_push(text, '"');
        vec_push(text, iscntrl((unsigned char)*value) ? ' ' : *value);
    }
    if (is_quoted) vec_push(text, '"');
}

static void add_tabs(Text *text, size_t count) {
    while (count--) vec_push(text, '\t');
}

static void add_links(Writer *writer) {
    vec_each (left, &writer->classes)
        for (const char *relation = "<+"; *relation; relation++) {
            text_add(&writer->text, left->symbol);
            const char *separator = "\t";
            vec_each (right, &writer->classes)
                if (right->scale == left->scale)
                    text_format(&writer->text, "%s%s", separator, right->symbol), separator = ",";
            text_format(&writer->text, "\t%c\t?\n", *relation);
        }
}

static void add_header(Writer *writer) {
    const Survey *survey = writer->survey;
    Text *text = &writer->text;
    text_add(text, "CODE:\tFORM-A\n\nCLASSES:\nSYMBOL\tSCALE\tDECOMPOSITION\tINDEXATION\tDEFINITION\n"
                   "$\t0\tFREE\tFREE\tIMPLICIT\n");
    for (int32_t scale = 1; scale <= MAX_SCALE; scale++)
        vec_each (class, &writer->classes)
            if (class->scale == scale)
                text_format(text, "%s\t%d\tFREE\tFREE\tEXPLICIT\n", class->symbol, scale);
    text_add(text, "\nDESCRIPTION:\nLEFT\tRIGHT\tRELTYPE\tMAX\n");
    add_links(writer);
    text_add(text, "\nFEATURES:\nNAME\tTYPE\n");
    for (size_t i = 1; i < survey->features.count; i++) {
        add_cell(text, survey->features.at[i].name);
        text_format(text, "\t%s\n", survey->features.at[i].type);
    }
    text_add(text, "\nMTG:\nENTITY-CODE");
    add_tabs(text, writer->columns - 1);
    for (size_t i = 1; i < survey->features.count; i++)
        add_tabs(text, 1), add_cell(text, survey->features.at[i].name);
    text_add(text, "\n");
}

// Ends a row with the values of one observation, and returns the first attribute of the next.
static uint32_t add_values(Writer *writer, const Row *row, uint32_t next, uint32_t observation,
                           const char **values) {
    const Survey *survey = writer->survey;
    for (; next && survey->attributes.at[next].observation == observation;
         next = survey->attributes.at[next].next)
        values[survey->attributes.at[next].feature] = survey->attributes.at[next].value;
    size_t tabs = writer->columns - row->column;
    for (size_t feature = 1; feature < survey->features.count; feature++, tabs++) {
        if (!values[feature]) continue;
        add_tabs(&writer->text, tabs);
        add_cell(&writer->text, values[feature]);
        values[feature] = NULL, tabs = 0;
    }
    text_add(&writer->text, "\n");
    return next;
}

static void add_rows(Writer *writer, uint32_t index, size_t serial, const char **values) {
    const Entity *entity = &writer->survey->entities.at[index];
    const Row *row = &writer->rows[index];
    add_tabs(&writer->text, row->column);
    text_format(&writer->text, "%s%c%s", row->continues ? "^" : "", row->relation,
                writer->classes.at[row->class].symbol);
    if (entity->symbol)
        text_add(&writer->text, entity->name + strlen(entity->symbol));
    else
        text_format(&writer->text, "%zu", serial);
    for (uint32_t next = entity->first_attribute, observation = 0;
         (next = add_values(writer, row, next, observation++, values));) {
        add_tabs(&writer->text, row->column);
        text_add(&writer->text, "*");
    }
}

void write_mtg(Survey *survey, OutFile *file) {
    Writer writer = {survey};
    reconcile_scales(&writer);
    weigh_rows(&writer);
    arrange_rows(&writer);
    classify(&writer);
    vec_each (index, &writer.order)
        if (!writer.rows[*index].entry) set_geometry(&writer, *index);
    if (writer.order.count + 1 < survey->entities.count)
        survey_refuse(survey, NULL,
                      "the plant's scales contradict each other: a complex grows from its own component");
    settle_types(survey);
    add_header(&writer);
    const char **values = allocate(survey->features.count, sizeof *values);
    size_t *serials = allocate(writer.classes.count + 1, sizeof *serials);
    vec_each (index, &writer.order) {
        add_rows(&writer, *index, ++serials[writer.rows[*index].class], values);
        outfile_drain(file, &writer.text);
    }
    register_clear(&writer.symbols);
    register_clear(&writer.wishes);
    vec_free(&writer.order);
    vec_free(&writer.classes);
    vec_free(&writer.text);
    free((void *)values);
    free(serials);
    free(writer.rows);
}
