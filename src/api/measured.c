#include "api/handles.h"

void read_measured_plant(XylemModel *model, const Text *text) {
    (void)text;
    report_error(&model->sources, 0, "%s: measured plants cannot be read yet", model->path);
}

bool export_dtd(XylemSimulation *simulation, const char *path, Text *error) {
    (void)simulation;
    return refuse(error, "%s: this format cannot be written yet", path);
}

bool export_mtg(XylemSimulation *simulation, const char *path, Text *error) {
    (void)simulation;
    return refuse(error, "%s: this format cannot be written yet", path);
}
