#include "api/handles.h"

void read_project(XylemModel *model, const Text *text) {
    (void)text;
    report_error(&model->sources, 0, "%s: projects cannot be read yet", model->path);
}
