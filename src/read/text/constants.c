/* Constants, and the parts of instructions that constant expressions have too. */
#include "read/constants.h"

#include "read/text/scan.h"

uint16_t parse_flags(Parser *parser, LlvmOpcode opcode) {
    uint16_t flags = 0;
    /* No flag starts as `ptr` does. */
    while (may_be_keyword(parser) && *parser->at != 'p') {
        Word word = peek_word(parser);
        if (word.class != WORD_FLAG)
            break;
        if (word.value & ~(uint32_t)llvm_opcode_flags(opcode))
            FAULT_AT(parser, parser->at, "'%s' cannot have the flag '%.*s'",
                     llvm_opcode_name(opcode), (int)(word.end - parser->at), parser->at);
        flags |= word.value;
        advance_to(parser, word.end);
    }
    return flags;
}

uint32_t parse_predicate(Parser *parser, LlvmOpcode opcode) {
    static const char integer[][8] = {"eq",  "ne",  "ugt", "uge", "ult",
                                      "ule", "sgt", "sge", "slt", "sle"};
    static const char real[][8] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                   "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    bool is_integer = opcode == LLVM_OP_ICMP;
    uint32_t length = word_length(parser->at);
    uint64_t head = load_head(parser->at, length);
    for (uint32_t i = 0; i < (is_integer ? COUNT_OF(integer) : COUNT_OF(real)); i++) {
        if (head == load_u64(is_integer ? integer[i] : real[i])) {
            advance_to(parser, parser->at + length);
            return is_integer ? LLVM_ICMP_EQ + i : i;
        }
    }
    fault_expected(parser, is_integer ? "a predicate of 'icmp'" : "a predicate of 'fcmp'");
}

static LlvmGlobal *parse_global_reference(Parser *parser) {
    const char *start = parser->at;
    uint32_t number = global_number(parser, scan_name(parser));
    if (!number)
        fault_undefined(parser, start);
    return reader_global(&parser->reader, number - 1);
}

TypedValue parse_typed_constant(Parser *parser) {
    LlvmType type = parse_type(parser);
    return (TypedValue){parse_constant(parser, type), type};
}

static void push_typed_constant(Parser *parser) {
    TypedValue operand = parse_typed_constant(parser);
    reader_push_operand(&parser->reader, operand.value, operand.type);
}

static _Noreturn void fault_wrong_form(Parser *parser, const char *at, LlvmType type) {
    reader_refuse_foreign(&parser->reader, type, position_at(parser, at));
    FAULT_AT(parser, at, "expected a value of the type '%s', but found '%.*s'",
             reader_type_name(&parser->reader, type), STRING_ARGUMENTS(spelling_at(parser, at)));
}

/* ---- Aggregates ---- */

static bool is_at_number(const Parser *parser) {
    return is_digit(*parser->at) || *parser->at == '-' || *parser->at == '+';
}

/* Reads a table of plain numbers straight into its bytes, which take a tenth of the memory that its
 * elements would. Returns zero, with the parser where it was, for any other array. */
static LlvmValue parse_table(Parser *parser, LlvmType type) {
    Reader *reader = &parser->reader;
    const LlvmTypeInfo *info = reader_type(reader, type);
    uint32_t size = constant_data_element_size(reader->context, type);
    const char *start = parser->at;
    if (size == 0 || info->count == 0)
        return 0;
    /* The text that is left bounds the count: an element takes five characters or more. */
    if (info->count > (uint64_t)(parser->end - start) / 5)
        return 0;
    uint8_t *bytes = ALLOCATE_RAW(reader->arena, uint8_t, info->size + sizeof(uint64_t));
    uint32_t count = 0;
    while (count < info->count && accept(parser, count ? ',' : '[') && *parser->at != ']' &&
           parse_type(parser) == info->element && is_at_number(parser)) {
        uint64_t bits = parse_number_bits(parser, info->element);
        memcpy(bytes + (size_t)count++ * size, &bits, sizeof bits);
    }
    if (count == info->count && accept(parser, ']'))
        return constant_add(reader->context, (LlvmConstant){.kind = LLVM_CONSTANT_DATA,
                                                            .type = type,
                                                            .count = count,
                                                            .bytes = bytes});
    parser->at = start;
    return 0;
}

