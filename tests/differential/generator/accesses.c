/* Statements that touch memory. */
#include "generator.h"

/* The interpreter lowers an alignment that the address does not have. */
static void describe_access(Node *access, unsigned natural) {
    for (unsigned side = 0; side < 2; side++)
        access->alignments[side] = ONE_OF(natural, natural, natural, natural, 16, 16, 16, 1, 2);
    access->is_volatile = chance(style.volatile_percent);
}

Node *emit_load(const Type *type, Node *address) {
    Node *load = emit(LOAD, type, address, NULL, NULL);
    describe_access(load, type->alignment);
    if (type->kind == INTEGER && chance(style.promise_percent / 4))
        load->promises |= BOUNDED;
    if (type->kind != POINTER)
        address->last_value = load;
    return load;
}

void emit_store(Node *value, Node *address) {
    address->last_value = value;
    describe_access(emit(STORE, scalar_type(VOID, 0), address, without_nans(value), NULL),
                    value->type->alignment);
}

void emit_block_operation(Operation operation, Node *target, Node *source, Node *size) {
    describe_access(emit(operation, scalar_type(VOID, 0), target, source, size), 4);
}

static void load_from(Node *base) {
    const Node *last = base->last_value;
    if (last && last->type->kind == POINTER) {
        Node like = {.type = last->type,
                     .room = min_u32(last->room, SLICE),
                     .is_writable = last->is_writable};
        Node *fallback = pick_pointer(&like);
        Node *pointer = offer(emit_load(last->type, base));
        pointer->fallback = fallback;
        expect_like(pointer, &like);
        base = pointer;
    } else if (last && chance(40)) {
        offer(emit_load(last->type, base));
        return;
    }
    const Type *type = storable_type(base->room);
    if (lane_type(type)->width % 8)
        type = integer_type(8);
    offer(emit_load(type, step_into(base, type->size, type->alignment)));
}

static void store_to(Node *base) {
    const Type *type = storable_type(base->room);
    Node *value = pick_or_literal(type);
    emit_store(value, step_into(base, type->size, type->alignment));
}

void load_statement(void) {
    load_from(pointer_with(1, false));
}

void store_statement(void) {
    store_to(pointer_with(1, true));
}

static void any_access(void) {
    if (chance(50))
        load_statement();
    else
        store_statement();
}

static const Type *element_type(void) {
    const Type *type = any_scalar(chance(25) ? FLOAT : INTEGER);
    return type->width == 8 * type->alignment && type->size <= 8 ? type : integer_type(32);
}

/* As in `*p += x`. */
void update_statement(void) {
    const Type *type = element_type();
    Node *address = pointer_with(type->size, true);
    if (chance(40))
        address = advance(address, below(address->room / type->size) * type->size);
    Node *old = emit_load(type, address);
    if (chance(20))
        any_access();
    Node *operand = pick(type);
    Operation operation = type->kind == FLOAT ? FADD : ONE_OF(ADD, ADD, XOR, SUB, UMAX);
    emit_store(emit_binary(operation, old, operand), address);
}

/* Accesses to consecutive elements, each with an index of its own or from one shared address. */
void neighbours_statement(void) {
    const Type *type = element_type();
    unsigned count = ONE_OF(2, 2, 3, 4, 4, 4, 8);
    unsigned store_percent = ONE_OF(0, 0, 100, 100, 50);
    Node *base = pointer_with(count * type->size, store_percent > 0);
    unsigned greatest = base->room / (count * type->size) - 1;
    Node *index = literal(integer_type(32), below(greatest + 1) * count);
    if (chance(style.dynamic_percent))
        index = emit_immediate(MUL, small_index(&greatest), count);
    Wide bias = chance(25) ? ONE_OF(1, 2, 4, 0x7FFFFFFF, 0x80000000) : 0;
    if (!bias && chance(50)) {
        base = index_pointer(base, type, widen_index(index), greatest * count);
        index = literal(index->type, 0);
    } else if (bias) {
        index = emit_binary(ADD, index, secret(index->type, -bias));
    }
    unsigned order = chance(70) ? 0 : below(count);
    Operation extension = chance(50) ? ZEXT : SEXT;
    for (unsigned i = 0; i < count; i++) {
        Node *own = emit_immediate(ADD, index, bias + (i + order) % count);
        if (own->type->width < 64)
            own = emit(extension, integer_type(64), own, NULL, NULL);
        Node *address = index_pointer(base, type, resize(own, integer_type(64)), 0);
        if (chance(store_percent))
            emit_store(pick_or_literal(type), address);
        else
            offer(emit_load(type, address));
        if (chance(12))
            any_access();
    }
}

