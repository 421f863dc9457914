/* Attributes. A group holds those of one parameter, the result or the function, and a list names
 * the groups of one function or call. Each is decoded once, when it is first used. */
#include "read/bitcode/decoder.h"

/* How an attribute is written in a group. */
enum {
    FORM_FLAG = 0,
    FORM_NUMBER = 1,
    FORM_KEY = 3,
    FORM_KEY_AND_VALUE = 4,
    FORM_NO_TYPE = 5,
    FORM_TYPE = 6,
    FORM_RANGE = 7,
    FORM_RANGES = 8,
};

#define FUNCTION_SLOT UINT32_MAX

typedef struct Group {
    uint32_t slot; /* zero for the result, a parameter's number from one, or FUNCTION_SLOT */
    LlvmParameter parameter;
    FunctionTraits traits;
} Group;

typedef struct List {
    LlvmAttributes attributes;
    FunctionTraits traits;
    bool lacks_types; /* has a `byval` that leaves its type to a typed pointer */
} List;

typedef struct Entry {
    uint64_t bit;
    const void *decoded; /* a Group or a List; null until it is used */
} Entry;

typedef struct AttributeTables {
    const BitBlock *group_block;
    const BitBlock *list_block;
    ARRAY(Entry) groups;
    ARRAY(Entry) lists;
    IntegerMap group_numbers; /* to one more than an index of `groups` */
} AttributeTables;

static AttributeTables *index_tables(Decoder *decoder) {
    Arena *arena = decoder->reader.arena;
    AttributeTables *tables = ALLOCATE(arena, AttributeTables, 1);
    decoder->attributes = tables;
    Cursor cursor = stream_enter(&decoder->stream, decoder->attribute_group_block, arena);
    tables->group_block = cursor.block;
    Glimpse record;
    while (stream_skim_record(&cursor, &record)) {
        ARRAY_PUSH(arena, &tables->groups, (Entry){record.bit, NULL});
        *integer_map_slot(arena, &tables->group_numbers, record.operand) = tables->groups.count;
    }
    cursor = stream_enter(&decoder->stream, decoder->attribute_list_block, arena);
    tables->list_block = cursor.block;
    while (stream_skim_record(&cursor, &record))
        ARRAY_PUSH(arena, &tables->lists, (Entry){record.bit, NULL});
    return tables;
}

/* ---- Groups ---- */

/* Each of these takes its operands from `*next` on, and moves that past them. */
static String take_string(Decoder *decoder, const Record *record, uint64_t *next) {
    uint64_t first = *next;
    while (operand_at(decoder, record, (*next)++) != 0)
        continue;
    return record_bytes(&decoder->stream, record, first, *next - 1 - first);
}

static void take_range(Decoder *decoder, const Record *record, uint64_t *next, uint64_t width,
                       LlvmParameter *parameter) {
    uint64_t first = operand_at(decoder, record, (*next)++);
    if (width > 64) {
        *next += (first & UINT32_MAX) + (first >> 32); /* the words of each bound */
        return;
    }
    parameter->flags |= LLVM_PARAMETER_RANGE;
    parameter->range_low = decode_signed(first) & low_mask((unsigned)width);
    parameter->range_high =
        decode_signed(operand_at(decoder, record, (*next)++)) & low_mask((unsigned)width);
}

static void take_attribute(Decoder *decoder, const Record *record, uint64_t *next, Group *group) {
    Reader *reader = &decoder->reader;
    uint64_t form = operand_at(decoder, record, (*next)++);
    if (form == FORM_KEY || form == FORM_KEY_AND_VALUE) {
        String key = take_string(decoder, record, next);
        String value = form == FORM_KEY ? STRING("") : take_string(decoder, record, next);
        parameter_add_string(&group->parameter, key);
        traits_add_string(reader, &group->traits, key, value, record_position(decoder, record));
        return;
    }
    uint64_t kind = operand_at(decoder, record, (*next)++);
    uint64_t value = 0;
    if (form != FORM_FLAG && form != FORM_NO_TYPE)
        value = operand_at(decoder, record, (*next)++);
    if (form == FORM_TYPE && kind == ATTRIBUTE_BY_VALUE) {
        group->parameter.by_value_type = type_at(decoder, record, *next - 1);
    } else if (form == FORM_RANGE) {
        take_range(decoder, record, next, value, &group->parameter);
    } else if (form == FORM_RANGES) {
        uint64_t width = operand_at(decoder, record, (*next)++);
        for (uint64_t i = 0; i < value; i++)
            take_range(decoder, record, next, width, &(LlvmParameter){0});
    } else if (form > FORM_RANGES) {
        record_fault(decoder, record, "an attribute has an unknown form");
    }
    if (kind == ATTRIBUTE_ALIGN || kind == ATTRIBUTE_ALIGN_STACK)
        value = checked_alignment(reader, value, record_position(decoder, record));
    parameter_add(&group->parameter, kind, value);
    traits_add(&group->traits, kind, value);
}

