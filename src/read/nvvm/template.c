/* Turns a row's PTX into the template for one call. Constants that the instruction needs become
 * part of its text, and only the inputs that the text mentions remain. */
#include "read/nvvm/table.h"

typedef struct Expansion {
    const Invocation *invocation;
    const Prototype *prototype;
    Phrase text;
    uint32_t result_count;
    uint32_t input_count;
    uint32_t hole_count;   /* since the last "<" */
    uint32_t last_hole;    /* where in the text it begins */
    uint32_t handle_count; /* a second one is a sampler */
    bool has_indirect_handle;
    Value inputs[MOST_REGISTERS];
} Expansion;

static void add_hole(Expansion *expansion, uint32_t number, const char *modifier) {
    Phrase *text = &expansion->text;
    expansion->hole_count++;
    expansion->last_hole = text->length;
    phrase_add(text, modifier ? STRING("${") : STRING("$"));
    phrase_add_number(text, number);
    if (modifier)
        phrase_add(text, string_of(modifier));
}

static void add_input(Expansion *expansion, const Formal *formal, Value input) {
    const Instruction *instruction = built(expansion->invocation->builder, input);
    const char *modifier = NULL;
    if (formal->step) {
        /* One that is no constant yet stays in a register, lest it become one out of range. */
        if (instruction->opcode == OP_CONSTANT) {
            phrase_add_number(&expansion->text, constant_bits(instruction));
            return;
        }
    } else if (formal->type->form == FORM_HANDLE) {
        expansion->handle_count++;
        if (instruction->opcode == OP_SYMBOL)
            modifier = ":n}";
        else
            expansion->has_indirect_handle = true;
    } else if (formal->type->form == FORM_IMMEDIATE && !formal->is_list) {
        modifier = ":i}";
    }
    add_hole(expansion, expansion->result_count + expansion->input_count, modifier);
    expansion->inputs[expansion->input_count++] = input;
}

static bool cut_ending(Phrase *text, const char *ending) {
    uint32_t length = (uint32_t)strlen(ending);
    if (text->length < length || strcmp(text->data + text->length - length, ending) != 0)
        return false;
    phrase_cut(text, text->length - length);
    return true;
}

/* Removes the punctuation of an empty list, and returns where the row's text goes on. */
static const char *skip_empty_list(Phrase *text, const char *next) {
    if ((*next == '}' && cut_ending(text, "{")) || (*next == ']' && cut_ending(text, "[")))
        next++;
    return cut_ending(text, ", ") ? next : next + strlen(", ");
}

/* `next` is at an opening parenthesis. Returns where the choice that an operand selects begins. */
static const char *select_choice(const Expansion *expansion, uint32_t index, const char *next) {
    const Invocation *invocation = expansion->invocation;
    const IntrinsicCall *call = invocation->call;
    const Formal *formal = &expansion->prototype->formals[index];
    uint32_t choice =
        (uint32_t)constant_bits(built(call->builder, invocation->inputs[formal->first]));
    for (uint32_t i = 0; i < choice; i++)
        next = strchr(next + 1, '|');
    if (next[1] == '!')
        fail(call->llvm->diagnostics, call->position,
             "argument %d of '%.*s' has the reserved value %u", formal->first_value + 1,
             STRING_ARGUMENTS(call->name), choice);
    return next + 1;
}

/* Returns where the row's text goes on. */
static const char *add_operand(Expansion *expansion, uint32_t index, const char *next) {
    const Invocation *invocation = expansion->invocation;
    const Formal *formal = &expansion->prototype->formals[index];
    const Value *inputs = invocation->inputs + formal->first;
    if (!formal->count)
        return skip_empty_list(&expansion->text, next);
    for (uint32_t i = 0; i < formal->count; i++) {
        if (i)
            phrase_add(&expansion->text, STRING(", "));
        if (index < expansion->prototype->result_count)
            add_hole(expansion, formal->first + i, NULL);
        else
            add_input(expansion, formal, inputs[i]);
    }
    return next;
}

