/* Every form in which the builder takes arithmetic or a load: by opcode, types, flags and detail.
 */
#ifndef VARIANTS_H
#define VARIANTS_H

#include "ir/instruction.h"

typedef struct Variant {
    Instruction instruction; /* without operands */
    Type subject;            /* of its operands, other than a condition or an amount */
    Type operand_types[3];
} Variant;

typedef struct Variants {
    const Variant *items;
    unsigned count;
} Variants;

Variants all_variants(void);

#endif
