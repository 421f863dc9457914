/* A program: PTX modules that have been parsed, linked and decoded into instructions that run a
 * warp at a time. Nothing in it changes while a kernel runs. */
#ifndef SIM_PROGRAM_H
#define SIM_PROGRAM_H

#include "sim/form.h"
#include "support/map.h"
#include "toolkit/cuda_api.h"

/* Where a value is: an offset into the frame's registers or the program's constants, with flags in
 * its low bits. A value is 32 lanes of 32 bits, or of 64 if it is wide; a predicate is one Mask. A
 * value of 8 or 16 bits takes 32, of which the upper ones mean nothing. Zero is no operand. */
typedef uint32_t Operand;

enum {
    OPERAND_CONSTANT = 1,
    OPERAND_WIDE = 2,
    OPERAND_PREDICATE = 4,
    OPERAND_NEGATED = 8,
    OPERAND_ALIGNMENT = 64,
    NARROW_SIZE = LANES * 4,
    WIDE_SIZE = LANES * 8,
};

/* The registers that every frame has. */
enum {
    CARRY_REGISTER = OPERAND_ALIGNMENT | OPERAND_PREDICATE,
    SINK_OFFSET = 2 * OPERAND_ALIGNMENT, /* results that are not wanted */
    FRAME_BASE_REGISTER = (SINK_OFFSET + WIDE_SIZE) | OPERAND_WIDE, /* its first local address */
    FIRST_REGISTER_OFFSET = SINK_OFFSET + 2 * WIDE_SIZE,
};

/* A generic address of global or constant memory is the host's address. The other spaces, and
 * functions, each have a window of 4 GiB, where the host maps nothing. */
#define SHARED_WINDOW ((uint64_t)0x100 << 32)
#define LOCAL_WINDOW ((uint64_t)0x101 << 32)
#define FUNCTION_WINDOW ((uint64_t)0x102 << 32)

enum {
    FUNCTION_SPACING = 16,
    KERNEL_PARAMETERS = 1 << 30, /* their local address, above any stack */
    MOST_PARAMETER_BYTES = 32764,
    MOST_CONSTANT_BYTES = 64 << 10,
    MOST_STACK_BYTES = 512 << 10,
    VARIABLE_GAP = 256, /* bytes between variables that no access may touch */
    /* Cooperative groups keep their scratch space in the shared memory before the variables. */
    RESERVED_SHARED_START = 64,
    RESERVED_SHARED_END = 768,
    FIRST_SHARED_ADDRESS = 1024,
};

struct Instruction {
    Handler run;
    /* Results first. A list is flattened, and an address is the register that it is based on. */
    const Operand *operands;
    const Form *form;
    /* The displacement of the first address; a branch's distance in instructions; the index of a
     * call, a list of targets, a symbol or a special register; or video selectors. */
    int64_t immediate;
    Operand guard;
    uint32_t place;
    uint8_t flow;
    uint8_t result_count;
    uint8_t operand_count;
    uint8_t argument_count;             /* operands as they are written, a list being one */
    uint8_t starts[MOST_ARGUMENTS + 1]; /* where each of those begins in `operands` */
};

/* A video instruction's selector takes 16 bits of `immediate` for each operand: a part's index in
 * each of four fields of 3 bits, the last written lowest; how many there are; and two flags. */
enum {
    SELECTOR_COUNT_SHIFT = 12,
    SELECTOR_COUNT_MASK = 3, /* one less than the count */
    SELECTOR_BYTES = 1 << 14,
    SELECTOR_HALVES = 1 << 15,
};

/* A line of the source, from `.loc`. */
typedef struct SourceLine {
    uint32_t file;
    uint32_t line;
    uint32_t inlined_at; /* an earlier SourceLine, or zero */
} SourceLine;

typedef struct Place {
    uint32_t ptx_line;
    uint32_t source; /* a SourceLine, or zero */
} Place;

/* A parameter, an argument or a result: an operand, or else bytes of the local frame. For a
 * kernel's parameter they are bytes of its parameter buffer. */
typedef struct Slot {
    Operand operand;
    uint32_t offset;
    uint32_t size;
    bool is_open; /* a parameter of no stated size, whose operand holds the argument's address */
    bool is_real; /* a literal argument that is held as a double, and rounded for a float */
} Slot;

typedef ARRAY(Slot) SlotArray;

typedef struct Call {
    uint32_t callee; /* a symbol, or zero if the instruction's operand points at it */
    SlotArray arguments;
    SlotArray results;
} Call;

