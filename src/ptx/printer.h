/* What the parts of the back end that write PTX share: their state, and a small formatter.
 *
 * Registers, stack slots and declarations are given out as the text first mentions them. What must
 * stand before that text is printed after it, and then moved back. */
#ifndef PTX_PRINTER_H
#define PTX_PRINTER_H

#include "ptx/select.h"
#include "ptx/target.h"

/* Registers have a width and no type. */
typedef enum RegisterClass { CLASS_PREDICATE, CLASS_16, CLASS_32, CLASS_64 } RegisterClass;
enum { CLASS_COUNT = CLASS_64 + 1 };

typedef uint32_t Register; /* its number, from 1, times CLASS_COUNT, plus its class */

typedef struct SymbolState {
    String name;         /* in the PTX */
    bool is_declared;    /* the text so far has its definition */
    bool is_named_early; /* something names it before its definition */
} SymbolState;

/* The function that is being printed. */
typedef struct FunctionState {
    SymbolId symbol; /* the function, or an alias that gets a copy of it */
    const Function *source;
    uint32_t number; /* counts the definitions */
    Selection selection;
    Register *registers; /* of each value that owns one; zero until it is mentioned */
    uint32_t register_counts[CLASS_COUNT];
    IdArray floating;       /* floating values that were given registers, to be set on entry */
    uint32_t *slot_offsets; /* each plus one; zero until the slot is mentioned */
    uint32_t frame_size;
    uint32_t frame_alignment;
    enum { ACQUIRES_UNKNOWN, ACQUIRES_NEVER, ACQUIRES_PERHAPS } acquires;
} FunctionState;

typedef struct Printer {
    Program *program;
    Text *text;
    Target target;
    unsigned base_version; /* the one that was asked for, or else the target's first */
    unsigned version;      /* the least that the text so far needs */
    Place place;           /* what is being printed, for messages */
    SymbolState *symbols;
    uint32_t salt; /* if not zero, our own names end in `$` and this, to avoid a symbol's name */
    uint32_t unique_count;
    unsigned constant_addressing; /* the ways in which the text so far reaches constant memory */
    IntegerMap checked_templates;
    FunctionState function;
    struct DebugPrinter *debug; /* null if the program has no debug information */
} Printer;

/* Prints a format, in which these stand for further arguments:
 *     #s  a C string        #u  an unsigned     #r  a Value, in a register
 *     #S  a String          #d  an int64_t      #v  the same, or an immediate if PTX takes one
 *     #n  a SymbolId        #l  a label         #R  a Register
 *     #o  an int64_t offset, with its plus sign, or nothing for zero
 * `#$` takes no argument, and ends each name that we make up. */
void put(Printer *printer, const char *format, ...);

/* How an instruction reads its operands, which settles how it spells their type. */
typedef enum Reading {
    AS_BITS,
    AS_UNSIGNED, /* these two give a float's own type, and treat an i8 as an i16 */
    AS_SIGNED,
    AS_DATA,         /* for mov and selp */
    AS_EXACT,        /* for the source of a cvt, which may be an i8 */
    AS_EXACT_SIGNED, /* likewise */
    AS_MEMORY,
    READING_COUNT,
} Reading;

extern const char type_spellings[TYPE_COUNT][READING_COUNT][8];

static inline const char *spell(Type type, Reading reading) {
    return type_spellings[type][reading];
}

static inline const Instruction *selected(const Printer *printer, Value value) {
    return instruction_at(&printer->function.selection.body, value);
}

/* What a value stands for, once casts that change nothing are seen through. */
static inline const Instruction *underlying(const Printer *printer, Value value) {
    return selected(printer, register_owner(&printer->function.selection, value));
}

Register new_register(Printer *printer, Type type);
Register register_of(Printer *printer, Value value);

/* Prints a constant or an undefined value as an immediate. */
void print_immediate(Printer *printer, const Instruction *constant);

/* The frame's name, as a format that takes the function's number. */
#define FRAME_NAME "__local_depot#u#$"

/* Where a slot lies in the frame. It is given room the first time. */
uint32_t slot_offset(Printer *printer, uint32_t index);

/* Prints the name of a symbol, or the frame's name and a slot's offset, for a floating value. */
void print_named_address(Printer *printer, const Instruction *address, int64_t offset);

/* Prints the instruction that copies a value into a register. */
void print_move(Printer *printer, Register destination, Value source);

/* Declares the frame and the registers of the function just printed, and sets those that hold
 * floating values. */
void print_prologue(Printer *printer);

/* Moves the text from `start` to the end back to `destination`. */
void move_text_back(Printer *printer, size_t start, size_t destination);

/* Fails at the current place. */
#define FAIL(printer, ...)                                                                         \
    fail((printer)->program->diagnostics, place_position((printer)->program, (printer)->place),    \
         __VA_ARGS__)

/* Raises the version for something that is about to be used, or fails if the target lacks it. */
void require(Printer *printer, const Requirement *requirement, String what);
void require_feature(Printer *printer, Feature feature);

/* Whether a feature that we can do without is there, with no need for a later version. */
bool has_for_free(const Printer *printer, Feature feature);

#endif
