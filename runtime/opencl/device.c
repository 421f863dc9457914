/* What a device says of itself. */
#include "ir/opencl.h"
#include "opencl/language.h"
#include "opencl/platform.h"

#include <stdio.h>

enum { NVIDIA_VENDOR_ID = 0x10DE, MOST_PARAMETER_BYTES = 4096 };

cl_uint attribute_of(cl_device_id device, CUdevice_attribute attribute) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, attribute, device->handle);
    return (cl_uint)value;
}

#define ATTRIBUTE(name) attribute_of(device, CU_DEVICE_ATTRIBUTE_##name)

cl_uint capability_of(cl_device_id device) {
    return 10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
}

static size_t memory_size_of(cl_device_id device) {
    size_t size = 0;
    driver.cuDeviceTotalMem_v2(&size, device->handle);
    return size;
}

/* Programs allocate this much, and several times, without asking what is free. */
size_t largest_buffer(cl_device_id device) {
    return memory_size_of(device) / 4;
}

/* One limit serves flat images and arrays of them, and the arrays' is the lower. */
void largest_image(cl_device_id device, cl_mem_object_type type, size_t extent[3]) {
    for (unsigned axis = 0; axis < 3; axis++) {
        extent[axis] = type == CL_MEM_OBJECT_IMAGE3D
                           ? min_u32(ATTRIBUTE(MAXIMUM_TEXTURE3D_WIDTH + axis),
                                     ATTRIBUTE(MAXIMUM_SURFACE3D_WIDTH + axis))
                           : ATTRIBUTE(MAXIMUM_TEXTURE2D_LAYERED_WIDTH + axis);
    }
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        extent[0] = ATTRIBUTE(MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
}

static cl_int give_largest(Reply reply, cl_device_id device, cl_mem_object_type type, int axis) {
    size_t extent[3];
    largest_image(device, type, extent);
    return GIVE(reply, size_t, extent[axis]);
}

cl_int give_versioned_names(Reply reply, const char *names, cl_version version) {
    cl_name_version list[MOST_NAMES] = {0};
    size_t count = 0;
    for (; *names && count < MOST_NAMES; count++) {
        size_t length = strcspn(names, " ");
        list[count].version = version;
        snprintf(list[count].name, sizeof list[count].name, "%.*s", (int)length, names);
        names += length + (names[length] == ' ');
    }
    return give(reply, list, count * sizeof *list);
}

typedef struct Constant {
    cl_device_info name;
    unsigned size; /* zero for an empty list */
    cl_ulong value;
} Constant;

#define UINT(name, value) {CL_DEVICE_##name, sizeof(cl_uint), value}
#define LONG(name, value) {CL_DEVICE_##name, sizeof(cl_ulong), value} /* or a size or a handle */
#define EMPTY(name) {CL_DEVICE_##name, 0, 0}
#define WIDTHS(type, width)                                                                        \
    UINT(PREFERRED_VECTOR_WIDTH_##type, width), UINT(NATIVE_VECTOR_WIDTH_##type, width)

enum {
    ARITHMETIC = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                 CL_FP_ROUND_TO_INF | CL_FP_FMA,
    ATOMICS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
              CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
              CL_DEVICE_ATOMIC_SCOPE_DEVICE,
};

static const Constant CONSTANTS[] = {
    LONG(TYPE, CL_DEVICE_TYPE_GPU),
    UINT(VENDOR_ID, NVIDIA_VENDOR_ID),
    UINT(NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)),
    UINT(AVAILABLE, CL_TRUE),
    UINT(COMPILER_AVAILABLE, CL_TRUE),
    UINT(LINKER_AVAILABLE, CL_TRUE),
    UINT(REFERENCE_COUNT, 1),
    UINT(ADDRESS_BITS, 64),
    UINT(ENDIAN_LITTLE, CL_TRUE),
    UINT(MAX_WORK_ITEM_DIMENSIONS, 3),
    WIDTHS(CHAR, 1),
    WIDTHS(SHORT, 1),
    WIDTHS(INT, 1),
    WIDTHS(LONG, 1),
    WIDTHS(HALF, 2),
    WIDTHS(FLOAT, 1),
    WIDTHS(DOUBLE, 1),
    LONG(HALF_FP_CONFIG, ARITHMETIC),
    LONG(SINGLE_FP_CONFIG, ARITHMETIC | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    LONG(DOUBLE_FP_CONFIG, ARITHMETIC),
    LONG(ATOMIC_MEMORY_CAPABILITIES, ATOMICS),
    LONG(ATOMIC_FENCE_CAPABILITIES, ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    UINT(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
    UINT(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    UINT(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
    UINT(IMAGE_SUPPORT, CL_TRUE),
    UINT(MAX_READ_IMAGE_ARGS, 256),
    UINT(MAX_WRITE_IMAGE_ARGS, 256),
    UINT(MAX_SAMPLERS, 256),
    UINT(MAX_CONSTANT_ARGS, 256),
    LONG(MAX_PARAMETER_SIZE, MOST_PARAMETER_BYTES - sizeof(OpenclLaunch)),
    UINT(MEM_BASE_ADDR_ALIGN, 8 * LARGEST_ALIGNMENT),
    UINT(MIN_DATA_TYPE_ALIGN_SIZE, LARGEST_ALIGNMENT),
    UINT(GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    UINT(GLOBAL_MEM_CACHELINE_SIZE, 128),
    UINT(LOCAL_MEM_TYPE, CL_LOCAL),
    LONG(PROFILING_TIMER_RESOLUTION, 1000),
    LONG(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
    LONG(QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_PROFILING_ENABLE),
    LONG(PRINTF_BUFFER_SIZE, 1 << 20),
    UINT(PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
    /* What OpenCL 3.0 lets a device lack. */
    LONG(PARENT_DEVICE, 0),
    UINT(PARTITION_MAX_SUB_DEVICES, 0),
    LONG(PARTITION_PROPERTIES, 0),
    LONG(PARTITION_AFFINITY_DOMAIN, 0),
    EMPTY(PARTITION_TYPE),
    EMPTY(BUILT_IN_KERNELS_WITH_VERSION),
    EMPTY(ILS_WITH_VERSION),
    UINT(MAX_READ_WRITE_IMAGE_ARGS, 0),
    UINT(IMAGE_PITCH_ALIGNMENT, 0),
    UINT(IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
    LONG(MAX_GLOBAL_VARIABLE_SIZE, 0),
    LONG(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0),
    LONG(SVM_CAPABILITIES, 0),
    LONG(DEVICE_ENQUEUE_CAPABILITIES, 0),
    LONG(QUEUE_ON_DEVICE_PROPERTIES, 0),
    UINT(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
    UINT(QUEUE_ON_DEVICE_MAX_SIZE, 0),
    UINT(MAX_ON_DEVICE_QUEUES, 0),
    UINT(MAX_ON_DEVICE_EVENTS, 0),
    UINT(PIPE_SUPPORT, CL_FALSE),
    UINT(MAX_PIPE_ARGS, 0),
    UINT(PIPE_MAX_ACTIVE_RESERVATIONS, 0),
    UINT(PIPE_MAX_PACKET_SIZE, 0),
    UINT(MAX_NUM_SUB_GROUPS, 0),
    UINT(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
    UINT(NON_UNIFORM_WORK_GROUP_SUPPORT, CL_FALSE),
    UINT(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_FALSE),
    UINT(GENERIC_ADDRESS_SPACE_SUPPORT, CL_FALSE),
};

static const struct {
    cl_device_info name;
    const char *text;
} TEXTS[] = {
    {CL_DEVICE_VENDOR, "NVIDIA Corporation"},
    {CL_DRIVER_VERSION, LLPTX_VERSION},
    {CL_DEVICE_PROFILE, "FULL_PROFILE"},
    {CL_DEVICE_VERSION, PLATFORM_VERSION},
    {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 llptx"},
    {CL_DEVICE_EXTENSIONS, OPENCL_EXTENSIONS},
    {CL_DEVICE_BUILT_IN_KERNELS, ""},
    {CL_DEVICE_IL_VERSION, ""},
    {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"}, /* none */
};

static cl_int give_property(Reply reply, cl_device_id device, cl_device_info name) {
    char text[256] = "";
    switch (name) {
    case CL_DEVICE_NAME:
        driver.cuDeviceGetName(text, sizeof text - 1, device->handle);
        return give_text(reply, text);
    case CL_DEVICE_PLATFORM:
        return GIVE(reply, cl_platform_id, device->platform);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return give_versioned_names(reply, OPENCL_EXTENSIONS, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_FEATURES:
        return give_versioned_names(reply, OPENCL_FEATURES, CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return GIVE(reply, cl_name_version, {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                    {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                    {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"});
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return GIVE(reply, cl_uint, ATTRIBUTE(MULTIPROCESSOR_COUNT));
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return GIVE(reply, cl_uint, ATTRIBUTE(CLOCK_RATE) / 1000);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return GIVE(reply, size_t, ATTRIBUTE(MAX_THREADS_PER_BLOCK));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return GIVE(reply, size_t, ATTRIBUTE(MAX_BLOCK_DIM_X), ATTRIBUTE(MAX_BLOCK_DIM_Y),
                    ATTRIBUTE(MAX_BLOCK_DIM_Z));
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return GIVE(reply, size_t, ATTRIBUTE(WARP_SIZE));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return GIVE(reply, cl_ulong, memory_size_of(device));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return GIVE(reply, cl_ulong, largest_buffer(device));
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return GIVE(reply, cl_ulong, ATTRIBUTE(L2_CACHE_SIZE));
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return GIVE(reply, cl_ulong, ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK));
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
        return GIVE(reply, cl_bool, ATTRIBUTE(ECC_ENABLED));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return GIVE(reply, cl_bool, ATTRIBUTE(INTEGRATED));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
        return give_largest(reply, device, CL_MEM_OBJECT_IMAGE2D,
                            name == CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
        return give_largest(reply, device, CL_MEM_OBJECT_IMAGE3D,
                            (int)(name - CL_DEVICE_IMAGE3D_MAX_WIDTH));
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
        return give_largest(reply, device, CL_MEM_OBJECT_IMAGE2D_ARRAY, 2);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
        return give_largest(reply, device, CL_MEM_OBJECT_IMAGE1D_BUFFER, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

/* The host is little-endian, so a narrow value is the start of a wide one. */
static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size) {
    TRY(check_device(device));
    Reply reply = {room, value, size};
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++)
        if (CONSTANTS[i].name == name)
            return give(reply, &CONSTANTS[i].value, CONSTANTS[i].size);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (TEXTS[i].name == name)
            return give_text(reply, TEXTS[i].text);
    return give_property(reply, device, name);
}

cl_int check_device_type(cl_device_type type) {
    REQUIRE(type == CL_DEVICE_TYPE_ALL || (type && type < 2 * CL_DEVICE_TYPE_CUSTOM),
            INVALID_DEVICE_TYPE);
    return type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT) ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count) {
    platform = known_platform(platform);
    REQUIRE(platform, INVALID_PLATFORM);
    REQUIRE(devices ? room > 0 : count != NULL, INVALID_VALUE);
    cl_int error = check_device_type(type);
    if (count)
        *count = error == CL_SUCCESS;
    if (devices && error == CL_SUCCESS)
        *devices = &platform->device;
    return error;
}

void add_device_functions(cl_icd_dispatch *table) {
    table->clGetDeviceIDs = get_device_ids;
    table->clGetDeviceInfo = get_device_info;
    table->clRetainDevice = check_device;
    table->clReleaseDevice = check_device;
}
