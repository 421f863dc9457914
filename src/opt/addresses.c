/* Address arithmetic.
 *
 * Accesses whose addresses differ by a constant come to share one address, with the difference in
 * their offsets: that saves the arithmetic, and is what lets later passes tell them apart or join
 * them. An address is also summed from its outermost loop's terms inward, so that the part that an
 * inner loop does not change can be hoisted. */
#include "opt/address_form.h"
#include "opt/passes.h"

enum { LONGEST_GUARDED_BLOCK = 16 }; /* in instructions */

/* The address that serves a group of accesses with one variable part. */
typedef struct Anchor {
    AddressForm form;
    Value address;    /* a new value */
    int64_t constant; /* the part of the form's constant that it includes */
} Anchor;

/* An address and an offset from it. */
typedef struct Spot {
    Value address;
    int32_t offset;
} Spot;

typedef struct Reassociator {
    Work *work;
    const BlockId *blocks;
    IntegerMap anchor_ids;
    ARRAY(Anchor) anchors;
} Reassociator;

/* How many of the loops around `user` a value changes in. */
static uint32_t level_of(const Reassociator *state, Value value, BlockId user) {
    const Body *body = state->work->body;
    const Loop *loop = loop_at(body, block_at(body, user)->loop);
    while (!loop_contains(loop, state->blocks[value]))
        loop = loop_at(body, loop->parent);
    return loop->depth;
}

static void sort_by_level(const Reassociator *state, AddressForm *form, BlockId user,
                          uint32_t *levels) {
    for (uint32_t i = 0; i < form->term_count; i++) {
        Term term = form->terms[i];
        uint32_t level = level_of(state, term.index, user);
        uint32_t place = i;
        for (; place && levels[place - 1] > level; place--) {
            form->terms[place] = form->terms[place - 1];
            levels[place] = levels[place - 1];
        }
        form->terms[place] = term;
        levels[place] = level;
    }
}

static bool is_extended(const Body *body, const AddressForm *form, uint32_t term) {
    return instruction_at(body, form->terms[term].index)->type < form->type;
}

/* Sums the terms from `first` up to `end`, with their common power of two applied once. */
static Value build_sum(Copier *copier, const AddressForm *form, uint32_t first, uint32_t end) {
    Builder *builder = copier->builder;
    uint64_t scales = 0;
    for (uint32_t i = first; i < end; i++)
        scales |= (uint64_t)form->terms[i].scale;
    unsigned shift = end - first > 1 ? trailing_zeros(scales) : 0;
    Value sum = build_constant(builder, form->type, 0);
    for (uint32_t i = first; i < end; i++) {
        Term term = form->terms[i];
        term.scale >>= shift;
        sum = build_binary(builder, OP_ADD, sum,
                           build_term(builder, form->type, term, copy_value(copier, term.index)));
    }
    return build_immediate(builder, OP_SHL, sum, shift);
}

/* The address without its constant, or zero if the old one takes no more work. A widening multiply
 * adds as well, so each extended term goes straight onto the address. */
static Value build_variable_part(Copier *copier, AddressForm form, BlockId user,
                                 bool hides_constant) {
    const Reassociator *state = copier->context;
    uint32_t levels[TERM_LIMIT] = {0};
    sort_by_level(state, &form, user, levels);
    uint32_t base_level = level_of(state, form.base, user);
    uint32_t innermost = max_u32(base_level, form.term_count ? levels[form.term_count - 1] : 0);
    if (base_level == innermost && !hides_constant)
        return 0;
    uint32_t inner_extensions = 0;
    for (uint32_t i = 0; i < form.term_count; i++)
        inner_extensions += levels[i] == innermost && is_extended(copier->from, &form, i);
    if (inner_extensions > 1)
        return 0;
    Value address = copy_value(copier, form.base);
    for (uint32_t first = 0, end = 0; first < form.term_count; first = end) {
        end = first + 1;
        while (end < form.term_count && levels[end] == levels[first] &&
               !is_extended(copier->from, &form, first) && !is_extended(copier->from, &form, end))
            end++;
        address =
            build_binary(copier->builder, OP_OFFSET, address, build_sum(copier, &form, first, end));
    }
    return address;
}

static bool is_near(int64_t constant, int64_t other) {
    return (uint64_t)constant - (uint64_t)other + LARGEST_ACCESS_OFFSET <=
           2 * (uint64_t)LARGEST_ACCESS_OFFSET;
}

/* All that an access uses has been copied, unless its address is being built before its guard. */
static bool is_copied(const Copier *copier, Value value) {
    return copier->map[value] || is_floating(instruction_at(copier->from, value));
}

static bool is_ready(const Copier *copier, const AddressForm *form) {
    for (uint32_t i = 0; i < form->term_count; i++)
        if (!is_copied(copier, form->terms[i].index))
            return false;
    return is_copied(copier, form->base);
}

/* Gives an anchor the cheapest address that has as little of its constant as can be. Before a guard
 * there may be none. */
