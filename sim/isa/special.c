/* Special registers, such as %tid.x. */
#include "sim/isa/opcodes.h"

/* X(name, spelling). Those that have an axis come first, then those that differ between lanes. */
// clang-format off
#define SPECIALS(X)                                                                                \
    X(TID, "tid") X(NTID, "ntid") X(CTAID, "ctaid") X(NCTAID, "nctaid") X(CLUSTERID, "clusterid")  \
    X(NCLUSTERID, "nclusterid") X(CLUSTER_CTAID, "cluster_ctaid")                                  \
    X(CLUSTER_NCTAID, "cluster_nctaid")                                                            \
    X(LANEID, "laneid") X(LANEMASK_EQ, "lanemask_eq") X(LANEMASK_LE, "lanemask_le")                \
    X(LANEMASK_LT, "lanemask_lt") X(LANEMASK_GE, "lanemask_ge") X(LANEMASK_GT, "lanemask_gt")      \
    X(CLUSTER_CTARANK, "cluster_ctarank") X(CLUSTER_NCTARANK, "cluster_nctarank")                  \
    X(IS_EXPLICIT_CLUSTER, "is_explicit_cluster")                                                  \
    X(WARPID, "warpid") X(NWARPID, "nwarpid") X(SMID, "smid") X(NSMID, "nsmid")                    \
    X(GRIDID, "gridid")                                                                            \
    X(CLOCK, "clock") X(CLOCK64, "clock64") X(GLOBALTIMER, "globaltimer")                          \
    X(GLOBALTIMER_LO, "globaltimer_lo") X(CLOCK_HI, "clock_hi")                                    \
    X(GLOBALTIMER_HI, "globaltimer_hi")                                                            \
    X(DYNAMIC_SMEM_SIZE, "dynamic_smem_size") X(TOTAL_SMEM_SIZE, "total_smem_size")                \
    X(AGGR_SMEM_SIZE, "aggr_smem_size")                                                            \
    X(WORKSPACE_HIGH, "envreg1") X(WORKSPACE_LOW, "envreg2") X(GRAPH, "current_graph_exec")        \
    X(RESERVED_BEGIN, "reserved_smem_offset_begin") X(RESERVED_0, "reserved_smem_offset_0")        \
    X(RESERVED_1, "reserved_smem_offset_1") X(RESERVED_END, "reserved_smem_offset_end")            \
    X(RESERVED_CAP, "reserved_smem_offset_cap")
// clang-format on

#define SPECIAL_ENUMERATOR(name, spelling) SPECIAL_##name,
#define SPECIAL_SPELLING(name, spelling) spelling,
typedef enum Special { SPECIAL_NONE, SPECIALS(SPECIAL_ENUMERATOR) SPECIAL_ZERO } Special;

enum { AXES = 4 };

static bool is_numbered(String name, const char *prefix) {
    return string_consume(&name, prefix) && name.length && is_digit(*name.data);
}

uint32_t special_register_named(String name) {
    static const char *const spellings[] = {"", SPECIALS(SPECIAL_SPELLING)};
    static const char *const axes[] = {".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"};
    if (!string_consume(&name, "%"))
        return 0;
    for (Special special = SPECIAL_TID; special < SPECIAL_ZERO; special++) {
        String rest = name;
        if (!string_consume(&rest, spellings[special]))
            continue;
        if (special >= SPECIAL_LANEID && !rest.length)
            return special * AXES;
        for (uint32_t i = 0; i < COUNT_OF(axes) && special < SPECIAL_LANEID; i++)
            if (string_is(rest, axes[i]))
                return i % AXES < 3 ? special * AXES + i % AXES : SPECIAL_ZERO * AXES;
    }
    return is_numbered(name, "envreg") || is_numbered(name, "pm") ? SPECIAL_ZERO * AXES : 0;
}

bool special_register_is_reserved_shared(uint32_t special) {
    return special / AXES >= SPECIAL_RESERVED_BEGIN && special / AXES <= SPECIAL_RESERVED_CAP;
}

static uint64_t own_shared(const Warp *warp, uint32_t offset) {
    return warp->block->rank << CLUSTER_RANK_SHIFT | offset;
}

