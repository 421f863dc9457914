/* Loads, stores and reductions on surfaces. */
#include "sim/isa/formats.h"
#include "sim/isa/texels.h"

static size_t data_size(const Form *form) {
    return (size_t)type_bits[form->types[0]] / 8 * form->vector_length;
}

/* The address of `size` bytes, or zero if they are outside the surface and are to be left alone.
 * The first coordinate counts bytes, or for `.p` texels. */
static uintptr_t surface_address(const Thread *thread, const Lookup *lookup, size_t size) {
    const Form *form = thread->instruction->form;
    const Image *image = lookup->view->levels;
    const uint32_t *given = lookup->coordinates;
    int64_t at[3] = {(int32_t)given[0], (int32_t)given[1],
                     lookup->axis_count == 3 ? (int32_t)given[2] : (int64_t)lookup->layer};
    at[0] *= has(form, WORD_P) ? (int64_t)size : 1;
    if (at[0] % (int64_t)size)
        fault(thread, CUDA_ERROR_MISALIGNED_ADDRESS,
              "an access of %zu bytes at byte %lld of a surface's row is misaligned", size,
              (long long)at[0]);
    const int64_t last[3] = {((int64_t)(image->pitch / size) - 1) * (int64_t)size,
                             (int64_t)image->extent[1] - 1, (int64_t)image->extent[2] - 1};
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] <= last[axis])
            continue;
        if (has(form, WORD_ZERO))
            return 0;
        if (!has(form, WORD_CLAMP))
            fault(thread, CUDA_ERROR_ILLEGAL_ADDRESS,
                  "(%lld,%lld,%lld) is out of bounds of a surface of %zu bytes by %zu by %zu",
                  (long long)at[0], (long long)at[1], (long long)at[2], image->pitch,
                  image->extent[1], image->extent[2]);
        at[axis] = at[axis] < 0 ? 0 : last[axis];
    }
    return image_address(image, (size_t)at[0], (size_t)at[1], (size_t)at[2]);
}

static void load(const Thread *thread) {
    size_t size = data_size(thread->instruction->form);
    Lookup lookup = lookup_at(thread, 1);
    uintptr_t address = surface_address(thread, &lookup, size);
    char bytes[LARGEST_ACCESS] = {0};
    if (address)
        read_memory(thread, SPACE_GLOBAL, address, bytes, size);
    put_elements(thread, bytes);
}

static void store(const Thread *thread) {
    size_t size = data_size(thread->instruction->form);
    Lookup lookup = lookup_at(thread, 0);
    uintptr_t address = surface_address(thread, &lookup, size);
    char bytes[LARGEST_ACCESS];
    get_elements(thread, 1, bytes);
    if (address)
        write_memory(thread, SPACE_GLOBAL, address, bytes, size);
}

/* Each value is a float or an integer of 32 bits, as the surface's channels are. */
static void store_formatted(const Thread *thread) {
    const Instruction *instruction = thread->instruction;
    Lookup lookup = lookup_at(thread, 0);
    Type type = channel_type(lookup.view);
    size_t size = type_bits[type] / 8;
    char bytes[LARGEST_ACCESS] = {0};
    for (unsigned i = 0; i < argument_length(instruction, 1); i++) {
        uint64_t bits = get(thread, instruction->starts[1] + i);
        if (type == TYPE_F16)
            bits = encode(type, float_of(bits), ROUND_ZERO);
        else if (type != TYPE_F32)
            bits = saturate(type,
                            (int64_t)type_extend(type_is_signed(type) ? TYPE_S32 : TYPE_U32, bits));
        memcpy(bytes + i * size, &bits, size);
    }
    size *= lookup.view->channel_count;
    uintptr_t address = surface_address(thread, &lookup, size);
    if (address)
        write_memory(thread, SPACE_GLOBAL, address, bytes, size);
}

static void reduce(const Thread *thread) {
    size_t size = type_bits[thread->instruction->form->types[0]] / 8;
    Lookup lookup = lookup_at(thread, 0);
    uintptr_t address = surface_address(thread, &lookup, size);
    if (address)
        update_atomically(thread, locate(thread, SPACE_GLOBAL, address, size, size, ACCESS_ATOMIC),
                          get(thread, thread->instruction->starts[1]), 0, &(Taint){0});
}

#define PLAIN (ONLY(B8) | ONLY(B16) | ONLY(B32) | ONLY(B64))

const Opcode surface_opcodes[] = {
    {"suld", WORD_B, PLAIN, "Vi", .each = load},
    {"sust", WORD_B, PLAIN, "iv", .each = store},
    {"sust", WORD_P, ONLY(B32), "iv", .each = store_formatted},
    {"sured", 0, TYPES_32 | TYPES_64, "it", .each = reduce},
    {"suq", 0, ONLY(B32), "Ui", .each = query_view},
    {"suq", .run = run_missing},
    {0},
};
