/* Nothing links a program's PTX with other code, so what it lacks is an error here. */
#include "opt/openmp/openmp.h"

static bool is_in_driver(String name) {
    return string_is(name, "vprintf") || string_is(name, "malloc") || string_is(name, "free") ||
           string_is(name, "__assertfail");
}

/* The place of the first instruction that uses an address, or else that of the function. */
static Position position_of_use(const Work *work, Value address) {
    for (Value value = address + 1; value < work->body->instructions.count; value++) {
        const Instruction *user = instruction_at(work->body, value);
        ValueList operands = operands_of(work->body, user);
        for (uint32_t i = 0; i < operands.count; i++)
            if (operands.items[i] == address && user->place)
                return place_position(work->program, user->place);
    }
    return symbol_at(work->program, work->symbol)->position;
}

static void report_undefined(Diagnostics *diagnostics, Position position, String name) {
    if (string_is(name, "__kmpc_task_allow_completion_event"))
        report(diagnostics, position,
               "a task on the device runs at once, and cannot have a `detach` clause");
    else if (string_starts_with(name, STRING("__kmpc_")) ||
             string_starts_with(name, STRING("omp_")) || string_starts_with(name, STRING("ompc_")))
        report(diagnostics, position,
               "'%.*s' is a part of OpenMP that is not available on the device",
               STRING_ARGUMENTS(name));
    else
        report(diagnostics, position,
               "'%.*s' is not defined for the device; its definition needs `#pragma omp declare "
               "target`, in a source of the same program or library",
               STRING_ARGUMENTS(name));
}

void report_undefined_symbols(const Work *work) {
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *address = instruction_at(work->body, value);
        if (address->opcode != OP_SYMBOL || !work->uses[value])
            continue;
        const Symbol *symbol = symbol_at(work->program, address->operands[0]);
        if (symbol->linkage != LINKAGE_IMPORTED || symbol->space == SPACE_SHARED ||
            is_in_driver(symbol->name) || facts_of(work, address->operands[0])->is_reported)
            continue;
        facts_of(work, address->operands[0])->is_reported = true;
        report_undefined(work->program->diagnostics, position_of_use(work, value), symbol->name);
    }
}
