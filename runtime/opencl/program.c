/* Creating programs, and asking about them. */
#include "opencl/program.h"

static void destroy_build(void *object) {
    Build *build = object;
    if (build->module) {
        enter_context(build->object.context);
        driver.cuModuleUnload(build->module);
        leave_context(build->object.context, CUDA_SUCCESS);
    }
    arena_free(&build->arena);
}

cl_int start_build(cl_program program) {
    Build *build = create_object(KIND_BUILD, sizeof *build, program->object.context, destroy_build);
    REQUIRE(build, OUT_OF_HOST_MEMORY);
    build->arena.escape = &build->escape;
    build->options = build->log = "";
    drop(program->build);
    program->build = build;
    return CL_SUCCESS;
}

static void destroy_program(void *object) {
    cl_program program = object;
    drop(program->build);
    free(program->source);
    free(program->given);
}

cl_program create_program(cl_context context) {
    cl_program program = create_object(KIND_PROGRAM, sizeof *program, context, destroy_program);
    if (!program)
        return NULL;
    program->status = CL_BUILD_NONE;
    return finish_creating(program, start_build(program), NULL);
}

/* Applications often count a string's NUL in its length. */
static size_t length_of(const char **strings, const size_t *lengths, cl_uint index) {
    return strnlen(strings[index], lengths && lengths[index] ? lengths[index] : SIZE_MAX);
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    REQUIRE_OR_NULL(count && strings, INVALID_VALUE);
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++) {
        REQUIRE_OR_NULL(strings[i], INVALID_VALUE);
        size += length_of(strings, lengths, i);
    }
    cl_program program = size < INT32_MAX ? create_program(context) : NULL;
    REQUIRE_OR_NULL(program, OUT_OF_HOST_MEMORY);
    char *end = program->source = calloc(size, 1);
    for (cl_uint i = 0; end && i < count; i++)
        end = mempcpy(end, strings[i], length_of(strings, lengths, i));
    return finish_creating(program, end ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, error);
}

cl_int check_devices(cl_context context, cl_uint count, const cl_device_id *devices) {
    REQUIRE(!count == !devices, INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(devices[i] == context->device, INVALID_DEVICE);
    return CL_SUCCESS;
}

static cl_int read_given_binary(cl_program program) {
    Build *build = program->build;
    REQUIRE(program->given, OUT_OF_HOST_MEMORY);
    if (setjmp(build->escape))
        return CL_OUT_OF_HOST_MEMORY;
    build->text = program->given;
    build->binary = read_binary(&build->arena, string_of(program->given));
    return build->binary.type ? CL_SUCCESS : CL_INVALID_BINARY;
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    REQUIRE_OR_NULL(count, INVALID_VALUE);
    TRY_OR_NULL(check_devices(context, count, devices));
    REQUIRE_OR_NULL(lengths && binaries, INVALID_VALUE);
    cl_program program = create_program(context);
    REQUIRE_OR_NULL(program, OUT_OF_HOST_MEMORY);
    cl_int code = CL_INVALID_VALUE;
    if (lengths[0] && binaries[0]) {
        program->given = strndup((const char *)binaries[0], lengths[0]);
        code = read_given_binary(program);
    }
    for (cl_uint i = 0; statuses && i < count; i++)
        statuses[i] = code;
    return finish_creating(program, code, error);
}

static cl_int give_kernel_names(Reply reply, const KernelInfos *kernels) {
    size_t size = !kernels->count;
    for (uint32_t i = 0; i < kernels->count; i++)
        size += strlen(kernels->items[i].name) + 1;
    char *names = calloc(size, 1);
    REQUIRE(names, OUT_OF_HOST_MEMORY);
    char *end = names;
    for (uint32_t i = 0; i < kernels->count; i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), kernels->items[i].name);
    cl_int error = give(reply, names, size);
    free(names);
    return error;
}

/* The application passes the address of a pointer to its own room. */
static cl_int give_binary(Reply reply, const char *text) {
    char *room = NULL;
    if (reply.value && reply.room >= sizeof room)
        memcpy((void *)&room, reply.value, sizeof room);
    if (room && text)
        memcpy(room, text, strlen(text));
    return GIVE(reply, char *, room);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size) {
    TRY(check_object(program, KIND_PROGRAM));
    Reply reply = {room, value, size};
    const Build *build = program->status == CL_BUILD_IN_PROGRESS ? &(Build){0} : program->build;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, program->object.public_count);
    case CL_PROGRAM_CONTEXT:
        return GIVE(reply, cl_context, program->object.context);
    case CL_PROGRAM_NUM_DEVICES:
        return GIVE(reply, cl_uint, 1);
    case CL_PROGRAM_DEVICES:
        return GIVE(reply, cl_device_id, program->object.context->device);
    case CL_PROGRAM_SOURCE:
        return give_text(reply, program->source ? program->source : "");
    case CL_PROGRAM_IL:
        return give(reply, NULL, 0);
    case CL_PROGRAM_BINARY_SIZES:
        return GIVE(reply, size_t, build->text ? strlen(build->text) : 0);
    case CL_PROGRAM_BINARIES:
        return give_binary(reply, build->text);
    case CL_PROGRAM_NUM_KERNELS:
        REQUIRE(build->module, INVALID_PROGRAM_EXECUTABLE);
        return GIVE(reply, size_t, build->binary.kernels.count);
    case CL_PROGRAM_KERNEL_NAMES:
        REQUIRE(build->module, INVALID_PROGRAM_EXECUTABLE);
        return give_kernel_names(reply, &build->binary.kernels);
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        REQUIRE(build->module, INVALID_PROGRAM_EXECUTABLE);
        return GIVE(reply, cl_bool, CL_FALSE);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size) {
    TRY(check_object(program, KIND_PROGRAM));
    TRY(check_devices(program->object.context, 1, &device));
    Reply reply = {room, value, size};
    cl_build_status status = program->status;
    const Build *build =
        status == CL_BUILD_IN_PROGRESS ? &(Build){.options = "", .log = ""} : program->build;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return GIVE(reply, cl_build_status, status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return give_text(reply, build->options);
    case CL_PROGRAM_BUILD_LOG:
        return give_text(reply, build->log);
    case CL_PROGRAM_BINARY_TYPE:
        return GIVE(reply, cl_program_binary_type, build->binary.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return GIVE(reply, size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

DEFINE_COUNTING(program, cl_program, KIND_PROGRAM)

void add_program_functions(cl_icd_dispatch *table) {
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
    table->clRetainProgram = retain_program;
    table->clReleaseProgram = release_program;
}
