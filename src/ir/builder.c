/* Building values: fold, derive what is known, then look for an equal value before adding one. */
#include "ir/builder_state.h"
#include "ir/fold.h"

enum { FIRST_CAPACITY = 64 };

void grow_instructions(Builder *builder) {
    Arena *arena = builder->program->arena;
    uint32_t count = builder->body.instructions.count;
    ARRAY_RESERVE(arena, &builder->body.instructions, max_u32(count, FIRST_CAPACITY));
    ValueState *values = ALLOCATE_RAW(arena, ValueState, builder->body.instructions.capacity);
    builder->values = count ? memcpy(values, builder->values, count * sizeof *values) : values;
}

uint32_t append_list(Builder *builder, ValueList values) {
    IdArray *pool = &builder->body.pool;
    uint32_t start = pool->count;
    ARRAY_RESERVE(builder->program->arena, pool, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        pool->items[start + i] = values.items[i];
    pool->count += values.count;
    return start;
}

bool builder_can_use(const Builder *builder, Value value) {
    return dominates_current_block(builder, builder->values[value].block);
}

Value build_constant(Builder *builder, Type type, uint64_t bits) {
    bits &= type_mask(type);
    Instruction constant = {
        .opcode = OP_CONSTANT, .type = type, .operands = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    if (type_is_integer(type)) {
        constant.leading_zeros = (uint8_t)(leading_zeros(bits) - (64 - type_width(type)));
        constant.trailing_zeros = (uint8_t)min_u32(trailing_zeros(bits), type_width(type));
    }
    return append_numbered(builder, &constant);
}

static Value build_arithmetic(Builder *builder, Instruction *instruction) {
    instruction->leading_zeros = 0;
    instruction->trailing_zeros = 0;
    if (builder->mode & BUILD_VERBATIM) {
        Value same = fold_identity_conversion(builder, instruction);
        if (same)
            return same;
    } else {
        Value folded = fold(builder, instruction);
        if (folded)
            return folded;
    }
    if (type_is_integer(instruction->type)) {
        derive_known_bits(builder, instruction);
        if (instruction->leading_zeros + instruction->trailing_zeros >=
            (int)type_width(instruction->type))
            return build_constant(builder, instruction->type, 0);
    }
    return append_numbered(builder, instruction);
}

Value build(Builder *builder, Instruction instruction) {
    if (is_arithmetic(&instruction))
        return build_arithmetic(builder, &instruction);
    if (instruction.opcode == OP_CONSTANT)
        return build_constant(builder, instruction.type, constant_bits(&instruction));
    if (is_floating(&instruction)) {
        derive_known_bits(builder, &instruction);
        return append_numbered(builder, &instruction);
    }
    Value folded = builder->mode & BUILD_VERBATIM ? 0 : fold_memory(builder, &instruction);
    return folded ? folded : append_instruction(builder, &instruction);
}

Value build_with_lists(Builder *builder, Instruction instruction, ValueList operands,
                       const Type *result_types, uint32_t result_count) {
    if (opcode_info[instruction.opcode].operand_count == OPERANDS_IN_LIST) {
        instruction.operands[0] = append_list(builder, operands);
        instruction.operands[1] = operands.count;
    }
    instruction.type = result_count ? result_types[0] : TYPE_VOID;
    if (result_count == 1 && !instruction_effects(builder->program, &builder->body, &instruction))
        return append_numbered(builder, &instruction);
    Value first = append_instruction(builder, &instruction);
    for (uint32_t i = 1; i < result_count; i++)
        append_instruction(builder, &(Instruction){.opcode = OP_RESULT,
                                                   .type = result_types[i],
                                                   .operands = {first},
                                                   .place = instruction.place});
    return first;
}

Value build_undefined(Builder *builder, Type type) {
    return append_numbered(builder, &(Instruction){.opcode = OP_UNDEFINED, .type = type});
}

Value build_symbol(Builder *builder, SymbolId symbol) {
    Type type = address_type(symbol_at(builder->program, symbol)->space);
    return build(builder, (Instruction){.opcode = OP_SYMBOL, .type = type, .operands = {symbol}});
}

Value build_slot(Builder *builder, uint32_t size, uint32_t alignment) {
    uint32_t slot = builder->body.slots.count;
    ARRAY_PUSH(builder->program->arena, &builder->body.slots, (Slot){size, alignment});
    return build(builder, (Instruction){.opcode = OP_SLOT,
                                        .type = TYPE_I64,
                                        .detail = SPACE_GENERIC,
                                        .operands = {slot}});
}

Value build_immediate(Builder *builder, Opcode opcode, Value left, uint64_t right) {
    Type type = is_shift(opcode) ? TYPE_I32 : type_of(builder, left);
    return build_binary(builder, opcode, left, build_constant(builder, type, right));
}

Value build_compare(Builder *builder, unsigned condition, Value left, Value right) {
    Opcode opcode = type_is_integer(type_of(builder, left)) ? OP_COMPARE : OP_FCOMPARE;
    return build(builder, (Instruction){.opcode = opcode,
                                        .type = TYPE_I1,
                                        .detail = (uint16_t)condition,
                                        .operands = {left, right}});
}

Value build_compare_immediate(Builder *builder, unsigned condition, Value left, uint64_t right) {
    return build_compare(builder, condition, left,
                         build_constant(builder, type_of(builder, left), right));
}

Value build_not(Builder *builder, Value operand) {
    return build_immediate(builder, OP_XOR, operand, UINT64_MAX);
}

Value build_select(Builder *builder, Value condition, Value if_true, Value if_false) {
    return build(builder, (Instruction){.opcode = OP_SELECT,
                                        .type = type_of(builder, if_true),
                                        .operands = {condition, if_true, if_false}});
}

Value build_pack(Builder *builder, Value low, Value high) {
    Type type = integer_type_of_size(2 * type_size(type_of(builder, low)));
    return build(builder, (Instruction){.opcode = OP_PACK, .type = type, .operands = {low, high}});
}

Value build_resize(Builder *builder, Type type, Value operand, bool is_signed) {
    Type from = type_of(builder, operand);
    if (type == from)
        return operand;
    Opcode extension = is_signed ? OP_SIGN_EXTEND : OP_ZERO_EXTEND;
    return build_unary(builder, type < from ? OP_TRUNCATE : extension, type, operand);
}

Value build_space_cast(Builder *builder, Value address, Space from, Space to) {
    if (from == to)
        return address;
    if (from != SPACE_GENERIC)
        address = build(builder, (Instruction){.opcode = OP_TO_GENERIC,
                                               .type = TYPE_I64,
                                               .detail = from,
                                               .operands = {address}});
    if (to != SPACE_GENERIC)
        address = build(builder, (Instruction){.opcode = OP_FROM_GENERIC,
                                               .type = address_type(to),
                                               .detail = to,
                                               .operands = {address}});
    return address;
}

Value build_load(Builder *builder, Type type, Value address, int32_t offset, Access access) {
    return build(builder, (Instruction){.opcode = OP_LOAD,
                                        .type = type,
                                        .access = access,
                                        .operands = {address, 0, (uint32_t)offset}});
}

void build_store(Builder *builder, Value value, Value address, int32_t offset, Access access) {
    build(builder, (Instruction){.opcode = OP_STORE,
                                 .access = access,
                                 .operands = {address, value, (uint32_t)offset}});
}

Value build_call(Builder *builder, SignatureId signature, ValueList operands) {
    Arena *scratch = builder->program->scratch;
    ArenaMark mark = arena_mark(scratch);
    const Signature *called = signature_at(builder->program, signature);
    uint32_t count = called->result.piece_count;
    Type *types = ALLOCATE_RAW(scratch, Type, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = (Type)called->results[i].type;
    Instruction call = {.opcode = OP_CALL, .operands = {0, 0, signature}};
    Value first = build_with_lists(builder, call, operands, types, count);
    arena_rewind(scratch, mark);
    return first;
}

Value build_assembly(Builder *builder, TemplateId template, ValueList inputs,
                     const Type *result_types, uint32_t result_count) {
    Instruction assembly = {.opcode = OP_ASSEMBLY, .operands = {0, 0, template}};
    return build_with_lists(builder, assembly, inputs, result_types, result_count);
}
