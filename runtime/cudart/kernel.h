/* Launch configurations, as the driver takes them. */
#ifndef CUDART_KERNEL_H
#define CUDART_KERNEL_H

#include "cudart/registry.h"

/* Finds a kernel's function and translates the configuration of its launch. */
cudaError_t prepare_launch(const void *kernel, const cudaLaunchConfig_t *config,
                           CUfunction *function, CUlaunchConfig *translated);

#endif
