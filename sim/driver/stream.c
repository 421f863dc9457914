/* Streams and events. No work is ever pending, so there is none to wait for. */
#include "sim/driver/graph.h"

#include <stdlib.h>

/* 1 names the legacy stream, and null either. */
enum { PER_THREAD_STREAM = 2, ALL_EVENT_FLAGS = 7 };

static _Thread_local bool null_is_own;

typedef struct CUevent_st {
    Object object;
    unsigned flags;
    uint64_t time; /* zero until it is recorded */
    CapturePoint capture;
} Event;

void use_own_stream(bool is_own) {
    null_is_own = is_own;
}

static bool is_default(CUstream handle) {
    return (uintptr_t)handle <= PER_THREAD_STREAM;
}

CUresult stream_context(CUstream stream, Context **context) {
    if (is_default(stream))
        return current_context(context);
    REQUIRE(object_find(OBJECT_STREAM, stream), INVALID_HANDLE);
    *context = (Context *)stream->object.parent;
    return context_status(*context);
}

static void release_stream(void *object) {
    Stream *stream = object;
    abandon_capture(stream);
    list_clear(&stream->capture.last);
    free(stream->edges);
}

static CUresult create_stream(Context *context, Stream **stream) {
    static uint64_t last_id;
    *stream = object_create(OBJECT_STREAM, sizeof(Stream), context, release_stream);
    REQUIRE(*stream, OUT_OF_MEMORY);
    (*stream)->id = ++last_id;
    return CUDA_SUCCESS;
}

CUresult find_stream(Context *context, CUstream handle, Stream **stream) {
    static _Thread_local Stream *own;
    static _Thread_local unsigned long long own_context_id;
    if (!is_default(handle))
        return GIVE(stream, handle);
    bool is_own = handle ? (uintptr_t)handle == PER_THREAD_STREAM : null_is_own;
    if (is_own && own_context_id != context->id) {
        own = NULL;
        own_context_id = context->id;
    }
    Stream **kept = is_own ? &own : &context->legacy_stream;
    if (!*kept)
        TRY(create_stream(context, kept));
    return GIVE(stream, *kept);
}

static void set_priority(Stream *stream, int priority) {
    stream->priority = priority > 0                   ? 0
                       : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY
                                                      : priority;
    memcpy(stream->attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY], &stream->priority, sizeof priority);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER_CONTEXT();
    REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    TRY(create_stream(context, stream));
    (*stream)->flags = flags;
    set_priority(*stream, priority);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return cuStreamCreateWithPriority(stream, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    return destroy_handle(OBJECT_STREAM, stream);
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
    ENTER_HANDLE(handle);
    return GIVE(flags, stream->flags);
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
    ENTER_HANDLE(handle);
    return GIVE(priority, stream->priority);
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id) {
    ENTER_HANDLE(handle);
    return GIVE(id, stream->id);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *owner) {
    ENTER_STREAM(stream);
    return GIVE(owner, context);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device) {
    ENTER_STREAM(stream);
    return GIVE(device, 0);
}

static bool is_for_streams(CUlaunchAttributeID attribute) {
    return attribute == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW ||
           attribute == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY ||
           (attribute >= CU_LAUNCH_ATTRIBUTE_PRIORITY &&
            attribute <= CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);
}

