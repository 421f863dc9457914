/* Arithmetic on integers and bits. */
#include "sim/isa/opcodes.h"

__extension__ typedef unsigned __int128 Unsigned128;
__extension__ typedef __int128 Signed128;

static unsigned width(const Form *form) {
    return type_bits[form->element];
}

static bool is_signed(const Form *form) {
    return type_is_signed(form->element);
}

uint64_t saturate(Type type, int64_t value) {
    int64_t most = (int64_t)low_mask(min_u32(type_bits[type] - type_is_signed(type), 63));
    int64_t least = type_is_signed(type) ? -most - 1 : 0;
    return (uint64_t)(value < least ? least : value > most ? most : value);
}

static uint64_t maybe_saturated(const Form *form, uint64_t value) {
    return has(form, WORD_SAT) ? saturate(form->element, (int64_t)value) : value;
}

static uint64_t add(const Form *form, const uint64_t *sources) {
    return maybe_saturated(form, sources[0] + sources[1]);
}

static uint64_t subtract(const Form *form, const uint64_t *sources) {
    return maybe_saturated(form, sources[0] - sources[1]);
}

static uint64_t product(const Form *form, uint64_t left, uint64_t right) {
    if (!has(form, WORD_HI))
        return left * right;
    if (is_signed(form))
        return (uint64_t)((Signed128)(int64_t)left * (int64_t)right >> width(form));
    return (uint64_t)((Unsigned128)left * right >> width(form));
}

/* Serves `mul` too, whose third source is zero. */
static uint64_t multiply_and_add(const Form *form, const uint64_t *sources) {
    return maybe_saturated(form, product(form, sources[0], sources[1]) + sources[2]);
}

static uint64_t multiply_24(const Form *form, const uint64_t *sources) {
    uint64_t whole = is_signed(form)
                         ? (uint64_t)(sign_extend(sources[0], 24) * sign_extend(sources[1], 24))
                         : (sources[0] & low_mask(24)) * (sources[1] & low_mask(24));
    return maybe_saturated(
        form, type_extend(form->element, has(form, WORD_HI) ? whole >> 16 : whole) + sources[2]);
}

/* PTX leaves division by zero open; the hardware gives all ones. */
static uint64_t divide(const Form *form, const uint64_t *sources) {
    if (!sources[1])
        return UINT64_MAX;
    if (!is_signed(form))
        return sources[0] / sources[1];
    return sources[1] == UINT64_MAX ? -sources[0]
                                    : (uint64_t)((int64_t)sources[0] / (int64_t)sources[1]);
}

static uint64_t take_remainder(const Form *form, const uint64_t *sources) {
    return sources[1] ? sources[0] - divide(form, sources) * sources[1] : UINT64_MAX;
}

static bool is_less(const Form *form, const uint64_t *sources) {
    return compare_integers(WORD_LT, is_signed(form), sources[0], sources[1]);
}

static uint64_t rectified(const Form *form, uint64_t value) {
    return has(form, WORD_RELU) && (int64_t)value < 0 ? 0 : value;
}

static uint64_t minimum(const Form *form, const uint64_t *sources) {
    return rectified(form, sources[!is_less(form, sources)]);
}

static uint64_t maximum(const Form *form, const uint64_t *sources) {
    return rectified(form, sources[is_less(form, sources)]);
}

static uint64_t add_distance(const Form *form, const uint64_t *sources) {
    return sources[2] + maximum(form, sources) - minimum(form, sources);
}

static uint64_t negate(const Form *form, const uint64_t *sources) {
    (void)form;
    return -sources[0];
}

static uint64_t absolute(const Form *form, const uint64_t *sources) {
    return (int64_t)sources[0] < 0 ? negate(form, sources) : sources[0];
}

static uint64_t logic_and(const Form *form, const uint64_t *sources) {
    (void)form;
    return sources[0] & sources[1];
}

static uint64_t logic_or(const Form *form, const uint64_t *sources) {
    (void)form;
    return sources[0] | sources[1];
}

static uint64_t logic_xor(const Form *form, const uint64_t *sources) {
    (void)form;
    return sources[0] ^ sources[1];
}

static uint64_t logic_not(const Form *form, const uint64_t *sources) {
    (void)form;
    return ~sources[0];
}

static uint64_t is_zero(const Form *form, const uint64_t *sources) {
    (void)form;
    return !sources[0];
}

static void look_up_logic(const Thread *thread) {
    uint32_t bits = 0;
    for (unsigned row = 0; row < 8; row++) {
        uint64_t term = -(get(thread, 5) >> row & 1);
        for (unsigned i = 0; i < 3; i++)
            term &= row >> (2 - i) & 1 ? get(thread, 2 + i) : ~get(thread, 2 + i);
        bits |= (uint32_t)term;
    }
    put(thread, 1, combine_predicates(thread->instruction->form, bits != 0, get(thread, 6)));
    put(thread, 0, bits);
}

static uint64_t shift_left(const Form *form, const uint64_t *sources) {
    return sources[1] < width(form) ? sources[0] << sources[1] : 0;
}

