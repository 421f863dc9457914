/* Expands the operations on halves and bfloats that the target lacks.
 *
 * An f32 has more than twice their digits, so rounding a sum, product, quotient or root first to it
 * and then to them gives the correctly rounded result. That is not so for an fma, or a conversion
 * from a wider type: these first round to odd, which keeps the fact that bits were lost. */
#include "ptx/expand.h"

enum { BF16_ONE = 0x3F80, BF16_SIGN = 0x8000, BF16_NAN = 0x7FFF };

static bool is_bfloat(Type type) {
    return type == TYPE_BF16 || type == TYPE_BF16X2;
}

static bool is_pair(Type type) {
    return type == TYPE_F16X2 || type == TYPE_BF16X2;
}

static Value convert(Builder *builder, Type type, Value value) {
    if (type_of(builder, value) == type)
        return value;
    return build_legal_unary(builder, OP_FCONVERT, type, value);
}

/* `text` computes an f32 twice, rounding down and then up. Of two neighbours, one is odd. */
static Value round_to_odd(Builder *builder, const char *text, ValueList inputs) {
    static const Type types[] = {TYPE_F32, TYPE_F32};
    Template template = {.text = string_of(text), .name = STRING("directed rounding"), .cost = 2};
    Value down = build_assembly(builder, program_intern_template(builder->program, &template),
                                inputs, types, 2);
    Value is_odd =
        build_unary(builder, OP_TRUNCATE, TYPE_I1, build_bitcast(builder, TYPE_I32, down));
    return build_select(builder, is_odd, down, down + 1);
}

static Value compute_in_f32(Builder *builder, Instruction instruction) {
    Type type = instruction.type;
    uint32_t count = opcode_info[instruction.opcode].operand_count;
    for (uint32_t i = 0; i < count; i++)
        instruction.operands[i] = convert(builder, TYPE_F32, instruction.operands[i]);
    instruction.flags = 0;
    if (type_is_integer(type))
        return build(builder, instruction);
    if (instruction.opcode == OP_FMA)
        return convert(builder, type,
                       round_to_odd(builder,
                                    "fma.rm.f32 $0, $2, $3, $4;\n\tfma.rp.f32 $1, $2, $3, $4;",
                                    (ValueList){instruction.operands, count}));
    instruction.type = TYPE_F32;
    return convert(builder, type, build(builder, instruction));
}

static Value compute_by_halves(Builder *builder, Instruction instruction) {
    Value halves[2];
    for (unsigned half = 0; half < 2; half++) {
        Instruction scalar = instruction;
        scalar.type = is_bfloat(instruction.type) ? TYPE_BF16 : TYPE_F16;
        for (unsigned i = 0; i < opcode_info[instruction.opcode].operand_count; i++) {
            Value pair = build_bitcast(builder, TYPE_I32, instruction.operands[i]);
            Value bits = build_unary(builder, half ? OP_HIGH : OP_TRUNCATE, TYPE_I16, pair);
            scalar.operands[i] = build_bitcast(builder, scalar.type, bits);
        }
        halves[half] = build_bitcast(builder, TYPE_I16, build_legal(builder, scalar));
    }
    return build_bitcast(builder, instruction.type, build_pack(builder, halves[0], halves[1]));
}

/* a + b is b * 1 + a, a - b is b * -1 + a, and a * b is a * b + -0. */
static Value compute_by_fma(Builder *builder, Instruction instruction) {
    Value left = instruction.operands[0];
    Value right = instruction.operands[1];
    bool is_product = instruction.opcode == OP_FMUL;
    uint64_t bits = (is_product ? 0 : BF16_ONE) | (instruction.opcode == OP_FADD ? 0 : BF16_SIGN);
    Value constant = build_constant(builder, instruction.type, bits << 16 | bits);
    return build(builder, (Instruction){.opcode = OP_FMA,
                                        .type = instruction.type,
                                        .operands = {right, is_product ? left : constant,
                                                     is_product ? constant : left}});
}

static Value widen_bfloat(Builder *builder, Instruction conversion) {
    Value high = build_bitcast(builder, TYPE_I16, conversion.operands[0]);
    Value bits = build_pack(builder, build_constant(builder, TYPE_I16, 0), high);
    return convert(builder, conversion.type, build_bitcast(builder, TYPE_F32, bits));
}

