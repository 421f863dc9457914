/* Rules for integer comparisons and for selections. */
#include "ir/builder_state.h"
#include "ir/fold.h"

static bool is_equality(unsigned condition) {
    return condition_swapped(condition) == condition;
}

/* The answer, if the outcomes that can occur all give the same one. */
static Value decide(const Fold *fold, unsigned possible_outcomes) {
    unsigned accepted = fold->instruction->detail & possible_outcomes;
    return !accepted || accepted == possible_outcomes ? fold_to_constant(fold, accepted != 0) : 0;
}

/* The range of an integer and a constant to compare it with. Signed numbers have their sign bit
 * flipped, so that all compare as unsigned. */
typedef struct Range {
    uint64_t least;
    uint64_t most;
    uint64_t constant;
} Range;

static Range range_of_left(const Fold *fold, bool is_signed) {
    const Instruction *left = &fold->left;
    uint64_t mask = type_mask(left->type);
    uint64_t bias = is_signed ? (mask >> 1) + 1 : 0;
    Range range = {0, mask, fold->constant ^ bias};
    if (!is_signed || is_nonnegative(left)) {
        range.least = bias;
        range.most = bias + possible_bits(left);
    } else if (left->opcode == OP_SIGN_EXTEND) {
        uint64_t positive = type_mask(type_of(fold->builder, left->operands[0])) >> 1;
        range.least = bias - positive - 1;
        range.most = bias + positive;
    }
    return range;
}

static bool is_object_address(const Builder *builder, const Instruction *address) {
    if (address->opcode == OP_TO_GENERIC) {
        address = built(builder, address->operands[0]);
    } else if (address->opcode == OP_SLOT) {
        return address->detail == SPACE_GENERIC;
    } else if (address->opcode == OP_SYMBOL &&
               symbol_at(builder->program, address->operands[0])->space > SPACE_GLOBAL) {
        return false; /* an object may lie at zero within its own space */
    }
    return address->opcode == OP_SYMBOL &&
           symbol_at(builder->program, address->operands[0])->linkage != LINKAGE_IMPORTED_WEAK;
}

static Value compare_by_range(const Fold *fold) {
    unsigned condition = fold->instruction->detail;
    unsigned sign = condition & IF_SIGNED;
    Range range = range_of_left(fold, sign);
    unsigned possible = (range.least < range.constant ? IF_LESS : 0) |
                        (range.most > range.constant ? IF_GREATER : 0);
    if (range.least <= range.constant && range.constant <= range.most &&
        !(fold->constant & ~possible_bits(&fold->left)) &&
        !(fold->constant == 0 && is_object_address(fold->builder, &fold->left)))
        possible |= IF_EQUAL;
    Value answer = possible ? decide(fold, possible) : 0;
    if (answer || is_equality(condition))
        return answer;
    if (condition & IF_EQUAL) {
        /* The constant is not at the end of the range, or the answer would be known. */
        uint64_t step = condition & IF_LESS ? 1 : UINT64_MAX;
        return build_compare_immediate(fold->builder, condition & ~(unsigned)IF_EQUAL, fold->a,
                                       fold->constant + step);
    }
    if (!sign && fold->constant == (condition == IF_LESS))
        return build_compare_immediate(fold->builder,
                                       condition == IF_LESS ? IF_EQUAL : IF_NOT_EQUAL, fold->a, 0);
    return 0;
}

