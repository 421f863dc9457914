/* Instructions, from their mnemonic to the semicolon. */
#include "sim/parse/parser.h"

const Form *form_named(Parser *parser, String mnemonic) {
    uint32_t index = string_map_get(&parser->form_indexes, mnemonic);
    if (index)
        return parser->forms.items[index - 1];
    Form *form = ALLOCATE(parser->arena, Form, 1);
    if (!form_decode(form, arena_copy_string(parser->arena, mnemonic), parser->most_vector_bits))
        return NULL;
    ARRAY_PUSH(&parser->scratch, &parser->forms, form);
    *string_map_slot(&parser->scratch, &parser->form_indexes, form->mnemonic) = parser->forms.count;
    return form;
}

static void start_draft(Draft *draft, const Form *form) {
    draft->instruction = (Instruction){.form = form, .flow = (uint8_t)form->opcode->flow};
    draft->has_address = false;
    draft->is_irregular = false;
}

static void emit(Parser *parser, Draft *draft) {
    Instruction *instruction = &draft->instruction;
    const Form *form = instruction->form;
    if (!instruction->run)
        instruction->run = form->fast && !draft->is_irregular ? form->fast : form->general;
    for (uint32_t i = instruction->argument_count; i <= MOST_ARGUMENTS; i++)
        instruction->starts[i] = instruction->operand_count;
    instruction->place = parser->place;
    instruction->operands =
        arena_copy(parser->arena, draft->operands, instruction->operand_count * sizeof(Operand));
    ARRAY_PUSH(&parser->scratch, &parser->code, *instruction);
}

void emit_plain(Parser *parser, const char *mnemonic) {
    Draft draft;
    start_draft(&draft, form_named(parser, string_of(mnemonic)));
    emit(parser, &draft);
}

/* Starts an instruction whose result is a new temporary. */
static Operand start_temporary(Parser *parser, Draft *draft, String mnemonic, Operand kind) {
    if (parser->temporaries_used == parser->temporaries.count) {
        Operand temporary = new_registers(parser, TYPE_B64, 1) & ~OPERAND_WIDE;
        ARRAY_PUSH(&parser->scratch, &parser->temporaries, temporary);
    }
    start_draft(draft, form_named(parser, mnemonic));
    draft->instruction.result_count = draft->instruction.operand_count = 1;
    draft->operands[0] = parser->temporaries.items[parser->temporaries_used++] | kind;
    return draft->operands[0];
}

Operand emit_read(Parser *parser, Handler read, int64_t immediate, Operand kind) {
    Draft draft;
    Operand result = start_temporary(parser, &draft, STRING("mov.b64"), kind);
    draft.instruction.run = read;
    draft.instruction.immediate = immediate;
    emit(parser, &draft);
    return result;
}

Operand emit_load(Parser *parser, Operand address) {
    Draft draft;
    Operand result = start_temporary(parser, &draft, STRING("ld.global.b64"), OPERAND_WIDE);
    draft.operands[draft.instruction.operand_count++] = address;
    emit(parser, &draft);
    return result;
}

Operand emit_sum(Parser *parser, Operand base, int64_t addend, Operand kind) {
    bool is_same_width = (base & OPERAND_WIDE) == kind;
    if (!addend && is_same_width)
        return base;
    Draft draft;
    Operand result =
        start_temporary(parser, &draft, kind ? STRING("add.u64") : STRING("add.u32"), kind);
    draft.operands[1] = base;
    draft.operands[2] = constant_operand(parser, (uint64_t)addend, kind);
    draft.instruction.operand_count = 3;
    draft.is_irregular = !is_same_width;
    emit(parser, &draft);
    return result;
}

Operand emit_element(Parser *parser, Operand base, Operand index, uint32_t size) {
    Draft draft;
    String mnemonic = index & OPERAND_WIDE ? STRING("mad.lo.s64") : STRING("mad.wide.s32");
    Operand result = start_temporary(parser, &draft, mnemonic, OPERAND_WIDE);
    draft.operands[1] = index;
    draft.operands[2] = constant_operand(parser, size, index & OPERAND_WIDE);
    draft.operands[3] = base;
    draft.instruction.operand_count = 4;
    draft.is_irregular = true;
    emit(parser, &draft);
    return result;
}

static void parse_arguments(Parser *parser, Draft *draft) {
    Instruction *instruction = &draft->instruction;
    const Form *form = instruction->form;
    bool is_optional = false;
    for (const char *letter = form->opcode->signature; *letter; letter++) {
        is_optional |= *letter == '?';
        if (*letter == '?')
            continue;
        if (is_optional && parser->token.kind == ';')
            break;
        if (instruction->argument_count && *letter != '|')
            expect(parser, ',');
        uint8_t index = instruction->argument_count++;
        instruction->starts[index] = instruction->operand_count;
        parse_argument(parser, draft, *letter, form->argument_types[index]);
    }
}

static Slot parse_literal_argument(Parser *parser) {
    Number number = parse_expression(parser);
    bool is_real = type_is_float(number.type);
    uint64_t bits = is_real ? number_as(number, TYPE_F64) : number.bits;
    return (Slot){
        .operand = constant_operand(parser, bits, OPERAND_WIDE), .size = 8, .is_real = is_real};
}

