#include "unified.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { REGISTER_FOR_DEVICE = 0x2, REGISTER_READ_ONLY = 0x8 };

typedef struct Area {
    Range range;
    unsigned flags;
    bool is_pinned;
} Area;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Area *areas;
static size_t area_count;
static size_t area_capacity;

/* Private data, but not that of the system's libraries, of which the driver's alone is huge. */
static bool is_programs_own(const char *permissions, const char *path) {
    if (permissions[0] != 'r' || permissions[2] == 'x' || permissions[3] != 'p')
        return false;
    const char *slash = strrchr(path, '/');
    if (!slash)
        return permissions[1] == 'w';
    return strncmp(path, "/dev/", strlen("/dev/")) != 0 &&
           strncmp(path, "/usr/lib", strlen("/usr/lib")) != 0 &&
           strncmp(slash, "/libcuda.", strlen("/libcuda.")) != 0 &&
           strncmp(slash, "/libnv", strlen("/libnv")) != 0;
}

static void list_areas(const Location *location) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        stop(location, "unified shared memory needs /proc/self/maps on this system");
    char *line = NULL;
    size_t capacity = 0;
    area_count = 0;
    while (getline(&line, &capacity, maps) > 0) {
        char *next = line;
        Area area = {.range.begin = strtoull(next, &next, 16)};
        area.range.end = strtoull(next + 1, &next, 16);
        const char *permissions = next + 1;
        const char *path = strchr(permissions, '/');
        if (!is_programs_own(permissions, path ? path : ""))
            continue;
        area.flags = REGISTER_FOR_DEVICE | (permissions[1] == 'w' ? 0 : REGISTER_READ_ONLY);
        if (area_count == area_capacity) {
            area_capacity = 2 * area_capacity + 64;
            areas = resize(areas, area_capacity * sizeof area);
        }
        areas[area_count++] = area;
    }
    free(line);
    fclose(maps);
}

/* What cannot be pinned is mostly the driver's own. Should a kernel touch it, that is a fault. */
void pin_host_memory(Construct *construct) {
    wait_for_work(construct);
    pthread_mutex_lock(&lock);
    list_areas(construct->location);
    for (Area *area = areas; area < areas + area_count; area++)
        area->is_pinned = !cuda.cuMemHostRegister_v2(
            (void *)area->range.begin, area->range.end - area->range.begin, area->flags);
}

void unpin_host_memory(void) {
    for (const Area *area = areas; area < areas + area_count; area++)
        if (area->is_pinned)
            cuda.cuMemHostUnregister((void *)area->range.begin);
    pthread_mutex_unlock(&lock);
}
