#include "read/check.h"

enum {
    BIT_INTEGER = 1 << LLVM_TYPE_INTEGER,
    BIT_FLOAT = 1 << LLVM_TYPE_FLOAT,
    BIT_POINTER = 1 << LLVM_TYPE_POINTER,
    BIT_VECTOR = 1 << LLVM_TYPE_VECTOR,
};

/* ---- Requirements ---- */

static _Noreturn __attribute__((cold)) void
wrong_type(Reader *reader, const LlvmInstruction *instruction, const char *wanted, LlvmType type) {
    reader_refuse_foreign(reader, type, instruction->position);
    READER_FAULT(reader, instruction->position, "'%s' needs %s, not '%s'",
                 llvm_opcode_name(instruction->opcode), wanted, reader_type_name(reader, type));
}

static _Noreturn void refuse(Reader *reader, const LlvmInstruction *instruction, const char *what) {
    READER_FAULT(reader, instruction->position, "'%s' %s", llvm_opcode_name(instruction->opcode),
                 what);
}

static inline void require(Reader *reader, const LlvmInstruction *instruction, bool holds,
                           const char *what) {
    if (UNLIKELY(!holds))
        refuse(reader, instruction, what);
}

/* `kinds` is a set of BIT_*, here and below. */
static inline const LlvmTypeInfo *require_kind(Reader *reader, const LlvmInstruction *instruction,
                                               LlvmType type, unsigned kinds, const char *wanted) {
    const LlvmTypeInfo *info = reader_type(reader, type);
    if (UNLIKELY(!(kinds >> info->kind & 1)))
        wrong_type(reader, instruction, wanted, type);
    return info;
}

/* The type or, for a vector, its elements. */
static inline void require_scalar_kind(Reader *reader, const LlvmInstruction *instruction,
                                       LlvmType type, unsigned kinds, const char *wanted) {
    if (UNLIKELY(!(kinds >> reader_type(reader, type)->scalar_kind & 1)))
        wrong_type(reader, instruction, wanted, type);
}

static inline const LlvmTypeInfo *require_sized(Reader *reader, const LlvmInstruction *instruction,
                                                LlvmType type) {
    const LlvmTypeInfo *info = reader_type(reader, type);
    if (UNLIKELY(!info->is_sized))
        wrong_type(reader, instruction, "a type that has a size", type);
    return info;
}

static inline void require_type(Reader *reader, const LlvmInstruction *instruction,
                                const char *role, LlvmType type, LlvmType wanted) {
    if (UNLIKELY(type != wanted))
        READER_FAULT(reader, instruction->position, "'%s' needs %s of the type '%s', not '%s'",
                     llvm_opcode_name(instruction->opcode), role, reader_type_name(reader, wanted),
                     reader_type_name(reader, type));
}

/* Zero for anything but a vector. */
static uint64_t lane_count(const LlvmTypeInfo *type) {
    return type->kind == LLVM_TYPE_VECTOR ? type->count : 0;
}

static LlvmType with_lanes(Reader *reader, const LlvmInstruction *instruction, LlvmType element,
                           uint64_t lanes) {
    if (lanes == 0)
        return element;
    return reader_compound_type(
        reader, (LlvmTypeInfo){.kind = LLVM_TYPE_VECTOR, .element = element, .count = lanes},
        instruction->position);
}

/* ---- Arithmetic ---- */

static const LlvmTypeInfo *scalar_of(const Reader *reader, const LlvmTypeInfo *type) {
    return type->kind == LLVM_TYPE_VECTOR ? reader_type(reader, type->element) : type;
}

