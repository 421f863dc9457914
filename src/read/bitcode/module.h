/* The records of a module's own block, which index.c finds and globals.c reads. */
#ifndef READ_BITCODE_MODULE_H
#define READ_BITCODE_MODULE_H

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_LAYOUT = 3,
    MODULE_ASSEMBLY = 4,
    MODULE_SECTION = 5,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_COMDAT = 12,
    MODULE_ALIAS = 14,
    MODULE_INDIRECT_FUNCTION = 18,
};

/* The operands of each kind of global, after any that place its name. */
enum {
    VARIABLE_TYPE = 0,
    VARIABLE_FLAGS = 1, /* constant (1), the type is the contents' (2), then the address space */
    VARIABLE_INITIALIZER = 2,
    VARIABLE_LINKAGE = 3,
    VARIABLE_ALIGNMENT = 4,
    VARIABLE_SECTION = 5,
    VARIABLE_THREAD_LOCAL = 7,
    VARIABLE_EXTERNALLY_INITIALIZED = 9,
    VARIABLE_COMDAT = 11,
};

enum {
    FUNCTION_TYPE = 0,
    FUNCTION_CONVENTION = 1,
    FUNCTION_IS_DECLARATION = 2,
    FUNCTION_LINKAGE = 3,
    FUNCTION_ATTRIBUTES = 4,
    FUNCTION_ALIGNMENT = 5,
    FUNCTION_SECTION = 6,
    FUNCTION_PROLOGUE = 10,
    FUNCTION_COMDAT = 12,
    FUNCTION_PREFIX = 13,
    FUNCTION_ADDRESS_SPACE = 16,
};

enum {
    ALIAS_TYPE = 0,
    ALIAS_ADDRESS_SPACE = 1,
    ALIAS_TARGET = 2,
    ALIAS_LINKAGE = 3,
    ALIAS_THREAD_LOCAL = 6,
};

#endif
