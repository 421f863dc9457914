/* Each opcode's name, and the flags that it may have. */
#include "read/check.h"

enum { WRAP_FLAGS = LLVM_FLAG_NSW | LLVM_FLAG_NUW };

static const struct {
    char name[16];
    uint16_t flags;
} OPCODES[LLVM_OP_COUNT] = {
    [LLVM_OP_FAULTY] = {"<faulty>", 0},
    [LLVM_OP_PARAMETER] = {"parameter", 0},
    [LLVM_OP_RET] = {"ret", 0},
    [LLVM_OP_BR] = {"br", 0},
    [LLVM_OP_SWITCH] = {"switch", 0},
    [LLVM_OP_UNREACHABLE] = {"unreachable", 0},
    [LLVM_OP_ADD] = {"add", WRAP_FLAGS},
    [LLVM_OP_SUB] = {"sub", WRAP_FLAGS},
    [LLVM_OP_MUL] = {"mul", WRAP_FLAGS},
    [LLVM_OP_UDIV] = {"udiv", LLVM_FLAG_EXACT},
    [LLVM_OP_SDIV] = {"sdiv", LLVM_FLAG_EXACT},
    [LLVM_OP_UREM] = {"urem", 0},
    [LLVM_OP_SREM] = {"srem", 0},
    [LLVM_OP_SHL] = {"shl", WRAP_FLAGS},
    [LLVM_OP_LSHR] = {"lshr", LLVM_FLAG_EXACT},
    [LLVM_OP_ASHR] = {"ashr", LLVM_FLAG_EXACT},
    [LLVM_OP_AND] = {"and", 0},
    [LLVM_OP_OR] = {"or", LLVM_FLAG_DISJOINT},
    [LLVM_OP_XOR] = {"xor", 0},
    [LLVM_OP_FADD] = {"fadd", LLVM_FLAGS_FAST},
    [LLVM_OP_FSUB] = {"fsub", LLVM_FLAGS_FAST},
    [LLVM_OP_FMUL] = {"fmul", LLVM_FLAGS_FAST},
    [LLVM_OP_FDIV] = {"fdiv", LLVM_FLAGS_FAST},
    [LLVM_OP_FREM] = {"frem", LLVM_FLAGS_FAST},
    [LLVM_OP_FNEG] = {"fneg", LLVM_FLAGS_FAST},
    [LLVM_OP_TRUNC] = {"trunc", WRAP_FLAGS},
    [LLVM_OP_ZEXT] = {"zext", LLVM_FLAG_NON_NEGATIVE},
    [LLVM_OP_SEXT] = {"sext", 0},
    [LLVM_OP_FPTOUI] = {"fptoui", 0},
    [LLVM_OP_FPTOSI] = {"fptosi", 0},
    [LLVM_OP_UITOFP] = {"uitofp", LLVM_FLAG_NON_NEGATIVE | LLVM_FLAGS_FAST},
    [LLVM_OP_SITOFP] = {"sitofp", LLVM_FLAGS_FAST},
    [LLVM_OP_FPTRUNC] = {"fptrunc", LLVM_FLAGS_FAST},
    [LLVM_OP_FPEXT] = {"fpext", LLVM_FLAGS_FAST},
    [LLVM_OP_PTRTOINT] = {"ptrtoint", 0},
    [LLVM_OP_INTTOPTR] = {"inttoptr", 0},
    [LLVM_OP_BITCAST] = {"bitcast", 0},
    [LLVM_OP_ADDRSPACECAST] = {"addrspacecast", 0},
    [LLVM_OP_ICMP] = {"icmp", LLVM_FLAG_SAME_SIGN},
    [LLVM_OP_FCMP] = {"fcmp", LLVM_FLAGS_FAST},
    [LLVM_OP_SELECT] = {"select", LLVM_FLAGS_FAST},
    [LLVM_OP_FREEZE] = {"freeze", 0},
    [LLVM_OP_PHI] = {"phi", LLVM_FLAGS_FAST},
    [LLVM_OP_EXTRACTELEMENT] = {"extractelement", 0},
    [LLVM_OP_INSERTELEMENT] = {"insertelement", 0},
    [LLVM_OP_SHUFFLEVECTOR] = {"shufflevector", 0},
    [LLVM_OP_EXTRACTVALUE] = {"extractvalue", 0},
    [LLVM_OP_INSERTVALUE] = {"insertvalue", 0},
    [LLVM_OP_BITEXTRACT] = {"bitextract", 0},
    [LLVM_OP_BITINSERT] = {"bitinsert", 0},
    [LLVM_OP_ALLOCA] = {"alloca", 0},
    [LLVM_OP_GETELEMENTPTR] = {"getelementptr", LLVM_FLAG_IN_BOUNDS | WRAP_FLAGS},
    [LLVM_OP_LOAD] = {"load", LLVM_FLAG_VOLATILE},
    [LLVM_OP_STORE] = {"store", LLVM_FLAG_VOLATILE},
    [LLVM_OP_ATOMICRMW] = {"atomicrmw", LLVM_FLAG_VOLATILE},
    [LLVM_OP_CMPXCHG] = {"cmpxchg", LLVM_FLAG_VOLATILE},
    [LLVM_OP_FENCE] = {"fence", 0},
    [LLVM_OP_CALL] = {"call", LLVM_FLAGS_FAST},
    [LLVM_OP_VA_ARG] = {"va_arg", 0},
    [LLVM_OP_DEBUG_DECLARE] = {"#dbg_declare", 0},
    [LLVM_OP_DEBUG_VALUE] = {"#dbg_value", 0},
};

const char *llvm_opcode_name(LlvmOpcode opcode) {
    return OPCODES[opcode].name;
}

uint16_t llvm_opcode_flags(LlvmOpcode opcode) {
    return OPCODES[opcode].flags;
}
