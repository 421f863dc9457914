/* Copies and fills. Each is one of a box, and is checked against the allocations that it touches.
 */
#include "sim/driver/arrays.h"
#include "sim/driver/work.h"

/* One end of a copy. */
typedef struct Side {
    CUmemorytype type;
    uintptr_t address; /* or the array */
    size_t origin[3];
    size_t pitch;
    size_t height;
} Side;

static Side on_host(const void *pointer) {
    return (Side){.type = CU_MEMORYTYPE_HOST, .address = (uintptr_t)pointer};
}

static Side on_device(CUdeviceptr address) {
    return (Side){.type = CU_MEMORYTYPE_DEVICE, .address = address};
}

static Side in_array(CUarray array, size_t offset) {
    return (Side){.type = CU_MEMORYTYPE_ARRAY, .address = (uintptr_t)array, .origin = {offset}};
}

static bool fits(size_t start, size_t count, size_t limit) {
    return start <= limit && count <= limit - start;
}

/* The offset of a point; false if it overflows. */
static bool offset_of(const Side *side, size_t x, size_t y, size_t z, size_t *offset) {
    return !__builtin_mul_overflow(z, side->height, offset) &&
           !__builtin_add_overflow(*offset, y, offset) &&
           !__builtin_mul_overflow(*offset, side->pitch, offset) &&
           !__builtin_add_overflow(*offset, x, offset);
}

/* Checks a box that is not empty, and leaves its first byte in `address`. */
static CUresult resolve(Side *side, const size_t extent[3]) {
    const size_t *origin = side->origin;
    REQUIRE(side->address && side->type >= CU_MEMORYTYPE_HOST &&
                side->type <= CU_MEMORYTYPE_UNIFIED,
            INVALID_VALUE);
    if (side->type == CU_MEMORYTYPE_ARRAY) {
        const Array *array = object_find(OBJECT_ARRAY, (const void *)side->address);
        REQUIRE(array, INVALID_HANDLE);
        side->address = array->image.start;
        side->pitch = array->image.pitch;
        side->height = array->image.extent[1];
        REQUIRE(fits(origin[0], extent[0], side->pitch) && fits(origin[1], extent[1], side->height),
                INVALID_VALUE);
    }
    REQUIRE((extent[1] == 1 && extent[2] == 1) || fits(origin[0], extent[0], side->pitch),
            INVALID_VALUE);
    REQUIRE(extent[2] == 1 || fits(origin[1], extent[1], side->height), INVALID_VALUE);
    size_t start;
    size_t size;
    REQUIRE(offset_of(side, origin[0], origin[1], origin[2], &start) &&
                offset_of(side, extent[0], extent[1] - 1, extent[2] - 1, &size) &&
                fits(start, size, UINTPTR_MAX - side->address),
            INVALID_VALUE);
    const Allocation *near = allocation_near(side->address);
    bool is_host =
        side->type != CU_MEMORYTYPE_DEVICE && (!near || near->kind == ALLOCATION_REGISTERED);
    side->address += start;
    return is_host || is_device_range(side->address, size) ? CUDA_SUCCESS
                                                           : CUDA_ERROR_INVALID_VALUE;
}

static char *row_of(const Side *side, size_t y, size_t z) {
    return (char *)side->address + (z * side->height + y) * side->pitch;
}

typedef struct Copy {
    Side to;
    Side from;
    size_t extent[3];
} Copy;

static CUresult run_copy(Context *context, const void *arguments) {
    (void)context;
    Copy copy = *(const Copy *)arguments;
    const size_t *extent = copy.extent;
    if (!extent[0] || !extent[1] || !extent[2])
        return CUDA_SUCCESS;
    TRY(resolve(&copy.to, extent));
    TRY(resolve(&copy.from, extent));
    for (size_t z = 0; z < extent[2]; z++)
        for (size_t y = 0; y < extent[1]; y++)
            memmove(row_of(&copy.to, y, z), row_of(&copy.from, y, z), extent[0]);
    return CUDA_SUCCESS;
}

static Work copy_work(const Copy *copy) {
    return (Work){CU_GRAPH_NODE_TYPE_MEMCPY, run_copy, copy, sizeof *copy};
}

static CUresult copy_box(Copy copy, CUstream stream) {
    ENTER_STREAM(stream);
    return submit(context, stream, copy_work(&copy));
}

static CUresult copy(Side to, Side from, size_t size, CUstream stream) {
    return copy_box((Copy){to, from, {size, 1, 1}}, stream);
}

static uintptr_t address_by_type(CUmemorytype type, const void *host, CUdeviceptr device,
                                 CUarray array) {
    return type == CU_MEMORYTYPE_HOST    ? (uintptr_t)host
           : type == CU_MEMORYTYPE_ARRAY ? (uintptr_t)array
                                         : device;
}

