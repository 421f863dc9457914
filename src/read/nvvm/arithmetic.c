/* Intrinsics that calculate. Each is an ordinary instruction where our IR has one of exactly its
 * meaning; such a row captures ".ftz" first, if at all. An approximation is always PTX, so that
 * nothing folds it. */
#include "read/nvvm/table.h"

#define FTZ "{|.ftz}"
#define ROUNDING "{rn|rz|rm|rp}"
#define ANY_FLOAT "{.f=,f32|.ftz.f=.ftz,f32|.d=,f64}"
#define HALVES "f16|f16x2|bf16|bf16x2"
#define SIGNED "{i=s32|ll=s64|s=s16}"
#define UNSIGNED "{ui=u32|ull=u64|us=u16}"

static void lower_square_root(Invocation *invocation) {
    unsigned flags = intrinsic_precision_flags(invocation->call, OP_FSQRT);
    invocation->results[0] =
        build(invocation->builder, (Instruction){.opcode = OP_FSQRT,
                                                 .type = TYPE_F32,
                                                 .flags = (uint16_t)flags,
                                                 .operands = {invocation->inputs[0]}});
}

static void lower_rotate_32(Invocation *invocation) {
    const Value *inputs = invocation->inputs;
    invocation->results[0] =
        build(invocation->builder, (Instruction){.opcode = OP_FSHL,
                                                 .type = TYPE_I32,
                                                 .operands = {inputs[0], inputs[0], inputs[1]}});
}

/* The row's opcode is the shift in the direction of the rotation. */
static void lower_rotate_64(Invocation *invocation) {
    Builder *builder = invocation->builder;
    Opcode shift = (Opcode)invocation->intrinsic->row->opcode;
    Value bits = invocation->inputs[0];
    Value amount = build_immediate(builder, OP_AND, invocation->inputs[1], 63);
    Value rest = build_binary(builder, OP_SUB, build_constant(builder, TYPE_I32, 64), amount);
    Value moved = build_binary(builder, shift, bits, amount);
    Value wrapped = build_binary(builder, shift == OP_SHL ? OP_LSHR : OP_SHL, bits, rest);
    invocation->results[0] = build_binary(builder, OP_OR, moved, wrapped);
}

static void lower_swap_halves(Invocation *invocation) {
    Builder *builder = invocation->builder;
    Value high = build_unary(builder, OP_HIGH, TYPE_I32, invocation->inputs[0]);
    Value low = build_unary(builder, OP_TRUNCATE, TYPE_I32, invocation->inputs[0]);
    invocation->results[0] = build_pack(builder, high, low);
}

