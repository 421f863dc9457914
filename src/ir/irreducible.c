/* Makes any control-flow graph reducible, without copying code.
 *
 * A strongly connected component that can be entered at several blocks gets a new header, which
 * takes every edge into those blocks and switches on a number that says which one was meant.
 * Without its header a component falls apart into inner ones, which are treated in turn. */
#include "ir/builder_state.h"

/* A set of blocks to search for cycles. */
typedef struct Region {
    const BlockId *blocks;
    uint32_t count;
} Region;

typedef struct Visit {
    BlockId block;
    uint32_t next_edge;
} Visit;

typedef struct Search {
    Builder *builder;
    Body *body;
    Arena *arena;
    uint32_t original_count; /* blocks added later are in no region and have no entry below */
    uint32_t *region_of;     /* a mark that the blocks of one region or component share */
    uint32_t last_mark;
    uint32_t *number; /* for Tarjan's algorithm */
    uint32_t *lowest;
    IdArray *incoming; /* the edges into each block */
    IdArray stack;
    ARRAY(Visit) visits;
    ARRAY(Region) pending;
} Search;

static bool is_marked(const Search *search, BlockId block, uint32_t mark) {
    return block < search->original_count && search->region_of[block] == mark;
}

static Value append_floating(Builder *builder, Opcode opcode, Type type, uint32_t bits) {
    return append_instruction(builder,
                              &(Instruction){.opcode = opcode, .type = type, .operands = {bits}});
}

static uint32_t append_edge(Builder *builder, Edge edge) {
    ARRAY_PUSH(builder->program->arena, &builder->body.edges, edge);
    return builder->body.edges.count - 1;
}

/* The new header takes the number of an entry, and then the parameters of all entries. */
static BlockId append_dispatcher(Search *search, const IdArray *entries, IdArray *undefined) {
    Builder *builder = search->builder;
    Body *body = search->body;
    ARRAY_PUSH(search->arena, undefined, append_floating(builder, OP_UNDEFINED, TYPE_I32, 0));
    for (uint32_t i = 0; i < entries->count; i++) {
        const Block *entry = block_at(body, entries->items[i]);
        for (uint32_t k = 0; k < entry->parameter_count; k++)
            ARRAY_PUSH(
                search->arena, undefined,
                append_floating(builder, OP_UNDEFINED, type_of(builder, entry->first + k), 0));
    }
    BlockId dispatcher = append_block(builder, (ValueList){undefined->items, undefined->count});
    Value selector = block_at(body, dispatcher)->first;
    Value parameter = selector + 1;
    for (uint32_t i = 0; i < entries->count; i++) {
        append_edge(builder, (Edge){.source = dispatcher,
                                    .target = entries->items[i],
                                    .arguments = body->pool.count,
                                    .case_value = i});
        for (uint32_t k = 0; k < block_at(body, entries->items[i])->parameter_count; k++)
            ARRAY_PUSH(builder->program->arena, &body->pool, parameter++);
    }
    end_appended_block(builder, (Instruction){.opcode = OP_SWITCH, .operands = {selector}});
    return dispatcher;
}

/* Each edge gets a block of its own, since a branch's two edges must not share a target. Returns
 * that block's edge to the dispatcher. */
static uint32_t redirect_edge(Search *search, uint32_t id, BlockId dispatcher,
                              uint32_t entry_number, const IdArray *undefined,
                              uint32_t first_argument) {
    Builder *builder = search->builder;
    Body *body = search->body;
    Edge edge = *edge_at(body, id);
    BlockId detour = append_block(builder, (ValueList){0});
    uint32_t arguments = append_list(builder, (ValueList){undefined->items, undefined->count});
    body->pool.items[arguments] = append_floating(builder, OP_CONSTANT, TYPE_I32, entry_number);
    for (uint32_t i = 0; i < block_at(body, edge.target)->parameter_count; i++)
        body->pool.items[arguments + first_argument + i] = body->pool.items[edge.arguments + i];
    uint32_t onward = append_edge(
        builder, (Edge){.source = detour, .target = dispatcher, .arguments = arguments});
    end_appended_block(builder, (Instruction){.opcode = OP_JUMP});
    body->edges.items[id].target = detour;
    return onward;
}

/* Gives the component, whose blocks carry `mark`, one header and a preheader. What remains without
 * its entries is searched later. */
static void enclose_component(Search *search, const BlockId *blocks, uint32_t count,
                              uint32_t mark) {
    Body *body = search->body;
    IdArray entries = {0};
    IdArray rest = {0};
    for (uint32_t i = 0; i < count; i++) {
        const IdArray *incoming = &search->incoming[blocks[i]];
        bool is_entry = false;
        for (uint32_t k = 0; k < incoming->count; k++)
            is_entry |= !is_marked(search, edge_at(body, incoming->items[k])->source, mark);
        IdArray *set = is_entry ? &entries : &rest;
        ARRAY_PUSH(search->arena, set, blocks[i]);
    }
    IdArray undefined = {0};
    IdArray from_outside = {0};
    BlockId dispatcher = entries.count > 1 ? append_dispatcher(search, &entries, &undefined) : 0;
    uint32_t first_argument = 1;
    for (uint32_t i = 0; i < entries.count; i++) {
        const IdArray *incoming = &search->incoming[entries.items[i]];
        for (uint32_t k = 0; k < incoming->count; k++) {
            uint32_t edge = incoming->items[k];
            bool is_outside = !is_marked(search, edge_at(body, edge)->source, mark);
            if (dispatcher)
                edge = redirect_edge(search, edge, dispatcher, i, &undefined, first_argument);
            if (is_outside)
                ARRAY_PUSH(search->arena, &from_outside, edge);
        }
        first_argument += block_at(body, entries.items[i])->parameter_count;
    }
    if (from_outside.count)
        funnel_edges(search->builder, from_outside.items, from_outside.count);
    ARRAY_PUSH(search->arena, &search->pending, (Region){rest.items, rest.count});
}

