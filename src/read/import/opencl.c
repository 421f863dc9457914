/* The conventions of OpenCL C, as docs/opencl.md gives them.
 *
 * A kernel's last parameter is an OpenclLaunch, and every other function that is defined takes its
 * address last. Where calls are inlined, as nearly all are, its fields are read in place. */
#include "ir/opencl.h"

#include "read/import/importer.h"

void start_opencl(Importer *importer) {
    importer->program->has_samplers = importer->options->opencl == OPENCL_FOR_NVIDIA;
    /* clang moves each kernel's body into a function, which it marks as it does the kernel. */
    for (uint32_t i = 0; i < importer->llvm->definitions.count; i++) {
        LlvmGlobal *global = importer->llvm->definitions.items[i];
        if (string_starts_with(global->name, STRING("__clang_ocl_kern_imp_"))) {
            global->attributes.flags &= ~(unsigned)LLVM_FUNCTION_NO_INLINE;
            global->attributes.flags |= LLVM_FUNCTION_ALWAYS_INLINE;
        }
    }
}

void require_opencl_definition(Importer *importer, const Entity *entity) {
    const LlvmGlobal *global = entity->global;
    if (!llvm_is_defined(global) && entity != importer->vprintf)
        REFUSE(importer, "'%.*s' is used, but is not defined", STRING_ARGUMENTS(global->name));
}

Parameter opencl_launch_parameter(bool is_kernel) {
    if (is_kernel)
        return (Parameter){.size = sizeof(OpenclLaunch),
                           .alignment = _Alignof(OpenclLaunch),
                           .passing = PASS_BY_ADDRESS};
    uint32_t size = type_size(TYPE_I64);
    return (Parameter){.size = size, .alignment = size, .passing = PASS_SCALAR};
}

static Value dynamic_shared_memory(Importer *importer) {
    if (!importer->dynamic_shared) {
        importer->dynamic_shared =
            program_add_symbol(importer->program, (Symbol){.name = STRING("__local_arguments"),
                                                           .kind = SYMBOL_VARIABLE,
                                                           .linkage = LINKAGE_IMPORTED,
                                                           .space = SPACE_SHARED});
        symbol_at(importer->program, importer->dynamic_shared)->variable->alignment =
            LARGEST_ALIGNMENT;
    }
    return build_symbol(importer->builder, importer->dynamic_shared);
}

void receive_opencl_launch(Importer *importer, Value launch) {
    Builder *builder = importer->builder;
    Frame *frame = &importer->frame;
    frame->launch = launch;
    if (!builder->function->is_kernel)
        return;
    frame->launch = build_space_cast(builder, launch, SPACE_PARAMETER, SPACE_GENERIC);
    for (uint32_t i = 0; i < frame->convention->parameter_count; i++) {
        const LlvmTypeInfo *type = type_info(importer, frame->convention->parameters[i].type);
        if (type->kind == LLVM_TYPE_POINTER && type->address_space == ADDRESS_SHARED)
            frame->values[i] =
                one_part(importer, build_binary(builder, OP_OFFSET, dynamic_shared_memory(importer),
                                                *frame->values[i]));
    }
}

const Value *import_opencl_call(Importer *importer, const LlvmInstruction *instruction,
                                const Entity *callee) {
    Builder *builder = importer->builder;
    Value launch = importer->frame.launch;
    if (callee->is_printf && instruction->type == LLVM_I32 && instruction->operand_count > 1)
        return import_opencl_printf(importer, instruction);
    if (string_is(callee->global->name, "__llptx_has_launch") && instruction->type == LLVM_I32)
        return one_part(importer, build_constant(builder, TYPE_I32, launch != 0));
    if (string_is(callee->global->name, "__llptx_launch") && instruction->type == LLVM_POINTER)
        return one_part(importer, launch ? launch : build_constant(builder, TYPE_I64, 0));
    return NULL;
}
