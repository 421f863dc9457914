#include "cli/commands.h"
#include "cli/compilation.h"
#include "cli/launch.h"
#include "cli/opencl.h"
#include "driver/architectures.h"
#include "driver/build.h"
#include "driver/file_system.h"
#include "driver/files.h"
#include "toolkit/opencl.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char HELP[] =
    "usage: llptx run [OPTION...] FILE... [-- ARGUMENT...]\n"
    "\n"
    "  llptx run app.cu -- --size 100\n"
    "  llptx run saxpy.ll --block 4 -- 4 2.5 in:f32x4=iota inout:f32=10,20,30,40\n"
    "\n"
    "Runs on a GPU, else on the simulator; LLPTX_DEVICE=gpu or sim chooses.\n"
    "\n"
    "Given .cu, .c or .cpp files, builds the program, with the options of `llptx cc`, runs it\n"
    "with the ARGUMENTs, and exits as it does.\n"
    "\n"
    "Given LLVM IR, OpenCL C or PTX, launches a kernel. Takes the options of `llptx ptx`, and:\n"
    "\n"
    "  --kernel NAME    the kernel (default: the only one)\n"
    "  --grid X,Y,Z     the number of blocks (default: 1)\n"
    "  --block X,Y,Z    the threads in each block (default: 1)\n"
    "  --shared BYTES   dynamic shared memory for each block (default: 0)\n"
    "  --save N=FILE    save the buffer that is argument N, counted from 1; do not print it\n"
    "\n"
    "There is one ARGUMENT for each of the kernel's parameters:\n"
    "\n"
    "  42  -1.5  0xff   a number of the parameter's type\n"
    "  1024             for a `local` pointer of OpenCL, its size in bytes\n"
    "  f16:1.5          a number of the given type\n"
    "  f32:1,2,i64:3    a struct or a vector, field by field\n"
    "  in:f32=1,2,3     a buffer with these values\n"
    "  in:f32=@FILE     a buffer from FILE: raw if it ends in .bin or .raw, else text\n"
    "  in:f32x100       100 zeros; add =1.5 for another value, or =iota for 0, 1, 2...\n"
    "  out:  inout:     in place of in:, a buffer that is printed after the run, on one line\n"
    "\n"
    "Types: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64\n";

#define ON_SIMULATOR "llptx: running on the simulator; no GPU is usable: %s\n"

typedef struct Save {
    unsigned argument; /* counted from 1 */
    const char *path;
} Save;

typedef struct Request {
    Compilation compilation;
    Launch launch;
    const char *kernel_name; /* null for the only kernel */
    ARRAY(Save) saves;
} Request;

static bool parse_unsigned(const char *text, size_t length, unsigned *number) {
    uint64_t bits = 0;
    const char *fault =
        parse_number(number_type_of(NUMBER_UNSIGNED, 4), (String){text, (uint32_t)length}, &bits);
    *number = (unsigned)bits;
    return !fault;
}

static void parse_shape(const char *option, const char *text, unsigned sizes[3]) {
    sizes[1] = sizes[2] = 1;
    const char *next = text;
    for (int axis = 0; axis < 3; axis++) {
        size_t length = strcspn(next, ",");
        if (!parse_unsigned(next, length, &sizes[axis]) || !sizes[axis])
            break;
        if (!next[length])
            return;
        next += length + 1;
    }
    die(EXIT_USAGE, "%s takes one to three positive numbers, as in 16,16; not '%s'", option, text);
}

static Save parse_save(const char *text) {
    size_t length = strcspn(text, "=");
    Save save = {.path = text + length + 1};
    if (!text[length] || !*save.path || !parse_unsigned(text, length, &save.argument))
        die(EXIT_USAGE, "--save takes an argument's number and a file, as in 2=y.txt; not '%s'",
            text);
    return save;
}

static void take_word(Request *request, CommandLine *line) {
    const char *value;
    take_help(line, HELP);
    if (take_value(line, "grid", &value)) {
        parse_shape("--grid", value, request->launch.grid);
    } else if (take_value(line, "block", &value)) {
        parse_shape("--block", value, request->launch.block);
    } else if (take_value(line, "shared", &value)) {
        if (!parse_unsigned(value, strlen(value), &request->launch.shared_size))
            die(EXIT_USAGE, "--shared takes a number of bytes, not '%s'", value);
    } else if (take_value(line, "save", &value)) {
        ARRAY_PUSH(request->compilation.arena, &request->saves, parse_save(value));
    } else if (!take_value(line, "kernel", &request->kernel_name)) {
        take_compiler_word(&request->compilation, line);
    }
}

static void open_device(Arena *arena, Device *device) {
    const char *failure = device_open(arena, chosen_device(), device);
    if (failure)
        die(EXIT_FAULT, "%s", failure);
    if (device->why_no_gpu)
        fprintf(stderr, ON_SIMULATOR, device->why_no_gpu);
}

/* The first option is a place held for the architecture, which the user's own then override. */
static String make_ptx(Compilation *compilation, const Device *device) {
    llptx_module first = compilation->modules.items[0];
    String text = {first.data, (uint32_t)first.size};
    string_consume(&text, BYTE_ORDER_MARK);
    if (!is_ptx(text)) {
        Architecture architecture = nearest_known(compilation->arena, device_capability(device));
        compilation->options.items[0] =
            architecture_name(compilation->arena, "-arch=sm_", architecture);
        return compile_modules(compilation);
    }
    if (compilation->modules.count > 1)
        die(EXIT_USAGE, "'%s' is PTX, which runs alone; a kernel's arguments come after `--`",
            first.name);
    if (compilation->options.count > 1)
        die(EXIT_USAGE, "'%s' does not apply to '%s', which is PTX already",
            compilation->options.items[1], first.name);
    return string_of(arena_format(compilation->arena, "%.*s", STRING_ARGUMENTS(text)));
}

