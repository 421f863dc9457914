/* Runs one kernel on an open device, from loading its PTX to delivering its results. A failure ends
 * the program with a message, before any result is delivered. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "cli/kernel_arguments.h"
#include "toolkit/device.h"

typedef struct Launch {
    const char *ptx;
    const Kernel *kernel;
    Argument *arguments;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_size; /* bytes of dynamic shared memory */
} Launch;

void launch_kernel(Arena *arena, const Device *device, const Launch *launch);

#endif
