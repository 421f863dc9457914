#include "oracle.h"

#include <float.h>
#include <math.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static const Number ARBITRARY = {.is_arbitrary = true};

/* Memory ------------------------------------------------------------------------------------- */

#define GLOBAL_MEMORY 0x700000000000U
enum { SPACE_SIZE = 1 << 24 };

const Placement placements[] = {
    {SPACE_LOCAL, 0x24, SLOT_ALIGNMENT},
    [GLOBAL_OBJECT] = {SPACE_GLOBAL, GLOBAL_MEMORY + 0x108, 8},
    [SHARED_OBJECT] = {SPACE_SHARED, 0, 16},
    [CONSTANT_OBJECT] = {SPACE_CONSTANT, 0, 4},
    [TABLE_OBJECT] = {SPACE_GLOBAL, GLOBAL_MEMORY + 0x218, 8},
    [MISSING_OBJECT] = {SPACE_GLOBAL, 0, 1},
};

static uint64_t window_of(Space space) {
    return space > SPACE_GLOBAL ? space * 0x13570000000U : 0;
}

uint64_t generic_address(Space space, uint64_t address) {
    return window_of(space) + address;
}

uint8_t byte_at(uint64_t address) {
    return (uint8_t)(address * 0x9E3779B97F4A7C15U >> 56);
}

static Number load(const Instruction *instruction, Type from, uint64_t base) {
    Access access = instruction->access;
    uint64_t address = (base + (uint64_t)access_offset(instruction)) & type_mask(from);
    address = generic_address(access.space, address);
    bool is_mapped = address - GLOBAL_MEMORY < SPACE_SIZE;
    for (Space space = SPACE_SHARED; space <= SPACE_LOCAL; space++)
        is_mapped |= address - window_of(space) < SPACE_SIZE;
    if (!is_mapped || address % (1U << access.alignment_log2) != access.skew)
        return ARBITRARY;
    uint64_t pointer = generic_address(SPACE_SHARED, POINTER_ADDEND);
    uint64_t bits = 0;
    for (unsigned i = 0; i < type_size(instruction->type); i++) {
        uint64_t place = address + i - placements[TABLE_OBJECT].address - POINTER_IN_TABLE;
        bits |= (place < 8 ? pointer >> 8 * place & 0xFF : byte_at(address + i)) << 8 * i;
    }
    return (Number){.bits = bits};
}

/* Integers ----------------------------------------------------------------------------------- */

/* An operand, read both ways. */
typedef struct Integer {
    Wide plain;
    SignedWide with_sign;
} Integer;

ALWAYS_INLINE Integer read_integer(uint64_t bits, unsigned width) {
    SignedWide modulus = (SignedWide)1 << width;
    return (Integer){bits, bits < modulus / 2 ? bits : bits - modulus};
}

/* From the exact results for both readings. */
ALWAYS_INLINE Number wrapped(unsigned flags, unsigned width, Wide plain, SignedWide with_sign) {
    Integer kept = read_integer((uint64_t)plain & low_mask(width), width);
    return (Number){(uint64_t)plain,
                    (flags & FLAG_NO_UNSIGNED_WRAP && kept.plain != plain) ||
                        (flags & FLAG_NO_SIGNED_WRAP && kept.with_sign != with_sign)};
}

/* By magnitudes, in which nothing overflows. */
ALWAYS_INLINE Number divided(Opcode opcode, unsigned flags, Integer a, Integer b) {
    bool is_signed = opcode == OP_SDIV || opcode == OP_SREM;
    bool is_a_negative = is_signed && a.with_sign < 0;
    bool is_b_negative = is_signed && b.with_sign < 0;
    uint64_t dividend = (uint64_t)(is_a_negative ? (Wide)-a.with_sign : a.plain);
    uint64_t divisor = (uint64_t)(is_b_negative ? (Wide)-b.with_sign : b.plain);
    if (!divisor || (flags & FLAG_EXACT && dividend % divisor))
        return ARBITRARY;
    if (opcode >= OP_UREM)
        return (Number){.bits = is_a_negative ? -(dividend % divisor) : dividend % divisor};
    return (Number){.bits = is_a_negative != is_b_negative ? -(dividend / divisor)
                                                           : dividend / divisor};
}

