#include "ir/instruction.h"

const char *type_name(Type type) {
    static const char *const names[TYPE_COUNT] = {"void", "i1",   "i8",  "i16", "i32",   "i64",
                                                  "f16",  "bf16", "f32", "f64", "f16x2", "bf16x2"};
    return names[type];
}

const char *space_name(Space space) {
    static const char *const names[SPACE_COUNT] = {"generic", "global", "shared",         "const",
                                                   "local",   "param",  "shared::cluster"};
    return names[space];
}

enum { READS = EFFECT_READS, WRITES = EFFECT_WRITES, LIST = OPERANDS_IN_LIST };

// clang-format off
const OpcodeInfo opcode_info[OP_COUNT] = {
    /*                         name             operands  effects  cost  commutative */
    [OP_CONSTANT]          = {"constant",       0,    0,              0,  false},
    [OP_UNDEFINED]         = {"undefined",      0,    0,              0,  false},
    [OP_SYMBOL]            = {"symbol",         0,    0,              0,  false},
    [OP_SLOT]              = {"slot",           0,    0,              0,  false},
    [OP_PARAMETER]         = {"parameter",      0,    0,              0,  false},
    [OP_RESULT]            = {"result",         1,    0,              0,  false},
    [OP_ADD]               = {"add",            2,    0,              1,  true},
    [OP_SUB]               = {"sub",            2,    0,              1,  false},
    [OP_MUL]               = {"mul",            2,    0,              1,  true},
    [OP_UMULHI]            = {"umulhi",         2,    0,              2,  true},
    [OP_SMULHI]            = {"smulhi",         2,    0,              2,  true},
    [OP_UDIV]              = {"udiv",           2,    0,              20, false},
    [OP_SDIV]              = {"sdiv",           2,    0,              20, false},
    [OP_UREM]              = {"urem",           2,    0,              20, false},
    [OP_SREM]              = {"srem",           2,    0,              20, false},
    [OP_AND]               = {"and",            2,    0,              1,  true},
    [OP_OR]                = {"or",             2,    0,              1,  true},
    [OP_XOR]               = {"xor",            2,    0,              1,  true},
    [OP_UMIN]              = {"umin",           2,    0,              1,  true},
    [OP_SMIN]              = {"smin",           2,    0,              1,  true},
    [OP_UMAX]              = {"umax",           2,    0,              1,  true},
    [OP_SMAX]              = {"smax",           2,    0,              1,  true},
    [OP_SHL]               = {"shl",            2,    0,              1,  false},
    [OP_LSHR]              = {"lshr",           2,    0,              1,  false},
    [OP_ASHR]              = {"ashr",           2,    0,              1,  false},
    [OP_ABS]               = {"abs",            1,    0,              1,  false},
    [OP_POPCOUNT]          = {"popcount",       1,    0,              2,  false},
    [OP_CLZ]               = {"clz",            1,    0,              2,  false},
    [OP_REVERSE]           = {"reverse",        1,    0,              2,  false},
    [OP_FSHL]              = {"fshl",           3,    0,              1,  false},
    [OP_FSHR]              = {"fshr",           3,    0,              1,  false},
    [OP_OFFSET]            = {"offset",         2,    0,              1,  false},
    [OP_COMPARE]           = {"compare",        2,    0,              1,  false},
    [OP_FADD]              = {"fadd",           2,    0,              1,  true},
    [OP_FSUB]              = {"fsub",           2,    0,              1,  false},
    [OP_FMUL]              = {"fmul",           2,    0,              1,  true},
    [OP_FMA]               = {"fma",            3,    0,              1,  true},
    [OP_FNEG]              = {"fneg",           1,    0,              0,  false},
    [OP_FABS]              = {"fabs",           1,    0,              0,  false},
    [OP_FMIN]              = {"fmin",           2,    0,              1,  true},
    [OP_FMAX]              = {"fmax",           2,    0,              1,  true},
    [OP_FDIV]              = {"fdiv",           2,    0,              12, false},
    [OP_FSQRT]             = {"fsqrt",          1,    0,              12, false},
    [OP_FROUND]            = {"fround",         1,    0,              2,  false},
    [OP_FCOMPARE]          = {"fcompare",       2,    0,              1,  false},
    [OP_TRUNCATE]          = {"truncate",       1,    0,              0,  false},
    [OP_ZERO_EXTEND]       = {"zero_extend",    1,    0,              0,  false},
    [OP_SIGN_EXTEND]       = {"sign_extend",    1,    0,              0,  false},
    [OP_HIGH]              = {"high",           1,    0,              0,  false},
    [OP_PACK]              = {"pack",           2,    0,              0,  false},
    [OP_BITCAST]           = {"bitcast",        1,    0,              0,  false},
    [OP_FCONVERT]          = {"fconvert",       1,    0,              2,  false},
    [OP_SIGNED_TO_FLOAT]   = {"signed_to_float",   1, 0,              2,  false},
    [OP_UNSIGNED_TO_FLOAT] = {"unsigned_to_float", 1, 0,              2,  false},
    [OP_FLOAT_TO_SIGNED]   = {"float_to_signed",   1, 0,              2,  false},
    [OP_FLOAT_TO_UNSIGNED] = {"float_to_unsigned", 1, 0,              2,  false},
    [OP_TO_GENERIC]        = {"to_generic",     1,    0,              0,  false},
    [OP_FROM_GENERIC]      = {"from_generic",   1,    0,              0,  false},
    [OP_FREEZE]            = {"freeze",         1,    0,              0,  false},
    [OP_SELECT]            = {"select",         3,    0,              1,  false},
    [OP_LOAD]              = {"load",           1,    READS,          1,  false},
    [OP_STORE]             = {"store",          2,    WRITES,         1,  false},
    [OP_ATOMIC]            = {"atomic",         2,    READS | WRITES, 2,  false},
    [OP_COMPARE_SWAP]      = {"compare_swap",   3,    READS | WRITES, 2,  false},
    [OP_FENCE]             = {"fence",          0,    READS | WRITES | EFFECT_SYNCHRONIZES, 1, false},
    [OP_MEMCPY]            = {"memcpy",         3,    READS | WRITES, 8,  false},
    [OP_MEMMOVE]           = {"memmove",        3,    READS | WRITES, 8,  false},
    [OP_MEMSET]            = {"memset",         3,    WRITES,         4,  false},
    [OP_LOAD_VECTOR]       = {"load_vector",    1,    READS,          1,  false},
    [OP_STORE_VECTOR]      = {"store_vector",   LIST, WRITES,         1,  false},
    [OP_CALL]              = {"call",           LIST, 0,              20, false},
    [OP_ASSEMBLY]          = {"assembly",       LIST, 0,              1,  false},
    [OP_RETURN]            = {"return",         LIST, EFFECT_VOLATILE, 0, false},
    [OP_JUMP]              = {"jump",           0,    EFFECT_VOLATILE, 0, false},
    [OP_BRANCH]            = {"branch",         1,    EFFECT_VOLATILE, 1, false},
    [OP_SWITCH]            = {"switch",         1,    EFFECT_VOLATILE, 4, false},
    [OP_UNREACHABLE]       = {"unreachable",    0,    EFFECT_VOLATILE, 0, false},
};
// clang-format on
