/* Intrinsics for tensor cores. A whole warp runs each of them together. */
#include "read/nvvm/table.h"

#define LAYOUT "{row|col}"
#define LAYOUTS "{row.row|row.col|col.row|col.col}"
#define SATFINITE "{|.satfinite}"
#define FLOAT "{f16|f32}"
#define ANY_SPACE "{=|=.global|=.shared}*"
#define LOADS .effects = (EFFECT_READS | EFFECT_CONVERGENT), .cost = 4
#define STORES .effects = (EFFECT_WRITES | EFFECT_CONVERGENT), .cost = 4
#define MULTIPLIES .effects = EFFECT_CONVERGENT, .cost = 2

/* wmma --------------------------------------------------------------------------------------- */

/* These capture m, n and k. */
#define WIDE "{m16n16k16=16,16,16|m32n8k16=32,8,16|m8n32k16=8,32,16}"
#define TF32 "{m16n16k8=16,16,8}"
#define F64 "{m8n8k4=8,8,4}"
#define NIBBLES "{m8n8k32=8,8,32}"
#define BITS "{m8n8k128=8,8,128}"
#define SHAPE "m#1n#2k#3"

/* A load or store goes on to capture its layout, its number of strides, its type and its space. */
#define STRIDE "{=0|.stride=1}"
#define LOAD(shape, fragment, layout, types, registers)                                            \
    {shape ".load." fragment "." layout STRIDE ".{" types "}" ANY_SPACE, registers "(#7* #5*u32)", \
     "wmma.load." fragment ".sync.aligned.#4." SHAPE "#7.#6 {$0}, [$1], $2", LOADS}
#define STORE(shape, types)                                                                        \
    {shape ".store.d." LAYOUT STRIDE ".{" types "}" ANY_SPACE, "(#7* #1x#2:#6 #5*u32)",            \
     "wmma.store.d.sync.aligned.#4." SHAPE "#7.#6 [$0], {$1}, $2", STORES}

/* Halves are the exception: every thread has eight pairs of A and of B, whatever the shape. */
static const Row warp_matrices[] = {
    LOAD(WIDE, "a", LAYOUT, "f16", "8*f16x2"),
    LOAD(WIDE, "b", LAYOUT, "f16", "8*f16x2"),
    LOAD(WIDE, "a", LAYOUT, "bf16|s8|u8", "#1x#3:#6"),
    LOAD(WIDE, "b", LAYOUT, "bf16|s8|u8", "#3x#2:#6"),
    LOAD(WIDE, "c", LAYOUT, "f16|f32|s32", "#1x#2:#6"),
    LOAD(TF32, "a", LAYOUT, "tf32", "4*b32"),
    LOAD(TF32, "b", LAYOUT, "tf32", "4*b32"),
    LOAD(TF32, "c", LAYOUT, "f32", "8*f32"),
    LOAD(F64, "a", LAYOUT, "f64", "1*f64"),
    LOAD(F64, "b", LAYOUT, "f64", "1*f64"),
    LOAD(F64, "c", LAYOUT, "f64", "2*f64"),
    LOAD(NIBBLES, "a", "{row}", "s4|u4", "1*b32"),
    LOAD(NIBBLES, "b", "{col}", "s4|u4", "1*b32"),
    LOAD(NIBBLES, "c", LAYOUT, "s32", "2*s32"),
    LOAD(BITS, "a", "{row}", "b1", "1*b32"),
    LOAD(BITS, "b", "{col}", "b1", "1*b32"),
    LOAD(BITS, "c", LAYOUT, "s32", "2*s32"),
    STORE(WIDE, "f16|f32|s32"),
    STORE(TF32, "f32"),
    STORE(F64, "f64"),
    STORE(NIBBLES, "s32"),
    STORE(BITS, "s32"),

    {WIDE ".mma." LAYOUTS "." FLOAT "." FLOAT, "#1x#2:#5(8*f16x2 8*f16x2 #1x#2:#6)",
     "wmma.mma.sync.aligned.#4." SHAPE ".#5.#6", MULTIPLIES},
    /* PTX 6.5 took saturation away from floats. */
    {WIDE ".mma." LAYOUTS "." FLOAT "." FLOAT ".satfinite", .signature = "()"},
    {WIDE ".mma." LAYOUTS ".bf16", "8*f32(#1x#3:bf16 #3x#2:bf16 8*f32)",
     "wmma.mma.sync.aligned.#4." SHAPE ".f32.bf16.bf16.f32", MULTIPLIES},
    {WIDE ".mma." LAYOUTS ".{s8|u8}" SATFINITE, "8*s32(#1x#3:#5 #3x#2:#5 8*s32)",
     "wmma.mma.sync.aligned.#4." SHAPE ".s32.#5.#5.s32#6", MULTIPLIES},
    {"m16n16k8.mma." LAYOUTS ".tf32", "8*f32(4*b32 4*b32 8*f32)",
     "wmma.mma.sync.aligned.#1.m16n16k8.f32.tf32.tf32.f32", MULTIPLIES},
    {"m8n8k4.mma." LAYOUTS "{|.rn|.rz|.rm|.rp}.f64", "2*f64(1*f64 1*f64 2*f64)",
     "wmma.mma.sync.aligned.#1.m8n8k4#2.f64.f64.f64.f64", MULTIPLIES},
    {"m8n8k32.mma.row.col.{s4|u4}" SATFINITE, "2*s32(1*b32 1*b32 2*s32)",
     "wmma.mma.sync.aligned.row.col.m8n8k32.s32.#1.#1.s32#2", MULTIPLIES},
    {"m8n8k128.mma{.xor.popc|.and.popc|=.xor.popc}.row.col.b1", "2*s32(1*b32 1*b32 2*s32)",
     "wmma.mma#1.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", MULTIPLIES},
};

