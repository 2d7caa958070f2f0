#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "cli/command.h"

enum { DEFAULT_STEPS = 5, MAX_THREADS = 1024 };

const Option simulation_options[] = {
    {"steps", "PLAN", "a count (10), or a list of methods (grow:10,prune); default 5", 'n'},
    {"seed", "N", "of the random numbers, or `random`; default 1"},
    {"set", "NAME=VALUE", "give a constant or top-level field another value"},
    {"params", "FILE", "the same for a saved set: what `xylem params` prints, or a table of one row"},
    {"threads", "N", "default one for each processor; no result depends on it"},
    {"max-nodes", "N", "stop a graph that grows past this; default 50000000"},
    {"max-memory", "MB", "the same for memory; default and at most 4096"},
    {"allow", "DIR", "let the model read and write there too"},
    {"map-path", "FROM=TO", "use TO where the model names the path FROM"},
    {0},
};

const Option export_options[] = {
    {"sides", "N", "faces around a round shape; default 8"},
    {"color-by", "FIELD", "paint the shapes by a field of their nodes"},
    {"instancing", NULL, "store repeated shapes once in a .glb"},
    {"size", "WIDTHxHEIGHT", "of a picture; default 1200x900"},
    {"camera", "AZIMUTH,ELEVATION[,ZOOM]", "where a picture or drawing is seen from, in degrees"},
    {"samples", "N", "rays for each pixel of a picture; default 12"},
    {0},
};

static bool read_seed(const Arguments *arguments, int64_t *seed) {
    const char *text = option_value(arguments, "seed");
    if (!text || strcmp(text, "random") != 0)
        return option_integer(arguments, "seed", INT64_MIN, INT64_MAX, seed);
    *seed = arc4random() >> 1;
    fprintf(stderr, "seed %lld\n", (long long)*seed);
    return true;
}

static bool read_paths(const Arguments *arguments, Setup *setup) {
    each_value(given, arguments, "allow") vec_push(&setup->allowed, given->value);
    each_value(given, arguments, "map-path") {
        const char *sign = strrchr(given->value, '=');
        if (!sign || sign == given->value || !sign[1])
            return !usage_error("--map-path needs FROM=TO, not `%s`", given->value);
        vec_push(&setup->maps, arena_string(&setup->arena, given->value, (size_t)(sign - given->value)));
        vec_push(&setup->maps, sign + 1);
    }
    vec_push(&setup->allowed, NULL);
    vec_push(&setup->maps, NULL);
    setup->options.allowed = setup->allowed.at;
    setup->options.path_maps = setup->maps.at;
    return true;
}

static bool read_export(const Arguments *arguments, XylemExport *export) {
    int64_t sides = 0, samples = 0;
    if (!option_integer(arguments, "sides", 1, INT32_MAX, &sides) ||
        !option_integer(arguments, "samples", 1, INT32_MAX, &samples))
        return false;
    *export = (XylemExport){(int)sides, option_value(arguments, "instancing"), .samples = (int)samples};
    const char *size = option_value(arguments, "size"), *camera = option_value(arguments, "camera");
    int end = 0;
    if (size && (sscanf(size, "%6d%*1[xX]%6d%n", &export->width, &export->height, &end) != 2 || size[end] ||
                 export->width < 1 || export->height < 1))
        return !usage_error("--size needs WIDTHxHEIGHT, such as 1200x900, not `%s`", size);
    export->color_by = option_value(arguments, "color-by");
    export->has_camera = camera;
    if (camera && (sscanf(camera, "%lf,%lf%n,%lf%n", &export->azimuth, &export->elevation, &end,
                          &export->zoom, &end) < 2 ||
                   camera[end]))
        return !usage_error("--camera needs AZIMUTH,ELEVATION and perhaps ZOOM, such as 30,20,1.5, not `%s`",
                            camera);
    return true;
}

bool setup_read(const Arguments *arguments, Setup *setup) {
    *setup = (Setup){xylem_default_options()};
    XylemOptions *options = &setup->options;
    int64_t threads = 0, nodes = (int64_t)options->max_nodes, megabytes = (int64_t)options->max_megabytes;
    if (!option_integer(arguments, "threads", 1, MAX_THREADS, &threads) ||
        !option_integer(arguments, "max-nodes", 2, INT32_MAX, &nodes) ||
        !option_integer(arguments, "max-memory", 2, XYLEM_DEFAULT_MAX_MEGABYTES, &megabytes))
        return false;
    options->threads = (int)threads;
    options->max_nodes = (size_t)nodes;
    options->max_megabytes = (size_t)megabytes;
    options->is_plain = getenv("XYLEM_PLAIN");
    each_value(given, arguments, "set") if (!strchr(given->value, '=')) return !usage_error(
        "--set needs NAME=VALUE, not `%s`", given->value);
    return read_paths(arguments, setup) && read_export(arguments, &setup->export) &&
           read_seed(arguments, &options->seed);
}

void setup_free(Setup *setup) {
    vec_free(&setup->allowed);
    vec_free(&setup->maps);
    arena_free(&setup->arena);
}

XylemModel *load_model(const char *path) {
    XylemModel *model = xylem_load(path);
    fputs(xylem_messages(model), stderr);
    if (xylem_is_valid(model)) return model;
    xylem_unload(model);
    return NULL;
}

void protect_inputs(const Arguments *arguments, XylemModel *model) {
    vec_each (given, &arguments->options) {
        bool is_input = !strcmp(given->option->name, "params") || !strcmp(given->option->name, "table");
        if (is_input && !xylem_add_input(model, given->value)) fail("out of memory");
    }
}

bool check_not_input(XylemModel *model, const char *path, Text *error) {
    return !xylem_is_input(model, path) ||
           refuse(error, "%s is an input of this run: choose another name for the output", path);
}

const char *plan_of(const Arguments *arguments, const XylemModel *model, Setup *setup) {
    if (option_value(arguments, "steps")) return option_value(arguments, "steps");
    if (xylem_own_steps(model) >= 0) return arena_format(&setup->arena, "%d", xylem_own_steps(model));
    if (!xylem_method(model, 0)) return "0";
    fprintf(stderr, "taking %d steps of %s; --steps chooses others\n", DEFAULT_STEPS, xylem_method(model, 0));
    return arena_format(&setup->arena, "%d", DEFAULT_STEPS);
}

int conclude(const XylemSimulation *simulation, XylemStatus status) {
    if (status == XYLEM_OK || status == XYLEM_EXITED) return EXIT_DONE;
    fflush(stdout);
    fputs(xylem_error(simulation), stderr);
    return status == XYLEM_MISUSED ? EXIT_USAGE : status == XYLEM_CANCELLED ? EXIT_INTERRUPTED : EXIT_ERROR;
}

void fill_name(Text *out, const char *pattern, const char *name, int64_t number, int64_t largest) {
    int width = snprintf(NULL, 0, "%lld", (long long)largest);
    size_t length = strlen(name);
    for (text_string(out); *pattern; pattern++) {
        if (*pattern != '{' || strncmp(pattern + 1, name, length) != 0 || pattern[length + 1] != '}') {
            text_append(out, pattern, 1);
            continue;
        }
        text_format(out, "%0*lld", width, (long long)number);
        pattern += length + 1;
    }
}
