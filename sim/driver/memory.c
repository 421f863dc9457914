/* Allocating memory, and asking about it. */
#include "sim/driver/driver.h"

enum {
    PITCH_ALIGNMENT = 512,
    ALL_HOST_FLAGS = 15,
    CPU_DEVICE = -1,
    NO_DEVICE = -2,
    ON_DEVICE = 1 << ALLOCATION_DEVICE | 1 << ALLOCATION_MANAGED,
};

static void *pointer_of(CUdeviceptr address) {
    return (void *)(uintptr_t)address;
}

static CUresult allocate(CUdeviceptr *address, AllocationKind kind, size_t size, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(address && size, INVALID_VALUE);
    TRY(forbid_unsafe_call());
    Allocation *allocation = allocation_create(kind, size, 0, context);
    REQUIRE(allocation, OUT_OF_MEMORY);
    allocation->flags = flags;
    return GIVE(address, allocation->start);
}

/* `kinds` has a bit for each kind that the caller may free. */
static CUresult release(uintptr_t address, unsigned kinds, bool is_unsafe) {
    ENTER();
    if (!address)
        return CUDA_SUCCESS;
    Allocation *allocation = allocation_near(address);
    REQUIRE(allocation && !allocation->is_freed && allocation->start == address &&
                kinds >> allocation->kind & 1,
            INVALID_VALUE);
    TRY(context_status(allocation->owner));
    if (is_unsafe)
        TRY(forbid_unsafe_call());
    allocation_free(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free, size_t *total) {
    ENTER_CONTEXT();
    if (free)
        *free = DEVICE_MEMORY_SIZE - allocations_total_size();
    if (total)
        *total = DEVICE_MEMORY_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return allocate(address, ALLOCATION_DEVICE, size, 0);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            unsigned element_size) {
    REQUIRE(element_size == 4 || element_size == 8 || element_size == 16, INVALID_VALUE);
    size_t size;
    REQUIRE(width <= DEVICE_MEMORY_SIZE &&
                !__builtin_mul_overflow(align_up(width, PITCH_ALIGNMENT), height, &size),
            OUT_OF_MEMORY);
    TRY(GIVE(pitch, align_up(width, PITCH_ALIGNMENT)));
    return cuMemAlloc_v2(address, size);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, INVALID_VALUE);
    return allocate(address, ALLOCATION_MANAGED, size, flags);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    return release(address, ON_DEVICE, true);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    TRY(cuStreamSynchronize(stream));
    return release(address, ON_DEVICE, false);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    REQUIRE(pointer && flags <= ALL_HOST_FLAGS, INVALID_VALUE);
    CUdeviceptr address = 0;
    if (size)
        TRY(allocate(&address, ALLOCATION_PINNED, size, flags | CU_MEMHOSTALLOC_DEVICEMAP));
    return GIVE(pointer, pointer_of(address));
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size) {
    return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer) {
    return release((uintptr_t)pointer, 1 << ALLOCATION_PINNED, true);
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(pointer && size && size < UINTPTR_MAX - (uintptr_t)pointer && flags <= ALL_HOST_FLAGS,
            INVALID_VALUE);
    Allocation *allocation = allocation_register(ALLOCATION_REGISTERED, pointer, size, context);
    REQUIRE(allocation, HOST_MEMORY_ALREADY_REGISTERED);
    allocation->flags = flags | CU_MEMHOSTALLOC_DEVICEMAP;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *pointer) {
    REQUIRE(pointer, INVALID_VALUE);
    CUresult result = release((uintptr_t)pointer, 1 << ALLOCATION_REGISTERED, false);
    return result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED : result;
}

static bool is_on_host(const Region *region) {
    return region->allocation->kind == ALLOCATION_PINNED ||
           region->allocation->kind == ALLOCATION_REGISTERED;
}

static bool is_managed(const Region *region) {
    return region->variable ? region->variable->is_managed
                            : region->allocation->kind == ALLOCATION_MANAGED;
}

