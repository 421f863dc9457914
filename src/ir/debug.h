/* What is known of the source that a program was made from.
 *
 * No pass but the inliner knows of it. An instruction's place names a Location, and a variable is
 * tied to its stack slot by a marker: a volatile, empty template that takes the slot's address, and
 * whose Location names the variable's Home. To the passes the slot has escaped, so it stays.
 *
 * The importer describes types, functions and variables as DWARF's entries. The back end adds what
 * depends on the code that it prints: the extents of scopes, and the addresses of variables. */
#ifndef IR_DEBUG_H
#define IR_DEBUG_H

#include "ir/dwarf.h"
#include "ir/function.h"
#include "support/diagnostics.h"

/* Entries ------------------------------------------------------------------------------------ */

typedef struct DebugEntry DebugEntry;

/* A list of these only grows at its front, so entries can share a tail. */
typedef struct DebugAttribute {
    const struct DebugAttribute *next;
    uint16_t name; /* DwarfAttribute */
    uint8_t form;  /* DwarfForm */
    union {
        uint64_t number;
        const DebugEntry *entry;
        String bytes; /* of a string or a block */
    };
    /* If not empty, a name in the PTX, whose address takes the place of a number, or is pushed by a
     * DW_OP_addr at the start of a block. */
    String symbol;
} DebugAttribute;

struct DebugEntry {
    uint32_t tag;
    uint32_t offset; /* these two are the back end's */
    uint32_t abbreviation;
    const DebugAttribute *attributes;
    DebugEntry *parent;
    DebugEntry *first_child;
    DebugEntry *last_child;
    DebugEntry *next_sibling;
};

/* The new entry is the last child of `parent`, unless that is null. */
DebugEntry *add_entry(Arena *arena, DebugEntry *parent, uint32_t tag);
void adopt_entry(DebugEntry *parent, DebugEntry *child);

void add_attribute(Arena *arena, DebugEntry *entry, DebugAttribute attribute);
void add_unsigned(Arena *arena, DebugEntry *entry, DwarfAttribute name, uint64_t number);
void add_signed(Arena *arena, DebugEntry *entry, DwarfAttribute name, int64_t number);

/* These add nothing for false, an empty string or null. */
void add_flag(Arena *arena, DebugEntry *entry, DwarfAttribute name, bool is_set);
void add_string(Arena *arena, DebugEntry *entry, DwarfAttribute name, String string);
void add_reference(Arena *arena, DebugEntry *entry, DwarfAttribute name, const DebugEntry *target);

/* A few bytes that are being put together: an expression, or a number. */
typedef struct DwarfBytes {
    uint8_t items[40];
    uint32_t count;
} DwarfBytes;

static inline void append_byte(DwarfBytes *bytes, unsigned byte) {
    bytes->items[bytes->count++] = (uint8_t)byte;
}

/* In LEB128. */
void append_unsigned(DwarfBytes *bytes, uint64_t number);
void append_signed(DwarfBytes *bytes, int64_t number);

/* An expression, which starts with the address of `symbol` unless that is empty. */
void add_expression(Arena *arena, DebugEntry *entry, DwarfAttribute name, String symbol,
                    const DwarfBytes *operations);

/* The source --------------------------------------------------------------------------------- */

typedef uint32_t SourceScopeId; /* zero is none, and likewise below */
typedef uint32_t SourceVariableId;
typedef uint32_t LocationId;
typedef uint32_t HomeId;

/* How deeply blocks, inlined calls and the entries of types nest. Deeper ones are flattened. */
enum { DEBUG_DEPTH_LIMIT = 200 };

/* A function, or a block within one. */
typedef struct SourceScope {
    SourceScopeId parent;   /* zero for a function */
    SourceScopeId function; /* itself, for a function */
    uint32_t depth;
    IdArray variables;
    /* For a function: */
    String linkage_name;
    const DebugEntry *model; /* in no tree: what each copy says. Null if only lines are wanted */
    DebugEntry *container;   /* the namespace or unit that its copies go into */
} SourceScope;

typedef struct SourceVariable {
    const DebugEntry *model; /* in no tree: all but where it is */
    DebugEntry *container;   /* for one that is in no scope */
    uint32_t argument;       /* from one for a parameter, else zero */
    uint32_t symbol;         /* the SymbolId of a static one */
} SourceVariable;

enum { LONGEST_ROUTE = 3 };

/* The way from an address to a variable: add an offset, and for each pointer follow it and add the
 * next. */
typedef struct Route {
    uint32_t pointer_count;
    uint32_t offsets[LONGEST_ROUTE + 1];
} Route;

/* Where a local variable is, from a marker's slot. */
typedef struct Home {
    SourceVariableId variable;
    Route route;
    bool is_copy;  /* the program does not read it: it is there for the debugger alone */
    bool is_stale; /* some value of the variable's could not be stored there */
} Home;

typedef struct Location {
    Position position; /* in the input */
    uint32_t file;     /* from one, as in .file */
    uint32_t line;     /* zero for code that belongs to none */
    uint32_t column;
    SourceScopeId scope;
    LocationId inlined_at; /* the call; each inlining has one of its own */
    uint32_t depth;        /* how many calls that chain has */
    HomeId home;           /* for a marker */
} Location;

/* All empty if no debug information is wanted, or there is none. Else each array of things that
 * have ids starts with a placeholder. */
typedef struct DebugInformation {
    ARRAY(String) files;
    ARRAY(Location) locations;
    ARRAY(SourceScope) scopes;
    ARRAY(SourceVariable) variables;
    ARRAY(Home) homes;
    DebugEntry *unit; /* the root; null if there are only lines */
} DebugInformation;

static inline const Location *location_at(const DebugInformation *debug, LocationId location) {
    return &debug->locations.items[location];
}

static inline SourceScope *source_scope_at(const DebugInformation *debug, SourceScopeId scope) {
    return &debug->scopes.items[scope];
}

static inline LocationId location_of_place(Place place) {
    return place & PLACE_IS_LOCATION ? place & ~PLACE_IS_LOCATION : 0;
}

/* Fills in its depth. */
LocationId add_location(Arena *arena, DebugInformation *debug, Location location);

/* A copy of a body, in `scratch`, whose places say that it was inlined at a call. */
const Body *body_inlined_at(Arena *arena, Arena *scratch, DebugInformation *debug, const Body *body,
                            LocationId call);

#endif
