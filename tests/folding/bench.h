/* A builder whose every value is evaluated by the oracle, on samples of a few variables.
 *
 * Each step is checked by itself: what the builder returns must be a result that the instruction
 * allows, given the values of the operands that it was handed. The flags and known bits of whatever
 * was built must hold too. A fault is printed, and ends the process. */
#ifndef BENCH_H
#define BENCH_H

#include "ir/builder.h"
#include "oracle.h"

enum { VARIABLE_LIMIT = 3, SAMPLE_LIMIT = 1 << 16 };

typedef struct Samples {
    uint64_t bits[VARIABLE_LIMIT][SAMPLE_LIMIT];
    unsigned count;
} Samples;

extern Samples samples;
extern Builder builder;
extern uint64_t check_count;

void open_bench(jmp_buf *escape);

/* Starts an empty body. It is time for that when the bench is full, or the samples change. */
void clear_bench(void);
bool bench_is_full(void);

/* Its samples are cut down to what the builder is told of its bits. */
Value build_variable(unsigned index, Type type, unsigned leading_zeros, unsigned trailing_zeros);

/* An instruction that the builder keeps as it is goes unchecked, unless `checks_known_bits`. */
Value build_checked(Instruction instruction, bool checks_known_bits);

/* Likewise for what the pass `divide` makes of it. It leaves the bench to be cleared. */
void check_division(Instruction division);

#endif