static uint64_t shift_right(const Form *form, const uint64_t *sources) {
    if (is_signed(form))
        return (uint64_t)((int64_t)sources[0] >> min_u32((uint32_t)sources[1], 63));
    return sources[1] < width(form) ? sources[0] >> sources[1] : 0;
}

/* A count of bits, as `.clamp` or `.wrap` limits it. */
static unsigned limited(const Form *form, uint64_t count) {
    return has(form, WORD_CLAMP) ? min_u32((uint32_t)count, 32) : count & 31;
}

static uint64_t funnel_shift(const Form *form, const uint64_t *sources) {
    uint64_t both = sources[1] << 32 | sources[0];
    unsigned count = limited(form, sources[2]);
    return both >> (has(form, WORD_L) ? 32 - count : count);
}

static uint64_t count_ones(const Form *form, const uint64_t *sources) {
    (void)form;
    return (uint64_t)__builtin_popcountll(sources[0]);
}

static uint64_t count_leading_zeros(const Form *form, const uint64_t *sources) {
    return leading_zeros(sources[0]) - (64 - width(form));
}

static uint64_t find_top_bit(const Form *form, const uint64_t *sources) {
    uint64_t bits = is_signed(form) && (int64_t)sources[0] < 0 ? ~sources[0] : sources[0];
    if (!bits)
        return UINT32_MAX;
    unsigned position = 63 - leading_zeros(bits);
    return has(form, WORD_SHIFTAMT) ? width(form) - 1 - position : position;
}

static uint64_t find_nth_set(const Form *form, const uint64_t *sources) {
    (void)form;
    int64_t offset = (int32_t)sources[2];
    if (!offset)
        return sources[1] < 32 && sources[0] >> sources[1] & 1 ? sources[1] : UINT32_MAX;
    int64_t step = offset > 0 ? 1 : -1;
    for (uint64_t position = sources[1]; position < 32; position += (uint64_t)step) {
        offset -= sources[0] >> position & 1 ? step : 0;
        if (!offset)
            return position;
    }
    return UINT32_MAX;
}

static uint64_t reverse_bits(const Form *form, const uint64_t *sources) {
    uint64_t bits = __builtin_bswap64(sources[0]);
    bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return bits >> (64 - width(form));
}

static uint64_t extract_field(const Form *form, const uint64_t *sources) {
    unsigned length = min_u32(sources[2] & 0xFF, 64);
    uint64_t shifted = shift_right(form, (uint64_t[]){sources[0], sources[1] & 0xFF});
    return is_signed(form) && length ? (uint64_t)sign_extend(shifted, length)
                                     : shifted & low_mask(length);
}

static uint64_t insert_field(const Form *form, const uint64_t *sources) {
    unsigned position = sources[2] & 0xFF;
    if (position >= width(form))
        return sources[1];
    uint64_t field = low_mask(sources[3] & 0xFF) << position;
    return (sources[1] & ~field) | (sources[0] << position & field);
}

static uint64_t make_mask(const Form *form, const uint64_t *sources) {
    return low_mask(limited(form, sources[1])) << limited(form, sources[0]);
}

static uint64_t extend_field(const Form *form, const uint64_t *sources) {
    return extract_field(form, (uint64_t[]){sources[0], 0, limited(form, sources[1])});
}

