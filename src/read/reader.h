/* What the readers of text and of bitcode share, and what the linker sees of them.
 *
 * A reader is opened by indexing its module, which notes where things are and reads next to none of
 * them. Types cannot be made at that stage, since the data layout is settled only once every eager
 * module is indexed. All else is read on demand, through the methods.
 *
 * A fault is reported and then jumps to the innermost reader_try, which lets the reader go on with
 * the next instruction or global. What then meets the remains of the faulty thing jumps likewise,
 * but without a word, so that one fault gives one message. */
#ifndef READ_READER_H
#define READ_READER_H

#include "read/body.h"
#include "read/metadata.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

typedef struct Reader Reader;
typedef struct BodyBuilder BodyBuilder;

/* An operand with the type that its user takes it to have. It may not be defined yet. */
typedef struct TypedValue {
    LlvmValue value;
    LlvmType type;
} TypedValue;

/* A type as the input gives it: an LlvmType, or WRITTEN_BIT plus an index of a WrittenType. Types
 * may refer to later ones, and through typed pointers to themselves, so they are written down
 * first, and made into LlvmTypes when they are needed. */
typedef uint32_t TypeReference;
#define WRITTEN_BIT 0x80000000U

typedef struct WrittenType {
    uint8_t kind; /* LlvmTypeKind; OTHER is a type that text names, to be read at `position` */
    bool is_packed;
    bool is_variadic;
    uint32_t progress; /* see reader_begin_once */
    LlvmType type;     /* zero until it is made */
    Position position;
    TypeReference element; /* or result, or what a typed pointer points at */
    uint64_t count;        /* or an integer's width, or a pointer's address space */
    const TypeReference *members;
} WrittenType;

/* A global that the index knows of. */
typedef struct GlobalEntry {
    LlvmGlobal *global; /* null until it has been read */
    String name;
    uint32_t progress;
} GlobalEntry;

typedef struct NamedMetadata {
    String name;
    LlvmMetadata tuple;
} NamedMetadata;

typedef struct ReaderMethods {
    /* One more than the index of the global with this name; zero if there is none. */
    uint32_t (*find_global)(Reader *reader, String name);
    /* Fills in a global whose module is set, as is its name if the index has that. */
    void (*read_global)(Reader *reader, uint32_t index, LlvmGlobal *global);
    LlvmValue (*read_initializer)(Reader *reader, const LlvmGlobal *global);
    void (*read_body)(Reader *reader, BodyBuilder *builder);
    LlvmNode (*read_node)(Reader *reader, uint64_t where);
    /* Text alone names types. */
    TypeReference (*read_named_type)(Reader *reader, Position position);
} ReaderMethods;

struct Reader {
    const ReaderMethods *methods;
    LlvmContext *context;
    Arena *arena;
    LlvmModule *module;
    Position start; /* of the module's first byte */

    String triple;
    Position triple_position;
    String layout_text;
    Position layout_position;
    const LlvmLayout
        *own_layout; /* null unless it may differ from the compilation's, and has not yet */

    ARRAY(GlobalEntry) globals;
    StringMap global_names; /* to one more than an index of `globals` */
    ARRAY(NamedMetadata) named_metadata;
    ARRAY(char) assembly;
    ARRAY(WrittenType) written_types;
    /* LLVM 23's b8 and the like are integers to us, since we keep no provenance. */
    bool has_byte_types;
    LlvmType pointer_types[8]; /* by address space, once they have been made */

    jmp_buf *recovery; /* null outside reader_try */
    uint32_t abandon_count;
    uint32_t depth; /* see reader_descend */
    /* Stacks for the parts of what is being read; whoever pushes, pops. */
    ARRAY(TypedValue) operands;
    IdArray words;
};

/* Each makes a reader that starts as a copy of `base`, and indexes the module. */
Reader *open_text(const Reader *base, String contents);
Reader *open_bitcode(const Reader *base, String contents);
bool is_bitcode(String contents);

/* ---- Faults ---- */

#define READER_FAULT(reader, position, ...)                                                        \
    (report((reader)->context->diagnostics, position, __VA_ARGS__), reader_abandon(reader))

