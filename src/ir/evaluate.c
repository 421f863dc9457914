#include "ir/evaluate.h"

#include "ir/soft_float.h"

__extension__ typedef __int128 SignedWide;
__extension__ typedef unsigned __int128 UnsignedWide;

static uint64_t reverse_bits(uint64_t bits, unsigned width) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

static uint64_t magnitude_of(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static bool evaluate_division(Opcode opcode, unsigned width, uint64_t a, uint64_t b,
                              uint64_t *result) {
    if (b == 0)
        return false;
    int64_t dividend = sign_extend(a, width);
    int64_t divisor = sign_extend(b, width);
    if (opcode == OP_UDIV)
        *result = a / b;
    else if (opcode == OP_UREM)
        *result = a % b;
    else if (opcode == OP_SDIV)
        *result = divisor == -1 ? -a : (uint64_t)(dividend / divisor);
    else
        *result = divisor == -1 ? 0 : (uint64_t)(dividend % divisor);
    return true;
}

static bool compare_integers(unsigned condition, unsigned width, uint64_t a, uint64_t b) {
    if (a == b)
        return condition & IF_EQUAL;
    bool is_less = condition & IF_SIGNED ? sign_extend(a, width) < sign_extend(b, width) : a < b;
    return condition & (is_less ? IF_LESS : IF_GREATER);
}

static uint64_t evaluate_integer(const Instruction *instruction, unsigned width,
                                 const uint64_t operands[3]) {
    uint64_t a = operands[0];
    uint64_t b = operands[1];
    int64_t signed_a = sign_extend(a, width);
    int64_t signed_b = sign_extend(b, width);
    // clang-format off
    switch (instruction->opcode) {
    case OP_ADD: case OP_OFFSET: return a + b;
    case OP_SUB:         return a - b;
    case OP_MUL:         return a * b;
    case OP_UMULHI:      return (uint64_t)((UnsignedWide)a * b >> width);
    case OP_SMULHI:      return (uint64_t)((SignedWide)signed_a * signed_b >> width);
    case OP_AND:         return a & b;
    case OP_OR:          return a | b;
    case OP_XOR:         return a ^ b;
    case OP_UMIN:        return a < b ? a : b;
    case OP_UMAX:        return a > b ? a : b;
    case OP_SMIN:        return signed_a < signed_b ? a : b;
    case OP_SMAX:        return signed_a > signed_b ? a : b;
    case OP_SHL:         return b < width ? a << b : 0;
    case OP_LSHR:        return b < width ? a >> b : 0;
    case OP_ASHR:        return (uint64_t)(signed_a >> (b < width ? b : 63));
    case OP_ABS:         return magnitude_of(signed_a);
    case OP_POPCOUNT:    return (uint64_t)__builtin_popcountll(a);
    case OP_CLZ:         return leading_zeros(a) - (64 - width);
    case OP_REVERSE:     return reverse_bits(a, width);
    case OP_FSHL:        return (a << 32 | b) << (operands[2] & 31) >> 32;
    case OP_FSHR:        return (a << 32 | b) >> (operands[2] & 31);
    case OP_COMPARE:     return compare_integers(instruction->detail, width, a, b);
    case OP_SIGN_EXTEND: return (uint64_t)signed_a;
    case OP_HIGH:        return a >> width / 2;
    case OP_PACK:        return a | b << (width & 63);
    case OP_SELECT:      return a ? b : operands[2];
    case OP_SIGNED_TO_FLOAT:
        return float_from_integer(instruction->type, magnitude_of(signed_a), signed_a < 0);
    case OP_UNSIGNED_TO_FLOAT:
        return float_from_integer(instruction->type, a, false);
    default:             return a; /* the conversions that keep the low bits */
    }
    // clang-format on
}

static bool evaluate_float_to_integer(const Instruction *instruction, Type from, uint64_t bits,
                                      uint64_t *result) {
    uint64_t magnitude = 0;
    if (!float_to_integer(from, bits, &magnitude))
        return false;
    bool is_negative = bits & float_sign_bit(from);
    uint64_t limit = is_negative ? 0 : type_mask(instruction->type);
    if (instruction->opcode == OP_FLOAT_TO_SIGNED)
        limit = (type_mask(instruction->type) >> 1) + is_negative;
    *result = is_negative ? -magnitude : magnitude;
    return magnitude <= limit;
}

static bool evaluate_finite(const Instruction *instruction, Type type, const uint64_t operands[3],
                            uint64_t *result) {
    uint64_t a = operands[0];
    uint64_t b = operands[1];
    uint64_t sign = float_sign_bit(type);
    switch (instruction->opcode) {
    case OP_FADD:
    case OP_FSUB:
        *result = float_add(type, a, instruction->opcode == OP_FSUB ? b ^ sign : b);
        return true;
    case OP_FMUL:
        *result = float_multiply(type, a, b);
        return true;
    case OP_FMA:
        *result = float_multiply_add(type, a, b, operands[2]);
        return true;
    case OP_FMIN:
    case OP_FMAX: {
        Condition order = float_compare(type, a, b);
        *result = (order == IF_LESS) == (instruction->opcode == OP_FMIN) ? a : b;
        return order != IF_EQUAL || a == b;
    }
    case OP_FDIV:
        if (!(b & ~sign))
            return false;
        *result = float_divide(type, a, b);
        return true;
    case OP_FSQRT:
        if (a > sign)
            return false;
        *result = float_square_root(type, a);
        return true;
    case OP_FROUND:
        *result = float_round(type, a, (Rounding)instruction->detail);
        return true;
    default:
        return evaluate_float_to_integer(instruction, type, a, result);
    }
}

static bool evaluate_float(const Instruction *instruction, Type type, const uint64_t operands[3],
                           uint64_t *result) {
    if (!type_is_scalar_float(type) || instruction->flags & (FLAG_APPROXIMATE | FLAG_FULL_RANGE))
        return false;
    bool flushes = instruction->flags & FLAG_FLUSH;
    bool are_finite = true;
    for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++) {
        if (flushes && float_is_tiny(type, operands[i]))
            return false;
        are_finite &= float_is_finite(type, operands[i]);
    }
    if (instruction->opcode == OP_FNEG) {
        *result = operands[0] ^ float_sign_bit(type);
    } else if (instruction->opcode == OP_FABS) {
        *result = operands[0] & ~float_sign_bit(type);
    } else if (instruction->opcode == OP_FCOMPARE) {
        *result = (float_compare(type, operands[0], operands[1]) & instruction->detail) != 0;
    } else if (instruction->opcode == OP_FCONVERT) {
        if (float_is_nan(type, operands[0]))
            return false;
        *result = float_convert(instruction->type, type, operands[0]);
    } else if (!are_finite || !evaluate_finite(instruction, type, operands, result)) {
        return false;
    }
    return !flushes || type_is_integer(instruction->type) ||
           !float_is_tiny(instruction->type, *result);
}

bool evaluate(const Instruction *instruction, Type operand_type, const uint64_t operands[3],
              uint64_t *result) {
    Opcode opcode = instruction->opcode;
    unsigned width = type_width(operand_type);
    bool is_known = true;
    if (opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC)
        is_known = instruction->detail == SPACE_GLOBAL;
    if (opcode >= OP_UDIV && opcode <= OP_SREM)
        is_known = evaluate_division(opcode, width, operands[0], operands[1], result);
    else if (type_is_integer(operand_type) || opcode == OP_BITCAST || opcode == OP_FREEZE)
        *result = evaluate_integer(instruction, width, operands);
    else
        is_known = evaluate_float(instruction, operand_type, operands, result);
    if (is_known)
        *result &= type_mask(instruction->type);
    return is_known;
}
