/* Prints module-level variables, and references to textures, surfaces and samplers.
 *
 * An initializer may name only what is already declared, and the one way to declare a variable
 * ahead is as .extern, which only an exported definition can satisfy. So a cycle is broken by
 * exporting one of its variables. */
#include "ptx/print.h"

static bool is_data(const Symbol *symbol) {
    return symbol->is_used && symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_ALIAS;
}

/* A symbol on the path of a depth-first search, and the next of its relocations to follow. */
typedef struct Visit {
    SymbolId symbol;
    uint32_t relocation;
} Visit;

IdArray order_variables(Printer *printer) {
    enum { UNSEEN, ON_PATH, ORDERED };
    const Program *program = printer->program;
    Arena *arena = program->scratch;
    uint8_t *states = ALLOCATE(arena, uint8_t, program->symbols.count);
    ARRAY(Visit) path = {0};
    IdArray order = {0};
    for (SymbolId root = 1; root < program->symbols.count; root++) {
        if (states[root] == UNSEEN && is_data(symbol_at(program, root)))
            ARRAY_PUSH(arena, &path, (Visit){root, 0});
        while (path.count) {
            Visit *visit = &ARRAY_LAST(&path);
            const Symbol *symbol = symbol_at(program, visit->symbol);
            states[visit->symbol] = ON_PATH;
            if (symbol->kind != SYMBOL_VARIABLE ||
                visit->relocation == symbol->variable->relocation_count) {
                states[visit->symbol] = ORDERED;
                ARRAY_PUSH(arena, &order, visit->symbol);
                path.count--;
                continue;
            }
            SymbolId next = symbol->variable->relocations[visit->relocation++].symbol;
            if (states[next] == ON_PATH)
                printer->symbols[next].is_named_early = true;
            else if (states[next] == UNSEEN && is_data(symbol_at(program, next)))
                ARRAY_PUSH(arena, &path, (Visit){next, 0});
        }
    }
    return order;
}

const char *linkage_directive(Printer *printer, const Symbol *symbol) {
    switch (symbol->linkage) {
    case LINKAGE_INTERNAL:
        return "";
    case LINKAGE_EXPORTED:
        return ".visible ";
    case LINKAGE_IMPORTED:
    case LINKAGE_IMPORTED_WEAK:
        return ".extern ";
    default: {
        bool is_common = symbol->linkage == LINKAGE_COMMON && symbol->space == SPACE_GLOBAL &&
                         target_has(printer->target, FEATURE_COMMON);
        require_feature(printer, is_common ? FEATURE_COMMON : FEATURE_WEAK);
        return is_common ? ".common " : ".weak ";
    }
    }
}

/* The widest element that suits, since ptxas's time goes by their number. It is a byte if some
 * address cannot be an element. */
static unsigned element_size(const Variable *variable) {
    if (!variable->relocation_count)
        return 1U << trailing_zeros(variable->size | variable->alignment | 8);
    unsigned size = variable->relocations[0].size;
    for (uint32_t i = 0; i < variable->relocation_count; i++)
        if (variable->relocations[i].size != size || variable->relocations[i].offset % size)
            return 1;
    return variable->size % size ? 1 : size;
}

static void print_relocation(Printer *printer, const Relocation *relocation) {
    const Symbol *symbol = symbol_at(printer->program, relocation->symbol);
    bool is_variable = symbol->kind == SYMBOL_VARIABLE;
    if (is_variable && symbol->space != SPACE_GLOBAL && symbol->space != SPACE_CONSTANT)
        FAIL(printer, "an initializer cannot hold the address of '%.*s', which is in %s memory",
             STRING_ARGUMENTS(symbol->name), space_name(symbol->space));
    if (!is_variable && relocation->addend)
        FAIL(printer, "an initializer cannot add an offset to the address of '%.*s'",
             STRING_ARGUMENTS(symbol->name));
    if (symbol->kind == SYMBOL_FUNCTION && symbol->function->is_kernel)
        require_feature(printer, FEATURE_KERNEL_ADDRESS);
    bool is_generic = is_variable && relocation->is_generic;
    if (is_generic)
        require_feature(printer, FEATURE_GENERIC_INITIALIZER);
    put(printer, is_generic ? "generic(#n)#o" : "#n#o", relocation->symbol, relocation->addend);
}

