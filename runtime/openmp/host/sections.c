/* Array sections that are not contiguous, which only `target update` can have. */
#include "clauses.h"

/* The driver has the host's code call this, where clang would put `strides` in place of the first
 * element's address. That address makes the first indices needless, so two of them are reused. */
EXPORTED void __llptx_omp_describe(void **begin, Stride *strides, uint64_t count) {
    strides[0].first = (uintptr_t)*begin;
    strides[1].first = count;
    *begin = strides;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each dimension */
static void add_runs(Items *items, Item run, const Stride *strides, size_t count) {
    if (!count) {
        add_item(items, run);
        return;
    }
    for (uint64_t i = 0; i < strides->count; i++, run.begin += strides->bytes)
        add_runs(items, run, strides + 1, count - 1);
}

void add_strided_items(Items *items, Item item) {
    const Stride *strides = (const Stride *)item.begin;
    size_t count = strides[1].first - 1;
    Item run = {item.base, strides[0].first, strides[count].bytes, item.type & ~MAP_STRIDED,
                item.name};
    while (count && strides[count - 1].bytes == run.size)
        run.size *= strides[--count].count;
    add_runs(items, run, strides, count);
}
