/* Inline assembly: from LLVM's text and constraints to a template. */
#include "read/import/number.h"

#include <stdio.h>

typedef enum Form {
    FORM_REGISTER,
    FORM_WIDE_REGISTER, /* 128 bits: two operands of the template, joined in a register of its own
                         */
    FORM_EITHER,        /* a register, or an immediate where the value is known */
    FORM_IMMEDIATE,
    FORM_MEMORY,
    FORM_TIED, /* an input that starts out in an output's register */
} Form;

/* One operand, as the text numbers them. */
typedef struct Constraint {
    String spelling;
    Form form;
    Type type;       /* of the register */
    bool is_result;  /* rather than an argument, as even an output in memory is */
    uint32_t tie;    /* for FORM_TIED: the number of the output */
    uint32_t number; /* among the template's operands; the first of two for a wide register */
    Operand value;   /* an argument's; for a result, only the type */
} Constraint;

typedef struct Assembler {
    Importer *importer;
    ARRAY(Constraint) constraints;
    ARRAY(Type) result_types;
    ARRAY(Tie) ties;
    IdArray inputs;
    ARRAY(char) text;
    bool clobbers_memory;
    bool has_wide_register;
} Assembler;

/* ---- Constraints ---- */

/* Takes a number from the front of `text`; a very large one comes out as some large number. */
static bool take_number(String *text, uint32_t *number) {
    if (!text->length || !is_digit(text->data[0]))
        return false;
    for (*number = 0; text->length && is_digit(text->data[0]); text->data++, text->length--)
        *number = min_u32(*number, 1 << 24) * 10 + (uint32_t)(text->data[0] - '0');
    return true;
}

_Noreturn static void refuse_constraint(Assembler *assembler, const Constraint *constraint,
                                        const char *reason) {
    REFUSE(assembler->importer, "the inline assembly's constraint '%.*s' %s",
           (int)min_u32(constraint->spelling.length, 40), constraint->spelling.data, reason);
}

/* Reads letters that each offer a way to pass the operand. The first register class wins. */
static void read_letters(Assembler *assembler, Constraint *constraint, String letters) {
    static const uint8_t classes[128] = {
        ['b'] = TYPE_I1,  ['c'] = TYPE_I16, ['h'] = TYPE_I16, ['r'] = TYPE_I32, ['l'] = TYPE_I64,
        ['N'] = TYPE_I64, ['q'] = TYPE_I64, ['f'] = TYPE_F32, ['d'] = TYPE_F64,
    };
    bool may_be_immediate = false;
    for (uint32_t i = 0; i < letters.length; i++) {
        unsigned char letter = (unsigned char)letters.data[i];
        if (letter && strchr("nisEF", letter)) {
            may_be_immediate = true;
        } else if (letter >= COUNT_OF(classes) || !classes[letter]) {
            refuse_constraint(assembler, constraint, "is not one of NVPTX's");
        } else if (!constraint->type) {
            constraint->type = classes[letter];
            constraint->form = letter == 'q' ? FORM_WIDE_REGISTER : FORM_REGISTER;
        }
    }
    if (!constraint->type && (constraint->is_result || !may_be_immediate))
        refuse_constraint(assembler, constraint, "names no kind of register");
    if (may_be_immediate && !constraint->is_result && constraint->form == FORM_REGISTER)
        constraint->form = constraint->type ? FORM_EITHER : FORM_IMMEDIATE;
}

