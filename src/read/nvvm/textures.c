/* Intrinsics for textures and surfaces. */
#include "read/nvvm/table.h"

/* The last argument is the variable, whose address is its handle. */
static void lower_handle(Invocation *invocation) {
    const IntrinsicCall *call = invocation->call;
    uint32_t argument = call->argument_count - 1;
    SymbolId symbol = intrinsic_symbol(call, argument);
    if (!symbol) {
        invocation->results[0] = intrinsic_address(call, argument, SPACE_GLOBAL);
        return;
    }
    if (symbol_at(call->builder->program, symbol)->kind < SYMBOL_TEXTURE)
        fail(call->llvm->diagnostics, call->position,
             "'%.*s' needs a variable that is annotated as a texture, surface or sampler",
             STRING_ARGUMENTS(call->name));
    invocation->results[0] = build_symbol(call->builder, symbol);
}

/* Captures how many samplers there are. */
#define MODE "{.unified=0|=1}"
/* Each captures its name in PTX, and how many layer indices and coordinates it has. */
#define FLAT "1d=1d,0,1|2d=2d,0,2|3d=3d,0,3|1d.array=a1d,1,1|2d.array=a2d,1,2"
#define CUBES "cube=cube,0,3|cube.array=acube,1,3"
#define TEXEL ".v4{f32|s32|u32}"
#define LOOKUP "handle #1*handle #3*s32 #4*"
#define FETCHED " {$0}, [$1, $2, <$3, $4>]"

/* Each captures its type in PTX, and its list of registers. */
#define WORDS "i32=b32,1*b32|v2i32=v2.b32,2*b32|v4i32=v4.b32,4*b32"
#define ELEMENT                                                                                    \
    ".{" FLAT "}.{" WORDS "|i8=b8,1*b16|v2i8=v2.b8,2*b16|v4i8=v4.b8,4*b16|i16=b16,1*b16|"          \
    "v2i16=v2.b16,2*b16|v4i16=v4.b16,4*b16|i64=b64,1*b64|v2i64=v2.b64,2*b64}"
#define PROPERTIES                                                                                 \
    "width|height|depth|array.size=array_size|channel.order=channel_order|"                        \
    "channel.data.type=channel_data_type"

static const Row textures[] = {
    {"texsurf.handle*", "b64(metadata any*)", .lower = lower_handle},
    {"texsurf.handle.internal*", "b64(any*)", .lower = lower_handle},

    {"tex" MODE ".{" FLAT "}" TEXEL ".s32", "4*#5(" LOOKUP "s32)", "tex.#2.v4.#5.s32" FETCHED,
     .effects = EFFECT_READS},
    {"tex" MODE ".{" FLAT "|" CUBES "}" TEXEL ".f32", "4*#5(" LOOKUP "f32)",
     "tex.#2.v4.#5.f32" FETCHED, .effects = EFFECT_READS},
    {"tex" MODE ".{" FLAT "|" CUBES "}.level" TEXEL ".f32", "4*#5(" LOOKUP "f32 1*f32)",
     "tex.level.#2.v4.#5.f32" FETCHED ", $5", .effects = EFFECT_READS},
    {"tex" MODE ".{" FLAT "|" CUBES "}.grad" TEXEL ".f32", "4*#5(" LOOKUP "f32 #4*f32 #4*f32)",
     "tex.grad.#2.v4.#5.f32" FETCHED ", <$5>, <$6>", .effects = EFFECT_READS},
    {"tld4" MODE ".{r|g|b|a}.2d" TEXEL ".f32", "4*#3(handle #1*handle 2*f32)",
     "tld4.#2.2d.v4.#3.f32 {$0}, [$1, $2, {$3}]", .effects = EFFECT_READS},

    {"suld" ELEMENT ".{clamp|zero}", "#5(handle #2*s32 #3*s32)",
     "suld.b.#1.#4.#6 {$0}, [$1, <$2, $3>]", .effects = EFFECT_READS},
    {"suld" ELEMENT ".trap", "#5(handle #2*s32 #3*s32)", "suld.b.#1.#4.trap {$0}, [$1, <$2, $3>]",
     .effects = EFFECT_READS | EFFECT_VOLATILE},
    {"sust.b" ELEMENT ".{clamp|zero|trap}", "(handle #2*s32 #3*s32 #5)",
     "sust.b.#1.#4.#6 [$0, <$1, $2>], {$3}", .effects = EFFECT_WRITES | EFFECT_VOLATILE},
    {"sust.p.{" FLAT "}.{" WORDS "}.{clamp|zero|trap}", "(handle #2*s32 #3*s32 #5)",
     "sust.p.#1.#4.#6 [$0, <$1, $2>], {$3}", .effects = EFFECT_WRITES | EFFECT_VOLATILE},
    {"sust.p" ELEMENT ".{clamp|zero|trap}", .signature = "(handle #2*s32 #3*s32 #5)"},

    /* A query reads a descriptor, so it must not run before its handle is known to be good. */
    {"txq.{" PROPERTIES "|num.samples=num_samples|num.mipmap.levels=num_mipmap_levels}",
     "b32(handle)", "txq.#1.b32", .effects = EFFECT_READS},
    {"suq.{" PROPERTIES "}", "b32(handle)", "suq.#1.b32", .effects = EFFECT_READS},
    {"istypep.{texture=texref|surface=surfref|sampler=samplerref}", "pred(b64)", "istypep.#1",
     .effects = EFFECT_READS},
};

const Family nvvm_textures = {"llvm.nvvm.", textures, COUNT_OF(textures)};
