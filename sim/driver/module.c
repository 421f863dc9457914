/* Modules and libraries, and their variables. */
#include "sim/driver/inputs.h"

#include <stdlib.h>

enum { EAGER_LOADING = 1 };

static void release(void *object) {
    Module *module = object;
    if (module->data)
        allocation_free(module->data);
    if (module->program)
        program_free(module->program);
    free((void *)module->handles);
}

static CUresult build(Module *module, const Inputs *inputs, Context *context) {
    TRY(inputs_parse(inputs, &module->program));
    Program *program = module->program;
    module->handles = (void **)calloc(program->symbols.count, sizeof *module->handles);
    REQUIRE(module->handles, OUT_OF_MEMORY);
    if (program->data_size) {
        module->data = allocation_create(ALLOCATION_PROGRAM, program->data_size,
                                         program->data_alignment, context);
        REQUIRE(module->data, OUT_OF_MEMORY);
        module->data->program = program;
    }
    program_place(program, module->data ? (char *)module->data->start : NULL);
    return CUDA_SUCCESS;
}

/* From a file if there is a path. */
static CUresult load(Module **loaded, Context *context, const char *path, const void *image,
                     unsigned count, CUjit_option *options, void **values) {
    Inputs inputs = {0};
    REQUIRE(loaded, INVALID_VALUE);
    TRY(log_open(&inputs.log, count, options, values));
    Module *module = object_create(OBJECT_MODULE, sizeof(Module), context, release);
    REQUIRE(module, OUT_OF_MEMORY);
    CUresult result =
        path ? inputs_add_file(&inputs, path) : inputs_add(&inputs, "module", image, UNKNOWN_SIZE);
    if (result == CUDA_SUCCESS)
        result = build(module, &inputs, context);
    inputs_free(&inputs);
    if (result == CUDA_SUCCESS)
        *loaded = module;
    else
        object_destroy(module);
    return result;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    ENTER_CONTEXT();
    return load(module, context, path, NULL, 0, NULL, NULL);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    ENTER_CONTEXT();
    return load(module, context, NULL, image, count, options, values);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER();
    REQUIRE(object_find(OBJECT_MODULE, module), INVALID_HANDLE);
    REQUIRE(object_find(OBJECT_CONTEXT, module->object.parent), NOT_PERMITTED); /* a library's */
    object_destroy(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(int *mode) {
    return GIVE(mode, EAGER_LOADING);
}

CUresult find_symbol(Module *module, const char *name, const Symbol **symbol, void ***handle) {
    REQUIRE(object_find(OBJECT_MODULE, module), INVALID_HANDLE);
    REQUIRE(name, INVALID_VALUE);
    *symbol = program_find(module->program, name);
    REQUIRE(*symbol && (*symbol)->is_defined, NOT_FOUND);
    *handle = &module->handles[*symbol - module->program->symbols.items];
    return CUDA_SUCCESS;
}

static CUresult find_variable(CUdeviceptr *address, size_t *size, Module *module, const char *name,
                              bool must_be_managed) {
    ENTER();
    REQUIRE(address || size, INVALID_VALUE);
    const Symbol *symbol;
    TRY(find_symbol(module, name, &symbol, &(void **){NULL}));
    REQUIRE(symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST, NOT_FOUND);
    REQUIRE(symbol->is_managed || !must_be_managed, NOT_FOUND);
    if (address)
        *address = module->data->start + symbol->offset;
    if (size)
        *size = symbol->size;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                              const char *name) {
    return find_variable(address, size, module, name, false);
}

static CUresult load_library(CUlibrary *library, const char *path, const void *image,
                             unsigned count, CUjit_option *options, void **values) {
    ENTER();
    Module *module;
    REQUIRE(library, INVALID_VALUE);
    TRY(load(&module, NULL, path, image, count, options, values));
    return GIVE(library, (CUlibrary)module);
}

/* A library's own options only let the driver save memory. */
// NOLINTBEGIN(readability-non-const-parameter): the types are NVIDIA's.
CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options,
                           void **values, unsigned count, int *library_options,
                           void **library_values, unsigned library_count) {
    REQUIRE(!library_count || (library_options && library_values), INVALID_VALUE);
    return load_library(library, NULL, image, count, options, values);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options,
                               void **values, unsigned count, int *library_options,
                               void **library_values, unsigned library_count) {
    REQUIRE(!library_count || (library_options && library_values), INVALID_VALUE);
    return load_library(library, path, NULL, count, options, values);
}

// NOLINTEND(readability-non-const-parameter)

CUresult cuLibraryUnload(CUlibrary library) {
    return destroy_handle(OBJECT_MODULE, library);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    ENTER();
    REQUIRE(object_find(OBJECT_MODULE, library), INVALID_HANDLE);
    return GIVE(module, (Module *)library);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library,
                            const char *name) {
    return find_variable(address, size, (Module *)library, name, false);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library,
                             const char *name) {
    return find_variable(address, size, (Module *)library, name, true);
}
