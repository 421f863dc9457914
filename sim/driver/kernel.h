/* What both CUfunction and CUkernel name. */
#ifndef SIM_DRIVER_KERNEL_H
#define SIM_DRIVER_KERNEL_H

#include "sim/driver/driver.h"

typedef struct CUfunc_st {
    Object object;
    const Program *program;
    const Function *function;
    int attributes[KERNEL_ATTRIBUTE_COUNT];
} Kernel;

#define ENTER_KERNEL(kernel)                                                                       \
    ENTER();                                                                                       \
    REQUIRE(object_find(OBJECT_KERNEL, kernel), INVALID_HANDLE)

#endif
