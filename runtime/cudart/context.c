/* Loads the driver, and gives each thread a device and that device's primary context. */
#include "cudart/runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum { DEVICE_LIMIT = 64 };

Driver driver;

static cudaError_t driver_error;
static int device_count;

static pthread_mutex_t primaries_lock = PTHREAD_MUTEX_INITIALIZER;
static CUcontext primaries[DEVICE_LIMIT]; /* by device; null until retained */
static atomic_uint reset_count;

static _Thread_local struct {
    int device;
    CUcontext context;    /* the primary context that we made current */
    unsigned reset_count; /* as it was then */
} binding;

static cudaError_t load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return cudaErrorInsufficientDriver;
#define FIND_FUNCTION(name, parameters) driver.name = (__typeof__(name) *)dlsym(library, #name);
    CUDA_FUNCTIONS(FIND_FUNCTION)
    CUDA_GRAPH_FUNCTIONS(FIND_FUNCTION)
#undef FIND_FUNCTION
    /* Device code is loaded as libraries, which came with CUDA 12. */
    if (!driver.cuLibraryLoadData)
        return cudaErrorInsufficientDriver;
    TRY((cudaError_t)driver.cuInit(0));
    TRY((cudaError_t)driver.cuDeviceGetCount(&device_count));
    if (device_count > DEVICE_LIMIT)
        device_count = DEVICE_LIMIT;
    return device_count ? cudaSuccess : cudaErrorNoDevice;
}

static void load_driver_once(void) {
    driver_error = load_driver();
}

cudaError_t open_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver_once);
    return driver_error;
}

cudaError_t check_device(int device) {
    cudaError_t error = open_driver();
    if (error)
        return fail(error);
    return device >= 0 && device < device_count ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

static cudaError_t retain_primary(int device, CUcontext *context) {
    CUresult result = CUDA_SUCCESS;
    pthread_mutex_lock(&primaries_lock);
    if (!primaries[device])
        result = driver.cuDevicePrimaryCtxRetain(&primaries[device], device);
    *context = primaries[device];
    pthread_mutex_unlock(&primaries_lock);
    return record(result);
}

/* When the last plug-in that uses this library is unloaded, its device memory goes with it, unless
 * something else holds the context. */
__attribute__((destructor)) static void release_primaries(void) {
    pthread_mutex_lock(&primaries_lock);
    for (int device = 0; device < device_count; device++) {
        if (primaries[device])
            driver.cuDevicePrimaryCtxRelease_v2(device);
        primaries[device] = NULL;
    }
    pthread_mutex_unlock(&primaries_lock);
}

/* A thread keeps its context through that release, and so a copy that is loaded later finds it. */
static bool was_left_behind(void) {
    int device;
    return !binding.context && driver.cuCtxGetDevice(&device) == CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

EXPORT cudaError_t cudaSetDevice(int device) {
    TRY(check_device(device));
    binding.device = device;
    binding.reset_count = reset_count;
    TRY(retain_primary(device, &binding.context));
    return record(driver.cuCtxSetCurrent(binding.context));
}

cudaError_t enter(void) {
    TRY(check_device(binding.device));
    CUcontext current;
    TRY(record(driver.cuCtxGetCurrent(&current)));
    bool may_be_reset = current == binding.context && binding.reset_count != reset_count;
    return !current || may_be_reset || was_left_behind() ? cudaSetDevice(binding.device)
                                                         : cudaSuccess;
}

EXPORT cudaError_t cudaGetDevice(int *device) {
    return DRIVER(cuCtxGetDevice, device);
}

EXPORT cudaError_t cudaGetDeviceCount(int *count) {
    TRY(require(count));
    cudaError_t error = check_device(0);
    *count = device_count;
    return error;
}

EXPORT cudaError_t cudaDeviceReset(void) {
    int device;
    TRY(cudaGetDevice(&device));
    pthread_mutex_lock(&primaries_lock);
    CUresult result = driver.cuDevicePrimaryCtxReset_v2(device);
    if (primaries[device])
        driver.cuDevicePrimaryCtxRelease_v2(device);
    primaries[device] = NULL;
    reset_count++;
    pthread_mutex_unlock(&primaries_lock);
    return record(result);
}

/* Host memory can always be mapped, so that flag is not the driver's concern. */
static cudaError_t set_flags(int device, unsigned flags) {
    return DRIVER(cuDevicePrimaryCtxSetFlags_v2, device, flags & ~(unsigned)cudaDeviceMapHost);
}

EXPORT cudaError_t cudaSetDeviceFlags(unsigned flags) {
    int device;
    TRY(cudaGetDevice(&device));
    return set_flags(device, flags);
}

EXPORT cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    TRY(DRIVER(cuCtxGetFlags, flags));
    *flags |= cudaDeviceMapHost;
    return cudaSuccess;
}

EXPORT cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    TRY(check_device(device));
    if (flags & cudaInitDeviceFlagsAreValid)
        TRY(set_flags(device, device_flags));
    CUcontext context;
    return retain_primary(device, &context);
}

EXPORT cudaError_t cudaSetValidDevices(const int *devices, int count) {
    TRY(require(count == 0 || (count > 0 && devices)));
    for (int i = 0; i < count; i++)
        TRY(check_device(devices[i]));
    if (count > 0 && !binding.context)
        binding.device = devices[0];
    return cudaSuccess;
}

EXPORT cudaError_t cudaRuntimeGetVersion(int *version) {
    TRY(require(version));
    *version = RUNTIME_VERSION;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDriverGetVersion(int *version) {
    TRY(require(version));
    *version = 0;
    open_driver();
    return driver.cuDriverGetVersion ? record(driver.cuDriverGetVersion(version)) : cudaSuccess;
}
