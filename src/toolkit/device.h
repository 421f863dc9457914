/* Opens the device that kernels run on: a GPU or the simulator, both through a libcuda.so.1 that is
 * loaded at run time. */
#ifndef TOOLKIT_DEVICE_H
#define TOOLKIT_DEVICE_H

#include "support/arena.h"
#include "toolkit/cuda_api.h"

#define DEVICE_FUNCTIONS(X)                                                                        \
    X(cuCtxCreate_v2)                                                                              \
    X(cuCtxDestroy_v2)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceTotalMem_v2)                                                                         \
    X(cuDriverGetVersion)                                                                          \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuInit)                                                                                      \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAlloc_v2)                                                                               \
    X(cuMemcpyDtoH_v2)                                                                             \
    X(cuMemcpyHtoD_v2)                                                                             \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleLoadDataEx)

typedef struct Device {
#define DEVICE_POINTER(name) __typeof__(name) *name;
    DEVICE_FUNCTIONS(DEVICE_POINTER)
#undef DEVICE_POINTER
    void *library; /* as dlopen gave it */
    CUdevice handle;
    CUcontext context;
    const char *why_no_gpu; /* set if the simulator stands in without having been asked for */
} Device;

typedef enum DeviceChoice { DEVICE_ANY, DEVICE_GPU, DEVICE_SIMULATOR } DeviceChoice;

/* Reads LLPTX_DEVICE. False if it holds neither "gpu" nor "sim" nor nothing. */
bool device_choice(DeviceChoice *choice);

/* Loads and starts NVIDIA's driver, or the simulator. Returns null, or why it could not. */
const char *device_load(Arena *arena, bool is_simulator, Device *device);

/* The number of devices that a loaded driver has. */
int device_count(const Device *device);

/* Turns to another of the driver's devices, for queries. */
void device_select(Device *device, int ordinal);

const char *device_name(Arena *arena, const Device *device);

/* As 90 for sm_90. */
unsigned device_capability(const Device *device);

/* Opens the first device of the chosen kind and makes a context on it current. DEVICE_ANY prefers a
 * GPU. Returns null, or why it could not. */
const char *device_open(Arena *arena, DeviceChoice choice, Device *device);

/* Releases the context, with its modules and memory. */
void device_close(const Device *device);

/* Zero if the driver does not know the attribute. */
unsigned device_attribute(const Device *device, CUdevice_attribute attribute);

/* The driver's description of an error, with its name. */
const char *device_error(Arena *arena, const Device *device, CUresult error);

#endif
