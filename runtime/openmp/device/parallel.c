/* Starting kernels and parallel regions, and barriers. */
#include "runtime.h"

typedef void Thunk(void **arguments);

/* What the sequential thread hands to its workers. */
typedef struct Order {
    uintptr_t region; /* zero when the kernel ends */
    void **arguments;
    uint32_t size;
    Context context;
} Order;

static SHARED Order order;
static SHARED uint32_t arrivals;
static Context *SHARED contexts[MOST_THREADS];

OUT_OF_LINE Context *__llptx_omp_context(size_t size) {
    (void)size;
    return contexts[thread_in_block()];
}

OUT_OF_LINE void __llptx_omp_publish(Context *self) {
    contexts[thread_in_block()] = self;
}

OUT_OF_LINE _Noreturn void __llptx_omp_stop(const char *why) {
    __assertfail(why, "OpenMP's runtime", 0, "on the device", 1);
}

OUT_OF_LINE void *__llptx_omp_allocate(size_t size) {
    void *memory = malloc(size ? size : 1);
    if (!memory)
        __llptx_omp_stop("the device's heap is full; LIBOMPTARGET_HEAP_SIZE sets its size");
    return memory;
}

OUT_OF_LINE void *__kmpc_alloc_shared(size_t size) {
    return __llptx_omp_allocate(size);
}

OUT_OF_LINE void __kmpc_free_shared(void *memory, size_t size) {
    (void)size;
    if (__nvvm_isspacep_global(memory))
        free(memory);
}

HELPER void block_barrier(void) {
    __asm__ volatile("barrier.sync 0;" ::: "memory");
}

/* For the `limit` threads, among which the one that has workers is not. */
HELPER void hardware_barrier(const Context *self) {
    if (self->has_workers)
        __asm__ volatile("barrier.sync 1, %0;" ::"r"(warps_for(self->limit) * WARP_SIZE)
                         : "memory");
    else
        block_barrier();
}

/* The hardware's barriers count whole warps, and are not reliable if a warp's lanes reach them from
 * different places. So a team that leaves threads out has a lane of each warp count in memory. */
HELPER void counting_barrier(Context *self) {
    __nvvm_bar_warp_sync(team_lanes(self));
    if (self->thread % WARP_SIZE == 0 && self->size > WARP_SIZE) {
        self->arrivals_due += warps_for(self->size);
        /* clang's atomics would all be ordered with the whole system. */
        __asm__ volatile("red.release.cta.add.u32 [%0], 1;" ::"l"((void *)&arrivals) : "memory");
        uint32_t seen;
        do
            __asm__ volatile("ld.acquire.cta.u32 %0, [%1];"
                             : "=r"(seen)
                             : "l"((void *)&arrivals)
                             : "memory");
        while ((int32_t)(seen - self->arrivals_due) < 0);
    }
    __nvvm_bar_warp_sync(team_lanes(self));
}

HELPER void team_barrier(Context *self) {
    if (self->sharing == ALL_THREADS)
        hardware_barrier(self);
    else if (self->sharing == SOME_THREADS)
        counting_barrier(self);
}

/* `size` is zero for all the threads. Returns whether this one is among them. */
HELPER bool start_region(Context *self, uint32_t size) {
    __llptx_omp_enter();
    self->is_in_task = self->is_in_final_task = false;
    self->sharing = THREAD_ALONE;
    self->thread = 0;
    self->size = 1;
    if (self->level++)
        return true;
    self->sharing = size ? SOME_THREADS : ALL_THREADS;
    self->thread = self->outer_thread = thread_in_block() - (self->has_workers ? WARP_SIZE : 0);
    self->size = self->outer_size = size ? size : self->limit;
    if (size > WARP_SIZE) {
        if (self->thread == 0)
            arrivals = 0;
        hardware_barrier(self);
    }
    return !size || self->thread < size;
}

HELPER void finish_region(Context *self, const Context *outer) {
    *self = *outer;
    __llptx_omp_leave();
}

HELPER void serve(Context *self) {
    for (;;) {
        block_barrier();
        if (!order.region)
            return;
        Order own = *(Order *)&order;
        *self = own.context;
        if (start_region(self, own.size))
            __llptx_omp_run_region(own.region, own.arguments);
        finish_region(self, &own.context);
        block_barrier();
    }
}

