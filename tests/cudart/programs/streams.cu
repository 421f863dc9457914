// Streams, events and graphs. Built once for each kind of default stream.
#include "check.h"

#include <pthread.h>

__device__ int cell;

// Appends a decimal digit, so the result tells in which order things ran.
__global__ void append(int *number, int digit) {
    *number = *number * 10 + digit;
}

static void append_nine(void *number) {
    *(int *)number = *(int *)number * 10 + 9;
}

static void note_status(cudaStream_t, cudaError_t status, void *number) {
    *(int *)number += status == cudaSuccess;
}

static int *pinned_zero() {
    int *number;
    OK(cudaMallocHost(&number, sizeof *number));
    *number = 0;
    return number;
}

static void ordering(cudaStream_t first, cudaStream_t second) {
    int *number = allocate<int>(1), *result = pinned_zero();
    cudaEvent_t start, handed;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&handed));
    OK(cudaEventRecord(start, first));
    append<<<1, 1, 0, first>>>(number, 1);
    OK(cudaEventRecord(handed, first));
    OK(cudaStreamWaitEvent(second, handed));
    append<<<1, 1, 0, second>>>(number, 2);
    OK(cudaMemcpyAsync(result, number, 4, cudaMemcpyDeviceToHost, second));
    OK(cudaLaunchHostFunc(second, append_nine, result));
    OK(cudaStreamAddCallback(second, note_status, result, 0));
    OK(cudaStreamSynchronize(second));
    EQUAL(*result, 130);
    OK(cudaStreamQuery(second));
    OK(cudaEventQuery(handed));
    float time = -1;
    OK(cudaEventElapsedTime(&time, start, handed));
    HOLDS(time >= 0);
    OK(cudaEventDestroy(start));
    OK(cudaEventCreateWithFlags(&start, cudaEventDisableTiming));
    OK(cudaEventRecord(start));
    OK(cudaEventSynchronize(start));
    FAILS(cudaEventElapsedTime(&time, handed, start), cudaErrorInvalidResourceHandle);
}

static void properties() {
    int least, greatest, priority, device;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    cudaStream_t stream;
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest));
    unsigned flags;
    OK(cudaStreamGetFlags(stream, &flags));
    OK(cudaStreamGetPriority(stream, &priority));
    OK(cudaStreamGetDevice(stream, &device));
    HOLDS(flags == cudaStreamNonBlocking && priority == greatest && device == 0);
    cudaStreamAttrValue set = {}, got = {};
    set.syncPolicy = cudaSyncPolicyYield;
    OK(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &set));
    OK(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &got));
    EQUAL(got.syncPolicy, cudaSyncPolicyYield);
    OK(cudaStreamDestroy(stream));
}

static unsigned long long id_of(cudaStream_t stream) {
    unsigned long long id;
    OK(cudaStreamGetId(stream, &id));
    return id;
}

static void *use_default_stream(void *other_id) {
    int *number = allocate<int>(1);
    for (int digit = 1; digit <= 3; digit++)
        append<<<1, 1>>>(number, digit);
    EQUAL(fetch(number), 123);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    HOLDS(id_of(0) == id_of(cudaStreamPerThread) && id_of(0) != *(unsigned long long *)other_id);
#else
    HOLDS(id_of(0) == id_of(cudaStreamLegacy) && id_of(0) == *(unsigned long long *)other_id);
#endif
    return NULL;
}

static void threads() {
    unsigned long long id = id_of(0);
    pthread_t threads[4];
    for (pthread_t &thread : threads)
        pthread_create(&thread, NULL, use_default_stream, &id);
    for (pthread_t thread : threads)
        pthread_join(thread, NULL);
}

static cudaGraph_t capture(cudaStream_t first, cudaStream_t second, int *number, int digit) {
    cudaEvent_t fork, join;
    OK(cudaEventCreate(&fork));
    OK(cudaEventCreate(&join));
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, first>>>(number, digit);
    OK(cudaEventRecord(fork, first));
    OK(cudaStreamWaitEvent(second, fork));
    append<<<1, 1, 0, second>>>(number, 2);
    OK(cudaMemsetAsync(number + 1, 1, 4, first));
    OK(cudaEventRecord(join, second));
    OK(cudaStreamWaitEvent(first, join));
    OK(cudaMemcpyToSymbolAsync(cell, number, 4, 0, cudaMemcpyDeviceToDevice, first));
    cudaStreamCaptureStatus status;
    OK(cudaStreamIsCapturing(second, &status));
    EQUAL(status, cudaStreamCaptureStatusActive);
    cudaGraph_t graph;
    OK(cudaStreamEndCapture(first, &graph));
    return graph;
}

