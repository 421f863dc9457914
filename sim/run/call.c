/* Frames, the stacks that their variables are on, and the passing of arguments and results. */
#include "sim/run/runtime.h"

/* Even a frame without variables takes some stack, so that endless recursion overflows it. */
enum { FRAME_OVERHEAD = 16, LEAST_STACK_BYTES = 192, MOST_WARP_REGISTER_BYTES = 1 << 30 };

void reserve_stack(const Thread *thread, uint64_t end) {
    Warp *warp = thread->frame->warp;
    if (end <= warp->stack_size)
        return;
    if (end > MOST_STACK_BYTES + 2 * FRAME_OVERHEAD)
        fault(thread, CUDA_ERROR_HARDWARE_STACK_ERROR,
              "stack overflow: the thread needs more than %d bytes", MOST_STACK_BYTES);
    /* An odd number of cache lines keeps the lanes out of each other's cache sets. */
    uint32_t size =
        (uint32_t)align_up(max_u32(max_u32((uint32_t)end, 2 * warp->stack_size), LEAST_STACK_BYTES),
                           64) |
        64;
    size_t lane_count = (size_t)__builtin_popcount(warp->present);
    char *stacks = worker_allocate(warp->worker, lane_count * size);
    Taint *taints =
        warp->stack_taints ? ALLOCATE(&warp->worker->arena, Taint, lane_count * size) : NULL;
    for (size_t lane = 0; warp->stacks && lane < lane_count; lane++) {
        memcpy(stacks + lane * size, warp->stacks + lane * warp->stack_size, warp->stack_size);
        if (taints)
            memcpy(taints + lane * size, warp->stack_taints + lane * warp->stack_size,
                   warp->stack_size * sizeof(Taint));
    }
    warp->stacks = stacks;
    warp->stack_taints = taints;
    warp->stack_size = size;
}

static Frame *new_frame(Warp *warp, const Function *function, Mask lanes, uint32_t free_address) {
    Worker *worker = warp->worker;
    Frame *frame = worker->free_frames[function->symbol];
    if (frame) {
        worker->free_frames[function->symbol] = frame->caller;
    } else {
        frame = ALLOCATE(&worker->arena, Frame, 1);
        frame->function = function;
        frame->bases[0] = worker_allocate(worker, function->register_size);
        frame->bases[1] = worker->launch->program->constants;
    }
    frame->warp = warp;
    frame->caller = NULL;
    frame->lanes = lanes;
    frame->depth = 0;
    frame->has_taints = false;
    frame->base = (uint32_t)align_up(free_address, function->local_alignment);
    uint64_t base = frame->base;
    uint32_t top = frame->base + function->local_size;
    uint64_t *bases = operand_data(frame, FRAME_BASE_REGISTER);
    for (unsigned lane = 0; lane < LANES; lane++) {
        frame->top[lane] = top;
        bases[lane] = base;
    }
    warp->register_bytes += function->register_size;
    return frame;
}

static void leave_frame(Frame *frame, Mask lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes)
        return;
    Frame **free_frames = &frame->warp->worker->free_frames[frame->function->symbol];
    frame->warp->register_bytes -= frame->function->register_size;
    frame->caller = *free_frames;
    *free_frames = frame;
}

void leave_frames(Frame *frame, Mask lanes) {
    for (Frame *caller; frame; frame = caller) {
        caller = frame->caller;
        leave_frame(frame, lanes);
    }
}

Frame *enter_kernel(Warp *warp) {
    const Function *kernel = warp->worker->launch->kernel;
    Frame *frame = new_frame(warp, kernel, warp->present, FIRST_LOCAL_ADDRESS);
    if (kernel->local_size)
        reserve_stack(&(Thread){frame, kernel->code, 0}, frame->top[0]);
    return frame;
}

static Target slot_target(const Frame *frame, Slot slot, unsigned lane) {
    const Warp *warp = frame->warp;
    uint32_t address = frame->base + slot.offset;
    return (Target){warp->stacks + (size_t)lane * warp->stack_size + address, SPACE_LOCAL, address,
                    NULL};
}

/* Reads up to `size` bytes of a slot, and returns their taint. */
static Taint read_slot(const Thread *thread, Slot slot, void *data, size_t size) {
    if (slot.operand) {
        uint64_t value = read_lane(thread->frame, slot.operand, thread->lane);
        if (slot.is_real && size == sizeof(float)) {
            double real;
            memcpy(&real, &value, sizeof real);
            memcpy(&value, &(float){(float)real}, sizeof(float));
        }
        memcpy(data, &value, min_u32((uint32_t)size, sizeof value));
        return taint_of(thread->frame, slot.operand, thread->lane);
    }
    Target target = slot_target(thread->frame, slot, thread->lane);
    size = min_u32((uint32_t)size, slot.size);
    memmove(data, target.bytes, size);
    return thread->frame->warp->stack_taints ? observe_read(thread, target, size) : 0;
}

