/* Types. What a typed pointer points at is only written down, never made, since it may be the very
 * type that is being defined. */
#include "read/text/scan.h"

static TypeReference parse_reference(Parser *parser);

static uint32_t parse_space_name(Parser *parser) {
    const char *start = parser->at;
    uint32_t space;
    if (!llvm_layout_find_space(parser->reader.layout_text, scan_string(parser), &space))
        FAULT_AT(parser, start, "the data layout has no address space of this name");
    return space;
}

uint32_t parse_address_space(Parser *parser) {
    if (!accept_word(parser, "addrspace"))
        return 0;
    expect(parser, '(');
    const char *start = parser->at;
    uint64_t space = *start == '"' ? parse_space_name(parser) : scan_unsigned(parser);
    expect(parser, ')');
    if (space >= 1U << 24)
        FAULT_AT(parser, start, "an address space must fit in 24 bits");
    return (uint32_t)space;
}

static LlvmType parse_pointer_in_space(Parser *parser) {
    Position position = position_at(parser, parser->at);
    return reader_pointer_type(&parser->reader, parse_address_space(parser), position);
}

/* ---- Types in brackets ---- */

/* Parses the types of fields or parameters, and the bracket after them. */
static void parse_members(Parser *parser, WrittenType *type, char close) {
    Reader *reader = &parser->reader;
    uint32_t base = reader->words.count;
    if (*parser->at != close) {
        do {
            type->is_variadic = close == ')' && accept_word(parser, "...");
            if (!type->is_variadic)
                reader_push_word(reader, parse_reference(parser));
        } while (!type->is_variadic && accept(parser, ','));
    }
    expect(parser, close);
    type->count = reader->words.count - base;
    type->members = reader_pop_words(reader, base);
}

static TypeReference parse_bracketed(Parser *parser) {
    WrittenType type = {.position = position_at(parser, parser->at)};
    bool is_angled = accept(parser, '<');
    bool is_scalable = false;
    reader_descend(&parser->reader, type.position);
    if (accept(parser, '{')) {
        type.kind = LLVM_TYPE_STRUCT;
        type.is_packed = is_angled;
        parse_members(parser, &type, '}');
    } else {
        type.kind = is_angled ? LLVM_TYPE_VECTOR : LLVM_TYPE_ARRAY;
        if (!is_angled)
            expect(parser, '[');
        is_scalable = is_angled && accept_word(parser, "vscale");
        if (is_scalable)
            expect_word(parser, "x");
        type.count = scan_length(parser);
        type.element = parse_reference(parser);
        if (!is_angled)
            expect(parser, ']');
    }
    if (is_angled)
        expect(parser, '>');
    reader_ascend(&parser->reader);
    return is_scalable ? LLVM_SCALABLE_VECTOR : reader_write_type(&parser->reader, type);
}

/* Some front ends spell out the same long struct on every line, so spellings are remembered. */
static TypeReference parse_remembered(Parser *parser) {
    const char *start = parser->at;
    String spelling = parser->last_spelling;
    if (spelling.length == 0 || spelling.length > (size_t)(parser->end - start) ||
        memcmp(start, spelling.data, spelling.length) != 0) {
        const char *close = find_closing_bracket(parser, start);
        if (!close)
            return parse_bracketed(parser);
        spelling = (String){start, (uint32_t)(close + 1 - start)};
        TypeReference type = string_map_get(&parser->type_spellings, spelling);
        if (!type) {
            type = parse_bracketed(parser);
            *string_map_slot(parser->reader.arena, &parser->type_spellings, spelling) = type;
        }
        parser->last_spelling = spelling;
        parser->last_spelled_type = type;
    }
    advance_to(parser, start + spelling.length);
    return parser->last_spelled_type;
}

/* ---- Other types ---- */

