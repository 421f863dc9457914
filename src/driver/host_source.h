/* C and C++ sources, which the host's compiler builds. */
#ifndef DRIVER_HOST_SOURCE_H
#define DRIVER_HOST_SOURCE_H

#include "driver/plan.h"

/* The host's compiler, with the user's options for it. */
Words host_command(const Plan *plan);

/* Adds the step that makes an object or, in the modes that want it, the preprocessed text. */
Step *plan_host_source(Plan *plan, Unit *unit);

#endif
