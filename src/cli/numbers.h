/* The types of the numbers that `llptx run` passes to kernels, and their text. A value is held as
 * its bits, in the low part of a uint64_t. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "support/base.h"

typedef enum NumberKind { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT } NumberKind;

typedef struct NumberType {
    const char *name;
    NumberKind kind;
    unsigned size;          /* in bytes */
    unsigned fraction_bits; /* of a float */
} NumberType;

enum { NUMBER_TEXT_SIZE = 32 };

/* Null if there is no such type. */
const NumberType *number_type_named(String name);
const NumberType *number_type_of(NumberKind kind, unsigned size);

/* Reads a decimal or hexadecimal number; a float may also be `inf` or `nan`. Returns null, or what
 * is wrong, in words that the type's name can follow. */
const char *parse_number(const NumberType *type, String text, uint64_t *bits);

/* A whole number converted as C would: integers wrap, floats round. */
uint64_t number_from_index(const NumberType *type, uint64_t index);

/* A float gets as few digits as read back to the same value. */
void format_number(const NumberType *type, uint64_t bits, char text[NUMBER_TEXT_SIZE]);

#endif
