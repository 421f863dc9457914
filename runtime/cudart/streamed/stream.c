/* What can be asked of a stream, or done to one. */
#include "cudart/streamed/default_stream.h"

EXPORT cudaError_t PTSZ(cudaStreamSynchronize)(CUstream stream) {
    return DRIVER(cuStreamSynchronize, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaStreamQuery)(CUstream stream) {
    return DRIVER(cuStreamQuery, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaStreamWaitEvent)(CUstream stream, CUevent event, unsigned flags) {
    return DRIVER(cuStreamWaitEvent, or_default(stream), event, flags);
}

EXPORT cudaError_t PTSZ(cudaEventRecord)(CUevent event, CUstream stream) {
    return DRIVER(cuEventRecord, event, or_default(stream));
}

EXPORT cudaError_t PTSZ(cudaEventRecordWithFlags)(CUevent event, CUstream stream, unsigned flags) {
    return DRIVER(cuEventRecordWithFlags, event, or_default(stream), flags);
}

EXPORT cudaError_t PTSZ(cudaStreamAddCallback)(CUstream stream, CUstreamCallback callback,
                                               void *data, unsigned flags) {
    return DRIVER(cuStreamAddCallback, or_default(stream), callback, data, flags);
}

EXPORT cudaError_t PTSZ(cudaStreamGetFlags)(CUstream stream, unsigned *flags) {
    return DRIVER(cuStreamGetFlags, or_default(stream), flags);
}

EXPORT cudaError_t PTSZ(cudaStreamGetPriority)(CUstream stream, int *priority) {
    return DRIVER(cuStreamGetPriority, or_default(stream), priority);
}

EXPORT cudaError_t PTSZ(cudaStreamGetId)(CUstream stream, unsigned long long *id) {
    return DRIVER(cuStreamGetId, or_default(stream), id);
}

EXPORT cudaError_t PTSZ(cudaStreamGetDevice)(CUstream stream, int *device) {
    return DRIVER(cuStreamGetDevice, or_default(stream), device);
}

EXPORT cudaError_t PTSZ(cudaStreamGetAttribute)(CUstream stream, CUlaunchAttributeID attribute,
                                                void *value) {
    return DRIVER(cuStreamGetAttribute, or_default(stream), attribute, value);
}

EXPORT cudaError_t PTSZ(cudaStreamSetAttribute)(CUstream stream, CUlaunchAttributeID attribute,
                                                const void *value) {
    return DRIVER(cuStreamSetAttribute, or_default(stream), attribute, value);
}

EXPORT cudaError_t PTSZ(cudaStreamBeginCapture)(CUstream stream, int mode) {
    return DRIVER(cuStreamBeginCapture_v2, or_default(stream), mode);
}

EXPORT cudaError_t PTSZ(cudaStreamEndCapture)(CUstream stream, CUgraph *graph) {
    return DRIVER(cuStreamEndCapture, or_default(stream), graph);
}

EXPORT cudaError_t PTSZ(cudaStreamIsCapturing)(CUstream stream, int *status) {
    return DRIVER(cuStreamIsCapturing, or_default(stream), status);
}

EXPORT cudaError_t PTSZ(cudaStreamGetCaptureInfo)(CUstream stream, int *status, uint64_t *id,
                                                  CUgraph *graph, const CUgraphNode **nodes,
                                                  const CUgraphEdgeData **edges, size_t *count) {
    return DRIVER(cuStreamGetCaptureInfo_v3, or_default(stream), status, id, graph, nodes, edges,
                  count);
}

EXPORT cudaError_t PTSZ(cudaGetDriverEntryPointByVersion)(const char *name, void **address,
                                                          unsigned version, uint64_t flags,
                                                          int *status) {
    /* Without a flag the function is to have the caller's default stream. The flag that asks for
     * that stream has the value of its handle. */
    if (!flags)
        flags = (uintptr_t)DEFAULT_STREAM;
    return DRIVER(cuGetProcAddress_v2, name, address, version, flags, status);
}

EXPORT cudaError_t PTSZ(cudaGetDriverEntryPoint)(const char *name, void **address, uint64_t flags,
                                                 int *status) {
    return PTSZ(cudaGetDriverEntryPointByVersion)(name, address, RUNTIME_VERSION, flags, status);
}
