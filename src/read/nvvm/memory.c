/* Intrinsics for addresses, loads, atomic operations, fences and asynchronous copies. */
#include "read/nvvm/table.h"

/* The second argument is the alignment. */
static void lower_read_only_load(Invocation *invocation) {
    const IntrinsicCall *call = invocation->call;
    const LlvmTypeInfo *type = llvm_type(call->llvm, call->result_type);
    uint64_t stride = llvm_store_size(type) / call->result_count;
    const Instruction *stated = built(call->builder, invocation->inputs[1]);
    bool is_stated = stated->opcode == OP_CONSTANT && is_power_of_two(constant_bits(stated));
    Access access = access_in(SPACE_GLOBAL, is_stated ? constant_bits(stated) : stride);
    access.is_invariant = true;
    Value address = intrinsic_address(call, 0, SPACE_GLOBAL);
    for (uint32_t i = 0; i < call->result_count; i++) {
        int32_t offset = (int32_t)(i * stride);
        call->results[i] = build_load(call->builder, (Type)call->result_types[i], address, offset,
                                      access_moved(access, offset));
    }
}

/* The row has the opcode and the AtomicOperation, and captures the scope first. */
static void lower_atomic(Invocation *invocation) {
    const Row *row = invocation->intrinsic->row;
    String scope = invocation->intrinsic->captures[0];
    const Value *inputs = invocation->inputs;
    Type type = type_of(invocation->builder, inputs[1]);
    Access access = access_in(intrinsic_space(invocation->call, 0), type_size(type));
    if (access.space == SPACE_CONSTANT || access.space == SPACE_PARAMETER)
        fail(invocation->call->llvm->diagnostics, invocation->call->position,
             "'%.*s' cannot write to the %s space", STRING_ARGUMENTS(invocation->call->name),
             space_name((Space)access.space));
    access.ordering = ORDERING_RELAXED;
    access.scope = string_is(scope, "cta")   ? SCOPE_BLOCK
                   : string_is(scope, "sys") ? SCOPE_SYSTEM
                                             : SCOPE_DEVICE;
    access.operation = row->detail;
    Value third = row->opcode == OP_COMPARE_SWAP ? inputs[2] : 0;
    invocation->results[0] =
        build(invocation->builder, (Instruction){.opcode = row->opcode,
                                                 .type = type,
                                                 .access = access,
                                                 .operands = {inputs[0], inputs[1], third}});
}

/* To the Space that is the row's detail. */
static void lower_space_cast(Invocation *invocation) {
    invocation->results[0] =
        intrinsic_address(invocation->call, 0, (Space)invocation->intrinsic->row->detail);
}

#define SCOPED "{cta|sys}{=b32|=b64}*"
#define ATOMIC(operation) .lower = lower_atomic, .opcode = OP_ATOMIC, .detail = (operation)
#define SCOPE "{cta|cluster|gpu|sys}"
#define RESTRICTED                                                                                 \
    "{acquire.sync_restrict.space.cluster=acquire,cluster|"                                        \
    "release.sync_restrict.space.cta=release,cta}.scope.cluster"
#define TENSOR_MAP "{=.global|=.shared::cta}*"

