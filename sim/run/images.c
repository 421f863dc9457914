#include "sim/run/images.h"

#include <stdlib.h>

static View **views;
static size_t capacity;
static size_t used_count;
static size_t first_free; /* none before this is */

uint64_t view_register(View *view) {
    while (first_free < capacity && views[first_free])
        first_free++;
    if (first_free == capacity) {
        size_t extra = capacity + 16;
        View **grown = (View **)realloc((void *)views, (capacity + extra) * sizeof *views);
        if (!grown)
            return 0;
        memset((void *)(grown + capacity), 0, extra * sizeof *views);
        views = grown;
        capacity += extra;
    }
    used_count++;
    views[first_free] = view;
    return first_free + 1;
}

void view_unregister(uint64_t handle) {
    views[handle - 1] = NULL;
    first_free = handle - 1 < first_free ? handle - 1 : first_free;
    if (--used_count)
        return;
    free((void *)views);
    views = NULL;
    capacity = first_free = 0;
}

View *view_at(uint64_t handle) {
    return handle - 1 < capacity ? views[handle - 1] : NULL;
}
