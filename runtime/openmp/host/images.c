#include "images.h"

#include "launch.h"
#include "mappings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_HEAP_SIZE = 256 << 20, RECURSIVE_STACK_SIZE = 8 << 10 };

typedef struct Registration {
    struct Registration *next;
    const Image *image;
    uint64_t serial;
} Registration;

typedef struct Module {
    Range image; /* its first byte */
    CUmodule handle;
} Module;

/* Taken after a device's lock, never before. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static Registration *registry; /* oldest first */
static _Atomic uint64_t latest_serial;
static atomic_bool requires_unified_memory;
static atomic_bool is_exiting;

bool has_unified_memory(void) {
    return requires_unified_memory;
}

static bool is_ours(const Entry *entry) {
    return entry->kind == ENTRY_FOR_OPENMP &&
           !(entry->flags & (ENTRY_REQUIRES | ENTRY_VIRTUAL_TABLE));
}

void __llptx_omp_register(const Image *image) {
    for (const Entry *entry = image->entries; entry < image->end; entry++)
        if (entry->flags & ENTRY_REQUIRES && entry->data & REQUIRES_UNIFIED_MEMORY)
            requires_unified_memory = true;
    has_device_code = true;
    pthread_mutex_lock(&registry_lock);
    Registration **last = &registry;
    while (*last)
        last = &(*last)->next;
    *last = resize(NULL, sizeof **last);
    **last = (Registration){NULL, image, ++latest_serial};
    pthread_mutex_unlock(&registry_lock);
}

static bool is_in_library_of(uintptr_t address, const Image *image) {
    Dl_info owner;
    Dl_info library;
    return dladdr((const void *)address, &owner) && dladdr(image, &library) &&
           owner.dli_fbase == library.dli_fbase;
}

/* Another library may come to the same addresses, and must not find them present. After the last,
 * no code is left that could use what is mapped. */
static void free_library(const Construct *construct, const Image *image, bool is_last) {
    Device *device = construct->device;
    Mapping *mapping;
    for (uintptr_t next = 0; (mapping = ranges_first(&device->mappings, next, UINTPTR_MAX));) {
        next = mapping->host.end;
        if (is_last || is_in_library_of(mapping->host.begin, image))
            remove_mapping(construct, mapping);
    }
    free_spare_blocks(construct);
    Module *module = ranges_find(&device->modules, (uintptr_t)image);
    if (module) {
        cuda.cuModuleUnload(module->handle);
        ranges_remove(&device->modules, module);
    }
}

/* A program that ends frees nothing, since the driver may have shut down already. */
static void forget(Device *device, const Image *image, bool is_last) {
    Construct construct = {.device = device};
    lock_device(&construct);
    for (const Entry *entry = image->entries; entry < image->end; entry++) {
        Kernel *kernel = ranges_find(&device->kernels, (uintptr_t)entry->address);
        Mapping *mapping = ranges_find(&device->mappings, (uintptr_t)entry->address);
        if (kernel && kernel->image == image)
            ranges_remove(&device->kernels, kernel);
        if (mapping && mapping->declared_by == image)
            remove_mapping(&construct, mapping);
    }
    if (!is_exiting && cuda.cuCtxPushCurrent_v2(device->context) == CUDA_SUCCESS) {
        free_library(&construct, image, is_last);
        CUcontext context;
        cuda.cuCtxPopCurrent_v2(&context);
    }
    unlock_device(&construct);
}

void __llptx_omp_unregister(const Image *image) {
    pthread_mutex_lock(&registry_lock);
    Registration **link = &registry;
    while ((*link)->image != image)
        link = &(*link)->next;
    Registration *registration = *link;
    *link = registration->next;
    free(registration);
    bool is_last = !registry;
    pthread_mutex_unlock(&registry_lock);
    for (int number = 0; number < cuda.device_count; number++)
        if (used_device(number))
            forget(used_device(number), image, is_last);
}

static CUmodule load_module(const Construct *construct, const Image *image) {
    /* This fails once a kernel has used the heap, which then keeps its size. */
    if (strstr(image->ptx, " malloc"))
        cuda.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE,
                           cuda.heap_size ? cuda.heap_size : DEFAULT_HEAP_SIZE);
    if (cuda.stack_size)
        check(construct->location, cuda.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, cuda.stack_size),
              "give each thread the stack that LIBOMPTARGET_STACK_SIZE asks for");
    char log[2048] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    CUmodule module = NULL;
    CUresult result = cuda.cuModuleLoadDataEx(&module, image->ptx, 2, options, values);
    if (result)
        stop(construct->location, "device %d cannot load the program's code: %s%s%s",
             construct->device->number, error_text(result), *log ? "\n" : "", log);
    return module;
}

