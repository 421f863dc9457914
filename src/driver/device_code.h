/* The steps from a source to PTX, cubins and a fatbin. */
#ifndef DRIVER_DEVICE_CODE_H
#define DRIVER_DEVICE_CODE_H

#include "driver/plan.h"

/* The unit is CUDA, IR or PTX. */
Step *plan_ptx(Plan *plan, Unit *unit, const Image *image);
Step *plan_cubin(Plan *plan, const Unit *unit, Step *ptx, Architecture real);

/* All the plan's images. */
Step *plan_fatbin(Plan *plan, Unit *unit);

/* A fatbin of a unit that is a cubin. */
Step *plan_wrapped_cubin(Plan *plan, const Unit *unit, Architecture real);

/* fatbinary, with the options that any fatbin of this build gets. */
Words fatbinary_command(const Plan *plan);

/* fatbinary's option for one image, whose `kind` is "elf" or "ptx". */
const char *image_option(Arena *arena, const char *kind, Architecture architecture,
                         const char *path);

#endif
