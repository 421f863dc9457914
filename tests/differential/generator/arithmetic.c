/* What LLVM's arithmetic gives, and which flags each result would break. */
#include "machine.h"

#include <math.h>

bool compare(Predicate predicate, unsigned width, Wide left, Wide right) {
    if (predicate <= NE)
        return (left == right) == (predicate == EQ);
    if (left == right)
        return predicate % 2;
    if (predicate >= SGT)
        return (signed_value(left, width) < signed_value(right, width)) == (predicate >= SLT);
    return (left < right) == (predicate >= ULT);
}

bool is_nan(const Type *type, Wide bits) {
    return type->kind == FLOAT && isnan(host_value(type->detail, (uint64_t)bits));
}

static bool is_negative(Wide bits, unsigned width) {
    return bits >> (width - 1);
}

static unsigned unless(bool holds, unsigned promise) {
    return holds ? 0 : promise;
}

static Lane wrapping(Operation operation, unsigned width, Wide a, Wide b) {
    SignedWide left = signed_value(a, width);
    SignedWide right = signed_value(b, width);
    SignedWide exact = 0;
    Wide bits = 0;
    bool wraps = false;
    bool wraps_signed = false;
    if (operation == ADD) {
        wraps = __builtin_add_overflow(a, b, &bits);
        wraps_signed = __builtin_add_overflow(left, right, &exact);
    } else if (operation == SUB) {
        wraps = __builtin_sub_overflow(a, b, &bits);
        wraps_signed = __builtin_sub_overflow(left, right, &exact);
    } else {
        wraps = __builtin_mul_overflow(a, b, &bits);
        wraps_signed = __builtin_mul_overflow(left, right, &exact);
    }
    return (Lane){.bits = bits,
                  .broken = unless(!wraps && bits <= mask_of(width), NUW) |
                            unless(!wraps_signed && exact == signed_value(bits, width), NSW)};
}

static Lane divide(Operation operation, unsigned width, Wide a, Wide b) {
    SignedWide left = signed_value(a, width);
    SignedWide right = signed_value(b, width);
    bool is_signed = operation >= SDIV;
    if (!b || (is_signed && right == -1 && a == (Wide)1 << (width - 1)))
        return (Lane){.is_undefined = true};
    Wide quotient = is_signed ? (Wide)(left / right) : a / b;
    Wide remainder = is_signed ? (Wide)(left % right) : a % b;
    return (Lane){.bits = operation == UDIV || operation == SDIV ? quotient : remainder,
                  .broken = unless(!remainder, EXACT)};
}

static Lane shift(Operation operation, unsigned width, Wide a, Wide b) {
    if (b >= width)
        return (Lane){.is_undefined = true};
    if (operation != SHL)
        return (Lane){.bits = operation == LSHR ? a >> b : (Wide)(signed_value(a, width) >> b),
                      .broken = unless(a >> b << b == a, EXACT)};
    Wide bits = a << b & mask_of(width);
    return (Lane){.bits = bits,
                  .broken = unless(bits >> b == a, NUW) |
                            unless(signed_value(bits, width) >> b == signed_value(a, width), NSW)};
}

static Lane saturate(Operation operation, unsigned width, Wide a, Wide b) {
    Lane lane = operation <= SSHL_SAT ? shift(SHL, width, a, b)
                                      : wrapping(operation <= SADD_SAT ? ADD : SUB, width, a, b);
    bool is_signed = operation == SSHL_SAT || operation == SADD_SAT || operation == SSUB_SAT;
    if (is_signed && lane.broken & NSW)
        lane.bits = (mask_of(width) >> 1) + is_negative(a, width);
    else if (!is_signed && lane.broken & NUW)
        lane.bits = operation == USUB_SAT ? 0 : mask_of(width);
    return lane;
}

/* Reverses the order of the pieces of `unit` bits. */
static Wide reverse(Wide bits, unsigned width, unsigned unit) {
    Wide reversed = 0;
    for (unsigned done = 0; done < width; done += unit, bits >>= unit)
        reversed = reversed << unit | (bits & mask_of(unit));
    return reversed;
}

static Lane count_bits(Operation operation, unsigned width, Wide bits) {
    Lane lane = {.broken = unless(bits != 0, IN_RANGE)};
    if (operation == CTLZ)
        bits = reverse(bits, width, 1);
    for (unsigned i = 0; i < width && (operation == CTPOP || !(bits >> i & 1)); i++)
        lane.bits += operation == CTPOP ? bits >> i & 1 : 1;
    return lane;
}

static Wide funnel(Operation operation, unsigned width, const Wide operands[3]) {
    unsigned amount = (unsigned)(operands[2] % width);
    if (!amount)
        return operands[operation == FSHR];
    if (operation == FSHR)
        amount = width - amount;
    return operands[0] << amount | operands[1] >> (width - amount);
}

/* The operations that make no promises. */
static Wide plain_integer(Operation operation, unsigned width, const Wide operands[3]) {
    Wide a = operands[0];
    Wide b = operands[1];
    // clang-format off
    switch (operation) {
    case AND:        return a & b;
    case XOR:        return a ^ b;
    case SMIN:       return compare(SLT, width, a, b) ? a : b;
    case SMAX:       return compare(SGT, width, a, b) ? a : b;
    case UMIN:       return a < b ? a : b;
    case UMAX:       return a > b ? a : b;
    case BITREVERSE: return reverse(a, width, 1);
    case BSWAP:      return reverse(a, width, 8);
    case UCMP:       return (Wide)(a > b) - (a < b);
    case SCMP:       return (Wide)compare(SGT, width, a, b) - compare(SLT, width, a, b);
    case SEXT:       return (Wide)signed_value(a, width);
    default:         return funnel(operation, width, operands);
    }
    // clang-format on
}