CUresult cuMemHostGetFlags(unsigned *flags, void *pointer) {
    ENTER_CONTEXT();
    Region region;
    REQUIRE(region_at((uintptr_t)pointer, &region) && is_on_host(&region), INVALID_VALUE);
    return GIVE(flags, region.allocation->flags);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *pointer, unsigned flags) {
    REQUIRE(!flags, INVALID_VALUE);
    TRY(cuMemHostGetFlags(&flags, pointer));
    return GIVE(address, (uintptr_t)pointer);
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    ENTER_CONTEXT();
    Region region;
    REQUIRE(region_at(address, &region), NOT_FOUND);
    if (base)
        *base = region.start;
    if (size)
        *size = region.size;
    return CUDA_SUCCESS;
}

/* Managed memory is always in the one place, so advice about it is checked and no more. */
static CUresult check_managed(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    ENTER_STREAM(stream);
    Region region;
    REQUIRE(region_at(address, &region) && region_holds(&region, address, size) &&
                is_managed(&region),
            INVALID_VALUE);
    return device == CPU_DEVICE ? CUDA_SUCCESS : check_device(device);
}

/* The device that a place is, as the older functions name it. */
static CUresult device_at(CUmemLocation location, CUdevice *device) {
    REQUIRE(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
                location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT,
            INVALID_VALUE);
    return GIVE(device, location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CPU_DEVICE);
}

static bool names_a_place(int advice) {
    return advice > CU_MEM_ADVISE_UNSET_READ_MOSTLY &&
           advice != CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION;
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    return check_managed(address, size, device, stream);
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                               unsigned flags, CUstream stream) {
    REQUIRE(!flags, INVALID_VALUE);
    CUdevice device;
    TRY(device_at(location, &device));
    return check_managed(address, size, device, stream);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, int advice, CUdevice device) {
    REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            INVALID_VALUE);
    return check_managed(address, size, names_a_place(advice) ? device : 0, NULL);
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, int advice, CUmemLocation location) {
    CUdevice device = 0;
    if (names_a_place(advice))
        TRY(device_at(location, &device));
    return cuMemAdvise(address, size, advice, device);
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, unsigned flags) {
    REQUIRE(is_power_of_two(flags) && flags <= CU_MEM_ATTACH_SINGLE, INVALID_VALUE);
    TRY(check_managed(address, size, 0, stream));
    size_t whole = 0;
    if (size)
        TRY(cuPointerGetAttribute(&whole, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address));
    return size == whole ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Memory that the driver does not know has a null region, and zeros for attributes. */
static CUresult give_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address,
                               const Region *region) {
    uint64_t bits = 0;
    REQUIRE(value, INVALID_VALUE);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        bits = region ? (uintptr_t)object_find(OBJECT_CONTEXT, region->allocation->owner) : 0;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        bits = region ? address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        bits = !region || is_on_host(region) || is_managed(region) ? address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        bits = region ? (uintptr_t)pool_of(region->allocation) : 0;
        break;
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
        bits = region ? region->allocation->id : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        bits = region ? region->start : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        bits = region ? region->size : 0;
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return GIVE((unsigned *)value, !region              ? 0
                                       : is_on_host(region) ? CU_MEMORYTYPE_HOST
                                                            : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return GIVE((unsigned *)value, region && is_managed(region));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return GIVE((int *)value, region ? 0 : NO_DEVICE);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return GIVE((unsigned *)value, region != NULL);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return GIVE((unsigned *)value, region ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : 0);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
        return GIVE((bool *)value, false);
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    memcpy(value, &bits, sizeof bits);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    ENTER();
    Region region;
    REQUIRE(region_at(address, &region), INVALID_VALUE);
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || is_on_host(&region) ||
                is_managed(&region),
            INVALID_VALUE);
    return give_attribute(value, attribute, address, &region);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    ENTER();
    REQUIRE(attributes && values, INVALID_VALUE);
    Region region;
    bool is_known = region_at(address, &region);
    for (unsigned i = 0; i < count; i++)
        TRY(give_attribute(values[i], attributes[i], address, is_known ? &region : NULL));
    return CUDA_SUCCESS;
}
