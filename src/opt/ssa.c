/* Merges go on the iterated dominance frontiers of the writes, as far as the last block from which
 * a read can be reached. A walk of the dominator tree then finds what each read and edge sees. */
#include "opt/ssa.h"

/* Many lists of numbers in one array; a list is named by its first link, and zero is empty. */
typedef struct Link {
    uint32_t item;
    uint32_t next;
} Link;

typedef struct Planner {
    Arena *arena;
    const Body *body;
    SsaPlan *plan;
    ARRAY(Link) links;
    uint32_t *frontiers; /* by block: a list of blocks */
    uint32_t *merges;    /* by block: a list of variables */
    uint32_t merge_count;
} Planner;

static void prepend(Planner *planner, uint32_t *list, uint32_t item) {
    ARRAY_PUSH(planner->arena, &planner->links, (Link){item, *list});
    *list = planner->links.count - 1;
}

static bool starts_with(const Planner *planner, uint32_t list, uint32_t item) {
    return list && planner->links.items[list].item == item;
}

static void find_frontiers(Planner *planner) {
    const Body *body = planner->body;
    for (BlockId merge = 1; merge < body->blocks.count; merge++) {
        const Block *block = block_at(body, merge);
        for (uint32_t edge = block->incoming; edge; edge = edge_at(body, edge)->next)
            for (BlockId above = edge_at(body, edge)->source;
                 above != block->dominator &&
                 !starts_with(planner, planner->frontiers[above], merge);
                 above = block_at(body, above)->dominator)
                prepend(planner, &planner->frontiers[above], merge);
    }
}

static void place_merges_of(Planner *planner, uint32_t variable, uint32_t writers,
                            BlockId last_live, IdArray *work) {
    for (uint32_t link = writers; link; link = planner->links.items[link].next)
        ARRAY_PUSH(planner->arena, work, planner->links.items[link].item);
    while (work->count) {
        BlockId block = ARRAY_POP(work);
        for (uint32_t link = planner->frontiers[block]; link;
             link = planner->links.items[link].next) {
            BlockId merge = planner->links.items[link].item;
            if (merge > last_live || starts_with(planner, planner->merges[merge], variable))
                continue;
            prepend(planner, &planner->merges[merge], variable);
            planner->merge_count++;
            ARRAY_PUSH(planner->arena, work, merge);
        }
    }
}

static void place_merges(Planner *planner) {
    SsaPlan *plan = planner->plan;
    uint32_t block_count = planner->body->blocks.count;
    uint32_t *writers = ALLOCATE(planner->arena, uint32_t, plan->variable_count);
    BlockId *last_live = ALLOCATE(planner->arena, BlockId, plan->variable_count);
    BlockId reaching = 0; /* the last block from which this one can be reached */
    for (BlockId block = 1; block < block_count; block++) {
        LoopId loop = block_at(planner->body, block)->loop;
        reaching = max_u32(reaching, loop ? loop_at(planner->body, loop)->latch : block);
        for (uint32_t i = plan->first_event[block]; i < plan->first_event[block + 1]; i++) {
            Event event = plan->events[i];
            if (starts_with(planner, writers[event.variable], block))
                continue;
            if (event.is_write)
                prepend(planner, &writers[event.variable], block);
            else
                last_live[event.variable] = reaching;
        }
    }
    IdArray work = {0};
    for (uint32_t variable = 0; variable < plan->variable_count; variable++)
        if (last_live[variable])
            place_merges_of(planner, variable, writers[variable], last_live[variable], &work);

    plan->first_merge = ALLOCATE_RAW(planner->arena, uint32_t, block_count + 1);
    plan->merged = ALLOCATE_RAW(planner->arena, uint32_t, planner->merge_count);
    uint32_t count = 0;
    for (BlockId block = 0; block < block_count; block++) {
        plan->first_merge[block] = count;
        for (uint32_t link = planner->merges[block]; link; link = planner->links.items[link].next)
            plan->merged[count++] = planner->links.items[link].item;
    }
    plan->first_merge[block_count] = count;
}

/* What a variable held before the walk entered a subtree that ends at `tree_end`. */
typedef struct Shadowed {
    uint32_t variable;
    Definition definition;
    uint32_t tree_end;
} Shadowed;

typedef struct Renamer {
    Definition *current; /* by variable */
    Shadowed *shadowed;
    uint32_t shadowed_count;
} Renamer;

