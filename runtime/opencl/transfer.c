/* The commands that read, write, copy and fill. All but the fills of buffers come to one Copy. */
#include "opencl/memory.h"

/* ---- On the device ---- */

static CUresult copy_row(const Copy *copy, CUstream stream) {
    uintptr_t from = copy->from.address;
    uintptr_t to = copy->to.address;
    if (copy->from.type == CU_MEMORYTYPE_HOST)
        return driver.cuMemcpyHtoDAsync_v2(to, (const void *)from, copy->region[0], stream);
    if (copy->to.type == CU_MEMORYTYPE_HOST)
        return driver.cuMemcpyDtoHAsync_v2((void *)to, from, copy->region[0], stream);
    return driver.cuMemcpyDtoDAsync_v2(to, from, copy->region[0], stream);
}

/* CUDA counts a slice in rows. */
static size_t rows_in_slice(const Place *place) {
    return place->array ? 0 : place->pitches.slice / place->pitches.row;
}

static bool has_whole_rows(const Place *place) {
    return place->array || (place->pitches.slice && place->pitches.slice % place->pitches.row == 0);
}

#define END(end, place)                                                                            \
    .end##MemoryType = place.type, .end##Host = (void *)place.address,                             \
    .end##Device = place.address, .end##Array = place.array, .end##XInBytes = place.origin[0],     \
    .end##Y = place.origin[1], .end##Z = place.origin[2], .end##Pitch = place.pitches.row

static CUresult copy_box(Copy copy, CUstream stream) {
    bool is_at_once = has_whole_rows(&copy.from) && has_whole_rows(&copy.to);
    for (size_t slice = 0; slice < (is_at_once ? 1 : copy.region[2]); slice++) {
        CUDA_MEMCPY3D box = {END(src, copy.from),
                             END(dst, copy.to),
                             .srcHeight = is_at_once ? rows_in_slice(&copy.from) : copy.region[1],
                             .dstHeight = is_at_once ? rows_in_slice(&copy.to) : copy.region[1],
                             .WidthInBytes = copy.region[0],
                             .Height = copy.region[1],
                             .Depth = is_at_once ? copy.region[2] : 1};
        TRY_DRIVER(driver.cuMemcpy3DAsync_v2(&box, stream));
        for (Place *place = &copy.from; place; place = place == &copy.to ? NULL : &copy.to) {
            place->address += place->pitches.slice;
            place->origin[2] += place->array != NULL;
        }
    }
    return CUDA_SUCCESS;
}

static CUresult run_copy(void *data, CUstream stream) {
    const Copy *copy = data;
    if (!copy->region[0])
        return CUDA_SUCCESS;
    bool is_row = !copy->from.array && !copy->to.array && copy->region[1] * copy->region[2] == 1;
    return is_row ? copy_row(copy, stream) : copy_box(*copy, stream);
}

/* The default stream waits for no queue, since theirs are non-blocking. */
CUresult copy_now(const Copy *copy) {
    Copy own = *copy;
    TRY_DRIVER(run_copy(&own, NULL));
    return driver.cuStreamSynchronize(NULL);
}

cl_int enqueue_copy(const Order *order, const Copy *copy, cl_mem first, cl_mem second) {
    return enqueue(
        order, &(Task){run_copy, copy, sizeof *copy, (void *[]){first, second}, .object_count = 2});
}

typedef struct Fill {
    Place place;
    size_t region[3];
    size_t pattern_size;
    char pattern[LARGEST_ALIGNMENT];
} Fill;

/* What the driver cannot fill with is written once, and then doubled. */
static CUresult fill_row(const Fill *fill, CUstream stream) {
    CUdeviceptr start = fill->place.address;
    size_t size = fill->region[0];
    uint32_t word;
    memcpy(&word, fill->pattern, sizeof word);
    if (memcmp(fill->pattern, fill->pattern + 1, fill->pattern_size - 1) == 0)
        return driver.cuMemsetD8Async(start, (uint8_t)word, size, stream);
    if (fill->pattern_size == sizeof(uint16_t))
        return driver.cuMemsetD16Async(start, (uint16_t)word, size / sizeof(uint16_t), stream);
    if (fill->pattern_size == sizeof word)
        return driver.cuMemsetD32Async(start, word, size / sizeof word, stream);
    TRY_DRIVER(driver.cuMemcpyHtoDAsync_v2(start, fill->pattern, fill->pattern_size, stream));
    for (size_t done = fill->pattern_size; done < size; done *= 2)
        TRY_DRIVER(driver.cuMemcpyDtoDAsync_v2(start + done, start,
                                               done < size - done ? done : size - done, stream));
    return CUDA_SUCCESS;
}

