/* Making values, finding them again, and keeping them alive. */
#include "generator.h"

enum { SEARCH_LIMIT = 48 };

Node *new_node(Operation operation, const Type *type) {
    Node *node = ALLOCATE(&module.arena, Node, 1);
    node->operation = operation;
    node->type = type;
    node->id = module.nodes.count;
    if (operation == LITERAL) {
        node->cells = ALLOCATE(&module.arena, Cell, type->leaf_count);
        node->is_uniform = true;
        return node;
    }
    ARRAY_PUSH(&module.arena, &module.nodes, node);
    node->first_cell = cursor.function->cell_count;
    cursor.function->cell_count += type->leaf_count;
    if (type->kind != VOID && type->kind != POINTER && type->kind != CODE_POINTER)
        node->fallback = random_literal(type);
    return node;
}

Node *literal(const Type *type, Wide bits) {
    Node *node = new_node(LITERAL, type);
    for (unsigned i = 0; i < type->leaf_count; i++)
        node->cells[i].bits = bits & mask_of(type->leaves[i].type->width);
    return node;
}

Node *random_literal(const Type *type) {
    if (type->kind == VECTOR && chance(50))
        return literal(type, random_bits(lane_type(type)));
    Node *node = new_node(LITERAL, type);
    for (unsigned i = 0; i < type->leaf_count; i++)
        node->cells[i].bits = random_bits(type->leaves[i].type);
    return node;
}

static unsigned possible_promises(Operation operation) {
    // clang-format off
    switch (operation) {
    case ADD: case SUB: case MUL: case SHL: case TRUNC:       return NUW | NSW;
    case UDIV: case SDIV: case LSHR: case ASHR:               return EXACT;
    case OR:                                                  return DISJOINT;
    case ZEXT: case UITOFP:                                   return NNEG;
    case ICMP:                                                return SAMESIGN;
    case ABS: case CTLZ: case CTTZ: case FPTOSI: case FPTOUI: return IN_RANGE;
    case FADD: case FSUB: case FMUL:                          return NNAN | NINF | NSZ | CONTRACT;
    case INDEX:                                               return INBOUNDS | NUW;
    case LOAD:                                                return INVARIANT;
    default: return operation >= FDIV && operation <= FCMP ? NNAN | NINF | NSZ : 0;
    }
    // clang-format on
}

Node *emit(Operation operation, const Type *type, Node *first, Node *second, Node *third) {
    Node *node = new_node(operation, type);
    Node *operands[] = {first, second, third, NULL};
    node->is_uniform = operation < THREAD_INDEX;
    for (; operands[node->operand_count]; node->operand_count++) {
        Node *operand = operands[node->operand_count];
        node->operands[node->operand_count] = operand;
        node->is_uniform &= operand->is_uniform;
        operand->is_used = true;
    }
    for (unsigned rest = possible_promises(operation); rest; rest &= rest - 1)
        node->promises |= chance(style.promise_percent) ? rest & -rest : 0;
    Block *block = cursor.block;
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
    cursor.function->cost += cursor.weight;
    return node;
}

Node *emit_binary(Operation operation, Node *left, Node *right) {
    return emit(operation, left->type, left, right, NULL);
}

Node *emit_immediate(Operation operation, Node *left, Wide right) {
    return emit_binary(operation, left, literal(left->type, right));
}

Node *emit_compare(unsigned predicate, Node *left, Node *right) {
    Kind kind = lane_type(left->type)->kind;
    Operation operation = kind == POINTER ? COMPARE_POINTERS : kind == FLOAT ? FCMP : ICMP;
    Node *node = emit(operation, shaped_like(left->type, integer_type(1)), left, right, NULL);
    node->detail = predicate;
    return node;
}

Node *resize(Node *value, const Type *type) {
    if (value->type == type)
        return value;
    Operation extension = chance(50) ? ZEXT : SEXT;
    return emit(type->width < value->type->width ? TRUNC : extension, type, value, NULL, NULL);
}

Node *offer(Node *node) {
    Scope scope = {node, cursor.scope, cursor.scope->depth + 1};
    cursor.scope = arena_copy(&module.arena, &scope, sizeof scope);
    ARRAY_PUSH(&module.arena, &cursor.fresh, node);
    return node;
}

Block *visit_entry(void) {
    Block *block = cursor.block;
    cursor.block = cursor.function->blocks.items[0];
    return block;
}

/* Picking ------------------------------------------------------------------------------------ */

/* Prefers recent values, and unused ones. */
static Node *search(const Type *type, bool must_be_uniform) {
    Node *found = NULL;
    const Scope *scope = cursor.scope;
    for (unsigned i = 0; scope->node && i < SEARCH_LIMIT; scope = scope->outer, i++) {
        if (scope->node->type != type || (must_be_uniform && !is_uniform(scope->node)))
            continue;
        found = scope->node;
        if (chance(found->is_used ? 30 : 65))
            break;
    }
    return found;
}

