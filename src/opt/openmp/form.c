/* Chooses a kernel's form, and answers the runtime's questions about it with constants. */
#include "opt/openmp/openmp.h"

typedef struct Chooser {
    Work *work;
    Form form;
    bool shares_context;
    Value context;
} Chooser;

/* A switch over the regions that the kernel may start. */
static void run_region(Work *work, Value number, Value arguments) {
    Builder *builder = work->builder;
    const bool *is_reached = find_reachable(work, work->symbol);
    Label done = builder_label(builder);
    for (SymbolId region = 1; region < work->program->symbols.count; region++) {
        SymbolId thunk = facts_of(work, region)->thunk;
        if (!thunk || !is_reached[thunk])
            continue;
        Label chosen = builder_label(builder);
        Label other = builder_label(builder);
        build_branch(builder, build_compare_immediate(builder, IF_EQUAL, number, region),
                     destination(chosen, NULL, 0), destination(other, NULL, 0));
        builder_enter(builder, chosen);
        call_symbol(builder, thunk, arguments, 0);
        build_jump(builder, destination(done, NULL, 0));
        builder_enter(builder, other);
    }
    build_jump(builder, destination(done, NULL, 0));
    builder_enter(builder, done);
}

static bool answer(Copier *copier, Value value) {
    Chooser *chooser = copier->context;
    const Body *body = copier->from;
    const Instruction *call = instruction_at(body, value);
    switch (runtime_call(chooser->work, call)) {
    case CALL_CONTEXT:
        if (!chooser->context) {
            uint32_t size = instruction_at(body, call_operand(body, value, 1))->operands[0];
            chooser->context = build_slot(copier->builder, size, 8);
        }
        copier->map[value] = chooser->context;
        return true;
    case CALL_PUBLISH:
        return !chooser->shares_context;
    case CALL_HAS_WORKERS:
        copier->map[value] =
            build_constant(copier->builder, call->type, chooser->form == FORM_WORKERS);
        return true;
    case CALL_RUN_REGION:
        run_region(chooser->work, copy_value(copier, call_operand(body, value, 1)),
                   copy_value(copier, call_operand(body, value, 2)));
        return true;
    default:
        return false;
    }
}

/* What the functions that the kernel has not taken in may lead to. */
static unsigned remaining_reaches(const Work *work) {
    unsigned reaches = 0;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (!work->uses[value])
            continue;
        if (instruction->opcode == OP_SYMBOL &&
            instruction->operands[0] != work->openmp->symbols[CALL_CONTEXT])
            reaches |= facts_of(work, instruction->operands[0])->reaches;
        else if (instruction->opcode == OP_CALL &&
                 !direct_callee(work->program, work->body, instruction))
            reaches |= facts_of(work, 0)->reaches | REACHES_RECURSION;
    }
    return reaches;
}

static void tell_host(const Work *work, const Facts *facts, Form form, bool is_recursive) {
    Variable *environment = facts->environment;
    uint8_t *bytes = arena_copy(work->program->arena, environment->bytes, environment->size);
    bytes[offsetof(KernelEnvironment, is_recursive)] = is_recursive;
    bytes[offsetof(KernelEnvironment, form)] = form;
    bytes[offsetof(KernelEnvironment, may_wrap)] = (facts->reaches & REACHES_UNSIGNED_LOOP) != 0;
    environment->bytes = bytes;
}

bool choose_kernel_form(Work *work) {
    if (!work->openmp || !work->function->is_kernel)
        return false;
    Facts facts = *facts_of(work, work->symbol);
    unsigned reaches = remaining_reaches(work);
    Chooser chooser = {work, FORM_SERIAL, .shares_context = reaches & REACHES_CONTEXT};
    if (facts.environment && facts.reaches & REACHES_PARALLEL)
        chooser.form = can_guard(work, chooser.shares_context) ? FORM_GUARDED : FORM_WORKERS;
    chooser.shares_context |= chooser.form == FORM_WORKERS;
    uint32_t *bound = work->function->bounds.max_threads;
    if (chooser.form == FORM_WORKERS && *bound)
        *bound = min_u32(*bound + WARP_SIZE, MOST_THREADS);
    facts_of(work, work->symbol)->form = chooser.form;
    if (facts.environment)
        tell_host(work, &facts, chooser.form, reaches & REACHES_RECURSION);
    return rewrite_body(work, answer, &chooser);
}
