/* What the parts of the back end that print debug information share. */
#ifndef PTX_DEBUG_H
#define PTX_DEBUG_H

#include "ptx/print.h"

/* A scope of the source, or one inlined copy of it, in the function that is being printed. */
typedef struct Instance {
    SourceScopeId scope;
    LocationId inlined_at;
    uint32_t parent; /* an index; the function's own instance is the first */
    uint32_t depth;
    uint32_t stretch; /* the index of its latest */
} Instance;

/* Code of an instance that lies between two labels. Each stretch gets an entry of its own, since
 * ptxas puts wrong addresses into .debug_ranges. */
typedef struct Stretch {
    uint32_t instance;
    uint32_t parent; /* the index of the stretch around it */
    uint32_t begin;
    uint32_t end;
} Stretch;

/* A variable's place in the frame. */
typedef struct Residence {
    Route route; /* from the frame's start */
    bool is_copy;
    bool is_ambiguous; /* markers disagree */
} Residence;

/* The scopes and variables of the function that is being printed, in the scratch arena. */
typedef struct FunctionScopes {
    ARRAY(Instance) instances; /* none if the function is not described */
    ARRAY(Stretch) stretches;
    ARRAY(Residence) residences;
    IntegerMap instance_numbers;  /* from a scope and its call, to one past the index */
    IntegerMap residence_numbers; /* likewise from a variable and its call */
    uint32_t current;             /* the instance of the last instruction */
} FunctionScopes;

typedef struct DebugPrinter {
    const DebugInformation *information;
    LocationId last; /* of the function's last .loc */
    bool names_inlined_calls;
    /* For that: the functions that .loc directives name, and by scope, one past the index. */
    IdArray named_functions;
    uint32_t *name_numbers;
    /* For DWARF: */
    uint32_t label_count;
    DebugEntry **abstracts; /* by scope: the entry that a function's inlined copies refer to */
    FunctionScopes function;
} DebugPrinter;

/* debug_scopes.c */

void start_scopes(Printer *printer, const Location *start);

/* Says which scope the next instruction is in, with a label if that is a change. */
void enter_scope_of(Printer *printer, const Location *location);

void record_marker(Printer *printer, const Location *location, const Instruction *marker);

/* Adds the function's entry to the tree. */
void finish_scopes(Printer *printer);

/* Adds those of the variables outside functions. */
void describe_global_variables(Printer *printer);

/* dwarf.c */

/* The tree of entries, as the sections .debug_abbrev and .debug_info. */
void print_dwarf(Printer *printer);

/* As data in a section, with a final zero. */
void print_debug_string(Printer *printer, String string);

#endif
