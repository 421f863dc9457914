/* Texture and surface objects. */
#include "cudart/array.h"

static cudaError_t driver_resource(const cudaResourceDesc *from, CUDA_RESOURCE_DESC *to) {
    TRY(require(from));
    memset(to, 0, sizeof *to);
    to->resType = from->resType;
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.hArray = from->res.array.array;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.hMipmappedArray = from->res.mipmap.mipmap;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = address_of(from->res.linear.devPtr);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return driver_format(&from->res.linear.desc, &to->res.linear.format,
                             &to->res.linear.numChannels);
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = address_of(from->res.pitch2D.devPtr);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return driver_format(&from->res.pitch2D.desc, &to->res.pitch2D.format,
                             &to->res.pitch2D.numChannels);
    }
    return fail(cudaErrorInvalidValue);
}

static void runtime_resource(const CUDA_RESOURCE_DESC *from, cudaResourceDesc *to) {
    memset(to, 0, sizeof *to);
    to->resType = from->resType;
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = from->res.array.hArray;
        break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = from->res.mipmap.hMipmappedArray;
        break;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = (void *)from->res.linear.devPtr;
        to->res.linear.desc = runtime_format(from->res.linear.format, from->res.linear.numChannels);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        break;
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
        to->res.pitch2D.desc =
            runtime_format(from->res.pitch2D.format, from->res.pitch2D.numChannels);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        break;
    }
}

static cudaError_t channels_of(const cudaResourceDesc *resource, cudaChannelFormatDesc *channels) {
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
        *channels = resource->res.linear.desc;
    } else if (resource->resType == CU_RESOURCE_TYPE_PITCH2D) {
        *channels = resource->res.pitch2D.desc;
    } else {
        CUarray array = resource->res.array.array;
        if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
            TRY(DRIVER(cuMipmappedArrayGetLevel, &array, resource->res.mipmap.mipmap, 0));
        ArrayShape shape = {0};
        TRY(array_shape(array, &shape));
        *channels = shape.channels;
    }
    return cudaSuccess;
}

static cudaError_t driver_sampling(const cudaTextureDesc *from, cudaChannelFormatDesc channels,
                                   CUDA_TEXTURE_DESC *to) {
    TRY(require(from));
    bool is_float = channels.f == cudaChannelFormatKindFloat;
    bool normalizes = from->readMode == cudaReadModeNormalizedFloat;
    if (normalizes && channels.x == 32)
        return fail(cudaErrorInvalidNormSetting);
    if (!normalizes && !is_float && from->filterMode == CU_TR_FILTER_MODE_LINEAR)
        return fail(cudaErrorInvalidFilterSetting);
    *to = (CUDA_TEXTURE_DESC){
        .filterMode = from->filterMode,
        .flags = (normalizes || is_float ? 0 : CU_TRSF_READ_AS_INTEGER) |
                 (from->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                 (from->sRGB ? CU_TRSF_SRGB : 0) |
                 (from->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                 (from->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp,
    };
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
    return cudaSuccess;
}

static void runtime_sampling(const CUDA_TEXTURE_DESC *from, cudaChannelFormatDesc channels,
                             cudaTextureDesc *to) {
    bool normalizes = channels.f != cudaChannelFormatKindFloat && channels.x < 32 &&
                      !(from->flags & CU_TRSF_READ_AS_INTEGER);
    *to = (cudaTextureDesc){
        .filterMode = from->filterMode,
        .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .sRGB = !!(from->flags & CU_TRSF_SRGB),
        .normalizedCoords = !!(from->flags & CU_TRSF_NORMALIZED_COORDINATES),
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp,
        .disableTrilinearOptimization = !!(from->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .seamlessCubemap = !!(from->flags & CU_TRSF_SEAMLESS_CUBEMAP),
    };
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
}

EXPORT cudaError_t cudaCreateTextureObject(CUtexObject *texture, const cudaResourceDesc *resource,
                                           const cudaTextureDesc *sampling, const void *view) {
    CUDA_RESOURCE_DESC translated_resource;
    TRY(driver_resource(resource, &translated_resource));
    cudaChannelFormatDesc channels;
    TRY(channels_of(resource, &channels));
    CUDA_TEXTURE_DESC translated_sampling;
    TRY(driver_sampling(sampling, channels, &translated_sampling));
    return DRIVER(cuTexObjectCreate, texture, &translated_resource, &translated_sampling, view);
}

EXPORT cudaError_t cudaDestroyTextureObject(CUtexObject texture) {
    return texture ? DRIVER(cuTexObjectDestroy, texture) : cudaSuccess;
}

EXPORT cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                                    CUtexObject texture) {
    TRY(require(resource));
    CUDA_RESOURCE_DESC found = {0};
    TRY(DRIVER(cuTexObjectGetResourceDesc, &found, texture));
    runtime_resource(&found, resource);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling, CUtexObject texture) {
    TRY(require(sampling));
    cudaResourceDesc resource;
    TRY(cudaGetTextureObjectResourceDesc(&resource, texture));
    cudaChannelFormatDesc channels;
    TRY(channels_of(&resource, &channels));
    CUDA_TEXTURE_DESC found = {0};
    TRY(DRIVER(cuTexObjectGetTextureDesc, &found, texture));
    runtime_sampling(&found, channels, sampling);
    return cudaSuccess;
}

EXPORT cudaError_t cudaCreateSurfaceObject(CUsurfObject *surface,
                                           const cudaResourceDesc *resource) {
    CUDA_RESOURCE_DESC translated;
    TRY(driver_resource(resource, &translated));
    return DRIVER(cuSurfObjectCreate, surface, &translated);
}

EXPORT cudaError_t cudaDestroySurfaceObject(CUsurfObject surface) {
    return surface ? DRIVER(cuSurfObjectDestroy, surface) : cudaSuccess;
}

EXPORT cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                                    CUsurfObject surface) {
    TRY(require(resource));
    CUDA_RESOURCE_DESC found = {0};
    TRY(DRIVER(cuSurfObjectGetResourceDesc, &found, surface));
    runtime_resource(&found, resource);
    return cudaSuccess;
}
