/* Removes a loop that counts and does nothing else, such as one over destructors that are empty.
 * Its latch always leaves, after which the one iteration is dead code. */
#include "opt/loops.h"

/* Notes that the loops which a value must leave to reach `user` are needed. */
static void note_uses(const Body *body, const BlockId *blocks, ValueList values, BlockId user,
                      bool *is_dead) {
    for (uint32_t i = 0; i < values.count; i++) {
        LoopId loop = block_at(body, blocks[values.items[i]])->loop;
        if (!loop_contains(loop_at(body, loop), user))
            is_dead[loop] = false;
    }
}

static void keep_loops_with_results(const Work *work, const BlockId *blocks, bool *is_dead) {
    const Body *body = work->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value])
            continue;
        note_uses(body, blocks, operands_of(body, instruction), blocks[value], is_dead);
        if (instruction->opcode != OP_PARAMETER)
            continue;
        for (uint32_t edge = block_at(body, blocks[value])->incoming; edge;
             edge = edge_at(body, edge)->next) {
            Value argument = incoming_argument(body, edge, instruction);
            note_uses(body, blocks, (ValueList){&argument, 1}, blocks[value], is_dead);
        }
    }
}

static bool find_dead_loops(const Work *work, bool *is_dead) {
    const Body *body = work->body;
    const BlockId *blocks = find_value_blocks(work->scratch, body);
    const LoopSummary *summaries = summarize_loops(work, blocks);
    for (LoopId id = 1; id < body->loops.count; id++) {
        const Loop *loop = loop_at(body, id);
        Counted counted;
        is_dead[id] = !loop->has_inner_loop && !(summaries[id].effects & EFFECTS_KEPT) &&
                      summaries[id].exit_count == 1 &&
                      match_counted_loop(body, blocks, loop, &counted);
    }
    if (memchr(is_dead, true, body->loops.count))
        keep_loops_with_results(work, blocks, is_dead);
    return memchr(is_dead, true, body->loops.count);
}

bool remove_dead_loops(Work *work) {
    const Body *body = work->body;
    bool *is_dead = ALLOCATE(work->scratch, bool, body->loops.count);
    if (body->loops.count == 1 || !find_dead_loops(work, is_dead))
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        const Loop *loop = loop_at(body, block_at(body, id)->loop);
        if (is_dead[block_at(body, id)->loop] && id == loop->latch) {
            const Edge *exit = successor_edge(body, id, (uint32_t)exit_side(body, loop, id));
            build_jump(work->builder, copy_edge(&copier, exit));
        } else {
            copy_terminator(&copier, id);
        }
    }
    finish_copy(work, &copier);
    return true;
}
