/* Metadata nodes. A reference to a numbered node is only looked up; one that is written inline is
 * read at once. */
#include "read/text/scan.h"

static const char NODE_NAMES[][32] = {
    [LLVM_NODE_EXPRESSION] = "DIExpression",
    [LLVM_NODE_LOCATION] = "DILocation",
    [LLVM_NODE_FILE] = "DIFile",
    [LLVM_NODE_COMPILE_UNIT] = "DICompileUnit",
    [LLVM_NODE_SUBPROGRAM] = "DISubprogram",
    [LLVM_NODE_LEXICAL_BLOCK] = "DILexicalBlock",
    [LLVM_NODE_LEXICAL_BLOCK_FILE] = "DILexicalBlockFile",
    [LLVM_NODE_NAMESPACE] = "DINamespace",
    [LLVM_NODE_BASIC_TYPE] = "DIBasicType",
    [LLVM_NODE_DERIVED_TYPE] = "DIDerivedType",
    [LLVM_NODE_COMPOSITE_TYPE] = "DICompositeType",
    [LLVM_NODE_SUBROUTINE_TYPE] = "DISubroutineType",
    [LLVM_NODE_SUBRANGE] = "DISubrange",
    [LLVM_NODE_ENUMERATOR] = "DIEnumerator",
    [LLVM_NODE_TEMPLATE_TYPE_PARAMETER] = "DITemplateTypeParameter",
    [LLVM_NODE_TEMPLATE_VALUE_PARAMETER] = "DITemplateValueParameter",
    [LLVM_NODE_GLOBAL_VARIABLE] = "DIGlobalVariable",
    [LLVM_NODE_GLOBAL_VARIABLE_EXPRESSION] = "DIGlobalVariableExpression",
    [LLVM_NODE_LOCAL_VARIABLE] = "DILocalVariable",
    [LLVM_NODE_IMPORTED_ENTITY] = "DIImportedEntity",
};

/* In the order of LlvmField, which is alphabetical. */
static const char FIELD_NAMES[][20] = {
    "arg",         "baseType",     "column",        "count",
    "declaration", "directory",    "discriminator", "dwarfAddressSpace",
    "elements",    "emissionKind", "encoding",      "entity",
    "enums",       "expr",         "extraData",     "file",
    "filename",    "flags",        "globals",       "imports",
    "inlinedAt",   "isLocal",      "isUnsigned",    "language",
    "line",        "linkageName",  "lowerBound",    "name",
    "offset",      "producer",     "retainedNodes", "retainedTypes",
    "scope",       "size",         "tag",           "templateParams",
    "type",        "types",        "unit",          "upperBound",
    "value",       "var",
};

