/* Functions and kernels: their headers, and the statements of their bodies. */
#include "sim/parse/parser.h"

enum { MOST_DIMENSION = 1 << 16, STACK_ALIGNMENT = 16 };

/* Each module numbers its files for itself, and may name them after their first use. */
static uint32_t parse_file_index(Parser *parser) {
    Program *program = parser->program;
    uint64_t key = (uint64_t)parser->module_serial << 32 | parse_count(parser, UINT32_MAX);
    uint32_t *slot = integer_map_slot(&parser->scratch, &parser->file_indexes, key);
    if (!*slot) {
        *slot = program->files.count;
        ARRAY_PUSH(parser->arena, &program->files, STRING("?"));
    }
    return *slot;
}

static bool is_octal(char character) {
    return character >= '0' && character <= '7';
}

static String unescape(Parser *parser, String quoted) {
    char *text = ALLOCATE_RAW(parser->arena, char, quoted.length);
    uint32_t length = 0;
    const char *end = quoted.data + quoted.length - 1;
    for (const char *next = quoted.data + 1; next < end; next++) {
        bool is_escaped = *next == '\\';
        next += is_escaped;
        int character = (unsigned char)*next;
        if (is_escaped && end - next >= 3 && is_octal(next[0]) && is_octal(next[1]) &&
            is_octal(next[2])) {
            character = (next[0] - '0') << 6 | (next[1] - '0') << 3 | (next[2] - '0');
            next += 2;
        }
        text[length++] = (char)character;
    }
    return (String){text, length};
}

void parse_file_directive(Parser *parser) {
    uint32_t file = parse_file_index(parser);
    /* Of a folder and a name, the name is kept. */
    for (; parser->token.kind == TOKEN_STRING; advance(parser))
        parser->program->files.items[file] = unescape(parser, parser->token.text);
    while (take(parser, ','))
        parse_term(parser);
}

/* Reads a file, a line and a column, and returns where the latest SourceLine for them is noted. */
static uint32_t *parse_source_position(Parser *parser, SourceLine *line) {
    line->file = parse_file_index(parser);
    line->line = (uint32_t)parse_count(parser, UINT32_MAX);
    uint64_t column = parse_count(parser, UINT32_MAX);
    uint64_t key = (uint64_t)line->file << 44 ^ (uint64_t)line->line << 16 ^ column;
    return integer_map_slot(&parser->scratch, &parser->line_indexes, key);
}

static uint32_t add_source_line(Parser *parser, SourceLine line) {
    ARRAY_PUSH(parser->arena, &parser->program->lines, line);
    return parser->program->lines.count - 1;
}

static void parse_location(Parser *parser) {
    SourceLine line = {0};
    uint32_t *noted = parse_source_position(parser, &line);
    uint32_t earlier = *noted;
    uint32_t index = *noted = add_source_line(parser, line);
    while (take(parser, ',')) {
        if (string_is(expect_word(parser), "function_name")) {
            advance(parser);
            if (take(parser, '+'))
                parse_term(parser);
            continue;
        }
        SourceLine call = {0};
        uint32_t caller = *parse_source_position(parser, &call);
        caller = caller == index ? earlier : caller;
        if (!caller)
            caller = add_source_line(parser, call);
        parser->program->lines.items[index].inlined_at = caller;
    }
    parser->source_line = line.line ? index : 0;
}

static void parse_branch_targets(Parser *parser, String name) {
    IdArray *targets = &parser->function->targets;
    uint32_t first = targets->count;
    bind_name(parser, (Binding){.name = name, .kind = BINDING_TARGETS, .value = first});
    ARRAY_PUSH(parser->arena, targets, 0);
    do
        parse_label_use(parser);
    while (take(parser, ','));
    targets->items[first] = targets->count - first - 1;
    expect(parser, ';');
}

static void parse_label(Parser *parser, String name) {
    if (take_directive(parser, ".branchtargets"))
        parse_branch_targets(parser, name);
    else if (take_directive(parser, ".callprototype") || take_directive(parser, ".calltargets"))
        skip_statement(parser);
    else
        bind_name(parser,
                  (Binding){.name = name, .kind = BINDING_LABEL, .value = parser->code.count});
}

static void parse_body_directive(Parser *parser) {
    String name = parser->token.text;
    if (take_directive(parser, ".loc"))
        parse_location(parser);
    else if (at_declaration(parser))
        parse_declaration(parser, LINKAGE_INTERNAL);
    else if (take_directive(parser, ".extern"))
        parse_declaration(parser, LINKAGE_EXTERN);
    else if (take_directive(parser, ".pragma"))
        skip_statement(parser);
    else if (take_directive(parser, ".file"))
        parse_file_directive(parser);
    else
        syntax_error(parser, name, "'%.*s' cannot stand in a function", STRING_ARGUMENTS(name));
}

static void start_statement(Parser *parser) {
    Program *program = parser->program;
    parser->temporaries_used = 0;
    parser->place = program->places.count;
    ARRAY_PUSH(parser->arena, &program->places, (Place){parser->token.line, parser->source_line});
}

