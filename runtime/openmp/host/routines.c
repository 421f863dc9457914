/* The routines of omp.h that deal with devices and their memory. */
#include "constructs.h"
#include "images.h"
#include "mappings.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

enum { FAILURE = -1 };

EXPORTED int omp_get_num_devices(void) {
    return device_count();
}

/* libomp looks for it. */
EXPORTED int __tgt_get_num_devices(void) {
    return device_count();
}

EXPORTED int omp_get_initial_device(void) {
    return device_count();
}

EXPORTED int omp_get_device_num(void) {
    return device_count();
}

static bool is_host(int number) {
    return number == device_count() || number == ON_HOST;
}

/* A number that names nothing makes a routine fail, and with mandatory offload the program. */
static bool is_device(int number) {
    if (number >= 0 && number < device_count())
        return true;
    if (!is_host(number) && (number == INVALID_DEVICE || cuda.is_mandatory))
        refuse_device(NULL, number);
    return false;
}

static bool is_valid(int number) {
    return is_host(number) || is_device(number);
}

EXPORTED void *omp_target_alloc(size_t size, int number) {
    if (!is_device(number) || !size)
        return size && is_host(number) ? malloc(size) : NULL;
    Construct construct = start_construct(NULL, number);
    CUdeviceptr address = 0;
    /* With unified memory the host may use it too. */
    if (!has_unified_memory())
        address = try_allocate(&construct, size);
    else if (cuda.cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL))
        address = 0;
    finish_construct(&construct);
    return (void *)address;
}

EXPORTED void omp_target_free(void *memory, int number) {
    if (is_host(number))
        free(memory);
    if (!is_device(number) || !memory)
        return;
    Construct construct = start_construct(NULL, number);
    check(NULL, cuda.cuMemFree_v2((CUdeviceptr)memory), "do omp_target_free");
    finish_construct(&construct);
}

EXPORTED void *omp_get_mapped_ptr(const void *pointer, int number) {
    if (!is_device(number) || !pointer)
        return is_host(number) ? (void *)pointer : NULL;
    Construct construct = open_construct(NULL, number);
    const Mapping *mapping = find_mapping(&construct, (uintptr_t)pointer, 1);
    void *mapped = mapping ? (void *)device_address(mapping, (uintptr_t)pointer) : NULL;
    finish_construct(&construct);
    return mapped || !has_unified_memory() ? mapped : (void *)pointer;
}

EXPORTED int omp_target_is_present(const void *pointer, int number) {
    return is_host(number) || omp_get_mapped_ptr(pointer, number) != NULL;
}

EXPORTED int omp_target_is_accessible(const void *pointer, size_t size, int number) {
    (void)size;
    if (!is_device(number) || !pointer)
        return pointer && is_host(number);
    Construct construct = start_construct(NULL, number);
    finish_construct(&construct);
    return has_unified_memory() || construct.device->reads_host_memory;
}

EXPORTED int omp_target_associate_ptr(const void *host, const void *device, size_t size,
                                      size_t offset, int number) {
    if (!is_device(number) || !host || !device || !size)
        return FAILURE;
    uintptr_t begin = (uintptr_t)host;
    Mapping wanted = {.host = {begin, begin + size},
                      .base = begin,
                      .address = (CUdeviceptr)device + offset,
                      .origin = MAPPED_BY_ASSOCIATION};
    Construct construct = open_construct(NULL, number);
    const Mapping *mapping = find_mapping(&construct, begin, size);
    if (!mapping)
        mapping = add_mapping(construct.device, wanted);
    bool agrees = mapping->host.begin == begin && mapping->address == wanted.address;
    finish_construct(&construct);
    return agrees ? 0 : FAILURE;
}

EXPORTED int omp_target_disassociate_ptr(const void *host, int number) {
    if (!is_device(number))
        return FAILURE;
    Construct construct = start_construct(NULL, number);
    Mapping *mapping = find_mapping(&construct, (uintptr_t)host, 1);
    bool is_associated = mapping && mapping->origin == MAPPED_BY_ASSOCIATION &&
                         mapping->host.begin == (uintptr_t)host;
    if (is_associated)
        remove_mapping(&construct, mapping);
    finish_construct(&construct);
    return is_associated ? 0 : FAILURE;
}

/* ---- Copies ---- */

