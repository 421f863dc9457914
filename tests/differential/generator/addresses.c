/* Pointers, and indexes in the forms that the optimizer takes apart. */
#include "generator.h"

void expect_like(Node *pointer, const Node *like) {
    pointer->room = like->room;
    pointer->is_writable = like->is_writable;
}

Node *index_pointer(Node *base, const Type *element, Node *index, unsigned greatest) {
    Node *pointer = emit(INDEX, base->type, base, index, NULL);
    pointer->pointee = element;
    pointer->fallback = base;
    expect_like(pointer, base);
    pointer->room -= greatest * stride_of(element);
    if (index->type->width == 64 && chance(style.integer_address_percent)) {
        pointer->detail = ONE_OF(BASE_PLUS_OFFSET, BASE_PLUS_OFFSET, OFFSET_PLUS_BASE);
        pointer->promises = 0;
    }
    return pointer;
}

Node *advance(Node *base, unsigned bytes) {
    return index_pointer(base, integer_type(8), literal(integer_type(64), bytes), bytes);
}

/* It has no fallback, so it must be valid. */
Node *cast_pointer(Node *pointer, Space space) {
    if (pointer->type->detail == space)
        return pointer;
    Node *cast = emit(SPACE_CAST, scalar_type(POINTER, space), pointer, NULL, NULL);
    expect_like(cast, pointer);
    cast->aligned_to = pointer->aligned_to;
    return cast;
}

/* Indexes ------------------------------------------------------------------------------------ */

static Node *small_term(const Type *type, unsigned greatest) {
    if (chance(15))
        return secret(type, below(greatest + 1));
    Node *value = cursor.outer_counter && chance(35) ? cursor.outer_counter : cursor.counter;
    if (!value || chance(35))
        value = pick(any_scalar(INTEGER));
    return bounded(resize(value, type), greatest + 1);
}

static Node *scaled(Node *term, unsigned factor) {
    if (chance(40))
        return emit_binary(MUL, term, secret(term->type, factor));
    if (is_power_of_two(factor) && chance(50))
        return emit_immediate(SHL, term, trailing_zeros(factor));
    return emit_immediate(MUL, term, factor);
}

/* The same number, by way of sums or products that wrap. */
static Node *disguised(Node *index) {
    const Type *type = index->type;
    if (chance(25)) {
        Node *large = secret(type, (Wide)ONE_OF(1, 2, 3) << (type->width - 2));
        return emit_binary(ADD, scaled(large, 4), index);
    }
    Wide bias = random_bits(type);
    return emit_immediate(ADD, emit_binary(ADD, index, secret(type, -bias)), bias);
}

Node *small_index(unsigned *greatest) {
    const Type *type = integer_type(ONE_OF(32, 32, 32, 32, 64, 64, 16, 8));
    if (cursor.counter && cursor.counter->type->width >= 8 && chance(60))
        type = cursor.counter->type;
    unsigned most = min_u32(*greatest, 100);
    unsigned offset = chance(40) ? below(min_u32(most, 3) + 1) : 0;
    unsigned factor = chance(40) ? 1 + below(4) : 1;
    unsigned reach = (most - offset) / factor;
    unsigned minor = reach > 1 && factor > 1 && chance(40) ? factor - 1 : 0;
    reach -= minor != 0;
    *greatest = reach * factor + minor + offset;
    Node *index = small_term(type, reach);
    if (factor > 1 || chance(10))
        index = scaled(index, factor);
    if (minor) {
        Node *term = small_term(type, minor);
        index = emit_binary(is_power_of_two(factor) && chance(40) ? OR : ADD, index, term);
    }
    if (chance(8))
        index = emit_binary(SUB, literal(type, *greatest), index);
    else if (offset)
        index = emit_immediate(ADD, index, offset);
    return chance(12) ? disguised(index) : index;
}

Node *widen_index(Node *index) {
    return index->type->width > 64 || chance(70) ? resize(index, integer_type(64)) : index;
}

/* Goes far out of the object, and comes back. */
static Node *detour(Node *base, const Type *element, Node *index, unsigned greatest) {
    Wide distance = ONE_OF(1, 100, 1U << 29, 0x7FFFFF00) & mask_of(index->type->width - 2);
    Node *far_index = widen_index(emit_binary(ADD, index, secret(index->type, distance)));
    Node *far = index_pointer(base, element, far_index, greatest);
    Node *back = index_pointer(far, element, literal(integer_type(64), -distance), 0);
    back->fallback = base;
    return back;
}

static Node *member_address(Node *base, const Type *type, unsigned room) {
    unsigned member = below(type->count);
    unsigned offset = type->leaves[first_leaf_of(type, member)].offset;
    if (offset + room > base->room)
        return base;
    Node *pointer = index_pointer(base, type, literal(integer_type(32), 0), 0);
    pointer->operands[pointer->operand_count++] = literal(integer_type(32), member);
    pointer->room -= offset;
    return pointer;
}

Node *step_into(Node *base, unsigned room, unsigned unit) {
    const Type *element = any_type();
    if (chance(base->last_value ? 50 : 15))
        return base;
    if (element->kind >= ARRAY && element->is_storable)
        return offer(member_address(base, element, room));
    unit = chance(6) ? 1 : min_u32(unit, 16);
    unsigned greatest = (base->room - room) / unit;
    element = chance(70) ? integer_type(8 * unit) : sequence_type(ARRAY, integer_type(8), unit);
    if (!greatest || !chance(style.dynamic_percent)) {
        greatest = below((chance(60) ? min_u32(greatest, 3) : greatest) + 1);
        return offer(index_pointer(base, element, literal(integer_type(64), greatest), greatest));
    }
    if (greatest > 2 && chance(25)) {
        unsigned part = greatest / 2;
        Node *row = widen_index(small_index(&part));
        base = index_pointer(base, element, row, part);
        greatest -= part;
    }
    Node *index = small_index(&greatest);
    if (index->type->width <= 64 && chance(6))
        return offer(detour(base, element, index, greatest));
    return offer(index_pointer(base, element, widen_index(index), greatest));
}