static void read_constraint(Assembler *assembler, String spelling) {
    if (string_starts_with(spelling, STRING("~"))) {
        assembler->clobbers_memory |= string_is(spelling, "~{memory}");
        return;
    }
    Constraint constraint = {.spelling = spelling};
    String rest = string_take_until(&spelling, '|'); /* the first alternative serves */
    bool is_output = string_consume(&rest, "=");
    bool is_indirect = string_consume(&rest, "*");
    /* Every output is kept apart from the inputs, and nothing is gained by commuting. */
    string_consume(&rest, "&");
    string_consume(&rest, "%");
    constraint.is_result = is_output && !is_indirect;
    if (is_indirect) {
        if (!memchr(rest.data, 'm', rest.length))
            refuse_constraint(assembler, &constraint, "is indirect, which only 'm' may be");
        constraint.form = FORM_MEMORY;
        assembler->clobbers_memory = true;
    } else if (!is_output && take_number(&rest, &constraint.tie)) {
        constraint.form = FORM_TIED;
        if (rest.length || constraint.tie >= assembler->constraints.count ||
            !assembler->constraints.items[constraint.tie].is_result)
            refuse_constraint(assembler, &constraint, "is not the number of an output");
    } else {
        read_letters(assembler, &constraint, rest);
    }
    assembler->has_wide_register |= constraint.form == FORM_WIDE_REGISTER;
    ARRAY_PUSH(assembler->importer->scratch, &assembler->constraints, constraint);
}

/* ---- Operands ---- */

static PartList register_parts(const Constraint *constraint) {
    return constraint->form == FORM_WIDE_REGISTER ? word_parts(128) : whole_part(constraint->type);
}

/* A register takes any value of its size, and an integer or a pointer of any size. Anything
 * narrower goes into the low bits of an integer register. */
static void check_fit(Assembler *assembler, const Constraint *constraint, LlvmType type) {
    const LlvmTypeInfo *info = type_info(assembler->importer, type);
    uint32_t width = type_width(constraint->type) * register_parts(constraint).count;
    bool is_number = info->kind == LLVM_TYPE_INTEGER || info->kind == LLVM_TYPE_POINTER;
    bool fits = type_is_integer(constraint->type) ? is_number || (info->bits && info->bits <= width)
                                                  : info->bits == width;
    if (!fits)
        REFUSE(assembler->importer,
               "a value of type %s does not suit the inline assembly's constraint '%.*s'",
               type_spelling(assembler->importer, type),
               (int)min_u32(constraint->spelling.length, 40), constraint->spelling.data);
}

static void assign_results(Assembler *assembler, LlvmType type) {
    Importer *importer = assembler->importer;
    uint32_t count = 0;
    for (uint32_t i = 0; i < assembler->constraints.count; i++)
        count += assembler->constraints.items[i].is_result;
    const LlvmTypeInfo *info = type_info(importer, type);
    bool is_struct = info->kind == LLVM_TYPE_STRUCT;
    uint64_t given = is_struct ? info->count : type != LLVM_VOID;
    if (given != count)
        REFUSE(importer, "the inline assembly has %u outputs, but its result has type %s", count,
               type_spelling(importer, type));

    for (uint32_t i = 0, field = 0; i < assembler->constraints.count; i++) {
        Constraint *constraint = &assembler->constraints.items[i];
        if (!constraint->is_result)
            continue;
        constraint->value.type = is_struct ? info->members[field++] : type;
        check_fit(assembler, constraint, constraint->value.type);
        constraint->number = assembler->result_types.count;
        for (uint32_t j = 0; j < register_parts(constraint).count; j++)
            ARRAY_PUSH(importer->scratch, &assembler->result_types, constraint->type);
    }
}

/* An integer is signed, as LLVM prints it, unless it is an i1. */
static Value immediate_input(Assembler *assembler, const Constraint *constraint) {
    Importer *importer = assembler->importer;
    Operand value = constraint->value;
    const LlvmTypeInfo *type = type_info(importer, value.type);
    if (value.count != 1 || type->kind > LLVM_TYPE_POINTER)
        refuse_constraint(assembler, constraint, "needs one number or address");
    if (type->kind == LLVM_TYPE_INTEGER)
        return integer_resize(importer, integer_of(importer, value), 64, type->bits > 1).limbs[0];
    Relocation address;
    if (find_symbol_address(importer->builder, value.parts[0], &address) && !address.addend)
        return build_symbol(importer->builder, address.symbol);
    return value.parts[0];
}

