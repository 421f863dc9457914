/* LLVM's casts, and the two instructions that cast a part of a byte type. */
#include "read/import/number.h"

/* Sets the lowest bit of `limb` if `lost` holds, so that rounding sees that bits were dropped. */
static Value with_sticky_bit(Builder *builder, Value limb, Value lost) {
    return build_binary(builder, OP_OR, limb, build_resize(builder, TYPE_I64, lost, false));
}

/* Converts the leading bits, which rounds once, and then scales them, which is exact. */
static Value wide_to_float(Importer *importer, Integer magnitude, Type type) {
    Builder *builder = importer->builder;
    uint32_t count = limb_count(magnitude.bits);
    magnitude.bits = 64 * count;
    Value zeros = integer_leading_zeros(importer, magnitude);
    Integer normal = wide_shift(importer, OP_SHL, magnitude, zeros);
    Integer rest = {normal.bits - 64, normal.limbs};
    Value lost =
        integer_compare(importer, IF_NOT_EQUAL, rest, integer_constant(importer, rest.bits, 0));
    Value leading = with_sticky_bit(builder, normal.limbs[count - 1], lost);

    /* For a 16-bit type the way leads through an f32, which must then be exact. */
    uint32_t dropped = is_half_width(type) ? 40 : 0;
    if (dropped) {
        Value low = build_immediate(builder, OP_AND, leading, low_mask(dropped));
        lost = build_compare_immediate(builder, IF_NOT_EQUAL, low, 0);
        leading =
            with_sticky_bit(builder, build_immediate(builder, OP_LSHR, leading, dropped), lost);
    }
    Type working = is_half_width(type) ? TYPE_F32 : type;
    Value exponent = build_binary(builder, OP_SUB,
                                  build_constant(builder, TYPE_I32, rest.bits + dropped), zeros);
    exponent = build_immediate(builder, OP_SMIN, exponent, (uint64_t)float_format(working).bias);
    Value number = build_unary(builder, OP_UNSIGNED_TO_FLOAT, working, leading);
    number =
        build_binary(builder, OP_FMUL, number, float_variable_power(builder, working, exponent));
    return build_unary(builder, OP_FCONVERT, type, number);
}

Value integer_to_float(Importer *importer, Integer integer, bool is_signed, Type type) {
    Builder *builder = importer->builder;
    if (integer.bits <= 64 && is_signed)
        return build_unary(builder, OP_SIGNED_TO_FLOAT, type, signed_top_limb(importer, integer));
    if (integer.bits <= 64)
        return build_unary(builder, OP_UNSIGNED_TO_FLOAT, type, integer.limbs[0]);
    if (!is_signed)
        return wide_to_float(importer, integer, type);
    Value is_negative = integer_is_negative(importer, integer);
    Value number = wide_to_float(importer, integer_negate_if(importer, is_negative, integer), type);
    return build_select(builder, is_negative, build_unary(builder, OP_FNEG, type, number), number);
}

static Integer float_to_wide(Importer *importer, Value number, bool is_signed, uint32_t bits) {
    Builder *builder = importer->builder;
    number = float_widened(builder, number);
    FloatFormat format = float_format(type_of(builder, number));
    Value magnitude = build_resize(builder, TYPE_I64, magnitude_bits(builder, number), false);
    Value field = build_immediate(builder, OP_LSHR, magnitude, format.fraction_bits);
    Value exponent = build_immediate(builder, OP_SUB, build_resize(builder, TYPE_I32, field, false),
                                     (uint64_t)format.bias + format.fraction_bits);
    uint64_t fraction = low_mask(format.fraction_bits);
    Value significand = build_immediate(builder, OP_AND, magnitude, fraction);
    significand = build_immediate(builder, OP_OR, significand, fraction + 1);

    Value up = build_immediate(builder, OP_SMAX, exponent, 0);
    significand =
        build_binary(builder, OP_LSHR, significand, build_binary(builder, OP_SUB, up, exponent));
    Integer result = integer_resize(importer, (Integer){64, &significand}, bits, false);
    result = wide_shift(importer, OP_SHL, result, up);
    if (!is_signed)
        return result;
    Integer all_bits = integer_from(importer, bits_of(builder, number));
    return integer_negate_if(importer, integer_is_negative(importer, all_bits), result);
}

Integer integer_from_float(Importer *importer, Value number, bool is_signed, uint32_t bits) {
    if (bits > 64)
        return float_to_wide(importer, number, is_signed, bits);
    Value *limb = new_parts(importer, 1);
    *limb = build_unary(importer->builder, is_signed ? OP_FLOAT_TO_SIGNED : OP_FLOAT_TO_UNSIGNED,
                        limb_type(bits), number);
    return integer_trimmed(importer, bits, limb);
}

/* A non-negative number may be extended either way. The way that its own instruction's promise
 * allows to be distributed over its operands leads to the better addresses. */
