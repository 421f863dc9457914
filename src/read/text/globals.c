/* The headers of functions, variables and aliases. */
#include "read/text/scan.h"

/* Takes one word of linkage, visibility and the like, if it is next. */
static bool accept_qualifier(Parser *parser, LlvmGlobal *global) {
    if (!may_be_keyword(parser))
        return false;
    if (is_at_word(parser, "addrspace")) {
        global->address_space = parse_address_space(parser);
        return true;
    }
    Word word = peek_word(parser);
    if (word.class == WORD_LINKAGE || word.class == WORD_ODR_LINKAGE)
        global->linkage = (uint8_t)word.value;
    else if (word.class == WORD_GLOBAL_FLAG)
        global->flags |= word.value;
    else
        return false;
    global->flags |= word.class == WORD_ODR_LINKAGE ? LLVM_GLOBAL_ODR : 0;
    advance_to(parser, word.end);
    if (word.class == WORD_GLOBAL_FLAG && *parser->at == '(')
        skip_token(parser); /* the model of a thread_local */
    return true;
}

static void parse_comdat(Parser *parser, LlvmGlobal *global) {
    const char *start = parser->at;
    Name name = {global->name.data, global->name.length, 0};
    expect_word(parser, "comdat");
    if (accept(parser, '(')) {
        if (*parser->at != '$')
            fault_expected(parser, "the name of a comdat");
        name = scan_name(parser);
        expect(parser, ')');
    }
    ComdatKind kind = name_map_get(&parser->comdats, name);
    if (!kind && !parser->has_lost_names)
        FAULT_AT(parser, start, "this comdat is not defined");
    if (kind == COMDAT_ANY)
        global->comdat = (String){name.data, name.length};
}

/* Takes one of the properties that may end a header, if it is next. */
static bool accept_property(Parser *parser, LlvmGlobal *global) {
    if (*parser->at == '!') {
        LlvmAttachment attachment = parse_attachment(parser);
        if (attachment.kind == LLVM_ATTACHED_DEBUG)
            global->debug_information = attachment.node;
    } else if (accept_word(parser, "align")) {
        global->alignment = parse_alignment(parser);
    } else if (accept_word(parser, "section")) {
        global->section = scan_string(parser);
    } else if (is_at_word(parser, "comdat")) {
        parse_comdat(parser, global);
    } else if (accept_word(parser, "partition") || accept_word(parser, "code_model") ||
               accept_word(parser, "gc") || accept_word(parser, "prefalign")) {
        skip_token(parser);
    } else if (accept_word(parser, "personality")) {
        parse_type(parser);
        skip_constant(parser);
    } else if (memcmp(parser->at, "no_sanitize_", 12) == 0 ||
               memcmp(parser->at, "sanitize_", 9) == 0) {
        scan_word(parser);
    } else {
        return false;
    }
    return true;
}

/* ---- Functions ---- */

static void parse_parameters(Parser *parser, TextGlobal *text, LlvmGlobal *function,
                             LlvmType result) {
    Reader *reader = &parser->reader;
    LlvmTypeInfo type = {.kind = LLVM_TYPE_FUNCTION, .result = result};
    uint32_t type_base = reader->words.count;
    uint32_t name_base = parser->names.count;
    uint32_t attribute_base = parser->parameters.count;
    expect(parser, '(');
    while (*parser->at != ')' && !type.is_variadic) {
        if (type.count > 0)
            expect(parser, ',');
        type.is_variadic = accept_word(parser, "...");
        if (type.is_variadic)
            break;
        reader_push_word(reader, parse_type(parser));
        parse_parameter_attributes(parser, attribute_base, (uint32_t)type.count++);
        Name name = *parser->at == '%' ? scan_name(parser) : (Name){.number = NO_NUMBER};
        ARRAY_PUSH(reader->arena, &parser->names, name);
    }
    expect(parser, ')');
    pop_parameters(parser, attribute_base, reader->arena, &function->attributes);
    if (text->body_end && type.count)
        text->parameter_names =
            arena_copy(reader->arena, parser->names.items + name_base, type.count * sizeof(Name));
    parser->names.count = name_base;
    type.members = reader->words.items + type_base;
    reader->words.count = type_base;
    function->type = reader_compound_type(reader, type, function->position);
}

