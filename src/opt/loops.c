#include "opt/loops.h"

static bool is_in_slot(const Body *body, const Instruction *address) {
    for (unsigned depth = 0; depth < 8; depth++) {
        if (address->opcode == OP_PARAMETER && is_loop_header(body, address->operands[1])) {
            const Loop *loop = loop_at(body, block_at(body, address->operands[1])->loop);
            address = instruction_at(
                body,
                edge_arguments(body, loop_entry_edge(body, loop)).items[address->operands[0]]);
        } else if (address->opcode == OP_OFFSET) {
            address = instruction_at(body, address->operands[0]);
        }
    }
    return address->opcode == OP_SLOT;
}

/* Whether a value of a loop is a counter, or cheap arithmetic on counters and on what the loop does
 * not change. Copies of it fold into constants and offsets. */
static bool is_index(const Body *body, const BlockId *blocks, const bool *indexes, Value value) {
    const Loop *loop = loop_at(body, block_at(body, blocks[value])->loop);
    const Instruction *instruction = instruction_at(body, value);
    if (instruction->opcode == OP_PARAMETER)
        return counter_step(body, blocks, loop, value);
    if (!is_arithmetic(instruction) || !type_is_integer(instruction->type) ||
        opcode_info[instruction->opcode].cost > 1)
        return false;
    ValueList operands = operands_of(body, instruction);
    for (uint32_t i = 0; i < operands.count; i++)
        if (!indexes[operands.items[i]] && loop_contains(loop, blocks[operands.items[i]]))
            return false;
    return true;
}

static void summarize_block(const Work *work, const BlockId *blocks, bool *indexes,
                            const Block *block, LoopSummary *summary) {
    const Body *body = work->body;
    uint32_t index_cost = 0;
    for (Value value = block->first; value < block->end; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value] || is_floating(instruction))
            continue;
        indexes[value] = is_index(body, blocks, indexes, value);
        bool will_be_fused = instruction->opcode == OP_FMUL && instruction->flags & FLAG_CONTRACT;
        uint32_t cost = instruction_cost(work->program, instruction);
        *(indexes[value] || will_be_fused ? &index_cost : &summary->cost) += cost;
        summary->has_call |= instruction->opcode == OP_CALL;
        if (!is_terminator(instruction))
            summary->effects |= instruction_effects(work->program, body, instruction);
        if (instruction->opcode == OP_OFFSET && body->slots.count)
            summary->indexes_slot |= is_in_slot(body, instruction);
    }
    summary->cost += (index_cost + 3) / 4;
}

static void note_exits(const Body *body, BlockId id, LoopSummary *summaries) {
    const Block *block = block_at(body, id);
    for (uint32_t i = 0; i < block->edge_count; i++) {
        BlockId target = successor_edge(body, id, i)->target;
        for (LoopId loop = block->loop; !loop_contains(loop_at(body, loop), target);
             loop = loop_at(body, loop)->parent) {
            LoopSummary *summary = &summaries[loop];
            summary->exit_count++;
            while (!dominates(body, summary->last_certain, id))
                summary->last_certain = block_at(body, summary->last_certain)->dominator;
        }
    }
}

LoopSummary *summarize_loops(const Work *work, const BlockId *blocks) {
    const Body *body = work->body;
    bool *indexes = ALLOCATE(work->scratch, bool, body->instructions.count);
    LoopSummary *summaries = ALLOCATE(work->scratch, LoopSummary, body->loops.count);
    for (LoopId loop = 1; loop < body->loops.count; loop++)
        summaries[loop].last_certain = loop_at(body, loop)->latch;
    for (BlockId id = 1; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        if (block->loop) {
            summarize_block(work, blocks, indexes, block, &summaries[block->loop]);
            note_exits(body, id, summaries);
        }
    }
    for (LoopId loop = body->loops.count - 1; loop > 0; loop--) {
        const LoopSummary *inner = &summaries[loop];
        LoopSummary *outer = &summaries[loop_at(body, loop)->parent];
        outer->cost += inner->cost;
        outer->effects |= inner->effects;
        outer->indexes_slot |= inner->indexes_slot;
        outer->has_call |= inner->has_call;
    }
    return summaries;
}

