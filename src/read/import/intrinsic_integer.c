/* LLVM's intrinsics on integers, of any width. */
#include "read/import/generic.h"

/* Added to an opcode in a row's detail. */
enum { SIGNED = 1 << 8, OPCODE_MASK = SIGNED - 1 };

static void lower_binary(const IntrinsicCall *call, unsigned opcode) {
    give_integer(call, integer_binary(call->importer, opcode, integer_argument(call, 0),
                                      integer_argument(call, 1)));
}

static void lower_abs(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Importer *importer = call->importer;
    Integer integer = integer_argument(call, 0);
    if (integer.bits > 1 && integer.bits == type_width(limb_type(integer.bits)))
        call->results[0] =
            build_unary(call->builder, OP_ABS, limb_type(integer.bits), integer.limbs[0]);
    else
        give_integer(call,
                     integer_negate_if(importer, integer_is_negative(importer, integer), integer));
}

static void lower_three_way(const IntrinsicCall *call, unsigned signedness) {
    Importer *importer = call->importer;
    Integer left = integer_argument(call, 0);
    Integer right = integer_argument(call, 1);
    uint32_t bits = result_bits(call);
    Value is_less = integer_compare(importer, IF_LESS | signedness, left, right);
    Value is_greater = integer_compare(importer, IF_GREATER | signedness, left, right);
    Integer otherwise = integer_resize(importer, integer_from(importer, is_greater), bits, false);
    give_integer(
        call, integer_select(importer, is_less, integer_constant(importer, bits, -1), otherwise));
}

/* ---- Overflow ---- */

static Integer whole_product(Importer *importer, bool is_signed, Integer left, Integer right) {
    uint32_t bits = max_u32(2 * left.bits, 32);
    left = integer_resize(importer, left, bits, is_signed);
    right = integer_resize(importer, right, bits, is_signed);
    return integer_binary(importer, OP_MUL, left, right);
}

static void lower_high_product(const IntrinsicCall *call, unsigned opcode) {
    Importer *importer = call->importer;
    Integer left = integer_argument(call, 0);
    Integer right = integer_argument(call, 1);
    if (left.bits == 32 || left.bits == 64) {
        call->results[0] = build_binary(call->builder, opcode, left.limbs[0], right.limbs[0]);
        return;
    }
    Integer whole = whole_product(importer, opcode == OP_SMULHI, left, right);
    whole = integer_shift_by(importer, OP_LSHR, whole, left.bits);
    give_integer(call, integer_resize(importer, whole, left.bits, false));
}

static Value product_overflows(Importer *importer, bool is_signed, Integer left, Integer right,
                               Integer product) {
    Builder *builder = importer->builder;
    if (left.bits == 32 || left.bits == 64) {
        Value high =
            build_binary(builder, is_signed ? OP_SMULHI : OP_UMULHI, left.limbs[0], right.limbs[0]);
        if (!is_signed)
            return build_compare_immediate(builder, IF_NOT_EQUAL, high, 0);
        Value sign = build_immediate(builder, OP_ASHR, product.limbs[0], left.bits - 1);
        return build_compare(builder, IF_NOT_EQUAL, high, sign);
    }
    Integer whole = whole_product(importer, is_signed, left, right);
    return integer_compare(importer, IF_NOT_EQUAL, whole,
                           integer_resize(importer, product, whole.bits, is_signed));
}

