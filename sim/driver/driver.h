/* What the entry points of the driver API share. One lock serves them all, and work that is put on
 * a stream is done before the call returns, which is an order that any use of streams allows. */
#ifndef SIM_DRIVER_DRIVER_H
#define SIM_DRIVER_DRIVER_H

#include "sim/driver/entry_points.h"
#include "sim/run/launch.h"

enum { GREATEST_PRIORITY = -5 };

typedef enum ObjectKind {
    OBJECT_CONTEXT,
    OBJECT_MODULE,
    OBJECT_KERNEL,
    OBJECT_REFERENCE,
    OBJECT_LINK,
    OBJECT_STREAM,
    OBJECT_EVENT,
    OBJECT_POOL,
    OBJECT_GRAPH,
    OBJECT_EXECUTABLE,
    OBJECT_NODE,
    OBJECT_ARRAY,
    OBJECT_MIPMAP,
    OBJECT_VIEW,
    OBJECT_RESERVATION,
    OBJECT_MEMORY,
} ObjectKind;

/* The start of whatever a handle points at. An object is destroyed with its parent. */
typedef struct Object {
    ObjectKind kind;
    void (*release)(void *object); /* frees what it holds; may be null */
    struct Object *parent;
    struct Object *children;
    struct Object *previous;
    struct Object *next;
} Object;

/* `size` zeroed bytes, or null. A null parent stands for the process. */
void *object_create(ObjectKind kind, size_t size, void *parent, void (*release)(void *object));
void object_destroy(void *pointer);
void object_destroy_children(void *object);

/* The live object of this kind that a handle names, or null. */
void *object_find(ObjectKind kind, const void *handle);
CUresult destroy_handle(ObjectKind kind, const void *handle);

typedef struct CUctx_st {
    Object object;
    Session session;
    CUresult fault; /* a kernel's, which stays until the context goes */
    bool is_active;
    unsigned flags;
    int cache_preference;
    unsigned long long id;
    CUstream legacy_stream; /* null until it is used */
} Context;

/* A library is a module that belongs to no context. */
typedef struct CUmod_st {
    Object object;
    Program *program;
    Allocation *data;
    void **handles; /* for each symbol, the object that has been given out for it */
} Module;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult result_ = (call);                                                                 \
        if (result_ != CUDA_SUCCESS)                                                               \
            return result_;                                                                        \
    } while (0)

#define REQUIRE(condition, failure) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##failure)

CUresult lock_driver(void);
void unlock_driver(const CUresult *entered);
const Settings *driver_settings(void);

/* Holds the lock until the function returns, which it does at once if cuInit has not been called.
 */
#define ENTER()                                                                                    \
    const CUresult entered __attribute__((cleanup(unlock_driver))) = lock_driver();                \
    TRY(entered)

/* The same, and declares `context`: that of the stream, which for null is the thread's current one.
 */
#define ENTER_STREAM(stream)                                                                       \
    ENTER();                                                                                       \
    Context *context;                                                                              \
    TRY(stream_context(stream, &context))

#define ENTER_CONTEXT() ENTER_STREAM(NULL)

/* These also return the context's fault, after showing what its kernels have printed. */
CUresult current_context(Context **context);
CUresult stream_context(CUstream stream, Context **context);
CUresult context_status(Context *context);

/* These fail, and spoil the capture, if one forbids waiting for the context, or a call of the kind
 * that allocates. */
CUresult forbid_waiting(Context *context);
CUresult forbid_unsafe_call(void);

/* The pool that an allocation is from, or null. */
CUmemoryPool pool_of(const Allocation *allocation);

/* Stores a result where the caller asked for it. */
#define GIVE(pointer, value)                                                                       \
    ((pointer) ? (*(pointer) = (value), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE)

static inline CUresult check_device(CUdevice device) {
    return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

/* Finds what a module defines, and the place of the object that stands for it. */
CUresult find_symbol(Module *module, const char *name, const Symbol **symbol, void ***handle);

#endif
