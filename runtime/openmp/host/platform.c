#include "platform.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

Platform cuda;
atomic_bool has_device_code;

/* The place of a variable's value among `choices`, of which the first is the default. */
static unsigned read_choice(const char *name, const char *const choices[3]) {
    const char *value = getenv(name);
    for (unsigned i = 0; i < 3; i++)
        if (!value || !*value || strcasecmp(value, choices[i]) == 0)
            return i;
    stop(NULL, "%s is '%s'; it takes %s or %s", name, value, choices[1], choices[2]);
}

static size_t read_size(const char *name) {
    const char *value = getenv(name);
    if (!value)
        return 0;
    if (value[strspn(value, "0123456789")])
        stop(NULL, "%s is '%s'; it takes a number of bytes", name, value);
    return strtoull(value, NULL, 10);
}

/* The simulator lies beside this library. */
static void *open_driver(bool is_simulator) {
    Dl_info own;
    if (!is_simulator || !dladdr(&cuda, &own))
        return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    char path[PATH_MAX];
    const char *slash = strrchr(own.dli_fname, '/');
    snprintf(path, sizeof path, "%.*ssim/libcuda.so.1",
             slash ? (int)(slash + 1 - own.dli_fname) : 0, own.dli_fname);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Returns null, or why there is no device. */
static const char *start_driver(bool is_simulator) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define PLATFORM_ROW(name) {#name, offsetof(Platform, name)},
        PLATFORM_FUNCTIONS(PLATFORM_ROW)
#undef PLATFORM_ROW
    };
    void *library = open_driver(is_simulator);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return dlerror();
        memcpy((char *)&cuda + functions[i].offset, (const void *)&function, sizeof function);
    }
    CUresult result = cuda.cuInit(0);
    if (!result)
        result = cuda.cuDeviceGetCount(&cuda.device_count);
    return result ? error_text(result) : cuda.device_count ? NULL : "the driver has no GPU";
}

static void start_platform(void) {
    enum { MANDATORY = 1, DISABLED };
    enum { GPU = 1, SIMULATOR };
    unsigned policy =
        read_choice("OMP_TARGET_OFFLOAD", (const char *[]){"default", "mandatory", "disabled"});
    unsigned device = read_choice("LLPTX_DEVICE", (const char *[]){"", "gpu", "sim"});
    cuda.is_mandatory = policy == MANDATORY || (policy != DISABLED && device);
    cuda.traces = read_choice("LLPTX_OPENMP_TRACE", (const char *[]){"", "1", "0"}) == 1;
    cuda.heap_size = read_size("LIBOMPTARGET_HEAP_SIZE");
    cuda.stack_size = read_size("LIBOMPTARGET_STACK_SIZE");
    const char *why =
        policy == DISABLED ? "OMP_TARGET_OFFLOAD is 'disabled'" : start_driver(device == SIMULATOR);
    snprintf(cuda.why_no_device, sizeof cuda.why_no_device, "%s", why ? why : "");
}

int device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_device_code)
        return 0;
    pthread_once(&once, start_platform);
    return cuda.device_count;
}

const char *error_text(CUresult result) {
    const char *text = NULL;
    return cuda.cuGetErrorString(result, &text) ? "an unknown error" : text;
}

void check(const Location *location, CUresult result, const char *action) {
    if (result)
        stop(location, "cannot %s: %s", action, error_text(result));
}
