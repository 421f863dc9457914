#include "platform.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

Platform cuda;
atomic_bool has_device_code;

/* The standard lets a value have white space around it. Empty if the variable is not set. */
static String read_variable(const char *name) {
    const char *text = getenv(name);
    if (!text)
        text = "";
    while (isspace((unsigned char)*text))
        text++;
    String value = string_of(text);
    while (value.length && isspace((unsigned char)text[value.length - 1]))
        value.length--;
    return value;
}

/* The place of a variable's value among `choices`, of which the first is the default. */
static unsigned read_choice(const char *name, const char *const choices[3]) {
    String value = read_variable(name);
    if (!value.length)
        return 0;
    for (unsigned i = 0; i < 3; i++)
        if (strlen(choices[i]) == value.length &&
            strncasecmp(value.data, choices[i], value.length) == 0)
            return i;
    stop(NULL, "%s is '%s'; it takes %s or %s", name, getenv(name), choices[1], choices[2]);
}

/* Zero if the variable is not set. */
static size_t read_number(const char *name, const char *what) {
    String value = read_variable(name);
    if (strspn(value.data, "0123456789") != value.length)
        stop(NULL, "%s is '%s'; it takes %s", name, getenv(name), what);
    return strtoull(value.data, NULL, 10);
}

int read_device_limit(const char *name, int device) {
    char own[64];
    char shared[64];
    snprintf(own, sizeof own, "%s_DEV_%d", name, device);
    snprintf(shared, sizeof shared, "%s_DEV", name);
    size_t limit = read_number(getenv(own) ? own : shared, "a positive number");
    return limit < INT_MAX ? (int)limit : INT_MAX;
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
    cuda.heap_size = read_number("LIBOMPTARGET_HEAP_SIZE", "a number of bytes");
    cuda.stack_size = read_number("LIBOMPTARGET_STACK_SIZE", "a number of bytes");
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
