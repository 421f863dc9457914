/* What the entry points of the runtime share. The library keeps only the registered device code and
 * each thread's device and last error; all other state is the driver's.
 *
 * An error is recorded for cudaGetLastError where it arises, by `fail` or DRIVER, so a function
 * that gets one only passes it on. */
#ifndef CUDART_RUNTIME_H
#define CUDART_RUNTIME_H

#include "cudart/types.h"
#include "support/base.h"

enum { RUNTIME_VERSION = 13000 };

#define EXPORT __attribute__((visibility("default")))

/* Returns from the calling function if `call` gives an error. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t tried = (call);                                                                \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

extern _Thread_local cudaError_t last_error;

/* Records an error as the calling thread's last, and returns it. */
static inline cudaError_t fail(cudaError_t error) {
    last_error = error;
    return error;
}

/* The driver's functions; null where it lacks one. Filled in by `open_driver`. */
typedef struct Driver {
#define DRIVER_POINTER(name, parameters) __typeof__(name) *name;
    CUDA_FUNCTIONS(DRIVER_POINTER)
    CUDA_GRAPH_FUNCTIONS(DRIVER_POINTER)
#undef DRIVER_POINTER
} Driver;

extern Driver driver;

/* Loads and initializes libcuda.so.1, once. Records no error. */
cudaError_t open_driver(void);

/* Makes sure that the calling thread has a context: the one that the program made current through
 * the driver API, else the primary context of the thread's device. */
cudaError_t enter(void);

/* Turns the driver's answer into the runtime's, and records it if it is an error. */
static inline cudaError_t record(CUresult result) {
    /* "Not ready" answers a question; it is no failure. */
    if (result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY)
        return (cudaError_t)result;
    return fail((cudaError_t)result);
}

/* Calls a function of the driver, in the thread's context. */
#define DRIVER(name, ...)                                                                          \
    (enter()                                                                                       \
         ?: driver.name ? record(driver.name(__VA_ARGS__))                                         \
                        : fail(cudaErrorCallRequiresNewerDriver))

/* Checks an argument. */
static inline cudaError_t require(bool holds) {
    return holds ? cudaSuccess : fail(cudaErrorInvalidValue);
}

static inline CUdeviceptr address_of(const void *pointer) {
    return (uintptr_t)pointer;
}

/* Where the driver is to write a device address that the program wants as a pointer. */
static inline CUdeviceptr *address_in(void **pointer) {
    return (CUdeviceptr *)pointer;
}

EXPORT cudaError_t cudaGetDeviceCount(int *count);

/* Refuses an ordinal that names no device. */
cudaError_t check_device(int device);

#endif
