/* A function's body: its labels, the names of its values, and going on after a fault. */
#include "read/text/scan.h"

/* Guesses at how much text goes to each, which spare the tables from growing in steps. */
enum { BYTES_FOR_AN_INSTRUCTION = 40, BYTES_FOR_A_NAME = 128 };

typedef struct BodyParser {
    const char *end;      /* the closing brace */
    uint32_t next_number; /* for the next value or block that has no name */
    bool is_in_block;

    /* The statement that is being read, for the sake of recovery. */
    const char *start;
    Name result; /* with NO_NUMBER if it has none */
    bool is_terminator;
    bool is_added; /* its instruction, so that only attachments remain */
} BodyParser;

static Diagnostics *diagnostics_of(const Parser *parser) {
    return parser->reader.context->diagnostics;
}

/* ---- Names ---- */

static void define(Parser *parser, BodyParser *state, Name name, uint32_t meaning, const char *at) {
    if (!name.data) {
        if (name.number == NO_NUMBER)
            name.number = state->next_number;
        if (UNLIKELY(name.number < state->next_number))
            report(diagnostics_of(parser), position_at(parser, at),
                   "this must be numbered %u or higher, since numbers rise and count what has "
                   "no name",
                   state->next_number);
        state->next_number = name.number + 1;
    }
    if (UNLIKELY(name.data && parser->locals.named.count == 0))
        string_map_reserve(parser->builder->scratch, &parser->locals.named,
                           (uint32_t)(state->end - at) / BYTES_FOR_A_NAME);
    bool is_new = name_map_add(parser->builder->scratch, &parser->locals, name, meaning);
    if (UNLIKELY(!is_new && name.data))
        report(diagnostics_of(parser), position_at(parser, at), "'%%%.*s' is defined twice",
               (int)name.length, name.data);
}

static void settle_reference(Parser *parser, const Forward *forward) {
    Reader *reader = &parser->reader;
    const LlvmBody *body = parser->builder->body;
    uint32_t meaning = name_map_get(
        &parser->locals, (Name){forward->name.data, forward->name.length, forward->number});
    LlvmType type = meaning >= BLOCK_BIT ? LLVM_LABEL
                    : meaning            ? body->instructions.items[meaning - 1].type
                                         : LLVM_NO_TYPE;
    if (type == forward->type || (meaning && type == LLVM_NO_TYPE && forward->type != LLVM_LABEL)) {
        *forward->slot = meaning >= BLOCK_BIT ? meaning - BLOCK_BIT : meaning - 1;
        return;
    }
    String name = spelling_at(parser, parser->text + (forward->position - reader->start));
    if (!meaning)
        report(diagnostics_of(parser), forward->position, "'%.*s' is not defined",
               STRING_ARGUMENTS(name));
    else if (type != LLVM_NO_TYPE)
        report(diagnostics_of(parser), forward->position, "'%.*s' has the type '%s', not '%s'",
               STRING_ARGUMENTS(name), reader_type_name(reader, type),
               reader_type_name(reader, forward->type));
    *forward->slot = LLVM_CONSTANT_BIT;
    parser->builder->is_flow_broken |= forward->type == LLVM_LABEL;
}

/* ---- Blocks ---- */

/* Ends a block that lacks its terminator at `at`, unless a faulty instruction may have been it. */
static void end_unterminated_block(Parser *parser, BodyParser *state, const char *at) {
    const LlvmBody *body = parser->builder->body;
    if (body->instructions.count == parser->builder->block_first ||
        ARRAY_LAST(&body->instructions).opcode != LLVM_OP_FAULTY)
        report(diagnostics_of(parser), position_at(parser, at),
               "the block that ends here has no terminator, such as 'ret' or 'br'");
    builder_break_block(parser->builder);
    state->is_in_block = false;
}

static void begin_block(Parser *parser, BodyParser *state, Name name) {
    if (UNLIKELY(state->is_in_block))
        end_unterminated_block(parser, state, state->start);
    define(parser, state, name, BLOCK_BIT | parser->builder->body->blocks.count, state->start);
    state->is_in_block = true;
}

static void parse_label(Parser *parser, BodyParser *state) {
    Name name = scan_bare_name(parser, parser->at);
    expect(parser, ':');
    begin_block(parser, state, name);
}

/* ---- Statements ---- */

static _Noreturn void fault_opcode(Parser *parser, BodyParser *state, Word word) {
    if (word.class != WORD_UNSUPPORTED_OPCODE)
        fault_expected(parser, "an instruction");
    state->is_terminator = word.value;
    builder_refuse(parser->builder, spelling_at(parser, parser->at),
                   position_at(parser, parser->at));
}

/* `uselistorder T %v, {1, 0}` concerns only LLVM's own memory. */
static void skip_use_list_order(Parser *parser) {
    while (!accept(parser, ','))
        skip_token(parser);
    skip_token(parser);
}

static void name_result(Parser *parser, BodyParser *state, uint32_t index) {
    const LlvmBody *body = parser->builder->body;
    if (index != NO_INSTRUCTION && body->instructions.items[index].type != LLVM_VOID)
        define(parser, state, state->result, index + 1, state->start);
    else if (UNLIKELY(state->result.number != NO_NUMBER))
        FAULT_AT(parser, state->start, "an instruction with no result cannot have a name");
}

