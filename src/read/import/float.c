#include "read/import/number.h"
#include "read/metadata.h"

FloatFormat float_format(Type type) {
    unsigned fraction_bits = (unsigned)fraction_width(type);
    return (FloatFormat){integer_type_of_size(type_size(type)), fraction_bits,
                         (int)(float_infinity(type) >> fraction_bits) / 2};
}

Value float_power(Builder *builder, Type type, int64_t exponent) {
    FloatFormat format = float_format(type);
    if (exponent > format.bias)
        return build_constant(builder, type, float_infinity(type));
    return build_constant(builder, type,
                          (uint64_t)(exponent + format.bias) << format.fraction_bits);
}

Value float_variable_power(Builder *builder, Type type, Value exponent) {
    FloatFormat format = float_format(type);
    Value biased = build_immediate(builder, OP_ADD, exponent, (uint64_t)format.bias);
    Value bits = build_resize(builder, format.integer, biased, false);
    return build_unary(builder, OP_BITCAST, type,
                       build_immediate(builder, OP_SHL, bits, format.fraction_bits));
}

Value magnitude_bits(Builder *builder, Value number) {
    uint64_t mask = float_sign_bit(type_of(builder, number)) - 1;
    return build_immediate(builder, OP_AND, bits_of(builder, number), mask);
}

Value float_copy_sign(Builder *builder, Value magnitude, Value sign) {
    Type type = type_of(builder, magnitude);
    Value high = build_immediate(builder, OP_AND, bits_of(builder, sign), float_sign_bit(type));
    Value bits = build_binary(builder, OP_OR, magnitude_bits(builder, magnitude), high);
    return build_unary(builder, OP_BITCAST, type, bits);
}

Value float_widened(Builder *builder, Value number) {
    if (!is_half_width(type_of(builder, number)))
        return number;
    return build_unary(builder, OP_FCONVERT, TYPE_F32, number);
}

Value float_strict_extremum(Importer *importer, Opcode opcode, unsigned flags, Value left,
                            Value right) {
    static const char *const texts[2][2] = {
        {"min.NaN.f32 $0, $1, $2;", "min.ftz.NaN.f32 $0, $1, $2;"},
        {"max.NaN.f32 $0, $1, $2;", "max.ftz.NaN.f32 $0, $1, $2;"},
    };
    Builder *builder = importer->builder;
    Type type = type_of(builder, left);
    if (flags & FLAG_NO_NANS)
        return build_flagged(builder, opcode, flags, left, right);
    if (type == TYPE_F32 && importer->options->target.architecture >= 80) {
        Template template = {
            .text = string_of(texts[opcode == OP_FMAX][(flags & FLAG_FLUSH) != 0]),
            .name = opcode == OP_FMAX ? STRING("llvm.maximum") : STRING("llvm.minimum"),
            .cost = 1,
            .requirement = {.architecture = 80, .ptx_version = 70},
        };
        Value inputs[] = {left, right};
        return build_assembly(builder, program_intern_template(importer->program, &template),
                              (ValueList){inputs, 2}, &type, 1);
    }
    Value has_nan = build_compare(builder, IF_UNORDERED, left, right);
    Value extremum = build_flagged(builder, opcode, flags, left, right);
    return build_select(builder, has_nan, build_constant(builder, type, float_sign_bit(type) - 1),
                        extremum);
}

/* ---- Remainder ---- */

/* A finite magnitude is its significand times two to the power of its exponent, less a constant. */
typedef struct Unpacked {
    Value significand; /* an i64 */
    Value exponent;    /* an i32: the biased one, which counts as 1 for a subnormal number */
} Unpacked;

static Unpacked unpack_magnitude(Builder *builder, Value magnitude, FloatFormat format) {
    Value field = build_immediate(builder, OP_LSHR, magnitude, format.fraction_bits);
    Value exponent =
        build_immediate(builder, OP_UMAX, build_resize(builder, TYPE_I32, field, false), 1);
    Value excess =
        build_resize(builder, TYPE_I64, build_immediate(builder, OP_SUB, exponent, 1), false);
    excess = build_immediate(builder, OP_SHL, excess, format.fraction_bits);
    Value wide = build_resize(builder, TYPE_I64, magnitude, false);
    return (Unpacked){build_binary(builder, OP_SUB, wide, excess), exponent};
}

