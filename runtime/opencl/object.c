#include "opencl/object.h"

#include <pthread.h>
#include <search.h>

/* Guards the tree, and every object's counts and farewells. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live_objects;

static int compare_addresses(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *create_object(Kind kind, size_t size, cl_context context, void (*destroy)(void *)) {
    Object *object = calloc(1, size);
    if (!object)
        return NULL;
    *object = (Object){&dispatch_table, kind, 1, 1, context, NULL, destroy};
    pthread_mutex_lock(&lock);
    bool is_listed = tsearch(object, &live_objects, compare_addresses);
    pthread_mutex_unlock(&lock);
    if (!is_listed) {
        free(object);
        return NULL;
    }
    hold(context);
    return object;
}

void *finish_creating(void *object, cl_int code, cl_int *error) {
    if (code != CL_SUCCESS)
        drop(object);
    return with_error(code == CL_SUCCESS ? object : NULL, code, error);
}

static bool is_live(const Object *object, Kind kind) {
    return tfind(object, &live_objects, compare_addresses) && object->kind == kind;
}

cl_int check_object(const void *handle, Kind kind) {
    pthread_mutex_lock(&lock);
    bool is_valid = is_live(handle, kind);
    pthread_mutex_unlock(&lock);
    return is_valid ? CL_SUCCESS : kind;
}

cl_int retain_object(void *handle, Kind kind) {
    Object *object = handle;
    pthread_mutex_lock(&lock);
    bool is_valid = is_live(object, kind);
    if (is_valid) {
        object->public_count++;
        object->count++;
    }
    pthread_mutex_unlock(&lock);
    return is_valid ? CL_SUCCESS : kind;
}

cl_int release_object(void *handle, Kind kind) {
    Object *object = handle;
    pthread_mutex_lock(&lock);
    bool is_valid = is_live(object, kind) && object->public_count;
    if (is_valid)
        object->public_count--;
    pthread_mutex_unlock(&lock);
    drop(is_valid ? object : NULL);
    return is_valid ? CL_SUCCESS : kind;
}

void *hold(void *object) {
    pthread_mutex_lock(&lock);
    if (object)
        ((Object *)object)->count++;
    pthread_mutex_unlock(&lock);
    return object;
}

static void say_farewells(Object *object) {
    while (object->farewells) {
        Farewell *farewell = object->farewells;
        object->farewells = farewell->next;
        if (object->kind == KIND_MEMORY)
            ((void (*)(cl_mem, void *))farewell->function)((cl_mem)object, farewell->data);
        else
            ((void (*)(cl_context, void *))farewell->function)((cl_context)object, farewell->data);
        free(farewell);
    }
}

void drop(void *object) {
    Object *dropped = object;
    if (!dropped)
        return;
    pthread_mutex_lock(&lock);
    bool is_last = --dropped->count == 0;
    if (is_last)
        tdelete(dropped, &live_objects, compare_addresses);
    pthread_mutex_unlock(&lock);
    if (!is_last)
        return;
    say_farewells(dropped);
    if (dropped->destroy)
        dropped->destroy(dropped);
    drop(dropped->context);
    free(dropped);
}

cl_int add_farewell(void *handle, Kind kind, void (*function)(void), void *data) {
    TRY(check_object(handle, kind));
    REQUIRE(function, INVALID_VALUE);
    Object *object = handle;
    Farewell *farewell = malloc(sizeof *farewell);
    REQUIRE(farewell, OUT_OF_HOST_MEMORY);
    pthread_mutex_lock(&lock);
    *farewell = (Farewell){object->farewells, function, data};
    object->farewells = farewell;
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

cl_int give(Reply reply, const void *value, size_t size) {
    REQUIRE(!reply.value || reply.room >= size, INVALID_VALUE);
    if (reply.value && size)
        memcpy(reply.value, value, size);
    if (reply.size)
        *reply.size = size;
    return CL_SUCCESS;
}

cl_int read_properties(const void *list, const cl_ulong *known, Properties *properties) {
    *properties = (Properties){0};
    if (!list)
        return CL_SUCCESS;
    const cl_ulong *words = list;
    size_t count = 0;
    for (unsigned seen = 0; words[count]; count += 2) {
        unsigned index = 0;
        while (known[index] && known[index] != words[count])
            index++;
        REQUIRE(known[index] && !(seen >> index & 1), INVALID_PROPERTY);
        seen |= 1U << index;
    }
    properties->size = (count + 1) * sizeof *words;
    memcpy(properties->words, words, properties->size);
    return CL_SUCCESS;
}

cl_ulong property_or(const Properties *properties, cl_ulong name, cl_ulong otherwise) {
    for (const cl_ulong *pair = properties->words; *pair; pair += 2)
        if (*pair == name)
            return pair[1];
    return otherwise;
}
