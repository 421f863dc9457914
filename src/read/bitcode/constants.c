/* Constants, and the codes that constant expressions share with instructions. */
#include "read/constants.h"

#include "read/bitcode/decoder.h"

enum {
    CONSTANT_SET_TYPE = 1,
    CONSTANT_NULL = 2,
    CONSTANT_UNDEF = 3,
    CONSTANT_INTEGER = 4,
    CONSTANT_WIDE_INTEGER = 5,
    CONSTANT_FLOAT = 6,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_C_STRING = 9,
    CONSTANT_BINARY = 10,
    CONSTANT_CAST = 11,
    CONSTANT_PLAIN_ADDRESS = 12,
    CONSTANT_SELECT = 13,
    CONSTANT_EXTRACT_ELEMENT = 14,
    CONSTANT_INSERT_ELEMENT = 15,
    CONSTANT_SHUFFLE = 16,
    CONSTANT_COMPARISON = 17,
    CONSTANT_RESIZING_SHUFFLE = 19,
    CONSTANT_IN_BOUNDS_ADDRESS = 20,
    CONSTANT_BLOCK_ADDRESS = 21,
    CONSTANT_DATA = 22,
    CONSTANT_ASSEMBLY_3 = 23, /* as LLVM 3 to 12 write it */
    CONSTANT_ADDRESS_WITH_INDEX = 24,
    CONSTANT_UNARY = 25,
    CONSTANT_POISON = 26,
    CONSTANT_ASSEMBLY_13 = 28,
    CONSTANT_ASSEMBLY = 30,
    CONSTANT_ADDRESS_WITH_RANGE = 31,
    CONSTANT_ADDRESS = 32,
    CONSTANT_BYTE = 35,
    CONSTANT_WIDE_BYTE = 36,
};

/* ---- Opcodes and flags ---- */

LlvmOpcode decode_binary_opcode(Decoder *decoder, const Record *record, uint64_t code,
                                LlvmType type) {
    static const uint8_t real[] = {
        LLVM_OP_FADD, LLVM_OP_FSUB, LLVM_OP_FMUL, LLVM_OP_UDIV,
        LLVM_OP_FDIV, LLVM_OP_UREM, LLVM_OP_FREM,
    };
    if (code > LLVM_OP_XOR - LLVM_OP_ADD)
        record_fault(decoder, record, "an operator is unknown");
    bool is_real = reader_type(&decoder->reader, type)->scalar_kind == LLVM_TYPE_FLOAT;
    return is_real && code < COUNT_OF(real) ? real[code] : (LlvmOpcode)(LLVM_OP_ADD + code);
}

LlvmOpcode decode_cast_opcode(Decoder *decoder, const Record *record, uint64_t code) {
    enum { POINTER_TO_ADDRESS = 13 };
    if (code > POINTER_TO_ADDRESS)
        record_fault(decoder, record, "a cast is unknown");
    return code == POINTER_TO_ADDRESS ? LLVM_OP_PTRTOINT : (LlvmOpcode)(LLVM_OP_TRUNC + code);
}

LlvmOpcode comparison_opcode(uint64_t predicate) {
    return predicate <= LLVM_FCMP_TRUE ? LLVM_OP_FCMP : LLVM_OP_ICMP;
}

uint16_t decode_flags(LlvmOpcode opcode, uint64_t bits) {
    uint32_t allowed = llvm_opcode_flags(opcode);
    if (opcode == LLVM_OP_GETELEMENTPTR)
        return (bits & 1 ? LLVM_FLAG_IN_BOUNDS : 0) | (bits & 3 ? LLVM_FLAG_NSW : 0) |
               (bits & 4 ? LLVM_FLAG_NUW : 0);
    if (allowed & LLVM_FLAG_NSW)
        return (bits & 1 ? LLVM_FLAG_NUW : 0) | (bits & 2 ? LLVM_FLAG_NSW : 0);
    /* The lowest bit is the oldest spelling of `fast`; the others are in our order. */
    if (allowed == LLVM_FLAGS_FAST)
        return bits & 1 ? LLVM_FLAGS_FAST : (uint16_t)((bits & 0xFE) << 8);
    return bits & 1 ? (uint16_t)(allowed & ~(uint32_t)LLVM_FLAGS_FAST) : 0;
}

/* ---- Numbers and data ---- */

