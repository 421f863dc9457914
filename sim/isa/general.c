/* The handlers that serve a row of the instruction set one lane at a time. */
#include "sim/isa/opcodes.h"

void run_each(Frame *frame, const Instruction *instruction, Mask lanes) {
    FOR_EACH_LANE(lane, lanes)
    instruction->form->opcode->each(&(Thread){frame, instruction, lane});
}

/* Computes from the sources' bits above `shift`, as `type` if that is given. */
static uint64_t compute_part(const Thread *thread, Type type, unsigned shift) {
    const Instruction *instruction = thread->instruction;
    const Form *form = instruction->form;
    uint64_t sources[MOST_ARGUMENTS] = {0};
    for (unsigned i = 1; i < instruction->operand_count; i++)
        sources[i - 1] =
            type_extend(type ? type : form->argument_types[i], get(thread, i) >> shift);
    return type_extend(type ? type : form->argument_types[0], form->opcode->compute(form, sources));
}

void run_compute(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    bool is_pair = form->element != form->types[0] && !form->types[1];
    FOR_EACH_LANE(lane, lanes) {
        Thread thread = {frame, instruction, lane};
        if (is_pair)
            put(&thread, 0,
                (uint16_t)compute_part(&thread, form->element, 0) |
                    compute_part(&thread, form->element, 16) << 16);
        else
            put(&thread, 0, compute_part(&thread, TYPE_NONE, 0));
    }
}
