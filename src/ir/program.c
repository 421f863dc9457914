#include "ir/program.h"

void program_start(Program *program, Arena *arena, Arena *scratch, Diagnostics *diagnostics,
                   const Options *options) {
    *program = (Program){
        .arena = arena, .scratch = scratch, .diagnostics = diagnostics, .options = options};
    ARRAY_PUSH(arena, &program->symbols, (Symbol){.kind = SYMBOL_ALIAS});
    ARRAY_PUSH(arena, &program->signatures, (Signature){0});
    ARRAY_PUSH(arena, &program->templates, (Template){0});
}

SymbolId program_add_symbol(Program *program, Symbol symbol) {
    if (symbol.kind == SYMBOL_FUNCTION)
        symbol.function = ALLOCATE(program->arena, Function, 1);
    else if (symbol.kind == SYMBOL_VARIABLE)
        symbol.variable = ALLOCATE(program->arena, Variable, 1);
    ARRAY_PUSH(program->arena, &program->symbols, symbol);
    return program->symbols.count - 1;
}

/* The slot of a key that lies in scratch memory. The map gets its own copy of a new key. */
static uint32_t *intern_key(Program *program, StringMap *map, String key) {
    if (!string_map_get(map, key))
        key = arena_copy_string(program->arena, key);
    return string_map_slot(program->arena, map, key);
}

static void add_parameter_to_key(Arena *arena, IdArray *key, const Parameter *parameter,
                                 const Piece *pieces) {
    ARRAY_PUSH(arena, key, parameter->size);
    ARRAY_PUSH(arena, key, parameter->alignment);
    ARRAY_PUSH(arena, key, parameter->piece_count);
    ARRAY_PUSH(arena, key, parameter->pointee_alignment);
    ARRAY_PUSH(arena, key,
               parameter->passing | parameter->is_pointer << 8 | parameter->is_noalias << 9 |
                   parameter->pointee_space << 10);
    for (uint32_t i = 0; i < parameter->piece_count; i++) {
        ARRAY_PUSH(arena, key, pieces[parameter->first_piece + i].type);
        ARRAY_PUSH(arena, key, pieces[parameter->first_piece + i].offset);
    }
}

SignatureId program_intern_signature(Program *program, const Signature *signature) {
    ArenaMark mark = arena_mark(program->scratch);
    IdArray key = {0};
    add_parameter_to_key(program->scratch, &key, &signature->result, signature->results);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        add_parameter_to_key(program->scratch, &key, &signature->parameters[i],
                             signature->arguments);
    uint32_t *id = intern_key(program, &program->signature_ids,
                              (String){(const char *)key.items, key.count * sizeof(uint32_t)});
    arena_rewind(program->scratch, mark);
    if (!*id) {
        Arena *arena = program->arena;
        Signature copy = *signature;
        copy.parameters =
            arena_copy(arena, copy.parameters, copy.parameter_count * sizeof(Parameter));
        copy.arguments = arena_copy(arena, copy.arguments, copy.argument_count * sizeof(Piece));
        copy.results = arena_copy(arena, copy.results, copy.result.piece_count * sizeof(Piece));
        *id = program->signatures.count;
        ARRAY_PUSH(arena, &program->signatures, copy);
    }
    return *id;
}

TemplateId program_intern_template(Program *program, const Template *template) {
    /* The ties and the text settle the rest, once it is known whether it is an intrinsic's. */
    ArenaMark mark = arena_mark(program->scratch);
    uint32_t ties_size = template->tie_count * (uint32_t)sizeof(Tie);
    uint32_t head[] = {template->effects << 1 | (template->name.length != 0), ties_size};
    uint32_t length = (uint32_t)sizeof head + ties_size + template->text.length;
    char *key = memcpy(arena_allocate(program->scratch, length), head, sizeof head);
    if (ties_size)
        memcpy(key + sizeof head, template->ties, ties_size);
    if (template->text.length)
        memcpy(key + sizeof head + ties_size, template->text.data, template->text.length);
    uint32_t *id = intern_key(program, &program->template_ids, (String){key, length});
    arena_rewind(program->scratch, mark);
    if (!*id) {
        Template copy = *template;
        copy.text = arena_copy_string(program->arena, copy.text);
        copy.name = arena_copy_string(program->arena, copy.name);
        copy.ties = arena_copy(program->arena, copy.ties, ties_size);
        *id = program->templates.count;
        ARRAY_PUSH(program->arena, &program->templates, copy);
    }
    return *id;
}

SymbolId direct_callee(const Program *program, const Body *body, const Instruction *call) {
    const Instruction *callee = instruction_at(body, body->pool.items[call->operands[0]]);
    if (callee->opcode != OP_SYMBOL ||
        symbol_at(program, callee->operands[0])->kind != SYMBOL_FUNCTION)
        return 0;
    return callee->operands[0];
}

unsigned call_effects(const Program *program, const Body *body, const Instruction *call) {
    SymbolId callee = direct_callee(program, body, call);
    if (!callee)
        return EFFECT_ALL;
    unsigned effects = symbol_at(program, callee)->function->effects;
    const Signature *signature = signature_at(program, call->operands[2]);
    for (uint32_t i = 0; i < signature->parameter_count && !(effects & EFFECT_READS); i++)
        if (signature->parameters[i].passing >= PASS_BY_ADDRESS)
            effects |= EFFECT_READS;
    return effects;
}
