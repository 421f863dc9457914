/* Loads, stores and atomics; addresses and their spaces; the stack. */
#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

static unsigned element_size(const Form *form) {
    return min_u32(type_bits[form->types[0]] / 8, 8);
}

static unsigned access_size(const Form *form) {
    return type_bits[form->types[0]] / 8U * form->vector_length;
}

static Target locate_operand(const Thread *thread, unsigned index, Access access) {
    const Form *form = thread->instruction->form;
    return locate(thread, form->spaces[0], address_at(thread, index), access_size(form),
                  access_size(form), access);
}

/* Other workers may be using the same bytes, and an access of up to 16 is seen whole, as programs
 * that pass a flag with a value in one vector rely on. */
static pthread_mutex_t wide_lock = PTHREAD_MUTEX_INITIALIZER;

static void copy_whole(void *to, const void *from, size_t size, bool is_strong) {
    if (!is_strong) {
        memcpy(to, from, size);
    } else if (size == 4) {
        __atomic_store_n((uint32_t *)to, __atomic_load_n((const uint32_t *)from, __ATOMIC_ACQUIRE),
                         __ATOMIC_RELEASE);
    } else if (size == 8) {
        __atomic_store_n((uint64_t *)to, __atomic_load_n((const uint64_t *)from, __ATOMIC_ACQUIRE),
                         __ATOMIC_RELEASE);
    } else {
        pthread_mutex_lock(&wide_lock);
        memcpy(to, from, size);
        pthread_mutex_unlock(&wide_lock);
    }
}

void put_elements(const Thread *thread, const char *bytes) {
    const Form *form = thread->instruction->form;
    unsigned size = element_size(form);
    for (unsigned i = 0; i < thread->instruction->result_count; i++) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * size, size);
        put(thread, i, type_extend(form->types[0], value));
    }
}

void get_elements(const Thread *thread, unsigned argument, char *bytes) {
    const Instruction *instruction = thread->instruction;
    unsigned size = element_size(instruction->form);
    for (unsigned i = 0; i < argument_length(instruction, argument); i++)
        memcpy(bytes + i * size, &(uint64_t){get(thread, instruction->starts[argument] + i)}, size);
}

static void load(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    unsigned size = element_size(form);
    FOR_EACH_LANE(lane, lanes) {
        Thread thread = {frame, instruction, lane};
        _Alignas(8) char bytes[LARGEST_ACCESS];
        Target target = locate_operand(&thread, instruction->result_count, ACCESS_READ);
        copy_whole(bytes, target.bytes, access_size(form), form->is_strong);
        for (unsigned i = 0; i < instruction->result_count; i++)
            set_taint(frame, instruction->operands[i], lane,
                      observe_read(&thread, target_after(target, i * size), size));
        put_elements(&thread, bytes);
    }
    if (form->is_strong) {
        note_poll(frame->warp);
        order_acquire(frame->warp, frame->warp->cluster->channel);
    }
}

static bool releases(const Form *form) {
    return has(form, WORD_RELEASE) || has(form, WORD_ACQ_REL) || form->operation == WORD_EXCH ||
           form->operation == WORD_CAS;
}

static void store(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    unsigned size = element_size(form);
    FOR_EACH_LANE(lane, lanes) {
        Thread thread = {frame, instruction, lane};
        _Alignas(8) char bytes[LARGEST_ACCESS];
        Target target = locate_operand(&thread, 0, ACCESS_WRITE);
        get_elements(&thread, 1, bytes);
        for (unsigned i = 0; i < argument_length(instruction, 1); i++)
            observe_write(&thread, target_after(target, i * size), bytes + i * size, size,
                          taint_of(frame, instruction->operands[1 + i], lane));
        copy_whole(target.bytes, bytes, access_size(form), form->is_strong);
    }
    if (releases(form))
        order_release(frame->warp, frame->warp->cluster->channel);
}

static uint64_t combine_floats(Word operation, Type type, uint64_t old, uint64_t value) {
    Type element = type_element(type);
    if (element != type)
        return combine_floats(operation, element, old >> 16, value >> 16) << 16 |
               combine_floats(operation, element, old, value);
    double left = decode(type, old);
    double right = decode(type, value);
    return encode(type,
                  operation == WORD_ADD ? left + right
                                        : float_extreme(operation == WORD_MAX, left, right),
                  ROUND_EVEN);
}

uint64_t combine(Word operation, Type type, uint64_t old, uint64_t value, uint64_t other) {
    if (type_is_float(type) && operation <= WORD_MAX)
        return combine_floats(operation, type, old, value);
    old = type_extend(type, old);
    value = type_extend(type, value);
    switch (operation) {
    case WORD_AND:
        return old & value;
    case WORD_OR:
        return old | value;
    case WORD_XOR:
        return old ^ value;
    case WORD_ADD:
        return old + value;
    case WORD_MIN:
    case WORD_MAX:
        return compare_integers(WORD_LT, type_is_signed(type), old, value) ==
                       (operation == WORD_MIN)
                   ? old
                   : value;
    case WORD_INC:
        return old >= value ? 0 : old + 1;
    case WORD_DEC:
        return old == 0 || old > value ? value : old - 1;
    case WORD_CAS:
        return old == value ? other : old;
    default:
        return value;
    }
}

