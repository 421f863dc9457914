/* Rules for addresses and for the instructions that use them. */
#include "ir/fold.h"

Value fold_offset(const Fold *fold) {
    Builder *builder = fold->builder;
    uint64_t inner = 0;
    if (fold->has_constant && fold->constant == 0)
        return fold->a;
    if (left_has_immediate(fold, OP_OFFSET, &inner)) {
        Value base = fold->left.operands[0];
        if (fold->has_constant)
            return build_immediate(builder, OP_OFFSET, base, inner + fold->constant);
        return build_immediate(builder, OP_OFFSET, build_binary(builder, OP_OFFSET, base, fold->b),
                               inner);
    }
    if (has_immediate(&builder->body, &fold->right, OP_ADD, &inner))
        return build_immediate(builder, OP_OFFSET,
                               build_binary(builder, OP_OFFSET, fold->a, fold->right.operands[0]),
                               inner);
    return 0;
}

Value fold_space_cast(const Fold *fold) {
    Builder *builder = fold->builder;
    bool to_generic = fold->instruction->opcode == OP_TO_GENERIC;
    Space space = fold->instruction->detail;
    Instruction source = fold->left;
    uint64_t offset = 0;
    if (!to_generic && source.opcode == OP_TO_GENERIC && source.detail == space)
        return source.operands[0];
    if (source.opcode == OP_SLOT && space == SPACE_LOCAL &&
        source.detail == (to_generic ? SPACE_LOCAL : SPACE_GENERIC)) {
        source.detail = to_generic ? SPACE_GENERIC : SPACE_LOCAL;
        return build(builder, source);
    }
    /* Into a space, any offset carries over. Out of one, it must not be able to wrap. */
    if (left_has_immediate(fold, OP_OFFSET, &offset) &&
        (!to_generic || (is_floating(built(builder, source.operands[0])) && offset <= INT32_MAX))) {
        Instruction cast = *fold->instruction;
        cast.operands[0] = source.operands[0];
        return build_immediate(builder, OP_OFFSET, build(builder, cast), offset);
    }
    return 0;
}

/* Moves constant offsets and casts out of an access's address and into the access. */
static void absorb_address(const Builder *builder, Instruction *instruction) {
    for (unsigned step = 0; step < 4; step++) {
        const Instruction *address = built(builder, instruction->operands[0]);
        uint64_t bits = 0;
        if (has_immediate(&builder->body, address, OP_OFFSET, &bits)) {
            /* The margin leaves room to add an access's size without overflow. */
            int64_t offset = (int64_t)((uint64_t)sign_extend(bits, type_width(address->type)) +
                                       (uint64_t)access_offset(instruction));
            if (offset < -LARGEST_ACCESS_OFFSET || offset > LARGEST_ACCESS_OFFSET)
                return;
            instruction->operands[2] = (uint32_t)offset;
        } else if (address->opcode == OP_TO_GENERIC && instruction->access.space == SPACE_GENERIC &&
                   space_allows(address->detail, instruction)) {
            instruction->access.space = address->detail;
        } else {
            return;
        }
        instruction->operands[0] = address->operands[0];
    }
}

static void raise_alignment(const Builder *builder, Instruction *instruction) {
    unsigned known =
        min_u32(built(builder, instruction->operands[0])->trailing_zeros, LARGEST_ALIGNMENT_LOG2);
    if (known > instruction->access.alignment_log2) {
        instruction->access.alignment_log2 = known;
        instruction->access.skew = instruction->operands[2] & low_mask(known);
    }
}

static Value build_relocated(Builder *builder, const Relocation *relocation) {
    Value address = build_symbol(builder, relocation->symbol);
    if (relocation->is_generic)
        address =
            build_space_cast(builder, address,
                             symbol_at(builder->program, relocation->symbol)->space, SPACE_GENERIC);
    return build_immediate(builder, OP_OFFSET, address, (uint64_t)relocation->addend);
}

/* The first relocation that ends after `offset`, or null. */
static const Relocation *find_relocation(const Variable *variable, uint64_t offset) {
    uint32_t low = 0;
    uint32_t high = variable->relocation_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const Relocation *relocation = &variable->relocations[middle];
        if (relocation->offset + relocation->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < variable->relocation_count ? &variable->relocations[low] : NULL;
}

static Value fold_load_of_initializer(Builder *builder, const Instruction *load, SymbolId id) {
    const Symbol *symbol = symbol_at(builder->program, id);
    if (symbol->kind != SYMBOL_VARIABLE || !symbol->variable->is_read_only ||
        symbol->linkage >= LINKAGE_IMPORTED || access_offset(load) < 0)
        return 0;
    const Variable *variable = symbol->variable;
    uint64_t offset = (uint64_t)access_offset(load);
    unsigned size = type_size(load->type);
    if (offset + size > variable->size)
        return 0;
    const Relocation *relocation = find_relocation(variable, offset);
    if (relocation && relocation->offset < offset + size) {
        if (relocation->offset != offset || relocation->size != size)
            return 0;
        Value address = build_relocated(builder, relocation);
        return type_of(builder, address) == load->type ? address : 0;
    }
    uint64_t bits = 0;
    for (unsigned i = 0; i < size && variable->bytes; i++)
        bits |= (uint64_t)variable->bytes[offset + i] << 8 * i;
    return build_constant(builder, load->type, bits);
}

Value fold_memory(Builder *builder, Instruction *instruction) {
    if (!is_scalar_access(instruction))
        return 0;
    if (built(builder, instruction->operands[0])->opcode != OP_SLOT)
        absorb_address(builder, instruction);
    raise_alignment(builder, instruction);
    const Instruction *address = built(builder, instruction->operands[0]);
    if (address->opcode == OP_SYMBOL && instruction->opcode == OP_LOAD &&
        access_is_plain(instruction->access))
        return fold_load_of_initializer(builder, instruction, address->operands[0]);
    return 0;
}
