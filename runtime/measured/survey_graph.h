// From a survey to the nodes of prelude/measured.xl, and from any graph to a survey.
#pragma once

#include "measured/survey.h"
#include "vm/vm.h"

// The fields of $Record. `cells` has a name and a value for each attribute, and two nulls between
// observations.
typedef struct {
    Ref name, symbol, cells;
    int32_t scale, order, generation;
} Record;

// The fields of $Patterns: an object of each class that a plant is made of, to be copied.
typedef struct {
    Ref unit, complex, leaf, record, look, matrix, strings;
} Patterns;

// graph_build.c: hangs the entities below a new MeasuredPlant.
void survey_to_graph(const Survey *survey, Vm *vm, Ref plant, Patterns patterns);

// graph_gather.c: every segment, cylinder and cone becomes a unit. False after a fault or with survey->error.
bool survey_of_graph(Survey *survey, Vm *vm);

// Shows each of the survey's warnings to the user.
void survey_tell(Survey *survey, Vm *vm, const char *path);
