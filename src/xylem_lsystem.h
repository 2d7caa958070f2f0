// Textbook L-systems: .lsys files and assignment files (.txt). xylem_load reads them like any model.
#ifndef XYLEM_LSYSTEM_H
#define XYLEM_LSYSTEM_H

#include "xylem.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// Whether xylem_load reads a file of this name as an L-system.
bool xylem_names_lsystem(const char *path);
// The text of an .rgg file that grows the same plant. Null unless the model is a valid L-system.
const char *xylem_translation(const XylemModel *model);
// Writes what xylem_export writes to a .txt, whatever the path ends in; it may be /dev/stdout. For an
// L-system that is the derived word, and for any other model the graph as a bracketed word.
XylemStatus xylem_export_word(XylemSimulation *simulation, const char *path);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
