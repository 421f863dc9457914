#include "sim/run/access.h"

/* An access that is being checked. */
typedef struct Request {
    const Thread *thread;
    Access access;
    Space space;
    uint64_t address;
    size_t size;
} Request;

static _Noreturn void refuse(const Request *request, CUresult result, const char *problem) {
    static const char *const accesses[] = {"read", "write", "atomic access"};
    static const char *const spaces[] = {"generic", "global", "constant", "shared", "local"};
    fault(request->thread, result, "%s of %zu byte%s at %s address 0x%llx %s",
          accesses[request->access], request->size, request->size == 1 ? "" : "s",
          spaces[request->space], (unsigned long long)request->address, problem);
}

/* Compilers make an atomic on a byte or a half from a read and an atomic on the word around it, and
 * that word may stick out of a small variable. */
static bool is_surrounding_word(const Request *request) {
    return request->size == 4 && request->access != ACCESS_WRITE && request->address % 4 == 0;
}

const Region *find_region(const Frame *frame, uint32_t place, uintptr_t address, size_t size,
                          Region *found) {
    Region *cached = &frame->warp->worker->regions[place % REGION_CACHE_SIZE];
    if (region_holds(cached, address, size))
        return cached;
    if (!region_at(address, found) || !region_holds(found, address, size))
        return NULL;
    if (!found->allocation->heap)
        *cached = *found;
    return found;
}

static Target locate_global(const Request *request) {
    const Thread *thread = request->thread;
    uintptr_t address = request->address;
    if (request->space == SPACE_CONST)
        address += (uintptr_t)launch_of(thread->frame)->program->data;
    Region found;
    const Region *region =
        find_region(thread->frame, thread->instruction->place, address, request->size, &found);
    for (size_t i = 0; !region && i < 4 && is_surrounding_word(request); i++)
        region = region_at(address + i, &found) ? &found : NULL;
    if (!region) {
        Description problem;
        describe_stray_address(address, problem.text, sizeof problem.text);
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, problem.text);
    }
    bool is_constant = region->variable && region->variable->space == SPACE_CONST;
    if (is_constant && request->access != ACCESS_READ)
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, "is in constant memory");
    return (Target){.bytes = (char *)address, .space = is_constant ? SPACE_CONST : SPACE_GLOBAL};
}

/* The static variable that holds the address or is nearest to it; null for the dynamic part. */
static const SharedVariable *nearest_shared(const Launch *launch, uint64_t address) {
    const Function *kernel = launch->kernel;
    if (!kernel->shared.count ||
        (launch->shape.shared_size && address + VARIABLE_GAP / 2 >= kernel->dynamic_shared_start))
        return NULL;
    uint32_t low = 0;
    uint32_t high = kernel->shared.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(address + VARIABLE_GAP / 2 < kernel->shared.items[middle].start ? &high : &low) = middle;
    }
    return &kernel->shared.items[low];
}

bool shared_holds(const Launch *launch, uint64_t address, uint64_t size) {
    const SharedVariable *variable = nearest_shared(launch, address);
    uint64_t start = variable ? variable->start : launch->kernel->dynamic_shared_start;
    uint64_t end = variable ? variable->end : start + launch->shape.shared_size;
    if (address < FIRST_SHARED_ADDRESS && launch->program->uses_reserved_shared) {
        start = RESERVED_SHARED_START;
        end = RESERVED_SHARED_END;
    }
    return address >= start && address < end && size <= end - address;
}

static Target locate_shared(const Request *request) {
    const Warp *warp = request->thread->frame->warp;
    const Launch *launch = warp->worker->launch;
    uint64_t rank = request->address >> CLUSTER_RANK_SHIFT;
    uint32_t address = (uint32_t)(request->address & low_mask(CLUSTER_RANK_SHIFT));
    if (rank >= launch->cluster_blocks)
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, "is out of bounds: no variable is near it");
    if (!shared_holds(launch, address, is_surrounding_word(request) ? 1 : request->size)) {
        const SharedVariable *variable = nearest_shared(launch, address);
        uint32_t start = variable ? variable->start : launch->kernel->dynamic_shared_start;
        Description problem;
        snprintf(problem.text, sizeof problem.text,
                 "is out of bounds: offset %d of %s%s%s, which has %u bytes",
                 (int)(address - start), variable ? "'" : "",
                 variable ? launch->program->symbols.items[variable->symbol].name.data
                          : "the dynamic shared memory",
                 variable ? "'" : "", variable ? variable->end - start : launch->shape.shared_size);
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, problem.text);
    }
    Block *block = &warp->cluster->blocks[rank];
    if (!block->live_warps)
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, "is in a block that has exited");
    return (Target){block->shared + address, SPACE_SHARED, address, block};
}

