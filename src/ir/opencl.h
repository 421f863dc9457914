/* What OpenCL kernels and their launcher agree on. This is both C and OpenCL C. */
#ifndef IR_OPENCL_H
#define IR_OPENCL_H

/* Each kernel's last parameter, which the source does not have. One range of work-items may take
 * several launches, since CUDA's grids are smaller than OpenCL's. */
typedef struct OpenclLaunch {
    __UINT64_TYPE__ first_id[3];    /* the global id of this launch's first work-item */
    __UINT32_TYPE__ first_group[3]; /* and its group's */
    __UINT32_TYPE__ group_count[3]; /* of the whole range */
    __UINT64_TYPE__ dimension_count;
} OpenclLaunch;

/* Local arguments lie one after another in dynamic shared memory, and arrive as offsets. */
enum { LARGEST_ALIGNMENT = 128 }; /* of a long16 */

/* Where one goes after `used` bytes. It is aligned for the largest element that could fit. */
static inline __UINT64_TYPE__ local_argument_offset(__UINT64_TYPE__ used, __UINT64_TYPE__ size) {
    __UINT64_TYPE__ alignment = LARGEST_ALIGNMENT;
    while (alignment > size && alignment > 1)
        alignment /= 2;
    return (used + alignment - 1) / alignment * alignment;
}

/* A sampler's value is the bits that OpenCL C's CLK_* constants give it. */
enum {
    SAMPLER_NORMALIZED = 1,
    SAMPLER_ADDRESS_STEP = 2, /* times the place among none, edge, border, repeat and mirror */
    SAMPLER_NEAREST = 0x10,
    SAMPLER_LINEAR = 0x20,
    SAMPLERS_FOR_EACH_FILTER = 10,
};

/* An image's value is the address of this, in global memory. */
typedef struct OpenclImage {
    /* CUDA binds a sampler into each texture. Those that filter follow those that do not. */
    __UINT64_TYPE__ textures[2 * SAMPLERS_FOR_EACH_FILTER];
    __UINT64_TYPE__ surface;  /* or the address of the buffer that holds the texels */
    __INT32_TYPE__ extent[3]; /* the layers of an array come last */
    __INT32_TYPE__ channel_order;
    __INT32_TYPE__ channel_type;
    __INT32_TYPE__ texel_size;
    __INT32_TYPE__ first_texel; /* in the texture of a buffer, which may have to start earlier */
} OpenclImage;

#endif
