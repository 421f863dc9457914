/* Stack slots and alloca. */
#include "read/import/number.h"

enum { SLOT_SIZE_LIMIT = 1 << 30 };

void require_slot_size(Importer *importer, uint64_t size) {
    if (size > SLOT_SIZE_LIMIT)
        REFUSE(importer, "an object on the stack is larger than the limit of 1 GiB");
}

Value new_slot(Importer *importer, uint64_t size, uint64_t alignment) {
    require_slot_size(importer, size > alignment ? size : alignment);
    /* Even empty objects have addresses of their own. */
    return build_slot(importer->builder, max_u32((uint32_t)size, 1), (uint32_t)alignment);
}

Value build_stack_operation(Importer *importer, const char *name, String text, ValueList inputs,
                            bool has_result) {
    Template template = {
        .text = text,
        .name = string_of(name),
        .effects = EFFECT_READS | EFFECT_WRITES | EFFECT_VOLATILE,
        .cost = 2,
        .requirement = {.architecture = 52, .ptx_version = 73},
    };
    Type result = TYPE_I64;
    importer->builder->function->has_dynamic_stack = true;
    return build_assembly(importer->builder, program_intern_template(importer->program, &template),
                          inputs, &result, has_result);
}

static Value allocate_dynamically(Importer *importer, Value size, uint64_t alignment) {
    enum { LEAST_ALIGNMENT = 8, GREATEST_ALIGNMENT = 1 << 23 };
    if (alignment > GREATEST_ALIGNMENT)
        REFUSE(importer, "a dynamic alloca cannot be aligned to more than %d bytes",
               GREATEST_ALIGNMENT);
    Value inputs[] = {size, build_constant(importer->builder, TYPE_I32,
                                           max_u32((uint32_t)alignment, LEAST_ALIGNMENT))};
    return build_stack_operation(importer, "a dynamic alloca", STRING("alloca.u64 $0, $1, ${2:n};"),
                                 (ValueList){inputs, 2}, true);
}

/* In a reducible graph, a block is in a cycle exactly if forward edges lead from it to an edge that
 * goes back to it or further. */
static bool is_in_cycle(Importer *importer) {
    Frame *frame = &importer->frame;
    const LlvmBody *body = frame->body;
    if (!frame->block || body->is_irreducible)
        return frame->block != 0;
    if (!frame->earliest_reached) {
        uint32_t *earliest = ALLOCATE_RAW(importer->scratch, uint32_t, body->reachable_count);
        for (uint32_t i = body->reachable_count; i-- > 0;) {
            const LlvmBlock *block = &body->blocks.items[body->order[i]];
            earliest[i] = UINT32_MAX;
            for (uint32_t j = 0; j < block->successor_count; j++) {
                uint32_t target = body->blocks.items[block->successors[j]].order;
                earliest[i] = min_u32(earliest[i], target <= i ? target : earliest[target]);
            }
        }
        frame->earliest_reached = earliest;
    }
    uint32_t order = body->blocks.items[frame->block].order;
    return frame->earliest_reached[order] <= order;
}

static bool passes_addresses_on(LlvmOpcode opcode) {
    return (opcode >= LLVM_OP_PTRTOINT && opcode <= LLVM_OP_ADDRSPACECAST) ||
           (opcode >= LLVM_OP_SELECT && opcode <= LLVM_OP_BITINSERT) ||
           opcode == LLVM_OP_GETELEMENTPTR;
}

/* Gives `mark` to a value and to those that it is made from, unless they have one. */
static void mark_sources(Importer *importer, IdArray *pending, LlvmValue value, uint32_t mark) {
    Frame *frame = &importer->frame;
    ARRAY_PUSH(importer->scratch, pending, value);
    while (pending->count) {
        value = ARRAY_POP(pending);
        if (llvm_is_constant(value) || frame->first_carriers[value])
            continue;
        frame->first_carriers[value] = mark;
        const LlvmInstruction *source = &frame->body->instructions.items[value];
        for (uint32_t i = 0; passes_addresses_on(source->opcode) && i < source->operand_count; i++)
            ARRAY_PUSH(importer->scratch, pending, source->operands[i]);
    }
}

/* For each value, the order of the first block that it reaches along a back edge, or zero. */
static void find_carriers(Importer *importer) {
    const LlvmBody *body = importer->frame.body;
    importer->frame.first_carriers =
        ALLOCATE(importer->scratch, uint32_t, body->instructions.count);
    IdArray pending = {0};
    for (uint32_t order = 1; order < body->reachable_count; order++) {
        uint32_t first = body->blocks.items[body->order[order]].first;
        for (const LlvmInstruction *phi = &body->instructions.items[first];
             phi->opcode == LLVM_OP_PHI; phi++) {
            for (uint32_t i = 0; i < phi->operand_count; i++) {
                uint32_t source = body->blocks.items[llvm_phi_blocks(phi)[i]].order;
                if (source >= order && source != LLVM_UNREACHED)
                    mark_sources(importer, &pending, phi->operands[i], order);
            }
        }
    }
}

/* Whether each run of an alloca of constant size needs memory of its own. NVIDIA's compiler and
 * LLVM's give all runs one slot, and front ends count on it: numba declares variables within loops,
 * which would soon fill a GPU's stack. So only these get more: an array, which is what C's alloca()
 * makes, and an address that phis carry into the next turn. */
static bool needs_new_memory(Importer *importer, const LlvmInstruction *alloca, uint64_t count) {
    Frame *frame = &importer->frame;
    if (!is_in_cycle(importer))
        return false;
    if (count != 1)
        return true;
    if (!frame->first_carriers)
        find_carriers(importer);
    uint32_t carrier = frame->first_carriers[alloca - frame->body->instructions.items];
    return carrier && carrier <= frame->body->blocks.items[frame->block].order;
}

const Value *import_alloca(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    uint64_t element_size = type_info(importer, instruction->element_type)->size;
    uint64_t alignment = (uint64_t)1 << instruction->alignment_log2;
    Integer given = integer_of(importer, operand_of(importer, instruction->operands[0]));
    Value count = integer_resize(importer, given, 64, false).limbs[0];
    if (is_constant(builder, count) &&
        !needs_new_memory(importer, instruction, constant_bits(built(builder, count)))) {
        uint64_t size = 0;
        if (__builtin_mul_overflow(constant_bits(built(builder, count)), element_size, &size))
            size = UINT64_MAX;
        Value slot = new_slot(importer, size, alignment);
        return one_part(importer, pointer_from(importer, instruction->type, slot, SPACE_GENERIC));
    }
    Value size = build_immediate(builder, OP_MUL, count, element_size);
    Value address = allocate_dynamically(importer, size, alignment);
    return one_part(importer, pointer_from(importer, instruction->type, address, SPACE_LOCAL));
}
