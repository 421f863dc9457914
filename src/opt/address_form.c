#include "opt/address_form.h"

#include "ir/fold.h"

enum { VISIT_LIMIT = 32 };

typedef struct Decomposer {
    const Body *body;
    AddressForm *form;
    unsigned visits_left;
    bool is_coarse;
    bool has_overflowed;
} Decomposer;

static void add_term(Decomposer *decomposer, Term term) {
    AddressForm *form = decomposer->form;
    uint32_t place = 0;
    while (place < form->term_count && form->terms[place].index < term.index)
        place++;
    for (uint32_t i = place; i < form->term_count && form->terms[i].index == term.index; i++) {
        if (form->terms[i].is_signed == term.is_signed) {
            form->terms[i].scale = (int64_t)((uint64_t)form->terms[i].scale + (uint64_t)term.scale);
            return;
        }
    }
    if (form->term_count == TERM_LIMIT) {
        decomposer->has_overflowed = true;
        return;
    }
    memmove(&form->terms[place + 1], &form->terms[place],
            (form->term_count - place) * sizeof(Term));
    form->terms[place] = term;
    form->term_count++;
}

/* Whether the extension of a narrow result is the same operation on its extended operands. A result
 * that is not negative extends the same both ways, which may change `is_signed`. */
static bool extension_distributes(const Body *body, const Instruction *instruction,
                                  bool *is_signed) {
    if (instruction->opcode == OP_OR)
        return !(possible_bits(instruction_at(body, instruction->operands[0])) &
                 possible_bits(instruction_at(body, instruction->operands[1])));
    if (instruction->flags & (*is_signed ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP))
        return true;
    if (!is_nonnegative(instruction) || !(instruction->flags & FLAG_NO_WRAP))
        return false;
    *is_signed = !*is_signed;
    return true;
}

static uint64_t extended_constant(const Instruction *constant, bool is_signed) {
    return is_signed ? (uint64_t)constant_signed(constant) : constant_bits(constant);
}

/* Adds `value x scale` to the form. */
static void add_scaled(Decomposer *decomposer, Value value, uint64_t scale, bool is_signed) {
    const Body *body = decomposer->body;
    AddressForm *form = decomposer->form;
    const Instruction *instruction = instruction_at(body, value);
    const Value *operands = instruction->operands;
    Opcode opcode = instruction->opcode;
    bool is_narrow = instruction->type < form->type;
    uint64_t factor = 0;
    if (opcode == OP_CONSTANT) {
        form->constant =
            (int64_t)((uint64_t)form->constant + scale * extended_constant(instruction, is_signed));
        return;
    }
    bool is_product = has_immediate(body, instruction, OP_MUL, &factor) ||
                      (has_immediate(body, instruction, OP_SHL, &factor) && factor < 64);
    bool is_sum = opcode == OP_ADD || opcode == OP_SUB || opcode == OP_OR;
    if (is_sum && is_narrow && decomposer->is_coarse)
        is_sum = instruction_at(body, operands[1])->opcode == OP_CONSTANT;
    bool may_go_on = decomposer->visits_left > 0;
    decomposer->visits_left -= may_go_on;
    if (may_go_on && !is_narrow && (is_extension(instruction) || opcode == OP_TRUNCATE) &&
        instruction_at(body, operands[0])->type != TYPE_I1) {
        add_scaled(decomposer, operands[0], scale, opcode == OP_SIGN_EXTEND);
    } else if (!may_go_on || !(is_sum || is_product) ||
               ((is_narrow || opcode == OP_OR) &&
                !extension_distributes(body, instruction, &is_signed))) {
        add_term(decomposer, (Term){value, is_narrow && is_signed && !is_nonnegative(instruction),
                                    (int64_t)scale});
    } else if (is_sum) {
        add_scaled(decomposer, operands[0], scale, is_signed);
        add_scaled(decomposer, operands[1], opcode == OP_SUB ? -scale : scale, is_signed);
    } else {
        factor = opcode == OP_SHL ? (uint64_t)1 << factor
                                  : extended_constant(instruction_at(body, operands[1]), is_signed);
        add_scaled(decomposer, operands[0], scale * factor, is_signed);
    }
}

static bool decompose(const Body *body, Value address, int32_t offset, bool is_coarse,
                      AddressForm *form) {
    form->base = address;
    form->type = instruction_at(body, form->base)->type;
    form->constant = offset;
    form->term_count = 0;
    Decomposer decomposer = {body, form, VISIT_LIMIT, is_coarse, false};
    while (instruction_at(body, form->base)->opcode == OP_OFFSET && decomposer.visits_left) {
        const Instruction *sum = instruction_at(body, form->base);
        decomposer.visits_left--;
        add_scaled(&decomposer, sum->operands[1], 1, false);
        form->base = sum->operands[0];
        if (is_coarse && form->term_count)
            break;
    }
    unsigned width = type_width(form->type);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < form->term_count; i++) {
        form->terms[kept] = form->terms[i];
        form->terms[kept].scale = sign_extend((uint64_t)form->terms[i].scale, width);
        kept += form->terms[kept].scale != 0;
    }
    form->term_count = kept;
    form->constant = sign_extend((uint64_t)form->constant, width);
    return !decomposer.has_overflowed;
}

bool find_address_form(const Body *body, Value address, int32_t offset, AddressForm *form) {
    return decompose(body, address, offset, false, form);
}

bool find_coarse_address_form(const Body *body, Value address, int32_t offset, AddressForm *form) {
    return decompose(body, address, offset, true, form);
}

bool same_variable_part(const AddressForm *left, const AddressForm *right) {
    if (left->base != right->base || left->term_count != right->term_count)
        return false;
    for (uint32_t i = 0; i < left->term_count; i++) {
        const Term *a = &left->terms[i];
        const Term *b = &right->terms[i];
        if (a->index != b->index || a->is_signed != b->is_signed || a->scale != b->scale)
            return false;
    }
    return true;
}

uint64_t hash_variable_part(const AddressForm *form) {
    uint64_t hash = form->base;
    for (uint32_t i = 0; i < form->term_count; i++)
        hash = (hash * 0x9E3779B97F4A7C15U + form->terms[i].index) * 0x100000001B3U +
               (uint64_t)form->terms[i].scale;
    return hash;
}

Value build_term(Builder *builder, Type type, Term term, Value index) {
    return build_immediate(builder, OP_MUL, build_resize(builder, type, index, term.is_signed),
                           (uint64_t)term.scale);
}
