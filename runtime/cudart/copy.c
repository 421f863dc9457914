#include "cudart/copy.h"

#include "cudart/array.h"
#include "cudart/registry.h"

static const struct {
    CUmemorytype from;
    CUmemorytype to;
} DIRECTIONS[] = {
    [cudaMemcpyHostToHost] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},
    [cudaMemcpyHostToDevice] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
    [cudaMemcpyDeviceToHost] = {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},
    [cudaMemcpyDeviceToDevice] = {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
    [cudaMemcpyDefault] = {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED},
};

/* `*type` comes in as the copy's direction has it. A single row needs no pitch, so it gets one that
 * the driver accepts. */
static cudaError_t check_place(Place *place, cudaExtent extent, CUmemorytype *type) {
    if (place->array) {
        if (*type == CU_MEMORYTYPE_HOST)
            return fail(cudaErrorInvalidMemcpyDirection);
        *type = CU_MEMORYTYPE_ARRAY;
        return require(!place->rows.ptr);
    }
    if (extent.width <= place->rows.pitch)
        return cudaSuccess;
    if (extent.height > 1 || extent.depth > 1 || place->start.y || place->start.z)
        return fail(cudaErrorInvalidPitchValue);
    place->rows.pitch = place->start.x + extent.width;
    return cudaSuccess;
}

cudaError_t describe_copy(Place to, Place from, cudaExtent extent, cudaMemcpyKind kind,
                          CUDA_MEMCPY3D *copy) {
    if (kind > cudaMemcpyDefault)
        return fail(cudaErrorInvalidMemcpyDirection);
    CUmemorytype from_type = DIRECTIONS[kind].from;
    CUmemorytype to_type = DIRECTIONS[kind].to;
    TRY(check_place(&from, extent, &from_type));
    TRY(check_place(&to, extent, &to_type));
    *copy = (CUDA_MEMCPY3D){
        .srcXInBytes = from.start.x,
        .srcY = from.start.y,
        .srcZ = from.start.z,
        .srcMemoryType = from_type,
        .srcHost = from.rows.ptr,
        .srcDevice = address_of(from.rows.ptr),
        .srcArray = from.array,
        .srcPitch = from.rows.pitch,
        .srcHeight = from.rows.ysize,
        .dstXInBytes = to.start.x,
        .dstY = to.start.y,
        .dstZ = to.start.z,
        .dstMemoryType = to_type,
        .dstHost = to.rows.ptr,
        .dstDevice = address_of(to.rows.ptr),
        .dstArray = to.array,
        .dstPitch = to.rows.pitch,
        .dstHeight = to.rows.ysize,
        .WidthInBytes = extent.width,
        .Height = extent.height,
        .Depth = extent.depth,
    };
    return cudaSuccess;
}

/* Turns an array's column into bytes. `*element_size` is zero until an array has set it. */
static cudaError_t count_bytes(Place *place, size_t *element_size) {
    if (!place->array)
        return cudaSuccess;
    ArrayShape shape = {0};
    TRY(array_shape(place->array, &shape));
    TRY(require(!*element_size || *element_size == shape.element_size));
    *element_size = shape.element_size;
    return require(!__builtin_mul_overflow(place->start.x, shape.element_size, &place->start.x));
}

cudaError_t describe_copy_3d(const cudaMemcpy3DParms *parameters, CUDA_MEMCPY3D *copy) {
    TRY(require(parameters));
    Place from = {parameters->srcArray, parameters->srcPtr, parameters->srcPos};
    Place to = {parameters->dstArray, parameters->dstPtr, parameters->dstPos};
    size_t element_size = 0;
    TRY(count_bytes(&from, &element_size));
    TRY(count_bytes(&to, &element_size));
    cudaExtent extent = parameters->extent;
    if (element_size)
        TRY(require(!__builtin_mul_overflow(extent.width, element_size, &extent.width)));
    return describe_copy(to, from, extent, parameters->kind, copy);
}

cudaError_t find_copied_variable(const void *variable, size_t offset, size_t size,
                                 cudaMemcpyKind kind, cudaMemcpyKind with_host, void **part) {
    TRY(find_variable_part(variable, offset, size, part));
    bool fits = kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault;
    return fits ? cudaSuccess : fail(cudaErrorInvalidMemcpyDirection);
}
