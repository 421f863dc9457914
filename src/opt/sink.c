/* Sinking: moves an instruction down to the block that its uses share, so that paths which do not
 * need it skip it, and its register is taken for less time. It stays within its own loop.
 *
 * One whose operands take more registers than its result goes down only as far as some path skips
 * it, and goes up to them if that frees theirs. */
#include "opt/motion.h"

enum {
    CLIMB_LIMIT = 64, /* steps up the dominator tree for one use */
    PRESSURE_DEPTH = 3,
};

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

/* Constants and a kernel's arguments take no register until they are used. */
static bool is_free(const Work *work, const Instruction *instruction) {
    return is_floating(instruction) || (instruction->opcode == OP_PARAMETER &&
                                        !instruction->operands[1] && work->function->is_kernel);
}

/* How many more registers are alive on the way if it moves down, with the operands that gain by
 * following it. */
static int added_pressure(const Work *work, Value value, unsigned depth) {
    const Instruction *instruction = instruction_at(work->body, value);
    ValueList operands = operands_of(work->body, instruction);
    int registers = -(int)register_count(instruction->type);
    for (uint32_t i = 0; i < operands.count && instruction->opcode != OP_LOAD; i++) {
        const Instruction *operand = instruction_at(work->body, operands.items[i]);
        if (is_free(work, operand))
            continue;
        registers += (int)max_u32(register_count(operand->type), 1);
        int further = depth < PRESSURE_DEPTH && can_sink(work, operands.items[i])
                          ? added_pressure(work, operands.items[i], depth + 1)
                          : 0;
        registers += further < 0 ? further : 0;
    }
    return registers;
}

/* The latest block between two that only one side of a branch leads to, else the first. */
static BlockId last_skipped_block(const Body *body, BlockId first, BlockId last) {
    LoopId loop = block_at(body, first)->loop;
    for (unsigned step = 0; last > first && step < CLIMB_LIMIT; step++) {
        const Block *block = block_at(body, last);
        const Block *above = block_at(body, block->dominator);
        if (block->predecessor_count == 1 && block->loop == loop && above->loop == loop)
            return last;
        last = block->dominator;
    }
    return last > first ? last : first;
}

/* Whether it is the only use of operands that cannot sink, and take as many registers as it does.
 */
static bool ends_lives(const Work *work, Value value) {
    const Instruction *instruction = instruction_at(work->body, value);
    ValueList operands = operands_of(work->body, instruction);
    uint32_t freed = 0;
    for (uint32_t i = 0; i < operands.count; i++) {
        Value operand = operands.items[i];
        const Instruction *source = instruction_at(work->body, operand);
        bool is_kept = instruction_effects(work->program, work->body, source) & EFFECTS_KEPT;
        if (!is_free(work, source) && work->uses[operand] == 1U + is_kept &&
            !can_sink(work, operand))
            freed += register_count(source->type);
    }
    return instruction->type != TYPE_I1 && freed >= register_count(instruction->type);
}

/* The block of its latest operand, if that is in its own loop; else its own. */
static BlockId earliest_block(const Body *body, const BlockId *homes, Value value) {
    ValueList operands = operands_of(body, instruction_at(body, value));
    BlockId earliest = 0;
    for (uint32_t i = 0; i < operands.count; i++)
        if (!is_floating(instruction_at(body, operands.items[i])))
            earliest = max_u32(earliest, homes[operands.items[i]]);
    bool is_in_loop = block_at(body, earliest)->loop == block_at(body, homes[value])->loop;
    return is_in_loop ? earliest : homes[value];
}

static BlockId destination_of(const Work *work, const BlockId *homes, Value value, BlockId shared) {
    if (!can_sink(work, value))
        return homes[value];
    BlockId last = sunk_block(work->body, homes[value], shared);
    bool is_last_use = ends_lives(work, value);
    BlockId first = is_last_use ? earliest_block(work->body, homes, value) : homes[value];
    /* Operands with other uses may well be alive anyway. */
    if (first == last || added_pressure(work, value, 0) <= !is_last_use)
        return last;
    return last_skipped_block(work->body, first, last);
}

bool sink_instructions(Work *work) {
    const Body *body = work->body;
    if (body->blocks.count == 1)
        return false;
    BlockId *blocks = ALLOCATE_RAW(work->scratch, BlockId, body->instructions.count);
    memset(blocks, 0xFF, body->instructions.count * sizeof(BlockId));
    const BlockId *homes = find_value_blocks(work->scratch, body);
    bool has_work = false;
    for (BlockId id = body->blocks.count; id-- > 0;) {
        const Block *block = block_at(body, id);
        for (uint32_t i = 0; i < block->edge_count; i++)
            note_uses(body, blocks, edge_arguments(body, successor_edge(body, id, i)), id);
        for (Value value = block->end; value-- > block->first;) {
            if (!work->uses[value] || is_floating(instruction_at(body, value)))
                continue;
            blocks[value] = destination_of(work, homes, value, blocks[value]);
            has_work |= blocks[value] != id;
            note_uses(body, blocks, operands_of(body, instruction_at(body, value)), blocks[value]);
        }
    }
    if (has_work)
        move_instructions(work, blocks);
    return has_work;
}