/* Does OP_ADD, OP_SUB, OP_MUL or OP_SHL on the first two arguments, and says if it overflows. */
static Value operate_checked(const IntrinsicCall *call, unsigned detail, Integer *result) {
    Importer *importer = call->importer;
    Opcode opcode = detail & OPCODE_MASK;
    bool is_signed = detail & SIGNED;
    Integer left = integer_argument(call, 0);
    Integer right = integer_argument(call, 1);
    *result = integer_binary(importer, opcode, left, right);
    if (opcode == OP_MUL)
        return product_overflows(importer, is_signed, left, right, *result);
    if (opcode == OP_SHL) {
        Integer restored = integer_binary(importer, is_signed ? OP_ASHR : OP_LSHR, *result, right);
        return integer_compare(importer, IF_NOT_EQUAL, restored, left);
    }
    if (!is_signed && opcode == OP_ADD)
        return integer_compare(importer, IF_LESS, *result, left);
    if (!is_signed)
        return integer_compare(importer, IF_LESS, left, right);
    Integer changed = integer_binary(importer, OP_XOR, left, *result);
    Integer opposed = integer_binary(importer, OP_XOR, right, opcode == OP_ADD ? *result : left);
    return integer_is_negative(importer, integer_binary(importer, OP_AND, changed, opposed));
}

static void lower_with_overflow(const IntrinsicCall *call, unsigned detail) {
    Integer result;
    call->results[call->result_count - 1] = operate_checked(call, detail, &result);
    give_integer(call, result);
}

static void lower_saturating(const IntrinsicCall *call, unsigned detail) {
    Importer *importer = call->importer;
    Integer result;
    Value overflows = operate_checked(call, detail, &result);
    Integer bound = integer_constant(importer, result.bits, detail == OP_SUB ? 0 : -1);
    if (detail & SIGNED) {
        Integer sign =
            integer_shift_by(importer, OP_ASHR, integer_argument(call, 0), result.bits - 1);
        bound = integer_binary(importer, OP_XOR, sign, integer_greatest(importer, result.bits));
    }
    give_integer(call, integer_select(importer, overflows, bound, result));
}

/* ---- Bits ---- */

/* A limb in a type that the instructions which count and reverse bits take. */
static Value wide_enough(Builder *builder, Integer integer, uint32_t limb) {
    return build_resize(builder, integer.bits > 32 ? TYPE_I64 : TYPE_I32, integer.limbs[limb],
                        false);
}

static void give_count(const IntrinsicCall *call, Value count) {
    Importer *importer = call->importer;
    give_integer(call,
                 integer_resize(importer, integer_from(importer, count), result_bits(call), false));
}

static void lower_population(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Builder *builder = call->builder;
    Integer integer = integer_argument(call, 0);
    Value count = build_constant(builder, TYPE_I32, 0);
    for (uint32_t i = 0; i < limb_count(integer.bits); i++) {
        Value here = build_unary(builder, OP_POPCOUNT, TYPE_I32, wide_enough(builder, integer, i));
        count = build_binary(builder, OP_ADD, count, here);
    }
    give_count(call, count);
}

static Value swap_bytes(const IntrinsicCall *call, Value word) {
    Builder *builder = call->builder;
    if (type_of(builder, word) == TYPE_I64) {
        Value halves[2];
        unpack_parts(builder, word, TYPE_I32, halves);
        Value low = swap_bytes(call, halves[1]);
        return build_pack(builder, low, swap_bytes(call, halves[0]));
    }
    if (is_constant(builder, word))
        return build_constant(builder, TYPE_I32,
                              __builtin_bswap32((uint32_t)constant_bits(built(builder, word))));
    return build_template(call, (Template){.text = STRING("prmt.b32 $0, $1, 0, 0x0123;")},
                          (ValueList){&word, 1}, TYPE_I32);
}

/* The first argument with its bits, or else its bytes, in the opposite order. */
static Integer reversed(const IntrinsicCall *call, bool by_bytes) {
    Builder *builder = call->builder;
    Integer integer = integer_argument(call, 0);
    uint32_t count = limb_count(integer.bits);
    Value *limbs = new_parts(call->importer, count);
    for (uint32_t i = 0; i < count; i++) {
        Value limb = wide_enough(builder, integer, count - 1 - i);
        limbs[i] = by_bytes ? swap_bytes(call, limb)
                            : build_unary(builder, OP_REVERSE, type_of(builder, limb), limb);
    }
    Integer padded = {integer.bits > 32 ? 64 * count : 32, limbs};
    padded = integer_shift_by(call->importer, OP_LSHR, padded, padded.bits - integer.bits);
    return integer_resize(call->importer, padded, integer.bits, false);
}

