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

/* Which slots qualify ------------------------------------------------------------------------ */

enum { UNUSED, ACCESSED, ESCAPED };

/* An operand that addresses bytes within a slot. */
typedef struct Reference {
    Value user;
    uint32_t slot;
    uint32_t offset;
    uint32_t size : 31;
    uint32_t is_read : 1;
} Reference;

typedef struct Survey {
    uint8_t *states; /* by slot */
    ARRAY(Reference) references;
} Survey;

static void classify_uses(const Work *work, Value user, Survey *survey) {
    const Body *body = work->body;
    const Instruction *instruction = instruction_at(body, user);
    ValueList operands = operands_of(body, instruction);
    for (uint32_t i = 0; i < operands.count; i++) {
        SlotAddress address = slot_address(body, operands.items[i]);
        if (!address.is_slot || survey->states[address.slot] == ESCAPED)
            continue;
        uint32_t size = i < address_count(instruction) ? promotable_size(body, instruction) : 0;
        uint64_t offset = accessed_offset(instruction, address);
        uint32_t slot_size = body->slots.items[address.slot].size;
        bool fits = size && offset <= slot_size && offset + size <= slot_size;
        survey->states[address.slot] = fits ? ACCESSED : ESCAPED;
        if (fits)
            ARRAY_PUSH(work->scratch, &survey->references,
                       (Reference){user, address.slot, (uint32_t)offset, size,
                                   i || instruction->opcode == OP_LOAD});
    }
}

static void classify_arguments(const Body *body, const Instruction *parameter, Survey *survey) {
    for (uint32_t edge = block_at(body, parameter->operands[1])->incoming; edge;
         edge = edge_at(body, edge)->next) {
        SlotAddress address = slot_address(body, incoming_argument(body, edge, parameter));
        if (address.is_slot)
            survey->states[address.slot] = ESCAPED;
    }
}

static Survey survey_slots(const Work *work) {
    const Body *body = work->body;
    Survey survey = {.states = ALLOCATE(work->scratch, uint8_t, body->slots.count)};
    ARRAY_RESERVE(work->scratch, &survey.references, body->instructions.count);
    bool *is_address = ALLOCATE(work->scratch, bool, body->instructions.count);
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *user = instruction_at(body, value);
        const Value *operands = user->operands;
        if (is_arithmetic(user) &&
            !(is_address[operands[0]] | is_address[operands[1]] | is_address[operands[2]]))
            continue;
        is_address[value] = slot_address(body, value).is_slot;
        if (!work->uses[value] || is_floating(user) || is_address[value])
            continue;
        if (user->opcode == OP_PARAMETER)
            classify_arguments(body, user, &survey);
        else
            classify_uses(work, value, &survey);
    }
    return survey;
}

static void list_accesses(const Work *work, const Survey *survey, SlotPieces *result) {
    result->access_of = ALLOCATE(work->scratch, uint32_t, work->body->instructions.count);
    ARRAY_RESERVE(work->scratch, &result->accesses, survey->references.count + 1);
    ARRAY_PUSH(work->scratch, &result->accesses, (SlotAccess){0});
    for (uint32_t i = 0; i < survey->references.count; i++) {
        Reference reference = survey->references.items[i];
        if (!result->first_spot[reference.slot])
            continue;
        if (!result->access_of[reference.user]) {
            result->access_of[reference.user] = result->accesses.count;
            ARRAY_PUSH(work->scratch, &result->accesses, (SlotAccess){.value = reference.user});
        }
        SlotAccess *access = &ARRAY_LAST(&result->accesses);
        *(reference.is_read ? &access->read : &access->written) =
            (Stretch){result->first_spot[reference.slot] + reference.offset, reference.size};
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

static void cut_around(uint8_t *cuts, Stretch stretch, unsigned mark) {
    cut_at(cuts, stretch.spot, mark);
    cut_at(cuts, stretch.spot + stretch.size, CUT);
}

static void find_cuts(const Work *work, const SlotPieces *pieces, uint8_t *cuts) {
    const Body *body = work->body;
    ARRAY(Copy) copies = {0};
    for (uint32_t i = 1; i < pieces->accesses.count; i++) {
        const SlotAccess *access = &pieces->accesses.items[i];
        bool is_scalar = is_scalar_access(instruction_at(body, access->value));
        unsigned mark = is_scalar ? accessed_type(body, access->value) : CUT;
        cut_around(cuts, access->written, mark);
        cut_around(cuts, access->read, mark);
        if (access->written.spot && access->read.spot)
            ARRAY_PUSH(work->scratch, &copies,
                       (Copy){access->written.spot, access->read.spot, access->read.size});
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
    Survey survey = survey_slots(work);
    *result = (SlotPieces){.first_spot = ALLOCATE(work->scratch, uint32_t, body->slots.count)};
    uint32_t end = sizeof(uint64_t);
    for (uint32_t slot = 0; slot < body->slots.count && end < INT32_MAX / 2; slot++) {
        if (survey.states[slot] == ACCESSED && body->slots.items[slot].size <= LARGEST_SLOT) {
            result->first_spot[slot] = end;
            end += align_up(body->slots.items[slot].size, sizeof(uint64_t));
        }
    }
    if (end == sizeof(uint64_t))
        return false;
    uint8_t *cuts = ALLOCATE(work->scratch, uint8_t, end + 1);
    result->piece_at = ALLOCATE_RAW(work->scratch, uint32_t, end);
    ARRAY_RESERVE(work->scratch, &result->pieces, end / 6);
    list_accesses(work, &survey, result);
    find_cuts(work, result, cuts);
    make_pieces(work->scratch, result, cuts, end);
    return true;
}
