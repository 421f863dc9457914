/* How many bits at each end of an integer are known to be zero. Two small counts are enough to
 * prove alignment, the absence of carries and signs, and that a 64-bit value fits in 32. */
#include "ir/builder_state.h"

static void set_upper_bound(Instruction *instruction, uint64_t bound) {
    unsigned unused = 64 - type_width(instruction->type);
    instruction->leading_zeros = (uint8_t)(max_u32(leading_zeros(bound), unused) - unused);
}

static void set_trailing_zeros(Instruction *instruction, unsigned count) {
    instruction->trailing_zeros = (uint8_t)min_u32(count, type_width(instruction->type));
}

/* For a sum, product or left shift whose exact result is at most `bound`, unless that overflowed.
 */
static void bound_without_wrapping(Instruction *instruction, bool overflowed, uint64_t bound,
                                   bool operands_are_nonnegative) {
    uint64_t mask = type_mask(instruction->type);
    if (!overflowed && bound <= mask) {
        set_upper_bound(instruction, bound);
        instruction->flags |= bound <= mask >> 1 ? FLAG_NO_WRAP : FLAG_NO_UNSIGNED_WRAP;
    }
    if (operands_are_nonnegative && instruction->flags & FLAG_NO_SIGNED_WRAP) {
        instruction->leading_zeros = (uint8_t)max_u32(instruction->leading_zeros, 1);
        instruction->flags |= FLAG_NO_UNSIGNED_WRAP;
    }
}

static void derive_for_shift(Instruction *instruction, const Instruction *left,
                             const Instruction *right) {
    unsigned width = type_width(instruction->type);
    unsigned most = (unsigned)(possible_bits(right) < width ? possible_bits(right) : width);
    unsigned least = right->opcode == OP_CONSTANT ? most : 0;
    if (instruction->opcode == OP_SHL) {
        bool fits = most < width && most <= left->leading_zeros;
        bound_without_wrapping(instruction, !fits, fits ? possible_bits(left) << most : 0,
                               is_nonnegative(left));
        set_trailing_zeros(instruction, left->trailing_zeros + least);
        return;
    }
    if (instruction->opcode == OP_LSHR || is_nonnegative(left))
        instruction->leading_zeros = (uint8_t)min_u32(left->leading_zeros + least, width);
    if (left->trailing_zeros > most)
        set_trailing_zeros(instruction, left->trailing_zeros - most);
}

/* For a result that is always one of two values. */
static void derive_for_choice(Instruction *instruction, const Instruction *left,
                              const Instruction *right) {
    set_upper_bound(instruction, possible_bits(left) | possible_bits(right));
    set_trailing_zeros(instruction, min_u32(left->trailing_zeros, right->trailing_zeros));
}

static void derive_for_binary(Instruction *instruction, const Instruction *left,
                              const Instruction *right) {
    uint64_t a = possible_bits(left);
    uint64_t b = possible_bits(right);
    uint64_t bound = 0;
    bool are_nonnegative = is_nonnegative(left) && is_nonnegative(right);
    unsigned common_zeros = min_u32(left->trailing_zeros, right->trailing_zeros);
    switch (instruction->opcode) {
    case OP_ADD: {
        bool overflowed = __builtin_add_overflow(a, b, &bound);
        bound_without_wrapping(instruction, overflowed, bound, are_nonnegative);
        if (is_nonnegative(left) && right->opcode == OP_CONSTANT && !is_nonnegative(right))
            instruction->flags |= FLAG_NO_SIGNED_WRAP;
        if (!(a & b)) /* no carry anywhere */
            instruction->flags |= FLAG_NO_WRAP;
        set_trailing_zeros(instruction, common_zeros);
        break;
    }
    case OP_MUL: {
        bool overflowed = __builtin_mul_overflow(a, b, &bound);
        bound_without_wrapping(instruction, overflowed, bound, are_nonnegative);
        set_trailing_zeros(instruction, left->trailing_zeros + right->trailing_zeros);
        break;
    }
    case OP_SUB:
        if (are_nonnegative)
            instruction->flags |= FLAG_NO_SIGNED_WRAP;
        if (instruction->flags & FLAG_NO_UNSIGNED_WRAP)
            set_upper_bound(instruction, a);
        set_trailing_zeros(instruction, common_zeros);
        break;
    case OP_UDIV:
        if (right->opcode == OP_CONSTANT && b)
            set_upper_bound(instruction, a / b);
        break;
    case OP_UREM:
        if (right->opcode == OP_CONSTANT && b)
            set_upper_bound(instruction, a < b ? a : b - 1);
        break;
    case OP_AND:
        set_upper_bound(instruction, a & b);
        set_trailing_zeros(instruction, trailing_zeros(a & b));
        break;
    case OP_UMIN:
        set_upper_bound(instruction, a < b ? a : b);
        set_trailing_zeros(instruction, common_zeros);
        break;
    case OP_SMAX:
        derive_for_choice(instruction, left, right);
        if (is_nonnegative(left) || is_nonnegative(right))
            instruction->leading_zeros = (uint8_t)max_u32(instruction->leading_zeros, 1);
        break;
    case OP_OR:
    case OP_XOR:
    case OP_UMAX:
    case OP_SMIN:
        derive_for_choice(instruction, left, right);
        break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        derive_for_shift(instruction, left, right);
        break;
    case OP_PACK:
        set_upper_bound(instruction, a | b << type_width(left->type));
        set_trailing_zeros(instruction, trailing_zeros(a | b << type_width(left->type)));
        break;
    default:
        break;
    }
}

