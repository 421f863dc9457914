/* The device code that a program's host code has registered. It is loaded on first use, so a
 * program pays only for the translation units whose kernels or variables it touches. */
#ifndef CUDART_REGISTRY_H
#define CUDART_REGISTRY_H

#include "cudart/runtime.h"

/* The current context's function for a kernel, which is named by its host stub or by a CUkernel. */
cudaError_t find_function(const void *kernel, CUfunction *function);

/* The address of `size` bytes at `offset` in a device variable, which is named by its host shadow.
 * Refuses a range that leaves the variable. */
cudaError_t find_variable_part(const void *variable, size_t offset, size_t size, void **part);

#endif
