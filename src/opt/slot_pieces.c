#include "opt/slot_pieces.h"

#include "ir/fold.h"

enum {
    LARGEST_SLOT = 4096,
    LARGEST_COPY = 1024, /* beyond this, a copy's bytes would not fit in registers anyway */
    COPY_ROUNDS = 3,     /* of passing cuts along chains of copies; more would only be tidier */
    CUT = TYPE_COUNT,    /* marks a cut that no load or store starts at */
};

typedef struct SlotAddress {
    bool is_slot;
    uint32_t slot;
    int64_t offset;
} SlotAddress;

static SlotAddress slot_address(const Body *body, Value value) {
    const Instruction *address = instruction_at(body, value);
    uint64_t offset = 0;
    if (UNLIKELY(address->opcode == OP_OFFSET)) {
        if (!has_immediate(body, address, OP_OFFSET, &offset))
            return (SlotAddress){0};
        address = instruction_at(body, address->operands[0]);
    }
    return (SlotAddress){address->opcode == OP_SLOT, address->operands[0], (int64_t)offset};
}

/* How many bytes a memory operation touches, or zero if it has to stay one. */
static uint32_t promotable_size(const Body *body, const Instruction *instruction) {
    if (!is_memory_operation(instruction) || !access_is_plain(instruction->access))
        return 0;
    if (instruction->opcode == OP_LOAD)
        return type_size(instruction->type);
    if (instruction->opcode == OP_STORE)
        return type_size(instruction_at(body, instruction->operands[1])->type);
    if (!is_block_operation(instruction))
        return 0;
    const Instruction *size = instruction_at(body, instruction->operands[2]);
    bool is_small = size->opcode == OP_CONSTANT && constant_bits(size) <= LARGEST_COPY;
    return is_small ? size->operands[0] : 0;
}

static uint64_t accessed_offset(const Instruction *instruction, SlotAddress address) {
    return (uint64_t)address.offset +
           (uint64_t)(is_scalar_access(instruction) ? access_offset(instruction) : 0);
}

static unsigned address_count(const Instruction *instruction) {
    return instruction->opcode == OP_MEMCPY || instruction->opcode == OP_MEMMOVE ? 2 : 1;
}

Stretch addressed_stretch(const Body *body, const SlotPieces *pieces,
                          const Instruction *instruction, unsigned index) {
    if (index >= address_count(instruction) || instruction->opcode > OP_MEMSET)
        return (Stretch){0};
    SlotAddress address = slot_address(body, instruction->operands[index]);
    if (!address.is_slot || !pieces->first_spot[address.slot])
        return (Stretch){0};
    return (Stretch){pieces->first_spot[address.slot] +
                         (uint32_t)accessed_offset(instruction, address),
                     promotable_size(body, instruction)};
}

/* Which slots qualify ------------------------------------------------------------------------ */

enum { UNUSED, ACCESSED, ESCAPED };

static void classify_uses(const Body *body, const Instruction *instruction, uint8_t *states) {
    ValueList operands = operands_of(body, instruction);
    for (uint32_t i = 0; i < operands.count; i++) {
        SlotAddress address = slot_address(body, operands.items[i]);
        if (!address.is_slot)
            continue;
        uint32_t size = i < address_count(instruction) ? promotable_size(body, instruction) : 0;
        uint64_t offset = accessed_offset(instruction, address);
        uint32_t slot_size = body->slots.items[address.slot].size;
        bool fits = size && offset <= slot_size && offset + size <= slot_size;
        states[address.slot] = (uint8_t)max_u32(states[address.slot], fits ? ACCESSED : ESCAPED);
    }
}

static void classify_slots(const Work *work, uint8_t *states) {
    const Body *body = work->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value] || slot_address(body, value).is_slot)
            continue;
        if (instruction->opcode != OP_PARAMETER) {
            classify_uses(body, instruction, states);
            continue;
        }
        for (uint32_t edge = block_at(body, instruction->operands[1])->incoming; edge;
             edge = edge_at(body, edge)->next) {
            SlotAddress address = slot_address(body, incoming_argument(body, edge, instruction));
            if (address.is_slot)
                states[address.slot] = ESCAPED;
        }
    }
}

