/* Reads and writes make's rules that list the files behind a target. */
#ifndef DRIVER_DEPFILE_H
#define DRIVER_DEPFILE_H

#include "driver/plan.h"

/* The files that a compiler has listed for its one target. */
Words read_depfile(Arena *arena, const char *path);

/* Adds a step that writes one rule from all that the unit's steps have read. */
Step *plan_depfile(Plan *plan, const Unit *unit, const char *default_target);

#endif
