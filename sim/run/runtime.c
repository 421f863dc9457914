/* malloc, and the device's side of the CUDA runtime. What a kernel launches runs after the kernel
 * has ended, one launch after another, which satisfies every order that streams and events can ask
 * for; so those are only handles. */
#include "sim/run/runtime.h"

#include "sim/isa/opcodes.h"

#include <stdlib.h>

/* Of the runtime's error codes. */
enum {
    INVALID_VALUE = 1,
    MEMORY_ALLOCATION = 2,
    INVALID_CONFIGURATION = 9,
    INVALID_DEVICE_FUNCTION = 98
};
enum { TAIL_LAUNCH_STREAM = 3, SOME_HANDLE = 16, PARAMETER_ALIGNMENT = 64 };

/* What cudaGetParameterBufferV2 notes before the buffer. */
typedef struct BufferHeader {
    uint64_t kernel;
    Shape shape;
} BufferHeader;

_Static_assert(sizeof(BufferHeader) <= PARAMETER_ALIGNMENT, "the header fits before the buffer");

static Session *session_of(const Thread *thread) {
    return launch_of(thread->frame)->session;
}

static uint64_t failure(const Thread *thread, uint16_t error) {
    return thread->frame->warp->last_errors[thread->lane] = error;
}

static uint64_t give(const Thread *thread, Argument pointer, uint64_t value, size_t size) {
    write_memory(thread, SPACE_GENERIC, pointer.value, &value, size);
    return 0;
}

static uint64_t allocate(const Thread *thread, const Argument *arguments) {
    return heap_allocate(session_of(thread)->heap, arguments[0].value, 0);
}

static uint64_t allocate_aligned(const Thread *thread, const Argument *arguments) {
    return heap_allocate(session_of(thread)->heap, arguments[0].value, arguments[1].value);
}

static uint64_t release(const Thread *thread, const Argument *arguments) {
    Heap *heap = session_of(thread)->heap;
    uint64_t address = arguments[0].value;
    if (address && !heap_free(heap, address))
        fault(thread, CUDA_ERROR_LAUNCH_FAILED, "free of 0x%llx, which %s",
              (unsigned long long)address,
              heap_was_freed(heap, address) ? "has been freed already"
                                            : "did not come from malloc");
    return 0;
}

static uint64_t runtime_allocate(const Thread *thread, const Argument *arguments) {
    uint64_t address = allocate(thread, &arguments[1]);
    give(thread, arguments[0], address, 8);
    return address ? 0 : failure(thread, MEMORY_ALLOCATION);
}