void block_statement(void) {
    Operation operation = ONE_OF(MEMCPY, MEMCPY, MEMMOVE, MEMSET);
    Node *base = pointer_with(4, true);
    unsigned size = chance(30) ? min_u32(base->room, SLICE) : 1 + below(min_u32(base->room, 40));
    if (size > 4 && chance(70))
        size -= size % 4;
    Node *target = step_into(base, size, 4);
    Node *source = base;
    if (operation == MEMSET)
        source = pick_or_literal(integer_type(8));
    else if (operation == MEMCPY || chance(40))
        source = pointer_with(size, false);
    if (operation != MEMSET)
        source = step_into(source, size, 4);
    const Type *type = integer_type(ONE_OF(64, 64, 32));
    Node *length = literal(type, size);
    if (chance(style.dynamic_percent / 2))
        length = chance(50) ? secret(type, size) : bounded(pick(type), size + 1);
    emit_block_operation(operation, target, source, length);
}

/* Each of the kernel's totals is only ever combined by one operation, so order does not matter. */
static void add_to_total(void) {
    static const Operation operations[] = {ADD, XOR, SMIN, SMAX, UMIN, UMAX, OR, SUB};
    unsigned index = below(COUNT_OF(operations));
    Node *value = pick(integer_type(32));
    Node *address = advance(cursor.totals, 4 * index);
    Node *atomic = emit(ATOMIC, value->type, address, value, NULL);
    address->fallback = NULL;
    atomic->detail = operations[index];
    atomic->is_reduction = true;
}

void atomic_statement(void) {
    if (cursor.totals && chance(40)) {
        add_to_total();
        return;
    }
    const Type *type = integer_type(ONE_OF(32, 32, 32, 64, 16, 8));
    Node like = {.type = scalar_type(POINTER, ONE_OF(GLOBAL, SHARED)),
                 .room = type->size,
                 .is_writable = true};
    Node *address = step_into(pick_pointer(&like), type->size, type->size);
    Node *value = pick_or_literal(type);
    if (chance(75)) {
        Node *atomic = offer(emit(ATOMIC, type, address, value, NULL));
        atomic->detail = ONE_OF(STORE, ADD, ADD, SUB, AND, OR, XOR, SMIN, SMAX, UMIN, UMAX);
        return;
    }
    const Type *members[] = {type, integer_type(1)};
    Node *expected = chance(50) ? emit_load(type, address) : pick(type);
    offer(emit(COMPARE_SWAP, struct_type(members, 2, false), address, expected, value));
}

static void emit_barrier(void) {
    emit(BARRIER, scalar_type(VOID, 0), NULL, NULL, NULL);
}

/* Between two barriers each thread works on another's slice, and around them on its own. */
void exchange_statement(void) {
    if (!cursor.is_converged)
        return;
    Region region = cursor.data && chance(30)
                        ? DATA
                        : ONE_OF(SHARED_VARIABLE, SHARED_VARIABLE, GLOBAL_VARIABLE);
    Node *own = offer(slice_of(region, cursor.thread_index));
    Node *other = emit_immediate(ADD, cursor.thread_index, below(module.thread_count));
    other = slice_of(region, emit_immediate(AND, other, module.thread_count - 1));
    for (unsigned phase = 0; phase < 3; phase++) {
        if (phase)
            emit_barrier();
        for (unsigned count = 1 + below(3); count; count--) {
            Node *address = advance(phase == 1 ? other : own, 4 * below(3));
            if (chance(50))
                offer(emit_load(integer_type(32), address));
            else
                emit_store(pick(integer_type(32)), address);
        }
    }
}