static bool is_valid_cast(const Reader *reader, LlvmOpcode opcode, const LlvmTypeInfo *source,
                          const LlvmTypeInfo *target) {
    /* The kinds that each cast goes between, and how the width must change: -1, +1 or freely. */
    static const struct {
        uint8_t from;
        uint8_t to;
        int8_t growth;
    } casts[LLVM_OP_ADDRSPACECAST + 1] = {
        [LLVM_OP_TRUNC] = {LLVM_TYPE_INTEGER, LLVM_TYPE_INTEGER, -1},
        [LLVM_OP_ZEXT] = {LLVM_TYPE_INTEGER, LLVM_TYPE_INTEGER, 1},
        [LLVM_OP_SEXT] = {LLVM_TYPE_INTEGER, LLVM_TYPE_INTEGER, 1},
        [LLVM_OP_FPTOUI] = {LLVM_TYPE_FLOAT, LLVM_TYPE_INTEGER, 0},
        [LLVM_OP_FPTOSI] = {LLVM_TYPE_FLOAT, LLVM_TYPE_INTEGER, 0},
        [LLVM_OP_UITOFP] = {LLVM_TYPE_INTEGER, LLVM_TYPE_FLOAT, 0},
        [LLVM_OP_SITOFP] = {LLVM_TYPE_INTEGER, LLVM_TYPE_FLOAT, 0},
        [LLVM_OP_FPTRUNC] = {LLVM_TYPE_FLOAT, LLVM_TYPE_FLOAT, -1},
        [LLVM_OP_FPEXT] = {LLVM_TYPE_FLOAT, LLVM_TYPE_FLOAT, 1},
        [LLVM_OP_PTRTOINT] = {LLVM_TYPE_POINTER, LLVM_TYPE_INTEGER, 0},
        [LLVM_OP_INTTOPTR] = {LLVM_TYPE_INTEGER, LLVM_TYPE_POINTER, 0},
        [LLVM_OP_ADDRSPACECAST] = {LLVM_TYPE_POINTER, LLVM_TYPE_POINTER, 0},
    };
    const LlvmTypeInfo *from = scalar_of(reader, source);
    const LlvmTypeInfo *to = scalar_of(reader, target);
    if (opcode == LLVM_OP_BITCAST) {
        bool has_pointers = from->kind == LLVM_TYPE_POINTER || to->kind == LLVM_TYPE_POINTER;
        /* A byte type, which is taken as an integer, may be cast to a pointer and back. */
        bool has_bytes = reader->has_byte_types &&
                         (from->kind == LLVM_TYPE_INTEGER || to->kind == LLVM_TYPE_INTEGER);
        return source->bits && source->bits == target->bits &&
               (!has_pointers || has_bytes || from == to) && !from->foreign && !to->foreign;
    }
    int growth = (to->bits > from->bits) - (to->bits < from->bits);
    return from->kind == casts[opcode].from && to->kind == casts[opcode].to && from != to &&
           lane_count(source) == lane_count(target) &&
           (casts[opcode].growth == 0 || casts[opcode].growth == growth);
}

static void check_cast(Reader *reader, LlvmInstruction *cast, LlvmType source) {
    if (is_valid_cast(reader, cast->opcode, reader_type(reader, source),
                      reader_type(reader, cast->type)))
        return;
    reader_refuse_foreign(reader, source, cast->position);
    reader_refuse_foreign(reader, cast->type, cast->position);
    READER_FAULT(reader, cast->position, "'%s' cannot convert '%s' to '%s'",
                 llvm_opcode_name(cast->opcode), reader_type_name(reader, source),
                 reader_type_name(reader, cast->type));
}

static LlvmType check_comparison(Reader *reader, const LlvmInstruction *compare,
                                 const TypedValue *operands) {
    LlvmType type = operands[0].type;
    bool is_known;
    if (compare->opcode == LLVM_OP_ICMP) {
        require_scalar_kind(reader, compare, type, BIT_INTEGER | BIT_POINTER,
                            "integers or pointers");
        is_known = compare->predicate >= LLVM_ICMP_EQ && compare->predicate <= LLVM_ICMP_SLE;
    } else {
        require_scalar_kind(reader, compare, type, BIT_FLOAT, "floating-point operands");
        is_known = compare->predicate <= LLVM_FCMP_TRUE;
    }
    require(reader, compare, is_known, "has an unknown predicate");
    require_type(reader, compare, "a second operand", operands[1].type, type);
    return with_lanes(reader, compare, LLVM_I1, lane_count(reader_type(reader, type)));
}

