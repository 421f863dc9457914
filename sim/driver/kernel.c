/* Finding kernels, and their attributes and occupancy. */
#include "sim/driver/kernel.h"

static bool is_kernel(const Symbol *symbol) {
    return symbol->function && symbol->function->is_kernel;
}

static CUresult give_kernel(Kernel **given, Module *module, const Function *function) {
    Kernel *kernel = module->handles[function->symbol];
    if (!kernel) {
        kernel = module->handles[function->symbol] =
            object_create(OBJECT_KERNEL, sizeof(Kernel), module, NULL);
        REQUIRE(kernel, OUT_OF_MEMORY);
        kernel->program = module->program;
        kernel->function = function;
        describe_kernel(module->program, function, kernel->attributes);
    }
    return GIVE(given, kernel);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER();
    const Symbol *symbol;
    TRY(find_symbol(module, name, &symbol, &(void **){NULL}));
    REQUIRE(is_kernel(symbol), NOT_FOUND);
    return give_kernel(function, module, symbol->function);
}

/* Gives up to `*count` kernels if there is a place for them, and then how many there are. */
static CUresult list_kernels(Kernel **kernels, unsigned *count, Module *module) {
    ENTER();
    REQUIRE(object_find(OBJECT_MODULE, module), INVALID_HANDLE);
    REQUIRE(count, INVALID_VALUE);
    unsigned found = 0;
    for (uint32_t i = 1; i < module->program->symbols.count; i++) {
        const Symbol *symbol = &module->program->symbols.items[i];
        if (is_kernel(symbol) && kernels && found < *count)
            TRY(give_kernel(&kernels[found], module, symbol->function));
        found += is_kernel(symbol);
    }
    return GIVE(count, found);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
    return list_kernels(NULL, count, module);
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module) {
    REQUIRE(functions, INVALID_VALUE);
    return list_kernels(functions, &count, module);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    ENTER_KERNEL(function);
    REQUIRE((size_t)attribute < COUNT_OF(function->attributes), INVALID_VALUE);
    return GIVE(value, function->attributes[attribute]);
}

static CUresult check_setting(const Function *function, CUfunction_attribute attribute, int value) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        REQUIRE((uint64_t)(unsigned)value + function->shared_size <= MOST_SHARED_BYTES,
                INVALID_VALUE);
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: /* in percent, or -1 for any */
        REQUIRE(value >= -1 && value <= 100, INVALID_VALUE);
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
        REQUIRE(value >= 0, INVALID_VALUE);
        REQUIRE(!function->required_cluster[0], NOT_PERMITTED);
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
        return CUDA_SUCCESS;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER_KERNEL(function);
    TRY(check_setting(function->function, attribute, value));
    function->attributes[attribute] = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction function, int preference) {
    ENTER_KERNEL(function);
    REQUIRE((unsigned)preference <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
    ENTER_KERNEL(function);
    return GIVE(module, (Module *)function->object.parent);
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    ENTER_KERNEL(function);
    return GIVE(name, function->program->symbols.items[function->function->symbol].name.data);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    ENTER_KERNEL(function);
    const SlotArray *parameters = &function->function->parameters;
    REQUIRE(index < parameters->count, INVALID_VALUE);
    if (size)
        *size = parameters->items[index].size;
    return GIVE(offset, parameters->items[index].offset);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    return cuModuleGetFunction((CUfunction *)kernel, (Module *)library, name);
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library) {
    return cuModuleGetFunctionCount(count, (Module *)library);
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library) {
    return cuModuleEnumerateFunctions((CUfunction *)kernels, count, (Module *)library);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    ENTER_KERNEL(kernel);
    return GIVE(function, (Kernel *)kernel);
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
    return cuFuncGetModule((CUmodule *)library, (Kernel *)kernel);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
    return cuFuncGetName(name, (Kernel *)kernel);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    return cuFuncGetParamInfo((Kernel *)kernel, index, offset, size);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
    TRY(check_device(device));
    return cuFuncGetAttribute(value, attribute, (Kernel *)kernel);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
    TRY(check_device(device));
    return cuFuncSetAttribute((Kernel *)kernel, attribute, value);
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, int preference, CUdevice device) {
    TRY(check_device(device));
    return cuFuncSetCacheConfig((Kernel *)kernel, preference);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction function,
                                                     int block_size, size_t shared_size) {
    ENTER_KERNEL(function);
    REQUIRE(block_size > 0, INVALID_VALUE);
    bool fits = block_size <= function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK];
    return GIVE(count,
                fits ? (int)resident_blocks(function->function, (uint64_t)block_size, shared_size)
                     : 0);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, CUfunction function,
                                                              int block_size, size_t shared_size,
                                                              unsigned flags) {
    (void)flags;
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(count, function, block_size, shared_size);
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_size_of, size_t shared_size,
                                          int limit) {
    int most;
    TRY(cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    REQUIRE(limit >= 0, INVALID_VALUE);
    int best_size = 0;
    int best_count = 0;
    for (int size = limit && limit < most ? limit : most; size > 0;
         size = (size - 1) / LANES * LANES) {
        int count;
        TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &count, function, size, shared_size_of ? shared_size_of(size) : shared_size));
        if (count * size > best_count * best_size) {
            best_size = size;
            best_count = count;
        }
    }
    TRY(GIVE(grid_size, best_count * MULTIPROCESSOR_COUNT));
    return GIVE(block_size, best_size);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                   CUfunction function,
                                                   CUoccupancyB2DSize shared_size_of,
                                                   size_t shared_size, int limit, unsigned flags) {
    (void)flags;
    return cuOccupancyMaxPotentialBlockSize(grid_size, block_size, function, shared_size_of,
                                            shared_size, limit);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *size, CUfunction function, int block_count,
                                                 int block_size) {
    ENTER_KERNEL(function);
    REQUIRE(block_count > 0 && block_size > 0 &&
                resident_blocks(function->function, (uint64_t)block_size, 0) >=
                    (uint32_t)block_count,
            INVALID_VALUE);
    uint32_t left = MULTIPROCESSOR_SHARED_BYTES / (uint32_t)block_count - FIRST_SHARED_ADDRESS -
                    function->function->shared_size;
    return GIVE(
        size,
        min_u32(left,
                (uint32_t)function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]));
}

/* Modules are loaded whole. */
CUresult cuFuncLoad(CUfunction function) {
    ENTER_KERNEL(function);
    return CUDA_SUCCESS;
}

CUresult cuFuncIsLoaded(int *state, CUfunction function) {
    TRY(cuFuncLoad(function));
    return GIVE(state, 1);
}
