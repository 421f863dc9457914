/* Contexts, and each thread's stack of them. */
#include "sim/driver/driver.h"

enum { MOST_STACKED_CONTEXTS = 256, API_VERSION = 3020 };

static _Thread_local Context *stack[MOST_STACKED_CONTEXTS];
static _Thread_local unsigned depth;

/* It keeps its handle through resets. */
static Context *primary;
static unsigned primary_users;

static void start(Context *context) {
    static unsigned long long last_id;
    context->session = (Session){
        .settings = *driver_settings(),
        .owner = context,
        .limits =
            {
                [CU_LIMIT_STACK_SIZE] = 1024,
                [CU_LIMIT_PRINTF_FIFO_SIZE] = 1 << 20,
                [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
                [CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH] = 2,
                [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
                [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64,
            },
    };
    context->fault = CUDA_SUCCESS;
    context->cache_preference = 0;
    context->id = ++last_id;
    context->legacy_stream = NULL;
}

static void release(void *object) {
    Context *context = object;
    session_flush_output(&context->session);
    allocations_free_owned(context);
}

static CUresult create(Context **context) {
    *context = object_create(OBJECT_CONTEXT, sizeof(Context), NULL, release);
    REQUIRE(*context, OUT_OF_MEMORY);
    start(*context);
    return CUDA_SUCCESS;
}

static Context *top(void) {
    return depth ? stack[depth - 1] : NULL;
}

/* Null stands for the current context. */
static CUresult find(CUcontext handle, Context **context) {
    REQUIRE(handle || depth, INVALID_CONTEXT);
    *context = object_find(OBJECT_CONTEXT, handle ? handle : top());
    REQUIRE(*context || !handle, INVALID_CONTEXT);
    REQUIRE(*context && (*context)->is_active, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

CUresult context_status(Context *context) {
    session_flush_output(&context->session);
    return context->fault;
}

CUresult current_context(Context **context) {
    TRY(find(NULL, context));
    return context_status(*context);
}

static CUresult push(Context *context) {
    REQUIRE(depth < MOST_STACKED_CONTEXTS, OUT_OF_MEMORY);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

/* At most one way of waiting. */
static bool are_valid(unsigned flags) {
    unsigned waiting = flags & CU_CTX_SCHED_MASK;
    return flags <= CU_CTX_FLAGS_MASK && (!waiting || is_power_of_two(waiting));
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    ENTER();
    TRY(check_device(device));
    REQUIRE(context && are_valid(flags), INVALID_VALUE);
    REQUIRE(depth < MOST_STACKED_CONTEXTS, OUT_OF_MEMORY);
    TRY(create(context));
    (*context)->flags = flags;
    (*context)->is_active = true;
    return push(*context);
}

CUresult cuCtxCreate_v4(CUcontext *context, void *parameters, unsigned flags, CUdevice device) {
    (void)parameters;
    return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    ENTER();
    REQUIRE(context, INVALID_VALUE);
    REQUIRE(context != primary && object_find(OBJECT_CONTEXT, context), INVALID_CONTEXT);
    depth -= top() == context;
    object_destroy(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    ENTER();
    REQUIRE(context, INVALID_VALUE);
    REQUIRE(object_find(OBJECT_CONTEXT, context), INVALID_CONTEXT);
    return push(context);
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    ENTER();
    REQUIRE(depth, INVALID_CONTEXT);
    if (context)
        *context = top();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER();
    REQUIRE(!context || object_find(OBJECT_CONTEXT, context), INVALID_CONTEXT);
    depth -= depth != 0;
    return context ? push(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER();
    return GIVE(context, top());
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    ENTER();
    TRY(find(context, &context));
    return GIVE(device, 0);
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetFlags(unsigned *flags) {
    ENTER_CONTEXT();
    return GIVE(flags, context->flags);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    ENTER();
    TRY(find(context, &context));
    return GIVE(id, context->id);
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version) {
    ENTER();
    TRY(find(context, &context));
    return GIVE(version, API_VERSION);
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
    ENTER();
    TRY(find(context, &context));
    TRY(forbid_waiting(context));
    return context_status(context);
}

CUresult cuCtxSynchronize(void) {
    return cuCtxSynchronize_v2(NULL);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER_CONTEXT();
    Session *session = &context->session;
    REQUIRE((size_t)limit < COUNT_OF(session->limits), UNSUPPORTED_LIMIT);
    REQUIRE(limit != CU_LIMIT_STACK_SIZE || value <= MOST_STACK_BYTES, INVALID_VALUE);
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE && value != session->limits[limit]) {
        REQUIRE(value <= DEVICE_MEMORY_SIZE, OUT_OF_MEMORY);
        REQUIRE(!session->heap, INVALID_VALUE);
    }
    session->limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER_CONTEXT();
    REQUIRE((size_t)limit < COUNT_OF(context->session.limits), UNSUPPORTED_LIMIT);
    return GIVE(value, context->session.limits[limit]);
}

CUresult cuCtxSetCacheConfig(int preference) {
    ENTER_CONTEXT();
    REQUIRE((unsigned)preference <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
    context->cache_preference = preference;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(int *preference) {
    ENTER_CONTEXT();
    return GIVE(preference, context->cache_preference);
}

/* There is no cache to reset, and no profiler to tell. */
CUresult cuCtxResetPersistingL2Cache(void) {
    ENTER_CONTEXT();
    return CUDA_SUCCESS;
}

CUresult cuProfilerStart(void) {
    ENTER_CONTEXT();
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void) {
    return cuProfilerStart();
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    ENTER_CONTEXT();
    if (least)
        *least = 0;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

static CUresult find_primary(CUdevice device) {
    TRY(check_device(device));
    return primary ? CUDA_SUCCESS : create(&primary);
}

/* Libraries outlive it, but their variables are the context's. */
static void reset_primary(void) {
    object_destroy_children(primary);
    release(primary);
    start(primary);
    for (Object *object = primary->object.parent->children; object; object = object->next)
        if (object->kind == OBJECT_MODULE)
            program_reset(((Module *)object)->program);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER();
    TRY(find_primary(device));
    TRY(GIVE(context, primary));
    primary_users++;
    primary->is_active = true;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER();
    TRY(check_device(device));
    REQUIRE(primary_users, INVALID_CONTEXT);
    primary->is_active = --primary_users;
    if (!primary->is_active)
        reset_primary();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    ENTER();
    TRY(find_primary(device));
    reset_primary();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    ENTER();
    TRY(find_primary(device));
    REQUIRE(are_valid(flags), INVALID_VALUE);
    primary->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    ENTER();
    TRY(find_primary(device));
    TRY(GIVE(flags, primary->flags));
    return GIVE(active, primary->is_active);
}

CUresult cuCtxSetFlags(unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(are_valid(flags), INVALID_VALUE);
    context->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(!flags, INVALID_VALUE);
    TRY(find(peer, &peer));
    return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    ENTER_CONTEXT();
    TRY(find(peer, &peer));
    return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
}
