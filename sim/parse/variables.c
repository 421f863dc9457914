/* Declarations of registers, parameters and variables, with their initializers. */
#include "sim/parse/parser.h"

enum { MOST_DIMENSIONS = 16, MOST_ALIGNMENT = 1 << 24, MOST_SHARED_VARIABLE_BYTES = 1 << 20 };
#define MOST_VARIABLE_BYTES ((uint64_t)1 << 40)

typedef struct Storage {
    const char *directive;
    Space space;
    BindingKind kind;
} Storage;

static const Storage storages[] = {
    {".reg", SPACE_GENERIC, BINDING_REGISTER}, {".param", SPACE_LOCAL, BINDING_LOCAL},
    {".local", SPACE_LOCAL, BINDING_LOCAL},    {".global", SPACE_GLOBAL, BINDING_SYMBOL},
    {".const", SPACE_CONST, BINDING_SYMBOL},   {".shared", SPACE_SHARED, BINDING_SYMBOL},
};

typedef struct Declaration {
    const Storage *storage;
    Type type;
    uint32_t vector_length;
    uint32_t alignment;
    bool is_managed;
    bool is_reference;
    String name;
    /* The bytes of the whole, of one element of the first dimension, and so on down to a scalar. A
     * vector counts as a dimension. The first is zero if its count is left open. */
    uint64_t sizes[MOST_DIMENSIONS + 2];
    uint32_t dimension_count;
} Declaration;

static const Storage *next_storage(const Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(storages); i++)
        if (string_is(parser->token.text, storages[i].directive))
            return &storages[i];
    return NULL;
}

bool at_declaration(const Parser *parser) {
    return parser->token.kind == TOKEN_DIRECTIVE && next_storage(parser);
}

static uint32_t parse_alignment(Parser *parser) {
    String where = parser->token.text;
    uint32_t alignment = (uint32_t)parse_count(parser, MOST_ALIGNMENT);
    if (!is_power_of_two(alignment))
        syntax_error(parser, where, "an alignment must be a power of two");
    return alignment;
}

static void parse_attribute(Parser *parser, Declaration *declaration) {
    String name = parser->token.text;
    if (take_directive(parser, ".align")) {
        declaration->alignment = parse_alignment(parser);
    } else if (take_directive(parser, ".ptr")) {
        /* What follows describes the memory that the parameter points at. */
        if (next_storage(parser))
            advance(parser);
        if (take_directive(parser, ".align"))
            parse_alignment(parser);
    } else if (take_directive(parser, ".attribute")) {
        expect(parser, '(');
        declaration->is_managed = take_directive(parser, ".managed");
        expect(parser, ')');
    } else if (take_directive(parser, ".v2") || take_directive(parser, ".v4")) {
        declaration->vector_length = (uint32_t)(name.data[2] - '0');
    } else if (take_directive(parser, ".texref") || take_directive(parser, ".surfref") ||
               take_directive(parser, ".samplerref")) {
        declaration->type = TYPE_B64;
        declaration->is_reference = true;
    } else {
        declaration->type = type_named((String){name.data + 1, name.length - 1});
        if (!declaration->type)
            syntax_error(parser, name, "'%.*s' is not a type", STRING_ARGUMENTS(name));
        advance(parser);
    }
}

static Declaration parse_type(Parser *parser) {
    String where = parser->token.text;
    Declaration declaration = {.storage = next_storage(parser), .vector_length = 1};
    if (!declaration.storage)
        syntax_error(parser, where, "expected a state space");
    advance(parser);
    while (parser->token.kind == TOKEN_DIRECTIVE)
        parse_attribute(parser, &declaration);
    bool is_register = declaration.storage->kind == BINDING_REGISTER;
    if (type_bits[declaration.type] < 8 && !(is_register && declaration.type == TYPE_PRED))
        syntax_error(parser, parser->token.text, "expected a type");
    if (declaration.storage->kind != BINDING_SYMBOL && !parser->function)
        syntax_error(parser, where, "'%.*s' belongs in a function", STRING_ARGUMENTS(where));
    if (!declaration.alignment)
        declaration.alignment =
            max_u32(1, type_bits[declaration.type] / 8 * declaration.vector_length);
    return declaration;
}

static void parse_name_and_dimensions(Parser *parser, Declaration *declaration) {
    uint64_t *sizes = declaration->sizes;
    uint32_t count = 0;
    declaration->name = expect_word(parser);
    while (take(parser, '[')) {
        if (count == MOST_DIMENSIONS)
            syntax_error(parser, declaration->name, "an array has at most %d dimensions",
                         MOST_DIMENSIONS);
        sizes[count++] = parser->token.kind == ']' ? 0 : parse_count(parser, MOST_VARIABLE_BYTES);
        expect(parser, ']');
    }
    if (declaration->vector_length > 1)
        sizes[count++] = declaration->vector_length;
    declaration->dimension_count = count;
    sizes[count] = max_u32(1, type_bits[declaration->type] / 8);
    while (count--)
        if (__builtin_mul_overflow(sizes[count], sizes[count + 1], &sizes[count]) ||
            sizes[count] > MOST_VARIABLE_BYTES)
            syntax_error(parser, declaration->name, "this variable is too large");
}