static const Row arithmetic[] = {
    {"fma.rn" FTZ ".f", "f32(f32 f32 f32)", .opcode = OP_FMA},
    {"fma.rn.{d=f64|" HALVES "}", "#1(#1 #1 #1)", .opcode = OP_FMA},
    {"fma." ROUNDING FTZ "{|.sat}.f", "f32(f32 f32 f32)", .ptx = "fma.#1#2#3.f32"},
    {"fma." ROUNDING ".d", "f64(f64 f64 f64)", .ptx = "fma.#1.f64"},
    {"fma.rn" FTZ "{|.sat|.relu}.{f16|f16x2}", "#3(#3 #3 #3)", .ptx = "fma.rn#1#2.#3"},
    {"fma.rn.relu.{bf16|bf16x2}", "#1(#1 #1 #1)", .ptx = "fma.rn.relu.#1"},
    {"fma.rn.oob{|.relu}{=f16|=f16x2|=bf16|=bf16x2}*", "#2(#2 #2 #2)", .ptx = "fma.rn.oob#1.#2"},
    {"fma.rn" FTZ "{|.sat|.relu}.{bf16|bf16x2}", .signature = "#3(#3 #3 #3)"},

    {"add.rn" FTZ ".f", "f32(f32 f32)", .opcode = OP_FADD},
    {"add.rn.d", "f64(f64 f64)", .opcode = OP_FADD},
    {"mul.rn" FTZ ".f", "f32(f32 f32)", .opcode = OP_FMUL},
    {"mul.rn.d", "f64(f64 f64)", .opcode = OP_FMUL},
    {"{add|mul}." ROUNDING FTZ "{|.sat}.f", "f32(f32 f32)", .ptx = "#1.#2#3#4.f32"},
    {"{add|mul}." ROUNDING ".d", "f64(f64 f64)", .ptx = "#1.#2.f64"},
    {"{add|mul}.rn" FTZ ".sat.{f16|v2f16=f16x2}", "#3(#3 #3)", .ptx = "#1.rn#2.sat.#3"},
    {"f{add|mul}" FTZ "{|.sat}.f32", "f32(f32 f32 u32=0..3)",
     .ptx = "#1.$3(rz|rn|rp|rm)#2#3.f32 $0, $1, $2"},
    {"f{add|mul}.f64", "f64(f64 f64 u32=0..3)", .ptx = "#1.$3(rz|rn|rp|rm).f64 $0, $1, $2"},
    {"f{add|mul}" FTZ "{|.sat}.{f16|v2f16=f16x2}", "#4(#4 #4 u32=1..1)",
     .ptx = "#1.rn#2#3.#4 $0, $1, $2"},

    {"div.rn" FTZ ".f", "f32(f32 f32)", .opcode = OP_FDIV},
    {"div.rn.d", "f64(f64 f64)", .opcode = OP_FDIV},
    {"div." ROUNDING FTZ ".f", "f32(f32 f32)", "div.#1#2.f32", .cost = 16},
    {"div." ROUNDING ".d", "f64(f64 f64)", "div.#1.f64", .cost = 24},
    {"div.approx" FTZ ".f", "f32(f32 f32)", "div.approx#1.f32", .cost = 2},
    {"div.full" FTZ, "f32(f32 f32)", "div.full#1.f32", .cost = 5},
    {"rcp." ROUNDING FTZ ".f", "f32(f32)", "rcp.#1#2.f32", .cost = 10},
    {"rcp." ROUNDING ".d", "f64(f64)", "rcp.#1.f64", .cost = 16},
    {"rcp.approx.ftz.{f=f32|d=f64}", "#1(#1)", .ptx = "rcp.approx.ftz.#1"},
    {"sqrt.f", "f32(f32)", .lower = lower_square_root},
    {"sqrt.rn" FTZ ".f", "f32(f32)", .opcode = OP_FSQRT},
    {"sqrt.rn.d", "f64(f64)", .opcode = OP_FSQRT},
    {"sqrt." ROUNDING FTZ ".f", "f32(f32)", "sqrt.#1#2.f32", .cost = 12},
    {"sqrt." ROUNDING ".d", "f64(f64)", "sqrt.#1.f64", .cost = 24},
    {"rsqrt.approx" FTZ ".d", "f64(f64)", "rsqrt.approx#1.f64", .cost = 8},
    {"{sqrt|rsqrt|sin|cos|ex2|lg2}.approx" FTZ ".f", "f32(f32)", "#1.approx#2.f32", .cost = 2},
    {"ex2.approx{=f32|=f16|=f16x2}*", "#1(#1)", "ex2.approx.#1", .cost = 2},
    {"ex2.approx.ftz{=f32|=bf16|=bf16x2}*", "#1(#1)", .ptx = "ex2.approx.ftz.#1"},
    {"{ex2|lg2}.approx.d", .signature = "f64(f64)"},
    {"tanh.approx.f32", "f32(f32)", .ptx = "tanh.approx.f32"},

    {"fabs{.f=f32|.d=f64|=f32|=f64|=f16|=f16x2|=bf16|=bf16x2}*", "#1(#1)", .opcode = OP_FABS},
    {"fabs.ftz{.f=f32|=f32|=f16|=f16x2}*", "#1(#1)", .ptx = "abs.ftz.#1"},
    {"abs.{bf16|bf16x2}", "#1(#1)", .opcode = OP_FABS},
    {"neg.{bf16|bf16x2}", "#1(#1)", .opcode = OP_FNEG},
    {"fmin" FTZ ".f", "f32(f32 f32)", .opcode = OP_FMIN},
    {"fmax" FTZ ".f", "f32(f32 f32)", .opcode = OP_FMAX},
    {"fmin.{d=f64|" HALVES "}", "#1(#1 #1)", .opcode = OP_FMIN},
    {"fmax.{d=f64|" HALVES "}", "#1(#1 #1)", .opcode = OP_FMAX},
    {"f{min|max}" FTZ "{|.nan=.NaN}{|.xorsign.abs}.{f=f32|f16|f16x2}", "#5(#5 #5)",
     .ptx = "#1#2#3#4.#5"},
    {"f{min|max}{|.nan=.NaN}{|.xorsign.abs}.{bf16|bf16x2}", "#4(#4 #4)", .ptx = "#1#2#3.#4"},
    {"f{min|max}.ftz{|.nan}{|.xorsign.abs}.{bf16|bf16x2}", .signature = "#4(#4 #4)"},
    {"saturate" ANY_FLOAT, "#2(#2)", .ptx = "cvt#1.sat.#2.#2"},
    {"floor" ANY_FLOAT, "#2(#2)", .opcode = OP_FROUND, .detail = ROUND_DOWN},
    {"ceil" ANY_FLOAT, "#2(#2)", .opcode = OP_FROUND, .detail = ROUND_UP},
    {"trunc" ANY_FLOAT, "#2(#2)", .opcode = OP_FROUND, .detail = ROUND_TO_ZERO},
    {"round" ANY_FLOAT, "#2(#2)", .opcode = OP_FROUND, .detail = ROUND_TO_EVEN},

    {"abs." SIGNED, "#1(#1)", .opcode = OP_ABS},
    {"min." SIGNED, "#1(#1 #1)", .opcode = OP_SMIN},
    {"max." SIGNED, "#1(#1 #1)", .opcode = OP_SMAX},
    {"min." UNSIGNED, "#1(#1 #1)", .opcode = OP_UMIN},
    {"max." UNSIGNED, "#1(#1 #1)", .opcode = OP_UMAX},
    {"mulhi." SIGNED, "#1(#1 #1)", .opcode = OP_SMULHI},
    {"mulhi." UNSIGNED, "#1(#1 #1)", .opcode = OP_UMULHI},
    {"mul24.{i=s32|ui=u32}", "#1(#1 #1)", "mul24.lo.#1", .cost = 3},
    {"sad." SIGNED, "#1(#1 #1 #1)", .ptx = "sad.#1"},
    {"sad." UNSIGNED, "#1(#1 #1 #1)", .ptx = "sad.#1"},
    {"idp4a.{s|u}.{s|u}", "u32(u32 u32 u32)", .ptx = "dp4a.#132.#232"},
    {"idp2a.{s|u}.{s|u}", "u32(u32 u32 pred=0..1 u32)",
     .ptx = "dp2a.$3(lo|hi).#132.#232 $0, $1, $2, $4"},

    {"clz.{i=b32|ll=b64}", "u32(#1)", .opcode = OP_CLZ},
    {"popc.{i=b32|ll=b64}", "u32(#1)", .opcode = OP_POPCOUNT},
    {"brev{32|64}", "b#1(b#1)", .opcode = OP_REVERSE},
    {"rotate.b32", "b32(b32 u32)", .lower = lower_rotate_32},
    {"rotate.b64", "b64(b64 u32)", .lower = lower_rotate_64, .opcode = OP_SHL},
    {"rotate.right.b64", "b64(b64 u32)", .lower = lower_rotate_64, .opcode = OP_LSHR},
    {"swap.lo.hi.b64", "b64(b64)", .lower = lower_swap_halves},
    {"fsh{l|r}.clamp*", "u32(u32 u32 u32)", .ptx = "shf.#1.clamp.b32 $0, $2, $1, $3"},
    {"prmt{|.f4e|.b4e}", "u32(u32 u32 u32)", .ptx = "prmt.b32#1"},
    {"prmt.{rc8|rc16|ecl|ecr}", "u32(u32 u32)", .ptx = "prmt.b32.#1 $0, $1, 0, $2"},
    {"flo.{s|u}{=32|=64}*", "u32(b#2 pred=0..1)", .ptx = "bfind$2(|.shiftamt).#1#2 $0, $1"},
    {"{sext=s32|zext=u32}.{wrap|clamp}", "u32(u32 u32)", .ptx = "szext.#2.#1"},
    {"bmsk.{wrap|clamp}", "u32(u32 u32)", .ptx = "bmsk.#1.b32"},
    {"fns", "u32(u32 u32~0..31 s32)", "fns.b32", .cost = 24},
    {"move.{i16=b16|i32=b32|i64=b64|float=f32|double=f64}", "#1(#1)", .lower = nvvm_lower_identity},
};

