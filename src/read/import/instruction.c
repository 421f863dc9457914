/* Sends each LLVM instruction to the file that imports it, and imports arithmetic itself. */
#include "read/import/number.h"

static const uint8_t arithmetic_opcodes[LLVM_OP_FNEG + 1] = {
    [LLVM_OP_ADD] = OP_ADD,   [LLVM_OP_SUB] = OP_SUB,   [LLVM_OP_MUL] = OP_MUL,
    [LLVM_OP_UDIV] = OP_UDIV, [LLVM_OP_SDIV] = OP_SDIV, [LLVM_OP_UREM] = OP_UREM,
    [LLVM_OP_SREM] = OP_SREM, [LLVM_OP_SHL] = OP_SHL,   [LLVM_OP_LSHR] = OP_LSHR,
    [LLVM_OP_ASHR] = OP_ASHR, [LLVM_OP_AND] = OP_AND,   [LLVM_OP_OR] = OP_OR,
    [LLVM_OP_XOR] = OP_XOR,   [LLVM_OP_FADD] = OP_FADD, [LLVM_OP_FSUB] = OP_FSUB,
    [LLVM_OP_FMUL] = OP_FMUL, [LLVM_OP_FDIV] = OP_FDIV, [LLVM_OP_FNEG] = OP_FNEG,
};

static const Value *import_integer_arithmetic(Importer *importer,
                                              const LlvmInstruction *instruction) {
    Opcode opcode = arithmetic_opcodes[instruction->opcode];
    unsigned flags = (instruction->flags & LLVM_FLAG_NSW ? FLAG_NO_SIGNED_WRAP : 0) |
                     (instruction->flags & LLVM_FLAG_NUW ? FLAG_NO_UNSIGNED_WRAP : 0) |
                     (instruction->flags & LLVM_FLAG_EXACT ? FLAG_EXACT : 0);
    const Shape *shape = shape_of(importer, instruction->type);
    uint32_t bits = shape->lane_bits;
    /* As a sum, its constant can become an address's offset. */
    if (instruction->flags & LLVM_FLAG_DISJOINT && (bits == 32 || bits == 64)) {
        opcode = OP_ADD;
        flags = FLAG_NO_WRAP;
    }
    const Value *left = parts_of(importer, instruction->operands[0]);
    const Value *right = parts_of(importer, instruction->operands[1]);
    if (shape->lane_count == 1)
        return integer_flagged(importer, opcode, flags, (Integer){bits, left},
                               (Integer){bits, right})
            .limbs;

    Value *results = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i += shape->lane_parts) {
        Integer lane = integer_flagged(importer, opcode, flags, (Integer){bits, left + i},
                                       (Integer){bits, right + i});
        copy_parts(results + i, lane.limbs, shape->lane_parts);
    }
    return results;
}

static const Value *import_float_arithmetic(Importer *importer,
                                            const LlvmInstruction *instruction) {
    Operand operands[2];
    operands[0] = operands[1] = operand_of(importer, instruction->operands[0]);
    if (instruction->opcode != LLVM_OP_FNEG)
        operands[1].parts = parts_of(importer, instruction->operands[1]);
    Value *results = new_parts(importer, operands[0].count);
    if (instruction->opcode == LLVM_OP_FREM) {
        for (uint32_t i = 0; i < operands[0].count; i++)
            results[i] = float_remainder(importer, operands[0].parts[i], operands[1].parts[i]);
    } else {
        float_lanes(importer, instruction, arithmetic_opcodes[instruction->opcode], operands,
                    results);
    }
    return results;
}

static Value compare_integers(Importer *importer, LlvmPredicate predicate, Operand left,
                              Operand right) {
    static const uint8_t conditions[] = {
        IF_EQUAL,
        IF_NOT_EQUAL,
        IF_GREATER,
        IF_GREATER | IF_EQUAL,
        IF_LESS,
        IF_LESS | IF_EQUAL,
        IF_SIGNED | IF_GREATER,
        IF_SIGNED | IF_GREATER | IF_EQUAL,
        IF_SIGNED | IF_LESS,
        IF_SIGNED | IF_LESS | IF_EQUAL,
    };
    unsigned condition = conditions[predicate - LLVM_ICMP_EQ];
    if (type_info(importer, left.type)->kind == LLVM_TYPE_INTEGER)
        return integer_compare(importer, condition, integer_of(importer, left),
                               integer_of(importer, right));
    if (!(condition & IF_SIGNED))
        return build_compare(importer->builder, condition, left.parts[0], right.parts[0]);

    /* A pointer has its sign where the layout puts it. */
    const Shape *shape = shape_of(importer, left.type);
    Value first = *regroup(importer, left.parts, shape->parts, shape->cells);
    Value second = *regroup(importer, right.parts, shape->parts, shape->cells);
    return build_compare(importer->builder, condition, first, second);
}

