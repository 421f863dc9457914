/* Assembles a function's body as a reader decodes it.
 *
 * The reader pushes an instruction's operands on its `operands` stack, and its blocks or indices on
 * its `words` stack; builder_add checks the instruction and empties both. A value or block that is
 * not known yet is pushed as a forward reference, which the reader settles at the end. */
#ifndef READ_BUILDER_H
#define READ_BUILDER_H

#include "read/check.h"

#define FORWARD_BIT 0x40000000U

/* As an index of an instruction, stands for one that was dropped. */
#define NO_INSTRUCTION UINT32_MAX

typedef struct Forward {
    uint32_t *slot; /* where the answer goes; null if its user was not added */
    String name;    /* what the reader knows it by: a name, or else a number */
    uint32_t number;
    LlvmType type; /* LLVM_LABEL for a block */
    Position position;
} Forward;

struct BodyBuilder {
    Reader *reader;
    Arena *scratch;
    LlvmBody *body;
    ARRAY(Forward) forwards;
    uint32_t block_first; /* the first instruction of the block that has not ended */
    bool is_flow_broken;  /* by a fault, so that checking it would only repeat that */
};

/* Decodes and checks the body of a defined function, reporting its faults. */
LlvmBody *builder_read_body(LlvmGlobal *function, Arena *scratch);

/* Stands for a value or block that is not known yet. */
static inline uint32_t builder_forward(BodyBuilder *builder, Forward forward) {
    ARRAY_PUSH(builder->scratch, &builder->forwards, forward);
    return FORWARD_BIT | (builder->forwards.count - 1);
}

/* Adds an instruction other than a call, and returns its index. A terminator ends the block. */
uint32_t builder_add(BodyBuilder *builder, LlvmInstruction *instruction);
uint32_t builder_add_call(BodyBuilder *builder, LlvmInstruction *instruction, LlvmCall call);

/* Nothing throws on a GPU. So an `invoke` is a call and then this: a branch that always takes the
 * first of the two blocks on the stack, and keeps the edge that the second one's phis name. */
void builder_end_invoke(BodyBuilder *builder, Position position);

/* A `landingpad`, which never runs, stands for no value in particular. */
uint32_t builder_add_landing_pad(BodyBuilder *builder, LlvmType type, Position position);

/* The record's values are the operands on the stack. */
uint32_t builder_add_debug_record(BodyBuilder *builder, LlvmOpcode opcode, LlvmDebugRecord record,
                                  Position position);

/* Stands in for an instruction that could not be read. Its result has no type. */
uint32_t builder_add_faulty(BodyBuilder *builder, Position position);

/* Ends the block where a fault has left it without a terminator. */
void builder_break_block(BodyBuilder *builder);

/* Attaches a node to an instruction. One instruction's attachments must come together. */
void builder_attach(BodyBuilder *builder, uint32_t index, LlvmAttachmentKind kind,
                    LlvmMetadata node);

/* The kind of the attachment with this name; LLVM_ATTACHED_END for one that is not kept. */
LlvmAttachmentKind llvm_attachment_kind(String name);

/* The opcode for a kind of debug record, such as "value"; LLVM_OP_FAULTY if it is to be dropped. */
LlvmOpcode builder_debug_opcode(const BodyBuilder *builder, String kind);

/* The same for a call of llvm.dbg.*. For any other callee, LLVM_OP_CALL. */
LlvmOpcode builder_call_opcode(const BodyBuilder *builder, LlvmValue callee);

/* Faults on an instruction that GPUs cannot have, such as "indirectbr". */
_Noreturn void builder_refuse(BodyBuilder *builder, String opcode, Position position);

/* Faults on a `musttail` call of a variadic function, which passes on the caller's arguments. */
_Noreturn void builder_refuse_forwarding(BodyBuilder *builder, Position position);

/* The LlvmScope that has this name, or a fault. */
uint8_t llvm_scope_named(Reader *reader, String name, Position position);

#endif
