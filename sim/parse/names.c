/* Scopes, and the registers, labels and symbols that their names stand for. */
#include "sim/parse/parser.h"

enum { MOST_SCOPES = 1000, MOST_REGISTER_BYTES = 1 << 30, MOST_INDEX_DIGITS = 9 };

void open_scope(Parser *parser) {
    if (parser->scopes.count == MOST_SCOPES)
        syntax_error(parser, parser->token.text, "blocks are nested more than %d deep",
                     MOST_SCOPES);
    ARRAY_PUSH(&parser->scratch, &parser->scopes,
               (Scope){parser->bindings.count, parser->label_uses.count, parser->local_size});
}

/* A label may be used before it is defined, so uses wait for the end of each scope around them. */
static void resolve_labels(Parser *parser, Scope scope) {
    uint32_t waiting = scope.first_label_use;
    for (uint32_t i = waiting; i < parser->label_uses.count; i++) {
        LabelUse use = parser->label_uses.items[i];
        uint32_t index = string_map_get(&parser->names, use.name);
        if (index >= scope.first_binding && parser->bindings.items[index].kind == BINDING_LABEL)
            parser->function->targets.items[use.target] = parser->bindings.items[index].value;
        else
            parser->label_uses.items[waiting++] = use;
    }
    parser->label_uses.count = waiting;
}

void close_scope(Parser *parser) {
    Scope scope = ARRAY_POP(&parser->scopes);
    resolve_labels(parser, scope);
    parser->local_size = max_u32(scope.local_size, parser->kept_local_size);
    while (parser->bindings.count > scope.first_binding) {
        Binding binding = ARRAY_POP(&parser->bindings);
        *string_map_slot(&parser->scratch, &parser->names, binding.name) = binding.shadowed;
    }
}

void parse_label_use(Parser *parser) {
    IdArray *targets = &parser->function->targets;
    LabelUse use = {expect_word(parser), targets->count};
    ARRAY_PUSH(&parser->scratch, &parser->label_uses, use);
    ARRAY_PUSH(parser->arena, targets, 0);
}

void bind_name(Parser *parser, Binding binding) {
    uint32_t *slot = string_map_slot(&parser->scratch, &parser->names, binding.name);
    bool is_range = binding.kind == BINDING_REGISTER_RANGE;
    if (*slot >= ARRAY_LAST(&parser->scopes).first_binding && !string_is(binding.name, "_") &&
        is_range == (parser->bindings.items[*slot].kind == BINDING_REGISTER_RANGE))
        syntax_error(parser, binding.name, "'%.*s' is declared twice",
                     STRING_ARGUMENTS(binding.name));
    binding.shadowed = *slot;
    *slot = parser->bindings.count;
    ARRAY_PUSH(&parser->scratch, &parser->bindings, binding);
}

const Binding *look_up(Parser *parser, String name) {
    uint32_t index = string_map_get(&parser->names, name);
    while (index && parser->bindings.items[index].kind == BINDING_REGISTER_RANGE)
        index = parser->bindings.items[index].shadowed;
    return index ? &parser->bindings.items[index] : NULL;
}

Operand new_registers(Parser *parser, Type type, uint32_t count) {
    Function *function = parser->function;
    uint32_t bits = type_bits[type];
    Operand first = function->register_size;
    if (first > MOST_REGISTER_BYTES)
        syntax_error(parser, parser->token.text, "this function has too many registers");
    function->register_size +=
        count * (type == TYPE_PRED ? OPERAND_ALIGNMENT : max_u32(bits, 32) / 8 * LANES);
    return first | (type == TYPE_PRED ? OPERAND_PREDICATE : bits > 32 ? OPERAND_WIDE : 0);
}

