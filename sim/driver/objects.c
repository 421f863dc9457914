/* The driver's lock, and the objects that handles name. */
#define _GNU_SOURCE
#include "sim/driver/driver.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;
static Settings settings;
static void *live_objects;
static Object process;

CUresult lock_driver(void) {
    pthread_mutex_lock(&lock);
    return is_initialized ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

void unlock_driver(const CUresult *entered) {
    (void)entered;
    pthread_mutex_unlock(&lock);
}

const Settings *driver_settings(void) {
    return &settings;
}

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0, INVALID_VALUE);
    pthread_mutex_lock(&lock);
    bool is_ready = is_initialized = is_initialized || settings_read(&settings);
    pthread_mutex_unlock(&lock);
    return is_ready ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* A program may end without waiting for its kernels. */
__attribute__((destructor)) static void show_last_output(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (Object *object = process.children; object; object = object->next)
        if (object->kind == OBJECT_CONTEXT)
            session_flush_output(&((Context *)object)->session);
    pthread_mutex_unlock(&lock);
}

static int compare_addresses(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *object_create(ObjectKind kind, size_t size, void *parent, void (*release)(void *object)) {
    Object *object = calloc(1, size);
    if (!object || !tsearch(object, &live_objects, compare_addresses)) {
        free(object);
        return NULL;
    }
    Object *owner = parent ? parent : &process;
    *object = (Object){.kind = kind, .release = release, .parent = owner, .next = owner->children};
    if (object->next)
        object->next->previous = object;
    owner->children = object;
    return object;
}

void object_destroy_children(void *object) {
    for (Object *child = ((Object *)object)->children, *next; child; child = next) {
        next = child->next;
        object_destroy(child);
    }
}

void object_destroy(void *pointer) {
    Object *object = pointer;
    object_destroy_children(object);
    if (object->release)
        object->release(object);
    *(object->previous ? &object->previous->next : &object->parent->children) = object->next;
    if (object->next)
        object->next->previous = object->previous;
    tdelete(object, &live_objects, compare_addresses);
    free(object);
}

void *object_find(ObjectKind kind, const void *handle) {
    Object *const *node = tfind(handle, &live_objects, compare_addresses);
    return node && (*node)->kind == kind ? *node : NULL;
}

CUresult destroy_handle(ObjectKind kind, const void *handle) {
    ENTER();
    Object *object = object_find(kind, handle);
    REQUIRE(object, INVALID_HANDLE);
    object_destroy(object);
    return CUDA_SUCCESS;
}
