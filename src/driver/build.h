/* Builds what a command line asks for. A failure or an interruption ends the program, leaves the
 * old outputs whole, and leaves no temporary files. */
#ifndef DRIVER_BUILD_H
#define DRIVER_BUILD_H

#include "driver/plan.h"

void build(Arena *arena, const BuildOptions *options);

/* Adds the steps that join the objects, as plan_link does, and returns the one for the output. */
typedef Step *Linker(Plan *plan, Step *const *objects, const void *data);

/* Builds the output that the options name, with a link of the caller's own. */
void build_with_linker(Arena *arena, const BuildOptions *options, Linker *linker, const void *data);

/* Builds a program that is kept nowhere, and becomes it. */
_Noreturn void build_and_run(Arena *arena, BuildOptions *options, Words arguments);

#endif
