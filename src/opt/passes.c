#include "opt/passes.h"

static void recount_uses(Work *work) {
    uint32_t count = work->body->instructions.count;
    if (count > work->uses_capacity) {
        work->uses_capacity = max_u32(count, 2 * work->uses_capacity);
        work->uses = ALLOCATE_RAW(work->program->arena, uint32_t, work->uses_capacity);
    }
    count_uses_into(work->program, work->body, work->uses);
}

void select_function(Work *work, SymbolId symbol) {
    work->symbol = symbol;
    work->function = symbol_at(work->program, symbol)->function;
    work->body = &work->function->body;
    recount_uses(work);
}

void start_copy(Work *work, Copier *copier, Rewrite *rewrite, void *context) {
    copier_start(copier, work->builder, work->body, work->uses,
                 builder_start(work->builder, work->function, 0));
    copier->rewrite = rewrite;
    copier->context = context;
}

/* Promotion comes back here, but its own copy keeps nothing in memory. */
void finish_copy(Work *work, const Copier *copier) {
    builder_finish(work->builder);
    recount_uses(work);
    if (copier->homes)
        promote_slots(work);
}

bool rewrite_body(Work *work, Rewrite *rewrite, void *context) {
    Copier copier;
    start_copy(work, &copier, rewrite, context);
    copy_blocks(&copier, 0, work->body->blocks.count);
    finish_copy(work, &copier);
    return true;
}

bool rewrite_with_parameters(Work *work, Rewrite *rewrite, ExtendEdge *extend_edge,
                             Receive *receive, void *context) {
    Copier copier;
    start_copy(work, &copier, rewrite, context);
    copier.extend_edge = extend_edge;
    for (BlockId id = 0; id < work->body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        receive(&copier, id, work->builder->parameters.items + copier.own_parameter_count);
        copy_block_instructions(&copier, id);
        copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
    return true;
}

const Parameter *parameter_at(const Work *work, Value address) {
    const Signature *signature = signature_at(work->program, work->function->signature);
    uint32_t piece = address - block_at(work->body, 0)->first;
    if (piece >= signature->argument_count)
        return NULL;
    const Parameter *parameter = parameter_of_piece(signature, piece);
    return parameter->passing == PASS_BY_ADDRESS ? parameter : NULL;
}
