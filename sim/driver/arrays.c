#include "sim/driver/arrays.h"

size_t texel_size(CUarray_format format, unsigned channel_count) {
    return channel_count == 1 || channel_count == 2 || channel_count == 4
               ? channel_size(format) * channel_count
               : 0;
}

static size_t at_least_one(size_t extent) {
    return extent ? extent : 1;
}

/* `first` is the device's limit on the first extent, and those on the others follow it. */
static bool is_within(CUdevice_attribute first, int count, const size_t *extents) {
    for (int i = 0; i < count; i++)
        if (extents[i] > (size_t)device_attribute((int)first + i))
            return false;
    return true;
}

#define WITHIN(limit, ...)                                                                         \
    is_within(CU_DEVICE_ATTRIBUTE_MAXIMUM_##limit##_WIDTH, COUNT_OF(((size_t[]){__VA_ARGS__})),    \
              (size_t[]){__VA_ARGS__})

static bool is_valid(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    if (!shape || !shape->Width || !texel_size(shape->Format, shape->NumChannels))
        return false;
    size_t width = shape->Width;
    size_t height = shape->Height;
    size_t depth = shape->Depth;
    bool is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    if (shape->Flags & CUDA_ARRAY3D_CUBEMAP)
        return width == height && depth && (is_layered || depth == CUBE_FACES) &&
               depth % CUBE_FACES == 0 && WITHIN(TEXTURECUBEMAP_LAYERED, width, depth / CUBE_FACES);
    if (is_layered)
        return depth && WITHIN(TEXTURE2D_LAYERED, width, height, depth);
    return depth ? height && WITHIN(TEXTURE3D, width, height, depth)
                 : WITHIN(TEXTURE2D, width, height);
}

static void release(void *object) {
    Array *array = object;
    if (array->allocation)
        allocation_free(array->allocation);
}

static CUresult create(Array **created, const CUDA_ARRAY3D_DESCRIPTOR *shape, void *parent,
                       Context *context) {
    Image image = {
        .pitch = shape->Width * texel_size(shape->Format, shape->NumChannels),
        .extent = {shape->Width, at_least_one(shape->Height), at_least_one(shape->Depth)},
    };
    Array *array = object_create(OBJECT_ARRAY, sizeof(Array), parent, release);
    REQUIRE(array, OUT_OF_MEMORY);
    array->allocation = allocation_create(
        ALLOCATION_ARRAY, image.pitch * image.extent[1] * image.extent[2], 0, context);
    if (!array->allocation) {
        object_destroy(array);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    image.start = array->allocation->start;
    array->image = image;
    array->descriptor = *shape;
    return GIVE(created, array);
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *descriptor) {
    ENTER_CONTEXT();
    REQUIRE(array && is_valid(descriptor), INVALID_VALUE);
    return create(array, descriptor, context, context);
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *descriptor) {
    REQUIRE(descriptor, INVALID_VALUE);
    CUDA_ARRAY3D_DESCRIPTOR shape = {descriptor->Width,  descriptor->Height,      0,
                                     descriptor->Format, descriptor->NumChannels, 0};
    return cuArray3DCreate_v2(array, &shape);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *descriptor, CUarray array) {
    ENTER();
    REQUIRE(object_find(OBJECT_ARRAY, array), INVALID_HANDLE);
    return GIVE(descriptor, array->descriptor);
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *descriptor, CUarray array) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(cuArray3DGetDescriptor_v2(&shape, array));
    return GIVE(descriptor, ((CUDA_ARRAY_DESCRIPTOR){shape.Width, shape.Height, shape.Format,
                                                     shape.NumChannels}));
}

CUresult cuArrayDestroy(CUarray array) {
    ENTER();
    REQUIRE(object_find(OBJECT_ARRAY, array), INVALID_HANDLE);
    /* A mipmap's levels go with it. */
    if (array->object.parent->kind != OBJECT_MIPMAP)
        object_destroy(array);
    return CUDA_SUCCESS;
}

/* False if the shape is as small as can be. */
static bool halve(CUDA_ARRAY3D_DESCRIPTOR *shape) {
    size_t *extents[] = {&shape->Width, &shape->Height, &shape->Depth};
    bool has_shrunk = false;
    for (int axis = 0;
         axis < (shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP) ? 2 : 3); axis++) {
        has_shrunk |= *extents[axis] > 1;
        *extents[axis] /= *extents[axis] > 1 ? 2 : 1;
    }
    return has_shrunk;
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *created,
                                const CUDA_ARRAY3D_DESCRIPTOR *descriptor, unsigned level_count) {
    ENTER_CONTEXT();
    REQUIRE(created && is_valid(descriptor), INVALID_VALUE);
    Mipmap *mipmap = object_create(OBJECT_MIPMAP, sizeof(Mipmap), context, NULL);
    REQUIRE(mipmap, OUT_OF_MEMORY);
    CUDA_ARRAY3D_DESCRIPTOR shape = *descriptor;
    do {
        if (create(&mipmap->levels[mipmap->level_count++], &shape, mipmap, context) !=
            CUDA_SUCCESS) {
            object_destroy(mipmap);
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
    } while (mipmap->level_count < level_count && halve(&shape));
    return GIVE(created, mipmap);
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned level) {
    ENTER();
    REQUIRE(object_find(OBJECT_MIPMAP, mipmap), INVALID_HANDLE);
    REQUIRE(level < mipmap->level_count, INVALID_VALUE);
    return GIVE(array, mipmap->levels[level]);
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
    return destroy_handle(OBJECT_MIPMAP, mipmap);
}
