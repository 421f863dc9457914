/* The command is built without OpenCL's headers, so the few names that it needs are here. */
#include "cli/opencl_devices.h"

#include "toolkit/opencl.h"

#include <dlfcn.h>

typedef struct Handle Handle;
typedef int ListPlatforms(unsigned room, Handle **platforms, unsigned *count);
typedef int Query(Handle *handle, unsigned name, size_t room, void *value, size_t *size);

/* Every platform and device starts with the table of cl_khr_icd, which starts so. */
struct Handle {
    const struct {
        ListPlatforms *list_platforms;
        Query *query_platform;
        int (*list_devices)(Handle *platform, uint64_t types, unsigned room, Handle **devices,
                            unsigned *count);
        Query *query_device;
    } *table;
};

enum { MOST_HANDLES = 64 };

typedef enum Form { TEXT, NUMBER, TRUTH, SIZES } Form;

typedef struct Property {
    const char *key;
    unsigned name; /* as CL/cl.h numbers it */
    Form form;
} Property;

static const Property PLATFORM_PROPERTIES[] = {
    {"name", 0x0902, TEXT}, {"vendor", 0x0903, TEXT}, {"version", 0x0901, TEXT}, {0}};

static const Property DEVICE_PROPERTIES[] = {
    {"name", 0x102B, TEXT},
    {"version", 0x102F, TEXT},
    {"driver_version", 0x102D, TEXT},
    {"language", 0x103D, TEXT},
    {"compute_units", 0x1002, NUMBER},
    {"clock_mhz", 0x100C, NUMBER},
    {"memory_bytes", 0x101F, NUMBER},
    {"largest_buffer_bytes", 0x1010, NUMBER},
    {"local_bytes", 0x1023, NUMBER},
    {"constant_bytes", 0x1020, NUMBER},
    {"work_items_per_group", 0x1004, NUMBER},
    {"largest_work_group", 0x1005, SIZES},
    {"images", 0x1016, TRUTH},
    {"compiler", 0x1028, TRUTH},
    {"extensions", 0x1030, TEXT},
    {0},
};

/* Numbers of any width are read into zeroed, little-endian words. */
static json_t *describe(Arena *arena, Handle *handle, Query *query, const Property *property) {
    json_t *description = json_object();
    for (; property->key; property++) {
        size_t size = 0;
        query(handle, property->name, 0, NULL, &size);
        json_int_t *words = ALLOCATE(arena, json_int_t, size / sizeof(json_int_t) + 3);
        query(handle, property->name, size, words, NULL);
        json_object_set_new(description, property->key,
                            property->form == TEXT     ? json_text(arena, (const char *)words)
                            : property->form == NUMBER ? json_integer(words[0])
                            : property->form == TRUTH
                                ? json_boolean(words[0])
                                : json_pack("[III]", words[0], words[1], words[2]));
    }
    return description;
}

static json_t *describe_platform(Arena *arena, Handle *platform) {
    Handle *devices[MOST_HANDLES];
    unsigned count = 0;
    if (platform->table->list_devices(platform, UINT32_MAX, MOST_HANDLES, devices, &count) != 0)
        count = 0;
    json_t *list = json_array();
    for (unsigned i = 0; i < min_u32(count, MOST_HANDLES); i++)
        json_array_append_new(
            list, describe(arena, devices[i], platform->table->query_device, DEVICE_PROPERTIES));
    json_t *description =
        describe(arena, platform, platform->table->query_platform, PLATFORM_PROPERTIES);
    json_object_set_new(description, "devices", list);
    return description;
}

static unsigned list_platforms(const char *path, const char *function, Handle **platforms) {
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    ListPlatforms *list = library ? (ListPlatforms *)dlsym(library, function) : NULL;
    unsigned count = 0;
    return list && list(MOST_HANDLES, platforms, &count) == 0 ? min_u32(count, MOST_HANDLES) : 0;
}

json_t *describe_opencl_platforms(Arena *arena) {
    Handle *ours[MOST_HANDLES];
    Handle *offered[MOST_HANDLES];
    unsigned our_count =
        list_platforms(find_opencl_platform(arena), "clIcdGetPlatformIDsKHR", ours);
    unsigned count = list_platforms(find_opencl_loader(arena), "clGetPlatformIDs", offered);
    json_t *list = json_array();
    for (unsigned i = 0; i < our_count; i++)
        json_array_append_new(list, describe_platform(arena, ours[i]));
    for (unsigned i = 0; i < count; i++)
        if (!our_count || offered[i]->table != ours[0]->table)
            json_array_append_new(list, describe_platform(arena, offered[i]));
    return list;
}
