/* Brings clang's OpenMP code into the form that our runtime expects, before anything is inlined. */
#include "opt/openmp/openmp.h"

enum { DEFAULT_THREAD_BOUND = 128, CONSTRUCTOR_SIZE = 24, CONSTRUCTOR_FUNCTION = 8 };

static void for_each_function(Work *work, Pass *pass) {
    for (SymbolId id = 1; id < work->program->symbols.count; id++) {
        if (!has_body(symbol_at(work->program, id)))
            continue;
        ArenaMark mark = arena_mark(work->scratch);
        select_function(work, id);
        pass(work);
        arena_rewind(work->scratch, mark);
    }
}

/* ---- Parallel regions ---- */

static SignatureId thunk_signature(Program *program) {
    Parameter parameter = {.size = 8, .alignment = 8, .piece_count = 1, .passing = PASS_SCALAR};
    Piece piece = {.type = TYPE_I64};
    Signature signature = {
        .parameters = &parameter, .arguments = &piece, .parameter_count = 1, .argument_count = 1};
    return program_intern_signature(program, &signature);
}

/* A region's body takes the addresses of two thread numbers, and then a word for each variable. */
static void add_thunk(Work *work, SymbolId region) {
    Program *program = work->program;
    Builder *builder = work->builder;
    Symbol symbol = {.name = symbol_at(program, region)->name,
                     .position = symbol_at(program, region)->position};
    SymbolId id = program_add_symbol(program, symbol);
    Function *body = symbol_at(program, region)->function;
    Function *thunk = symbol_at(program, id)->function;
    *thunk = (Function){
        .signature = thunk_signature(program), .inlining = INLINE_ALWAYS, .effects = EFFECT_ALL};
    if (body->inlining != INLINE_NEVER)
        body->inlining = INLINE_ALWAYS;
    uint32_t count = signature_at(program, body->signature)->argument_count;
    Value *operands = ALLOCATE_RAW(work->scratch, Value, 1 + count);
    Value array = builder_start(builder, thunk, 0).items[0];
    builder->place = symbol.position;
    operands[0] = build_symbol(builder, region);
    operands[1] = operands[2] = build_slot(builder, 4, 4);
    build_store(builder, build_constant(builder, TYPE_I32, 0), operands[1], 0,
                access_in(SPACE_GENERIC, 4));
    for (uint32_t i = 2; i < count; i++)
        operands[1 + i] = build_load(builder, TYPE_I64, array, (int32_t)(8 * (i - 2)),
                                     access_in(SPACE_GENERIC, 8));
    build_call(builder, body->signature, (ValueList){operands, 1 + count});
    build_return(builder, (ValueList){0});
    builder_finish(builder);
    facts_of(work, region)->thunk = id;
}

/* The runtime gets the region's number in place of its body, and the thunk for clang's wrapper. */
static bool pass_thunk(Copier *copier, Value value) {
    Work *work = copier->context;
    if (runtime_call(work, instruction_at(copier->from, value)) != CALL_PARALLEL)
        return false;
    SymbolId region = region_of(work, value);
    Value values[] = {build_constant(work->builder, TYPE_I64, region),
                      build_symbol(work->builder, facts_of(work, region)->thunk)};
    copy_call_with(copier, value, (uint32_t[]){PARALLEL_BODY, PARALLEL_WRAPPER}, values);
    return true;
}

static bool add_thunks(Work *work) {
    for (Value call = 0; (call = next_call(work, CALL_PARALLEL, call));)
        if (!facts_of(work, region_of(work, call))->thunk)
            add_thunk(work, region_of(work, call));
    return false;
}

static bool pass_thunks(Work *work) {
    return next_call(work, CALL_PARALLEL, 0) && rewrite_body(work, pass_thunk, work);
}

/* The functions that clang writes for a reduction take any structure to be aligned to 8 bytes. That
 * is made true of variables, and not claimed of the teams' records. */