/* An array is filled from one slice in linear memory. */
static CUresult run_fill(void *data, CUstream stream) {
    const Fill *fill = data;
    if (!fill->place.array)
        return fill->region[0] ? fill_row(fill, stream) : CUDA_SUCCESS;
    Fill slice = *fill;
    slice.region[0] *= slice.region[1];
    CUdeviceptr address;
    TRY_DRIVER(driver.cuMemAlloc_v2(&address, slice.region[0]));
    slice.place = (Place){CU_MEMORYTYPE_DEVICE, address, .pitches.row = fill->region[0]};
    Copy copy = {slice.place, fill->place, {fill->region[0], fill->region[1], fill->region[2]}};
    CUresult result = fill_row(&slice, stream);
    if (result == CUDA_SUCCESS)
        result = copy_box(copy, stream);
    driver.cuStreamSynchronize(stream);
    driver.cuMemFree_v2(address);
    return result;
}

static cl_int enqueue_fill(const Order *order, const Fill *fill, cl_mem memory) {
    return enqueue(order,
                   &(Task){run_fill, fill, sizeof *fill, (void *[]){memory}, .object_count = 1});
}

/* ---- Checking ---- */

/* `copy` leads from the object to the host, and is turned round for a write. */
static cl_int enqueue_with_host(const Order *order, Copy copy, cl_mem memory, cl_map_flags access) {
    TRY(check_host_access(memory, access));
    if (access == CL_MAP_WRITE) {
        Place inside = copy.from;
        copy.from = copy.to;
        copy.to = inside;
    }
    return enqueue_copy(order, &copy, memory, NULL);
}

static bool offset_of(const size_t point[3], Pitches pitches, size_t *offset) {
    size_t rows;
    return !__builtin_mul_overflow(point[2], pitches.slice, offset) &&
           !__builtin_mul_overflow(point[1], pitches.row, &rows) &&
           !__builtin_add_overflow(*offset, rows, offset) &&
           !__builtin_add_overflow(*offset, point[0], offset);
}

/* A box in linear memory. */
typedef struct Rectangle {
    const size_t *origin;
    Pitches pitches;
    size_t offset; /* of its first byte */
    size_t span;   /* from there to past its last */
} Rectangle;

static cl_int measure_rectangle(Rectangle *rectangle, const size_t *region) {
    REQUIRE(rectangle->origin && region && region[0] && region[1] && region[2], INVALID_VALUE);
    Pitches *pitches = &rectangle->pitches;
    size_t last[] = {region[0], region[1] - 1, region[2] - 1};
    REQUIRE(settle_image_pitches(CL_MEM_OBJECT_IMAGE3D, region, pitches) &&
                pitches->slice % pitches->row == 0 &&
                offset_of(rectangle->origin, *pitches, &rectangle->offset) &&
                offset_of(last, *pitches, &rectangle->span),
            INVALID_VALUE);
    return CL_SUCCESS;
}

static cl_int locate_in_buffer(const Order *order, cl_mem buffer, Rectangle *rectangle,
                               const size_t *region, Place *place) {
    TRY(check_buffer(order, buffer, 0, 0));
    TRY(measure_rectangle(rectangle, region));
    *place = buffer_place(buffer, rectangle->offset, rectangle->pitches);
    return check_buffer(order, buffer, rectangle->offset, rectangle->span);
}

static uintptr_t row_address(const Place *place, const size_t region[3], size_t row) {
    return place->address + row / region[1] * place->pitches.slice +
           row % region[1] * place->pitches.row;
}

/* In linear memory each box's rows ascend, so they are compared as in a merge. */
bool boxes_overlap(const Place *left, const size_t left_box[3], const Place *right,
                   const size_t right_box[3]) {
    if (left->array || right->array) {
        bool is_shared = left->array == right->array;
        for (int axis = 0; axis < 3; axis++)
            is_shared &= left->origin[axis] < right->origin[axis] + right_box[axis] &&
                         right->origin[axis] < left->origin[axis] + left_box[axis];
        return is_shared;
    }
    for (size_t i = 0, j = 0; i < left_box[1] * left_box[2] && j < right_box[1] * right_box[2];) {
        uintptr_t left_row = row_address(left, left_box, i);
        uintptr_t right_row = row_address(right, right_box, j);
        if (left_row < right_row + right_box[0] && right_row < left_row + left_box[0])
            return true;
        ++*(left_row < right_row ? &i : &j);
    }
    return false;
}

