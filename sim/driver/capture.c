/* Stream capture: work that is put on a stream becomes a node of a graph. */
#include "sim/driver/graph.h"

Graph *captured_graph(const CapturePoint *point) {
    Graph *graph = point->graph ? object_find(OBJECT_GRAPH, point->graph) : NULL;
    return graph && graph->id == point->graph_id && graph->capturer ? graph : NULL;
}

CUresult forbid_capture(const CapturePoint *point, CUresult failure) {
    Graph *graph = captured_graph(point);
    if (!graph)
        return CUDA_SUCCESS;
    graph->is_invalidated = true;
    return failure;
}

static void start_in(CapturePoint *point, Graph *graph) {
    list_clear(&point->last);
    point->graph = graph;
    point->graph_id = graph->id;
}

static bool has_node(NodeList list, const Node *node) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == node)
            return true;
    return false;
}

CUresult capture_join(CapturePoint *point, const CapturePoint *other) {
    Graph *graph = captured_graph(other);
    if (captured_graph(point) != graph) {
        TRY(forbid_capture(point, CUDA_ERROR_STREAM_CAPTURE_MERGE));
        start_in(point, graph);
    }
    for (size_t i = 0; i < other->last.count; i++)
        if (!has_node(point->last, other->last.items[i]))
            TRY(list_append(&point->last, other->last.items[i]));
    return CUDA_SUCCESS;
}

CUresult submit(Context *context, CUstream handle, Work work) {
    Stream *stream;
    TRY(find_stream(context, handle, &stream));
    Graph *graph = captured_graph(&stream->capture);
    if (!graph)
        return work.run ? work.run(context, work.arguments) : CUDA_SUCCESS;
    REQUIRE(!graph->is_invalidated, STREAM_CAPTURE_INVALIDATED);
    NodeList *last = &stream->capture.last;
    Node *node;
    TRY(add_node(&node, graph, last->items, last->count, work));
    list_clear(last);
    return list_append(last, node);
}

/* The mode says which calls other threads may not make meanwhile. All of them are safe here. */
CUresult cuStreamBeginCapture_v2(CUstream handle, int mode) {
    ENTER_HANDLE(handle);
    REQUIRE(mode >= 0 && mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    REQUIRE(stream != context->legacy_stream, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!captured_graph(&stream->capture), ILLEGAL_STATE);
    Graph *graph = graph_create(OBJECT_GRAPH, NULL);
    REQUIRE(graph, OUT_OF_MEMORY);
    graph->capturer = stream;
    start_in(&stream->capture, graph);
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode) {
    static _Thread_local int current;
    REQUIRE(mode && *mode >= 0 && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    int previous = current;
    current = *mode;
    return GIVE(mode, previous);
}

static CUresult check_finished(const Graph *graph, NodeList last) {
    REQUIRE(!graph->is_invalidated, STREAM_CAPTURE_INVALIDATED);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        REQUIRE(node->successors.count || has_node(last, node), STREAM_CAPTURE_UNJOINED);
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *given) {
    ENTER_HANDLE(handle);
    Graph *graph = captured_graph(&stream->capture);
    REQUIRE(graph, ILLEGAL_STATE);
    if (graph->capturer != stream)
        return forbid_capture(&stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    graph->capturer = NULL;
    CUresult result = check_finished(graph, stream->capture.last);
    if (given)
        *given = result ? NULL : graph;
    if (result || !given)
        object_destroy(graph);
    return result;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, int *status, uint64_t *id, CUgraph *given,
                                   const CUgraphNode **nodes, const CUgraphEdgeData **edges,
                                   size_t *count) {
    ENTER_HANDLE(handle);
    Graph *graph = captured_graph(&stream->capture);
    if (!graph)
        return GIVE(status, CU_STREAM_CAPTURE_STATUS_NONE);
    if (graph->is_invalidated)
        return GIVE(status, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
    REQUIRE(!edges, NOT_SUPPORTED);
    if (id)
        *id = graph->id;
    if (given)
        *given = graph;
    if (nodes)
        *nodes = stream->capture.last.items;
    if (count)
        *count = stream->capture.last.count;
    return GIVE(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuStreamIsCapturing(CUstream stream, int *status) {
    return cuStreamGetCaptureInfo_v3(stream, status, NULL, NULL, NULL, NULL, NULL);
}
