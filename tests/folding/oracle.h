/* What each instruction of our IR gives, as ir/instruction.h defines it. It shares no arithmetic
 * with the folder: integers are computed exactly in 128 bits, and floats by the host. */
#ifndef ORACLE_H
#define ORACLE_H

#include "host_float.h"
#include "ir/instruction.h"

typedef struct Number {
    uint64_t bits;
    bool is_arbitrary; /* a promise was broken on the way */
} Number;

/* The values that something takes, one for each sample; with a `step` of zero, always the first. */
typedef struct Column {
    Number *numbers;
    unsigned step;
} Column;

static inline Number number_at(Column column, unsigned sample) {
    return column.numbers[sample * column.step];
}

static inline Format format_of(Type type) {
    return (Format)(type - TYPE_F16);
}

/* Applies arithmetic or a load to `count` samples. `from` is the type of the first operand. */
void apply(const Instruction *instruction, Type from, const Column operands[3], unsigned count,
           Number *results);

/* Whether `given` is a result that the instruction allows, where `exact` is the usual one. */
bool is_allowed(const Instruction *instruction, const Number operands[2], Number exact,
                Number given);

/* The memory that addresses refer to. Each object but the missing one has 32 bytes. */
enum { GLOBAL_OBJECT = 1, SHARED_OBJECT, CONSTANT_OBJECT, TABLE_OBJECT, MISSING_OBJECT };
enum { OBJECT_SIZE = 32, SLOT_ALIGNMENT = 4, POINTER_IN_TABLE = 8, POINTER_ADDEND = 4 };

typedef struct Placement {
    Space space;
    uint64_t address; /* in that space */
    uint32_t alignment;
} Placement;

extern const Placement placements[MISSING_OBJECT + 1]; /* number 0 is the stack slot */

uint64_t generic_address(Space space, uint64_t address);

/* What lies at a generic address, apart from the pointer in the table. That points into the shared
 * object. */
uint8_t byte_at(uint64_t address);

#endif