const Family nvvm_warp_matrices = {"llvm.nvvm.wmma.", warp_matrices, COUNT_OF(warp_matrices)};

/* mma and its relatives ---------------------------------------------------------------------- */

#define ACCUMULATOR "{f16=f16,4*b32|f32=f32,8*f32}"
#define FP8 "{e4m3|e5m2}"
#define TINY "{e4m3|e5m2|e3m2|e2m3|e2m1}"
/* These capture the types of A and B. */
#define BYTE_PAIR "{s8=s8,s8|u8=u8,u8|s8.u8=s8,u8|u8.s8=u8,s8}"
#define NIBBLE_PAIR "{s4=s4,s4|u4=u4,u4|s4.u4=s4,u4|u4.s4=u4,s4}"
#define SPARSE "mma.sp{|.ordered.metadata=::ordered_metadata}"
/* These capture the kind, the size of the scale vector and the scale's type. */
#define SCALED_FP4                                                                                 \
    "{mxf4.f32.e2m1.e2m1.f32.ue8m0=mxf4,,ue8m0|"                                                   \
    "mxf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4,.scale_vec::2X,ue8m0|"                             \
    "mxf4nvf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4nvf4,.scale_vec::2X,ue8m0|"                     \
    "mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3=mxf4nvf4,.scale_vec::4X,ue4m3}"
#define SCALED_FP4_PTX ".row.col.kind::#1.block_scale#2.f32.e2m1.e2m1.f32.#3"
#define SCALED_TINY "mxf8f6f4{|.scale.1x=.scale_vec::1X}.f32." TINY "." TINY ".f32.ue8m0"
#define SCALED_TINY_PTX ".row.col.kind::mxf8f6f4.block_scale#1.f32.#2.#3.f32.ue8m0"
#define SCALED "4*f32(4*b32 2*b32 4*f32 b32 2*b16 b32 2*b16)"
#define SPARSE_SCALED "4*f32(4*b32 4*b32 4*f32 b32 u32=0..0 b32 2*b16 b32 2*b16)"
#define PACKED "b8x16.{b6x16_p32|b4x16_p64}"
#define SHARED_SPACE "{=|=.shared}*"

