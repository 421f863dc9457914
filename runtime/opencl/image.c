/* Images: their formats and shapes, and the textures and the surface that kernels use. */
#include "opencl/memory.h"

#include <CL/cl_half.h>
#include <math.h>

/* ---- Formats ---- */

typedef struct ChannelType {
    cl_channel_type name;
    CUarray_format format;
    unsigned size;
    bool is_signed;
    bool is_integer; /* as kernels see it */
} ChannelType;

static const ChannelType CHANNEL_TYPES[] = {
    {CL_UNORM_INT8, CU_AD_FORMAT_UNSIGNED_INT8, 1, false, false},
    {CL_UNORM_INT16, CU_AD_FORMAT_UNSIGNED_INT16, 2, false, false},
    {CL_SNORM_INT8, CU_AD_FORMAT_SIGNED_INT8, 1, true, false},
    {CL_SNORM_INT16, CU_AD_FORMAT_SIGNED_INT16, 2, true, false},
    {CL_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT8, 1, false, true},
    {CL_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT16, 2, false, true},
    {CL_UNSIGNED_INT32, CU_AD_FORMAT_UNSIGNED_INT32, 4, false, true},
    {CL_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8, 1, true, true},
    {CL_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, 2, true, true},
    {CL_SIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, 4, true, true},
    {CL_HALF_FLOAT, CU_AD_FORMAT_HALF, 2, true, false},
    {CL_FLOAT, CU_AD_FORMAT_FLOAT, 4, true, false},
};

static const cl_channel_order CHANNEL_ORDERS[] = {CL_R, CL_RG, CL_RGBA, CL_BGRA};

static unsigned channel_count(cl_image_format format) {
    cl_channel_order order = format.image_channel_order;
    return order == CL_R ? 1 : order == CL_RG ? 2 : order == CL_RGBA || order == CL_BGRA ? 4 : 0;
}

/* Null if the format is not supported. */
static const ChannelType *channel_type(cl_image_format format) {
    for (size_t i = 0; i < COUNT_OF(CHANNEL_TYPES) && channel_count(format); i++) {
        const ChannelType *type = &CHANNEL_TYPES[i];
        if (type->name == format.image_channel_data_type)
            return format.image_channel_order != CL_BGRA || type->size == 1 ? type : NULL;
    }
    return NULL;
}

/* Whether the order is one that the type takes, if the type packs its channels together. */
static bool suits_packing(cl_image_format format) {
    cl_channel_type type = format.image_channel_data_type;
    cl_channel_order order = format.image_channel_order;
    if (type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010)
        return order == CL_RGB || order == CL_RGBx;
    return type != CL_UNORM_INT_101010_2 || order == CL_RGBA;
}

static cl_int check_format(const cl_image_format *format) {
    REQUIRE(format && format->image_channel_order >= CL_R &&
                format->image_channel_order <= CL_ABGR &&
                format->image_channel_data_type >= CL_SNORM_INT8 &&
                format->image_channel_data_type <= CL_UNORM_INT_101010_2 && suits_packing(*format),
            INVALID_IMAGE_FORMAT_DESCRIPTOR);
    return channel_type(*format) ? CL_SUCCESS : CL_IMAGE_FORMAT_NOT_SUPPORTED;
}

static uint32_t pack_channel(const ChannelType *type, uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    if (type->size == sizeof bits)
        return bits;
    if (type->name == CL_HALF_FLOAT)
        return cl_half_from_float(number, CL_HALF_RTE);
    double largest = (double)low_mask(8 * type->size - type->is_signed);
    double least = type->is_signed ? -largest - type->is_integer : 0;
    double value = type->is_integer ? (type->is_signed ? (double)(int32_t)bits : bits)
                   : isnan(number)  ? 0
                                    : rint(number * largest);
    return (uint32_t)(int32_t)fmin(fmax(value, least), largest);
}

void pack_texel(cl_mem image, const void *color, char *texel) {
    const ChannelType *type = channel_type(image->format);
    uint32_t channels[4];
    memcpy(channels, color, sizeof channels);
    for (size_t i = 0; i < channel_count(image->format); i++) {
        bool is_swapped = image->format.image_channel_order == CL_BGRA && i % 2 == 0;
        uint32_t bits = pack_channel(type, channels[is_swapped ? 2 - i : i]);
        memcpy(texel + i * type->size, &bits, type->size);
    }
}

