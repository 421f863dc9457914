/* Loads and stores of a whole warp. When one allocation or variable holds all the lanes' bytes,
 * they are checked together; anything else goes to the general handler, which also describes
 * faults. */
#include "sim/fast/lanes.h"

typedef uint8_t __attribute__((may_alias)) U8;
typedef uint16_t __attribute__((may_alias)) U16;

/* Where the lanes' bytes are. A lane that takes no part has the offset of one that does. */
typedef struct Spread {
    char *base;
    _Alignas(OPERAND_ALIGNMENT) uint32_t offsets[LANES];
    uint64_t low;  /* the lowest address, in `space` */
    uint32_t last; /* the largest offset */
    bool is_dense; /* all the lanes, each just after the one before */
    Space space;
} Spread;

enum { FARTHEST = 1 << 30 };

/* Finds the offsets from the lowest address. False if they are misaligned or far apart. */
ALWAYS_INLINE bool measure(const Frame *frame, const Instruction *instruction, Mask lanes,
                           uint32_t size, Spread *spread) {
    Operand base = instruction->operands[instruction->result_count];
    uint64_t first = read_lane(frame, base, first_lane(lanes));
    uint32_t *offsets = spread->offsets;
    if (base & OPERAND_WIDE) {
        const U64 *addresses = LANES_OF(U64, instruction->result_count);
        uint64_t far = 0;
        EVERY_LANE {
            uint64_t distance =
                ((addresses[lane] - first) & -(uint64_t)((lanes & lane_bits[lane]) != 0)) +
                FARTHEST;
            far |= distance;
            offsets[lane] = (uint32_t)distance;
        }
        if (far >= 2 * (uint64_t)FARTHEST)
            return false;
    } else {
        const U32 *addresses = LANES_OF(U32, instruction->result_count);
        EVERY_LANE offsets[lane] =
            ((addresses[lane] - (uint32_t)first) & -(uint32_t)((lanes & lane_bits[lane]) != 0)) +
            FARTHEST;
    }
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    uint32_t all_bits = 0;
    uint32_t gaps = 0;
    EVERY_LANE {
        least = min_u32(least, offsets[lane]);
        most = max_u32(most, offsets[lane]);
        all_bits |= offsets[lane];
        gaps |= offsets[lane] ^ (FARTHEST + lane * size);
    }
    EVERY_LANE offsets[lane] -= least;
    spread->low = first + (uint64_t)instruction->immediate + least - FARTHEST;
    spread->low = base & OPERAND_WIDE ? spread->low : (uint32_t)spread->low;
    spread->last = most - least;
    spread->is_dense = !gaps;
    return ((all_bits | spread->low) & (size - 1)) == 0;
}

ALWAYS_INLINE bool place_local(const Frame *frame, Mask lanes, uint32_t size, bool writes,
                               Spread *spread) {
    const Warp *warp = frame->warp;
    const Launch *launch = warp->worker->launch;
    Region parameters = {.start = KERNEL_PARAMETERS, .size = launch->kernel->parameter_size};
    if (region_holds(&parameters, spread->low, (size_t)spread->last + size)) {
        spread->base = (char *)launch->parameters + (spread->low - KERNEL_PARAMETERS);
        return !writes;
    }
    Region stack = {.start = FIRST_LOCAL_ADDRESS,
                    .size = frame->base + frame->function->local_size - FIRST_LOCAL_ADDRESS};
    if (!region_holds(&stack, spread->low, (size_t)spread->last + size))
        return false;
    uint32_t stack_size = warp->stack_size;
    EVERY_LANE spread->offsets[lane] +=
        lane * stack_size & -(uint32_t)((lanes & lane_bits[lane]) != 0);
    spread->base = warp->stacks + spread->low;
    spread->last = 1;
    spread->is_dense = false;
    return true;
}

ALWAYS_INLINE bool place_shared(const Frame *frame, const Instruction *instruction, Mask lanes,
                                uint32_t size, bool writes, Spread *spread) {
    Warp *warp = frame->warp;
    const Block *block = warp->block;
    uint64_t address = spread->low ^ (uint64_t)block->rank << CLUSTER_RANK_SHIFT;
    if (!shared_holds(warp->worker->launch, address, (uint64_t)spread->last + size))
        return false;
    spread->base = block->shared + address;
    return !block->shadow ||
           (writes ? shadow_write_lanes : shadow_read_lanes)(
               warp, instruction->place, lanes, (uint32_t)address, spread->offsets, size);
}

