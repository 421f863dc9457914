/* Where the variables of a team live.
 *
 * No thread can reach another's stack, so clang has the runtime allocate each variable whose
 * address it loses sight of. It misses some, and most of the others are never shared. So before
 * inlining, every variable that a parallel region might see is made an allocation. Afterwards each
 * becomes a slot again if a copy for each thread will do, or else a variable in shared memory. Only
 * what is too large, or has no fixed size, is left to the heap. */
#include "opt/openmp/openmp.h"

enum { LARGEST_COPIED = 1024, LARGEST_SLOT = 1 << 16 };

typedef enum Storage { AS_IT_IS, IN_SLOT, IN_SHARED_MEMORY, ON_HEAP } Storage;

typedef struct Placing {
    Work *work;
    uint8_t *homes; /* by Value */
} Placing;

/* What an allocation asks for, if that is a small constant; else zero. */
static uint32_t fixed_size(const Work *work, Value value) {
    if (!work->uses[value] ||
        runtime_call(work, instruction_at(work->body, value)) != CALL_ALLOC_SHARED)
        return 0;
    const Instruction *size = instruction_at(work->body, call_operand(work->body, value, 1));
    if (size->opcode != OP_CONSTANT || constant_bits(size) > LARGEST_SLOT)
        return 0;
    return max_u32(size->operands[0], 1);
}

static bool place(Copier *copier, Value value) {
    const Placing *placing = copier->context;
    Work *work = placing->work;
    const Body *body = copier->from;
    if (runtime_call(work, instruction_at(body, value)) == CALL_FREE_SHARED) {
        Storage home = placing->homes[base_of(body, call_operand(body, value, 1))];
        return home == IN_SLOT || home == IN_SHARED_MEMORY;
    }
    switch (placing->homes[value]) {
    case IN_SLOT:
        copier->map[value] = build_slot(work->builder, fixed_size(work, value), WIDEST_ACCESS);
        return true;
    case IN_SHARED_MEMORY:
        copier->map[value] = add_team_variable(work, fixed_size(work, value), NULL);
        return true;
    case ON_HEAP:
        copier->map[value] = call_symbol(work->builder, work->openmp->symbols[CALL_ALLOCATE],
                                         copy_value(copier, call_operand(body, value, 1)), 0);
        return true;
    default:
        return false;
    }
}

/* Gives one home to every allocation of a fixed size. */
static bool place_all(Work *work, Storage home) {
    Placing placing = {work, ALLOCATE(work->scratch, uint8_t, work->body->instructions.count)};
    bool any = false;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        placing.homes[value] = fixed_size(work, value) ? home : AS_IT_IS;
        any |= placing.homes[value];
    }
    return any && rewrite_body(work, place, &placing);
}

/* Whether an instruction may use an address in a way that is harmless to the caller's purpose. */
typedef bool Harmless(const Work *work, Value user, uint32_t place, const bool *regions);

/* Marks each value that is the base of an address with some other use. */
static bool *find_exposed(const Work *work, Harmless *is_harmless, const bool *regions) {
    const Body *body = work->body;
    bool *is_exposed = ALLOCATE(work->scratch, bool, body->instructions.count);
    for (Value value = 1; value < body->instructions.count; value++) {
        ValueList operands = operands_of(body, instruction_at(body, value));
        for (uint32_t i = 0; i < operands.count && work->uses[value]; i++)
            if (!is_harmless(work, value, i, regions))
                is_exposed[base_of(body, operands.items[i])] = true;
    }
    for (uint32_t edge = 1; edge < body->edges.count; edge++) {
        ValueList arguments = edge_arguments(body, edge_at(body, edge));
        for (uint32_t i = 0; i < arguments.count; i++)
            if (work->uses[block_at(body, edge_at(body, edge)->target)->first + i])
                is_exposed[base_of(body, arguments.items[i])] = true;
    }
    return is_exposed;
}

static bool stays_in_thread(const Work *work, Value user, uint32_t place, const bool *regions) {
    (void)regions;
    const Instruction *instruction = instruction_at(work->body, user);
    if (instruction->opcode == OP_CALL)
        return runtime_call(work, instruction);
    return is_block_operation(instruction) || instruction->opcode == OP_COMPARE ||
           (place == 0 && (is_memory_operation(instruction) || instruction->opcode == OP_OFFSET));
}

