/* Inlining.
 *
 * On a GPU a call hides address spaces and forces arguments' targets into local memory, so nearly
 * everything is worth inlining. Small functions go into their callers bottom-up, while each is
 * being simplified. The rest go top-down into the functions that are emitted, callees of callees in
 * the same copy, so that a deep chain of calls is copied once and not once for each level. */
#include "opt/passes.h"

enum {
    SMALL_SIZE = 120,      /* inlined early and everywhere */
    LARGE_SIZE = 6000,     /* the most that is inlined in more than one place */
    GROWTH_LIMIT = 120000, /* the most that all copies of a function of middling size may add */
    LARGEST_PROMOTED_FRAME = 1024, /* a smaller one may well end up in registers */
    FRAME_LIMIT = 32768,           /* the most stack that all copies of a function may take */
    BODY_LIMIT = 400000, /* the most that a body may grow past the size of the whole program */
};

/* A body that is being copied: the caller's own at the bottom, then one for each open call. */
typedef struct Frame {
    Copier copier;
    SymbolId symbol;
    BlockId block;
    Value next; /* the instruction to go on with; zero before the block is entered */
    Label exit; /* where its returns lead */
} Frame;

typedef struct Inliner {
    Work *work;
    bool only_small;
    ARRAY(Frame) frames;
} Inliner;

static bool is_worth_inlining(const Work *work, SymbolId id, bool only_small) {
    const Symbol *symbol = symbol_at(work->program, id);
    const Callee *callee = &work->calls->callees[id];
    if (!has_body(symbol) || callee->closes_cycle || callee->is_being_inlined || id == work->symbol)
        return false;
    const Function *function = symbol->function;
    if (function->is_kernel || function->has_dynamic_stack || function->inlining == INLINE_NEVER)
        return false;
    if (work->program->options->level == 0)
        return function->inlining == INLINE_ALWAYS;
    /* Calls share one frame, but each copy has slots of its own. */
    if (callee->use_count > 1 && callee->frame_size > LARGEST_PROMOTED_FRAME &&
        (uint64_t)callee->frame_size * callee->use_count > FRAME_LIMIT)
        return false;
    if (callee->size <= SMALL_SIZE || only_small)
        return callee->size <= SMALL_SIZE;
    return function->inlining == INLINE_ALWAYS || callee->use_count <= 1 ||
           (callee->size <= LARGE_SIZE &&
            (uint64_t)callee->size * callee->use_count <= GROWTH_LIMIT);
}

static bool same_types(const Piece *left, const Piece *right, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (left[i].type != right[i].type)
            return false;
    return true;
}

/* A call through another type of function is sound if the same values pass the same way. */
static bool signatures_agree(const Signature *call, const Signature *own) {
    if (call == own)
        return true;
    if (call->parameter_count != own->parameter_count ||
        call->argument_count != own->argument_count ||
        call->result.piece_count != own->result.piece_count)
        return false;
    for (uint32_t i = 0; i < call->parameter_count; i++)
        if (call->parameters[i].passing != own->parameters[i].passing)
            return false;
    return same_types(call->arguments, own->arguments, own->argument_count) &&
           same_types(call->results, own->results, own->result.piece_count);
}

/* The function to inline for a call, or zero. It is judged by the callee's new value, which may be
 * a function that an inlined caller was given as an argument. */
static SymbolId callee_to_inline(const Inliner *inliner, Copier *copier, const Instruction *call) {
    const Work *work = inliner->work;
    Value address = copy_value(copier, operands_of(copier->from, call).items[0]);
    const Instruction *callee = built(work->builder, address);
    if (callee->opcode != OP_SYMBOL ||
        !is_worth_inlining(work, callee->operands[0], inliner->only_small) ||
        work->builder->body.instructions.count > work->calls->program_size + BODY_LIMIT)
        return 0;
    SignatureId own = symbol_at(work->program, callee->operands[0])->function->signature;
    return signatures_agree(signature_at(work->program, call->operands[2]),
                            signature_at(work->program, own))
               ? callee->operands[0]
               : 0;
}

