/* Prints what the steps of a build have said. clang reads a source once for the host and once for
 * each architecture, so this leaves out any diagnostic that it has printed already. */
#ifndef DRIVER_DIAGNOSTICS_H
#define DRIVER_DIAGNOSTICS_H

#include "support/map.h"

/* `seen` starts zeroed, and keeps pointing into `log`. */
void print_new_diagnostics(Arena *arena, StringMap *seen, String log);

/* A copy, ending in a NUL, without the sequences that colour a terminal. */
char *without_colour(Arena *arena, String text);

#endif
