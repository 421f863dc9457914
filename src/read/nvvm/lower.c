/* Lowers one call: moves its arguments into registers, checks its constants, and does what its row
 * says. */
#include "read/nvvm/table.h"

/* One of LLVM's values, in a register of the formal's type. */
static Value to_register(Builder *builder, const Formal *formal, const Operand *argument) {
    Type type = (Type)formal->type->type;
    Value first = argument->parts[0];
    if (type == TYPE_VOID || type == type_of(builder, first))
        return first;
    if (type == TYPE_I1)
        return build_compare_immediate(builder, IF_NOT_EQUAL, first, 0);
    return pack_parts(builder, type, argument->parts, argument->count);
}

static void check_range(const IntrinsicCall *call, const Formal *formal, Value input) {
    if (!is_constant(call->builder, input)) {
        if (formal->is_constant)
            fail(call->llvm->diagnostics, call->position,
                 "argument %d of '%.*s' must be a constant", formal->first_value + 1,
                 STRING_ARGUMENTS(call->name));
        return;
    }
    uint64_t number = constant_bits(built(call->builder, input));
    if (number >= formal->lowest && number <= formal->highest && number % formal->step == 0)
        return;
    Phrase allowed;
    phrase_cut(&allowed, 0);
    if (formal->step > 1) {
        phrase_add(&allowed, STRING("a multiple of "));
        phrase_add_number(&allowed, formal->step);
        phrase_add(&allowed, STRING(" "));
    }
    if (formal->lowest != formal->highest) {
        phrase_add(&allowed, STRING("from "));
        phrase_add_number(&allowed, formal->lowest);
        phrase_add(&allowed, STRING(" to "));
    }
    phrase_add_number(&allowed, formal->highest);
    fail(call->llvm->diagnostics, call->position, "argument %d of '%.*s' must be %s",
         formal->first_value + 1, STRING_ARGUMENTS(call->name), allowed.data);
}

static void gather_inputs(Invocation *invocation) {
    const Prototype *prototype = &invocation->intrinsic->prototype;
    for (uint32_t i = prototype->result_count; i < prototype->count; i++) {
        const Formal *formal = &prototype->formals[i];
        const Operand *arguments = invocation->call->arguments + formal->first_value;
        for (uint32_t j = 0; j < formal->count; j++) {
            Value input = formal->is_vector
                              ? arguments->parts[j]
                              : to_register(invocation->builder, formal, &arguments[j]);
            if (formal->step)
                check_range(invocation->call, formal, input);
            invocation->inputs[formal->first + j] = input;
        }
    }
}

static void deliver_results(const Invocation *invocation) {
    const IntrinsicCall *call = invocation->call;
    const Value *result = invocation->results;
    for (uint32_t part = 0; part < call->result_count; result++) {
        Type type = type_of(call->builder, *result);
        Type part_type = (Type)call->result_types[part];
        if (type == part_type) {
            call->results[part++] = *result;
        } else if (type_width(type) < type_width(part_type)) {
            call->results[part++] = build_resize(call->builder, part_type, *result, false);
        } else {
            unpack_parts(call->builder, *result, part_type, call->results + part);
            part += type_width(type) / type_width(part_type);
        }
    }
}

static void build_operation(Invocation *invocation) {
    const NvvmIntrinsic *intrinsic = invocation->intrinsic;
    Instruction instruction = {.opcode = intrinsic->row->opcode,
                               .type = intrinsic->prototype.formals->type->type,
                               .detail = intrinsic->row->detail};
    if (string_is(intrinsic->captures[0], ".ftz"))
        instruction.flags = FLAG_FLUSH;
    for (uint32_t i = 0; i < opcode_info[instruction.opcode].operand_count; i++)
        instruction.operands[i] = invocation->inputs[i];
    invocation->results[0] = build(invocation->builder, instruction);
}

void nvvm_lower_identity(Invocation *invocation) {
    invocation->results[0] = invocation->inputs[0];
}

static _Noreturn void fail_misdeclared(const NvvmIntrinsic *intrinsic, const IntrinsicCall *call) {
    Phrase type;
    phrase_cut(&type, 0);
    nvvm_spell_prototype(&type, &intrinsic->prototype, call->llvm);
    fail(call->llvm->diagnostics, call->position,
         "intrinsic '%.*s' is declared with the wrong type; expected %s'%s'",
         STRING_ARGUMENTS(call->name), strchr(intrinsic->row->name, '*') ? "one such as " : "",
         type.data);
}

void nvvm_lower_intrinsic(const NvvmIntrinsic *intrinsic, const IntrinsicCall *call) {
    const Row *row = intrinsic->row;
    if (!row->lower && !row->opcode && !row->ptx)
        fail(call->llvm->diagnostics, call->position, "PTX has no instruction for '%.*s'",
             STRING_ARGUMENTS(call->name));
    if (intrinsic->is_misdeclared)
        fail_misdeclared(intrinsic, call);
    if (nvvm_has_option(&intrinsic->prototype, call->argument_count) &&
        intrinsic_immediate(call, call->argument_count - 1))
        fail(call->llvm->diagnostics, call->position, "argument %u of '%.*s' must be 0",
             call->argument_count, STRING_ARGUMENTS(call->name));
    Invocation invocation = {.intrinsic = intrinsic, .call = call, .builder = call->builder};
    gather_inputs(&invocation);
    if (row->lower)
        row->lower(&invocation);
    else if (row->opcode)
        build_operation(&invocation);
    else
        nvvm_build_ptx(&invocation, 0);
    if (intrinsic->prototype.result_count && intrinsic->prototype.formals->count)
        deliver_results(&invocation);
}
