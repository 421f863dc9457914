/* Launches of kernels, host functions and graphs. */
#include "cudart/kernel.h"
#include "cudart/streamed/default_stream.h"

EXPORT cudaError_t PTSZ(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel,
                                             void **arguments) {
    CUfunction function;
    CUlaunchConfig translated;
    TRY(prepare_launch(kernel, config, &function, &translated));
    translated.hStream = or_default(translated.hStream);
    return DRIVER(cuLaunchKernelEx, &translated, function, arguments, NULL);
}

EXPORT cudaError_t PTSZ(cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block,
                                          void **arguments, size_t shared_size, CUstream stream) {
    cudaLaunchConfig_t config = {grid, block, shared_size, stream, NULL, 0};
    return PTSZ(cudaLaunchKernelExC)(&config, kernel, arguments);
}

EXPORT cudaError_t PTSZ(__cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block,
                                            void **arguments, size_t shared_size, CUstream stream) {
    return PTSZ(cudaLaunchKernel)(kernel, grid, block, arguments, shared_size, stream);
}

EXPORT cudaError_t PTSZ(cudaLaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block,
                                                     void **arguments, size_t shared_size,
                                                     CUstream stream) {
    CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
    cudaLaunchConfig_t config = {grid, block, shared_size, stream, &cooperative, 1};
    return PTSZ(cudaLaunchKernelExC)(&config, kernel, arguments);
}

EXPORT cudaError_t PTSZ(cudaLaunchHostFunc)(CUstream stream, CUhostFn function, void *data) {
    return DRIVER(cuLaunchHostFunc, or_default(stream), function, data);
}

EXPORT cudaError_t PTSZ(cudaGraphLaunch)(CUgraphExec graph, CUstream stream) {
    return DRIVER(cuGraphLaunch, graph, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaGraphUpload)(CUgraphExec graph, CUstream stream) {
    return DRIVER(cuGraphUpload, graph, or_default(stream));
}