/* The dividend's significand, scaled to the divisor's exponent, modulo the divisor's. Each step
 * shifts in as many bits as an i64 has room for. */
static Value reduce_significand(Builder *builder, Unpacked dividend, Unpacked divisor,
                                FloatFormat format) {
    Value state[] = {dividend.significand,
                     build_binary(builder, OP_SUB, dividend.exponent, divisor.exponent)};
    Label loop = builder_label(builder);
    Label done = builder_label(builder);
    build_jump(builder, destination(loop, state, 2));
    builder_enter_loop(builder, loop);
    builder_set_unroll(builder, loop, UNROLL_NEVER);
    Value rest = builder_parameter(builder, 0);
    Value distance = builder_parameter(builder, 1);
    Value step = build_immediate(builder, OP_UMIN, distance, 63 - format.fraction_bits);
    rest = build_binary(builder, OP_SHL, rest, step);
    state[0] = build_binary(builder, OP_UREM, rest, divisor.significand);
    state[1] = build_binary(builder, OP_SUB, distance, step);
    build_branch(builder, build_compare_immediate(builder, IF_NOT_EQUAL, state[1], 0),
                 destination(loop, state, 2), destination(done, NULL, 0));
    builder_enter(builder, done);
    return state[0];
}

/* Returns `result` from the function if `condition` holds. */
static void return_if(Builder *builder, Value condition, Value result) {
    Label leave = builder_label(builder);
    Label stay = builder_label(builder);
    build_branch(builder, condition, destination(leave, NULL, 0), destination(stay, NULL, 0));
    builder_enter(builder, leave);
    build_return(builder, (ValueList){&result, 1});
    builder_enter(builder, stay);
}

static void build_remainder_helper(Importer *importer, ValueList parameters) {
    Builder *builder = importer->builder;
    Value dividend = parameters.items[0];
    Type type = type_of(builder, dividend);
    FloatFormat format = float_format(type);
    uint64_t infinity = float_infinity(type);
    Value above = magnitude_bits(builder, dividend);
    Value below = magnitude_bits(builder, parameters.items[1]);

    /* One less than a zero divisor wraps, and so compares as a NaN does. */
    Value is_bad_divisor = build_compare_immediate(
        builder, IF_GREATER | IF_EQUAL, build_immediate(builder, OP_SUB, below, 1), infinity);
    Value is_bad_dividend =
        build_compare_immediate(builder, IF_GREATER | IF_EQUAL, above, infinity);
    Value is_invalid = build_binary(builder, OP_OR, is_bad_divisor, is_bad_dividend);
    return_if(builder, is_invalid, build_constant(builder, type, float_sign_bit(type) - 1));
    return_if(builder, build_compare(builder, IF_LESS, above, below), dividend);

    Unpacked divisor = unpack_magnitude(builder, below, format);
    Value rest =
        reduce_significand(builder, unpack_magnitude(builder, above, format), divisor, format);

    /* The remainder is representable, so both products are exact. */
    Value result = build_unary(builder, OP_UNSIGNED_TO_FLOAT, type,
                               build_resize(builder, format.integer, rest, false));
    result = build_binary(builder, OP_FMUL, result,
                          float_power(builder, type, -(int64_t)format.fraction_bits));
    Value exponent = build_immediate(builder, OP_SUB, divisor.exponent, (uint64_t)format.bias);
    result = build_binary(builder, OP_FMUL, result, float_variable_power(builder, type, exponent));
    result = float_copy_sign(builder, result, dividend);
    build_return(builder, (ValueList){&result, 1});
}

Value float_remainder(Importer *importer, Value dividend, Value divisor) {
    Builder *builder = importer->builder;
    Value operands[2];
    operands[0] = float_widened(builder, dividend);
    operands[1] = float_widened(builder, divisor);
    Value result = call_helper(importer, "__llptx_remainder", build_remainder_helper,
                               (ValueList){operands, 2}, 1);
    return build_unary(builder, OP_FCONVERT, type_of(builder, dividend), result);
}

/* ---- Flags ---- */

static bool is_chosen(Choice choice, bool by_the_ir) {
    return choice == CHOICE_FROM_IR ? by_the_ir : choice == CHOICE_ON;
}

