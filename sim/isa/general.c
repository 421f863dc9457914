/* The handlers that serve a row of the instruction set one lane at a time. */
#include "sim/isa/opcodes.h"

enum { MOST_SOURCES = 4 };

void run_each(Frame *frame, const Instruction *instruction, Mask lanes) {
    FOR_EACH_LANE(lane, lanes)
        instruction->form->opcode->each(&(Thread){frame, instruction, lane});
}

/* Each lane's value of an operand, from the bits above `shift`, extended as `type`. */
static void read_source(const Frame *frame, Operand operand, Mask lanes, Type type, unsigned shift,
                        uint64_t (*sources)[MOST_SOURCES], unsigned index) {
    uint64_t mask = low_mask(type_bits[type]);
    uint64_t sign = type_is_signed(type) ? mask / 2 + 1 : 0;
    FOR_EACH_LANE(lane, lanes)
        sources[lane][index] = ((read_lane(frame, operand, lane) >> shift & mask) ^ sign) - sign;
}

/* Computes the whole result, or if `element` is given, one half of a pair. */
static void compute_part(const Frame *frame, const Instruction *instruction, Mask lanes,
                         Type element, unsigned shift, uint64_t *results) {
    const Form *form = instruction->form;
    uint64_t sources[LANES][MOST_SOURCES];
    FOR_EACH_LANE(lane, lanes)
        memset(sources[lane], 0, sizeof sources[lane]);
    for (unsigned i = 1; i < instruction->operand_count; i++)
        read_source(frame, instruction->operands[i], lanes,
                    element ? element : form->argument_types[i], shift, sources, i - 1);
    FOR_EACH_LANE(lane, lanes)
        results[lane] = form->opcode->compute(form, sources[lane]);
}

void run_compute(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    Operand result = instruction->operands[0];
    uint64_t values[LANES];
    if (form->element != form->types[0] && !form->types[1]) {
        uint64_t upper[LANES];
        compute_part(frame, instruction, lanes, form->element, 0, values);
        compute_part(frame, instruction, lanes, form->element, 16, upper);
        FOR_EACH_LANE(lane, lanes)
            write_lane(frame, result, lane, (uint16_t)values[lane] | upper[lane] << 16);
    } else {
        Type type = form->argument_types[0];
        compute_part(frame, instruction, lanes, TYPE_NONE, 0, values);
        FOR_EACH_LANE(lane, lanes)
            write_lane(frame, result, lane, type_extend(type, values[lane]));
    }
}