/* Also takes the byte types, such as b8. */
static LlvmType parse_any_integer_type(Parser *parser) {
    const char *start = parser->at++;
    parser->reader.has_byte_types |= *start == 'b';
    return reader_integer_type(&parser->reader, scan_unsigned(parser), position_at(parser, start));
}

static TypeReference parse_type_name(Parser *parser) {
    const char *start = parser->at;
    TypeReference type = name_map_get(&parser->type_names, scan_name(parser));
    if (!type)
        fault_undefined(parser, start);
    return type;
}

static LlvmType parse_type_word(Parser *parser) {
    Word word = peek_word(parser);
    if (word.class == WORD_TYPE) {
        advance_to(parser, word.end);
        return word.value;
    }
    if (*parser->at == 'b' && is_digit(parser->at[1]))
        return parse_any_integer_type(parser);
    if (!accept_word(parser, "target"))
        fault_expected(parser, "a type");
    if (*parser->at != '(')
        fault_expected_character(parser, '(');
    skip_token(parser);
    return LLVM_TARGET_TYPE;
}

static ALWAYS_INLINE TypeReference parse_base(Parser *parser, bool is_outermost) {
    char first = *parser->at;
    if (first == 'i' && is_digit(parser->at[1])) {
        return accept_word(parser, "i64")   ? LLVM_I64
               : accept_word(parser, "i32") ? LLVM_I32
               : accept_word(parser, "i8")  ? LLVM_I8
               : accept_word(parser, "i1")  ? LLVM_I1
               : accept_word(parser, "i16") ? LLVM_I16
                                            : parse_any_integer_type(parser);
    }
    if (accept_word(parser, "ptr"))
        return is_at_word(parser, "addrspace") ? parse_pointer_in_space(parser) : LLVM_POINTER;
    if (first == '{' || first == '[' || first == '<')
        return is_outermost ? parse_remembered(parser) : parse_bracketed(parser);
    return first == '%' ? parse_type_name(parser) : parse_type_word(parser);
}

static TypeReference parse_function_type(Parser *parser, TypeReference result) {
    WrittenType type = {
        .kind = LLVM_TYPE_FUNCTION, .position = position_at(parser, parser->at), .element = result};
    expect(parser, '(');
    reader_descend(&parser->reader, type.position);
    parse_members(parser, &type, ')');
    reader_ascend(&parser->reader);
    return reader_write_type(&parser->reader, type);
}

static ALWAYS_INLINE TypeReference parse_suffixes(Parser *parser, TypeReference type) {
    TypeReference pointee = LLVM_NO_TYPE;
    for (;;) {
        if (accept(parser, '*')) {
            pointee = type;
            type = LLVM_POINTER;
        } else if (UNLIKELY(is_at_word(parser, "addrspace"))) {
            pointee = type;
            type = parse_pointer_in_space(parser);
            expect(parser, '*');
        } else if (UNLIKELY(*parser->at == '(')) {
            type = parse_function_type(parser, type);
        } else {
            parser->pointee = pointee;
            return type;
        }
    }
}

static TypeReference parse_reference(Parser *parser) {
    return parse_suffixes(parser, parse_base(parser, false));
}

LlvmType parse_type(Parser *parser) {
    return reader_resolve_type(&parser->reader, parse_suffixes(parser, parse_base(parser, true)));
}

bool is_at_type(const Parser *parser) {
    const char *at = parser->at;
    return (*at && strchr("{[<%", *at)) || ((*at == 'i' || *at == 'b') && is_digit(at[1])) ||
           is_at_word(parser, "ptr") || is_at_word(parser, "target") ||
           peek_word(parser).class == WORD_TYPE;
}

TypeReference parse_named_type(Reader *reader, Position position) {
    Parser *parser = (Parser *)reader;
    const char *resume = parser->at;
    parser->at = parser->text + (position - reader->start);
    TypeReference type = accept_word(parser, "opaque") ? LLVM_OPAQUE : parse_reference(parser);
    parser->at = resume;
    parser->pointee = LLVM_NO_TYPE;
    return type;
}
