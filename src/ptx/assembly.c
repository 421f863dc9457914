/* Prints templates and top-level assembly. */
#include "ptx/print.h"
#include "ptx/versions.h"

/* ptxas refuses any byte outside ASCII, even in a comment. */
static void print_ascii(Text *text, const char *start, const char *end) {
    char *copy = text_reserve(text, (size_t)(end - start));
    text->length += (size_t)(end - start);
    for (; start < end; start++)
        *copy++ = (char)(*start && !(*start & 0x80) ? *start : '?');
}

/* A version that the options name stands, and ptxas judges the user's text by it. */
static void raise_version_for(Printer *printer, String text) {
    if (!printer->target.ptx_version)
        printer->version = ptx_version_for(text, printer->version);
}

void print_module_assembly(Printer *printer, String text) {
    raise_version_for(printer, text);
    text_char(printer->text, '\n');
    if (text.length)
        print_ascii(printer->text, text.data, text.data + text.length);
    text_char(printer->text, '\n');
}

/* A module's textures all have samplers of their own, or none has. */
static void check_texture_mode(Printer *printer, String intrinsic) {
    if (string_starts_with(intrinsic, STRING("llvm.nvvm.tex.unified.")) ||
        string_starts_with(intrinsic, STRING("llvm.nvvm.tld4.unified.")))
        FAIL(printer, "%.*s cannot be used in a module that has separate samplers",
             STRING_ARGUMENTS(intrinsic));
}

static void check_template(Printer *printer, TemplateId id) {
    const Template *template = template_at(printer->program, id);
    if (template->name.length) {
        require(printer, &template->requirement, template->name);
        if (printer->program->has_samplers)
            check_texture_mode(printer, template->name);
        return;
    }
    uint32_t *is_checked =
        integer_map_slot(printer->program->arena, &printer->checked_templates, id);
    if (!*is_checked)
        raise_version_for(printer, template->text);
    *is_checked = true;
}

/* One use of a template. */
typedef struct Expansion {
    const Template *template;
    Value first_result;
    uint32_t result_count;
    ValueList inputs;
    uint32_t unique; /* what ${:uid} gives, once it has been asked for */
} Expansion;

static void print_operand(Printer *printer, const Expansion *expansion, uint32_t number,
                          char modifier) {
    if (number >= expansion->result_count + expansion->inputs.count)
        FAIL(printer, "inline assembly has no operand %u", number);
    Value value = number < expansion->result_count
                      ? expansion->first_result + number
                      : expansion->inputs.items[number - expansion->result_count];
    const Instruction *operand = underlying(printer, value);
    if (modifier != 'n') {
        put(printer, modifier == 'i' ? "#v" : "#r", value);
    } else if (operand->opcode <= OP_UNDEFINED) {
        print_immediate(printer, operand);
    } else if (operand->opcode == OP_SYMBOL) {
        print_named_address(printer, operand, 0);
    } else {
        String name = expansion->template->name;
        FAIL(printer, "operand %u of %.*s must be a constant", number,
             STRING_ARGUMENTS(name.length ? name : STRING("the inline assembly")));
    }
}

/* Prints the hole at the front of `*rest`, which is past its dollar sign. */
static void print_hole(Printer *printer, Expansion *expansion, String *rest) {
    if (string_consume(rest, "$")) {
        text_char(printer->text, '$');
        return;
    }
    if (string_consume(rest, "{:uid}")) {
        if (!expansion->unique)
            expansion->unique = ++printer->unique_count;
        text_unsigned(printer->text, expansion->unique);
        return;
    }
    bool has_braces = string_consume(rest, "{");
    uint32_t number = 0;
    uint32_t digits = 0;
    for (; digits < 9 && rest->length && is_digit(*rest->data); digits++) {
        number = number * 10 + (uint32_t)(*rest->data++ - '0');
        rest->length--;
    }
    char modifier = 0;
    if (has_braces && string_consume(rest, ":i"))
        modifier = 'i';
    else if (has_braces && string_consume(rest, ":n"))
        modifier = 'n';
    if (!digits || (has_braces && !string_consume(rest, "}")))
        FAIL(printer, "inline assembly has a '$' that starts no operand; '$$' is a dollar sign");
    print_operand(printer, expansion, number, modifier);
}

static void print_ties(Printer *printer, const Expansion *expansion) {
    for (uint32_t i = 0; i < expansion->template->tie_count; i++) {
        Tie tie = expansion->template->ties[i];
        Value result = expansion->first_result + tie.result;
        Value input = expansion->inputs.items[tie.input];
        if (underlying(printer, input) != underlying(printer, result) &&
            underlying(printer, input)->opcode != OP_UNDEFINED)
            print_move(printer, register_of(printer, result), input);
    }
}

void print_template(Printer *printer, Value value) {
    const Body *body = &printer->function.selection.body;
    const Instruction *instruction = selected(printer, value);
    Expansion expansion = {
        .template = template_at(printer->program, instruction->operands[2]),
        .first_result = value,
        .result_count = result_count(body, value),
        .inputs = operands_of(body, instruction),
    };
    check_template(printer, instruction->operands[2]);
    print_ties(printer, &expansion);
    String rest = expansion.template->text;
    if (!rest.length)
        return;
    const char *end = rest.data + rest.length;
    text_char(printer->text, '\t');
    for (const char *dollar; (dollar = memchr(rest.data, '$', rest.length));) {
        print_ascii(printer->text, rest.data, dollar);
        rest = (String){dollar + 1, (uint32_t)(end - dollar - 1)};
        print_hole(printer, &expansion, &rest);
    }
    print_ascii(printer->text, rest.data, end);
    text_char(printer->text, '\n');
}
