/* Starting kernels and parallel regions, and barriers. */
#include "runtime.h"

typedef void Thunk(void **arguments);

/* What thread 0 hands to its workers. */
typedef struct Order {
    uintptr_t region; /* zero when the kernel ends */
    void **arguments;
    uint32_t size;
    Context context;
} Order;

static SHARED Order order;
static Context *SHARED contexts[MOST_THREADS];

OUT_OF_LINE Context *__llptx_omp_context(size_t size) {
    (void)size;
    return contexts[thread_in_block()];
}

OUT_OF_LINE void __llptx_omp_publish(Context *self) {
    contexts[thread_in_block()] = self;
}

OUT_OF_LINE _Noreturn void __llptx_omp_stop(const char *why) {
    vprintf("error: %s\n", &why);
    __builtin_trap();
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

/* Unlike __syncthreads, it lets the threads of a warp come from different places. */
HELPER void block_barrier(void) {
    __asm__ volatile("barrier.sync 0;" ::: "memory");
}

/* The hardware counts whole warps. So the threads that a team leaves out wait at each of its
 * barriers too, until they meet one at which nobody is working. */
HELPER bool is_anyone_working(bool is_working) {
    uint32_t answer;
    __asm__ volatile("{ .reg .pred own, any; setp.ne.u32 own, %1, 0;"
                     " barrier.red.or.pred any, 1, own; selp.u32 %0, 1, 0, any; }"
                     : "=r"(answer)
                     : "r"((uint32_t)is_working)
                     : "memory");
    return answer;
}

HELPER void team_barrier(const Context *self) {
    if (self->sharing == WHOLE_BLOCK)
        block_barrier();
    else if (self->sharing == PART_OF_BLOCK)
        is_anyone_working(true);
}

/* `size` is zero for the whole block. */
HELPER void take_part(Context *self, uint32_t size, Thunk *thunk, void **arguments) {
    __llptx_omp_enter();
    Context outer = *self;
    self->sharing = THREAD_ALONE;
    self->thread = 0;
    self->size = 1;
    if (self->level++ == 0) {
        self->sharing = size ? PART_OF_BLOCK : WHOLE_BLOCK;
        self->thread = self->outer_thread = thread_in_block();
        self->size = self->outer_size = size ? size : block_size();
    }
    self->is_in_task = self->is_in_final_task = false;
    bool is_part = self->sharing == PART_OF_BLOCK;
    if (!is_part || self->thread < size)
        thunk(arguments);
    while (is_part && is_anyone_working(false))
        continue;
    *self = outer;
    __llptx_omp_leave();
}

HELPER void run_ordered_region(void **arguments) {
    __llptx_omp_run_region(order.region, arguments);
}

HELPER void serve(Context *self) {
    for (;;) {
        block_barrier();
        if (!order.region)
            return;
        *self = *(Context *)&order.context;
        take_part(self, order.size, run_ordered_region, order.arguments);
        block_barrier();
    }
}

HELPER Context *start_context(Launch *launch) {
    Context *self = context();
    *self = (Context){.launch = launch, .size = 1, .outer_size = 1};
    __llptx_omp_publish(self);
    return self;
}

/* Returns -1 to the threads that are to run the sequential code. */
ENTRY int32_t __kmpc_target_init(const KernelEnvironment *environment, Launch *launch) {
    (void)environment;
    Context *self = start_context(launch);
    if (!__llptx_omp_has_workers() || thread_in_block() == 0)
        return -1;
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
    start_context(launch);
    __llptx_omp_run_constructors();
}

HELPER uint32_t choose_size(const Context *self, bool is_parallel, int32_t request) {
    if (!is_parallel || self->forbids_parallel)
        request = 1;
    else if (request <= 0)
        request = self->max_threads;
    return request <= 0 || (uint32_t)request >= block_size() ? 0 : (uint32_t)request;
}

/* The compiler puts the region's number and a thunk where clang has its body and a wrapper. */
ENTRY void __kmpc_parallel_60(Location location, int32_t id, int32_t is_parallel, int32_t request,
                              int32_t binding, uintptr_t region, Thunk *thunk, void **arguments,
                              size_t count, int32_t is_strict) {
    Context *self = context();
    uint32_t size = choose_size(self, is_parallel, request);
    if (is_strict && is_parallel && request > (self->level ? 1 : (int32_t)block_size()))
        __llptx_omp_stop("there are fewer threads than num_threads(strict: ...) asks for");
    bool wakes_workers = self->level == 0 && __llptx_omp_has_workers();
    void **copy = NULL;
    if (wakes_workers) {
        copy = __kmpc_alloc_shared(count * sizeof *copy);
        __builtin_memcpy(copy, arguments, count * sizeof *copy);
        *(Order *)&order = (Order){region, copy, size, *self};
        block_barrier();
    }
    take_part(self, size, thunk, arguments);
    if (wakes_workers) {
        block_barrier();
        __kmpc_free_shared(copy, 0);
    }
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
    return (int32_t)block_size();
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