static cl_int enqueue_between(const Order *order, const Copy *copy, cl_mem from, cl_mem to) {
    REQUIRE(!boxes_overlap(&copy->from, copy->region, &copy->to, copy->region), MEM_COPY_OVERLAP);
    return enqueue_copy(order, copy, from, to);
}

/* ---- Buffers ---- */

static cl_int move_bytes(const Order *order, cl_mem buffer, size_t offset, size_t size,
                         const void *host, cl_map_flags access) {
    TRY(check_buffer(order, buffer, offset, size));
    REQUIRE(host, INVALID_VALUE);
    Copy copy = {
        buffer_place(buffer, offset, (Pitches){0}), host_place(host, (Pitches){0}), {size, 1, 1}};
    return enqueue_with_host(order, copy, buffer, access);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *host, WAITS) {
    return move_bytes(ORDER(READ_BUFFER, blocks), buffer, offset, size, host, CL_MAP_READ);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *host, WAITS) {
    return move_bytes(ORDER(WRITE_BUFFER, blocks), buffer, offset, size, host, CL_MAP_WRITE);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, WAITS) {
    const Order *order = ORDER(COPY_BUFFER, false);
    TRY(check_buffer(order, from, from_offset, size));
    TRY(check_buffer(order, to, to_offset, size));
    Copy copy = {buffer_place(from, from_offset, (Pitches){0}),
                 buffer_place(to, to_offset, (Pitches){0}),
                 {size, 1, 1}};
    return enqueue_between(order, &copy, from, to);
}

static cl_int move_rectangle(const Order *order, cl_mem buffer, Rectangle inside, Rectangle outside,
                             const size_t *region, const char *host, cl_map_flags access) {
    Copy copy;
    TRY(locate_in_buffer(order, buffer, &inside, region, &copy.from));
    TRY(measure_rectangle(&outside, region));
    REQUIRE(host, INVALID_VALUE);
    copy.to = host_place(host + outside.offset, outside.pitches);
    memcpy(copy.region, region, sizeof copy.region);
    return enqueue_with_host(order, copy, buffer, access);
}

#define RECTANGLES                                                                                 \
    const size_t *first_origin, const size_t *second_origin, const size_t *region,                 \
        size_t first_row, size_t first_slice, size_t second_row, size_t second_slice
#define RECTANGLE(which)                                                                           \
    (Rectangle) {                                                                                  \
        which##_origin, .pitches = { which##_row, which##_slice }                                  \
    }

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLES,
                             void *host, WAITS) {
    return move_rectangle(ORDER(READ_BUFFER_RECT, blocks), buffer, RECTANGLE(first),
                          RECTANGLE(second), region, host, CL_MAP_READ);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLES,
                              const void *host, WAITS) {
    return move_rectangle(ORDER(WRITE_BUFFER_RECT, blocks), buffer, RECTANGLE(first),
                          RECTANGLE(second), region, host, CL_MAP_WRITE);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLES, WAITS) {
    const Order *order = ORDER(COPY_BUFFER_RECT, false);
    Copy copy;
    TRY(locate_in_buffer(order, from, &RECTANGLE(first), region, &copy.from));
    TRY(locate_in_buffer(order, to, &RECTANGLE(second), region, &copy.to));
    REQUIRE(from != to || (copy.from.pitches.row == copy.to.pitches.row &&
                           copy.from.pitches.slice == copy.to.pitches.slice),
            INVALID_VALUE);
    memcpy(copy.region, region, sizeof copy.region);
    return enqueue_between(order, &copy, from, to);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, WAITS) {
    const Order *order = ORDER(FILL_BUFFER, false);
    TRY(check_buffer(order, buffer, offset, size));
    REQUIRE(pattern && is_power_of_two(pattern_size) && pattern_size <= LARGEST_ALIGNMENT &&
                (offset | size) % pattern_size == 0,
            INVALID_VALUE);
    Fill fill = {buffer_place(buffer, offset, (Pitches){0}), {size, 1, 1}, pattern_size, {0}};
    memcpy(fill.pattern, pattern, pattern_size);
    return enqueue_fill(order, &fill, buffer);
}

