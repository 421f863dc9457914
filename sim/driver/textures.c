/* Texture and surface objects, and the references that a module may declare instead. */
#include "sim/driver/arrays.h"

/* Both kinds of object, and both kinds of reference. */
typedef struct CUtexref_st {
    Object object;
    View view;
    uint64_t handle;
    CUDA_RESOURCE_DESC resource;
} Texture;

static View blank_view(CUDA_TEXTURE_DESC sampling) {
    return (View){.sampling = sampling, .format = CU_AD_FORMAT_FLOAT, .channel_count = 1};
}

static void add_level(View *view, const Array *array) {
    view->format = array->descriptor.Format;
    view->channel_count = array->descriptor.NumChannels;
    view->flags = array->descriptor.Flags;
    view->levels[view->level_count++] = array->image;
}

static CUresult view_memory(View *view, const CUDA_RESOURCE_DESC *resource) {
    view->is_linear = resource->resType == CU_RESOURCE_TYPE_LINEAR;
    view->format = resource->res.linear.format;
    view->channel_count = resource->res.linear.numChannels;
    size_t size = texel_size(view->format, view->channel_count);
    REQUIRE(size, INVALID_VALUE);
    Image image = {resource->res.pitch2D.devPtr,
                   resource->res.pitch2D.pitchInBytes,
                   {resource->res.pitch2D.width, resource->res.pitch2D.height, 1}};
    if (view->is_linear)
        image = (Image){image.start,
                        resource->res.linear.sizeInBytes,
                        {resource->res.linear.sizeInBytes / size, 1, 1}};
    REQUIRE(image.start % size == 0 && is_device_range(image.start, 1), INVALID_VALUE);
    REQUIRE(image.extent[0] - 1 < image.pitch / size && image.extent[0] <= INT32_MAX &&
                image.extent[1] - 1 < INT32_MAX,
            INVALID_VALUE);
    view->levels[view->level_count++] = image;
    return CUDA_SUCCESS;
}

/* Keeps the view's sampling. */
static CUresult attach(View *attached, const CUDA_RESOURCE_DESC *resource) {
    View view = blank_view(attached->sampling);
    if (resource->resType == CU_RESOURCE_TYPE_ARRAY) {
        REQUIRE(object_find(OBJECT_ARRAY, resource->res.array.hArray), INVALID_HANDLE);
        add_level(&view, resource->res.array.hArray);
    } else if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        const Mipmap *mipmap = object_find(OBJECT_MIPMAP, resource->res.mipmap.hMipmappedArray);
        REQUIRE(mipmap, INVALID_HANDLE);
        for (unsigned i = 0; i < mipmap->level_count; i++)
            add_level(&view, mipmap->levels[i]);
    } else {
        REQUIRE(resource->resType <= CU_RESOURCE_TYPE_PITCH2D, INVALID_VALUE);
        TRY(view_memory(&view, resource));
    }
    return GIVE(attached, view);
}

static void release(void *object) {
    Texture *texture = object;
    if (texture->handle)
        view_unregister(texture->handle);
}

static CUresult create(Texture **created, ObjectKind kind, const View *view, void *parent) {
    Texture *texture = object_create(kind, sizeof(Texture), parent, release);
    REQUIRE(texture, OUT_OF_MEMORY);
    texture->view = *view;
    texture->handle = view_register(&texture->view);
    if (texture->handle)
        return GIVE(created, texture);
    object_destroy(texture);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult find(uint64_t handle, Texture **texture) {
    View *view = view_at(handle);
    *texture = view ? object_find(OBJECT_VIEW, (char *)view - offsetof(Texture, view)) : NULL;
    return *texture ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static bool is_aligned(const CUDA_RESOURCE_DESC *resource) {
    size_t start = resource->resType >= CU_RESOURCE_TYPE_LINEAR ? resource->res.linear.devPtr : 0;
    size_t pitch =
        resource->resType == CU_RESOURCE_TYPE_PITCH2D ? resource->res.pitch2D.pitchInBytes : 0;
    return start % (size_t)device_attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) == 0 &&
           pitch % (size_t)device_attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) == 0;
}

CUresult cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const void *resource_view) {
    ENTER_CONTEXT();
    REQUIRE(handle && resource && sampling && is_aligned(resource), INVALID_VALUE);
    REQUIRE(!resource_view, NOT_SUPPORTED);
    View view = blank_view(*sampling);
    Texture *texture;
    TRY(attach(&view, resource));
    TRY(create(&texture, OBJECT_VIEW, &view, context));
    texture->resource = *resource;
    return GIVE(handle, texture->handle);
}

