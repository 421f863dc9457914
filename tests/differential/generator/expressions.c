/* Statements that compute a value. */
#include "generator.h"

static Node *safe_divisor(Operation operation, Node *divisor) {
    const Type *type = divisor->type;
    bool is_signed = operation >= SDIV;
    Node *tested = is_signed ? emit_immediate(ADD, divisor, 1) : divisor;
    Node *is_unsafe = emit_compare(ULE, tested, literal(type, is_signed));
    return guard(emit(SELECT, type, is_unsafe, literal(type, 7), divisor), divisor);
}

static Node *right_operand(Operation operation, const Type *type) {
    unsigned width = lane_type(type)->width;
    if (operation >= SHL && operation <= SSHL_SAT) {
        if (chance(65))
            return literal(type, chance(30) ? ONE_OF(8, 16, 32, width - 1) % width : below(width));
        return bounded(pick(type), width);
    }
    if (operation < UDIV || operation > SREM)
        return pick_or_literal(type);
    if (chance(50))
        return safe_divisor(operation, pick(type));
    Node *divisor = random_literal(type);
    for (unsigned i = 0; i < type->leaf_count; i++)
        divisor->cells[i].bits += !divisor->cells[i].bits;
    return divisor;
}

static void integer_binary(Operation operation) {
    const Type *type = type_of_kind(INTEGER);
    Node *left = chance(8) ? random_literal(type) : pick(type);
    Node *right = right_operand(operation, type);
    if (right == left)
        right = right_operand(operation, type);
    offer(emit_binary(operation, left, right));
    if (operation >= UDIV && operation <= SREM && chance(30))
        offer(emit_binary(UDIV + ((operation - UDIV) ^ 1), left, right));
}

void integer_operation(void) {
    integer_binary(chance(50) ? ADD + below(XOR - ADD + 1) : ADD + below(ASHR - ADD + 1));
}

static void overflow_operation(Node *left) {
    const Type *members[] = {left->type, integer_type(1)};
    Node *right = pick_or_literal(left->type);
    Node *pair = emit(ONE_OF(SIGNED_OVERFLOW, UNSIGNED_OVERFLOW), struct_type(members, 2, false),
                      left, right, NULL);
    pair->detail = ONE_OF(ADD, SUB, MUL);
    for (unsigned i = 0; i < 2; i++)
        offer(emit(EXTRACT, members[i], pair, NULL, NULL))->detail = i;
}

void rare_integer_operation(void) {
    Operation operation = USHL_SAT + below(SCMP - USHL_SAT + 1);
    if (operation <= SSUB_SAT) {
        integer_binary(operation);
        return;
    }
    const Type *type = type_of_kind(INTEGER);
    Node *first = pick(type);
    if (!type->count && chance(25)) {
        overflow_operation(first);
        return;
    }
    Node *second = operation >= FSHL ? pick_or_literal(type) : NULL;
    Node *third = operation == FSHL || operation == FSHR ? pick_or_literal(type) : NULL;
    if (operation == BSWAP && lane_type(type)->width % 16)
        operation = BITREVERSE;
    if (operation >= UCMP)
        type = shaped_like(type, integer_type(ONE_OF(2, 8, 32)));
    offer(emit(operation, type, first, second, third));
}

/* A small whole number, whose products are often exact. */
static Node *whole_float(const Type *type) {
    const Type *byte = shaped_like(type, integer_type(8));
    Node *source = emit_immediate(ASHR, pick(byte), 4);
    return emit(SITOFP, type, source, NULL, NULL);
}

static Node *sum_of_product(const Type *type) {
    Node *factor = whole_float(type);
    Node *product = emit_binary(FMUL, factor, chance(50) ? whole_float(type) : pick(type));
    if (chance(20))
        product = emit(FNEG, type, offer(product), NULL, NULL);
    Node *other = pick_or_literal(type);
    bool is_first = chance(50);
    return emit_binary(ONE_OF(FADD, FSUB), is_first ? product : other, is_first ? other : product);
}

void float_operation(void) {
    const Type *type = type_of_kind(FLOAT);
    if (chance(15)) {
        offer(sum_of_product(type));
        return;
    }
    Operation operation = chance(55) ? FADD + below(3) : FADD + below(RINT - FADD + 1);
    Node *first = chance(10) ? random_literal(type) : pick(type);
    Node *second = operation < FNEG ? pick_or_literal(type) : NULL;
    Node *third = operation == FMA ? pick_or_literal(type) : NULL;
    if (operation == COPYSIGN)
        second = without_nans(second);
    offer(emit(operation, type, first, second, third));
}