/* ---- Images ---- */

static cl_int move_texels(const Order *order, cl_mem image, const size_t *origin,
                          const size_t *region, Pitches pitches, const void *host,
                          cl_map_flags access) {
    Copy copy;
    TRY(locate_in_image(order, image, origin, region, &copy.from, copy.region));
    REQUIRE(has_slices(image->type) || !pitches.slice, INVALID_VALUE);
    REQUIRE(host && settle_image_pitches(image->type, copy.region, &pitches), INVALID_VALUE);
    copy.to = host_place(host, pitches);
    return enqueue_with_host(order, copy, image, access);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                         const size_t *region, size_t row, size_t slice, void *host, WAITS) {
    return move_texels(ORDER(READ_IMAGE, blocks), image, origin, region, (Pitches){row, slice},
                       host, CL_MAP_READ);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          const void *host, WAITS) {
    return move_texels(ORDER(WRITE_IMAGE, blocks), image, origin, region, (Pitches){row, slice},
                       host, CL_MAP_WRITE);
}

/* Layers of rows meet rows as a copy for each, since CUDA's axes do not change places. */
static CUresult run_crossed_copy(void *data, CUstream stream) {
    Copy copy = *(const Copy *)data;
    size_t count = copy.region[1] * copy.region[2];
    bool is_from_layers = copy.region[2] > 1;
    copy.region[1] = copy.region[2] = 1;
    for (size_t i = 0; i < count; i++) {
        TRY_DRIVER(copy_box(copy, stream));
        copy.from.origin[is_from_layers ? 2 : 1]++;
        copy.to.origin[is_from_layers ? 1 : 2]++;
    }
    return CUDA_SUCCESS;
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, WAITS) {
    const Order *order = ORDER(COPY_IMAGE, false);
    Copy copy;
    size_t box[3];
    TRY(locate_in_image(order, from, from_origin, region, &copy.from, copy.region));
    TRY(locate_in_image(order, to, to_origin, region, &copy.to, box));
    REQUIRE(memcmp(&from->format, &to->format, sizeof to->format) == 0, IMAGE_FORMAT_MISMATCH);
    if (box[1] == copy.region[1])
        return enqueue_between(order, &copy, from, to);
    return enqueue(order, &(Task){run_crossed_copy, &copy, sizeof copy, (void *[]){from, to},
                                  .object_count = 2});
}

static cl_int exchange_texels(const Order *order, cl_mem image, const size_t *origin,
                              const size_t *region, cl_mem buffer, size_t offset) {
    bool is_from_image = order->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER;
    Copy copy;
    const size_t *box = copy.region;
    TRY(locate_in_image(order, image, origin, region, is_from_image ? &copy.from : &copy.to,
                        copy.region));
    TRY(check_buffer(order, buffer, offset, box[0] * box[1] * box[2]));
    REQUIRE(image->parent != buffer, INVALID_MEM_OBJECT);
    *(is_from_image ? &copy.to : &copy.from) =
        buffer_place(buffer, offset, (Pitches){box[0], box[0] * box[1]});
    return enqueue_copy(order, &copy, image, buffer);
}

static cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                   const size_t *origin, const size_t *region, size_t offset,
                                   WAITS) {
    return exchange_texels(ORDER(COPY_IMAGE_TO_BUFFER, false), image, origin, region, buffer,
                           offset);
}

static cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                   size_t offset, const size_t *origin, const size_t *region,
                                   WAITS) {
    return exchange_texels(ORDER(COPY_BUFFER_TO_IMAGE, false), image, origin, region, buffer,
                           offset);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *color,
                         const size_t origin[3], const size_t region[3], WAITS) {
    const Order *order = ORDER(FILL_IMAGE, false);
    Fill fill = {0};
    TRY(locate_in_image(order, image, origin, region, &fill.place, fill.region));
    REQUIRE(color, INVALID_VALUE);
    fill.pattern_size = (size_t)image->image.texel_size;
    pack_texel(image, color, fill.pattern);
    return enqueue_fill(order, &fill, image);
}

void add_transfer_functions(cl_icd_dispatch *table) {
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    table->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    table->clEnqueueFillImage = fill_image;
}
