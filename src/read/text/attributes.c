/* Attributes of parameters, results, functions and calls. In a group any word is taken, so that a
 * newer LLVM's attributes do no harm; elsewhere an unknown word might be anything. */
#include "read/text/scan.h"

uint32_t parse_alignment(Parser *parser) {
    Position position = position_at(parser, parser->at);
    return checked_alignment(&parser->reader, scan_unsigned(parser), position);
}

/* ---- The arguments of attributes ---- */

/* As in `align 8`, `align(8)` or `align=8`. */
static uint32_t parse_alignment_argument(Parser *parser) {
    bool has_parentheses = !accept(parser, '=') && accept(parser, '(');
    uint32_t alignment = parse_alignment(parser);
    if (has_parentheses)
        expect(parser, ')');
    return alignment;
}

static uint64_t parse_access(Parser *parser) {
    if (accept_word(parser, "none"))
        return 0;
    if (accept_word(parser, "read"))
        return 1;
    if (accept_word(parser, "write"))
        return 2;
    if (!accept_word(parser, "readwrite"))
        fault_expected(parser, "'none', 'read', 'write' or 'readwrite'");
    return 3;
}

/* Gives the access to any of the places, as in `memory(read, argmem: write)`. */
static uint64_t parse_memory_effects(Parser *parser) {
    uint64_t access = 0;
    expect(parser, '(');
    do {
        const char *start = parser->at;
        scan_word(parser);
        if (!accept(parser, ':'))
            parser->at = start;
        access |= parse_access(parser);
    } while (accept(parser, ','));
    expect(parser, ')');
    return access;
}

/* As in `denormal_fpenv(ieee|ieee, float: preservesign)`. Only float's output mode matters. */
static uint64_t parse_denormal_modes(Parser *parser) {
    bool flushes = false;
    expect(parser, '(');
    do {
        if (accept_word(parser, "float"))
            expect(parser, ':');
        flushes = string_is(scan_word(parser), "preservesign");
        if (accept(parser, '|'))
            scan_word(parser);
    } while (accept(parser, ','));
    expect(parser, ')');
    return flushes ? DENORMALS_PRESERVE_SIGN << 4 : 0;
}

/* The number of an attribute whose word has been read. */
static uint64_t parse_attribute_value(Parser *parser, AttributeKind kind) {
    if (kind == ATTRIBUTE_ALIGN || kind == ATTRIBUTE_ALIGN_STACK)
        return parse_alignment_argument(parser);
    if (kind == ATTRIBUTE_MEMORY)
        return parse_memory_effects(parser);
    if (kind == ATTRIBUTE_DENORMALS)
        return parse_denormal_modes(parser);
    if (*parser->at == '(')
        skip_token(parser);
    return 0;
}

static void parse_range(Parser *parser, LlvmParameter *parameter) {
    expect(parser, '(');
    if (*parser->at != 'i')
        fault_expected(parser, "an integer type");
    LlvmType type = parse_type(parser);
    LlvmValue low = parse_number(parser, type);
    expect(parser, ',');
    LlvmValue high = parse_number(parser, type);
    expect(parser, ')');
    const LlvmContext *context = parser->reader.context;
    if (llvm_constant(context, low)->kind != LLVM_CONSTANT_INTEGER)
        return;
    parameter->flags |= LLVM_PARAMETER_RANGE;
    parameter->range_low = llvm_constant(context, low)->bits;
    parameter->range_high = llvm_constant(context, high)->bits;
}

/* ---- Parameters and results ---- */

/* `pointee` is what the parameter's type points at, if it says. */
static bool accept_parameter_attribute(Parser *parser, LlvmParameter *parameter,
                                       TypeReference pointee) {
    if (*parser->at == '"') {
        parameter_add_string(parameter, scan_string(parser));
        if (accept(parser, '='))
            scan_string(parser);
        return true;
    }
    if (!may_be_keyword(parser))
        return false;
    Word word = peek_word(parser);
    if (word.class != WORD_ATTRIBUTE)
        return false;
    advance_to(parser, word.end);
    if (word.value == ATTRIBUTE_RANGE) {
        parse_range(parser, parameter);
    } else if (word.value != ATTRIBUTE_BY_VALUE) {
        parameter_add(parameter, word.value, parse_attribute_value(parser, word.value));
    } else if (accept(parser, '(')) {
        parameter->flags |= LLVM_PARAMETER_BY_VALUE;
        parameter->by_value_type = parse_type(parser);
        expect(parser, ')');
    } else {
        parameter->flags |= LLVM_PARAMETER_BY_VALUE;
        parameter->by_value_type = reader_resolve_type(&parser->reader, pointee);
    }
    return true;
}

