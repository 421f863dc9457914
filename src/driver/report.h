/* `--report`: what each kernel takes of a multiprocessor, and how many of its warps then fit. */
#ifndef DRIVER_REPORT_H
#define DRIVER_REPORT_H

#include "driver/plan.h"

/* Adds the steps that report on one PTX module: for each of the image's real architectures or, if
 * it has none, for the oldest GPU that could run it. */
void plan_report(Plan *plan, const Unit *unit, Step *ptx, const Image *image);

#endif
