/* The generator writes a function from top to bottom, and takes operands from the values that
 * dominate the spot. Values that go unused are mixed into a sum, which the kernel stores.
 *
 * Each module has a style of its own: a few types, and a few kinds of statement. That makes the
 * kinds meet each other far more often than an even mixture would.
 *
 * No expression draws random numbers in two operands, since C leaves their order open. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include "module.h"

enum {
    SLICE = 64,       /* the bytes of each variable, and of DATA, that are one thread's own */
    USUAL_ROOM = 32,  /* what a pointer parameter may count on */
    PALETTE_SIZE = 8, /* types */
};

/* The values that dominate a spot, latest first. */
typedef struct Scope {
    Node *node;
    const struct Scope *outer;
    unsigned depth;
} Scope;

/* A block that edges can lead to. Its first parameter is the sum. */
typedef struct Label {
    Block *block;
    const Scope *scope; /* what all edges so far have in common */
    bool is_converged;  /* all threads arrive together, so they must leave for it together */
    bool takes_counter; /* as its second parameter */
    struct Label *outer;
} Label;

typedef void Statement(void);

typedef struct Style {
    const Type *palette[PALETTE_SIZE]; /* has an integer and a float */
    ARRAY(Statement *) statements;     /* each as often as it is likely */
    unsigned plain_count;              /* those that hold no others come first */
    unsigned promise_percent;
    unsigned dynamic_percent; /* of addresses */
    unsigned integer_address_percent;
    unsigned literal_percent; /* of operands */
    unsigned volatile_percent;
    unsigned secret_bytes;   /* taken so far */
    unsigned regions_sliced; /* as a set */
} Style;

/* Where the generator is. */
typedef struct Cursor {
    Function *function;
    Block *block;
    const Scope *scope;
    Node *sum;
    Node *counter; /* of the innermost loop that has an integer for one */
    Node *outer_counter;
    Node *thread_index;
    Node *data;   /* the kernel's first pointer into DATA */
    Node *totals; /* and where its threads may all add to */
    Label *exits; /* where a statement may leave for, innermost first */
    bool is_converged;
    unsigned depth;
    unsigned weight; /* how often a thread may pass here in one call */
    int statements_left;
    ARRAY(Node *) fresh; /* offered since the sum was last brought up to date */
    ARRAY(Node *) slots;
} Cursor;

extern Style style;
extern Cursor cursor;

/* choices.c ---------------------------------------------------------------------------------- */

void seed_choices(uint64_t seed);
unsigned below(unsigned limit);
bool chance(unsigned percent);
#define ONE_OF(...)                                                                                \
    ((const unsigned[]){__VA_ARGS__}[below(COUNT_OF(((const unsigned[]){__VA_ARGS__})))])

/* Often at an edge. */
Wide random_bits(const Type *scalar);
void fill_randomly(uint8_t *bytes, unsigned size);

void choose_palette(void);
const Type *any_type(void);
const Type *type_of_kind(Kind kind); /* a scalar or a vector of INTEGER or FLOAT */
const Type *any_scalar(Kind kind);
const Type *storable_type(unsigned room);

/* A scalar, or a vector with the lanes of `shape`. */
const Type *shaped_like(const Type *shape, const Type *scalar);

/* values.c ----------------------------------------------------------------------------------- */

Node *new_node(Operation operation, const Type *type);
Node *literal(const Type *type, Wide bits); /* in every lane */
Node *random_literal(const Type *type);

/* Appends an instruction with random promises. Operands end at the first that is null. */
Node *emit(Operation operation, const Type *type, Node *first, Node *second, Node *third);
Node *emit_binary(Operation operation, Node *left, Node *right);
Node *emit_immediate(Operation operation, Node *left, Wide right);
Node *emit_compare(unsigned predicate, Node *left, Node *right);
Node *resize(Node *value, const Type *type);

/* Makes a value available to what follows. */
Node *offer(Node *node);

/* Turns to the entry block, which dominates everything; returns the block to come back to. */
Block *visit_entry(void);

Node *pick(const Type *type);
Node *pick_or_literal(const Type *type);
Node *pick_condition(bool must_be_uniform);

/* A number that the compiler cannot see. */
Node *secret(const Type *type, Wide bits);

/* Guards, which are left out where they turn out to be idle. */
Node *guard(Node *guarded, Node *original);
Node *bounded(Node *value, unsigned limit);
Node *without_nans(Node *value);

void add_to_sum(Node *value);
void update_sum(unsigned percent); /* with that share of the fresh values that are unused */

static inline bool is_uniform(const Node *node) {
    return node->is_uniform || module.thread_count == 1;
}

/* expressions.c ------------------------------------------------------------------------------ */

Node *assemble(const Type *type); /* a vector or an aggregate, from its members */
Node *new_condition(void);
Statement integer_operation, rare_integer_operation, float_operation, conversion, selection,
    vector_operation, aggregate_operation, idiom, assembly_statement, warp_operation;

/* addresses.c -------------------------------------------------------------------------------- */

/* A pointer that has at least the room, alignment and writability of `like`, and its type if it
 * has one. */
Node *pick_pointer(const Node *like);
Node *pointer_with(unsigned room, bool is_writable);
void expect_like(Node *pointer, const Node *like);

/* Somewhere from `base` on, with `room` left, and mostly a multiple of `unit` further. */
Node *step_into(Node *base, unsigned room, unsigned unit);
Node *index_pointer(Node *base, const Type *element, Node *index, unsigned greatest);
Node *advance(Node *base, unsigned bytes);
Node *cast_pointer(Node *pointer, Space space);

/* An integer from zero to `*greatest`, which it lowers to what the result can reach. */
Node *small_index(unsigned *greatest);
Node *widen_index(Node *index);

/* A thread's part of a variable or, for DATA, of what `cursor.data` points at. */
Node *slice_of(Region region, Node *thread);
Node *new_slot(unsigned size, unsigned alignment, bool is_writable);
Statement pointer_operation, slot_statement;

/* accesses.c --------------------------------------------------------------------------------- */

Node *emit_load(const Type *type, Node *address);
void emit_store(Node *value, Node *address);
void emit_block_operation(Operation operation, Node *target, Node *source, Node *size);
Statement load_statement, store_statement, update_statement, neighbours_statement, block_statement,
    atomic_statement, exchange_statement;

/* control.c ---------------------------------------------------------------------------------- */

Block *new_block(void);
Node *add_parameter(Block *block, const Type *type);

/* With a parameter like `counter`, if there is one, and then `carried` more. */
Label *new_label(const Node *counter, unsigned carried);
void jump(Label *label, Node *counter);
void branch(Node *condition, Label *if_true, Label *if_false, Node *counter);
void enter(Label *label);
void generate_statements(unsigned count);
Statement if_statement, switch_statement, leave_statement, unreachable_statement, null_statement,
    tangle_statement;

/* loops.c and functions.c -------------------------------------------------------------------- */

/* How many iterations a loop here may have. */
unsigned trip_limit(void);
void emit_return(void);
Statement loop_statement, call_statement;

#endif
