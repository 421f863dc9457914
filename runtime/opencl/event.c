#include "opencl/schedule.h"

static cl_event create_user_event(cl_context context, cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    cl_event event = create_event(context, NULL, CL_COMMAND_USER);
    return with_error(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, error);
}

static cl_int set_user_event_status(cl_event event, cl_int status) {
    TRY(check_object(event, KIND_EVENT));
    REQUIRE(!event->queue, INVALID_EVENT);
    REQUIRE(status <= CL_COMPLETE, INVALID_VALUE);
    return complete_user_event(event, status);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    REQUIRE(count && events, INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++) {
        TRY(check_object(events[i], KIND_EVENT));
        REQUIRE(events[i]->object.context == events[0]->object.context, INVALID_CONTEXT);
    }
    bool has_failed = false;
    for (cl_uint i = 0; i < count; i++)
        has_failed |= await_event(events[i]) < 0;
    return has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

static cl_int set_event_callback(cl_event event, cl_int status,
                                 void (*function)(cl_event, cl_int, void *), void *data) {
    TRY(check_object(event, KIND_EVENT));
    REQUIRE(function && status >= CL_COMPLETE && status <= CL_SUBMITTED, INVALID_VALUE);
    Callback *callback = malloc(sizeof *callback);
    REQUIRE(callback, OUT_OF_HOST_MEMORY);
    *callback = (Callback){NULL, status, function, data};
    add_callback(event, callback);
    return CL_SUCCESS;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value,
                             size_t *size) {
    TRY(check_object(event, KIND_EVENT));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return GIVE(reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return GIVE(reply, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return GIVE(reply, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return GIVE(reply, cl_int, poll_event(event));
    case CL_EVENT_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, event->object.public_count);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value,
                                 size_t *size) {
    TRY(check_object(event, KIND_EVENT));
    REQUIRE(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE,
            INVALID_VALUE);
    REQUIRE(event->is_timed && poll_event(event) == CL_COMPLETE, PROFILING_INFO_NOT_AVAILABLE);
    Reply reply = {room, value, size};
    return GIVE(reply, cl_ulong,
                event->times[min_u32(name - CL_PROFILING_COMMAND_QUEUED, TIME_ENDED)]);
}

DEFINE_COUNTING(event, cl_event, KIND_EVENT)

void add_event_functions(cl_icd_dispatch *table) {
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event_status;
    table->clWaitForEvents = wait_for_events;
    table->clSetEventCallback = set_event_callback;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clRetainEvent = retain_event;
    table->clReleaseEvent = release_event;
}
