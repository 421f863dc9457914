/* The cudaMemcpy family. */
#include "cudart/array.h"
#include "cudart/copy.h"
#include "cudart/streamed/default_stream.h"

static cudaError_t copy_bytes(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                              CUstream stream) {
    if (kind > cudaMemcpyDefault)
        return fail(cudaErrorInvalidMemcpyDirection);
    if (!size)
        return enter();
    stream = or_default(stream);
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return DRIVER(cuMemcpyHtoDAsync_v2, address_of(to), from, size, stream);
    case cudaMemcpyDeviceToHost:
        return DRIVER(cuMemcpyDtoHAsync_v2, to, address_of(from), size, stream);
    case cudaMemcpyDeviceToDevice:
        return DRIVER(cuMemcpyDtoDAsync_v2, address_of(to), address_of(from), size, stream);
    default:
        return DRIVER(cuMemcpyAsync, address_of(to), address_of(from), size, stream);
    }
}

static cudaError_t start_copy(const CUDA_MEMCPY3D *copy, CUstream stream) {
    if (!copy->WidthInBytes || !copy->Height || !copy->Depth)
        return enter();
    return DRIVER(cuMemcpy3DAsync_v2, copy, or_default(stream));
}

static cudaError_t copy_rows(Place to, Place from, size_t width, size_t height, cudaMemcpyKind kind,
                             CUstream stream) {
    CUDA_MEMCPY3D copy;
    TRY(describe_copy(to, from, (cudaExtent){width, height, 1}, kind, &copy));
    return start_copy(&copy, stream);
}

/* How many bytes lie in one piece from a place on. */
static cudaError_t rest_of_row(const Place *place, size_t *size) {
    *size = SIZE_MAX;
    if (!place->array)
        return cudaSuccess;
    ArrayShape shape = {0};
    TRY(array_shape(place->array, &shape));
    size_t row_size = shape.extent.width * shape.element_size;
    *size = row_size - place->start.x;
    return require(place->start.x < row_size);
}

static void advance(Place *place, size_t size, size_t rest) {
    if (!place->array)
        place->rows.ptr = (void *)(address_of(place->rows.ptr) + size);
    else if (size < rest)
        place->start.x += size;
    else
        place->start = (cudaPos){0, place->start.y + 1, 0};
}

/* Copies as though an array's rows lay end to end. */
static cudaError_t copy_wrapping(Place to, Place from, size_t size, cudaMemcpyKind kind,
                                 CUstream stream) {
    while (size) {
        size_t to_rest;
        size_t from_rest;
        TRY(rest_of_row(&to, &to_rest));
        TRY(rest_of_row(&from, &from_rest));
        size_t piece = to_rest < from_rest ? to_rest : from_rest;
        if (piece > size)
            piece = size;
        TRY(copy_rows(to, from, piece, 1, kind, stream));
        advance(&to, piece, to_rest);
        advance(&from, piece, from_rest);
        size -= piece;
    }
    return cudaSuccess;
}