static LlvmValue parse_aggregate(Parser *parser, LlvmType type) {
    Reader *reader = &parser->reader;
    const char *start = parser->at;
    const LlvmTypeInfo *info = reader_type(reader, type);
    bool is_struct = info->kind == LLVM_TYPE_STRUCT;
    bool is_angled = info->kind == LLVM_TYPE_VECTOR || info->is_packed;
    if (*start != (is_angled   ? '<'
                   : is_struct ? '{'
                               : '[') ||
        !(is_struct || is_angled || info->kind == LLVM_TYPE_ARRAY))
        fault_wrong_form(parser, start, type);
    LlvmValue table = *start == '[' ? parse_table(parser, type) : 0;
    if (table)
        return table;
    advance_to(parser, start + 1);
    if (info->is_packed)
        expect(parser, '{');

    char close = (char)(is_struct ? '}' : is_angled ? '>' : ']');
    uint32_t base = reader->operands.count;
    reader_descend(reader, position_at(parser, start));
    if (*parser->at != close) {
        do
            push_typed_constant(parser);
        while (accept(parser, ','));
    }
    reader_ascend(reader);
    expect(parser, close);
    if (info->is_packed)
        expect(parser, '>');
    return constant_aggregate(reader, type, base, position_at(parser, start));
}

static LlvmValue parse_byte_string(Parser *parser, LlvmType type) {
    const char *start = parser->at++;
    String bytes = scan_string(parser);
    const LlvmTypeInfo *info = reader_type(&parser->reader, type);
    if (info->kind != LLVM_TYPE_ARRAY || info->element != LLVM_I8 || info->count != bytes.length ||
        !constant_data_element_size(parser->reader.context, type))
        FAULT_AT(parser, start, "this string has the type '[%u x i8]', not '%s'", bytes.length,
                 reader_type_name(&parser->reader, type));
    if (bytes.length == 0)
        return constant_simple(parser->reader.context, LLVM_CONSTANT_ZERO, type, 0);
    return constant_add(parser->reader.context,
                        (LlvmConstant){.kind = LLVM_CONSTANT_DATA,
                                       .type = type,
                                       .count = bytes.length,
                                       .bytes = (const uint8_t *)bytes.data});
}

static LlvmValue parse_splat(Parser *parser, LlvmType type, const char *start) {
    if (reader_type(&parser->reader, type)->kind != LLVM_TYPE_VECTOR)
        fault_wrong_form(parser, start, type);
    expect(parser, '(');
    reader_descend(&parser->reader, position_at(parser, start));
    TypedValue element = parse_typed_constant(parser);
    reader_ascend(&parser->reader);
    expect(parser, ')');
    return constant_splat(&parser->reader, type, element, position_at(parser, start));
}

/* ---- Expressions ---- */

/* How many operands an expression has; zero if the opcode makes none. */
static uint32_t expression_arity(LlvmOpcode opcode) {
    if (opcode == LLVM_OP_SELECT || opcode == LLVM_OP_INSERTELEMENT ||
        opcode == LLVM_OP_SHUFFLEVECTOR)
        return 3;
    if ((opcode >= LLVM_OP_ADD && opcode <= LLVM_OP_FREM) || opcode == LLVM_OP_ICMP ||
        opcode == LLVM_OP_FCMP || opcode == LLVM_OP_EXTRACTELEMENT)
        return 2;
    return (opcode >= LLVM_OP_FNEG && opcode <= LLVM_OP_ADDRSPACECAST) ||
           opcode == LLVM_OP_GETELEMENTPTR;
}