static Slot parse_slot(Parser *parser, bool is_result) {
    if (!is_result && parser->token.kind != TOKEN_WORD && parser->token.kind != '!')
        return parse_literal_argument(parser);
    String name = parser->token.text;
    const Binding *binding = parser->token.kind == TOKEN_WORD ? look_up(parser, name) : NULL;
    Binding found;
    if (binding && binding->kind == BINDING_LOCAL) {
        advance(parser);
        return (Slot){.offset = binding->value, .size = binding->size};
    }
    bool is_register = parser->token.kind == TOKEN_WORD && find_register(parser, name, &found);
    if (is_result && !is_register)
        syntax_error(parser, name, "expected a register or a parameter");
    Type type = is_register ? found.type : TYPE_NONE;
    if (type == TYPE_B128)
        syntax_error(parser, name, "128 bits are passed in a .param variable");
    return (Slot){.operand = parse_scalar(parser, type),
                  .size = type ? max_u32(1, type_bits[type] / 8) : 8};
}

static void parse_slots(Parser *parser, SlotArray *slots, bool are_results) {
    while (!take(parser, ')')) {
        if (slots->count)
            expect(parser, ',');
        Slot slot = parse_slot(parser, are_results);
        ARRAY_PUSH(parser->arena, slots, slot);
    }
}

static void parse_call(Parser *parser, Draft *draft) {
    Function *function = parser->function;
    Call call = {0};
    if (take(parser, '(')) {
        parse_slots(parser, &call.results, true);
        expect(parser, ',');
    }
    String name = parser->token.text;
    const Binding *binding = look_up(parser, name);
    if (binding && binding->kind == BINDING_SYMBOL &&
        parser->program->symbols.items[binding->value].is_function) {
        call.callee = binding->value;
        use_symbol(parser, call.callee, expect_word(parser));
    } else {
        draft->operands[draft->instruction.operand_count++] = parse_scalar(parser, TYPE_NONE);
        function->calls_indirectly = true;
    }
    /* After the arguments may come a prototype or a list of callees, which we have no use for. */
    while (take(parser, ','))
        if (take(parser, '('))
            parse_slots(parser, &call.arguments, false);
        else
            expect_word(parser);
    draft->instruction.immediate = function->calls.count;
    ARRAY_PUSH(parser->arena, &function->calls, call);
}

static void parse_switch(Parser *parser, Draft *draft) {
    parse_arguments(parser, draft);
    expect(parser, ',');
    String name = expect_word(parser);
    const Binding *binding = look_up(parser, name);
    if (!binding || binding->kind != BINDING_TARGETS)
        syntax_error(parser, name, "'%.*s' is not a list of branch targets",
                     STRING_ARGUMENTS(name));
    draft->instruction.immediate = binding->value;
}

/* Qualifiers may stand apart from their opcode. */
static String join_qualifiers(Parser *parser, String mnemonic) {
    if (parser->token.kind != TOKEN_DIRECTIVE)
        return mnemonic;
    ARRAY(char) joined = {0};
    for (String piece = mnemonic;; advance(parser)) {
        for (uint32_t i = 0; i < piece.length; i++)
            ARRAY_PUSH(&parser->scratch, &joined, piece.data[i]);
        if (parser->token.kind != TOKEN_DIRECTIVE)
            return (String){joined.items, joined.count};
        piece = parser->token.text;
    }
}

/* A plain move of a temporary that was just computed is done by computing into its result. */
static bool fold_move(Parser *parser, const Draft *draft) {
    const Instruction *move = &draft->instruction;
    if (!parser->temporaries_used || move->operand_count != 2 ||
        strcmp(move->form->opcode->name, "mov") != 0)
        return false;
    Instruction *last = &ARRAY_LAST(&parser->code);
    if (last->operands[0] != draft->operands[1])
        return false;
    Operand *operands =
        arena_copy(parser->arena, last->operands, last->operand_count * sizeof(Operand));
    operands[0] = draft->operands[0];
    last->operands = operands;
    last->guard = move->guard;
    return true;
}

void parse_instruction(Parser *parser, Operand guard, String first_word) {
    String mnemonic = join_qualifiers(parser, first_word);
    const Form *form = form_named(parser, mnemonic);
    if (!form)
        syntax_error(parser, first_word, "the simulator does not know the instruction '%.*s'",
                     STRING_ARGUMENTS(mnemonic));
    Draft draft;
    start_draft(&draft, form);
    draft.instruction.guard = guard;
    if (!form->opcode->signature) {
        skip_statement(parser);
        emit(parser, &draft);
        return;
    }
    if (form->opcode->flow == FLOW_BRANCH) {
        draft.instruction.immediate = parser->function->targets.count;
        ARRAY_PUSH(parser->arena, &parser->function->targets, 1);
        parse_label_use(parser);
    } else if (form->opcode->flow == FLOW_SWITCH) {
        parse_switch(parser, &draft);
    } else if (form->opcode->flow == FLOW_CALL) {
        parse_call(parser, &draft);
    } else {
        parse_arguments(parser, &draft);
    }
    expect(parser, ';');
    if (!fold_move(parser, &draft))
        emit(parser, &draft);
}