static bool is_image_type(cl_mem_object_type type) {
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

static cl_int get_supported_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                    cl_uint room, cl_image_format *formats, cl_uint *count) {
    TRY(check_object(context, KIND_CONTEXT));
    bool is_for_both = flags & CL_MEM_KERNEL_READ_AND_WRITE;
    flags &= ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;
    REQUIRE(check_memory_flags(&flags, NULL, NULL) != CL_INVALID_VALUE && is_image_type(type) &&
                (room || !formats),
            INVALID_VALUE);
    cl_uint found = 0;
    for (size_t i = 0; i < COUNT_OF(CHANNEL_ORDERS) && !is_for_both; i++) {
        for (size_t j = 0; j < COUNT_OF(CHANNEL_TYPES); j++) {
            cl_image_format format = {CHANNEL_ORDERS[i], CHANNEL_TYPES[j].name};
            if (channel_type(format) && found++ < room && formats)
                formats[found - 1] = format;
        }
    }
    if (count)
        *count = found;
    return CL_SUCCESS;
}

/* ---- Shapes ---- */

static bool is_array(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static bool has_rows(cl_mem_object_type type) {
    return type <= CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

bool has_slices(cl_mem_object_type type) {
    return is_array(type) || type == CL_MEM_OBJECT_IMAGE3D;
}

bool settle_image_pitches(cl_mem_object_type type, const size_t box[3], Pitches *pitches) {
    size_t slice;
    if (!pitches->row)
        pitches->row = box[0];
    if (pitches->row < box[0] || __builtin_mul_overflow(pitches->row, box[1], &slice))
        return false;
    if (!pitches->slice || !has_slices(type))
        pitches->slice = slice;
    return pitches->slice >= slice;
}

cl_int locate_in_image(const Order *order, cl_mem image, const size_t *origin, const size_t *region,
                       Place *place, size_t box[3]) {
    TRY(check_memory(order, image));
    REQUIRE(is_image_type(image->type), INVALID_MEM_OBJECT);
    REQUIRE(origin && region, INVALID_VALUE);
    *place = (Place){.type = CU_MEMORYTYPE_ARRAY, .array = image->array};
    for (int axis = 0; axis < 3; axis++) {
        int given = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && axis ? 3 - axis : axis;
        size_t extent = (size_t)image->image.extent[axis];
        REQUIRE(region[given] && origin[given] < extent && region[given] <= extent - origin[given],
                INVALID_VALUE);
        size_t unit = axis ? 1 : (size_t)image->image.texel_size;
        place->origin[axis] = origin[given] * unit;
        box[axis] = region[given] * unit;
    }
    if (!image->array)
        *place = buffer_place(image, place->origin[0], image->pitches);
    return CL_SUCCESS;
}

/* ---- Creating ---- */

/* Only normalized coordinates repeat, and only numbers that kernels see as floats are filtered. */
static CUDA_TEXTURE_DESC sampling_for(cl_mem image, unsigned index) {
    static const CUaddress_mode modes[] = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP,
                                           CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP,
                                           CU_TR_ADDRESS_MODE_MIRROR};
    const ChannelType *type = channel_type(image->format);
    CUDA_TEXTURE_DESC sampling = {.flags = type->is_integer ? CU_TRSF_READ_AS_INTEGER : 0};
    if (!image->array)
        return sampling;
    bool is_normalized = index & SAMPLER_NORMALIZED;
    CUaddress_mode mode = modes[index % SAMPLERS_FOR_EACH_FILTER / SAMPLER_ADDRESS_STEP];
    if (!is_normalized && mode != CU_TR_ADDRESS_MODE_BORDER)
        mode = CU_TR_ADDRESS_MODE_CLAMP;
    sampling.addressMode[0] = mode;
    sampling.addressMode[1] = has_rows(image->type) ? mode : CU_TR_ADDRESS_MODE_CLAMP;
    sampling.addressMode[2] = mode;
    sampling.flags |= is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0;
    if (index >= SAMPLERS_FOR_EACH_FILTER && !type->is_integer)
        sampling.filterMode = CU_TR_FILTER_MODE_LINEAR;
    return sampling;
}

static bool is_same_sampling(const CUDA_TEXTURE_DESC *left, const CUDA_TEXTURE_DESC *right) {
    return left->flags == right->flags && left->filterMode == right->filterMode &&
           left->addressMode[0] == right->addressMode[0];
}

/* Samplers that come to the same share a texture. */
static CUresult create_textures(cl_mem image, const CUDA_RESOURCE_DESC *resource) {
    CUDA_TEXTURE_DESC samplings[COUNT_OF(image->image.textures)];
    for (unsigned i = 0; i < COUNT_OF(samplings); i++) {
        samplings[i] = sampling_for(image, i);
        unsigned first = 0;
        while (!is_same_sampling(&samplings[first], &samplings[i]))
            first++;
        CUtexObject texture = image->image.textures[first];
        if (first == i)
            TRY_DRIVER(driver.cuTexObjectCreate(&texture, resource, &samplings[i], NULL));
        image->image.textures[i] = texture;
    }
    return CUDA_SUCCESS;
}

static CUresult create_array(cl_mem image, CUDA_RESOURCE_DESC *resource) {
    const int32_t *extent = image->image.extent;
    CUDA_ARRAY3D_DESCRIPTOR shape = {(size_t)extent[0],
                                     (size_t)extent[1],
                                     has_slices(image->type) ? (size_t)extent[2] : 0,
                                     channel_type(image->format)->format,
                                     channel_count(image->format),
                                     CUDA_ARRAY3D_SURFACE_LDST |
                                         (is_array(image->type) ? CUDA_ARRAY3D_LAYERED : 0)};
    TRY_DRIVER(driver.cuArray3DCreate_v2(&image->array, &shape));
    *resource = (CUDA_RESOURCE_DESC){CU_RESOURCE_TYPE_ARRAY, .res.array = {image->array}};
    CUsurfObject surface;
    TRY_DRIVER(driver.cuSurfObjectCreate(&surface, resource));
    image->image.surface = surface;
    return CUDA_SUCCESS;
}

static CUresult create_parts(cl_mem image, const void *contents, const size_t box[3]) {
    enum { TEXTURE_ALIGNMENT = 512 };
    size_t lead = image->parent ? image->parent->offset % TEXTURE_ALIGNMENT : 0;
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_LINEAR,
                                   .res.linear = {image->address - lead,
                                                  channel_type(image->format)->format,
                                                  channel_count(image->format), lead + box[0]}};
    image->image.first_texel = (int32_t)lead / image->image.texel_size;
    image->image.surface = image->address;
    if (!image->parent)
        TRY_DRIVER(create_array(image, &resource));
    TRY_DRIVER(create_textures(image, &resource));
    TRY_DRIVER(driver.cuMemAlloc_v2(&image->argument, sizeof image->image));
    TRY_DRIVER(copy_now(&(Copy){host_place(&image->image, (Pitches){0}),
                                {CU_MEMORYTYPE_DEVICE, .address = image->argument},
                                {sizeof image->image, 1, 1}}));
    Copy copy = {host_place(contents, image->pitches),
                 {CU_MEMORYTYPE_ARRAY, .array = image->array},
                 {box[0], box[1], box[2]}};
    return contents ? copy_now(&copy) : CUDA_SUCCESS;
}

