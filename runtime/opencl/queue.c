/* Command queues, which all run in order, and the commands that only mark a place in one. */
#include "opencl/schedule.h"

enum {
    HOST_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    DEVICE_FLAGS = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
};

static void destroy_queue(void *queue) {
    close_queue(queue);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties flags, cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    REQUIRE_OR_NULL(device == context->device, INVALID_DEVICE);
    REQUIRE_OR_NULL(!(flags & ~(cl_bitfield)HOST_FLAGS), INVALID_VALUE);
    REQUIRE_OR_NULL(!(flags & ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE), INVALID_QUEUE_PROPERTIES);
    cl_command_queue queue = create_object(KIND_QUEUE, sizeof *queue, context, destroy_queue);
    REQUIRE_OR_NULL(queue, OUT_OF_HOST_MEMORY);
    queue->is_profiled = flags;
    return finish_creating(queue, open_queue(queue), error);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list,
                                                     cl_int *error) {
    static const cl_ulong known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
    Properties properties;
    REQUIRE_OR_NULL(read_properties(list, known, &properties) == CL_SUCCESS, INVALID_VALUE);
    cl_ulong flags = property_or(&properties, CL_QUEUE_PROPERTIES, 0);
    /* A queue on the device must be out of order, and is refused for that. */
    if (flags & CL_QUEUE_ON_DEVICE && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        flags &= ~(cl_bitfield)DEVICE_FLAGS;
    else
        REQUIRE_OR_NULL(!property_or(&properties, CL_QUEUE_SIZE, 0), INVALID_VALUE);
    cl_command_queue queue = create_queue(context, device, flags, error);
    if (queue)
        queue->properties = properties;
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *value, size_t *size) {
    TRY(check_object(queue, KIND_QUEUE));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return GIVE(reply, cl_context, queue->object.context);
    case CL_QUEUE_DEVICE:
        return GIVE(reply, cl_device_id, queue->object.context->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, queue->object.public_count);
    case CL_QUEUE_PROPERTIES:
        return GIVE(reply, cl_bitfield, queue->is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return give(reply, queue->properties.words, queue->properties.size);
    case CL_QUEUE_DEVICE_DEFAULT:
        return GIVE(reply, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: /* only a queue on the device has one */
        return CL_INVALID_COMMAND_QUEUE;
    default:
        return CL_INVALID_VALUE;
    }
}

/* A command is issued as soon as it can be. */
static cl_int flush(cl_command_queue queue) {
    return check_object(queue, KIND_QUEUE);
}

static cl_int finish(cl_command_queue queue) {
    TRY(check_object(queue, KIND_QUEUE));
    return finish_queue(queue);
}

static cl_int enqueue_nothing(const Order *order) {
    TRY(check_order(order));
    return enqueue(order, &(Task){0});
}

static cl_int enqueue_marker_after(cl_command_queue queue, WAITS) {
    return enqueue_nothing(ORDER(MARKER, false));
}

static cl_int enqueue_barrier_after(cl_command_queue queue, WAITS) {
    return enqueue_nothing(ORDER(BARRIER, false));
}

static cl_int enqueue_marker(cl_command_queue queue, cl_event *event) {
    TRY(check_object(queue, KIND_QUEUE));
    REQUIRE(event, INVALID_VALUE);
    return enqueue_marker_after(queue, 0, NULL, event);
}

static cl_int enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event *waits) {
    TRY(check_object(queue, KIND_QUEUE));
    REQUIRE(count && waits, INVALID_VALUE);
    cl_int error = enqueue_barrier_after(queue, count, waits, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}

DEFINE_COUNTING(queue, cl_command_queue, KIND_QUEUE)

void add_queue_functions(cl_icd_dispatch *table) {
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_properties;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clRetainCommandQueue = retain_queue;
    table->clReleaseCommandQueue = release_queue;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clEnqueueMarker = enqueue_marker;
    table->clEnqueueMarkerWithWaitList = enqueue_marker_after;
    table->clEnqueueBarrier = flush;
    table->clEnqueueBarrierWithWaitList = enqueue_barrier_after;
    table->clEnqueueWaitForEvents = enqueue_wait;
}
