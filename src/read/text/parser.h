/* The reader of LLVM text: its state, and the parts of the grammar that its files share.
 *
 * It is a recursive descent straight over the characters, with no tokens: see scan.h. Indexing
 * skips over each top-level entity by its brackets, and notes where it is; the parser comes back
 * to those that are asked for. */
#ifndef READ_TEXT_PARSER_H
#define READ_TEXT_PARSER_H

#include "read/attributes.h"
#include "read/builder.h"
#include "read/text/keywords.h"

/* What follows a sigil: a name or, with `data` null, a number. */
typedef struct Name {
    const char *data;
    uint32_t length;
    uint32_t number;
} Name;

/* As a number, stands for a name that was left out. */
#define NO_NUMBER UINT32_MAX

/* A map from names to nonzero values. Numbers are dense as a rule, so they index an array, unless
 * they are too high for the text at hand to have used them all. */
typedef struct NameMap {
    StringMap named;
    IdArray numbered;
    IntegerMap scattered;
    uint32_t dense_limit;
} NameMap;

/* Where the index found a global. It parallels the reader's `globals`. */
typedef struct TextGlobal {
    const char *start;    /* of a function, `define` or `declare`; else the name */
    const char *end;      /* of a function, its header's; else where the next entity starts */
    const char *body_end; /* the closing brace; null if there is no body */
    const char *initializer;
    const char *initializer_end;
    const Name *parameter_names;
} TextGlobal;

typedef struct AttributeGroup {
    const char *start;            /* its opening brace */
    const FunctionTraits *traits; /* null until it has been read */
    uint32_t progress;
} AttributeGroup;

typedef struct Parser {
    Reader reader;
    const char *at;   /* always at a token, or at the end */
    const char *text; /* a copy of the module, followed by TEXT_PADDING zeros */
    const char *end;
    const KeywordTable *keywords;

    ARRAY(TextGlobal) globals;
    NameMap numbered_globals; /* to one more than an index of `globals` */
    NameMap type_names;       /* to a TypeReference */
    NameMap nodes;
    NameMap group_numbers; /* to one more than an index of `groups` */
    ARRAY(AttributeGroup) groups;
    NameMap comdats; /* to a ComdatKind */

    bool has_lost_names; /* a fault made the index skip something, perhaps a definition */

    StringMap type_spellings; /* of the types in brackets, to a TypeReference */
    String last_spelling;
    TypeReference last_spelled_type;
    TypeReference pointee; /* of the last type read, if that was a typed pointer */

    /* More stacks like the reader's. */
    ARRAY(LlvmParameter) parameters;
    ARRAY(Name) names;
    ARRAY(LlvmNodeField) fields;
    ARRAY(uint64_t) numbers;

    /* While a body is read. */
    BodyBuilder *builder;
    NameMap locals; /* to one more than an instruction's index, or BLOCK_BIT plus a block's */
} Parser;

enum { TEXT_PADDING = 80 };
#define BLOCK_BIT 0x80000000U

typedef enum ComdatKind { COMDAT_ANY = 1, COMDAT_NO_DEDUPLICATE } ComdatKind;

static inline uint32_t name_map_get(const NameMap *map, Name name) {
    if (name.data)
        return string_map_get(&map->named, (String){name.data, name.length});
    if (name.number < map->numbered.count)
        return map->numbered.items[name.number];
    return integer_map_get(&map->scattered, name.number);
}

/* One more than the index of the global with this name; zero if there is none. */
static inline uint32_t global_number(const Parser *parser, Name name) {
    return name.data
               ? string_map_get(&parser->reader.global_names, (String){name.data, name.length})
               : name_map_get(&parser->numbered_globals, name);
}

/* False, with nothing changed, if the name has a value already. */
bool name_map_add(Arena *arena, NameMap *map, Name name, uint32_t value);

/* ---- types.c ---- */

LlvmType parse_type(Parser *parser);

/* Whether a type starts here. */
bool is_at_type(const Parser *parser);

/* `addrspace(N)`, or zero if that is not next. */
uint32_t parse_address_space(Parser *parser);

TypeReference parse_named_type(Reader *reader, Position position);

/* ---- numbers.c ---- */

/* A literal of an integer or floating-point type. */
LlvmValue parse_number(Parser *parser, LlvmType type);

/* The same, for a type that is known to be one of those and at most 64 bits wide. */
uint64_t parse_number_bits(Parser *parser, LlvmType type);

/* ---- constants.c ---- */

/* With LLVM_NO_TYPE, takes an expression or a global of any type. */
LlvmValue parse_constant(Parser *parser, LlvmType type);
TypedValue parse_typed_constant(Parser *parser);
void skip_constant(Parser *parser);

/* Returns `value`, which was written at `start`, if it has the type. */
LlvmValue check_constant_type(Parser *parser, const char *start, LlvmValue value, LlvmType type);

/* The flags that may follow `opcode`. */
uint16_t parse_flags(Parser *parser, LlvmOpcode opcode);
uint32_t parse_predicate(Parser *parser, LlvmOpcode opcode);

/* ---- attributes.c ---- */

/* Parses the attributes that follow a type, and stores any as the parameter numbered `index` of the
 * list that starts at `base` on the parser's stack. */
void parse_parameter_attributes(Parser *parser, uint32_t base, uint32_t index);

/* Moves that list to `attributes`. */
void pop_parameters(Parser *parser, uint32_t base, Arena *arena, LlvmAttributes *attributes);

/* Each parses one item if it is next: a result's attribute or a calling convention, and an
 * attribute of a function or a reference to a group. */
bool accept_result_attribute(Parser *parser, LlvmParameter *result, FunctionTraits *traits);
bool accept_function_attribute(Parser *parser, FunctionTraits *traits);

uint32_t parse_alignment(Parser *parser);

/* ---- metadata.c ---- */

/* A reference, string, inline node, `null` or typed constant. */
LlvmMetadata parse_metadata(Parser *parser);

/* `!kind !node`. */
LlvmAttachment parse_attachment(Parser *parser);
LlvmNode parse_deferred_node(Reader *reader, uint64_t where);

/* ---- dwarf.c ---- */

/* The number that a name such as DW_TAG_member or DIFlagArtificial stands for; else zero. */
uint64_t dwarf_number(String name);

/* ---- globals.c ---- */

void parse_global(Reader *reader, uint32_t index, LlvmGlobal *global);
LlvmValue parse_initializer(Reader *reader, const LlvmGlobal *global);

/* ---- body.c and instructions.c ---- */

void parse_body(Reader *reader, BodyBuilder *builder);

/* Each parses up to any attachments, adds the instruction and returns its index. The first two
 * start after the opcode. */
uint32_t parse_instruction(Parser *parser, LlvmOpcode opcode, Position position);
uint32_t parse_exception_handling(Parser *parser, ExceptionWord word, Position position);
void parse_debug_record(Parser *parser);

#endif