/* Whether !fpmath allows an error of two units in the last place, as div.full and sqrt.approx have.
 */
static bool allows_two_units(Importer *importer, const LlvmInstruction *instruction) {
    enum { TWO_AS_F32 = 0x40000000, INFINITY_AS_F32 = 0x7F800000 };
    LlvmContext *llvm = importer->llvm;
    LlvmMetadata accuracy =
        llvm_attachment(importer->frame.body, instruction, LLVM_ATTACHED_FPMATH);
    LlvmNode node = llvm_node(llvm, llvm_node_operand(llvm, accuracy, 0));
    if (node.kind != LLVM_NODE_VALUE)
        return false;
    const LlvmConstant *units = llvm_constant(llvm, node.value);
    return units->kind == LLVM_CONSTANT_FLOAT && units->type == LLVM_FLOAT &&
           units->bits >= TWO_AS_F32 && units->bits < INFINITY_AS_F32;
}

static unsigned precision_flags(Importer *importer, const LlvmInstruction *instruction,
                                Opcode opcode) {
    const Options *options = importer->options;
    Choice precise = opcode == OP_FDIV ? options->precise_division : options->precise_square_root;
    if (precise == CHOICE_ON)
        return 0;
    if (instruction->flags & LLVM_FLAG_APPROXIMATE ||
        importer->frame.attributes & LLVM_FUNCTION_UNSAFE_MATH)
        return FLAG_APPROXIMATE;
    if (precise == CHOICE_OFF || allows_two_units(importer, instruction))
        return opcode == OP_FDIV ? FLAG_FULL_RANGE : FLAG_APPROXIMATE;
    return 0;
}

unsigned float_flags(Importer *importer, const LlvmInstruction *instruction, Opcode opcode,
                     Type type) {
    if (opcode == OP_FNEG || opcode == OP_FABS)
        return 0;
    const Options *options = importer->options;
    unsigned attributes = importer->frame.attributes;
    unsigned given = instruction->flags;
    if (attributes & LLVM_FUNCTION_UNSAFE_MATH)
        given |= LLVM_FLAG_CONTRACT | LLVM_FLAG_RECIPROCAL;

    unsigned flags = (given & LLVM_FLAG_NO_NANS ? FLAG_NO_NANS : 0) |
                     (given & LLVM_FLAG_NO_SIGNED_ZEROS ? FLAG_NO_SIGNED_ZERO : 0);
    if (opcode >= OP_FADD && opcode <= OP_FMUL &&
        is_chosen(options->contract, given & LLVM_FLAG_CONTRACT))
        flags |= FLAG_CONTRACT;
    if (opcode == OP_FDIV && given & LLVM_FLAG_RECIPROCAL)
        flags |= FLAG_RECIPROCAL;
    if (type != TYPE_F32)
        return flags;
    if (is_chosen(options->flush_to_zero, attributes & LLVM_FUNCTION_FLUSH_F32))
        flags |= FLAG_FLUSH;
    if (opcode == OP_FDIV || opcode == OP_FSQRT)
        flags |= precision_flags(importer, instruction, opcode);
    return flags;
}

void float_lanes(Importer *importer, const LlvmInstruction *instruction, Opcode opcode,
                 const Operand *operands, Value *results) {
    Builder *builder = importer->builder;
    Type type = type_of(builder, operands[0].parts[0]);
    Instruction operation = {.opcode = opcode,
                             .flags = (uint16_t)float_flags(importer, instruction, opcode, type)};
    uint32_t count = operands[0].count;
    uint32_t lane = 0;
    if (is_half_width(type) && opcode <= OP_FMAX) {
        operation.type = type == TYPE_F16 ? TYPE_F16X2 : TYPE_BF16X2;
        for (; lane + 1 < count; lane += 2) {
            for (uint32_t i = 0; i < opcode_info[opcode].operand_count; i++)
                operation.operands[i] =
                    pack_parts(builder, operation.type, operands[i].parts + lane, 2);
            unpack_parts(builder, build(builder, operation), type, results + lane);
        }
    }
    operation.type = type;
    for (; lane < count; lane++) {
        for (uint32_t i = 0; i < opcode_info[opcode].operand_count; i++)
            operation.operands[i] = operands[i].parts[lane];
        results[lane] = build(builder, operation);
    }
}
