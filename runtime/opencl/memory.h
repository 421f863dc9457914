/* Buffers and images, and copying boxes of bytes among them and the host. A buffer is device
 * memory, and an image a CUDA array. The host only ever sees copies, even of its own pointer. */
#ifndef OPENCL_MEMORY_H
#define OPENCL_MEMORY_H

#include "ir/opencl.h"
#include "opencl/schedule.h"

/* Of a box in linear memory. */
typedef struct Pitches {
    size_t row;
    size_t slice;
} Pitches;

struct _cl_mem {
    Object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    size_t properties_size; /* of a list that has only its final zero, or of none */
    cl_mem parent;          /* held: the buffer that has its bytes, or null */
    size_t offset;          /* in the parent */
    CUdeviceptr address;    /* of its bytes, unless they are in `array` */
    CUdeviceptr argument;   /* what a kernel is given */

    /* Where it is mapped: the application's pointer, or `pinned`. Under map.c's lock. */
    char *host;
    void *pinned;
    struct Mapping *mappings; /* its own and its parts', unless it has a parent */

    /* Of an image. */
    cl_image_format format;
    CUarray array;
    Pitches pitches; /* of `host` */
    OpenclImage image;
};

/* One end of a copy. Axes are bytes, rows and slices; the layers of any array are slices. */
typedef struct Place {
    CUmemorytype type;
    uintptr_t address; /* of the box's first byte, unless it is in an array */
    Pitches pitches;
    CUarray array;
    size_t origin[3]; /* in the array */
} Place;

typedef struct Copy {
    Place from;
    Place to;
    size_t region[3];
} Copy;

static inline Place host_place(const void *pointer, Pitches pitches) {
    return (Place){CU_MEMORYTYPE_HOST, (uintptr_t)pointer, .pitches = pitches};
}

static inline Place buffer_place(cl_mem buffer, size_t offset, Pitches pitches) {
    return (Place){CU_MEMORYTYPE_DEVICE, buffer->address + offset, .pitches = pitches};
}

/* ---- buffer.c ---- */

/* Checks the flags and the pointer, and adds to the flags what is left to a parent. */
cl_int check_memory_flags(cl_mem_flags *flags, const void *host, cl_mem parent);

cl_mem create_memory(cl_context context, cl_mem_object_type type, cl_mem_flags flags, void *host,
                     cl_mem parent);

/* There are no properties, so a list is null or empty. Notes which, if there is an object. */
cl_int check_memory_properties(const cl_mem_properties *list);
cl_mem with_memory_properties(cl_mem memory, const cl_mem_properties *list);

/* Check that a command's object is of the kind, and of the queue's context. */
cl_int check_memory(const Order *order, cl_mem memory);
cl_int check_buffer(const Order *order, cl_mem buffer, size_t offset, size_t size);

/* `access` holds CL_MAP_READ or CL_MAP_WRITE. */
cl_int check_host_access(cl_mem memory, cl_map_flags access);

/* ---- image.c ---- */

/* Whether it is 3D or an array. */
bool has_slices(cl_mem_object_type type);

/* Checks a command's image and a region of it, and gives them as a copy takes them. */
cl_int locate_in_image(const Order *order, cl_mem image, const size_t *origin, const size_t *region,
                       Place *place, size_t box[3]);

/* Checks the pitches of a box of an image on the host, and fills in those that are zero. */
bool settle_image_pitches(cl_mem_object_type type, const size_t box[3], Pitches *pitches);

/* `color` is four floats or four integers, as the format takes. */
void pack_texel(cl_mem image, const void *color, char *texel);

/* With the context entered. */
void destroy_image_parts(cl_mem image);

/* ---- transfer.c ---- */

bool boxes_overlap(const Place *left, const size_t left_box[3], const Place *right,
                   const size_t right_box[3]);

/* Holds the objects, of which the second may be null. */
cl_int enqueue_copy(const Order *order, const Copy *copy, cl_mem first, cl_mem second);

/* With the context entered; it has ended when this returns. */
CUresult copy_now(const Copy *copy);

/* ---- map.c ---- */

cl_uint count_mappings(cl_mem memory);
void forget_mappings(cl_mem memory);

#endif
