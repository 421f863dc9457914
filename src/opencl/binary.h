/* A program's binary, which is text. An executable is PTX with comments that describe its kernels;
 * an object or a library is modules of LLVM IR with such comments between them. */
#ifndef OPENCL_BINARY_H
#define OPENCL_BINARY_H

#include "toolkit/words.h"

/* Numbered as OpenCL's cl_program_binary_type. */
typedef enum BinaryType {
    BINARY_NONE = 0,
    BINARY_OBJECT = 1,
    BINARY_LIBRARY = 2,
    BINARY_EXECUTABLE = 4,
} BinaryType;

/* The first four are numbered as clang numbers address spaces in a kernel's metadata. */
typedef enum ArgumentKind {
    ARGUMENT_VALUE,
    ARGUMENT_GLOBAL,
    ARGUMENT_CONSTANT,
    ARGUMENT_LOCAL,
    ARGUMENT_SAMPLER,
    ARGUMENT_IMAGE_2D, /* these six are in the order of cl_mem_object_type */
    ARGUMENT_IMAGE_3D,
    ARGUMENT_IMAGE_2D_ARRAY,
    ARGUMENT_IMAGE_1D,
    ARGUMENT_IMAGE_1D_ARRAY,
    ARGUMENT_IMAGE_1D_BUFFER,
    ARGUMENT_KIND_COUNT,
} ArgumentKind;

/* For a sampler or an image, the name of its type. */
extern const char *const ARGUMENT_KIND_NAMES[ARGUMENT_KIND_COUNT];

/* The strings are as OpenCL C spells them. */
typedef struct ArgumentInfo {
    ArgumentKind kind;
    uint32_t size; /* of the parameter in PTX */
    const char *name;
    const char *type;
    const char *access;
    const char *qualifiers;
} ArgumentInfo;

typedef struct KernelInfo {
    const char *name;
    const char *attributes;
    uint32_t required_size[3]; /* zeros if any will do */
    ARRAY(ArgumentInfo) arguments;
} KernelInfo;

typedef ARRAY(KernelInfo) KernelInfos;

typedef struct Binary {
    BinaryType type;
    Words modules; /* an executable's one module is its PTX */
    Words options; /* for the compiler, when the modules are linked */
    KernelInfos kernels;
} Binary;

/* The type is BINARY_NONE unless the text is a whole binary. */
Binary read_binary(Arena *arena, String text);

const char *binary_text(Arena *arena, const Binary *binary);

#endif
