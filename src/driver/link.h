/* The steps that join objects: the device link, the host's link, and archives. */
#ifndef DRIVER_LINK_H
#define DRIVER_LINK_H

#include "driver/plan.h"

/* In each, `objects` has an item for each of the plan's inputs: the step that makes it into an
 * object, or null for one that is no source. */

/* Makes an object, or a cubin or a fatbin if the options name one of those too. */
Step *plan_device_link(Plan *plan, Step *const *objects);

/* Makes a program or a shared library, after a device link if any input needs one. */
Step *plan_link(Plan *plan, Step *const *objects);

Step *plan_archive(Plan *plan, Step *const *objects);

/* The -L options that every link has. */
Words toolkit_library_options(const Plan *plan);

#endif
