#include "sim/driver/arrays.h"

enum { MOST_EXTENT = 1 << 17 };

size_t texel_size(CUarray_format format, unsigned channel_count) {
    return channel_count == 1 || channel_count == 2 || channel_count == 4
               ? channel_size(format) * channel_count
               : 0;
}

static size_t at_least_one(size_t extent) {
    return extent ? extent : 1;
}

static bool is_valid(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    if (!shape || !shape->Width || !texel_size(shape->Format, shape->NumChannels) ||
        shape->Width > MOST_EXTENT || shape->Height > MOST_EXTENT || shape->Depth > MOST_EXTENT)
        return false;
    bool is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    if (shape->Flags & CUDA_ARRAY3D_CUBEMAP)
        return shape->Width == shape->Height && shape->Depth &&
               (is_layered ? shape->Depth % CUBE_FACES == 0 : shape->Depth == CUBE_FACES);
    return is_layered ? shape->Depth != 0 : shape->Height || !shape->Depth;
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
