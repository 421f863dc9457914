/* Makes one loop of the two or three that clang nests to share out iterations.
 *
 * For `distribute parallel for`, clang has a team take one iteration for each thread, start a
 * parallel region for them, and come back for more. Where the program names no dist_schedule, the
 * team takes its whole share at once instead. For a plain `for`, clang loops over chunks and then
 * within each, even if a chunk is one iteration.
 *
 * Both run on clang's code as it is imported, where every variable is still in a slot. */
#include "opt/loops.h"
#include "opt/openmp/openmp.h"

typedef struct Reshaping {
    Schedule *schedules; /* by Value: what a call is to ask for, if not zero */
    bool *runs_once;     /* by LoopId */
    bool *is_narrowed;   /* by Value: a comparison that is to be made in 32 bits */
} Reshaping;

static bool is_number(const Body *body, Value value, int64_t number) {
    const Instruction *instruction = instruction_at(body, value);
    return instruction->opcode == OP_CONSTANT && constant_signed(instruction) == number;
}

static bool asks_for(const Body *body, Value call, Schedule schedule) {
    const Instruction *given = instruction_at(body, call_operand(body, call, INIT_SCHEDULE));
    return given->opcode == OP_CONSTANT && (constant_bits(given) & SCHEDULE_MASK) == schedule;
}

static bool has_single_chunks(const Body *body, Value call) {
    return asks_for(body, call, SCHEDULE_STATIC_CHUNKS) &&
           is_number(body, call_operand(body, call, INIT_CHUNK), 1);
}

static bool can_run_once(const Body *body, LoopId id) {
    const Loop *loop = loop_at(body, id);
    return id && !block_at(body, loop->header)->parameter_count &&
           exit_side(body, loop, loop->header) >= 0 &&
           terminator_of(body, loop->latch)->opcode == OP_JUMP;
}

/* The first load or store of a slot in a block, or zero. */
static Value access_in_block(const Body *body, BlockId block, Opcode opcode, Value slot) {
    for (Value value = block_at(body, block)->first; value < block_at(body, block)->end; value++)
        if (instruction_at(body, value)->opcode == opcode &&
            instruction_at(body, value)->operands[0] == slot)
            return value;
    return 0;
}

/* The next loop after `previous` that moves on by the stride that a call gives, or zero. There are
 * two where an `if` clause chooses between versions. */
static LoopId stepping_loop(const Body *body, Value call, LoopId previous) {
    Value stride = call_operand(body, call, INIT_STRIDE);
    for (BlockId id = previous ? loop_at(body, previous)->latch + 1 : 0; id < body->blocks.count;
         id++)
        if (block_at(body, id)->first > call && access_in_block(body, id, OP_LOAD, stride))
            return block_at(body, id)->loop;
    return 0;
}

static Reshaping start_reshaping(const Work *work) {
    return (Reshaping){ALLOCATE(work->scratch, Schedule, work->body->instructions.count),
                       ALLOCATE(work->scratch, bool, work->body->loops.count),
                       ALLOCATE(work->scratch, bool, work->body->instructions.count)};
}

static bool narrow_test(Copier *copier, Value value) {
    Instruction test = copy_operands(copier, value);
    for (unsigned side = 0; side < 2; side++)
        test.operands[side] = build_resize(copier->builder, TYPE_I32, test.operands[side], false);
    copier->map[value] = build(copier->builder, test);
    return true;
}

static bool change_schedule(Copier *copier, Value value) {
    const Reshaping *reshaping = copier->context;
    if (reshaping->is_narrowed[value])
        return narrow_test(copier, value);
    Schedule schedule = reshaping->schedules[value];
    if (!schedule)
        return false;
    Value number = build_constant(copier->builder, TYPE_I32, schedule);
    copy_call_with(copier, value, (uint32_t[]){INIT_SCHEDULE, INIT_SCHEDULE},
                   (Value[]){number, number});
    return true;
}

static bool reshape(Work *work, Reshaping *reshaping) {
    const Body *body = work->body;
    Copier copier;
    start_copy(work, &copier, change_schedule, reshaping);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        const Loop *loop = loop_at(body, block_at(body, id)->loop);
        if (reshaping->runs_once[block_at(body, id)->loop] && loop->latch == id) {
            uint32_t side = (uint32_t)exit_side(body, loop, loop->header);
            build_jump(work->builder, copy_edge(&copier, successor_edge(body, loop->header, side)));
        } else {
            copy_terminator(&copier, id);
        }
    }
    finish_copy(work, &copier);
    return true;
}

static bool has_default_chunk(const Work *work, Value call) {
    const Instruction *chunk =
        instruction_at(work->body, call_operand(work->body, call, INIT_CHUNK));
    if (is_extension(chunk))
        chunk = instruction_at(work->body, chunk->operands[0]);
    return asks_for(work->body, call, SCHEDULE_TEAM_CHUNKS) &&
           runtime_call(work, chunk) == CALL_BLOCK_SIZE;
}

/* Whether a region's loop takes one iteration at a time, in each of its versions. */
static bool is_cyclic(const Work *work, SymbolId region) {
    Work inner = *work;
    inner.body = &symbol_at(work->program, region)->function->body;
    inner.uses = count_uses(work->program, inner.body);
    Value call = next_call(&inner, CALL_FOR_INIT, 0);
    for (Value next = call; next; next = next_call(&inner, CALL_FOR_INIT, next))
        if (!has_single_chunks(inner.body, next))
            return false;
    return call;
}

