/* A device, and one construct's use of it. Constructs on different threads run side by side, each
 * on a stream of its own, and a construct's work is done when it returns. */
#ifndef OPENMP_HOST_DEVICE_H
#define OPENMP_HOST_DEVICE_H

#include "opt/openmp/protocol.h"
#include "platform.h"
#include "ranges.h"

#include <pthread.h>

typedef struct Block {
    CUdeviceptr address;
    size_t size;
} Block;

typedef struct Queue {
    struct Queue *next; /* among the idle ones */
    CUstream stream;
    uint64_t serial;   /* of the construct that has it; zero if it is idle */
    Block launch;      /* a Launch, and room for its records */
    Settings settings; /* what that holds */
} Queue;

enum { SPARE_BLOCK_COUNT = 32 };

typedef struct Device {
    int number;
    CUdevice handle;
    CUcontext context;
    int multiprocessor_count;
    bool reads_host_memory;
    /* From the environment; zero if they are not set. */
    int max_teams;
    int teams_thread_limit;
    int thread_limit;

    pthread_mutex_t lock; /* guards what follows, and all that it leads to */
    uint64_t serial;      /* of the latest construct */
    Queue *idle_queues;
    Block spare_blocks[SPARE_BLOCK_COUNT]; /* freed, and kept since the driver is slow */
    unsigned next_spare;
    Ranges mappings;
    Ranges kernels;
    Ranges modules;
    uint64_t image_serial; /* of the last image that has been loaded */
} Device;

typedef struct Construct {
    const Location *location; /* null for a routine */
    Device *device;
    Queue *queue;
    uint64_t serial;
    bool has_work; /* on its stream, perhaps unfinished */
} Construct;

/* The device with a number below device_count(), or null if it has never been used. */
Device *used_device(int number);

/* Returns with the device locked, and its context current. */
Construct start_construct(const Location *location, int number);

/* Waits for the construct's work. The device must be locked, and then is not. */
void finish_construct(Construct *construct);

void lock_device(const Construct *construct);
void unlock_device(const Construct *construct);
void wait_for_work(Construct *construct);

/* These need the lock. The first returns zero if there is no room; the second stops, naming one of
 * Clauses.names. What is released must be idle. */
CUdeviceptr try_allocate(const Construct *construct, size_t size);
Block allocate(const Construct *construct, size_t size, const char *name);
void release(const Construct *construct, Block block);
void free_spare_blocks(const Construct *construct);

/* The first may finish later, but has read the host's memory unless the program has pinned that. */
void copy_to_device(Construct *construct, CUdeviceptr to, const void *from, size_t size,
                    const char *name);
void copy_to_host(Construct *construct, void *to, CUdeviceptr from, size_t size, const char *name);

/* For traces. */
double microseconds(void);

#endif