static bool mend_reduction_alignment(Work *work) {
    Body *body = &work->function->body;
    bool is_helper =
        string_starts_with(symbol_at(work->program, work->symbol)->name, STRING("_omp_reduction_"));
    if (!is_helper && !next_call(work, CALL_REDUCE, 0) && !next_call(work, CALL_TEAMS_REDUCE, 0))
        return false;
    for (uint32_t i = 0; i < body->slots.count; i++)
        body->slots.items[i].alignment = max_u32(body->slots.items[i].alignment, 8);
    for (Value value = 1; value < body->instructions.count && is_helper; value++) {
        Instruction *copy = &body->instructions.items[value];
        if (copy->opcode == OP_MEMCPY)
            copy->access.alignment_log2 = copy->access.source_alignment_log2 = 0;
    }
    return true;
}

/* ---- Kernels ---- */

static bool skip_start(Copier *copier, Value value) {
    if (runtime_call(copier->context, instruction_at(copier->from, value)) != CALL_TARGET_INIT)
        return false;
    copier->map[value] = build_constant(copier->builder, TYPE_I32, UINT32_MAX);
    return true;
}

static Variable *environment_of(const Work *work, Value call) {
    const Instruction *address = instruction_at(work->body, call_operand(work->body, call, 1));
    if (address->opcode == OP_TO_GENERIC)
        address = instruction_at(work->body, address->operands[0]);
    const Symbol *symbol =
        address->opcode == OP_SYMBOL ? symbol_at(work->program, address->operands[0]) : NULL;
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !symbol->variable->bytes ||
        symbol->variable->size < sizeof(KernelEnvironment) || !work->function->is_kernel)
        fail(work->program->diagnostics, symbol_at(work->program, work->symbol)->position,
             "this target region is not in the form that clang 22 gives one");
    return symbol->variable;
}

/* clang stores a kernel's arguments before it starts the runtime. That too is for thread 0. */
static bool start_runtime_first(Work *work) {
    Builder *builder = work->builder;
    Value call = next_call(work, CALL_TARGET_INIT, 0);
    if (!call)
        return false;
    facts_of(work, work->symbol)->environment = environment_of(work, call);
    if (work->function->bounds.max_threads[0] == DEFAULT_THREAD_BOUND)
        memset(work->function->bounds.max_threads, 0, sizeof work->function->bounds.max_threads);
    Copier copier;
    start_copy(work, &copier, skip_start, work);
    builder->place = instruction_at(work->body, call)->place;
    Value role = call_symbol(builder, work->openmp->symbols[CALL_TARGET_INIT],
                             build_constant(builder, TYPE_I64, 0),
                             copy_value(&copier, block_at(work->body, 0)->first));
    Label main = builder_label(builder);
    Label done = builder_label(builder);
    build_branch(builder, build_compare_immediate(builder, IF_EQUAL, role, UINT32_MAX),
                 destination(main, NULL, 0), destination(done, NULL, 0));
    builder_enter(builder, done);
    build_return(builder, (ValueList){0});
    builder_enter(builder, main);
    copy_blocks(&copier, 0, work->body->blocks.count);
    finish_copy(work, &copier);
    return true;
}

static uint32_t priority_of(const Variable *list, const Relocation *function) {
    uint32_t priority = 0;
    if (list->bytes)
        memcpy(&priority, list->bytes + function->offset - CONSTRUCTOR_FUNCTION, sizeof priority);
    return priority;
}

