/* Moves and conversions. */
#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

#include <math.h>

/* Joins several sources into each result, or splits each source into several. */
static void move(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    const Operand *results = instruction->operands;
    const Operand *sources = results + instruction->result_count;
    unsigned source_count = instruction->operand_count - instruction->result_count;
    unsigned bits = type_bits[form->types[0]] * form->vector_length;
    unsigned source_bits = bits / source_count;
    unsigned result_bits = bits / instruction->result_count;
    uint64_t words[LARGEST_ACCESS / 8][LANES];
    for (unsigned i = 0, at = 0; i < source_count; i++, at += source_bits) {
        uint64_t *word = words[at / 64];
        FOR_EACH_LANE(lane, lanes)
            word[lane] = (at % 64 ? word[lane] : 0) |
                         (read_lane(frame, sources[i], lane) & low_mask(source_bits)) << at % 64;
    }
    for (unsigned i = 0, at = 0; i < instruction->result_count; i++, at += result_bits)
        FOR_EACH_LANE(lane, lanes)
            write_lane(frame, results[i], lane, words[at / 64][lane] >> at % 64);
}

static double round_to_whole(double value, Rounding rounding) {
    switch (rounding) {
    case ROUND_ZERO:
        return trunc(value);
    case ROUND_DOWN:
        return floor(value);
    case ROUND_UP:
        return ceil(value);
    default:
        return rint(value);
    }
}

/* `.ftz` concerns f32 alone. */
static uint64_t flushed(const Form *form, Type type, uint64_t bits) {
    return type == TYPE_F32 && has(form, WORD_FTZ) ? flush_subnormal(type, bits) : bits;
}

static uint64_t float_to_integer(Type to, Type from, double value) {
    unsigned bits = type_bits[to];
    if (isnan(value))
        return from == TYPE_F64 || bits == 64 ? sign_bit(to) : 0;
    unsigned magnitude_bits = bits - type_is_signed(to);
    double limit = 2 * (double)((uint64_t)1 << (magnitude_bits - 1));
    if (value >= limit)
        return low_mask(magnitude_bits);
    if (!type_is_signed(to))
        return value > 0 ? (uint64_t)value : 0;
    return (uint64_t)(int64_t)(value < -limit ? -limit : value);
}

static uint64_t from_float(const Form *form, Type to, Type from, uint64_t bits) {
    bool makes_whole =
        has(form, WORD_RNI) || has(form, WORD_RZI) || has(form, WORD_RMI) || has(form, WORD_RPI);
    bool is_plain = !makes_whole && !has(form, WORD_FTZ) && !has(form, WORD_SAT);
    if (is_plain && to == TYPE_F32 && (from == TYPE_F32 || from == TYPE_BF16))
        return bits << (32 - type_bits[from]);
    double value = decode(from, to == TYPE_F16 ? bits : flushed(form, from, bits));
    value = makes_whole ? round_to_whole(value, form->rounding) : value;
    if (!type_is_float(to))
        return float_to_integer(to, from, value);
    value = clamp_result(form, value);
    /* The hardware keeps a NaN's payload in these conversions alone. */
    if (isnan(value) && (to == TYPE_F64 || from == TYPE_F64 || form->rounding == ROUND_AWAY))
        return convert_nan(to, from, from == TYPE_F32 && has(form, WORD_FTZ) ? INT32_MAX : bits);
    return flushed(form, to, encode(to, value, form->rounding));
}

static uint64_t from_integer(const Form *form, Type to, Type from, uint64_t value) {
    bool is_negative = type_is_signed(from) && (int64_t)value < 0;
    if (type_is_float(to) && has(form, WORD_SAT))
        return encode_integer(to, false, value && !is_negative, form->rounding);
    if (type_is_float(to))
        return encode_integer(to, is_negative, is_negative ? -value : value, form->rounding);
    if (!has(form, WORD_SAT))
        return value;
    uint64_t most = low_mask(type_bits[to] - type_is_signed(to));
    return is_negative ? saturate(to, (int64_t)value) : value < most ? value : most;
}

static uint64_t convert_element(const Form *form, uint64_t bits) {
    Type from = type_element(form->types[1]);
    return (type_is_float(from) ? from_float : from_integer)(form, form->element, from, bits);
}

static uint64_t convert(const Form *form, const uint64_t *sources) {
    return convert_element(form, sources[0]);
}

/* From a pair, or from two values of which the first is the upper. */
static uint64_t convert_pair(const Form *form, const uint64_t *sources) {
    Type from = type_element(form->types[1]);
    bool is_packed = from != form->types[1];
    uint64_t upper = convert_element(form, is_packed ? sources[0] >> type_bits[from] : sources[0]);
    return upper << type_bits[form->element] | convert_element(form, sources[!is_packed]);
}

static uint64_t pack_saturated(const Form *form, const uint64_t *sources) {
    Type type = form->types[0];
    unsigned bits = type_bits[type];
    uint64_t packed = sources[2];
    for (unsigned i = 0; i < 2; i++)
        packed = packed << bits | (saturate(type, (int64_t)sources[i]) & low_mask(bits));
    return packed;
}

#define PAIRS (ONLY(F16X2) | ONLY(BF16X2) | ONLY(E4M3X2) | ONLY(E5M2X2))

const Opcode convert_opcodes[] = {
    {"mov", 0, INTEGERS | FLOATS | ONLY(PRED) | ONLY(B128), "Xx", .run = move},
    {"cvt", WORD_PACK, INTEGERS | BYTES | ONLY(U2) | ONLY(S2) | ONLY(U4) | ONLY(S4), "Uss?u",
     .compute = pack_saturated},
    {"cvt", 0, PAIRS, "Ez?z", .compute = convert_pair},
    {"cvt", 0, INTEGERS | BYTES | FLOATS | ONLY(TF32), "Ez", .compute = convert},
    {0},
};
