/* Load forwarding and dead stores.
 *
 * A load takes its value from an earlier load or store of the same region that dominates it, unless
 * a write on the way may change that region. The writes on the way all lie between the two in block
 * order, or else in a loop that holds the load and not the earlier access. */
#include "opt/alias.h"

enum { DEAD_STORE_SEARCH_LIMIT = 128 };

/* The latest access to a region. */
typedef struct Earlier {
    uint32_t touch;       /* in the list of all */
    uint32_t write_count; /* how many writes precede what follows it */
    BlockId block;
    uint32_t previous; /* the one that it hides, which may still dominate where it does not */
} Earlier;

typedef struct Forwarder {
    Work *work;
    Aliases aliases;
    IntegerMap latest; /* by region_key */
    ARRAY(Earlier) accesses;
    Value *sources; /* for a load: the old value that it gets */
    bool has_work;
} Forwarder;

static const Earlier *find_dominating(const Forwarder *forwarder, uint32_t index, BlockId block) {
    for (unsigned step = 0; index && step < 4; step++) {
        const Earlier *earlier = &forwarder->accesses.items[index];
        if (dominates(forwarder->work->body, earlier->block, block))
            return earlier;
        index = earlier->previous;
    }
    return NULL;
}

static Value available_value(const Forwarder *forwarder, const Earlier *earlier, const Touch *load,
                             BlockId block, uint32_t write_count) {
    const Body *body = forwarder->work->body;
    const Aliases *aliases = &forwarder->aliases;
    const Touch *source = &aliases->all.touches.items[earlier->touch];
    for (LoopId loop = block_at(body, block)->loop;
         !loop_contains(loop_at(body, loop), earlier->block); loop = loop_at(body, loop)->parent)
        write_count = aliases->writes.first[loop_at(body, loop)->latch + 1];
    if (!same_region(&source->region, &load->region) ||
        may_be_written(aliases, earlier->write_count, write_count, &load->region))
        return 0;
    const Instruction *instruction = instruction_at(body, source->value);
    return instruction->opcode == OP_STORE ? instruction->operands[1] : source->value;
}

/* Whether an earlier store of the same block is overwritten by touch `index` with nobody looking.
 */
static bool is_overwritten(const Aliases *aliases, const Earlier *earlier, uint32_t index) {
    const Touch *touches = aliases->all.touches.items;
    const Touch *store = &touches[earlier->touch];
    if (store->effects != EFFECT_WRITES || !same_region(&store->region, &touches[index].region) ||
        index - earlier->touch > DEAD_STORE_SEARCH_LIMIT)
        return false;
    for (uint32_t i = earlier->touch + 1; i < index; i++)
        if (touches[i].effects != EFFECT_WRITES && touches[i].effects &&
            may_touch(aliases, &touches[i], &store->region))
            return false;
    return true;
}

static void visit_access(Forwarder *forwarder, uint32_t index, BlockId block,
                         uint32_t write_count) {
    Work *work = forwarder->work;
    Touch *touch = &forwarder->aliases.all.touches.items[index];
    uint32_t *latest =
        integer_map_slot(work->scratch, &forwarder->latest, region_key(&touch->region));
    const Earlier *earlier = find_dominating(forwarder, *latest, block);
    if (earlier && touch->effects == EFFECT_READS) {
        forwarder->sources[touch->value] =
            available_value(forwarder, earlier, touch, block, write_count);
        if (forwarder->sources[touch->value]) {
            touch->effects = 0;
            forwarder->has_work = true;
            return;
        }
    } else if (earlier && earlier->block == block &&
               is_overwritten(&forwarder->aliases, earlier, index)) {
        work->uses[forwarder->aliases.all.touches.items[earlier->touch].value] = 0;
        forwarder->has_work = true;
    }
    ARRAY_PUSH(work->scratch, &forwarder->accesses, (Earlier){index, write_count, block, *latest});
    *latest = forwarder->accesses.count - 1;
}

static bool forward_load(Copier *copier, Value value) {
    const Forwarder *forwarder = copier->context;
    if (!forwarder->sources[value])
        return false;
    copier->map[value] =
        build_unary(copier->builder, OP_BITCAST, instruction_at(copier->from, value)->type,
                    copy_value(copier, forwarder->sources[value]));
    return true;
}

bool forward_memory(Work *work) {
    const Body *body = work->body;
    Forwarder forwarder = {.work = work,
                           .aliases = find_aliases(work),
                           .sources = ALLOCATE(work->scratch, Value, body->instructions.count)};
    const TouchList *all = &forwarder.aliases.all;
    ARRAY_RESERVE(work->scratch, &forwarder.accesses, all->touches.count + 1);
    ARRAY_PUSH(work->scratch, &forwarder.accesses, (Earlier){0});
    uint32_t write_count = 0;
    for (BlockId block = 0; block < body->blocks.count; block++) {
        for (uint32_t i = all->first[block]; i < all->first[block + 1]; i++) {
            write_count +=
                (all->touches.items[i].effects & (EFFECT_WRITES | EFFECT_SYNCHRONIZES)) != 0;
            if (is_plain_touch(&all->touches.items[i]))
                visit_access(&forwarder, i, block, write_count);
        }
    }
    return forwarder.has_work && rewrite_body(work, forward_load, &forwarder);
}
