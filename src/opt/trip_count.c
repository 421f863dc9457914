/* Counts a loop's iterations by running the few instructions that an exit depends on. That serves
 * counters that shift, multiply or walk over an array as well as those that add. */
#include "ir/evaluate.h"
#include "ir/fold.h"
#include "opt/loops.h"

enum { SLICE_LIMIT = 24 };

/* The number `base + bits`, where the base is a value from outside the loop, or zero for none. */
typedef struct Known {
    Value base;
    uint64_t bits;
} Known;

typedef struct Step {
    Value value;
    uint8_t operands[3]; /* earlier steps; for a parameter, the step that is its next value */
    bool is_parameter;
    bool is_computed;
    Known known;
} Step;

typedef struct Slice {
    const Body *body;
    const BlockId *blocks;
    const Loop *loop;
    Step steps[SLICE_LIMIT];
    uint32_t count;
} Slice;

static Known known_outside(const Body *body, Value value) {
    const Instruction *instruction = instruction_at(body, value);
    uint64_t offset = 0;
    if (instruction->opcode == OP_CONSTANT)
        return (Known){0, constant_bits(instruction)};
    if (has_immediate(body, instruction, OP_ADD, &offset) ||
        has_immediate(body, instruction, OP_OFFSET, &offset))
        return (Known){instruction->operands[0], offset};
    return (Known){value, 0};
}

/* Adds a value after its operands. Returns its step, or -1 if it cannot be run here. */
static int add_step(Slice *slice, Value value, unsigned depth) {
    for (uint32_t i = 0; i < slice->count; i++)
        if (slice->steps[i].value == value)
            return (int)i;
    const Instruction *instruction = instruction_at(slice->body, value);
    Step step = {.value = value};
    if (!loop_contains(slice->loop, slice->blocks[value])) {
        step.known = known_outside(slice->body, value);
    } else if (instruction->opcode == OP_PARAMETER && slice->blocks[value] == slice->loop->header) {
        step.is_parameter = true;
        step.known = known_outside(slice->body, start_value(slice->body, slice->loop, value));
    } else if (is_arithmetic(instruction) && depth) {
        step.is_computed = true;
        for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++) {
            int operand = add_step(slice, instruction->operands[i], depth - 1);
            if (operand < 0)
                return -1;
            step.operands[i] = (uint8_t)operand;
        }
    } else {
        return -1;
    }
    if (slice->count == SLICE_LIMIT)
        return -1;
    slice->steps[slice->count] = step;
    return (int)slice->count++;
}

/* Two offsets from one base compare as the offsets do, where the folder knows that neither wraps.
 */
static bool compares_by_offset(const Slice *slice, const Step *step, Value base) {
    const Instruction *comparison = instruction_at(slice->body, step->value);
    if (condition_swapped(comparison->detail) == comparison->detail ||
        instruction_at(slice->body, base)->opcode == OP_SLOT)
        return true;
    unsigned needed = comparison->detail & IF_SIGNED ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP;
    for (uint32_t i = 0; i < slice->count; i++) {
        const Instruction *sum = instruction_at(slice->body, slice->steps[i].value);
        if (slice->steps[i].value != base && (sum->opcode == OP_ADD || sum->opcode == OP_OFFSET) &&
            !(sum->flags & needed))
            return false;
    }
    return true;
}

static bool run_step(const Slice *slice, Step *step) {
    const Instruction *instruction = instruction_at(slice->body, step->value);
    uint64_t bits[3] = {0};
    Value bases[3] = {0};
    for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++) {
        bits[i] = slice->steps[step->operands[i]].known.bits;
        bases[i] = slice->steps[step->operands[i]].known.base;
    }
    step->known.base = 0;
    if (instruction->opcode == OP_ADD || instruction->opcode == OP_OFFSET) {
        if (bases[0] && bases[1])
            return false;
        step->known.base = bases[0] | bases[1];
    } else if (instruction->opcode == OP_COMPARE && bases[0]) {
        if (bases[0] != bases[1] || !compares_by_offset(slice, step, bases[0]))
            return false;
    } else if (bases[0] | bases[1] | bases[2]) {
        return false;
    }
    Type type = instruction_at(slice->body, instruction->operands[0])->type;
    return evaluate(instruction, type, bits, &step->known.bits);
}

static uint32_t count_until(Slice *slice, Value condition, bool outcome, uint32_t limit) {
    int test = add_step(slice, condition, SLICE_LIMIT);
    for (uint32_t i = 0; i < slice->count && test >= 0; i++) {
        if (!slice->steps[i].is_parameter)
            continue;
        int next = add_step(slice, next_value(slice->body, slice->loop, slice->steps[i].value),
                            SLICE_LIMIT);
        if (next < 0)
            return 0;
        slice->steps[i].operands[0] = (uint8_t)next;
    }
    Known before[SLICE_LIMIT] = {{0}};
    for (uint32_t trip = 1; trip <= limit && test >= 0; trip++) {
        for (uint32_t i = 0; i < slice->count; i++) {
            if (slice->steps[i].is_computed && !run_step(slice, &slice->steps[i]))
                return 0;
            before[i] = slice->steps[i].known;
        }
        if (before[test].base)
            return 0;
        if (before[test].bits == outcome)
            return trip;
        for (uint32_t i = 0; i < slice->count; i++)
            if (slice->steps[i].is_parameter)
                slice->steps[i].known = before[slice->steps[i].operands[0]];
    }
    return 0;
}

uint32_t find_trip_count(const Work *work, const BlockId *blocks, const Loop *loop,
                         uint32_t limit) {
    const Body *body = work->body;
    uint32_t least = 0;
    for (BlockId block = loop->latch; block >= loop->header;
         block = block_at(body, block)->dominator) {
        while (loop_at(body, block_at(body, block)->loop) != loop)
            block = loop_at(body, block_at(body, block)->loop)->preheader;
        int side = exit_side(body, loop, block);
        if (side < 0)
            continue;
        Slice slice = {.body = body, .blocks = blocks, .loop = loop};
        uint32_t count = count_until(&slice, terminator_of(body, block)->operands[0], side == 0,
                                     least ? least : limit);
        least = count ? count : least;
    }
    return least;
}
