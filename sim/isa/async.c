/* Asynchronous copies, and the barriers in shared memory that count them. A copy is made at once,
 * which is one of the times at which it may happen. */
#include "sim/isa/opcodes.h"

enum { MOST_ARRIVALS = (1 << 20) - 1, BULK_ALIGNMENT = 16 };

/* Both the object and the state that an arrival returns. */
typedef union Mbarrier {
    struct {
        __extension__ uint64_t phase : 1;
        __extension__ uint64_t expected : 20;
        __extension__ uint64_t pending : 21;
        __extension__ uint64_t bytes : 22; /* yet to come; they may come before they are expected */
    };
    uint64_t bits;
} Mbarrier;

static Mbarrier *barrier_at(const Thread *thread, Space space, uint64_t address) {
    Target target =
        locate(thread, space, address, sizeof(Mbarrier), sizeof(Mbarrier), ACCESS_ATOMIC);
    if (target.space != SPACE_SHARED)
        fault(thread, CUDA_ERROR_INVALID_ADDRESS_SPACE, "an mbarrier must be in shared memory");
    return (Mbarrier *)target.bytes;
}

static Mbarrier *first_barrier(const Thread *thread) {
    const Instruction *instruction = thread->instruction;
    return barrier_at(thread, instruction->form->spaces[0],
                      address_at(thread, instruction->result_count));
}

static void account(const Thread *thread, Mbarrier *barrier, uint64_t arrivals,
                    uint64_t new_bytes) {
    if (arrivals > barrier->pending)
        fault(thread, CUDA_ERROR_LAUNCH_FAILED, "%llu arrivals at an mbarrier that waits for %u",
              (unsigned long long)arrivals, (unsigned)barrier->pending);
    barrier->pending -= arrivals;
    barrier->bytes += new_bytes;
    order_release(thread->frame->warp, thread->frame->warp->cluster->channel);
    if (!barrier->pending && !barrier->bytes) {
        barrier->phase = !barrier->phase;
        barrier->pending = barrier->expected;
    }
}

static void initialize(const Thread *thread) {
    uint64_t count = get(thread, 1);
    if (count - 1 >= MOST_ARRIVALS)
        fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION, "an mbarrier cannot wait for %llu arrivals",
              (unsigned long long)count);
    *first_barrier(thread) = (Mbarrier){.expected = count, .pending = count};
}

static void invalidate(const Thread *thread) {
    first_barrier(thread)->bits = 0;
}

static void arrive_and_drop(const Thread *thread, bool drops) {
    bool expects = has(thread->instruction->form, WORD_EXPECT_TX);
    uint64_t count = expects || thread->instruction->operand_count < 3 ? 1 : get(thread, 2);
    Mbarrier *barrier = first_barrier(thread);
    uint64_t state = barrier->bits;
    barrier->expected -= drops ? count : 0;
    account(thread, barrier, count, expects ? get(thread, 2) : 0);
    put(thread, 0, state);
}

static void arrive(const Thread *thread) {
    arrive_and_drop(thread, false);
}

static void drop(const Thread *thread) {
    arrive_and_drop(thread, true);
}

static void arrive_after_copies(const Thread *thread) {
    account(thread, first_barrier(thread), has(thread->instruction->form, WORD_NOINC), 0);
}

static void expect_bytes(const Thread *thread) {
    account(thread, first_barrier(thread), 0, get(thread, 1));
}

static void complete_bytes(const Thread *thread) {
    account(thread, first_barrier(thread), 0, -get(thread, 1));
}

/* A parity is a state that has nothing but its phase. */
static void test_phase(const Thread *thread) {
    Warp *warp = thread->frame->warp;
    bool is_over = first_barrier(thread)->phase != (Mbarrier){.bits = get(thread, 2)}.phase;
    if (is_over)
        order_acquire(warp, warp->cluster->channel);
    else
        note_poll(warp);
    put(thread, 0, is_over);
}

static void count_pending(const Thread *thread) {
    put(thread, 0, (Mbarrier){.bits = get(thread, 1)}.pending);
}

void store_and_complete(const Thread *thread) {
    const Instruction *instruction = thread->instruction;
    const Form *form = instruction->form;
    size_t size = (size_t)type_bits[form->types[0]] / 8 * form->vector_length;
    if (form->operation) {
        Target target =
            locate(thread, form->spaces[0], address_at(thread, 0), size, size, ACCESS_ATOMIC);
        update_atomically(thread, target, get(thread, 1), 0, &(Taint){0});
    } else {
        char bytes[LARGEST_ACCESS];
        get_elements(thread, 1, bytes);
        write_memory(thread, form->spaces[0], address_at(thread, 0), bytes, size);
    }
    account(thread, barrier_at(thread, form->spaces[0], get(thread, instruction->starts[2])), 0,
            -size);
}

