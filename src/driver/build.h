/* Builds what a command line asks for. A failure or an interruption ends the program, leaves the
 * old outputs whole, and leaves no temporary files. */
#ifndef DRIVER_BUILD_H
#define DRIVER_BUILD_H

#include "driver/options.h"

void build(Arena *arena, const BuildOptions *options);

/* Builds a program that is kept nowhere, and becomes it. */
_Noreturn void build_and_run(Arena *arena, BuildOptions *options, Words arguments);

#endif
