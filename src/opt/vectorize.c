/* Joins a block's loads, or stores, that together cover an aligned unit of up to 16 bytes.
 *
 * Loads move up to the first of their group and stores down to the last, past nothing that may
 * touch their memory. Only accesses that share an address value are joined, so no index can have
 * wrapped between them. */
#include "opt/alias.h"
#include "opt/bytes.h"

enum {
    DISTANCE_LIMIT = 512, /* touches between the first and the last of a group */
};

typedef struct Group {
    uint32_t members[WIDEST_ACCESS]; /* touches, in the order of their offsets */
    uint32_t count;
    uint32_t leader; /* the member at whose place the whole is accessed */
    int32_t offset;
    uint32_t size;
} Group;

typedef struct Vectorizer {
    Work *work;
    Aliases aliases;
    Touch *touches;
    ARRAY(Group) groups;  /* number 0 is a placeholder */
    uint32_t *group_of;   /* by Value */
    uint32_t *next_alike; /* by touch: the next one of its kind at its place, plus one */
    IntegerMap first_at;  /* by key_of: the first that is still free, plus one */
    Value *best_aligned;  /* by address: the block's access that knows most of its alignment */
} Vectorizer;

static const Instruction *access_of(const Vectorizer *state, uint32_t touch) {
    return instruction_at(state->work->body, state->touches[touch].value);
}

static uint64_t key_of(const Touch *touch, int32_t offset) {
    Region region = {.address = touch->region.address, .offset = offset};
    return region_key(&region) << 1 | (touch->effects == EFFECT_WRITES);
}

/* Parameters are read where they lie, at no cost. */
static bool is_candidate(const Vectorizer *state, const Touch *touch) {
    return is_plain_touch(touch) && touch->region.space != SPACE_PARAMETER &&
           !parameter_at(state->work, touch->region.address);
}

/* What the block's best-informed access says of the address at an offset. */
static Access alignment_at(const Vectorizer *state, Value address, int32_t offset) {
    const Instruction *best = instruction_at(state->work->body, state->best_aligned[address]);
    return access_moved(best->access, (int64_t)offset - access_offset(best));
}

static void index_block(Vectorizer *state, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        state->best_aligned[state->touches[i].region.address] = 0;
    for (uint32_t i = end; i-- > first;) {
        const Touch *touch = &state->touches[i];
        if (!is_candidate(state, touch))
            continue;
        Value *best = &state->best_aligned[touch->region.address];
        if (!*best || access_of(state, i)->access.alignment_log2 >
                          instruction_at(state->work->body, *best)->access.alignment_log2)
            *best = touch->value;
        uint32_t *head = integer_map_slot(state->work->scratch, &state->first_at,
                                          key_of(touch, touch->region.offset));
        state->next_alike[i] = *head > first ? *head : 0;
        *head = i + 1;
    }
}

/* The first free access like touch `model`, and not before it, at an offset; plus one. */
static uint32_t find_member(Vectorizer *state, uint32_t model, int32_t offset) {
    uint64_t key = key_of(&state->touches[model], offset);
    if (!integer_map_get(&state->first_at, key))
        return 0;
    uint32_t *head = integer_map_slot(state->work->scratch, &state->first_at, key);
    while (*head && (*head <= model || state->group_of[state->touches[*head - 1].value]))
        *head = state->next_alike[*head - 1];
    if (!*head)
        return 0;
    Access found = access_of(state, *head - 1)->access;
    Access wanted = access_of(state, model)->access;
    bool is_alike = found.space == wanted.space && found.is_invariant == wanted.is_invariant &&
                    found.is_streaming == wanted.is_streaming;
    return is_alike ? *head : 0;
}

/* The members fill the unit, unless the input read all of it. Then one in each half will do. */
static bool collect_members(Vectorizer *state, uint32_t first, Group *group) {
    bool may_have_gaps = 1U << access_of(state, first)->access.whole_log2 >= group->size;
    bool has_first = false;
    unsigned halves = 0;
    for (uint32_t covered = 0; covered < group->size;) {
        uint32_t found = find_member(state, first, group->offset + (int32_t)covered);
        if (!found && may_have_gaps) {
            covered++;
            continue;
        }
        if (!found || covered % state->touches[found - 1].region.size)
            return false;
        group->members[group->count++] = found - 1;
        halves |= covered < group->size / 2 ? 1 : 2;
        covered += state->touches[found - 1].region.size;
        has_first |= found - 1 == first;
        if (state->touches[first].effects == EFFECT_WRITES)
            group->leader = max_u32(group->leader, found - 1);
    }
    return has_first && halves == 3;
}

/* Whether a member can get to the leader's place. No access crosses what might end the thread. */
static bool can_move(const Vectorizer *state, uint32_t member, uint32_t leader) {
    const Touch *moving = &state->touches[member];
    uint32_t first = min_u32(member, leader);
    uint32_t end = max_u32(member, leader);
    if (end - first > DISTANCE_LIMIT)
        return false;
    for (uint32_t i = first + 1; i < end; i++) {
        const Touch *other = &state->touches[i];
        if (!other->has_region && other->effects & EFFECT_VOLATILE)
            return false;
        if ((moving->effects | other->effects) != EFFECT_READS &&
            may_touch(&state->aliases, other, &moving->region))
            return false;
    }
    return true;
}

