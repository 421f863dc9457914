/* Arrays, which copies and textures share. */
#ifndef SIM_DRIVER_ARRAYS_H
#define SIM_DRIVER_ARRAYS_H

#include "sim/driver/driver.h"
#include "sim/run/images.h"

typedef struct CUarray_st {
    Object object;
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    Allocation *allocation;
    Image image;
} Array;

typedef struct CUmipmappedArray_st {
    Object object;
    unsigned level_count;
    Array *levels[MOST_LEVELS];
} Mipmap;

/* Zero unless an array may have such texels. */
size_t texel_size(CUarray_format format, unsigned channel_count);

#endif
