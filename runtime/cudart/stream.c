/* The lives of streams and events. What takes a stream to work on is in streamed/. */
#include "cudart/runtime.h"

EXPORT cudaError_t cudaStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    return DRIVER(cuStreamCreateWithPriority, stream, flags, priority);
}

EXPORT cudaError_t cudaStreamCreateWithFlags(CUstream *stream, unsigned flags) {
    return DRIVER(cuStreamCreate, stream, flags);
}

EXPORT cudaError_t cudaStreamCreate(CUstream *stream) {
    return DRIVER(cuStreamCreate, stream, 0);
}

EXPORT cudaError_t cudaStreamDestroy(CUstream stream) {
    return DRIVER(cuStreamDestroy_v2, stream);
}

EXPORT cudaError_t cudaThreadExchangeStreamCaptureMode(int *mode) {
    return DRIVER(cuThreadExchangeStreamCaptureMode, mode);
}

EXPORT cudaError_t cudaEventCreateWithFlags(CUevent *event, unsigned flags) {
    return DRIVER(cuEventCreate, event, flags);
}

EXPORT cudaError_t cudaEventCreate(CUevent *event) {
    return DRIVER(cuEventCreate, event, 0);
}

EXPORT cudaError_t cudaEventDestroy(CUevent event) {
    return DRIVER(cuEventDestroy_v2, event);
}

EXPORT cudaError_t cudaEventQuery(CUevent event) {
    return DRIVER(cuEventQuery, event);
}

EXPORT cudaError_t cudaEventSynchronize(CUevent event) {
    return DRIVER(cuEventSynchronize, event);
}

EXPORT cudaError_t cudaEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    return DRIVER(cuEventElapsedTime, milliseconds, start, end);
}