static bool try_group(Vectorizer *state, uint32_t first, uint32_t size) {
    const Region *region = &state->touches[first].region;
    Access known = alignment_at(state, region->address, region->offset);
    if (size > 1U << known.alignment_log2)
        return false;
    Group group = {
        .leader = first, .offset = region->offset - (int32_t)(known.skew % size), .size = size};
    if (!collect_members(state, first, &group))
        return false;
    for (uint32_t i = 0; i < group.count; i++)
        if (!can_move(state, group.members[i], group.leader))
            return false;
    for (uint32_t i = 0; i < group.count; i++)
        state->group_of[state->touches[group.members[i]].value] = state->groups.count;
    ARRAY_PUSH(state->work->scratch, &state->groups, group);
    return true;
}

static void group_accesses(Vectorizer *state, uint32_t first, uint32_t end, unsigned effects) {
    for (uint32_t i = first; i < end; i++) {
        const Touch *touch = &state->touches[i];
        if (touch->effects != effects || state->group_of[touch->value] ||
            !is_candidate(state, touch))
            continue;
        uint32_t size = WIDEST_ACCESS;
        while (size > touch->region.size && !try_group(state, i, size))
            size /= 2;
    }
}

/* Rewriting ---------------------------------------------------------------------------------- */

/* The type of the lanes: the members' own if they agree and are wide enough, else words. */
static Type lane_type(const Vectorizer *state, const Group *group) {
    const Body *body = state->work->body;
    Type type = accessed_type(body, state->touches[group->members[0]].value);
    for (uint32_t i = 1; i < group->count; i++)
        if (accessed_type(body, state->touches[group->members[i]].value) != type)
            type = TYPE_I8;
    return type_size(type) >= 4 ? type : integer_type_of_size(min_u32(group->size, 4));
}

static void build_wide_load(Copier *copier, const Group *group, Instruction wide, Type type) {
    const Vectorizer *state = copier->context;
    uint32_t count = group->size / type_size(type);
    Type types[4] = {type, type, type, type};
    wide.type = type;
    if (count > 1) {
        wide.opcode = OP_LOAD_VECTOR;
        wide.operands[1] = count;
    }
    Value first = count > 1 ? build_with_lists(copier->builder, wide, (ValueList){0}, types, count)
                            : build(copier->builder, wide);
    Part lanes[4];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (Part){first + i, group->offset + (int32_t)(i * type_size(type))};
    for (uint32_t i = 0; i < group->count; i++) {
        const Instruction *member = access_of(state, group->members[i]);
        copier->map[state->touches[group->members[i]].value] =
            read_parts(copier->builder, lanes, count, access_offset(member), member->type);
    }
}

static void build_wide_store(Copier *copier, const Group *group, Instruction wide, Type type) {
    const Vectorizer *state = copier->context;
    Part parts[WIDEST_ACCESS];
    for (uint32_t i = 0; i < group->count; i++) {
        const Instruction *member = access_of(state, group->members[i]);
        parts[i] = (Part){copy_value(copier, member->operands[1]), access_offset(member)};
    }
    uint32_t count = group->size / type_size(type);
    Value operands[5] = {wide.operands[0]};
    for (uint32_t i = 0; i < count; i++)
        operands[1 + i] = read_parts(copier->builder, parts, group->count,
                                     group->offset + (int32_t)(i * type_size(type)), type);
    if (count == 1) {
        build_store(copier->builder, operands[1], operands[0], group->offset, wide.access);
        return;
    }
    wide.opcode = OP_STORE_VECTOR;
    build_with_lists(copier->builder, wide, (ValueList){operands, 1 + count}, NULL, 0);
}

static bool rewrite_member(Copier *copier, Value value) {
    const Vectorizer *state = copier->context;
    if (!state->group_of[value])
        return false;
    const Group *group = &state->groups.items[state->group_of[value]];
    if (state->touches[group->leader].value != value)
        return true;
    Instruction wide = copy_operands(copier, value);
    wide.leading_zeros = wide.trailing_zeros = 0;
    wide.access.alignment_log2 = alignment_log2_of(group->size);
    wide.access.skew = wide.access.whole_log2 = 0;
    wide.operands[2] = (uint32_t)group->offset;
    (wide.opcode == OP_LOAD ? build_wide_load : build_wide_store)(copier, group, wide,
                                                                  lane_type(state, group));
    return true;
}

/* A store must not move down past a load that has moved up to meet it, so each group of loads
 * counts as one wide load at its leader's place. */
static void widen_leaders(Vectorizer *state, uint32_t first_group) {
    for (uint32_t i = first_group; i < state->groups.count; i++) {
        const Group *group = &state->groups.items[i];
        state->touches[group->leader].region.offset = group->offset;
        state->touches[group->leader].region.size = group->size;
    }
}

bool vectorize_accesses(Work *work) {
    const Body *body = work->body;
    Vectorizer state = {.work = work, .aliases = find_aliases(work)};
    const TouchList *all = &state.aliases.all;
    state.touches = all->touches.items;
    state.group_of = ALLOCATE(work->scratch, uint32_t, body->instructions.count);
    state.best_aligned = ALLOCATE_RAW(work->scratch, Value, body->instructions.count);
    state.next_alike = ALLOCATE_RAW(work->scratch, uint32_t, all->touches.count);
    ARRAY_PUSH(work->scratch, &state.groups, (Group){0});
    for (BlockId block = 0; block < body->blocks.count; block++) {
        uint32_t first = all->first[block];
        uint32_t end = all->first[block + 1];
        uint32_t first_group = state.groups.count;
        if (end - first < 2)
            continue;
        index_block(&state, first, end);
        group_accesses(&state, first, end, EFFECT_READS);
        widen_leaders(&state, first_group);
        group_accesses(&state, first, end, EFFECT_WRITES);
    }
    return state.groups.count > 1 && rewrite_body(work, rewrite_member, &state);
}