static uint32_t parse_by_opcode(Parser *parser, BodyParser *state, Word word) {
    Position position = position_at(parser, parser->at);
    if (UNLIKELY(word.class < WORD_OPCODE || word.class > WORD_EXCEPTION))
        fault_opcode(parser, state, word);
    advance_to(parser, word.end);
    if (UNLIKELY(word.class == WORD_EXCEPTION)) {
        state->is_terminator = word.value != EXCEPTION_LANDING_PAD;
        return parse_exception_handling(parser, word.value, position);
    }
    if (word.class == WORD_TAIL) {
        expect_word(parser, "call");
        word.value = LLVM_OP_CALL;
    }
    state->is_terminator = word.value <= LLVM_OP_UNREACHABLE;
    return parse_instruction(parser, word.value, position);
}

static void parse_operation(Parser *parser, BodyParser *state, Word word) {
    if (UNLIKELY(!state->is_in_block))
        begin_block(parser, state, (Name){.number = NO_NUMBER});
    uint32_t index = parse_by_opcode(parser, state, word);
    state->is_added = true;
    state->is_in_block = !state->is_terminator;
    name_result(parser, state, index);
    while (accept(parser, ',')) {
        LlvmAttachment attachment = parse_attachment(parser);
        if (index != NO_INSTRUCTION)
            builder_attach(parser->builder, index, attachment.kind, attachment.node);
    }
}

static void parse_statement(Parser *parser, BodyParser *state) {
    state->start = parser->at;
    state->result = (Name){.number = NO_NUMBER};
    state->is_terminator = false;
    state->is_added = false;
    if (*parser->at == '%') {
        state->result = scan_name(parser);
        expect(parser, '=');
        parse_operation(parser, state, peek_word(parser));
    } else if (*parser->at == '#') {
        if (!state->is_in_block)
            begin_block(parser, state, (Name){.number = NO_NUMBER});
        parse_debug_record(parser);
    } else {
        Word word = peek_word(parser);
        if (*word.end == ':' || *parser->at == '"')
            parse_label(parser, state);
        else if (UNLIKELY(is_at_word(parser, "uselistorder")))
            skip_use_list_order(parser);
        else
            parse_operation(parser, state, word);
    }
}

static void parse_statements(Reader *reader, void *argument) {
    Parser *parser = (Parser *)reader;
    BodyParser *state = argument;
    while (parser->at < state->end)
        parse_statement(parser, state);
}

/* ---- Recovery ---- */

static bool is_at_statement(const Parser *parser) {
    const char *at = parser->at;
    if (*at == '%' || *at == '"') {
        const char *after = skip_much_space(parser, at + spelling_at(parser, at).length);
        return *after == (*at == '%' ? '=' : ':');
    }
    Word word = peek_word(parser);
    return *at == '#' || *word.end == ':' ||
           (word.class >= WORD_OPCODE && word.class <= WORD_UNSUPPORTED_OPCODE);
}

/* Puts a stand-in for the faulty statement, and goes to the next line that starts another. */
static void recover(Parser *parser, BodyParser *state) {
    BodyBuilder *builder = parser->builder;
    if (!state->is_added && state->is_in_block) {
        uint32_t index = builder_add_faulty(builder, position_at(parser, state->start));
        if (state->result.number != NO_NUMBER)
            define(parser, state, state->result, index + 1, state->start);
        if (state->is_terminator) {
            builder_break_block(builder);
            state->is_in_block = false;
        }
    }
    builder->is_flow_broken |= !state->is_in_block;
    parser->at = state->start;
    do {
        const char *newline = memchr(parser->at, '\n', (size_t)(state->end - parser->at));
        advance_to(parser, newline ? newline : state->end);
    } while (parser->at < state->end && !is_at_statement(parser));
}

void parse_body(Reader *reader, BodyBuilder *builder) {
    Parser *parser = (Parser *)reader;
    LlvmBody *body = builder->body;
    const TextGlobal *text = &parser->globals.items[body->function->contents];
    BodyParser state = {.end = text->body_end};
    uint32_t length = (uint32_t)(text->body_end - text->end);
    parser->builder = builder;
    parser->locals = (NameMap){.dense_limit = length / 4 + body->parameter_count};
    ARRAY_RESERVE(builder->scratch, &body->instructions, length / BYTES_FOR_AN_INSTRUCTION);

    const char *name = parser->text + (body->function->position - reader->start);
    for (uint32_t i = 0; i < body->parameter_count; i++)
        define(parser, &state, text->parameter_names[i], i + 1, name);
    advance_to(parser, text->end + 1);
    while (!reader_try(reader, parse_statements, &state))
        recover(parser, &state);
    if (parser->at > state.end && !diagnostics_of(parser)->error_count)
        FAULT_AT(parser, state.end, "the body ends in the middle of an instruction");
    if (state.is_in_block || body->blocks.count == 0)
        end_unterminated_block(parser, &state, state.end);
    for (uint32_t i = 0; i < builder->forwards.count; i++)
        if (builder->forwards.items[i].slot)
            settle_reference(parser, &builder->forwards.items[i]);
}