static Value compare_floats(Importer *importer, const LlvmInstruction *instruction, Value left,
                            Value right) {
    uint32_t predicate = instruction->predicate;
    unsigned condition =
        (predicate & LLVM_FCMP_OEQ ? IF_EQUAL : 0) | (predicate & LLVM_FCMP_OGT ? IF_GREATER : 0) |
        (predicate & LLVM_FCMP_OLT ? IF_LESS : 0) | (predicate & LLVM_FCMP_UNO ? IF_UNORDERED : 0);
    unsigned flags =
        float_flags(importer, instruction, OP_FCOMPARE, type_of(importer->builder, left));
    return build(importer->builder, (Instruction){.opcode = OP_FCOMPARE,
                                                  .type = TYPE_I1,
                                                  .flags = (uint16_t)flags,
                                                  .detail = (uint16_t)condition,
                                                  .operands = {left, right}});
}

static const Value *import_comparison(Importer *importer, const LlvmInstruction *instruction) {
    Operand left = operand_of(importer, instruction->operands[0]);
    Operand right = {left.type, left.count, parts_of(importer, instruction->operands[1])};
    uint32_t count = shape_of(importer, left.type)->lane_count;
    Value *results = new_parts(importer, count);
    for (uint32_t i = 0; i < count; i++) {
        if (instruction->opcode == LLVM_OP_FCMP)
            results[i] = compare_floats(importer, instruction, left.parts[i], right.parts[i]);
        else
            results[i] = compare_integers(importer, instruction->predicate,
                                          lane_of(importer, left, i), lane_of(importer, right, i));
    }
    return results;
}

static const Value *import_select(Importer *importer, const LlvmInstruction *instruction) {
    Operand condition = operand_of(importer, instruction->operands[0]);
    const Value *if_true = parts_of(importer, instruction->operands[1]);
    const Value *if_false = parts_of(importer, instruction->operands[2]);
    const Shape *shape = shape_of(importer, instruction->type);
    Value *results = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i++) {
        Value chooser = condition.parts[condition.count > 1 ? i / shape->lane_parts : 0];
        results[i] = build_select(importer->builder, chooser, if_true[i], if_false[i]);
    }
    return results;
}

static const Value *import_freeze(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    Operand operand = operand_of(importer, instruction->operands[0]);
    Value *results = new_parts(importer, operand.count);
    for (uint32_t i = 0; i < operand.count; i++)
        results[i] =
            build_unary(builder, OP_FREEZE, type_of(builder, operand.parts[i]), operand.parts[i]);
    return results;
}

const Value *import_instruction(Importer *importer, const LlvmInstruction *instruction) {
    LlvmOpcode opcode = instruction->opcode;
    if (opcode >= LLVM_OP_ADD && opcode <= LLVM_OP_XOR)
        return import_integer_arithmetic(importer, instruction);
    if (opcode >= LLVM_OP_FADD && opcode <= LLVM_OP_FNEG)
        return import_float_arithmetic(importer, instruction);
    if (opcode >= LLVM_OP_TRUNC && opcode <= LLVM_OP_ADDRSPACECAST)
        return import_conversion(importer, instruction);
    switch (opcode) {
    case LLVM_OP_ICMP:
    case LLVM_OP_FCMP:
        return import_comparison(importer, instruction);
    case LLVM_OP_SELECT:
        return import_select(importer, instruction);
    case LLVM_OP_FREEZE:
        return import_freeze(importer, instruction);
    case LLVM_OP_EXTRACTELEMENT:
        return import_extract_element(importer, instruction);
    case LLVM_OP_INSERTELEMENT:
        return import_insert_element(importer, instruction);
    case LLVM_OP_SHUFFLEVECTOR:
        return import_shuffle(importer, instruction);
    case LLVM_OP_EXTRACTVALUE:
        return import_extract_value(importer, instruction);
    case LLVM_OP_INSERTVALUE:
        return import_insert_value(importer, instruction);
    case LLVM_OP_BITEXTRACT:
    case LLVM_OP_BITINSERT:
        return import_bit_access(importer, instruction);
    case LLVM_OP_ALLOCA:
        return import_alloca(importer, instruction);
    case LLVM_OP_GETELEMENTPTR:
        return import_element_address(importer, instruction);
    case LLVM_OP_LOAD:
        return instruction->atomic.ordering ? import_atomic(importer, instruction)
                                            : import_load(importer, instruction);
    case LLVM_OP_STORE:
        if (instruction->atomic.ordering)
            return import_atomic(importer, instruction);
        import_store(importer, instruction);
        return NULL;
    case LLVM_OP_ATOMICRMW:
    case LLVM_OP_CMPXCHG:
        return import_atomic(importer, instruction);
    case LLVM_OP_FENCE:
        import_fence(importer, instruction);
        return NULL;
    case LLVM_OP_CALL:
        return import_call(importer, instruction);
    case LLVM_OP_VA_ARG:
        return import_va_arg(importer, instruction);
    default: /* a debug record, which does nothing */
        return NULL;
    }
}
