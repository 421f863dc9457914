/* The first pass over a module's text: notes where each top-level entity is, and skips it. */
#include "read/text/scan.h"

/* ---- The extent of an entity ---- */

static bool is_at_entity(Parser *parser) {
    const char *start = parser->at;
    if (start >= parser->end)
        return true;
    switch (*start) {
    case '!':
    case '$':
    case '%':
    case '@':
    case '^': {
        skip_token(parser);
        bool is_definition = *parser->at == '=';
        parser->at = start;
        return is_definition;
    }
    default: {
        if (!may_be_keyword(parser))
            return false;
        Word word = peek_word(parser);
        return word.class == WORD_ENTITY && *word.end != '('; /* target(...) is a type */
    }
    }
}

static void skip_to_entity(Parser *parser) {
    while (!is_at_entity(parser))
        skip_token(parser);
}

static void skip_bracketed(Parser *parser, char open) {
    if (*parser->at != open)
        fault_expected_character(parser, open);
    skip_token(parser);
}

static void report_repeat(Parser *parser, const char *name) {
    report(parser->reader.context->diagnostics, position_at(parser, name),
           "'%.*s' is defined twice", STRING_ARGUMENTS(spelling_at(parser, name)));
}

/* Reads `name =`. */
static Name scan_defined_name(Parser *parser) {
    Name name = scan_name(parser);
    expect(parser, '=');
    return name;
}

/* ---- Globals ---- */

static void add_global(Parser *parser, const char *name_start, Name name, TextGlobal global) {
    Reader *reader = &parser->reader;
    uint32_t index = reader->globals.count;
    ARRAY_PUSH(reader->arena, &reader->globals, (GlobalEntry){.name = STRING("")});
    ARRAY_PUSH(reader->arena, &parser->globals, global);
    if (name.data ? !reader_name_global(reader, index, (String){name.data, name.length})
                  : !name_map_add(reader->arena, &parser->numbered_globals, name, index + 1))
        report_repeat(parser, name_start);
}

static void index_variable(Parser *parser) {
    const char *start = parser->at;
    Name name = scan_defined_name(parser);
    skip_to_entity(parser);
    add_global(parser, start, name, (TextGlobal){.start = start, .end = parser->at});
}

/* If the braces or quotes of a body do not pair up, it is taken to end at a brace that starts a
 * line, so that verifying can go on to say just what is wrong in it. */
static const char *find_body_end(Parser *parser) {
    const char *end = find_closing_bracket(parser, parser->at);
    if (end)
        return end;
    for (end = parser->at; end < parser->end; end++) {
        if (memcmp(end, "\ndefine ", 8) == 0)
            break;
        if (end[0] == '\n' && end[1] == '}') {
            report(parser->reader.context->diagnostics, position_at(parser, parser->at),
                   "the braces or quotes in this body do not pair up");
            return end + 1;
        }
    }
    parser->at = end + (end < parser->end);
    fault_expected(parser, "the '}' that ends the function");
}

static void index_function(Parser *parser, bool is_definition) {
    TextGlobal function = {.start = parser->at};
    do {
        skip_token(parser);
        if (*parser->at != '@' && is_at_entity(parser))
            fault_expected(parser, "the name of the function");
    } while (*parser->at != '@');
    const char *name_start = parser->at;
    Name name = scan_name(parser);
    skip_bracketed(parser, '(');

    /* Within the header, a brace can follow only a '!' or a word that takes a constant. */
    while (is_definition && *parser->at != '{') {
        if (is_at_entity(parser))
            fault_expected(parser, "the '{' that starts the function's body");
        if (accept_word(parser, "prefix") || accept_word(parser, "prologue"))
            FAULT_AT(parser, name_start, "prefix and prologue data are not supported on GPUs");
        parser->at += parser->at[0] == '!' && parser->at[1] == '{';
        skip_token(parser);
    }
    if (!is_definition)
        skip_to_entity(parser);
    function.end = parser->at;
    if (is_definition) {
        function.body_end = find_body_end(parser);
        advance_to(parser, function.body_end + 1);
    }
    add_global(parser, name_start, name, function);
}

/* ---- Other entities ---- */

static void index_type(Parser *parser) {
    const char *start = parser->at;
    Name name = scan_defined_name(parser);
    expect_word(parser, "type");
    WrittenType type = {.kind = LLVM_TYPE_OTHER, .position = position_at(parser, parser->at)};
    if (!name_map_add(parser->reader.arena, &parser->type_names, name,
                      reader_write_type(&parser->reader, type)))
        report_repeat(parser, start);
    do
        skip_token(parser);
    while (*parser->at == '*' || *parser->at == '(' || is_at_word(parser, "addrspace"));
}

static void index_metadata(Parser *parser) {
    Reader *reader = &parser->reader;
    const char *start = parser->at;
    Name name = scan_defined_name(parser);
    LlvmMetadata node = reader_defer_node(reader, (uint64_t)(parser->at - parser->text));
    if (name.data)
        ARRAY_PUSH(reader->arena, &reader->named_metadata,
                   (NamedMetadata){{name.data, name.length}, node});
    else if (!name_map_add(reader->arena, &parser->nodes, name, node))
        report_repeat(parser, start);
    accept_word(parser, "distinct");
    expect(parser, '!');
    uint32_t length = word_length(parser->at);
    advance_to(parser, parser->at + length);
    skip_bracketed(parser, length ? '(' : '{');
}

