/* Buffers, and what images have in common with them. */
#include "opencl/memory.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    TAKES_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    PLACEMENT = TAKES_POINTER | CL_MEM_ALLOC_HOST_PTR,
};

static bool has_several(cl_mem_flags flags) {
    return flags & (flags - 1);
}

/* A part may be given less access than the whole, and otherwise has the same. */
static cl_int inherit(cl_mem_flags *flags, cl_mem_flags whole) {
    cl_mem_flags kernel = *flags & KERNEL_ACCESS;
    cl_mem_flags host = *flags & HOST_ACCESS;
    REQUIRE(!(*flags & PLACEMENT), INVALID_VALUE);
    REQUIRE(!kernel || !(whole & KERNEL_ACCESS) || whole & (kernel | CL_MEM_READ_WRITE),
            INVALID_VALUE);
    REQUIRE(!host || !(whole & HOST_ACCESS) || whole & host || host == CL_MEM_HOST_NO_ACCESS,
            INVALID_VALUE);
    *flags |= whole & (PLACEMENT | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    return CL_SUCCESS;
}

cl_int check_memory_flags(cl_mem_flags *flags, const void *host, cl_mem parent) {
    cl_mem_flags given = *flags;
    REQUIRE(!(given & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT)) &&
                !has_several(given & KERNEL_ACCESS) && !has_several(given & HOST_ACCESS) &&
                !(given & CL_MEM_USE_HOST_PTR && has_several(given & PLACEMENT)),
            INVALID_VALUE);
    if (parent)
        TRY(inherit(flags, parent->flags));
    return !host == !(given & TAKES_POINTER) ? CL_SUCCESS : CL_INVALID_HOST_PTR;
}

static void destroy_memory(void *object) {
    cl_mem memory = object;
    forget_mappings(memory);
    enter_context(memory->object.context);
    if (memory->type != CL_MEM_OBJECT_BUFFER)
        destroy_image_parts(memory);
    else if (!memory->parent && memory->address)
        driver.cuMemFree_v2(memory->address);
    if (memory->pinned)
        driver.cuMemFreeHost(memory->pinned);
    leave_context(memory->object.context, CUDA_SUCCESS);
    drop(memory->parent);
}

cl_mem create_memory(cl_context context, cl_mem_object_type type, cl_mem_flags flags, void *host,
                     cl_mem parent) {
    cl_mem memory = create_object(KIND_MEMORY, sizeof *memory, context, destroy_memory);
    if (!memory)
        return NULL;
    memory->type = type;
    memory->flags = flags;
    memory->parent = hold(parent);
    memory->address = parent ? parent->address : 0;
    if (flags & CL_MEM_USE_HOST_PTR)
        memory->host = parent ? parent->host : host;
    return memory;
}

/* Kernels in use read a little past a buffer's end, which no GPU notices. So that the simulator
 * runs them too, a buffer is padded to a whole number of the widest access. */
static CUresult allocate(cl_mem buffer, const void *contents) {
    enum { WIDEST_ACCESS = 16 };
    TRY_DRIVER(driver.cuMemAlloc_v2(&buffer->address, align_up(buffer->size, WIDEST_ACCESS)));
    buffer->argument = buffer->address;
    Copy copy = {host_place(contents, (Pitches){0}),
                 buffer_place(buffer, 0, (Pitches){0}),
                 {buffer->size, 1, 1}};
    return contents ? copy_now(&copy) : CUDA_SUCCESS;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    TRY_OR_NULL(check_memory_flags(&flags, host, NULL));
    REQUIRE_OR_NULL(size && size <= largest_buffer(context->device), INVALID_BUFFER_SIZE);
    cl_mem buffer = create_memory(context, CL_MEM_OBJECT_BUFFER, flags, host, NULL);
    REQUIRE_OR_NULL(buffer, OUT_OF_HOST_MEMORY);
    buffer->size = size;
    return finish_creating(buffer, IN_CONTEXT(context, allocate(buffer, host)), error);
}

cl_int check_memory_properties(const cl_mem_properties *list) {
    return list && *list ? CL_INVALID_PROPERTY : CL_SUCCESS;
}

cl_mem with_memory_properties(cl_mem memory, const cl_mem_properties *list) {
    if (memory && list)
        memory->properties_size = sizeof *list;
    return memory;
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *list,
                                            cl_mem_flags flags, size_t size, void *host,
                                            cl_int *error) {
    TRY_OR_NULL(check_memory_properties(list));
    return with_memory_properties(create_buffer(context, flags, size, host, error), list);
}