/* Gives the runtime's function a body that calls llvm.global_ctors, in order of priority. */
static void call_constructors(Work *work, Symbol *list) {
    Symbol *caller = symbol_at(work->program, work->openmp->symbols[CALL_CONSTRUCTORS]);
    const Variable *variable = list->variable;
    caller->linkage = LINKAGE_INTERNAL;
    caller->function->inlining = INLINE_ALWAYS;
    builder_start(work->builder, caller->function, 0);
    work->builder->place = list->position;
    for (uint64_t priority = 0, next = 0; priority <= UINT32_MAX; priority = next) {
        next = UINT64_MAX;
        for (uint32_t i = 0; i < variable->relocation_count; i++) {
            const Relocation *function = &variable->relocations[i];
            if (function->offset % CONSTRUCTOR_SIZE != CONSTRUCTOR_FUNCTION ||
                symbol_at(work->program, function->symbol)->kind != SYMBOL_FUNCTION)
                continue;
            uint32_t own = priority_of(variable, function);
            if (own == priority)
                call_symbol(work->builder, function->symbol, 0, 0);
            else if (own > priority && own < next)
                next = own;
        }
    }
    build_return(work->builder, (ValueList){0});
    builder_finish(work->builder);
    list->is_root = false;
    list->variable->relocation_count = 0;
}

static void settle_constructors(Work *work) {
    for (SymbolId id = 1; id < work->program->symbols.count; id++) {
        Symbol *symbol = symbol_at(work->program, id);
        if (string_is(symbol->name, "llvm.global_ctors") &&
            work->openmp->symbols[CALL_CONSTRUCTORS])
            call_constructors(work, symbol);
        if (string_is(symbol->name, CONSTRUCTING_KERNEL)) {
            symbol->is_root = true;
            symbol->linkage = LINKAGE_EXPORTED;
        }
    }
}

/* ---- What leads to what ---- */

static void note_reference(const Work *work, SymbolId from, SymbolId to) {
    if (!to || symbol_at(work->program, to)->kind == SYMBOL_FUNCTION)
        ARRAY_PUSH(work->program->arena, &facts_of(work, from)->references, to);
}

static bool list_references(Work *work) {
    const Body *body = work->body;
    uint32_t *calls = ALLOCATE(work->scratch, uint32_t, body->instructions.count);
    bool is_runtime = facts_of(work, work->symbol)->call;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (instruction->opcode != OP_CALL)
            continue;
        /* These call the functions that they are given, and do not keep them. */
        RuntimeCall call = runtime_call(work, instruction);
        bool only_calls = call >= CALL_PARALLEL && call <= CALL_TEAMS_REDUCE;
        for (uint32_t i = 0; i < (only_calls ? instruction->operands[1] : 1); i++)
            calls[call_operand(body, value, i)]++;
        if (!is_runtime && !direct_callee(work->program, body, instruction))
            note_reference(work, work->symbol, 0);
    }
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (instruction->opcode != OP_SYMBOL || !work->uses[value])
            continue;
        note_reference(work, work->symbol, instruction->operands[0]);
        if (work->uses[value] > calls[value] && !is_runtime)
            note_reference(work, 0, instruction->operands[0]);
    }
    return false;
}

static void find_reaches(Work *work) {
    const SymbolId *symbols = work->openmp->symbols;
    for_each_function(work, list_references);
    for (SymbolId id = 1; id < work->program->symbols.count; id++) {
        const Symbol *symbol = symbol_at(work->program, id);
        uint32_t count = symbol->kind == SYMBOL_VARIABLE ? symbol->variable->relocation_count : 0;
        for (uint32_t i = 0; i < count; i++)
            note_reference(work, 0, symbol->variable->relocations[i].symbol);
    }
    facts_of(work, work->program->symbols.count);
    if (symbols[CALL_CONTEXT])
        facts_of(work, symbols[CALL_CONTEXT])->reaches |= REACHES_CONTEXT;
    if (symbols[CALL_PARALLEL])
        facts_of(work, symbols[CALL_PARALLEL])->reaches |= REACHES_PARALLEL;
    spread_reaches(work);
}

void prepare_openmp(Work *work) {
    work->openmp = find_openmp_calls(work->program);
    settle_constructors(work);
    widen_indirect_entries(work);
    for_each_function(work, add_thunks);
    for_each_function(work, fuse_distribute_loops);
    for_each_function(work, flatten_cyclic_loops);
    for_each_function(work, pass_thunks);
    for_each_function(work, mend_reduction_alignment);
    find_reaches(work);
    for_each_function(work, mark_shared_variables);
    for_each_function(work, start_runtime_first);
}