/* Reads `name`, `generic(name)`, and what is added to them; false if a number comes instead. */
static bool parse_address(Parser *parser, Relocation *relocation) {
    if (parser->token.kind != TOKEN_WORD || string_is(parser->token.text, "WARP_SZ"))
        return false;
    String name = expect_word(parser);
    relocation->is_generic = string_is(name, "generic") && take(parser, '(');
    if (relocation->is_generic) {
        name = expect_word(parser);
        expect(parser, ')');
    }
    const Binding *binding = look_up(parser, name);
    if (!binding || binding->kind != BINDING_SYMBOL ||
        parser->program->symbols.items[binding->value].space == SPACE_SHARED)
        syntax_error(parser, name, "'%.*s' is not a function, or a global or constant variable",
                     STRING_ARGUMENTS(name));
    relocation->symbol = binding->value;
    use_symbol(parser, binding->value, name);
    parser->program->symbols.items[binding->value].is_address_taken = true;
    if (parser->token.kind == '+' || parser->token.kind == '-')
        relocation->addend = (int64_t)parse_expression(parser).bits;
    return true;
}

static void add_bytes(Parser *parser, Symbol *variable, uint64_t offset, uint64_t bits,
                      uint32_t size) {
    if (!variable->data.count ||
        ARRAY_LAST(&variable->data).offset + ARRAY_LAST(&variable->data).bytes.count != offset)
        ARRAY_PUSH(parser->arena, &variable->data, (Datum){.offset = offset});
    Datum *datum = &ARRAY_LAST(&variable->data);
    for (uint32_t i = 0; i < size; i++)
        ARRAY_PUSH(parser->arena, &datum->bytes, (uint8_t)(bits >> 8 * i));
}

static void parse_element(Parser *parser, Symbol *variable, Type type, uint64_t offset) {
    Relocation relocation = {.offset = offset, .size = (uint8_t)min_u32(type_bits[type] / 8, 8)};
    uint64_t bits = 0;
    if (!parse_address(parser, &relocation))
        bits = number_as(parse_expression(parser), type);
    if (!relocation.symbol && take(parser, '(')) {
        /* The number was a mask, which picks one byte of what follows. */
        relocation.shift = (uint8_t)(trailing_zeros(bits) % 64);
        relocation.size = 1;
        bits = parse_address(parser, &relocation)
                   ? 0
                   : parse_expression(parser).bits >> relocation.shift;
        expect(parser, ')');
    }
    if (relocation.symbol)
        ARRAY_PUSH(parser->arena, &variable->relocations, relocation);
    add_bytes(parser, variable, offset, bits, relocation.size);
}

/* Reads the value of an element of dimension `depth`, and returns the offset at which it ends. */
static uint64_t parse_initializer(Parser *parser, const Declaration *declaration, Symbol *variable,
                                  uint32_t depth, uint64_t start) {
    uint32_t last = declaration->dimension_count;
    if (depth == last || parser->token.kind != '{') {
        parse_element(parser, variable, declaration->type, start);
        return start + declaration->sizes[last];
    }
    expect(parser, '{');
    uint64_t size = declaration->sizes[depth];
    uint64_t end = start;
    while (parser->token.kind != '}') {
        String where = parser->token.text;
        end = parse_initializer(parser, declaration, variable, depth + 1, end);
        if (end - start > (size || depth ? size : MOST_VARIABLE_BYTES))
            syntax_error(parser, where, "more values than the variable has elements");
        if (!take(parser, ','))
            break;
    }
    expect(parser, '}');
    return size ? start + size : end;
}

