/* The reader of LLVM bitcode: its state, and what its files share.
 *
 * Indexing reads the types and the names of the globals. Of the rest it notes only where the
 * records are, and they are read again when they are asked for. The numbers of blocks and records
 * are those of LLVM's LLVMBitCodes.h. */
#ifndef READ_BITCODE_DECODER_H
#define READ_BITCODE_DECODER_H

#include "read/attributes.h"
#include "read/bitcode/stream.h"
#include "read/builder.h"

enum {
    BLOCK_INFORMATION = 0,
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTE_LISTS = 9,
    BLOCK_ATTRIBUTE_GROUPS = 10,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_SYMBOLS = 14,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    BLOCK_TYPES = 17,
    BLOCK_METADATA_KINDS = 22,
    BLOCK_STRINGS = 23,
    BLOCK_SCOPE_NAMES = 26,
};

/* Where the index found a global. It parallels the reader's `globals`. */
typedef struct GlobalRecord {
    uint64_t bit;
    uint64_t symbol;      /* where its name is spelled, until that is decoded; else zero */
    uint32_t next_symbol; /* see `symbols_by_length` */
    uint32_t body;        /* one more than an index of `bodies`; zero if it has none */
    uint32_t debug;       /* one more than the number of its !dbg node */
} GlobalRecord;

typedef struct BodyRecord {
    Extent extent;
    TypeReference type; /* of its function, once that has been read */
} BodyRecord;

/* A constant whose record has been passed over. */
typedef struct DeferredConstant {
    const BitBlock *block;
    uint64_t bit;
    TypeReference type;
    uint32_t progress;
    LlvmValue assembly; /* once read, if it is that: only a call may take it, so it stays here */
} DeferredConstant;

/* A block of metadata. A function's own nodes are numbered on from the module's. */
typedef struct MetadataScope {
    const BitBlock *block;
    LlvmMetadata first_local;
    uint32_t local_count;
} MetadataScope;

typedef struct Decoder {
    Reader reader;
    Stream stream;
    const BitBlock *module;
    String string_table;
    uint32_t name_fields;  /* two if a global's record starts with its place in that table */
    uint32_t alloca_space; /* the layout's, which an alloca in it does not state */

    ARRAY(GlobalRecord) globals;
    const BitBlock *symbol_block;
    uint32_t symbols_by_length[64]; /* lists of one more than indices of `globals` */
    ARRAY(BodyRecord) bodies;
    ARRAY(String) sections;
    ARRAY(String) comdats; /* empty for one that keeps all its copies */

    /* By number: the globals, the module's constants, then the values of the body being read. One
     * with no type has not been read: it is a global, or has an index of `deferred` as its value.
     */
    ARRAY(TypedValue) values;
    ARRAY(DeferredConstant) deferred;
    uint32_t module_value_count;
    bool has_typed_pointers;
    IntegerMap stated_types; /* see pointees.c: from constants to a TypeReference */

    Extent attribute_list_block;
    Extent attribute_group_block;
    struct AttributeTables *attributes; /* null until they are first needed */

    ARRAY(MetadataScope) scopes;
    LlvmMetadata first_node; /* of the module's, which have consecutive ids */
    uint32_t node_count;
    Extent kind_block;
    IntegerMap attachment_kinds; /* to an LlvmAttachmentKind */

    Extent scope_block; /* until it is read, when a name is first needed */
    ARRAY(String) scope_names;
} Decoder;

/* While a body is read. */
typedef struct BodyDecoder {
    Decoder *decoder;
    BodyBuilder *builder;
    TypeReference function_type;
    uint32_t block_count;
    MetadataScope scope;
    IdArray stated_types; /* see pointees.c: by instruction */

    /* The record at hand. */
    const Record *record;
    uint32_t next;             /* the operand to take next */
    TypeReference stated_type; /* the last that was taken: the result's, if that is stated */
    Position position;
} BodyDecoder;

static inline Position record_position(const Decoder *decoder, const Record *record) {
    return stream_position(&decoder->stream, record->bit);
}

static inline _Noreturn void record_fault(const Decoder *decoder, const Record *record,
                                          const char *what) {
    stream_fault(&decoder->stream, record->bit, what);
}

static inline uint64_t operand_at(const Decoder *decoder, const Record *record, uint64_t index) {
    return record_operand(&decoder->stream, record, index);
}

/* ---- types.c ---- */

void index_types(Decoder *decoder, Extent extent);

static inline TypeReference type_reference(const Decoder *decoder, const Record *record,
                                           uint64_t number) {
    if (UNLIKELY(number >= decoder->reader.written_types.count))
        record_fault(decoder, record, "a type's number is out of range");
    return WRITTEN_BIT | (uint32_t)number;
}

