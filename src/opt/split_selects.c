/* Turns an access through `select(c, p, q)` into a branch around an access through each, where one
 * of them is a stack slot. C++ makes these wherever a reference is chosen, as std::max does, and
 * the slot could otherwise never be promoted. */
#include "opt/passes.h"

enum { DEPTH_LIMIT = 3 };

static bool selects_slot(const Body *body, Value address, unsigned depth) {
    const Instruction *choice = instruction_at(body, address);
    if (choice->opcode != OP_SELECT || depth == 0)
        return false;
    for (unsigned side = 1; side <= 2; side++) {
        const Instruction *chosen = instruction_at(body, choice->operands[side]);
        if (chosen->opcode == OP_OFFSET &&
            instruction_at(body, chosen->operands[1])->opcode == OP_CONSTANT)
            chosen = instruction_at(body, chosen->operands[0]);
        if (chosen->opcode == OP_SLOT || selects_slot(body, choice->operands[side], depth - 1))
            return true;
    }
    return false;
}

/* The operand to split on, or a negative number. */
static int selected_operand(const Body *body, const Instruction *instruction, unsigned depth) {
    bool is_copy = instruction->opcode == OP_MEMCPY;
    if ((instruction->opcode != OP_LOAD && instruction->opcode != OP_STORE && !is_copy) ||
        !access_is_plain(instruction->access))
        return -1;
    if (selects_slot(body, instruction->operands[0], depth))
        return 0;
    return is_copy && selects_slot(body, instruction->operands[1], depth) ? 1 : -1;
}

static Value build_split(Builder *builder, Instruction access, unsigned depth) {
    int index = selected_operand(&builder->body, &access, depth);
    if (index < 0)
        return build(builder, access);
    Instruction choice = *built(builder, access.operands[index]);
    Label sides[2] = {builder_label(builder), builder_label(builder)};
    Label done = builder_label(builder);
    build_branch(builder, choice.operands[0], destination(sides[0], NULL, 0),
                 destination(sides[1], NULL, 0));
    for (unsigned side = 0; side < 2; side++) {
        if (!builder_enter(builder, sides[side]))
            continue;
        access.operands[index] = choice.operands[1 + side];
        Value result = build_split(builder, access, depth - 1);
        build_jump(builder, destination(done, &result, access.type != TYPE_VOID));
    }
    builder_enter(builder, done);
    return access.type != TYPE_VOID ? builder_parameter(builder, 0) : 0;
}

static bool has_selected_address(const Work *work, const Instruction *instruction) {
    return selected_operand(work->body, instruction, DEPTH_LIMIT) >= 0;
}

static bool split_access(Copier *copier, Value value) {
    if (!has_selected_address(copier->context, instruction_at(copier->from, value)))
        return false;
    copier->map[value] = build_split(copier->builder, copy_operands(copier, value), DEPTH_LIMIT);
    return true;
}

bool split_selected_addresses(Work *work) {
    return work->body->slots.count && body_has(work, has_selected_address) &&
           rewrite_body(work, split_access, work);
}
