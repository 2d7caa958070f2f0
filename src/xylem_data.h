// The tables and charts that a model makes with dataset() and chart().
// They can be read between steps, and also after a run that did not end well.
#ifndef XYLEM_DATA_H
#define XYLEM_DATA_H

#include "xylem.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct {
    const char *name, *title;
    size_t rows, columns;
    bool has_chart;
} XylemDataset;

// In the order of their first use, so an index stays with its dataset.
bool xylem_dataset(XylemSimulation *simulation, size_t index, XylemDataset *dataset);
// The table as CSV under a header, or null if there is no such dataset.
const char *xylem_dataset_csv(XylemSimulation *simulation, size_t index);
// The chart as an <svg> element, with the model's texts escaped. A dataset without a chart is drawn as
// XY_PLOT.
const char *xylem_dataset_svg(XylemSimulation *simulation, size_t index);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