/* A C++ kernel outside any namespace also answers to its name in the source. */
static const Kernel *choose_kernel(Arena *arena, const Outline *outline, const char *name) {
    if (!outline->kernels.count)
        die(EXIT_FAULT, "the input defines no kernel");
    String mangled = string_of(name ? arena_format(arena, "_Z%zu%s", strlen(name), name) : "");
    const Kernel *match = NULL;
    uint32_t match_count = 0;
    for (uint32_t i = 0; i < outline->kernels.count; i++) {
        const Kernel *kernel = &outline->kernels.items[i];
        if (name && string_is(kernel->name, name))
            return kernel;
        if (string_starts_with(kernel->name, mangled)) {
            match = kernel;
            match_count++;
        }
    }
    if (match_count == 1)
        return match;
    Text names = {.escape = arena->escape};
    for (uint32_t i = 0; i < outline->kernels.count; i++)
        text_format(&names, "\n  %.*s", STRING_ARGUMENTS(outline->kernels.items[i].name));
    const char *problem = match_count ? "there are several kernels"
                                      : arena_format(arena, "there is no kernel '%s'", name);
    die(EXIT_USAGE, "%s; --kernel takes one of:%.*s", problem, (int)names.length, names.data);
}

static void assign_saves(const Request *request) {
    const Launch *launch = &request->launch;
    for (uint32_t i = 0; i < request->saves.count; i++) {
        Save save = request->saves.items[i];
        uint32_t index = save.argument - 1;
        if (index >= launch->kernel->parameters.count || !launch->arguments[index].is_buffer)
            die(EXIT_USAGE, "--save names argument %u, which is not a buffer", save.argument);
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            Save other = request->saves.items[earlier];
            if (other.argument == save.argument || strcmp(other.path, save.path) == 0)
                die(EXIT_USAGE, "--save %u=%s clashes with --save %u=%s", save.argument, save.path,
                    other.argument, other.path);
        }
        protect_inputs(&request->compilation, save.path);
        launch->arguments[index].buffer.is_result = true;
        launch->arguments[index].buffer.save_path = save.path;
    }
}

/* Tells a newcomer what a word that was taken for a file may have been meant for. */
static void check_file(Arena *arena, const char *path, bool is_first) {
    if (!is_first && !is_standard_stream(path) && access(path, F_OK) != 0)
        die(EXIT_FAULT, "cannot read '%s': %s; arguments come after `--`", path, strerror(errno));
    if (is_first && kind_of_file(path) == INPUT_BINARY && access(path, X_OK) == 0 &&
        string_starts_with(try_read_file(arena, path), STRING(ELFMAG)))
        die(EXIT_USAGE, "'%s' is built already; `llptx sim` runs it on the simulator", path);
}

static bool has_gpu(Arena *arena, DeviceChoice choice) {
    const char *why_not = device_load(arena, false, &(Device){0});
    if (why_not && choice == DEVICE_GPU)
        die(EXIT_FAULT, "LLPTX_DEVICE asks for a GPU, and none is usable: %s", why_not);
    if (why_not)
        fprintf(stderr, ON_SIMULATOR, why_not);
    return !why_not;
}

static _Noreturn void run_source(Arena *arena, CommandLine *line, const char *source) {
    Words words = {0};
    while (*line->words && !take_separator(line)) {
        const char *value;
        take_help(line, HELP);
        if (take_value(line, "grid", &value) || take_value(line, "block", &value) ||
            take_value(line, "kernel", &value))
            die(EXIT_USAGE,
                "'%s' launches its own kernels; to launch one alone, run what `llptx ptx` makes of "
                "it",
                source);
        add_word(arena, &words, *line->words++);
    }
    BuildOptions options = read_build_options(arena, words);
    for (uint32_t i = 1; i < options.inputs.count; i++)
        if (options.inputs.items[i].kind == INPUT_BINARY)
            check_file(arena, options.inputs.items[i].text, false);
    DeviceChoice choice = chosen_device();
    options.for_simulator |= choice == DEVICE_SIMULATOR;
    options.for_simulator = options.for_simulator || !has_gpu(arena, choice);
    if (options.for_simulator)
        prefer_simulator(arena);
    select_opencl_platform(arena);
    Words arguments = copy_words(arena, WORDS(without_suffix(arena, source)));
    add_words(arena, &arguments, take_remaining(arena, line));
    build_and_run(arena, &options, arguments);
}

void command_run(Arena *arena, CommandLine *line) {
    const char *source = find_source(line);
    if (source)
        run_source(arena, line, source);
    Request request = {
        .compilation = {.arena = arena,
                        .is_whole_program = true,
                        .is_opencl = names_opencl_source(line, false)},
        .launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}},
    };
    ARRAY_PUSH(arena, &request.compilation.options, NULL);
    while (*line->words && !take_separator(line))
        take_word(&request, line);
    for (uint32_t i = 0; i < request.compilation.paths.count; i++)
        check_file(arena, request.compilation.paths.items[i], i == 0);
    read_modules(&request.compilation);

    Device device;
    open_device(arena, &device);
    String ptx = make_ptx(&request.compilation, &device);
    Outline outline = outline_ptx(arena, ptx);
    Launch *launch = &request.launch;
    launch->ptx = ptx.data;
    launch->kernel = choose_kernel(arena, &outline, request.kernel_name);
    if (!parse_opencl_arguments(arena, launch, line->words))
        launch->arguments = parse_arguments(arena, launch->kernel, line->words);
    assign_saves(&request);
    launch_kernel(arena, &device, launch);
    device_close(&device);
}
