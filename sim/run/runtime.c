/* malloc, and the device's side of the CUDA runtime. Its streams and events are only handles. */
#include "sim/run/runtime.h"

enum { SOME_HANDLE = 16 };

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

static uint64_t get_zero(const Thread *thread, const Argument *arguments) {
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

static uint64_t get_kernel_attributes(const Thread *thread, const Argument *arguments) {
    const Function *kernel = kernel_at(thread, arguments[1].value);
    if (!kernel)
        return failure(thread, INVALID_DEVICE_FUNCTION);
    int attributes[KERNEL_ATTRIBUTE_COUNT] = {0};
    describe_kernel(launch_of(thread->frame)->program, kernel, attributes);
    /* cudaFuncAttributes starts with the three sizes, as size_t, and keeps the order of the rest.
     */
    Argument next = arguments[0];
    for (int i = 0; i < KERNEL_ATTRIBUTE_COUNT; i++) {
        size_t size = i < 3 ? 8 : 4;
        give(thread, next, (uint64_t)attributes[i < 4 ? (i + 1) % 4 : i], size);
        next.value += size;
    }
    return 0;
}

static uint64_t get_grid_handle(const Thread *thread, const Argument *arguments) {
    (void)arguments;
    return launch_of(thread->frame)->workspace;
}

static uint64_t get_grid_size(const Thread *thread, const Argument *arguments) {
    const Launch *launch = launch_of(thread->frame);
    give(thread, arguments[0], volume(launch->shape.grid) * launch->block_threads, 4);
    return give(thread, arguments[1], 1, 4);
}

static uint64_t get_grid_rank(const Thread *thread, const Argument *arguments) {
    const Launch *launch = launch_of(thread->frame);
    const Warp *warp = thread->frame->warp;
    const uint32_t *index = warp->block->index;
    uint32_t block =
        (index[2] * launch->shape.grid[1] + index[1]) * launch->shape.grid[0] + index[0];
    give(thread, arguments[0], block * launch->block_threads + warp->index * LANES + thread->lane,
         4);
    return give(thread, arguments[1], 0, 4);
}

/* The top bit of the workspace's second word flips once every block has added its share. */
const char grid_barrier_source[] =
    ".version 8.0\n"
    ".weak .func (.param .b32 result) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {\n"
    "    .reg .pred %p; .reg .b32 %share, %x, %y; .reg .b64 %workspace;\n"
    "    ld.param.b64 %workspace, [handle]; setp.eq.b64 %p, %workspace, 0; @%p trap;\n"
    "    barrier.sync 0;\n"
    "    lop3.b32 %x, %tid.x, %tid.y, %tid.z, 0xFE; setp.ne.b32 %p, %x, 0; @%p bra done;\n"
    "    mul.lo.u32 %x, %nctaid.x, %nctaid.y; mul.lo.u32 %x, %x, %nctaid.z;\n"
    "    sub.u32 %share, 0x80000001, %x;\n"
    "    lop3.b32 %x, %ctaid.x, %ctaid.y, %ctaid.z, 0xFE; setp.ne.b32 %p, %x, 0;\n"
    "    @%p mov.b32 %share, 1;\n"
    "    atom.add.u32 %x, [%workspace+4], %share;\n"
    "again: ld.acquire.gpu.b32 %y, [%workspace+4]; xor.b32 %y, %y, %x;\n"
    "    setp.ge.s32 %p, %y, 0; @%p bra again;\n"
    "done: barrier.sync 0; st.param.b32 [result], 0;\n"
    "}\n"
    ".weak .func cudaCGSynchronizeGrid;\n"
    ".alias cudaCGSynchronizeGrid, cudaCGSynchronize;\n";

static const Builtin system_calls[] = {
    {"vprintf", device_vprintf, false},
    {"__assertfail", device_assert_failed, false},
    {"malloc", allocate, true},
    {"__cuda_syscall_aligned_malloc", allocate_aligned, true},
    {"free", release, true},
    {0},
};

/* Each of these, and of `child_calls`, has "cuda" or "__cudaCDP2" before its name, and may have
 * "_ptsz" after it. */
static const Builtin runtime_calls[] = {
    {"Malloc", runtime_allocate, true},
    {"Free", release, true},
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
    {"GetDevice", get_zero, false},
    {"DeviceGetCacheConfig", get_zero, false},
    {"DeviceGetSharedMemConfig", get_zero, false},
    {"FuncGetAttributes", get_kernel_attributes, false},
    {"CGGetSize", get_grid_size, false},
    {"CGGetRank", get_grid_rank, false},
    {"CGGetIntrinsicHandle", get_grid_handle, false},
    {"GetDeviceCount", get_device_count, false},
    {"RuntimeGetVersion", get_version, false},
    {"DeviceGetAttribute", get_attribute, false},
    {"DeviceGetLimit", get_limit, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", get_occupancy, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", get_occupancy, false},
    {0},
};

static const Builtin *find(const Builtin *table, String name) {
    for (; table->name; table++) {
        String rest = name;
        if (string_consume(&rest, table->name) && (!rest.length || string_is(rest, "_ptsz")))
            return table;
    }
    return NULL;
}

const Builtin *builtin_named(String name) {
    if (!string_consume(&name, "__cudaCDP2") && !string_consume(&name, "cuda"))
        return find(system_calls, name);
    const Builtin *builtin = find(runtime_calls, name);
    return builtin ? builtin : find(child_calls, name);
}
