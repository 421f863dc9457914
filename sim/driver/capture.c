/* Stream capture: work that is put on a stream becomes a node of a graph. */
#include "sim/driver/graph.h"

#include <stdlib.h>

static Graph *captures;               /* those that go on */
static _Thread_local int thread_mode; /* its address stands for the thread */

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

/* A stream of the context that is in a capture, or null. */
static const Stream *capturing_stream(const Context *context, bool must_block) {
    for (const Object *object = context->object.children; object && captures;
         object = object->next) {
        const Stream *stream = (const Stream *)object;
        if (object->kind == OBJECT_STREAM && captured_graph(&stream->capture) &&
            !(must_block && stream->flags & CU_STREAM_NON_BLOCKING))
            return stream;
    }
    return NULL;
}

static const Stream *implied_stream(const Context *context, const Stream *stream) {
    return stream == context->legacy_stream ? capturing_stream(context, true) : NULL;
}

CUresult forbid_implicit_capture(Context *context, const Stream *stream) {
    const Stream *other = implied_stream(context, stream);
    return other ? forbid_capture(&other->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
                 : CUDA_SUCCESS;
}

CUresult forbid_waiting(Context *context) {
    const Stream *stream = capturing_stream(context, false);
    return stream ? forbid_capture(&stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
                  : CUDA_SUCCESS;
}

static bool forbids_unsafe_calls(const Graph *graph) {
    if (graph->thread != &thread_mode)
        return graph->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
               thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    return graph->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
           thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
}

CUresult forbid_unsafe_call(void) {
    for (const Graph *graph = captures; graph; graph = graph->next_captured)
        if (forbids_unsafe_calls(graph))
            return forbid_capture(&graph->capturer->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return CUDA_SUCCESS;
}

static void start_in(CapturePoint *point, Graph *graph) {
    list_clear(&point->last);
    point->graph = graph;
    point->graph_id = graph->id;
}

CUresult capture_join(CapturePoint *point, const CapturePoint *other) {
    Graph *graph = captured_graph(other);
    if (captured_graph(point) != graph) {
        TRY(forbid_capture(point, CUDA_ERROR_STREAM_CAPTURE_MERGE));
        start_in(point, graph);
    }
    for (size_t i = 0; i < other->last.count; i++)
        if (!list_has(point->last, other->last.items[i]))
            TRY(list_append(&point->last, other->last.items[i]));
    return CUDA_SUCCESS;
}

CUresult submit(Context *context, CUstream handle, Work work) {
    Stream *stream;
    TRY(find_stream(context, handle, &stream));
    TRY(forbid_implicit_capture(context, stream));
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

CUresult cuStreamBeginCapture_v2(CUstream handle, int mode) {
    ENTER_HANDLE(handle);
    REQUIRE(mode >= 0 && mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    REQUIRE(stream != context->legacy_stream, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!captured_graph(&stream->capture), ILLEGAL_STATE);
    Graph *graph = graph_create(OBJECT_GRAPH, NULL);
    REQUIRE(graph, OUT_OF_MEMORY);
    graph->capturer = stream;
    graph->thread = &thread_mode;
    graph->mode = mode;
    graph->next_captured = captures;
    captures = graph;
    start_in(&stream->capture, graph);
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode) {
    REQUIRE(mode && *mode >= 0 && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    int previous = thread_mode;
    thread_mode = *mode;
    return GIVE(mode, previous);
}

static void stop_capturing(Graph *graph) {
    Graph **link = &captures;
    while (*link != graph)
        link = &(*link)->next_captured;
    *link = graph->next_captured;
    graph->capturer = NULL;
}

void abandon_capture(const Stream *stream) {
    Graph *graph = captured_graph(&stream->capture);
    if (graph && graph->capturer == stream) {
        stop_capturing(graph);
        object_destroy(graph);
    }
}

static CUresult check_finished(const Graph *graph, NodeList last) {
    REQUIRE(graph->mode == CU_STREAM_CAPTURE_MODE_RELAXED || graph->thread == &thread_mode,
            STREAM_CAPTURE_WRONG_THREAD);
    REQUIRE(!graph->is_invalidated, STREAM_CAPTURE_INVALIDATED);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        REQUIRE(node->successors.count || list_has(last, node), STREAM_CAPTURE_UNJOINED);
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *given) {
    ENTER_HANDLE(handle);
    Graph *graph = captured_graph(&stream->capture);
    REQUIRE(graph, ILLEGAL_STATE);
    if (graph->capturer != stream)
        return forbid_capture(&stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    stop_capturing(graph);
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
    REQUIRE(nodes || !edges, INVALID_VALUE);
    REQUIRE(!implied_stream(context, stream), STREAM_CAPTURE_IMPLICIT);
    Graph *graph = captured_graph(&stream->capture);
    if (!graph)
        return GIVE(status, CU_STREAM_CAPTURE_STATUS_NONE);
    if (graph->is_invalidated)
        return GIVE(status, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
    if (edges) {
        free(stream->edges);
        *edges = stream->edges = calloc(stream->capture.last.count + 1, sizeof *stream->edges);
        REQUIRE(*edges, OUT_OF_MEMORY);
    }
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