static LlvmType check_select(Reader *reader, const LlvmInstruction *select,
                             const TypedValue *operands) {
    const LlvmTypeInfo *type = require_sized(reader, select, operands[1].type);
    require_type(reader, select, "a second choice", operands[2].type, operands[1].type);
    if (operands[0].type != LLVM_I1)
        require_type(reader, select, "a condition", operands[0].type,
                     with_lanes(reader, select, LLVM_I1, lane_count(type)));
    return operands[1].type;
}

/* ---- Vectors and aggregates ---- */

/* Null if the operand is not a constant. */
static const LlvmConstant *constant_of(const Reader *reader, TypedValue operand) {
    return llvm_is_constant(operand.value) ? llvm_constant(reader->context, operand.value) : NULL;
}

/* How many elements must be looked at to see every one that a constant vector has; zero if it is
 * not made of elements. */
static uint64_t distinct_lane_count(const Reader *reader, TypedValue vector) {
    const LlvmConstant *constant = constant_of(reader, vector);
    if (!constant || constant->kind == LLVM_CONSTANT_EXPRESSION)
        return 0;
    bool is_listed =
        constant->kind == LLVM_CONSTANT_AGGREGATE || constant->kind == LLVM_CONSTANT_DATA;
    return is_listed ? reader_type(reader, vector.type)->count : 1;
}

static LlvmType check_shuffle(Reader *reader, const LlvmInstruction *shuffle,
                              const TypedValue *operands) {
    const LlvmTypeInfo *source =
        require_kind(reader, shuffle, operands[0].type, BIT_VECTOR, "vectors");
    require_type(reader, shuffle, "a second operand", operands[1].type, operands[0].type);
    const LlvmTypeInfo *mask = reader_type(reader, operands[2].type);
    if (mask->kind != LLVM_TYPE_VECTOR || mask->element != LLVM_I32)
        wrong_type(reader, shuffle, "a vector of i32 as its mask", operands[2].type);
    uint64_t count = distinct_lane_count(reader, operands[2]);
    require(reader, shuffle, count > 0, "needs a constant mask");
    for (uint64_t i = 0; i < count; i++) {
        LlvmValue element = llvm_constant_element(reader->context, operands[2].value, i);
        const LlvmConstant *lane = llvm_constant(reader->context, element);
        require(reader, shuffle,
                lane->kind == LLVM_CONSTANT_UNDEF || lane->kind == LLVM_CONSTANT_POISON ||
                    (lane->kind == LLVM_CONSTANT_INTEGER && lane->bits < 2 * source->count),
                "has a mask element that is out of range");
    }
    return with_lanes(reader, shuffle, source->element, mask->count);
}

static LlvmType check_lane_access(Reader *reader, const LlvmInstruction *access,
                                  const TypedValue *operands) {
    const LlvmTypeInfo *vector =
        require_kind(reader, access, operands[0].type, BIT_VECTOR, "a vector");
    require_kind(reader, access, operands[access->operand_count - 1].type, BIT_INTEGER,
                 "an integer index");
    if (access->opcode == LLVM_OP_EXTRACTELEMENT)
        return vector->element;
    require_type(reader, access, "an element", operands[1].type, vector->element);
    return operands[0].type;
}

static LlvmType check_member_access(Reader *reader, LlvmInstruction *access,
                                    const TypedValue *operands) {
    access->index_count = reader->words.count;
    require(reader, access, access->index_count > 0, "needs an index");
    LlvmType member = operands[0].type;
    for (uint32_t i = 0; i < access->index_count; i++) {
        const LlvmTypeInfo *aggregate =
            require_kind(reader, access, member, 1 << LLVM_TYPE_ARRAY | 1 << LLVM_TYPE_STRUCT,
                         "an array or a struct to index");
        require(reader, access, reader->words.items[i] < aggregate->count,
                "has an index that is out of range");
        member = llvm_member_type(aggregate, reader->words.items[i]);
    }
    if (access->opcode == LLVM_OP_EXTRACTVALUE)
        return member;
    require_type(reader, access, "a member", operands[1].type, member);
    return operands[0].type;
}

