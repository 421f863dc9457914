/* Graphs of work, and the streams and events that capture them. */
#ifndef SIM_DRIVER_GRAPH_H
#define SIM_DRIVER_GRAPH_H

#include "sim/driver/work.h"

typedef struct NodeList {
    CUgraphNode *items;
    size_t count;
} NodeList;

CUresult list_append(NodeList *list, CUgraphNode node);
bool list_has(NodeList list, CUgraphNode node);
void list_clear(NodeList *list);

/* Its parent is its graph. A graph that it runs is its child. */
typedef struct CUgraphNode_st {
    Object object;
    Work work;
    size_t index; /* in its graph's list */
    NodeList successors;
    size_t predecessor_count;
} Node;

/* An executable graph is a copy that is an object of another kind. */
typedef struct CUgraph_st {
    Object object;
    NodeList nodes;
    NodeList order;    /* in a copy that can run: each node after its predecessors */
    uint64_t id;       /* which an executable graph shares with its original */
    CUstream capturer; /* the stream that began a capture into it, until that ends */
    struct CUgraph_st *next_captured;
    const void *thread; /* stands for the one that began the capture */
    int mode;
    bool is_invalidated; /* by a call that a capture does not allow */
} Graph;

Graph *graph_create(ObjectKind kind, void *parent);

/* How far a stream or an event has come in a capture. */
typedef struct CapturePoint {
    Graph *graph;
    uint64_t graph_id;
    NodeList last; /* what the next node will depend on */
} CapturePoint;

/* Null unless the point is in a capture that goes on. */
Graph *captured_graph(const CapturePoint *point);

/* Makes `point` wait for `other` too, joining its capture. */
CUresult capture_join(CapturePoint *point, const CapturePoint *other);

/* Fails, and spoils the capture, if the point is in one. */
CUresult forbid_capture(const CapturePoint *point, CUresult failure);

typedef struct CUstream_st {
    Object object;
    uint64_t id;
    unsigned flags;
    int priority;
    CapturePoint capture;
    CUgraphEdgeData *edges; /* zeros, which were given out with the capture's last nodes */
    uint64_t attributes[CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN + 1][8]; /* hints, kept to be read */
} Stream;

/* Likewise if this is the legacy stream, and one that it would wait for is in a capture. */
CUresult forbid_implicit_capture(Context *context, const Stream *stream);

/* Drops the capture that the stream began, if it goes on. */
void abandon_capture(const Stream *stream);

/* Says which default stream a null handle is, for the calling thread. */
void use_own_stream(bool is_own);

/* The object behind a valid handle, which may be that of a default stream. */
CUresult find_stream(Context *context, CUstream handle, Stream **stream);

/* Like ENTER_STREAM, and declares `stream`. */
#define ENTER_HANDLE(handle)                                                                       \
    ENTER_STREAM(handle);                                                                          \
    Stream *stream;                                                                                \
    TRY(find_stream(context, handle, &stream))

#endif
