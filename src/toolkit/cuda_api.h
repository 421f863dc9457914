/* The part of the documented CUDA driver API that we call or simulate, declared here so that
 * nothing needs a CUDA toolkit to build. Names, values and layouts are those of NVIDIA's cuda.h,
 * and functions go by the names that libcuda.so.1 exports. */
#ifndef TOOLKIT_CUDA_API_H
#define TOOLKIT_CUDA_API_H

#include "toolkit/cuda_constants.h"

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUlib_st *CUlibrary;
typedef struct CUkern_st *CUkernel;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUarray_st *CUarray;
typedef struct CUmipmappedArray_st *CUmipmappedArray;

typedef void (*CUhostFn)(void *data);
typedef void (*CUstreamCallback)(CUstream stream, CUresult status, void *data);
typedef size_t (*CUoccupancyB2DSize)(int block_size);

typedef struct CUuuid {
    char bytes[16];
} CUuuid;

typedef struct CUmemLocation {
    int type;
    int id;
} CUmemLocation;

typedef struct CUlaunchAttribute {
    CUlaunchAttributeID id;
    union {
        uint64_t pad[8];
        int cooperative;
        struct {
            unsigned x, y, z;
        } clusterDim;
    } value;
} CUlaunchAttribute;

typedef struct CUlaunchConfig {
    unsigned gridDimX;
    unsigned gridDimY;
    unsigned gridDimZ;
    unsigned blockDimX;
    unsigned blockDimY;
    unsigned blockDimZ;
    unsigned sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

typedef struct CUDA_MEMCPY2D {
    size_t srcXInBytes;
    size_t srcY;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    size_t srcPitch;
    size_t dstXInBytes;
    size_t dstY;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    size_t dstPitch;
    size_t WidthInBytes;
    size_t Height;
} CUDA_MEMCPY2D;

typedef struct CUDA_MEMCPY3D {
    size_t srcXInBytes;
    size_t srcY;
    size_t srcZ;
    size_t srcLOD;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    void *reserved0;
    size_t srcPitch;
    size_t srcHeight;
    size_t dstXInBytes;
    size_t dstY;
    size_t dstZ;
    size_t dstLOD;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    void *reserved1;
    size_t dstPitch;
    size_t dstHeight;
    size_t WidthInBytes;
    size_t Height;
    size_t Depth;
} CUDA_MEMCPY3D;

typedef struct CUDA_ARRAY_DESCRIPTOR {
    size_t Width;
    size_t Height;
    CUarray_format Format;
    unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct CUDA_ARRAY3D_DESCRIPTOR {
    size_t Width;
    size_t Height;
    size_t Depth;
    CUarray_format Format;
    unsigned NumChannels;
    unsigned Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct CUDA_TEXTURE_DESC {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    unsigned flags;
    unsigned maxAnisotropy;
    CUfilter_mode mipmapFilterMode;
    float mipmapLevelBias;
    float minMipmapLevelClamp;
    float maxMipmapLevelClamp;
    float borderColor[4];
    int reserved[12];
} CUDA_TEXTURE_DESC;

// NOLINTNEXTLINE(bugprone-tagged-union-member-count): the last member only gives the size.
typedef struct CUDA_RESOURCE_DESC {
    CUresourcetype resType;
    union {
        struct {
            CUarray hArray;
        } array;
        struct {
            CUmipmappedArray hMipmappedArray;
        } mipmap;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t width;
            size_t height;
            size_t pitchInBytes;
        } pitch2D;
        int reserved[32];
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;

/* X(name, parameters) for each entry point; all return CUresult. An older driver lacks the newest
 * ones, so a caller looks up only those that it uses. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, (unsigned flags))                                                                    \
    X(cuDriverGetVersion, (int *version))                                                          \
    X(cuGetErrorName, (CUresult error, const char **name))                                         \
    X(cuGetErrorString, (CUresult error, const char **text))                                       \
    X(cuGetProcAddress_v2,                                                                         \
      (const char *name, void **address, int version, uint64_t flags, int *status))                \
    X(cuGetExportTable, (const void **table, const CUuuid *id))                                    \
    X(cuDeviceGet, (CUdevice * device, int ordinal))                                               \
    X(cuDeviceGetCount, (int *count))                                                              \
    X(cuDeviceGetName, (char *name, int size, CUdevice device))                                    \
    X(cuDeviceGetUuid_v2, (CUuuid * uuid, CUdevice device))                                        \
    X(cuDeviceGetPCIBusId, (char *text, int size, CUdevice device))                                \
    X(cuDeviceGetByPCIBusId, (CUdevice * device, const char *text))                                \
    X(cuDeviceTotalMem_v2, (size_t *size, CUdevice device))                                        \
    X(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device))           \
    X(cuDeviceComputeCapability, (int *major, int *minor, CUdevice device))                        \
    X(cuDeviceCanAccessPeer, (int *can, CUdevice device, CUdevice peer))                           \
    X(cuDevicePrimaryCtxRetain, (CUcontext * context, CUdevice device))                            \
    X(cuDevicePrimaryCtxRelease_v2, (CUdevice device))                                             \
    X(cuDevicePrimaryCtxReset_v2, (CUdevice device))                                               \
    X(cuDevicePrimaryCtxSetFlags_v2, (CUdevice device, unsigned flags))                            \
    X(cuDevicePrimaryCtxGetState, (CUdevice device, unsigned *flags, int *active))                 \
    X(cuCtxCreate_v2, (CUcontext * context, unsigned flags, CUdevice device))                      \
    X(cuCtxCreate_v4, (CUcontext * context, void *parameters, unsigned flags, CUdevice device))    \
    X(cuCtxDestroy_v2, (CUcontext context))                                                        \
    X(cuCtxPushCurrent_v2, (CUcontext context))                                                    \
    X(cuCtxPopCurrent_v2, (CUcontext * context))                                                   \
    X(cuCtxSetCurrent, (CUcontext context))                                                        \
    X(cuCtxGetCurrent, (CUcontext * context))                                                      \
    X(cuCtxGetDevice, (CUdevice * device))                                                         \
    X(cuCtxGetFlags, (unsigned *flags))                                                            \
    X(cuCtxGetId, (CUcontext context, unsigned long long *id))                                     \
    X(cuCtxGetApiVersion, (CUcontext context, unsigned *version))                                  \
    X(cuCtxSynchronize, (void))                                                                    \
    X(cuCtxSetLimit, (CUlimit limit, size_t value))                                                \
    X(cuCtxGetLimit, (size_t *value, CUlimit limit))                                               \
    X(cuCtxSetCacheConfig, (int preference))                                                       \
    X(cuCtxGetCacheConfig, (int *preference))                                                      \
    X(cuCtxGetStreamPriorityRange, (int *least, int *greatest))                                    \
    X(cuCtxResetPersistingL2Cache, (void))                                                         \
    X(cuProfilerStart, (void))                                                                     \
    X(cuProfilerStop, (void))                                                                      \
    X(cuModuleLoad, (CUmodule * module, const char *path))                                         \
    X(cuModuleLoadData, (CUmodule * module, const void *image))                                    \
    X(cuModuleLoadDataEx, (CUmodule * module, const void *image, unsigned count,                   \
                           CUjit_option *options, void **values))                                  \
    X(cuModuleLoadFatBinary, (CUmodule * module, const void *image))                               \
    X(cuModuleUnload, (CUmodule module))                                                           \
    X(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char *name))             \
    X(cuModuleGetFunctionCount, (unsigned *count, CUmodule module))                                \
    X(cuModuleEnumerateFunctions, (CUfunction * functions, unsigned count, CUmodule module))       \
    X(cuModuleGetGlobal_v2,                                                                        \
      (CUdeviceptr * address, size_t *size, CUmodule module, const char *name))                    \
    X(cuLinkCreate_v2, (unsigned count, CUjit_option *options, void **values, CUlinkState *link))  \
    X(cuLinkAddData_v2, (CUlinkState link, CUjitInputType type, void *data, size_t size,           \
                         const char *name, unsigned count, CUjit_option *options, void **values))  \
    X(cuLinkAddFile_v2, (CUlinkState link, CUjitInputType type, const char *path, unsigned count,  \
                         CUjit_option *options, void **values))                                    \
    X(cuLinkComplete, (CUlinkState link, void **image, size_t *size))                              \
    X(cuLinkDestroy, (CUlinkState link))                                                           \
    X(cuLibraryLoadData,                                                                           \
      (CUlibrary * library, const void *image, CUjit_option *options, void **values,               \
       unsigned count, int *library_options, void **library_values, unsigned library_count))       \
    X(cuLibraryLoadFromFile,                                                                       \
      (CUlibrary * library, const char *path, CUjit_option *options, void **values,                \
       unsigned count, int *library_options, void **library_values, unsigned library_count))       \
    X(cuLibraryUnload, (CUlibrary library))                                                        \
    X(cuLibraryGetKernel, (CUkernel * kernel, CUlibrary library, const char *name))                \
    X(cuLibraryGetKernelCount, (unsigned *count, CUlibrary library))                               \
    X(cuLibraryEnumerateKernels, (CUkernel * kernels, unsigned count, CUlibrary library))          \
    X(cuLibraryGetModule, (CUmodule * module, CUlibrary library))                                  \
    X(cuLibraryGetGlobal,                                                                          \
      (CUdeviceptr * address, size_t *size, CUlibrary library, const char *name))                  \
    X(cuLibraryGetManaged,                                                                         \
      (CUdeviceptr * address, size_t *size, CUlibrary library, const char *name))                  \
    X(cuKernelGetFunction, (CUfunction * function, CUkernel kernel))                               \
    X(cuKernelGetAttribute,                                                                        \
      (int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device))              \
    X(cuKernelSetAttribute,                                                                        \
      (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device))               \
    X(cuFuncGetAttribute, (int *value, CUfunction_attribute attribute, CUfunction function))       \
    X(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value))        \
    X(cuFuncSetCacheConfig, (CUfunction function, int preference))                                 \
    X(cuFuncGetModule, (CUmodule * module, CUfunction function))                                   \
    X(cuFuncGetName, (const char **name, CUfunction function))                                     \
    X(cuFuncGetParamInfo, (CUfunction function, size_t index, size_t *offset, size_t *size))       \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor,                                                 \
      (int *count, CUfunction function, int block_size, size_t shared_size))                       \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,                                        \
      (int *count, CUfunction function, int block_size, size_t shared_size, unsigned flags))       \
    X(cuOccupancyMaxPotentialBlockSize,                                                            \
      (int *grid_size, int *block_size, CUfunction function, CUoccupancyB2DSize shared_size_of,    \
       size_t shared_size, int limit))                                                             \
    X(cuOccupancyAvailableDynamicSMemPerBlock,                                                     \
      (size_t *size, CUfunction function, int block_count, int block_size))                        \
    X(cuOccupancyMaxPotentialClusterSize,                                                          \
      (int *size, CUfunction kernel, const CUlaunchConfig *config))                                \
    X(cuOccupancyMaxActiveClusters, (int *count, CUfunction kernel, const CUlaunchConfig *config)) \
    X(cuLaunchKernel, (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,     \
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size, \
                       CUstream stream, void **arguments, void **extra))                           \
    X(cuLaunchCooperativeKernel,                                                                   \
      (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,   \
       unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream,                  \
       void **arguments))                                                                          \
    X(cuLaunchKernelEx,                                                                            \
      (const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra))         \
    X(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data))                          \
    X(cuMemGetInfo_v2, (size_t *free, size_t *total))                                              \
    X(cuMemAlloc_v2, (CUdeviceptr * address, size_t size))                                         \
    X(cuMemAllocPitch_v2,                                                                          \
      (CUdeviceptr * address, size_t *pitch, size_t width, size_t height, unsigned element_size))  \
    X(cuMemAllocManaged, (CUdeviceptr * address, size_t size, unsigned flags))                     \
    X(cuMemAllocAsync, (CUdeviceptr * address, size_t size, CUstream stream))                      \
    X(cuMemFree_v2, (CUdeviceptr address))                                                         \
    X(cuMemFreeAsync, (CUdeviceptr address, CUstream stream))                                      \
    X(cuMemAllocHost_v2, (void **pointer, size_t size))                                            \
    X(cuMemHostAlloc, (void **pointer, size_t size, unsigned flags))                               \
    X(cuMemFreeHost, (void *pointer))                                                              \
    X(cuMemHostRegister_v2, (void *pointer, size_t size, unsigned flags))                          \
    X(cuMemHostUnregister, (void *pointer))                                                        \
    X(cuMemHostGetDevicePointer_v2, (CUdeviceptr * address, void *pointer, unsigned flags))        \
    X(cuMemHostGetFlags, (unsigned *flags, void *pointer))                                         \
    X(cuMemGetAddressRange_v2, (CUdeviceptr * base, size_t *size, CUdeviceptr address))            \
    X(cuMemPrefetchAsync, (CUdeviceptr address, size_t size, CUdevice device, CUstream stream))    \
    X(cuMemPrefetchAsync_v2,                                                                       \
      (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags, CUstream stream)) \
    X(cuMemAdvise, (CUdeviceptr address, size_t size, int advice, CUdevice device))                \
    X(cuMemAdvise_v2, (CUdeviceptr address, size_t size, int advice, CUmemLocation location))      \
    X(cuPointerGetAttribute, (void *value, CUpointer_attribute attribute, CUdeviceptr address))    \
    X(cuPointerGetAttributes,                                                                      \
      (unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address))       \
    X(cuMemcpy, (CUdeviceptr to, CUdeviceptr from, size_t size))                                   \
    X(cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream))             \
    X(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t size))                            \
    X(cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t size, CUstream stream))      \
    X(cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t size))                                  \
    X(cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t size, CUstream stream))            \
    X(cuMemcpyDtoD_v2, (CUdeviceptr to, CUdeviceptr from, size_t size))                            \
    X(cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream))      \
    X(cuMemcpyHtoA_v2, (CUarray to, size_t offset, const void *from, size_t size))                 \
    X(cuMemcpyAtoH_v2, (void *to, CUarray from, size_t offset, size_t size))                       \
    X(cuMemcpy2D_v2, (const CUDA_MEMCPY2D *copy))                                                  \
    X(cuMemcpy2DUnaligned_v2, (const CUDA_MEMCPY2D *copy))                                         \
    X(cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy, CUstream stream))                            \
    X(cuMemcpy3D_v2, (const CUDA_MEMCPY3D *copy))                                                  \
    X(cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *copy, CUstream stream))                            \
    X(cuMemsetD8_v2, (CUdeviceptr to, unsigned char value, size_t count))                          \
    X(cuMemsetD16_v2, (CUdeviceptr to, unsigned short value, size_t count))                        \
    X(cuMemsetD32_v2, (CUdeviceptr to, unsigned value, size_t count))                              \
    X(cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t count, CUstream stream))       \
    X(cuMemsetD16Async, (CUdeviceptr to, unsigned short value, size_t count, CUstream stream))     \
    X(cuMemsetD32Async, (CUdeviceptr to, unsigned value, size_t count, CUstream stream))           \
    X(cuMemsetD2D8_v2,                                                                             \
      (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height))            \
    X(cuMemsetD2D16_v2,                                                                            \
      (CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height))           \
    X(cuMemsetD2D32_v2,                                                                            \
      (CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height))                 \
    X(cuMemsetD2D8Async, (CUdeviceptr to, size_t pitch, unsigned char value, size_t width,         \
                          size_t height, CUstream stream))                                         \
    X(cuArrayCreate_v2, (CUarray * array, const CUDA_ARRAY_DESCRIPTOR *descriptor))                \
    X(cuArray3DCreate_v2, (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR *descriptor))            \
    X(cuArrayGetDescriptor_v2, (CUDA_ARRAY_DESCRIPTOR * descriptor, CUarray array))                \
    X(cuArray3DGetDescriptor_v2, (CUDA_ARRAY3D_DESCRIPTOR * descriptor, CUarray array))            \
    X(cuArrayDestroy, (CUarray array))                                                             \
    X(cuMipmappedArrayCreate, (CUmipmappedArray * mipmap,                                          \
                               const CUDA_ARRAY3D_DESCRIPTOR *descriptor, unsigned level_count))   \
    X(cuMipmappedArrayGetLevel, (CUarray * array, CUmipmappedArray mipmap, unsigned level))        \
    X(cuMipmappedArrayDestroy, (CUmipmappedArray mipmap))                                          \
    X(cuTexObjectCreate, (CUtexObject * texture, const CUDA_RESOURCE_DESC *resource,               \
                          const CUDA_TEXTURE_DESC *sampling, const void *view))                    \
    X(cuTexObjectGetResourceDesc, (CUDA_RESOURCE_DESC * resource, CUtexObject handle))             \
    X(cuTexObjectGetTextureDesc, (CUDA_TEXTURE_DESC * sampling, CUtexObject handle))               \
    X(cuTexObjectDestroy, (CUtexObject texture))                                                   \
    X(cuSurfObjectCreate, (CUsurfObject * surface, const CUDA_RESOURCE_DESC *resource))            \
    X(cuSurfObjectGetResourceDesc, (CUDA_RESOURCE_DESC * resource, CUsurfObject surface))          \
    X(cuSurfObjectDestroy, (CUsurfObject surface))                                                 \
    X(cuStreamCreate, (CUstream * stream, unsigned flags))                                         \
    X(cuStreamCreateWithPriority, (CUstream * stream, unsigned flags, int priority))               \
    X(cuStreamDestroy_v2, (CUstream stream))                                                       \
    X(cuStreamGetFlags, (CUstream stream, unsigned *flags))                                        \
    X(cuStreamGetPriority, (CUstream stream, int *priority))                                       \
    X(cuStreamGetId, (CUstream stream, unsigned long long *id))                                    \
    X(cuStreamGetDevice, (CUstream stream, CUdevice * device))                                     \
    X(cuStreamGetCtx, (CUstream stream, CUcontext * context))                                      \
    X(cuStreamGetAttribute, (CUstream stream, CUlaunchAttributeID attribute, void *value))         \
    X(cuStreamSetAttribute, (CUstream stream, CUlaunchAttributeID attribute, const void *value))   \
    X(cuStreamIsCapturing, (CUstream stream, int *status))                                         \
    X(cuStreamQuery, (CUstream stream))                                                            \
    X(cuStreamSynchronize, (CUstream stream))                                                      \
    X(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags))                         \
    X(cuStreamAddCallback,                                                                         \
      (CUstream stream, CUstreamCallback callback, void *data, unsigned flags))                    \
    X(cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr address, size_t size, unsigned flags)) \
    X(cuEventCreate, (CUevent * event, unsigned flags))                                            \
    X(cuEventDestroy_v2, (CUevent event))                                                          \
    X(cuEventRecord, (CUevent event, CUstream stream))                                             \
    X(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags))                    \
    X(cuEventQuery, (CUevent event))                                                               \
    X(cuEventSynchronize, (CUevent event))                                                         \
    X(cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end))

/* Prototypes. The simulator defines them; a caller that uses dlopen takes their types with
 * `__typeof__(cuInit) *`. */
#define CUDA_DECLARE(name, parameters)                                                             \
    __attribute__((visibility("default"))) CUresult name parameters;
CUDA_FUNCTIONS(CUDA_DECLARE)

// NOLINTEND(readability-identifier-naming)

#endif
