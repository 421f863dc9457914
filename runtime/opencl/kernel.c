/* Kernels and their arguments. */
#include "opencl/memory.h"
#include "opencl/program.h"

static void destroy_kernel(void *object) {
    cl_kernel kernel = object;
    free(kernel->arguments);
    free(kernel->values);
    drop(kernel->build);
    drop(kernel->program);
}

static CUresult read_attribute(cl_kernel kernel, CUfunction_attribute name, size_t *value) {
    int number;
    TRY_DRIVER(driver.cuFuncGetAttribute(&number, name, kernel->function));
    *value = (size_t)number;
    return CUDA_SUCCESS;
}

static CUresult find_function(cl_kernel kernel) {
    TRY_DRIVER(
        driver.cuModuleGetFunction(&kernel->function, kernel->build->module, kernel->info->name));
    TRY_DRIVER(
        read_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &kernel->largest_group));
    TRY_DRIVER(
        read_attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &kernel->static_local_size));
    return read_attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &kernel->private_size);
}

static cl_int prepare(cl_kernel kernel) {
    uint32_t count = kernel->info->arguments.count;
    kernel->arguments = calloc(count + 1, sizeof(Argument));
    REQUIRE(kernel->arguments, OUT_OF_HOST_MEMORY);
    for (uint32_t i = 0; i < count; i++) {
        kernel->arguments[i].offset = kernel->values_size;
        kernel->values_size += kernel->info->arguments.items[i].size;
    }
    kernel->values = calloc(kernel->values_size + 1, 1);
    REQUIRE(kernel->values, OUT_OF_HOST_MEMORY);
    return IN_CONTEXT(kernel->object.context, find_function(kernel));
}

static cl_kernel create_described(cl_program program, const KernelInfo *info, cl_int *error) {
    cl_kernel kernel =
        create_object(KIND_KERNEL, sizeof *kernel, program->object.context, destroy_kernel);
    REQUIRE_OR_NULL(kernel, OUT_OF_HOST_MEMORY);
    kernel->program = hold(program);
    kernel->build = hold(program->build);
    kernel->info = info;
    cl_int code = prepare(kernel);
    program->kernel_references += code == CL_SUCCESS;
    return finish_creating(kernel, code, error);
}

static cl_int retain_kernel(cl_kernel kernel) {
    TRY(retain_object(kernel, KIND_KERNEL));
    kernel->program->kernel_references++;
    return CL_SUCCESS;
}

static cl_int release_kernel(cl_kernel kernel) {
    TRY(check_object(kernel, KIND_KERNEL));
    REQUIRE(kernel->object.public_count, INVALID_KERNEL);
    kernel->program->kernel_references--;
    return release_object(kernel, KIND_KERNEL);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error) {
    TRY_OR_NULL(require_executable(program));
    REQUIRE_OR_NULL(name, INVALID_VALUE);
    const KernelInfos *kernels = &program->build->binary.kernels;
    for (uint32_t i = 0; i < kernels->count; i++)
        if (strcmp(kernels->items[i].name, name) == 0)
            return create_described(program, &kernels->items[i], error);
    return with_error(NULL, CL_INVALID_KERNEL_NAME, error);
}

static cl_int create_all_kernels(cl_program program, cl_uint room, cl_kernel *kernels,
                                 cl_uint *count) {
    TRY(require_executable(program));
    const KernelInfos *infos = &program->build->binary.kernels;
    REQUIRE(!kernels || room >= infos->count, INVALID_VALUE);
    cl_int error = CL_SUCCESS;
    for (uint32_t i = 0; kernels && i < infos->count; i++) {
        kernels[i] = create_described(program, &infos->items[i], &error);
        while (error != CL_SUCCESS && i)
            release_kernel(kernels[--i]);
        TRY(error);
    }
    if (count)
        *count = infos->count;
    return CL_SUCCESS;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *error) {
    TRY_OR_NULL(check_object(original, KIND_KERNEL));
    cl_kernel kernel = create_described(original->program, original->info, error);
    if (kernel) {
        memcpy(kernel->arguments, original->arguments,
               kernel->info->arguments.count * sizeof(Argument));
        memcpy(kernel->values, original->values, kernel->values_size);
    }
    return kernel;
}

/* ---- Arguments ---- */

static cl_int check_memory_argument(cl_kernel kernel, const ArgumentInfo *info, cl_mem memory) {
    bool is_image = info->kind >= ARGUMENT_IMAGE_2D;
    if (!memory)
        return is_image ? CL_INVALID_MEM_OBJECT : CL_SUCCESS;
    TRY(check_object(memory, KIND_MEMORY));
    REQUIRE(memory->object.context == kernel->object.context, INVALID_CONTEXT);
    cl_mem_object_type type =
        is_image ? CL_MEM_OBJECT_IMAGE2D + (info->kind - ARGUMENT_IMAGE_2D) : CL_MEM_OBJECT_BUFFER;
    REQUIRE(memory->type == type, INVALID_MEM_OBJECT);
    cl_mem_flags forbidding =
        strcmp(info->access, "write_only") == 0 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    return is_image && memory->flags & forbidding ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
}

