/* Launching kernels. As on a GPU, a kernel's fault is the result of the calls that follow. */
#include "sim/driver/kernel.h"
#include "sim/driver/work.h"

enum { MOST_PORTABLE_CLUSTER_BLOCKS = 8 };

static CUresult pack_buffer(const Function *function, void **extra, char *parameters) {
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)*extra != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
        REQUIRE((uintptr_t)*extra <= CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, INVALID_VALUE);
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            buffer = extra[1];
        else
            size = extra[1];
    }
    REQUIRE(buffer && size && *size >= function->parameter_size, INVALID_VALUE);
    memcpy(parameters, buffer, function->parameter_size);
    return CUDA_SUCCESS;
}

static CUresult pack(const Function *function, void **arguments, void **extra, char *parameters) {
    if (!function->parameters.count)
        return CUDA_SUCCESS;
    REQUIRE(!arguments != !extra, INVALID_VALUE);
    if (extra)
        return pack_buffer(function, extra, parameters);
    memset(parameters, 0, function->parameter_size);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        Slot slot = function->parameters.items[i];
        REQUIRE(arguments[i], INVALID_VALUE);
        memcpy(parameters + slot.offset, arguments[i], slot.size);
    }
    return CUDA_SUCCESS;
}

/* Other attributes tune the launch, or let it overlap with others. */
static CUresult read_shape(const CUlaunchConfig *config, const Kernel *kernel, Shape *shape) {
    REQUIRE(config && (config->attrs || !config->numAttrs), INVALID_VALUE);
    *shape = (Shape){
        .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
        .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
        .shared_size = config->sharedMemBytes,
    };
    memcpy(shape->cluster, &kernel->attributes[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH],
           sizeof shape->cluster);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            shape->is_cooperative = attribute->value.cooperative;
        else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(shape->cluster, &attribute->value.clusterDim, sizeof shape->cluster);
    }
    REQUIRE(shape->shared_size <=
                (unsigned)kernel->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
            INVALID_VALUE);
    return CUDA_SUCCESS;
}

static uint32_t largest_cluster(const Kernel *kernel) {
    return kernel->attributes[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED]
               ? MOST_CLUSTER_BLOCKS
               : MOST_PORTABLE_CLUSTER_BLOCKS;
}

static CUresult check_shape(const CUlaunchConfig *config, const Kernel *kernel, Shape *shape) {
    TRY(read_shape(config, kernel, shape));
    TRY(launch_check(kernel->function, shape));
    REQUIRE(volume(shape->cluster) <= largest_cluster(kernel), INVALID_CLUSTER_SIZE);
    return CUDA_SUCCESS;
}

typedef struct LaunchArguments {
    const Kernel *kernel;
    Shape shape;
    _Alignas(16) char parameters[];
} LaunchArguments;

static CUresult run_launch(Context *context, const void *arguments) {
    const LaunchArguments *launch = arguments;
    const Kernel *kernel = object_find(OBJECT_KERNEL, launch->kernel);
    REQUIRE(kernel, INVALID_HANDLE);
    context->fault = launch_run(&context->session, kernel->program, kernel->function,
                                &launch->shape, launch->parameters);
    return CUDA_SUCCESS;
}

static CUresult launch_work(const CUlaunchConfig *config, const Kernel *kernel, void **arguments,
                            void **extra, Work *work) {
    static union {
        LaunchArguments launch;
        char room[sizeof(LaunchArguments) + MOST_PARAMETER_BYTES];
    } kept;
    REQUIRE(object_find(OBJECT_KERNEL, kernel), INVALID_HANDLE);
    kept.launch.kernel = kernel;
    TRY(check_shape(config, kernel, &kept.launch.shape));
    TRY(pack(kernel->function, arguments, extra,
             kept.room + offsetof(LaunchArguments, parameters)));
    *work = (Work){CU_GRAPH_NODE_TYPE_KERNEL, run_launch, &kept,
                   sizeof(LaunchArguments) + kernel->function->parameter_size};
    return CUDA_SUCCESS;
}

CUresult kernel_node_work(const CUDA_KERNEL_NODE_PARAMS *launch, Work *work) {
    REQUIRE(launch, INVALID_VALUE);
    CUlaunchConfig config = {launch->gridDimX,
                             launch->gridDimY,
                             launch->gridDimZ,
                             launch->blockDimX,
                             launch->blockDimY,
                             launch->blockDimZ,
                             .sharedMemBytes = launch->sharedMemBytes};
    const Kernel *kernel = launch->func ? launch->func : (const Kernel *)launch->kern;
    return launch_work(&config, kernel, launch->kernelParams, launch->extra, work);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **arguments,
                          void **extra) {
    REQUIRE(config, INVALID_VALUE);
    ENTER_STREAM(config->hStream);
    Work work;
    TRY(launch_work(config, kernel, arguments, extra, &work));
    return submit(context, config->hStream, work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                        CUstream stream, void **arguments, void **extra) {
    CUlaunchConfig config = {grid_x,  grid_y,      grid_z, block_x, block_y,
                             block_z, shared_size, stream, NULL,    0};
    return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_size, CUstream stream,
                                   void **arguments) {
    CUlaunchAttribute cooperative = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {grid_x,  grid_y,      grid_z, block_x,      block_y,
                             block_z, shared_size, stream, &cooperative, 1};
    return cuLaunchKernelEx(&config, function, arguments, NULL);
}

CUresult cuOccupancyMaxPotentialClusterSize(int *size, CUfunction kernel,
                                            const CUlaunchConfig *config) {
    ENTER_KERNEL(kernel);
    Shape shape;
    TRY(read_shape(config, kernel, &shape));
    return GIVE(size, (int)largest_cluster(kernel));
}

CUresult cuOccupancyMaxActiveClusters(int *count, CUfunction kernel, const CUlaunchConfig *config) {
    ENTER_KERNEL(kernel);
    Shape shape;
    TRY(check_shape(config, kernel, &shape));
    REQUIRE(shape.cluster[0], INVALID_CLUSTER_SIZE);
    uint32_t blocks = MULTIPROCESSOR_COUNT *
                      resident_blocks(kernel->function, volume(shape.block), shape.shared_size);
    return GIVE(count, (int)max_u32(1, blocks / (uint32_t)volume(shape.cluster)));
}