static LlvmType check_bit_access(Reader *reader, const LlvmInstruction *access,
                                 const TypedValue *operands) {
    bool is_insertion = access->opcode == LLVM_OP_BITINSERT;
    const LlvmTypeInfo *bytes =
        require_kind(reader, access, operands[0].type, BIT_INTEGER, "bytes");
    LlvmType field = is_insertion ? operands[1].type : access->type;
    require_scalar_kind(reader, access, field, BIT_INTEGER | BIT_FLOAT | BIT_POINTER,
                        "a number or a pointer");
    require(reader, access, reader_type(reader, field)->bits <= bytes->bits,
            "has a value that is wider than its bytes");
    require_type(reader, access, "a position", operands[1 + is_insertion].type, LLVM_I32);
    return is_insertion ? operands[0].type : field;
}

/* ---- Memory ---- */

/* The field that `index` selects. A vector of equal indices is replaced by one of them. */
static uint64_t check_field_index(Reader *reader, const LlvmInstruction *address,
                                  const LlvmTypeInfo *structure, TypedValue *index) {
    LlvmContext *context = reader->context;
    if (reader_type(reader, index->type)->kind == LLVM_TYPE_VECTOR) {
        TypedValue vector = *index;
        uint64_t count = distinct_lane_count(reader, vector);
        require(reader, address, count > 0, "needs a constant index into a struct");
        index->value = llvm_constant_element(context, vector.value, 0);
        LlvmConstant first = *llvm_constant(context, index->value);
        for (uint64_t i = 1; i < count; i++) {
            LlvmValue element = llvm_constant_element(context, vector.value, i);
            const LlvmConstant *lane = llvm_constant(context, element);
            require(reader, address, lane->kind == first.kind && lane->bits == first.bits,
                    "needs the same index into a struct in every lane");
        }
    }
    const LlvmConstant *field = constant_of(reader, *index);
    if (!field || field->kind != LLVM_CONSTANT_INTEGER || field->type != LLVM_I32)
        refuse(reader, address, "needs a constant i32 as an index into a struct");
    require(reader, address, field->bits < structure->count,
            "has an index past the last field of a struct");
    return field->bits;
}

static LlvmType check_address(Reader *reader, const LlvmInstruction *address,
                              TypedValue *operands) {
    require_scalar_kind(reader, address, operands[0].type, BIT_POINTER, "a pointer as its base");
    require_sized(reader, address, address->element_type);
    uint64_t base_lanes = lane_count(reader_type(reader, operands[0].type));
    uint64_t lanes = base_lanes;
    LlvmType member = address->element_type;
    for (uint32_t i = 1; i < address->operand_count; i++) {
        require_scalar_kind(reader, address, operands[i].type, BIT_INTEGER, "integer indices");
        uint64_t index_lanes = lane_count(reader_type(reader, operands[i].type));
        if (index_lanes) {
            require(reader, address, lanes == 0 || lanes == index_lanes,
                    "has vectors of different lengths");
            lanes = index_lanes;
        }
        if (i == 1)
            continue;
        const LlvmTypeInfo *aggregate = require_kind(
            reader, address, member, 1 << LLVM_TYPE_ARRAY | 1 << LLVM_TYPE_STRUCT | BIT_VECTOR,
            "an array, a struct or a vector to index");
        member =
            aggregate->kind == LLVM_TYPE_STRUCT
                ? aggregate->members[check_field_index(reader, address, aggregate, &operands[i])]
                : aggregate->element;
    }
    return base_lanes ? operands[0].type : with_lanes(reader, address, operands[0].type, lanes);
}

static void default_alignment(LlvmInstruction *instruction, uint64_t alignment) {
    if (instruction->alignment_log2 == NO_ALIGNMENT)
        instruction->alignment_log2 = (uint8_t)trailing_zeros(alignment);
}

static void check_alloca(Reader *reader, LlvmInstruction *alloca, const TypedValue *operands) {
    require_sized(reader, alloca, alloca->element_type);
    require_kind(reader, alloca, operands[0].type, BIT_INTEGER, "an integer count");
    if (alloca->alignment_log2 == NO_ALIGNMENT)
        default_alignment(alloca,
                          llvm_preferred_alignment(&reader->context->types, alloca->element_type));
}