static Lane compute_integer(Operation operation, unsigned detail, unsigned width, unsigned to_width,
                            const Wide operands[3]) {
    Wide a = operands[0];
    Wide b = operands[1];
    if (operation <= MUL)
        return wrapping(operation, width, a, b);
    if (operation >= UDIV && operation <= SREM)
        return divide(operation, width, a, b);
    if (operation >= SHL && operation <= ASHR)
        return shift(operation, width, a, b);
    if (operation >= USHL_SAT && operation <= SSUB_SAT)
        return saturate(operation, width, a, b);
    if (operation >= CTLZ && operation <= CTPOP)
        return count_bits(operation, width, a);
    switch (operation) {
    case OR:
        return (Lane){.bits = a | b, .broken = unless(!(a & b), DISJOINT)};
    case ABS:
        return (Lane){.bits = is_negative(a, width) ? -a : a,
                      .broken = unless(a != (Wide)1 << (width - 1), IN_RANGE)};
    case ICMP:
        return (Lane){.bits = compare(detail, width, a, b),
                      .broken = unless(!is_negative(a ^ b, width), SAMESIGN)};
    case TRUNC:
        return (Lane){.bits = a,
                      .broken = unless(a <= mask_of(to_width), NUW) |
                                unless(signed_value(a, to_width) == signed_value(a, width), NSW)};
    case ZEXT:
        return (Lane){.bits = a, .broken = unless(!is_negative(a, width), NNEG)};
    default:
        return (Lane){.bits = plain_integer(operation, width, operands)};
    }
}

/* Saturating, as the intrinsic does that stands in when a value is out of range. */
static Lane float_to_integer(double value, unsigned width, bool is_signed) {
    double limit = ldexp(1, (int)width - is_signed);
    Wide greatest = mask_of(width) >> is_signed;
    value = trunc(value);
    if (isnan(value))
        return (Lane){.broken = IN_RANGE};
    if (value >= limit || value < (is_signed ? -limit : 0))
        return (Lane){.bits = value > 0 ? greatest : ~greatest, .broken = IN_RANGE};
    return (Lane){.bits = value < 0 ? -(Wide)-value : (Wide)value};
}

static double float_result(Operation operation, double a, double b) {
    // clang-format off
    switch (operation) {
    case FADD:     return a + b;
    case FSUB:     return a - b;
    case FMUL:     return a * b;
    case FDIV:     return a / b;
    case FREM:     return fmod(a, b);
    case MINNUM:   return host_minimum(a, b);
    case MAXNUM:   return host_maximum(a, b);
    case MINIMUM:  return isunordered(a, b) ? NAN : host_minimum(a, b);
    case MAXIMUM:  return isunordered(a, b) ? NAN : host_maximum(a, b);
    case COPYSIGN: return copysign(a, b);
    case FNEG:     return -a;
    case FABS:     return fabs(a);
    case SQRT:     return sqrt(a);
    case FLOOR:    return floor(a);
    case CEIL:     return ceil(a);
    case FTRUNC:   return trunc(a);
    case ROUND:    return round(a);
    case RINT:     return rint(a);
    default:       return a;
    }
    // clang-format on
}

static unsigned broken_by(double value) {
    return unless(!isnan(value), NNAN) | unless(!isinf(value), NINF) | unless(value != 0, NSZ);
}

static Lane compute_float(Operation operation, unsigned detail, const Type *from, const Type *to,
                          const Wide operands[3]) {
    double a = host_value(from->detail, (uint64_t)operands[0]);
    if (operation == FPTOSI || operation == FPTOUI)
        return float_to_integer(a, to->width, operation == FPTOSI);
    bool is_unary = operation >= FNEG && operation != FCMP;
    double b = is_unary ? a : host_value(from->detail, (uint64_t)operands[1]);
    double c = operation == FMA ? host_value(from->detail, (uint64_t)operands[2]) : a;
    /* Nothing is known of a NaN's sign. */
    Lane lane = {.broken = broken_by(a) | broken_by(b) | broken_by(c),
                 .is_undefined = operation == COPYSIGN && isnan(b)};
    if (operation == FCMP) {
        unsigned order = a == b ? FLOAT_EQUAL : a < b ? FLOAT_LESS : FLOAT_GREATER;
        lane.bits = (detail & (isunordered(a, b) ? FLOAT_UNORDERED : order)) != 0;
        return lane;
    }
    lane.bits = operation == FMA ? host_multiply_add(to->detail, a, b, c)
                                 : host_round(to->detail, float_result(operation, a, b));
    double result = host_value(to->detail, (uint64_t)lane.bits);
    lane.broken |= broken_by(result);
    if (operation == FMUL)
        lane.broken |= unless(
            (fabs(result) > 1e-200 || a == 0 || b == 0) && fma(a, b, -result) == 0, CONTRACT);
    return lane;
}

Lane compute(Operation operation, unsigned detail, const Type *from, const Type *to,
             const Wide operands[3]) {
    Lane lane = {0};
    if (operation >= SITOFP) {
        bool is_below_zero = operation == SITOFP && is_negative(operands[0], from->width);
        Wide magnitude = (is_below_zero ? -operands[0] : operands[0]) & mask_of(from->width);
        lane.bits = host_from_integer(to->detail, magnitude, is_below_zero);
        lane.broken = unless(!is_negative(operands[0], from->width), NNEG);
    } else if (operation >= FADD) {
        lane = compute_float(operation, detail, from, to, operands);
    } else {
        lane = compute_integer(operation, detail, from->width, to->width, operands);
    }
    lane.bits &= mask_of(to->width);
    return lane;
}