ALWAYS_INLINE bool place_global(const Frame *frame, const Instruction *instruction, uint32_t size,
                                bool writes, Spread *spread) {
    uintptr_t address =
        spread->low +
        (spread->space == SPACE_CONST ? (uintptr_t)launch_of(frame)->program->data : 0);
    Region found;
    const Region *region =
        find_region(frame, instruction->place, address, (size_t)spread->last + size, &found);
    spread->base = (char *)address;
    return region && !(writes && region->variable && region->variable->space == SPACE_CONST);
}

ALWAYS_INLINE bool place(const Frame *frame, const Instruction *instruction, Mask lanes,
                         bool writes, Spread *spread) {
    const Form *form = instruction->form;
    uint32_t size = type_bits[form->types[0]] / 8U * form->vector_length;
    if (frame->warp->is_tainted || !measure(frame, instruction, lanes, size, spread))
        return false;
    spread->space = form->spaces[0] ? form->spaces[0] : resolve_generic(&spread->low);
    if (spread->space == SPACE_SHARED)
        return place_shared(frame, instruction, lanes, size, writes, spread);
    return spread->space == SPACE_LOCAL ? place_local(frame, lanes, size, writes, spread)
                                        : place_global(frame, instruction, size, writes, spread);
}

/* Loads element `index` of each lane's vector. */
#define GATHER(Register, Element)                                                                  \
    do {                                                                                           \
        const char *from = spread.base + index * sizeof(Element);                                  \
        Register *to = LANES_OF(Register, index);                                                  \
        if (!spread.last) {                                                                        \
            Element value = *(const Element *)from;                                                \
            SET_LANES(Register, to, lanes, value);                                                 \
        } else if (spread.is_dense && instruction->result_count == 1) {                            \
            SET_LANES(Register, to, ALL_LANES, ((const Element *)from)[lane]);                     \
        } else if (lanes == ALL_LANES) {                                                           \
            SET_LANES(Register, to, ALL_LANES, *(const Element *)(from + spread.offsets[lane]));   \
        } else {                                                                                   \
            FOR_EACH_LANE(lane, lanes)                                                             \
                to[lane] = (Register) * (const Element *)(from + spread.offsets[lane]);            \
        }                                                                                          \
    } while (0)

void OF_VARIANT(fast_load)(Frame *frame, const Instruction *instruction, Mask lanes) {
    Spread spread;
    if (!place(frame, instruction, lanes, false, &spread)) {
        instruction->form->general(frame, instruction, lanes);
        return;
    }
    Type type = instruction->form->types[0];
    for (size_t index = 0; index < instruction->result_count; index++) {
        bool is_wide = instruction->operands[index] & OPERAND_WIDE;
        if (type_bits[type] == 32 && !is_wide) {
            GATHER(U32, U32);
        } else if (type_bits[type] == 64) {
            GATHER(U64, U64);
        } else if (type_bits[type] == 16 && !is_wide && !type_is_signed(type)) {
            GATHER(U32, U16);
        } else if (type_bits[type] == 8 && !is_wide && !type_is_signed(type)) {
            GATHER(U32, U8);
        } else {
            FOR_EACH_LANE(lane, lanes) {
                const char *from = spread.base + spread.offsets[lane] + index * type_bits[type] / 8;
                uint32_t value = type_bits[type] == 8    ? *(const U8 *)from
                                 : type_bits[type] == 16 ? *(const U16 *)from
                                                         : *(const U32 *)from;
                write_lane(frame, instruction->operands[index], lane, type_extend(type, value));
            }
        }
    }
}

#define SCATTER(Element)                                                                           \
    FOR_EACH_LANE(lane, lanes)                                                                     \
    ((Element *)(spread.base + spread.offsets[lane]))[index] =                                     \
        (Element)read_lane(frame, source, lane)

void OF_VARIANT(fast_store)(Frame *frame, const Instruction *instruction, Mask lanes) {
    Spread spread;
    if (!place(frame, instruction, lanes, true, &spread)) {
        instruction->form->general(frame, instruction, lanes);
        return;
    }
    unsigned bits = type_bits[instruction->form->types[0]];
    size_t count = instruction->form->vector_length;
    for (size_t index = 0; index < count; index++) {
        Operand source = instruction->operands[1 + index];
        if (spread.is_dense && count == 1 && bits == 32 && !(source & OPERAND_WIDE))
            memcpy(spread.base, operand_data(frame, source), NARROW_SIZE);
        else if (spread.is_dense && count == 1 && bits == 64)
            memcpy(spread.base, operand_data(frame, source), WIDE_SIZE);
        else if (bits == 32)
            SCATTER(U32);
        else if (bits == 64)
            SCATTER(U64);
        else if (bits == 16)
            SCATTER(U16);
        else
            SCATTER(U8);
    }
}