/* An address as single bytes, each of which a mask picks out. */
static void print_packed_relocation(Printer *printer, const Relocation *relocation) {
    require_feature(printer, FEATURE_PACKED_ADDRESS);
    for (unsigned i = 0; i < relocation->size; i++) {
        text_put(printer->text, i ? ", 0x" : "0x");
        text_hex(printer->text, (uint64_t)0xFF << 8 * i, 2 * i + 2);
        text_char(printer->text, '(');
        print_relocation(printer, relocation);
        text_char(printer->text, ')');
    }
}

/* How many bytes need printing: PTX fills the rest with zeros. */
static uint64_t initialized_size(const Variable *variable) {
    uint64_t least = 0;
    if (variable->relocation_count)
        least = variable->relocations[variable->relocation_count - 1].offset + 1;
    uint64_t size = variable->bytes ? variable->size : least;
    while (size > least && !variable->bytes[size - 1])
        size--;
    return size;
}

static void print_initializer(Printer *printer, const Variable *variable) {
    unsigned size = element_size(variable);
    uint64_t end = initialized_size(variable);
    uint32_t next = 0;
    for (uint64_t offset = 0; offset < end;) {
        text_put(printer->text, offset ? ", " : " = {");
        if (next < variable->relocation_count && variable->relocations[next].offset == offset) {
            const Relocation *relocation = &variable->relocations[next++];
            if (size == 1)
                print_packed_relocation(printer, relocation);
            else
                print_relocation(printer, relocation);
            offset += relocation->size;
            continue;
        }
        uint64_t element = 0;
        for (unsigned i = size; variable->bytes && i-- > 0;)
            element = element << 8 | variable->bytes[offset + i];
        text_unsigned(printer->text, element);
        offset += size;
    }
    if (end)
        text_char(printer->text, '}');
}

/* All but the initializer. */
static void print_declarator(Printer *printer, SymbolId id, const char *linkage) {
    const Symbol *symbol = symbol_at(printer->program, id);
    const Variable *variable = symbol->variable;
    if (symbol->space < SPACE_GLOBAL || symbol->space > SPACE_CONSTANT)
        FAIL(printer, "PTX has no variables in %s memory outside functions",
             space_name(symbol->space));
    if (variable->is_managed && symbol->space != SPACE_GLOBAL)
        FAIL(printer, "a managed variable must be in global memory");
    if (variable->is_managed)
        require_feature(printer, FEATURE_MANAGED);
    /* An array of no length is an unknown length in PTX. */
    unsigned size = variable->size ? element_size(variable) : 1;
    bool has_length = variable->size || symbol->linkage < LINKAGE_IMPORTED;
    put(printer, "#s.#s #s.align #u .#s #S[", linkage, space_name(symbol->space),
        variable->is_managed ? ".attribute(.managed) " : "", max_u32(variable->alignment, size),
        size == 1 && !variable->relocation_count ? "b8"
                                                 : spell(integer_type_of_size(size), AS_MEMORY),
        printer->symbols[id].name);
    if (has_length)
        text_unsigned(printer->text, variable->size ? variable->size / size : 1);
    text_char(printer->text, ']');
}

static void print_variable(Printer *printer, SymbolId id) {
    static const char *const references[] = {
        [SYMBOL_TEXTURE] = "texref", [SYMBOL_SURFACE] = "surfref", [SYMBOL_SAMPLER] = "samplerref"};
    const Symbol *symbol = symbol_at(printer->program, id);
    SymbolState *state = &printer->symbols[id];
    printer->place = symbol->position;
    const char *linkage = linkage_directive(printer, symbol);
    if (symbol->kind != SYMBOL_VARIABLE) {
        /* The host binds a reference by its name, so no other module defines it. */
        put(printer, "#s.global .#s #S", symbol->linkage < LINKAGE_IMPORTED ? linkage : "",
            references[symbol->kind], state->name);
    } else {
        bool must_export = state->is_named_early && symbol->linkage == LINKAGE_INTERNAL;
        print_declarator(printer, id, must_export ? ".visible " : linkage);
        if (symbol->space != SPACE_SHARED)
            print_initializer(printer, symbol->variable);
    }
    text_put(printer->text, ";\n");
    state->is_declared = true;
}

void print_variables(Printer *printer, IdArray order) {
    if (order.count)
        text_char(printer->text, '\n');
    for (uint32_t i = 0; i < order.count; i++) {
        SymbolId id = order.items[i];
        if (printer->symbols[id].is_named_early) {
            printer->place = symbol_at(printer->program, id)->position;
            print_declarator(printer, id, ".extern ");
            text_put(printer->text, ";\n");
        }
    }
    for (uint32_t i = 0; i < order.count; i++)
        print_variable(printer, order.items[i]);
}