/* Gives what a kernel gets for a memory object or a sampler. */
static cl_int read_handle(cl_kernel kernel, cl_uint index, const void *value, uint64_t *bits) {
    const ArgumentInfo *info = &kernel->info->arguments.items[index];
    void *handle = NULL;
    if (value)
        memcpy((void *)&handle, value, sizeof handle);
    if (info->kind == ARGUMENT_SAMPLER) {
        cl_sampler sampler = handle;
        REQUIRE(sampler && check_object(sampler, KIND_SAMPLER) == CL_SUCCESS, INVALID_SAMPLER);
        REQUIRE(sampler->object.context == kernel->object.context, INVALID_CONTEXT);
        *bits = sampler_bits(sampler);
        return CL_SUCCESS;
    }
    cl_mem memory = handle;
    TRY(check_memory_argument(kernel, info, memory));
    kernel->arguments[index].memory = memory;
    *bits = memory ? memory->argument : 0;
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    TRY(check_object(kernel, KIND_KERNEL));
    REQUIRE(index < kernel->info->arguments.count, INVALID_ARG_INDEX);
    const ArgumentInfo *info = &kernel->info->arguments.items[index];
    Argument *argument = &kernel->arguments[index];
    if (info->kind == ARGUMENT_LOCAL) {
        REQUIRE(!value, INVALID_ARG_VALUE);
        REQUIRE(size, INVALID_ARG_SIZE);
        argument->local_size = size < UINT32_MAX ? size : UINT32_MAX;
    } else {
        uint64_t bits;
        REQUIRE(value || info->kind != ARGUMENT_VALUE, INVALID_ARG_VALUE);
        REQUIRE(size == info->size, INVALID_ARG_SIZE);
        if (info->kind != ARGUMENT_VALUE)
            TRY(read_handle(kernel, index, value, &bits));
        memcpy(kernel->values + argument->offset, info->kind == ARGUMENT_VALUE ? value : &bits,
               size);
    }
    argument->is_set = true;
    return CL_SUCCESS;
}

size_t place_local_arguments(cl_kernel kernel, char *values) {
    uint64_t used = 0;
    for (uint32_t i = 0; i < kernel->info->arguments.count; i++) {
        const Argument *argument = &kernel->arguments[i];
        if (!argument->local_size)
            continue;
        uint64_t offset = local_argument_offset(used, argument->local_size);
        if (values)
            memcpy(values + argument->offset, &offset, sizeof offset);
        used = offset + argument->local_size;
    }
    return used;
}

/* ---- Queries ---- */

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                              size_t *size) {
    TRY(check_object(kernel, KIND_KERNEL));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return give_text(reply, kernel->info->name);
    case CL_KERNEL_NUM_ARGS:
        return GIVE(reply, cl_uint, kernel->info->arguments.count);
    case CL_KERNEL_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, kernel->object.public_count);
    case CL_KERNEL_CONTEXT:
        return GIVE(reply, cl_context, kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return GIVE(reply, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return give_text(reply, kernel->program->given ? "" : kernel->info->attributes);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             size_t room, void *value, size_t *size) {
    TRY(check_object(kernel, KIND_KERNEL));
    REQUIRE(!device || device == kernel->object.context->device, INVALID_DEVICE);
    Reply reply = {room, value, size};
    const uint32_t *required = kernel->info->required_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return GIVE(reply, size_t, kernel->largest_group);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return GIVE(reply, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return GIVE(reply, cl_ulong,
                    kernel->static_local_size + place_local_arguments(kernel, NULL));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return GIVE(reply, size_t,
                    attribute_of(kernel->object.context->device, CU_DEVICE_ATTRIBUTE_WARP_SIZE));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return GIVE(reply, cl_ulong, kernel->private_size);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_uint address_qualifier(const ArgumentInfo *info) {
    if (info->kind == ARGUMENT_VALUE || info->kind == ARGUMENT_SAMPLER)
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return info->kind == ARGUMENT_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
           : info->kind == ARGUMENT_LOCAL  ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                           : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                size_t room, void *value, size_t *size) {
    TRY(check_object(kernel, KIND_KERNEL));
    REQUIRE(index < kernel->info->arguments.count, INVALID_ARG_INDEX);
    REQUIRE(kernel->build->shows_arguments, KERNEL_ARG_INFO_NOT_AVAILABLE);
    const ArgumentInfo *info = &kernel->info->arguments.items[index];
    Reply reply = {room, value, size};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return GIVE(reply, cl_uint, address_qualifier(info));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return GIVE(reply, cl_uint,
                    strcmp(info->access, "read_only") == 0    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                    : strcmp(info->access, "write_only") == 0 ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                              : CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
        return give_text(reply, info->type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return GIVE(reply, cl_bitfield,
                    (strstr(info->qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                        (strstr(info->qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                        (strstr(info->qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    case CL_KERNEL_ARG_NAME:
        return give_text(reply, info->name);
    default:
        return CL_INVALID_VALUE;
    }
}

void add_kernel_functions(cl_icd_dispatch *table) {
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_all_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clGetKernelArgInfo = get_argument_info;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
}
