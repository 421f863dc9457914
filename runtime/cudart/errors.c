/* Each thread's last error, and the errors' names and descriptions. */
#include "cudart/runtime.h"

_Thread_local cudaError_t last_error;

EXPORT cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

EXPORT cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

EXPORT const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return "cudaSuccess";
#define ERROR_CASE(name, value)                                                                    \
    case value:                                                                                    \
        return "cudaError" #name;
        RUNTIME_ERRORS(ERROR_CASE)
#undef ERROR_CASE
    }
    return "unrecognized error code";
}

/* The errors that arise here. The driver describes the others. */
static const struct {
    cudaError_t error;
    const char *text;
} DESCRIPTIONS[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidFilterSetting, "integers cannot be filtered linearly"},
    {cudaErrorInvalidNormSetting,
     "only 8-bit and 16-bit integers can be read as normalized floats"},
    {cudaErrorInsufficientDriver, "libcuda.so.1 cannot be loaded"},
    {cudaErrorCallRequiresNewerDriver, "the driver lacks a function that this call needs"},
    {cudaErrorMissingConfiguration, "a kernel was called without a launch configuration"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
};

EXPORT const char *cudaGetErrorString(cudaError_t error) {
    for (size_t i = 0; i < COUNT_OF(DESCRIPTIONS); i++)
        if (DESCRIPTIONS[i].error == error)
            return DESCRIPTIONS[i].text;
    /* A driver that found no device can still describe errors. */
    open_driver();
    const char *text;
    if (driver.cuGetErrorString && !driver.cuGetErrorString((CUresult)error, &text))
        return text;
    return cudaGetErrorName(error);
}
