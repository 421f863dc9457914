/* Intrinsics for Blackwell's tensor memory. The optimizer knows nothing of that memory, so each of
 * them keeps its place among all other accesses. */
#include "read/nvvm/table.h"

#define ORDERED .effects = EFFECT_ALL
#define GROUP ".cg{1|2}"

/* These capture the shape, and how many offsets, repeats and registers it has. */
#define POWERS "1=1,1|2=2,2|4=4,4|8=8,8|16=16,16|32=32,32|64=64,64|128=128,128"
#define NARROW "{16x64b=16x64b,0|32x32b=32x32b,0|16x32bx2=16x32bx2,1}.x{" POWERS "}"
#define DOUBLE "{16x128b=16x128b,0}.x{1=1,2|2=2,4|4=4,8|8=8,16|16=16,32|32=32,64|64=64,128}"
#define QUADRUPLE "{16x256b=16x256b,0}.x{1=1,4|2=2,8|4=4,16|8=8,32|16=16,64|32=32,128}"
#define OFFSET "#2*u64=0..2147483647"
#define LOAD                                                                                       \
    "<#4*b32>(tmem* " OFFSET " pred=0..1)",                                                        \
        "tcgen05.ld.sync.aligned.#1.x#3$3(|.pack::16b).b32 {$0}, [$1], $2", ORDERED
#define STORE                                                                                      \
    "(tmem* " OFFSET " <#4*b32> pred=0..1)",                                                       \
        "tcgen05.st.sync.aligned.#1.x#3$3(|.unpack::16b).b32 [$0], $1, {$2}", ORDERED

/* A multiplication captures ".sp" and how many addresses of metadata it has, then the type of A and
 * how that is written. Its first six operands are the same in every form. */
#define SPARSE "{=,0|.sp=.sp,1}"
#define ANY_A ".{shared=b64,$1|tensor=tmem*,[$1]}"
#define TENSOR_A ".{tensor=tmem*,[$1]}"
#define MATRICES "(tmem* #3 b64 b32 pred #2*tmem* "
#define OPERANDS " [$0], #4, $2, [$5], $3"
/* Captures how many scales there are, and the last kind that allows them. */
#define SCALE "{=0,3|.scale_d=1,1}"
#define LANES ".disable_output_lane.cg{1=1,4|2=2,8}"
#define KIND "(.kind::f16|.kind::tf32|.kind::f8f6f4|.kind::i8)"
#define USAGE "(discard|lastuse|fill|use)"

static const Row tensor_memory[] = {
    {"alloc{|.shared=.shared::cta|=.shared::cta}" GROUP "*", "(#1* b32)+",
     "tcgen05.alloc.cta_group::#2.sync.aligned#1.b32", ORDERED},
    {"dealloc" GROUP, "(tmem* b32)+", "tcgen05.dealloc.cta_group::#1.sync.aligned.b32 $0, $1",
     ORDERED},
    {"relinq.alloc.permit" GROUP, "()",
     "tcgen05.relinquish_alloc_permit.cta_group::#1.sync.aligned", ORDERED},
    {"commit{=,0|.mc=.multicast::cluster,1}{|.shared=.shared::cluster|=.shared::cluster}" GROUP "*",
     "(#3* #2*b16)", "tcgen05.commit.cta_group::#4.mbarrier::arrive::one#3#1.b64 [$0], $1",
     ORDERED},
    {"wait.{ld|st}", "()", "tcgen05.wait::#1.sync.aligned", ORDERED},
    {"fence.{before|after}.thread.sync", "()", "tcgen05.fence::#1_thread_sync", ORDERED},
    {"shift.down" GROUP, "(tmem*)", "tcgen05.shift.cta_group::#1.down", ORDERED},
    {"cp.{128x256b|4x256b|128x128b|32x128b_warpx4=32x128b.warpx4|"
     "64x128b_warpx2_02_13=64x128b.warpx2::02_13|64x128b_warpx2_01_23=64x128b.warpx2::01_23}"
     "{|.b6x16_p32=.b8x16.b6x16_p32|.b4x16_p64=.b8x16.b4x16_p64}" GROUP,
     "(tmem* b64)", "tcgen05.cp.cta_group::#3.#1#2", ORDERED},
    {"ld." NARROW, LOAD},
    {"ld." DOUBLE, LOAD},
    {"ld." QUADRUPLE, LOAD},
    {"st." NARROW, STORE},
    {"st." DOUBLE, STORE},
    {"st." QUADRUPLE, STORE},

    {"mma" SPARSE ANY_A SCALE, MATRICES "#5*u64=0..15 u32=0..#6 u32=1..2 u32=0..3)+",
     "tcgen05.mma#1.cta_group::$8$7" KIND ".collector::a::$9" USAGE OPERANDS ", $4, $6", ORDERED},
    {"mma" SPARSE TENSOR_A SCALE ".ashift", MATRICES "#5*u64=0..15 u32=0..#6 u32=1..2 u32=0..1)+",
     "tcgen05.mma#1.cta_group::$8$7" KIND ".ashift.collector::a::$9" USAGE OPERANDS ", $4, $6",
     ORDERED},
    {"mma" SPARSE ANY_A SCALE LANES, MATRICES "#5*u64=0..15 <#8*b32> u32=0..#6 u32=0..3)+",
     "tcgen05.mma#1.cta_group::#7$8" KIND ".collector::a::$9" USAGE OPERANDS ", {$7}, $4, $6",
     ORDERED},
    {"mma" SPARSE TENSOR_A SCALE LANES ".ashift",
     MATRICES "#5*u64=0..15 <#8*b32> u32=0..#6 u32=0..1)+",
     "tcgen05.mma#1.cta_group::#7$8" KIND ".ashift.collector::a::$9" USAGE OPERANDS
     ", {$7}, $4, $6",
     ORDERED},
    {"mma" SPARSE ANY_A ".{mxf8f6f4.block_scale|mxf8f6f4.block_scale.block32|mxf4.block_scale|"
     "mxf4.block_scale.block32|mxf4nvf4.block_scale.block16|mxf4nvf4.block_scale.block32}",
     MATRICES "tmem* tmem* u32=1..2 u32=0..3)+",
     "tcgen05.mma#1.cta_group::$8.kind::#5.collector::a::$9" USAGE OPERANDS ", [$6], [$7], $4",
     ORDERED},
    {"mma.ws" SPARSE ANY_A "{=0|.zero_col_mask=1}", MATRICES "#5*b64 u32=0..3 u32=0..3 u32=0..3)",
     "tcgen05.mma.ws#1.cta_group::1$7" KIND ".collector::b$8::$9" USAGE OPERANDS ", $4, $6",
     ORDERED},
};

const Family nvvm_tensor_memory = {"llvm.nvvm.tcgen05.", tensor_memory, COUNT_OF(tensor_memory)};
