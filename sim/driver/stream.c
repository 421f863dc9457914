/* Streams and events. No work is ever pending, so there is none to wait for. */
#include "sim/driver/driver.h"

/* Null, the legacy stream and the thread's own have the handles below this. */
enum { FIRST_CREATED_STREAM = 3 };

typedef struct CUstream_st {
    Object object;
    unsigned flags;
    int priority;
} Stream;

typedef struct CUevent_st {
    Object object;
    unsigned flags;
    uint64_t time; /* zero until it is recorded */
} Event;

static bool is_default(CUstream stream) {
    return (uintptr_t)stream < FIRST_CREATED_STREAM;
}

CUresult stream_context(CUstream stream, Context **context) {
    if (is_default(stream))
        return current_context(context);
    REQUIRE(object_find(OBJECT_STREAM, stream), INVALID_HANDLE);
    *context = (Context *)stream->object.parent;
    return context_status(*context);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER_CONTEXT();
    REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    *stream = object_create(OBJECT_STREAM, sizeof(Stream), context, NULL);
    REQUIRE(*stream, OUT_OF_MEMORY);
    (*stream)->flags = flags;
    (*stream)->priority = priority > 0                   ? 0
                          : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY
                                                         : priority;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return cuStreamCreateWithPriority(stream, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    return destroy_handle(OBJECT_STREAM, stream);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
    ENTER_STREAM(stream);
    return GIVE(flags, is_default(stream) ? 0 : stream->flags);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
    ENTER_STREAM(stream);
    return GIVE(priority, is_default(stream) ? 0 : stream->priority);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) {
    ENTER_STREAM(stream);
    return GIVE(id, stream ? (uintptr_t)stream : 1);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *owner) {
    ENTER_STREAM(stream);
    return GIVE(owner, context);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device) {
    ENTER_STREAM(stream);
    return GIVE(device, 0);
}

CUresult cuStreamIsCapturing(CUstream stream, int *status) {
    ENTER_STREAM(stream);
    return GIVE(status, 0);
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER_STREAM(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
    return cuStreamSynchronize(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    (void)flags;
    TRY(cuStreamSynchronize(stream));
    return cuEventSynchronize(event);
}

/* The host's functions are called without the lock. */
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    TRY(cuStreamSynchronize(stream));
    REQUIRE(function, INVALID_VALUE);
    function(data);
    return CUDA_SUCCESS;
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                             unsigned flags) {
    TRY(cuStreamSynchronize(stream));
    REQUIRE(callback && !flags, INVALID_VALUE);
    callback(stream, CUDA_SUCCESS, data);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(event, INVALID_VALUE);
    *event = object_create(OBJECT_EVENT, sizeof(Event), context, NULL);
    REQUIRE(*event, OUT_OF_MEMORY);
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    return destroy_handle(OBJECT_EVENT, event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER_STREAM(stream);
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_HANDLE);
    event->time = monotonic_time();
    return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    REQUIRE(!flags, INVALID_VALUE);
    return cuEventRecord(event, stream);
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER();
    REQUIRE(object_find(OBJECT_EVENT, event), INVALID_HANDLE);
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
