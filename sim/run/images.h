/* Textures and surfaces, as kernels see them. Like allocations, they change only between launches.
 */
#ifndef SIM_RUN_IMAGES_H
#define SIM_RUN_IMAGES_H

#include "sim/program.h"

enum { MOST_LEVELS = 18, CUBE_FACES = 6 };

/* Texels in global memory: an array, one level of a mipmap, or linear memory. */
typedef struct Image {
    uintptr_t start;
    size_t pitch;
    size_t extent[3]; /* at least one each; the last counts layers and faces too */
} Image;

/* What a texture or surface handle names. */
typedef struct View {
    CUDA_TEXTURE_DESC sampling;
    CUarray_format format;
    unsigned channel_count;
    unsigned flags; /* the array's */
    unsigned level_count;
    bool is_linear;
    Image levels[MOST_LEVELS];
} View;

/* Zero if there is no such format. */
static inline unsigned channel_size(CUarray_format format) {
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

/* Handles are small numbers, as on a GPU. Zero means that memory has run out. */
uint64_t view_register(View *view);
void view_unregister(uint64_t handle);

/* Null if the handle names none. */
View *view_at(uint64_t handle);

#endif