/* Of a struct, LLVM passes the first member. Triton counts on that for its barriers. */
static Operand first_member(Importer *importer, Operand value) {
    const LlvmTypeInfo *type = type_info(importer, value.type);
    for (; type->kind == LLVM_TYPE_STRUCT && type->count; type = type_info(importer, value.type)) {
        value.type = type->members[0];
        value.count = shape_of(importer, value.type)->parts.count;
    }
    return value;
}

static void add_input(Assembler *assembler, Constraint *constraint) {
    Importer *importer = assembler->importer;
    Operand value = first_member(importer, constraint->value);
    constraint->number = assembler->result_types.count + assembler->inputs.count;
    if (constraint->form == FORM_IMMEDIATE) {
        Value immediate = immediate_input(assembler, constraint);
        ARRAY_PUSH(importer->scratch, &assembler->inputs, immediate);
    } else if (constraint->form == FORM_MEMORY) {
        if (type_info(importer, value.type)->kind != LLVM_TYPE_POINTER)
            refuse_constraint(assembler, constraint, "needs a pointer");
        ARRAY_PUSH(importer->scratch, &assembler->inputs, value.parts[0]);
    } else {
        const Constraint *holder = constraint->form == FORM_TIED
                                       ? &assembler->constraints.items[constraint->tie]
                                       : constraint;
        check_fit(assembler, holder, value.type);
        PartList parts = register_parts(holder);
        const Value *values =
            regroup(importer, value.parts, shape_of(importer, value.type)->parts, parts);
        for (uint32_t i = 0; i < parts.count; i++)
            ARRAY_PUSH(importer->scratch, &assembler->inputs, values[i]);
    }
}

static void assign_arguments(Assembler *assembler, const LlvmInstruction *instruction,
                             uint32_t count) {
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < assembler->constraints.count; i++) {
        Constraint *constraint = &assembler->constraints.items[i];
        if (constraint->is_result || ++wanted > count)
            continue;
        constraint->value = operand_of(assembler->importer, instruction->operands[wanted]);
        add_input(assembler, constraint);
    }
    if (wanted != count)
        REFUSE(assembler->importer,
               "the inline assembly's constraints need %u arguments, but it has %u", wanted, count);
}

/* ---- Text ---- */

static void put(Assembler *assembler, String text) {
    ARRAY_RESERVE(assembler->importer->scratch, &assembler->text, text.length + 1);
    memcpy(assembler->text.items + assembler->text.count, text.data, text.length);
    assembler->text.count += text.length;
}

/* Puts `pattern` with its first '#' replaced by `first`, and any others by `second` and on. */
static void put_numbered(Assembler *assembler, const char *pattern, uint32_t first,
                         uint32_t second) {
    String rest = string_of(pattern);
    for (uint32_t number = first; memchr(rest.data, '#', rest.length); number = second++) {
        put(assembler, string_take_until(&rest, '#'));
        char digits[10];
        uint32_t count = 0;
        do {
            digits[sizeof digits - ++count] = (char)('0' + number % 10);
            number /= 10;
        } while (number);
        put(assembler, (String){digits + sizeof digits - count, count});
    }
    put(assembler, rest);
}

/* With the modifier `n`, which only a number that is known here can take. */
static void put_negated(Assembler *assembler, const Constraint *constraint) {
    const Builder *builder = assembler->importer->builder;
    Value value = assembler->inputs.items[constraint->number - assembler->result_types.count];
    if (!is_constant(builder, value) || !type_is_integer(type_of(builder, value)))
        refuse_constraint(assembler, constraint, "needs a constant integer for the modifier 'n'");
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)(0 - constant_bits(built(builder, value))));
    put(assembler, string_of(digits));
}

