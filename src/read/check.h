/* The verifier of the input. Instructions and globals are checked one by one as they are read, and
 * fault through the reader; control flow is checked when a body is whole. */
#ifndef READ_CHECK_H
#define READ_CHECK_H

#include "read/reader.h"

/* As `alignment_log2`, asks for the default. */
enum { NO_ALIGNMENT = 0xFF };

/* The flags that an opcode may have. */
uint16_t llvm_opcode_flags(LlvmOpcode opcode);

/* Checks an instruction or a constant expression against the types of its operands, and gives it
 * its type, unless the input states that. Any indices are the reader's words. Not for `ret`,
 * `switch` and `call`, which have their own. */
void check_instruction(Reader *reader, LlvmInstruction *instruction, TypedValue *operands);

void check_return(Reader *reader, const LlvmInstruction *instruction, const TypedValue *operands,
                  LlvmType result);
void check_switch(Reader *reader, const LlvmInstruction *instruction, const TypedValue *operands,
                  Arena *scratch);
void check_call(Reader *reader, LlvmInstruction *instruction, const TypedValue *operands,
                const LlvmCall *call);

void check_global(Reader *reader, const LlvmGlobal *global);

/* Orders the blocks and finds their loops, and reports phis that do not match the edges and
 * uses that their definitions do not dominate. Every block must have its successors. */
void check_flow(LlvmContext *context, LlvmBody *body, Arena *scratch);

#endif
