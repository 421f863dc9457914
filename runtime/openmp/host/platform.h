/* The driver and the settings, which are found once and never change. */
#ifndef OPENMP_HOST_PLATFORM_H
#define OPENMP_HOST_PLATFORM_H

#include "messages.h"
#include "toolkit/cuda_api.h"

#include <stdatomic.h>

#define PLATFORM_FUNCTIONS(X)                                                                      \
    X(cuCtxPopCurrent_v2)                                                                          \
    X(cuCtxPushCurrent_v2)                                                                         \
    X(cuCtxSetLimit)                                                                               \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetCount)                                                                            \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuFuncGetAttribute)                                                                          \
    X(cuGetErrorString)                                                                            \
    X(cuInit)                                                                                      \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAlloc_v2)                                                                               \
    X(cuMemAllocManaged)                                                                           \
    X(cuMemFree_v2)                                                                                \
    X(cuMemGetInfo_v2)                                                                             \
    X(cuMemHostRegister_v2)                                                                        \
    X(cuMemHostUnregister)                                                                         \
    X(cuMemcpyAsync)                                                                               \
    X(cuMemcpyDtoHAsync_v2)                                                                        \
    X(cuMemcpyHtoDAsync_v2)                                                                        \
    X(cuMemsetD8Async)                                                                             \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal_v2)                                                                        \
    X(cuModuleUnload)                                                                              \
    X(cuModuleLoadDataEx)                                                                          \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy_v2)                                                                          \
    X(cuStreamSynchronize)

typedef struct Platform {
#define PLATFORM_POINTER(name) __typeof__(name) *name;
    PLATFORM_FUNCTIONS(PLATFORM_POINTER)
#undef PLATFORM_POINTER
    int device_count;
    char why_no_device[256];
    bool is_mandatory;
    bool traces;
    size_t heap_size; /* zero if none is asked for, and likewise below */
    size_t stack_size;
} Platform;

/* Valid once device_count has been called. */
extern Platform cuda;

/* A program without any, as for -foffload=disable, sees no device. */
extern atomic_bool has_device_code;

/* It is also the number of the host. */
int device_count(void);

/* The value of NAME_DEV_n for a device, or else of NAME_DEV, or else zero. */
int read_device_limit(const char *name, int device);

/* Ends the program if a driver's call failed. `action` completes "cannot ...". */
void check(const Location *location, CUresult result, const char *action);
const char *error_text(CUresult result);

#endif