static void index_comdat(Parser *parser) {
    Name name = scan_defined_name(parser);
    expect_word(parser, "comdat");
    String kind = scan_word(parser);
    bool keeps_all = string_is(kind, "nodeduplicate") || string_is(kind, "noduplicates");
    name_map_add(parser->reader.arena, &parser->comdats, name,
                 keeps_all ? COMDAT_NO_DEDUPLICATE : COMDAT_ANY);
}

static void index_attribute_group(Parser *parser) {
    const char *start = parser->at;
    if (*start != '#')
        fault_expected(parser, "the number of a group, such as #0");
    Name name = scan_defined_name(parser);
    AttributeGroup group = {.start = parser->at};
    skip_bracketed(parser, '{');
    ARRAY_PUSH(parser->reader.arena, &parser->groups, group);
    if (!name_map_add(parser->reader.arena, &parser->group_numbers, name, parser->groups.count))
        report_repeat(parser, start);
}

static void index_target(Parser *parser) {
    Reader *reader = &parser->reader;
    bool is_triple = accept_word(parser, "triple");
    if (!is_triple && !accept_word(parser, "datalayout"))
        fault_expected(parser, "'triple' or 'datalayout'");
    expect(parser, '=');
    *(is_triple ? &reader->triple_position : &reader->layout_position) =
        position_at(parser, parser->at);
    *(is_triple ? &reader->triple : &reader->layout_text) = scan_string(parser);
}

/* Since LLVM 23, properties may come first, and several lines may follow. */
static void index_assembly(Parser *parser) {
    expect_word(parser, "asm");
    if (*parser->at == '(')
        skip_token(parser);
    do
        reader_add_assembly(&parser->reader, scan_string(parser));
    while (*parser->at == '"');
}

static void index_keyword_entity(Parser *parser) {
    Word word = peek_word(parser);
    if (word.class != WORD_ENTITY)
        fault_expected(parser, "a definition or a declaration");
    if (word.value == ENTITY_DEFINE || word.value == ENTITY_DECLARE) {
        index_function(parser, word.value == ENTITY_DEFINE);
        return;
    }
    advance_to(parser, word.end);
    switch (word.value) {
    case ENTITY_ATTRIBUTES:
        index_attribute_group(parser);
        break;
    case ENTITY_TARGET:
        index_target(parser);
        break;
    case ENTITY_SOURCE_NAME:
        expect(parser, '=');
        scan_string(parser);
        break;
    case ENTITY_MODULE_ASSEMBLY:
        index_assembly(parser);
        break;
    default:
        skip_to_entity(parser);
    }
}

/* Goes on to the end of the text, keeping in `*start` where the current entity starts. */
static void index_entities(Reader *reader, void *start) {
    Parser *parser = (Parser *)reader;
    while (parser->at < parser->end) {
        *(const char **)start = parser->at;
        switch (*parser->at) {
        case '!':
            index_metadata(parser);
            break;
        case '$':
            index_comdat(parser);
            break;
        case '%':
            index_type(parser);
            break;
        case '@':
            index_variable(parser);
            break;
        case '^': /* a summary for ThinLTO */
            scan_defined_name(parser);
            scan_word(parser);
            expect(parser, ':');
            skip_token(parser);
            break;
        default:
            index_keyword_entity(parser);
        }
    }
}

/* After a fault, goes to the next line that starts as only an entity does. */
static void resume_after(Parser *parser, const char *start) {
    parser->has_lost_names = true;
    for (parser->at = start + 1; parser->at < parser->end; parser->at++) {
        const char *at = parser->at;
        if (at[-1] == '\n' && (*at == '@' || *at == '!' || peek_word(parser).class == WORD_ENTITY))
            return;
    }
}

static uint32_t find_global(Reader *reader, String name) {
    return string_map_get(&reader->global_names, name);
}

static const ReaderMethods METHODS = {
    .find_global = find_global,
    .read_global = parse_global,
    .read_initializer = parse_initializer,
    .read_body = parse_body,
    .read_node = parse_deferred_node,
    .read_named_type = parse_named_type,
};

Reader *open_text(const Reader *base, String contents) {
    if (string_starts_with(contents, STRING("\xFF\xFE")) ||
        string_starts_with(contents, STRING("\xFE\xFF")))
        fail(base->context->diagnostics, base->start, "this text is in UTF-16; save it as UTF-8");
    while (contents.length && contents.data[contents.length - 1] == '\0')
        contents.length--;
    char *text = arena_allocate(base->arena, (size_t)contents.length + TEXT_PADDING);
    memcpy(text, contents.data, contents.length);
    memset(text + contents.length, 0, TEXT_PADDING);
    if (!base->context->keywords)
        base->context->keywords = keyword_table_make(base->arena);

    Parser *parser = ALLOCATE(base->arena, Parser, 1);
    parser->reader = *base;
    parser->reader.methods = &METHODS;
    parser->text = text;
    parser->end = text + contents.length;
    parser->keywords = base->context->keywords;
    parser->numbered_globals.dense_limit = parser->type_names.dense_limit =
        parser->nodes.dense_limit = parser->group_numbers.dense_limit = contents.length / 8;
    advance_to(parser, memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text);

    const char *start = text;
    while (!reader_try(&parser->reader, index_entities, (void *)&start))
        resume_after(parser, start);
    return &parser->reader;
}
