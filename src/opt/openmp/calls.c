/* Recognizing the runtime's functions, and the helpers that the OpenMP passes share. */
#include "opt/openmp/openmp.h"

/* By prefix; the first that matches counts. These are clang 22's names. */
static const struct {
    const char *prefix;
    RuntimeCall call;
} names[] = {
    {"__kmpc_target_init", CALL_TARGET_INIT},
    {"__kmpc_parallel_60", CALL_PARALLEL},
    {"__kmpc_nvptx_parallel_reduce_nowait_v2", CALL_REDUCE},
    {"__kmpc_nvptx_teams_reduce_nowait_v2", CALL_TEAMS_REDUCE},
    {"__kmpc_copyprivate", CALL_COPYPRIVATE},
    {"__kmpc_distribute_static_init_", CALL_DISTRIBUTE_INIT},
    {"__kmpc_for_static_init_", CALL_FOR_INIT},
    {"__kmpc_get_hardware_num_threads_in_block", CALL_BLOCK_SIZE},
    {"__kmpc_alloc_shared", CALL_ALLOC_SHARED},
    {"__kmpc_free_shared", CALL_FREE_SHARED},
    {"__kmpc_", CALL_OTHER},
    {"__llptx_omp_allocate", CALL_ALLOCATE},
    {"__llptx_omp_context", CALL_CONTEXT},
    {"__llptx_omp_publish", CALL_PUBLISH},
    {"__llptx_omp_has_workers", CALL_HAS_WORKERS},
    {"__llptx_omp_enter", CALL_ENTER},
    {"__llptx_omp_leave", CALL_LEAVE},
    {"__llptx_omp_run_region", CALL_RUN_REGION},
    {"__llptx_omp_run_constructors", CALL_CONSTRUCTORS},
};

OpenMp *find_openmp_calls(Program *program) {
    OpenMp *openmp = ALLOCATE(program->arena, OpenMp, 1);
    for (SymbolId id = 0; id < program->symbols.count; id++) {
        const Symbol *symbol = symbol_at(program, id);
        Facts facts = {0};
        for (size_t i = 0; i < COUNT_OF(names) && id && !facts.call; i++)
            if (symbol->kind == SYMBOL_FUNCTION &&
                string_starts_with(symbol->name, string_of(names[i].prefix)))
                facts.call = names[i].call;
        openmp->symbols[facts.call] = id;
        ARRAY_PUSH(program->arena, &openmp->facts, facts);
    }
    return openmp;
}

Facts *facts_of(const Work *work, SymbolId symbol) {
    while (work->openmp->facts.count <= symbol)
        ARRAY_PUSH(work->program->arena, &work->openmp->facts, (Facts){0});
    return &work->openmp->facts.items[symbol];
}

RuntimeCall runtime_call(const Work *work, const Instruction *instruction) {
    if (instruction->opcode != OP_CALL)
        return CALL_NONE;
    return facts_of(work, direct_callee(work->program, work->body, instruction))->call;
}

Value next_call(const Work *work, RuntimeCall kind, Value after) {
    for (Value value = after + 1; value < work->body->instructions.count; value++)
        if (work->uses[value] && runtime_call(work, instruction_at(work->body, value)) == kind)
            return value;
    return 0;
}

SymbolId region_of(const Work *work, Value call) {
    const Instruction *body =
        instruction_at(work->body, call_operand(work->body, call, PARALLEL_BODY));
    const Symbol *symbol =
        body->opcode == OP_SYMBOL ? symbol_at(work->program, body->operands[0]) : NULL;
    if (!symbol || !has_body(symbol) ||
        signature_at(work->program, symbol->function->signature)->argument_count < 2)
        fail(work->program->diagnostics,
             place_position(work->program, instruction_at(work->body, call)->place),
             "this parallel region is not in the form that clang 22 gives one");
    return body->operands[0];
}

bool *find_reachable(const Work *work, SymbolId start) {
    bool *is_reached = ALLOCATE(work->scratch, bool, work->program->symbols.count);
    IdArray pending = {0};
    ARRAY_PUSH(work->scratch, &pending, start);
    while (pending.count) {
        IdArray references = facts_of(work, ARRAY_POP(&pending))->references;
        for (uint32_t i = 0; i < references.count; i++) {
            if (!is_reached[references.items[i]])
                ARRAY_PUSH(work->scratch, &pending, references.items[i]);
            is_reached[references.items[i]] = true;
        }
    }
    return is_reached;
}

/* A callee mostly has a higher number than its caller, so few rounds are needed. */
void spread_reaches(const Work *work) {
    Facts *all = work->openmp->facts.items;
    for (bool changed = true; changed;) {
        changed = false;
        for (Facts *facts = all + work->openmp->facts.count; facts-- > all;) {
            unsigned before = facts->reaches;
            for (uint32_t i = 0; i < facts->references.count; i++)
                facts->reaches |= all[facts->references.items[i]].reaches;
            changed |= facts->reaches != before;
        }
    }
}

void note_openmp_recursion(const Work *work) {
    for (SymbolId id = 1; id < work->program->symbols.count; id++)
        if (work->calls->callees[id].closes_cycle)
            facts_of(work, id)->reaches |= REACHES_RECURSION;
    spread_reaches(work);
}

Value call_symbol(Builder *builder, SymbolId function, Value first, Value second) {
    Value operands[] = {build_symbol(builder, function), first, second};
    return build_call(builder, symbol_at(builder->program, function)->function->signature,
                      (ValueList){operands, 1U + (first != 0) + (second != 0)});
}

void copy_call_with(Copier *copier, Value call, const uint32_t places[2], const Value values[2]) {
    const Instruction *instruction = instruction_at(copier->from, call);
    ValueList old = operands_of(copier->from, instruction);
    Value *operands = ALLOCATE_RAW(copier->builder->program->scratch, Value, old.count);
    for (uint32_t i = 0; i < old.count; i++)
        operands[i] = i == places[0]   ? values[0]
                      : i == places[1] ? values[1]
                                       : copy_value(copier, old.items[i]);
    build_call(copier->builder, instruction->operands[2], (ValueList){operands, old.count});
}

bool *find_regions(const Work *work) {
    const Body *body = work->body;
    bool *is_inside = ALLOCATE(work->scratch, bool, body->instructions.count);
    uint32_t *depths = ALLOCATE(work->scratch, uint32_t, body->blocks.count);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        uint32_t depth = depths[id];
        for (Value value = block->first; value < block->end; value++) {
            RuntimeCall call = runtime_call(work, instruction_at(body, value));
            depth -= call == CALL_LEAVE;
            is_inside[value] = depth;
            depth += call == CALL_ENTER;
        }
        for (uint32_t i = 0; i < block->edge_count; i++)
            depths[successor_edge(body, id, i)->target] = depth;
    }
    return is_inside;
}

Value add_team_variable(Work *work, uint32_t size, Variable **variable) {
    Symbol symbol = {.name = STRING("team_variable"),
                     .position = symbol_at(work->program, work->symbol)->position,
                     .kind = SYMBOL_VARIABLE,
                     .space = SPACE_SHARED};
    SymbolId id = program_add_symbol(work->program, symbol);
    Variable *added = symbol_at(work->program, id)->variable;
    *added = (Variable){.size = size, .alignment = WIDEST_ACCESS};
    if (variable)
        *variable = added;
    facts_of(work, work->symbol)->shared_size += (uint32_t)align_up(size, WIDEST_ACCESS);
    return build_space_cast(work->builder, build_symbol(work->builder, id), SPACE_SHARED,
                            SPACE_GENERIC);
}