static void derive_for_unary(Instruction *instruction, const Instruction *operand) {
    uint64_t bits = possible_bits(operand);
    switch (instruction->opcode) {
    case OP_POPCOUNT:
    case OP_CLZ:
        set_upper_bound(instruction, type_width(operand->type));
        break;
    case OP_HIGH:
        bits >>= type_width(instruction->type);
        /* fallthrough */
    case OP_TRUNCATE:
    case OP_ZERO_EXTEND:
        set_upper_bound(instruction, bits & type_mask(instruction->type));
        set_trailing_zeros(instruction, trailing_zeros(bits));
        break;
    case OP_SIGN_EXTEND:
        set_trailing_zeros(instruction, operand->trailing_zeros);
        break;
    case OP_TO_GENERIC:
    case OP_FROM_GENERIC:
        /* Each space's window is aligned at least as well as any access needs. */
        set_trailing_zeros(instruction, min_u32(operand->trailing_zeros, LARGEST_ALIGNMENT_LOG2));
        break;
    default:
        break;
    }
}

static unsigned alignment_of_object(const Builder *builder, const Instruction *address) {
    if (address->opcode == OP_SLOT)
        return builder->body.slots.items[address->operands[0]].alignment;
    const Symbol *symbol = symbol_at(builder->program, address->operands[0]);
    return symbol->kind == SYMBOL_VARIABLE ? symbol->variable->alignment : 1;
}

void derive_known_bits(const Builder *builder, Instruction *instruction) {
    const Value *operands = instruction->operands;
    if (is_comparison(instruction))
        return;
    if (instruction->opcode == OP_OFFSET)
        instruction->trailing_zeros = (uint8_t)min_u32(built(builder, operands[0])->trailing_zeros,
                                                       built(builder, operands[1])->trailing_zeros);
    else if (instruction->opcode == OP_SLOT || instruction->opcode == OP_SYMBOL)
        set_trailing_zeros(
            instruction, alignment_log2_of(max_u32(alignment_of_object(builder, instruction), 1)));
    else if (instruction->opcode == OP_SELECT)
        derive_for_choice(instruction, built(builder, operands[1]), built(builder, operands[2]));
    else if (opcode_info[instruction->opcode].operand_count == 2)
        derive_for_binary(instruction, built(builder, operands[0]), built(builder, operands[1]));
    else if (opcode_info[instruction->opcode].operand_count == 1)
        derive_for_unary(instruction, built(builder, operands[0]));
}

/* A 64-bit counter that starts below 2^62 and takes small steps would need 2^52 of them, months on
 * end, to turn negative. */
static bool is_too_slow_to_wrap(const Instruction *start, const Instruction *step) {
    return start->type == TYPE_I64 && start->leading_zeros >= 2 && possible_bits(step) <= 1024;
}

/* By induction: what holds on entry, and is kept by each step, holds throughout. */
static void derive_for_counter(Body *body, Value counter, const Instruction *start,
                               const Instruction *next) {
    Instruction *parameter = &body->instructions.items[counter];
    if (!type_is_integer(parameter->type))
        return;
    Instruction derived = {.type = parameter->type};
    bool is_first = next->operands[0] == counter;
    if ((next->opcode == OP_ADD && (is_first || next->operands[1] == counter)) ||
        (next->opcode == OP_OFFSET && is_first)) {
        const Instruction *step = instruction_at(body, next->operands[is_first]);
        derived.trailing_zeros = (uint8_t)min_u32(start->trailing_zeros, step->trailing_zeros);
        derived.leading_zeros =
            (is_nonnegative(start) && is_nonnegative(step) && next->flags & FLAG_NO_SIGNED_WRAP) ||
            is_too_slow_to_wrap(start, step);
    } else if (is_first && (next->opcode == OP_LSHR || next->opcode == OP_ASHR)) {
        derived.leading_zeros = start->leading_zeros;
    } else {
        derive_for_choice(&derived, start, next);
    }
    if (derived.leading_zeros > parameter->leading_zeros ||
        derived.trailing_zeros > parameter->trailing_zeros)
        parameter->flags = FLAG_REFINED;
    parameter->leading_zeros = (uint8_t)max_u32(parameter->leading_zeros, derived.leading_zeros);
    parameter->trailing_zeros = (uint8_t)max_u32(parameter->trailing_zeros, derived.trailing_zeros);
}

void derive_loop_known_bits(Body *body) {
    for (LoopId id = 1; id < body->loops.count; id++) {
        const Loop *loop = loop_at(body, id);
        ValueList starts = edge_arguments(body, loop_entry_edge(body, loop));
        ValueList nexts = edge_arguments(body, loop_back_edge(body, loop));
        for (uint32_t i = 0; i < starts.count; i++)
            derive_for_counter(body, block_at(body, loop->header)->first + i,
                               instruction_at(body, starts.items[i]),
                               instruction_at(body, nexts.items[i]));
    }
}