static Value compare_with_constant(const Fold *fold) {
    Builder *builder = fold->builder;
    const Instruction *left = &fold->left;
    unsigned condition = fold->instruction->detail;
    Value answer = compare_by_range(fold);
    if (answer)
        return answer;
    Value choice[3] = {0};
    if (left->opcode == OP_SELECT) {
        memcpy(choice, left->operands, sizeof choice);
    } else if (is_extension(left) && type_of(builder, left->operands[0]) == TYPE_I1) {
        choice[0] = left->operands[0];
        choice[1] = build_constant(builder, left->type, left->opcode == OP_ZERO_EXTEND ? 1 : -1);
        choice[2] = build_constant(builder, left->type, 0);
    }
    if (choice[0] && is_constant(builder, choice[1]) && is_constant(builder, choice[2])) {
        Value if_true = build_compare(builder, condition, choice[1], fold->b);
        return build_select(builder, choice[0], if_true,
                            build_compare(builder, condition, choice[2], fold->b));
    }
    /* As in the test for a negative index, x - k < 0. */
    uint64_t addend = 0;
    if (condition & IF_SIGNED && left->flags & FLAG_NO_SIGNED_WRAP && fold->constant == 0 &&
        left_has_immediate(fold, OP_ADD, &addend) && addend != (type_mask(left->type) >> 1) + 1 &&
        condition & IF_LESS)
        return build_compare_immediate(builder, condition, left->operands[0], -addend);
    if (is_equality(condition) && fold->constant == 0 &&
        (left->opcode == OP_SUB || left->opcode == OP_XOR))
        return build_compare(builder, condition, left->operands[0], left->operands[1]);
    return 0;
}

/* A value as `base + offset`, and which kinds of wrapping that sum is free of. */
typedef struct Displaced {
    Value base;
    uint64_t offset;
    unsigned flags;
} Displaced;

static Displaced split_displacement(const Builder *builder, Value value) {
    const Instruction *instruction = built(builder, value);
    uint64_t offset = 0;
    if (has_immediate(&builder->body, instruction, OP_ADD, &offset))
        return (Displaced){instruction->operands[0], offset, instruction->flags};
    if (has_immediate(&builder->body, instruction, OP_OFFSET, &offset)) {
        bool is_near_object = offset <= LARGEST_ACCESS_OFFSET &&
                              is_object_address(builder, built(builder, instruction->operands[0]));
        return (Displaced){instruction->operands[0], offset,
                           is_near_object ? FLAG_NO_UNSIGNED_WRAP : 0};
    }
    return (Displaced){value, 0, FLAG_NO_WRAP};
}

static Value compare_displacements(const Fold *fold) {
    unsigned condition = fold->instruction->detail;
    Displaced left = split_displacement(fold->builder, fold->a);
    Displaced right = split_displacement(fold->builder, fold->b);
    unsigned needed = condition & IF_SIGNED ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP;
    if (left.base != right.base || !(is_equality(condition) || left.flags & right.flags & needed))
        return 0;
    Value offset = build_constant(fold->builder, fold->left.type, left.offset);
    return build_compare_immediate(fold->builder, condition, offset, right.offset);
}

static Value compare_in_32_bits(const Fold *fold) {
    Builder *builder = fold->builder;
    unsigned condition = fold->instruction->detail;
    for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
        /* Sign extension keeps the unsigned order too. */
        if (fits_in(&builder->body, fold->a, TYPE_I32, is_signed) &&
            fits_in(&builder->body, fold->b, TYPE_I32, is_signed)) {
            Value left = build_resize(builder, TYPE_I32, fold->a, false);
            return build_compare(builder, is_signed ? condition : condition & IF_ORDERED, left,
                                 build_resize(builder, TYPE_I32, fold->b, false));
        }
    }
    return 0;
}

Value fold_compare(const Fold *fold) {
    Instruction *instruction = fold->instruction;
    if (is_equality(instruction->detail) ||
        (is_nonnegative(&fold->left) && is_nonnegative(&fold->right)))
        instruction->detail &= IF_ORDERED;
    Value result = decide(fold, fold->a == fold->b ? IF_EQUAL : IF_ORDERED);
    if (!result)
        result = fold->has_constant ? compare_with_constant(fold) : compare_displacements(fold);
    if (!result && fold->left.type == TYPE_I64)
        result = compare_in_32_bits(fold);
    return result;
}

/* Selections --------------------------------------------------------------------------------- */

