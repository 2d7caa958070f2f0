// The native of prelude/measured.xl.
#include "base/decode.h"
#include "library/data_file.h"
#include "measured/survey_graph.h"

static void load(Vm *vm, Value *frame) {
    DataFile file;
    Survey survey;
    survey_init(&survey);
    if (data_file_open(vm, frame[1].r, &file) && decode_text(&file.bytes, NULL, &file.error)) {
        const char *text = text_string(&file.bytes);
        if (survey_read(&survey, file.path.at, text, file.bytes.count, (Units){frame[2].d, frame[3].d})) {
            survey_tell(&survey, vm, file.path.at);
            survey_to_graph(&survey, vm, frame->r, AT(vm, Patterns, frame[4].r, 0));
        } else {
            text_add(&file.error, survey.error.at);
            for (file.line = survey.error_place != NULL; file.line && text < survey.error_place; text++)
                file.line += *text == '\n';
        }
    }
    data_file_close(vm, &file);
    survey_free(&survey);
}

const Native measured_natives[] = {
    {"MeasuredPlant.$load", load},
    {0},
};