/* The call that starts the parallel region in a loop, or zero. */
static Value parallel_call_in(const Work *work, LoopId id) {
    const Loop *loop = loop_at(work->body, id);
    Value call = next_call(work, CALL_PARALLEL, block_at(work->body, loop->header)->first);
    return call < block_at(work->body, loop->latch)->end ? call : 0;
}

static bool can_span_grid(const Work *work, Value parallel) {
    return is_number(work->body, call_operand(work->body, parallel, PARALLEL_IF), 1) &&
           is_number(work->body, call_operand(work->body, parallel, PARALLEL_THREADS), -1) &&
           is_cyclic(work, region_of(work, parallel));
}

bool fuse_distribute_loops(Work *work) {
    const Body *body = work->body;
    Value call = next_call(work, CALL_DISTRIBUTE_INIT, 0);
    if (!call || !has_default_chunk(work, call) || !stepping_loop(body, call, 0))
        return false;
    bool spans_grid = true;
    for (LoopId loop = 0; (loop = stepping_loop(body, call, loop));) {
        if (!can_run_once(body, loop) || !parallel_call_in(work, loop))
            return false;
        spans_grid &= can_span_grid(work, parallel_call_in(work, loop));
    }
    Reshaping reshaping = start_reshaping(work);
    reshaping.schedules[call] = spans_grid ? SCHEDULE_GRID_TEAMS : SCHEDULE_TEAMS;
    for (LoopId loop = 0; (loop = stepping_loop(body, call, loop));) {
        Value parallel = parallel_call_in(work, loop);
        Facts *region = facts_of(work, region_of(work, parallel));
        region->spans_grid = spans_grid;
        region->reduces_over_teams = next_call(work, CALL_TEAMS_REDUCE, parallel);
        reshaping.runs_once[loop] = true;
    }
    return reshape(work, &reshaping);
}

/* With the upper bound left at the loop's end, the loop over chunks is the whole loop. */
static bool flatten_chunks(Work *work, Reshaping *reshaping, Value call) {
    const Body *body = work->body;
    Value upper = call_operand(body, call, INIT_UPPER);
    LoopId outer = stepping_loop(body, call, 0);
    Value step = outer ? access_in_block(body, loop_at(body, outer)->latch, OP_STORE, upper) : 0;
    IdArray inner = {0};
    for (LoopId id = outer + 1; step && id < body->loops.count; id++) {
        if (loop_at(body, id)->parent != outer)
            continue;
        if (!can_run_once(body, id) ||
            !access_in_block(body, loop_at(body, id)->header, OP_LOAD, upper))
            return false;
        ARRAY_PUSH(work->scratch, &inner, id);
    }
    if (!inner.count)
        return false;
    for (uint32_t i = 0; i < inner.count; i++)
        reshaping->runs_once[inner.items[i]] = true;
    work->uses[step] = 0;
    reshaping->schedules[call] = SCHEDULE_CYCLIC;
    return true;
}

/* clang widens a 32-bit counter to compare it, without a sign. The host keeps the last step from
 * wrapping that way, though it may take a signed counter past its range. */
static void count_in_32_bits(Work *work, Reshaping *reshaping, const Loop *loop, Value stride) {
    Body *body = &work->function->body;
    const Instruction *branch = terminator_of(body, loop->header);
    const Instruction *test = instruction_at(body, branch->operands[0]);
    Value step = access_in_block(body, loop->latch, OP_LOAD, stride);
    if (!step || instruction_at(body, step)->type != TYPE_I32)
        return;
    for (Value value = step; value < block_at(body, loop->latch)->end; value++) {
        Instruction *sum = &body->instructions.items[value];
        if (sum->opcode == OP_ADD && (sum->operands[0] == step || sum->operands[1] == step))
            sum->flags = FLAG_NO_UNSIGNED_WRAP;
    }
    if (branch->opcode == OP_BRANCH && test->opcode == OP_COMPARE && !(test->detail & IF_SIGNED))
        reshaping->is_narrowed[branch->operands[0]] = true;
}

/* Unless the teams must reduce, the host gives each thread only a few iterations. */
static void spread_over_grid(Work *work, Reshaping *reshaping, Value call) {
    reshaping->schedules[call] = SCHEDULE_GRID;
    LoopId id = stepping_loop(work->body, call, 0);
    if (!id)
        return;
    const Loop *loop = loop_at(work->body, id);
    count_in_32_bits(work, reshaping, loop, call_operand(work->body, call, INIT_STRIDE));
    Block *header = &work->function->body.blocks.items[loop->header];
    if (!header->unroll && !facts_of(work, work->symbol)->reduces_over_teams)
        header->unroll = UNROLL_NEVER;
}

static bool counts_unsigned_in_32_bits(const Work *work, Value call) {
    SymbolId callee = direct_callee(work->program, work->body, instruction_at(work->body, call));
    return string_is(symbol_at(work->program, callee)->name, "__kmpc_for_static_init_4u");
}

bool flatten_cyclic_loops(Work *work) {
    Value call = next_call(work, CALL_FOR_INIT, 0);
    if (!call)
        return false;
    if (counts_unsigned_in_32_bits(work, call))
        facts_of(work, work->symbol)->reaches |= REACHES_UNSIGNED_LOOP;
    Reshaping reshaping = start_reshaping(work);
    bool spans_grid = facts_of(work, work->symbol)->spans_grid;
    bool changed = spans_grid;
    for (; call; call = next_call(work, CALL_FOR_INIT, call)) {
        if (spans_grid)
            spread_over_grid(work, &reshaping, call);
        else if (has_single_chunks(work->body, call))
            changed |= flatten_chunks(work, &reshaping, call);
    }
    return changed && reshape(work, &reshaping);
}
