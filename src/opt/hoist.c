/* Invariant motion: moves to a loop's preheader what gives the same value in every iteration. */
#include "opt/alias.h"
#include "opt/loops.h"
#include "opt/motion.h"

enum { CHEAP = 2 }; /* what may run once although the loop might never have run it */

typedef struct Hoister {
    Work *work;
    const LoopSummary *summaries;
    BlockId *blocks; /* where each value is, or will be */
    Aliases aliases;
    uint32_t next_touch;
} Hoister;

static bool operands_are_outside(const Hoister *hoister, const Instruction *instruction,
                                 const Loop *loop) {
    ValueList operands = operands_of(hoister->work->body, instruction);
    for (uint32_t i = 0; i < operands.count; i++)
        if (loop_contains(loop, hoister->blocks[operands.items[i]]))
            return false;
    return true;
}

/* A load may fault, so it must have been going to run: in every iteration, and with nothing in the
 * loop that could end the thread first. */
static bool can_hoist_load(const Hoister *hoister, const Touch *load, LoopId id, BlockId block) {
    const Body *body = hoister->work->body;
    const Loop *loop = loop_at(body, id);
    const uint32_t *first_write = hoister->aliases.writes.first;
    return runs_in_every_iteration(body, &hoister->summaries[id], block) &&
           !(hoister->summaries[id].effects & EFFECT_VOLATILE) &&
           !may_be_written(&hoister->aliases, first_write[loop->header],
                           first_write[loop->latch + 1], &load->region);
}

static const Touch *touch_of(Hoister *hoister, Value load) {
    const Touch *touches = hoister->aliases.all.touches.items;
    while (touches[hoister->next_touch].value != load)
        hoister->next_touch++;
    return &touches[hoister->next_touch];
}

/* The block that an instruction can be hoisted to, out of as many loops as possible. */
static BlockId hoisted_block(Hoister *hoister, Value value, BlockId block) {
    const Program *program = hoister->work->program;
    const Body *body = hoister->work->body;
    const Instruction *instruction = instruction_at(body, value);
    bool is_harmless = is_speculatable(hoister->work, instruction) && is_movable(body, value);
    bool is_load =
        !is_harmless && instruction->opcode == OP_LOAD && access_is_plain(instruction->access);
    /* The generic address of an object is cheaper to make again than to keep. */
    bool names_object = instruction->opcode == OP_TO_GENERIC &&
                        is_floating(instruction_at(body, instruction->operands[0]));
    if ((!is_harmless && !is_load) || names_object)
        return block;
    for (LoopId id = block_at(body, block)->loop; id; id = block_at(body, block)->loop) {
        const Loop *loop = loop_at(body, id);
        if (!operands_are_outside(hoister, instruction, loop))
            break;
        if (is_load ? !can_hoist_load(hoister, touch_of(hoister, value), id, block)
                    : instruction_cost(program, instruction) > CHEAP &&
                          !dominates(body, block, loop->latch))
            break;
        block = loop->preheader;
    }
    return block;
}

bool hoist_invariants(Work *work) {
    const Body *body = work->body;
    if (body->loops.count == 1)
        return false;
    BlockId *blocks = find_value_blocks(work->scratch, body);
    Hoister hoister = {.work = work,
                       .summaries = summarize_loops(work, blocks),
                       .blocks = blocks,
                       .aliases = find_aliases(work)};
    bool has_work = false;
    for (BlockId id = 1; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        for (Value value = block->first; value < block->end - 1 && block->loop; value++) {
            if (!work->uses[value] || is_floating(instruction_at(body, value)))
                continue;
            hoister.blocks[value] = hoisted_block(&hoister, value, id);
            has_work |= hoister.blocks[value] != id;
        }
    }
    if (has_work)
        move_instructions(work, hoister.blocks);
    return has_work;
}