/* Addresses are unique across devices, so the driver finds the way between two by itself. */
EXPORTED int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset,
                               size_t from_offset, int to_device, int from_device) {
    if (!is_valid(to_device) || !is_valid(from_device) || (size && (!to || !from)))
        return FAILURE;
    if (!size)
        return 0;
    char *target = (char *)to + to_offset;
    const char *source = (const char *)from + from_offset;
    if (is_host(to_device) && is_host(from_device)) {
        memmove(target, source, size);
        return 0;
    }
    Construct construct = start_construct(NULL, is_host(to_device) ? from_device : to_device);
    unlock_device(&construct);
    CUresult result = CUDA_SUCCESS;
    bool is_own = has_unified_memory(); /* a device's address may then be the host's */
    if (is_host(from_device) && !is_own)
        copy_to_device(&construct, (CUdeviceptr)target, source, size, NULL);
    else if (is_host(to_device) && !is_own)
        copy_to_host(&construct, target, (CUdeviceptr)source, size, NULL);
    else
        result = cuda.cuMemcpyAsync((CUdeviceptr)target, (CUdeviceptr)source, size,
                                    construct.queue->stream);
    construct.has_work = true;
    wait_for_work(&construct);
    lock_device(&construct);
    finish_construct(&construct);
    return result ? FAILURE : 0;
}

EXPORTED int omp_target_memcpy_rect(void *to, const void *from, size_t element_size, int count,
                                    const size_t *volume, const size_t *to_offsets,
                                    const size_t *from_offsets, const size_t *to_sizes,
                                    const size_t *from_sizes, int to_device, int from_device) {
    if (!to && !from)
        return INT_MAX; /* the most dimensions */
    if (count < 1 || !volume || !to_offsets || !from_offsets || !to_sizes || !from_sizes)
        return FAILURE;
    size_t rows = 1;
    for (int i = 0; i < count - 1; i++)
        rows *= volume[i];
    for (size_t row = 0; row < rows; row++) {
        size_t target = to_offsets[count - 1];
        size_t source = from_offsets[count - 1];
        size_t to_pitch = 1;
        size_t from_pitch = 1;
        size_t rest = row;
        for (int i = count - 1; i-- > 0; rest /= volume[i]) {
            to_pitch *= to_sizes[i + 1];
            from_pitch *= from_sizes[i + 1];
            target += (to_offsets[i] + rest % volume[i]) * to_pitch;
            source += (from_offsets[i] + rest % volume[i]) * from_pitch;
        }
        if (omp_target_memcpy(to, from, volume[count - 1] * element_size, target * element_size,
                              source * element_size, to_device, from_device))
            return FAILURE;
    }
    return 0;
}

EXPORTED void *omp_target_memset(void *memory, int value, size_t size, int number) {
    if (!is_device(number) || !memory || !size)
        return memory && is_host(number) ? memset(memory, value, size) : memory;
    Construct construct = start_construct(NULL, number);
    check(NULL,
          cuda.cuMemsetD8Async((CUdeviceptr)memory, (unsigned char)value, size,
                               construct.queue->stream),
          "do omp_target_memset");
    construct.has_work = true;
    finish_construct(&construct);
    return memory;
}

/* The asynchronous routines make a task that is not deferred. An object's length is before it. */
static void wait_for_dependences(int count, Dependence **objects) {
    for (int i = 0; i < count; i++)
        __kmpc_omp_wait_deps(&nowhere, __kmpc_global_thread_num(&nowhere),
                             (int32_t)objects[i][-1].address, objects[i], 0, NULL);
}

EXPORTED int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t to_offset,
                                     size_t from_offset, int to_device, int from_device, int count,
                                     Dependence **objects) {
    wait_for_dependences(count, objects);
    return omp_target_memcpy(to, from, size, to_offset, from_offset, to_device, from_device);
}

EXPORTED int omp_target_memcpy_rect_async(void *to, const void *from, size_t element_size,
                                          int dimension_count, const size_t *volume,
                                          const size_t *to_offsets, const size_t *from_offsets,
                                          const size_t *to_sizes, const size_t *from_sizes,
                                          int to_device, int from_device, int count,
                                          Dependence **objects) {
    wait_for_dependences(count, objects);
    return omp_target_memcpy_rect(to, from, element_size, dimension_count, volume, to_offsets,
                                  from_offsets, to_sizes, from_sizes, to_device, from_device);
}

EXPORTED void *omp_target_memset_async(void *memory, int value, size_t size, int number, int count,
                                       Dependence **objects) {
    wait_for_dependences(count, objects);
    return omp_target_memset(memory, value, size, number);
}

/* Debian pairs clang 22's omp.h with an older libomp, which has another number for the default
 * memory space. All versions agree on the constant space, and take it from the ordinary heap. */
EXPORTED uintptr_t omp_init_allocator(uintptr_t space, int count, const void *traits) {
    enum { DEFAULT_SPACE = 99, CONSTANT_SPACE = 2 };
    __typeof__(omp_init_allocator) *libomps = NULL;
    *(void **)&libomps = dlsym(RTLD_NEXT, "omp_init_allocator");
    return libomps(space == DEFAULT_SPACE ? CONSTANT_SPACE : space, count, traits);
}
