/* A construct with `nowait` or `depend` arrives within a task of libomp's, which orders it. */
#include "constructs.h"

#include "clauses.h"
#include "launch.h"
#include "snapshots.h"

#include <inttypes.h>
#include <stdlib.h>

void refuse_device(const Location *location, int64_t number) {
    if (number == INVALID_DEVICE)
        stop(location, "the device is omp_invalid_device");
    stop(location, "there is no device %" PRId64 "; the host, which comes after the last, is %d",
         number, device_count());
}

int choose_device(const Location *location, int64_t number) {
    int count = device_count();
    if (!has_device_code)
        stop(location, "the program has no device code; link it with `llptx cc -fopenmp`");
    if (!count && cuda.is_mandatory)
        stop(location, "offloading is mandatory, and there is no device: %s", cuda.why_no_device);
    if (number == -1)
        number = omp_get_default_device();
    if (!count && number != INVALID_DEVICE)
        return ON_HOST;
    if (number == count || number == -1)
        return ON_HOST;
    if (number < 0 || number > count)
        refuse_device(location, number);
    return (int)number;
}

static void run_region(const Location *location, int device, const void *region,
                       const Clauses *clauses, const KernelArguments *arguments) {
    Items items = list_items(location, clauses);
    Construct construct = open_construct(location, device);
    enter_items(&construct, &items);
    launch_region(&construct, region, clauses, arguments);
    exit_items(&construct, &items);
    finish_construct(&construct);
    free(items.items);
}

/* Returns nonzero to have the region run on the host. */
EXPORTED int __tgt_target_kernel(const Location *location, int64_t number, int32_t teams,
                                 int32_t threads, const void *region,
                                 const KernelArguments *arguments) {
    (void)teams;
    (void)threads;
    Clauses clauses = {arguments->count, arguments->bases, arguments->begins, arguments->sizes,
                       arguments->types, arguments->names, arguments->mappers};
    if (rehearse(&clauses))
        return 0;
    int device = choose_device(location, number);
    if (device != ON_HOST)
        run_region(location, device, region, &clauses, arguments);
    drop_snapshots(&clauses);
    return device == ON_HOST;
}

typedef void Action(Construct *construct, const Items *items);

static void move_data(const Location *location, int64_t number, Clauses clauses, Action *action) {
    int device = choose_device(location, number);
    if (device == ON_HOST)
        return;
    Items items = list_items(location, &clauses);
    Construct construct = open_construct(location, device);
    action(&construct, &items);
    for (uint32_t i = 0; i < clauses.count && action == enter_items; i++) {
        Item item = item_at(&clauses, i);
        if (item.type & MAP_RETURN)
            clauses.bases[i] = (void *)translate_base(&construct, &item);
    }
    finish_construct(&construct);
    free(items.items);
}

#define DATA_ENTRY(name, action)                                                                   \
    EXPORTED void name(const Location *location, int64_t device, uint32_t count, void **bases,     \
                       void **begins, const int64_t *sizes, const uint64_t *types,                 \
                       const char **names, Mapper **mappers) {                                     \
        move_data(location, device, (Clauses){count, bases, begins, sizes, types, names, mappers}, \
                  action);                                                                         \
    }

/* NOLINTBEGIN(readability-identifier-naming) */
DATA_ENTRY(__tgt_target_data_begin_mapper, enter_items)
DATA_ENTRY(__tgt_target_data_begin_nowait_mapper, enter_items)
DATA_ENTRY(__tgt_target_data_end_mapper, exit_items)
DATA_ENTRY(__tgt_target_data_end_nowait_mapper, exit_items)
DATA_ENTRY(__tgt_target_data_update_mapper, update_items)
DATA_ENTRY(__tgt_target_data_update_nowait_mapper, update_items)
/* NOLINTEND(readability-identifier-naming) */
