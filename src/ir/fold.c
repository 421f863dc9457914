/* What all folding shares: the forms that the IR forbids, constants, and the choice of rules. */
#include "ir/fold.h"

#include "ir/evaluate.h"
#include "ir/soft_float.h"

/* Rules build instructions, which are folded in turn; this bounds the work for each. */
enum { FOLD_DEPTH_LIMIT = 12 };

Value fold_identity_conversion(const Builder *builder, const Instruction *instruction) {
    bool converts = instruction->opcode >= OP_TRUNCATE && instruction->opcode <= OP_FCONVERT;
    Value operand = instruction->operands[0];
    return converts && type_of(builder, operand) == instruction->type ? operand : 0;
}

/* As a signed number, true is -1. */
static Value compare_booleans(Builder *builder, unsigned condition, Value a, Value b) {
    if (condition & IF_SIGNED)
        condition = condition_swapped(condition);
    switch (condition & IF_ORDERED) {
    case IF_EQUAL:
        return build_not(builder, build_binary(builder, OP_XOR, a, b));
    case IF_NOT_EQUAL:
        return build_binary(builder, OP_XOR, a, b);
    case IF_LESS:
        return build_binary(builder, OP_AND, build_not(builder, a), b);
    case IF_LESS | IF_EQUAL:
        return build_binary(builder, OP_OR, build_not(builder, a), b);
    case IF_GREATER:
        return build_binary(builder, OP_AND, a, build_not(builder, b));
    case IF_GREATER | IF_EQUAL:
        return build_binary(builder, OP_OR, a, build_not(builder, b));
    default:
        return build_constant(builder, TYPE_I1, (condition & IF_ORDERED) != 0);
    }
}

/* Rewrites an operation whose first operand is an i1 into logic, where it is not that already. */
static Value lower_boolean(Builder *builder, const Instruction *instruction) {
    Value a = instruction->operands[0];
    Value b = instruction->operands[1];
    Type type = instruction->type;
    switch (instruction->opcode) {
    case OP_ADD:
    case OP_SUB:
        return build_binary(builder, OP_XOR, a, b);
    case OP_MUL:
    case OP_UMIN:
    case OP_SMAX:
        return build_binary(builder, OP_AND, a, b);
    case OP_UMAX:
    case OP_SMIN:
        return build_binary(builder, OP_OR, a, b);
    case OP_UDIV:
    case OP_SDIV:
    case OP_ASHR:
    case OP_ABS:
        return a;
    case OP_SHL:
    case OP_LSHR:
        return build_binary(builder, OP_AND, a, build_compare_immediate(builder, IF_EQUAL, b, 0));
    case OP_UREM:
    case OP_SREM:
    case OP_UMULHI:
    case OP_SMULHI:
        return build_constant(builder, TYPE_I1, 0);
    case OP_COMPARE:
        return compare_booleans(builder, instruction->detail, a, b);
    case OP_SIGNED_TO_FLOAT:
    case OP_UNSIGNED_TO_FLOAT: {
        uint64_t one = float_from_integer(type, 1, instruction->opcode == OP_SIGNED_TO_FLOAT);
        Value if_true = build_constant(builder, type, one);
        return build_select(builder, a, if_true, build_constant(builder, type, 0));
    }
    default:
        return 0;
    }
}

static Value lower_forbidden_form(Builder *builder, const Instruction *instruction) {
    Value operand = instruction->operands[0];
    if (instruction->opcode >= OP_TRUNCATE && fold_identity_conversion(builder, instruction))
        return operand;
    if (type_of(builder, operand) == TYPE_I1)
        return lower_boolean(builder, instruction);
    if (instruction->type == TYPE_I1 &&
        (instruction->opcode == OP_FLOAT_TO_SIGNED || instruction->opcode == OP_FLOAT_TO_UNSIGNED))
        return build_unary(builder, OP_TRUNCATE, TYPE_I1,
                           build_unary(builder, OP_FLOAT_TO_SIGNED, TYPE_I32, operand));
    return 0;
}

static bool keeps_undefined(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return opcode == OP_TRUNCATE || opcode == OP_HIGH || opcode == OP_BITCAST ||
           opcode == OP_PACK || opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC;
}

/* A quick test for fold_known_operands, which most instructions fail. */
static bool may_be_known(const Builder *builder, const Instruction *instruction) {
    const Value *operands = instruction->operands;
    return built(builder, operands[0])->opcode <= OP_UNDEFINED ||
           (operands[1] && built(builder, operands[1])->opcode == OP_UNDEFINED) ||
           (operands[2] && built(builder, operands[2])->opcode == OP_UNDEFINED);
}

