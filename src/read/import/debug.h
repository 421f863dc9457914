/* What the parts of the importer that read debug metadata share. Metadata may have any shape, so
 * what makes no sense is left out, and is never an error. */
#ifndef READ_IMPORT_DEBUG_H
#define READ_IMPORT_DEBUG_H

#include "read/import/importer.h"
#include "read/metadata.h"

/* An entry that stands for a node, and may not be filled in yet. */
typedef struct Description {
    LlvmMetadata node;
    DebugEntry *entry;
} Description;

typedef struct DebugImporter {
    Importer *importer;
    LlvmContext *llvm;
    Arena *arena;
    DebugInformation *information;
    /* Each from a node, to an id. */
    IntegerMap files;
    IntegerMap scopes;
    IntegerMap calls;
    IntegerMap variables;
    IntegerMap description_numbers; /* one past the index */
    StringMap paths;                /* to a file's number */
    ARRAY(Description) descriptions;
    bool is_rust;
    IdArray subprograms; /* the nodes of the functions that have models */
} DebugImporter;

/* A slot that the importer adds, so that a debugger finds a variable in it. */
typedef struct Spill {
    Value slot;
    HomeId home;
} Spill;

/* The state for one body that has debug information, in the scratch arena. */
typedef struct DebugFrame {
    bool has_variables;
    Location location; /* of the latest instruction that has one */
    LlvmMetadata node; /* which that was read from */
    uint32_t block;    /* one more than the index of the block that the above are about */
    ARRAY(Spill) spills;
    IntegerMap spill_numbers; /* from a variable and its call, to one past the index */
} DebugFrame;

/* location.c */

/* Starts the program's debug information if nothing has yet. */
DebugImporter *debug_importer(Importer *importer);

/* Whether a DICompileUnit and the options both ask for variables and types. */
bool wants_variables(const Importer *importer, LlvmMetadata unit);

/* The number of the file that a node names, or zero. */
uint32_t source_file_of(DebugImporter *debug, LlvmMetadata node);

/* The scope for a DISubprogram or a block within one; zero for any other node. */
SourceScopeId source_scope_of(DebugImporter *debug, LlvmMetadata node);

/* The call that a DILocation is inlined at, or zero. */
LocationId inlined_at_of(DebugImporter *debug, LlvmMetadata location);

/* Builds a volatile template, which no pass removes, with at most one operand. */
void build_debug_template(Importer *importer, String text, Value operand);

/* descriptions.c */

/* Makes the root of all entries, unless an earlier DICompileUnit has. */
void describe_unit(DebugImporter *debug, LlvmMetadata unit);

/* The entry for a type, a namespace or a member's declaration; null for null. */
DebugEntry *describe(DebugImporter *debug, LlvmMetadata node);

/* The entry that the definition of a function or of a static variable goes into. */
DebugEntry *definition_container(DebugImporter *debug, LlvmMetadata node);

/* What every copy of a function or of a variable says. */
const DebugEntry *model_function(DebugImporter *debug, LlvmMetadata subprogram);
DebugEntry *model_variable(DebugImporter *debug, LlvmMetadata variable);

/* Describes what a DICompileUnit lists, but for its variables. */
void describe_unit_contents(DebugImporter *debug, LlvmMetadata unit);

/* Fills in the entries that `describe` has handed out. */
void finish_descriptions(DebugImporter *debug);

/* A type without its typedefs and qualifiers. */
LlvmMetadata underlying_type(DebugImporter *debug, LlvmMetadata type);

/* The tuple that a field holds, or one with no operands. */
LlvmNode list_in(DebugImporter *debug, LlvmMetadata node, LlvmField field);

/* Gives an entry a constant of a type, which says whether it is signed. */
void add_constant(DebugImporter *debug, DebugEntry *entry, DwarfAttribute name, uint64_t bits,
                  LlvmMetadata type);

/* debug_variables.c */

void import_debug_record(Importer *importer, uint32_t index);

/* debug_expression.c */

/* What a debug record says of its variable. */
typedef struct Whereabouts {
    enum { IS_UNKNOWN, IS_VALUE, IS_IN_MEMORY } kind;
    Operand value;
    Value address; /* generic */
    Route route;   /* from that address; its first offset is zero */
    /* In bytes. The size is zero unless it is about a part of the variable. */
    uint64_t offset;
    uint64_t size;
} Whereabouts;

/* Builds the arithmetic that the record's expression asks for, which never reads memory. */
Whereabouts evaluate_debug_record(Importer *importer, const LlvmInstruction *instruction);

/* The generic address that a #dbg_assign says it stores to, or zero. */
Value assigned_address(Importer *importer, const LlvmDebugRecord *record);

#endif