/* Additions of f32 flush subnormals in global memory, and only there. */
static uint64_t updated(const Form *form, Space space, uint64_t old, uint64_t value,
                        uint64_t other) {
    Type type = form->types[0];
    if (type != TYPE_F32 || space != SPACE_GLOBAL || form->operation != WORD_ADD)
        return combine(form->operation, type, old, value, other);
    return flush_subnormal(
        type, combine(WORD_ADD, type, flush_subnormal(type, old), flush_subnormal(type, value), 0));
}

static bool replace(void *bytes, unsigned size, uint64_t old, uint64_t value) {
    if (size == 2)
        return __sync_bool_compare_and_swap((uint16_t *)bytes, (uint16_t)old, (uint16_t)value);
    if (size == 4)
        return __sync_bool_compare_and_swap((uint32_t *)bytes, (uint32_t)old, (uint32_t)value);
    return __sync_bool_compare_and_swap((uint64_t *)bytes, old, value);
}

uint64_t update_atomically(const Thread *thread, Target target, uint64_t value, uint64_t other,
                           Taint *taint) {
    const Form *form = thread->instruction->form;
    unsigned size = element_size(form);
    *taint = observe_read(thread, target, size);
    for (;;) {
        uint64_t old = 0;
        copy_whole(&old, target.bytes, size, target.space == SPACE_GLOBAL);
        uint64_t next = updated(form, target.space, old, value, other);
        observe_write(thread, target, &next, size,
                      form->operation == WORD_EXCH || form->operation == WORD_CAS ? 0 : *taint);
        if (replace(target.bytes, size, old, next))
            return old;
    }
}

/* These return whether they changed anything. */
static bool update_elements(const Thread *thread, Target target, unsigned first_source) {
    const Instruction *instruction = thread->instruction;
    const Form *form = instruction->form;
    unsigned size = element_size(form);
    uint64_t old[LARGEST_ACCESS / 16];
    Taint taints[LARGEST_ACCESS / 16];
    bool has_changed = false;
    for (unsigned i = 0; i < form->vector_length; i++) {
        uint64_t value = get(thread, first_source + i);
        uint64_t other = get(thread, first_source + 1);
        if (target.space == SPACE_GLOBAL)
            require_initialized(
                thread,
                taint_of(thread->frame, instruction->operands[first_source + i], thread->lane),
                "written to global memory");
        old[i] =
            update_atomically(thread, target_after(target, i * size), value, other, &taints[i]);
        has_changed |= ((old[i] ^ updated(form, target.space, old[i], value, other)) &
                        low_mask(8 * size)) != 0;
    }
    for (unsigned i = 0; i < instruction->result_count && i < form->vector_length; i++) {
        put(thread, i, old[i]);
        set_taint(thread->frame, instruction->operands[i], thread->lane, taints[i]);
    }
    return has_changed;
}

static bool swap_128_bits(const Thread *thread, Target target) {
    bool compares = thread->instruction->form->operation == WORD_CAS;
    char old[16];
    char expected[16];
    char value[16] = {0};
    get_elements(thread, 2, expected);
    get_elements(thread, compares ? 3 : 2, value);
    observe_read(thread, target, sizeof old);
    observe_write(thread, target, value, sizeof value, 0);
    pthread_mutex_lock(&wide_lock);
    memcpy(old, target.bytes, sizeof old);
    bool swaps = !compares || memcmp(old, expected, sizeof old) == 0;
    if (swaps)
        memcpy(target.bytes, value, sizeof value);
    pthread_mutex_unlock(&wide_lock);
    put_elements(thread, old);
    return swaps && memcmp(old, value, sizeof old) != 0;
}

static void run_atomic(Frame *frame, const Instruction *instruction, Mask lanes) {
    Warp *warp = frame->warp;
    bool is_wide = instruction->form->types[0] == TYPE_B128;
    bool may_be_waiting = false;
    FOR_EACH_LANE(lane, lanes) {
        Thread thread = {frame, instruction, lane};
        Target target = locate_operand(&thread, instruction->result_count, ACCESS_ATOMIC);
        may_be_waiting |=
            !(is_wide ? swap_128_bits(&thread, target)
                      : update_elements(&thread, target, instruction->result_count + 1U));
    }
    if (releases(instruction->form))
        order_release(warp, warp->cluster->channel);
    if (instruction->result_count)
        order_acquire(warp, warp->cluster->channel);
    if (instruction->result_count && may_be_waiting)
        note_poll(warp);
}

static void fence(Frame *frame, const Instruction *instruction, Mask lanes) {
    (void)instruction;
    (void)lanes;
    __sync_synchronize();
    order_release(frame->warp, frame->warp->cluster->channel);
}

