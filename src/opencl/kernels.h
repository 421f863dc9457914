/* Reads what clang's IR says of OpenCL kernels, in metadata that the compiler has no use for. */
#ifndef OPENCL_KERNELS_H
#define OPENCL_KERNELS_H

#include "opencl/binary.h"

/* Adds the kernels that a module defines, without their arguments' sizes. Returns the module with
 * each required work-group size as a launch bound. */
String describe_kernels(Arena *arena, String ir, KernelInfos *kernels);

#endif
