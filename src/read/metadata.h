/* Metadata. A node is read from the input when it is first asked for, so what nobody asks for costs
 * next to nothing. Only its syntax is verified: nodes may form cycles and have any shape, so every
 * accessor takes any id, null too, and answers zero or empty where the shape is not as asked. A
 * node that cannot be read fails the compilation. */
#ifndef READ_METADATA_H
#define READ_METADATA_H

#include "read/module.h"

typedef enum LlvmNodeKind {
    LLVM_NODE_NULL,
    LLVM_NODE_TUPLE,      /* `count` `operands` */
    LLVM_NODE_STRING,     /* `count` `characters` */
    LLVM_NODE_VALUE,      /* `value`, a constant */
    LLVM_NODE_EXPRESSION, /* DIExpression: `count` `numbers`, DW_OP_* codes and their arguments */
    /* The rest have `count` `fields`. */
    LLVM_NODE_LOCATION,
    LLVM_NODE_FILE,
    LLVM_NODE_COMPILE_UNIT,
    LLVM_NODE_SUBPROGRAM,
    LLVM_NODE_LEXICAL_BLOCK,
    LLVM_NODE_LEXICAL_BLOCK_FILE,
    LLVM_NODE_NAMESPACE,
    LLVM_NODE_BASIC_TYPE,
    LLVM_NODE_DERIVED_TYPE,
    LLVM_NODE_COMPOSITE_TYPE,
    LLVM_NODE_SUBROUTINE_TYPE,
    LLVM_NODE_SUBRANGE,
    LLVM_NODE_ENUMERATOR,
    LLVM_NODE_TEMPLATE_TYPE_PARAMETER,
    LLVM_NODE_TEMPLATE_VALUE_PARAMETER,
    LLVM_NODE_GLOBAL_VARIABLE,
    LLVM_NODE_GLOBAL_VARIABLE_EXPRESSION,
    LLVM_NODE_LOCAL_VARIABLE,
    LLVM_NODE_IMPORTED_ENTITY,
    LLVM_NODE_OTHER,  /* any other specialized node; it has no fields */
    LLVM_NODE_UNREAD, /* never handed out: `where` in the module whose index is `count` */
} LlvmNodeKind;

/* The fields of DI* nodes, named as in LLVM's text. DW_* names and flags are given as numbers,
 * zero for a name that is unknown. */
typedef enum LlvmField {
    LLVM_FIELD_ARG,
    LLVM_FIELD_BASE_TYPE,
    LLVM_FIELD_COLUMN,
    LLVM_FIELD_COUNT,
    LLVM_FIELD_DECLARATION,
    LLVM_FIELD_DIRECTORY,
    LLVM_FIELD_DISCRIMINATOR,
    LLVM_FIELD_DWARF_ADDRESS_SPACE,
    LLVM_FIELD_ELEMENTS,
    LLVM_FIELD_EMISSION_KIND, /* 0 NoDebug, 1 FullDebug, 2 LineTablesOnly, 3 DebugDirectivesOnly */
    LLVM_FIELD_ENCODING,
    LLVM_FIELD_ENTITY,
    LLVM_FIELD_ENUMS,
    LLVM_FIELD_EXPR,
    LLVM_FIELD_EXTRA_DATA,
    LLVM_FIELD_FILE,
    LLVM_FIELD_FILENAME,
    LLVM_FIELD_FLAGS,
    LLVM_FIELD_GLOBALS,
    LLVM_FIELD_IMPORTS,
    LLVM_FIELD_INLINED_AT,
    LLVM_FIELD_IS_LOCAL, /* also taken from a subprogram's spFlags */
    LLVM_FIELD_IS_UNSIGNED,
    LLVM_FIELD_LANGUAGE,
    LLVM_FIELD_LINE,
    LLVM_FIELD_LINKAGE_NAME,
    LLVM_FIELD_LOWER_BOUND,
    LLVM_FIELD_NAME,
    LLVM_FIELD_OFFSET,
    LLVM_FIELD_PRODUCER,
    LLVM_FIELD_RETAINED_NODES,
    LLVM_FIELD_RETAINED_TYPES,
    LLVM_FIELD_SCOPE,
    LLVM_FIELD_SIZE,
    LLVM_FIELD_TAG,
    LLVM_FIELD_TEMPLATE_PARAMS,
    LLVM_FIELD_TYPE,
    LLVM_FIELD_TYPES,
    LLVM_FIELD_UNIT,
    LLVM_FIELD_UPPER_BOUND,
    LLVM_FIELD_VALUE,
    LLVM_FIELD_VAR,
} LlvmField;

typedef struct LlvmNodeField {
    uint8_t field;  /* LlvmField */
    bool is_node;   /* `value` is an LlvmMetadata, as strings are too; else a number */
    uint64_t value; /* a negative number is in two's complement */
} LlvmNodeField;

typedef struct LlvmNode {
    uint32_t kind; /* LlvmNodeKind */
    uint32_t count;
    union {
        const LlvmMetadata *operands;
        const char *characters;
        LlvmValue value;
        const uint64_t *numbers;
        const LlvmNodeField *fields;
        uint64_t where;
    };
} LlvmNode;

LlvmNode llvm_node(LlvmContext *context, LlvmMetadata id);

/* An operand of a tuple. */
LlvmMetadata llvm_node_operand(LlvmContext *context, LlvmMetadata tuple, uint32_t index);

String llvm_node_string(LlvmContext *context, LlvmMetadata id);

/* Whether the node wraps an integer of up to 64 bits; if so, gives it zero-extended. */
bool llvm_node_integer(LlvmContext *context, LlvmMetadata id, uint64_t *integer);

/* A field that holds a node or a string. */
LlvmMetadata llvm_field_node(LlvmContext *context, LlvmMetadata id, LlvmField field);
String llvm_field_string(LlvmContext *context, LlvmMetadata id, LlvmField field);

/* A field that holds a number, or a wrapped integer, which is sign-extended; else `otherwise`.
 * Text leaves out fields that have their default, where bitcode states them. */
uint64_t llvm_field_number(LlvmContext *context, LlvmMetadata id, LlvmField field,
                           uint64_t otherwise);

/* The operands of an open module's named metadata, such as "llvm.dbg.cu", as a tuple; or zero. */
LlvmMetadata llvm_named_metadata(const LlvmModule *module, String name);

/* Whether an eager module has this integer in llvm.module.flags; if so, gives the greatest. */
bool llvm_module_flag(LlvmContext *context, String name, uint64_t *value);

#endif
