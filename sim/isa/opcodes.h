/* The instruction set, as tables that each end with a row without a name, and what the decoder
 * needs to know of the code that runs it. */
#ifndef SIM_ISA_OPCODES_H
#define SIM_ISA_OPCODES_H

#include "sim/run/access.h"

extern const Opcode async_opcodes[];
extern const Opcode collective_opcodes[];
extern const Opcode compare_opcodes[];
extern const Opcode control_opcodes[];
extern const Opcode convert_opcodes[];
extern const Opcode float_opcodes[];
extern const Opcode integer_opcodes[];
extern const Opcode matrix_opcodes[];
extern const Opcode memory_opcodes[];
extern const Opcode surface_opcodes[];
extern const Opcode texture_opcodes[];
extern const Opcode video_opcodes[];

/* The handlers of rows that have `compute` and of those that have `each`. */
void run_compute(Frame *frame, const Instruction *instruction, Mask lanes);
void run_each(Frame *frame, const Instruction *instruction, Mask lanes);

/* The handlers of instructions that change no result, and of those that the simulator lacks. */
void run_nothing(Frame *frame, const Instruction *instruction, Mask lanes);
void run_missing(Frame *frame, const Instruction *instruction, Mask lanes);

/* A vectorized handler. It must give what the form's general handler gives. */
typedef struct FastForm {
    /* The opcode's name and its qualifiers, but for `.rn` and setp's comparison; "ld" and "st"
     * stand for all their weak forms. */
    const char *name;
    TypeSet first;
    TypeSet second;
    Handler run;
} FastForm;

/* The table for the widest vectors that this processor has, within a limit. */
const FastForm *fast_forms(unsigned most_bits);

/* The index of a special register such as `%tid.x`, plus one, or zero. */
uint32_t special_register_named(String name);
bool special_register_is_reserved_shared(uint32_t special);

/* These give their instruction's result from its `immediate`. */
void read_special_register(Frame *frame, const Instruction *instruction, Mask lanes);
void read_shared_address(Frame *frame, const Instruction *instruction, Mask lanes);

/* Whether a comparison holds. */
bool compare_integers(Word comparison, bool is_signed, uint64_t left, uint64_t right);
bool compare_reals(Word comparison, double left, double right);

/* The operation of an atomic or a reduction. `other` is what `.cas` stores. */
uint64_t combine(Word operation, Type type, uint64_t old, uint64_t value, uint64_t other);

/* Applies the form's `.and`, `.or` or `.xor`, if it has one. */
bool combine_predicates(const Form *form, bool outcome, bool other);

double fuse_doubles(Rounding rounding, double a, double b, double c);

/* The lesser or greater, where a NaN loses and -0 is less than 0. */
double float_extreme(bool is_maximum, double left, double right);

/* The value of an integer type that is nearest. */
uint64_t saturate(Type type, int64_t value);

enum { LARGEST_ACCESS = 128 };

/* These go between memory's layout and the results, or the elements of a written operand. */
void put_elements(const Thread *thread, const char *bytes);
void get_elements(const Thread *thread, unsigned argument, char *bytes);

/* Applies the form's operation to one element. Returns what was there, with its taint. */
uint64_t update_atomically(const Thread *thread, Target target, uint64_t value, uint64_t other,
                           Taint *taint);

/* st.async and red.async. */
void store_and_complete(const Thread *thread);

#endif