static void check_ordering(Reader *reader, const LlvmInstruction *access) {
    enum { STRONG = 1 << LLVM_MONOTONIC | 1 << LLVM_SEQ_CST };
    enum { LOADS = STRONG | 1 << LLVM_ACQUIRE, STORES = STRONG | 1 << LLVM_RELEASE };
    unsigned allowed = LOADS | STORES | 1 << LLVM_ACQ_REL;
    if (access->opcode == LLVM_OP_LOAD)
        allowed = LOADS | 1 << LLVM_UNORDERED;
    else if (access->opcode == LLVM_OP_STORE)
        allowed = STORES | 1 << LLVM_UNORDERED;
    else if (access->opcode == LLVM_OP_FENCE)
        allowed &= ~(1U << LLVM_MONOTONIC);
    require(reader, access, allowed >> access->atomic.ordering & 1, "cannot have this ordering");
    require(reader, access,
            access->opcode != LLVM_OP_CMPXCHG || (LOADS >> access->atomic.failure_ordering & 1),
            "cannot have this ordering on failure");
}

static void check_atomic(Reader *reader, LlvmInstruction *access, LlvmType type) {
    enum {
        FLOAT_OPERATIONS = 1 << LLVM_ATOMIC_FADD | 1 << LLVM_ATOMIC_FSUB | 1 << LLVM_ATOMIC_FMAX |
                           1 << LLVM_ATOMIC_FMIN | 1 << LLVM_ATOMIC_FMAXIMUM |
                           1 << LLVM_ATOMIC_FMINIMUM | 1 << LLVM_ATOMIC_FMAXIMUMNUM |
                           1 << LLVM_ATOMIC_FMINIMUMNUM
    };
    check_ordering(reader, access);
    if (access->opcode == LLVM_OP_CMPXCHG)
        require_kind(reader, access, type, BIT_INTEGER | BIT_POINTER, "an integer or a pointer");
    else if (access->opcode != LLVM_OP_ATOMICRMW || access->atomic.operation == LLVM_ATOMIC_XCHG)
        require_scalar_kind(reader, access, type, BIT_INTEGER | BIT_FLOAT | BIT_POINTER,
                            "a number or a pointer to be atomic");
    else if (FLOAT_OPERATIONS >> access->atomic.operation & 1)
        require_scalar_kind(reader, access, type, BIT_FLOAT, "a floating-point value");
    else
        require_scalar_kind(reader, access, type, BIT_INTEGER, "integers for this operation");
    uint32_t bits = reader_type(reader, type)->bits;
    if (bits < 8 || !is_power_of_two(bits))
        wrong_type(reader, access, "a power of two bytes to be atomic", type);
    default_alignment(access, bits / 8);
}

static inline void check_access(Reader *reader, LlvmInstruction *access, LlvmType address,
                                LlvmType type) {
    require_kind(reader, access, address, BIT_POINTER, "a pointer as its address");
    const LlvmTypeInfo *info = require_sized(reader, access, type);
    if (access->atomic.ordering != LLVM_NOT_ATOMIC || access->opcode > LLVM_OP_STORE)
        check_atomic(reader, access, type);
    default_alignment(access, info->alignment);
}

static LlvmType check_exchange(Reader *reader, LlvmInstruction *exchange,
                               const TypedValue *operands) {
    check_access(reader, exchange, operands[0].type, operands[1].type);
    require_type(reader, exchange, "a replacement", operands[2].type, operands[1].type);
    LlvmType fields[] = {operands[1].type, LLVM_I1};
    return reader_compound_type(
        reader, (LlvmTypeInfo){.kind = LLVM_TYPE_STRUCT, .count = 2, .members = fields},
        exchange->position);
}

/* ---- Instructions ---- */

static LlvmType check_arithmetic(Reader *reader, const LlvmInstruction *instruction,
                                 const TypedValue *operands) {
    LlvmType type = operands[0].type;
    if (instruction->opcode <= LLVM_OP_XOR)
        require_scalar_kind(reader, instruction, type, BIT_INTEGER, "integer operands");
    else
        require_scalar_kind(reader, instruction, type, BIT_FLOAT, "floating-point operands");
    require_type(reader, instruction, "a second operand",
                 operands[instruction->operand_count - 1].type, type);
    return type;
}