void destroy_image_parts(cl_mem image) {
    const uint64_t *textures = image->image.textures;
    for (size_t i = 0; i < COUNT_OF(image->image.textures) && textures[i]; i++) {
        size_t first = 0;
        while (textures[first] != textures[i])
            first++;
        if (first == i)
            driver.cuTexObjectDestroy(textures[i]);
    }
    if (image->array && image->image.surface)
        driver.cuSurfObjectDestroy(image->image.surface);
    if (image->array)
        driver.cuArrayDestroy(image->array);
    if (image->argument)
        driver.cuMemFree_v2(image->argument);
}

static cl_int read_extent(cl_context context, const cl_image_desc *shape, int32_t extent[3]) {
    REQUIRE(shape && is_image_type(shape->image_type) && !shape->num_mip_levels &&
                !shape->num_samples,
            INVALID_IMAGE_DESCRIPTOR);
    cl_mem_object_type type = shape->image_type;
    REQUIRE(!shape->buffer || type != CL_MEM_OBJECT_IMAGE2D, INVALID_OPERATION);
    REQUIRE(type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                ? shape->buffer && check_object(shape->buffer, KIND_MEMORY) == CL_SUCCESS &&
                      shape->buffer->type == CL_MEM_OBJECT_BUFFER &&
                      shape->buffer->object.context == context
                : !shape->buffer,
            INVALID_IMAGE_DESCRIPTOR);
    size_t given[] = {shape->image_width, has_rows(type) ? shape->image_height : 1,
                      is_array(type)     ? shape->image_array_size
                      : has_slices(type) ? shape->image_depth
                                         : 1};
    size_t largest[3];
    largest_image(context->device, type, largest);
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(given[axis] && given[axis] <= largest[axis], INVALID_IMAGE_SIZE);
        extent[axis] = (int32_t)given[axis];
    }
    return CL_SUCCESS;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error) {
    OpenclImage facts = {0};
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    TRY_OR_NULL(check_format(format));
    TRY_OR_NULL(read_extent(context, shape, facts.extent));
    TRY_OR_NULL(check_memory_flags(&flags, host, shape->buffer));
    facts.channel_order = (int32_t)format->image_channel_order;
    facts.channel_type = (int32_t)format->image_channel_data_type;
    facts.texel_size = (int32_t)(channel_type(*format)->size * channel_count(*format));
    size_t box[] = {(size_t)facts.extent[0] * facts.texel_size, facts.extent[1], facts.extent[2]};
    Pitches pitches = {shape->image_row_pitch, shape->image_slice_pitch};
    REQUIRE_OR_NULL((host || shape->buffer || !pitches.row) &&
                        (host || !has_slices(shape->image_type) || !pitches.slice) &&
                        settle_image_pitches(shape->image_type, box, &pitches) &&
                        pitches.row % facts.texel_size == 0 && pitches.slice % pitches.row == 0,
                    INVALID_IMAGE_DESCRIPTOR);
    REQUIRE_OR_NULL(!shape->buffer || box[0] <= shape->buffer->size, INVALID_IMAGE_SIZE);

    cl_mem image = create_memory(context, shape->image_type, flags, host, shape->buffer);
    REQUIRE_OR_NULL(image, OUT_OF_HOST_MEMORY);
    image->format = *format;
    image->image = facts;
    image->pitches = pitches;
    image->size = pitches.slice * box[2];
    return finish_creating(image, IN_CONTEXT(context, create_parts(image, host, box)), error);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *list,
                                           cl_mem_flags flags, const cl_image_format *format,
                                           const cl_image_desc *shape, void *host, cl_int *error) {
    TRY_OR_NULL(check_memory_properties(list));
    return with_memory_properties(create_image(context, flags, format, shape, host, error), list);
}