static const LlvmTypeInfo *require_kind(Decoder *decoder, const Record *record, LlvmType type,
                                        bool holds) {
    if (!holds) {
        reader_refuse_foreign(&decoder->reader, type, record_position(decoder, record));
        record_fault(decoder, record, "a constant does not suit its type");
    }
    return reader_type(&decoder->reader, type);
}

static LlvmValue decode_integer(Decoder *decoder, const Record *record, LlvmType type) {
    Reader *reader = &decoder->reader;
    require_kind(decoder, record, type, reader_type(reader, type)->kind == LLVM_TYPE_INTEGER);
    uint64_t word = decode_signed(operand_at(decoder, record, 0));
    if (record->code == CONSTANT_INTEGER || record->code == CONSTANT_BYTE)
        return constant_integer(reader->context, type, &word, 1);
    /* Words that are left out are zero. */
    uint64_t *words = ALLOCATE(reader->arena, uint64_t, record->count + 1);
    for (uint32_t i = 0; i < record->count; i++)
        words[i] = decode_signed(record->operands[i]);
    return constant_integer(reader->context, type, words, record->count + 1);
}

static LlvmValue decode_float(Decoder *decoder, const Record *record, LlvmType type) {
    const LlvmTypeInfo *info = reader_type(&decoder->reader, type);
    require_kind(decoder, record, type, info->kind == LLVM_TYPE_FLOAT);
    return constant_simple(decoder->reader.context, LLVM_CONSTANT_FLOAT, type,
                           operand_at(decoder, record, 0) & low_mask(info->bits));
}

static LlvmValue decode_data(Decoder *decoder, const Record *record, LlvmType type) {
    Reader *reader = &decoder->reader;
    uint32_t size = constant_data_element_size(reader->context, type);
    uint32_t count = record->count + (record->code == CONSTANT_C_STRING);
    require_kind(decoder, record, type, size && count && reader_type(reader, type)->count == count);
    uint8_t *bytes = ALLOCATE(reader->arena, uint8_t, (size_t)count *size);
    for (size_t i = 0; i < record->count; i++)
        for (uint32_t k = 0; k < size; k++)
            bytes[i * size + k] = (uint8_t)(record->operands[i] >> 8 * k);
    return constant_add(
        reader->context,
        (LlvmConstant){.kind = LLVM_CONSTANT_DATA, .type = type, .count = count, .bytes = bytes});
}

static LlvmValue decode_assembly(Decoder *decoder, const Record *record) {
    LlvmAssembly *assembly = ALLOCATE(decoder->reader.arena, LlvmAssembly, 1);
    uint64_t next = record->code == CONSTANT_ASSEMBLY; /* past the function type */
    assembly->has_side_effects = operand_at(decoder, record, next) & 1;
    assembly->text =
        record_bytes(&decoder->stream, record, next + 2, operand_at(decoder, record, next + 1));
    next += 2 + assembly->text.length;
    assembly->constraints =
        record_bytes(&decoder->stream, record, next + 1, operand_at(decoder, record, next));
    return constant_assembly(decoder->reader.context, assembly);
}

/* ---- Constants with parts ---- */

/* Pushes the constant whose number is operand `index`, and returns its type. */
static LlvmType push_part(Decoder *decoder, const Record *record, uint64_t index) {
    TypedValue part = constant_numbered(decoder, record, operand_at(decoder, record, index));
    reader_push_operand(&decoder->reader, part.value, part.type);
    return part.type;
}

static LlvmValue decode_aggregate(Decoder *decoder, const Record *record, LlvmType type) {
    Reader *reader = &decoder->reader;
    LlvmTypeKind kind = reader_type(reader, type)->kind;
    require_kind(decoder, record, type, kind >= LLVM_TYPE_VECTOR && kind <= LLVM_TYPE_STRUCT);
    uint32_t base = reader->operands.count;
    for (uint32_t i = 0; i < record->count; i++)
        push_part(decoder, record, i);
    return constant_aggregate(reader, type, base, record_position(decoder, record));
}

/* The element type, any flags and range, then pairs of a type and a value. */
static void decode_address(Decoder *decoder, const Record *record, LlvmInstruction *address) {
    address->opcode = LLVM_OP_GETELEMENTPTR;
    address->element_type = type_at(decoder, record, 0);
    uint64_t flags = record->code == CONSTANT_IN_BOUNDS_ADDRESS;
    uint64_t next = 1;
    if (record->code >= CONSTANT_ADDRESS_WITH_INDEX)
        flags = operand_at(decoder, record, next++);
    if (record->code == CONSTANT_ADDRESS_WITH_INDEX)
        flags &= 1;
    if (record->code == CONSTANT_ADDRESS_WITH_RANGE)
        next += 3;
    address->flags = decode_flags(LLVM_OP_GETELEMENTPTR, flags);
    do
        push_part(decoder, record, next + 1);
    while ((next += 2) < record->count);
}