static Value select_boolean(const Fold *fold) {
    Builder *builder = fold->builder;
    if (fold->b == fold->a || is_constant_of(builder, fold->b, 1))
        return build_binary(builder, OP_OR, fold->a, fold->c);
    if (fold->c == fold->a || is_constant_of(builder, fold->c, 0))
        return build_binary(builder, OP_AND, fold->a, fold->b);
    if (is_constant(builder, fold->b))
        return build_binary(builder, OP_AND, build_not(builder, fold->a), fold->c);
    if (is_constant(builder, fold->c))
        return build_binary(builder, OP_OR, build_not(builder, fold->a), fold->b);
    return 0;
}

/* Whether choosing `limit` when `x condition bound` fails clamps x: the two are the same value, or
 * constants that differ as a strict comparison's does from the loose one that it stands for. */
static bool is_limit(const Builder *builder, unsigned condition, Value bound, Value limit) {
    if (bound == limit)
        return true;
    uint64_t step = condition & IF_LESS ? UINT64_MAX : 1;
    return !(condition & IF_EQUAL) && is_constant(builder, bound) &&
           is_constant_of(builder, limit, constant_bits(built(builder, bound)) + step);
}

/* Recognizes a minimum, a maximum or an absolute value. */
static Value select_by_order(const Fold *fold) {
    Builder *builder = fold->builder;
    unsigned condition = fold->left.detail;
    Value x = fold->left.operands[0];
    Value bound = fold->left.operands[1];
    if (is_equality(condition) || (fold->b != x && fold->c != x))
        return 0;
    Value other = fold->b == x ? fold->c : fold->b;
    bool keeps_lesser = (fold->b == x) == ((condition & IF_LESS) != 0);
    if (is_limit(builder, condition, bound, other)) {
        Opcode opcode = keeps_lesser ? OP_UMIN : OP_UMAX;
        return build_binary(builder, opcode + (condition & IF_SIGNED ? 1 : 0), x, other);
    }
    if (condition & IF_SIGNED && !keeps_lesser &&
        operand_of_negation(builder, built(builder, other)) == x &&
        is_limit(builder, condition, bound, fold_to_constant(fold, 0)))
        return build_unary(builder, OP_ABS, fold->type, x);
    return 0;
}

Value fold_select(const Fold *fold) {
    Builder *builder = fold->builder;
    Instruction if_false = *built(builder, fold->c);
    const Instruction *if_true = &fold->right;
    bool outcome = false;
    if (condition_is_known(builder, fold->a, &outcome))
        return outcome ? fold->b : fold->c;
    if (fold->b == fold->c || if_false.opcode == OP_UNDEFINED)
        return fold->b;
    if (if_true->opcode == OP_UNDEFINED)
        return fold->c;
    if (operand_of_not(builder, fold->a))
        return build_select(builder, fold->left.operands[0], fold->c, fold->b);
    if (if_true->opcode == OP_SELECT && if_true->operands[0] == fold->a)
        return build_select(builder, fold->a, if_true->operands[1], fold->c);
    if (if_false.opcode == OP_SELECT && if_false.operands[0] == fold->a)
        return build_select(builder, fold->a, fold->b, if_false.operands[2]);
    if (fold->type == TYPE_I1)
        return select_boolean(fold);
    /* Two choices between the same two values are one. A comparison joins conditions for free. */
    if (if_true->opcode == OP_SELECT && if_true->operands[2] == fold->c)
        return build_select(builder, build_binary(builder, OP_AND, fold->a, if_true->operands[0]),
                            if_true->operands[1], fold->c);
    if (if_false.opcode == OP_SELECT && if_false.operands[1] == fold->b)
        return build_select(builder, build_binary(builder, OP_OR, fold->a, if_false.operands[0]),
                            fold->b, if_false.operands[2]);
    if (!type_is_integer(fold->type))
        return 0;
    if (is_constant_of(builder, fold->b, 1) && is_constant_of(builder, fold->c, 0))
        return build_resize(builder, fold->type, fold->a, false);
    if (is_constant_of(builder, fold->b, 0) && is_constant_of(builder, fold->c, 1))
        return build_resize(builder, fold->type, build_not(builder, fold->a), false);
    return fold->left.opcode == OP_COMPARE ? select_by_order(fold) : 0;
}
