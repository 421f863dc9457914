/* Mapping copies a region to the host, and unmapping copies it back if it may have been written. An
 * object's place on the host never moves, and is pinned unless it is the application's own. */
#include "opencl/memory.h"

#include <pthread.h>

typedef struct Mapping {
    struct Mapping *next;
    cl_mem memory;
    Copy copy; /* to the host */
    bool is_written;
} Mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Objects that share their bytes share one list. */
static Mapping **mappings_of(cl_mem memory) {
    while (memory->parent)
        memory = memory->parent;
    return &memory->mappings;
}

cl_uint count_mappings(cl_mem memory) {
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    for (const Mapping *mapping = *mappings_of(memory); mapping; mapping = mapping->next)
        count += mapping->memory == memory;
    pthread_mutex_unlock(&lock);
    return count;
}

void forget_mappings(cl_mem memory) {
    pthread_mutex_lock(&lock);
    for (Mapping **link = mappings_of(memory); *link;) {
        Mapping *mapping = *link;
        if (mapping->memory == memory) {
            *link = mapping->next;
            free(mapping);
        } else {
            link = &mapping->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

static CUresult find_host(cl_mem memory) {
    if (memory->host)
        return CUDA_SUCCESS;
    TRY_DRIVER(memory->parent ? find_host(memory->parent)
                              : driver.cuMemHostAlloc(&memory->pinned, memory->size, 0));
    memory->host = memory->parent ? memory->parent->host + memory->offset : memory->pinned;
    return CUDA_SUCCESS;
}

static bool is_being_written(cl_mem memory, const Copy *copy) {
    pthread_mutex_lock(&lock);
    const Mapping *other = *mappings_of(memory);
    while (other && !(other->is_written && boxes_overlap(&copy->from, copy->region,
                                                         &other->copy.from, other->copy.region)))
        other = other->next;
    pthread_mutex_unlock(&lock);
    return other;
}

static void add_mapping(Mapping *mapping) {
    pthread_mutex_lock(&lock);
    Mapping **list = mappings_of(mapping->memory);
    mapping->next = *list;
    *list = mapping;
    pthread_mutex_unlock(&lock);
}

static Mapping *take_mapping(cl_mem memory, const void *pointer) {
    pthread_mutex_lock(&lock);
    Mapping **link = mappings_of(memory);
    while (*link && ((*link)->memory != memory || (*link)->copy.to.address != (uintptr_t)pointer))
        link = &(*link)->next;
    Mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    pthread_mutex_unlock(&lock);
    return mapping;
}

/* `copy` lacks its end on the host, which lies at `offset`. No flags at all mean any access. */
static void *map(const Order *order, cl_mem memory, cl_map_flags flags, Copy copy, size_t offset,
                 cl_int *error) {
    REQUIRE_OR_NULL(flags <= CL_MAP_WRITE_INVALIDATE_REGION, INVALID_VALUE);
    TRY_OR_NULL(check_host_access(memory, flags));
    bool is_written = flags != CL_MAP_READ;
    REQUIRE_OR_NULL(!is_written || !is_being_written(memory, &copy), INVALID_OPERATION);
    enter_context(memory->object.context);
    pthread_mutex_lock(&lock);
    CUresult result = find_host(memory);
    pthread_mutex_unlock(&lock);
    if (leave_context(memory->object.context, result) != CL_SUCCESS) {
        bool is_promised = memory->flags & CL_MEM_ALLOC_HOST_PTR;
        return with_error(NULL, is_promised ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_MAP_FAILURE,
                          error);
    }
    copy.to = host_place(memory->host + offset, memory->pitches);
    Mapping *mapping = malloc(sizeof *mapping);
    REQUIRE_OR_NULL(mapping, OUT_OF_HOST_MEMORY);
    *mapping = (Mapping){NULL, memory, copy, is_written};
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        copy.region[0] = 0;
    cl_int code = enqueue_copy(order, &copy, memory, NULL);
    if (code != CL_SUCCESS) {
        free(mapping);
        return with_error(NULL, code, error);
    }
    add_mapping(mapping);
    return with_error(memory->host + offset, CL_SUCCESS, error);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, WAITS, cl_int *error) {
    const Order *order = ORDER(MAP_BUFFER, blocks);
    TRY_OR_NULL(check_buffer(order, buffer, offset, size));
    REQUIRE_OR_NULL(size, INVALID_VALUE);
    Copy copy = {buffer_place(buffer, offset, (Pitches){0}), .region = {size, 1, 1}};
    return map(order, buffer, flags, copy, offset, error);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row_pitch,
                       size_t *slice_pitch, WAITS, cl_int *error) {
    const Order *order = ORDER(MAP_IMAGE, blocks);
    Copy copy;
    TRY_OR_NULL(locate_in_image(order, image, origin, region, &copy.from, copy.region));
    REQUIRE_OR_NULL(row_pitch && (slice_pitch || !has_slices(image->type)), INVALID_VALUE);
    *row_pitch = image->pitches.row;
    if (slice_pitch)
        *slice_pitch = has_slices(image->type) ? image->pitches.slice : 0;
    size_t offset = origin[0] * (size_t)image->image.texel_size +
                    copy.from.origin[1] * image->pitches.row +
                    copy.from.origin[2] * image->pitches.slice;
    return map(order, image, flags, copy, offset, error);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *pointer, WAITS) {
    const Order *order = ORDER(UNMAP_MEM_OBJECT, false);
    TRY(check_memory(order, memory));
    Mapping *mapping = take_mapping(memory, pointer);
    REQUIRE(mapping, INVALID_VALUE);
    const size_t *region = mapping->copy.region;
    Copy back = {mapping->copy.to,
                 mapping->copy.from,
                 {mapping->is_written ? region[0] : 0, region[1], region[2]}};
    cl_int error = enqueue_copy(order, &back, memory, NULL);
    if (error == CL_SUCCESS)
        free(mapping);
    else
        add_mapping(mapping);
    return error;
}

void add_map_functions(cl_icd_dispatch *table) {
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
}
