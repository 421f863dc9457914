/* The lock is never held while a command is issued, an application's function is called, or an
 * object is dropped: each of those can take long, or come back here. */
#include "opencl/schedule.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_MICROSECONDS = 500 };

/* One allocation: the objects follow the data. The events that it waits for come first. */
typedef struct Payload {
    Work *work;
    void **objects;
    size_t object_count;
    size_t wait_count;
    max_align_t data[];
} Payload;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER; /* an event has been issued */
static cl_command_queue queues;

static struct {
    pthread_t thread;
    pid_t process; /* zero until it has started */
    bool must_stop;
} watcher;

static cl_ulong host_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (cl_ulong)now.tv_sec * 1000000000 + (cl_ulong)now.tv_nsec;
}

static void append(EventList *list, cl_event event) {
    event->next = NULL;
    *(list->first ? &list->last->next : &list->first) = event;
    list->last = event;
}

/* Calls, without the lock, each function whose status has been reached. */
static void call_back(cl_event event) {
    for (Callback **link = &event->callbacks; *link;) {
        Callback *callback = *link;
        cl_int status = event->status;
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        pthread_mutex_unlock(&lock);
        callback->function(event, status < 0 ? status : callback->status, callback->data);
        free(callback);
        pthread_mutex_lock(&lock);
        link = &event->callbacks;
    }
}

static void drop_unlocked(void *object) {
    pthread_mutex_unlock(&lock);
    drop(object);
    pthread_mutex_lock(&lock);
}

/* ---- Issuing ---- */

static bool is_ready(cl_event event) {
    for (size_t i = 0; i < event->payload->wait_count; i++)
        if (!((cl_event)event->payload->objects[i])->is_issued)
            return false;
    return true;
}

static CUresult record(CUevent *mark, cl_event event) {
    TRY_DRIVER(driver.cuEventCreate(mark, event->is_timed ? 0 : CU_EVENT_DISABLE_TIMING));
    return driver.cuEventRecord(*mark, event->queue->stream);
}

static CUresult run_work(cl_event event) {
    Payload *payload = event->payload;
    CUstream stream = event->queue->stream;
    for (size_t i = 0; i < payload->wait_count; i++) {
        cl_event earlier = payload->objects[i];
        if (earlier->queue && earlier->queue != event->queue)
            TRY_DRIVER(driver.cuStreamWaitEvent(stream, earlier->end, 0));
    }
    if (event->is_timed)
        TRY_DRIVER(record(&event->start, event));
    CUresult result = payload->work ? payload->work(payload->data, stream) : CUDA_SUCCESS;
    event->is_refused = result != CUDA_SUCCESS;
    return result ? result : record(&event->end, event);
}

static cl_int hand_over(cl_event event) {
    for (size_t i = 0; i < event->payload->wait_count; i++)
        if (((cl_event)event->payload->objects[i])->failure)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    event->times[TIME_SUBMITTED] = host_time();
    return IN_CONTEXT(event->object.context, run_work(event));
}

static void issue_first(cl_command_queue queue) {
    cl_event event = queue->waiting.first;
    queue->is_issuing = true;
    pthread_mutex_unlock(&lock);
    cl_int failure = hand_over(event);
    pthread_mutex_lock(&lock);
    queue->is_issuing = false;
    queue->waiting.first = event->next;
    append(&queue->issued, event);
    event->failure = failure;
    if (event->is_refused)
        queue->refusal = failure;
    event->is_issued = true;
    event->status = CL_SUBMITTED;
    pthread_cond_broadcast(&progress);
    if (event->callbacks) {
        call_back(hold(event));
        drop_unlocked(event);
    }
}

/* One command may free others in any queue, and the list may change while it is issued. */
static void issue_ready_commands(void) {
    for (cl_command_queue queue = queues; queue;) {
        bool can_issue =
            !queue->is_issuing && queue->waiting.first && is_ready(queue->waiting.first);
        if (can_issue)
            issue_first(queue);
        queue = can_issue ? queues : queue->next;
    }
}

/* ---- Retiring ---- */

static cl_ulong nanoseconds_between(CUevent earlier, CUevent later) {
    float milliseconds = 0;
    driver.cuEventElapsedTime(&milliseconds, earlier, later);
    return milliseconds > 0 ? (cl_ulong)((double)milliseconds * 1e6) : 0;
}

/* The driver gives intervals as floats, so the anchor moves along to keep them short. The two
 * clocks drift, and a command cannot start before it is submitted. */
static void measure(cl_event event) {
    cl_command_queue queue = event->queue;
    cl_ulong start = queue->anchor_time + nanoseconds_between(queue->anchor, event->start);
    if (start < event->times[TIME_SUBMITTED])
        start = event->times[TIME_SUBMITTED];
    event->times[TIME_STARTED] = start;
    event->times[TIME_ENDED] = start + nanoseconds_between(event->start, event->end);
    CUevent old_anchor = queue->anchor;
    queue->anchor = event->start;
    queue->anchor_time = start;
    event->start = old_anchor;
}

