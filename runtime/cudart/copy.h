/* Copies of every shape, reduced to the driver's copy of a box. */
#ifndef CUDART_COPY_H
#define CUDART_COPY_H

#include "cudart/runtime.h"

/* One end of a copy: an array, or else rows in memory. */
typedef struct Place {
    CUarray array;
    cudaPitchedPtr rows;
    cudaPos start; /* x is in bytes */
} Place;

static inline Place in_memory(const void *pointer, size_t pitch, size_t height) {
    return (Place){.rows = {.ptr = (void *)pointer, .pitch = pitch, .ysize = height}};
}

static inline Place in_array(CUarray array, size_t x, size_t y) {
    return (Place){.array = array, .start = {x, y, 0}};
}

/* The extent's width is in bytes. */
cudaError_t describe_copy(Place to, Place from, cudaExtent extent, cudaMemcpyKind kind,
                          CUDA_MEMCPY3D *copy);

/* For the runtime's own description, which counts an array's columns in elements. */
cudaError_t describe_copy_3d(const cudaMemcpy3DParms *parameters, CUDA_MEMCPY3D *copy);

/* Like find_variable_part, for a copy whose other end is on the device or else is as `with_host`
 * says. */
cudaError_t find_copied_variable(const void *variable, size_t offset, size_t size,
                                 cudaMemcpyKind kind, cudaMemcpyKind with_host, void **part);

#endif