/* Pushes the parts whose numbers are the operands that `digits` lists. */
static LlvmOpcode push_parts(Decoder *decoder, const Record *record, LlvmOpcode opcode,
                             const char *digits) {
    for (; *digits; digits++)
        push_part(decoder, record, (uint64_t)(*digits - '0'));
    return opcode;
}

static void decode_operation(Decoder *decoder, const Record *record, LlvmInstruction *operation) {
    uint64_t first = record_optional(record, 0);
    switch (record->code) {
    case CONSTANT_BINARY:
        operation->opcode = push_parts(
            decoder, record, decode_binary_opcode(decoder, record, first, operation->type), "12");
        operation->flags = decode_flags(operation->opcode, record_optional(record, 3));
        break;
    case CONSTANT_UNARY:
        operation->opcode = push_parts(decoder, record, LLVM_OP_FNEG, "1");
        break;
    case CONSTANT_CAST:
        operation->opcode =
            push_parts(decoder, record, decode_cast_opcode(decoder, record, first), "2");
        break;
    case CONSTANT_SELECT:
        operation->opcode = push_parts(decoder, record, LLVM_OP_SELECT, "012");
        break;
    case CONSTANT_EXTRACT_ELEMENT:
        operation->opcode = push_parts(decoder, record, LLVM_OP_EXTRACTELEMENT, "13");
        break;
    case CONSTANT_INSERT_ELEMENT:
        operation->opcode = push_parts(decoder, record, LLVM_OP_INSERTELEMENT, "013");
        break;
    case CONSTANT_SHUFFLE:
        operation->opcode = push_parts(decoder, record, LLVM_OP_SHUFFLEVECTOR, "012");
        break;
    case CONSTANT_RESIZING_SHUFFLE:
        operation->opcode = push_parts(decoder, record, LLVM_OP_SHUFFLEVECTOR, "123");
        break;
    case CONSTANT_COMPARISON:
        operation->predicate = (uint32_t)operand_at(decoder, record, 3);
        operation->opcode =
            push_parts(decoder, record, comparison_opcode(operation->predicate), "12");
        break;
    case CONSTANT_PLAIN_ADDRESS:
    case CONSTANT_IN_BOUNDS_ADDRESS:
    case CONSTANT_ADDRESS_WITH_INDEX:
    case CONSTANT_ADDRESS_WITH_RANGE:
    case CONSTANT_ADDRESS:
        decode_address(decoder, record, operation);
        break;
    default:
        READER_FAULT(&decoder->reader, operation->position, "%s is not supported on GPUs",
                     record->code == CONSTANT_BLOCK_ADDRESS ? "'blockaddress'"
                                                            : "this kind of constant");
    }
}

static LlvmValue decode_expression(Decoder *decoder, const Record *record, LlvmType type) {
    Reader *reader = &decoder->reader;
    LlvmInstruction operation = {.type = type, .position = record_position(decoder, record)};
    uint32_t base = reader->operands.count;
    decode_operation(decoder, record, &operation);
    LlvmValue value = constant_expression(reader, operation, base);
    require_kind(decoder, record, type, llvm_constant(reader->context, value)->type == type);
    return value;
}

