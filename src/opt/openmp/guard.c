/* Lets all the threads of a team run its sequential code, as a CUDA programmer would.
 *
 * Every thread computes the same values and takes the same branches. What has a side effect runs
 * in thread 0 alone, which passes any result on through shared memory, and the slots that are left
 * move there too. A barrier goes only between accesses that might conflict, so a combined
 * construct, whose sequential code touches no memory, gets none. */
#include "opt/openmp/openmp.h"

enum { SLOT_BUDGET = 6 << 10 };

typedef enum Role {
    ROLE_NONE,
    ROLE_LOAD,    /* every thread does it */
    ROLE_GUARDED, /* thread 0 does it */
    ROLE_SHARED,  /* thread 0 does it, and the others need the result */
    ROLE_REGION,  /* a parallel region starts */
    ROLE_STOP,    /* thread 0 may be about to say why */
} Role;

/* What has happened since the last barrier. */
enum { MAIN_WROTE = 1, ALL_READ = 2, ALL_WROTE = 4 };

static const struct {
    uint8_t waits_for;
    uint8_t leaves;
} hazards[] = {
    [ROLE_LOAD] = {MAIN_WROTE | ALL_WROTE, ALL_READ},
    [ROLE_GUARDED] = {ALL_READ | ALL_WROTE, MAIN_WROTE},
    [ROLE_SHARED] = {ALL_READ | ALL_WROTE, ALL_READ},
    [ROLE_REGION] = {MAIN_WROTE | ALL_READ | ALL_WROTE, ALL_WROTE},
    [ROLE_STOP] = {MAIN_WROTE, 0},
};

typedef struct Guard {
    Work *work;
    const bool *regions;
    Value context;  /* its slot, if it has one; each thread keeps its own */
    uint8_t *roles; /* by Value */
    bool *waits;    /* by Value: whether a barrier goes before it */
    Value mailbox;
    Variable *mailbox_variable;
} Guard;

static bool is_marker(RuntimeCall call) {
    return call >= CALL_CONTEXT && call <= CALL_RUN_REGION;
}

/* The slots that sequential code uses, by the Value of their address. */
static bool *find_team_slots(const Work *work, const bool *regions) {
    const Body *body = work->body;
    bool *is_used = ALLOCATE(work->scratch, bool, body->instructions.count);
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value] || regions[value])
            continue;
        ValueList operands = operands_of(body, instruction);
        for (uint32_t i = 0; i < operands.count; i++)
            is_used[operands.items[i]] = true;
        if (instruction->opcode != OP_PARAMETER)
            continue;
        for (uint32_t edge = block_at(body, instruction->operands[1])->incoming; edge;
             edge = edge_at(body, edge)->next)
            is_used[incoming_argument(body, edge, instruction)] = true;
    }
    for (Value value = 1; value < body->instructions.count; value++)
        is_used[value] &= instruction_at(body, value)->opcode == OP_SLOT;
    return is_used;
}

static uint32_t slot_size(const Body *body, Value address) {
    return max_u32(body->slots.items[instruction_at(body, address)->operands[0]].size, 1);
}

bool can_guard(const Work *work, bool shares_context) {
    const Body *body = work->body;
    const Options *options = work->program->options;
    if (options->level == 0 || options->disabled_passes || work->function->has_dynamic_stack)
        return false;
    const bool *regions = find_regions(work);
    const bool *is_team_slot = find_team_slots(work, regions);
    uint64_t size = 0;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (is_team_slot[value]) {
            size += align_up(slot_size(body, value), WIDEST_ACCESS);
            if (body->slots.items[instruction->operands[0]].alignment > WIDEST_ACCESS)
                return false;
        }
        if (!work->uses[value] || regions[value] || instruction->opcode != OP_CALL ||
            is_marker(runtime_call(work, instruction)))
            continue;
        /* It could start a region, or change the Context of thread 0 alone. */
        SymbolId callee = direct_callee(work->program, body, instruction);
        if (callee ? facts_of(work, callee)->reaches & REACHES_CONTEXT : shares_context)
            return false;
    }
    return size <= SLOT_BUDGET;
}

static bool touches_context(const Guard *guard, const Instruction *instruction) {
    const Body *body = guard->work->body;
    return guard->context && is_memory_operation(instruction) &&
           base_of(body, instruction->operands[0]) == guard->context;
}

