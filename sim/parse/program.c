/* Modules, and the linking of them into a program. */
#include "sim/parse/parser.h"
#include "sim/run/runtime.h"

#include <stdlib.h>

#define MOST_DATA_BYTES ((uint64_t)1 << 44)

static void start_module(Parser *parser) {
    if (parser->scopes.count)
        close_scope(parser);
    open_scope(parser);
    parser->module_serial = ++parser->serial;
    if (!take(parser, TOKEN_NUMBER))
        syntax_error(parser, parser->token.text, "expected a version");
}

static void parse_target(Parser *parser) {
    do {
        String name = expect_word(parser);
        uint32_t number = 0;
        if (string_consume(&name, "sm_") || string_consume(&name, "compute_"))
            for (uint32_t i = 0; i < min_u32(name.length, 3) && is_digit(name.data[i]); i++)
                number = 10 * number + (uint32_t)(name.data[i] - '0');
        parser->program->architecture = max_u32(parser->program->architecture, number);
    } while (take(parser, ','));
}

static uint32_t parse_function_name(Parser *parser) {
    String name = expect_word(parser);
    const Binding *binding = look_up(parser, name);
    if (!binding || !parser->program->symbols.items[binding->value].is_function)
        syntax_error(parser, name, "'%.*s' is not a function", STRING_ARGUMENTS(name));
    return binding->value;
}

static void parse_alias(Parser *parser) {
    String name = parser->token.text;
    uint32_t alias = parse_function_name(parser);
    expect(parser, ',');
    String target_name = parser->token.text;
    uint32_t target = parse_function_name(parser);
    expect(parser, ';');
    Symbol *symbols = parser->program->symbols.items;
    if (program_resolve(parser->program, target) == &symbols[alias])
        syntax_error(parser, name, "'%.*s' is an alias of itself", STRING_ARGUMENTS(name));
    use_symbol(parser, target, target_name);
    if (define_symbol(parser, alias, name, LINKAGE_WEAK))
        symbols[alias].alias_of = target;
}

static Linkage parse_linkage(Parser *parser) {
    if (take_directive(parser, ".extern"))
        return LINKAGE_EXTERN;
    if (take_directive(parser, ".visible"))
        return LINKAGE_VISIBLE;
    if (take_directive(parser, ".weak"))
        return LINKAGE_WEAK;
    if (take_directive(parser, ".common"))
        return LINKAGE_COMMON;
    return LINKAGE_INTERNAL;
}

static void parse_definition(Parser *parser) {
    Linkage linkage = parse_linkage(parser);
    String word = parser->token.text;
    if (string_is(word, ".func") || string_is(word, ".entry"))
        parse_function(parser, linkage);
    else if (at_declaration(parser))
        parse_declaration(parser, linkage);
    else
        syntax_error(parser, word, "expected a function, a variable or a directive");
}

static void parse_directive(Parser *parser) {
    String word = parser->token.text;
    if (take_directive(parser, ".version")) {
        start_module(parser);
    } else if (take_directive(parser, ".target")) {
        parse_target(parser);
    } else if (take_directive(parser, ".address_size")) {
        if (parse_term(parser).bits != 64)
            syntax_error(parser, word, "addresses must have 64 bits");
    } else if (take_directive(parser, ".file")) {
        parse_file_directive(parser);
    } else if (take_directive(parser, ".section")) {
        while (parser->token.kind == TOKEN_DIRECTIVE || parser->token.kind == TOKEN_WORD)
            advance(parser);
        skip_braces(parser);
    } else if (take_directive(parser, ".pragma")) {
        skip_statement(parser);
    } else if (take_directive(parser, ".alias")) {
        parse_alias(parser);
    } else if (!take(parser, ';')) {
        parse_definition(parser);
    }
}