Value counter_step(const Body *body, const BlockId *blocks, const Loop *loop, Value value) {
    if (instruction_at(body, value)->opcode != OP_PARAMETER || blocks[value] != loop->header)
        return 0;
    const Instruction *next = instruction_at(body, next_value(body, loop, value));
    bool is_first = next->operands[0] == value;
    if (!(next->opcode == OP_ADD && (is_first || next->operands[1] == value)) &&
        !(next->opcode == OP_OFFSET && is_first))
        return 0;
    Value step = next->operands[is_first];
    return loop_contains(loop, blocks[step]) ? 0 : step;
}

static bool find_counter(const Body *body, const BlockId *blocks, const Loop *loop,
                         Counted *counted) {
    const Instruction *tested = instruction_at(body, counted->tested);
    Value candidates[3] = {counted->tested};
    if (tested->opcode == OP_ADD || tested->opcode == OP_OFFSET)
        memcpy(&candidates[1], tested->operands, 2 * sizeof(Value));
    for (unsigned i = 0; i < 3; i++) {
        counted->counter = candidates[i];
        counted->step = counter_step(body, blocks, loop, counted->counter);
        if (counted->step &&
            (i == 0 || next_value(body, loop, counted->counter) == counted->tested))
            return true;
    }
    return false;
}

bool match_counted_loop(const Body *body, const BlockId *blocks, const Loop *loop,
                        Counted *counted) {
    int side = exit_side(body, loop, loop->latch);
    const Instruction *test = instruction_at(body, terminator_of(body, loop->latch)->operands[0]);
    if (side < 0 || test->opcode != OP_COMPARE)
        return false;
    bool is_swapped = loop_contains(loop, blocks[test->operands[1]]);
    unsigned condition = side ? test->detail : negated_condition(test);
    counted->condition = is_swapped ? condition_swapped(condition) : condition;
    counted->tested = test->operands[is_swapped];
    counted->bound = test->operands[!is_swapped];
    if (loop_contains(loop, blocks[counted->bound]) || !find_counter(body, blocks, loop, counted))
        return false;
    const Instruction *step = instruction_at(body, counted->step);
    bool is_fixed = step->opcode == OP_CONSTANT;
    unsigned toward = is_fixed && constant_signed(step) < 0 ? IF_GREATER : IF_LESS;
    if (counted->condition == IF_NOT_EQUAL)
        counted->condition = toward | IF_SIGNED;
    return step->type >= TYPE_I32 && (counted->condition & IF_NOT_EQUAL) == toward &&
           (!is_fixed || (uint64_t)constant_signed(step) + (1 << 16) <= 1 << 17);
}

static void forget_labels(Copier *copier, const Loop *loop) {
    memset(copier->labels + loop->header, 0, (loop->latch - loop->header + 1) * sizeof(Label));
}

bool copy_iteration(Copier *copier, const Loop *loop, const Value *arguments) {
    forget_labels(copier, loop);
    copier_bind_parameters(copier, loop->header, arguments);
    copy_block_instructions(copier, loop->header);
    if (loop->header == loop->latch)
        return true;
    copy_terminator(copier, loop->header);
    copy_blocks(copier, loop->header + 1, loop->latch);
    if (!copy_block_entry(copier, loop->latch))
        return false;
    copy_block_instructions(copier, loop->latch);
    return true;
}

void copy_remaining_loop(Copier *copier, const Loop *loop, Label label) {
    forget_labels(copier, loop);
    copier->labels[loop->header] = label;
    copy_blocks(copier, loop->header, loop->latch + 1);
    builder_set_unroll(copier->builder, label, UNROLL_NEVER);
}