static Role role_of(const Guard *guard, Value value) {
    const Work *work = guard->work;
    const Instruction *instruction = instruction_at(work->body, value);
    RuntimeCall call = runtime_call(work, instruction);
    if (is_marker(call))
        return call == CALL_ENTER ? ROLE_REGION : ROLE_NONE;
    if (is_terminator(instruction))
        return instruction->opcode == OP_UNREACHABLE ? ROLE_STOP : ROLE_NONE;
    unsigned effects = instruction_effects(work->program, work->body, instruction);
    if (!effects || touches_context(guard, instruction))
        return ROLE_NONE;
    if (effects == EFFECT_READS)
        return ROLE_LOAD;
    bool has_used_result =
        instruction->type != TYPE_VOID && work->uses[value] > ((effects & EFFECTS_KEPT) != 0);
    return has_used_result ? ROLE_SHARED : ROLE_GUARDED;
}

static void visit(const Guard *guard, IdArray *pending, bool *is_seen, Value value) {
    if (!is_seen[value] && !guard->regions[value])
        ARRAY_PUSH(guard->work->scratch, pending, value);
    is_seen[value] = true;
}

/* Another team may write what this one is reading, and its threads would then part ways. So thread
 * 0 alone loads what a branch depends on. A combined construct loads only its loop's bounds. */
static void share_decisive_loads(Guard *guard) {
    const Body *body = guard->work->body;
    bool *is_seen = ALLOCATE(guard->work->scratch, bool, body->instructions.count);
    IdArray pending = {0};
    for (BlockId id = 0; id < body->blocks.count; id++)
        visit(guard, &pending, is_seen, block_at(body, id)->end - 1);
    while (pending.count) {
        Value value = ARRAY_POP(&pending);
        const Instruction *instruction = instruction_at(body, value);
        if (guard->roles[value] == ROLE_LOAD &&
            (instruction->opcode != OP_LOAD || instruction->access.space != SPACE_SHARED))
            guard->roles[value] = ROLE_SHARED;
        ValueList operands = operands_of(body, instruction);
        for (uint32_t i = 0; i < operands.count && guard->roles[value] != ROLE_SHARED; i++)
            visit(guard, &pending, is_seen, operands.items[i]);
        if (instruction->opcode != OP_PARAMETER)
            continue;
        for (uint32_t edge = block_at(body, instruction->operands[1])->incoming; edge;
             edge = edge_at(body, edge)->next)
            visit(guard, &pending, is_seen, incoming_argument(body, edge, instruction));
    }
}

static void place_barriers(Guard *guard) {
    const Body *body = guard->work->body;
    uint8_t *states = ALLOCATE(guard->work->scratch, uint8_t, body->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (BlockId id = 0; id < body->blocks.count; id++) {
            const Block *block = block_at(body, id);
            unsigned state = states[id];
            for (Value value = block->first; value < block->end; value++) {
                Role role = guard->roles[value];
                guard->waits[value] = state & hazards[role].waits_for;
                state = role ? hazards[role].leaves : state;
            }
            for (uint32_t i = 0; i < block->edge_count; i++) {
                BlockId target = successor_edge(body, id, i)->target;
                changed |= target <= id && (state & ~states[target]);
                states[target] |= state;
            }
        }
    }
}

static void build_barrier(Builder *builder) {
    Template barrier = {.text = STRING("barrier.sync 0;"), .effects = EFFECT_ALL, .cost = 1};
    build_assembly(builder, program_intern_template(builder->program, &barrier), (ValueList){0},
                   NULL, 0);
}

static Value build_is_main(Builder *builder) {
    Template thread = {.text = STRING("mov.u32 $0, %tid.x;"), .cost = 1};
    Value number = build_assembly(builder, program_intern_template(builder->program, &thread),
                                  (ValueList){0}, (Type[]){TYPE_I32}, 1);
    return build_compare_immediate(builder, IF_EQUAL, number, 0);
}

static Type stored_type(const Body *body, Value value) {
    Type type = instruction_at(body, value)->type;
    return type == TYPE_I1 ? TYPE_I8 : type;
}