static bool prefers_sign_extension(const Builder *builder, const LlvmInstruction *extension,
                                   Value operand) {
    const Instruction *source = built(builder, operand);
    return extension->flags & LLVM_FLAG_NON_NEGATIVE && is_arithmetic(source) &&
           (source->flags & FLAG_NO_WRAP) == FLAG_NO_SIGNED_WRAP;
}

static Value convert_float(Importer *importer, const LlvmInstruction *instruction, Value number,
                           Type type) {
    /* No half or bfloat operation flushes. */
    Type from = type_of(importer->builder, number);
    Type flushed = is_half_width(type) || is_half_width(from) ? TYPE_F64 : TYPE_F32;
    unsigned flags = float_flags(importer, instruction, OP_FCONVERT, flushed) & FLAG_FLUSH;
    return build(importer->builder, (Instruction){.opcode = OP_FCONVERT,
                                                  .type = type,
                                                  .flags = (uint16_t)flags,
                                                  .operands = {number}});
}

static const Value *convert_scalar(Importer *importer, const LlvmInstruction *instruction,
                                   Operand source, LlvmType type) {
    const Shape *shape = shape_of(importer, type);
    Integer integer = integer_of(importer, source);
    LlvmOpcode opcode = instruction->opcode;
    switch (opcode) {
    case LLVM_OP_TRUNC:
    case LLVM_OP_ZEXT:
    case LLVM_OP_SEXT: {
        bool is_signed = opcode == LLVM_OP_SEXT ||
                         prefers_sign_extension(importer->builder, instruction, source.parts[0]);
        return integer_resize(importer, integer, shape->lane_bits, is_signed).limbs;
    }
    case LLVM_OP_FPTOUI:
    case LLVM_OP_FPTOSI:
        return integer_from_float(importer, source.parts[0], opcode == LLVM_OP_FPTOSI,
                                  shape->lane_bits)
            .limbs;
    case LLVM_OP_UITOFP:
    case LLVM_OP_SITOFP:
        return one_part(importer, integer_to_float(importer, integer, opcode == LLVM_OP_SITOFP,
                                                   shape->types[0]));
    case LLVM_OP_FPTRUNC:
    case LLVM_OP_FPEXT:
        return one_part(importer,
                        convert_float(importer, instruction, source.parts[0], shape->types[0]));
    case LLVM_OP_ADDRSPACECAST:
        return one_part(importer, address_in(importer, source, space_of(importer, type)));
    default: /* between pointers and integers */
        return regroup(importer, source.parts, shape_of(importer, source.type)->parts,
                       shape->parts);
    }
}

const Value *import_conversion(Importer *importer, const LlvmInstruction *instruction) {
    LlvmValue value = instruction->operands[0];
    if (instruction->opcode == LLVM_OP_ADDRSPACECAST && llvm_is_constant(value) &&
        llvm_constant(importer->llvm, value)->kind == LLVM_CONSTANT_ZERO)
        return blank_parts(importer, instruction->type, true);

    Operand source = operand_of(importer, value);
    const Shape *shape = shape_of(importer, instruction->type);
    if (instruction->opcode == LLVM_OP_BITCAST)
        return regroup(importer, source.parts, shape_of(importer, source.type)->parts,
                       shape->parts);
    if (shape->lane_type == instruction->type)
        return convert_scalar(importer, instruction, source, instruction->type);
    Value *results = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->lane_count; i++) {
        const Value *lane =
            convert_scalar(importer, instruction, lane_of(importer, source, i), shape->lane_type);
        copy_parts(results + i * shape->lane_parts, lane, shape->lane_parts);
    }
    return results;
}

const Value *import_bit_access(Importer *importer, const LlvmInstruction *instruction) {
    Operand source = operand_of(importer, instruction->operands[0]);
    Integer bytes = integer_of(importer, source);
    PartList limbs = shape_of(importer, source.type)->parts;
    Value position = *parts_of(importer, instruction->operands[instruction->operand_count - 1]);
    if (instruction->opcode == LLVM_OP_BITEXTRACT)
        return regroup(importer, integer_shift(importer, OP_LSHR, bytes, position).limbs, limbs,
                       shape_of(importer, instruction->type)->parts);

    Operand value = operand_of(importer, instruction->operands[1]);
    Integer field = {bytes.bits,
                     regroup(importer, value.parts, shape_of(importer, value.type)->parts, limbs)};
    Integer mask = integer_constant(importer, type_info(importer, value.type)->bits, -1);
    mask = integer_shift(importer, OP_SHL, integer_resize(importer, mask, bytes.bits, false),
                         position);
    Integer changes =
        integer_binary(importer, OP_XOR, bytes, integer_shift(importer, OP_SHL, field, position));
    changes = integer_binary(importer, OP_AND, changes, mask);
    return integer_binary(importer, OP_XOR, bytes, changes).limbs;
}
