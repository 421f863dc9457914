/* The names and descriptions of result codes. */
#include "sim/driver/driver.h"

#define ROW(code, text)                                                                            \
    {                                                                                              \
        code, {                                                                                    \
            #code, text                                                                            \
        }                                                                                          \
    }

/* For those that never arise here. */
#define NAMED(code)                                                                                \
    {                                                                                              \
        code, {                                                                                    \
            #code, #code                                                                           \
        }                                                                                          \
    }

static const struct {
    CUresult code;
    const char *words[2];
} errors[] = {
    ROW(CUDA_SUCCESS, "no error"),
    ROW(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ROW(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ROW(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    ROW(CUDA_ERROR_DEINITIALIZED, "driver shutting down"),
    ROW(CUDA_ERROR_STUB_LIBRARY, "CUDA driver is a stub library"),
    ROW(CUDA_ERROR_DEVICE_UNAVAILABLE, "the device is busy or unavailable"),
    ROW(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    ROW(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ROW(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    ROW(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    ROW(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    ROW(CUDA_ERROR_UNSUPPORTED_LIMIT, "limit is not supported on this architecture"),
    ROW(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
        "peer access is not supported between these two devices"),
    ROW(CUDA_ERROR_INVALID_PTX, "a PTX JIT compilation failed"),
    ROW(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, "PTX JIT compiler library not found"),
    ROW(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX version is not supported"),
    ROW(CUDA_ERROR_INVALID_SOURCE, "device kernel source is invalid"),
    ROW(CUDA_ERROR_FILE_NOT_FOUND, "file not found"),
    ROW(CUDA_ERROR_OPERATING_SYSTEM, "a call to the operating system failed"),
    ROW(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    ROW(CUDA_ERROR_ILLEGAL_STATE, "the operation cannot be done in the present state"),
    ROW(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    ROW(CUDA_ERROR_NOT_READY, "device not ready"),
    ROW(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ROW(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    ROW(CUDA_ERROR_LAUNCH_TIMEOUT, "the launch timed out and was terminated"),
    ROW(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "peer access has not been enabled"),
    ROW(CUDA_ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"),
    ROW(CUDA_ERROR_ASSERT, "device-side assert triggered"),
    ROW(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
        "part or all of the requested memory range is already mapped"),
    ROW(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
        "pointer does not correspond to a registered memory region"),
    ROW(CUDA_ERROR_HARDWARE_STACK_ERROR, "hardware stack error"),
    ROW(CUDA_ERROR_ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    ROW(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ROW(CUDA_ERROR_INVALID_ADDRESS_SPACE, "operation not supported on global/shared address space"),
    ROW(CUDA_ERROR_INVALID_PC, "invalid program counter"),
    ROW(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    ROW(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "too many blocks in cooperative launch"),
    ROW(CUDA_ERROR_NOT_PERMITTED, "operation not permitted"),
    ROW(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
    ROW(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "the display driver and the CUDA driver do not match"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "operation not permitted when stream is capturing"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier error has spoiled the capture"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_MERGE, "two captures cannot be merged"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "the capture did not begin in this stream"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
        "a captured stream has not joined the one that began the capture"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
        "the legacy stream cannot be used while a blocking stream is capturing"),
    ROW(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "the capture began on another thread"),
    ROW(CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded in a capture"),
    ROW(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "the graph differs in shape from the executable one"),
    ROW(CUDA_ERROR_INVALID_CLUSTER_SIZE, "invalid cluster size"),
    ROW(CUDA_ERROR_UNKNOWN, "unknown error"),
    NAMED(CUDA_ERROR_PROFILER_DISABLED),
    NAMED(CUDA_ERROR_PROFILER_NOT_INITIALIZED),
    NAMED(CUDA_ERROR_PROFILER_ALREADY_STARTED),
    NAMED(CUDA_ERROR_PROFILER_ALREADY_STOPPED),
    NAMED(CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER),
    NAMED(CUDA_ERROR_DEVICE_NOT_LICENSED),
    NAMED(CUDA_ERROR_CONTEXT_ALREADY_CURRENT),
    NAMED(CUDA_ERROR_MAP_FAILED),
    NAMED(CUDA_ERROR_UNMAP_FAILED),
    NAMED(CUDA_ERROR_ARRAY_IS_MAPPED),
    NAMED(CUDA_ERROR_ALREADY_MAPPED),
    NAMED(CUDA_ERROR_ALREADY_ACQUIRED),
    NAMED(CUDA_ERROR_NOT_MAPPED),
    NAMED(CUDA_ERROR_NOT_MAPPED_AS_ARRAY),
    NAMED(CUDA_ERROR_NOT_MAPPED_AS_POINTER),
    NAMED(CUDA_ERROR_ECC_UNCORRECTABLE),
    NAMED(CUDA_ERROR_CONTEXT_ALREADY_IN_USE),
    NAMED(CUDA_ERROR_INVALID_GRAPHICS_CONTEXT),
    NAMED(CUDA_ERROR_NVLINK_UNCORRECTABLE),
    NAMED(CUDA_ERROR_JIT_COMPILATION_DISABLED),
    NAMED(CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY),
    NAMED(CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC),
    NAMED(CUDA_ERROR_CONTAINED),
    NAMED(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND),
    NAMED(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED),
    NAMED(CUDA_ERROR_LOSSY_QUERY),
    NAMED(CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING),
    NAMED(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED),
    NAMED(CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE),
    NAMED(CUDA_ERROR_TOO_MANY_PEERS),
    NAMED(CUDA_ERROR_TENSOR_MEMORY_LEAK),
    NAMED(CUDA_ERROR_SYSTEM_NOT_READY),
    NAMED(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE),
    NAMED(CUDA_ERROR_MPS_CONNECTION_FAILED),
    NAMED(CUDA_ERROR_MPS_RPC_FAILURE),
    NAMED(CUDA_ERROR_MPS_SERVER_NOT_READY),
    NAMED(CUDA_ERROR_MPS_MAX_CLIENTS_REACHED),
    NAMED(CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED),
    NAMED(CUDA_ERROR_MPS_CLIENT_TERMINATED),
    NAMED(CUDA_ERROR_CDP_NOT_SUPPORTED),
    NAMED(CUDA_ERROR_CDP_VERSION_MISMATCH),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_ISOLATION),
    NAMED(CUDA_ERROR_TIMEOUT),
    NAMED(CUDA_ERROR_EXTERNAL_DEVICE),
    NAMED(CUDA_ERROR_FUNCTION_NOT_LOADED),
    NAMED(CUDA_ERROR_INVALID_RESOURCE_TYPE),
    NAMED(CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION),
    NAMED(CUDA_ERROR_KEY_ROTATION),
};

static CUresult describe(CUresult error, size_t column, const char **words) {
    TRY(GIVE(words, NULL));
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].code == error)
            return GIVE(words, errors[i].words[column]);
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    return describe(error, 0, name);
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return describe(error, 1, text);
}