/* The `src` or `dst` fields of a description. */
#define SIDE(copy, end, z, height)                                                                 \
    (Side) {                                                                                       \
        (copy)->end##MemoryType,                                                                   \
            address_by_type((copy)->end##MemoryType, (copy)->end##Host, (copy)->end##Device,       \
                            (copy)->end##Array),                                                   \
            {(copy)->end##XInBytes, (copy)->end##Y, z}, (copy)->end##Pitch, height                 \
    }

static Copy copy_of(const CUDA_MEMCPY3D *box) {
    return (Copy){SIDE(box, dst, box->dstZ, box->dstHeight),
                  SIDE(box, src, box->srcZ, box->srcHeight),
                  {box->WidthInBytes, box->Height, box->Depth}};
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *box, CUstream stream) {
    REQUIRE(box, INVALID_VALUE);
    return copy_box(copy_of(box), stream);
}

CUresult cuGraphAddMemcpyNode(NEW_NODE_PARAMETERS, const CUDA_MEMCPY3D *box, CUcontext context) {
    (void)context;
    ENTER();
    REQUIRE(box, INVALID_VALUE);
    Copy copy = copy_of(box);
    return add_node(NEW_NODE, copy_work(&copy));
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *box, CUstream stream) {
    REQUIRE(box, INVALID_VALUE);
    Copy copy = {SIDE(box, dst, 0, 0), SIDE(box, src, 0, 0), {box->WidthInBytes, box->Height, 1}};
    return copy_box(copy, stream);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *box) {
    return cuMemcpy3DAsync_v2(box, NULL);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *box) {
    return cuMemcpy2DAsync_v2(box, NULL);
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *box) {
    return cuMemcpy2DAsync_v2(box, NULL);
}

/* The host shares the device's addresses, so one that may be either's is treated as the host's. */
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy(on_host((void *)(uintptr_t)to), on_host((void *)(uintptr_t)from), size, stream);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return cuMemcpyAsync(to, from, size, NULL);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return copy(on_device(to), on_host(from), size, stream);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    return cuMemcpyHtoDAsync_v2(to, from, size, NULL);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy(on_host(to), on_device(from), size, stream);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    return cuMemcpyDtoHAsync_v2(to, from, size, NULL);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy(on_device(to), on_device(from), size, stream);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return cuMemcpyDtoDAsync_v2(to, from, size, NULL);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t size,
                              CUstream stream) {
    return copy(in_array(to, offset), on_host(from), size, stream);
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void *from, size_t size) {
    return cuMemcpyHtoAAsync_v2(to, offset, from, size, NULL);
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t size, CUstream stream) {
    return copy(on_host(to), in_array(from, offset), size, stream);
}

CUresult cuMemcpyAtoH_v2(void *to, CUarray from, size_t offset, size_t size) {
    return cuMemcpyAtoHAsync_v2(to, from, offset, size, NULL);
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
    return copy(in_array(to, offset), on_device(from), size, NULL);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
    return copy(on_device(to), in_array(from, offset), size, NULL);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                         size_t size) {
    return copy(in_array(to, to_offset), in_array(from, from_offset), size, NULL);
}

static CUresult run_fill(Context *context, const void *arguments) {
    (void)context;
    const CUDA_MEMSET_NODE_PARAMS *fill = arguments;
    if (!fill->width || !fill->height)
        return CUDA_SUCCESS;
    Side to = on_device(fill->dst);
    to.pitch = fill->pitch;
    size_t size = fill->elementSize;
    size_t width;
    REQUIRE(fill->dst % size == 0 && (fill->height == 1 || fill->pitch % size == 0) &&
                !__builtin_mul_overflow(fill->width, size, &width),
            INVALID_VALUE);
    TRY(resolve(&to, (size_t[]){width, fill->height, 1}));
    for (size_t y = 0; y < fill->height; y++) {
        char *row = memcpy(row_of(&to, y, 0), &fill->value, size);
        for (size_t done = size; done < width; done *= 2)
            memcpy(row + done, row, done < width - done ? done : width - done);
    }
    return CUDA_SUCCESS;
}

static Work fill_work(const CUDA_MEMSET_NODE_PARAMS *fill) {
    return (Work){CU_GRAPH_NODE_TYPE_MEMSET, run_fill, fill, sizeof *fill};
}

static CUresult fill(CUdeviceptr address, size_t pitch, unsigned value, unsigned size, size_t width,
                     size_t height, CUstream stream) {
    ENTER_STREAM(stream);
    CUDA_MEMSET_NODE_PARAMS arguments = {address, pitch, value, size, width, height};
    return submit(context, stream, fill_work(&arguments));
}

CUresult cuGraphAddMemsetNode(NEW_NODE_PARAMETERS, const CUDA_MEMSET_NODE_PARAMS *fill,
                              CUcontext context) {
    (void)context;
    ENTER();
    REQUIRE(fill && is_power_of_two(fill->elementSize) && fill->elementSize <= 4, INVALID_VALUE);
    return add_node(NEW_NODE, fill_work(fill));
}

#define DEFINE_FILLS(bits, Value)                                                                  \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Value value, size_t width,     \
                                      size_t height, CUstream stream) {                            \
        return fill(to, pitch, value, sizeof value, width, height, stream);                        \
    }                                                                                              \
    CUresult cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, Value value, size_t width,       \
                                    size_t height) {                                               \
        return fill(to, pitch, value, sizeof value, width, height, NULL);                          \
    }                                                                                              \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, Value value, size_t count, CUstream stream) {  \
        return fill(to, 0, value, sizeof value, count, 1, stream);                                 \
    }                                                                                              \
    CUresult cuMemsetD##bits##_v2(CUdeviceptr to, Value value, size_t count) {                     \
        return fill(to, 0, value, sizeof value, count, 1, NULL);                                   \
    }

DEFINE_FILLS(8, unsigned char)
DEFINE_FILLS(16, unsigned short)
DEFINE_FILLS(32, unsigned)

/* All contexts share the one device's memory. */
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream) {
    REQUIRE(to_context && from_context, INVALID_CONTEXT);
    return cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size) {
    return cuMemcpyPeerAsync(to, to_context, from, from_context, size, NULL);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, uint32_t value,
                                 unsigned flags) {
    (void)flags;
    return cuMemsetD32Async(address, value, 1, stream);
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr address, uint64_t value,
                                 unsigned flags) {
    REQUIRE(address % sizeof value == 0, INVALID_VALUE);
    TRY(cuStreamWriteValue32_v2(stream, address + 4, (uint32_t)(value >> 32), flags));
    return cuStreamWriteValue32_v2(stream, address, (uint32_t)value, flags);
}