/* What is added to an address in a space to make it generic. */
static uint64_t window_of(const Frame *frame, Space space) {
    if (space == SPACE_CONST)
        return (uintptr_t)launch_of(frame)->program->data;
    return space == SPACE_SHARED ? SHARED_WINDOW : space == SPACE_LOCAL ? LOCAL_WINDOW : 0;
}

static void convert_address(const Thread *thread) {
    const Form *form = thread->instruction->form;
    uint64_t window = window_of(thread->frame, form->spaces[0]);
    put(thread, 0, get(thread, 1) + (has(form, WORD_TO) ? -window : window));
}

static bool is_in_space(const Thread *thread, uint64_t address) {
    const Form *form = thread->instruction->form;
    Space space = resolve_generic(&address);
    Region region;
    if (space == SPACE_GLOBAL && region_at(address, &region) && region.variable)
        space = region.variable->space;
    if (space == SPACE_LOCAL && address >= KERNEL_PARAMETERS)
        return has(form, WORD_PARAM) || form->spaces[0] == SPACE_GLOBAL;
    if (space == SPACE_SHARED && !has(form, WORD_SHARED_CLUSTER) &&
        address >> CLUSTER_RANK_SHIFT != thread->frame->warp->block->rank)
        return false;
    return space == form->spaces[0] && !has(form, WORD_PARAM);
}

static void test_space(const Thread *thread) {
    put(thread, 0, is_in_space(thread, get(thread, 1)));
}

static void map_to_block(const Thread *thread) {
    uint64_t rank_bits = (uint64_t)UINT8_MAX << CLUSTER_RANK_SHIFT;
    put(thread, 0,
        (get(thread, 1) & ~rank_bits) | (get(thread, 2) << CLUSTER_RANK_SHIFT & rank_bits));
}

static void get_block_rank(const Thread *thread) {
    put(thread, 0, (uint32_t)get(thread, 1) >> CLUSTER_RANK_SHIFT);
}

static void allocate_on_stack(const Thread *thread) {
    uint32_t *top = &thread->frame->top[thread->lane];
    uint64_t alignment = get(thread, 2);
    uint64_t start = align_up(*top, is_power_of_two(alignment) && alignment > 8 ? alignment : 8);
    uint64_t size = get(thread, 1);
    reserve_stack(thread, size > MOST_STACK_BYTES ? size : start + size);
    *top = (uint32_t)(start + size);
    put(thread, 0, start);
}

static void save_stack(const Thread *thread) {
    put(thread, 0, thread->frame->top[thread->lane]);
}

static void restore_stack(const Thread *thread) {
    Frame *frame = thread->frame;
    uint64_t top = get(thread, 0);
    if (top < frame->base + frame->function->local_size ||
        top > max_u32(frame->warp->stack_size, frame->top[thread->lane]))
        fault(thread, CUDA_ERROR_HARDWARE_STACK_ERROR,
              "0x%llx is not a place that this function's stack has had", (unsigned long long)top);
    frame->top[thread->lane] = (uint32_t)top;
}

#define STORABLE (BYTES | INTEGERS | FLOATS | ONLY(B128))
#define UPDATABLE (INTEGERS | FLOATS)
#define ADDRESSES (TYPES_32 | TYPES_64)

/* The last operand of an access is a cache policy. */
const Opcode memory_opcodes[] = {
    {"ld", 0, STORABLE, "Vm?q", .run = load},
    {"ldu", 0, STORABLE, "Vm", .run = load},
    {"st.async", WORD_COMPLETE_TX, STORABLE, "mvm", .each = store_and_complete, .is_strong = true},
    {"st.bulk", .run = run_missing},
    {"st", 0, STORABLE, "mv?q", .run = store},
    {"atom", WORD_CAS, UPDATABLE | ONLY(B128), "Tmtt", .run = run_atomic, .is_strong = true},
    {"atom", WORD_EXCH, UPDATABLE | ONLY(B128), "Tmt?q", .run = run_atomic, .is_strong = true},
    {"atom", 0, UPDATABLE, "Vmv?q", .run = run_atomic, .is_strong = true},
    {"red.async", WORD_COMPLETE_TX, UPDATABLE, "mtm", .each = store_and_complete,
     .is_strong = true},
    {"red", 0, UPDATABLE, "mv?q", .run = run_atomic, .is_strong = true},
    {"fence", 0, UNTYPED, "?mu", .run = fence},
    {"membar", 0, UNTYPED, "", .run = fence},
    {"cvta", 0, ADDRESSES, "Ta", .each = convert_address},
    {"isspacep", 0, UNTYPED, "Pa", .each = test_space},
    {"mapa", 0, ADDRESSES, "Tau", .each = map_to_block},
    {"getctarank", 0, ADDRESSES, "Ua", .each = get_block_rank},
    {"alloca", 0, ADDRESSES, "Tt?u", .each = allocate_on_stack},
    {"stacksave", 0, ADDRESSES, "T", .each = save_stack},
    {"stackrestore", 0, ADDRESSES, "t", .each = restore_stack},
    {0},
};
