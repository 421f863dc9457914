/* Correct programs read uninitialized shared memory all the time: the tail of a partial tile, the
 * padding of a struct, a load that the compiler moved above its condition. So the read is no fault.
 * Its value is followed through registers and memory, and the fault is to let it out of the block.
 */
#include "sim/run/access.h"

static size_t taint_index(Operand operand, unsigned lane) {
    return (size_t)operand / OPERAND_ALIGNMENT * LANES + lane;
}

Taint taint_of(const Frame *frame, Operand operand, unsigned lane) {
    return frame->has_taints && !(operand & OPERAND_CONSTANT)
               ? frame->taints[taint_index(operand, lane)]
               : 0;
}

void set_taint(Frame *frame, Operand operand, unsigned lane, Taint taint) {
    if (!frame->has_taints) {
        if (!taint)
            return;
        size_t count = taint_index(frame->function->register_size, 0);
        if (!frame->taints)
            frame->taints = ALLOCATE_RAW(&frame->warp->worker->arena, Taint, count);
        memset(frame->taints, 0, count * sizeof(Taint));
        frame->has_taints = frame->warp->is_tainted = true;
    }
    frame->taints[taint_index(operand, lane)] = taint;
}

typedef enum Spread {
    SPREAD_ANY,    /* a tainted source taints the result */
    SPREAD_ALL,    /* the result may be made of the clean sources' bits alone */
    SPREAD_CHOSEN, /* selp */
    SPREAD_NONE,   /* the instruction sets the taints itself, or mixes too many values to tell */
} Spread;

static Spread spread_of(const Opcode *opcode) {
    static const char *const bitwise[] = {"mov", "and", "or", "lop3", "prmt", "bfi", "shf"};
    if (!opcode->signature || opcode->flow != FLOW_NEXT || strpbrk(opcode->signature, "mi"))
        return SPREAD_NONE;
    for (size_t i = 0; i < COUNT_OF(bitwise); i++)
        if (strcmp(opcode->name, bitwise[i]) == 0)
            return SPREAD_ALL;
    return strcmp(opcode->name, "selp") == 0 ? SPREAD_CHOSEN : SPREAD_ANY;
}

static Taint taint_of_sources(const Thread *thread, Spread spread) {
    const Instruction *instruction = thread->instruction;
    Taint taint = 0;
    for (unsigned i = instruction->result_count; i < instruction->operand_count; i++) {
        Operand operand = instruction->operands[i];
        if (operand & OPERAND_CONSTANT || (spread == SPREAD_CHOSEN && i == 1 + get(thread, 3)))
            continue;
        Taint source = taint_of(thread->frame, operand, thread->lane);
        if (!source && spread == SPREAD_ALL)
            return 0;
        taint = taint ? taint : source;
    }
    return taint;
}

void spread_taint(Frame *frame, const Instruction *instruction, Mask lanes) {
    if (!frame->has_taints || !instruction->result_count)
        return;
    Spread spread = spread_of(instruction->form->opcode);
    FOR_EACH_LANE(lane, lanes) {
        Taint taint = spread == SPREAD_NONE
                          ? 0
                          : taint_of_sources(&(Thread){frame, instruction, lane}, spread);
        for (unsigned i = 0; i < instruction->result_count; i++)
            set_taint(frame, instruction->operands[i], lane, taint);
    }
}

void require_initialized(const Thread *thread, Taint taint, const char *use) {
    if (taint && !thread->frame->warp->worker->has_deferred_fault)
        defer_fault(thread,
                    "a value that comes from a read of uninitialized shared memory at %s is %s",
                    describe_place(launch_of(thread->frame)->program, taint).text, use);
}
