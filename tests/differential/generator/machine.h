/* The interpreter's parts: arithmetic, and memory that notices what is undefined. They follow
 * LLVM's language reference, and share nothing with the compiler or the simulator. */
#ifndef MACHINE_H
#define MACHINE_H

#include "module.h"

typedef struct Lane {
    Wide bits;
    unsigned broken; /* the promises that these operands would break */
    bool is_undefined;
} Lane;

/* One lane of an operation from ADD to UITOFP, on operands of type `from`. */
Lane compute(Operation operation, unsigned detail, const Type *from, const Type *to,
             const Wide operands[3]);
bool compare(Predicate predicate, unsigned width, Wide left, Wide right);
bool is_nan(const Type *type, Wide bits);

/* The cell's value matters, so whatever made it poison gives up its promises. */
static inline void observe(const Cell *cell) {
    if (cell->poisoner)
        cell->poisoner->promises &= ~cell->poisoner->broken;
}

/* Notes that a node's result breaks some promises, which it may not have made. */
static inline void poison(Cell *cell, Node *node, unsigned broken) {
    if (!(node->promises & broken))
        return;
    node->broken |= broken;
    observe(cell);
    cell->poisoner = node;
}

/* Memory lasts for one run. */
void start_memory(Arena *arena);
void finish_memory(Outcome *outcome);

/* Accesses come from one thread at a time. A barrier orders all earlier ones before all later. */
void switch_to_thread(unsigned thread);
void pass_barrier(void);

/* What a call must release when it returns. */
typedef struct View *Holdings;

/* Runs an operation from ALLOCA on. False if that is undefined. */
bool run_memory_operation(Node *node, const Cell *const *operands, Cell *result, Holdings *held);

/* Turns a pointer argument into what a byval or noalias parameter receives. False if undefined. */
bool receive_pointer(Node *parameter, Cell *pointer, Holdings *held);

/* The copy that each thread has of a kernel's byval parameter. */
Cell copy_of_value(const Node *parameter, const Node *literal, Holdings *held);

void release(Holdings held);

#endif