static bool has_edge_to_itself(const Body *body, BlockId block) {
    for (uint32_t i = 0; i < block_at(body, block)->edge_count; i++)
        if (successor_edge(body, block, i)->target == block)
            return true;
    return false;
}

static void pop_component(Search *search, BlockId root) {
    uint32_t end = search->stack.count;
    uint32_t mark = ++search->last_mark;
    BlockId block = 0;
    do {
        block = ARRAY_POP(&search->stack);
        search->region_of[block] = mark;
    } while (block != root);
    uint32_t count = end - search->stack.count;
    if (count > 1 || has_edge_to_itself(search->body, root))
        enclose_component(search, search->stack.items + search->stack.count, count, mark);
}

static void start_visit(Search *search, BlockId block, uint32_t *counter) {
    search->number[block] = search->lowest[block] = ++*counter;
    ARRAY_PUSH(search->arena, &search->stack, block);
    ARRAY_PUSH(search->arena, &search->visits, (Visit){block, 0});
}

/* Tarjan's algorithm. A block that is in a finished component has lost the region's mark. */
static void visit_from(Search *search, BlockId start, uint32_t mark, uint32_t *counter) {
    start_visit(search, start, counter);
    while (search->visits.count) {
        Visit *visit = &ARRAY_LAST(&search->visits);
        BlockId block = visit->block;
        if (visit->next_edge < block_at(search->body, block)->edge_count) {
            BlockId target = successor_edge(search->body, block, visit->next_edge++)->target;
            if (!is_marked(search, target, mark))
                continue;
            if (search->number[target])
                search->lowest[block] = min_u32(search->lowest[block], search->number[target]);
            else
                start_visit(search, target, counter);
            continue;
        }
        search->visits.count--;
        if (search->lowest[block] == search->number[block]) {
            pop_component(search, block);
        } else {
            BlockId parent = ARRAY_LAST(&search->visits).block;
            search->lowest[parent] = min_u32(search->lowest[parent], search->lowest[block]);
        }
    }
}

static void search_region(Search *search, Region region) {
    uint32_t mark = ++search->last_mark;
    uint32_t counter = 0;
    for (uint32_t i = 0; i < region.count; i++) {
        search->region_of[region.blocks[i]] = mark;
        search->number[region.blocks[i]] = 0;
    }
    for (uint32_t i = 0; i < region.count; i++)
        if (!search->number[region.blocks[i]])
            visit_from(search, region.blocks[i], mark, &counter);
}

static void sort_in_reverse_postorder(Search *search) {
    Body *body = search->body;
    BlockId *positions = ALLOCATE(search->arena, BlockId, body->blocks.count);
    bool *is_seen = ALLOCATE(search->arena, bool, body->blocks.count);
    uint32_t next_position = body->blocks.count;
    ARRAY_PUSH(search->arena, &search->visits, (Visit){0, 0});
    while (search->visits.count) {
        Visit *visit = &ARRAY_LAST(&search->visits);
        if (visit->next_edge == block_at(body, visit->block)->edge_count) {
            positions[ARRAY_POP(&search->visits).block] = --next_position;
            continue;
        }
        BlockId target = successor_edge(body, visit->block, visit->next_edge++)->target;
        if (!is_seen[target])
            ARRAY_PUSH(search->arena, &search->visits, (Visit){target, 0});
        is_seen[target] = true;
    }
    renumber_blocks(search->builder, positions);
}

void make_reducible(Builder *builder) {
    Arena *arena = builder->program->scratch;
    Body *body = &builder->body;
    uint32_t count = body->blocks.count;
    Search search = {.builder = builder,
                     .body = body,
                     .arena = arena,
                     .original_count = count,
                     .region_of = ALLOCATE(arena, uint32_t, count),
                     .number = ALLOCATE(arena, uint32_t, count),
                     .lowest = ALLOCATE(arena, uint32_t, count),
                     .incoming = ALLOCATE(arena, IdArray, count)};
    for (uint32_t edge = 1; edge < body->edges.count; edge++)
        ARRAY_PUSH(arena, &search.incoming[edge_at(body, edge)->target], edge);
    BlockId *all = ALLOCATE_RAW(arena, BlockId, count);
    for (BlockId block = 0; block < count; block++)
        all[block] = block;
    ARRAY_PUSH(arena, &search.pending, (Region){all, count});
    while (search.pending.count)
        search_region(&search, ARRAY_POP(&search.pending));
    sort_in_reverse_postorder(&search);
}