HELPER void hand_to_workers(Order own, size_t argument_count) {
    size_t size = argument_count * sizeof(void *);
    void **copy = __kmpc_alloc_shared(size);
    own.arguments = __builtin_memcpy(copy, own.arguments, size);
    *(Order *)&order = own;
    block_barrier();
    block_barrier();
    __kmpc_free_shared(own.arguments, size);
}

HELPER Context *start_context(Launch *launch, bool has_workers) {
    Context *self = context();
    *self = (Context){.launch = launch,
                      .has_workers = has_workers,
                      .limit = __nvvm_read_ptx_sreg_ntid_x() - (has_workers ? WARP_SIZE : 0),
                      .size = 1,
                      .outer_size = 1};
    __llptx_omp_publish(self);
    return self;
}

/* Returns -1 to the threads that are to run the sequential code. Without a Launch, none is. */
ENTRY int32_t __kmpc_target_init(const KernelEnvironment *environment, Launch *launch) {
    if (!launch)
        return 0;
    bool has_workers = __llptx_omp_has_workers();
    Context *self = start_context(launch, has_workers);
    if (!has_workers || thread_in_block() == 0)
        return -1;
    if (thread_in_block() >= WARP_SIZE)
        serve(self);
    return 0;
}

ENTRY void __kmpc_target_deinit(void) {
    if (!__llptx_omp_has_workers())
        return;
    order.region = 0;
    block_barrier();
}

__attribute__((nvptx_kernel)) void __llptx_omp_construct(Launch *launch) {
    start_context(launch, false);
    __llptx_omp_run_constructors();
}

HELPER uint32_t choose_size(const Context *self, bool is_parallel, int32_t request) {
    if (!is_parallel || self->controls.forbids_parallel)
        request = 1;
    else if (request <= 0)
        request = self->controls.max_threads;
    return request <= 0 || (uint32_t)request >= self->limit ? 0 : (uint32_t)request;
}

/* The compiler puts the region's number and a thunk where clang has its body and a wrapper. */
ENTRY void __kmpc_parallel_60(Location location, int32_t id, int32_t is_parallel, int32_t request,
                              int32_t binding, uintptr_t region, Thunk *thunk, void **arguments,
                              size_t count, int32_t is_strict) {
    Context *self = context();
    Context outer = *self;
    uint32_t size = choose_size(self, is_parallel, request);
    if (is_strict && is_parallel && request > (self->level ? 1 : (int32_t)self->limit))
        __llptx_omp_stop("there are fewer threads than num_threads(strict: ...) asks for");
    if (__llptx_omp_has_workers() && self->has_workers && self->level == 0) {
        hand_to_workers((Order){region, arguments, size, outer}, count);
        return;
    }
    if (start_region(self, size))
        thunk(arguments);
    finish_region(self, &outer);
}

ENTRY void __kmpc_barrier(Location location, int32_t id) {
    team_barrier(context());
}

ENTRY int32_t __kmpc_global_thread_num(Location location) {
    return 0;
}

ENTRY int32_t __kmpc_get_hardware_thread_id_in_block(void) {
    return (int32_t)context()->thread;
}

ENTRY int32_t __kmpc_get_hardware_num_threads_in_block(void) {
    return (int32_t)context()->limit;
}

ENTRY int32_t __kmpc_get_hardware_num_blocks(void) {
    return (int32_t)team_count();
}

ENTRY int32_t __kmpc_get_warp_size(void) {
    return WARP_SIZE;
}

/* Threads cannot be moved, and a kernel's shape is settled when it is launched. */
ENTRY void __kmpc_push_proc_bind(Location location, int32_t id, int32_t binding) {
}
ENTRY void __kmpc_set_thread_limit(Location location, int32_t id, int32_t limit) {
}

ENTRY void __kmpc_error(Location location, int32_t severity, const char *message) {
    enum { FATAL = 2 };
    if (!message)
        message = "an error directive was reached";
    if (severity == FATAL)
        __llptx_omp_stop(message);
    vprintf("warning: %s\n", &message);
}
