/* Loop rotation: `while (test) body` becomes `if (test) do body while (test)`. The body then runs
 * in every iteration, which lets its loads be hoisted, and an iteration takes one branch. */
#include "opt/loops.h"

enum { HEADER_COST_LIMIT = 16 };

static bool can_rotate(const Work *work, const Loop *loop) {
    const Body *body = work->body;
    if (exit_side(body, loop, loop->header) < 0 ||
        terminator_of(body, loop->latch)->opcode != OP_JUMP)
        return false;
    const Block *header = block_at(body, loop->header);
    uint32_t cost = 0;
    for (Value value = header->first; value < header->end - 1; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value])
            continue;
        if (instruction_effects(work->program, body, instruction) & ~(unsigned)EFFECT_READS)
            return false;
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