/* The status that the device gives an issued command. What a kernel has printed is due when it is
 * complete, but the driver writes that only for a call that waits. */
static cl_int outcome_of(cl_event event) {
    if (event->failure)
        return event->failure;
    enter_context(event->object.context);
    CUresult result = driver.cuEventQuery(event->end);
    if (result == CUDA_SUCCESS && event->prints)
        result = driver.cuEventSynchronize(event->end);
    if (result == CUDA_SUCCESS && event->is_timed)
        measure(event);
    leave_context(event->object.context, CUDA_SUCCESS);
    return result == CUDA_ERROR_NOT_READY ? CL_RUNNING : result ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
}

static void free_payload(Payload *payload) {
    for (size_t i = 0; i < payload->object_count; i++)
        drop(payload->objects[i]);
    free(payload);
}

/* If this returns true, the lock has been let go, and the queue may be gone unless it is held. */
static bool retire_first(cl_command_queue queue) {
    cl_event event = queue->issued.first;
    cl_int status = event ? outcome_of(event) : CL_RUNNING;
    if (status == CL_RUNNING)
        return false;
    queue->issued.first = event->next;
    event->status = status;
    call_back(event);
    pthread_mutex_unlock(&lock);
    free_payload(event->payload);
    drop(event);
    pthread_mutex_lock(&lock);
    return true;
}

static void retire_finished(cl_command_queue queue) {
    while (queue && retire_first(queue)) {
    }
}