/* The innermost range that holds a name such as `%r12`, and the index in it. */
static const Binding *find_range(Parser *parser, String name, uint32_t *index) {
    const Binding *bindings = parser->bindings.items;
    uint32_t best = 0;
    uint32_t digits = 0;
    while (digits + 1 < name.length && digits < MOST_INDEX_DIGITS &&
           is_digit(name.data[name.length - 1 - digits]))
        digits++;
    for (; digits && !best; digits--) {
        String prefix = {name.data, name.length - digits};
        *index = 0;
        for (uint32_t i = prefix.length; i < name.length; i++)
            *index = 10 * *index + (uint32_t)(name.data[i] - '0');
        best = string_map_get(&parser->names, prefix);
        while (best &&
               (bindings[best].kind != BINDING_REGISTER_RANGE || *index >= bindings[best].size))
            best = bindings[best].shadowed;
    }
    return best ? &bindings[best] : NULL;
}

bool find_register(Parser *parser, String name, Binding *found) {
    uint32_t index = 0;
    const Binding *exact = look_up(parser, name);
    const Binding *range = find_range(parser, name, &index);
    if (!range || (exact && exact > range)) {
        if (exact)
            *found = *exact;
        return exact && exact->kind == BINDING_REGISTER;
    }
    uint64_t key = (uint64_t)range->serial << 32 | index;
    uint32_t *slot = integer_map_slot(&parser->scratch, &parser->range_operands, key);
    if (!*slot)
        *slot = new_registers(parser, range->type, range->vector_length);
    *found = *range;
    found->value = *slot;
    return true;
}

static uint32_t new_symbol(Parser *parser, String name, bool is_function, bool is_exported) {
    Program *program = parser->program;
    char *copy = memcpy(ALLOCATE(parser->arena, char, name.length + 1), name.data, name.length);
    Symbol symbol = {.name = {copy, name.length}, .is_function = is_function};
    uint32_t index = program->symbols.count;
    ARRAY_PUSH(parser->arena, &program->symbols, symbol);
    uint32_t *slot = string_map_slot(parser->arena, &program->names, symbol.name);
    if (is_exported || (!*slot && !parser->function))
        *slot = index;
    if (is_exported)
        *string_map_slot(&parser->scratch, &parser->exports, name) = index;
    return index;
}

uint32_t declare_symbol(Parser *parser, String name, Linkage linkage, Type type) {
    bool is_function = !type;
    const Binding *earlier = parser->function ? NULL : look_up(parser, name);
    bool is_exported = linkage != LINKAGE_INTERNAL;
    uint32_t symbol = earlier       ? earlier->value
                      : is_exported ? string_map_get(&parser->exports, name)
                                    : 0;
    if (!symbol)
        symbol = new_symbol(parser, name, is_function, is_exported);
    if (parser->program->symbols.items[symbol].is_function != is_function)
        syntax_error(parser, name, "'%.*s' is both a function and a variable",
                     STRING_ARGUMENTS(name));
    if (!earlier)
        bind_name(parser,
                  (Binding){.name = name, .kind = BINDING_SYMBOL, .value = symbol, .type = type});
    return symbol;
}

bool define_symbol(Parser *parser, uint32_t index, String name, Linkage linkage) {
    Symbol *symbol = &parser->program->symbols.items[index];
    if (symbol->is_defined && linkage == LINKAGE_WEAK)
        return false;
    if (symbol->is_defined && !symbol->is_weak)
        syntax_error(parser, name, "'%.*s' is defined twice", STRING_ARGUMENTS(name));
    symbol->is_defined = true;
    symbol->is_weak = linkage == LINKAGE_WEAK;
    symbol->alias_of = 0;
    return true;
}

void use_symbol(Parser *parser, uint32_t index, String name) {
    Symbol *symbol = &parser->program->symbols.items[index];
    if (!symbol->first_use)
        symbol->first_use = position_of(parser, name);
    if (parser->function && (symbol->is_function || symbol->space == SPACE_SHARED))
        ARRAY_PUSH(parser->arena, &parser->function->uses, index);
}
