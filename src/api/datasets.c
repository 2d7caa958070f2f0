#include <string.h>

#include "api/handles.h"
#include "base/guard.h"
#include "formats/dataset_formats.h"

typedef void Describe(const Vm *vm, const Dataset *dataset, Text *text);

typedef struct {
    XylemSimulation *simulation;
    size_t index;
    Describe *describe;
    const Dataset *dataset;
} Request;

static void answer_request(void *context) {
    Request *request = context;
    XylemSimulation *simulation = request->simulation;
    simulation->answer.count = 0;
    request->dataset = dataset_at(&simulation->vm, request->index);
    if (request->dataset) request->describe(&simulation->vm, request->dataset, &simulation->answer);
    text_string(&simulation->answer);
}

// Leaves the description in `answer`. No code of the model runs, so a broken simulation can be read too.
static const Dataset *describe_dataset(XylemSimulation *simulation, size_t index, Describe *describe) {
    Request request = {simulation, index, describe};
    return guarded(answer_request, &request, (char[FAILURE_SIZE]){0}) ? request.dataset : NULL;
}

static void name_and_title(const Vm *vm, const Dataset *dataset, Text *text) {
    vm_text(vm, dataset->name, text);
    text_append(text, "", 1);
    vm_text(vm, dataset->title ? dataset->title : dataset->name, text);
}

bool xylem_dataset(XylemSimulation *simulation, size_t index, XylemDataset *dataset) {
    const Dataset *found = describe_dataset(simulation, index, name_and_title);
    if (!found) return false;
    const char *name = simulation->answer.at;
    *dataset = (XylemDataset){name, name + strlen(name) + 1, (size_t)found->row_count,
                              (size_t)found->column_count, found->chart >= 0};
    return true;
}

const char *xylem_dataset_csv(XylemSimulation *simulation, size_t index) {
    return describe_dataset(simulation, index, dataset_csv) ? simulation->answer.at : NULL;
}

const char *xylem_dataset_svg(XylemSimulation *simulation, size_t index) {
    return describe_dataset(simulation, index, dataset_svg) ? simulation->answer.at : NULL;
}
