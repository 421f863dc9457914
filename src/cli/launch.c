#include "cli/launch.h"

#include "cli/command_line.h"

#include <inttypes.h>
#include <stdio.h>

enum { LOG_SIZE = 16 << 10 };

typedef struct Launcher {
    Arena *arena;
    const Device *device;
    const Launch *launch;
    const char *name; /* the kernel's */
    CUfunction function;
} Launcher;

static void check(const Launcher *launcher, CUresult error, const char *what) {
    if (error)
        die(EXIT_FAULT, "%s '%s': %s", what, launcher->name,
            device_error(launcher->arena, launcher->device, error));
}

static void load_kernel(Launcher *launcher) {
    const Device *device = launcher->device;
    char *log = ALLOCATE(launcher->arena, char, LOG_SIZE + 1);
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(uintptr_t)LOG_SIZE};
    CUmodule module;
    CUresult error = device->cuModuleLoadDataEx(&module, launcher->launch->ptx, COUNT_OF(options),
                                                options, values);
    if (error && *log)
        fprintf(stderr, "%s%s", log, log[strlen(log) - 1] == '\n' ? "" : "\n");
    check(launcher, error, "the driver refused the PTX of");
    check(launcher, device->cuModuleGetFunction(&launcher->function, module, launcher->name),
          "cannot load");
}

static unsigned kernel_attribute(const Launcher *launcher, CUfunction_attribute attribute) {
    int value;
    check(launcher, launcher->device->cuFuncGetAttribute(&value, attribute, launcher->function),
          "cannot query");
    return (unsigned)value;
}

/* `limit_of_x` is the first of three attributes, one for each axis. */
static void check_axes(const Device *device, const char *option, const unsigned sizes[3],
                       CUdevice_attribute limit_of_x) {
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned limit = device_attribute(device, limit_of_x + axis);
        if (sizes[axis] > limit)
            die(EXIT_USAGE, "%s asks for %u in %c, and the device allows %u", option, sizes[axis],
                "xyz"[axis], limit);
    }
}

/* The driver would answer each of these with a bare "invalid argument". */
static void check_limits(const Launcher *launcher) {
    const Device *device = launcher->device;
    const Launch *launch = launcher->launch;
    check_axes(device, "--grid", launch->grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    check_axes(device, "--block", launch->block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
    unsigned limit = kernel_attribute(launcher, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (threads > limit)
        die(EXIT_USAGE, "--block asks for %" PRIu64 " threads, and '%s' allows %u", threads,
            launcher->name, limit);
    limit = device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
            kernel_attribute(launcher, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    if (launch->shared_size > limit)
        die(EXIT_USAGE, "--shared asks for %u bytes, and '%s' has room for %u", launch->shared_size,
            launcher->name, limit);
}

/* The device allocates first, so that a size which it refuses never takes the host's memory. */
static void upload(const Launcher *launcher, const Argument *argument) {
    size_t size = buffer_size(&argument->buffer);
    CUdeviceptr address;
    check(launcher, launcher->device->cuMemAlloc_v2(&address, size),
          arena_format(launcher->arena, "cannot allocate %zu bytes for", size));
    memcpy(argument->value, &address, sizeof address);
    ArenaMark mark = arena_mark(launcher->arena);
    char *bytes = arena_allocate(launcher->arena, size);
    fill_buffer(&argument->buffer, bytes);
    check(launcher, launcher->device->cuMemcpyHtoD_v2(address, bytes, size),
          "cannot copy a buffer to");
    arena_rewind(launcher->arena, mark);
}

static void download(const Launcher *launcher, const Argument *argument) {
    size_t size = buffer_size(&argument->buffer);
    CUdeviceptr address;
    memcpy(&address, argument->value, sizeof address);
    ArenaMark mark = arena_mark(launcher->arena);
    char *bytes = arena_allocate(launcher->arena, size);
    check(launcher, launcher->device->cuMemcpyDtoH_v2(bytes, address, size),
          "cannot copy a buffer from");
    deliver_buffer(launcher->arena, &argument->buffer, bytes);
    arena_rewind(launcher->arena, mark);
}

static void run_to_end(const Launcher *launcher, void **values) {
    const Device *device = launcher->device;
    const Launch *launch = launcher->launch;
    if (launch->shared_size)
        check(launcher,
              device->cuFuncSetAttribute(launcher->function,
                                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         (int)launch->shared_size),
              "cannot reserve shared memory for");
    CUresult refusal = device->cuLaunchKernel(
        launcher->function, launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0],
        launch->block[1], launch->block[2], launch->shared_size, NULL, values, NULL);
    CUresult fault = device->cuCtxSynchronize();
    fflush(stdout); /* what the kernel printed comes before its results */
    check(launcher, fault, "fault in kernel");
    check(launcher, refusal, "cannot launch");
}

void launch_kernel(Arena *arena, const Device *device, const Launch *launch) {
    const char *name = arena_format(arena, "%.*s", STRING_ARGUMENTS(launch->kernel->name));
    Launcher launcher = {.arena = arena, .device = device, .launch = launch, .name = name};
    load_kernel(&launcher);
    check_limits(&launcher);
    uint32_t count = launch->kernel->parameters.count;
    void **values = ALLOCATE(arena, void *, count);
    for (uint32_t i = 0; i < count; i++) {
        if (launch->arguments[i].is_buffer)
            upload(&launcher, &launch->arguments[i]);
        values[i] = launch->arguments[i].value;
    }
    run_to_end(&launcher, values);
    for (uint32_t i = 0; i < count; i++)
        if (launch->arguments[i].buffer.is_result)
            download(&launcher, &launch->arguments[i]);
}