static LlvmType result_type(Reader *reader, LlvmInstruction *instruction, TypedValue *operands) {
    switch (instruction->opcode) {
    case LLVM_OP_BR:
        if (instruction->operand_count)
            require_type(reader, instruction, "a condition", operands[0].type, LLVM_I1);
        return LLVM_VOID;
    case LLVM_OP_UNREACHABLE:
        return LLVM_VOID;
    case LLVM_OP_ICMP:
    case LLVM_OP_FCMP:
        return check_comparison(reader, instruction, operands);
    case LLVM_OP_SELECT:
        return check_select(reader, instruction, operands);
    case LLVM_OP_FREEZE:
        require_sized(reader, instruction, operands[0].type);
        return operands[0].type;
    case LLVM_OP_PHI:
        require_sized(reader, instruction, instruction->type);
        return instruction->type;
    case LLVM_OP_EXTRACTELEMENT:
    case LLVM_OP_INSERTELEMENT:
        return check_lane_access(reader, instruction, operands);
    case LLVM_OP_SHUFFLEVECTOR:
        return check_shuffle(reader, instruction, operands);
    case LLVM_OP_EXTRACTVALUE:
    case LLVM_OP_INSERTVALUE:
        return check_member_access(reader, instruction, operands);
    case LLVM_OP_BITEXTRACT:
    case LLVM_OP_BITINSERT:
        return check_bit_access(reader, instruction, operands);
    case LLVM_OP_ALLOCA:
        check_alloca(reader, instruction, operands);
        return instruction->type;
    case LLVM_OP_GETELEMENTPTR:
        return check_address(reader, instruction, operands);
    case LLVM_OP_LOAD:
        check_access(reader, instruction, operands[0].type, instruction->type);
        return instruction->type;
    case LLVM_OP_STORE:
        check_access(reader, instruction, operands[1].type, operands[0].type);
        return LLVM_VOID;
    case LLVM_OP_ATOMICRMW:
        check_access(reader, instruction, operands[0].type, operands[1].type);
        return operands[1].type;
    case LLVM_OP_CMPXCHG:
        return check_exchange(reader, instruction, operands);
    case LLVM_OP_FENCE:
        check_ordering(reader, instruction);
        return LLVM_VOID;
    case LLVM_OP_VA_ARG:
        require_kind(reader, instruction, operands[0].type, BIT_POINTER, "a pointer to the list");
        require_sized(reader, instruction, instruction->type);
        return instruction->type;
    default:
        if (instruction->opcode <= LLVM_OP_FNEG)
            return check_arithmetic(reader, instruction, operands);
        check_cast(reader, instruction, operands[0].type);
        return instruction->type;
    }
}

void check_instruction(Reader *reader, LlvmInstruction *instruction, TypedValue *operands) {
    instruction->type = result_type(reader, instruction, operands);
}

void check_return(Reader *reader, const LlvmInstruction *instruction, const TypedValue *operands,
                  LlvmType result) {
    LlvmType type = instruction->operand_count ? operands[0].type : LLVM_VOID;
    if (type != result)
        READER_FAULT(reader, instruction->position,
                     "'ret' gives '%s', but the function returns '%s'",
                     reader_type_name(reader, type), reader_type_name(reader, result));
}

void check_switch(Reader *reader, const LlvmInstruction *instruction, const TypedValue *operands,
                  Arena *scratch) {
    require_kind(reader, instruction, operands[0].type, BIT_INTEGER, "an integer");
    StringMap seen = {0};
    string_map_reserve(scratch, &seen, instruction->operand_count);
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        require_type(reader, instruction, "cases", operands[i].type, operands[0].type);
        const LlvmConstant *label = constant_of(reader, operands[i]);
        if (!label || label->kind > LLVM_CONSTANT_WIDE_INTEGER)
            refuse(reader, instruction, "needs integer constants as its cases");
        String bytes = label->kind == LLVM_CONSTANT_INTEGER
                           ? (String){(const char *)&label->bits, sizeof label->bits}
                           : (String){(const char *)label->words, 8 * label->count};
        uint32_t *slot = string_map_slot(scratch, &seen, bytes);
        require(reader, instruction, *slot == 0, "has the same case twice");
        *slot = 1;
    }
}

/* ---- Calls and globals ---- */

