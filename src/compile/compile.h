// Typed trees to bytecode, and types to the classes that the runtime knows.
#pragma once

#include "check/checker.h"

// Gives the method its code.
void emit_method(Checker *c, Method *method);

// Lets the last rules of a step overwrite their nodes at once, where nothing could tell.
void find_last_renewals(Checker *c, Method *method);

// Brings the program up to date with all that the checker has reached. Can be called again after more
// has been checked.
void link_program(Checker *c);