static const Function *kernel_at(const Thread *thread, uint64_t address) {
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

static uint64_t copy_later(const Thread *thread, const Argument *arguments) {
    ChildLaunch child = {.destination = arguments[0].value,
                         .source = arguments[1].value,
                         .size = arguments[2].value};
    if (!child.source)
        return failure(thread, INVALID_VALUE);
    return child.size ? enqueue(thread, child, NULL, arguments[4].value) : 0;
}

static uint64_t fill_later(const Thread *thread, const Argument *arguments) {
    ChildLaunch child = {.destination = arguments[0].value,
                         .value = (uint8_t)arguments[1].value,
                         .size = arguments[2].value};
    return child.size ? enqueue(thread, child, NULL, arguments[3].value) : 0;
}

static uint64_t peek_at_last_error(const Thread *thread, const Argument *arguments) {
    (void)arguments;
    return thread->frame->warp->last_errors[thread->lane];
}

static uint64_t get_last_error(const Thread *thread, const Argument *arguments) {
    uint64_t error = peek_at_last_error(thread, arguments);
    failure(thread, 0);
    return error;
}

static uint64_t get_error_name(const Thread *thread, const Argument *arguments) {
    static const char *const names[] = {
        [0] = "cudaSuccess",
        [INVALID_VALUE] = "cudaErrorInvalidValue",
        [MEMORY_ALLOCATION] = "cudaErrorMemoryAllocation",
        [INVALID_CONFIGURATION] = "cudaErrorInvalidConfiguration",
        [INVALID_DEVICE_FUNCTION] = "cudaErrorInvalidDeviceFunction",
    };
    uint32_t error = arguments[0].words[0];
    const char *name =
        error < COUNT_OF(names) && names[error] ? names[error] : "unrecognized error code";
    uint64_t copy = heap_allocate(session_of(thread)->runtime_heap, strlen(name) + 1, 0);
    if (copy)
        memcpy((void *)copy, name, strlen(name) + 1);
    return copy;
}

static uint64_t succeed(const Thread *thread, const Argument *arguments) {
    (void)thread;
    (void)arguments;
    return 0;
}

static uint64_t create_handle(const Thread *thread, const Argument *arguments) {
    return give(thread, arguments[0], SOME_HANDLE, 8);
}

static uint64_t get_device(const Thread *thread, const Argument *arguments) {
    return give(thread, arguments[0], 0, 4);
}

static uint64_t get_device_count(const Thread *thread, const Argument *arguments) {
    return give(thread, arguments[0], 1, 4);
}

static uint64_t get_version(const Thread *thread, const Argument *arguments) {
    return give(thread, arguments[0], DRIVER_VERSION, 4);
}

static uint64_t get_attribute(const Thread *thread, const Argument *arguments) {
    int value = device_attribute((int)arguments[1].words[0]);
    return value < 0 ? failure(thread, INVALID_VALUE)
                     : give(thread, arguments[0], (uint64_t)value, 4);
}

static uint64_t get_limit(const Thread *thread, const Argument *arguments) {
    const Session *session = session_of(thread);
    uint32_t limit = arguments[1].words[0];
    return limit < COUNT_OF(session->limits) ? give(thread, arguments[0], session->limits[limit], 8)
                                             : failure(thread, INVALID_VALUE);
}

static uint64_t get_occupancy(const Thread *thread, const Argument *arguments) {
    const Function *kernel = kernel_at(thread, arguments[1].value);
    if (!kernel)
        return failure(thread, INVALID_DEVICE_FUNCTION);
    return give(thread, arguments[0],
                resident_blocks(kernel, arguments[2].words[0], arguments[3].value), 4);
}

static const Builtin system_calls[] = {
    {"vprintf", device_vprintf, false},
    {"__assertfail", device_assert_failed, false},
    {"malloc", allocate, true},
    {"__cuda_syscall_aligned_malloc", allocate_aligned, true},
    {"free", release, true},
};

/* Each has "cuda" or "__cudaCDP2" before its name, and may have "_ptsz" after it. */
static const Builtin runtime_calls[] = {
    {"GetParameterBuffer", get_parameter_buffer, true},
    {"GetParameterBufferV2", get_parameter_buffer_v2, true},
    {"LaunchDevice", launch_device, true},
    {"LaunchDeviceV2", launch_device_v2, true},
    {"Malloc", runtime_allocate, true},
    {"Free", release, true},
    {"MemcpyAsync", copy_later, false},
    {"MemsetAsync", fill_later, false},
    {"GetLastError", get_last_error, false},
    {"PeekAtLastError", peek_at_last_error, false},
    {"GetErrorName", get_error_name, true},
    {"GetErrorString", get_error_name, true},
    {"StreamCreateWithFlags", create_handle, false},
    {"StreamWaitEvent", succeed, false},
    {"StreamDestroy", succeed, false},
    {"EventCreateWithFlags", create_handle, false},
    {"EventRecord", succeed, false},
    {"EventRecordWithFlags", succeed, false},
    {"EventDestroy", succeed, false},
    {"GetDevice", get_device, false},
    {"GetDeviceCount", get_device_count, false},
    {"RuntimeGetVersion", get_version, false},
    {"DeviceGetAttribute", get_attribute, false},
    {"DeviceGetLimit", get_limit, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", get_occupancy, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", get_occupancy, false},
};

const Builtin *builtin_named(String name) {
    for (size_t i = 0; i < COUNT_OF(system_calls); i++)
        if (string_is(name, system_calls[i].name))
            return &system_calls[i];
    if (!string_consume(&name, "__cudaCDP2") && !string_consume(&name, "cuda"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(runtime_calls); i++) {
        String rest = name;
        if (string_consume(&rest, runtime_calls[i].name) &&
            (!rest.length || string_is(rest, "_ptsz")))
            return &runtime_calls[i];
    }
    return NULL;
}

bool builtin_uses_heap(const Builtin *builtin) {
    return builtin->uses_heap;
}
