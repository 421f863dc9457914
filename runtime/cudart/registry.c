/* The calls that nvcc and clang put into host code to register its device code, as NVIDIA's
 * crt/host_runtime.h declares them, and the look-ups that they make possible. */
#include "cudart/registry.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

/* What host code hands over, as in fatbinary_section.h. */
typedef struct Wrapper {
    int magic;
    int version;
    const void *image;
    void *const *parts; /* in a linked wrapper: the objects' own images, ending with null */
} Wrapper;

enum { WRAPPER_MAGIC = 0x466243B1, LINKED_WRAPPER = 2 };

typedef struct FatBinaryHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t content_size;
} FatBinaryHeader;

typedef enum SymbolKind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_MANAGED } SymbolKind;

typedef struct Symbol Symbol;

typedef struct Binary {
    const Wrapper *wrapper; /* first, since host code takes a Binary for a pointer to this */
    Symbol *symbols;
    bool is_loaded;
    CUresult load_error;
    CUlibrary library;
} Binary;

struct Symbol {
    const void *host; /* a stub, a shadow, or a managed variable itself once that is loaded */
    const char *name;
    SymbolKind kind;
    Binary *binary;
    Symbol *next;         /* in its binary */
    Symbol *alias;        /* the next with this host address: objects may share a template */
    void **managed_place; /* where host code looks for the address of a managed variable */
    CUkernel kernel;      /* null until it is looked up */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_host; /* a tsearch tree of the first Symbol of each address */

/* Registration runs before main and has no way to report a failure. */
static void *must_have(void *memory) {
    if (!memory) {
        fputs("llptx: error: out of memory while registering device code\n", stderr);
        abort();
    }
    return memory;
}

static int compare_hosts(const void *left, const void *right) {
    uintptr_t first = (uintptr_t)((const Symbol *)left)->host;
    uintptr_t second = (uintptr_t)((const Symbol *)right)->host;
    return (first > second) - (first < second);
}

static void index_symbol(Symbol *symbol) {
    Symbol **link = (Symbol **)must_have(tsearch(symbol, &by_host, compare_hosts));
    while (*link && *link != symbol)
        link = &(*link)->alias;
    *link = symbol;
}

static void unindex_symbol(Symbol *symbol) {
    Symbol **link = (Symbol **)tfind(symbol, &by_host, compare_hosts);
    if (*link == symbol && !symbol->alias) {
        tdelete(symbol, &by_host, compare_hosts);
        return;
    }
    while (*link != symbol)
        link = &(*link)->alias;
    *link = symbol->alias;
    symbol->alias = NULL;
}

static void add_symbol(Binary *binary, Symbol fields) {
    Symbol *symbol = must_have(malloc(sizeof *symbol));
    *symbol = fields;
    symbol->binary = binary;
    pthread_mutex_lock(&lock);
    symbol->next = binary->symbols;
    binary->symbols = symbol;
    index_symbol(symbol);
    pthread_mutex_unlock(&lock);
}

/* The simulator prints why it refuses an image, unless it is given a log. */
static CUresult load_image(Binary *binary, const void *image, bool is_quiet) {
    char log[1];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    return driver.cuLibraryLoadData(&binary->library, image, options, values, is_quiet ? 2 : 0,
                                    NULL, NULL, 0);
}

/* nvlink's output is machine code alone. For any other device the objects' PTX is linked here. */
static CUresult link_parts(Binary *binary) {
    CUlinkState link;
    CUresult result = driver.cuLinkCreate_v2(0, NULL, NULL, &link);
    if (result)
        return result;
    for (void *const *part = binary->wrapper->parts; *part && !result; part++) {
        const FatBinaryHeader *header = *part;
        size_t size = header->header_size + header->content_size;
        result =
            driver.cuLinkAddData_v2(link, CU_JIT_INPUT_FATBINARY, *part, size, NULL, 0, NULL, NULL);
    }
    void *image;
    size_t size;
    if (!result)
        result = driver.cuLinkComplete(link, &image, &size);
    if (!result)
        result = load_image(binary, image, false);
    driver.cuLinkDestroy(link);
    return result;
}

static CUresult place_managed_variables(const Binary *binary) {
    for (Symbol *symbol = binary->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind != SYMBOL_MANAGED)
            continue;
        CUresult result = driver.cuLibraryGetManaged(address_in(symbol->managed_place), NULL,
                                                     binary->library, symbol->name);
        if (result)
            return result;
        unindex_symbol(symbol);
        symbol->host = *symbol->managed_place;
        index_symbol(symbol);
    }
    return CUDA_SUCCESS;
}

static CUresult load_code(Binary *binary) {
    const Wrapper *wrapper = binary->wrapper;
    if (wrapper->magic != WRAPPER_MAGIC)
        return CUDA_ERROR_INVALID_IMAGE;
    bool has_parts = wrapper->version == LINKED_WRAPPER;
    CUresult result = load_image(binary, wrapper->image, has_parts);
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU && has_parts)
        result = link_parts(binary);
    return result ? result : place_managed_variables(binary);
}

/* With the lock held. */
static cudaError_t load(Binary *binary) {
    if (!binary->is_loaded)
        binary->load_error = load_code(binary);
    binary->is_loaded = true;
    return record(binary->load_error);
}

/* With the lock held. */
static Symbol *symbol_at(const void *host) {
    Symbol **found = (Symbol **)tfind(&(Symbol){.host = host}, &by_host, compare_hosts);
    return found ? *found : NULL;
}