static uint64_t permute_bytes(const Form *form, const uint64_t *sources) {
    static const uint16_t modes[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
    };
    uint64_t selectors = sources[2];
    for (Word mode = WORD_F4E; mode <= WORD_RC16; mode++)
        if (has(form, mode))
            selectors = modes[mode - WORD_F4E][sources[2] & 3];
    uint64_t bytes = sources[1] << 32 | sources[0];
    uint64_t permuted = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint8_t byte = (uint8_t)(bytes >> 8 * (selectors & 7));
        permuted |= (uint64_t)(selectors & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return permuted;
}

static uint64_t part_of(Type type, uint64_t value, unsigned index, unsigned bits) {
    value >>= index * bits;
    return type_is_signed(type) ? (uint64_t)sign_extend(value, bits) : value & low_mask(bits);
}

static uint64_t dot_product(const Form *form, const uint64_t *sources) {
    unsigned count = form->comparison ? 2 : 4;
    unsigned first = has(form, WORD_HI) ? 2 : 0;
    uint64_t sum = sources[2];
    for (unsigned i = 0; i < count; i++)
        sum += part_of(form->types[0], sources[0], i, 32 / count) *
               part_of(form->types[1], sources[1], first + i, 8);
    return sum;
}

/* As in the hardware, a subtraction adds the complement, so its carry is set if it does not borrow.
 */
static void carry_through(const Thread *thread, uint64_t left, uint64_t right, bool carry_in) {
    const Form *form = thread->instruction->form;
    uint64_t mask = low_mask(width(form));
    if (form->opcode->name[3] == 'c')
        carry_in = read_lane(thread->frame, CARRY_REGISTER, thread->lane);
    Unsigned128 sum = (Unsigned128)(left & mask) + (right & mask) + carry_in;
    if (has(form, WORD_CC))
        write_lane(thread->frame, CARRY_REGISTER, thread->lane, (uint64_t)(sum >> width(form)));
    put(thread, 0, (uint64_t)sum);
}

static void add_with_carry(const Thread *thread) {
    carry_through(thread, get(thread, 1), get(thread, 2), false);
}

static void subtract_with_carry(const Thread *thread) {
    carry_through(thread, get(thread, 1), ~get(thread, 2), true);
}

static void multiply_with_carry(const Thread *thread) {
    const Form *form = thread->instruction->form;
    uint64_t part = product(form, type_extend(form->element, get(thread, 1)),
                            type_extend(form->element, get(thread, 2)));
    carry_through(thread, part, get(thread, 3), false);
}

#define PAIRS (ONLY(U16X2) | ONLY(S16X2))
#define LOGICAL (INTEGERS | ONLY(PRED))
#define WORDS_OR_WIDER (TYPES_32 | TYPES_64)

const Opcode integer_opcodes[] = {
    {"add", WORD_CC, WORDS_OR_WIDER, "Ttt", .each = add_with_carry},
    {"sub", WORD_CC, WORDS_OR_WIDER, "Ttt", .each = subtract_with_carry},
    {"mad", WORD_CC, WORDS_OR_WIDER, "Tttt", .each = multiply_with_carry},
    {"addc", 0, WORDS_OR_WIDER, "Ttt", .each = add_with_carry},
    {"subc", 0, WORDS_OR_WIDER, "Ttt", .each = subtract_with_carry},
    {"madc", 0, WORDS_OR_WIDER, "Tttt", .each = multiply_with_carry},
    {"add", 0, INTEGERS | PAIRS, "Ttt", .compute = add},
    {"sub", 0, INTEGERS, "Ttt", .compute = subtract},
    {"mul", WORD_WIDE, TYPES_16 | TYPES_32, "Wtt", .compute = multiply_and_add},
    {"mul", 0, INTEGERS, "Ttt", .compute = multiply_and_add},
    {"mad", WORD_WIDE, TYPES_16 | TYPES_32, "Wttw", .compute = multiply_and_add},
    {"mad", 0, INTEGERS, "Tttt", .compute = multiply_and_add},
    {"mul24", 0, TYPES_32, "Ttt", .compute = multiply_24},
    {"mad24", 0, TYPES_32, "Tttt", .compute = multiply_24},
    {"div", 0, INTEGERS, "Ttt", .compute = divide},
    {"rem", 0, INTEGERS, "Ttt", .compute = take_remainder},
    {"min", 0, INTEGERS | PAIRS, "Ttt", .compute = minimum},
    {"max", 0, INTEGERS | PAIRS, "Ttt", .compute = maximum},
    {"sad", 0, INTEGERS, "Tttt", .compute = add_distance},
    {"neg", 0, INTEGERS, "Tt", .compute = negate},
    {"abs", 0, INTEGERS, "Tt", .compute = absolute},
    {"and", 0, LOGICAL, "Ttt", .compute = logic_and},
    {"or", 0, LOGICAL, "Ttt", .compute = logic_or},
    {"xor", 0, LOGICAL, "Ttt", .compute = logic_xor},
    {"not", 0, LOGICAL, "Tt", .compute = logic_not},
    {"cnot", 0, INTEGERS, "Tt", .compute = is_zero},
    {"lop3", 0, TYPES_32, "T|tttu?p", .each = look_up_logic},
    {"shl", 0, INTEGERS, "Ttu", .compute = shift_left},
    {"shr", 0, INTEGERS, "Ttu", .compute = shift_right},
    {"shf", 0, ONLY(B32), "Tttu", .compute = funnel_shift},
    {"popc", 0, ONLY(B32) | ONLY(B64), "Ut", .compute = count_ones},
    {"clz", 0, ONLY(B32) | ONLY(B64), "Ut", .compute = count_leading_zeros},
    {"bfind", 0, WORDS_OR_WIDER, "Ut", .compute = find_top_bit},
    {"fns", 0, ONLY(B32), "Uuuu", .compute = find_nth_set},
    {"brev", 0, WORDS_OR_WIDER, "Tt", .compute = reverse_bits},
    {"bfe", 0, WORDS_OR_WIDER, "Ttuu", .compute = extract_field},
    {"bfi", 0, WORDS_OR_WIDER, "Tttuu", .compute = insert_field},
    {"bmsk", 0, ONLY(B32), "Uuu", .compute = make_mask},
    {"szext", 0, TYPES_32, "Ttu", .compute = extend_field},
    {"prmt", 0, ONLY(B32), "Uuuu", .compute = permute_bytes},
    {"dp4a", 0, TYPES_32, "Utsu", .compute = dot_product},
    {"dp2a", 0, TYPES_32, "Utsu", .compute = dot_product},
    {0},
};