/* Variables that share a name, in different libraries, are the first library's. */
static void declare_variable(Construct *construct, const Image *image, CUmodule module,
                             const Entry *entry) {
    uintptr_t host = (uintptr_t)entry->address;
    Mapping mapping = {.host = {host, host + entry->size},
                       .base = host,
                       .origin = MAPPED_BY_DECLARATION,
                       .declared_by = image};
    size_t size = 0;
    /* An inline variable is left out if no device code uses it. */
    if (cuda.cuModuleGetGlobal_v2(&mapping.address, &size, module, entry->name))
        return;
    /* Calls through pointers look for the host's address after the device's. */
    if (entry->flags & ENTRY_INDIRECT) {
        copy_to_device(construct, mapping.address + sizeof host, &host, sizeof host, NULL);
        return;
    }
    if (size != entry->size)
        stop(construct->location, "the variable '%s' has another size on the device", entry->name);
    /* The device reaches a variable in unified memory through a pointer. */
    if (has_unified_memory() && strstr(entry->name, "_decl_tgt_ref_ptr"))
        copy_to_device(construct, mapping.address, entry->address, size, NULL);
    if (!ranges_first(&construct->device->mappings, mapping.host.begin, mapping.host.end))
        add_mapping(construct->device, mapping);
}

static void note_exit(void) {
    is_exiting = true;
}

static void watch_for_exit(void) {
    atexit(note_exit);
}

static void load_image(Construct *construct, const Image *image) {
    Ranges *kernels = &construct->device->kernels;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_exit);
    CUmodule module = load_module(construct, image);
    Module loaded = {{(uintptr_t)image, (uintptr_t)image + 1}, module};
    ranges_add(&construct->device->modules, &loaded, sizeof loaded);
    for (const Entry *entry = image->entries; entry < image->end; entry++) {
        uintptr_t address = (uintptr_t)entry->address;
        Kernel kernel = {{address, address + 1}, image, entry->name, .module = module};
        if (is_ours(entry) && entry->size)
            declare_variable(construct, image, module, entry);
        else if (is_ours(entry) && !ranges_find(kernels, address))
            ranges_add(kernels, &kernel, sizeof kernel);
    }
    CUfunction constructors = NULL;
    if (cuda.cuModuleGetFunction(&constructors, module, CONSTRUCTING_KERNEL) == CUDA_SUCCESS)
        launch_constructors(construct, constructors);
    wait_for_work(construct);
}

Construct open_construct(const Location *location, int number) {
    Construct construct = start_construct(location, number);
    Device *device = construct.device;
    if (device->image_serial == latest_serial)
        return construct;
    pthread_mutex_lock(&registry_lock);
    for (const Registration *next = registry; next; next = next->next)
        if (next->serial > device->image_serial)
            load_image(&construct, next->image);
    device->image_serial = latest_serial;
    pthread_mutex_unlock(&registry_lock);
    return construct;
}

static void resolve_kernel(Construct *construct, Kernel *kernel) {
    const Location *location = construct->location;
    CUresult result = cuda.cuModuleGetFunction(&kernel->function, kernel->module, kernel->name);
    if (result == CUDA_ERROR_NOT_FOUND)
        stop(location, "the device's code lacks this region; a `metadirective` or an `#if` may "
                       "have chosen it for the host alone");
    check(location, result, "find the region's kernel");
    check(location,
          cuda.cuFuncGetAttribute(&kernel->most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                  kernel->function),
          "load the region's kernel");
    size_t size = strlen(kernel->name) + sizeof "_kernel_environment";
    char *name = resize(NULL, size);
    snprintf(name, size, "%s_kernel_environment", kernel->name);
    CUdeviceptr address = 0;
    if (cuda.cuModuleGetGlobal_v2(&address, &size, kernel->module, name) == CUDA_SUCCESS) {
        check(location,
              cuda.cuMemcpyDtoHAsync_v2(&kernel->environment, address, sizeof kernel->environment,
                                        construct->queue->stream),
              "load the region's kernel");
        construct->has_work = true;
        wait_for_work(construct);
    }
    free(name);
    /* Where memory is short, the driver's smaller stack may still do. */
    if (kernel->environment.is_recursive && !cuda.stack_size)
        cuda.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, RECURSIVE_STACK_SIZE);
}

Kernel *find_kernel(Construct *construct, const void *region) {
    Kernel *kernel = ranges_find(&construct->device->kernels, (uintptr_t)region);
    if (!kernel)
        stop(construct->location,
             "this region has no device code; compile and link it with `llptx cc -fopenmp`");
    if (!kernel->function)
        resolve_kernel(construct, kernel);
    return kernel;
}
