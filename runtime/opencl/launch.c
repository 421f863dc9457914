/* Runs a kernel over a range of work-items. */
#include "opencl/memory.h"
#include "opencl/program.h"

enum { CHOSEN_GROUP_SIZE = 256 }; /* the most, where the application leaves it to us */

/* Room for a pointer to each parameter comes at the end, and then the arguments' values. */
typedef struct Launch {
    cl_kernel kernel;
    OpenclLaunch range;
    uint32_t group_size[3];
    uint32_t largest_grid[3];
    uint32_t local_size;
    void *parameters[];
} Launch;

static char *values_of(Launch *launch) {
    return (char *)(launch->parameters + launch->kernel->info->arguments.count + 1);
}

/* Launches the part of the range that has been chosen along the axes above `axis`. */
static CUresult launch_part(Launch *launch, OpenclLaunch part, uint32_t grid[3], int axis,
                            CUstream stream) {
    const uint32_t *size = launch->group_size;
    if (axis < 0) {
        launch->parameters[launch->kernel->info->arguments.count] = &part;
        return driver.cuLaunchKernel(launch->kernel->function, grid[0], grid[1], grid[2], size[0],
                                     size[1], size[2], launch->local_size, stream,
                                     launch->parameters, NULL);
    }
    while (part.first_group[axis] < part.group_count[axis]) {
        grid[axis] =
            min_u32(part.group_count[axis] - part.first_group[axis], launch->largest_grid[axis]);
        TRY_DRIVER(launch_part(launch, part, grid, axis - 1, stream));
        part.first_group[axis] += grid[axis];
        part.first_id[axis] += (uint64_t)grid[axis] * size[axis];
    }
    return CUDA_SUCCESS;
}

static CUresult run_launch(void *data, CUstream stream) {
    Launch *launch = data;
    for (uint32_t i = 0; i < launch->kernel->info->arguments.count; i++)
        launch->parameters[i] = values_of(launch) + launch->kernel->arguments[i].offset;
    return launch_part(launch, launch->range, (uint32_t[3]){0}, 2, stream);
}

/* A range as the application gives it. */
typedef struct Range {
    cl_uint dimension_count;
    const size_t *offset;
    const size_t *size;
    const size_t *group_size;
} Range;

static size_t largest_divisor(size_t number, size_t limit) {
    while (number % limit)
        limit--;
    return limit;
}

static cl_int choose_group(cl_kernel kernel, const Range *range, Launch *launch) {
    cl_device_id device = kernel->object.context->device;
    const uint32_t *required = kernel->info->required_size;
    size_t volume = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < range->dimension_count;
        size_t whole = !is_used ? 1 : range->size ? range->size[axis] : 0;
        size_t limit = attribute_of(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
        size_t size = !is_used ? 1 : range->group_size ? range->group_size[axis] : required[axis];
        if (is_used && !range->group_size && !size) {
            uint32_t room = min_u32(CHOSEN_GROUP_SIZE, (uint32_t)kernel->largest_group) / volume;
            size = largest_divisor(whole, min_u32(room, (uint32_t)limit));
        }
        REQUIRE(size && whole % size == 0 && (!required[axis] || size == required[axis]),
                INVALID_WORK_GROUP_SIZE);
        REQUIRE(size <= limit, INVALID_WORK_ITEM_SIZE);
        REQUIRE(whole / size <= UINT32_MAX, INVALID_GLOBAL_WORK_SIZE);
        size_t offset = is_used && range->offset ? range->offset[axis] : 0;
        REQUIRE(offset <= SIZE_MAX - whole, INVALID_GLOBAL_OFFSET);
        volume *= size;
        launch->range.first_id[axis] = offset;
        launch->range.group_count[axis] = (uint32_t)(whole / size);
        launch->group_size[axis] = (uint32_t)size;
        launch->largest_grid[axis] =
            attribute_of(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
    }
    return volume <= kernel->largest_group ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

/* A memory object may have been released since it was set, and another have taken its address. */
static bool is_still_there(cl_kernel kernel, const Argument *argument) {
    return check_object(argument->memory, KIND_MEMORY) == CL_SUCCESS &&
           memcmp(kernel->values + argument->offset, &argument->memory->argument,
                  sizeof(CUdeviceptr)) == 0;
}

/* `objects` has room for the kernel and each argument. */
static cl_int prepare_launch(cl_kernel kernel, const Range *range, Launch *launch, void **objects) {
    objects[0] = kernel;
    for (uint32_t i = 0; i < kernel->info->arguments.count; i++) {
        const Argument *argument = &kernel->arguments[i];
        REQUIRE(argument->is_set, INVALID_KERNEL_ARGS);
        REQUIRE(!argument->memory || is_still_there(kernel, argument), INVALID_MEM_OBJECT);
        objects[1 + i] = argument->memory;
    }
    REQUIRE(range->dimension_count >= 1 && range->dimension_count <= 3, INVALID_WORK_DIMENSION);
    *launch = (Launch){kernel, .range.dimension_count = range->dimension_count};
    TRY(choose_group(kernel, range, launch));
    memcpy(values_of(launch), kernel->values, kernel->values_size);
    size_t local_size = place_local_arguments(kernel, values_of(launch));
    launch->local_size = (uint32_t)local_size;
    REQUIRE(local_size + kernel->static_local_size <=
                attribute_of(kernel->object.context->device,
                             CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
            OUT_OF_RESOURCES);
    return CL_SUCCESS;
}

static cl_int enqueue_launch(const Order *order, cl_kernel kernel, const Range *range) {
    TRY(check_order(order));
    TRY(check_object(kernel, KIND_KERNEL));
    REQUIRE(kernel->object.context == order->queue->object.context, INVALID_CONTEXT);
    size_t count = kernel->info->arguments.count + 1;
    size_t size = sizeof(Launch) + count * sizeof(void *) + kernel->values_size;
    Launch *launch = malloc(size);
    void **objects = (void **)calloc(count, sizeof(void *));
    cl_int error =
        launch && objects ? prepare_launch(kernel, range, launch, objects) : CL_OUT_OF_HOST_MEMORY;
    if (error == CL_SUCCESS)
        error = enqueue(order,
                        &(Task){run_launch, launch, size, objects, count, kernel->build->prints});
    free(launch);
    free((void *)objects);
    return error;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimension_count,
                            const size_t *offset, const size_t *size, const size_t *group_size,
                            WAITS) {
    return enqueue_launch(ORDER(NDRANGE_KERNEL, false), kernel,
                          &(Range){dimension_count, offset, size, group_size});
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, WAITS) {
    const size_t one = 1;
    return enqueue_launch(ORDER(TASK, false), kernel, &(Range){1, NULL, &one, &one});
}

void add_launch_functions(cl_icd_dispatch *table) {
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
}
