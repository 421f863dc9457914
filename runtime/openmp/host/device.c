#include "device.h"

#include <stdlib.h>
#include <time.h>

enum { LARGEST_SPARE_BLOCK = 4 << 20 };

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static Device **devices;

static int attribute(const Location *location, const Device *device, CUdevice_attribute which) {
    int value = 0;
    check(location, cuda.cuDeviceGetAttribute(&value, which, device->handle), "open the device");
    return value;
}

static Device *open_device(const Location *location, int number) {
    Device *device = resize(NULL, sizeof *device);
    *device = (Device){.number = number, .lock = PTHREAD_MUTEX_INITIALIZER};
    check(location, cuda.cuDeviceGet(&device->handle, number), "open the device");
    check(location, cuda.cuDevicePrimaryCtxRetain(&device->context, device->handle),
          "open the device");
    device->multiprocessor_count =
        attribute(location, device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    device->reads_host_memory =
        attribute(location, device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    device->max_teams = read_device_limit("OMP_NUM_TEAMS", number);
    device->teams_thread_limit = read_device_limit("OMP_TEAMS_THREAD_LIMIT", number);
    device->thread_limit = read_device_limit("OMP_THREAD_LIMIT", number);
    return device;
}

Device *used_device(int number) {
    pthread_mutex_lock(&devices_lock);
    Device *device = devices && number < cuda.device_count ? devices[number] : NULL;
    pthread_mutex_unlock(&devices_lock);
    return device;
}

static Device *use_device(const Location *location, int number) {
    pthread_mutex_lock(&devices_lock);
    size_t size = (size_t)cuda.device_count * sizeof(Device *);
    if (!devices)
        devices = (Device **)memset(resize(NULL, size), 0, size);
    if (!devices[number])
        devices[number] = open_device(location, number);
    Device *device = devices[number];
    pthread_mutex_unlock(&devices_lock);
    return device;
}

void lock_device(const Construct *construct) {
    pthread_mutex_lock(&construct->device->lock);
}

void unlock_device(const Construct *construct) {
    pthread_mutex_unlock(&construct->device->lock);
}

Construct start_construct(const Location *location, int number) {
    Device *device = use_device(location, number);
    Construct construct = {.location = location, .device = device};
    check(location, cuda.cuCtxPushCurrent_v2(device->context), "use the device");
    lock_device(&construct);
    Queue *queue = device->idle_queues;
    if (!queue) {
        queue = memset(resize(NULL, sizeof *queue), 0, sizeof *queue);
        check(location, cuda.cuStreamCreate(&queue->stream, CU_STREAM_NON_BLOCKING),
              "create a stream");
    }
    device->idle_queues = queue->next;
    construct.queue = queue;
    construct.serial = queue->serial = ++device->serial;
    return construct;
}

void wait_for_work(Construct *construct) {
    if (construct->has_work)
        check(construct->location, cuda.cuStreamSynchronize(construct->queue->stream),
              "finish a copy");
    construct->has_work = false;
}

void finish_construct(Construct *construct) {
    wait_for_work(construct);
    construct->queue->serial = 0;
    construct->queue->next = construct->device->idle_queues;
    construct->device->idle_queues = construct->queue;
    unlock_device(construct);
    CUcontext context;
    cuda.cuCtxPopCurrent_v2(&context);
}

/* ---- Memory ---- */

static void free_block(const Construct *construct, Block *block) {
    if (block->size)
        check(construct->location, cuda.cuMemFree_v2(block->address), "free device memory");
    *block = (Block){0};
}

void free_spare_blocks(const Construct *construct) {
    for (unsigned i = 0; i < SPARE_BLOCK_COUNT; i++)
        free_block(construct, &construct->device->spare_blocks[i]);
}

CUdeviceptr try_allocate(const Construct *construct, size_t size) {
    CUdeviceptr address = 0;
    CUresult result = cuda.cuMemAlloc_v2(&address, size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        free_spare_blocks(construct);
        result = cuda.cuMemAlloc_v2(&address, size);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_INVALID_VALUE)
        return 0;
    check(construct->location, result, "allocate device memory");
    return address;
}

Block allocate(const Construct *construct, size_t size, const char *name) {
    Block *spares = construct->device->spare_blocks;
    for (Block *spare = spares; spare < spares + SPARE_BLOCK_COUNT; spare++) {
        if (spare->size == size) {
            spare->size = 0;
            return (Block){spare->address, size};
        }
    }
    Block block = {try_allocate(construct, size), size};
    if (block.address)
        return block;
    size_t free = 0;
    size_t total = 0;
    cuda.cuMemGetInfo_v2(&free, &total);
    stop(construct->location,
         "device %d is out of memory: '%.*s' needs %zu bytes, and %zu of its %zu are free",
         construct->device->number, STRING_ARGUMENTS(item_name(name)), size, free, total);
}

void release(const Construct *construct, Block block) {
    Device *device = construct->device;
    if (block.size > LARGEST_SPARE_BLOCK || !block.size) {
        free_block(construct, &block);
        return;
    }
    Block *place = device->spare_blocks;
    while (place < device->spare_blocks + SPARE_BLOCK_COUNT && place->size)
        place++;
    if (place == device->spare_blocks + SPARE_BLOCK_COUNT)
        place = &device->spare_blocks[device->next_spare++ % SPARE_BLOCK_COUNT];
    free_block(construct, place);
    *place = block;
}

double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void end_copy(Construct *construct, CUresult result, const char *direction, size_t size,
                     const char *name, double start) {
    if (result)
        stop(construct->location, "cannot copy '%.*s' (%zu bytes) %s device %d: %s",
             STRING_ARGUMENTS(item_name(name)), size, direction, construct->device->number,
             error_text(result));
    construct->has_work = true;
    if (!cuda.traces)
        return;
    wait_for_work(construct);
    trace(construct->location, "copy %.*s %s device %d: %zu bytes, %.1f us",
          STRING_ARGUMENTS(item_name(name)), direction, construct->device->number, size,
          microseconds() - start);
}

void copy_to_device(Construct *construct, CUdeviceptr to, const void *from, size_t size,
                    const char *name) {
    double start = cuda.traces ? microseconds() : 0;
    end_copy(construct, cuda.cuMemcpyHtoDAsync_v2(to, from, size, construct->queue->stream), "to",
             size, name, start);
}

void copy_to_host(Construct *construct, void *to, CUdeviceptr from, size_t size, const char *name) {
    double start = cuda.traces ? microseconds() : 0;
    end_copy(construct, cuda.cuMemcpyDtoHAsync_v2(to, from, size, construct->queue->stream), "from",
             size, name, start);
    wait_for_work(construct);
}