static uint64_t uniform_value(Warp *warp, Special special, unsigned axis) {
    const Launch *launch = warp->worker->launch;
    const Shape *shape = &launch->shape;
    uint64_t shared_size = align_up(launch->kernel->shared_size + shape->shared_size, 128);
    switch (special) {
    case SPECIAL_NTID:
        return shape->block[axis];
    case SPECIAL_CTAID:
        return warp->block->index[axis];
    case SPECIAL_NCTAID:
        return shape->grid[axis];
    case SPECIAL_CLUSTERID:
        return warp->cluster->index[axis];
    case SPECIAL_NCLUSTERID:
        return shape->grid[axis] / shape->cluster[axis];
    case SPECIAL_CLUSTER_CTAID:
        return warp->block->index[axis] % shape->cluster[axis];
    case SPECIAL_CLUSTER_NCTAID:
        return shape->cluster[axis];
    case SPECIAL_CLUSTER_CTARANK:
        return warp->block->rank;
    case SPECIAL_CLUSTER_NCTARANK:
        return launch->cluster_blocks;
    case SPECIAL_IS_EXPLICIT_CLUSTER:
        return launch->has_explicit_cluster;
    case SPECIAL_WARPID:
        return warp->index;
    case SPECIAL_NWARPID:
        return MOST_MULTIPROCESSOR_THREADS / LANES;
    case SPECIAL_SMID:
        return warp->block->index[0] % MULTIPROCESSOR_COUNT;
    case SPECIAL_NSMID:
        return MULTIPROCESSOR_COUNT;
    case SPECIAL_GRIDID:
        return launch->id;
    case SPECIAL_DYNAMIC_SMEM_SIZE:
        return shape->shared_size;
    case SPECIAL_TOTAL_SMEM_SIZE:
        return shared_size;
    case SPECIAL_AGGR_SMEM_SIZE:
        return shared_size + FIRST_SHARED_ADDRESS;
    case SPECIAL_WORKSPACE_HIGH:
        return launch->workspace >> 32;
    case SPECIAL_WORKSPACE_LOW:
        return (uint32_t)launch->workspace;
    case SPECIAL_RESERVED_BEGIN:
    case SPECIAL_RESERVED_0:
    case SPECIAL_RESERVED_1:
        return own_shared(warp, RESERVED_SHARED_START);
    case SPECIAL_RESERVED_END:
    case SPECIAL_RESERVED_CAP:
        return own_shared(warp, RESERVED_SHARED_END);
    default:
        if (special < SPECIAL_CLOCK || special > SPECIAL_GLOBALTIMER_HI)
            return 0;
        note_poll(warp);
        return monotonic_time() >> (special >= SPECIAL_CLOCK_HI ? 32 : 0);
    }
}

static uint32_t lane_value(Special special, unsigned lane) {
    Mask own = (Mask)1 << lane;
    const uint32_t values[] = {lane, own, own | (own - 1), own - 1, ~(own - 1), ~(own | (own - 1))};
    return values[special - SPECIAL_LANEID];
}

static void broadcast(Frame *frame, Operand result, Mask lanes, uint64_t value) {
    if (lanes == ALL_LANES && !(result & (OPERAND_WIDE | OPERAND_PREDICATE))) {
        uint32_t *words = operand_data(frame, result);
        for (unsigned lane = 0; lane < LANES; lane++)
            words[lane] = (uint32_t)value;
        return;
    }
    FOR_EACH_LANE(lane, lanes)
        write_lane(frame, result, lane, value);
}

void read_special_register(Frame *frame, const Instruction *instruction, Mask lanes) {
    Special special = (Special)(instruction->immediate / AXES);
    unsigned axis = instruction->immediate % AXES;
    Operand result = instruction->operands[0];
    const uint32_t *indexes = frame->warp->thread_index[axis];
    if (special == SPECIAL_TID && lanes == ALL_LANES &&
        !(result & (OPERAND_WIDE | OPERAND_PREDICATE))) {
        memcpy(operand_data(frame, result), indexes, NARROW_SIZE);
    } else if (special == SPECIAL_TID ||
               (special >= SPECIAL_LANEID && special <= SPECIAL_LANEMASK_GT)) {
        FOR_EACH_LANE(lane, lanes)
            write_lane(frame, result, lane,
                       special == SPECIAL_TID ? indexes[lane] : lane_value(special, lane));
    } else {
        broadcast(frame, result, lanes, uniform_value(frame->warp, special, axis));
    }
}

void read_shared_address(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Function *kernel = launch_of(frame)->kernel;
    uint32_t start = kernel->dynamic_shared_start;
    for (uint32_t i = 0; i < kernel->shared.count; i++)
        if (kernel->shared.items[i].symbol == instruction->immediate)
            start = kernel->shared.items[i].start;
    broadcast(frame, instruction->operands[0], lanes, own_shared(frame->warp, start));
}