EXPORT cudaError_t PTSZ(cudaMemcpyAsync)(void *to, const void *from, size_t size,
                                         cudaMemcpyKind kind, CUstream stream) {
    return copy_bytes(to, from, size, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy)(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return wait_for(copy_bytes(to, from, size, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpyToSymbolAsync)(const void *variable, const void *from,
                                                 size_t size, size_t offset, cudaMemcpyKind kind,
                                                 CUstream stream) {
    void *to;
    TRY(find_copied_variable(variable, offset, size, kind, cudaMemcpyHostToDevice, &to));
    return copy_bytes(to, from, size, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpyToSymbol)(const void *variable, const void *from, size_t size,
                                            size_t offset, cudaMemcpyKind kind) {
    return wait_for(PTSZ(cudaMemcpyToSymbolAsync)(variable, from, size, offset, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpyFromSymbolAsync)(void *to, const void *variable, size_t size,
                                                   size_t offset, cudaMemcpyKind kind,
                                                   CUstream stream) {
    void *from;
    TRY(find_copied_variable(variable, offset, size, kind, cudaMemcpyDeviceToHost, &from));
    return copy_bytes(to, from, size, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpyFromSymbol)(void *to, const void *variable, size_t size,
                                              size_t offset, cudaMemcpyKind kind) {
    return wait_for(PTSZ(cudaMemcpyFromSymbolAsync)(to, variable, size, offset, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpy2DAsync)(void *to, size_t to_pitch, const void *from,
                                           size_t from_pitch, size_t width, size_t height,
                                           cudaMemcpyKind kind, CUstream stream) {
    return copy_rows(in_memory(to, to_pitch, height), in_memory(from, from_pitch, height), width,
                     height, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy2D)(void *to, size_t to_pitch, const void *from,
                                      size_t from_pitch, size_t width, size_t height,
                                      cudaMemcpyKind kind) {
    return wait_for(
        PTSZ(cudaMemcpy2DAsync)(to, to_pitch, from, from_pitch, width, height, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpy2DToArrayAsync)(CUarray to, size_t x, size_t y, const void *from,
                                                  size_t pitch, size_t width, size_t height,
                                                  cudaMemcpyKind kind, CUstream stream) {
    return copy_rows(in_array(to, x, y), in_memory(from, pitch, height), width, height, kind,
                     stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy2DToArray)(CUarray to, size_t x, size_t y, const void *from,
                                             size_t pitch, size_t width, size_t height,
                                             cudaMemcpyKind kind) {
    return wait_for(
        PTSZ(cudaMemcpy2DToArrayAsync)(to, x, y, from, pitch, width, height, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpy2DFromArrayAsync)(void *to, size_t pitch, CUarray from, size_t x,
                                                    size_t y, size_t width, size_t height,
                                                    cudaMemcpyKind kind, CUstream stream) {
    return copy_rows(in_memory(to, pitch, height), in_array(from, x, y), width, height, kind,
                     stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy2DFromArray)(void *to, size_t pitch, CUarray from, size_t x,
                                               size_t y, size_t width, size_t height,
                                               cudaMemcpyKind kind) {
    return wait_for(
        PTSZ(cudaMemcpy2DFromArrayAsync)(to, pitch, from, x, y, width, height, kind, NULL));
}

EXPORT cudaError_t PTDS(cudaMemcpy2DArrayToArray)(CUarray to, size_t to_x, size_t to_y,
                                                  CUarray from, size_t from_x, size_t from_y,
                                                  size_t width, size_t height,
                                                  cudaMemcpyKind kind) {
    return wait_for(copy_rows(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width,
                              height, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpyToArrayAsync)(CUarray to, size_t x, size_t y, const void *from,
                                                size_t size, cudaMemcpyKind kind, CUstream stream) {
    return copy_wrapping(in_array(to, x, y), in_memory(from, 0, 1), size, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpyToArray)(CUarray to, size_t x, size_t y, const void *from,
                                           size_t size, cudaMemcpyKind kind) {
    return wait_for(PTSZ(cudaMemcpyToArrayAsync)(to, x, y, from, size, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpyFromArrayAsync)(void *to, CUarray from, size_t x, size_t y,
                                                  size_t size, cudaMemcpyKind kind,
                                                  CUstream stream) {
    return copy_wrapping(in_memory(to, 0, 1), in_array(from, x, y), size, kind, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpyFromArray)(void *to, CUarray from, size_t x, size_t y,
                                             size_t size, cudaMemcpyKind kind) {
    return wait_for(PTSZ(cudaMemcpyFromArrayAsync)(to, from, x, y, size, kind, NULL));
}

EXPORT cudaError_t PTDS(cudaMemcpyArrayToArray)(CUarray to, size_t to_x, size_t to_y, CUarray from,
                                                size_t from_x, size_t from_y, size_t size,
                                                cudaMemcpyKind kind) {
    return wait_for(
        copy_wrapping(in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind, NULL));
}

EXPORT cudaError_t PTSZ(cudaMemcpy3DAsync)(const cudaMemcpy3DParms *parameters, CUstream stream) {
    CUDA_MEMCPY3D copy;
    TRY(describe_copy_3d(parameters, &copy));
    return start_copy(&copy, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy3D)(const cudaMemcpy3DParms *parameters) {
    return wait_for(PTSZ(cudaMemcpy3DAsync)(parameters, NULL));
}

/* Addresses are unified, so a copy between devices is like any other. */
static cudaError_t check_devices(int first, int second) {
    TRY(check_device(first));
    return check_device(second);
}

EXPORT cudaError_t PTSZ(cudaMemcpy3DPeerAsync)(const cudaMemcpy3DPeerParms *peer, CUstream stream) {
    TRY(require(peer));
    TRY(check_devices(peer->srcDevice, peer->dstDevice));
    cudaMemcpy3DParms copy = {peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                              peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDefault};
    return PTSZ(cudaMemcpy3DAsync)(&copy, stream);
}

EXPORT cudaError_t PTDS(cudaMemcpy3DPeer)(const cudaMemcpy3DPeerParms *peer) {
    return wait_for(PTSZ(cudaMemcpy3DPeerAsync)(peer, NULL));
}

/* NVIDIA's headers give these two no second name. */
#ifndef PER_THREAD
EXPORT cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                       size_t size, CUstream stream) {
    TRY(check_devices(to_device, from_device));
    return copy_bytes(to, from, size, cudaMemcpyDefault, stream);
}

EXPORT cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                                  size_t size) {
    return wait_for(cudaMemcpyPeerAsync(to, to_device, from, from_device, size, NULL));
}
#endif
