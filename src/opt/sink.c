/* Sinking: moves an instruction down to the block that its uses share, so that paths which do not
 * need it skip it, and its register is taken for less time. It stays within its own loop. */
#include "opt/motion.h"

enum { CLIMB_LIMIT = 64 }; /* steps up the dominator tree for one use */

static const BlockId NO_USE = UINT32_MAX;

static void note_uses(const Body *body, BlockId *shared, ValueList values, BlockId user) {
    for (uint32_t i = 0; i < values.count; i++) {
        BlockId *block = &shared[values.items[i]];
        if (*block == NO_USE)
            *block = user;
        for (unsigned step = 0; !dominates(body, *block, user); step++)
            *block = step < CLIMB_LIMIT ? block_at(body, *block)->dominator : 0;
    }
}

static bool can_sink(const Work *work, Value value) {
    const Instruction *instruction = instruction_at(work->body, value);
    /* Loads from memory are better started early, but a kernel's parameters cost nothing to read.
     */
    if (instruction->opcode == OP_LOAD)
        return instruction->access.space == SPACE_PARAMETER;
    return is_speculatable(work, instruction) && is_movable(work->body, value);
}

/* The latest block on the way to `shared` that is in the loop of `own` and in no inner one. */
static BlockId sunk_block(const Body *body, BlockId own, BlockId shared) {
    LoopId loop = block_at(body, own)->loop;
    if (shared == NO_USE || shared <= own || !loop_contains(loop_at(body, loop), shared))
        return own;
    while (block_at(body, shared)->loop != loop)
        shared = loop_at(body, block_at(body, shared)->loop)->preheader;
    return shared;
}

bool sink_instructions(Work *work) {
    const Body *body = work->body;
    if (body->blocks.count == 1)
        return false;
    BlockId *blocks = ALLOCATE_RAW(work->scratch, BlockId, body->instructions.count);
    memset(blocks, 0xFF, body->instructions.count * sizeof(BlockId));
    bool has_work = false;
    for (BlockId id = body->blocks.count; id-- > 0;) {
        const Block *block = block_at(body, id);
        for (uint32_t i = 0; i < block->edge_count; i++)
            note_uses(body, blocks, edge_arguments(body, successor_edge(body, id, i)), id);
        for (Value value = block->end; value-- > block->first;) {
            if (!work->uses[value] || is_floating(instruction_at(body, value)))
                continue;
            blocks[value] = can_sink(work, value) ? sunk_block(body, id, blocks[value]) : id;
            has_work |= blocks[value] != id;
            note_uses(body, blocks, operands_of(body, instruction_at(body, value)), blocks[value]);
        }
    }
    if (has_work)
        move_instructions(work, blocks);
    return has_work;
}
