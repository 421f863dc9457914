/* Fetching from textures, as the CUDA Programming Guide's appendix on it describes. */
#include "sim/isa/formats.h"
#include "sim/isa/texels.h"

#include <math.h>

enum { CHANNELS = 4, WEIGHT_STEPS = 256, OUTSIDE = -1 };

/* Integers that are read as such are held exactly too. */
typedef struct Color {
    double channels[CHANNELS];
} Color;

static bool is_cube(const Form *form) {
    return has(form, WORD_CUBE) || has(form, WORD_ACUBE);
}

Lookup lookup_at(const Thread *thread, unsigned argument) {
    const Form *form = thread->instruction->form;
    unsigned next = thread->instruction->starts[argument];
    uint64_t handle = get(thread, next++);
    Lookup lookup = {.view = view_at(handle)};
    if (!lookup.view || !lookup.view->level_count)
        fault(thread, CUDA_ERROR_ILLEGAL_ADDRESS,
              "0x%llx is not a texture or surface that has memory", (unsigned long long)handle);
    lookup.axis_count = has(form, WORD_3D) || is_cube(form)         ? 3
                        : has(form, WORD_2D) || has(form, WORD_A2D) ? 2
                                                                    : 1;
    if (has(form, WORD_A1D) || has(form, WORD_A2D) || has(form, WORD_ACUBE))
        lookup.layer = (uint32_t)get(thread, next++);
    for (unsigned axis = 0; axis < lookup.axis_count; axis++)
        lookup.coordinates[axis] = (uint32_t)get(thread, next++);
    return lookup;
}

Type channel_type(const View *view) {
    static const Type types[] = {
        [CU_AD_FORMAT_UNSIGNED_INT8] = TYPE_U8,   [CU_AD_FORMAT_UNSIGNED_INT16] = TYPE_U16,
        [CU_AD_FORMAT_UNSIGNED_INT32] = TYPE_U32, [CU_AD_FORMAT_SIGNED_INT8] = TYPE_S8,
        [CU_AD_FORMAT_SIGNED_INT16] = TYPE_S16,   [CU_AD_FORMAT_SIGNED_INT32] = TYPE_S32,
        [CU_AD_FORMAT_HALF] = TYPE_F16,           [CU_AD_FORMAT_FLOAT] = TYPE_F32,
    };
    return types[view->format];
}

static bool gives_integers(const View *view) {
    Type type = channel_type(view);
    return !type_is_float(type) &&
           (view->sampling.flags & CU_TRSF_READ_AS_INTEGER || type_bits[type] == 32);
}

/* A fetch, once its coordinates are those of one layer or face. */
typedef struct Fetch {
    const Thread *thread;
    const View *view;
    unsigned axis_count;
    size_t layer;
    double point[3];
    int32_t offsets[3];
    bool is_normalized;
    bool has_whole_coordinates;
} Fetch;

static double channel_value(const View *view, unsigned channel, uint64_t bits) {
    Type type = channel_type(view);
    if (type_is_float(type))
        return decode(type, bits);
    double value = (double)(int64_t)type_extend(type, bits);
    if (gives_integers(view))
        return value;
    value = fmax(value / (double)low_mask(type_bits[type] - type_is_signed(type)), -1);
    if (view->sampling.flags & CU_TRSF_SRGB && type == TYPE_U8 && channel < 3)
        return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return value;
}

