/* Comparisons and selections. */
#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

const uint8_t comparison_outcomes[WORD_UNORDERED + 1] = {
    [WORD_EQ] = IS_EQUAL,
    [WORD_NE] = IS_LESS | IS_GREATER,
    [WORD_LT] = IS_LESS,
    [WORD_LE] = IS_LESS | IS_EQUAL,
    [WORD_GT] = IS_GREATER,
    [WORD_GE] = IS_GREATER | IS_EQUAL,
    [WORD_LO] = IS_LESS,
    [WORD_LS] = IS_LESS | IS_EQUAL,
    [WORD_HI] = IS_GREATER,
    [WORD_HS] = IS_GREATER | IS_EQUAL,
    [WORD_EQU] = IS_UNORDERED | IS_EQUAL,
    [WORD_NEU] = IS_UNORDERED | IS_LESS | IS_GREATER,
    [WORD_LTU] = IS_UNORDERED | IS_LESS,
    [WORD_LEU] = IS_UNORDERED | IS_LESS | IS_EQUAL,
    [WORD_GTU] = IS_UNORDERED | IS_GREATER,
    [WORD_GEU] = IS_UNORDERED | IS_GREATER | IS_EQUAL,
    [WORD_NUM] = IS_LESS | IS_EQUAL | IS_GREATER,
    [WORD_UNORDERED] = IS_UNORDERED,
};

bool compare_integers(Word comparison, bool is_signed, uint64_t left, uint64_t right) {
    bool is_less = is_signed ? (int64_t)left < (int64_t)right : left < right;
    return comparison_outcomes[comparison] & (is_less         ? IS_LESS
                                              : left == right ? IS_EQUAL
                                                              : IS_GREATER);
}

bool compare_reals(Word comparison, double left, double right) {
    return comparison_outcomes[comparison] & (left < right    ? IS_LESS
                                              : left == right ? IS_EQUAL
                                              : left > right  ? IS_GREATER
                                                              : IS_UNORDERED);
}

static bool compare(const Form *form, Type type, uint64_t left, uint64_t right) {
    if (!type_is_float(type))
        return compare_integers(form->comparison, type_is_signed(type), type_extend(type, left),
                                type_extend(type, right));
    return compare_reals(form->comparison, float_source(form, type, left),
                         float_source(form, type, right));
}

bool combine_predicates(const Form *form, bool outcome, bool other) {
    return form->operation ? combine(form->operation, TYPE_PRED, outcome, other, 0) : outcome;
}

/* The second result is the opposite of the first, or for a pair that of the upper halves. */
static void set_predicates(const Thread *thread) {
    const Form *form = thread->instruction->form;
    uint64_t left = get(thread, 2);
    uint64_t right = get(thread, 3);
    bool other = get(thread, 4);
    bool first = compare(form, form->element, left, right);
    bool second = form->element == form->types[0]
                      ? !first
                      : compare(form, form->element, left >> 16, right >> 16);
    put(thread, 0, combine_predicates(form, first, other));
    put(thread, 1, combine_predicates(form, second, other));
}

static uint64_t set_value(const Form *form, const uint64_t *sources) {
    Type compared = type_element(form->types[1]);
    unsigned count = compared == form->types[1] ? 1 : 2;
    uint64_t truth =
        type_is_float(form->element) ? encode(form->element, 1, ROUND_EVEN) : low_mask(32 / count);
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 16 * count; shift += 16)
        if (combine_predicates(form,
                               compare(form, compared, sources[0] >> shift, sources[1] >> shift),
                               sources[2]))
            value |= truth << shift;
    return value;
}

static uint64_t select_by_predicate(const Form *form, const uint64_t *sources) {
    (void)form;
    return sources[!sources[2]];
}

static uint64_t select_by_sign(const Form *form, const uint64_t *sources) {
    bool is_first = form->types[1] == TYPE_F32 ? float_source(form, TYPE_F32, sources[2]) >= 0
                                               : (int64_t)sources[2] >= 0;
    return sources[!is_first];
}

#define SELECTABLE (INTEGERS | ONLY(F32) | ONLY(F64))

const Opcode compare_opcodes[] = {
    {"setp", 0, INTEGERS | FLOATS, "P|tt?p", .each = set_predicates},
    {"set", 0, INTEGERS | FLOATS, "Tss?p", .compute = set_value},
    {"selp", 0, SELECTABLE, "Tttp", .compute = select_by_predicate},
    {"slct", 0, SELECTABLE, "Ttts", .compute = select_by_sign},
    {0},
};