static LlvmValue decode_constant(Decoder *decoder, const Record *record, LlvmType type) {
    Reader *reader = &decoder->reader;
    Position position = record_position(decoder, record);
    switch (record->code) {
    case CONSTANT_NULL:
        return constant_filler(reader, LLVM_CONSTANT_ZERO, type, position);
    case CONSTANT_UNDEF:
        return constant_filler(reader, LLVM_CONSTANT_UNDEF, type, position);
    case CONSTANT_POISON:
        return constant_filler(reader, LLVM_CONSTANT_POISON, type, position);
    case CONSTANT_INTEGER:
    case CONSTANT_WIDE_INTEGER:
    case CONSTANT_BYTE:
    case CONSTANT_WIDE_BYTE:
    case CONSTANT_FLOAT: {
        /* With a vector's type, a number stands for a vector of it. */
        bool is_splat = reader_type(reader, type)->kind == LLVM_TYPE_VECTOR;
        LlvmType scalar = is_splat ? reader_type(reader, type)->element : type;
        LlvmValue value = record->code == CONSTANT_FLOAT ? decode_float(decoder, record, scalar)
                                                         : decode_integer(decoder, record, scalar);
        return is_splat ? constant_splat(reader, type, (TypedValue){value, scalar}, position)
                        : value;
    }
    case CONSTANT_STRING:
    case CONSTANT_C_STRING:
    case CONSTANT_DATA:
        return decode_data(decoder, record, type);
    case CONSTANT_AGGREGATE:
        return decode_aggregate(decoder, record, type);
    case CONSTANT_ASSEMBLY_3:
    case CONSTANT_ASSEMBLY_13:
    case CONSTANT_ASSEMBLY:
        return decode_assembly(decoder, record);
    default:
        return decode_expression(decoder, record, type);
    }
}

/* ---- Numbered values ---- */

static LlvmValue decode_deferred(Decoder *decoder, const Record *user, DeferredConstant *deferred) {
    Reader *reader = &decoder->reader;
    if (deferred->assembly)
        return deferred->assembly;
    if (!reader_begin_once(reader, &deferred->progress))
        record_fault(decoder, user, "a constant contains itself");
    LlvmType type = reader_resolve_type(reader, deferred->type);
    Record record = stream_record_at(&decoder->stream, deferred->block, deferred->bit);
    reader_descend(reader, record_position(decoder, &record));
    LlvmValue value = decode_constant(decoder, &record, type);
    reader_ascend(reader);
    stream_release(&decoder->stream, &record);
    if (reader_type(reader, type)->kind == LLVM_TYPE_POINTER)
        note_constant_type(decoder, value, deferred->type);
    if (llvm_constant(reader->context, value)->kind == LLVM_CONSTANT_ASSEMBLY)
        deferred->assembly = value;
    return value;
}

TypedValue decode_value(Decoder *decoder, const Record *user, uint32_t number, bool is_callee) {
    TypedValue *entry = &decoder->values.items[number];
    LlvmValue value = number < decoder->globals.count
                          ? reader_global(&decoder->reader, number)->address
                          : decode_deferred(decoder, user, &decoder->deferred.items[entry->value]);
    const LlvmConstant *constant = llvm_constant(decoder->reader.context, value);
    TypedValue result = {value, constant->type};
    if (constant->kind != LLVM_CONSTANT_ASSEMBLY)
        *entry = result;
    else if (!is_callee)
        record_fault(decoder, user, "inline assembly is used as a value");
    return result;
}

TypedValue constant_numbered(Decoder *decoder, const Record *user, uint64_t number) {
    if (number >= decoder->values.count)
        record_fault(decoder, user, "a constant's number is out of range");
    TypedValue value = numbered_value(decoder, user, (uint32_t)number, false);
    if (!llvm_is_constant(value.value))
        record_fault(decoder, user, "a value that must be a constant is not one");
    return value;
}

void index_constants(Decoder *decoder, Extent extent, Arena *arena) {
    Reader *reader = &decoder->reader;
    Cursor cursor = stream_enter(&decoder->stream, extent, arena);

    TypeReference type = LLVM_I32;
    LlvmType known = LLVM_NO_TYPE; /* `type`, if that has been made already */
    for (Glimpse record; stream_skim_record(&cursor, &record);) {
        if (record.code == CONSTANT_SET_TYPE) {
            type = type_reference(decoder, &(Record){.bit = record.bit}, record.operand);
            known = written_type(decoder, type)->type;
        } else if (record.code == CONSTANT_INTEGER && known >= LLVM_I1 && known <= LLVM_I64) {
            /* It would cost more to come back for it. */
            uint64_t word = decode_signed(record.operand);
            LlvmValue value = constant_integer(reader->context, known, &word, 1);
            ARRAY_PUSH(reader->arena, &decoder->values, (TypedValue){value, known});
        } else {
            ARRAY_PUSH(reader->arena, &decoder->values,
                       (TypedValue){decoder->deferred.count, LLVM_NO_TYPE});
            ARRAY_PUSH(reader->arena, &decoder->deferred,
                       (DeferredConstant){.block = cursor.block, .bit = record.bit, .type = type});
        }
    }
}
