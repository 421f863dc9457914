/* What the lanes of a warp do together. Each has posted its value and its members by the time that
 * these run, perhaps from another instruction. */
#include "sim/isa/opcodes.h"

/* The lane that this one reads, or a negative number if that is out of range. */
static int shuffle_source(const Form *form, int lane, uint32_t distance, uint32_t bounds) {
    int offset = (int)(distance & 31);
    int segment = (int)(bounds >> 8 & 31);
    int last = (lane & segment) | ((int)(bounds & 31) & ~segment);
    if (has(form, WORD_UP))
        return lane - offset >= last ? lane - offset : -1;
    int source = has(form, WORD_DOWN)   ? lane + offset
                 : has(form, WORD_BFLY) ? lane ^ offset
                                        : (lane & segment) | (offset & ~segment);
    return source <= last ? source : -1;
}

static void shuffle(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Warp *warp = frame->warp;
    const Operand *operands = instruction->operands;
    uint32_t *results = operand_data(frame, operands[0]);
    const uint32_t *distances = operand_data(frame, operands[3]);
    const uint32_t *bounds = operand_data(frame, operands[4]);
    Mask in_range = 0;
    FOR_EACH_LANE(lane, lanes) {
        int found = shuffle_source(instruction->form, (int)lane, distances[lane], bounds[lane]);
        unsigned source = found < 0 ? lane : (unsigned)found;
        in_range |= (Mask)(found >= 0) << lane;
        results[lane] = (uint32_t)warp->posted[source];
        if (UNLIKELY(warp->is_tainted))
            set_taint(frame, operands[0], lane, warp->posted_taints[source]);
    }
    write_predicate(frame, operands[1], lanes, in_range);
}

static Mask members_of(const Warp *warp, unsigned lane) {
    return warp->members[lane] & warp->live;
}

static Mask lanes_that_posted(const Warp *warp, uint64_t value) {
    Mask lanes = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        lanes |= (Mask)(warp->posted[lane] == value) << lane;
    return lanes;
}

static void vote(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    Mask true_lanes = lanes_that_posted(frame->warp, 1);
    FOR_EACH_LANE(lane, lanes) {
        Mask members = members_of(frame->warp, lane);
        Mask ayes = true_lanes & members;
        Mask result = has(form, WORD_BALLOT) ? ayes
                      : has(form, WORD_ANY)  ? ayes != 0
                                             : ayes == members || (has(form, WORD_UNI) && !ayes);
        write_lane(frame, instruction->operands[0], lane, result);
    }
}

static void match(const Thread *thread) {
    const Warp *warp = thread->frame->warp;
    Mask members = members_of(warp, thread->lane);
    Mask same = lanes_that_posted(warp, warp->posted[thread->lane]) & members;
    put(thread, 0, has(thread->instruction->form, WORD_ANY) || same == members ? same : 0);
    put(thread, 1, same == members);
}

static void reduce(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Warp *warp = frame->warp;
    const Form *form = instruction->form;
    Mask reduced = 0;
    uint64_t total = 0;
    FOR_EACH_LANE(lane, lanes) {
        Mask members = members_of(warp, lane);
        if (members != reduced) {
            total = warp->posted[lane];
            FOR_EACH_LANE(other, members & ~((Mask)1 << lane))
                total = combine(form->operation, form->types[0], total, warp->posted[other], 0);
            reduced = members;
        }
        write_lane(frame, instruction->operands[0], lane, total);
    }
}

static void elect(const Thread *thread) {
    unsigned leader = trailing_zeros(members_of(thread->frame->warp, thread->lane));
    put(thread, 0, leader);
    put(thread, 1, leader == thread->lane);
}

static void read_active_mask(Frame *frame, const Instruction *instruction, Mask lanes) {
    FOR_EACH_LANE(lane, lanes)
        write_lane(frame, instruction->operands[0], lane, lanes);
}

const Opcode collective_opcodes[] = {
    {"shfl", 0, ONLY(B32), "U|uuu?u", .run = shuffle, .flow = FLOW_COLLECTIVE},
    {"vote", 0, ONLY(PRED) | ONLY(B32), "Tp?u", .run = vote, .flow = FLOW_COLLECTIVE},
    {"match", WORD_SYNC, ONLY(B32) | ONLY(B64), "A|tu", .each = match, .flow = FLOW_COLLECTIVE},
    {"redux", WORD_SYNC, TYPES_32, "Ttu", .run = reduce, .flow = FLOW_COLLECTIVE},
    {"elect", WORD_SYNC, UNTYPED, "U|u", .each = elect, .flow = FLOW_COLLECTIVE},
    {"activemask", 0, ONLY(B32), "U", .run = read_active_mask},
    {0},
};
