/* The table of types, which is written down as it stands: a type's number is its index among the
 * reader's written types. */
#include "read/bitcode/decoder.h"

enum {
    TYPE_COUNT = 1,
    TYPE_INTEGER = 7,
    TYPE_TYPED_POINTER = 8,
    TYPE_ARRAY = 11,
    TYPE_VECTOR = 12,
    TYPE_LITERAL_STRUCT = 18,
    TYPE_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21,
    TYPE_POINTER = 25,
    TYPE_BYTE = 27,
};

/* By the codes of the records that need no operands. */
static const uint8_t FIXED_TYPES[] = {
    [2] = LLVM_VOID,       [3] = LLVM_FLOAT,        [4] = LLVM_DOUBLE,       [5] = LLVM_LABEL,
    [6] = LLVM_OPAQUE,     [10] = LLVM_HALF,        [13] = LLVM_X86_FP80,    [14] = LLVM_FP128,
    [15] = LLVM_PPC_FP128, [16] = LLVM_METADATA,    [17] = LLVM_TARGET_TYPE, [22] = LLVM_TOKEN,
    [23] = LLVM_BFLOAT,    [24] = LLVM_TARGET_TYPE, [26] = LLVM_TARGET_TYPE,
};

typedef struct TypeIndexer {
    Decoder *decoder;
    const Record *record;
    uint64_t needed; /* how many types there must be for all references to be good */
} TypeIndexer;

static TypeReference reference_at(TypeIndexer *indexer, uint32_t index) {
    uint64_t number = operand_at(indexer->decoder, indexer->record, index);
    if (number >= WRITTEN_BIT)
        record_fault(indexer->decoder, indexer->record, "a type's number is out of range");
    if (number >= indexer->needed)
        indexer->needed = number + 1;
    return WRITTEN_BIT | (uint32_t)number;
}

/* The operands from `first` on. Those before it have been seen to be there. */
static void write_members(TypeIndexer *indexer, WrittenType *type, uint32_t first) {
    type->count = indexer->record->count - first;
    TypeReference *members =
        ALLOCATE_RAW(indexer->decoder->reader.arena, TypeReference, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = reference_at(indexer, first + i);
    type->members = members;
}

static WrittenType write_type(TypeIndexer *indexer) {
    const Record *record = indexer->record;
    WrittenType type = {.position = record_position(indexer->decoder, record)};
    if (record->code < COUNT_OF(FIXED_TYPES) && FIXED_TYPES[record->code]) {
        type.type = FIXED_TYPES[record->code];
        return type;
    }
    type.count = operand_at(indexer->decoder, record, 0);
    switch (record->code) {
    case TYPE_INTEGER:
    case TYPE_BYTE:
        type.kind = LLVM_TYPE_INTEGER;
        indexer->decoder->reader.has_byte_types |= record->code == TYPE_BYTE;
        break;
    case TYPE_TYPED_POINTER:
        type.kind = LLVM_TYPE_POINTER;
        type.element = reference_at(indexer, 0);
        indexer->decoder->has_typed_pointers = true;
        type.count = record_optional(record, 1);
        break;
    case TYPE_POINTER:
        type.kind = LLVM_TYPE_POINTER;
        break;
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        type.kind = record->code == TYPE_ARRAY ? LLVM_TYPE_ARRAY : LLVM_TYPE_VECTOR;
        type.element = reference_at(indexer, 1);
        type.type = record_optional(record, 2) ? LLVM_SCALABLE_VECTOR : LLVM_NO_TYPE;
        break;
    case TYPE_LITERAL_STRUCT:
    case TYPE_NAMED_STRUCT:
        type.kind = LLVM_TYPE_STRUCT;
        type.is_packed = type.count;
        write_members(indexer, &type, 1);
        break;
    case TYPE_FUNCTION:
        type.kind = LLVM_TYPE_FUNCTION;
        type.is_variadic = type.count;
        type.element = reference_at(indexer, 1);
        write_members(indexer, &type, 2);
        break;
    default:
        record_fault(indexer->decoder, record, "a type is of an unknown kind");
    }
    return type;
}

void index_types(Decoder *decoder, Extent extent) {
    Reader *reader = &decoder->reader;
    Cursor cursor = stream_enter(&decoder->stream, extent, reader->arena);
    TypeIndexer indexer = {decoder, &cursor.record, 0};
    while (stream_next_record(&cursor)) {
        if (cursor.record.code == TYPE_COUNT && record_optional(&cursor.record, 0) < 1024)
            ARRAY_RESERVE(reader->arena, &reader->written_types,
                          record_optional(&cursor.record, 0));
        if (cursor.record.code != TYPE_COUNT && cursor.record.code != TYPE_NAME)
            reader_write_type(reader, write_type(&indexer));
    }
    if (indexer.needed > reader->written_types.count)
        stream_fault(&decoder->stream, extent.start, "a type's number is out of range");
}
