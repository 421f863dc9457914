/* The firstprivate arrays, structures and lambdas of regions with `nowait`, which clang passes by
 * address. Before such a task is submitted, the driver has the host's code rehearse it: its routine
 * is called, and in place of a launch the task's own lists are pointed at copies. */
#ifndef OPENMP_HOST_SNAPSHOTS_H
#define OPENMP_HOST_SNAPSHOTS_H

#include "abi.h"

#include <stdbool.h>

/* Makes the copies and returns true if this is a rehearsal. */
bool rehearse(const Clauses *clauses);

/* Frees the copies that a region has, if any. */
void drop_snapshots(const Clauses *clauses);

#endif
