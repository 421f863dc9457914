/* What kernels launch, copy and fill. It all runs after the kernel has ended, one piece after
 * another, which satisfies every order that streams and events can ask for. */
#include "sim/run/runtime.h"

#include <stdlib.h>

enum { TAIL_LAUNCH_STREAM = 3, PARAMETER_ALIGNMENT = 64 };

/* What cudaGetParameterBufferV2 notes before the buffer. */
typedef struct BufferHeader {
    uint64_t kernel;
    Shape shape;
} BufferHeader;

_Static_assert(sizeof(BufferHeader) <= PARAMETER_ALIGNMENT, "the header fits before the buffer");

const Function *kernel_at(const Thread *thread, uint64_t address) {
    const Symbol *symbol = program_function_at(launch_of(thread->frame)->program, address);
    return symbol && symbol->function && symbol->function->is_kernel ? symbol->function : NULL;
}

static uint64_t new_buffer(const Thread *thread, uint64_t size) {
    uint64_t start = size <= MOST_PARAMETER_BYTES
                         ? heap_allocate(session_of(thread)->runtime_heap,
                                         PARAMETER_ALIGNMENT + size, PARAMETER_ALIGNMENT)
                         : 0;
    if (!start)
        failure(thread, MEMORY_ALLOCATION);
    return start ? start + PARAMETER_ALIGNMENT : 0;
}

static uint64_t get_parameter_buffer(const Thread *thread, const Argument *arguments) {
    return new_buffer(thread, arguments[1].value);
}

/* From the grid, the block and the size of shared memory. */
static Shape shape_from(const Argument *arguments) {
    Shape shape = {.shared_size = arguments[2].words[0]};
    memcpy(shape.grid, arguments[0].words, sizeof shape.grid);
    memcpy(shape.block, arguments[1].words, sizeof shape.block);
    return shape;
}

static uint64_t get_parameter_buffer_v2(const Thread *thread, const Argument *arguments) {
    const Function *kernel = kernel_at(thread, arguments[0].value);
    if (!kernel) {
        failure(thread, INVALID_DEVICE_FUNCTION);
        return 0;
    }
    uint64_t buffer = new_buffer(thread, kernel->parameter_size);
    if (buffer)
        *(BufferHeader *)(buffer - PARAMETER_ALIGNMENT) =
            (BufferHeader){arguments[0].value, shape_from(&arguments[1])};
    return buffer;
}

static uint64_t enqueue(const Thread *thread, ChildLaunch value, const char *parameters,
                        uint64_t stream) {
    size_t size = value.kernel ? value.kernel->parameter_size : 0;
    ChildLaunch *child = malloc(sizeof *child + size);
    if (!child)
        return failure(thread, MEMORY_ALLOCATION);
    *child = value;
    child->is_tail = stream == TAIL_LAUNCH_STREAM;
    if (parameters)
        memcpy(child->parameters, parameters, size);
    Launch *launch = thread->frame->warp->worker->launch;
    pthread_mutex_lock(&launch->lock);
    *(launch->last_child ? &launch->last_child->next : &launch->children) = child;
    launch->last_child = child;
    pthread_mutex_unlock(&launch->lock);
    return 0;
}

static uint64_t launch_child(const Thread *thread, BufferHeader header, uint64_t buffer,
                             uint64_t stream) {
    ChildLaunch child = {.kernel = kernel_at(thread, header.kernel),
                         .shape = {.shared_size = header.shape.shared_size}};
    memcpy(child.shape.grid, header.shape.grid, sizeof child.shape.grid);
    memcpy(child.shape.block, header.shape.block, sizeof child.shape.block);
    uint64_t result;
    if (!child.kernel) {
        result = failure(thread, INVALID_DEVICE_FUNCTION);
    } else if (launch_check(child.kernel, &child.shape) != CUDA_SUCCESS) {
        result = failure(thread, INVALID_CONFIGURATION);
    } else {
        size_t size = child.kernel->parameter_size;
        result = enqueue(
            thread, child,
            size ? locate(thread, SPACE_GLOBAL, buffer, size, 1, ACCESS_READ).bytes : NULL, stream);
    }
    heap_free(session_of(thread)->runtime_heap, buffer - PARAMETER_ALIGNMENT);
    return result;
}

static uint64_t launch_device(const Thread *thread, const Argument *arguments) {
    return launch_child(thread, (BufferHeader){arguments[0].value, shape_from(&arguments[2])},
                        arguments[1].value, arguments[5].value);
}

