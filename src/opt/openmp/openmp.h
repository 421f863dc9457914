/* OpenMP offload: what the optimizer knows of clang's calls to the runtime, and of that runtime
 * (runtime/openmp/device), which is linked in as IR. None of it runs without -fopenmp.
 *
 * clang writes a team's sequential code for one thread, which calls the runtime to start each
 * parallel region. The runtime keeps a thread's state in a Context. Once a kernel has taken in its
 * callees, that becomes a stack slot and then constants, and the kernel gets one of three forms:
 *   serial    It has no parallel region, and is launched with one thread in each team.
 *   guarded   All threads run the sequential code, and thread 0 alone has its side effects.
 *   workers   A thread in an extra warp runs it, and hands regions to the team. This is always
 *             right. */
#ifndef OPT_OPENMP_OPENMP_H
#define OPT_OPENMP_OPENMP_H

#include "opt/openmp/protocol.h"
#include "opt/passes.h"

typedef enum RuntimeCall {
    CALL_NONE,
    CALL_OTHER, /* some other entry point */
    /* clang's */
    CALL_TARGET_INIT,
    CALL_PARALLEL,
    CALL_REDUCE,
    CALL_TEAMS_REDUCE,
    CALL_COPYPRIVATE,
    CALL_DISTRIBUTE_INIT,
    CALL_FOR_INIT,
    CALL_BLOCK_SIZE,
    CALL_ALLOC_SHARED,
    CALL_FREE_SHARED,
    /* The runtime's own, which its runtime.h describes */
    CALL_ALLOCATE,
    CALL_CONTEXT,
    CALL_PUBLISH,
    CALL_HAS_WORKERS,
    CALL_ENTER,
    CALL_LEAVE,
    CALL_RUN_REGION,
    CALL_CONSTRUCTORS,
    CALL_COUNT,
} RuntimeCall;

/* Places among a call's operands, of which the callee is the first. */
enum { PARALLEL_IF = 3, PARALLEL_THREADS, PARALLEL_BODY = 6, PARALLEL_WRAPPER };
enum { INIT_SCHEDULE = 3, INIT_LOWER = 5, INIT_UPPER, INIT_STRIDE, INIT_CHUNK = 9 };

/* What a call of a function may lead to. */
enum {
    REACHES_CONTEXT = 1,
    REACHES_PARALLEL = 2,
    REACHES_RECURSION = 4,
    REACHES_UNSIGNED_LOOP = 8
};

/* What is known of a symbol. */
typedef struct Facts {
    uint8_t call;
    uint8_t reaches;
    bool is_reported; /* as having no definition */
    /* The functions that it names. Zero stands for any whose address is taken. */
    IdArray references;
    /* For the body of a parallel region: */
    SymbolId thunk; /* calls it with the arguments in an array */
    bool spans_grid;
    bool reduces_over_teams;
    /* For a kernel: */
    Variable *environment;
    uint8_t form;
    uint32_t shared_size; /* the bytes of shared memory that it has been given */
} Facts;

struct OpenMp {
    ARRAY(Facts) facts;           /* by SymbolId */
    SymbolId symbols[CALL_COUNT]; /* zero for one that the program does not use */
    IdArray indirect_entries;
};

enum { SHARED_BUDGET = 32 << 10 };

/* calls.c */
OpenMp *find_openmp_calls(Program *program);
Facts *facts_of(const Work *work, SymbolId symbol);
RuntimeCall runtime_call(const Work *work, const Instruction *instruction);
/* The first live call of a kind after a value, or zero. */
Value next_call(const Work *work, RuntimeCall kind, Value after);
/* The body of the parallel region that one of clang's calls starts. */
SymbolId region_of(const Work *work, Value call);
/* Marks, by SymbolId, the functions that one may lead to. */
bool *find_reachable(const Work *work, SymbolId start);
/* Gives every function the `reaches` of those that it names. */
void spread_reaches(const Work *work);
/* Calls a function with one argument or two. */
Value call_symbol(Builder *builder, SymbolId function, Value first, Value second);
/* Copies a call with two of its operands replaced; the places may be the same. */
void copy_call_with(Copier *copier, Value call, const uint32_t places[2], const Value values[2]);
/* Whether each value lies within a parallel region. */
bool *find_regions(const Work *work);
/* The generic address of a new variable in the team's shared memory. */
Value add_team_variable(Work *work, uint32_t size, Variable **variable);

static inline Value call_operand(const Body *body, Value call, uint32_t place) {
    return operands_of(body, instruction_at(body, call)).items[place];
}

/* What an address is an offset from. */
static inline Value base_of(const Body *body, Value address) {
    while (instruction_at(body, address)->opcode == OP_OFFSET)
        address = instruction_at(body, address)->operands[0];
    return address;
}

/* Before the call graph is made: reshapes clang's loops, and then its other calls. */
Pass fuse_distribute_loops, flatten_cyclic_loops;
void prepare_openmp(Work *work);

/* After it is made. */
void note_openmp_recursion(const Work *work);

/* On each function of the output, in this order. */
Pass choose_kernel_form, place_shared_variables, guard_sequential_code;

/* undefined.c: at the end, reports what the code uses and nothing defines. */
void report_undefined_symbols(const Work *work);

/* indirect.c: the first runs before inlining, and the second once no more calls become direct. */
void widen_indirect_entries(const Work *work);
Pass translate_indirect_calls;

/* variables.c: gives each variable the kind of memory that its function may need. */
Pass mark_shared_variables;

/* guard.c: whether the kernel may take the guarded form. `shares_context` says that functions which
 * it does not inline use the Context. */
bool can_guard(const Work *work, bool shares_context);

#endif