static const Row memory[] = {
    {"ld{g|u}.global.{i|f|p}*", "loadable(any* u32)", .lower = lower_read_only_load},

    {"atomic.load.add.{f32|f64}*", "#1(any* #1)", ATOMIC(ATOMIC_FADD)},
    {"atomic.load.inc.32*", "u32(any* u32)", ATOMIC(ATOMIC_INCREMENT)},
    {"atomic.load.dec.32*", "u32(any* u32)", ATOMIC(ATOMIC_DECREMENT)},
    {"atomic.add.gen.f.{cta|sys}{=f32|=f64|=f16|=bf16}*", "#2(any* #2)", ATOMIC(ATOMIC_FADD)},
    {"atomic.add.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_ADD)},
    {"atomic.exch.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_EXCHANGE)},
    {"atomic.min.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_SMIN)},
    {"atomic.max.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_SMAX)},
    {"atomic.inc.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_INCREMENT)},
    {"atomic.dec.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_DECREMENT)},
    {"atomic.and.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_AND)},
    {"atomic.or.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_OR)},
    {"atomic.xor.gen.i." SCOPED, "#2(any* #2)", ATOMIC(ATOMIC_XOR)},
    {"atomic.cas.gen.i.{cta|sys}{=b32|=b64|=b16}*", "#2(any* #2 #2)", .lower = lower_atomic,
     .opcode = OP_COMPARE_SWAP},

    {"ptr.{global|shared|constant=const|local|param}.to.gen*", "*(.#1*)", .lower = lower_space_cast,
     .detail = SPACE_GENERIC},
    {"ptr.gen.to.global*", ".global*(*)", .lower = lower_space_cast, .detail = SPACE_GLOBAL},
    {"ptr.gen.to.shared*", ".shared*(*)", .lower = lower_space_cast, .detail = SPACE_SHARED},
    {"ptr.gen.to.constant*", ".const*(*)", .lower = lower_space_cast, .detail = SPACE_CONSTANT},
    {"ptr.gen.to.local*", ".local*(*)", .lower = lower_space_cast, .detail = SPACE_LOCAL},
    {"ptr.gen.to.param*", ".param*(*)", .lower = lower_space_cast, .detail = SPACE_PARAMETER},
    {"move.ptr{=|=.global|=.shared|=.const|=.local}*", "#1*(#1*)", .lower = nvvm_lower_identity},
    {"isspacep.{global|shared|const|local|shared.cluster=shared::cluster}", "pred(*)",
     "isspacep.#1 $0, $1", .cost = 2},
    {"mapa", "*(* u32)", .ptx = "mapa.u64 $0, $1, $2"},
    {"mapa.shared.cluster", ".shared::cluster*(.shared* u32)",
     .ptx = "mapa.shared::cluster.u32 $0, $1, $2"},
    {"getctarank", "u32(*)", .ptx = "getctarank.u64 $0, $1"},
    {"getctarank.shared.cluster", "u32(.shared::cluster*)",
     .ptx = "getctarank.shared::cluster.u32 $0, $1"},

    {"membar.{cta|gl|sys}", "()", "membar.#1", .effects = EFFECTS_OF_FENCE},
    {"membar", "(u32=0..4)", "$0(membar.gl|membar.cta|membar.sys|!|fence.sc.cluster)",
     .effects = EFFECTS_OF_FENCE},
    {"fence.{sc.cluster|mbarrier_init.release.cluster|proxy.alias}", "()", "fence.#1",
     .effects = EFFECTS_OF_FENCE},
    {"fence.proxy.async{|.global|.shared_cta=.shared::cta|.shared_cluster=.shared::cluster}", "()",
     "fence.proxy.async#1", .effects = EFFECTS_OF_FENCE},
    {"fence{|.proxy.async_generic=.proxy.async::generic}." RESTRICTED, "()",
     "fence#1.#2.sync_restrict::shared::#3.cluster", .effects = EFFECTS_OF_FENCE},
    {"fence.proxy.tensormap_generic.release." SCOPE, "()",
     "fence.proxy.tensormap::generic.release.#1", .effects = EFFECTS_OF_FENCE},
    {"fence.proxy.tensormap_generic.acquire." SCOPE, "(* u32=128..128)",
     "fence.proxy.tensormap::generic.acquire.#1", .effects = EFFECTS_OF_FENCE},

    {"prefetch{|.global|.local}.{L1|L2}", "(#1*)", "prefetch#1.#2", .effects = EFFECT_VOLATILE},
    {"prefetch.global.L2.evict.{normal|last}", "(.global*)", "prefetch.global.L2::evict_#1",
     .effects = EFFECT_VOLATILE},
    {"prefetch.tensormap{=|=.const|=.param}*", "(#1*)", "prefetch#1.tensormap",
     .effects = EFFECT_VOLATILE},
    {"prefetchu.L1", "(*)", "prefetchu.L1", .effects = EFFECT_VOLATILE},
    {"applypriority{|.global}.L2.evict.normal", "(#1* u64=128..128)",
     "applypriority#1.L2::evict_normal", .effects = EFFECT_VOLATILE},
    {"discard{|.global}.L2", "(#1* u64=128..128)", "discard#1.L2", .effects = EFFECT_WRITES},
    {"st.bulk{|.shared.cta=.shared::cta|=.shared::cta}*", "(#1* b64 u64=0..0)", "st.bulk#1",
     .effects = EFFECT_WRITES},

    {"tensormap.replace.{global.address=global_address,b64|rank=rank,b32}" TENSOR_MAP, "(#3* #2)",
     "tensormap.replace.tile.#1#3.b1024.#2", .effects = EFFECT_WRITES},
    {"tensormap.replace.{global.stride=global_stride,b64|global.dim=global_dim,b32|"
     "box.dim=box_dim,b32|element.stride=element_stride,b32}" TENSOR_MAP,
     "(#3* u32=0..4 #2)", "tensormap.replace.tile.#1#3.b1024.#2", .effects = EFFECT_WRITES},
    {"tensormap.replace.{elemtype=elemtype,15|interleave.layout=interleave_layout,2|"
     "swizzle.mode=swizzle_mode,4|swizzle.atomicity=swizzle_atomicity,3|"
     "fill.mode=fill_mode,1}" TENSOR_MAP,
     "(#3* u32=0..#2)", "tensormap.replace.tile.#1#3.b1024.b32", .effects = EFFECT_WRITES},
};

const Family nvvm_memory = {"llvm.nvvm.", memory, COUNT_OF(memory)};

/* Asynchronous copies ------------------------------------------------------------------------ */

/* Each mode of a tensor captures its dimensions, its name in PTX, and how many coordinates it has.
 * One that loads also captures how many offsets it has. */
#define LOAD_MODE                                                                                  \
    "{tile.1d=1d,tile,1,0|tile.2d=2d,tile,2,0|tile.3d=3d,tile,3,0|tile.4d=4d,tile,4,0|"            \
    "tile.5d=5d,tile,5,0|tile.gather4.2d=2d,tile::gather4,5,0|im2col.3d=3d,im2col,3,1|"            \
    "im2col.4d=4d,im2col,4,2|im2col.5d=5d,im2col,5,3|im2col.w.3d=3d,im2col::w,3,2|"                \
    "im2col.w.4d=4d,im2col::w,4,2|im2col.w.5d=5d,im2col::w,5,2|"                                   \
    "im2col.w.128.3d=3d,im2col::w::128,3,2|im2col.w.128.4d=4d,im2col::w::128,4,2|"                 \
    "im2col.w.128.5d=5d,im2col::w::128,5,2}"
#define STORE_MODES                                                                                \
    "tile.1d=1d,tile,1|tile.2d=2d,tile,2|tile.3d=3d,tile,3|tile.4d=4d,tile,4|tile.5d=5d,tile,5|"   \
    "im2col.3d=3d,im2col_no_offs,3|im2col.4d=4d,im2col_no_offs,4|im2col.5d=5d,im2col_no_offs,5"
#define REDUCTIONS "add|min|max|inc|dec|and|or|xor"
#define FLAG "pred=0..1"
#define COMPLETES ".mbarrier::complete_tx::bytes"
#define HINT "(|.L2::cache_hint)"
#define MULTICAST "(|.multicast::cluster)"
#define TO_CLUSTER "(.shared::cluster* .shared* * #3*s32 #4*b16 b16 b64 " FLAG " " FLAG
#define TENSOR_TO_CLUSTER                                                                          \
    "cp.async.bulk.tensor.#1.shared::cluster.global.#2" COMPLETES "$7" MULTICAST "$8" HINT
#define TENSOR_SOURCE " [$0], [$2, {$3}], [$1], {$4}"

/* A copy runs until it is waited for, so it and all that tracks it keep their order. */
enum { EFFECTS_OF_COPY = EFFECT_READS | EFFECT_WRITES | EFFECT_VOLATILE };

static const Row copies[] = {
    {"{ca.shared.global.4=ca,4|ca.shared.global.8=ca,8|ca.shared.global.16=ca,16|"
     "cg.shared.global.16=cg,16}{=0|.s=1}",
     "(.shared* .global* #3*u32~0..#2)", "cp.async.#1.shared.global [$0], [$1], #2, $2",
     .effects = EFFECTS_OF_COPY},
    {"{|bulk.}commit.group", "()", "cp.async.#1commit_group", .effects = EFFECTS_OF_COPY},
    {"wait.all", "()", "cp.async.wait_all", .effects = EFFECTS_OF_FENCE},
    {"{wait.group=wait_group|bulk.wait.group=bulk.wait_group|"
     "bulk.wait.group.read=bulk.wait_group.read}",
     "(u32=0..2147483647)", "cp.async.#1", .effects = EFFECTS_OF_FENCE},
    {"mbarrier.arrive{|.noinc}{|.shared}", "(#2*)", "cp.async.mbarrier.arrive#1#2.b64",
     .effects = EFFECTS_OF_FENCE},

    {"bulk.global.to.shared.cluster*",
     "(.shared::cluster* .shared* .global* b32 b16 b64 " FLAG " " FLAG ")+",
     "cp.async.bulk.shared::cluster.global" COMPLETES "$6" MULTICAST "$7" HINT
     " [$0], [$2], $3, [$1]$6(|, $4)$7(|, $5)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.global.to.shared.cta", "(.shared* .shared* .global* b32 b64 " FLAG ")",
     "cp.async.bulk.shared::cta.global" COMPLETES "$5" HINT " [$0], [$2], $3, [$1]$5(|, $4)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.global.to.shared.cta", "(.shared* .shared* .global* b32 2*u32 b64 " FLAG " pred=0..0)+",
     "cp.async.bulk.shared::cta.global" COMPLETES "$6" HINT " [$0], [$2], $3, [$1]$6(|, $5)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.shared.cta.to.cluster", "(.shared::cluster* .shared* .shared* b32)",
     "cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [$0], [$2], $3, [$1]",
     .effects = EFFECTS_OF_COPY},
    {"bulk.shared.cta.to.global{=,0|.bytemask=.cp_mask,1}",
     "(.global* .shared* b32 b64 " FLAG " #2*b16)",
     "cp.async.bulk.global.shared::cta.bulk_group$4" HINT "#1 [$0], [$1], $2$4(|, $3), $5",
     .effects = EFFECTS_OF_COPY},
    {"bulk.prefetch.L2", "(.global* b32 b64 " FLAG ")",
     "cp.async.bulk.prefetch.L2.global$3" HINT " [$0], $1$3(|, $2)", .effects = EFFECT_VOLATILE},

    {"bulk.tensor.g2s." LOAD_MODE "*", TO_CLUSTER " u32=0..2)+",
     TENSOR_TO_CLUSTER "$9(|.cta_group::1|.cta_group::2)" TENSOR_SOURCE "$7(|, $5)$8(|, $6)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.tensor.g2s." LOAD_MODE, TO_CLUSTER ")",
     TENSOR_TO_CLUSTER TENSOR_SOURCE "$7(|, $5)$8(|, $6)", .effects = EFFECTS_OF_COPY},
    {"bulk.tensor.g2s.cta." LOAD_MODE, "(.shared* .shared* * #3*s32 #4*b16 b64 " FLAG ")+",
     "cp.async.bulk.tensor.#1.shared::cta.global.#2" COMPLETES "$6" HINT TENSOR_SOURCE "$6(|, $5)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.tensor.prefetch." LOAD_MODE, "(* #3*s32 #4*b16 b64 " FLAG ")",
     "cp.async.bulk.prefetch.tensor.#1.L2.global.#2$4" HINT " [$0, {$1}], {$2}$4(|, $3)",
     .effects = EFFECT_READS | EFFECT_VOLATILE},
    {"bulk.tensor.s2g.{" STORE_MODES "|tile.scatter4.2d=2d,tile::scatter4,5}",
     "(.shared* * #3*s32 b64 " FLAG ")",
     "cp.async.bulk.tensor.#1.global.shared::cta.#2.bulk_group$4" HINT " [$1, {$2}], [$0]$4(|, $3)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.tensor.reduce.{" REDUCTIONS "}.{" STORE_MODES "}", "(.shared* * #4*s32 b64 " FLAG ")",
     "cp.reduce.async.bulk.tensor.#2.global.shared::cta.#1.#3.bulk_group$4" HINT
     " [$1, {$2}], [$0]$4(|, $3)",
     .effects = EFFECTS_OF_COPY},
    {"bulk.tensor.reduce.{" STORE_MODES "}", "(.shared* * #3*s32 b64 u32=0..7 " FLAG ")",
     "cp.reduce.async.bulk.tensor.#1.global.shared::cta.$4(" REDUCTIONS ").#2.bulk_group$5" HINT
     " [$1, {$2}], [$0]$5(|, $3)",
     .effects = EFFECTS_OF_COPY},
};

const Family nvvm_copies = {"llvm.nvvm.cp.async.", copies, COUNT_OF(copies)};

/* Barriers in memory ------------------------------------------------------------------------- */

/* The default ordering and scope go unsaid, which an older PTX allows. */
#define ORDERED(ordering)                                                                          \
    "{.scope.cta=|.scope.cluster=." ordering ".cluster|.relaxed.scope.cta=.relaxed.cta|"           \
    ".relaxed.scope.cluster=.relaxed.cluster}"
#define ARRIVE "arrive{|.drop=_drop}"
#define PHASE "{=,b64|.parity=.parity,b32}"

static const Row memory_barriers[] = {
    {"init{|.shared|=.shared}*", "(#1* b32)+", "mbarrier.init#1.b64", .effects = EFFECTS_OF_FENCE},
    {"inval{|.shared}", "(#1*)", "mbarrier.inval#1.b64", .effects = EFFECTS_OF_FENCE},
    {"pending.count", "u32(b64)", .ptx = "mbarrier.pending_count.b64"},
    {ARRIVE "{|.shared}", "b64(#2*)", "mbarrier.arrive#1#2.b64", .effects = EFFECTS_OF_FENCE},
    {ARRIVE ".noComplete{|.shared}", "b64(#2* b32)", "mbarrier.arrive#1.noComplete#2.b64",
     .effects = EFFECTS_OF_FENCE},
    {ARRIVE "{|.expect.tx=.expect_tx}" ORDERED("release") ".space.cta", "b64(.shared* b32)",
     "mbarrier.arrive#1#2#3.shared.b64", .effects = EFFECTS_OF_FENCE},
    {ARRIVE "{|.expect.tx=.expect_tx}" ORDERED("release") ".space.cluster",
     "(.shared::cluster* b32)", "mbarrier.arrive#1#2#3.shared::cluster.b64 _, [$0], $1",
     .effects = EFFECTS_OF_FENCE},
    {"{expect|complete}.tx.scope.{cta|cluster}.space.{cta=.shared|cluster=.shared::cluster}",
     "(#3* b32)", "mbarrier.#1_tx.relaxed.#2#3.b64", .effects = EFFECTS_OF_FENCE},
    {"test.wait{|.shared}", "pred(#1* b64)", "mbarrier.test_wait#1.b64",
     .effects = EFFECTS_OF_FENCE},
    {"{test|try}.wait" PHASE ORDERED("acquire") ".space.cta", "pred(.shared* #3)",
     "mbarrier.#1_wait#2#4.shared.b64", .effects = EFFECTS_OF_FENCE},
    {"try.wait" PHASE ".tl" ORDERED("acquire") ".space.cta", "pred(.shared* #2 u32)",
     "mbarrier.try_wait#1#3.shared.b64", .effects = EFFECTS_OF_FENCE},
};

const Family nvvm_memory_barriers = {"llvm.nvvm.mbarrier.", memory_barriers,
                                     COUNT_OF(memory_barriers)};