static void parse_source(Parser *parser, const Source *source) {
    String text = source->text;
    parser->text = text;
    parser->text_start =
        diagnostics_add_file(&parser->diagnostics, source->name, text.data, text.length, false);
    string_consume(&text, BYTE_ORDER_MARK);
    parser->cursor = text.data;
    parser->line = 1;
    advance(parser);
    if (!string_is(parser->token.text, ".version"))
        syntax_error(parser, parser->token.text, "PTX must start with .version");
    while (parser->token.kind != TOKEN_END)
        parse_directive(parser);
}

static void resolve_undefined(Parser *parser) {
    Program *program = parser->program;
    for (uint32_t i = 1; i < program->symbols.count; i++) {
        Symbol *symbol = &program->symbols.items[i];
        if (symbol->is_defined || symbol->is_dynamic || !symbol->first_use)
            continue;
        symbol->builtin = symbol->is_function ? builtin_named(symbol->name) : NULL;
        if (symbol->builtin)
            program->uses_heap |= symbol->builtin->uses_heap;
        else
            report(&parser->diagnostics, symbol->first_use, "'%s' is not defined",
                   symbol->name.data);
    }
    stop_on_errors(&parser->diagnostics);
}

/* Returns the bytes that the variables themselves take. */
static uint64_t lay_out_space(Parser *parser, Space space) {
    Program *program = parser->program;
    uint64_t total = 0;
    for (uint32_t i = 1; i < program->symbols.count; i++) {
        Symbol *symbol = &program->symbols.items[i];
        if (symbol->space != space || !symbol->is_defined)
            continue;
        /* No more alignment than was asked for, so that code that assumes more is caught. */
        symbol->offset = align_up(program->data_size + VARIABLE_GAP, symbol->alignment);
        program->data_size = symbol->offset + symbol->size;
        program->data_alignment = max_u32(program->data_alignment, symbol->alignment);
        total += symbol->size;
        if (program->data_size > MOST_DATA_BYTES)
            fail(&parser->diagnostics, 0, "the variables are too large");
        ARRAY_PUSH(parser->arena, &program->placed, i);
    }
    return total;
}

static void link_program(Parser *parser) {
    Program *program = parser->program;
    resolve_undefined(parser);
    uint64_t constant_size = lay_out_space(parser, SPACE_CONST);
    if (constant_size > MOST_CONSTANT_BYTES)
        fail(&parser->diagnostics, 0, "the constant variables take more than %d bytes",
             MOST_CONSTANT_BYTES);
    program->constant_size = (uint32_t)constant_size;
    lay_out_space(parser, SPACE_GLOBAL);
    lay_out_shared_memory(parser);
    uint32_t size = parser->constants.count;
    char *room = ALLOCATE_RAW(parser->arena, char, size + OPERAND_ALIGNMENT);
    program->constants = room + (-(uintptr_t)room & (OPERAND_ALIGNMENT - 1));
    if (size)
        memcpy(program->constants, parser->constants.items, size);
}