static void copy_slot(const Thread *source, Slot from, const Thread *destination, Slot to) {
    if (to.is_open) {
        write_lane(destination->frame, to.operand, destination->lane,
                   source->frame->base + from.offset);
    } else if (to.operand) {
        uint64_t value = 0;
        Taint taint = read_slot(source, from, &value, to.size);
        write_lane(destination->frame, to.operand, destination->lane, value);
        set_taint(destination->frame, to.operand, destination->lane, taint);
    } else {
        Target target = slot_target(destination->frame, to, destination->lane);
        Taint taint = read_slot(source, from, target.bytes, to.size);
        if (source->frame->warp->is_tainted)
            observe_write(destination, target, NULL, to.size, taint);
    }
}

static void copy_slots(Frame *source, const SlotArray *from, Frame *destination,
                       const SlotArray *to, Path path) {
    for (uint32_t i = 0; i < min_u32(from->count, to->count); i++)
        FOR_EACH_LANE(lane, path.lanes)
            copy_slot(&(Thread){source, path.next, lane}, from->items[i],
                      &(Thread){destination, path.next, lane}, to->items[i]);
}

static const Call *call_at(const Frame *frame, const Instruction *instruction) {
    return &frame->function->calls.items[instruction->immediate];
}

static void call_builtin(Path path, const Builtin *builtin) {
    const Call *call = call_at(path.frame, path.next);
    FOR_EACH_LANE(lane, path.lanes) {
        Thread thread = {path.frame, path.next, lane};
        Argument arguments[MOST_BUILTIN_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < min_u32(call->arguments.count, MOST_BUILTIN_ARGUMENTS); i++)
            read_slot(&thread, call->arguments.items[i], &arguments[i], sizeof arguments[i]);
        uint64_t result = builtin->run(&thread, arguments);
        if (call->results.count) {
            write_lane(path.frame, SINK_OFFSET | OPERAND_WIDE, lane, result);
            set_taint(path.frame, SINK_OFFSET, lane, 0);
            copy_slot(&thread, (Slot){.operand = SINK_OFFSET | OPERAND_WIDE}, &thread,
                      call->results.items[0]);
        }
    }
    path.next++;
    warp_add_path(path.frame->warp, path);
}

static void call_symbol(Path path, const Symbol *symbol) {
    Frame *caller = path.frame;
    Warp *warp = caller->warp;
    const Function *function = symbol->function;
    Thread thread = {caller, path.next, first_lane(path.lanes)};
    if (!function) {
        reserve_stack(&thread, FIRST_LOCAL_ADDRESS);
        call_builtin(path, symbol->builtin);
        return;
    }
    if (function->is_kernel)
        fault(&thread, CUDA_ERROR_INVALID_PC, "the kernel '%s' is called as a function",
              symbol->name.data);
    if (warp->register_bytes > MOST_WARP_REGISTER_BYTES)
        fault(&thread, CUDA_ERROR_HARDWARE_STACK_ERROR, "stack overflow: calls are nested %u deep",
              caller->depth);
    uint32_t top = 0;
    FOR_EACH_LANE(lane, path.lanes)
        top = max_u32(top, caller->top[lane]);
    Frame *frame = new_frame(warp, function, path.lanes, top + FRAME_OVERHEAD);
    reserve_stack(&thread, frame->top[0]);
    frame->caller = caller;
    frame->call = path.next;
    frame->depth = caller->depth + 1;
    copy_slots(caller, &call_at(caller, path.next)->arguments, frame, &function->parameters, path);
    warp_add_path(warp, (Path){.next = function->code, .frame = frame, .lanes = path.lanes});
}

void call_function(Path path) {
    const Program *program = launch_of(path.frame)->program;
    uint32_t callee = call_at(path.frame, path.next)->callee;
    if (callee) {
        call_symbol(path, program_resolve(program, callee));
        return;
    }
    for (Mask left = path.lanes; left; left &= ~path.lanes) {
        Thread thread = {path.frame, path.next, first_lane(left)};
        uint64_t address = get(&thread, 0);
        const Symbol *symbol = program_function_at(program, address);
        if (!symbol)
            fault(&thread, CUDA_ERROR_INVALID_PC, "there is no function at 0x%llx",
                  (unsigned long long)address);
        path.lanes = 0;
        FOR_EACH_LANE(lane, left)
            path.lanes |= (Mask)(read_lane(path.frame, path.next->operands[0], lane) == address)
                          << lane;
        call_symbol(path, symbol);
    }
}

void return_from_function(Path path) {
    Frame *frame = path.frame;
    Frame *caller = frame->caller;
    copy_slots(frame, &frame->function->results, caller, &call_at(caller, frame->call)->results,
               path);
    warp_add_path(frame->warp,
                  (Path){.next = frame->call + 1, .frame = caller, .lanes = path.lanes});
    leave_frame(frame, path.lanes);
}
