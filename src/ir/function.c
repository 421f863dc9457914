#include "ir/function.h"

BlockId *find_value_blocks(Arena *arena, const Body *body) {
    BlockId *blocks = ALLOCATE(arena, BlockId, body->instructions.count);
    for (BlockId id = 1; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        for (Value value = block->first; value < block->end; value++)
            blocks[value] = is_floating(instruction_at(body, value)) ? 0 : id;
    }
    return blocks;
}