CUresult cuTexObjectDestroy(CUtexObject handle) {
    ENTER();
    Texture *texture;
    if (!handle)
        return CUDA_SUCCESS;
    TRY(find(handle, &texture));
    object_destroy(texture);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject handle) {
    ENTER();
    Texture *texture;
    TRY(find(handle, &texture));
    return GIVE(resource, texture->resource);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, CUtexObject handle) {
    ENTER();
    Texture *texture;
    TRY(find(handle, &texture));
    return GIVE(sampling, texture->view.sampling);
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    REQUIRE(resource && resource->resType == CU_RESOURCE_TYPE_ARRAY, INVALID_VALUE);
    return cuTexObjectCreate(surface, resource,
                             &(CUDA_TEXTURE_DESC){.flags = CU_TRSF_READ_AS_INTEGER}, NULL);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
    return cuTexObjectDestroy(surface);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface) {
    return cuTexObjectGetResourceDesc(resource, surface);
}

/* A reference is a variable that holds a handle. */
CUresult cuModuleGetTexRef(CUtexref *reference, CUmodule module, const char *name) {
    ENTER();
    const Symbol *symbol;
    void **slot;
    TRY(find_symbol(module, name, &symbol, &slot));
    REQUIRE(symbol->is_reference, NOT_FOUND);
    Texture *texture = *slot;
    if (!texture) {
        View view = blank_view((CUDA_TEXTURE_DESC){0});
        TRY(create(&texture, OBJECT_REFERENCE, &view, module));
        memcpy(module->program->data + symbol->offset, &texture->handle, sizeof texture->handle);
        *slot = texture;
    }
    return GIVE(reference, texture);
}

CUresult cuModuleGetSurfRef(CUtexref *reference, CUmodule module, const char *name) {
    return cuModuleGetTexRef(reference, module, name);
}

#define ENTER_REFERENCE()                                                                          \
    ENTER();                                                                                       \
    REQUIRE(object_find(OBJECT_REFERENCE, reference), INVALID_VALUE)

CUresult cuTexRefSetArray(CUtexref reference, CUarray array, unsigned flags) {
    (void)flags;
    ENTER_REFERENCE();
    return attach(&reference->view, &(CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_ARRAY,
                                                          .res.array.hArray = array});
}

CUresult cuSurfRefSetArray(CUtexref reference, CUarray array, unsigned flags) {
    return cuTexRefSetArray(reference, array, flags);
}

CUresult cuTexRefSetAddress_v2(size_t *offset, CUtexref reference, CUdeviceptr address,
                               size_t size) {
    ENTER_REFERENCE();
    View *view = &reference->view;
    if (offset)
        *offset = 0;
    return attach(view, &(CUDA_RESOURCE_DESC){
                            .resType = CU_RESOURCE_TYPE_LINEAR,
                            .res.linear = {address, view->format, view->channel_count, size}});
}

CUresult cuTexRefSetFormat(CUtexref reference, CUarray_format format, int channel_count) {
    ENTER_REFERENCE();
    View *view = &reference->view;
    size_t size = texel_size(format, (unsigned)channel_count);
    REQUIRE(size, INVALID_VALUE);
    if (view->is_linear)
        view->levels[0].extent[0] = view->levels[0].pitch / size;
    else if (view->level_count)
        return CUDA_SUCCESS; /* an array has its own format */
    view->format = format;
    view->channel_count = (unsigned)channel_count;
    return CUDA_SUCCESS;
}

CUresult cuTexRefSetAddressMode(CUtexref reference, int axis, CUaddress_mode mode) {
    ENTER_REFERENCE();
    REQUIRE(axis >= 0 && axis < 3, INVALID_VALUE);
    reference->view.sampling.addressMode[axis] = mode;
    return CUDA_SUCCESS;
}

CUresult cuTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode) {
    ENTER_REFERENCE();
    reference->view.sampling.filterMode = mode;
    return CUDA_SUCCESS;
}

CUresult cuTexRefSetFlags(CUtexref reference, unsigned flags) {
    ENTER_REFERENCE();
    reference->view.sampling.flags = flags;
    return CUDA_SUCCESS;
}