/* Sees to the callbacks and the memory of commands that the application does not wait for. */
static void *watch(void *unused) {
    pthread_mutex_lock(&lock);
    while (!watcher.must_stop) {
        bool is_busy = false;
        for (cl_command_queue queue = queues; queue && !watcher.must_stop;) {
            is_busy |= queue->issued.first != NULL;
            queue = retire_first(queue) ? queues : queue->next;
        }
        if (!is_busy && !watcher.must_stop)
            pthread_cond_wait(&progress, &lock);
        pthread_mutex_unlock(&lock);
        usleep(WATCH_MICROSECONDS);
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

/* The driver must not be called while it shuts down. A child of a fork has no such thread. */
static void stop_watcher(void) {
    if (watcher.process != getpid())
        return;
    pthread_mutex_lock(&lock);
    watcher.must_stop = true;
    pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&lock);
    pthread_join(watcher.thread, NULL);
}

static bool start_watcher(void) {
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    bool has_started = pthread_create(&watcher.thread, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (has_started)
        watcher.process = getpid();
    return has_started && atexit(stop_watcher) == 0;
}

/* ---- Queues ---- */

/* The stream is idle, so the device reaches the mark at once. */
static CUresult set_first_anchor(cl_command_queue queue) {
    TRY_DRIVER(driver.cuEventCreate(&queue->anchor, 0));
    queue->anchor_time = host_time();
    return driver.cuEventRecord(queue->anchor, queue->stream);
}

cl_int open_queue(cl_command_queue queue) {
    TRY(IN_CONTEXT(queue->object.context,
                   driver.cuStreamCreate(&queue->stream, CU_STREAM_NON_BLOCKING)));
    pthread_mutex_lock(&lock);
    queue->next = queues;
    queues = queue;
    bool is_watched = watcher.process || start_watcher();
    pthread_mutex_unlock(&lock);
    REQUIRE(is_watched, OUT_OF_HOST_MEMORY);
    return queue->is_profiled ? IN_CONTEXT(queue->object.context, set_first_anchor(queue))
                              : CL_SUCCESS;
}

void close_queue(cl_command_queue queue) {
    if (!queue->stream)
        return;
    pthread_mutex_lock(&lock);
    cl_command_queue *link = &queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&lock);
    enter_context(queue->object.context);
    if (queue->anchor)
        driver.cuEventDestroy_v2(queue->anchor);
    driver.cuStreamDestroy_v2(queue->stream);
    leave_context(queue->object.context, CUDA_SUCCESS);
}

/* A command may have no event to fail, so the call that enqueued it does, or else clFinish. */
static cl_int take_refusal(cl_command_queue queue) {
    cl_int refusal = queue->refusal;
    queue->refusal = CL_SUCCESS;
    return refusal;
}

cl_int finish_queue(cl_command_queue queue) {
    pthread_mutex_lock(&lock);
    cl_event last = queue->waiting.first ? hold(queue->waiting.last) : NULL;
    while (last && !last->is_issued)
        pthread_cond_wait(&progress, &lock);
    pthread_mutex_unlock(&lock);
    drop(last);
    cl_int error = IN_CONTEXT(queue->object.context, driver.cuStreamSynchronize(queue->stream));
    pthread_mutex_lock(&lock);
    retire_finished(queue);
    cl_int refusal = take_refusal(queue);
    pthread_mutex_unlock(&lock);
    return error ? error : refusal;
}

cl_int check_order(const Order *order) {
    TRY(check_object(order->queue, KIND_QUEUE));
    REQUIRE(!order->wait_count == !order->waits, INVALID_EVENT_WAIT_LIST);
    for (cl_uint i = 0; i < order->wait_count; i++) {
        REQUIRE(check_object(order->waits[i], KIND_EVENT) == CL_SUCCESS, INVALID_EVENT_WAIT_LIST);
        REQUIRE(order->waits[i]->object.context == order->queue->object.context, INVALID_CONTEXT);
    }
    return CL_SUCCESS;
}

static Payload *create_payload(const Order *order, const Task *task) {
    size_t size = align_up(task->size, sizeof(void *));
    size_t count = order->wait_count + task->object_count;
    Payload *payload = malloc(sizeof(Payload) + size + count * sizeof(void *));
    if (!payload)
        return NULL;
    *payload =
        (Payload){task->work, (void **)((char *)payload->data + size), count, order->wait_count};
    if (task->size)
        memcpy(payload->data, task->data, task->size);
    for (size_t i = 0; i < count; i++)
        payload->objects[i] =
            hold(i < order->wait_count ? order->waits[i] : task->objects[i - order->wait_count]);
    return payload;
}

cl_int enqueue(const Order *order, const Task *task) {
    cl_command_queue queue = order->queue;
    cl_event event = create_event(queue->object.context, queue, order->type);
    REQUIRE(event, OUT_OF_HOST_MEMORY);
    event->payload = create_payload(order, task);
    if (!event->payload) {
        drop(event);
        return CL_OUT_OF_HOST_MEMORY;
    }
    event->is_timed = queue->is_profiled && order->event;
    event->prints = task->prints;
    event->times[TIME_QUEUED] = host_time();
    pthread_mutex_lock(&lock);
    append(&queue->waiting, hold(event));
    issue_ready_commands();
    cl_int refusal = event->is_issued && event->is_refused ? take_refusal(queue) : CL_SUCCESS;
    pthread_mutex_unlock(&lock);

    cl_int status = order->is_blocking ? await_event(event) : refusal;
    if (order->event && status == CL_COMPLETE)
        *order->event = event;
    else
        release_object(event, KIND_EVENT);
    return status;
}

/* ---- Events ---- */

static void destroy_event(void *object) {
    cl_event event = object;
    while (event->callbacks) {
        Callback *callback = event->callbacks;
        event->callbacks = callback->next;
        free(callback);
    }
    enter_context(event->object.context);
    if (event->start)
        driver.cuEventDestroy_v2(event->start);
    if (event->end)
        driver.cuEventDestroy_v2(event->end);
    leave_context(event->object.context, CUDA_SUCCESS);
    drop(event->queue);
}

cl_event create_event(cl_context context, cl_command_queue queue, cl_command_type type) {
    cl_event event = create_object(KIND_EVENT, sizeof *event, context, destroy_event);
    if (event) {
        event->queue = hold(queue);
        event->type = type;
        event->status = queue ? CL_QUEUED : CL_SUBMITTED;
    }
    return event;
}

cl_int poll_event(cl_event event) {
    pthread_mutex_lock(&lock);
    retire_finished(event->queue);
    cl_int status = event->status;
    pthread_mutex_unlock(&lock);
    return status;
}

cl_int await_event(cl_event event) {
    pthread_mutex_lock(&lock);
    while (!event->is_issued)
        pthread_cond_wait(&progress, &lock);
    pthread_mutex_unlock(&lock);
    if (event->queue)
        IN_CONTEXT(event->object.context, event->failure
                                              ? driver.cuStreamSynchronize(event->queue->stream)
                                              : driver.cuEventSynchronize(event->end));
    return poll_event(event);
}

cl_int complete_user_event(cl_event event, cl_int status) {
    pthread_mutex_lock(&lock);
    bool was_set = event->is_issued;
    if (!was_set) {
        event->status = event->failure = status;
        event->is_issued = true;
        pthread_cond_broadcast(&progress);
        call_back(hold(event));
        issue_ready_commands();
    }
    pthread_mutex_unlock(&lock);
    drop(was_set ? NULL : event);
    return was_set ? CL_INVALID_OPERATION : CL_SUCCESS;
}

void add_callback(cl_event event, Callback *callback) {
    pthread_mutex_lock(&lock);
    callback->next = event->callbacks;
    event->callbacks = callback;
    call_back(hold(event));
    pthread_mutex_unlock(&lock);
    drop(event);
}