static bool is_within(cl_mem buffer, size_t offset, size_t size) {
    return offset <= buffer->size && size <= buffer->size - offset;
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *information, cl_int *error) {
    const cl_buffer_region *region = information;
    TRY_OR_NULL(check_object(parent, KIND_MEMORY));
    REQUIRE_OR_NULL(parent->type == CL_MEM_OBJECT_BUFFER && !parent->parent, INVALID_MEM_OBJECT);
    TRY_OR_NULL(check_memory_flags(&flags, NULL, parent));
    REQUIRE_OR_NULL(type == CL_BUFFER_CREATE_TYPE_REGION && region, INVALID_VALUE);
    REQUIRE_OR_NULL(region->size, INVALID_BUFFER_SIZE);
    REQUIRE_OR_NULL(is_within(parent, region->origin, region->size), INVALID_VALUE);
    REQUIRE_OR_NULL(region->origin % LARGEST_ALIGNMENT == 0, MISALIGNED_SUB_BUFFER_OFFSET);
    cl_mem buffer = create_memory(parent->object.context, parent->type, flags, NULL, parent);
    REQUIRE_OR_NULL(buffer, OUT_OF_HOST_MEMORY);
    buffer->size = region->size;
    buffer->offset = region->origin;
    buffer->argument = buffer->address += region->origin;
    if (buffer->host)
        buffer->host += region->origin;
    return with_error(buffer, CL_SUCCESS, error);
}

cl_int check_memory(const Order *order, cl_mem memory) {
    TRY(check_order(order));
    TRY(check_object(memory, KIND_MEMORY));
    return memory->object.context == order->queue->object.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int check_buffer(const Order *order, cl_mem buffer, size_t offset, size_t size) {
    TRY(check_memory(order, buffer));
    REQUIRE(buffer->type == CL_MEM_OBJECT_BUFFER, INVALID_MEM_OBJECT);
    return is_within(buffer, offset, size) ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int check_host_access(cl_mem memory, cl_map_flags access) {
    cl_mem_flags forbidding =
        (access & CL_MAP_READ ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0) |
        (access & ~(cl_map_flags)CL_MAP_READ ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0);
    return memory->flags & forbidding ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static cl_int get_memory_info(cl_mem memory, cl_mem_info name, size_t room, void *value,
                              size_t *size) {
    TRY(check_object(memory, KIND_MEMORY));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_MEM_TYPE:
        return GIVE(reply, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS:
        return GIVE(reply, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE:
        return GIVE(reply, size_t, memory->size);
    case CL_MEM_HOST_PTR:
        return GIVE(reply, void *, (memory->flags & CL_MEM_USE_HOST_PTR) ? memory->host : NULL);
    case CL_MEM_MAP_COUNT:
        return GIVE(reply, cl_uint, count_mappings(memory));
    case CL_MEM_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, memory->object.public_count);
    case CL_MEM_CONTEXT:
        return GIVE(reply, cl_context, memory->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return GIVE(reply, cl_mem, memory->parent);
    case CL_MEM_OFFSET:
        return GIVE(reply, size_t, memory->offset);
    case CL_MEM_USES_SVM_POINTER:
        return GIVE(reply, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return give(reply, &(cl_mem_properties){0}, memory->properties_size);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int set_destructor(cl_mem memory, void (*function)(cl_mem, void *), void *data) {
    return add_farewell(memory, KIND_MEMORY, (void (*)(void))function, data);
}

/* A context has one device, so nothing has anywhere to go. */
static cl_int enqueue_migration(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                cl_mem_migration_flags flags, WAITS) {
    const Order *order = ORDER(MIGRATE_MEM_OBJECTS, false);
    TRY(check_order(order));
    REQUIRE(count && objects &&
                flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
            INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        TRY(check_memory(order, objects[i]));
    return enqueue(order, &(Task){0});
}

DEFINE_COUNTING(memory, cl_mem, KIND_MEMORY)

void add_buffer_functions(cl_icd_dispatch *table) {
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clGetMemObjectInfo = get_memory_info;
    table->clSetMemObjectDestructorCallback = set_destructor;
    table->clEnqueueMigrateMemObjects = enqueue_migration;
    table->clRetainMemObject = retain_memory;
    table->clReleaseMemObject = release_memory;
}