static void parse_statement(Parser *parser) {
    if (parser->token.kind == TOKEN_DIRECTIVE) {
        parse_body_directive(parser);
        return;
    }
    start_statement(parser);
    Operand guard = take(parser, '@') ? parse_scalar(parser, TYPE_PRED) : 0;
    String word = parser->token.text;
    if (!take(parser, TOKEN_WORD))
        syntax_error(parser, word, "expected an instruction");
    if (!guard && take(parser, ':'))
        parse_label(parser, word);
    else
        parse_instruction(parser, guard, word);
}

static void parse_body(Parser *parser) {
    uint32_t outer_scopes = parser->scopes.count;
    parser->code.count = 0;
    parser->temporaries.count = 0;
    parser->source_line = 0;
    do {
        if (take(parser, '{')) {
            open_scope(parser);
        } else if (parser->token.kind == '}') {
            start_statement(parser);
            close_scope(parser);
            advance(parser);
        } else if (!take(parser, ';')) {
            parse_statement(parser);
        }
    } while (parser->scopes.count > outer_scopes);
    if (parser->label_uses.count) {
        String name = parser->label_uses.items[0].name;
        syntax_error(parser, name, "there is no label '%.*s'", STRING_ARGUMENTS(name));
    }
    emit_plain(parser, "ret");
    lay_out_code(parser);
}

static void parse_parameters(Parser *parser, SlotArray *slots) {
    if (!take(parser, '('))
        return;
    while (!take(parser, ')')) {
        if (slots->count)
            expect(parser, ',');
        Slot slot = parse_parameter(parser);
        ARRAY_PUSH(parser->arena, slots, slot);
    }
}

static void parse_dimensions(Parser *parser, uint32_t dimensions[3]) {
    dimensions[0] = (uint32_t)parse_count(parser, MOST_DIMENSION);
    for (int i = 1; i < 3; i++)
        dimensions[i] = take(parser, ',') ? (uint32_t)parse_count(parser, MOST_DIMENSION) : 1;
}

/* Of the directives between the header and the body, those that only tune the code are skipped. */
static void parse_tuning(Parser *parser, Function *function) {
    static const char *const skipped[] = {".minnctapersm", ".maxnctapersm",
                                          ".maxnreg",      ".noreturn",
                                          ".abi_preserve", ".abi_preserve_control"};
    for (size_t i = 0; i < COUNT_OF(skipped); i++) {
        if (take_directive(parser, skipped[i])) {
            take(parser, TOKEN_NUMBER);
            return;
        }
    }
    if (take_directive(parser, ".maxntid")) {
        uint32_t most[3];
        parse_dimensions(parser, most);
        uint64_t threads = (uint64_t)most[0] * most[1] * most[2];
        function->most_threads = threads < MOST_DIMENSION ? (uint32_t)threads : MOST_DIMENSION;
    } else if (take_directive(parser, ".reqntid")) {
        parse_dimensions(parser, function->required_block);
    } else if (take_directive(parser, ".reqnctapercluster")) {
        parse_dimensions(parser, function->required_cluster);
    } else if (take_directive(parser, ".maxclusterrank")) {
        function->most_cluster_blocks = (uint32_t)parse_count(parser, UINT32_MAX);
    } else if (take_directive(parser, ".explicitcluster")) {
        function->needs_cluster = true;
    } else if (take_directive(parser, ".blocksareclusters")) {
        function->grid_counts_clusters = true;
    } else if (take_directive(parser, ".pragma")) {
        skip_statement(parser);
    } else {
        syntax_error(parser, parser->token.text, "expected the function's body");
    }
}

/* The name follows the results, but must be declared outside their scope; so look ahead for it. */
static String peek_function_name(Parser *parser) {
    Token token = parser->token;
    const char *cursor = parser->cursor;
    uint32_t line = parser->line;
    if (parser->token.kind == '(')
        while (!take(parser, ')') && parser->token.kind != TOKEN_END)
            advance(parser);
    String name = expect_word(parser);
    parser->token = token;
    parser->cursor = cursor;
    parser->line = line;
    return name;
}

void parse_function(Parser *parser, Linkage linkage) {
    Function *function = ALLOCATE(parser->arena, Function, 1);
    function->is_kernel = string_is(parser->token.text, ".entry");
    function->register_size = FIRST_REGISTER_OFFSET;
    function->local_alignment = STACK_ALIGNMENT;
    advance(parser);
    String name = peek_function_name(parser);
    function->symbol = declare_symbol(parser, name, linkage, TYPE_NONE);

    open_scope(parser);
    parser->function = function;
    parser->local_size = parser->kept_local_size = 0;
    parse_parameters(parser, &function->results);
    expect_word(parser);
    parse_parameters(parser, &function->parameters);
    while (parser->token.kind == TOKEN_DIRECTIVE)
        parse_tuning(parser, function);
    if (parser->token.kind == '{') {
        parse_body(parser);
        if (define_symbol(parser, function->symbol, name, linkage))
            parser->program->symbols.items[function->symbol].function = function;
    } else {
        expect(parser, ';');
    }
    close_scope(parser);
    parser->function = NULL;
}
