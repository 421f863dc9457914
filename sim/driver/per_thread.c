/* The entry points of a program that is built with a default stream for each thread. */
#include "sim/driver/graph.h"

// NOLINTBEGIN(misc-use-internal-linkage): programs call them.
#define DEFINE(name, parameters, call)                                                             \
    CUDA_DECLARE(name, parameters)                                                                 \
    CUresult name parameters {                                                                     \
        use_own_stream(true);                                                                      \
        CUresult result = call;                                                                    \
        use_own_stream(false);                                                                     \
        return result;                                                                             \
    }
#define PTSZ(name, parameters, arguments) DEFINE(name##_ptsz, parameters, name arguments)

/* These wait for the stream, and so cannot be captured. */
#define PTDS(name, parameters, arguments)                                                          \
    DEFINE(name##_ptds, parameters, cuStreamSynchronize(NULL) ?: name arguments)

PTSZ(cuEventRecord, (CUevent event, CUstream stream), (event, stream))
PTSZ(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
     (event, stream, flags))
PTSZ(cuGraphLaunch, (CUgraphExec instance, CUstream stream), (instance, stream))
PTSZ(cuGraphUpload, (CUgraphExec instance, CUstream stream), (instance, stream))
PTSZ(cuLaunchCooperativeKernel,
     (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
      unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **arguments),
     (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream, arguments))
PTSZ(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data), (stream, function, data))
PTSZ(cuLaunchKernel,
     (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
      unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **arguments,
      void **extra),
     (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream, arguments,
      extra))
PTSZ(cuLaunchKernelEx,
     (const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra),
     (config, function, arguments, extra))
PTSZ(cuMemAllocAsync, (CUdeviceptr * address, size_t size, CUstream stream),
     (address, size, stream))
PTSZ(cuMemAllocFromPoolAsync,
     (CUdeviceptr * address, size_t size, CUmemoryPool pool, CUstream stream),
     (address, size, pool, stream))
PTSZ(cuMemFreeAsync, (CUdeviceptr address, CUstream stream), (address, stream))
PTSZ(cuMemPrefetchAsync_v2,
     (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags, CUstream stream),
     (address, size, location, flags, stream))
PTSZ(cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy, CUstream stream), (copy, stream))
PTSZ(cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *copy, CUstream stream), (copy, stream))
PTSZ(cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
     (to, from, size, stream))
PTSZ(cuMemcpyAtoHAsync_v2, (void *to, CUarray from, size_t offset, size_t size, CUstream stream),
     (to, from, offset, size, stream))
PTSZ(cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
     (to, from, size, stream))
PTSZ(cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t size, CUstream stream),
     (to, from, size, stream))
PTSZ(cuMemcpyHtoAAsync_v2,
     (CUarray to, size_t offset, const void *from, size_t size, CUstream stream),
     (to, offset, from, size, stream))
PTSZ(cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t size, CUstream stream),
     (to, from, size, stream))
PTSZ(cuMemcpyPeerAsync,
     (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
      CUstream stream),
     (to, to_context, from, from_context, size, stream))
PTSZ(cuMemsetD16Async, (CUdeviceptr to, unsigned short value, size_t count, CUstream stream),
     (to, value, count, stream))
PTSZ(cuMemsetD2D16Async,
     (CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
      CUstream stream),
     (to, pitch, value, width, height, stream))
PTSZ(cuMemsetD2D32Async,
     (CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height, CUstream stream),
     (to, pitch, value, width, height, stream))
PTSZ(cuMemsetD2D8Async,
     (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
      CUstream stream),
     (to, pitch, value, width, height, stream))
PTSZ(cuMemsetD32Async, (CUdeviceptr to, unsigned value, size_t count, CUstream stream),
     (to, value, count, stream))
PTSZ(cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t count, CUstream stream),
     (to, value, count, stream))
PTSZ(cuStreamAddCallback, (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
     (stream, callback, data, flags))
PTSZ(cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr address, size_t size, unsigned flags),
     (stream, address, size, flags))