static void lower_reverse(const IntrinsicCall *call, unsigned by_bytes) {
    if (by_bytes && result_bits(call) % 16)
        REFUSE(call->importer, "llvm.bswap needs an even number of bytes");
    give_integer(call, reversed(call, by_bytes));
}

static void lower_zero_count(const IntrinsicCall *call, unsigned is_trailing) {
    Integer integer = is_trailing ? reversed(call, false) : integer_argument(call, 0);
    give_count(call, integer_leading_zeros(call->importer, integer));
}

/* Chooses three of the four words by the amount's sixth bit, and funnels those. */
static Value funnel_64_bits(Builder *builder, Opcode opcode, Value high, Value low, Value amount) {
    Value words[4];
    unpack_parts(builder, low, TYPE_I32, words);
    unpack_parts(builder, high, TYPE_I32, words + 2);
    Value takes_upper =
        build_compare_immediate(builder, opcode == OP_FSHL ? IF_EQUAL : IF_NOT_EQUAL,
                                build_immediate(builder, OP_AND, amount, 32), 0);
    for (uint32_t i = 0; i < 3; i++)
        words[i] = build_select(builder, takes_upper, words[i + 1], words[i]);
    for (uint32_t i = 0; i < 2; i++)
        words[i] = build(builder, (Instruction){.opcode = opcode,
                                                .type = TYPE_I32,
                                                .operands = {words[i + 1], words[i], amount}});
    return build_pack(builder, words[0], words[1]);
}

static void lower_funnel(const IntrinsicCall *call, unsigned opcode) {
    Importer *importer = call->importer;
    Builder *builder = call->builder;
    Integer high = integer_argument(call, 0);
    Integer low = integer_argument(call, 1);
    Integer given = integer_argument(call, 2);
    uint32_t bits = high.bits;
    if (!is_power_of_two(bits))
        given = integer_binary(importer, OP_UREM, given, integer_constant(importer, bits, bits));
    Value amount = integer_as_count(importer, given);
    if (bits == 32) {
        call->results[0] =
            build(builder, (Instruction){.opcode = opcode,
                                         .type = TYPE_I32,
                                         .operands = {*high.limbs, *low.limbs, amount}});
        return;
    }
    if (bits == 64) {
        call->results[0] = funnel_64_bits(builder, opcode, *high.limbs, *low.limbs, amount);
        return;
    }
    if (is_power_of_two(bits))
        amount = build_immediate(builder, OP_AND, amount, bits - 1);
    Value rest = build_binary(builder, OP_SUB, build_constant(builder, TYPE_I32, bits), amount);
    high = integer_shift(importer, OP_SHL, high, opcode == OP_FSHL ? amount : rest);
    low = integer_shift(importer, OP_LSHR, low, opcode == OP_FSHL ? rest : amount);
    give_integer(call, integer_binary(importer, OP_OR, high, low));
}

/* The low half of the product without carries. */
static void lower_carryless_product(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    enum { WIDEST = 1024 };
    Importer *importer = call->importer;
    Integer left = integer_argument(call, 0);
    Integer right = integer_argument(call, 1);
    if (left.bits > WIDEST)
        REFUSE(importer, "llvm.clmul is wider than the limit of %d bits", WIDEST);
    Integer zero = integer_constant(importer, left.bits, 0);
    Integer product = zero;
    for (uint32_t bit = 0; bit < left.bits; bit++) {
        Value limb = right.limbs[bit / 64];
        Value is_set = build_compare_immediate(
            call->builder, IF_NOT_EQUAL,
            build_immediate(call->builder, OP_AND, limb, (uint64_t)1 << bit % 64), 0);
        Integer term = integer_shift_by(importer, OP_SHL, left, bit);
        product =
            integer_binary(importer, OP_XOR, product, integer_select(importer, is_set, term, zero));
    }
    give_integer(call, product);
}

