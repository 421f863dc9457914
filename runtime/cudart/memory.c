/* Allocation of device, host and managed memory, memory pools, and questions about pointers. */
#include "cudart/runtime.h"

/* The runtime gives a null pointer for an empty allocation, where the driver refuses. */
static cudaError_t clear(void **pointer) {
    TRY(require(pointer));
    *pointer = NULL;
    return enter();
}

EXPORT cudaError_t cudaMalloc(void **pointer, size_t size) {
    TRY(clear(pointer));
    return size ? DRIVER(cuMemAlloc_v2, address_in(pointer), size) : cudaSuccess;
}

EXPORT cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    TRY(clear(pointer));
    return size ? DRIVER(cuMemAllocManaged, address_in(pointer), size, flags) : cudaSuccess;
}

EXPORT cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    TRY(clear(pointer));
    TRY(require(pitch));
    *pitch = 0;
    if (!width || !height)
        return cudaSuccess;
    return DRIVER(cuMemAllocPitch_v2, address_in(pointer), pitch, width, height, 4);
}

EXPORT cudaError_t cudaMalloc3D(cudaPitchedPtr *box, cudaExtent extent) {
    TRY(require(box));
    *box = (cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    size_t row_count;
    if (__builtin_mul_overflow(extent.height, extent.depth, &row_count))
        return fail(cudaErrorMemoryAllocation);
    return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, row_count);
}

/* Programs free a null pointer to make the runtime start. */
EXPORT cudaError_t cudaFree(void *pointer) {
    return pointer ? DRIVER(cuMemFree_v2, address_of(pointer)) : enter();
}

EXPORT cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    TRY(clear(pointer));
    return size ? DRIVER(cuMemHostAlloc, pointer, size, flags) : cudaSuccess;
}

EXPORT cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, 0);
}

EXPORT cudaError_t cudaFreeHost(void *pointer) {
    return pointer ? DRIVER(cuMemFreeHost, pointer) : enter();
}

EXPORT cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    return DRIVER(cuMemHostRegister_v2, pointer, size, flags);
}

EXPORT cudaError_t cudaHostUnregister(void *pointer) {
    return DRIVER(cuMemHostUnregister, pointer);
}

EXPORT cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags) {
    return DRIVER(cuMemHostGetDevicePointer_v2, address_in(device_pointer), pointer, flags);
}

EXPORT cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    return DRIVER(cuMemHostGetFlags, flags, pointer);
}

EXPORT cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    size_t unwanted;
    return DRIVER(cuMemGetInfo_v2, free ? free : &unwanted, total ? total : &unwanted);
}

EXPORT cudaError_t cudaMemAdvise(const void *pointer, size_t size, int advice,
                                 CUmemLocation location) {
    return DRIVER(cuMemAdvise_v2, address_of(pointer), size, advice, location);
}

EXPORT cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                            const void *pointer) {
    TRY(require(attributes));
    *attributes = (cudaPointerAttributes){0};
    unsigned type = 0;
    unsigned is_managed = 0;
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
    };
    void *answers[] = {&type, &is_managed, &attributes->device, (void *)&attributes->devicePointer,
                       (void *)&attributes->hostPointer};
    TRY(DRIVER(cuPointerGetAttributes, COUNT_OF(questions), questions, answers,
               address_of(pointer)));
    if (is_managed) {
        attributes->type = cudaMemoryTypeManaged;
    } else if (type) {
        attributes->type = type == CU_MEMORYTYPE_HOST ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    } else {
        attributes->device = cudaInvalidDeviceId;
        attributes->hostPointer = (void *)pointer;
    }
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceGetDefaultMemPool(CUmemoryPool *pool, int device) {
    return DRIVER(cuDeviceGetDefaultMemPool, pool, device);
}

EXPORT cudaError_t cudaDeviceGetMemPool(CUmemoryPool *pool, int device) {
    return DRIVER(cuDeviceGetMemPool, pool, device);
}

EXPORT cudaError_t cudaDeviceSetMemPool(int device, CUmemoryPool pool) {
    return DRIVER(cuDeviceSetMemPool, device, pool);
}

EXPORT cudaError_t cudaMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    return DRIVER(cuMemPoolCreate, pool, properties);
}

EXPORT cudaError_t cudaMemPoolDestroy(CUmemoryPool pool) {
    return DRIVER(cuMemPoolDestroy, pool);
}

EXPORT cudaError_t cudaMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                                           void *value) {
    return DRIVER(cuMemPoolGetAttribute, pool, attribute, value);
}

EXPORT cudaError_t cudaMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                                           void *value) {
    return DRIVER(cuMemPoolSetAttribute, pool, attribute, value);
}

EXPORT cudaError_t cudaMemPoolTrimTo(CUmemoryPool pool, size_t size) {
    return DRIVER(cuMemPoolTrimTo, pool, size);
}
