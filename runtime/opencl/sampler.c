#include "ir/opencl.h"
#include "opencl/program.h"

uint64_t sampler_bits(cl_sampler sampler) {
    return (sampler->is_normalized ? SAMPLER_NORMALIZED : 0) |
           (sampler->addressing - CL_ADDRESS_NONE) * SAMPLER_ADDRESS_STEP |
           (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
}

static cl_sampler create_sampler(cl_context context, cl_bool is_normalized,
                                 cl_addressing_mode addressing, cl_filter_mode filter,
                                 cl_int *error) {
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    REQUIRE_OR_NULL(is_normalized <= CL_TRUE && addressing >= CL_ADDRESS_NONE &&
                        addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
                        (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR),
                    INVALID_VALUE);
    cl_sampler sampler = create_object(KIND_SAMPLER, sizeof *sampler, context, NULL);
    REQUIRE_OR_NULL(sampler, OUT_OF_HOST_MEMORY);
    sampler->is_normalized = is_normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    return with_error(sampler, CL_SUCCESS, error);
}

static cl_sampler create_sampler_with_properties(cl_context context,
                                                 const cl_sampler_properties *list, cl_int *error) {
    static const cl_ulong known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                     CL_SAMPLER_FILTER_MODE, 0};
    Properties properties;
    REQUIRE_OR_NULL(read_properties(list, known, &properties) == CL_SUCCESS, INVALID_VALUE);
    cl_sampler sampler = create_sampler(
        context, (cl_bool)property_or(&properties, known[0], CL_TRUE),
        (cl_addressing_mode)property_or(&properties, known[1], CL_ADDRESS_CLAMP),
        (cl_filter_mode)property_or(&properties, known[2], CL_FILTER_NEAREST), error);
    if (sampler)
        sampler->properties = properties;
    return sampler;
}

static cl_int get_sampler_info(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                               size_t *size) {
    TRY(check_object(sampler, KIND_SAMPLER));
    Reply reply = {room, value, size};
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return GIVE(reply, cl_uint, sampler->object.public_count);
    case CL_SAMPLER_CONTEXT:
        return GIVE(reply, cl_context, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return GIVE(reply, cl_bool, sampler->is_normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return GIVE(reply, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return GIVE(reply, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return give(reply, sampler->properties.words, sampler->properties.size);
    default:
        return CL_INVALID_VALUE;
    }
}

DEFINE_COUNTING(sampler, cl_sampler, KIND_SAMPLER)

void add_sampler_functions(cl_icd_dispatch *table) {
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with_properties;
    table->clGetSamplerInfo = get_sampler_info;
    table->clRetainSampler = retain_sampler;
    table->clReleaseSampler = release_sampler;
}