ALWAYS_INLINE Number shifted(Opcode opcode, unsigned flags, unsigned width, Integer a, uint64_t b) {
    unsigned amount = b < width ? (unsigned)b : width;
    if (opcode == OP_SHL)
        return wrapped(flags, width, a.plain << amount, (SignedWide)((Wide)a.with_sign << amount));
    return (Number){opcode == OP_LSHR ? (uint64_t)(a.plain >> amount)
                                      : (uint64_t)(a.with_sign >> amount),
                    flags & FLAG_EXACT && a.plain & low_mask(amount)};
}

static uint64_t by_bits(Opcode opcode, unsigned width, uint64_t bits) {
    uint64_t result = opcode == OP_CLZ ? width : 0;
    for (unsigned i = 0; i < width; i++) {
        if (!(bits >> i & 1))
            continue;
        if (opcode == OP_CLZ)
            result = width - 1 - i;
        else
            result += opcode == OP_POPCOUNT ? 1 : (uint64_t)1 << (width - 1 - i);
    }
    return result;
}

static uint64_t funnelled(Opcode opcode, uint64_t high, uint64_t low, uint64_t amount) {
    amount %= 32;
    if (opcode == OP_FSHL)
        return high << amount | low >> (32 - amount);
    return high << (32 - amount) | low >> amount;
}

ALWAYS_INLINE unsigned order_of(SignedWide left, SignedWide right) {
    return left == right ? IF_EQUAL : left < right ? IF_LESS : IF_GREATER;
}

ALWAYS_INLINE uint64_t plain_integer(Opcode opcode, const Instruction *instruction, unsigned width,
                                     Integer a, Integer b, uint64_t c) {
    unsigned detail = instruction->detail;
    // clang-format off
    switch (opcode) {
    case OP_OFFSET:       return (uint64_t)(a.plain + b.plain);
    case OP_UMULHI:       return (uint64_t)(a.plain * b.plain >> width);
    case OP_SMULHI:       return (uint64_t)(a.with_sign * b.with_sign >> width);
    case OP_AND:          return (uint64_t)(a.plain & b.plain);
    case OP_OR:           return (uint64_t)(a.plain | b.plain);
    case OP_XOR:          return (uint64_t)(a.plain ^ b.plain);
    case OP_UMIN:         return (uint64_t)(a.plain > b.plain ? b : a).plain;
    case OP_UMAX:         return (uint64_t)(a.plain > b.plain ? a : b).plain;
    case OP_SMIN:         return (uint64_t)(a.with_sign > b.with_sign ? b : a).plain;
    case OP_SMAX:         return (uint64_t)(a.with_sign > b.with_sign ? a : b).plain;
    case OP_ABS:          return (uint64_t)(a.with_sign < 0 ? -a.with_sign : a.with_sign);
    case OP_SIGN_EXTEND:  return (uint64_t)a.with_sign;
    case OP_HIGH:         return (uint64_t)(a.plain >> type_width(instruction->type));
    case OP_PACK:         return (uint64_t)(a.plain + (b.plain << width));
    case OP_TO_GENERIC:   return (uint64_t)a.plain + window_of(detail);
    case OP_FROM_GENERIC: return (uint64_t)a.plain - window_of(detail);
    case OP_POPCOUNT: case OP_CLZ: case OP_REVERSE:
        return by_bits(opcode, width, (uint64_t)a.plain);
    case OP_FSHL: case OP_FSHR:
        return funnelled(opcode, (uint64_t)a.plain, (uint64_t)b.plain, c);
    case OP_COMPARE:
        return !!(detail & (detail & IF_SIGNED ? order_of(a.with_sign, b.with_sign)
                                               : order_of((SignedWide)a.plain, (SignedWide)b.plain)));
    case OP_UNSIGNED_TO_FLOAT:
        return host_from_integer(format_of(instruction->type), a.plain, false);
    case OP_SIGNED_TO_FLOAT:
        return host_from_integer(format_of(instruction->type),
                                 (Wide)(a.with_sign < 0 ? -a.with_sign : a.with_sign), a.with_sign < 0);
    default:              return (uint64_t)a.plain;
    }
    // clang-format on
}

