// Saves a scene or a chart that a test describes on standard input, so that the writers can be tried on
// anything, whatever models can make. Each line is a word and its numbers; a text follows a colon.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/chart.h"
#include "formats/scene_formats.h"

typedef struct {
    Scene scene;
    ExportOptions options;
    Chart chart;
    VEC(ChartSeries) series;
    VEC(const char *) categories;
    Arena arena;
} Job;

typedef struct {
    const char *word, *text;
    const double *numbers;
    size_t count;
} Line;

static bool is(const Line *line, const char *word) { return strcmp(line->word, word) == 0; }

static void copy_floats(float *to, const double *from, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = from[i];
}

static Placement placement(const double *n) {
    return (Placement){{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}, {n[9], n[10], n[11]}};
}

static void add_to_mesh(Mesh *mesh, const Line *line) {
    for (const double *n = line->numbers; n < line->numbers + line->count; n++) {
        if (is(line, "mesh.positions")) vec_push(&mesh->positions, *n);
        if (is(line, "mesh.normals")) vec_push(&mesh->normals, *n);
        if (is(line, "mesh.colors")) vec_push(&mesh->colors, *n);
        if (is(line, "mesh.triangles")) vec_push(&mesh->triangles, *n);
    }
}

static void add_to_scene(Scene *scene, const Line *line) {
    const double *n = line->numbers;
    if (is(line, "shape"))
        vec_push(&scene->shapes, (Shape){placement(n),
                                         {n[12], n[13], n[14]},
                                         .kind = n[15],
                                         .flags = n[16],
                                         .material = n[17],
                                         .detail = n[18]});
    if (is(line, "material"))
        vec_push(&scene->materials, (Material){MATERIAL_RGBA, {{n[0], n[1], n[2]}}, n[3], n[4], n[5]});
    if (is(line, "phong")) {
        Material *material = &vec_last(&scene->materials);
        material->kind = MATERIAL_PHONG;
        copy_floats(material->specular.rgb, n, 3);
        copy_floats(material->transparency.rgb, n + 3, 3);
        copy_floats(material->emissive.rgb, n + 6, 3);
        material->exponent = n[9];
    }
    if (is(line, "texture")) {
        vec_push(&scene->textures, (Texture){n[0], n[1], allocate(line->count, 1)});
        for (size_t i = 2; i < line->count; i++) vec_last(&scene->textures).rgba[i - 2] = n[i];
    }
    if (is(line, "lamp"))
        vec_push(&scene->lamps, (Lamp){placement(n), n[12], {{n[13], n[14], n[15]}}, n[16], n[17], n[18]});
    if (is(line, "label")) vec_push(&scene->labels, copy_string(line->text));
    if (is(line, "legend"))
        scene->legend.title = copy_string(line->text), scene->legend.low = n[0], scene->legend.high = n[1];
    if (is(line, "mesh")) vec_push(&scene->meshes, (Mesh){0});
    if (strncmp(line->word, "mesh.", 5) == 0) add_to_mesh(&vec_last(&scene->meshes), line);
}

static void add_to_job(Job *job, const Line *line) {
    const double *n = line->numbers;
    add_to_scene(&job->scene, line);
    if (is(line, "options")) job->options = (ExportOptions){n[0], n[1], n[2] != 0, n[3] != 0, n[4], n[5]};
    if (is(line, "chart")) job->chart = (Chart){n[0], line->text, .x_log = n[1] != 0, .y_log = n[2] != 0};
    if (is(line, "x_label")) job->chart.x_label = line->text;
    if (is(line, "y_label")) job->chart.y_label = line->text;
    if (is(line, "category")) vec_push(&job->categories, line->text);
    if (is(line, "series")) vec_push(&job->series, (ChartSeries){line->text, line->count, n});
    if (is(line, "x")) vec_last(&job->series).x = n;
    if (is(line, "error")) vec_last(&job->series).error = n;
}

static void read_job(Job *job) {
    char *buffer = NULL;
    size_t capacity = 0;
    VEC(double) numbers = {0};
    while (getline(&buffer, &capacity, stdin) > 0) {
        char *at = buffer + strcspn(buffer, " :\n"), *end;
        Line line = {arena_string(&job->arena, buffer, at - buffer)};
        numbers.count = 0;
        for (double number; number = strtod(at, &end), end != at; at = end) vec_push(&numbers, number);
        line.numbers = arena_copy(&job->arena, numbers.at, numbers.count * sizeof(double));
        line.count = numbers.count;
        if ((at = strchr(at, ':'))) line.text = arena_string(&job->arena, at + 1, strcspn(at + 1, "\n"));
        add_to_job(job, &line);
    }
    free(buffer);
    vec_free(&numbers);
    job->chart.series = job->series.at, job->chart.series_count = job->series.count;
    job->chart.categories = job->categories.at, job->chart.category_count = job->categories.count;
}

static bool save(const Job *job, const char *format, const char *path, Text *error) {
    static const struct {
        const char *name;
        SceneWriter *write;
    } writers[] = {
        {"glb", write_glb}, {"obj", write_obj}, {"ply", write_ply}, {"stl", write_stl}, {"svg", write_svg}};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strcmp(format, writers[i].name) == 0)
            return writers[i].write(&job->scene, &job->options, path, error);
    return write_chart(&job->chart, path, error);
}

// save FORMAT PATH, where the format is an extension or "chart".
int main(int count, char **arguments) {
    Job job = {0};
    Text error = {0};
    read_job(&job);
    bool done = count == 3 && save(&job, arguments[1], arguments[2], &error);
    fputs(text_string(&error), stderr);
    vec_free(&error);
    scene_free(&job.scene);
    vec_free(&job.series);
    vec_free(&job.categories);
    arena_free(&job.arena);
    return !done;
}