static void captured_graph(cudaStream_t first, cudaStream_t second) {
    int *number = allocate<int>(2);
    cudaGraph_t graph = capture(first, second, number, 1);
    EQUAL(fetch(number), 0);
    size_t nodes, roots, edges;
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    OK(cudaGraphGetRootNodes(graph, NULL, &roots));
    OK(cudaGraphGetEdges(graph, NULL, NULL, NULL, &edges));
    HOLDS(nodes == 4 && roots == 1 && edges == 4);
    cudaGraphExec_t instance;
    OK(cudaGraphInstantiate(&instance, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(instance, first));
    OK(cudaStreamSynchronize(first));

    cudaGraphExecUpdateResultInfo outcome;
    OK(cudaGraphExecUpdate(instance, capture(first, second, number, 7), &outcome));
    OK(cudaGraphLaunch(instance, first));
    OK(cudaStreamSynchronize(first));
    int value;
    OK(cudaMemcpyFromSymbol(&value, cell, 4));
    EQUAL(value, 1272);
    EQUAL(fetch(number + 1), 0x01010101);

    OK(cudaGraphCreate(&graph, 0));
    FAILS(cudaGraphExecUpdate(instance, graph, &outcome), cudaErrorGraphExecUpdateFailure);
    EQUAL(outcome.result, cudaGraphExecUpdateErrorTopologyChanged);
    OK(cudaGraphExecDestroy(instance));
}

static void spoiled_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
    FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
    FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal),
          cudaErrorStreamCaptureUnsupported);
    OK(cudaStreamSynchronize(stream));
}

static void built_graph(cudaStream_t stream) {
    int *number = allocate<int>(1), *result = pinned_zero(), digit = 4;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams launch = {(void *)append, 1, 1, 0, arguments, NULL};
    cudaMemsetParams fill = {number, 0, 3, 4, 1, 1};
    cudaHostNodeParams call = {append_nine, result};
    cudaGraph_t graph, child;
    cudaGraphNode_t kernel, filled, inner, nested, copied, called;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphCreate(&child, 0));
    OK(cudaGraphAddKernelNode(&kernel, graph, NULL, 0, &launch));
    digit = 5;
    OK(cudaGraphAddKernelNode(&inner, child, NULL, 0, &launch));
    OK(cudaGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
    OK(cudaGraphDestroy(child));
    OK(cudaGraphAddMemcpyNode1D(&copied, graph, &nested, 1, result, number, 4, cudaMemcpyDefault));
    OK(cudaGraphAddHostNode(&called, graph, &copied, 1, &call));
    // The node that is added last runs first.
    OK(cudaGraphAddMemsetNode(&filled, graph, NULL, 0, &fill));
    OK(cudaGraphAddDependencies(graph, &filled, &kernel, NULL, 1));
    cudaGraphNodeType type;
    OK(cudaGraphNodeGetType(called, &type));
    EQUAL(type, cudaGraphNodeTypeHost);

    cudaGraphExec_t instance;
    OK(cudaGraphInstantiate(&instance, graph));
    OK(cudaGraphLaunch(instance, stream));
    OK(cudaStreamSynchronize(stream));
    EQUAL(*result, 3459);
    digit = 8;
    OK(cudaGraphExecKernelNodeSetParams(instance, kernel, &launch));
    OK(cudaGraphLaunch(instance, 0));
    OK(cudaStreamSynchronize(0));
    EQUAL(*result, 3859);

    cudaGraph_t clone;
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphAddDependencies(graph, &called, &filled, NULL, 1));
    FAILS(cudaGraphInstantiate(&instance, graph), cudaErrorInvalidValue);
    OK(cudaGraphInstantiate(&instance, clone));
    OK(cudaGraphLaunch(instance, stream));
    OK(cudaStreamSynchronize(stream));
    EQUAL(*result, 3459);
}

int main() {
    cudaStream_t first, second;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    ordering(first, second);
    properties();
    threads();
    captured_graph(first, second);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    captured_graph(0, second);
#endif
    spoiled_capture(first);
    built_graph(first);
}
