/* Address spaces and getelementptr. */
#include "read/import/number.h"

Space space_numbered(Importer *importer, uint32_t address_space) {
    switch (address_space) {
    case ADDRESS_GENERIC:
        return SPACE_GENERIC;
    case ADDRESS_GLOBAL:
        return SPACE_GLOBAL;
    case ADDRESS_SHARED:
        return SPACE_SHARED;
    case ADDRESS_CONSTANT:
        /* OpenCL's constant pointers may point at buffers, and OpenMP's kernels fill the variables
         * of omp_const_mem_alloc. */
        return importer->options->opencl || importer->options->has_openmp ? SPACE_GLOBAL
                                                                          : SPACE_CONSTANT;
    case ADDRESS_LOCAL:
        return SPACE_LOCAL;
    case ADDRESS_CLUSTER:
        return SPACE_CLUSTER;
    case ADDRESS_PARAMETER:
        return SPACE_PARAMETER;
    default:
        REFUSE(importer, "address space %u is no memory that can be addressed on NVIDIA's GPUs",
               address_space);
    }
}

Space space_of(Importer *importer, LlvmType pointer) {
    if (pointer == LLVM_POINTER)
        return SPACE_GENERIC;
    return space_numbered(importer, type_info(importer, pointer)->address_space);
}

Value address_in(Importer *importer, Operand pointer, Space space) {
    return build_space_cast(importer->builder, pointer.parts[0], space_of(importer, pointer.type),
                            space);
}

Value pointer_from(Importer *importer, LlvmType type, Value address, Space space) {
    return build_space_cast(importer->builder, address, space, space_of(importer, type));
}

/* ---- getelementptr ---- */

/* An index in bytes, as a value of the address's type. Indices count at the layout's width for the
 * pointer, `pointer_bits`. */
static Value scaled_index(Importer *importer, const LlvmInstruction *instruction, Operand index,
                          uint64_t stride, Type type, uint32_t pointer_bits) {
    Builder *builder = importer->builder;
    uint32_t bits = min_u32(pointer_bits, type_width(type));
    unsigned flags = (instruction->flags & LLVM_FLAG_NSW ? FLAG_NO_SIGNED_WRAP : 0) |
                     (instruction->flags & LLVM_FLAG_NUW ? FLAG_NO_UNSIGNED_WRAP : 0);
    /* A promise about 64 bits holds for 32 only of an offset that stays within its object. */
    if (bits < pointer_bits && !(instruction->flags & LLVM_FLAG_IN_BOUNDS))
        flags = 0;
    Value bytes = integer_resize(importer, integer_of(importer, index), bits, true).limbs[0];
    if (stride != 1)
        bytes = build_flagged(builder, OP_MUL, flags, bytes,
                              build_constant(builder, limb_type(bits), stride));
    return bits == type_width(type) ? bytes : build_resize(builder, type, bytes, true);
}

/* The value of an index that is a plain constant, sign-extended. */
static bool is_known_index(const Importer *importer, LlvmValue value, uint64_t *index) {
    if (!llvm_is_constant(value))
        return false;
    const LlvmConstant *constant = llvm_constant(importer->llvm, value);
    if (constant->kind != LLVM_CONSTANT_INTEGER)
        return false;
    *index = (uint64_t)sign_extend(constant->bits, type_info(importer, constant->type)->bits);
    return true;
}

static Value lane_address(Importer *importer, const LlvmInstruction *instruction, Value address,
                          uint32_t lane, uint32_t pointer_bits) {
    Builder *builder = importer->builder;
    Type type = type_of(builder, address);
    const LlvmTypeInfo *indexed = type_info(importer, instruction->element_type);
    uint64_t constant_part = 0;
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        uint64_t index = 0;
        bool is_known = is_known_index(importer, instruction->operands[i], &index);
        if (i > 1 && indexed->kind == LLVM_TYPE_STRUCT) {
            constant_part += indexed->offsets[index];
            indexed = type_info(importer, indexed->members[index]);
            continue;
        }
        bool is_lane = i > 1 && indexed->kind == LLVM_TYPE_VECTOR; /* which has no padding */
        if (i > 1)
            indexed = type_info(importer, indexed->element);
        uint64_t stride = is_lane ? llvm_store_size(indexed) : indexed->size;
        if (is_known) {
            constant_part += index * stride;
            continue;
        }
        Operand variable = lane_of(importer, operand_of(importer, instruction->operands[i]), lane);
        Value bytes = scaled_index(importer, instruction, variable, stride, type, pointer_bits);
        address = build_binary(builder, OP_OFFSET, address, bytes);
    }
    if (!constant_part)
        return address;
    return build_immediate(builder, OP_OFFSET, address,
                           (uint64_t)sign_extend(constant_part, pointer_bits));
}

const Value *import_element_address(Importer *importer, const LlvmInstruction *instruction) {
    const Shape *shape = shape_of(importer, instruction->type);
    Operand base = operand_of(importer, instruction->operands[0]);
    Value *addresses = new_parts(importer, shape->lane_count);
    for (uint32_t lane = 0; lane < shape->lane_count; lane++) {
        addresses[lane] = lane_address(importer, instruction, base.parts[base.count > 1 ? lane : 0],
                                       lane, shape->lane_bits);
    }
    return addresses;
}