static void define(Renamer *renamer, uint32_t variable, Definition definition, uint32_t tree_end) {
    renamer->shadowed[renamer->shadowed_count++] =
        (Shadowed){variable, renamer->current[variable], tree_end};
    renamer->current[variable] = definition;
}

static void rename_in_block(const Planner *planner, Renamer *renamer, BlockId id) {
    SsaPlan *plan = planner->plan;
    const Block *block = block_at(planner->body, id);
    uint32_t tree_end = block->tree_position + block->tree_size;
    for (uint32_t merge = plan->first_merge[id]; merge < plan->first_merge[id + 1]; merge++)
        define(renamer, plan->merged[merge], plan->event_count + merge, tree_end);
    for (uint32_t i = plan->first_event[id]; i < plan->first_event[id + 1]; i++) {
        Event *event = &plan->events[i];
        if (event->is_write) {
            define(renamer, event->variable, i, tree_end);
        } else {
            event->seen = renamer->current[event->variable];
            plan->is_needed[event->seen] = true;
        }
    }
    for (uint32_t edge = block->first_edge; edge < block->first_edge + block->edge_count; edge++) {
        const uint32_t *range = &plan->first_merge[edge_at(planner->body, edge)->target];
        plan->passed[edge] = ALLOCATE_RAW(planner->arena, Definition, range[1] - range[0]);
        for (uint32_t merge = range[0]; merge < range[1]; merge++)
            plan->passed[edge][merge - range[0]] = renamer->current[plan->merged[merge]];
    }
}

static void rename_variables(const Planner *planner) {
    const Body *body = planner->body;
    SsaPlan *plan = planner->plan;
    BlockId *preorder = ALLOCATE_RAW(planner->arena, BlockId, body->blocks.count);
    for (BlockId block = 0; block < body->blocks.count; block++)
        preorder[block_at(body, block)->tree_position] = block;
    Renamer renamer = {.current = ALLOCATE(planner->arena, Definition, plan->variable_count),
                       .shadowed = ALLOCATE_RAW(planner->arena, Shadowed,
                                                plan->event_count + planner->merge_count)};
    for (uint32_t position = 0; position < body->blocks.count; position++) {
        while (renamer.shadowed_count &&
               renamer.shadowed[renamer.shadowed_count - 1].tree_end <= position) {
            Shadowed old = renamer.shadowed[--renamer.shadowed_count];
            renamer.current[old.variable] = old.definition;
        }
        rename_in_block(planner, &renamer, preorder[position]);
    }
}

/* A needed merge needs all that its block's edges bring to it. */
static void spread_need(const Planner *planner) {
    const Body *body = planner->body;
    SsaPlan *plan = planner->plan;
    BlockId *blocks = ALLOCATE_RAW(planner->arena, BlockId, planner->merge_count);
    uint32_t *work = ALLOCATE_RAW(planner->arena, uint32_t, planner->merge_count);
    uint32_t count = 0;
    for (BlockId block = 0; block < body->blocks.count; block++) {
        for (uint32_t merge = plan->first_merge[block]; merge < plan->first_merge[block + 1];
             merge++) {
            blocks[merge] = block;
            if (plan->is_needed[plan->event_count + merge])
                work[count++] = merge;
        }
    }
    while (count) {
        uint32_t merge = work[--count];
        for (uint32_t edge = block_at(body, blocks[merge])->incoming; edge;
             edge = edge_at(body, edge)->next) {
            Definition brought = plan->passed[edge][merge - plan->first_merge[blocks[merge]]];
            if (!plan->is_needed[brought] && brought >= plan->event_count)
                work[count++] = brought - plan->event_count;
            plan->is_needed[brought] = true;
        }
    }
}

void plan_ssa(Arena *arena, const Body *body, SsaPlan *plan) {
    Planner planner = {.arena = arena,
                       .body = body,
                       .plan = plan,
                       .frontiers = ALLOCATE(arena, uint32_t, body->blocks.count),
                       .merges = ALLOCATE(arena, uint32_t, body->blocks.count)};
    ARRAY_RESERVE(arena, &planner.links, 4 * body->blocks.count);
    ARRAY_PUSH(arena, &planner.links, (Link){0});
    find_frontiers(&planner);
    place_merges(&planner);
    plan->passed = ALLOCATE_RAW(arena, Definition *, body->edges.count);
    plan->is_needed = ALLOCATE(arena, bool, plan->event_count + planner.merge_count);
    rename_variables(&planner);
    spread_need(&planner);
}