static int64_t addressed(const Fetch *fetch, unsigned axis, int64_t index, int64_t size) {
    CUaddress_mode mode = fetch->view->sampling.addressMode[axis];
    if (index >= 0 && index < size)
        return index;
    if (mode == CU_TR_ADDRESS_MODE_BORDER || fetch->has_whole_coordinates)
        return OUTSIDE;
    if (mode == CU_TR_ADDRESS_MODE_CLAMP || !fetch->is_normalized ||
        is_cube(fetch->thread->instruction->form))
        return index < 0 ? 0 : size - 1;
    int64_t period = mode == CU_TR_ADDRESS_MODE_WRAP ? size : 2 * size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static Color texel_at(const Fetch *fetch, const Image *image, const int64_t index[3]) {
    const View *view = fetch->view;
    int64_t at[3] = {0, 0, (int64_t)fetch->layer};
    bool is_outside = false;
    for (unsigned axis = 0; axis < fetch->axis_count; axis++) {
        at[axis] = addressed(fetch, axis, index[axis] + fetch->offsets[axis],
                             (int64_t)image->extent[axis]);
        is_outside |= at[axis] == OUTSIDE;
    }
    Color color = {0};
    size_t size = channel_size(view->format);
    size_t whole = size * view->channel_count;
    const char *bytes =
        is_outside
            ? NULL
            : locate(fetch->thread, SPACE_GLOBAL,
                     image_address(image, (size_t)at[0] * whole, (size_t)at[1], (size_t)at[2]),
                     whole, 1, ACCESS_READ)
                  .bytes;
    for (unsigned i = 0; i < view->channel_count; i++) {
        uint64_t bits = 0;
        float border = fetch->has_whole_coordinates ? 0 : view->sampling.borderColor[i];
        if (bytes)
            memcpy(&bits, bytes + i * size, size);
        color.channels[i] = bytes                  ? channel_value(view, i, bits)
                            : gives_integers(view) ? (double)bits_of_float(border)
                                                   : border;
    }
    return color;
}

/* In texels, and small enough to count with. */
static double position(const Fetch *fetch, const Image *image, unsigned axis) {
    double value = fetch->point[axis] * (fetch->is_normalized ? (double)image->extent[axis] : 1);
    return isnan(value) ? 0 : fmin(fmax(value, -0x1p40), 0x1p40);
}

/* The first of the texels that a filter reads along each axis, and the weight of the second. */
static void find_corner(const Fetch *fetch, const Image *image, int64_t corner[3],
                        double weights[3]) {
    for (unsigned axis = 0; axis < fetch->axis_count; axis++) {
        double steps = floor((position(fetch, image, axis) - 0.5) * WEIGHT_STEPS + 0.5);
        corner[axis] = (int64_t)floor(steps / WEIGHT_STEPS);
        weights[axis] = steps / WEIGHT_STEPS - (double)corner[axis];
    }
}

/* The weights of a plane's four texels have 8 bits too, and add up to one. */
static double corner_weight(const double weights[3], unsigned which) {
    double both = floor(weights[0] * weights[1] * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
    const double plane[] = {1 - weights[0] - weights[1] + both, weights[0] - both,
                            weights[1] - both, both};
    return plane[which % 4] * (which / 4 ? weights[2] : 1 - weights[2]);
}

static void add_weighted(Color *sum, Color color, double weight) {
    for (unsigned i = 0; i < CHANNELS && weight != 0; i++)
        sum->channels[i] += weight * color.channels[i];
}

static Color sample_level(const Fetch *fetch, unsigned level) {
    const View *view = fetch->view;
    const Image *image = &view->levels[level];
    int64_t corner[3] = {0};
    if (view->sampling.filterMode == CU_TR_FILTER_MODE_POINT || fetch->has_whole_coordinates ||
        gives_integers(view) || view->is_linear) {
        for (unsigned axis = 0; axis < fetch->axis_count; axis++)
            corner[axis] = (int64_t)floor(position(fetch, image, axis));
        return texel_at(fetch, image, corner);
    }
    double weights[3] = {0};
    find_corner(fetch, image, corner, weights);
    Color sum = {0};
    for (unsigned which = 0; which < 1U << fetch->axis_count; which++) {
        int64_t index[3];
        for (unsigned axis = 0; axis < 3; axis++)
            index[axis] = corner[axis] + (which >> axis & 1);
        add_weighted(&sum, texel_at(fetch, image, index), corner_weight(weights, which));
    }
    return sum;
}

static Color sample(const Fetch *fetch, double detail) {
    const View *view = fetch->view;
    const CUDA_TEXTURE_DESC *sampling = &view->sampling;
    if (view->level_count == 1)
        return sample_level(fetch, 0);
    detail = fmin(fmax(detail + sampling->mipmapLevelBias, sampling->minMipmapLevelClamp),
                  sampling->maxMipmapLevelClamp);
    detail = fmin(fmax(detail, 0), view->level_count - 1);
    if (sampling->mipmapFilterMode == CU_TR_FILTER_MODE_POINT || gives_integers(view))
        return sample_level(fetch, (unsigned)(detail + 0.5));
    unsigned level = (unsigned)detail;
    double weight = floor((detail - level) * WEIGHT_STEPS) / WEIGHT_STEPS;
    Color sum = {0};
    add_weighted(&sum, sample_level(fetch, level), 1 - weight);
    add_weighted(&sum, sample_level(fetch, min_u32(level + 1, view->level_count - 1)), weight);
    return sum;
}

static void project_on_face(Fetch *fetch) {
    double x = fetch->point[0];
    double y = fetch->point[1];
    double z = fetch->point[2];
    unsigned major = fabs(x) > fabs(y) && fabs(x) > fabs(z) ? 0 : fabs(y) > fabs(z) ? 1 : 2;
    unsigned face = 2 * major + (fetch->point[major] < 0);
    const double across[CUBE_FACES] = {-z, z, x, x, x, -x};
    double down = major != 1 ? -y : y < 0 ? -z : z;
    double length = fabs(fetch->point[major]);
    fetch->point[0] = (across[face] / length + 1) / 2;
    fetch->point[1] = (down / length + 1) / 2;
    fetch->axis_count = 2;
    fetch->is_normalized = true;
    fetch->layer = fetch->layer * CUBE_FACES + face;
}

/* The written operands are the results, a predicate, the lookup, any that choose the level, and
 * then the offsets. */
enum { LOOKUP_ARGUMENT = 2, DETAIL_ARGUMENT };

static Fetch start_fetch(const Thread *thread) {
    const Instruction *instruction = thread->instruction;
    const Form *form = instruction->form;
    Lookup lookup = lookup_at(thread, LOOKUP_ARGUMENT);
    size_t layer_count =
        max_u32(1, (uint32_t)lookup.view->levels[0].extent[2] / (is_cube(form) ? CUBE_FACES : 1));
    Fetch fetch = {
        .thread = thread,
        .view = lookup.view,
        .axis_count = lookup.axis_count,
        .layer = lookup.layer < layer_count ? lookup.layer : layer_count - 1,
        .has_whole_coordinates = !type_is_float(form->types[1]),
    };
    fetch.is_normalized = !fetch.has_whole_coordinates &&
                          (lookup.view->sampling.flags & CU_TRSF_NORMALIZED_COORDINATES ||
                           lookup.view->level_count > 1);
    unsigned offsets = DETAIL_ARGUMENT + has(form, WORD_LEVEL) + 2 * has(form, WORD_GRAD);
    for (unsigned axis = 0; axis < lookup.axis_count; axis++) {
        uint32_t bits = lookup.coordinates[axis];
        fetch.point[axis] = fetch.has_whole_coordinates ? (double)(int32_t)bits : float_of(bits);
        fetch.offsets[axis] = axis < argument_length(instruction, offsets)
                                  ? (int32_t)get(thread, instruction->starts[offsets] + axis)
                                  : 0;
    }
    if (is_cube(form))
        project_on_face(&fetch);
    return fetch;
}

static double level_of_detail(const Fetch *fetch) {
    const Thread *thread = fetch->thread;
    const Instruction *instruction = thread->instruction;
    if (has(instruction->form, WORD_LEVEL)) {
        uint64_t bits = get(thread, instruction->starts[DETAIL_ARGUMENT]);
        return fetch->has_whole_coordinates ? (double)(int32_t)bits : float_of(bits);
    }
    if (!has(instruction->form, WORD_GRAD))
        return 0;
    double longest = 0;
    for (unsigned argument = DETAIL_ARGUMENT; argument < DETAIL_ARGUMENT + 2; argument++) {
        double length = 0;
        for (unsigned axis = 0; axis < fetch->axis_count; axis++)
            length = hypot(length, float_of(get(thread, instruction->starts[argument] + axis)) *
                                       (double)fetch->view->levels[0].extent[axis]);
        longest = fmax(longest, length);
    }
    return log2(longest);
}

/* The result's type says only how wide a float is: what the texture gives is not converted. */
static void give_color(const Fetch *fetch, Color color) {
    const Thread *thread = fetch->thread;
    const Form *form = thread->instruction->form;
    uint64_t words[CHANNELS];
    for (unsigned i = 0; i < CHANNELS; i++) {
        double value = color.channels[i];
        if (gives_integers(fetch->view))
            words[i] = (uint64_t)(int64_t)value;
        else
            words[i] = form->element == TYPE_F16 ? encode(TYPE_F16, value, ROUND_EVEN)
                                                 : bits_of_float((float)value);
    }
    unsigned count = min_u32(argument_length(thread->instruction, 0),
                             form->types[0] == TYPE_F16X2 ? 2 : CHANNELS);
    for (size_t i = 0; i < count; i++)
        put(thread, (unsigned)i,
            form->types[0] == TYPE_F16X2 ? words[2 * i] | words[2 * i + 1] << 16 : words[i]);
    put(thread, thread->instruction->starts[1], true);
}

static void fetch_texel(const Thread *thread) {
    Fetch fetch = start_fetch(thread);
    give_color(&fetch, sample(&fetch, level_of_detail(&fetch)));
}

static void gather_texels(const Thread *thread) {
    const Form *form = thread->instruction->form;
    unsigned channel = has(form, WORD_R) ? 0 : has(form, WORD_G) ? 1 : has(form, WORD_B) ? 2 : 3;
    Fetch fetch = start_fetch(thread);
    int64_t corner[3] = {0};
    find_corner(&fetch, fetch.view->levels, corner, (double[3]){0});
    Color color;
    for (int i = 0; i < CHANNELS; i++) {
        int64_t index[3] = {corner[0] + (i == 1 || i == 2), corner[1] + (i < 2), 0};
        color.channels[i] = texel_at(&fetch, fetch.view->levels, index).channels[channel];
    }
    give_color(&fetch, color);
}

static uint64_t property_of(const Thread *thread, const View *view) {
    const Form *form = thread->instruction->form;
    const Image *image = &view->levels[min_u32((uint32_t)get(thread, 2), view->level_count - 1)];
    if (has(form, WORD_WIDTH) || has(form, WORD_HEIGHT) || has(form, WORD_DEPTH))
        return image->extent[has(form, WORD_WIDTH) ? 0 : has(form, WORD_HEIGHT) ? 1 : 2];
    if (has(form, WORD_ARRAY_SIZE))
        return view->flags & CUDA_ARRAY3D_LAYERED
                   ? image->extent[2] / (view->flags & CUDA_ARRAY3D_CUBEMAP ? CUBE_FACES : 1)
                   : 0;
    if (has(form, WORD_NUM_MIPMAP_LEVELS))
        return view->level_count;
    return (view->sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
}

void query_view(const Thread *thread) {
    put(thread, 0, property_of(thread, lookup_at(thread, 1).view));
}

#define COLORS (TYPES_32 | ONLY(F32) | ONLY(F16) | ONLY(F16X2))

const Opcode texture_opcodes[] = {
    {"tex", WORD_GRAD, COLORS, "L|ill?o", .each = fetch_texel},
    {"tex", WORD_LEVEL, COLORS, "L|ia?o", .each = fetch_texel},
    {"tex", 0, COLORS, "L|i?o", .each = fetch_texel},
    {"tex", .run = run_missing},
    {"tld4", 0, COLORS, "L|i?o", .each = gather_texels},
    {"txq", 0, ONLY(B32), "Ui?u", .each = query_view},
    {"txq", .run = run_missing},
    {"istypep", .run = run_missing},
    {0},
};
