/* Questions about devices, and the settings of the current one. */
#include "cudart/properties.h"
#include "cudart/runtime.h"

static const struct {
    size_t offset;
    size_t element_size;
    uint8_t attributes[4]; /* ends with zero */
} PROPERTIES[] = {
#define PROPERTY_ROW(type, field, ...)                                                             \
    {offsetof(cudaDeviceProp, field), sizeof(type), {__VA_ARGS__}},
    DEVICE_PROPERTIES(PROPERTY_ROW)
#undef PROPERTY_ROW
};

EXPORT cudaError_t cudaDeviceGetAttribute(int *value, CUdevice_attribute attribute, int device) {
    return DRIVER(cuDeviceGetAttribute, value, attribute, device);
}

EXPORT cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    TRY(require(properties));
    memset(properties, 0, sizeof *properties);
    TRY(DRIVER(cuDeviceGetName, properties->name, sizeof properties->name, device));
    TRY(DRIVER(cuDeviceGetUuid_v2, &properties->uuid, device));
    TRY(DRIVER(cuDeviceTotalMem_v2, &properties->totalGlobalMem, device));
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        char *element = (char *)properties + PROPERTIES[i].offset;
        size_t size = PROPERTIES[i].element_size;
        for (const uint8_t *attribute = PROPERTIES[i].attributes; *attribute; attribute++) {
            int value = 0; /* stays so for a feature that is newer than the driver */
            driver.cuDeviceGetAttribute(&value, (CUdevice_attribute)*attribute, device);
            size_t wide = value;
            memcpy(element, size == sizeof wide ? (void *)&wide : (void *)&value, size);
            element += size;
        }
    }
    return cudaSuccess;
}

/* The first device that has the wanted compute capability and memory, else the first of all. */
EXPORT cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    TRY(require(device && wanted));
    int count;
    TRY(cudaGetDeviceCount(&count));
    for (*device = 0; *device < count; ++*device) {
        cudaDeviceProp has;
        TRY(cudaGetDeviceProperties(&has, *device));
        int newer = *has.major != *wanted->major ? *has.major - *wanted->major
                                                 : *has.minor - *wanted->minor;
        if (newer >= 0 && has.totalGlobalMem >= wanted->totalGlobalMem)
            return cudaSuccess;
    }
    *device = 0;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    return DRIVER(cuDeviceGetPCIBusId, text, size, device);
}

EXPORT cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
    return DRIVER(cuDeviceGetByPCIBusId, device, text);
}

EXPORT cudaError_t cudaDeviceSynchronize(void) {
    return DRIVER(cuCtxSynchronize, );
}

EXPORT cudaError_t cudaDeviceSetLimit(CUlimit limit, size_t value) {
    return DRIVER(cuCtxSetLimit, limit, value);
}

EXPORT cudaError_t cudaDeviceGetLimit(size_t *value, CUlimit limit) {
    return DRIVER(cuCtxGetLimit, value, limit);
}

EXPORT cudaError_t cudaDeviceSetCacheConfig(int preference) {
    return DRIVER(cuCtxSetCacheConfig, preference);
}

EXPORT cudaError_t cudaDeviceGetCacheConfig(int *preference) {
    return DRIVER(cuCtxGetCacheConfig, preference);
}

/* Every GPU that CUDA 13 supports has banks of four bytes, whatever is asked for. */
enum { FOUR_BYTE_BANKS = 1, EIGHT_BYTE_BANKS = 2 };

EXPORT cudaError_t cudaDeviceSetSharedMemConfig(unsigned banks) {
    return require(banks <= EIGHT_BYTE_BANKS);
}

EXPORT cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, unsigned banks) {
    (void)kernel;
    return cudaDeviceSetSharedMemConfig(banks);
}

EXPORT cudaError_t cudaDeviceGetSharedMemConfig(unsigned *banks) {
    TRY(require(banks));
    *banks = FOUR_BYTE_BANKS;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return DRIVER(cuCtxGetStreamPriorityRange, least, greatest);
}

EXPORT cudaError_t cudaCtxResetPersistingL2Cache(void) {
    return DRIVER(cuCtxResetPersistingL2Cache, );
}

EXPORT cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return DRIVER(cuDeviceCanAccessPeer, can, device, peer);
}

EXPORT cudaError_t cudaProfilerStart(void) {
    return DRIVER(cuProfilerStart, );
}

EXPORT cudaError_t cudaProfilerStop(void) {
    return DRIVER(cuProfilerStop, );
}