static cudaError_t kernel_of(Symbol *symbol, CUkernel *kernel) {
    if (symbol->kind != SYMBOL_KERNEL)
        return fail(cudaErrorInvalidDeviceFunction);
    TRY(load(symbol->binary));
    if (!symbol->kernel)
        TRY(DRIVER(cuLibraryGetKernel, &symbol->kernel, symbol->binary->library, symbol->name));
    *kernel = symbol->kernel;
    return cudaSuccess;
}

/* Leaves `*kernel` as it is if `stub` is not registered. */
static cudaError_t find_kernel(const void *stub, CUkernel *kernel) {
    TRY(enter());
    pthread_mutex_lock(&lock);
    Symbol *symbol = symbol_at(stub);
    cudaError_t error = symbol ? kernel_of(symbol, kernel) : cudaSuccess;
    pthread_mutex_unlock(&lock);
    return error;
}

cudaError_t find_function(const void *kernel, CUfunction *function) {
    CUkernel handle = (CUkernel)kernel;
    TRY(find_kernel(kernel, &handle));
    if (!handle)
        return fail(cudaErrorInvalidDeviceFunction);
    return DRIVER(cuKernelGetFunction, function, handle);
}

static cudaError_t range_of(const Symbol *symbol, void **address, size_t *size) {
    if (!symbol || symbol->kind == SYMBOL_KERNEL)
        return fail(cudaErrorInvalidSymbol);
    TRY(load(symbol->binary));
    CUlibrary library = symbol->binary->library;
    if (symbol->kind == SYMBOL_MANAGED)
        return DRIVER(cuLibraryGetManaged, address_in(address), size, library, symbol->name);
    return DRIVER(cuLibraryGetGlobal, address_in(address), size, library, symbol->name);
}

static cudaError_t find_variable(const void *shadow, void **address, size_t *size) {
    TRY(enter());
    pthread_mutex_lock(&lock);
    cudaError_t error = range_of(symbol_at(shadow), address, size);
    pthread_mutex_unlock(&lock);
    return error;
}

cudaError_t find_variable_part(const void *variable, size_t offset, size_t size, void **part) {
    void *start = NULL;
    size_t whole = 0;
    TRY(find_variable(variable, &start, &whole));
    TRY(require(offset <= whole && size <= whole - offset));
    *part = (char *)start + offset;
    return cudaSuccess;
}

EXPORT cudaError_t cudaGetSymbolAddress(void **address, const void *variable) {
    TRY(require(address));
    return find_variable_part(variable, 0, 0, address);
}

EXPORT cudaError_t cudaGetSymbolSize(size_t *size, const void *variable) {
    TRY(require(size));
    void *address;
    return find_variable(variable, &address, size);
}

EXPORT cudaError_t cudaGetKernel(CUkernel *kernel, const void *stub) {
    TRY(require(kernel));
    *kernel = NULL;
    TRY(find_kernel(stub, kernel));
    return *kernel ? cudaSuccess : fail(cudaErrorInvalidDeviceFunction);
}

EXPORT cudaError_t cudaGetFuncBySymbol(CUfunction *function, const void *stub) {
    CUkernel kernel;
    TRY(cudaGetKernel(&kernel, stub));
    return DRIVER(cuKernelGetFunction, function, kernel);
}

/* nvcc's stub asks once, ignores a failure, and hands the answer to __cudaLaunchKernel alone. With
 * the stub itself as the answer, each launch reports why its code cannot be loaded. */
EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
    *kernel = stub;
    return cudaSuccess;
}

EXPORT Binary *__cudaRegisterFatBinary(const Wrapper *wrapper) {
    Binary *binary = must_have(calloc(1, sizeof *binary));
    binary->wrapper = wrapper;
    return binary;
}

EXPORT void __cudaRegisterFatBinaryEnd(Binary *binary) {
    (void)binary;
}

/* The registering calls have further arguments, which say nothing that the device code does not. */
EXPORT void __cudaRegisterFunction(Binary *binary, const void *stub, const char *unused,
                                   const char *name) {
    (void)unused;
    add_symbol(binary, (Symbol){.kind = SYMBOL_KERNEL, .host = stub, .name = name});
}

EXPORT void __cudaRegisterVar(Binary *binary, const void *shadow, const char *unused,
                              const char *name) {
    (void)unused;
    add_symbol(binary, (Symbol){.kind = SYMBOL_VARIABLE, .host = shadow, .name = name});
}

EXPORT void __cudaRegisterManagedVar(Binary *binary, void **place, const char *unused,
                                     const char *name) {
    (void)unused;
    Symbol symbol = {
        .kind = SYMBOL_MANAGED, .host = (const void *)place, .name = name, .managed_place = place};
    add_symbol(binary, symbol);
}

/* Host code calls this before it touches a managed variable. True if they have their addresses. */
EXPORT char __cudaInitModule(Binary *binary) {
    if (enter())
        return false;
    pthread_mutex_lock(&lock);
    cudaError_t error = load(binary);
    pthread_mutex_unlock(&lock);
    return !error;
}

EXPORT void __cudaUnregisterFatBinary(Binary *binary) {
    pthread_mutex_lock(&lock);
    while (binary->symbols) {
        Symbol *symbol = binary->symbols;
        binary->symbols = symbol->next;
        unindex_symbol(symbol);
        free(symbol);
    }
    pthread_mutex_unlock(&lock);
    if (binary->library)
        driver.cuLibraryUnload(binary->library);
    free(binary);
}
