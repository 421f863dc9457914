/* Addresses that a program reserves, and the memory that it maps at them. */
#define _GNU_SOURCE
#include "sim/driver/driver.h"

#include <sys/mman.h>
#include <unistd.h>

enum { GRANULARITY = 2 << 20 };

typedef struct Memory {
    Object object;
    int file;
    size_t size;
} Memory;

typedef struct Reservation {
    Object object;
    uintptr_t start;
    size_t size;
} Reservation;

/* The parent of every reservation. */
static Object *reservations;

static bool is_granular(size_t size) {
    return size % GRANULARITY == 0;
}

static bool block_off(uintptr_t address, size_t size) {
    return mmap((void *)address, size, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static Reservation *reservation_of(uintptr_t address, size_t size) {
    for (Object *object = reservations ? reservations->children : NULL; object;
         object = object->next) {
        Reservation *reservation = (Reservation *)object;
        if (region_holds(&(Region){.start = reservation->start, .size = reservation->size}, address,
                         size))
            return reservation;
    }
    return NULL;
}

static void release_reservation(void *object) {
    const Reservation *reservation = object;
    allocations_free_owned(reservation);
    munmap((void *)reservation->start, reservation->size);
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const void *properties, int option) {
    (void)option;
    REQUIRE(properties, INVALID_VALUE);
    return GIVE(granularity, GRANULARITY);
}

/* The address that the caller would like is only a hint. */
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
    (void)hint;
    ENTER();
    REQUIRE(address && size && is_granular(size) && !flags &&
                (!alignment || is_power_of_two(alignment)),
            INVALID_VALUE);
    alignment = alignment > GRANULARITY ? alignment : GRANULARITY;
    reservations =
        reservations ? reservations : object_create(OBJECT_RESERVATION, sizeof(Object), NULL, NULL);
    REQUIRE(reservations && size < SIZE_MAX - alignment, OUT_OF_MEMORY);
    char *span =
        mmap(NULL, size + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(span != MAP_FAILED, OUT_OF_MEMORY);
    size_t before = -(uintptr_t)span & (alignment - 1);
    Reservation *reservation =
        object_create(OBJECT_RESERVATION, sizeof(Reservation), reservations, release_reservation);
    munmap(span, reservation ? before : size + alignment);
    REQUIRE(reservation, OUT_OF_MEMORY);
    munmap(span + before + size, alignment - before);
    reservation->start = (uintptr_t)span + before;
    reservation->size = size;
    return GIVE(address, reservation->start);
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    ENTER();
    Reservation *reservation = reservation_of(address, size);
    REQUIRE(reservation && reservation->size == size, INVALID_VALUE);
    object_destroy(reservation);
    return CUDA_SUCCESS;
}

static void release_memory(void *object) {
    const Memory *memory = object;
    if (memory->file >= 0)
        close(memory->file);
}

CUresult cuMemCreate(unsigned long long *handle, size_t size, const void *properties,
                     unsigned long long flags) {
    ENTER();
    REQUIRE(handle && size && is_granular(size) && properties && !flags, INVALID_VALUE);
    REQUIRE(size <= DEVICE_MEMORY_SIZE - allocations_total_size(), OUT_OF_MEMORY);
    Memory *memory = object_create(OBJECT_MEMORY, sizeof(Memory), NULL, release_memory);
    REQUIRE(memory, OUT_OF_MEMORY);
    memory->size = size;
    memory->file = memfd_create("llptx sim", MFD_CLOEXEC);
    if (memory->file >= 0 && ftruncate(memory->file, (off_t)size) == 0)
        return GIVE(handle, (uintptr_t)memory);
    object_destroy(memory);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

/* Its mappings keep the memory alive. */
CUresult cuMemRelease(unsigned long long handle) {
    return destroy_handle(OBJECT_MEMORY, (const void *)(uintptr_t)handle);
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, unsigned long long handle,
                  unsigned long long flags) {
    ENTER();
    const Memory *memory = object_find(OBJECT_MEMORY, (const void *)(uintptr_t)handle);
    Reservation *reservation = reservation_of(address, size);
    REQUIRE(memory && reservation && size && size <= memory->size && is_granular(address | size) &&
                !offset && !flags,
            INVALID_VALUE);
    void *start = (void *)(uintptr_t)address;
    Allocation *allocation = allocation_register(ALLOCATION_MAPPED, start, size, reservation);
    REQUIRE(allocation, INVALID_VALUE);
    if (mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory->file, 0) !=
        MAP_FAILED)
        return CUDA_SUCCESS;
    allocation_free(allocation);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

/* What is mapped can always be read and written. */
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const void *descriptions, size_t count) {
    ENTER();
    REQUIRE(descriptions && count && reservation_of(address, size) &&
                is_device_range(address, size),
            INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    ENTER();
    REQUIRE(size && reservation_of(address, size) && is_device_range(address, size), INVALID_VALUE);
    REQUIRE(allocation_near(address)->low == address &&
                allocation_near(address + size - 1)->high == address + size,
            INVALID_VALUE);
    for (uintptr_t next = address; next < address + size;) {
        Allocation *allocation = allocation_near(next);
        next = allocation->high;
        allocation_free(allocation);
    }
    return block_off(address, size) ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}