ALWAYS_INLINE Number apply_to_integers(Opcode opcode, const Instruction *instruction,
                                       unsigned width, const Number operands[3]) {
    Integer a = read_integer(operands[0].bits, width);
    Integer b = read_integer(operands[1].bits, width);
    unsigned flags = instruction->flags;
    if (opcode == OP_ADD)
        return wrapped(flags, width, a.plain + b.plain, a.with_sign + b.with_sign);
    if (opcode == OP_SUB)
        return wrapped(flags, width, a.plain - b.plain, a.with_sign - b.with_sign);
    if (opcode == OP_MUL)
        return wrapped(flags, width, a.plain * b.plain, a.with_sign * b.with_sign);
    if (opcode >= OP_UDIV && opcode <= OP_SREM)
        return divided(opcode, flags, a, b);
    if (is_shift(opcode))
        return shifted(opcode, flags, width, a, operands[1].bits);
    return (Number){.bits = plain_integer(opcode, instruction, width, a, b, operands[2].bits)};
}

/* Floats ------------------------------------------------------------------------------------- */

static double read_float(const Instruction *instruction, Type type, uint64_t bits) {
    double value = host_value(format_of(type), bits);
    bool flushes = instruction->flags & FLAG_FLUSH && type == TYPE_F32 && fabs(value) < FLT_MIN;
    return flushes ? copysign(0, value) : value;
}

static Number truncated(const Instruction *instruction, double value) {
    bool is_signed = instruction->opcode == OP_FLOAT_TO_SIGNED;
    double limit = ldexp(1, (int)type_width(instruction->type) - is_signed);
    value = trunc(value);
    if (!(value < limit && value >= (is_signed ? -limit : 0)))
        return ARBITRARY;
    return (Number){.bits = value < 0 ? -(uint64_t)-value : (uint64_t)value};
}

static double float_result(const Instruction *instruction, double a, double b) {
    static double (*const roundings[])(double) = {
        [ROUND_TO_EVEN] = rint, [ROUND_TO_ZERO] = trunc, [ROUND_DOWN] = floor, [ROUND_UP] = ceil};
    // clang-format off
    switch (instruction->opcode) {
    case OP_FADD:   return a + b;
    case OP_FSUB:   return a - b;
    case OP_FMUL:   return a * b;
    case OP_FDIV:   return a / b;
    case OP_FMIN:   return host_minimum(a, b);
    case OP_FMAX:   return host_maximum(a, b);
    case OP_FSQRT:  return sqrt(a);
    case OP_FROUND: return roundings[instruction->detail](a);
    default:        return a;
    }
    // clang-format on
}

static Number apply_to_floats(const Instruction *instruction, Type from, const Number operands[3]) {
    Opcode opcode = instruction->opcode;
    uint64_t sign = type_mask(from) / 2 + 1;
    if (opcode == OP_FNEG || opcode == OP_FABS)
        return (Number){.bits =
                            opcode == OP_FNEG ? operands[0].bits ^ sign : operands[0].bits % sign};
    double a = read_float(instruction, from, operands[0].bits);
    double b = read_float(instruction, from, operands[1].bits);
    double c = read_float(instruction, from, operands[2].bits);
    bool forbids_nans = instruction->flags & FLAG_NO_NANS;
    if (forbids_nans && (isunordered(a, b) || isnan(c)))
        return ARBITRARY;
    if (opcode == OP_FLOAT_TO_SIGNED || opcode == OP_FLOAT_TO_UNSIGNED)
        return truncated(instruction, a);
    if (opcode == OP_FCOMPARE) {
        unsigned order = isunordered(a, b) ? IF_UNORDERED : order_of(a > b, a < b);
        return (Number){.bits = !!(instruction->detail & order)};
    }
    Format format = format_of(instruction->type);
    uint64_t bits = opcode == OP_FMA ? host_multiply_add(format, a, b, c)
                                     : host_round(format, float_result(instruction, a, b));
    double result = read_float(instruction, instruction->type, bits);
    return (Number){host_round(format, result), forbids_nans && isnan(result)};
}