static const Group *group_numbered(Decoder *decoder, const Record *user, uint64_t number) {
    AttributeTables *tables = decoder->attributes;
    uint32_t index = integer_map_get(&tables->group_numbers, number);
    if (!index)
        record_fault(decoder, user, "a group of attributes is missing");
    Entry *entry = &tables->groups.items[index - 1];
    if (entry->decoded)
        return entry->decoded;
    Record record = stream_record_at(&decoder->stream, tables->group_block, entry->bit);
    Group *group = ALLOCATE(decoder->reader.arena, Group, 1);
    group->slot = (uint32_t)operand_at(decoder, &record, 1);
    for (uint64_t next = 2; next < record.count;)
        take_attribute(decoder, &record, &next, group);
    stream_release(&decoder->stream, &record);
    entry->decoded = group;
    return group;
}

/* ---- Lists ---- */

static _Noreturn void fault_past_parameters(const Decoder *decoder, const Record *record) {
    record_fault(decoder, record, "an attribute is for a parameter past the last");
}

static const List *decode_list(Decoder *decoder, uint64_t bit, uint32_t parameter_limit) {
    Arena *arena = decoder->reader.arena;
    Record record = stream_record_at(&decoder->stream, decoder->attributes->list_block, bit);
    List *list = ALLOCATE(arena, List, 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < record.count; i++) {
        uint32_t slot = group_numbered(decoder, &record, record.operands[i])->slot;
        count = slot == FUNCTION_SLOT ? count : max_u32(count, slot);
    }
    if (count > parameter_limit)
        fault_past_parameters(decoder, &record);
    attributes_own_parameters(arena, &list->attributes, count);
    for (uint32_t i = 0; i < record.count; i++) {
        const Group *group = group_numbered(decoder, &record, record.operands[i]);
        const LlvmParameter *parameter = &group->parameter;
        if (group->slot == FUNCTION_SLOT) {
            traits_merge(&list->traits, &group->traits);
        } else if (group->slot == 0) {
            list->attributes.result = *parameter;
            list->attributes.result.flags &= ~(uint32_t)LLVM_PARAMETER_BY_VALUE;
        } else {
            list->attributes.parameters[group->slot - 1] = *parameter;
            list->lacks_types |=
                (parameter->flags & LLVM_PARAMETER_BY_VALUE) && !parameter->by_value_type;
        }
    }
    list->attributes.flags = traits_flags(&list->traits);
    stream_release(&decoder->stream, &record);
    return list;
}

static const LlvmAttributes *with_pointee_types(Decoder *decoder, const LlvmAttributes *shared,
                                                const WrittenType *function) {
    Reader *reader = &decoder->reader;
    LlvmAttributes *attributes = arena_copy(reader->arena, shared, sizeof *shared);
    attributes_own_parameters(reader->arena, attributes, attributes->parameter_count);
    for (uint32_t i = 0; i < attributes->parameter_count && i < function->count; i++) {
        LlvmParameter *parameter = &attributes->parameters[i];
        const WrittenType *pointer = written_type(decoder, function->members[i]);
        if ((parameter->flags & LLVM_PARAMETER_BY_VALUE) && !parameter->by_value_type &&
            pointer->kind == LLVM_TYPE_POINTER)
            parameter->by_value_type = reader_resolve_type(reader, pointer->element);
    }
    return attributes;
}

const LlvmAttributes *decode_attributes(Decoder *decoder, const Record *user, uint64_t number,
                                        TypeReference function, uint32_t count,
                                        FunctionTraits *traits) {
    if (number == 0)
        return &NO_ATTRIBUTES;
    AttributeTables *tables = decoder->attributes ? decoder->attributes : index_tables(decoder);
    if (number > tables->lists.count)
        record_fault(decoder, user, "a list of attributes is missing");
    Entry *entry = &tables->lists.items[number - 1];
    if (!entry->decoded)
        entry->decoded = decode_list(decoder, entry->bit, count);
    const List *list = entry->decoded;
    if (list->attributes.parameter_count > count)
        fault_past_parameters(decoder, user);
    if (traits)
        *traits = list->traits;
    if (list->lacks_types)
        return with_pointee_types(decoder, &list->attributes, written_type(decoder, function));
    return &list->attributes;
}
