/* Loops, with the counters that unrolling, rotation and strength reduction look for. */
#include "generator.h"
#include "machine.h"

enum { WEIGHT_LIMIT = 400, TRIP_LIMIT = 40 };

typedef enum Test { TEST_AT_TOP, TEST_NEXT_AT_BOTTOM, TEST_CURRENT_AT_BOTTOM } Test;

/* The loop goes on while `counter predicate bound`. */
typedef struct Counting {
    Test test;
    unsigned trips;
    Node *start;
    Node *step;
    Node *bound;
    Operation advance;
    const Type *element; /* what a pointer steps over */
    Predicate predicate;
} Counting;

unsigned trip_limit(void) {
    unsigned limit = WEIGHT_LIMIT / (cursor.weight * max_u32(module.thread_count / 2, 1));
    return min_u32(max_u32(limit, 2), TRIP_LIMIT);
}

static Node *maybe_secret(const Type *type, Wide bits, unsigned percent) {
    return chance(percent) ? secret(type, bits) : literal(type, bits);
}

/* Whether a loop of these numbers takes about its trips. */
static bool ends_in_time(const Counting *counting, unsigned width, Wide value, Wide step,
                         Wide bound) {
    Wide mask = mask_of(width);
    unsigned trips = counting->test != TEST_AT_TOP;
    if (counting->test == TEST_NEXT_AT_BOTTOM)
        value += step;
    for (; trips <= counting->trips + 1; trips++, value += step)
        if (!compare(counting->predicate, width, value & mask, bound & mask))
            return trips + 1 >= counting->trips;
    return false;
}

/* The numbers are known here, so the counter may start or end at an edge, or wrap. */
static void count_by_steps(Counting *counting, const Type *type) {
    Wide step = chance(55) ? 1 : chance(50) ? -(Wide)ONE_OF(1, 1, 2, 3) : ONE_OF(2, 3, 4, 7, 32);
    Wide distance = step * (counting->trips - (counting->test == TEST_CURRENT_AT_BOTTOM));
    Wide start = (SignedWide)step < 0 ? -distance - below(2) : ONE_OF(0, 0, 0, 1);
    if (chance(25)) {
        start = random_bits(type);
        start -= chance(50) ? distance : 0;
    }
    Wide bound = 0;
    for (unsigned attempt = 0; attempt <= 12; attempt++) {
        counting->predicate = attempt < 12 ? NE + below(SLE) : NE;
        bound = start + distance + (attempt < 12 ? below(3) : 1) - 1;
        if (ends_in_time(counting, type->width, start, step, bound))
            break;
    }
    unsigned percent = ONE_OF(0, 60, 100);
    counting->start = maybe_secret(type, start, percent / 2);
    counting->step = maybe_secret(type, step, percent / 3);
    counting->bound = chance(15) ? emit_immediate(ADD, counting->start, bound - start)
                                 : maybe_secret(type, bound, percent);
}

/* Each thread has a count of its own. */
static void count_to_value(Counting *counting, const Type *type) {
    bool strides = chance(30);
    counting->start = strides ? resize(cursor.thread_index, type) : literal(type, 0);
    counting->step = strides ? maybe_secret(type, 1 + below(4), 60) : literal(type, 1);
    Node *bound = cursor.counter && chance(40) ? resize(cursor.counter, type) : pick(type);
    counting->bound = bounded(bound, counting->trips + 1);
    counting->predicate = ONE_OF(SLT, SLT, ULT, SLE, ULE);
}

static void count_by_shifts(Counting *counting, const Type *type) {
    unsigned top = 1U << min_u32(counting->trips, 6);
    bool rises = chance(40);
    counting->advance = rises ? SHL : ONE_OF(LSHR, ASHR);
    counting->step = literal(type, 1);
    counting->start = literal(type, rises ? 1 : top);
    if (!rises && chance(50))
        counting->start = bounded(pick(type), top);
    counting->bound = maybe_secret(type, rises ? top : 0, 20);
    counting->predicate = rises ? ULT : ONE_OF(NE, SGT, UGT);
}

static void count_by_pointer(Counting *counting) {
    const Type *word = integer_type(64);
    counting->element = integer_type(ONE_OF(8, 16, 32, 32, 64));
    counting->start = pointer_with(2 * counting->element->size, chance(50));
    counting->trips = min_u32(counting->trips, counting->start->room / counting->element->size);
    counting->step = literal(word, 1);
    Node *count =
        maybe_secret(word, counting->trips - (counting->test == TEST_CURRENT_AT_BOTTOM), 50);
    counting->bound = index_pointer(counting->start, counting->element, count, 0);
    counting->predicate = ONE_OF(NE, ULT);
}