static void close_vector(Expansion *expansion) {
    Phrase *text = &expansion->text;
    if (expansion->hole_count == 3) {
        String last = {text->data + expansion->last_hole, text->length - expansion->last_hole};
        phrase_add(text, STRING(", "));
        phrase_add(text, last);
    }
    phrase_add(text, STRING("}"));
}

static void expand(Expansion *expansion, const char *next) {
    bool is_in_choice = false;
    while (*next) {
        uint32_t plain = (uint32_t)strcspn(next, is_in_choice ? "$|)" : "$<>");
        phrase_add(&expansion->text, (String){next, plain});
        next += plain;
        if (*next == '$') {
            next++;
            uint32_t index = nvvm_take_number(&next);
            is_in_choice |= *next == '(';
            next = *next == '(' ? select_choice(expansion, index, next)
                                : add_operand(expansion, index, next);
        } else if (*next == '<') {
            phrase_add(&expansion->text, STRING("{"));
            expansion->hole_count = 0;
            next++;
        } else if (*next == '>') {
            close_vector(expansion);
            next++;
        } else if (*next) {
            next = strchr(next, ')') + 1;
            is_in_choice = false;
        }
    }
}

static bool is_matrix_access(const char *text) {
    String rest = string_of(text);
    return string_consume(&rest, "wmma.load.") || string_consume(&rest, "wmma.store.");
}

/* A matrix access that names no space could name one before its type. */
static uint8_t find_space_position(const char *text) {
    if (!is_matrix_access(text) || strstr(text, ".global") || strstr(text, ".shared"))
        return 0;
    const char *dot = strchr(text, ' ');
    while (*dot != '.')
        dot--;
    return (uint8_t)(dot - text);
}

static Requirement requirement_of(const Expansion *expansion) {
    Requirement requirement = nvvm_requirement(expansion->text.data);
    if (expansion->has_indirect_handle) {
        requirement.architecture = (uint16_t)max_u32(requirement.architecture, 30);
        requirement.ptx_version =
            (uint16_t)max_u32(requirement.ptx_version, expansion->handle_count > 1 ? 43 : 31);
    }
    return requirement;
}

static TemplateId intern_expansion(const Expansion *expansion) {
    const Invocation *invocation = expansion->invocation;
    const Row *row = invocation->intrinsic->row;
    Program *program = invocation->builder->program;
    Template template = {.text = {expansion->text.data, expansion->text.length},
                         .name = invocation->call->name,
                         .effects = row->effects,
                         .cost = row->cost ? row->cost : 1};
    TemplateId next = program->templates.count;
    TemplateId id = program_intern_template(program, &template);
    if (id == next) {
        program->templates.items[id].requirement = requirement_of(expansion);
        program->templates.items[id].space_position = find_space_position(expansion->text.data);
    }
    program->has_samplers |= expansion->handle_count > 1;
    return id;
}

void nvvm_build_ptx(Invocation *invocation, unsigned zeros) {
    const Prototype *prototype = &invocation->intrinsic->prototype;
    Type types[MOST_REGISTERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < prototype->result_count; i++) {
        for (uint32_t j = 0; j < prototype->formals[i].count; j++)
            types[count++] = (Type)prototype->formals[i].type->type;
    }
    Expansion expansion = {.invocation = invocation, .prototype = prototype, .result_count = count};
    expand(&expansion, invocation->intrinsic->ptx);
    Instruction instruction = {.opcode = OP_ASSEMBLY,
                               .type = count ? types[0] : TYPE_VOID,
                               .leading_zeros = (uint8_t)zeros,
                               .operands = {[2] = intern_expansion(&expansion)}};
    ValueList inputs = {expansion.inputs, expansion.input_count};
    Value first = build_with_lists(invocation->builder, instruction, inputs, types, count);
    for (uint32_t i = 0; i < count; i++)
        invocation->results[i] = first + i;
}
