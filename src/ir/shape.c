/* Finds a finished body's loops, gives each a single latch, lays the blocks out loop by loop, and
 * numbers the dominator tree. On entry only back edges go backward, and each header has its
 * preheader. */
#include "ir/builder_state.h"

/* Editing the graph -------------------------------------------------------------------------- */

BlockId append_block(Builder *builder, ValueList model) {
    Body *body = &builder->body;
    builder->block = body->blocks.count;
    ARRAY_PUSH(builder->program->arena, &body->blocks,
               (Block){.first = body->instructions.count,
                       .parameter_count = model.count,
                       .first_edge = body->edges.count});
    for (uint32_t i = 0; i < model.count; i++)
        append_instruction(builder, &(Instruction){.opcode = OP_PARAMETER,
                                                   .type = type_of(builder, model.items[i]),
                                                   .operands = {i}});
    return builder->block;
}

void end_appended_block(Builder *builder, Instruction terminator) {
    Block *block = &ARRAY_LAST(&builder->body.blocks);
    block->end = append_instruction(builder, &terminator) + 1;
    block->edge_count = builder->body.edges.count - block->first_edge;
}

BlockId funnel_edges(Builder *builder, const uint32_t *edges, uint32_t count) {
    Arena *arena = builder->program->arena;
    Body *body = &builder->body;
    Edge model = *edge_at(body, edges[0]);
    builder->place = terminator_of(body, model.source)->place;
    BlockId funnel = append_block(builder, edge_arguments(body, &model));
    ARRAY_PUSH(arena, &body->edges,
               (Edge){.source = funnel, .target = model.target, .arguments = body->pool.count});
    for (uint32_t i = 0; i < block_at(body, funnel)->parameter_count; i++)
        ARRAY_PUSH(arena, &body->pool, block_at(body, funnel)->first + i);
    end_appended_block(builder, (Instruction){.opcode = OP_JUMP});
    for (uint32_t i = 0; i < count; i++)
        body->edges.items[edges[i]].target = funnel;
    return funnel;
}

void link_incoming_edges(Body *body) {
    Block *blocks = body->blocks.items;
    for (BlockId block = 0; block < body->blocks.count; block++)
        blocks[block].incoming = blocks[block].predecessor_count = 0;
    for (BlockId block = 0; block < body->blocks.count; block++) {
        for (uint32_t i = 0; i < blocks[block].edge_count; i++) {
            uint32_t id = blocks[block].first_edge + i;
            Edge *edge = &body->edges.items[id];
            edge->next = blocks[edge->target].incoming;
            blocks[edge->target].incoming = id;
            blocks[edge->target].predecessor_count++;
        }
    }
}

void renumber_blocks(Builder *builder, const BlockId *positions) {
    Body *body = &builder->body;
    const Block *old =
        arena_copy(builder->program->scratch, body->blocks.items, body->blocks.count * sizeof *old);
    for (BlockId block = 0; block < body->blocks.count; block++)
        body->blocks.items[positions[block]] = old[block];
    for (uint32_t id = 1; id < body->edges.count; id++) {
        Edge *edge = &body->edges.items[id];
        edge->source = positions[edge->source];
        edge->target = positions[edge->target];
    }
}

/* Loops -------------------------------------------------------------------------------------- */

/* A loop while blocks are still being sorted; the array is indexed by header. */
typedef struct Nest {
    BlockId parent;    /* the header of the loop around it, or zero */
    BlockId outermost; /* a shortcut toward the outermost loop found so far, or zero */
    uint32_t size;     /* in blocks, with those of inner loops */
    uint32_t cursor;   /* the next free position in its range */
} Nest;

static BlockId outermost_found(Nest *nests, BlockId header) {
    BlockId root = header;
    while (nests[root].outermost)
        root = nests[root].outermost;
    while (header != root) {
        BlockId next = nests[header].outermost;
        nests[header].outermost = root;
        header = next;
    }
    return root;
}

/* Walks back from the blocks in `work` to the header, over inner loops in one step. Until the loops
 * are numbered, a block's `loop` field names its header. */
static void collect_loop(Builder *builder, Nest *nests, BlockId header, IdArray *work) {
    Body *body = &builder->body;
    Block *blocks = body->blocks.items;
    blocks[header].loop = header;
    nests[header].size = 1;
    while (work->count) {
        BlockId block = ARRAY_POP(work);
        if (blocks[block].loop) {
            block = outermost_found(nests, blocks[block].loop);
            if (block == header)
                continue;
            nests[block].parent = nests[block].outermost = header;
            nests[header].size += nests[block].size;
        } else {
            blocks[block].loop = header;
            nests[header].size++;
        }
        for (uint32_t edge = blocks[block].incoming; edge; edge = edge_at(body, edge)->next)
            if (edge_at(body, edge)->source < block)
                ARRAY_PUSH(builder->program->scratch, work, edge_at(body, edge)->source);
    }
}