/* The LlvmField with this name, or the count of them. */
static size_t find_field(String name) {
    size_t low = 0;
    size_t high = COUNT_OF(FIELD_NAMES);
    while (low < high && name.length < sizeof FIELD_NAMES[0]) {
        size_t middle = (low + high) / 2;
        int order = memcmp(FIELD_NAMES[middle], name.data, name.length);
        if (order == 0 && FIELD_NAMES[middle][name.length] == '\0')
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return COUNT_OF(FIELD_NAMES);
}

/* ---- Specialized nodes ---- */

/* Numbers and names for them, joined by bars. A number keeps its low 64 bits. */
static uint64_t parse_symbolic_number(Parser *parser) {
    uint64_t number = 0;
    do {
        if (is_digit(*parser->at) || *parser->at == '-')
            number |= llvm_constant(parser->reader.context, parse_number(parser, LLVM_I64))->bits;
        else if (accept_word(parser, "true"))
            number |= 1;
        else
            number |= dwarf_number(scan_word(parser));
    } while (accept(parser, '|'));
    return number;
}

static LlvmMetadata parse_string_node(Parser *parser) {
    String string = scan_string(parser);
    return reader_add_node(
        &parser->reader,
        (LlvmNode){.kind = LLVM_NODE_STRING, .count = string.length, .characters = string.data});
}

static void push_field(Parser *parser, size_t field, bool is_node, uint64_t value) {
    ARRAY_PUSH(parser->reader.arena, &parser->fields,
               (LlvmNodeField){(uint8_t)field, is_node, value});
}

static void parse_field(Parser *parser) {
    String name = scan_word(parser);
    expect(parser, ':');
    char first = *parser->at;
    bool is_node = !is_digit(first) && (first == '!' || first == '"' ||
                                        is_at_word(parser, "null") || is_at_type(parser));
    uint64_t value = first == '"' ? parse_string_node(parser)
                     : is_node    ? parse_metadata(parser)
                                  : parse_symbolic_number(parser);
    size_t field = find_field(name);
    if (field < COUNT_OF(FIELD_NAMES)) {
        push_field(parser, field, is_node, value);
    } else if (string_is(name, "spFlags")) {
        push_field(parser, LLVM_FIELD_IS_LOCAL, false, (value & SUBPROGRAM_LOCAL) != 0);
    }
}

static LlvmNode parse_fields(Parser *parser, LlvmNodeKind kind) {
    uint32_t base = parser->fields.count;
    if (*parser->at != ')') {
        do
            parse_field(parser);
        while (accept(parser, ','));
    }
    LlvmNode node = {.kind = kind, .count = parser->fields.count - base};
    if (node.count)
        node.fields = arena_copy(parser->reader.arena, parser->fields.items + base,
                                 node.count * sizeof(LlvmNodeField));
    parser->fields.count = base;
    return node;
}

static LlvmNode parse_operations(Parser *parser) {
    parser->numbers.count = 0;
    if (*parser->at != ')') {
        do {
            uint64_t number = parse_symbolic_number(parser);
            ARRAY_PUSH(parser->reader.arena, &parser->numbers, number);
        } while (accept(parser, ','));
    }
    uint32_t count = parser->numbers.count;
    return (LlvmNode){.kind = LLVM_NODE_EXPRESSION,
                      .count = count,
                      .numbers = arena_copy(parser->reader.arena, parser->numbers.items,
                                            count * sizeof(uint64_t))};
}

static LlvmNode parse_specialized(Parser *parser) {
    const char *start = parser->at;
    String name = scan_word(parser);
    if (*parser->at != '(' ||
        !(string_starts_with(name, STRING("DI")) || string_is(name, "GenericDINode"))) {
        parser->at = start;
        fault_expected(parser, "a metadata node");
    }
    LlvmNodeKind kind = LLVM_NODE_EXPRESSION;
    while (kind < LLVM_NODE_OTHER && !string_is(name, NODE_NAMES[kind]))
        kind++;
    if (kind == LLVM_NODE_OTHER) {
        skip_token(parser);
        return (LlvmNode){.kind = kind};
    }
    expect(parser, '(');
    LlvmNode node =
        kind == LLVM_NODE_EXPRESSION ? parse_operations(parser) : parse_fields(parser, kind);
    expect(parser, ')');
    return node;
}

/* ---- Any node ---- */

static LlvmNode parse_tuple(Parser *parser) {
    Reader *reader = &parser->reader;
    uint32_t base = reader->words.count;
    if (*parser->at != '}') {
        do
            reader_push_word(reader, parse_metadata(parser));
        while (accept(parser, ','));
    }
    expect(parser, '}');
    LlvmNode node = {.kind = LLVM_NODE_TUPLE, .count = reader->words.count - base};
    node.operands = reader_pop_words(reader, base);
    return node;
}

static LlvmNode parse_node(Parser *parser) {
    reader_descend(&parser->reader, position_at(parser, parser->at));
    accept_word(parser, "distinct");
    expect(parser, '!');
    LlvmNode node = accept(parser, '{') ? parse_tuple(parser) : parse_specialized(parser);
    reader_ascend(&parser->reader);
    return node;
}

LlvmMetadata parse_metadata(Parser *parser) {
    const char *start = parser->at;
    if (*start == '!' && is_digit(start[1])) {
        LlvmMetadata node = name_map_get(&parser->nodes, scan_name(parser));
        if (!node)
            fault_undefined(parser, start);
        return node;
    }
    if (*start == '!' && start[1] == '"') {
        parser->at++;
        return parse_string_node(parser);
    }
    if (*start == '!' || is_at_word(parser, "distinct"))
        return reader_add_node(&parser->reader, parse_node(parser));
    if (accept_word(parser, "null"))
        return 0;
    LlvmValue value = parse_typed_constant(parser).value;
    return reader_add_node(&parser->reader, (LlvmNode){.kind = LLVM_NODE_VALUE, .value = value});
}

LlvmAttachment parse_attachment(Parser *parser) {
    if (*parser->at != '!' || is_digit(parser->at[1]))
        fault_expected(parser, "a metadata attachment");
    parser->at++;
    LlvmAttachmentKind kind =
        accept_word(parser, "dbg") ? LLVM_ATTACHED_DEBUG : llvm_attachment_kind(scan_word(parser));
    if (*parser->at != '!')
        fault_expected(parser, "a metadata node");
    return (LlvmAttachment){kind, parse_metadata(parser)};
}

LlvmNode parse_deferred_node(Reader *reader, uint64_t where) {
    Parser *parser = (Parser *)reader;
    const char *resume = parser->at;
    parser->at = parser->text + where;
    LlvmNode node = parse_node(parser);
    parser->at = resume;
    return node;
}
