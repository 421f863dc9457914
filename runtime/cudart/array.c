#include "cudart/array.h"

static const struct {
    CUarray_format format;
    cudaChannelFormatKind kind;
    int bits;
} FORMATS[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channel_count) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].format != format)
            continue;
        int bits = FORMATS[i].bits;
        int upper = channel_count == 4 ? bits : 0;
        return (cudaChannelFormatDesc){bits, channel_count > 1 ? bits : 0, upper, upper,
                                       FORMATS[i].kind};
    }
    return (cudaChannelFormatDesc){0};
}

cudaError_t driver_format(const cudaChannelFormatDesc *channels, CUarray_format *format,
                          unsigned *channel_count) {
    TRY(require(channels));
    *channel_count = channels->w ? 4 : channels->y ? 2 : 1;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        *format = FORMATS[i].format;
        cudaChannelFormatDesc known = runtime_format(*format, *channel_count);
        if (memcmp(&known, channels, sizeof known) == 0)
            return cudaSuccess;
    }
    return fail(cudaErrorInvalidChannelDescriptor);
}

cudaError_t array_shape(CUarray array, ArrayShape *shape) {
    CUDA_ARRAY3D_DESCRIPTOR descriptor = {0};
    TRY(DRIVER(cuArray3DGetDescriptor_v2, &descriptor, array));
    shape->channels = runtime_format(descriptor.Format, descriptor.NumChannels);
    if (!shape->channels.x)
        return fail(cudaErrorInvalidChannelDescriptor);
    shape->element_size = shape->channels.x / 8 * descriptor.NumChannels;
    shape->extent = (cudaExtent){descriptor.Width, descriptor.Height, descriptor.Depth};
    shape->flags = descriptor.Flags;
    return cudaSuccess;
}

static cudaError_t describe(const cudaChannelFormatDesc *channels, cudaExtent extent,
                            unsigned flags, CUDA_ARRAY3D_DESCRIPTOR *descriptor) {
    *descriptor = (CUDA_ARRAY3D_DESCRIPTOR){
        .Width = extent.width, .Height = extent.height, .Depth = extent.depth, .Flags = flags};
    return driver_format(channels, &descriptor->Format, &descriptor->NumChannels);
}

EXPORT cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind) {
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

EXPORT cudaError_t cudaMalloc3DArray(CUarray *array, const cudaChannelFormatDesc *channels,
                                     cudaExtent extent, unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    TRY(describe(channels, extent, flags, &descriptor));
    return DRIVER(cuArray3DCreate_v2, array, &descriptor);
}

EXPORT cudaError_t cudaMallocArray(CUarray *array, const cudaChannelFormatDesc *channels,
                                   size_t width, size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, channels, (cudaExtent){width, height, 0}, flags);
}

EXPORT cudaError_t cudaFreeArray(CUarray array) {
    return array ? DRIVER(cuArrayDestroy, array) : cudaSuccess;
}

EXPORT cudaError_t cudaMallocMipmappedArray(CUmipmappedArray *mipmap,
                                            const cudaChannelFormatDesc *channels,
                                            cudaExtent extent, unsigned level_count,
                                            unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    TRY(describe(channels, extent, flags, &descriptor));
    return DRIVER(cuMipmappedArrayCreate, mipmap, &descriptor, level_count);
}

EXPORT cudaError_t cudaGetMipmappedArrayLevel(CUarray *array, CUmipmappedArray mipmap,
                                              unsigned level) {
    return DRIVER(cuMipmappedArrayGetLevel, array, mipmap, level);
}

EXPORT cudaError_t cudaFreeMipmappedArray(CUmipmappedArray mipmap) {
    return mipmap ? DRIVER(cuMipmappedArrayDestroy, mipmap) : cudaSuccess;
}

EXPORT cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *channels, cudaExtent *extent,
                                    unsigned *flags, CUarray array) {
    ArrayShape shape = {0};
    TRY(array_shape(array, &shape));
    if (channels)
        *channels = shape.channels;
    if (extent)
        *extent = shape.extent;
    if (flags)
        *flags = shape.flags;
    return cudaSuccess;
}

EXPORT cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *channels, CUarray array) {
    TRY(require(channels));
    return cudaArrayGetInfo(channels, NULL, NULL, array);
}