/* Inner loops come first, since their headers come later. Returns whether there is any loop. */
static bool find_loops(Builder *builder, Nest *nests) {
    Arena *scratch = builder->program->scratch;
    Body *body = &builder->body;
    IdArray work = {0};
    IdArray back_edges = {0};
    bool found = false;
    for (BlockId header = body->blocks.count - 1; header > 0; header--) {
        back_edges.count = 0;
        for (uint32_t edge = block_at(body, header)->incoming;
             edge && edge_at(body, edge)->source >= header; edge = edge_at(body, edge)->next) {
            ARRAY_PUSH(scratch, &back_edges, edge);
            ARRAY_PUSH(scratch, &work, edge_at(body, edge)->source);
        }
        if (!back_edges.count)
            continue;
        found = true;
        collect_loop(builder, nests, header, &work);
        BlockId latch = edge_at(body, back_edges.items[0])->source;
        if (back_edges.count > 1 || block_at(body, latch)->loop != header ||
            terminator_of(body, latch)->opcode == OP_SWITCH) {
            latch = funnel_edges(builder, back_edges.items, back_edges.count);
            body->blocks.items[latch].loop = header;
            nests[header].size++;
        }
    }
    return found;
}

/* Keeps the order of the blocks within each loop, and closes each loop's ranks behind its header.
 * `original_count` blocks have a Nest; the rest are new latches. */
static void lay_out_loops(Builder *builder, Nest *nests, uint32_t original_count) {
    Body *body = &builder->body;
    Arena *scratch = builder->program->scratch;
    BlockId *positions = ALLOCATE_RAW(scratch, BlockId, body->blocks.count);
    uint32_t *sizes = ALLOCATE(scratch, uint32_t, body->blocks.count);
    for (BlockId block = 0; block < body->blocks.count; block++) {
        Nest *nest = &nests[block_at(body, block)->loop];
        bool is_header = block < original_count && nests[block].size;
        if (is_header) {
            nest->cursor = nests[nest->parent].cursor;
            nests[nest->parent].cursor += nest->size;
            sizes[nest->cursor] = nest->size;
        }
        positions[block] = nest->cursor++;
    }
    renumber_blocks(builder, positions);
    link_incoming_edges(body);

    LoopId current = 0;
    for (BlockId block = 1; block < body->blocks.count; block++) {
        while (current && block > loop_at(body, current)->latch)
            current = loop_at(body, current)->parent;
        if (sizes[block]) {
            const Edge *back_edge = edge_at(body, block_at(body, block)->incoming);
            Loop loop = {.preheader = edge_at(body, back_edge->next)->source,
                         .header = block,
                         .latch = block + sizes[block] - 1,
                         .parent = current,
                         .depth = loop_at(body, current)->depth + 1};
            body->loops.items[current].has_inner_loop = true;
            current = body->loops.count;
            ARRAY_PUSH(builder->program->arena, &body->loops, loop);
        }
        body->blocks.items[block].loop = current;
    }
}

/* Dominators --------------------------------------------------------------------------------- */

static void find_dominators(Body *body) {
    Block *blocks = body->blocks.items;
    for (BlockId block = 1; block < body->blocks.count; block++) {
        const Edge *edge = edge_at(body, blocks[block].incoming);
        if (edge->source >= block)
            edge = edge_at(body, edge->next);
        blocks[block].dominator = dominator_of_sources(body, edge);
    }
}

static void number_dominator_tree(Arena *scratch, Body *body) {
    Block *blocks = body->blocks.items;
    for (BlockId block = 0; block < body->blocks.count; block++)
        blocks[block].tree_size = 1;
    for (BlockId block = body->blocks.count - 1; block > 0; block--)
        blocks[blocks[block].dominator].tree_size += blocks[block].tree_size;
    uint32_t *next_child = ALLOCATE_RAW(scratch, uint32_t, body->blocks.count);
    blocks[0].tree_position = 0;
    next_child[0] = 1;
    for (BlockId block = 1; block < body->blocks.count; block++) {
        blocks[block].tree_position = next_child[blocks[block].dominator];
        next_child[blocks[block].dominator] += blocks[block].tree_size;
        next_child[block] = blocks[block].tree_position + 1;
    }
}

void shape_body(Builder *builder) {
    Body *body = &builder->body;
    Arena *scratch = builder->program->scratch;
    if (builder->mode & BUILD_IRREDUCIBLE)
        make_reducible(builder);
    link_incoming_edges(body);
    ARRAY_PUSH(builder->program->arena, &body->loops, (Loop){0});
    uint32_t original_count = body->blocks.count;
    Nest *nests = ALLOCATE(scratch, Nest, original_count);
    bool has_loops = find_loops(builder, nests);
    if (has_loops)
        lay_out_loops(builder, nests, original_count);
    body->loops.items[0].latch = body->blocks.count - 1;
    if (has_loops || builder->mode & BUILD_IRREDUCIBLE)
        find_dominators(body);
    number_dominator_tree(scratch, body);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        for (uint32_t i = 0; i < block->parameter_count; i++)
            body->instructions.items[block->first + i].operands[1] = id;
    }
}