static Value round_to_bfloat(Builder *builder, Instruction conversion) {
    Value source = conversion.operands[0];
    Value bits = build_bitcast(builder, TYPE_I32, source);
    Value last = build_immediate(builder, OP_AND, build_immediate(builder, OP_LSHR, bits, 16), 1);
    Value biased = build_immediate(builder, OP_ADD, bits, 0x7FFF);
    Value rounded =
        build_unary(builder, OP_HIGH, TYPE_I16, build_binary(builder, OP_ADD, biased, last));
    Value is_nan = build_compare(builder, IF_UNORDERED, source, source);
    Value nan = build_constant(builder, TYPE_I16, BF16_NAN);
    return build_bitcast(builder, TYPE_BF16, build_select(builder, is_nan, nan, rounded));
}

static Value convert_through_f32(Builder *builder, Instruction conversion) {
    static const char *const roundings[2][TYPE_COUNT] = {
        {
            [TYPE_I32] = "cvt.rm.f32.u32 $0, $2;\n\tcvt.rp.f32.u32 $1, $2;",
            [TYPE_I64] = "cvt.rm.f32.u64 $0, $2;\n\tcvt.rp.f32.u64 $1, $2;",
            [TYPE_F64] = "cvt.rm.f32.f64 $0, $2;\n\tcvt.rp.f32.f64 $1, $2;",
        },
        {
            [TYPE_I32] = "cvt.rm.f32.s32 $0, $2;\n\tcvt.rp.f32.s32 $1, $2;",
            [TYPE_I64] = "cvt.rm.f32.s64 $0, $2;\n\tcvt.rp.f32.s64 $1, $2;",
        },
    };
    Value source = conversion.operands[0];
    const char *text = roundings[conversion.opcode == OP_SIGNED_TO_FLOAT][type_of(builder, source)];
    Value single = text ? round_to_odd(builder, text, (ValueList){&source, 1})
                        : build_legal_unary(builder, conversion.opcode, TYPE_F32, source);
    return convert(builder, conversion.type, single);
}

static Expander *conversion_expander(Target target, Type from, Type to) {
    if (from != TYPE_BF16 && to != TYPE_BF16)
        return NULL;
    if (from == TYPE_I8 || from == TYPE_F16 || to == TYPE_F16)
        return convert_through_f32;
    if (target_has(target, FEATURE_BF16_ARITHMETIC))
        return NULL;
    if (from == TYPE_BF16)
        return type_is_integer(to) ? compute_in_f32 : widen_bfloat;
    if (from != TYPE_F32)
        return convert_through_f32;
    return target_has(target, FEATURE_BF16_FMA) ? NULL : round_to_bfloat;
}

static bool has_instruction(Target target, Opcode opcode, Type type) {
    switch (opcode) {
    case OP_FNEG:
    case OP_FABS:
        return true;
    case OP_FDIV:
    case OP_FSQRT:
        return false;
    case OP_FROUND:
        return !is_bfloat(type) || target_has(target, FEATURE_BF16_ARITHMETIC);
    case OP_FMIN:
    case OP_FMAX:
        return target_has(target, is_bfloat(type) ? FEATURE_BF16_FMA : FEATURE_F16_MIN_MAX);
    case OP_FMA:
        return target_has(target, is_bfloat(type) ? FEATURE_BF16_FMA : FEATURE_F16_ARITHMETIC);
    default:
        return target_has(target,
                          is_bfloat(type) ? FEATURE_BF16_ARITHMETIC : FEATURE_F16_ARITHMETIC);
    }
}

Expander *float_expander(Target target, const Instruction *instruction, Type source) {
    Opcode opcode = instruction->opcode;
    if (opcode >= OP_FCONVERT)
        return conversion_expander(target, source, instruction->type);
    if (source == TYPE_F32 || source == TYPE_F64 || has_instruction(target, opcode, source))
        return NULL;
    if (opcode <= OP_FMUL && is_bfloat(source) && target_has(target, FEATURE_BF16_FMA))
        return compute_by_fma;
    return is_pair(source) ? compute_by_halves : compute_in_f32;
}