static void put_operand(Assembler *assembler, uint32_t index, String modifier) {
    static const char *const patterns[] = {
        [FORM_REGISTER] = "${#}", [FORM_WIDE_REGISTER] = "llptx_wide_#",
        [FORM_EITHER] = "${#:i}", [FORM_IMMEDIATE] = "${#:n}",
        [FORM_MEMORY] = "[${#}]",
    };
    if (index >= assembler->constraints.count)
        REFUSE(assembler->importer, "the inline assembly names operand %u, but has only %u", index,
               assembler->constraints.count);
    const Constraint *constraint = &assembler->constraints.items[index];
    if (constraint->form == FORM_TIED)
        constraint = &assembler->constraints.items[constraint->tie];
    bool is_immediate = constraint->form == FORM_IMMEDIATE;
    if (!modifier.length || string_is(modifier, "r") || (is_immediate && string_is(modifier, "c")))
        put_numbered(assembler, patterns[constraint->form], constraint->number, 0);
    else if (is_immediate && string_is(modifier, "n"))
        put_negated(assembler, constraint);
    else if (constraint->form == FORM_REGISTER && string_is(modifier, "a"))
        put_numbered(assembler, patterns[FORM_MEMORY], constraint->number, 0);
    else
        REFUSE(assembler->importer,
               "operand %u of the inline assembly cannot take the modifier '%.*s'", index,
               (int)min_u32(modifier.length, 40), modifier.data);
}

/* Translates what follows a '$'. */
static void put_escape(Assembler *assembler, String *rest) {
    static const char *const fixed[][2] = {
        {"$", "$$"},
        {"{:uid}", "${:uid}"},
        {"{:comment}", "//"},
        {"{:private}", "$$L__"},
        {"(", ""},
        {")", ""},
    };
    uint32_t index = 0;
    if (take_number(rest, &index)) {
        put_operand(assembler, index, STRING(""));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        if (string_consume(rest, fixed[i][0])) {
            put(assembler, string_of(fixed[i][1]));
            return;
        }
    }
    /* Of the variants in "$(first$|second$)", NVPTX has the first. */
    if (string_consume(rest, "|")) {
        while (rest->length && !string_consume(rest, ")")) {
            string_consume(rest, "$");
            string_take_until(rest, '$');
        }
        return;
    }
    if (string_consume(rest, "{") && memchr(rest->data, '}', rest->length)) {
        String inside = string_take_until(rest, '}');
        if (take_number(&inside, &index) && (!inside.length || string_consume(&inside, ":"))) {
            put_operand(assembler, index, inside);
            return;
        }
    }
    REFUSE(assembler->importer,
           "a '$' in the inline assembly names no operand; a dollar sign is written '$$'");
}

/* Puts the inputs where the text expects them, by moves or by ties. */
static void put_prologue(Assembler *assembler) {
    for (uint32_t i = 0; i < assembler->constraints.count; i++) {
        const Constraint *input = &assembler->constraints.items[i];
        const Constraint *holder =
            input->form == FORM_TIED ? &assembler->constraints.items[input->tie] : input;
        if (input->form == FORM_WIDE_REGISTER)
            put_numbered(assembler, ".reg .b128 llptx_wide_#;\n\t", input->number, 0);
        if (holder->form == FORM_WIDE_REGISTER && !input->is_result)
            put_numbered(assembler, "mov.b128 llptx_wide_#, {${#}, ${#}};\n\t", holder->number,
                         input->number);
        else if (input->form == FORM_TIED)
            ARRAY_PUSH(assembler->importer->scratch, &assembler->ties,
                       (Tie){holder->number, input->number - assembler->result_types.count});
    }
}

static void put_epilogue(Assembler *assembler) {
    for (uint32_t i = 0; i < assembler->constraints.count; i++) {
        const Constraint *output = &assembler->constraints.items[i];
        if (output->form == FORM_WIDE_REGISTER && output->is_result) {
            put_numbered(assembler, "\n\tmov.b128 {${#}, ${#}}", output->number,
                         output->number + 1);
            put_numbered(assembler, ", llptx_wide_#;", output->number, 0);
        }
    }
}