static ValueList copy_values(Copier *copier, const Value *values, uint32_t count) {
    Value *copies = ALLOCATE_RAW(copier->builder->program->scratch, Value, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = copy_value(copier, values[i]);
    return (ValueList){copies, count};
}

static void open_call(Inliner *inliner, const Instruction *call, SymbolId callee) {
    Work *work = inliner->work;
    Copier *caller = &ARRAY_LAST(&inliner->frames).copier;
    ValueList operands = operands_of(caller->from, call);
    Frame frame = {.symbol = callee, .exit = builder_label(work->builder)};
    const Body *body = &symbol_at(work->program, callee)->function->body;
    if (location_of_place(call->place))
        body = body_inlined_at(work->program->arena, work->scratch, &work->program->debug, body,
                               location_of_place(call->place));
    copier_start(&frame.copier, work->builder, body, NULL,
                 copy_values(caller, operands.items + 1, operands.count - 1));
    work->calls->callees[callee].is_being_inlined = true;
    ARRAY_PUSH(work->scratch, &inliner->frames, frame);
}

static void leave_block(Frame *frame) {
    frame->block++;
    frame->next = 0;
}

static void close_call(Inliner *inliner) {
    Builder *builder = inliner->work->builder;
    Frame callee = ARRAY_POP(&inliner->frames);
    Frame *caller = &ARRAY_LAST(&inliner->frames);
    inliner->work->calls->callees[callee.symbol].is_being_inlined = false;
    if (!builder_enter(builder, callee.exit)) {
        leave_block(caller);
        return;
    }
    Value call = caller->next - 1;
    for (uint32_t i = 0; i < builder->parameters.count; i++)
        caller->copier.map[call + i] = builder_parameter(builder, i);
}

/* Copies the top frame's block, up to its end or to a call that is then opened. */
static void advance(Inliner *inliner) {
    Frame *frame = &ARRAY_LAST(&inliner->frames);
    Copier *copier = &frame->copier;
    const Block *block = block_at(copier->from, frame->block);
    if (!frame->next) {
        if (!copy_block_entry(copier, frame->block)) {
            leave_block(frame);
            return;
        }
        frame->next = block->first + block->parameter_count;
    }
    while (frame->next < block->end - 1) {
        Value value = frame->next++;
        const Instruction *instruction = instruction_at(copier->from, value);
        if (!copier->uses[value] || is_floating(instruction))
            continue;
        copier->builder->place = instruction->place;
        SymbolId callee =
            instruction->opcode == OP_CALL ? callee_to_inline(inliner, copier, instruction) : 0;
        if (callee) {
            open_call(inliner, instruction, callee);
            return;
        }
        copy_instruction(copier, value);
    }
    const Instruction *terminator = terminator_of(copier->from, frame->block);
    if (terminator->opcode == OP_RETURN && frame->exit) {
        ValueList results = operands_of(copier->from, terminator);
        results = copy_values(copier, results.items, results.count);
        copier->builder->place = terminator->place;
        build_jump(copier->builder, destination(frame->exit, results.items, results.count));
    } else {
        copy_terminator(copier, frame->block);
    }
    leave_block(frame);
}

static bool has_call_to_inline(const Work *work, bool only_small) {
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (instruction->opcode == OP_CALL && work->uses[value] &&
            is_worth_inlining(work, direct_callee(work->program, work->body, instruction),
                              only_small))
            return true;
    }
    return false;
}

static bool inline_into(Work *work, bool only_small) {
    if (!has_call_to_inline(work, only_small))
        return false;
    Inliner inliner = {.work = work, .only_small = only_small};
    Frame own = {.symbol = work->symbol};
    start_copy(work, &own.copier, NULL, NULL);
    ARRAY_PUSH(work->scratch, &inliner.frames, own);
    for (;;) {
        const Frame *top = &ARRAY_LAST(&inliner.frames);
        if (top->block < top->copier.from->blocks.count)
            advance(&inliner);
        else if (inliner.frames.count > 1)
            close_call(&inliner);
        else
            break;
    }
    finish_copy(work, &own.copier);
    return true;
}

bool inline_small_calls(Work *work) {
    return inline_into(work, true);
}

bool inline_calls(Work *work) {
    return inline_into(work, false);
}

void measure_for_inlining(Work *work) {
    uint64_t size = 0;
    uint64_t frame_size = 0;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (!work->uses[value] || instruction->opcode <= OP_RESULT)
            continue;
        size++;
        SymbolId callee = instruction->opcode == OP_CALL
                              ? direct_callee(work->program, work->body, instruction)
                              : 0;
        if (callee && is_worth_inlining(work, callee, false)) {
            size += work->calls->callees[callee].size;
            frame_size += work->calls->callees[callee].frame_size;
        }
    }
    for (uint32_t slot = 0; slot < work->body->slots.count; slot++)
        frame_size += work->body->slots.items[slot].size;
    Callee *own = &work->calls->callees[work->symbol];
    own->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    own->frame_size = frame_size < UINT32_MAX ? (uint32_t)frame_size : UINT32_MAX;
}