static CUresult build(Parser *parser, const Source *sources, size_t count) {
    Program *program = parser->program;

    program->arena.escape = parser->scratch.escape = parser->diagnostics.log.escape =
        &parser->escape;
    switch (setjmp(parser->escape)) {
    case ESCAPE_ERROR:
        return CUDA_ERROR_INVALID_PTX;
    case ESCAPE_OUT_OF_MEMORY:
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    ARRAY_PUSH(parser->arena, &program->symbols, (Symbol){0});
    ARRAY_PUSH(parser->arena, &program->lines, (SourceLine){0});
    ARRAY_PUSH(parser->arena, &program->files, (String){0});
    ARRAY_PUSH(parser->arena, &program->places, (Place){0});
    ARRAY_PUSH(&parser->scratch, &parser->bindings, (Binding){0});
    for (size_t i = 0; i < count; i++)
        parse_source(parser, &sources[i]);
    if (program_find(program, "cudaCGSynchronize") ||
        program_find(program, "cudaCGSynchronizeGrid"))
        parse_source(parser,
                     &(Source){STRING("the device runtime"), string_of(grid_barrier_source)});
    link_program(parser);
    return CUDA_SUCCESS;
}

CUresult program_load(Program **loaded, const Source *sources, size_t count,
                      unsigned most_vector_bits, char **log) {
    Program *program = calloc(1, sizeof *program);
    if (!program)
        return CUDA_ERROR_OUT_OF_MEMORY;
    Parser parser = {
        .program = program, .arena = &program->arena, .most_vector_bits = most_vector_bits};
    parser.diagnostics.arena = &parser.scratch;
    CUresult result = build(&parser, sources, count);
    program->arena.escape = NULL;
    arena_free(&parser.scratch);
    Text *text = &parser.diagnostics.log;
    if (result == CUDA_ERROR_INVALID_PTX) {
        text->data[text->length] = '\0';
        *log = text->data;
    } else {
        free(text->data);
    }
    if (result == CUDA_SUCCESS)
        *loaded = program;
    else
        program_free(program);
    return result;
}

void program_free(Program *program) {
    arena_free(&program->arena);
    free(program);
}

const Symbol *program_resolve(const Program *program, uint32_t symbol) {
    while (program->symbols.items[symbol].alias_of)
        symbol = program->symbols.items[symbol].alias_of;
    return &program->symbols.items[symbol];
}

const Symbol *program_find(const Program *program, const char *name) {
    uint32_t symbol = string_map_get(&program->names, string_of(name));
    return symbol ? program_resolve(program, symbol) : NULL;
}

const Symbol *program_function_at(const Program *program, uint64_t address) {
    uint64_t index = (address - FUNCTION_WINDOW) / FUNCTION_SPACING;
    if (address % FUNCTION_SPACING || index >= program->symbols.count)
        return NULL;
    const Symbol *symbol = program_resolve(program, (uint32_t)index);
    return symbol->function || symbol->builtin ? symbol : NULL;
}

static uint64_t relocated(const Program *program, const Relocation *relocation) {
    const Symbol *symbol = program_resolve(program, relocation->symbol);
    uint64_t address = symbol->offset;
    if (symbol->is_function)
        address = FUNCTION_WINDOW + FUNCTION_SPACING * (uint64_t)(symbol - program->symbols.items);
    else if (symbol->space == SPACE_GLOBAL || relocation->is_generic)
        address += (uintptr_t)program->data;
    return (address + (uint64_t)relocation->addend) >> relocation->shift;
}

static void initialize(const Program *program, const Symbol *symbol) {
    char *start = program->data + symbol->offset;
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const Datum *datum = &symbol->data.items[i];
        memcpy(start + datum->offset, datum->bytes.items, datum->bytes.count);
    }
    for (uint32_t i = 0; i < symbol->relocations.count; i++) {
        const Relocation *relocation = &symbol->relocations.items[i];
        uint64_t value = relocated(program, relocation);
        memcpy(start + relocation->offset, &value, relocation->size);
    }
}

void program_reset(const Program *program) {
    for (uint32_t i = 0; i < program->placed.count; i++) {
        const Symbol *symbol = &program->symbols.items[program->placed.items[i]];
        if (symbol->is_managed || symbol->is_reference)
            continue;
        memset(program->data + symbol->offset, 0, symbol->size);
        initialize(program, symbol);
    }
}

void program_place(Program *program, char *data) {
    program->data = data;
    for (uint32_t i = 0; i < program->placed.count; i++)
        initialize(program, &program->symbols.items[program->placed.items[i]]);
    for (uint32_t i = 0; i < program->address_constants.count; i++) {
        const AddressConstant *constant = &program->address_constants.items[i];
        uint64_t value = relocated(program, &constant->relocation);
        size_t size = constant->operand & OPERAND_WIDE ? 8 : 4;
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy(program->constants + (constant->operand & -OPERAND_ALIGNMENT) + lane * size,
                   &value, size);
    }
}