/* Where to cut ------------------------------------------------------------------------------- */

typedef struct Copy {
    uint32_t to;
    uint32_t from;
    uint32_t size;
} Copy;

/* A cut holds the type of a load or store that starts there, which suits the piece best. */
static void cut_at(uint8_t *cuts, uint32_t spot, unsigned mark) {
    if (mark && (!cuts[spot] || cuts[spot] == CUT))
        cuts[spot] = (uint8_t)mark;
}

static void share_cuts(uint8_t *cuts, const Copy *copies, uint32_t count) {
    for (unsigned round = 0; round < COPY_ROUNDS; round++) {
        for (uint32_t i = 0; i < count; i++) {
            Copy copy = copies[round % 2 ? count - 1 - i : i];
            for (uint32_t byte = 0; byte < copy.size; byte++) {
                cut_at(cuts, copy.to + byte, cuts[copy.from + byte]);
                cut_at(cuts, copy.from + byte, cuts[copy.to + byte]);
            }
        }
    }
}

static void find_cuts(const Work *work, const SlotPieces *pieces, uint8_t *cuts) {
    const Body *body = work->body;
    ARRAY(Copy) copies = {0};
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!is_memory_operation(instruction) || !work->uses[value])
            continue;
        unsigned mark = instruction->opcode == OP_LOAD ? instruction->type : CUT;
        if (instruction->opcode == OP_STORE)
            mark = instruction_at(body, instruction->operands[1])->type;
        Stretch stretches[2] = {0};
        for (unsigned i = 0; i < address_count(instruction); i++) {
            stretches[i] = addressed_stretch(body, pieces, instruction, i);
            cut_at(cuts, stretches[i].spot, mark);
            cut_at(cuts, stretches[i].spot + stretches[i].size, CUT);
        }
        if (stretches[0].spot && stretches[1].spot)
            ARRAY_PUSH(work->scratch, &copies,
                       (Copy){stretches[0].spot, stretches[1].spot, stretches[0].size});
    }
    share_cuts(cuts, copies.items, copies.count);
}

/* Between two cuts lies one piece if a type has that size, else the largest aligned ones. */
static void make_pieces(Arena *arena, SlotPieces *result, const uint8_t *cuts, uint32_t end) {
    for (uint32_t spot = sizeof(uint64_t); spot < end;) {
        uint32_t size = 1;
        while (size < sizeof(uint64_t) && spot + size < end && !cuts[spot + size])
            size++;
        Type type = cuts[spot];
        if (!type || type == (Type)CUT || type_size(type) != size) {
            unsigned log2 = min_u32(63 - leading_zeros(size), trailing_zeros(spot));
            type = integer_type_of_size(1U << log2);
        }
        result->piece_at[spot] = result->pieces.count;
        ARRAY_PUSH(arena, &result->pieces, (SlotPiece){spot, type});
        spot += type_size(type);
    }
    ARRAY_PUSH(arena, &result->pieces, (SlotPiece){end, TYPE_I8}); /* ends the last stretch */
}

bool find_slot_pieces(const Work *work, SlotPieces *result) {
    const Body *body = work->body;
    if (!body->slots.count)
        return false;
    uint8_t *states = ALLOCATE(work->scratch, uint8_t, body->slots.count);
    classify_slots(work, states);
    *result = (SlotPieces){.first_spot = ALLOCATE(work->scratch, uint32_t, body->slots.count)};
    uint32_t end = sizeof(uint64_t);
    for (uint32_t slot = 0; slot < body->slots.count && end < INT32_MAX / 2; slot++) {
        if (states[slot] == ACCESSED && body->slots.items[slot].size <= LARGEST_SLOT) {
            result->first_spot[slot] = end;
            end += align_up(body->slots.items[slot].size, sizeof(uint64_t));
        }
    }
    if (end == sizeof(uint64_t))
        return false;
    uint8_t *cuts = ALLOCATE(work->scratch, uint8_t, end + 1);
    result->piece_at = ALLOCATE_RAW(work->scratch, uint32_t, end);
    ARRAY_RESERVE(work->scratch, &result->pieces, end / 6);
    find_cuts(work, result, cuts);
    make_pieces(work->scratch, result, cuts, end);
    return true;
}
