/* The driver API's graphs, stream capture and memory pools, declared as in cuda_api.h. */
#ifndef TOOLKIT_CUDA_GRAPH_API_H
#define TOOLKIT_CUDA_GRAPH_API_H

#include "toolkit/cuda_api.h"

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUmemPoolHandle_st *CUmemoryPool;

typedef enum CUgraphNodeType {
    CU_GRAPH_NODE_TYPE_KERNEL = 0,
    CU_GRAPH_NODE_TYPE_MEMCPY = 1,
    CU_GRAPH_NODE_TYPE_MEMSET = 2,
    CU_GRAPH_NODE_TYPE_HOST = 3,
    CU_GRAPH_NODE_TYPE_GRAPH = 4,
    CU_GRAPH_NODE_TYPE_EMPTY = 5,
    CU_GRAPH_NODE_TYPE_WAIT_EVENT = 6,
    CU_GRAPH_NODE_TYPE_EVENT_RECORD = 7,
} CUgraphNodeType;

typedef enum CUgraphExecUpdateResult {
    CU_GRAPH_EXEC_UPDATE_SUCCESS = 0,
    CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED = 2,
    CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED = 3,
} CUgraphExecUpdateResult;

typedef enum CUmemPool_attribute {
    CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES = 1,
    CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC = 2,
    CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3,
    CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
    CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,
    CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = 6,
    CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7,
    CU_MEMPOOL_ATTR_USED_MEM_HIGH = 8,
} CUmemPool_attribute;

enum {
    CU_STREAM_CAPTURE_STATUS_NONE = 0,
    CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    CU_STREAM_CAPTURE_STATUS_INVALIDATED = 2,
    CU_STREAM_CAPTURE_MODE_GLOBAL = 0,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_EVENT_RECORD_EXTERNAL = 1,
    CU_EVENT_WAIT_EXTERNAL = 1,
    CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = 4,
};

typedef struct CUDA_KERNEL_NODE_PARAMS {
    CUfunction func;
    unsigned gridDimX;
    unsigned gridDimY;
    unsigned gridDimZ;
    unsigned blockDimX;
    unsigned blockDimY;
    unsigned blockDimZ;
    unsigned sharedMemBytes;
    void **kernelParams;
    void **extra;
    CUkernel kern;
    CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct CUDA_MEMSET_NODE_PARAMS {
    CUdeviceptr dst;
    size_t pitch;
    unsigned value;
    unsigned elementSize;
    size_t width;
    size_t height;
} CUDA_MEMSET_NODE_PARAMS;

typedef struct CUDA_HOST_NODE_PARAMS {
    CUhostFn fn;
    void *userData;
} CUDA_HOST_NODE_PARAMS;

typedef struct CUgraphEdgeData {
    unsigned char from_port;
    unsigned char to_port;
    unsigned char type;
    unsigned char reserved[5];
} CUgraphEdgeData;

typedef struct CUgraphExecUpdateResultInfo {
    CUgraphExecUpdateResult result;
    CUgraphNode errorNode;
    CUgraphNode errorFromNode;
} CUgraphExecUpdateResultInfo;

typedef struct CUmemPoolProps {
    int allocType;
    int handleTypes;
    CUmemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned short usage;
    unsigned char reserved[54];
} CUmemPoolProps;

/* The leading parameters of each function that adds a node, and the same as arguments. */
#define NEW_NODE_PARAMETERS CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count
#define NEW_NODE node, graph, after, count

#define CUDA_GRAPH_FUNCTIONS(X)                                                                    \
    X(cuGraphCreate, (CUgraph * graph, unsigned flags))                                            \
    X(cuGraphClone, (CUgraph * clone, CUgraph graph))                                              \
    X(cuGraphDestroy, (CUgraph graph))                                                             \
    X(cuGraphAddKernelNode_v2, (NEW_NODE_PARAMETERS, const CUDA_KERNEL_NODE_PARAMS *launch))       \
    X(cuGraphAddMemcpyNode, (NEW_NODE_PARAMETERS, const CUDA_MEMCPY3D *box, CUcontext context))    \
    X(cuGraphAddMemsetNode,                                                                        \
      (NEW_NODE_PARAMETERS, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context))               \
    X(cuGraphAddHostNode, (NEW_NODE_PARAMETERS, const CUDA_HOST_NODE_PARAMS *call))                \
    X(cuGraphAddChildGraphNode, (NEW_NODE_PARAMETERS, CUgraph child))                              \
    X(cuGraphAddEmptyNode, (NEW_NODE_PARAMETERS))                                                  \
    X(cuGraphAddEventRecordNode, (NEW_NODE_PARAMETERS, CUevent event))                             \
    X(cuGraphAddEventWaitNode, (NEW_NODE_PARAMETERS, CUevent event))                               \
    X(cuGraphAddDependencies_v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,   \
                                  const CUgraphEdgeData *edges, size_t count))                     \
    X(cuGraphGetNodes, (CUgraph graph, CUgraphNode * nodes, size_t *count))                        \
    X(cuGraphGetRootNodes, (CUgraph graph, CUgraphNode * nodes, size_t *count))                    \
    X(cuGraphGetEdges_v2, (CUgraph graph, CUgraphNode * from, CUgraphNode * to,                    \
                           CUgraphEdgeData * edges, size_t *count))                                \
    X(cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType * type))                              \
    X(cuGraphKernelNodeSetParams_v2, (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch))    \
    X(cuGraphInstantiateWithFlags,                                                                 \
      (CUgraphExec * instance, CUgraph graph, unsigned long long flags))                           \
    X(cuGraphExecKernelNodeSetParams_v2,                                                           \
      (CUgraphExec instance, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch))             \
    X(cuGraphExecUpdate_v2,                                                                        \
      (CUgraphExec instance, CUgraph graph, CUgraphExecUpdateResultInfo * outcome))                \
    X(cuGraphExecDestroy, (CUgraphExec instance))                                                  \
    X(cuGraphUpload, (CUgraphExec instance, CUstream stream))                                      \
    X(cuGraphLaunch, (CUgraphExec instance, CUstream stream))                                      \
    X(cuStreamBeginCapture_v2, (CUstream stream, int mode))                                        \
    X(cuStreamEndCapture, (CUstream stream, CUgraph * graph))                                      \
    X(cuStreamGetCaptureInfo_v3,                                                                   \
      (CUstream stream, int *status, uint64_t *id, CUgraph *graph, const CUgraphNode **nodes,      \
       const CUgraphEdgeData **edges, size_t *count))                                              \
    X(cuThreadExchangeStreamCaptureMode, (int *mode))                                              \
    X(cuDeviceGetDefaultMemPool, (CUmemoryPool * pool, CUdevice device))                           \
    X(cuDeviceGetMemPool, (CUmemoryPool * pool, CUdevice device))                                  \
    X(cuDeviceSetMemPool, (CUdevice device, CUmemoryPool pool))                                    \
    X(cuMemPoolCreate, (CUmemoryPool * pool, const CUmemPoolProps *properties))                    \
    X(cuMemPoolDestroy, (CUmemoryPool pool))                                                       \
    X(cuMemPoolGetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value))      \
    X(cuMemPoolSetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value))      \
    X(cuMemPoolTrimTo, (CUmemoryPool pool, size_t size))                                           \
    X(cuMemAllocFromPoolAsync,                                                                     \
      (CUdeviceptr * address, size_t size, CUmemoryPool pool, CUstream stream))

CUDA_GRAPH_FUNCTIONS(CUDA_DECLARE)

// NOLINTEND(readability-identifier-naming)

#endif