static void declare_variable(Parser *parser, const Declaration *declaration, Linkage linkage) {
    Space space = declaration->storage->space;
    String name = declaration->name;
    uint32_t index = declare_symbol(parser, name, linkage, declaration->type);
    Symbol *symbol = &parser->program->symbols.items[index];
    if (symbol->space && symbol->space != space)
        syntax_error(parser, name, "'%.*s' is declared in two state spaces",
                     STRING_ARGUMENTS(name));
    if (space == SPACE_SHARED && declaration->sizes[0] > MOST_SHARED_VARIABLE_BYTES)
        syntax_error(parser, name, "this variable is too large for shared memory");
    symbol->space = space;
    symbol->is_reference = declaration->is_reference;
    symbol->alignment = max_u32(symbol->alignment, declaration->alignment);

    Symbol value = {.size = declaration->sizes[0]};
    if (linkage == LINKAGE_COMMON)
        linkage = parser->token.kind == '=' ? LINKAGE_VISIBLE : LINKAGE_WEAK;
    if (space != SPACE_SHARED && take(parser, '=')) {
        uint64_t end = parse_initializer(parser, declaration, &value, 0, 0);
        value.size = value.size ? value.size : end;
    }
    if (linkage == LINKAGE_EXTERN) {
        symbol->is_dynamic = space == SPACE_SHARED && !symbol->is_defined;
    } else if (define_symbol(parser, index, name, linkage)) {
        symbol->is_dynamic = false;
        symbol->is_managed = declaration->is_managed;
        symbol->size = value.size;
        symbol->data = value.data;
        symbol->relocations = value.relocations;
    } else if (symbol->is_weak && value.size > symbol->size) {
        symbol->size = value.size;
    }
}

static Slot declare_register(Parser *parser, const Declaration *declaration) {
    Binding binding = {
        .name = declaration->name,
        .kind = BINDING_REGISTER,
        .type = declaration->type,
        .vector_length = (uint8_t)declaration->vector_length,
    };
    if (take(parser, '<')) {
        binding.kind = BINDING_REGISTER_RANGE;
        binding.size = (uint32_t)parse_count(parser, UINT32_MAX);
        binding.serial = ++parser->serial;
        expect(parser, '>');
    } else {
        binding.value = new_registers(parser, binding.type, binding.vector_length);
    }
    bind_name(parser, binding);
    return (Slot){.operand = binding.value,
                  .size = max_u32(1, min_u32(type_bits[binding.type] / 8, 8))};
}

/* Gives a variable room at the end of `*used` bytes. */
static Slot declare_bytes(Parser *parser, const Declaration *declaration, BindingKind kind,
                          uint32_t *used, uint32_t limit) {
    uint64_t offset = align_up(*used, declaration->alignment);
    if (offset + declaration->sizes[0] > limit)
        syntax_error(parser, declaration->name, "'%.*s' goes past the limit of %u bytes of %s",
                     STRING_ARGUMENTS(declaration->name), limit,
                     kind == BINDING_LOCAL ? "local memory" : "parameters");
    Slot slot = {.offset = (uint32_t)offset, .size = (uint32_t)declaration->sizes[0]};
    *used = slot.offset + slot.size;
    bind_name(parser, (Binding){.name = declaration->name,
                                .kind = kind,
                                .value = slot.offset,
                                .size = slot.size,
                                .type = declaration->type});
    return slot;
}

static Slot declare_local(Parser *parser, const Declaration *declaration) {
    Function *function = parser->function;
    Slot slot =
        declare_bytes(parser, declaration, BINDING_LOCAL, &parser->local_size, MOST_STACK_BYTES);
    function->local_size = max_u32(function->local_size, parser->local_size);
    function->local_alignment = max_u32(function->local_alignment, declaration->alignment);
    if (string_is(string_of(declaration->storage->directive), ".local"))
        parser->kept_local_size = parser->local_size;
    return slot;
}

void parse_declaration(Parser *parser, Linkage linkage) {
    Declaration declaration = parse_type(parser);
    do {
        parse_name_and_dimensions(parser, &declaration);
        if (declaration.storage->kind == BINDING_REGISTER)
            declare_register(parser, &declaration);
        else if (declaration.storage->kind == BINDING_LOCAL)
            declare_local(parser, &declaration);
        else
            declare_variable(parser, &declaration, linkage);
    } while (take(parser, ','));
    expect(parser, ';');
}

Slot parse_parameter(Parser *parser) {
    Function *function = parser->function;
    Declaration declaration = parse_type(parser);
    parse_name_and_dimensions(parser, &declaration);
    if (declaration.storage->kind == BINDING_REGISTER && !function->is_kernel)
        return declare_register(parser, &declaration);
    if (declaration.storage->kind != BINDING_LOCAL)
        syntax_error(parser, declaration.name, "a parameter must be in the .param space");
    if (!function->is_kernel && !declaration.sizes[0]) {
        Operand address = new_registers(parser, TYPE_B64, 1);
        bind_name(parser, (Binding){.name = declaration.name,
                                    .kind = BINDING_OPEN_PARAMETER,
                                    .value = address,
                                    .type = declaration.type});
        return (Slot){.operand = address, .is_open = true};
    }
    if (!function->is_kernel)
        return declare_local(parser, &declaration);
    return declare_bytes(parser, &declaration, BINDING_KERNEL_PARAMETER, &function->parameter_size,
                         MOST_PARAMETER_BYTES);
}