/* The fourth operand is how many bytes are read, the rest being zeros; or whether none are. */
static void copy_small(const Thread *thread) {
    const Instruction *instruction = thread->instruction;
    uint64_t size = get(thread, 2);
    uint64_t read = size;
    if (instruction->operand_count > 3 + has(instruction->form, WORD_CACHE_HINT))
        read = instruction->operands[3] & OPERAND_PREDICATE ? (get(thread, 3) ? 0 : size)
                                                            : get(thread, 3);
    if ((size != 4 && size != 8 && size != 16) || read > size)
        fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION, "a copy cannot read %llu of %llu bytes",
              (unsigned long long)read, (unsigned long long)size);
    char bytes[16] = {0};
    if (read)
        memcpy(bytes, locate(thread, SPACE_GLOBAL, get(thread, 1), read, size, ACCESS_READ).bytes,
               read);
    write_memory(thread, SPACE_SHARED, address_at(thread, 0), bytes, size);
}

/* Copies or reduces. The barrier, if there is one, is told that the bytes have come. */
static void transfer(const Thread *thread, uint64_t destination, uint64_t barrier) {
    const Form *form = thread->instruction->form;
    size_t size = get(thread, 2);
    if (size % BULK_ALIGNMENT)
        fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION,
              "a bulk copy's size, %zu, is not a multiple of 16", size);
    if (!size)
        return;
    Target from =
        locate(thread, form->spaces[1], get(thread, 1), size, BULK_ALIGNMENT, ACCESS_READ);
    Target to = locate(thread, form->spaces[0], destination, size, BULK_ALIGNMENT, ACCESS_WRITE);
    size_t step =
        form->operation && type_bits[form->types[0]] >= 16 ? type_bits[form->types[0]] / 8 : 4;
    for (size_t done = 0; done < size; done += step) {
        Taint taint = observe_read(thread, target_after(from, done), step);
        uint64_t value = 0;
        memcpy(&value, from.bytes + done, step);
        if (form->operation) {
            update_atomically(thread, target_after(to, done), value, 0, &taint);
        } else {
            observe_write(thread, target_after(to, done), &value, step, taint);
            memcpy(to.bytes + done, &value, step);
        }
    }
    if (has(form, WORD_COMPLETE_TX))
        account(thread, barrier_at(thread, SPACE_SHARED, barrier), 0, -size);
}

static void copy_bulk(const Thread *thread) {
    transfer(thread, address_at(thread, 0), get(thread, 3));
}

static void copy_to_blocks(const Thread *thread) {
    uint64_t offset_bits = low_mask(CLUSTER_RANK_SHIFT);
    FOR_EACH_LANE(rank, (uint16_t)get(thread, 4)) {
        uint64_t block = (uint64_t)rank << CLUSTER_RANK_SHIFT;
        transfer(thread, block | (address_at(thread, 0) & offset_bits),
                 block | (get(thread, 3) & offset_bits));
    }
}

#define BARRIER ONLY(B64)
#define REDUCIBLE (TYPES_32 | TYPES_64 | FLOATS)

const Opcode async_opcodes[] = {
    {"mbarrier.init", 0, BARRIER, "mu", .each = initialize},
    {"mbarrier.inval", 0, BARRIER, "m", .each = invalidate},
    {"mbarrier.arrive", 0, BARRIER, "Qm?u", .each = arrive},
    {"mbarrier.arrive_drop", 0, BARRIER, "Qm?u", .each = drop},
    {"mbarrier.expect_tx", 0, BARRIER, "mu", .each = expect_bytes},
    {"mbarrier.complete_tx", 0, BARRIER, "mu", .each = complete_bytes},
    {"mbarrier.test_wait", 0, BARRIER, "Pma", .each = test_phase},
    {"mbarrier.try_wait", 0, BARRIER, "Pma?u", .each = test_phase},
    {"mbarrier.pending_count", 0, BARRIER, "Uq", .each = count_pending},
    {"cp.async.mbarrier.arrive", 0, BARRIER, "m", .each = arrive_after_copies},
    {"cp.async.commit_group", 0, UNTYPED, "", .run = run_nothing},
    {"cp.async.wait_group", 0, UNTYPED, "u", .run = run_nothing},
    {"cp.async.wait_all", 0, UNTYPED, "", .run = run_nothing},
    {"cp.async.bulk.tensor", .run = run_missing},
    {"cp.async.bulk.prefetch.tensor", .run = run_missing},
    {"cp.reduce.async.bulk.tensor", .run = run_missing},
    {"cp.async.bulk.commit_group", 0, UNTYPED, "", .run = run_nothing},
    {"cp.async.bulk.wait_group", 0, UNTYPED, "u", .run = run_nothing},
    {"cp.async.bulk.prefetch", 0, UNTYPED, "mu?q", .run = run_nothing},
    {"cp.async.bulk", WORD_MULTICAST, UNTYPED, "mmuma?q", .each = copy_to_blocks},
    {"cp.async.bulk", WORD_COMPLETE_TX, UNTYPED, "mmum?q", .each = copy_bulk},
    {"cp.async.bulk", 0, UNTYPED, "mmu?q", .each = copy_bulk},
    {"cp.reduce.async.bulk", WORD_COMPLETE_TX, REDUCIBLE, "mmum", .each = copy_bulk,
     .is_strong = true},
    {"cp.reduce.async.bulk", 0, REDUCIBLE, "mmu?q", .each = copy_bulk, .is_strong = true},
    {"cp.async", 0, UNTYPED, "mmu?aq", .each = copy_small},
    {0},
};