const Family nvvm_arithmetic = {"llvm.nvvm.", arithmetic, COUNT_OF(arithmetic)};

#define INTEGER "{i=s32|ui=u32|ll=s64|ull=u64}"
#define RELU "{|.relu}"
#define SATFINITE "{|.satfinite}"

static const Row conversions[] = {
    {"d2i.lo", "b32(double_as_b64)", .opcode = OP_TRUNCATE},
    {"d2i.hi", "b32(double_as_b64)", .opcode = OP_HIGH},
    {"lohi.i2d", "double_as_b64(b32 b32)", .opcode = OP_PACK},
    {"bitcast.{f2i=b32,f32|i2f=f32,b32|d2ll=b64,f64|ll2d=f64,b64}", "#1(#2)", .opcode = OP_BITCAST},

    /* To an integer, these saturate, and OP_FLOAT_TO_SIGNED does not. */
    {"f2" INTEGER "." ROUNDING FTZ, "#1(f32)", .ptx = "cvt.#2i#3.#1.f32"},
    {"d2" INTEGER "." ROUNDING, "#1(f64)", .ptx = "cvt.#2i.#1.f64"},
    {"i2d." ROUNDING, "f64(s32)", .opcode = OP_SIGNED_TO_FLOAT},
    {"ui2d." ROUNDING, "f64(u32)", .opcode = OP_UNSIGNED_TO_FLOAT},
    {"{i=s32|ll=s64}2{f=f32|d=f64}.rn", "#2(#1)", .opcode = OP_SIGNED_TO_FLOAT},
    {"u{i=u32|ll=u64}2{f=f32|d=f64}.rn", "#2(#1)", .opcode = OP_UNSIGNED_TO_FLOAT},
    {INTEGER "2{f=f32|d=f64}." ROUNDING, "#2(#1)", .ptx = "cvt.#3.#2.#1"},

    {"d2f.rn", "f32(f64)", .opcode = OP_FCONVERT},
    {"d2f." ROUNDING FTZ, "f32(f64)", .ptx = "cvt.#1#2.f32.f64"},
    {"h2f", "f32(i16_as_f16)", .opcode = OP_FCONVERT},
    {"f2{h=i16_as_f16|f16|bf16}.rn", "#1(f32)+", .opcode = OP_FCONVERT},
    {"f2h.rn.ftz", "b16(f32)", .ptx = "cvt.rn.ftz.f16.f32"},
    {"bf2h.rn" FTZ, .signature = "b16(bf16)"},
    {"f2{f16|bf16}.{rn|rz}" RELU SATFINITE, "#1(f32)+", .ptx = "cvt.#2#3#4.#1.f32"},
    {"ff2{f16x2|bf16x2}.{rn|rz}" RELU SATFINITE, "#1(f32 f32)+", .ptx = "cvt.#2#3#4.#1.f32"},
    {"ff2{f16x2|bf16x2}.rs" RELU SATFINITE, "#1(f32 f32 b32)", .ptx = "cvt.rs#2#3.#1.f32"},
    {"f2tf32.rna" SATFINITE, "b32(f32)", .ptx = "cvt.rna#1.tf32.f32"},
    {"f2tf32.{rn|rz}" RELU SATFINITE, "b32(f32)", .ptx = "cvt.#1#2#3.tf32.f32"},

    /* Floats of 8, 6 and 4 bits. */
    {"ff.to.{e4m3|e5m2}x2.rn" RELU, "b16(f32 f32)+", .ptx = "cvt.rn.satfinite#2.#1x2.f32"},
    {"f16x2.to.{e4m3|e5m2}x2.rn" RELU, "b16(f16x2)+", .ptx = "cvt.rn.satfinite#2.#1x2.f16x2"},
    {"ff.to.{e2m3|e3m2}x2.rn" RELU ".satfinite", "b16(f32 f32)+",
     .ptx = "cvt.rn.satfinite#2.#1x2.f32"},
    {"e{4m3|5m2|2m3|3m2}x2.to.f16x2.rn" RELU, "f16x2(b16)", .ptx = "cvt.rn#2.f16x2.e#1x2"},
    {"ff.to.e2m1x2.rn" RELU ".satfinite", "b16(f32 f32)+",
     .ptx = "{ .reg .b8 %pair; cvt.rn.satfinite#1.e2m1x2.f32 %pair, $1, $2; "
            "cvt.u16.u8 $0, %pair; }"},
    {"e2m1x2.to.f16x2.rn" RELU, "f16x2(b16)",
     .ptx = "{ .reg .b8 %pair; cvt.u8.u16 %pair, $1; cvt.rn#1.f16x2.e2m1x2 $0, %pair; }"},
    {"f32x4.to.{e4m3|e5m2|e2m3|e3m2}x4.rs" RELU ".satfinite", "b8x4(<4*f32> b32)",
     .ptx = "cvt.rs#2.satfinite.#1x4.f32"},
    {"f32x4.to.e2m1x4.rs" RELU ".satfinite", "b16(<4*f32> b32)",
     .ptx = "cvt.rs#1.satfinite.e2m1x4.f32"},
    {"ff.to.ue8m0x2.{rz|rp}" SATFINITE, "b16(f32 f32)", .ptx = "cvt.#1#2.ue8m0x2.f32"},
    {"bf16x2.to.ue8m0x2.{rz|rp}" SATFINITE, "b16(bf16x2)", .ptx = "cvt.#1#2.ue8m0x2.bf16x2"},
    {"ue8m0x2.to.bf16x2", "bf16x2(b16)", .ptx = "cvt.rn.bf16x2.ue8m0x2"},
};

const Family nvvm_conversions = {"llvm.nvvm.", conversions, COUNT_OF(conversions)};
