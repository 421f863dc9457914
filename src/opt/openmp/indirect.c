/* `declare target indirect`: device code may call such a function by its address on the host.
 *
 * clang defines a variable for each, which holds its address on the device. That gets a second
 * word, in which the host's runtime puts the other address, and calls through pointers look there.
 */
#include "opt/openmp/openmp.h"

enum { WORD = 8 };

static bool is_indirect_entry(const Program *program, const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->is_root &&
           string_starts_with(symbol->name, STRING("__omp_offloading_")) &&
           symbol->variable->size == WORD && symbol->variable->relocation_count == 1 &&
           symbol_at(program, symbol->variable->relocations->symbol)->kind == SYMBOL_FUNCTION;
}

void widen_indirect_entries(const Work *work) {
    Program *program = work->program;
    for (SymbolId id = 1; id < program->symbols.count; id++) {
        if (!is_indirect_entry(program, symbol_at(program, id)))
            continue;
        Variable *variable = symbol_at(program, id)->variable;
        variable->size = (uint64_t)2 * WORD;
        variable->bytes = ALLOCATE(program->arena, uint8_t, variable->size);
        variable->is_read_only = false;
        ARRAY_PUSH(program->arena, &work->openmp->indirect_entries, id);
    }
}

static bool calls_through_pointer(const Work *work, const Instruction *instruction) {
    return instruction->opcode == OP_CALL && !direct_callee(work->program, work->body, instruction);
}

static bool translate_callee(Copier *copier, Value value) {
    const Work *work = copier->context;
    Builder *builder = work->builder;
    if (!calls_through_pointer(work, instruction_at(copier->from, value)))
        return false;
    Value *address = &copier->map[call_operand(copier->from, value, 0)];
    Value given = copy_value(copier, call_operand(copier->from, value, 0));
    Access access = access_in(SPACE_GLOBAL, WORD);
    access.is_invariant = true;
    IdArray entries = work->openmp->indirect_entries;
    for (uint32_t i = 0; i < entries.count; i++) {
        Value entry = build_symbol(builder, entries.items[i]);
        Value on_host = build_load(builder, TYPE_I64, entry, WORD, access);
        *address = build_select(builder, build_compare(builder, IF_EQUAL, given, on_host),
                                build_load(builder, TYPE_I64, entry, 0, access), *address);
    }
    copy_instruction(copier, value);
    *address = given;
    return true;
}

bool translate_indirect_calls(Work *work) {
    return work->openmp && work->openmp->indirect_entries.count &&
           body_has(work, calls_through_pointer) && rewrite_body(work, translate_callee, work);
}
