/* Fills, allocations and moves of memory that are ordered by a stream. */
#include "cudart/streamed/default_stream.h"

EXPORT cudaError_t PTSZ(cudaMemsetAsync)(void *to, int value, size_t size, CUstream stream) {
    if (!size)
        return enter();
    return DRIVER(cuMemsetD8Async, address_of(to), value, size, or_default(stream));
}

EXPORT cudaError_t PTDS(cudaMemset)(void *to, int value, size_t size) {
    return wait_for(PTSZ(cudaMemsetAsync)(to, value, size, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemset2DAsync)(void *to, size_t pitch, int value, size_t width,
                                           size_t height, CUstream stream) {
    if (!width || !height)
        return enter();
    return DRIVER(cuMemsetD2D8Async, address_of(to), pitch, value, width, height,
                  or_default(stream));
}

EXPORT cudaError_t PTDS(cudaMemset2D)(void *to, size_t pitch, int value, size_t width,
                                      size_t height) {
    return wait_for(PTSZ(cudaMemset2DAsync)(to, pitch, value, width, height, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemset3DAsync)(cudaPitchedPtr to, int value, cudaExtent extent,
                                           CUstream stream) {
    if (!extent.width || !extent.height)
        return enter();
    TRY(require(extent.depth <= 1 || extent.height <= to.ysize));
    for (size_t z = 0; z < extent.depth; z++) {
        char *slice = (char *)to.ptr + z * to.ysize * to.pitch;
        TRY(PTSZ(cudaMemset2DAsync)(slice, to.pitch, value, extent.width, extent.height, stream));
    }
    return cudaSuccess;
}

EXPORT cudaError_t PTDS(cudaMemset3D)(cudaPitchedPtr to, int value, cudaExtent extent) {
    return wait_for(PTSZ(cudaMemset3DAsync)(to, value, extent, NULL));
}

EXPORT cudaError_t PTSZ(cudaMallocAsync)(void **pointer, size_t size, CUstream stream) {
    return DRIVER(cuMemAllocAsync, address_in(pointer), size, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaMallocFromPoolAsync)(void **pointer, size_t size, CUmemoryPool pool,
                                                 CUstream stream) {
    return DRIVER(cuMemAllocFromPoolAsync, address_in(pointer), size, pool, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaFreeAsync)(void *pointer, CUstream stream) {
    return pointer ? DRIVER(cuMemFreeAsync, address_of(pointer), or_default(stream)) : enter();
}

EXPORT cudaError_t PTSZ(cudaMemPrefetchAsync)(const void *pointer, size_t size,
                                              CUmemLocation location, unsigned flags,
                                              CUstream stream) {
    return DRIVER(cuMemPrefetchAsync_v2, address_of(pointer), size, location, flags,
                  or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaStreamAttachMemAsync)(CUstream stream, void *pointer, size_t size,
                                                  unsigned flags) {
    return DRIVER(cuStreamAttachMemAsync, or_default(stream), address_of(pointer), size, flags);
}