static LlvmValue parse_expression(Parser *parser, Word word) {
    Reader *reader = &parser->reader;
    LlvmOpcode opcode = word.value;
    LlvmInstruction expression = {.opcode = opcode, .position = position_at(parser, parser->at)};
    uint32_t arity = expression_arity(opcode);
    if (arity == 0)
        fault_expected(parser, "a value");
    advance_to(parser, word.end);
    expression.flags = parse_flags(parser, opcode);
    if (opcode == LLVM_OP_ICMP || opcode == LLVM_OP_FCMP)
        expression.predicate = parse_predicate(parser, opcode);
    if (opcode == LLVM_OP_GETELEMENTPTR && accept_word(parser, "inrange"))
        skip_token(parser);
    expect(parser, '(');
    if (opcode == LLVM_OP_GETELEMENTPTR) {
        expression.element_type = parse_type(parser);
        expect(parser, ',');
    }
    uint32_t base = reader->operands.count;
    reader_descend(reader, expression.position);
    for (uint32_t i = 0; i < arity; i++) {
        if (i > 0)
            expect(parser, ',');
        push_typed_constant(parser);
    }
    while (opcode == LLVM_OP_GETELEMENTPTR && accept(parser, ',')) {
        accept_word(parser, "inrange");
        push_typed_constant(parser);
    }
    reader_ascend(reader);
    if (opcode >= LLVM_OP_TRUNC && opcode <= LLVM_OP_ADDRSPACECAST) {
        expect_word(parser, "to");
        expression.type = parse_type(parser);
    }
    expect(parser, ')');
    return constant_expression(reader, expression, base);
}

/* ---- Any constant ---- */

LlvmValue check_constant_type(Parser *parser, const char *start, LlvmValue value, LlvmType type) {
    Reader *reader = &parser->reader;
    LlvmType actual = llvm_constant(reader->context, value)->type;
    if (actual != type && type != LLVM_NO_TYPE)
        FAULT_AT(parser, start, "'%.*s' has the type '%s', not '%s'",
                 STRING_ARGUMENTS(spelling_at(parser, start)), reader_type_name(reader, actual),
                 reader_type_name(reader, type));
    return value;
}

static LlvmValue parse_word_constant(Parser *parser, LlvmType type) {
    Reader *reader = &parser->reader;
    const char *start = parser->at;
    if (accept_word(parser, "null") || accept_word(parser, "none")) {
        if (start[1] == 'u' ? reader_type(reader, type)->kind != LLVM_TYPE_POINTER
                            : type != LLVM_TOKEN)
            fault_wrong_form(parser, start, type);
        return constant_simple(reader->context, LLVM_CONSTANT_ZERO, type, 0);
    }
    Word word = peek_word(parser);
    switch (word.class) {
    case WORD_BOOLEAN:
        if (type != LLVM_I1)
            fault_wrong_form(parser, start, type);
        advance_to(parser, word.end);
        return constant_simple(reader->context, LLVM_CONSTANT_INTEGER, type, word.value);
    case WORD_FILLER:
        advance_to(parser, word.end);
        return constant_filler(reader, word.value, type, position_at(parser, start));
    case WORD_OPCODE:
        return check_constant_type(parser, start, parse_expression(parser, word), type);
    case WORD_UNSUPPORTED_CONSTANT:
        FAULT_AT(parser, start, "'%.*s' is not supported on GPUs", (int)(word.end - start), start);
    }
    if (start[0] == 'c' && start[1] == '"')
        return parse_byte_string(parser, type);
    if (accept_word(parser, "splat"))
        return parse_splat(parser, type, start);
    if (word.end > start && start[1] == '0' && start[2] == 'x')
        return parse_number(parser, type);
    fault_expected(parser, *start == '%' ? "a constant" : "a value");
}

LlvmValue parse_constant(Parser *parser, LlvmType type) {
    const char *start = parser->at;
    if (is_at_number(parser))
        return parse_number(parser, type);
    if (*start == '@')
        return check_constant_type(parser, start, parse_global_reference(parser)->address, type);
    if (*start == '[' || *start == '{' || *start == '<')
        return parse_aggregate(parser, type);
    return parse_word_constant(parser, type);
}

void skip_constant(Parser *parser) {
    Word word = peek_word(parser);
    if (word.class == WORD_OPCODE) {
        while (is_lower_case(*parser->at))
            if (string_is(scan_word(parser), "inrange"))
                skip_token(parser);
    } else {
        skip_token(parser);
    }
    /* What follows may be operands, a NaN's payload, or a float's exponent. */
    if (*parser->at == '(' || *parser->at == '+' || word.class == WORD_UNSUPPORTED_CONSTANT)
        skip_token(parser);
}