static void bitcast(Node *value) {
    unsigned width = value->type->width;
    const Type *lane = any_scalar(chance(30) ? FLOAT : INTEGER);
    const Type *type = integer_type(width);
    if (width % lane->width == 0 && width / lane->width <= 16)
        type = width == lane->width ? lane : sequence_type(VECTOR, lane, width / lane->width);
    value = offer(emit(BITCAST, type, without_nans(value), NULL, NULL));
    if (type->kind == VECTOR) {
        Node *index = literal(integer_type(32), below(type->count));
        offer(emit(EXTRACT_LANE, lane, value, index, NULL));
    }
}

void conversion(void) {
    Node *value = pick(type_of_kind(chance(25) ? FLOAT : INTEGER));
    const Type *from = lane_type(value->type);
    const Type *to = any_scalar(chance(25) ? FLOAT : INTEGER);
    const Type *type = shaped_like(value->type, to);
    if (value->type->width <= 128 && chance(20))
        bitcast(value);
    else if (from->kind != to->kind)
        offer(emit((to->kind == FLOAT ? SITOFP : FPTOSI) + below(2), type, value, NULL, NULL));
    else if (from->width == to->width)
        offer(emit(FREEZE, value->type, value, NULL, NULL));
    else if (to->kind == FLOAT)
        offer(emit(to->width > from->width ? FPEXT : FPTRUNC, type, value, NULL, NULL));
    else
        offer(resize(value, type));
}

static Node *comparison_of(Node *left, Node *right) {
    return emit_compare(below(lane_type(left->type)->kind == FLOAT ? 16 : SLE + 1), left, right);
}

static Node *comparison_in(const Type *type) {
    Node *left = pick(type);
    return comparison_of(left, chance(30) ? random_literal(type) : pick_or_literal(type));
}

Node *new_condition(void) {
    if (cursor.counter && chance(15)) {
        Node *limit = literal(cursor.counter->type, below(6));
        return comparison_of(cursor.counter, limit);
    }
    if (chance(20)) {
        Node *value = pick(any_scalar(INTEGER));
        Node *bit = emit_immediate(AND, value, 1U << below(4));
        return emit_compare(below(2), bit, literal(bit->type, 0));
    }
    Node *first = comparison_in(any_scalar(chance(15) ? FLOAT : INTEGER));
    if (chance(75))
        return first;
    Node *second = pick_condition(false);
    if (chance(50))
        return emit_binary(ONE_OF(AND, OR, XOR), first, second);
    bool is_either = chance(50);
    Node *settled = literal(first->type, is_either);
    return emit(SELECT, first->type, first, is_either ? settled : second,
                is_either ? second : settled);
}

void selection(void) {
    const Type *type = any_type();
    bool is_by_lane = type->kind == VECTOR && chance(70);
    Node *condition = is_by_lane ? offer(comparison_in(type)) : pick_condition(false);
    Node *if_true = pick_or_literal(type);
    Node *if_false = pick_or_literal(type);
    offer(emit(SELECT, type, condition, if_true, if_false));
}

/* Vectors and aggregates --------------------------------------------------------------------- */

static Node *insert_member(Node *whole, unsigned index) {
    Node *member = pick_or_literal(member_type(whole->type, index));
    Node *lane = whole->type->kind == VECTOR ? literal(integer_type(32), index) : NULL;
    Node *result = emit(lane ? INSERT_LANE : INSERT, whole->type, whole, member, lane);
    result->detail = index;
    return result;
}

Node *assemble(const Type *type) {
    Node *whole = literal(type, 0);
    whole->text = chance(50) ? "poison" : chance(50) ? "undef" : "zeroinitializer";
    for (unsigned i = 0; i < type->count; i++)
        whole = insert_member(whole, i);
    return whole;
}

static void permutation(Node *first) {
    const Type *type = first->type;
    Node *second = pick_or_literal(type);
    unsigned count = chance(70) ? type->count : 1 + below(8);
    Node *mask = literal(sequence_type(VECTOR, integer_type(32), count), 0);
    for (unsigned i = 0; i < count; i++)
        mask->cells[i].bits = below(2 * type->count);
    offer(emit(PERMUTE, sequence_type(VECTOR, lane_type(type), count), first, second, mask));
}

void vector_operation(void) {
    const Type *type = type_of_kind(chance(25) ? FLOAT : INTEGER);
    if (type->kind != VECTOR)
        return;
    Node *vector = pick(type);
    Node *index = chance(50) ? literal(integer_type(32), below(type->count))
                             : bounded(pick(style.palette[0]), type->count);
    if (chance(30)) {
        offer(emit(EXTRACT_LANE, lane_type(type), vector, index, NULL));
    } else if (chance(40)) {
        offer(emit(INSERT_LANE, type, vector, pick_or_literal(lane_type(type)), index));
    } else if (lane_type(type)->kind == FLOAT || chance(60)) {
        permutation(vector);
    } else {
        Node *total = offer(emit(REDUCE, lane_type(type), vector, NULL, NULL));
        total->detail = ONE_OF(ADD, MUL, AND, OR, XOR, SMIN, SMAX, UMIN, UMAX);
    }
}

