/* The video instructions, which work on the bytes or halves of a word. */
#include "sim/isa/opcodes.h"

typedef enum Operation {
    SUM,
    DIFFERENCE,
    AVERAGE,
    DISTANCE,
    LEAST,
    GREATEST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    COMPARISON
} Operation;

static unsigned selector_of(const Thread *thread, unsigned operand) {
    return (uint16_t)((uint64_t)thread->instruction->immediate >> 16 * operand);
}

static unsigned selected_bits(unsigned selector) {
    return selector & SELECTOR_BYTES ? 8 : selector & SELECTOR_HALVES ? 16 : 32;
}

static unsigned selected_part(unsigned selector, unsigned field) {
    return selector >> 3 * field & 7;
}

/* Operand 0 is the result. A comparison names no type for it. */
static bool is_signed(const Form *form, unsigned operand) {
    return form->comparison ? operand && type_is_signed(form->types[operand - 1])
                            : type_is_signed(form->types[operand]);
}

static int64_t part_of(uint64_t word, unsigned index, unsigned bits, bool is_signed) {
    word >>= index * bits % 64;
    return is_signed ? sign_extend(word, bits) : (int64_t)(word & low_mask(bits));
}

static int64_t scalar_source(const Thread *thread, unsigned operand) {
    unsigned selector = selector_of(thread, operand);
    return part_of(get(thread, operand), selected_part(selector, 0), selected_bits(selector),
                   is_signed(thread->instruction->form, operand));
}

static int64_t apply(const Form *form, Operation operation, int64_t a, int64_t b) {
    unsigned count = has(form, WORD_CLAMP) ? min_u32((uint32_t)b, 32) : b & 31;
    switch (operation) {
    case SUM:
        return a + b;
    case DIFFERENCE:
        return a - b;
    case AVERAGE:
        return (a + b + (a + b >= 0)) >> 1;
    case DISTANCE:
        return a > b ? a - b : b - a;
    case LEAST:
        return a < b ? a : b;
    case GREATEST:
        return a > b ? a : b;
    case SHIFT_LEFT:
        return sign_extend((uint64_t)a << count, 34);
    case SHIFT_RIGHT:
        return a >> count;
    default:
        return compare_integers(form->comparison, true, (uint64_t)a, (uint64_t)b);
    }
}

static int64_t limited(const Form *form, int64_t value, unsigned bits, bool is_signed) {
    Type type = (Type)((is_signed ? TYPE_S8 : TYPE_U8) + trailing_zeros(bits / 8));
    return has(form, WORD_SAT) ? (int64_t)saturate(type, value) : value;
}

static uint64_t merged(uint64_t word, int64_t value, unsigned index, unsigned bits) {
    unsigned shift = index * bits % 32;
    return (word & ~(low_mask(bits) << shift)) | ((uint64_t)value & low_mask(bits)) << shift;
}

static void run_scalar(const Thread *thread, Operation operation) {
    const Form *form = thread->instruction->form;
    unsigned selector = selector_of(thread, 0);
    unsigned bits = selected_bits(selector);
    int64_t value =
        limited(form, apply(form, operation, scalar_source(thread, 1), scalar_source(thread, 2)),
                bits, is_signed(form, 0));
    if (form->operation) {
        Operation second = form->operation == WORD_ADD   ? SUM
                           : form->operation == WORD_MIN ? LEAST
                                                         : GREATEST;
        value = apply(form, second, value, part_of(get(thread, 3), 0, 32, is_signed(form, 0)));
    }
    put(thread, 0, merged(get(thread, 3), value, selected_part(selector, 0), bits));
}

static bool is_in_mask(unsigned selector, unsigned index) {
    for (unsigned field = 0; field <= (selector >> SELECTOR_COUNT_SHIFT & SELECTOR_COUNT_MASK);
         field++)
        if (selected_part(selector, field) == index)
            return true;
    return !selector;
}

/* The parts of each source may come from either. */
static void run_parts(const Thread *thread, Operation operation, unsigned count) {
    const Form *form = thread->instruction->form;
    unsigned bits = 32 / count;
    uint64_t both = get(thread, 2) << 32 | get(thread, 1);
    uint64_t result = get(thread, 3);
    for (unsigned i = 0; i < count; i++) {
        int64_t sources[2];
        for (unsigned side = 0; side < 2; side++) {
            unsigned selector = selector_of(thread, 1 + side);
            sources[side] = part_of(both, selector ? selected_part(selector, i) : side * count + i,
                                    bits, is_signed(form, 1 + side));
        }
        int64_t value =
            limited(form, apply(form, operation, sources[0], sources[1]), bits, is_signed(form, 0));
        if (is_in_mask(selector_of(thread, 0), i))
            result = form->operation ? result + (uint64_t)value : merged(result, value, i, bits);
    }
    put(thread, 0, result);
}

static void multiply_and_add(const Thread *thread) {
    const Form *form = thread->instruction->form;
    const Operand *operands = thread->instruction->operands;
    bool negates_product = (operands[1] ^ operands[2]) & OPERAND_NEGATED;
    bool negates_addend = operands[3] & OPERAND_NEGATED;
    bool is_result_signed =
        is_signed(form, 1) || is_signed(form, 2) || negates_product || negates_addend;
    uint64_t product = (uint64_t)scalar_source(thread, 1) * (uint64_t)scalar_source(thread, 2);
    uint64_t addend = (uint64_t)sign_extend(negates_addend ? ~get(thread, 3) : get(thread, 3), 32);
    uint64_t sum =
        (negates_product ? -product : product) + addend + (negates_addend || has(form, WORD_PO));
    unsigned shift = has(form, WORD_SHR7) ? 7 : has(form, WORD_SHR15) ? 15 : 0;
    put(thread, 0, (uint64_t)limited(form, (int64_t)sum >> shift, 32, is_result_signed));
}

/* The name is "v", the operation, and the count of parts if there are several. */
static void run_video(const Thread *thread) {
    static const char *const names[] = {"vadd", "vsub", "vavrg", "vabsdiff", "vmin",
                                        "vmax", "vshl", "vshr",  "vset"};
    String name = string_of(thread->instruction->form->opcode->name);
    Operation operation = SUM;
    while (operation < COMPARISON && !string_starts_with(name, string_of(names[operation])))
        operation++;
    char last = name.data[name.length - 1];
    if (last == '2' || last == '4')
        run_parts(thread, operation, (unsigned)(last - '0'));
    else
        run_scalar(thread, operation);
}

#define SCALAR(name) {name, 0, TYPES_32, "Yyy?u", .each = run_video}
#define IN_PARTS(name)                                                                             \
    {name "2", 0, TYPES_32, "Yyyu", .each = run_video}, {                                          \
        name "4", 0, TYPES_32, "Yyyu", .each = run_video                                           \
    }

const Opcode video_opcodes[] = {
    SCALAR("vadd"),
    SCALAR("vsub"),
    SCALAR("vabsdiff"),
    SCALAR("vmin"),
    SCALAR("vmax"),
    SCALAR("vshl"),
    SCALAR("vshr"),
    SCALAR("vset"),
    IN_PARTS("vadd"),
    IN_PARTS("vsub"),
    IN_PARTS("vavrg"),
    IN_PARTS("vabsdiff"),
    IN_PARTS("vmin"),
    IN_PARTS("vmax"),
    IN_PARTS("vset"),
    {"vmad", 0, TYPES_32, "Yyyy", .each = multiply_and_add},
    {0},
};
