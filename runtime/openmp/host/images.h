/* The program's device code: that of the executable and of each shared library. */
#ifndef OPENMP_HOST_IMAGES_H
#define OPENMP_HOST_IMAGES_H

#include "device.h"

typedef struct Kernel {
    Range region; /* the byte whose address stands for it */
    const Image *image;
    const char *name;
    CUmodule module;
    /* Found at its first launch: */
    CUfunction function;
    KernelEnvironment environment;
    int most_threads;
    /* How many teams of `resident_threads` the device runs at once. */
    int resident_threads;
    int resident_teams;
} Kernel;

/* Whether any source has `requires unified_shared_memory`. */
bool has_unified_memory(void);

/* start_construct, after which all the images are on the device. */
Construct open_construct(const Location *location, int number);

/* Needs the lock. */
Kernel *find_kernel(Construct *construct, const void *region);

#endif
