/* Kernels' attributes and occupancy, libraries of them, and what <<< >>> leaves for a stub. */
#include "cudart/kernel.h"

#include <limits.h>

/* Configurations nest when a launch's argument calls a function that launches. */
enum { MOST_PENDING_LAUNCHES = 64 };

static _Thread_local cudaLaunchConfig_t pending[MOST_PENDING_LAUNCHES];
static _Thread_local unsigned pending_count;

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size,
                                            CUstream stream) {
    if (pending_count == MOST_PENDING_LAUNCHES)
        return fail(cudaErrorLaunchMaxDepthExceeded);
    pending[pending_count++] = (cudaLaunchConfig_t){
        .gridDim = grid, .blockDim = block, .dynamicSmemBytes = shared_size, .stream = stream};
    return cudaSuccess;
}

/* clang's stub launches even if this fails, so it then gets an empty grid. */
EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                              CUstream *stream) {
    bool has_one = pending_count > 0;
    cudaLaunchConfig_t config = has_one ? pending[--pending_count] : (cudaLaunchConfig_t){0};
    *grid = config.gridDim;
    *block = config.blockDim;
    *shared_size = config.dynamicSmemBytes;
    *stream = config.stream;
    return has_one ? cudaSuccess : fail(cudaErrorMissingConfiguration);
}

cudaError_t prepare_launch(const void *kernel, const cudaLaunchConfig_t *config,
                           CUfunction *function, CUlaunchConfig *translated) {
    TRY(require(config && config->dynamicSmemBytes <= UINT_MAX));
    *translated = (CUlaunchConfig){
        .gridDimX = config->gridDim.x,
        .gridDimY = config->gridDim.y,
        .gridDimZ = config->gridDim.z,
        .blockDimX = config->blockDim.x,
        .blockDimY = config->blockDim.y,
        .blockDimZ = config->blockDim.z,
        .sharedMemBytes = config->dynamicSmemBytes,
        .hStream = config->stream,
        .attrs = config->attrs,
        .numAttrs = config->numAttrs,
    };
    return find_function(kernel, function);
}

EXPORT cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    TRY(require(attributes));
    CUfunction function;
    TRY(find_function(kernel, &function));
    int values[CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        TRY(DRIVER(cuFuncGetAttribute, &values[i], (CUfunction_attribute)i, function));
#define VALUE(name) values[CU_FUNC_ATTRIBUTE_##name]
    *attributes = (cudaFuncAttributes){
        .sharedSizeBytes = VALUE(SHARED_SIZE_BYTES),
        .constSizeBytes = VALUE(CONST_SIZE_BYTES),
        .localSizeBytes = VALUE(LOCAL_SIZE_BYTES),
        .maxThreadsPerBlock = VALUE(MAX_THREADS_PER_BLOCK),
        .numRegs = VALUE(NUM_REGS),
        .ptxVersion = VALUE(PTX_VERSION),
        .binaryVersion = VALUE(BINARY_VERSION),
        .cacheModeCA = VALUE(CACHE_MODE_CA),
        .maxDynamicSharedSizeBytes = VALUE(MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .preferredShmemCarveout = VALUE(PREFERRED_SHARED_MEMORY_CARVEOUT),
        .clusterDimMustBeSet = VALUE(CLUSTER_SIZE_MUST_BE_SET),
        .requiredClusterWidth = VALUE(REQUIRED_CLUSTER_WIDTH),
        .requiredClusterHeight = VALUE(REQUIRED_CLUSTER_HEIGHT),
        .requiredClusterDepth = VALUE(REQUIRED_CLUSTER_DEPTH),
        .clusterSchedulingPolicyPreference = VALUE(CLUSTER_SCHEDULING_POLICY_PREFERENCE),
        .nonPortableClusterSizeAllowed = VALUE(NON_PORTABLE_CLUSTER_SIZE_ALLOWED),
    };
#undef VALUE
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncSetAttribute(const void *kernel, CUfunction_attribute attribute,
                                        int value) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuFuncSetAttribute, function, attribute, value);
}

EXPORT cudaError_t cudaKernelSetAttributeForDevice(CUkernel kernel, CUfunction_attribute attribute,
                                                   int value, int device) {
    return DRIVER(cuKernelSetAttribute, attribute, value, kernel, device);
}

EXPORT cudaError_t cudaFuncSetCacheConfig(const void *kernel, int preference) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuFuncSetCacheConfig, function, preference);
}

EXPORT cudaError_t cudaFuncGetName(const char **name, const void *kernel) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuFuncGetName, name, function);
}

EXPORT cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset,
                                        size_t *size) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuFuncGetParamInfo, function, index, offset, size);
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *count, const void *kernel, int block_size, size_t shared_size, unsigned flags) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, count, function, block_size,
                  shared_size, flags);
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *kernel,
                                                                 int block_size,
                                                                 size_t shared_size) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(count, kernel, block_size,
                                                                  shared_size, 0);
}

EXPORT cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *size, const void *kernel,
                                                             int block_count, int block_size) {
    CUfunction function;
    TRY(find_function(kernel, &function));
    return DRIVER(cuOccupancyAvailableDynamicSMemPerBlock, size, function, block_count, block_size);
}

EXPORT cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel,
                                                        const cudaLaunchConfig_t *config) {
    CUfunction function;
    CUlaunchConfig translated;
    TRY(prepare_launch(kernel, config, &function, &translated));
    return DRIVER(cuOccupancyMaxPotentialClusterSize, size, function, &translated);
}

EXPORT cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *kernel,
                                                  const cudaLaunchConfig_t *config) {
    CUfunction function;
    CUlaunchConfig translated;
    TRY(prepare_launch(kernel, config, &function, &translated));
    return DRIVER(cuOccupancyMaxActiveClusters, count, function, &translated);
}

EXPORT cudaError_t cudaLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options,
                                       void **values, unsigned count, int *library_options,
                                       void **library_values, unsigned library_count) {
    return DRIVER(cuLibraryLoadData, library, image, options, values, count, library_options,
                  library_values, library_count);
}

EXPORT cudaError_t cudaLibraryLoadFromFile(CUlibrary *library, const char *path,
                                           CUjit_option *options, void **values, unsigned count,
                                           int *library_options, void **library_values,
                                           unsigned library_count) {
    return DRIVER(cuLibraryLoadFromFile, library, path, options, values, count, library_options,
                  library_values, library_count);
}

EXPORT cudaError_t cudaLibraryUnload(CUlibrary library) {
    return DRIVER(cuLibraryUnload, library);
}

EXPORT cudaError_t cudaLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    return DRIVER(cuLibraryGetKernel, kernel, library, name);
}

EXPORT cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, CUlibrary library,
                                        const char *name) {
    return DRIVER(cuLibraryGetGlobal, address_in(pointer), size, library, name);
}

EXPORT cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, CUlibrary library,
                                         const char *name) {
    return DRIVER(cuLibraryGetManaged, address_in(pointer), size, library, name);
}

EXPORT cudaError_t cudaLibraryGetKernelCount(unsigned *count, CUlibrary library) {
    return DRIVER(cuLibraryGetKernelCount, count, library);
}

EXPORT cudaError_t cudaLibraryEnumerateKernels(CUkernel *kernels, unsigned count,
                                               CUlibrary library) {
    return DRIVER(cuLibraryEnumerateKernels, kernels, count, library);
}
