#include "cli/commands.h"
#include "cli/opencl_devices.h"
#include "driver/files.h"

static const char HELP[] =
    "usage: llptx devices [--json]\n"
    "\n"
    "  llptx devices --json\n"
    "\n"
    "Prints the properties of each GPU, of the simulator, and of the devices\n"
    "of each OpenCL platform.\n"
    "LLPTX_DEVICE=gpu or sim leaves out the other kind.\n" JSON_HELP;

typedef struct Property {
    const char *key; /* with spaces for the underscores, it is the label too */
    CUdevice_attribute attribute;
    unsigned count; /* 3 for x, y and z; 0 for a yes or a no */
} Property;

static const Property PROPERTIES[] = {
    {"multiprocessors", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1},
    {"clock_khz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1},
    {"memory_clock_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1},
    {"memory_bus_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 1},
    {"l2_cache_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1},
    {"constant_bytes", CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 1},
    {"warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE, 1},
    {"largest_grid", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 3},
    {"largest_block", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 3},
    {"threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1},
    {"registers_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 1},
    {"shared_bytes_per_block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 1},
    {"shared_bytes_per_block_on_request", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 1},
    {"blocks_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 1},
    {"threads_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 1},
    {"registers_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 1},
    {"shared_bytes_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
     1},
    {"copy_engines", CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 1},
    {"concurrent_kernels", CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 0},
    {"managed_memory", CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 0},
    {"cooperative_launch", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 0},
    {"cluster_launch", CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 0},
    {"error_correction", CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 0},
    {"integrated", CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
    {"kernel_time_limit", CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 0},
};

static json_t *value_of(const Device *device, const Property *property) {
    unsigned first = device_attribute(device, property->attribute);
    if (property->count < 3)
        return property->count ? json_integer(first) : json_boolean(first);
    return json_pack("[iii]", first, device_attribute(device, property->attribute + 1),
                     device_attribute(device, property->attribute + 2));
}

static json_t *describe_device(Arena *arena, const Device *device, const char *kind, int index) {
    size_t memory = 0;
    device->cuDeviceTotalMem_v2(&memory, device->handle);
    unsigned capability = device_capability(device);
    json_t *description = json_pack("{ss si so ss ss sI}", "kind", kind, "index", index, "name",
                                    json_text(arena, device_name(arena, device)), "architecture",
                                    arena_format(arena, "sm_%u", capability), "compute_capability",
                                    arena_format(arena, "%u.%u", capability / 10, capability % 10),
                                    "memory_bytes", (json_int_t)memory);
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++)
        json_object_set_new(description, PROPERTIES[i].key, value_of(device, &PROPERTIES[i]));
    return description;
}

static const char *add_devices(Arena *arena, json_t *devices, bool is_simulator) {
    Device device = {0};
    const char *why_not = device_load(arena, is_simulator, &device);
    for (int i = 0; !why_not && i < device_count(&device); i++) {
        device_select(&device, i);
        json_array_append_new(
            devices, describe_device(arena, &device, is_simulator ? "simulator" : "gpu", i));
    }
    return why_not;
}

static void put_value(Text *text, const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_put(text, i ? " x " : "");
        put_value(text, json_array_get(value, i));
    }
    if (json_is_integer(value))
        text_signed(text, json_integer_value(value));
    else if (json_is_string(value))
        text_put(text, json_string_value(value));
    else if (json_is_boolean(value))
        text_put(text, json_is_true(value) ? "yes" : "no");
}

static void print_device(Arena *arena, json_t *device, const char *kind, size_t index) {
    Text text = {.escape = arena->escape};
    text_format(&text, "%s %zu: %s\n", kind, index,
                json_string_value(json_object_get(device, "name")));
    const char *key;
    json_t *value;
    json_object_foreach(device, key, value) {
        if (has_word(WORDS("kind", "index", "name", "devices"), key))
            continue;
        text_format(&text, "  %-35s", replace_text(arena, string_of(key), "_", " ").data);
        put_value(&text, value);
        text_char(&text, '\n');
    }
    String lines = finish_text(arena, &text);
    print_bytes(lines.data, lines.length);
}

static void print_platform(Arena *arena, json_t *platform, size_t index) {
    const json_t *devices = json_object_get(platform, "devices");
    print_device(arena, platform, "OpenCL platform", index);
    for (size_t i = 0; i < json_array_size(devices); i++)
        print_device(arena, json_array_get(devices, i),
                     arena_format(arena, "OpenCL platform %zu, device", index), i);
}

void command_devices(Arena *arena, CommandLine *line) {
    bool is_json = wants_json(line, HELP);
    DeviceChoice choice = chosen_device();
    json_t *devices = json_array();
    const char *why_no_gpu = choice == DEVICE_SIMULATOR ? NULL : add_devices(arena, devices, false);
    const char *why_no_simulator = choice == DEVICE_GPU ? NULL : add_devices(arena, devices, true);
    if (!json_array_size(devices)) {
        json_decref(devices);
        die(EXIT_FAULT, "no device is usable: %s", why_no_gpu ? why_no_gpu : why_no_simulator);
    }
    if (why_no_gpu)
        note("no GPU is usable: %s", why_no_gpu);
    json_t *platforms = describe_opencl_platforms(arena);
    if (is_json) {
        print_json(json_pack("{so so}", "devices", devices, "opencl_platforms", platforms));
        return;
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        print_device(arena, device, json_string_value(json_object_get(device, "kind")),
                     (size_t)json_integer_value(json_object_get(device, "index")));
    }
    for (size_t i = 0; i < json_array_size(platforms); i++)
        print_platform(arena, json_array_get(platforms, i), i);
    json_decref(platforms);
    json_decref(devices);
}