static inline const WrittenType *written_type(const Decoder *decoder, TypeReference reference) {
    return &decoder->reader.written_types.items[reference - WRITTEN_BIT];
}

/* The type whose number is operand `index`. */
static inline LlvmType type_at(Decoder *decoder, const Record *record, uint64_t index) {
    return reader_resolve_type(&decoder->reader,
                               type_reference(decoder, record, operand_at(decoder, record, index)));
}

/* ---- names.c ---- */

/* The name that a record's first two operands place in the string table. */
String table_name(Decoder *decoder, const Record *record);

void index_table_name(Decoder *decoder, uint64_t bit, uint32_t index);
void index_symbols(Decoder *decoder, Extent extent);
String decode_name(Decoder *decoder, uint32_t index);
uint32_t find_decoded_global(Reader *reader, String name);

/* ---- attributes.c ---- */

/* The list with this number, from one, for a function or call of the type `function` that has
 * `count` parameters or arguments. Gives its traits too, if `traits` is not null. */
const LlvmAttributes *decode_attributes(Decoder *decoder, const Record *user, uint64_t number,
                                        TypeReference function, uint32_t count,
                                        FunctionTraits *traits);

/* ---- constants.c ---- */

/* Numbers the constants of a block. */
void index_constants(Decoder *decoder, Extent extent, Arena *arena);

/* Reads a global or constant that has not been read. */
TypedValue decode_value(Decoder *decoder, const Record *user, uint32_t number, bool is_callee);

/* The value with this number, which is in range. */
static inline TypedValue numbered_value(Decoder *decoder, const Record *user, uint32_t number,
                                        bool is_callee) {
    TypedValue value = decoder->values.items[number];
    return value.type ? value : decode_value(decoder, user, number, is_callee);
}

/* The value with this number, which must be a constant. */
TypedValue constant_numbered(Decoder *decoder, const Record *user, uint64_t number);

LlvmOpcode decode_binary_opcode(Decoder *decoder, const Record *record, uint64_t code,
                                LlvmType type);
LlvmOpcode decode_cast_opcode(Decoder *decoder, const Record *record, uint64_t code);
uint16_t decode_flags(LlvmOpcode opcode, uint64_t bits);
LlvmOpcode comparison_opcode(uint64_t predicate);

/* ---- pointees.c ---- */

void note_constant_type(Decoder *decoder, LlvmValue constant, TypeReference type);
void note_result_type(BodyDecoder *body, uint32_t index);

/* What the operand that was taken last points at; LLVM_NO_TYPE if that cannot be told. */
LlvmType pointee_of(BodyDecoder *body, LlvmValue pointer);

/* ---- globals.c ---- */

void decode_global(Reader *reader, uint32_t index, LlvmGlobal *global);
LlvmValue decode_initializer(Reader *reader, const LlvmGlobal *global);

/* An alignment is one more than its logarithm, or zero for none. Returns it in bytes. */
uint32_t decode_alignment(Decoder *decoder, const Record *record, uint64_t code);

/* ---- metadata.c ---- */

void index_module_metadata(Decoder *decoder, const Extent *extents, uint32_t count);
MetadataScope index_function_metadata(Decoder *decoder, Extent extent);
LlvmNode decode_deferred_node(Reader *reader, uint64_t where);

/* The node with this number, from zero. */
LlvmMetadata node_numbered(const Decoder *decoder, const MetadataScope *scope, const Record *user,
                           uint64_t number);

/* Pushes the values that the node with this number wraps, itself or as a DIArgList. */
void push_wrapped_values(BodyDecoder *body, uint64_t number);

/* A DILocation from the record at hand: a line, a column, a scope and an inlinedAt. */
LlvmMetadata decode_location(BodyDecoder *body);

LlvmAttachmentKind decode_attachment_kind(Decoder *decoder, uint64_t number);

/* ---- body.c and instructions.c ---- */

void decode_body(Reader *reader, BodyBuilder *builder);

/* Adds the instruction in the record at hand, and returns its index. */
uint32_t decode_instruction(BodyDecoder *body);

/* Pushes a value of a debug record, and adds the record, given the numbers of its nodes. */
void push_debug_value(BodyDecoder *body, uint64_t number, LlvmType type);
uint32_t add_debug_record(BodyDecoder *body, LlvmOpcode opcode, uint64_t variable,
                          uint64_t expression, LlvmMetadata address_expression);

/* Pushes an assignment's address and returns its expression, or returns zero if it has none. */
LlvmMetadata push_assigned_address(BodyDecoder *body, uint64_t address, uint64_t expression);

#endif
