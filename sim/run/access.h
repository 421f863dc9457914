/* A thread's accesses to memory, with all their checks. */
#ifndef SIM_RUN_ACCESS_H
#define SIM_RUN_ACCESS_H

#include "sim/run/machine.h"

typedef enum Access { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } Access;

/* Bytes that an access may touch. */
typedef struct Target {
    char *bytes;
    Space space;      /* global, shared or local; constant for all that cannot be written */
    uint32_t address; /* in its block's shared memory, or its lane's stack */
    Block *block;
} Target;

/* The space that a generic address lies in, and the address there. */
static inline Space resolve_generic(uint64_t *address) {
    uint64_t window = *address >> 32 << 32;
    if (window != SHARED_WINDOW && window != LOCAL_WINDOW)
        return SPACE_GLOBAL;
    *address -= window;
    return window == SHARED_WINDOW ? SPACE_SHARED : SPACE_LOCAL;
}

/* Whether one variable, or the dynamic part, holds these bytes of a block's shared memory. */
bool shared_holds(const Launch *launch, uint64_t address, uint64_t size);

/* The region that holds these bytes of global memory, or null. */
const Region *find_region(const Frame *frame, uint32_t place, uintptr_t address, size_t size,
                          Region *found);

/* Checks bounds and alignment; a fault does not return. */
Target locate(const Thread *thread, Space space, uint64_t address, size_t size, size_t alignment,
              Access access);

static inline Target target_after(Target target, size_t offset) {
    target.bytes += offset;
    target.address += (uint32_t)offset;
    return target;
}

/* These check for races and follow uninitialized values. They move no data, and a write is observed
 * before it is made. */
Taint observe_read(const Thread *thread, Target target, size_t size);
void observe_write(const Thread *thread, Target target, const void *data, size_t size, Taint taint);

/* Whole accesses, aligned to their size, for those who have no use for taints. */
void read_memory(const Thread *thread, Space space, uint64_t address, void *data, size_t size);
void write_memory(const Thread *thread, Space space, uint64_t address, const void *data,
                  size_t size);

/* taint.c */
Taint taint_of(const Frame *frame, Operand operand, unsigned lane);
void set_taint(Frame *frame, Operand operand, unsigned lane, Taint taint);

/* Gives the results of an instruction that is about to run the taints of its sources. */
void spread_taint(Frame *frame, const Instruction *instruction, Mask lanes);

/* Faults if the value is tainted. `use` says what is being done with it. */
void require_initialized(const Thread *thread, Taint taint, const char *use);

/* races.c */
Shadow *shadow_create(Worker *worker);
Taint shadow_read(const Thread *thread, Target target, size_t size);
void shadow_write(const Thread *thread, Target target, const void *data, size_t size, Taint taint);

/* The same for weak accesses by a warp, in its own block. They return false if
 * anything is out of the ordinary, and the lanes must then go one by one. */
bool shadow_read_lanes(Warp *warp, uint32_t place, Mask lanes, uint32_t address,
                       const uint32_t *offsets, uint32_t size);
bool shadow_write_lanes(Warp *warp, uint32_t place, Mask lanes, uint32_t address,
                        const uint32_t *offsets, uint32_t size);

/* Ordering. A clock is null when shared memory is not being checked, and these then do nothing. */
void order_release(Warp *warp, Stamp *clock);
void order_acquire(Warp *warp, const Stamp *clock);
void order_lanes(Warp *warp, Mask lanes);
void order_all(Cluster *cluster);

#endif