static const Row matrices[] = {
    {"ldmatrix.sync.aligned.m8n8.x{1|2|4}{|.trans}.b16" SHARED_SPACE, "#1*b32(#3*)",
     "ldmatrix.sync.aligned.m8n8.x#1#2#3.b16", LOADS},
    {"ldmatrix.sync.aligned.m8n16.x{1|2|4}." PACKED SHARED_SPACE, "#1*b32(#3*)",
     "ldmatrix.sync.aligned.m8n16.x#1#3.b8x16.#2", LOADS},
    {"ldmatrix.sync.aligned.m16n16.x{1=1,2|2=2,4}.trans.b8"
     "{|x16.b6x16_p32|x16.b4x16_p64}" SHARED_SPACE,
     "#2*b32(#4*)", "ldmatrix.sync.aligned.m16n16.x#1.trans#4.b8#3", LOADS},
    {"stmatrix.sync.aligned.m8n8.x{1|2|4}{|.trans}.b16" SHARED_SPACE, "(#3* #1*b32)",
     "stmatrix.sync.aligned.m8n8.x#1#2#3.b16", STORES},
    {"stmatrix.sync.aligned.m16n8.x{1|2|4}.trans.b8" SHARED_SPACE, "(#2* #1*b32)",
     "stmatrix.sync.aligned.m16n8.x#1.trans#2.b8", STORES},
    {"movmatrix.sync.aligned.m8n8.trans.b16", "b32(b32)", "movmatrix.sync.aligned.m8n8.trans.b16",
     .effects = EFFECT_CONVERGENT},

    {"mma.m8n8k4." LAYOUTS ".f16.f16", "4*f16x2(2*f16x2 2*f16x2 4*f16x2)",
     "mma.sync.aligned.m8n8k4.#1.f16.f16.f16.f16", MULTIPLIES},
    {"mma.m8n8k4." LAYOUTS ".f32." FLOAT, "8*f32(2*f16x2 2*f16x2 16x16:#2)",
     "mma.sync.aligned.m8n8k4.#1.f32.f16.f16.#2", MULTIPLIES},
    {"mma.m16n8k{8|16}.row.col.{f16.f16=f16,f16|f32.f32=f32,f16|bf16=f32,bf16}",
     "16x8:#2(16x#1:#3 #1x8:#3 16x8:#2)", "mma.sync.aligned.m16n8k#1.row.col.#2.#3.#3.#2",
     MULTIPLIES},
    {"mma.m16n8k{4|8}.row.col.tf32", "4*f32(16x#1:tf32 #1x8:tf32 4*f32)",
     "mma.sync.aligned.m16n8k#1.row.col.f32.tf32.tf32.f32", MULTIPLIES},
    {"mma.m{8n8k4=8,4|16n8k4=16,4|16n8k8=16,8|16n8k16=16,16}.row.col.f64",
     "#1x8:f64(#1x#2:f64 #2x8:f64 #1x8:f64)", "mma.sync.aligned.m#1n8k#2.row.col.f64.f64.f64.f64",
     MULTIPLIES},
    {"mma.m{8n8k16=8,16|16n8k16=16,16|16n8k32=16,32}.row.col" SATFINITE "." BYTE_PAIR,
     "#1x8:s32(#1x#2:s8 #2x8:s8 #1x8:s32)", "mma.sync.aligned.m#1n8k#2.row.col#3.s32.#4.#5.s32",
     MULTIPLIES},
    {"mma.m{8n8k32=8,32|16n8k32=16,32|16n8k64=16,64}.row.col" SATFINITE "." NIBBLE_PAIR,
     "#1x8:s32(#1x#2:s4 #2x8:s4 #1x8:s32)", "mma.sync.aligned.m#1n8k#2.row.col#3.s32.#4.#5.s32",
     MULTIPLIES},
    {"mma.{xor|and}.popc.m{8n8k128=8,128|16n8k128=16,128|16n8k256=16,256}.row.col.b1",
     "#2x8:s32(#2x#3:b1 #3x8:b1 #2x8:s32)",
     "mma.sync.aligned.m#2n8k#3.row.col.s32.b1.b1.s32.#1.popc", MULTIPLIES},
    {"mma.m16n8k{16|32}.row.col.f16." FP8 "." FP8 ".f16", "2*f16x2(16x#1:u8 #1x8:u8 2*f16x2)",
     "mma.sync.aligned.m16n8k#1.row.col.f16.#2.#3.f16", MULTIPLIES},
    {"mma.m16n8k{16|32}.row.col.f32." FP8 "." FP8 ".f32", "4*f32(16x#1:u8 #1x8:u8 4*f32)",
     "mma.sync.aligned.m16n8k#1.row.col.f32.#2.#3.f32", MULTIPLIES},
    {"mma.m16n8k32.row.col.kind.f8f6f4.f16." TINY "." TINY ".f16", "2*f16x2(4*b32 2*b32 2*f16x2)",
     "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f16.#1.#2.f16", MULTIPLIES},
    {"mma.m16n8k32.row.col.kind.f8f6f4.f32." TINY "." TINY ".f32", "4*f32(4*b32 2*b32 4*f32)",
     "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.#1.#2.f32", MULTIPLIES},
    {"mma.block.scale.m16n8k64.row.col." SCALED_FP4, SCALED,
     "mma.sync.aligned.m16n8k64" SCALED_FP4_PTX, MULTIPLIES},
    {"mma.block.scale.m16n8k32.row.col." SCALED_TINY, SCALED,
     "mma.sync.aligned.m16n8k32" SCALED_TINY_PTX, MULTIPLIES},

    /* A sparse A has half of its elements. Each k comes with its last sparsity selector. */
    {SPARSE ".m16n8k{16=16,3|32=32,1}.row.col.{f16.f16=f16,f16|f32.f32=f32,f16|bf16=f32,bf16}",
     "16x8:#4(8x#2:#5 #2x8:#5 16x8:#4 b32 u32=0..#3)",
     "mma.sp#1.sync.aligned.m16n8k#2.row.col.#4.#5.#5.#4", MULTIPLIES},
    {SPARSE ".m16n8k{8=8,3|16=16,1}.row.col.tf32", "4*f32(8x#2:tf32 #2x8:tf32 4*f32 b32 u32=0..#3)",
     "mma.sp#1.sync.aligned.m16n8k#2.row.col.f32.tf32.tf32.f32", MULTIPLIES},
    {SPARSE ".m16n8k{32=32,1|64=64,0}.row.col" SATFINITE "." BYTE_PAIR,
     "4*s32(8x#2:s8 #2x8:s8 4*s32 b32 u32=0..#3)",
     "mma.sp#1.sync.aligned.m16n8k#2.row.col#4.s32.#5.#6.s32", MULTIPLIES},
    {SPARSE ".m16n8k{64=64,1|128=128,0}.row.col" SATFINITE "." NIBBLE_PAIR,
     "4*s32(8x#2:s4 #2x8:s4 4*s32 b32 u32=0..#3)",
     "mma.sp#1.sync.aligned.m16n8k#2.row.col#4.s32.#5.#6.s32", MULTIPLIES},
    {SPARSE ".m16n8k64.row.col.f32." FP8 "." FP8 ".f32", "4*f32(4*b32 4*b32 4*f32 b32 u32=0..0)",
     "mma.sp#1.sync.aligned.m16n8k64.row.col.f32.#2.#3.f32", MULTIPLIES},
    {"mma.sp.ordered.metadata.m16n8k64.row.col.kind.f8f6f4.f16." TINY "." TINY ".f16",
     "2*f16x2(4*b32 4*b32 2*f16x2 b32 u32=0..0)",
     "mma.sp::ordered_metadata.sync.aligned.m16n8k64.row.col.kind::f8f6f4.f16.#1.#2.f16",
     MULTIPLIES},
    {"mma.sp.ordered.metadata.m16n8k64.row.col.kind.f8f6f4.f32." TINY "." TINY ".f32",
     "4*f32(4*b32 4*b32 4*f32 b32 u32=0..0)",
     "mma.sp::ordered_metadata.sync.aligned.m16n8k64.row.col.kind::f8f6f4.f32.#1.#2.f32",
     MULTIPLIES},
    {"mma.sp.ordered.metadata.block.scale.m16n8k128.row.col." SCALED_FP4, SPARSE_SCALED,
     "mma.sp::ordered_metadata.sync.aligned.m16n8k128" SCALED_FP4_PTX, MULTIPLIES},
    {"mma.sp.ordered.metadata.block.scale.m16n8k64.row.col." SCALED_TINY, SPARSE_SCALED,
     "mma.sp::ordered_metadata.sync.aligned.m16n8k64" SCALED_TINY_PTX, MULTIPLIES},

    /* NVVM's own names for wmma, with the layout as an argument and halves as integers. */
    {"hmma." WIDE ".ld.{a=a,f16,8*b32|b=b,f16,8*b32|c.f16=c,f16,4*b32|c.f32=c,f32,8*f32}" ANY_SPACE,
     "#6(#7* u32 u32=0..1)", "wmma.load.#4.sync.aligned.$3(row|col)." SHAPE "#7.#5 {$0}, [$1], $2",
     LOADS},
    {"hmma." WIDE ".st.c." ACCUMULATOR ANY_SPACE, "(#6* u32 u32=0..1 #5)",
     "wmma.store.d.sync.aligned.$2(row|col)." SHAPE "#6.#4 [$0], {$3}, $1", STORES},
    {"hmma." WIDE ".mma." ACCUMULATOR "." ACCUMULATOR, "#5(u32=0..3 u32=0..0 8*b32 8*b32 #7)",
     "wmma.mma.sync.aligned.$1(row.row|row.col|col.row|col.col)." SHAPE
     ".#4.#6 {$0}, {$3}, {$4}, {$5}",
     MULTIPLIES},

    {"wgmma.{fence|commit_group}.sync.aligned", "()", "wgmma.#1.sync.aligned",
     .effects = EFFECT_ALL},
    {"wgmma.wait_group.sync.aligned", "(u64=0..2147483647)", "wgmma.wait_group.sync.aligned",
     .effects = EFFECT_ALL},
};

const Family nvvm_matrices = {"llvm.nvvm.", matrices, COUNT_OF(matrices)};