static void lower_reduction(const IntrinsicCall *call, unsigned opcode) {
    Importer *importer = call->importer;
    Operand vector = call->arguments[0];
    Integer result = integer_of(importer, lane_of(importer, vector, 0));
    for (uint32_t i = 1; i < shape_of(importer, vector.type)->lane_count; i++)
        result = integer_binary(importer, opcode, result,
                                integer_of(importer, lane_of(importer, vector, i)));
    give_integer(call, result);
}

const GenericIntrinsic integer_intrinsics[] = {
    {"umin", "|III", lower_binary, OP_UMIN},
    {"umax", "|III", lower_binary, OP_UMAX},
    {"smin", "|III", lower_binary, OP_SMIN},
    {"smax", "|III", lower_binary, OP_SMAX},
    {"umulh", "|III", lower_high_product, OP_UMULHI},
    {"smulh", "|III", lower_high_product, OP_SMULHI},
    {"masked.udiv", "|IIIb", lower_binary, OP_UDIV}, /* no division traps */
    {"masked.sdiv", "|IIIb", lower_binary, OP_SDIV},
    {"masked.urem", "|IIIb", lower_binary, OP_UREM},
    {"masked.srem", "|IIIb", lower_binary, OP_SREM},
    {"abs", "|II1", lower_abs, 0},
    {"ucmp", "|jII", lower_three_way, 0},
    {"scmp", "|jII", lower_three_way, IF_SIGNED},
    {"uadd.with.overflow", "|{Ib}II", lower_with_overflow, OP_ADD},
    {"usub.with.overflow", "|{Ib}II", lower_with_overflow, OP_SUB},
    {"umul.with.overflow", "|{Ib}II", lower_with_overflow, OP_MUL},
    {"sadd.with.overflow", "|{Ib}II", lower_with_overflow, OP_ADD | SIGNED},
    {"ssub.with.overflow", "|{Ib}II", lower_with_overflow, OP_SUB | SIGNED},
    {"smul.with.overflow", "|{Ib}II", lower_with_overflow, OP_MUL | SIGNED},
    {"uadd.sat", "|III", lower_saturating, OP_ADD},
    {"usub.sat", "|III", lower_saturating, OP_SUB},
    {"ushl.sat", "|III", lower_saturating, OP_SHL},
    {"sadd.sat", "|III", lower_saturating, OP_ADD | SIGNED},
    {"ssub.sat", "|III", lower_saturating, OP_SUB | SIGNED},
    {"sshl.sat", "|III", lower_saturating, OP_SHL | SIGNED},
    {"ctpop", "|II", lower_population, 0},
    {"ctlz", "|II1", lower_zero_count, false},
    {"ctlz", "|II", lower_zero_count, false},
    {"cttz", "|II1", lower_zero_count, true},
    {"cttz", "|II", lower_zero_count, true},
    {"bitreverse", "|II", lower_reverse, false},
    {"bswap", "|II", lower_reverse, true},
    {"fshl", "|IIII", lower_funnel, OP_FSHL},
    {"fshr", "|IIII", lower_funnel, OP_FSHR},
    {"clmul", "|III", lower_carryless_product, 0},
    {"vector.reduce.add", "eI", lower_reduction, OP_ADD},
    {"vector.reduce.mul", "eI", lower_reduction, OP_MUL},
    {"vector.reduce.and", "eI", lower_reduction, OP_AND},
    {"vector.reduce.or", "eI", lower_reduction, OP_OR},
    {"vector.reduce.xor", "eI", lower_reduction, OP_XOR},
    {"vector.reduce.umin", "eI", lower_reduction, OP_UMIN},
    {"vector.reduce.umax", "eI", lower_reduction, OP_UMAX},
    {"vector.reduce.smin", "eI", lower_reduction, OP_SMIN},
    {"vector.reduce.smax", "eI", lower_reduction, OP_SMAX},
    {0},
};