static Target locate_local(const Request *request) {
    const Thread *thread = request->thread;
    const Warp *warp = thread->frame->warp;
    const Launch *launch = warp->worker->launch;
    uint64_t address = request->address;
    Region parameters = {.start = KERNEL_PARAMETERS, .size = launch->kernel->parameter_size};
    if (region_holds(&parameters, address, request->size)) {
        if (request->access != ACCESS_READ)
            refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS, "is in the kernel's parameters");
        return (Target){.bytes = (char *)launch->parameters + (address - KERNEL_PARAMETERS),
                        .space = SPACE_CONST};
    }
    Region stack = {.start = FIRST_LOCAL_ADDRESS,
                    .size = thread->frame->top[thread->lane] - FIRST_LOCAL_ADDRESS};
    if (!region_holds(&stack, address, is_surrounding_word(request) ? 1 : request->size))
        refuse(request, CUDA_ERROR_ILLEGAL_ADDRESS,
               "is out of bounds of the thread's stack and parameters");
    if (request->access == ACCESS_ATOMIC)
        refuse(request, CUDA_ERROR_INVALID_ADDRESS_SPACE,
               "is in local memory, which has no atomics");
    return (Target){warp->stacks + (size_t)thread->lane * warp->stack_size + address, SPACE_LOCAL,
                    (uint32_t)address, NULL};
}

Target locate(const Thread *thread, Space space, uint64_t address, size_t size, size_t alignment,
              Access access) {
    Request request = {thread, access, space, address, size};
    if (space == SPACE_GENERIC)
        request.space = resolve_generic(&request.address);
    if (address & (alignment - 1))
        refuse(&request, CUDA_ERROR_MISALIGNED_ADDRESS, "is misaligned");
    if (request.space == SPACE_SHARED)
        return locate_shared(&request);
    return request.space == SPACE_LOCAL ? locate_local(&request) : locate_global(&request);
}

static Taint *stack_taints(const Thread *thread, Target target) {
    const Warp *warp = thread->frame->warp;
    return warp->stack_taints + (size_t)thread->lane * warp->stack_size + target.address;
}

Taint observe_read(const Thread *thread, Target target, size_t size) {
    if (target.space == SPACE_SHARED)
        return target.block->shadow ? shadow_read(thread, target, size) : 0;
    if (target.space != SPACE_LOCAL || !thread->frame->warp->stack_taints || !size)
        return 0;
    const Taint *taints = stack_taints(thread, target);
    for (size_t i = 0; i < size; i++)
        if (!taints[i])
            return 0;
    return taints[0];
}

void observe_write(const Thread *thread, Target target, const void *data, size_t size,
                   Taint taint) {
    Warp *warp = thread->frame->warp;
    if (target.space == SPACE_GLOBAL) {
        require_initialized(thread, taint, "written to global memory");
    } else if (target.space == SPACE_SHARED) {
        if (target.block->shadow)
            shadow_write(thread, target, data, size, taint);
    } else if (taint || warp->stack_taints) {
        if (!warp->stack_taints)
            warp->stack_taints =
                ALLOCATE(&warp->worker->arena, Taint, (size_t)warp->stack_size * LANES);
        Taint *taints = stack_taints(thread, target);
        for (size_t i = 0; i < size; i++)
            taints[i] = taint;
    }
}

void read_memory(const Thread *thread, Space space, uint64_t address, void *data, size_t size) {
    Target target = locate(thread, space, address, size, size, ACCESS_READ);
    observe_read(thread, target, size);
    memcpy(data, target.bytes, size);
}

void write_memory(const Thread *thread, Space space, uint64_t address, const void *data,
                  size_t size) {
    Target target = locate(thread, space, address, size, size, ACCESS_WRITE);
    observe_write(thread, target, data, size, 0);
    memcpy(target.bytes, data, size);
}
