#include "api/handles.h"
#include "formats/graph_formats.h"

void read_lsystem(XylemModel *model, const Text *text) {
    (void)text;
    report_error(&model->sources, 0, "%s: L-systems cannot be read yet", model->path);
}

bool export_word(XylemSimulation *simulation, const char *path, Text *error) {
    return write_word(&simulation->vm, path, error);
}
