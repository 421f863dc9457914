/* Intrinsics by which threads learn where they are, wait for each other and exchange values. */
#include "read/nvvm/table.h"

/* Special registers -------------------------------------------------------------------------- */

static void lower_constant(Invocation *invocation) {
    invocation->results[0] =
        build_constant(invocation->builder, TYPE_I32, invocation->intrinsic->row->detail);
}

static void read_up_to(Invocation *invocation, uint64_t largest) {
    if (!largest) {
        invocation->results[0] = build_constant(invocation->builder, TYPE_I32, 0);
        return;
    }
    unsigned zeros = leading_zeros(largest) - 32;
    nvvm_build_ptx(invocation, max_u32(zeros, invocation->call->leading_zeros));
}

/* The row's detail is how many bits the register's value can have. */
static void lower_narrow_register(Invocation *invocation) {
    read_up_to(invocation, low_mask(invocation->intrinsic->row->detail));
}

static unsigned captured_axis(const Invocation *invocation) {
    return (unsigned)(invocation->intrinsic->captures[0].data[0] - 'x');
}

/* The size that the calling kernel requires of its blocks along an axis, or zero. */
static uint32_t required_size(const Function *function, unsigned axis) {
    const uint32_t *sizes = function->bounds.required_threads;
    if (!function->is_kernel || !(sizes[0] | sizes[1] | sizes[2]))
        return 0;
    return max_u32(sizes[axis], 1);
}

/* A kernel's maximum bounds only the product of the sizes, whichever axes it names. */
static uint32_t largest_size(const Function *function, unsigned axis) {
    if (required_size(function, axis))
        return required_size(function, axis);
    uint32_t largest = axis == 2 ? 64 : 1024;
    const uint32_t *sizes = function->bounds.max_threads;
    if (!function->is_kernel || !(sizes[0] | sizes[1] | sizes[2]))
        return largest;
    uint32_t product = 1;
    for (unsigned i = 0; i < 3; i++)
        product *= min_u32(max_u32(sizes[i], 1), largest);
    return min_u32(product, largest);
}

static void lower_thread_index(Invocation *invocation) {
    const Function *function = invocation->builder->function;
    read_up_to(invocation, largest_size(function, captured_axis(invocation)) - 1);
}

static void lower_block_size(Invocation *invocation) {
    const Function *function = invocation->builder->function;
    unsigned axis = captured_axis(invocation);
    uint32_t size = required_size(function, axis);
    if (size)
        invocation->results[0] = build_constant(invocation->builder, TYPE_I32, size);
    else
        read_up_to(invocation, largest_size(function, axis));
}

#define GRID                                                                                       \
    "{ctaid|nctaid|clusterid|nclusterid|cluster.ctaid=cluster_ctaid|"                              \
    "cluster.nctaid=cluster_nctaid}"

static const Row special_registers[] = {
    {"tid.{x|y|z}", "u32()", "mov.u32 $0, %tid.#1", .lower = lower_thread_index},
    {"ntid.{x|y|z}", "u32()", "mov.u32 $0, %ntid.#1", .lower = lower_block_size},
    {GRID ".x", "u32()", "mov.u32 $0, %#1.x", lower_narrow_register, .detail = 31},
    {GRID ".{y|z}", "u32()", "mov.u32 $0, %#1.#2", lower_narrow_register, .detail = 16},
    {GRID ".w", "u32()", .lower = lower_constant, .detail = 0},
    {"{tid|ntid}.w", "u32()", .lower = lower_constant, .detail = 0},
    {"warpsize", "u32()", .lower = lower_constant, .detail = 32},
    {"laneid", "u32()", "mov.u32 $0, %laneid", lower_narrow_register, .detail = 5},
    {"lanemask.{eq|le|lt|ge|gt}", "u32()", .ptx = "mov.u32 $0, %lanemask_#1"},
    {"cluster.{ctarank|nctarank}", "u32()", .ptx = "mov.u32 $0, %cluster_#1"},
    {"{nwarpid|nsmid|gridid}", "u32()", .ptx = "mov.u32 $0, %#1"},
    {"{total|aggr|dynamic}_smem_size", "u32()", .ptx = "mov.u32 $0, %#1_smem_size"},
    {"reserved_smem_offset_{begin|end|cap|0|1}", "b32()",
     .ptx = "mov.b32 $0, %reserved_smem_offset_#1"},
    {"envreg{|1|2}{0|1|2|3|4|5|6|7|8|9}", "b32()", .ptx = "mov.b32 $0, %envreg#1#2"},
    {"envreg3{0|1}", "b32()", .ptx = "mov.b32 $0, %envreg3#1"},
    /* Time passes, and a thread may be moved. */
    {"{clock|warpid|smid|pm0|pm1|pm2|pm3|pm4|globaltimer.lo=globaltimer_lo}", "u32()",
     "mov.u32 $0, %#1", .effects = EFFECT_VOLATILE},
    {"{clock64|globaltimer}", "u64()", "mov.u64 $0, %#1", .effects = EFFECT_VOLATILE},
};