static Node *make_value(const Type *type) {
    if (type->is_storable && type->size <= USUAL_ROOM && type->width % 8 == 0 && chance(50)) {
        Node *base = pointer_with(type->size, false);
        return emit_load(type, step_into(base, type->size, type->alignment));
    }
    if (type->count)
        return assemble(type);
    Node *source = search(style.palette[0], false);
    source = source ? source : cursor.sum;
    if (type->kind == INTEGER)
        return resize(source, type);
    return emit(SITOFP, type, resize(source, integer_type(8)), NULL, NULL);
}

Node *pick(const Type *type) {
    Node *found = search(type, false);
    return found && chance(92) ? found : offer(make_value(type));
}

Node *pick_or_literal(const Type *type) {
    return chance(style.literal_percent) ? random_literal(type) : pick(type);
}

Node *pick_condition(bool must_be_uniform) {
    Node *found = search(integer_type(1), must_be_uniform);
    if (found && chance(30))
        return found;
    if (!must_be_uniform || module.thread_count == 1)
        return offer(new_condition());
    const Type *type = cursor.counter ? cursor.counter->type : style.palette[0];
    found = search(type, true);
    found = found ? found : secret(type, below(8));
    Node *limit = literal(type, below(8));
    return offer(emit_compare(below(SLE + 1), found, limit));
}

Node *secret(const Type *type, Wide bits) {
    const Contents *secrets = &module.regions[SECRETS];
    if (type->width > 64 || style.secret_bytes == secrets->size)
        return literal(type, bits);
    Block *block = chance(80) ? visit_entry() : cursor.block;
    memcpy(secrets->bytes + style.secret_bytes, &(uint64_t){(uint64_t)bits}, sizeof(uint64_t));
    Node *address = advance(secrets->address, style.secret_bytes);
    style.secret_bytes += sizeof(uint64_t);
    Node *value = emit_load(integer_type(8 * type->alignment), address);
    address->fallback = NULL;
    value->fallback = literal(value->type, bits);
    value->is_uniform = true;
    value = resize(value, type);
    cursor.block = block;
    return value;
}

/* Guards ------------------------------------------------------------------------------------- */

Node *guard(Node *guarded, Node *original) {
    guarded->fallback = original;
    guarded->promises = chance(90) ? IDLE : 0;
    return guarded;
}

Node *bounded(Node *value, unsigned limit) {
    if (limit > mask_of(lane_type(value->type)->width))
        return value;
    if (is_power_of_two(limit))
        return guard(emit_immediate(AND, value, limit - 1), value);
    bool clamps = chance(30);
    return guard(emit_immediate(clamps ? UMIN : UREM, value, limit - clamps), value);
}

Node *without_nans(Node *value) {
    if (lane_type(value->type)->kind != FLOAT)
        return value;
    Node *is_nan = emit_compare(FLOAT_UNORDERED, value, value);
    is_nan->promises = 0;
    return guard(emit(SELECT, value->type, is_nan, literal(value->type, 3), value), value);
}

/* The sum ------------------------------------------------------------------------------------ */

static void add_integer_to_sum(Node *value) {
    unsigned width = cursor.sum->type->width;
    for (unsigned shift = 0; shift < value->type->width; shift += width) {
        Node *part = resize(shift ? emit_immediate(LSHR, value, shift) : value, cursor.sum->type);
        Node *sum = cursor.sum;
        if (value->type->width < 8 || chance(30)) {
            cursor.sum = emit_immediate(MUL, sum, 33);
            cursor.sum->fallback = sum;
        }
        cursor.sum = emit_binary(ONE_OF(ADD, ADD, SUB, XOR), cursor.sum, part);
        cursor.sum->fallback = sum;
    }
}

void add_to_sum(Node *value) {
    const Type *type = value->type;
    if (type->kind == INTEGER) {
        add_integer_to_sum(value);
    } else if (type->kind == FLOAT) {
        add_to_sum(emit(BITCAST, integer_type(type->width), without_nans(value), NULL, NULL));
    } else {
        for (unsigned i = 0; i < type->count; i++) {
            Node *lane = type->kind == VECTOR ? literal(integer_type(32), i) : NULL;
            Node *member =
                emit(lane ? EXTRACT_LANE : EXTRACT, member_type(type, i), value, lane, NULL);
            member->detail = i;
            add_to_sum(member);
        }
    }
}

void update_sum(unsigned percent) {
    for (uint32_t i = 0; i < cursor.fresh.count; i++)
        if (chance(cursor.fresh.items[i]->is_used ? percent / 8 : percent))
            add_to_sum(cursor.fresh.items[i]);
    cursor.fresh.count = 0;
}