PTSZ(cuStreamBeginCapture_v2, (CUstream stream, int mode), (stream, mode))
PTSZ(cuStreamEndCapture, (CUstream stream, CUgraph *graph), (stream, graph))
PTSZ(cuStreamGetAttribute, (CUstream stream, CUlaunchAttributeID attribute, void *value),
     (stream, attribute, value))
PTSZ(cuStreamGetCaptureInfo_v3,
     (CUstream stream, int *status, uint64_t *id, CUgraph *graph, const CUgraphNode **nodes,
      const CUgraphEdgeData **edges, size_t *count),
     (stream, status, id, graph, nodes, edges, count))
PTSZ(cuStreamGetCtx, (CUstream stream, CUcontext *context), (stream, context))
PTSZ(cuStreamGetCtx_v2, (CUstream stream, CUcontext *owner, void **green_context),
     (stream, owner, green_context))
PTSZ(cuStreamGetDevice, (CUstream stream, CUdevice *device), (stream, device))
PTSZ(cuStreamGetFlags, (CUstream stream, unsigned *flags), (stream, flags))
PTSZ(cuStreamGetId, (CUstream stream, unsigned long long *id), (stream, id))
PTSZ(cuStreamGetPriority, (CUstream stream, int *priority), (stream, priority))
PTSZ(cuStreamIsCapturing, (CUstream stream, int *status), (stream, status))
PTSZ(cuStreamQuery, (CUstream stream), (stream))
PTSZ(cuStreamSetAttribute, (CUstream stream, CUlaunchAttributeID attribute, const void *value),
     (stream, attribute, value))
PTSZ(cuStreamSynchronize, (CUstream stream), (stream))
PTSZ(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), (stream, event, flags))
PTSZ(cuStreamWriteValue32_v2,
     (CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags),
     (stream, address, value, flags))
PTSZ(cuStreamWriteValue64_v2,
     (CUstream stream, CUdeviceptr address, uint64_t value, unsigned flags),
     (stream, address, value, flags))

PTDS(cuMemcpy, (CUdeviceptr to, CUdeviceptr from, size_t size), (to, from, size))
PTDS(cuMemcpy2DUnaligned_v2, (const CUDA_MEMCPY2D *copy), (copy))
PTDS(cuMemcpy2D_v2, (const CUDA_MEMCPY2D *copy), (copy))
PTDS(cuMemcpy3D_v2, (const CUDA_MEMCPY3D *copy), (copy))
PTDS(cuMemcpyAtoA_v2, (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size),
     (to, to_offset, from, from_offset, size))
PTDS(cuMemcpyAtoD_v2, (CUdeviceptr to, CUarray from, size_t offset, size_t size),
     (to, from, offset, size))
PTDS(cuMemcpyAtoH_v2, (void *to, CUarray from, size_t offset, size_t size),
     (to, from, offset, size))
PTDS(cuMemcpyDtoA_v2, (CUarray to, size_t offset, CUdeviceptr from, size_t size),
     (to, offset, from, size))
PTDS(cuMemcpyDtoD_v2, (CUdeviceptr to, CUdeviceptr from, size_t size), (to, from, size))
PTDS(cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t size), (to, from, size))
PTDS(cuMemcpyHtoA_v2, (CUarray to, size_t offset, const void *from, size_t size),
     (to, offset, from, size))
PTDS(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t size), (to, from, size))
PTDS(cuMemcpyPeer,
     (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size),
     (to, to_context, from, from_context, size))
PTDS(cuMemsetD16_v2, (CUdeviceptr to, unsigned short value, size_t count), (to, value, count))
PTDS(cuMemsetD2D16_v2,
     (CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height),
     (to, pitch, value, width, height))
PTDS(cuMemsetD2D32_v2, (CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height),
     (to, pitch, value, width, height))
PTDS(cuMemsetD2D8_v2,
     (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height),
     (to, pitch, value, width, height))
PTDS(cuMemsetD32_v2, (CUdeviceptr to, unsigned value, size_t count), (to, value, count))
PTDS(cuMemsetD8_v2, (CUdeviceptr to, unsigned char value, size_t count), (to, value, count))
// NOLINTEND(misc-use-internal-linkage)