const Family nvvm_special_registers = {"llvm.nvvm.read.ptx.sreg.", special_registers,
                                       COUNT_OF(special_registers)};

/* Barriers and warps ------------------------------------------------------------------------- */

enum { MODE_INPUT = 1, MODE_COUNT = 4 };

/* For NVVM's shuffle and vote. Front ends that keep every variable in memory pass a mode that is
 * constant only once optimized, so it selects among all four instructions until then. */
static void lower_by_mode(Invocation *invocation) {
    Builder *builder = invocation->builder;
    Value mode = invocation->inputs[MODE_INPUT];
    if (is_constant(builder, mode)) {
        nvvm_build_ptx(invocation, 0);
        return;
    }
    Destination cases[MODE_COUNT];
    for (uint32_t i = 0; i < MODE_COUNT; i++)
        cases[i] = (Destination){.label = builder_label(builder), .case_value = i};
    Label done = builder_label(builder);
    build_switch(builder, mode, cases, MODE_COUNT);
    for (uint32_t i = 0; i < MODE_COUNT; i++) {
        if (!builder_enter(builder, cases[i].label))
            continue;
        invocation->inputs[MODE_INPUT] = build_constant(builder, TYPE_I32, i);
        nvvm_build_ptx(invocation, 0);
        build_jump(builder, destination(done, invocation->results, 2));
    }
    builder_enter(builder, done);
    invocation->results[0] = builder_parameter(builder, 0);
    invocation->results[1] = builder_parameter(builder, 1);
}

#define BARRIER "u32~0..15"
#define THREAD_COUNT "u32~0..1024/32"
#define ALIGNMENT "{.aligned=bar|=barrier}"
#define REDUCTION "{popc=popc.u32,u32|and=and.pred,pred|or=or.pred,pred}"
#define SHUFFLE "{up|down|bfly|idx}.{i32=b32|f32}"
#define VOTE "{all=all.pred,pred|any=any.pred,pred|uni=uni.pred,pred|ballot=ballot.b32,b32}"
#define LANES "{=b32|=i64_as_b32}" /* up to LLVM 14, as wide as what is matched */
#define CANCELLATION(query)                                                                        \
    "{ .reg .b128 %answer; mov.b128 %answer, {$1}; clusterlaunchcontrol.query_cancel." query       \
    ".b128 $0, %answer; }"