static void put_text(Assembler *assembler, String text) {
    put(assembler, assembler->has_wide_register ? STRING("{\n\t") : STRING(""));
    put_prologue(assembler);
    while (text.length) {
        bool has_escape = memchr(text.data, '$', text.length) != NULL;
        put(assembler, string_take_until(&text, '$'));
        if (has_escape)
            put_escape(assembler, &text);
    }
    put_epilogue(assembler);
    put(assembler, assembler->has_wide_register ? STRING("\n\t}") : STRING(""));
}

/* ---- The call ---- */

static unsigned find_effects(const Assembler *assembler, const LlvmAssembly *assembly,
                             unsigned attributes) {
    unsigned effects = 0;
    /* Front ends that write barriers and shuffles as assembly do not all mark them convergent. */
    if (assembly->has_side_effects)
        effects |= EFFECT_VOLATILE | EFFECT_CONVERGENT;
    if (attributes & (LLVM_FUNCTION_CONVERGENT | LLVM_FUNCTION_NO_DUPLICATE))
        effects |= EFFECT_CONVERGENT;
    if (assembler->clobbers_memory || !(attributes & LLVM_FUNCTION_NO_WRITE))
        effects |= EFFECT_READS | EFFECT_WRITES | EFFECT_SYNCHRONIZES;
    /* Text with an address in it may fault, so it must not run early, whatever it claims. */
    if (!(attributes & LLVM_FUNCTION_NO_READ) ||
        (assembly->text.length && memchr(assembly->text.data, '[', assembly->text.length)))
        effects |= EFFECT_READS;
    return effects;
}

static uint8_t statement_count(String text) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < text.length; i++)
        count += text.data[i] == ';';
    return (uint8_t)min_u32(count, UINT8_MAX);
}

static const Value *collect_results(Assembler *assembler, LlvmType type, Value first) {
    Importer *importer = assembler->importer;
    Value *results = new_parts(importer, shape_of(importer, type)->parts.count);
    uint32_t filled = 0;
    for (uint32_t i = 0; i < assembler->constraints.count; i++) {
        const Constraint *output = &assembler->constraints.items[i];
        if (!output->is_result)
            continue;
        Value registers[] = {first + output->number, first + output->number + 1};
        PartList parts = shape_of(importer, output->value.type)->parts;
        copy_parts(results + filled, regroup(importer, registers, register_parts(output), parts),
                   parts.count);
        filled += parts.count;
    }
    return results;
}

const Value *import_assembly(Importer *importer, const LlvmInstruction *instruction) {
    const LlvmCall *call = llvm_call(importer->frame.body, instruction);
    const LlvmAssembly *assembly =
        llvm_constant(importer->llvm, instruction->operands[0])->assembly;
    Assembler assembler = {.importer = importer};
    for (String rest = assembly->constraints; rest.length;)
        read_constraint(&assembler, string_take_until(&rest, ','));
    assign_results(&assembler, instruction->type);
    assign_arguments(&assembler, instruction, call->argument_count);
    put_text(&assembler, assembly->text);

    Template template = {
        .text = {assembler.text.items, assembler.text.count},
        .effects = (uint8_t)find_effects(&assembler, assembly, call->attributes->flags),
        .cost = statement_count(assembly->text),
        .ties = assembler.ties.items,
        .tie_count = assembler.ties.count,
    };
    if (assembler.has_wide_register)
        template.requirement = (Requirement){.architecture = 70, .ptx_version = 83};
    Value first =
        build_assembly(importer->builder, program_intern_template(importer->program, &template),
                       (ValueList){assembler.inputs.items, assembler.inputs.count},
                       assembler.result_types.items, assembler.result_types.count);
    return collect_results(&assembler, instruction->type, first);
}
