/* What every part of the platform shares: counted objects, errors, and answers to queries. */
#ifndef OPENCL_OBJECT_H
#define OPENCL_OBJECT_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "support/base.h"

#include <CL/cl_icd.h>
#include <stdlib.h>

/* The loader calls through this. Each file fills in its own functions. */
extern cl_icd_dispatch dispatch_table;

void add_buffer_functions(cl_icd_dispatch *table);
void add_build_functions(cl_icd_dispatch *table);
void add_context_functions(cl_icd_dispatch *table);
void add_device_functions(cl_icd_dispatch *table);
void add_event_functions(cl_icd_dispatch *table);
void add_image_functions(cl_icd_dispatch *table);
void add_kernel_functions(cl_icd_dispatch *table);
void add_launch_functions(cl_icd_dispatch *table);
void add_map_functions(cl_icd_dispatch *table);
void add_program_functions(cl_icd_dispatch *table);
void add_queue_functions(cl_icd_dispatch *table);
void add_sampler_functions(cl_icd_dispatch *table);
void add_transfer_functions(cl_icd_dispatch *table);
void add_unsupported_functions(cl_icd_dispatch *table);

/* ---- Errors ---- */

/* For functions that return an error. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cl_int tried = (call);                                                                     \
        if (tried != CL_SUCCESS)                                                                   \
            return tried;                                                                          \
    } while (0)
#define REQUIRE(condition, name) TRY((condition) ? CL_SUCCESS : CL_##name)

/* For functions that return a pointer, and put an error in `*error` if that is not null. */
#define TRY_OR_NULL(call)                                                                          \
    do {                                                                                           \
        cl_int tried = (call);                                                                     \
        if (tried != CL_SUCCESS)                                                                   \
            return with_error(NULL, tried, error);                                                 \
    } while (0)
#define REQUIRE_OR_NULL(condition, name) TRY_OR_NULL((condition) ? CL_SUCCESS : CL_##name)

static inline void *with_error(void *result, cl_int code, cl_int *error) {
    if (error)
        *error = code;
    return result;
}

/* ---- Objects ---- */

/* Each is the error for a handle that is not of that kind. */
typedef enum Kind {
    KIND_CONTEXT = CL_INVALID_CONTEXT,
    KIND_QUEUE = CL_INVALID_COMMAND_QUEUE,
    KIND_MEMORY = CL_INVALID_MEM_OBJECT,
    KIND_SAMPLER = CL_INVALID_SAMPLER,
    KIND_PROGRAM = CL_INVALID_PROGRAM,
    KIND_KERNEL = CL_INVALID_KERNEL,
    KIND_EVENT = CL_INVALID_EVENT,
    KIND_BUILD = 0, /* the application never has one */
} Kind;

/* An application's function that is called when an object goes. */
typedef struct Farewell {
    struct Farewell *next;
    void (*function)(void); /* its true type goes with the object's kind */
    void *data;
} Farewell;

/* The start of each. It lives while the application or another object has a reference. */
typedef struct Object {
    const cl_icd_dispatch *table;
    Kind kind;
    _Atomic cl_uint public_count; /* the application's references */
    cl_uint count;                /* all of them */
    cl_context context;           /* held; null in a context */
    Farewell *farewells;          /* the newest first */
    void (*destroy)(void *object);
} Object;

/* Zeroed but for its start, with one reference, the application's. Null if memory is short.
 * `destroy` frees what it owns, and must cope with any part being missing. */
void *create_object(Kind kind, size_t size, cl_context context, void (*destroy)(void *));

/* Returns the object, or with an error destroys it and returns null. */
void *finish_creating(void *object, cl_int code, cl_int *error);

/* Never looks behind a handle that is not a live object's. */
cl_int check_object(const void *handle, Kind kind);

/* The application's references, and ours. The latter take null too. */
cl_int retain_object(void *handle, Kind kind);
cl_int release_object(void *handle, Kind kind);
void *hold(void *object);
void drop(void *object);

/* Defines the two functions of the API that count references to one kind. */
#define DEFINE_COUNTING(name, Handle, kind)                                                        \
    static cl_int retain_##name(Handle handle) {                                                   \
        return retain_object(handle, kind);                                                        \
    }                                                                                              \
    static cl_int release_##name(Handle handle) {                                                  \
        return release_object(handle, kind);                                                       \
    }

cl_int add_farewell(void *handle, Kind kind, void (*function)(void), void *data);

/* ---- Queries ---- */

typedef struct Reply {
    size_t room;
    void *value;
    size_t *size;
} Reply;

cl_int give(Reply reply, const void *value, size_t size);

/* One value or several. */
#define GIVE(reply, Type, ...) give(reply, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

static inline cl_int give_text(Reply reply, const char *text) {
    return give(reply, text, strlen(text) + 1);
}

/* A list of properties as the application gave it, kept to be given back. Without a list it has no
 * words, and with one it has the final zero. */
typedef struct Properties {
    cl_ulong words[7];
    size_t size;
} Properties;

/* Fails with CL_INVALID_PROPERTY unless each name is one of `known`, which ends in zero and has at
 * most three others, and comes once. */
cl_int read_properties(const void *list, const cl_ulong *known, Properties *properties);
cl_ulong property_or(const Properties *properties, cl_ulong name, cl_ulong otherwise);

#endif
