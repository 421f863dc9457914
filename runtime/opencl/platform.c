/* What the loader looks for, and the platforms that it is given. */
#include "opencl/platform.h"

#include "opencl/language.h"
#include "toolkit/device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

cl_icd_dispatch dispatch_table;
Driver driver;

static struct _cl_platform_id *platforms;
static cl_uint platform_count;

cl_platform_id known_platform(cl_platform_id platform) {
    for (cl_uint i = 0; i < platform_count; i++)
        if (!platform || platform == &platforms[i])
            return &platforms[i];
    return NULL;
}

cl_int check_device(cl_device_id device) {
    for (cl_uint i = 0; i < platform_count; i++)
        if (device == &platforms[i].device)
            return CL_SUCCESS;
    return CL_INVALID_DEVICE;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size) {
    REQUIRE(known_platform(platform), INVALID_PLATFORM);
    Reply reply = {room, value, size};
    char extensions[MOST_NAMES * CL_NAME_VERSION_MAX_NAME_SIZE];
    snprintf(extensions, sizeof extensions, "cl_khr_icd %s", OPENCL_EXTENSIONS);
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return give_text(reply, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return give_text(reply, PLATFORM_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
        return GIVE(reply, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return give_text(reply, "llptx");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return give_text(reply, "LLPTX");
    case CL_PLATFORM_EXTENSIONS:
        return give_text(reply, extensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return give_versioned_names(reply, extensions, CL_MAKE_VERSION(1, 0, 0));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return GIVE(reply, cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

static void *get_platform_function(cl_platform_id platform, const char *name) {
    return platform && known_platform(platform) ? clGetExtensionFunctionAddress(name) : NULL;
}

/* The compiler is another process, so there is nothing to unload. */
static cl_int unload_compiler(void) {
    return CL_SUCCESS;
}

static cl_int unload_platform_compiler(cl_platform_id platform) {
    return platform && known_platform(platform) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

static void fill_table(cl_icd_dispatch *table) {
    table->clGetPlatformIDs = clIcdGetPlatformIDsKHR;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
    table->clGetExtensionFunctionAddressForPlatform = get_platform_function;
    table->clUnloadCompiler = unload_compiler;
    table->clUnloadPlatformCompiler = unload_platform_compiler;
    add_buffer_functions(table);
    add_build_functions(table);
    add_context_functions(table);
    add_device_functions(table);
    add_event_functions(table);
    add_image_functions(table);
    add_kernel_functions(table);
    add_launch_functions(table);
    add_map_functions(table);
    add_program_functions(table);
    add_queue_functions(table);
    add_sampler_functions(table);
    add_transfer_functions(table);
    add_unsupported_functions(table);
}

/* NVIDIA's driver or the simulator, as the command would choose. */
static bool load_driver(Arena *arena, Device *device) {
    DeviceChoice choice;
    if (!device_choice(&choice))
        return false;
    return (choice != DEVICE_SIMULATOR && !device_load(arena, false, device)) ||
           (choice != DEVICE_GPU && !device_load(arena, true, device));
}

static void find_devices(Arena *arena) {
    Device device = {0};
    if (!load_driver(arena, &device))
        return;
#define FIND_FUNCTION(name, parameters)                                                            \
    driver.name = (__typeof__(name) *)dlsym(device.library, #name);
    CUDA_FUNCTIONS(FIND_FUNCTION)
#undef FIND_FUNCTION
    int count = device_count(&device);
    platforms = calloc((size_t)count, sizeof *platforms);
    for (; platforms && platform_count < (cl_uint)count; platform_count++) {
        cl_platform_id platform = &platforms[platform_count];
        device_select(&device, (int)platform_count);
        *platform =
            (struct _cl_platform_id){&dispatch_table, {&dispatch_table, platform, device.handle}};
    }
}

static void start(void) {
    static jmp_buf escape;
    static Arena arena = {.escape = &escape};
    fill_table(&dispatch_table);
    if (!setjmp(escape))
        find_devices(&arena);
    arena_free(&arena);
}

// NOLINTBEGIN(readability-identifier-naming): the names are Khronos's.

EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *list,
                                     cl_uint *num_platforms) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    REQUIRE(list ? num_entries > 0 : num_platforms != NULL, INVALID_VALUE);
    pthread_once(&once, start);
    for (cl_uint i = 0; list && i < min_u32(num_entries, platform_count); i++)
        list[i] = &platforms[i];
    if (num_platforms)
        *num_platforms = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORT void *clGetExtensionFunctionAddress(const char *func_name) {
    if (func_name && strcmp(func_name, "clGetPlatformInfo") == 0)
        return (void *)get_platform_info;
    return func_name && strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0
               ? (void *)clIcdGetPlatformIDsKHR
               : NULL;
}

// NOLINTEND(readability-identifier-naming)