static const Row threads[] = {
    {"barrier0", "()", "bar.sync 0", .effects = EFFECT_ALL},
    {"bar{rier0|0}.popc", "u32(i32_as_pred)", "bar.red.popc.u32 $0, 0, $1", .effects = EFFECT_ALL},
    {"bar{rier0|0}.{and|or}", "i32_as_pred(i32_as_pred)", "bar.red.#2.pred $0, 0, $1",
     .effects = EFFECT_ALL},
    {"barrier.cta.sync" ALIGNMENT ".all", "(" BARRIER ")", "#1.sync", .effects = EFFECT_ALL},
    {"barrier.cta.sync" ALIGNMENT ".count", "(" BARRIER " " THREAD_COUNT ")", "#1.sync",
     .effects = EFFECT_ALL},
    {"barrier.cta.arrive" ALIGNMENT ".count", "(" BARRIER " u32~32..1024/32)", "#1.arrive",
     .effects = EFFECT_ALL},
    {"barrier.cta.red." REDUCTION ALIGNMENT ".all", "#2(" BARRIER " pred)", "#3.red.#1",
     .effects = EFFECT_ALL},
    {"barrier.cta.red." REDUCTION ALIGNMENT ".count", "#2(" BARRIER " " THREAD_COUNT " pred)",
     "#3.red.#1", .effects = EFFECT_ALL},
    {"bar{.sync=|rier.n=|rier.sync=rier}", "(" BARRIER ")", "bar#1.sync", .effects = EFFECT_ALL},
    {"barrier{=bar|.sync.cnt=barrier}", "(" BARRIER " " THREAD_COUNT ")", "#1.sync",
     .effects = EFFECT_ALL},
    {"bar.warp.sync", "(u32)", "bar.warp.sync", .effects = EFFECT_ALL},
    {"barrier.cluster.{arrive|arrive.relaxed|wait}{|.aligned}", "()", "barrier.cluster.#1#2",
     .effects = EFFECT_ALL},
    {"cluster.barrier", "(u32=0..16)",
     "barrier.cluster.$0(arrive|wait|!|!|!|!|!|!|!|!|!|!|!|!|!|!|arrive.relaxed)",
     .effects = EFFECT_ALL},

    {"shfl.sync." SHUFFLE, "#2(u32 #2 u32 u32)", "shfl.sync.#1.b32 $0, $2, $3, $4, $1",
     .effects = EFFECTS_OF_EXCHANGE},
    {"shfl.sync." SHUFFLE "p", "#2 pred(u32 #2 u32 u32)", "shfl.sync.#1.b32 $0|$1, $3, $4, $5, $2",
     .effects = EFFECTS_OF_EXCHANGE},
    {"shfl.sync.i32", "b32 pred(u32 u32~0..3 b32 u32 u32)",
     "shfl.sync.$3(idx|up|down|bfly).b32 $0|$1, $4, $5, $6, $2", lower_by_mode,
     .effects = EFFECTS_OF_EXCHANGE},
    {"shfl." SHUFFLE "{=|p= pred}", "#2#3(#2 u32 u32)", "shfl.#1.b32",
     .effects = EFFECTS_OF_EXCHANGE},
    {"vote." VOTE ".sync", "#2(u32 pred)", "vote.sync.#1 $0, $2, $1",
     .effects = EFFECTS_OF_EXCHANGE},
    {"vote.sync", "b32 pred(u32 u32~0..3 pred)",
     "vote.sync.$3(all.pred $1|any.pred $1|uni.pred $1|ballot.b32 $0), $4, $2; "
     "mov.$3(b32 $0|b32 $0|b32 $0|pred $1), 0",
     lower_by_mode, .effects = EFFECTS_OF_EXCHANGE},
    {"vote." VOTE, "#2(pred)", "vote.#1", .effects = EFFECTS_OF_EXCHANGE},
    {"match.any.sync.i{32|64}" LANES, "#2(u32 b#1)", "match.any.sync.b#1 $0, $2, $1",
     .effects = EFFECTS_OF_EXCHANGE},
    {"match.all.sync.i{32|64}{|p}" LANES, "#3 pred(u32 b#1)", "match.all.sync.b#1 $0|$1, $3, $2",
     .effects = EFFECTS_OF_EXCHANGE},
    {"redux.sync.{add=add.s|min=min.s|max=max.s|umin=min.u|umax=max.u|and=and.b|or=or.b|xor=xor.b}",
     "b32(b32 u32)", "redux.sync.#132", .effects = EFFECTS_OF_EXCHANGE},
    {"redux.sync.f{min|max}{|.abs}{|.NaN}", "f32(f32 u32)", "redux.sync.#1#2#3.f32",
     .effects = EFFECTS_OF_EXCHANGE},
    {"elect.sync", "b32 pred(u32)", "elect.sync", .effects = EFFECTS_OF_EXCHANGE},
    {"activemask", "b32()", "activemask.b32", .effects = EFFECTS_OF_EXCHANGE},

    {"is_explicit_cluster", "pred()", .ptx = "mov.pred $0, %is_explicit_cluster"},
    {"clusterlaunchcontrol.try_cancel.async{|.multicast=.multicast::cluster::all}.shared",
     "(.shared* .shared*)",
     "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes#1.b128",
     .effects = EFFECTS_OF_FENCE},
    {"clusterlaunchcontrol.query_cancel.is_canceled", "pred(<2*b64>)",
     .ptx = CANCELLATION("is_canceled.pred")},
    {"clusterlaunchcontrol.query_cancel.get_first_ctaid.{x|y|z}", "b32(<2*b64>)",
     .ptx = CANCELLATION("get_first_ctaid::#1.b32")},
    {"griddepcontrol.{wait|launch.dependents=launch_dependents}", "()", "griddepcontrol.#1",
     .effects = EFFECTS_OF_FENCE},
    {"setmaxnreg.{inc|dec}.sync.aligned.u32", "(u32=24..256/8)", "setmaxnreg.#1.sync.aligned.u32",
     .effects = EFFECT_ALL},
    {"nanosleep", "(u32)", "nanosleep.u32", .effects = EFFECT_VOLATILE},
    {"pm.event.mask", "(u16=0..65535)", "pmevent.mask", .effects = EFFECT_VOLATILE},
    {"exit", "()", "exit", .effects = EFFECT_ALL},
};

const Family nvvm_threads = {"llvm.nvvm.", threads, COUNT_OF(threads)};

static const Row cuda_threads[] = {{"syncthreads", "()", "bar.sync 0", .effects = EFFECT_ALL}};

const Family nvvm_cuda_threads = {"llvm.cuda.", cuda_threads, COUNT_OF(cuda_threads)};
