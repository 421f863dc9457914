/* Checks every expression of a shape. A shape is words in postfix order, as in "x k binary k
 * binary":
 *
 *     x y z     variables of the type under test
 *     X Y       the same, with each count of leading and trailing zeros known
 *     p q       variables of type i1, and n one of type i32 for an amount; they stand in for y or z
 *     k         a constant: every one at 8 bits if `is_thorough`, else those at edges
 *     e         a constant at an edge
 *     K         a constant of a set of 65,536: all there are, up to 16 bits
 *     r         a few random constants, new each time
 *     ?         an undefined value
 *     @         the address of each kind of object
 *
 * Any other word is an opcode's name or a class of opcodes, and stands for all their variants that
 * suit the operands. */
#ifndef SHAPES_H
#define SHAPES_H

#include "ir/instruction.h"

void check_shape(const char *shape, Type type, bool is_thorough);

#endif
