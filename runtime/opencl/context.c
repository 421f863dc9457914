#include "opencl/platform.h"

void enter_context(cl_context context) {
    driver.cuCtxPushCurrent_v2(context->handle);
}

cl_int leave_context(cl_context context, CUresult result) {
    CUcontext left;
    driver.cuCtxPopCurrent_v2(&left);
    if (result == CUDA_SUCCESS)
        return CL_SUCCESS;
    const char *message;
    if (context->notify && driver.cuGetErrorString(result, &message) == CUDA_SUCCESS)
        context->notify(message, NULL, 0, context->notify_data);
    return result == CUDA_ERROR_OUT_OF_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                              : CL_OUT_OF_RESOURCES;
}

static void destroy_context(void *object) {
    cl_context context = object;
    if (context->handle)
        driver.cuDevicePrimaryCtxRelease_v2(context->device->handle);
}

static cl_int read_context_properties(const cl_context_properties *list, Properties *properties,
                                      cl_platform_id *platform) {
    static const cl_ulong known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    TRY(read_properties(list, known, properties));
    REQUIRE(property_or(properties, CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE) <= CL_TRUE,
            INVALID_PROPERTY);
    *platform = (cl_platform_id)property_or(properties, CL_CONTEXT_PLATFORM,
                                            (uintptr_t)known_platform(NULL));
    return *platform && known_platform(*platform) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

static cl_context create_context(const cl_context_properties *list, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *error) {
    Properties properties;
    cl_platform_id platform;
    TRY_OR_NULL(read_context_properties(list, &properties, &platform));
    REQUIRE_OR_NULL(count && devices && (notify || !data), INVALID_VALUE);
    TRY_OR_NULL(check_device(devices[0]));
    for (cl_uint i = 1; i < count; i++)
        REQUIRE_OR_NULL(devices[i] == devices[0], INVALID_DEVICE);
    cl_context context = create_object(KIND_CONTEXT, sizeof *context, NULL, destroy_context);
    REQUIRE_OR_NULL(context, OUT_OF_HOST_MEMORY);
    context->device = devices[0];
    context->properties = properties;
    context->notify = notify;
    context->notify_data = data;
    CUresult result = driver.cuDevicePrimaryCtxRetain(&context->handle, devices[0]->handle);
    return finish_creating(context, result ? CL_DEVICE_NOT_AVAILABLE : CL_SUCCESS, error);
}

static cl_context create_context_from_type(const cl_context_properties *list, cl_device_type type,
                                           void (*notify)(const char *, const void *, size_t,
                                                          void *),
                                           void *data, cl_int *error) {
    cl_platform_id platform;
    TRY_OR_NULL(read_context_properties(list, &(Properties){0}, &platform));
    REQUIRE_OR_NULL(notify || !data, INVALID_VALUE);
    TRY_OR_NULL(check_device_type(type));
    return create_context(list, 1, &(cl_device_id){&platform->device}, notify, data, error);
}

static cl_int get_context_info(cl_context context, cl_context_info name, size_t room, void *value,
                               size_t *size) {
    TRY(check_object(context, KIND_CONTEXT));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, context->object.public_count);
    case CL_CONTEXT_NUM_DEVICES:
        return GIVE(reply, cl_uint, 1);
    case CL_CONTEXT_DEVICES:
        return GIVE(reply, cl_device_id, context->device);
    case CL_CONTEXT_PROPERTIES:
        return give(reply, context->properties.words, context->properties.size);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int set_destructor(cl_context context, void (*function)(cl_context, void *), void *data) {
    return add_farewell(context, KIND_CONTEXT, (void (*)(void))function, data);
}

DEFINE_COUNTING(context, cl_context, KIND_CONTEXT)

void add_context_functions(cl_icd_dispatch *table) {
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clGetContextInfo = get_context_info;
    table->clSetContextDestructorCallback = set_destructor;
    table->clRetainContext = retain_context;
    table->clReleaseContext = release_context;
}
