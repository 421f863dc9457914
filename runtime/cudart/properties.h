/* cudaDeviceProp, as a table that also says where each field comes from. */
#ifndef CUDART_PROPERTIES_H
#define CUDART_PROPERTIES_H

#include "toolkit/cuda_api.h"

/* X(type, field, the number of the device attribute for each of its elements) */
#define DEVICE_PROPERTIES(X)                                                                       \
    X(size_t, sharedMemPerBlock, 8)                                                                \
    X(int, regsPerBlock, 12)                                                                       \
    X(int, warpSize, 10)                                                                           \
    X(size_t, memPitch, 11)                                                                        \
    X(int, maxThreadsPerBlock, 1)                                                                  \
    X(int, maxThreadsDim, 2, 3, 4)                                                                 \
    X(int, maxGridSize, 5, 6, 7)                                                                   \
    X(size_t, totalConstMem, 9)                                                                    \
    X(int, major, 75)                                                                              \
    X(int, minor, 76)                                                                              \
    X(size_t, textureAlignment, 14)                                                                \
    X(size_t, texturePitchAlignment, 51)                                                           \
    X(int, multiProcessorCount, 16)                                                                \
    X(int, integrated, 18)                                                                         \
    X(int, canMapHostMemory, 19)                                                                   \
    X(int, maxTexture1D, 21)                                                                       \
    X(int, maxTexture1DMipmap, 77)                                                                 \
    X(int, maxTexture2D, 22, 23)                                                                   \
    X(int, maxTexture2DMipmap, 73, 74)                                                             \
    X(int, maxTexture2DLinear, 70, 71, 72)                                                         \
    X(int, maxTexture2DGather, 45, 46)                                                             \
    X(int, maxTexture3D, 24, 25, 26)                                                               \
    X(int, maxTexture3DAlt, 47, 48, 49)                                                            \
    X(int, maxTextureCubemap, 52)                                                                  \
    X(int, maxTexture1DLayered, 42, 43)                                                            \
    X(int, maxTexture2DLayered, 27, 28, 29)                                                        \
    X(int, maxTextureCubemapLayered, 53, 54)                                                       \
    X(int, maxSurface1D, 55)                                                                       \
    X(int, maxSurface2D, 56, 57)                                                                   \
    X(int, maxSurface3D, 58, 59, 60)                                                               \
    X(int, maxSurface1DLayered, 61, 62)                                                            \
    X(int, maxSurface2DLayered, 63, 64, 65)                                                        \
    X(int, maxSurfaceCubemap, 66)                                                                  \
    X(int, maxSurfaceCubemapLayered, 67, 68)                                                       \
    X(size_t, surfaceAlignment, 30)                                                                \
    X(int, concurrentKernels, 31)                                                                  \
    X(int, ECCEnabled, 32)                                                                         \
    X(int, pciBusID, 33)                                                                           \
    X(int, pciDeviceID, 34)                                                                        \
    X(int, pciDomainID, 50)                                                                        \
    X(int, tccDriver, 35)                                                                          \
    X(int, asyncEngineCount, 40)                                                                   \
    X(int, unifiedAddressing, 41)                                                                  \
    X(int, memoryBusWidth, 37)                                                                     \
    X(int, l2CacheSize, 38)                                                                        \
    X(int, persistingL2CacheMaxSize, 108)                                                          \
    X(int, maxThreadsPerMultiProcessor, 39)                                                        \
    X(int, streamPrioritiesSupported, 78)                                                          \
    X(int, globalL1CacheSupported, 79)                                                             \
    X(int, localL1CacheSupported, 80)                                                              \
    X(size_t, sharedMemPerMultiprocessor, 81)                                                      \
    X(int, regsPerMultiprocessor, 82)                                                              \
    X(int, managedMemory, 83)                                                                      \
    X(int, isMultiGpuBoard, 84)                                                                    \
    X(int, multiGpuBoardGroupID, 85)                                                               \
    X(int, hostNativeAtomicSupported, 86)                                                          \
    X(int, pageableMemoryAccess, 88)                                                               \
    X(int, concurrentManagedAccess, 89)                                                            \
    X(int, computePreemptionSupported, 90)                                                         \
    X(int, canUseHostPointerForRegisteredMem, 91)                                                  \
    X(int, cooperativeLaunch, 95)                                                                  \
    X(size_t, sharedMemPerBlockOptin, 97)                                                          \
    X(int, pageableMemoryAccessUsesHostPageTables, 100)                                            \
    X(int, directManagedMemAccessFromHost, 101)                                                    \
    X(int, maxBlocksPerMultiProcessor, 106)                                                        \
    X(int, accessPolicyMaxWindowSize, 109)                                                         \
    X(size_t, reservedSharedMemPerBlock, 111)                                                      \
    X(int, hostRegisterSupported, 99)                                                              \
    X(int, sparseCudaArraySupported, 112)                                                          \
    X(int, hostRegisterReadOnlySupported, 113)                                                     \
    X(int, timelineSemaphoreInteropSupported, 114)                                                 \
    X(int, memoryPoolsSupported, 115)                                                              \
    X(int, gpuDirectRDMASupported, 116)                                                            \
    X(unsigned, gpuDirectRDMAFlushWritesOptions, 117)                                              \
    X(int, gpuDirectRDMAWritesOrdering, 118)                                                       \
    X(unsigned, memoryPoolSupportedHandleTypes, 119)                                               \
    X(int, deferredMappingCudaArraySupported, 121)                                                 \
    X(int, ipcEventSupported, 125)                                                                 \
    X(int, clusterLaunch, 120)                                                                     \
    X(int, unifiedFunctionPointers, 129)                                                           \
    X(int, deviceNumaConfig, 130)                                                                  \
    X(int, deviceNumaId, 131)                                                                      \
    X(int, mpsEnabled, 133)                                                                        \
    X(int, hostNumaId, 134)                                                                        \
    X(unsigned, gpuPciDeviceID, 139)                                                               \
    X(unsigned, gpuPciSubsystemID, 140)                                                            \
    X(int, hostNumaMultinodeIpcSupported, 143)

typedef struct cudaDeviceProp {
    char name[256];
    CUuuid uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem;
#define PROPERTY_FIELD(type, field, ...) type field[sizeof((uint8_t[]){__VA_ARGS__})];
    DEVICE_PROPERTIES(PROPERTY_FIELD)
#undef PROPERTY_FIELD
    int reserved[56];
} cudaDeviceProp;

#endif
