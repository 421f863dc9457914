/* What the parts of the back end that print debug information share. */
#ifndef PTX_DEBUG_H
#define PTX_DEBUG_H

#include "ptx/print.h"

/* A scope of the source as it lies in the function that is being printed. */
typedef struct Extent {
    SourceScopeId scope;
    LocationId inlined_at;
    uint32_t parent; /* an index; the function's own extent is the first */
    uint32_t depth;
    IdArray labels; /* where each of its stretches of code begins and ends */
} Extent;

/* A variable's place in the frame. */
typedef struct Residence {
    const Home *home;
    uint32_t offset;
    bool is_ambiguous; /* markers disagree */
} Residence;

/* The scopes and variables of the function that is being printed, in the scratch arena. */
typedef struct FunctionScopes {
    ARRAY(Extent) extents; /* none if the function is not described */
    ARRAY(Residence) residences;
    IntegerMap extent_numbers;    /* from a scope and its call, to one past the index */
    IntegerMap residence_numbers; /* likewise from a variable and its call */
    uint32_t current;             /* the extent of the last instruction */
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
    IdArray ranges;         /* .debug_ranges, as labels; zeros end a list */
    DebugEntry **abstracts; /* by scope: the entry that a function's inlined copies refer to */
    FunctionScopes function;
} DebugPrinter;

/* The name of a debug label, as a format for `put` that takes its number. */
#define DEBUG_LABEL "$L__tmp#u#$"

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

/* The tree of entries, as the sections .debug_abbrev and .debug_info, and .debug_ranges. */
void print_dwarf(Printer *printer);

/* As data in a section, with a final zero. */
void print_debug_string(Printer *printer, String string);

#endif
