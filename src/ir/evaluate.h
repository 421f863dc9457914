/* Arithmetic instructions on known operands. */
#ifndef IR_EVALUATE_H
#define IR_EVALUATE_H

#include "ir/instruction.h"

/* Operands and result are bits, zero-extended; `operand_type` is the first operand's. Returns false
 * where the GPU's answer is not certain: approximations, NaNs, division by zero. */
bool evaluate(const Instruction *instruction, Type operand_type, const uint64_t operands[3],
              uint64_t *result);

#endif
