/* LLVM's bitstream: nested blocks of records, each a code and a list of numbers. Whatever the bits
 * are, reading stays within the file, and a record is never much larger than the bits it took. */
#ifndef READ_BITCODE_STREAM_H
#define READ_BITCODE_STREAM_H

#include "read/reader.h"

typedef struct Abbreviation Abbreviation;
typedef ARRAY(const Abbreviation *) Abbreviations;

/* Where a block is. A zeroed one is absent, and reads as empty. */
typedef struct Extent {
    uint64_t start; /* in bits, as all places here are */
    uint64_t end;
    uint32_t id;
    uint32_t width; /* of an abbreviation's number */
} Extent;

/* A block that has been entered. Its abbreviations only grow, so any record that has been passed
 * can be read again. */
typedef struct BitBlock {
    Extent extent;
    Abbreviations abbreviations;
} BitBlock;

typedef struct Stream {
    Reader *reader;
    const uint8_t *data;
    size_t size;
    Position start;
    Abbreviations standard[32]; /* by the id of a block, from the BLOCKINFO block */
    ARRAY(uint64_t) operands;   /* a stack of the records in use, which stay put if it grows */
} Stream;

typedef struct Record {
    uint32_t code;
    uint32_t count;
    const uint64_t *operands;
    String blob;
    uint64_t bit;  /* where it starts */
    uint32_t base; /* of its operands on the stream's stack */
} Record;

/* What skimming tells of a record. */
typedef struct Glimpse {
    uint32_t code;
    uint32_t count;
    uint64_t operand; /* the one that was asked for; zero if the record lacks it */
    uint64_t bit;
} Glimpse;

typedef struct Cursor {
    Stream *stream;
    BitBlock *block;
    Arena *arena; /* for the block and its abbreviations */
    uint64_t bit;
    uint32_t base;
    Record record; /* the last record, good until the cursor moves */
    Extent child;  /* the last block that was passed */
} Cursor;

typedef enum EntryKind { ENTRY_END, ENTRY_RECORD, ENTRY_BLOCK } EntryKind;

static inline Position stream_position(const Stream *stream, uint64_t bit) {
    return stream->start + (Position)(bit / 8 < stream->size ? bit / 8 : stream->size);
}

/* "the bitcode is malformed: `what`". */
_Noreturn void stream_fault(const Stream *stream, uint64_t bit, const char *what)
    __attribute__((cold));

Cursor stream_enter(Stream *stream, Extent extent, Arena *arena);

/* Moves past the next record or whole block. */
EntryKind stream_next(Cursor *cursor);

/* Moves past the next record, and any blocks before it; false at the end. */
bool stream_next_record(Cursor *cursor);

/* Like stream_next, for indexing: of a record it decodes only the operand at `index`. */
EntryKind stream_skim(Cursor *cursor, uint32_t index, Glimpse *glimpse);

/* Skims the next record for its first operand; false at the end. */
static inline bool stream_skim_record(Cursor *cursor, Glimpse *glimpse) {
    EntryKind kind;
    do
        kind = stream_skim(cursor, 0, glimpse);
    while (kind == ENTRY_BLOCK);
    return kind == ENTRY_RECORD;
}

/* Reads again a record that a cursor has passed. Records are released in reverse order. */
Record stream_record_at(Stream *stream, const BitBlock *block, uint64_t bit);

static inline void stream_release(Stream *stream, const Record *record) {
    stream->operands.count = record->base;
}

/* Takes in the abbreviations that a BLOCKINFO block gives to others. */
void stream_read_block_information(Stream *stream, Extent extent);

/* Reads a number in chunks of six bits from outside any record, and moves `*bit` past it. */
uint64_t stream_read_number(const Stream *stream, uint64_t *bit);

/* An operand that must be there. */
static inline uint64_t record_operand(const Stream *stream, const Record *record, uint64_t index) {
    if (UNLIKELY(index >= record->count))
        stream_fault(stream, record->bit, "a record is too short");
    return record->operands[index];
}

/* An operand that older versions lack, and that is then zero. */
static inline uint64_t record_optional(const Record *record, uint64_t index) {
    return index < record->count ? record->operands[index] : 0;
}

/* `length` operands from `first` on, as bytes in the context's arena. */
String record_bytes(const Stream *stream, const Record *record, uint64_t first, uint64_t length);

/* The operands from `first` on; or the blob, if that holds them. */
String record_string(const Stream *stream, const Record *record, uint32_t first);

/* Signed numbers keep their sign in the lowest bit. Minus zero is the most negative. */
static inline uint64_t decode_signed(uint64_t number) {
    return !(number & 1) ? number >> 1 : number == 1 ? (uint64_t)1 << 63 : 0 - (number >> 1);
}

#endif