static Counting choose_counting(void) {
    Counting counting = {.test = ONE_OF(TEST_AT_TOP, TEST_AT_TOP, TEST_NEXT_AT_BOTTOM,
                                        TEST_NEXT_AT_BOTTOM, TEST_CURRENT_AT_BOTTOM),
                         .advance = ADD};
    counting.trips = 1 + below(chance(80) ? min_u32(trip_limit(), 10) : trip_limit());
    const Type *type = chance(80) ? integer_type(ONE_OF(32, 32, 32, 64)) : any_scalar(INTEGER);
    if (type->width < 8)
        type = integer_type(8);
    if (chance(60))
        count_by_steps(&counting, type);
    else if (chance(40))
        count_to_value(&counting, type);
    else if (chance(35))
        count_by_shifts(&counting, type);
    else
        count_by_pointer(&counting);
    return counting;
}

static void test_counter(const Counting *counting, Node *tested, Label *onward, Label *exit,
                         Node *next) {
    static const Predicate negations[] = {NE, EQ, ULE, ULT, UGE, UGT, SLE, SLT, SGE, SGT};
    static const Predicate mirrors[] = {EQ, NE, ULT, ULE, UGT, UGE, SLT, SLE, SGT, SGE};
    bool is_negated = chance(30);
    Predicate predicate = is_negated ? negations[counting->predicate] : counting->predicate;
    Node *condition = chance(20) ? emit_compare(mirrors[predicate], counting->bound, tested)
                                 : emit_compare(predicate, tested, counting->bound);
    condition->fallback = literal(condition->type, is_negated);
    branch(condition, is_negated ? exit : onward, is_negated ? onward : exit, next);
}

static void generate_body(const Counting *counting, Node *counter, Label *exit) {
    Label *latch = new_label(NULL, 0);
    Label *outer_exits = cursor.exits;
    Node *counters[] = {cursor.counter, cursor.outer_counter};
    exit->outer = outer_exits;
    latch->outer = exit;
    cursor.exits = latch;
    cursor.weight *= counting->trips;
    if (!counting->element) {
        cursor.outer_counter = cursor.counter;
        cursor.counter = counter;
    }
    if (counting->element || chance(50)) {
        const Type *type = counting->element ? counting->element : integer_type(32);
        Node *base = counting->element ? counter : pointer_with(USUAL_ROOM, false);
        offer(emit_load(type, step_into(base, type->size, type->size)));
    }
    if (chance(20))
        update_statement();
    generate_statements(ONE_OF(0, 1, 1, 2, 2, 3, 4, 6));
    jump(latch, NULL);
    cursor.weight /= counting->trips;
    cursor.exits = outer_exits;
    cursor.counter = counters[0];
    cursor.outer_counter = counters[1];
    enter(latch);
}

void loop_statement(void) {
    Counting counting = choose_counting();
    if (chance(40))
        step_into(pointer_with(8, true), 8, 4);
    bool was_converged = cursor.is_converged;
    cursor.is_converged &= is_uniform(counting.start) && is_uniform(counting.step) &&
                           is_uniform(counting.bound) && chance(70);
    Label *exit = new_label(NULL, below(3));
    Label *header = new_label(counting.start, below(4));
    Node *counter = header->block->parameters[1];
    counter->is_uniform = cursor.is_converged;
    if (counting.element) {
        counter->room = counting.element->size;
        counter->is_writable = counting.start->is_writable;
    }
    jump(header, counting.start);
    enter(header);
    if (counting.test == TEST_AT_TOP) {
        Label *body = new_label(NULL, 0);
        generate_statements(chance(15));
        test_counter(&counting, counter, body, exit, NULL);
        enter(body);
    }
    generate_body(&counting, counter, exit);
    Node *next = counting.element ? index_pointer(counter, counting.element, counting.step, 0)
                                  : emit_binary(counting.advance, counter, counting.step);
    if (counting.test == TEST_AT_TOP)
        jump(header, next);
    else
        test_counter(&counting, counting.test == TEST_NEXT_AT_BOTTOM ? next : counter, header, exit,
                     next);
    if (chance(35))
        cursor.block->unroll = ONE_OF(UNROLL_DISABLE, 2, 3, 4, 8, UNROLL_FULL, UNROLL_ENABLE);
    enter(exit);
    cursor.is_converged = was_converged;
}
