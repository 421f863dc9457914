/* The driver, its devices, and contexts on them. Each device has a platform to itself, so a context
 * never has two, and memory never moves. */
#ifndef OPENCL_PLATFORM_H
#define OPENCL_PLATFORM_H

#include "opencl/object.h"
#include "toolkit/cuda_api.h"

#define PLATFORM_VERSION "OpenCL 3.0 llptx " LLPTX_VERSION

typedef struct Driver {
#define DRIVER_POINTER(name, parameters) __typeof__(name) *name;
    CUDA_FUNCTIONS(DRIVER_POINTER)
#undef DRIVER_POINTER
} Driver;

extern Driver driver;

struct _cl_device_id {
    const cl_icd_dispatch *table;
    cl_platform_id platform;
    CUdevice handle;
};

struct _cl_platform_id {
    const cl_icd_dispatch *table;
    struct _cl_device_id device;
};

struct _cl_context {
    Object object;
    cl_device_id device;
    CUcontext handle; /* the device's primary context */
    Properties properties;
    void (*notify)(const char *message, const void *detail, size_t size, void *data);
    void *notify_data;
};

/* The first platform if `platform` is null; null if it is not one of ours. */
cl_platform_id known_platform(cl_platform_id platform);

cl_int check_device(cl_device_id device);
cl_int check_device_type(cl_device_type type);

/* Zero if the driver does not know it. */
cl_uint attribute_of(cl_device_id device, CUdevice_attribute attribute);

/* As 90 for sm_90. */
cl_uint capability_of(cl_device_id device);

size_t largest_buffer(cl_device_id device);

/* The most texels along each axis, with an array's layers last. */
void largest_image(cl_device_id device, cl_mem_object_type type, size_t extent[3]);

/* Gives names with spaces between as a list of cl_name_version. */
enum { MOST_NAMES = 16 };
cl_int give_versioned_names(Reply reply, const char *names, cl_version version);

/* Calls to the driver go between these two, which leave the thread's own CUDA context as it was.
 * The second turns the driver's result into an error, and tells the application of one. */
void enter_context(cl_context context);
cl_int leave_context(cl_context context, CUresult result);

#define IN_CONTEXT(context, ...) (enter_context(context), leave_context(context, __VA_ARGS__))

#define TRY_DRIVER(call)                                                                           \
    do {                                                                                           \
        CUresult driver_result = (call);                                                           \
        if (driver_result != CUDA_SUCCESS)                                                         \
            return driver_result;                                                                  \
    } while (0)

#endif