bool is_allowed(const Instruction *instruction, const Number operands[2], Number exact,
                Number given) {
    Opcode opcode = instruction->opcode;
    if (exact.is_arbitrary || given.is_arbitrary || exact.bits == given.bits)
        return exact.is_arbitrary || !given.is_arbitrary;
    if (((opcode < OP_FADD || opcode > OP_FROUND) && opcode != OP_FCONVERT) || opcode == OP_FNEG ||
        opcode == OP_FABS)
        return false;
    Type type = instruction->type;
    double wanted = host_value(format_of(type), exact.bits);
    double got = host_value(format_of(type), given.bits);
    if ((isnan(wanted) && isnan(got)) ||
        (instruction->flags & FLAG_NO_SIGNED_ZERO && wanted == got))
        return true;
    if (!(instruction->flags & FLAG_RECIPROCAL))
        return false;
    uint64_t reciprocal =
        host_round(format_of(type), 1 / host_value(format_of(type), operands[1].bits));
    Instruction product = {.opcode = OP_FMUL, .type = type};
    return apply_to_floats(&product, type, (Number[3]){operands[0], {reciprocal, false}}).bits ==
           given.bits;
}

/* Instructions ------------------------------------------------------------------------------- */

/* A selection, and the logic that one becomes, can leave an arbitrary operand unused. */
static bool is_settled(const Instruction *instruction, Number operand) {
    return instruction->type == TYPE_I1 && !operand.is_arbitrary &&
           instruction->opcode == (operand.bits ? OP_OR : OP_AND);
}

ALWAYS_INLINE Number apply_once(Opcode opcode, const Instruction *instruction, Type from,
                                const Number operands[3]) {
    if (opcode == OP_SELECT)
        return operands[0].is_arbitrary ? ARBITRARY : operands[operands[0].bits ? 1 : 2];
    if (operands[0].is_arbitrary || operands[1].is_arbitrary || operands[2].is_arbitrary) {
        unsigned side = operands[0].is_arbitrary;
        return is_settled(instruction, operands[side]) ? operands[side] : ARBITRARY;
    }
    if (opcode == OP_LOAD)
        return load(instruction, from, operands[0].bits);
    if (type_is_integer(from) || opcode == OP_BITCAST || opcode == OP_FREEZE)
        return apply_to_integers(opcode, instruction, type_width(from), operands);
    return apply_to_floats(instruction, from, operands);
}

ALWAYS_INLINE void apply_all(Opcode opcode, Instruction instruction, Type from,
                             const Column operands[3], unsigned count, Number *results) {
    uint64_t mask = type_mask(instruction.type);
    for (unsigned i = 0; i < count; i++) {
        Number numbers[3] = {number_at(operands[0], i), number_at(operands[1], i),
                             number_at(operands[2], i)};
        Number result = apply_once(opcode, &instruction, from, numbers);
        results[i].bits = result.bits & mask;
        results[i].is_arbitrary = result.is_arbitrary;
    }
}

/* The common opcodes get a loop of their own, which halves the time. */
void apply(const Instruction *instruction, Type from, const Column operands[3], unsigned count,
           Number *results) {
#define OWN_LOOP(opcode)                                                                           \
    case opcode:                                                                                   \
        apply_all(opcode, *instruction, from, operands, count, results);                           \
        break;
    switch (instruction->opcode) {
        OWN_LOOP(OP_ADD)
        OWN_LOOP(OP_SUB)
        OWN_LOOP(OP_MUL)
        OWN_LOOP(OP_AND)
        OWN_LOOP(OP_SHL)
        OWN_LOOP(OP_COMPARE)
    default:
        apply_all(instruction->opcode, *instruction, from, operands, count, results);
    }
}
