/* Expands the atomic operations and the stores that PTX has no instruction for. */
#include "ptx/expand.h"

static Value build_operation(Builder *builder, Opcode opcode, Value left, Value right) {
    return build_legal(
        builder,
        (Instruction){.opcode = opcode, .type = type_of(builder, left), .operands = {left, right}});
}

static Value build_test(Builder *builder, unsigned condition, Value left, Value right) {
    Type type = integer_type_of_size(type_size(type_of(builder, left)));
    left = build_bitcast(builder, type, left);
    right = build_bitcast(builder, type, right);
    return build_legal(builder, (Instruction){.opcode = OP_COMPARE,
                                              .type = TYPE_I1,
                                              .detail = (uint16_t)condition,
                                              .operands = {left, right}});
}

/* What an atomic operation leaves in memory that held `old`. */
static Value combine(Builder *builder, const Instruction *atomic, Value old) {
    static const uint8_t opcodes[] = {
        [ATOMIC_ADD] = OP_ADD,   [ATOMIC_AND] = OP_AND,   [ATOMIC_OR] = OP_OR,
        [ATOMIC_XOR] = OP_XOR,   [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_SMIN] = OP_SMIN,
        [ATOMIC_UMAX] = OP_UMAX, [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_FADD] = OP_FADD,
        [ATOMIC_FMIN] = OP_FMIN, [ATOMIC_FMAX] = OP_FMAX,
    };
    Value operand = atomic->operands[1];
    if (atomic->opcode == OP_COMPARE_SWAP)
        return build_select(builder, build_test(builder, IF_EQUAL, old, operand),
                            atomic->operands[2], old);
    switch (atomic->access.operation) {
    case ATOMIC_EXCHANGE:
        return operand;
    case ATOMIC_INCREMENT: {
        Value has_room = build_test(builder, IF_LESS, old, operand);
        Value more = build_immediate(builder, OP_ADD, old, 1);
        return build_select(builder, has_room, more, build_constant(builder, atomic->type, 0));
    }
    case ATOMIC_DECREMENT:
        /* Zero wraps to the largest number, so it too gives the operand. */
        return build_operation(builder, OP_UMIN, build_immediate(builder, OP_ADD, old, UINT64_MAX),
                               operand);
    default:
        return build_operation(builder, opcodes[atomic->access.operation], old, operand);
    }
}

static int32_t offset_of(const Instruction *atomic) {
    return atomic->opcode == OP_COMPARE_SWAP ? 0 : access_offset(atomic);
}

/* No other thread can reach local memory. */
static Value update_plainly(Builder *builder, Instruction atomic) {
    Access access = access_in(atomic.access.space, type_size(atomic.type));
    Value old = build_load(builder, atomic.type, atomic.operands[0], offset_of(&atomic), access);
    build_store(builder, combine(builder, &atomic, old), atomic.operands[0], offset_of(&atomic),
                access);
    return old;
}

/* Where an atomic operation's value lies in the word that a compare-and-swap can reach. */
typedef struct Field {
    Type type; /* an integer as wide as the value */
    Type word_type;
    Value address; /* of the word */
    Value shift;   /* in bits; zero if the value is the whole word */
} Field;

static Field find_field(Builder *builder, const Instruction *atomic) {
    Type type = integer_type_of_size(type_size(atomic->type));
    Field field = {type, type, atomic->operands[0], 0};
    if (offset_of(atomic))
        field.address = build_immediate(builder, OP_OFFSET, field.address,
                                        (uint64_t)(int64_t)offset_of(atomic));
    if (type >= TYPE_I32)
        return field;
    Value low = build_resize(builder, TYPE_I32, field.address, false);
    field.word_type = TYPE_I32;
    field.shift = build_immediate(builder, OP_SHL, build_immediate(builder, OP_AND, low, 3), 3);
    field.address = build_immediate(builder, OP_AND, field.address, ~(uint64_t)3);
    return field;
}

static Value extract_field(Builder *builder, const Field *field, Value word) {
    if (!field->shift)
        return word;
    return build_unary(builder, OP_TRUNCATE, field->type,
                       build_binary(builder, OP_LSHR, word, field->shift));
}

/* The word with its field changed from `old` to `updated`. */
static Value replace_field(Builder *builder, const Field *field, Value word, Value old,
                           Value updated) {
    if (!field->shift)
        return updated;
    Value change =
        build_extension(builder, TYPE_I32, build_binary(builder, OP_XOR, old, updated), false);
    return build_binary(builder, OP_XOR, word, build_binary(builder, OP_SHL, change, field->shift));
}

