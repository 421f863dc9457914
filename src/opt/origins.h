/* Where each address comes from: the space and the object that it points into. */
#ifndef OPT_ORIGINS_H
#define OPT_ORIGINS_H

#include "opt/passes.h"

typedef enum ObjectKind {
    OBJECT_UNKNOWN,
    OBJECT_SLOT,
    OBJECT_VARIABLE,
    OBJECT_PARAMETER,         /* whatever a kernel's argument points into */
    OBJECT_NOALIAS_PARAMETER, /* the same, but nothing else that the kernel uses overlaps it */
} ObjectKind;

typedef struct Object {
    uint8_t kind;
    bool is_read_only;
    bool escapes;    /* an address of unknown origin may be derived from it */
    bool is_pointer; /* rather than an integer argument, which may or may not be an address */
} Object;

typedef struct Origin {
    uint32_t object; /* zero if unknown */
    uint8_t space;   /* SPACE_GENERIC if unknown */
    bool may_be_null;
    bool is_reached; /* false for a value that is only ever null or undefined */
} Origin;

typedef struct Origins {
    Origin *of; /* by Value */
    ARRAY(Object) objects;
} Origins;

Origins find_origins(const Work *work);

/* For an integer sum that is an offset from one of the kernel's pointers, as in numba's strided
 * arrays: which operand is the pointer. Else a negative number. */
int pointer_in_sum(const Body *body, const Origins *origins, const Instruction *sum);

/* Whether only addresses that are known to come from the object can point into it. */
static inline bool is_private(const Object *object) {
    return !object->escapes &&
           (object->kind == OBJECT_SLOT || object->kind == OBJECT_NOALIAS_PARAMETER);
}

#endif
