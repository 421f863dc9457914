#include "check.h"

__global__ void add_index(int *values) {
    values[threadIdx.x] += threadIdx.x;
}

static cudaPointerAttributes attributes_of(const void *pointer) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes;
}

static void linear_copies() {
    int source[4] = {10, 20, 30, 40}, back[4] = {}, again[4] = {};
    int *first = allocate<int>(4), *second = allocate<int>(4);
    OK(cudaMemcpy(first, source, sizeof source, cudaMemcpyHostToDevice));
    add_index<<<1, 4>>>(first);
    OK(cudaMemcpy(second, first, sizeof source, cudaMemcpyDeviceToDevice));
    OK(cudaMemset(second + 1, 0x101, 4));
    OK(cudaMemcpyPeer(first, 0, second, 0, sizeof source));
    OK(cudaMemcpy(back, first, sizeof back, cudaMemcpyDefault));
    OK(cudaMemcpy(again, back, sizeof back, cudaMemcpyHostToHost));
    EQUAL(again[1], 0x01010101);
    EQUAL(again[3], 43);
    OK(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    FAILS(cudaMemcpy(first, source, 4, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
    FAILS(cudaMemcpy(NULL, source, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    FAILS(cudaMemcpyPeer(first, 99, second, 0, 4), cudaErrorInvalidDevice);
    OK(cudaFree(first));
    OK(cudaFree(second));
}

static void odd_allocations() {
    void *pointer = &pointer;
    OK(cudaMalloc(&pointer, 0));
    HOLDS(!pointer);
    OK(cudaFree(NULL));
    OK(cudaFreeHost(NULL));
    FAILS(cudaMalloc(&pointer, (size_t)1 << 60), cudaErrorMemoryAllocation);
    FAILS(cudaMalloc((void **)NULL, 4), cudaErrorInvalidValue);
    FAILS(cudaFree(&pointer), cudaErrorInvalidValue);
    size_t free, total;
    OK(cudaMemGetInfo(&free, &total));
    HOLDS(free > 0 && free <= total);
}

static void pitched_copies() {
    char rows[3][6] = {"abcde", "fghij", "klmno"}, back[3][4] = {};
    char *plane;
    size_t pitch;
    OK(cudaMallocPitch(&plane, &pitch, 5, 3));
    OK(cudaMemcpy2D(plane, pitch, rows, 6, 5, 3, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(plane + pitch + 2, pitch, '-', 1, 2));
    OK(cudaMemcpy2D(back, 4, plane + 1, pitch, 3, 3, cudaMemcpyDefault));
    HOLDS(!memcmp(back, "bcd\0g-i\0l-n", sizeof back));
    FAILS(cudaMemcpy2D(back, 4, plane, pitch, 5, 3, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
    OK(cudaFree(plane));
}

static void box_copies() {
    cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, {4, 3, 3}));
    OK(cudaMemset3D(box, '.', {4, 3, 3}));
    OK(cudaMemset3D(box, '#', {1, 2, 2}));
    char corner[] = "12345678", back[37] = {};
    cudaMemcpy3DParms in = {};
    in.srcPtr = {corner, 2, 2, 2};
    in.dstPtr = box;
    in.dstPos = {2, 1, 1};
    in.extent = {2, 2, 2};
    in.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&in));
    cudaMemcpy3DParms out = {};
    out.srcPtr = box;
    out.dstPtr = {back, 4, 4, 3};
    out.extent = {4, 3, 3};
    out.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&out));
    HOLDS(!strcmp(back, "#...#.......#...#.12..34......56..78"));
    OK(cudaFree(box.ptr));
}

static void host_memory() {
    int *pinned, *mapped;
    OK(cudaHostAlloc(&pinned, 16, cudaHostAllocMapped));
    memset(pinned, 0, 16);
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    add_index<<<1, 4>>>(mapped);
    OK(cudaDeviceSynchronize());
    EQUAL(pinned[3], 3);
    EQUAL(attributes_of(pinned).type, cudaMemoryTypeHost);
    HOLDS(attributes_of(pinned + 1).hostPointer == pinned + 1);
    OK(cudaFreeHost(pinned));

    alignas(4096) static int ordinary[1024] = {5, 5, 5, 5};
    EQUAL(attributes_of(ordinary).type, cudaMemoryTypeUnregistered);
    EQUAL(attributes_of(ordinary).device, cudaInvalidDeviceId);
    OK(cudaHostRegister(ordinary, sizeof ordinary, cudaHostRegisterMapped));
    FAILS(cudaHostRegister(ordinary, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostGetDevicePointer(&mapped, ordinary, 0));
    add_index<<<1, 4>>>(mapped);
    OK(cudaDeviceSynchronize());
    EQUAL(ordinary[2], 7);
    OK(cudaHostUnregister(ordinary));
}

static void managed_memory() {
    int *values;
    OK(cudaMallocManaged(&values, 16));
    for (int i = 0; i < 4; i++)
        values[i] = 100;
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(cudaMemAdvise(values, 16, cudaMemAdviseSetPreferredLocation, device));
    OK(cudaMemPrefetchAsync(values, 16, device, 0));
    add_index<<<1, 4>>>(values);
    OK(cudaDeviceSynchronize());
    EQUAL(values[3], 103);
    EQUAL(attributes_of(values).type, cudaMemoryTypeManaged);
    OK(cudaFree(values));
}

static uint64_t pool_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
    uint64_t value;
    OK(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
}

static void pools() {
    cudaMemPool_t usual, own, current;
    OK(cudaDeviceGetDefaultMemPool(&usual, 0));
    uint64_t threshold = 1 << 20;
    OK(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &threshold));
    EQUAL(pool_attribute(usual, cudaMemPoolAttrReleaseThreshold), threshold);
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    OK(cudaMemPoolCreate(&own, &properties));

    int *first, *second;
    OK(cudaMallocFromPoolAsync(&first, 1024, own, 0));
    OK(cudaDeviceSetMemPool(0, own));
    OK(cudaMallocAsync(&second, 512, 0));
    OK(cudaMemsetAsync(second, 0, 512));
    add_index<<<1, 4>>>(second);
    EQUAL(fetch(second + 2), 2);
    EQUAL(attributes_of(second).type, cudaMemoryTypeDevice);
    OK(cudaFreeAsync(first, 0));
    OK(cudaDeviceSynchronize());
    EQUAL(pool_attribute(own, cudaMemPoolAttrUsedMemCurrent), 512);
    EQUAL(pool_attribute(own, cudaMemPoolAttrUsedMemHigh), 1536);
    EQUAL(pool_attribute(usual, cudaMemPoolAttrUsedMemHigh), 0);
    OK(cudaFree(second));
    OK(cudaMemPoolTrimTo(own, 0));
    OK(cudaMemPoolDestroy(own));
    OK(cudaDeviceGetMemPool(&current, 0));
    HOLDS(current == usual);
    FAILS(cudaMemPoolDestroy(usual), cudaErrorInvalidValue);
}

int main() {
    linear_copies();
    odd_allocations();
    pitched_copies();
    box_copies();
    host_memory();
    managed_memory();
    pools();
}