/* OpenCL 1.1 has no descriptor to blame. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, cl_image_desc shape, void *host,
                               cl_int *error) {
    cl_int code;
    cl_mem image = create_image(context, flags, format, &shape, host, &code);
    return with_error(image, code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : code,
                      error);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row_pitch, void *host,
                              cl_int *error) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_old_image(context, flags, format, shape, host, error);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row_pitch,
                              size_t slice_pitch, void *host, cl_int *error) {
    /* This function alone refuses a depth of one, as it does zero. */
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth > 1 ? depth : 0,
                           .image_row_pitch = row_pitch,
                           .image_slice_pitch = slice_pitch};
    return create_old_image(context, flags, format, shape, host, error);
}

static cl_int get_image_info(cl_mem image, cl_image_info name, size_t room, void *value,
                             size_t *size) {
    TRY(check_object(image, KIND_MEMORY));
    REQUIRE(is_image_type(image->type), INVALID_MEM_OBJECT);
    Reply reply = {room, value, size};
    const int32_t *extent = image->image.extent;
    switch (name) {
    case CL_IMAGE_FORMAT:
        return GIVE(reply, cl_image_format, image->format);
    case CL_IMAGE_ELEMENT_SIZE:
        return GIVE(reply, size_t, image->image.texel_size);
    case CL_IMAGE_ROW_PITCH:
        return GIVE(reply, size_t, image->pitches.row);
    case CL_IMAGE_SLICE_PITCH:
        return GIVE(reply, size_t, has_slices(image->type) ? image->pitches.slice : 0);
    case CL_IMAGE_WIDTH:
        return GIVE(reply, size_t, extent[0]);
    case CL_IMAGE_HEIGHT:
        return GIVE(reply, size_t, has_rows(image->type) ? extent[1] : 0);
    case CL_IMAGE_DEPTH:
        return GIVE(reply, size_t, image->type == CL_MEM_OBJECT_IMAGE3D ? extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return GIVE(reply, size_t, is_array(image->type) ? extent[2] : 0);
    case CL_IMAGE_BUFFER:
        return GIVE(reply, cl_mem, image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return GIVE(reply, cl_uint, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

void add_image_functions(cl_icd_dispatch *table) {
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clGetImageInfo = get_image_info;
    table->clGetSupportedImageFormats = get_supported_formats;
}
