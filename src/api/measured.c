// A measured plant as a model of its own, and any plant as a .dtd or .mtg.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "measured/survey_graph.h"

// The file's content never passes through the compiler: this model loads it.
static const char LOADER[] =
    "// What one of the file's lengths is in the model; 0 is the format's own.\n"
    "const double lengthUnit = 0;\n"
    "// The same for its diameters; 0 is the unit of the lengths.\n"
    "const double diameterUnit = 0;\n"
    "protected void init() [ Axiom ==> MeasuredPlant(%s, lengthUnit, diameterUnit); ]\n"
    "public void run() {}\n";

// Reads the plant once now, so that a bad line is an error of the model.
static bool check_plant(XylemModel *model, const Text *text) {
    const Source *source =
        sources_add(&model->sources, model->path, text->count ? text->at : "", text->count, NULL);
    if (model->sources.errors) return false;
    Survey survey;
    survey_init(&survey);
    if (!survey_read(&survey, model->path, source->text, source->length, (Units){0}))
        report_error(&model->sources, source->start + (Pos)(survey.error_place - source->text), "%s",
                     survey.error.at);
    survey_free(&survey);
    return !model->sources.errors;
}

void read_measured_plant(XylemModel *model, const Text *text) {
    if (!check_plant(model, text)) return;
    char *real = realpath(model->path, NULL);
    if (!real) {
        report_error(&model->sources, 0, "%s: a measured plant must be a file: %s", model->path,
                     strerror(errno));
        return;
    }
    model->folder = arena_string(&model->sources.arena, real, basename(real) - real);
    model->own_steps = 0;
    Text name = {0}, loader = {0};
    text_json(&name, real);
    text_format(&loader, LOADER, text_string(&name));
    model_add_source(model, "Measured.rgg", loader.at, loader.count, NULL);
    vec_free(&name);
    vec_free(&loader);
    free(real);
}

static bool export_survey(Vm *vm, void (*write)(Survey *, OutFile *), const char *path, Text *error) {
    Survey survey;
    OutFile file;
    survey_init(&survey);
    bool is_written = survey_of_graph(&survey, vm) && outfile_open(&file, path, error);
    if (is_written) {
        write(&survey, &file);
        if (survey.error.count) outfile_discard(&file);
        is_written = !survey.error.count && outfile_commit(&file, error);
    }
    if (survey.error.count) refuse(error, "cannot write %s: %s", path, survey.error.at);
    if (is_written) survey_tell(&survey, vm, path);
    survey_free(&survey);
    return is_written;
}

bool export_dtd(XylemSimulation *simulation, const char *path, Text *error) {
    return export_survey(&simulation->vm, write_dtd, path, error);
}

bool export_mtg(XylemSimulation *simulation, const char *path, Text *error) {
    return export_survey(&simulation->vm, write_mtg, path, error);
}
