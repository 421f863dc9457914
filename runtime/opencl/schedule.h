/* Queues, events, and the way of a command from one to the device.
 *
 * A queue is a CUDA stream. A command is issued to it, usually by the call that enqueues it, once
 * all that it waits for has been issued too; only a user event holds one back. It is retired when
 * some call, or else a watching thread, finds that the device has finished it. */
#ifndef OPENCL_SCHEDULE_H
#define OPENCL_SCHEDULE_H

#include "opencl/platform.h"

typedef struct EventList {
    cl_event first;
    cl_event last;
} EventList;

/* From `next` on, the fields of a queue or an event are schedule.c's, under its lock. */
struct _cl_command_queue {
    Object object;
    bool is_profiled;
    Properties properties;
    CUstream stream;

    cl_command_queue next;
    EventList waiting;
    EventList issued;
    bool is_issuing; /* some thread is handing the first that waits to the driver */
    cl_int refusal;  /* why the driver would not take some command, until a call reports that */
    CUevent anchor;  /* a moment whose time on the host's clock is known */
    cl_ulong anchor_time;
};

/* Issues a command's work, with the context entered. */
typedef CUresult Work(void *data, CUstream stream);

typedef struct Callback {
    struct Callback *next;
    cl_int status;
    void (*function)(cl_event, cl_int, void *);
    void *data;
} Callback;

/* In the order of cl_profiling_info. */
enum { TIME_QUEUED, TIME_SUBMITTED, TIME_STARTED, TIME_ENDED, TIME_COUNT };

struct _cl_event {
    Object object;
    cl_command_queue queue; /* held; null for a user event */
    cl_command_type type;
    bool is_timed;
    bool prints;

    cl_event next;
    cl_int status;
    bool is_issued;  /* for a user event: its status has been set */
    cl_int failure;  /* known once it is issued */
    bool is_refused; /* the failure is that the driver would not take its work */
    Callback *callbacks;
    cl_ulong times[TIME_COUNT];
    CUevent start;
    CUevent end;
    struct Payload *payload; /* until it is retired */
};

/* The arguments that every enqueuing function has. */
typedef struct Order {
    cl_command_queue queue;
    cl_command_type type;
    cl_bool is_blocking;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} Order;

/* The last parameters of such a function, and its order. */
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER(type, is_blocking)                                                                   \
    &(Order){queue, CL_COMMAND_##type, is_blocking, wait_count, waits, event}

/* What a command does. Its data is copied, and its objects, which may be null, are held. */
typedef struct Task {
    Work *work; /* null for a command that only marks a place */
    const void *data;
    size_t size;
    void *const *objects;
    size_t object_count;
    bool prints;
} Task;

/* Checks the queue and the events. */
cl_int check_order(const Order *order);

/* For an order that has been checked. */
cl_int enqueue(const Order *order, const Task *task);

/* A queue must be opened before its first command, and is closed when it has none left. */
cl_int open_queue(cl_command_queue queue);
void close_queue(cl_command_queue queue);

cl_int finish_queue(cl_command_queue queue);

cl_event create_event(cl_context context, cl_command_queue queue, cl_command_type type);

/* Each returns the event's status; the second once that is final. */
cl_int poll_event(cl_event event);
cl_int await_event(cl_event event);

cl_int complete_user_event(cl_event event, cl_int status);

/* Takes over the callback, which came from malloc. */
void add_callback(cl_event event, Callback *callback);

#endif