static bool allocate_exposed_slots(Work *work, RuntimeCall allocator) {
    const Body *body = work->body;
    Builder *builder = work->builder;
    const bool *is_exposed = find_exposed(work, stays_in_thread, NULL);
    IdArray addresses = {0};
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *address = instruction_at(body, value);
        if (address->opcode != OP_SLOT || !is_exposed[value])
            continue;
        Slot slot = body->slots.items[address->operands[0]];
        copier.map[value] = call_symbol(builder, work->openmp->symbols[allocator],
                                        build_constant(builder, TYPE_I64, slot.size), 0);
        ARRAY_PUSH(work->scratch, &addresses, copier.map[value]);
    }
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        bool returns = terminator_of(body, id)->opcode == OP_RETURN;
        for (uint32_t i = 0; returns && i < addresses.count; i++)
            call_symbol(builder, work->openmp->symbols[CALL_FREE_SHARED], addresses.items[i],
                        build_constant(builder, TYPE_I64, 0));
        copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
    return true;
}

static bool is_dynamic_allocation(const Work *work, Value value) {
    const Instruction *instruction = instruction_at(work->body, base_of(work->body, value));
    if (instruction->opcode == OP_TO_GENERIC)
        instruction = instruction_at(work->body, instruction->operands[0]);
    return instruction->opcode == OP_ASSEMBLY &&
           string_starts_with(template_at(work->program, instruction->operands[2])->text,
                              STRING("alloca"));
}

/* A region is handed its variables in memory. Such an array would stay on one thread's stack. */
static void refuse_shared_dynamic_arrays(const Work *work) {
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *store = instruction_at(work->body, value);
        if (store->opcode == OP_STORE && is_dynamic_allocation(work, store->operands[1]))
            fail(work->program->diagnostics, place_position(work->program, store->place),
                 "a parallel region on the device cannot share an array of variable length, as "
                 "from `alloca` or for a scan whose loop has variable bounds");
    }
}

bool mark_shared_variables(Work *work) {
    const Facts *facts = facts_of(work, work->symbol);
    if (facts->call)
        return false;
    /* `copyprivate` reads one thread's private variables from the others. */
    bool broadcasts = next_call(work, CALL_COPYPRIVATE, 0);
    if (!broadcasts && !(facts->reaches & REACHES_PARALLEL))
        return place_all(work, IN_SLOT);
    promote_slots(work);
    if (work->function->has_dynamic_stack && next_call(work, CALL_PARALLEL, 0))
        refuse_shared_dynamic_arrays(work);
    if (broadcasts)
        place_all(work, ON_HEAP);
    return allocate_exposed_slots(work, broadcasts ? CALL_ALLOCATE : CALL_ALLOC_SHARED);
}

/* Each thread can have a copy of what only sequential code writes, if promotion will then work. */
static bool allows_copies(const Work *work, Value user, uint32_t place, const bool *regions) {
    const Body *body = work->body;
    const Instruction *instruction = instruction_at(body, user);
    if (instruction->opcode == OP_OFFSET)
        return place == 0 && instruction_at(body, instruction->operands[1])->opcode == OP_CONSTANT;
    if (!is_memory_operation(instruction))
        return runtime_call(work, instruction) == CALL_FREE_SHARED;
    if (!access_is_plain(instruction->access))
        return false;
    if (is_block_operation(instruction))
        return instruction_at(body, instruction->operands[2])->opcode == OP_CONSTANT &&
               (place == 1 || !regions[user]);
    return place == 0 && (instruction->opcode == OP_LOAD || !regions[user]);
}

bool place_shared_variables(Work *work) {
    if (!work->openmp)
        return false;
    const Body *body = work->body;
    Facts facts = *facts_of(work, work->symbol);
    if (!(facts.reaches & REACHES_PARALLEL))
        return place_all(work, IN_SLOT);
    if (!next_call(work, CALL_ALLOC_SHARED, 0))
        return false;
    const bool *regions = find_regions(work);
    const bool *is_exposed = find_exposed(work, allows_copies, regions);
    Placing placing = {work, ALLOCATE(work->scratch, uint8_t, body->instructions.count)};
    bool any = false;
    for (Value value = 1; value < body->instructions.count; value++) {
        uint32_t size = fixed_size(work, value);
        if (size && (regions[value] || (size <= LARGEST_COPIED && !is_exposed[value]))) {
            placing.homes[value] = IN_SLOT;
            any = true;
        }
    }
    /* Promoting those may show that others are not exposed either, so shared memory comes last. */
    bool shares = !any && facts.form != FORM_UNDECIDED;
    for (Value value = 1; value < body->instructions.count && shares; value++) {
        uint32_t size = (uint32_t)align_up(fixed_size(work, value), WIDEST_ACCESS);
        if (size && facts.shared_size + size <= SHARED_BUDGET) {
            facts.shared_size += size;
            placing.homes[value] = IN_SHARED_MEMORY;
            any = true;
        }
    }
    return any && rewrite_body(work, place, &placing);
}