/* Evaluates an instruction whose operands are all known. An undefined operand counts as zero. */
static Value fold_known_operands(Builder *builder, Instruction *instruction) {
    unsigned count = opcode_info[instruction->opcode].operand_count;
    unsigned known_count = 0;
    unsigned undefined_count = 0;
    uint64_t bits[3] = {0};
    for (unsigned i = 0; i < count; i++) {
        const Instruction *operand = built(builder, instruction->operands[i]);
        bits[i] = constant_bits(operand);
        known_count += operand->opcode <= OP_UNDEFINED;
        undefined_count += operand->opcode == OP_UNDEFINED;
    }
    if (UNLIKELY(undefined_count) && instruction->opcode != OP_SELECT) {
        if (undefined_count == count && keeps_undefined(instruction))
            return build_undefined(builder, instruction->type);
        for (unsigned i = 0; i < count; i++) {
            Value *operand = &instruction->operands[i];
            if (built(builder, *operand)->opcode == OP_UNDEFINED)
                *operand = build_constant(builder, type_of(builder, *operand), 0);
        }
    }
    uint64_t result = 0;
    if (known_count == count &&
        evaluate(instruction, type_of(builder, instruction->operands[0]), bits, &result))
        return build_constant(builder, instruction->type, result);
    return 0;
}

/* Constants go last, and other operands in the order of their definitions. */
static void order_operands(const Builder *builder, Instruction *instruction) {
    Value a = instruction->operands[0];
    Value b = instruction->operands[1];
    if (is_constant(builder, b) || (a <= b && !is_constant(builder, a)))
        return;
    instruction->operands[0] = b;
    instruction->operands[1] = a;
    if (is_comparison(instruction))
        instruction->detail = (uint16_t)condition_swapped(instruction->detail);
}

static Value apply_rules(const Fold *fold) {
    Opcode opcode = fold->instruction->opcode;
    if (opcode >= OP_AND && opcode <= OP_XOR)
        return fold_bitwise(fold);
    if (is_shift(opcode) || opcode == OP_FSHL || opcode == OP_FSHR)
        return fold_shift(fold);
    if (opcode == OP_OFFSET)
        return fold_offset(fold);
    if (opcode == OP_COMPARE)
        return fold_compare(fold);
    if (opcode == OP_SELECT)
        return fold_select(fold);
    if (opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC)
        return fold_space_cast(fold);
    if ((opcode >= OP_FADD && opcode <= OP_FCOMPARE) || opcode == OP_FCONVERT)
        return fold_float(fold);
    return opcode >= OP_TRUNCATE ? fold_conversion(fold) : fold_integer(fold);
}

Value fold(Builder *builder, Instruction *instruction) {
    const Instruction *first = built(builder, instruction->operands[0]);
    Value result = 0;
    if (instruction->opcode >= OP_TRUNCATE || first->type == TYPE_I1)
        result = lower_forbidden_form(builder, instruction);
    if (!result && may_be_known(builder, instruction))
        result = fold_known_operands(builder, instruction);
    if (result)
        return result;
    if (opcode_info[instruction->opcode].is_commutative || is_comparison(instruction))
        order_operands(builder, instruction);
    /* A comparison's rules also remove the conditions that are always true or always false. */
    if (builder->fold_depth >= FOLD_DEPTH_LIMIT + (is_comparison(instruction) ? 4U : 0U))
        return 0;
    Fold state = {.builder = builder,
                  .instruction = instruction,
                  .type = instruction->type,
                  .a = instruction->operands[0],
                  .b = instruction->operands[1],
                  .c = instruction->operands[2],
                  .left = *built(builder, instruction->operands[0]),
                  .right = *built(builder, instruction->operands[1])};
    state.has_constant = state.right.opcode == OP_CONSTANT;
    state.constant = constant_bits(&state.right);
    builder->fold_depth++;
    result = apply_rules(&state);
    builder->fold_depth--;
    return result;
}

bool fits_in(const Body *body, Value value, Type type, bool is_signed) {
    const Instruction *instruction = instruction_at(body, value);
    if (instruction->opcode == OP_CONSTANT) {
        uint64_t bits = constant_bits(instruction);
        return is_signed ? sign_extend(bits, type_width(type)) == constant_signed(instruction)
                         : bits <= type_mask(type);
    }
    if (!is_extension(instruction) || instruction_at(body, instruction->operands[0])->type > type)
        return false;
    if (instruction->opcode == OP_SIGN_EXTEND)
        return is_signed;
    return upper_bound(instruction) <= type_mask(type) >> is_signed;
}
