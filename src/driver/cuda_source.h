/* CUDA sources. clang reads each once for every virtual architecture and once for the host, all at
 * the same time. */
#ifndef DRIVER_CUDA_SOURCE_H
#define DRIVER_CUDA_SOURCE_H

#include "driver/plan.h"

/* Options of clang's that let llptx tell which classes must be passed by their address. */
#define MARK_COPIES                                                                                \
    "-Xclang", "-fpass-by-value-is-noalias", "-Xclang", "-default-function-attr", "-Xclang",       \
        "llptx-copies-are-noalias"

/* Adds those of the host compiler's options that clang should get for one side. */
void add_host_options(const Plan *plan, Words *command, bool is_device);

/* Adds the step that makes the device's LLVM IR. */
Step *plan_device_ir(Plan *plan, Unit *unit, Architecture virtual);

/* Adds the steps that make the object, given the one that makes its device code. */
Step *plan_cuda_object(Plan *plan, Unit *unit, Step *fatbin);

/* Adds the steps for -E. */
Step *plan_cuda_preprocessing(Plan *plan, Unit *unit);

#endif
