/* Arrays, and the formats of their elements. */
#ifndef CUDART_ARRAY_H
#define CUDART_ARRAY_H

#include "cudart/runtime.h"

/* The driver's name for a format. Refuses channels that differ in width, and three of them. */
cudaError_t driver_format(const cudaChannelFormatDesc *channels, CUarray_format *format,
                          unsigned *channel_count);

cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channel_count);

typedef struct ArrayShape {
    cudaChannelFormatDesc channels;
    size_t element_size;
    cudaExtent extent; /* in elements; zero for a dimension that it lacks */
    unsigned flags;
} ArrayShape;

cudaError_t array_shape(CUarray array, ArrayShape *shape);

#endif
