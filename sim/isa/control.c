/* Instructions that the scheduler serves, those that stop a kernel, and those that only tune it. */
#include "sim/isa/opcodes.h"

void run_nothing(Frame *frame, const Instruction *instruction, Mask lanes) {
    (void)frame;
    (void)instruction;
    (void)lanes;
}

void run_missing(Frame *frame, const Instruction *instruction, Mask lanes) {
    fault(&(Thread){frame, instruction, first_lane(lanes)}, CUDA_ERROR_ILLEGAL_INSTRUCTION,
          "the simulator lacks the instruction '%.*s'",
          STRING_ARGUMENTS(instruction->form->mnemonic));
}

static void trap(const Thread *thread) {
    fault(thread, CUDA_ERROR_LAUNCH_FAILED, "the kernel has trapped");
}

static void give_way(Frame *frame, const Instruction *instruction, Mask lanes) {
    (void)instruction;
    (void)lanes;
    note_poll(frame->warp);
}

static void create_policy(const Thread *thread) {
    put(thread, 0, 0);
}

const Opcode control_opcodes[] = {
    {"bra", 0, UNTYPED, "", .flow = FLOW_BRANCH},
    {"brx", WORD_IDX, UNTYPED, "u", .flow = FLOW_SWITCH},
    {"call", 0, UNTYPED, "", .flow = FLOW_CALL},
    {"ret", 0, UNTYPED, "", .flow = FLOW_RETURN},
    {"exit", 0, UNTYPED, "", .flow = FLOW_EXIT},
    {"bar.warp", WORD_SYNC, UNTYPED, "u", .run = run_nothing, .flow = FLOW_COLLECTIVE},
    {"bar", WORD_RED, ONLY(U32) | ONLY(PRED), "Tua?p", .flow = FLOW_BARRIER},
    {"bar", 0, UNTYPED, "u?u", .flow = FLOW_BARRIER},
    {"barrier.cluster.arrive", 0, UNTYPED, "", .run = arrive_at_cluster},
    {"barrier.cluster.wait", 0, UNTYPED, "", .flow = FLOW_CLUSTER_WAIT},
    {"barrier", WORD_RED, ONLY(U32) | ONLY(PRED), "Tua?p", .flow = FLOW_BARRIER},
    {"barrier", 0, UNTYPED, "u?u", .flow = FLOW_BARRIER},
    {"trap", 0, UNTYPED, "", .each = trap},
    {"brkpt", 0, UNTYPED, "", .each = trap},
    {"nanosleep", 0, TYPES_32, "u", .run = give_way},
    {"createpolicy", WORD_RANGE, ONLY(B64), "Qmuu", .each = create_policy},
    {"createpolicy", 0, ONLY(B64), "Q?a", .each = create_policy},
    {"prefetch", 0, UNTYPED, "m", .run = run_nothing},
    {"prefetchu", 0, UNTYPED, "m", .run = run_nothing},
    {"applypriority", 0, UNTYPED, "mu", .run = run_nothing},
    {"discard", 0, UNTYPED, "mu", .run = run_nothing},
    {"griddepcontrol", 0, UNTYPED, "", .run = run_nothing},
    {"setmaxnreg", 0, TYPES_32, "u", .run = run_nothing},
    {"pmevent", 0, UNTYPED, "u", .run = run_nothing},
    {"wgmma", .run = run_missing},
    {"tcgen05", .run = run_missing},
    {"tensormap", .run = run_missing},
    {"multimem", .run = run_missing},
    {"clusterlaunchcontrol", .run = run_missing},
    {0},
};
