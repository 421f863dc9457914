/* What clang 22's host code hands to the runtime, and what the runtime needs of libomp. */
#ifndef OPENMP_HOST_ABI_H
#define OPENMP_HOST_ABI_H

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct Location {
    int32_t unused[4];
    const char *text; /* ";file;function;line;column;;" */
} Location;

static const Location nowhere = {.text = ";unknown;unknown;0;0;;"};

/* A kernel or a variable, in the section llvm_offload_entries. */
typedef struct Entry {
    uint64_t reserved;
    uint16_t version;
    uint16_t kind;
    uint32_t flags;
    void *address;
    const char *name;
    uint64_t size; /* zero for a kernel */
    uint64_t data;
    void *other_address;
} Entry;

enum { ENTRY_FOR_OPENMP = 1 };
enum { ENTRY_INDIRECT = 0x8, ENTRY_REQUIRES = 0x10, ENTRY_VIRTUAL_TABLE = 0x20 };
enum { REQUIRES_UNIFIED_MEMORY = 0x8 };

/* The device code of a program or of a shared library. */
typedef struct Image {
    const char *ptx;
    const Entry *entries;
    const Entry *end;
} Image;

EXPORTED void __llptx_omp_register(const Image *image);
EXPORTED void __llptx_omp_unregister(const Image *image);

enum {
    MAP_TO = 0x1,
    MAP_FROM = 0x2,
    MAP_ALWAYS = 0x4,
    MAP_DELETE = 0x8,
    MAP_POINTER_AND_OBJECT = 0x10, /* the base is the address of a pointer to the object */
    MAP_ARGUMENT = 0x20,           /* the kernel receives it */
    MAP_RETURN = 0x40,             /* use_device_ptr and use_device_addr */
    MAP_FIRSTPRIVATE = 0x80,
    MAP_LITERAL = 0x100,
    MAP_IMPLICIT = 0x200,
    MAP_CLOSE = 0x400,
    MAP_PRESENT = 0x1000,
    MAP_HOLD = 0x2000,
    MAP_ATTACH = 0x4000, /* the base is the address of a pointer, and nothing is mapped */
};
#define MAP_STRIDED (UINT64_C(1) << 44)
#define MAP_MEMBER (UINT64_C(0xFFFF) << 48)

typedef void Mapper(void *handle, void *base, void *begin, int64_t size, uint64_t type,
                    const char *name);

/* A construct's list items. */
typedef struct Clauses {
    uint32_t count;
    void **bases;
    void **begins;
    const int64_t *sizes;
    const uint64_t *types;
    const char **names; /* null, or each as ";expression;file;line;column;;" */
    Mapper **mappers;   /* may be null */
} Clauses;

typedef struct KernelArguments {
    uint32_t version;
    uint32_t count;
    void **bases;
    void **begins;
    const int64_t *sizes;
    const uint64_t *types;
    const char **names;
    Mapper **mappers;
    uint64_t trip_count; /* zero if it is not known */
    uint64_t flags;
    int32_t teams[3]; /* 0 leaves the number to us, and -1 says that there is no `teams` */
    int32_t threads[3];
    uint32_t shared_size;
} KernelArguments;

/* One dimension of a MAP_STRIDED item. The last stands for a single element. */
typedef struct Stride {
    uint64_t first;
    uint64_t count;
    uint64_t bytes; /* from one index that is taken to the next */
} Stride;

typedef struct Dependence {
    intptr_t address;
    size_t size;
    uint8_t flags;
} Dependence;

typedef struct Task Task;
typedef int32_t TaskRoutine(int32_t thread, Task *task);

struct Task {
    void *shared;
    TaskRoutine *routine;
    void *unused[3];
};

enum { TASK_IS_TIED = 1 };

int omp_get_default_device(void);
int omp_get_max_teams(void);
int omp_get_teams_thread_limit(void);
void omp_get_schedule(int *kind, int *chunk);
int32_t __kmpc_global_thread_num(const Location *location);
Task *__kmpc_omp_task_alloc(const Location *location, int32_t thread, int32_t flags, size_t size,
                            size_t shared_size, TaskRoutine *routine);
void __kmpc_omp_task_begin_if0(const Location *location, int32_t thread, Task *task);
void __kmpc_omp_task_complete_if0(const Location *location, int32_t thread, Task *task);
void __kmpc_omp_wait_deps(const Location *location, int32_t thread, int32_t count, Dependence *list,
                          int32_t other_count, Dependence *others);

#endif
