#include "toolkit/device.h"

#include "support/text.h"
#include "toolkit/locations.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
#define DEVICE_ROW(name) {#name, offsetof(Device, name)},
    DEVICE_FUNCTIONS(DEVICE_ROW)
#undef DEVICE_ROW
};

bool device_choice(DeviceChoice *choice) {
    const char *name = getenv("LLPTX_DEVICE");
    if (!name || !*name)
        *choice = DEVICE_ANY;
    else if (strcmp(name, "gpu") == 0)
        *choice = DEVICE_GPU;
    else if (strcmp(name, "sim") == 0)
        *choice = DEVICE_SIMULATOR;
    else
        return false;
    return true;
}

/* The kernel gives a signal to any thread that does not block it. So the driver's threads, which
 * inherit the mask, must block those that a build waits for. Returns the mask as it was. */
static sigset_t block_awaited_signals(void) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked;
    sigset_t mask;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&blocked, awaited[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &mask);
    return mask;
}

/* The library stays loaded even on failure: a driver may have started threads. */
static const char *start_driver(Arena *arena, bool is_simulator, Device *device) {
    if (is_simulator && !find_simulator_folder(arena))
        return SIMULATOR_IS_MISSING;
    const char *path = is_simulator ? own_path(arena, "/sim/libcuda.so.1") : "libcuda.so.1";
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return arena_format(arena, "%s", dlerror());
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *function = dlsym(library, FUNCTIONS[i].name);
        if (!function)
            return arena_format(arena, "%s lacks %s", path, FUNCTIONS[i].name);
        memcpy((char *)device + FUNCTIONS[i].offset, (const void *)&function, sizeof function);
    }
    device->library = library;
    CUresult error = device->cuInit(0);
    if (!error)
        error = device->cuDeviceGet(&device->handle, 0);
    return error ? device_error(arena, device, error) : NULL;
}

const char *device_load(Arena *arena, bool is_simulator, Device *device) {
    sigset_t mask = block_awaited_signals();
    const char *why_not = start_driver(arena, is_simulator, device);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return why_not;
}

int device_count(const Device *device) {
    int count = 0;
    device->cuDeviceGetCount(&count);
    return count;
}

void device_select(Device *device, int ordinal) {
    device->cuDeviceGet(&device->handle, ordinal);
}

const char *device_name(Arena *arena, const Device *device) {
    char name[256] = "";
    device->cuDeviceGetName(name, sizeof name - 1, device->handle);
    return arena_format(arena, "%s", name);
}

unsigned device_capability(const Device *device) {
    return 10 * device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

static const char *open_driver(Arena *arena, bool is_simulator, Device *device) {
    const char *why = device_load(arena, is_simulator, device);
    if (why)
        return why;
    sigset_t mask = block_awaited_signals();
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes a message for null */
    CUresult error = device->cuCtxCreate_v2(&device->context, 0, device->handle);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error ? device_error(arena, device, error) : NULL;
}

const char *device_open(Arena *arena, DeviceChoice choice, Device *device) {
    *device = (Device){0};
    if (choice != DEVICE_SIMULATOR) {
        const char *why = open_driver(arena, false, device);
        if (!why)
            return NULL;
        if (choice == DEVICE_GPU)
            return arena_format(arena, "LLPTX_DEVICE asks for a GPU, and none is usable: %s", why);
        device->why_no_gpu = why;
    }
    return open_driver(arena, true, device);
}

void device_close(const Device *device) {
    device->cuCtxDestroy_v2(device->context);
}

unsigned device_attribute(const Device *device, CUdevice_attribute attribute) {
    int value = 0;
    device->cuDeviceGetAttribute(&value, attribute, device->handle);
    return (unsigned)value;
}

const char *device_error(Arena *arena, const Device *device, CUresult error) {
    const char *name;
    const char *text;
    if (device->cuGetErrorName(error, &name) || device->cuGetErrorString(error, &text))
        return arena_format(arena, "CUDA error %d", (int)error);
    return arena_format(arena, "%s (%s)", text, name);
}