void aggregate_operation(void) {
    const Type *type = style.palette[PALETTE_SIZE - 1 - below(4)];
    if (type->kind < ARRAY)
        return;
    Node *whole = pick(type);
    unsigned index = below(type->count);
    if (chance(50))
        offer(insert_member(whole, index));
    else
        offer(emit(EXTRACT, member_type(type, index), whole, NULL, NULL))->detail = index;
}

/* Idioms ------------------------------------------------------------------------------------- */

/* A minimum, a maximum, an absolute value, or something close to one. */
static Node *choice_by_order(Node *value) {
    const Type *type = value->type;
    Wide bits = chance(40) ? 0 : random_bits(lane_type(type));
    Node *limit = chance(50) ? literal(type, bits) : pick(type);
    Node *condition = comparison_of(value, limit);
    if (chance(30))
        limit = emit_binary(SUB, literal(type, 0), value);
    else if (chance(30))
        limit = literal(type, bits + below(3) - 1);
    bool is_first = chance(50);
    return emit(SELECT, type, condition, is_first ? value : limit, is_first ? limit : value);
}

/* A rotation, or two halves being joined. */
static Node *joined_fields(Node *value) {
    unsigned width = lane_type(value->type)->width;
    unsigned amount = chance(40) ? width / 2 : below(width);
    Node *upper = emit_immediate(SHL, value, amount);
    Node *lower = chance(50) ? value : pick(value->type);
    if (amount && chance(50))
        lower = emit_immediate(LSHR, lower, width - amount);
    else if (amount)
        lower = resize(resize(lower, shaped_like(value->type, integer_type(amount))), value->type);
    return emit_binary(ONE_OF(OR, OR, ADD), upper, lower);
}

/* A shift that is poison just when it is not selected. */
static Node *checked_shift(Node *value) {
    unsigned width = lane_type(value->type)->width;
    Node *amount = emit_immediate(AND, pick(value->type), 127);
    Node *fits = emit_compare(ULT, amount, literal(value->type, width));
    amount = bounded(amount, width);
    Node *shifted = emit_binary(ONE_OF(SHL, LSHR, ASHR), value, amount);
    return emit(SELECT, value->type, fits, shifted, literal(value->type, 0));
}

/* A sum that may wrap where it is not selected. */
static Node *checked_sum(Node *value) {
    Node *sum = emit_binary(ADD, value, pick_or_literal(value->type));
    Node *condition = comparison_of(value, random_literal(value->type));
    return emit(SELECT, value->type, condition, sum, value);
}

void idiom(void) {
    static Node *(*const idioms[])(Node *) = {choice_by_order, choice_by_order, joined_fields,
                                              checked_shift, checked_sum};
    Node *value = pick(type_of_kind(INTEGER));
    offer(idioms[below(COUNT_OF(idioms))](value));
}

/* A sum in inline assembly, whose result is tied to an operand or is written early. */
void assembly_statement(void) {
    static const char *const texts[] = {
        "\"add.s32 $0, $0, $2;\", \"=r,0,r\"",
        "sideeffect \"add.s32 $0, $0, $1;\", \"=r,r,0\"",
        "\"mov.b32 $0, $1; add.s32 $0, $0, $2;\", \"=&r,r,r\"",
        "\"not.b32 $0, $0; sub.s32 $0, $0, $2; not.b32 $0, $0;\", \"=&r,0,r\"",
    };
    Node *left = pick(integer_type(32));
    Node *sum = offer(emit_binary(ADD, left, pick_or_literal(left->type)));
    sum->promises = 0;
    sum->text = texts[below(COUNT_OF(texts))];
    sum->is_uniform = false;
}

void warp_operation(void) {
    const Type *word = integer_type(32);
    unsigned width = min_u32(module.thread_count, 32);
    if (!cursor.is_converged)
        return;
    if (chance(25)) {
        offer(emit(BALLOT, word, pick_condition(false), NULL, NULL));
        return;
    }
    Node *value = pick(word);
    Node *amount = chance(60) ? literal(word, below(width)) : bounded(pick(word), width);
    Node *result = offer(emit(SHUFFLE, word, value, amount, NULL));
    result->detail = below(SHUFFLE_BUTTERFLY + 1);
}