/* Gives up on what is being read, after its fault has been reported. */
_Noreturn void reader_abandon(Reader *reader) __attribute__((cold));

/* Runs `action`; false if it was abandoned. */
bool reader_try(Reader *reader, void (*action)(Reader *reader, void *argument), void *argument);

/* Guards the reading of something that is read once, on demand, and may refer to other such things.
 * `progress` starts as zero. Returns false if the thing is being read already, so refers to itself,
 * and abandons if an earlier reading failed. */
bool reader_begin_once(Reader *reader, uint32_t *progress);

/* Recursion goes between these two, which hold it to LLVM_NESTING_LIMIT. */
void reader_descend(Reader *reader, Position position);

static inline void reader_ascend(Reader *reader) {
    reader->depth--;
}

static inline const char *reader_type_name(const Reader *reader, LlvmType type) {
    return llvm_type_name(&reader->context->types, type);
}

/* ---- Stacks ---- */

static inline void reader_push_operand(Reader *reader, LlvmValue value, LlvmType type) {
    ARRAY_PUSH(reader->arena, &reader->operands, (TypedValue){value, type});
}

static inline void reader_push_word(Reader *reader, uint32_t word) {
    ARRAY_PUSH(reader->arena, &reader->words, word);
}

/* Moves the words above `base` into the context's arena. */
uint32_t *reader_pop_words(Reader *reader, uint32_t base);

/* ---- Types ---- */

static inline const LlvmTypeInfo *reader_type(const Reader *reader, LlvmType type) {
    return llvm_type(reader->context, type);
}

LlvmType reader_integer_type(Reader *reader, uint64_t bits, Position position);
LlvmType reader_pointer_type(Reader *reader, uint64_t address_space, Position position);

/* llvm_compound_type for a shape that may be invalid. */
LlvmType reader_compound_type(Reader *reader, LlvmTypeInfo shape, Position position);

TypeReference reader_write_type(Reader *reader, WrittenType type);
LlvmType reader_make_written_type(Reader *reader, uint32_t index);

static inline LlvmType reader_resolve_type(Reader *reader, TypeReference reference) {
    if (reference < WRITTEN_BIT)
        return reference;
    LlvmType type = reader->written_types.items[reference - WRITTEN_BIT].type;
    return type ? type : reader_make_written_type(reader, reference - WRITTEN_BIT);
}

/* Faults if the module's own layout and the compilation's disagree on a scalar or vector type. */
void reader_check_layout(Reader *reader, LlvmType id, Position position);

/* Faults if the type holds one that GPUs lack. */
void reader_refuse_foreign(Reader *reader, LlvmType type, Position position);

/* ---- Globals and metadata ---- */

/* Gives a global its `address`, and marks it if it is an intrinsic. */
void reader_address_global(Reader *reader, LlvmGlobal *global);

LlvmGlobal *reader_read_global(Reader *reader, uint32_t index);

static inline LlvmGlobal *reader_global(Reader *reader, uint32_t index) {
    LlvmGlobal *global = reader->globals.items[index].global;
    return global ? global : reader_read_global(reader, index);
}

/* Names an entry of `globals`; false if another has the name. */
bool reader_name_global(Reader *reader, uint32_t index, String name);

/* Adds to the module's `module asm`. */
void reader_add_assembly(Reader *reader, String lines);

/* The bit of a DISubprogram's spFlags that stands for its isLocal. */
enum { SUBPROGRAM_LOCAL = 4 };

LlvmMetadata reader_add_node(Reader *reader, LlvmNode node);

/* A node that the read_node method will find at `where`. */
LlvmMetadata reader_defer_node(Reader *reader, uint64_t where);

/* The global under any casts of a constant; or null. */
LlvmGlobal *llvm_strip_casts(const LlvmContext *context, LlvmValue value);

/* Folds the module's !nvvm.annotations into the globals that they are about. */
void reader_apply_annotations(Reader *reader);

/* An action for reader_try, on a module's llvm.global.annotations. */
void reader_apply_source_annotations(Reader *reader, void *variable);

#endif
