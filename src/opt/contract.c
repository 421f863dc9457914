/* Fuses a product into the sums that use it, where both allow that. A product that has other uses
 * stays, and is fused all the same: the sum costs no more, and need not wait for it. */
#include "opt/passes.h"

static bool is_fusable(const Body *body, const Instruction *sum, Value operand) {
    const Instruction *product = instruction_at(body, operand);
    return product->opcode == OP_FMUL && product->flags & FLAG_CONTRACT &&
           !((product->flags ^ sum->flags) & FLAG_FLUSH);
}

/* The operand of a sum to fuse, or a negative number. Of two, the one with fewer uses. */
static int side_to_fuse(const Work *work, const Instruction *sum) {
    if ((sum->opcode != OP_FADD && sum->opcode != OP_FSUB) || !(sum->flags & FLAG_CONTRACT))
        return -1;
    bool left = is_fusable(work->body, sum, sum->operands[0]);
    if (!is_fusable(work->body, sum, sum->operands[1]))
        return left ? 0 : -1;
    return !left || work->uses[sum->operands[1]] < work->uses[sum->operands[0]];
}

static bool can_fuse(const Work *work, const Instruction *sum) {
    return side_to_fuse(work, sum) >= 0;
}

static bool fuse(Copier *copier, Value value) {
    const Instruction *sum = instruction_at(copier->from, value);
    int side = side_to_fuse(copier->context, sum);
    if (side < 0)
        return false;
    Instruction fused = copy_operands(copier, sum->operands[side]);
    fused.opcode = OP_FMA;
    fused.flags &= sum->flags;
    fused.operands[2] = copy_value(copier, sum->operands[!side]);
    fused.place = sum->place;
    if (sum->opcode == OP_FSUB) {
        Value *negated = &fused.operands[side ? 1 : 2];
        *negated = build_unary(copier->builder, OP_FNEG, sum->type, *negated);
    }
    copier->map[value] = build(copier->builder, fused);
    return true;
}

bool contract_multiply_adds(Work *work) {
    return body_has(work, can_fuse) && rewrite_body(work, fuse, work);
}