/* Where a kernel keeps a shared variable. */
typedef struct SharedVariable {
    uint32_t symbol;
    uint32_t start;
    uint32_t end;
} SharedVariable;

typedef struct Builtin Builtin;

typedef struct Function {
    uint32_t symbol;
    bool is_kernel;
    bool calls_indirectly;
    SlotArray parameters;
    SlotArray results;
    uint32_t parameter_size; /* of a kernel */
    const Instruction *code;
    IdArray targets; /* for each branch, a count and then that many indexes into `code` */
    ARRAY(Call) calls;
    IdArray uses;           /* the functions and shared variables that it names */
    uint32_t register_size; /* bytes, for a whole warp */
    uint32_t local_size;
    uint32_t local_alignment;
    uint32_t most_threads;        /* by .maxntid, or zero */
    uint32_t required_block[3];   /* by .reqntid, or zeros */
    uint32_t required_cluster[3]; /* by .reqnctapercluster, or zeros */
    uint32_t most_cluster_blocks; /* by .maxclusterrank, or zero */
    bool needs_cluster;           /* by .explicitcluster */
    bool grid_counts_clusters;    /* by .blocksareclusters */
    ARRAY(SharedVariable) shared; /* the static ones that a kernel can reach, in order */
    uint32_t shared_size;         /* their bytes, without the gaps */
    uint32_t dynamic_shared_start;
} Function;

/* An address that is known only when the program is placed in memory. */
typedef struct Relocation {
    uint32_t symbol;
    bool is_generic;
    uint8_t shift; /* bits of the address that are dropped, for a masked byte */
    uint8_t size;
    uint64_t offset; /* in the variable */
    int64_t addend;
} Relocation;

/* Some bytes of a variable's initial value. */
typedef struct Datum {
    uint64_t offset;
    ARRAY(uint8_t) bytes;
} Datum;

/* A function, or a variable outside the local space. */
typedef struct Symbol {
    String name; /* followed by a NUL */
    bool is_function;
    bool is_defined;
    bool is_weak;
    bool is_managed;
    bool is_reference; /* to a texture or surface; its name means the handle that it holds */
    bool is_dynamic;   /* `.extern .shared`, which the launch gives its size */
    bool is_address_taken;
    uint32_t first_use; /* its position in the input, or zero */
    uint32_t alias_of;
    Function *function;
    const Builtin *builtin; /* serves a function that no module defines */
    Space space;
    uint32_t alignment;
    uint64_t size;
    uint64_t offset; /* in the program's data */
    ARRAY(Datum) data;
    ARRAY(Relocation) relocations;
} Symbol;

/* A constant that holds a symbol's address. */
typedef struct AddressConstant {
    Operand operand;
    Relocation relocation;
} AddressConstant;

/* In `symbols`, `lines` and `files`, index zero stands for none. */
typedef struct Program {
    Arena arena;
    ARRAY(Symbol) symbols;
    StringMap names; /* of the symbols, those that are visible to all modules first */
    IdArray placed;  /* the variables that are in `data`, in order of their offsets */
    char *constants;
    ARRAY(AddressConstant) address_constants;
    ARRAY(Place) places;
    ARRAY(SourceLine) lines;
    ARRAY(String) files;
    char *data; /* the constant variables and then the global ones */
    uint64_t data_size;
    uint32_t data_alignment;
    uint32_t constant_size; /* bytes of constant variables, without the gaps */
    uint32_t architecture;  /* the highest that a module targets, as in 90 */
    bool uses_heap;
    bool uses_reserved_shared;
} Program;

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Source {
    String name;
    String text;
} Source;

/* Parses and links. A source may hold several modules, each opening with `.version`. On
 * CUDA_ERROR_INVALID_PTX, `*log` is the message, which the caller frees. */
CUresult program_load(Program **loaded, const Source *sources, size_t count,
                      unsigned most_vector_bits, char **log);

/* Gives the program its `data_size` bytes of zeroed memory, and initializes the variables. */
void program_place(Program *program, char *data);

/* Gives the variables that are not managed their first values again. */
void program_reset(const Program *program);
void program_free(Program *program);

/* The symbol of that name, with aliases followed, or null. */
const Symbol *program_find(const Program *program, const char *name);
const Symbol *program_resolve(const Program *program, uint32_t symbol);

/* The function or builtin at an address, or null. */
const Symbol *program_function_at(const Program *program, uint64_t address);

#endif
