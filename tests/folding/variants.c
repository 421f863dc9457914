#include "variants.h"

static Variant variants[2048];
static unsigned variant_count;

static void add(Opcode opcode, Type subject, Type result, unsigned flags, unsigned detail) {
    Variant *variant = &variants[variant_count++];
    *variant = (Variant){
        {.opcode = opcode, .type = result, .flags = (uint16_t)flags, .detail = (uint16_t)detail},
        subject,
        {opcode == OP_SELECT ? TYPE_I1 : subject, is_shift(opcode) ? TYPE_I32 : subject, subject}};
}

static void add_integer_arithmetic(Type type) {
    for (Opcode opcode = OP_ADD; opcode <= OP_ABS; opcode++) {
        bool wraps = opcode <= OP_MUL || opcode == OP_SHL;
        for (unsigned flags = 0; flags <= (wraps ? FLAG_NO_WRAP : 0); flags++)
            add(opcode, type, type, flags, 0);
        if (opcode == OP_UDIV || opcode == OP_SDIV || opcode == OP_LSHR || opcode == OP_ASHR)
            add(opcode, type, type, FLAG_EXACT, 0);
    }
    for (unsigned outcomes = 0; outcomes <= IF_ORDERED; outcomes++) {
        add(OP_COMPARE, type, TYPE_I1, 0, outcomes);
        if (outcomes != IF_NOT_EQUAL && outcomes % IF_ORDERED)
            add(OP_COMPARE, type, TYPE_I1, 0, outcomes | IF_SIGNED);
    }
    if (type < TYPE_I32)
        return;
    add(OP_POPCOUNT, type, TYPE_I32, 0, 0);
    add(OP_CLZ, type, TYPE_I32, 0, 0);
    add(OP_REVERSE, type, type, 0, 0);
    add(OP_OFFSET, type, type, 0, 0);
    for (Opcode opcode = OP_FSHL; opcode <= OP_FSHR && type == TYPE_I32; opcode++)
        add(opcode, type, type, 0, 0);
}

static void add_float_arithmetic(Type type, unsigned flags) {
    for (Opcode opcode = OP_FADD; opcode <= OP_FSQRT; opcode++)
        if (!flags || (opcode != OP_FNEG && opcode != OP_FABS))
            add(opcode, type, type, flags, 0);
    if (flags & FLAG_NO_SIGNED_ZERO && !(flags & FLAG_NO_NANS))
        return;
    for (Rounding rounding = ROUND_TO_EVEN; rounding <= ROUND_UP; rounding++)
        add(OP_FROUND, type, type, flags, rounding);
    for (unsigned outcomes = 0; outcomes <= (IF_ORDERED | IF_UNORDERED); outcomes++)
        add(OP_FCOMPARE, type, TYPE_I1, flags, outcomes);
}

static void add_conversions(Type from, Type to) {
    unsigned width = type_width(from);
    if (width == type_width(to))
        add(OP_BITCAST, from, to, 0, 0);
    if (type_is_integer(from) != type_is_integer(to)) {
        Opcode first = type_is_integer(from) ? OP_SIGNED_TO_FLOAT : OP_FLOAT_TO_SIGNED;
        add(first, from, to, 0, 0);
        add(first + 1, from, to, 0, 0);
    } else if (!type_is_integer(from)) {
        add(OP_FCONVERT, from, to, 0, 0);
        if ((from == TYPE_F32) != (to == TYPE_F32))
            add(OP_FCONVERT, from, to, FLAG_FLUSH, 0);
    } else if (to < from) {
        add(OP_TRUNCATE, from, to, 0, 0);
        if (width == 2 * type_width(to))
            add(OP_HIGH, from, to, 0, 0);
    } else if (to > from) {
        add(OP_ZERO_EXTEND, from, to, 0, 0);
        add(OP_SIGN_EXTEND, from, to, 0, 0);
        if (2 * width == type_width(to))
            add(OP_PACK, from, to, 0, 0);
    }
}

static void add_accesses(Space space) {
    static const Type types[] = {TYPE_I8, TYPE_F32, TYPE_I64};
    if (space != SPACE_GENERIC) {
        add(OP_TO_GENERIC, address_type(space), TYPE_I64, 0, space);
        add(OP_FROM_GENERIC, TYPE_I64, address_type(space), 0, space);
    }
    for (unsigned i = 0; i < 2 * COUNT_OF(types); i++) {
        add(OP_LOAD, address_type(space), types[i / 2], 0, 0);
        variants[variant_count - 1].instruction.access = access_in(space, 1);
        variants[variant_count - 1].instruction.operands[2] = i % 2 * 6;
    }
}

Variants all_variants(void) {
    if (variant_count)
        return (Variants){variants, variant_count};
    for (Type type = TYPE_I1; type <= TYPE_F64; type++) {
        if (type_is_integer(type)) {
            add_integer_arithmetic(type);
        } else {
            add_float_arithmetic(type, 0);
            add_float_arithmetic(type, FLAG_NO_SIGNED_ZERO);
            add_float_arithmetic(type, FLAG_NO_SIGNED_ZERO | FLAG_NO_NANS);
            add(OP_FDIV, type, type, FLAG_RECIPROCAL, 0);
        }
        for (Type to = TYPE_I1; to <= TYPE_F64; to++)
            add_conversions(type, to);
        add(OP_FREEZE, type, type, 0, 0);
        add(OP_SELECT, type, type, 0, 0);
    }
    add_float_arithmetic(TYPE_F32, FLAG_FLUSH);
    for (Space space = SPACE_GENERIC; space <= SPACE_LOCAL; space++)
        add_accesses(space);
    return (Variants){variants, variant_count};
}
