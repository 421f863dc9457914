/* What the vectorized handlers share. They are plain loops over all 32 lanes, and their files are
 * compiled once for each width of vector, with VARIANT naming it. */
#ifndef SIM_FAST_LANES_H
#define SIM_FAST_LANES_H

#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

#define JOIN(name, variant) name##_##variant
#define IN_VARIANT(name, variant) JOIN(name, variant)
#define OF_VARIANT(name) IN_VARIANT(name, VARIANT)

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define EVERY_LANE for (unsigned lane = 0; lane < LANES; lane++)

/* Registers are read as whichever type an instruction has. */
typedef uint32_t __attribute__((may_alias)) U32;
typedef int32_t __attribute__((may_alias)) S32;
typedef uint64_t __attribute__((may_alias)) U64;
typedef int64_t __attribute__((may_alias)) S64;
typedef float __attribute__((may_alias)) F32;
typedef double __attribute__((may_alias)) F64;

#define LANES_OF(Element, index)                                                                   \
    ((Element *)__builtin_assume_aligned(operand_data(frame, instruction->operands[index]),        \
                                         OPERAND_ALIGNMENT))

static const uint32_t lane_bits[LANES] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
    1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
    1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
    1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31,
};

/* Sets each of the lanes of a register to `value`, in which `lane` stands for the lane. A result is
 * either a source or apart from it, so the lanes are independent. */
#define SET_LANES(Element, result, lanes, value)                                                   \
    do {                                                                                           \
        Element *const to_ = (result);                                                             \
        if ((lanes) == ALL_LANES) {                                                                \
            INDEPENDENT EVERY_LANE to_[lane] = (Element)(value);                                   \
        } else {                                                                                   \
            INDEPENDENT EVERY_LANE {                                                               \
                Element old_ = to_[lane];                                                          \
                Element new_ = (Element)(value);                                                   \
                to_[lane] = (lanes) & lane_bits[lane] ? new_ : old_;                               \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

extern const FastForm OF_VARIANT(fast_forms)[];

void OF_VARIANT(fast_load)(Frame *frame, const Instruction *instruction, Mask lanes);
void OF_VARIANT(fast_store)(Frame *frame, const Instruction *instruction, Mask lanes);

#endif
