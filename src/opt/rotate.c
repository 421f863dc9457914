/* Loop rotation: `while (test) body` becomes `if (test) do body while (test)`. The body then runs
 * in every iteration, which lets its loads be hoisted, and an iteration takes one branch. */
#include "opt/loops.h"

enum { HEADER_COST_LIMIT = 16 };

/* Whether an instruction of a header uses a value that the header makes anew in each iteration. */
static bool varies(const Body *body, const Block *header, const bool *varying, Value value) {
    const Instruction *instruction = instruction_at(body, value);
    if (!is_arithmetic(instruction))
        return !is_floating(instruction);
    ValueList operands = operands_of(body, instruction);
    for (uint32_t i = 0; i < operands.count; i++)
        if (operands.items[i] - header->first < value - header->first &&
            varying[operands.items[i] - header->first])
            return true;
    return false;
}

/* What does not vary is not copied, since the first test leaves it at hand. */
static bool can_rotate(const Work *work, const Loop *loop) {
    const Body *body = work->body;
    if (exit_side(body, loop, loop->header) < 0 ||
        terminator_of(body, loop->latch)->opcode != OP_JUMP)
        return false;
    const Block *header = block_at(body, loop->header);
    bool *varying = ALLOCATE(work->scratch, bool, header->end - header->first);
    uint32_t cost = 0;
    for (Value value = header->first; value < header->end - 1; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value] || !varies(body, header, varying, value))
            continue;
        if (instruction_effects(work->program, body, instruction) & ~(unsigned)EFFECT_READS)
            return false;
        varying[value - header->first] = true;
        cost += instruction_cost(work->program, instruction);
    }
    return cost <= HEADER_COST_LIMIT;
}

/* The block after a rotated header is the new header. It always follows the old one directly. */
static bool enter_new_header(Copier *copier, BlockId id) {
    Builder *builder = copier->builder;
    Label label = copier_label(copier, id);
    if (!builder_enter_loop(builder, label))
        return false;
    builder_set_unroll(builder, label, block_at(copier->from, id - 1)->unroll);
    copier_bind_parameters(copier, id, builder->parameters.items);
    return true;
}

bool rotate_loops(Work *work) {
    const Body *body = work->body;
    uint32_t *regions = ALLOCATE(work->scratch, uint32_t, body->blocks.count);
    bool has_work = false;
    for (LoopId id = 1; id < body->loops.count; id++) {
        if (can_rotate(work, loop_at(body, id))) {
            regions[loop_at(body, id)->header] = id;
            has_work = true;
        }
    }
    if (!has_work)
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    copier_keep_in_memory(&copier, regions);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (regions[id] || !(id && regions[id - 1] ? enter_new_header(&copier, id)
                                                   : copy_block_entry(&copier, id)))
            continue;
        copy_block_instructions(&copier, id);
        BlockId last = id;
        const Edge *edge = successor_edge(body, id, 0);
        if (terminator_of(body, id)->opcode == OP_JUMP && regions[edge->target]) {
            last = edge->target;
            copier_bind_parameters(&copier, last, copy_edge(&copier, edge).arguments.items);
            copy_block_instructions(&copier, last);
        }
        copy_terminator(&copier, last);
    }
    finish_copy(work, &copier);
    return true;
}