static uint64_t launch_device_v2(const Thread *thread, const Argument *arguments) {
    uint64_t buffer = arguments[0].value;
    if (!buffer)
        return failure(thread, INVALID_VALUE);
    BufferHeader header;
    memcpy(&header,
           locate(thread, SPACE_GLOBAL, buffer - PARAMETER_ALIGNMENT, sizeof header, 1, ACCESS_READ)
               .bytes,
           sizeof header);
    return launch_child(thread, header, buffer, arguments[1].value);
}

static uint64_t enqueue_box(const Thread *thread, ChildLaunch child, const uint64_t extent[3],
                            uint64_t stream) {
    memcpy(child.extent, extent, sizeof child.extent);
    return extent[0] && extent[1] && extent[2] ? enqueue(thread, child, NULL, stream) : 0;
}

static uint64_t enqueue_copy(const Thread *thread, Pitched to, Pitched from,
                             const uint64_t extent[3], uint64_t stream) {
    return from.start ? enqueue_box(thread, (ChildLaunch){.to = to, .from = from}, extent, stream)
                      : failure(thread, INVALID_VALUE);
}

static uint64_t copy_1d(const Thread *thread, const Argument *arguments) {
    return enqueue_copy(thread, (Pitched){.start = arguments[0].value},
                        (Pitched){.start = arguments[1].value},
                        (uint64_t[]){arguments[2].value, 1, 1}, arguments[4].value);
}

static Pitched rows_at(const Argument *arguments) {
    return (Pitched){.start = arguments[0].value, .pitch = arguments[1].value};
}

static uint64_t copy_2d(const Thread *thread, const Argument *arguments) {
    return enqueue_copy(thread, rows_at(arguments), rows_at(arguments + 2),
                        (uint64_t[]){arguments[4].value, arguments[5].value, 1},
                        arguments[7].value);
}

static uint64_t copy_3d(const Thread *thread, const Argument *arguments) {
    struct {
        struct {
            uint64_t array;
            uint64_t origin[3];
            Pitched memory;
        } sides[2];
        uint64_t extent[3];
    } copy; /* cudaMemcpy3DParms */
    memcpy(&copy,
           locate(thread, SPACE_GENERIC, arguments[0].value, sizeof copy, 8, ACCESS_READ).bytes,
           sizeof copy);
    for (int i = 0; i < 2; i++) {
        const uint64_t *origin = copy.sides[i].origin;
        if (copy.sides[i].array)
            return failure(thread, INVALID_VALUE);
        copy.sides[i].memory.start =
            row_address(&copy.sides[i].memory, origin[1], origin[2]) + origin[0];
    }
    return enqueue_copy(thread, copy.sides[1].memory, copy.sides[0].memory, copy.extent,
                        arguments[1].value);
}

static uint64_t enqueue_fill(const Thread *thread, Pitched to, Argument value,
                             const uint64_t extent[3], uint64_t stream) {
    return enqueue_box(thread, (ChildLaunch){.to = to, .value = (uint8_t)value.value}, extent,
                       stream);
}

static uint64_t fill_1d(const Thread *thread, const Argument *arguments) {
    return enqueue_fill(thread, (Pitched){.start = arguments[0].value}, arguments[1],
                        (uint64_t[]){arguments[2].value, 1, 1}, arguments[3].value);
}

static uint64_t fill_2d(const Thread *thread, const Argument *arguments) {
    return enqueue_fill(thread, rows_at(arguments), arguments[2],
                        (uint64_t[]){arguments[3].value, arguments[4].value, 1},
                        arguments[5].value);
}

static uint64_t fill_3d(const Thread *thread, const Argument *arguments) {
    return enqueue_fill(thread, arguments[0].pitched, arguments[1], arguments[2].extent,
                        arguments[3].value);
}

const Builtin child_calls[] = {
    {"GetParameterBuffer", get_parameter_buffer, true},
    {"GetParameterBufferV2", get_parameter_buffer_v2, true},
    {"LaunchDevice", launch_device, true},
    {"LaunchDeviceV2", launch_device_v2, true},
    {"MemcpyAsync", copy_1d, false},
    {"Memcpy2DAsync", copy_2d, false},
    {"Memcpy3DAsync", copy_3d, false},
    {"MemsetAsync", fill_1d, false},
    {"Memset2DAsync", fill_2d, false},
    {"Memset3DAsync", fill_3d, false},
    {0},
};
