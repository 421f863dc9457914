/* The program's constants. Each fills all the lanes, so that handlers read it as a register. */
#include "sim/parse/parser.h"

static Operand append_constant(Parser *parser, uint64_t value, Operand kind) {
    uint32_t size = kind == OPERAND_PREDICATE ? OPERAND_ALIGNMENT : kind ? WIDE_SIZE : NARROW_SIZE;
    ARRAY_RESERVE(&parser->scratch, &parser->constants, size);
    Operand operand = parser->constants.count | kind | OPERAND_CONSTANT;
    uint64_t pattern = kind == OPERAND_PREDICATE ? -value : kind ? value : value << 32 | value;
    for (uint32_t i = 0; i < size; i += sizeof pattern)
        memcpy(parser->constants.items + parser->constants.count + i, &pattern, sizeof pattern);
    parser->constants.count += size;
    return operand;
}

Operand constant_operand(Parser *parser, uint64_t value, Operand kind) {
    value = kind == OPERAND_PREDICATE ? value != 0 : kind ? value : (uint32_t)value;
    uint32_t *slot =
        integer_map_slot(&parser->scratch, &parser->constant_operands[kind / 2], value);
    if (!*slot)
        *slot = append_constant(parser, value, kind);
    return *slot;
}

Operand address_operand(Parser *parser, Relocation relocation, Operand kind) {
    uint64_t key = (uint64_t)relocation.symbol << 8 | kind | relocation.is_generic;
    uint32_t *slot = integer_map_slot(&parser->scratch, &parser->address_operands, key);
    if (!*slot) {
        *slot = append_constant(parser, 0, kind);
        ARRAY_PUSH(parser->arena, &parser->program->address_constants,
                   (AddressConstant){*slot, relocation});
    }
    return *slot;
}
