/* Memory pools. One only counts what is allocated from it: freed memory is never used again at
 * once, so that its use can be caught. */
#include "sim/driver/graph.h"

typedef struct CUmemPoolHandle_st {
    Object object;
    bool is_destroyed; /* it stays, since its allocations may */
    size_t limit;      /* zero for none */
    size_t used;
    uint64_t attributes[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
} Pool;

static Pool *default_pool;
static Pool *chosen_pool; /* null for the default */

static CUresult create(Pool **pool, size_t limit) {
    *pool = object_create(OBJECT_POOL, sizeof(Pool), NULL, NULL);
    REQUIRE(*pool, OUT_OF_MEMORY);
    (*pool)->limit = limit;
    for (int i = 1; i < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD; i++)
        (*pool)->attributes[i] = true;
    return CUDA_SUCCESS;
}

#define ENTER_POOL(pool)                                                                           \
    ENTER();                                                                                       \
    REQUIRE(object_find(OBJECT_POOL, pool) && !(pool)->is_destroyed, INVALID_VALUE)

static CUresult give_pool(CUmemoryPool *pool, CUdevice device, bool is_default) {
    ENTER();
    TRY(check_device(device));
    if (!default_pool)
        TRY(create(&default_pool, 0));
    return GIVE(pool, is_default || !chosen_pool ? default_pool : chosen_pool);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    return give_pool(pool, device, true);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    return give_pool(pool, device, false);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
    ENTER_POOL(pool);
    TRY(check_device(device));
    chosen_pool = pool;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    ENTER();
    REQUIRE(pool && properties && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED,
            INVALID_VALUE);
    REQUIRE(!properties->handleTypes && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
            NOT_SUPPORTED);
    TRY(check_device(properties->location.id));
    return create(pool, properties->maxSize);
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    ENTER_POOL(pool);
    REQUIRE(pool != default_pool, INVALID_VALUE);
    pool->is_destroyed = true;
    if (chosen_pool == pool)
        chosen_pool = NULL;
    if (!pool->used)
        object_destroy(pool);
    return CUDA_SUCCESS;
}

static bool is_current_use(CUmemPool_attribute attribute) {
    return attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT ||
           attribute == CU_MEMPOOL_ATTR_USED_MEM_CURRENT;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    ENTER_POOL(pool);
    REQUIRE(attribute && attribute < COUNT_OF(pool->attributes), INVALID_VALUE);
    if (attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        return GIVE((int *)value, (int)pool->attributes[attribute]);
    return GIVE((uint64_t *)value,
                is_current_use(attribute) ? pool->used : pool->attributes[attribute]);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    ENTER_POOL(pool);
    REQUIRE(value && attribute && attribute < COUNT_OF(pool->attributes) &&
                !is_current_use(attribute),
            INVALID_VALUE);
    uint64_t bits =
        attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? *(int *)value != 0 : *(uint64_t *)value;
    /* A high-water mark can only be cleared. */
    REQUIRE(attribute <= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD || !bits, INVALID_VALUE);
    pool->attributes[attribute] = bits;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t size) {
    (void)size;
    ENTER_POOL(pool);
    return CUDA_SUCCESS;
}

Pool *pool_of(const Allocation *allocation) {
    return allocation->tally ? (Pool *)((char *)allocation->tally - offsetof(Pool, used)) : NULL;
}

static void raise_mark(Pool *pool, CUmemPool_attribute mark) {
    if (pool->attributes[mark] < pool->used)
        pool->attributes[mark] = pool->used;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream handle) {
    ENTER_POOL(pool);
    Context *context;
    Stream *stream;
    TRY(stream_context(handle, &context));
    TRY(find_stream(context, handle, &stream));
    TRY(forbid_capture(&stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED));
    TRY(GIVE(address, 0));
    if (!size)
        return CUDA_SUCCESS;
    REQUIRE(!pool->limit || size <= pool->limit - pool->used, OUT_OF_MEMORY);
    Allocation *allocation = allocation_create(ALLOCATION_DEVICE, size, 0, context);
    REQUIRE(allocation, OUT_OF_MEMORY);
    allocation->tally = &pool->used;
    pool->used += size;
    raise_mark(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH);
    raise_mark(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH);
    return GIVE(address, allocation->start);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    Pool *pool;
    TRY(cuDeviceGetMemPool(&pool, 0));
    return cuMemAllocFromPoolAsync(address, size, pool, stream);
}
