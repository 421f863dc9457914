/* LLVM's intrinsics that rearrange the lanes of vectors, which only moves parts about. */
#include "read/import/generic.h"

static const Shape *argument_shape(const IntrinsicCall *call, uint32_t argument) {
    return shape_of(call->importer, call->arguments[argument].type);
}

/* The lanes of a result that is a struct are counted through all its fields. */
static void give_lane(const IntrinsicCall *call, uint32_t lane, uint32_t argument,
                      uint32_t source_lane) {
    Operand source = lane_of(call->importer, call->arguments[argument], source_lane);
    copy_parts(call->results + (size_t)lane * source.count, source.parts, source.count);
}

static void lower_reverse(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    uint32_t count = argument_shape(call, 0)->lane_count;
    for (uint32_t lane = 0; lane < count; lane++)
        give_lane(call, lane, 0, count - 1 - lane);
}

/* Where the parts of a vector of type `inner` begin in the first argument, by the last one. */
static uint32_t inner_start(const IntrinsicCall *call, LlvmType inner) {
    const Shape *outer = argument_shape(call, 0);
    const Shape *shape = shape_of(call->importer, inner);
    uint64_t lane = intrinsic_immediate(call, call->argument_count - 1);
    if (shape->lane_type != outer->lane_type || shape->lane_count > outer->lane_count ||
        lane > outer->lane_count - shape->lane_count)
        REFUSE(call->importer, "'%.*s' needs a vector that fits in its first argument at lane %llu",
               STRING_ARGUMENTS(call->name), (unsigned long long)lane);
    return (uint32_t)lane * outer->lane_parts;
}

static void lower_extract(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    copy_parts(call->results, call->arguments[0].parts + inner_start(call, call->result_type),
               call->result_count);
}

static void lower_insert(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Operand inner = call->arguments[1];
    copy_parts(call->results, call->arguments[0].parts, call->result_count);
    copy_parts(call->results + inner_start(call, inner.type), inner.parts, inner.count);
}

static void require_halves(const IntrinsicCall *call, LlvmType whole, LlvmType half) {
    const Shape *whole_shape = shape_of(call->importer, whole);
    const Shape *half_shape = shape_of(call->importer, half);
    if (whole_shape->lane_type != half_shape->lane_type ||
        whole_shape->lane_count != 2 * half_shape->lane_count)
        REFUSE(call->importer, "'%.*s' needs a vector and its two halves",
               STRING_ARGUMENTS(call->name));
}

static void lower_interleave(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    require_halves(call, call->result_type, call->arguments[0].type);
    for (uint32_t lane = 0; lane < 2 * argument_shape(call, 0)->lane_count; lane++)
        give_lane(call, lane, lane % 2, lane / 2);
}

static void lower_deinterleave(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    require_halves(call, call->arguments[0].type,
                   type_info(call->importer, call->result_type)->members[0]);
    uint32_t count = argument_shape(call, 0)->lane_count;
    for (uint32_t lane = 0; lane < count; lane++)
        give_lane(call, lane % 2 * (count / 2) + lane / 2, 0, lane);
}

/* The lanes of two vectors from an offset on. A negative one, or a shift to the right, counts back
 * from the end of the first. */
static void lower_splice(const IntrinsicCall *call, unsigned is_to_the_right) {
    uint32_t count = argument_shape(call, 0)->lane_count;
    int64_t offset = sign_extend(intrinsic_immediate(call, 2), 32);
    int64_t first = is_to_the_right ? count - offset : offset < 0 ? count + offset : offset;
    if (first < 0 || first > count)
        REFUSE(call->importer, "'%.*s' needs an offset within its vectors",
               STRING_ARGUMENTS(call->name));
    for (uint32_t lane = 0, source = (uint32_t)first; lane < count; lane++, source++)
        give_lane(call, lane, source / count, source % count);
}

static void lower_steps(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    const Shape *shape = shape_of(call->importer, call->result_type);
    for (uint32_t lane = 0; lane < shape->lane_count; lane++)
        copy_parts(call->results + (size_t)lane * shape->lane_parts,
                   integer_constant(call->importer, shape->lane_bits, lane).limbs,
                   shape->lane_parts);
}

const GenericIntrinsic vector_intrinsics[] = {
    {"vector.reverse", "TT", lower_reverse, 0},
    {"vector.extract", "?Ti", lower_extract, 0},
    {"vector.insert", "TT?i", lower_insert, 0},
    {"vector.interleave2", "?TT", lower_interleave, 0},
    {"vector.deinterleave2", "{TT}?", lower_deinterleave, 0},
    {"vector.splice", "TTTw", lower_splice, false},
    {"vector.splice.left", "TTTw", lower_splice, false},
    {"vector.splice.right", "TTTw", lower_splice, true},
    {"stepvector", "I", lower_steps, 0},
    {0},
};
