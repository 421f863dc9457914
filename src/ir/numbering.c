/* Value numbering: finds the instruction that equals a new one.
 *
 * Equal instructions have the same latest operand, so each value keeps a short chain of those whose
 * latest operand it is. That memory has just been touched, however large the body. A hash table
 * holds the instructions without operands, and those that a full chain has no room for. */
#include "ir/builder_state.h"
#include "support/map.h"

enum { CHAIN_LIMIT = 4, FIRST_TABLE_SIZE = 64 };

/* Constants that are close tend to come together, as offsets and cases do, so a run of them gets
 * neighbouring slots. A probe steps over a whole run. */
enum { RUN_LENGTH = 64, STRIDE = RUN_LENGTH + 3 };

static bool has_list(const Instruction *instruction) {
    return opcode_info[instruction->opcode].operand_count == OPERANDS_IN_LIST;
}

static uint32_t hash_instruction(const Body *body, const Instruction *instruction) {
    uint64_t operands = constant_bits(instruction);
    if (UNLIKELY(has_list(instruction))) {
        ValueList list = operands_of(body, instruction);
        operands = 0;
        for (uint32_t i = 0; i < list.count; i++)
            operands = operands * 0x100000001B3U + list.items[i];
    }
    uint64_t rest = (uint64_t)instruction->operands[2] << 32 | instruction->modifiers;
    rest = rest * 0x10001 + (uint64_t)(instruction->opcode << 8 | instruction->type);
    return hash_integer(operands / RUN_LENGTH * 0xC2B2AE3D27D4EB4FU + rest) + operands % RUN_LENGTH;
}

static inline bool instructions_equal(const Body *body, const Instruction *left,
                                      const Instruction *right) {
    if (left->opcode != right->opcode || left->type != right->type ||
        left->modifiers != right->modifiers || left->operands[1] != right->operands[1] ||
        left->operands[2] != right->operands[2])
        return false;
    if (!has_list(left))
        return left->operands[0] == right->operands[0];
    return left->operands[1] == 0 ||
           memcmp(operands_of(body, left).items, operands_of(body, right).items,
                  left->operands[1] * sizeof(Value)) == 0;
}

/* Each of these two gives the link that holds an equal instruction, or else a free one for it. */
static Value *link_in_table(const Builder *builder, const Instruction *instruction) {
    uint32_t mask = builder->numbering.count - 1;
    for (uint32_t index = hash_instruction(&builder->body, instruction);; index += STRIDE) {
        Value *link = &builder->numbering.items[index & mask];
        if (!*link || instructions_equal(&builder->body, built(builder, *link), instruction))
            return link;
    }
}

/* Null if the instruction belongs in the table. */
static inline Value *link_in_chain(const Builder *builder, const Instruction *instruction) {
    if (!is_arithmetic(instruction))
        return NULL;
    const Value *operands = instruction->operands; /* those that it lacks are zero */
    Value latest = max_u32(operands[0], max_u32(operands[1], operands[2]));
    Value *link = &builder->values[latest].first_user;
    for (unsigned length = 0; length < CHAIN_LIMIT; length++) {
        if (!*link || instructions_equal(&builder->body, built(builder, *link), instruction))
            return link;
        link = &builder->values[*link].next_user;
    }
    return NULL;
}

static void resize_table(Builder *builder, uint32_t size) {
    builder->numbering.count = 0;
    ARRAY_RESERVE(builder->program->arena, &builder->numbering, size);
    memset(builder->numbering.items, 0, size * sizeof(Value));
    builder->numbering.count = size;
}

void reset_numbering(Builder *builder, uint32_t expected_count) {
    uint32_t size = FIRST_TABLE_SIZE;
    while (size < expected_count / 2)
        size *= 2;
    resize_table(builder, size);
    builder->numbered_count = 0;
}

static void grow_table(Builder *builder) {
    Arena *scratch = builder->program->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint32_t size = builder->numbering.count;
    const Value *old = arena_copy(scratch, builder->numbering.items, size * sizeof(Value));
    resize_table(builder, 4 * size);
    for (uint32_t i = 0; i < size; i++)
        if (old[i])
            *link_in_table(builder, built(builder, old[i])) = old[i];
    arena_rewind(scratch, mark);
}

Value find_equal(const Builder *builder, const Instruction *instruction) {
    const Value *link = link_in_chain(builder, instruction);
    return *(link ? link : link_in_table(builder, instruction));
}

/* The link that holds an equal instruction, or else a free one, which the caller fills. */
static inline Value *claim_link(Builder *builder, const Instruction *instruction) {
    Value *link = link_in_chain(builder, instruction);
    if (link)
        return link;
    if (UNLIKELY(builder->numbered_count >= builder->numbering.count / 2))
        grow_table(builder);
    link = link_in_table(builder, instruction);
    builder->numbered_count += !*link;
    return link;
}

/* What follows is likelier to be dominated by the later of two equals, so that takes the place. */
static Value fill_link(Builder *builder, Value *link, Value value) {
    builder->values[value].next_user = builder->values[*link].next_user;
    *link = value;
    return value;
}

Value append_numbered(Builder *builder, const Instruction *instruction) {
    reserve_instruction(builder); /* so that links stay put */
    Value *link = claim_link(builder, instruction);
    if (*link && builder_can_use(builder, *link))
        return *link;
    return fill_link(builder, link, append_instruction(builder, instruction));
}

Value number_latest(Builder *builder) {
    Value latest = builder->body.instructions.count - 1;
    Value *link = claim_link(builder, built(builder, latest));
    if (!*link || !builder_can_use(builder, *link))
        return fill_link(builder, link, latest);
    builder->body.instructions.count = latest;
    return *link;
}
