/* A kernel's shared memory holds only the variables that it can reach through its calls. */
#include "sim/parse/parser.h"

#include <stdlib.h>

enum { DYNAMIC_ALIGNMENT = 128, MOST_LAID_OUT_BYTES = 1 << 23 };

typedef struct Search {
    Parser *parser;
    Function *kernel;
    uint32_t *visitor; /* for each symbol, the last kernel that reached it */
    IdArray pending;
    IdArray callable; /* the functions whose address is taken */
} Search;

static void reach(Search *search, const IdArray *symbols) {
    const Program *program = search->parser->program;
    for (uint32_t i = 0; i < symbols->count; i++) {
        uint32_t symbol =
            (uint32_t)(program_resolve(program, symbols->items[i]) - program->symbols.items);
        if (search->visitor[symbol] != search->kernel->symbol)
            ARRAY_PUSH(&search->parser->scratch, &search->pending, symbol);
        search->visitor[symbol] = search->kernel->symbol;
    }
}

/* Lists the kernel's static variables, and returns the alignment that the dynamic ones need. */
static uint32_t find_variables(Search *search) {
    Function *kernel = search->kernel;
    uint32_t alignment = DYNAMIC_ALIGNMENT;
    bool calls_indirectly = kernel->calls_indirectly;
    reach(search, &kernel->uses);
    if (calls_indirectly)
        reach(search, &search->callable);
    while (search->pending.count) {
        uint32_t index = ARRAY_POP(&search->pending);
        const Symbol *symbol = &search->parser->program->symbols.items[index];
        if (symbol->is_dynamic)
            alignment = max_u32(alignment, symbol->alignment);
        else if (symbol->space == SPACE_SHARED)
            ARRAY_PUSH(search->parser->arena, &kernel->shared, (SharedVariable){.symbol = index});
        if (!symbol->function || symbol->function->is_kernel)
            continue;
        reach(search, &symbol->function->uses);
        if (symbol->function->calls_indirectly && !calls_indirectly)
            reach(search, &search->callable);
        calls_indirectly |= symbol->function->calls_indirectly;
    }
    return alignment;
}

static int compare_variables(const void *left, const void *right) {
    return (int)((const SharedVariable *)left)->symbol -
           (int)((const SharedVariable *)right)->symbol;
}

static void lay_out_kernel(Search *search) {
    Function *kernel = search->kernel;
    const Symbol *symbols = search->parser->program->symbols.items;
    uint32_t dynamic_alignment = find_variables(search);
    if (kernel->shared.count)
        qsort(kernel->shared.items, kernel->shared.count, sizeof(SharedVariable),
              compare_variables);
    uint32_t next = FIRST_SHARED_ADDRESS;
    for (uint32_t i = 0; i < kernel->shared.count && next <= MOST_LAID_OUT_BYTES; i++) {
        SharedVariable *variable = &kernel->shared.items[i];
        const Symbol *symbol = &symbols[variable->symbol];
        variable->start = (uint32_t)align_up(next, symbol->alignment);
        variable->end = variable->start + (uint32_t)symbol->size;
        next = (uint32_t)align_up(variable->end + VARIABLE_GAP, 16);
        kernel->shared_size =
            (uint32_t)(align_up(kernel->shared_size, symbol->alignment) + symbol->size);
    }
    kernel->dynamic_shared_start = (uint32_t)align_up(next, dynamic_alignment);
    if (kernel->dynamic_shared_start > MOST_LAID_OUT_BYTES)
        fail(&search->parser->diagnostics, 0, "kernel '%s' uses too much shared memory",
             symbols[kernel->symbol].name.data);
}

void lay_out_shared_memory(Parser *parser) {
    const Program *program = parser->program;
    Search search = {.parser = parser,
                     .visitor = ALLOCATE(&parser->scratch, uint32_t, program->symbols.count)};
    for (uint32_t i = 1; i < program->symbols.count; i++)
        if (program->symbols.items[i].is_function && program->symbols.items[i].is_address_taken)
            ARRAY_PUSH(&parser->scratch, &search.callable, i);
    for (uint32_t i = 1; i < program->symbols.count; i++) {
        search.kernel = program->symbols.items[i].function;
        if (search.kernel && search.kernel->is_kernel)
            lay_out_kernel(&search);
    }
}