/* Objects ------------------------------------------------------------------------------------ */

Node *slice_of(Region region, Node *thread) {
    Node *base = region == DATA ? cursor.data : module.regions[region].address;
    style.regions_sliced |= 1U << region;
    if (module.thread_count == 1 && chance(70))
        return base;
    const Type *row = sequence_type(ARRAY, integer_type(64), (region == DATA ? 2 : 1) * SLICE / 8);
    Node *slice = index_pointer(base, row, widen_index(thread), 0);
    slice->aligned_to = base->aligned_to;
    slice->fallback = module.thread_count == 1 ? base : NULL;
    return slice;
}

static void initialize(Node *slot) {
    Node *size = literal(integer_type(64), slot->room);
    if (!slot->is_writable || chance(25)) {
        Node *table = module.regions[TABLE].address;
        table = chance(50) ? table : advance(table, 4 * below(8));
        emit_block_operation(MEMCPY, slot, table, size);
    } else if (chance(50)) {
        emit_block_operation(MEMSET, slot, random_literal(integer_type(8)), size);
    } else {
        const Type *type = integer_type(slot->room % 8 || chance(60) ? 32 : 64);
        for (unsigned offset = 0; offset < slot->room; offset += type->size) {
            Node *value = random_literal(type);
            if (chance(97))
                emit_store(value, advance(slot, offset));
        }
    }
}

Node *new_slot(unsigned size, unsigned alignment, bool is_writable) {
    Block *block = visit_entry();
    Node *slot = emit(ALLOCA, scalar_type(POINTER, GENERIC), NULL, NULL, NULL);
    slot->room = slot->detail = (unsigned)align_up(size, 4);
    slot->aligned_to = max_u32(alignment, ONE_OF(1, 4, 4, 8, 8, 16));
    slot->is_writable = is_writable || chance(80);
    ARRAY_PUSH(&module.arena, &cursor.slots, slot);
    if (chance(20))
        cursor.block = block;
    initialize(slot);
    cursor.block = block;
    return slot;
}

void slot_statement(void) {
    offer(new_slot(ONE_OF(4, 8, 8, 12, 16, 16, 24, 32, 32, 48, 64), 1, false));
}

static Node *new_pointer(const Node *like) {
    Space space = like->type ? like->type->detail : ONE_OF(GENERIC, GLOBAL, SHARED);
    if (space == CONSTANT)
        return module.regions[TABLE].address;
    if (space == LOCAL || (space == GENERIC && chance(50)))
        return cast_pointer(new_slot(like->room, like->aligned_to, like->is_writable), space);
    bool is_shared = space == GENERIC ? chance(50) : space == SHARED;
    return cast_pointer(
        slice_of(is_shared ? SHARED_VARIABLE : GLOBAL_VARIABLE, cursor.thread_index), space);
}

Node *pick_pointer(const Node *like) {
    Node *found = NULL;
    for (const Scope *scope = cursor.scope; scope->node; scope = scope->outer) {
        Node *node = scope->node;
        if (node->room < like->room || node->aligned_to < like->aligned_to ||
            node->is_writable < like->is_writable || (like->type && node->type != like->type))
            continue;
        found = node;
        if (chance(node->aligned_to ? 35 : 20))
            break;
    }
    return found && chance(97) ? found : offer(new_pointer(like));
}

Node *pointer_with(unsigned room, bool is_writable) {
    return pick_pointer(&(Node){.room = room, .is_writable = is_writable});
}

/* Operations --------------------------------------------------------------------------------- */

static void select_pointer(Node *first) {
    Node *second = pick_pointer(&(Node){.type = first->type, .room = min_u32(first->room, 8)});
    Node *choice = offer(emit(SELECT, first->type, pick_condition(false), first, second));
    choice->fallback = first;
    choice->room = min_u32(first->room, second->room);
    choice->is_writable = first->is_writable && second->is_writable;
}

static void relate_pointers(Node *base) {
    Node *left = step_into(base, 0, 4);
    Node *right =
        chance(70) ? step_into(base, 0, 4) : pick_pointer(&(Node){.type = base->type, .room = 1});
    if (chance(25))
        offer(emit(DISTANCE, integer_type(64), left, right, NULL));
    else
        offer(emit_compare(below(chance(50) ? NE + 1 : ULE + 1), left, right));
}

/* Out of a named space, or into one that the pointer may well lie in. */
static void change_space(Node *pointer) {
    Space space = pointer->type->detail != GENERIC ? GENERIC
                  : pointer->operation == ALLOCA   ? LOCAL
                                                   : ONE_OF(GLOBAL, GLOBAL, SHARED);
    Node like = {.type = scalar_type(POINTER, space),
                 .room = min_u32(pointer->room, SLICE),
                 .is_writable = pointer->is_writable};
    Node *fallback = space == LOCAL ? NULL : pick_pointer(&like);
    Node *cast = offer(cast_pointer(pointer, space));
    cast->fallback = fallback;
    cast->room = like.room;
}

void pointer_operation(void) {
    Node *pointer = pointer_with(4, false);
    if (chance(40)) {
        select_pointer(pointer);
    } else if (chance(35)) {
        change_space(pointer);
    } else if (chance(50)) {
        relate_pointers(pointer);
    } else {
        Node *home =
            chance(50) ? offer(new_slot(8, 8, true)) : step_into(pointer_with(8, true), 8, 8);
        emit_store(pointer, home);
    }
}
