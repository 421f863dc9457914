/* check_folding quick|thorough TYPE SHAPE    checks one shape (see shapes.h) at one type
 * check_folding quick|thorough TYPE divide   checks division by constants
 *
 * Prints how many instructions it checked, or else the first fault. */
#include "bench.h"
#include "numbers.h"
#include "shapes.h"

#include <inttypes.h>
#include <stdio.h>

/* A multiplier that is slightly off fails first beside the multiples that are furthest from zero.
 */
static void choose_dividends(Type type, uint64_t divisor, unsigned leading_zeros) {
    Numbers numbers = numbers_of(type, DENSE);
    memcpy(samples.bits[0], numbers.items, numbers.count * sizeof(uint64_t));
    samples.count = numbers.count;
    const uint64_t magnitudes[] = {divisor, -divisor & type_mask(type)};
    const uint64_t limits[] = {type_mask(type) >> leading_zeros, type_mask(type) / 2 + 1, 1U << 31};
    for (unsigned i = 0; i < COUNT_OF(magnitudes) * COUNT_OF(limits); i++) {
        uint64_t multiple = limits[i / 2] / magnitudes[i % 2] * magnitudes[i % 2];
        const uint64_t around[] = {multiple, multiple - 1, -multiple, 1 - multiple};
        memcpy(samples.bits[0] + samples.count, around, sizeof around);
        samples.count += COUNT_OF(around);
    }
}

/* The dividend has some leading zeros or, with -1 of them, is extended from 32 bits. */
static void check_divisor(Type type, uint64_t divisor, int leading_zeros) {
    choose_dividends(type, divisor, leading_zeros < 0 ? 0 : leading_zeros);
    for (Opcode opcode = OP_UDIV; opcode <= OP_SREM; opcode++) {
        clear_bench();
        Value dividend = leading_zeros < 0
                             ? build_resize(&builder, type, build_variable(0, TYPE_I32, 0, 0), true)
                             : build_variable(0, type, leading_zeros, 0);
        Value constant = build_constant(&builder, type, divisor);
        check_division(
            (Instruction){.opcode = opcode, .type = type, .operands = {dividend, constant}});
    }
}

static void check_divisions(Type type, bool is_thorough) {
    int width = (int)type_width(type);
    Numbers divisors = numbers_of(type, VAST);
    unsigned count = is_thorough ? divisors.count : min_u32(divisors.count, 500);
    for (unsigned i = 0; i < count; i++) {
        if (!divisors.items[i])
            continue;
        for (int zeros = type == TYPE_I64 ? -1 : 0; zeros < width; zeros++)
            if (zeros <= 1 || i < 256 || i % width == (unsigned)zeros)
                check_divisor(type, divisors.items[i], zeros);
    }
}

int main(int count, char **arguments) {
    static jmp_buf out_of_memory;
    if (count != 4 || setjmp(out_of_memory))
        return 2;
    bool is_thorough = strcmp(arguments[1], "thorough") == 0;
    open_bench(&out_of_memory);
    for (Type type = TYPE_I1; type <= TYPE_F64; type++) {
        if (strcmp(arguments[2], type_name(type)) != 0)
            continue;
        if (strcmp(arguments[3], "divide") == 0)
            check_divisions(type, is_thorough);
        else
            check_shape(arguments[3], type, is_thorough);
    }
    printf("%" PRIu64 "\n", check_count);
    return 0;
}