static Value update_in_loop(Builder *builder, Instruction atomic) {
    Field field = find_field(builder, &atomic);
    Access access = access_in(atomic.access.space, type_size(field.word_type));
    access.scope = atomic.access.scope;
    access.ordering = ORDERING_RELAXED;
    Value first = build_load(builder, field.word_type, field.address, 0, access);
    Label again = builder_label(builder);
    Label done = builder_label(builder);
    build_jump(builder, destination(again, &first, 1));

    builder_enter_loop(builder, again);
    Value expected = builder_parameter(builder, 0);
    Value old = extract_field(builder, &field, expected);
    Value updated = combine(builder, &atomic, build_bitcast(builder, atomic.type, old));
    Value word =
        replace_field(builder, &field, expected, old, build_bitcast(builder, field.type, updated));
    access.ordering = atomic.access.ordering;
    Value found = build(builder, (Instruction){.opcode = OP_COMPARE_SWAP,
                                               .type = field.word_type,
                                               .access = access,
                                               .operands = {field.address, expected, word}});
    build_branch(builder, build_compare(builder, IF_EQUAL, found, expected),
                 destination(done, NULL, 0), destination(again, &found, 1));

    builder_enter(builder, done);
    return build_bitcast(builder, atomic.type, field.shift ? old : found);
}

/* PTX cannot write to constants or parameters. The code may never run, as when a pointer that it
 * writes through is only sometimes a constant's, so it compiles, and faults if it does run. */
static Value write_generically(Builder *builder, Instruction write) {
    write.operands[0] = build(builder, (Instruction){.opcode = OP_TO_GENERIC,
                                                     .type = TYPE_I64,
                                                     .detail = write.access.space,
                                                     .operands = {write.operands[0]}});
    write.access.space = SPACE_GENERIC;
    return build_legal(builder, write);
}

static bool has_atomic_add(Target target, Type type) {
    switch (type) {
    case TYPE_F16:
        return target_has(target, FEATURE_ATOMIC_ADD_F16);
    case TYPE_F16X2:
        return target_has(target, FEATURE_ATOMIC_ADD_F16X2);
    case TYPE_F64:
        return target_has(target, FEATURE_ATOMIC_ADD_F64);
    default:
        return type == TYPE_F32 || target_has(target, FEATURE_ATOMIC_ADD_BF16);
    }
}

static bool has_instruction(Target target, const Instruction *atomic) {
    unsigned size = type_size(atomic->type);
    if (atomic->opcode == OP_COMPARE_SWAP)
        return size >= 4 || (size == 2 && target_has(target, FEATURE_COMPARE_SWAP_16));
    switch (atomic->access.operation) {
    case ATOMIC_EXCHANGE:
    case ATOMIC_ADD:
        return size >= 4;
    case ATOMIC_INCREMENT:
    case ATOMIC_DECREMENT:
        return size == 4;
    case ATOMIC_FADD:
        return has_atomic_add(target, atomic->type);
    case ATOMIC_FMIN:
    case ATOMIC_FMAX:
        return false;
    default:
        return size == 4 || (size == 8 && target_has(target, FEATURE_ATOMIC_LOGIC_64));
    }
}

Value build_guarded_atomic(Builder *builder, Instruction atomic) {
    static const Type predicate = TYPE_I1;
    Template test = {
        .text = STRING("isspacep.local $0, $1;"), .name = STRING("an atomic"), .cost = 2};
    Value is_local = build_assembly(builder, program_intern_template(builder->program, &test),
                                    (ValueList){atomic.operands, 1}, &predicate, 1);
    Label local = builder_label(builder);
    Label elsewhere = builder_label(builder);
    Label done = builder_label(builder);
    build_branch(builder, is_local, destination(local, NULL, 0), destination(elsewhere, NULL, 0));

    builder_enter(builder, elsewhere);
    Value old = build_legal(builder, atomic);
    build_jump(builder, destination(done, &old, 1));

    builder_enter(builder, local);
    old = update_plainly(builder, atomic);
    build_jump(builder, destination(done, &old, 1));

    builder_enter(builder, done);
    return builder_parameter(builder, 0);
}

Expander *atomic_expander(Target target, const Instruction *instruction) {
    Space space = instruction->access.space;
    if (space == SPACE_CONSTANT || space == SPACE_PARAMETER)
        return write_generically;
    if (instruction->opcode == OP_STORE)
        return NULL;
    if (space == SPACE_LOCAL)
        return update_plainly;
    return has_instruction(target, instruction) ? NULL : update_in_loop;
}
