#include "ir/print.h"

typedef struct Printer {
    Text *text;
    const Program *program;
    const Body *body;
} Printer;

static void print_value(const Printer *printer, Value value) {
    Text *text = printer->text;
    const Instruction *instruction = instruction_at(printer->body, value);
    switch (instruction->opcode) {
    case OP_CONSTANT:
        if (type_is_integer(instruction->type) && instruction->type != TYPE_I1) {
            text_signed(text, constant_signed(instruction));
        } else {
            text_put(text, "0x");
            text_hex(text, constant_bits(instruction), (type_width(instruction->type) + 3) / 4);
        }
        break;
    case OP_UNDEFINED:
        text_put(text, "undefined");
        break;
    case OP_SYMBOL:
        text_char(text, '@');
        text_string(text, symbol_at(printer->program, instruction->operands[0])->name);
        break;
    case OP_SLOT:
        text_format(text, "slot%u", instruction->operands[0]);
        break;
    default:
        text_format(text, "v%u", value);
        break;
    }
}

static void print_list(const Printer *printer, ValueList list) {
    for (uint32_t i = 0; i < list.count; i++) {
        text_put(printer->text, i ? ", " : "");
        print_value(printer, list.items[i]);
    }
}

static void print_definitions(const Printer *printer, Value first, uint32_t count) {
    for (Value value = first; value < first + count; value++)
        text_format(printer->text, "%sv%u: %s", value == first ? "" : ", ", value,
                    type_name(instruction_at(printer->body, value)->type));
}

static void print_words(Text *text, unsigned set, const char *const *words) {
    for (unsigned bit = 0; set >> bit; bit++)
        if (set >> bit & 1)
            text_format(text, ".%s", words[bit]);
}

static void print_access(Text *text, const Instruction *instruction) {
    static const char *const orderings[] = {"", "relaxed", "acquire", "release", "acq_rel", "sc"};
    static const char *const scopes[] = {"sys", "gpu", "cluster", "cta"};
    static const char *const operations[] = {"exch", "add",  "and", "or",  "xor",  "umin", "smin",
                                             "umax", "smax", "inc", "dec", "fadd", "fmin", "fmax"};
    static const char *const marks[] = {"volatile", "invariant", "streaming"};
    Access access = instruction->access;
    if (instruction->opcode == OP_ATOMIC)
        text_format(text, ".%s", operations[access.operation]);
    if (access.space != SPACE_GENERIC)
        text_format(text, ".%s", space_name(access.space));
    if (access.ordering != ORDERING_NONE)
        text_format(text, ".%s.%s", orderings[access.ordering], scopes[access.scope]);
    print_words(text, access.is_volatile | access.is_invariant << 1 | access.is_streaming << 2,
                marks);
}

static void print_modifiers(Text *text, const Instruction *instruction) {
    static const char *const flags[] = {"nsw", "nuw",  "exact", "contract", "nnan",
                                        "nsz", "arcp", "ftz",   "approx",   "full"};
    static const char *const outcomes[] = {"less", "equal", "greater", "unordered", "signed"};
    static const char *const roundings[] = {"even", "zero", "down", "up"};
    if (is_memory_operation(instruction)) {
        print_access(text, instruction);
        return;
    }
    if (is_comparison(instruction))
        print_words(text, instruction->detail, outcomes);
    else if (instruction->opcode == OP_FROUND)
        text_format(text, ".%s", roundings[instruction->detail]);
    else if (instruction->opcode == OP_TO_GENERIC || instruction->opcode == OP_FROM_GENERIC)
        text_format(text, ".%s", space_name(instruction->detail));
    print_words(text, instruction->flags & low_mask(COUNT_OF(flags)), flags);
}

static void print_template(Text *text, const Template *template) {
    text_put(text, "\"");
    for (uint32_t i = 0; i < template->text.length; i++) {
        char character = template->text.data[i];
        text_char(text, (char)((uint8_t)character < ' ' ? ' ' : character));
    }
    text_put(text, "\" ");
}

static void print_instruction(const Printer *printer, Value value) {
    Text *text = printer->text;
    const Instruction *instruction = instruction_at(printer->body, value);
    text_put(text, "    ");
    print_definitions(printer, value, result_count(printer->body, value));
    text_format(text, "%s%s", instruction->type ? " = " : "",
                opcode_info[instruction->opcode].name);
    print_modifiers(text, instruction);
    ValueList operands = operands_of(printer->body, instruction);
    if (operands.count || instruction->opcode == OP_ASSEMBLY)
        text_char(text, ' ');
    if (instruction->opcode == OP_ASSEMBLY)
        print_template(text, template_at(printer->program, instruction->operands[2]));
    print_list(printer, operands);
    if (is_scalar_access(instruction) || instruction->opcode == OP_LOAD_VECTOR ||
        instruction->opcode == OP_STORE_VECTOR)
        text_format(text, ", offset %d, align %u", access_offset(instruction),
                    access_alignment(instruction->access));
}

static void print_edges(const Printer *printer, BlockId block) {
    bool is_switch = terminator_of(printer->body, block)->opcode == OP_SWITCH;
    for (uint32_t i = 0; i < block_at(printer->body, block)->edge_count; i++) {
        const Edge *edge = successor_edge(printer->body, block, i);
        text_put(printer->text, i ? ", " : " -> ");
        if (is_switch && i) {
            text_unsigned(printer->text, edge->case_value);
            text_put(printer->text, ": ");
        }
        text_format(printer->text, "block%u(", edge->target);
        print_list(printer, edge_arguments(printer->body, edge));
        text_char(printer->text, ')');
    }
}

static void print_block(const Printer *printer, BlockId id) {
    const Block *block = block_at(printer->body, id);
    text_format(printer->text, "block%u(", id);
    print_definitions(printer, block->first, block->parameter_count);
    text_put(printer->text, "):");
    if (is_loop_header(printer->body, id))
        text_format(printer->text, " ; loop to block%u",
                    loop_at(printer->body, block->loop)->latch);
    for (Value value = block->first; value < block->end; value++) {
        if (instruction_at(printer->body, value)->opcode > OP_RESULT) {
            text_char(printer->text, '\n');
            print_instruction(printer, value);
        }
    }
    print_edges(printer, id);
    text_char(printer->text, '\n');
}

void print_function(Text *text, const Program *program, SymbolId symbol) {
    const Function *function = symbol_at(program, symbol)->function;
    Printer printer = {text, program, &function->body};
    text_format(text, "%s @%.*s\n", function->is_kernel ? "kernel" : "function",
                STRING_ARGUMENTS(symbol_at(program, symbol)->name));
    for (uint32_t i = 0; i < function->body.slots.count; i++) {
        Slot slot = function->body.slots.items[i];
        text_format(text, "slot%u: %u bytes, align %u\n", i, slot.size, slot.alignment);
    }
    for (BlockId block = 0; block < function->body.blocks.count; block++)
        print_block(&printer, block);
}