void parse_parameter_attributes(Parser *parser, uint32_t base, uint32_t index) {
    TypeReference pointee = parser->pointee;
    LlvmParameter parameter = {0};
    while (accept_parameter_attribute(parser, &parameter, pointee))
        continue;
    if (!parameter.flags && !parameter.alignment && !parameter.stack_alignment)
        return;
    while (parser->parameters.count <= base + index)
        ARRAY_PUSH(parser->reader.arena, &parser->parameters, (LlvmParameter){0});
    ARRAY_LAST(&parser->parameters) = parameter;
}

void pop_parameters(Parser *parser, uint32_t base, Arena *arena, LlvmAttributes *attributes) {
    attributes->parameter_count = parser->parameters.count - base;
    if (attributes->parameter_count)
        attributes->parameters = arena_copy(arena, parser->parameters.items + base,
                                            attributes->parameter_count * sizeof(LlvmParameter));
    parser->parameters.count = base;
}

bool accept_result_attribute(Parser *parser, LlvmParameter *result, FunctionTraits *traits) {
    if (accept_parameter_attribute(parser, result, LLVM_NO_TYPE)) {
        result->flags &= ~(uint32_t)LLVM_PARAMETER_BY_VALUE;
        return true;
    }
    if (!may_be_keyword(parser))
        return false;
    if (memcmp(parser->at, "cc", 2) == 0 && (parser->at[2] == ' ' || is_digit(parser->at[2]))) {
        advance_to(parser, parser->at + 2);
        traits_add_convention(traits, scan_unsigned(parser));
        return true;
    }
    Word word = peek_word(parser);
    /* Any other, such as `fastcc`, stands for PTX's own. */
    if (word.class != WORD_CONVENTION &&
        (word.end - parser->at < 3 || memcmp(word.end - 2, "cc", 2) != 0))
        return false;
    advance_to(parser, word.end);
    traits_add_convention(traits, word.value);
    return true;
}

/* ---- Functions ---- */

static void parse_string_attribute(Parser *parser, FunctionTraits *traits) {
    Position position = position_at(parser, parser->at);
    String key = scan_string(parser);
    String value = accept(parser, '=') ? scan_string(parser) : STRING("");
    traits_add_string(&parser->reader, traits, key, value, position);
}

static void parse_word_attribute(Parser *parser, Word word, FunctionTraits *traits) {
    AttributeKind kind = word.class == WORD_ATTRIBUTE ? word.value : ATTRIBUTE_IGNORED;
    advance_to(parser, word.end);
    traits_add(traits, kind, parse_attribute_value(parser, kind));
}

static const FunctionTraits *read_group(Parser *parser, AttributeGroup *group) {
    if (group->traits)
        return group->traits;
    reader_begin_once(&parser->reader, &group->progress);
    FunctionTraits *traits = ALLOCATE(parser->reader.arena, FunctionTraits, 1);
    const char *resume = parser->at;
    advance_to(parser, group->start + 1);
    while (*parser->at != '}') {
        if (*parser->at == '"')
            parse_string_attribute(parser, traits);
        else if (is_lower_case(*parser->at))
            parse_word_attribute(parser, peek_word(parser), traits);
        else
            fault_expected(parser, "an attribute");
    }
    parser->at = resume;
    group->traits = traits;
    return traits;
}

bool accept_function_attribute(Parser *parser, FunctionTraits *traits) {
    if (*parser->at == '#' && is_digit(parser->at[1])) {
        /* As in LLVM, a group that is not defined is empty. */
        uint32_t number = name_map_get(&parser->group_numbers, scan_name(parser));
        if (number)
            traits_merge(traits, read_group(parser, &parser->groups.items[number - 1]));
        return true;
    }
    if (*parser->at == '"') {
        parse_string_attribute(parser, traits);
        return true;
    }
    if (!may_be_keyword(parser))
        return false;
    Word word = peek_word(parser);
    if (word.class != WORD_ATTRIBUTE)
        return false;
    parse_word_attribute(parser, word, traits);
    return true;
}
