// What a viewer asks of a simulation. docs/workbench.md describes the layouts.
#ifndef XYLEM_INSPECT_H
#define XYLEM_INSPECT_H

#include "xylem.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// Lasts until the next call on the simulation.
typedef struct {
    const char *at;
    size_t size;
} XylemBytes;

// The plant as instances of a few meshes, thinned to at most `most_shapes`. `color_by` may be null.
XylemStatus xylem_scene(XylemSimulation *simulation, size_t most_shapes, const char *color_by,
                        XylemBytes *scene);

// JSON with a node's fields, the turtle as it reaches the node, and the rule that made it. Nodes are
// numbered as in XylemValue.
XylemStatus xylem_describe_node(XylemSimulation *simulation, uint32_t node, XylemBytes *json);
// JSON with all nodes and edges, or `null` if there are more than `most_nodes`.
XylemStatus xylem_describe_graph(XylemSimulation *simulation, size_t most_nodes, XylemBytes *json);

typedef struct {
    uint32_t node;
    float position[3];
} XylemMark;

// Finds the position of each mark's node. It is NaN for a node that is not in the graph.
XylemStatus xylem_locate(XylemSimulation *simulation, XylemMark *marks, size_t count);
// The nodes in the graph that a rule has made, as values without text.
XylemStatus xylem_made_by(XylemSimulation *simulation, size_t rule,
                          void (*take)(void *context, const XylemValue *value), void *context);

// JSON with the series of a dataset's chart. Null if there is no such dataset.
const char *xylem_dataset_json(XylemSimulation *simulation, size_t index);

// The .rgg files of a model, such as those inside a project. Read by index from 0 until it gives false.
bool xylem_source_text(XylemModel *model, size_t index, const char **path, const char **text);

// Whether the model called stop() in the last step.
bool xylem_has_stopped(const XylemSimulation *simulation);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