static void parse_function(Parser *parser, TextGlobal *text, LlvmGlobal *function) {
    FunctionTraits traits = {0};
    function->kind = LLVM_GLOBAL_FUNCTION;
    function->flags = text->body_end ? LLVM_GLOBAL_DEFINED : 0;
    scan_word(parser);
    while (*parser->at == '!')
        accept_property(parser, function);
    while (accept_qualifier(parser, function) ||
           accept_result_attribute(parser, &function->attributes.result, &traits))
        continue;
    LlvmType result = parse_type(parser);
    if (*parser->at != '@')
        fault_expected(parser, "the name of the function");
    function->position = position_at(parser, parser->at);
    skip_token(parser);
    parse_parameters(parser, text, function, result);
    while (parser->at < text->end)
        if (!accept_function_attribute(parser, &traits) && !accept_qualifier(parser, function) &&
            !accept_property(parser, function))
            fault_expected(parser, "an attribute of the function");
    traits_apply(&parser->reader, &traits, function);
}

/* ---- Variables and aliases ---- */

/* The aliasee's type gives the alias its address space. An expression comes without one. */
static void parse_alias(Parser *parser, TextGlobal *text, LlvmGlobal *alias) {
    Reader *reader = &parser->reader;
    alias->kind = LLVM_GLOBAL_ALIAS;
    alias->flags |= LLVM_GLOBAL_DEFINED;
    alias->type = parse_type(parser);
    expect(parser, ',');
    const char *start = parser->at;
    LlvmType pointer;
    if (peek_word(parser).class == WORD_OPCODE) {
        alias->initializer = parse_constant(parser, LLVM_NO_TYPE);
        pointer = llvm_constant(reader->context, alias->initializer)->type;
    } else {
        pointer = parse_type(parser);
        text->initializer = parser->at;
        skip_constant(parser);
    }
    if (reader_type(reader, pointer)->kind != LLVM_TYPE_POINTER)
        FAULT_AT(parser, start, "an alias must stand for a pointer");
    alias->address_space = reader_type(reader, pointer)->address_space;
}

static void parse_variable(Parser *parser, TextGlobal *text, LlvmGlobal *variable,
                           bool is_declaration) {
    if (accept_word(parser, "constant"))
        variable->flags |= LLVM_GLOBAL_CONSTANT;
    else if (is_at_word(parser, "ifunc"))
        FAULT_AT(parser, parser->at, "'ifunc' is not supported on GPUs");
    else if (!accept_word(parser, "global"))
        fault_expected(parser, "'global', 'constant' or 'alias'");
    variable->kind = LLVM_GLOBAL_VARIABLE;
    variable->type = parse_type(parser);
    if (is_declaration)
        return;
    if (parser->at >= text->end || *parser->at == ',')
        fault_expected(parser, "an initializer");
    variable->flags |= LLVM_GLOBAL_DEFINED;
    text->initializer = parser->at;
    skip_constant(parser);
}

static void parse_variable_or_alias(Parser *parser, TextGlobal *text, LlvmGlobal *global) {
    global->position = position_at(parser, parser->at);
    skip_token(parser);
    expect(parser, '=');
    bool is_declaration = is_at_word(parser, "external") || is_at_word(parser, "extern_weak");
    while (accept_qualifier(parser, global))
        continue;
    if (accept_word(parser, "alias"))
        parse_alias(parser, text, global);
    else
        parse_variable(parser, text, global, is_declaration);
    text->initializer_end = parser->at;
    FunctionTraits ignored = {0};
    while (parser->at < text->end)
        if (accept(parser, ',') ? !accept_property(parser, global)
                                : !accept_function_attribute(parser, &ignored))
            fault_expected(parser, "a property of the variable");
}

void parse_global(Reader *reader, uint32_t index, LlvmGlobal *global) {
    Parser *parser = (Parser *)reader;
    TextGlobal *text = &parser->globals.items[index];
    const char *resume = parser->at;
    parser->at = text->start;
    global->contents = index;
    if (*text->start == '@')
        parse_variable_or_alias(parser, text, global);
    else
        parse_function(parser, text, global);
    parser->at = resume;
}

LlvmValue parse_initializer(Reader *reader, const LlvmGlobal *global) {
    Parser *parser = (Parser *)reader;
    const TextGlobal *text = &parser->globals.items[global->contents];
    bool is_alias = global->kind == LLVM_GLOBAL_ALIAS;
    parser->at = text->initializer;
    LlvmValue value = parse_constant(
        parser, is_alias ? llvm_constant(reader->context, global->address)->type : global->type);
    if (parser->at != text->initializer_end)
        fault_expected(parser, "the end of the initializer");
    return value;
}