static void copy_in_main_thread(Guard *guard, Copier *copier, Value value) {
    Builder *builder = copier->builder;
    const Body *body = copier->from;
    Access access = access_in(SPACE_GENERIC, 8);
    uint32_t count = guard->roles[value] == ROLE_SHARED ? result_count(body, value) : 0;
    if (count)
        guard->mailbox_variable->size = max_u32((uint32_t)guard->mailbox_variable->size, 8 * count);
    Label main = builder_label(builder);
    Label done = builder_label(builder);
    build_branch(builder, build_is_main(builder), destination(main, NULL, 0),
                 destination(done, NULL, 0));
    builder_enter(builder, main);
    copy_instruction(copier, value);
    for (uint32_t i = 0; i < count; i++) {
        Value result = copier->map[value + i];
        if (type_of(builder, result) == TYPE_I1)
            result = build_resize(builder, TYPE_I8, result, false);
        build_store(builder, result, guard->mailbox, (int32_t)(8 * i), access);
    }
    build_jump(builder, destination(done, NULL, 0));
    builder_enter(builder, done);
    if (count)
        build_barrier(builder);
    for (uint32_t i = 0; i < count; i++) {
        Value result = build_load(builder, stored_type(body, value + i), guard->mailbox,
                                  (int32_t)(8 * i), access);
        if (instruction_at(body, value + i)->type == TYPE_I1)
            result = build_compare_immediate(builder, IF_NOT_EQUAL, result, 0);
        copier->map[value + i] = result;
    }
}

static bool is_open_marker(const Work *work, const Instruction *instruction) {
    RuntimeCall call = runtime_call(work, instruction);
    return call == CALL_HAS_WORKERS || call == CALL_ENTER || call == CALL_LEAVE;
}

/* Outside a kernel, only one that has workers can start a region. */
static bool drop_marker(Copier *copier, Value value) {
    const Guard *guard = copier->context;
    const Instruction *instruction = instruction_at(copier->from, value);
    if (runtime_call(guard->work, instruction) == CALL_HAS_WORKERS)
        copier->map[value] = build_constant(copier->builder, instruction->type, 1);
    return is_open_marker(guard->work, instruction);
}

static bool guard_instruction(Copier *copier, Value value) {
    Guard *guard = copier->context;
    if (guard->waits[value])
        build_barrier(copier->builder);
    if (guard->roles[value] != ROLE_GUARDED && guard->roles[value] != ROLE_SHARED)
        return drop_marker(copier, value);
    copy_in_main_thread(guard, copier, value);
    return true;
}

static void copy_guarded(Guard *guard) {
    Work *work = guard->work;
    const Body *body = work->body;
    const bool *is_team_slot = find_team_slots(work, guard->regions);
    Copier copier;
    start_copy(work, &copier, guard_instruction, guard);
    guard->mailbox = add_team_variable(work, 8, &guard->mailbox_variable);
    for (Value value = 1; value < body->instructions.count; value++)
        if (is_team_slot[value] && value != guard->context)
            copier.map[value] = add_team_variable(work, slot_size(body, value), NULL);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        if (guard->waits[block_at(body, id)->end - 1])
            build_barrier(work->builder);
        copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
}

bool guard_sequential_code(Work *work) {
    if (!work->openmp)
        return false;
    const Body *body = work->body;
    Facts facts = *facts_of(work, work->symbol);
    Guard guard = {.work = work};
    if (facts.form != FORM_GUARDED)
        return body_has(work, is_open_marker) && rewrite_body(work, drop_marker, &guard);
    Value publish = next_call(work, CALL_PUBLISH, 0);
    guard.context = publish ? call_operand(body, publish, 1) : 0;
    guard.regions = find_regions(work);
    guard.roles = ALLOCATE(work->scratch, uint8_t, body->instructions.count);
    guard.waits = ALLOCATE(work->scratch, bool, body->instructions.count);
    for (Value value = 1; value < body->instructions.count; value++)
        if (work->uses[value] && !guard.regions[value])
            guard.roles[value] = role_of(&guard, value);
    if (facts.environment->bytes[offsetof(KernelEnvironment, mode)] == KERNEL_GENERIC)
        share_decisive_loads(&guard);
    place_barriers(&guard);
    copy_guarded(&guard);
    return true;
}