CUresult cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID attribute, const void *value) {
    ENTER_HANDLE(handle);
    REQUIRE(value && is_for_streams(attribute), INVALID_VALUE);
    memcpy(stream->attributes[attribute], value, sizeof *stream->attributes);
    if (attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY)
        set_priority(stream, *(const int *)value);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID attribute, void *value) {
    ENTER_HANDLE(handle);
    REQUIRE(value && is_for_streams(attribute), INVALID_VALUE);
    memcpy(value, stream->attributes[attribute], sizeof *stream->attributes);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    ENTER_HANDLE(handle);
    TRY(forbid_implicit_capture(context, stream));
    return forbid_capture(&stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult cuStreamQuery(CUstream stream) {
    return cuStreamSynchronize(stream);
}

/* The host's functions are called without the lock. */
static CUresult call_host(Context *context, const void *arguments) {
    CUDA_HOST_NODE_PARAMS call = *(const CUDA_HOST_NODE_PARAMS *)arguments;
    TRY(context_status(context));
    unlock_driver(NULL);
    call.fn(call.userData);
    return lock_driver();
}

static Work host_work(const CUDA_HOST_NODE_PARAMS *call) {
    return (Work){CU_GRAPH_NODE_TYPE_HOST, call_host, call, sizeof *call};
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    ENTER_STREAM(stream);
    REQUIRE(function, INVALID_VALUE);
    return submit(context, stream, host_work(&(CUDA_HOST_NODE_PARAMS){function, data}));
}

CUresult cuGraphAddHostNode(NEW_NODE_PARAMETERS, const CUDA_HOST_NODE_PARAMS *call) {
    ENTER();
    REQUIRE(call && call->fn, INVALID_VALUE);
    return add_node(NEW_NODE, host_work(call));
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                             unsigned flags) {
    TRY(cuStreamSynchronize(stream));
    REQUIRE(callback && !flags, INVALID_VALUE);
    callback(stream, CUDA_SUCCESS, data);
    return CUDA_SUCCESS;
}

static void release_event(void *object) {
    list_clear(&((Event *)object)->capture.last);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(event && flags <= ALL_EVENT_FLAGS, INVALID_VALUE);
    REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING, INVALID_VALUE);
    *event = object_create(OBJECT_EVENT, sizeof(Event), context, release_event);
    REQUIRE(*event, OUT_OF_MEMORY);
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    return destroy_handle(OBJECT_EVENT, event);
}

static CUresult stamp(Context *context, const void *arguments) {
    (void)context;
    Event *event = object_find(OBJECT_EVENT, *(const CUevent *)arguments);
    REQUIRE(event, INVALID_HANDLE);
    event->time = monotonic_time();
    event->capture.graph = NULL;
    return CUDA_SUCCESS;
}

static Work record_work(const CUevent *event) {
    return (Work){CU_GRAPH_NODE_TYPE_EVENT_RECORD, stamp, (const void *)event, sizeof *event};
}

static const Work WAIT_WORK = {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT};

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
    ENTER_HANDLE(handle);
    REQUIRE(object_find(OBJECT_EVENT, event) && event->object.parent == &context->object,
            INVALID_HANDLE);
    REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL, INVALID_VALUE);
    REQUIRE(!flags || captured_graph(&stream->capture), ILLEGAL_STATE);
    if (flags || !captured_graph(&stream->capture))
        return submit(context, stream, record_work(&event));
    event->capture.graph = NULL;
    return capture_join(&event->capture, &stream->capture);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
    ENTER_HANDLE(handle);
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_HANDLE);
    REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL, INVALID_VALUE);
    REQUIRE(!flags || captured_graph(&stream->capture), ILLEGAL_STATE);
    if (flags)
        return submit(context, stream, WAIT_WORK);
    if (!captured_graph(&event->capture))
        return CUDA_SUCCESS;
    if (stream == context->legacy_stream)
        return forbid_capture(&event->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return capture_join(&stream->capture, &event->capture);
}

CUresult cuGraphAddEventRecordNode(NEW_NODE_PARAMETERS, CUevent event) {
    ENTER();
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_VALUE);
    return add_node(NEW_NODE, record_work(&event));
}

CUresult cuGraphAddEventWaitNode(NEW_NODE_PARAMETERS, CUevent event) {
    ENTER();
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_VALUE);
    return add_node(NEW_NODE, WAIT_WORK);
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER();
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_HANDLE);
    TRY(forbid_capture(&event->capture, CUDA_ERROR_CAPTURED_EVENT));
    return context_status((Context *)event->object.parent);
}

CUresult cuEventQuery(CUevent event) {
    return cuEventSynchronize(event);
}

static bool has_time(CUevent event) {
    return object_find(OBJECT_EVENT, event) && event->time &&
           !(event->flags & CU_EVENT_DISABLE_TIMING);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER();
    REQUIRE(has_time(start) && has_time(end), INVALID_HANDLE);
    return GIVE(milliseconds, (float)((double)(int64_t)(end->time - start->time) / 1e6));
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    return cuEventElapsedTime(milliseconds, start, end);
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *owner, void **green_context) {
    if (green_context)
        *green_context = NULL;
    return cuStreamGetCtx(stream, owner);
}
