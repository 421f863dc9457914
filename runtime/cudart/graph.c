/* Graphs. Only kernel and copy nodes need translating; the rest is the driver's as it stands. */
#include "cudart/copy.h"
#include "cudart/registry.h"

static CUcontext current_context(void) {
    CUcontext context = NULL;
    driver.cuCtxGetCurrent(&context);
    return context;
}

static cudaError_t describe_launch(const cudaKernelNodeParams *from, CUDA_KERNEL_NODE_PARAMS *to) {
    TRY(require(from));
    *to = (CUDA_KERNEL_NODE_PARAMS){
        .gridDimX = from->gridDim.x,
        .gridDimY = from->gridDim.y,
        .gridDimZ = from->gridDim.z,
        .blockDimX = from->blockDim.x,
        .blockDimY = from->blockDim.y,
        .blockDimZ = from->blockDim.z,
        .sharedMemBytes = from->sharedMemBytes,
        .kernelParams = from->kernelParams,
        .extra = from->extra,
    };
    return find_function(from->func, &to->func);
}

static cudaError_t describe_copy_1d(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                    CUDA_MEMCPY3D *copy) {
    return describe_copy(in_memory(to, size, 1), in_memory(from, size, 1), (cudaExtent){size, 1, 1},
                         kind, copy);
}

EXPORT cudaError_t cudaGraphCreate(CUgraph *graph, unsigned flags) {
    return DRIVER(cuGraphCreate, graph, flags);
}

EXPORT cudaError_t cudaGraphClone(CUgraph *clone, CUgraph graph) {
    return DRIVER(cuGraphClone, clone, graph);
}

EXPORT cudaError_t cudaGraphDestroy(CUgraph graph) {
    return DRIVER(cuGraphDestroy, graph);
}

EXPORT cudaError_t cudaGraphAddKernelNode(NEW_NODE_PARAMETERS,
                                          const cudaKernelNodeParams *parameters) {
    CUDA_KERNEL_NODE_PARAMS launch;
    TRY(describe_launch(parameters, &launch));
    return DRIVER(cuGraphAddKernelNode_v2, NEW_NODE, &launch);
}

EXPORT cudaError_t cudaGraphAddMemcpyNode(NEW_NODE_PARAMETERS,
                                          const cudaMemcpy3DParms *parameters) {
    CUDA_MEMCPY3D copy;
    TRY(describe_copy_3d(parameters, &copy));
    return DRIVER(cuGraphAddMemcpyNode, NEW_NODE, &copy, current_context());
}

EXPORT cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE_PARAMETERS, void *to, const void *from,
                                            size_t size, cudaMemcpyKind kind) {
    CUDA_MEMCPY3D copy;
    TRY(describe_copy_1d(to, from, size, kind, &copy));
    return DRIVER(cuGraphAddMemcpyNode, NEW_NODE, &copy, current_context());
}

EXPORT cudaError_t cudaGraphAddMemcpyNodeToSymbol(NEW_NODE_PARAMETERS, const void *variable,
                                                  const void *from, size_t size, size_t offset,
                                                  cudaMemcpyKind kind) {
    void *to;
    TRY(find_copied_variable(variable, offset, size, kind, cudaMemcpyHostToDevice, &to));
    return cudaGraphAddMemcpyNode1D(NEW_NODE, to, from, size, kind);
}

EXPORT cudaError_t cudaGraphAddMemcpyNodeFromSymbol(NEW_NODE_PARAMETERS, void *to,
                                                    const void *variable, size_t size,
                                                    size_t offset, cudaMemcpyKind kind) {
    void *from;
    TRY(find_copied_variable(variable, offset, size, kind, cudaMemcpyDeviceToHost, &from));
    return cudaGraphAddMemcpyNode1D(NEW_NODE, to, from, size, kind);
}

EXPORT cudaError_t cudaGraphAddMemsetNode(NEW_NODE_PARAMETERS,
                                          const CUDA_MEMSET_NODE_PARAMS *fill) {
    return DRIVER(cuGraphAddMemsetNode, NEW_NODE, fill, current_context());
}

EXPORT cudaError_t cudaGraphAddHostNode(NEW_NODE_PARAMETERS, const CUDA_HOST_NODE_PARAMS *call) {
    return DRIVER(cuGraphAddHostNode, NEW_NODE, call);
}

EXPORT cudaError_t cudaGraphAddChildGraphNode(NEW_NODE_PARAMETERS, CUgraph child) {
    return DRIVER(cuGraphAddChildGraphNode, NEW_NODE, child);
}

EXPORT cudaError_t cudaGraphAddEmptyNode(NEW_NODE_PARAMETERS) {
    return DRIVER(cuGraphAddEmptyNode, NEW_NODE);
}

EXPORT cudaError_t cudaGraphAddEventRecordNode(NEW_NODE_PARAMETERS, CUevent event) {
    return DRIVER(cuGraphAddEventRecordNode, NEW_NODE, event);
}

EXPORT cudaError_t cudaGraphAddEventWaitNode(NEW_NODE_PARAMETERS, CUevent event) {
    return DRIVER(cuGraphAddEventWaitNode, NEW_NODE, event);
}

EXPORT cudaError_t cudaGraphAddDependencies(CUgraph graph, const CUgraphNode *from,
                                            const CUgraphNode *to, const CUgraphEdgeData *edges,
                                            size_t count) {
    return DRIVER(cuGraphAddDependencies_v2, graph, from, to, edges, count);
}

EXPORT cudaError_t cudaGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    return DRIVER(cuGraphGetNodes, graph, nodes, count);
}

EXPORT cudaError_t cudaGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    return DRIVER(cuGraphGetRootNodes, graph, nodes, count);
}

EXPORT cudaError_t cudaGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                                     CUgraphEdgeData *edges, size_t *count) {
    return DRIVER(cuGraphGetEdges_v2, graph, from, to, edges, count);
}

EXPORT cudaError_t cudaGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    return DRIVER(cuGraphNodeGetType, node, type);
}

EXPORT cudaError_t cudaGraphKernelNodeSetParams(CUgraphNode node,
                                                const cudaKernelNodeParams *parameters) {
    CUDA_KERNEL_NODE_PARAMS launch;
    TRY(describe_launch(parameters, &launch));
    return DRIVER(cuGraphKernelNodeSetParams_v2, node, &launch);
}

EXPORT cudaError_t cudaGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph,
                                                 unsigned long long flags) {
    return DRIVER(cuGraphInstantiateWithFlags, instance, graph, flags);
}

EXPORT cudaError_t cudaGraphInstantiate(CUgraphExec *instance, CUgraph graph,
                                        unsigned long long flags) {
    return cudaGraphInstantiateWithFlags(instance, graph, flags);
}

EXPORT cudaError_t cudaGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                                    const cudaKernelNodeParams *parameters) {
    CUDA_KERNEL_NODE_PARAMS launch;
    TRY(describe_launch(parameters, &launch));
    return DRIVER(cuGraphExecKernelNodeSetParams_v2, instance, node, &launch);
}

EXPORT cudaError_t cudaGraphExecUpdate(CUgraphExec instance, CUgraph graph,
                                       CUgraphExecUpdateResultInfo *outcome) {
    return DRIVER(cuGraphExecUpdate_v2, instance, graph, outcome);
}

EXPORT cudaError_t cudaGraphExecDestroy(CUgraphExec instance) {
    return DRIVER(cuGraphExecDestroy, instance);
}
