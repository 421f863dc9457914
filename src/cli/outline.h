/* Skims PTX text for what it offers and what it needs. It is no check: the driver's is final. */
#ifndef CLI_OUTLINE_H
#define CLI_OUTLINE_H

#include "support/arena.h"

typedef enum ParameterKind {
    PARAMETER_INTEGER, /* .u32, .s64: an integer or a pointer */
    PARAMETER_FLOAT,
    PARAMETER_BITS,  /* .b32: either */
    PARAMETER_BYTES, /* an array, as a struct, a vector or a half is passed */
} ParameterKind;

typedef struct Parameter {
    ParameterKind kind;
    String type;        /* as the PTX spells it, such as ".u32" */
    uint32_t size;      /* in bytes; zero for a type that has none, such as .texref */
    uint32_t alignment; /* of PARAMETER_BYTES */
} Parameter;

typedef struct Kernel {
    String name;
    ARRAY(Parameter) parameters;
} Kernel;

typedef struct Outline {
    ARRAY(Kernel) kernels;
    ARRAY(String) externals; /* the functions that are declared .extern */
} Outline;

/* Whether the text opens as PTX must, with `.version`. */
bool is_ptx(String text);

Outline outline_ptx(Arena *arena, String text);

#endif