static void check_parameter(Reader *reader, const LlvmParameter *parameter, LlvmType type,
                            Position position) {
    if (!(parameter->flags & LLVM_PARAMETER_BY_VALUE))
        return;
    if (reader_type(reader, type)->kind != LLVM_TYPE_POINTER)
        READER_FAULT(reader, position, "'byval' needs a pointer, not '%s'",
                     reader_type_name(reader, type));
    if (!reader_type(reader, parameter->by_value_type)->is_sized)
        READER_FAULT(reader, position, "'byval' needs a type that has a size");
}

void check_call(Reader *reader, LlvmInstruction *instruction, const TypedValue *operands,
                const LlvmCall *call) {
    const LlvmTypeInfo *type = reader_type(reader, call->type);
    require_kind(reader, instruction, operands[0].type, BIT_POINTER, "a pointer as its callee");
    const LlvmConstant *callee = constant_of(reader, operands[0]);
    bool is_intrinsic = callee && callee->kind == LLVM_CONSTANT_GLOBAL &&
                        (callee->global->flags & LLVM_GLOBAL_INTRINSIC);
    if (is_intrinsic && callee->global->type != call->type)
        READER_FAULT(reader, instruction->position, "'%.*s' is declared as '%s' but called as '%s'",
                     STRING_ARGUMENTS(callee->global->name),
                     reader_type_name(reader, callee->global->type),
                     reader_type_name(reader, call->type));
    if (call->argument_count < type->count ||
        (call->argument_count > type->count && !type->is_variadic))
        READER_FAULT(reader, instruction->position, "a call of '%s' cannot have %u arguments",
                     reader_type_name(reader, call->type), call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        LlvmType argument = operands[1 + i].type;
        if (i < type->count)
            require_type(reader, instruction, "an argument", argument, type->members[i]);
        if (!is_intrinsic || (argument != LLVM_METADATA && argument != LLVM_TOKEN))
            require_sized(reader, instruction, argument);
        if (i < call->attributes->parameter_count)
            check_parameter(reader, &call->attributes->parameters[i], argument,
                            instruction->position);
    }
    if (type->result != LLVM_VOID && !(is_intrinsic && type->result == LLVM_TOKEN))
        require_sized(reader, instruction, type->result);
    instruction->type = type->result;
}

/* Null if nothing is wrong. */
static const char *global_problem(const Reader *reader, const LlvmGlobal *global) {
    const LlvmTypeInfo *type = reader_type(reader, global->type);
    bool is_defined = llvm_is_defined(global);
    bool is_variable = global->kind == LLVM_GLOBAL_VARIABLE;
    if (is_defined ? global->linkage == LLVM_LINKAGE_EXTERN_WEAK
                   : global->linkage > LLVM_LINKAGE_EXTERN_WEAK)
        return is_defined ? "is a definition, so cannot have this linkage"
                          : "is a declaration, so cannot have this linkage";
    if (global->linkage == LLVM_LINKAGE_COMMON && !is_variable)
        return "cannot be common: only a variable can";
    if (global->linkage == LLVM_LINKAGE_APPENDING &&
        (!is_variable || type->kind != LLVM_TYPE_ARRAY))
        return "cannot be appending: only an array can";
    if (is_defined && (global->flags & LLVM_GLOBAL_INTRINSIC))
        return "is an intrinsic, so cannot be defined";
    if (global->kind == LLVM_GLOBAL_FUNCTION && type->kind != LLVM_TYPE_FUNCTION)
        return "needs a function type";
    if (is_variable && (type->kind == LLVM_TYPE_FUNCTION || global->type == LLVM_VOID ||
                        (is_defined && !type->is_sized && !type->foreign)))
        return "needs a type that has a size";
    return NULL;
}

void check_global(Reader *reader, const LlvmGlobal *global) {
    const char *problem = global_problem(reader, global);
    if (problem)
        READER_FAULT(reader, global->position, "'%.*s' %s", STRING_ARGUMENTS(global->name),
                     problem);
    const LlvmTypeInfo *type = reader_type(reader, global->type);
    for (uint32_t i = 0; i < global->attributes.parameter_count; i++)
        check_parameter(reader, &global->attributes.parameters[i], type->members[i],
                        global->position);
}