static void build_anchor(Copier *copier, Value access, Spot old, Anchor *anchor) {
    const Reassociator *state = copier->context;
    int32_t offset = old.offset;
    AddressForm form = anchor->form;
    BlockId block = state->blocks[access];
    bool is_early = !is_copied(copier, old.address);
    bool must_build = is_early || form.constant != offset;
    /* Front ends that write accesses as assembly have ordered their sums already. */
    bool is_kept = instruction_at(copier->from, access)->opcode == OP_ASSEMBLY && !form.constant;
    anchor->address = is_kept || !is_ready(copier, &form)
                          ? 0
                          : build_variable_part(copier, form, block, must_build);
    if (!anchor->address && must_build &&
        find_coarse_address_form(copier->from, old.address, offset, &form) &&
        (is_early || form.constant != offset) && is_near(form.constant, 0) &&
        is_ready(copier, &form))
        anchor->address = build_variable_part(copier, form, block, true);
    anchor->constant = anchor->form.constant - (anchor->address ? form.constant : offset);
    if (!anchor->address && !is_early)
        anchor->address = copy_value(copier, old.address);
}

/* Respells an old address and offset by its group's anchor. False if it has no form. */
static bool anchor_spot(Copier *copier, Value user, Spot *spot) {
    Reassociator *state = copier->context;
    Anchor own;
    if (!find_address_form(copier->from, spot->address, spot->offset, &own.form) ||
        !is_near(own.form.constant, 0))
        return false;
    Arena *scratch = state->work->scratch;
    uint32_t *id = integer_map_slot(scratch, &state->anchor_ids, hash_variable_part(&own.form));
    const Anchor *anchor = *id ? &state->anchors.items[*id - 1] : &own;
    if (!*id || !same_variable_part(&anchor->form, &own.form) ||
        !builder_can_use(copier->builder, anchor->address) ||
        !is_near(own.form.constant, anchor->constant)) {
        build_anchor(copier, user, *spot, &own);
        if (!own.address)
            return false;
        ARRAY_PUSH(scratch, &state->anchors, own);
        *id = state->anchors.count;
        anchor = &own;
    }
    *spot = (Spot){anchor->address, (int32_t)(own.form.constant - anchor->constant)};
    return true;
}

/* The computed address among a template's inputs, or zero. Triton writes all its accesses of global
 * memory as inline assembly, and ptxas folds an added constant into those. */
static Value address_input(const Body *body, const Instruction *instruction) {
    ValueList inputs =
        instruction->opcode == OP_ASSEMBLY ? operands_of(body, instruction) : (ValueList){0};
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Instruction *input = instruction_at(body, inputs.items[i]);
        if (input->opcode == OP_OFFSET && input->type == TYPE_I64)
            return inputs.items[i];
    }
    return 0;
}

static Spot spot_of(const Body *body, const Instruction *instruction) {
    return is_scalar_access(instruction)
               ? (Spot){instruction->operands[0], access_offset(instruction)}
               : (Spot){address_input(body, instruction), 0};
}

static bool rewrite_address(Copier *copier, Value value) {
    const Instruction *old = instruction_at(copier->from, value);
    Spot spot = spot_of(copier->from, old);
    Value address = spot.address;
    if (!address || !anchor_spot(copier, value, &spot))
        return false;
    if (old->opcode == OP_ASSEMBLY) {
        Value computed = copier->map[address];
        copier->map[address] = build_immediate(copier->builder, OP_OFFSET, spot.address,
                                               (uint64_t)(int64_t)spot.offset);
        copy_instruction(copier, value);
        copier->map[address] = computed;
        return true;
    }
    Instruction access = copy_operands(copier, value);
    access.operands[0] = spot.address;
    access.operands[2] = (uint32_t)spot.offset;
    copier->map[value] = build(copier->builder, access);
    return true;
}

/* In a run of accesses that each have a guard of their own, none dominates the next. This gives,
 * for each block with such a guard, the access whose address is to be built before it. */
static Value *find_guarded_runs(const Reassociator *state) {
    const Body *body = state->work->body;
    Value *guarded = ALLOCATE(state->work->scratch, Value, body->blocks.count);
    IntegerMap latest = {0};
    for (BlockId id = 1; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        if (block->predecessor_count != 1 || block->end - block->first > LONGEST_GUARDED_BLOCK)
            continue;
        for (Value value = block->first; value < block->end; value++) {
            AddressForm form;
            const Instruction *access = instruction_at(body, value);
            if (!state->work->uses[value] || !is_scalar_access(access) ||
                !find_address_form(body, access->operands[0], access_offset(access), &form))
                continue;
            Value *other =
                integer_map_slot(state->work->scratch, &latest, hash_variable_part(&form));
            BlockId before = state->blocks[*other];
            BlockId guard = block_at(body, before)->dominator;
            if (*other && id == before + 2 && dominates(body, guard, id) &&
                !dominates(body, before, id) && block_at(body, guard)->loop == block->loop)
                guarded[guard] = *other;
            *other = value;
        }
    }
    return guarded;
}

/* Whether an access's address is more than a base and one plain index, which leaves no choice. */
static bool has_compound_address(const Work *work, const Instruction *access) {
    Spot spot = spot_of(work->body, access);
    AddressForm form;
    return spot.address && find_address_form(work->body, spot.address, spot.offset, &form) &&
           ((form.term_count > 1 && work->body->loops.count > 1) || form.constant != spot.offset);
}

bool reassociate_addresses(Work *work) {
    if (!body_has(work, has_compound_address))
        return false;
    Reassociator state = {.work = work, .blocks = find_value_blocks(work->scratch, work->body)};
    const Value *guarded = find_guarded_runs(&state);
    Copier copier;
    start_copy(work, &copier, rewrite_address, &state);
    for (BlockId id = 0; id < work->body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        if (guarded[id]) {
            Spot spot = spot_of(work->body, instruction_at(work->body, guarded[id]));
            anchor_spot(&copier, guarded[id], &spot);
        }
        copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
    return true;
}
