/* clang reads a source for the host, and then for the device with the host's IR at hand. */
#include "driver/cuda_source.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/object.h"
#include "driver/openmp.h"
#include "driver/process.h"

/* Its calls to the runtime change from one release to the next. */
enum { OPENMP_CLANG_VERSION = 22 };

#define GPU_TRIPLE "nvptx64-nvidia-cuda"
#define TO_IR "-emit-llvm", "-c", "-Xclang", "-disable-llvm-passes"

const char *find_libomp(Arena *arena, const Clang *clang) {
    const char *real = clang->path ? real_path(arena, clang->path) : NULL;
    const char *library =
        real ? find_below(arena, parent_folder(arena, real), WORDS("../lib*/libomp.so")) : NULL;
    return library ? real_path(arena, library) : NULL;
}

const char *openmp_obstacle(Arena *arena, const Clang *clang, const char **remedy) {
    *remedy = clang_remedy(arena);
    if (clang->version != OPENMP_CLANG_VERSION)
        return arena_format(
            arena, "needs clang %d, and %s", OPENMP_CLANG_VERSION,
            clang->path ? arena_format(arena, "'%s' is version %u", clang->path, clang->version)
                        : "none was found");
    *remedy = starts_with(*remedy, "conda")
                  ? "conda install -c conda-forge llvm-openmp"
                  : arena_format(arena, "sudo apt-get install libomp-%d-dev", OPENMP_CLANG_VERSION);
    return find_libomp(arena, clang) ? NULL : "needs LLVM's libomp, which is not beside clang";
}

static Words clang_command(const Plan *plan, bool is_device) {
    Arena *arena = plan->arena;
    Words command = copy_words(arena, WORDS(plan->clang.path, "-fno-crash-diagnostics",
                                            "-Wno-unknown-warning-option", "-Wno-pass-failed",
                                            "-Wno-unused-command-line-argument",
                                            "-Wno-ignored-optimization-argument"));
    if (plan->has_colour)
        add_word(arena, &command, "-fdiagnostics-color=always");
    if (plan->options->is_quiet)
        add_word(arena, &command, "-w");
    Words host = {0};
    add_host_options(plan, &host, is_device);
    for (uint32_t i = 0; i < host.count; i++)
        if (!is_device || !starts_with(host.items[i], "-m"))
            add_word(arena, &command, host.items[i]);
    return command;
}

/* The caller adds what is to be made. */
static Step *add_reading(Plan *plan, Unit *unit, const char *suffix, bool is_device) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    bool is_c = unit->kind == INPUT_C;
    Step *step = add_unit_step(plan, unit, suffix);
    Words *command = &step->command;
    *command = clang_command(plan, is_device);
    if (plan->gcc_installation)
        add_word(arena, command,
                 arena_format(arena, "--gcc-install-dir=%s", plan->gcc_installation));
    if (options->standard && is_c == !strstr(options->standard, "++"))
        add_word(arena, command, arena_format(arena, "-std=%s", options->standard));
    add_words(arena, command, options->openmp);
    add_words(arena, command, options->warnings);
    add_words(arena, command, options->preprocessor);
    ADD(arena, command, "-idirafter", plan->toolkit.headers);
    if (!options->offloads_nothing)
        ADD(arena, command, "-Xclang", "--offload-targets=" GPU_TRIPLE);
    track_headers(plan, unit, step);
    ADD(arena, command, "-x", is_c ? "c" : "c++", unit->path, "-o", step->output);
    step->diagnostics = unit->diagnostics;
    return step;
}

static unsigned architecture_of(const Plan *plan) {
    const BuildOptions *options = plan->options;
    unsigned number = options->architecture || options->gencodes.count
                          ? plan->images.items[0].virtual.number
                          : options->openmp_architecture;
    return nearest_known(plan->arena, max_u32(number, OPENMP_ARCHITECTURE)).number;
}

static void add_front_end_options(Arena *arena, Words *command, Words options) {
    for (uint32_t i = 0; i < options.count; i++)
        ADD(arena, command, "-Xclang", options.items[i]);
}

/* The host's command line finds the host's headers, and the front end is then told another target.
 * clang's own way to ask for the device's side alone would read the source for the host again. */
static Step *plan_device_side(Plan *plan, Unit *unit, Step *host) {
    Arena *arena = plan->arena;
    const char *triple = program_output(arena, WORDS(plan->clang.path, "-dumpmachine"));
    if (!triple)
        die(EXIT_FAULT, "'%s' does not run", plan->clang.path);
    const char *gpu = arena_format(arena, "sm_%u", architecture_of(plan));
    Step *step = add_reading(plan, unit, ".device.bc", true);
    add_front_end_options(arena, &step->command,
                          WORDS("-triple", GPU_TRIPLE, "-aux-triple",
                                arena_format(arena, "%.*s", (int)strcspn(triple, "\n"), triple),
                                "-target-cpu", gpu, "-tune-cpu", gpu, "-target-feature", "+ptx90",
                                "-fcuda-is-device", "-fopenmp-is-target-device",
                                "-fopenmp-host-ir-file-path", need(&plan->graph, step, host)));
    ADD(arena, &step->command, TO_IR, MARK_COPIES, "-O2", "-ffp-contract=fast", "-fno-math-errno",
        "-fvisibility=protected", "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-D__NO_INLINE__");
    if (plan->options->has_line_info || plan->options->debugs_device)
        add_word(arena, &step->command, "-gline-directives-only");
    return step;
}

typedef struct Embedding {
    const char *name;
    unsigned architecture;
} Embedding;

static void run_embedding(Arena *arena, const Step *step) {
    const Embedding *embedding = step->data;
    String ir = read_file(arena, step->needs.items[1]->output);
    DeviceCodeHeader header = {embedding->architecture, (uint32_t)strlen(embedding->name) + 1,
                               ir.length};
    size_t size = align_up(sizeof header + header.name_size + ir.length, 8);
    char *bytes = ALLOCATE(arena, char, size);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, embedding->name, header.name_size);
    memcpy(bytes + sizeof header + header.name_size, ir.data, ir.length);
    String object = fill_section(arena, read_file(arena, step->needs.items[0]->output),
                                 DEVICE_CODE_SECTION, (String){bytes, (uint32_t)size});
    write_file(arena, step->output, object.data, object.length);
}

/* The command ends with its input. */
static void run_host_back_end(Arena *arena, const Step *step) {
    run_or_fail(step->command);
    if (!may_need_mending(read_file(arena, step->output)))
        return;
    const char *path = scratch_path(arena, "host.ll");
    Words command = copy_words(arena, step->command);
    run_or_fail(WORDS(command.items[0], "-w", TO_IR, "-S", ARRAY_LAST(&command), "-o", path));
    String ir = mend_host_ir(arena, read_file(arena, path));
    write_file(arena, path, ir.data, ir.length);
    ARRAY_LAST(&command) = path;
    run_or_fail(command);
}

static Step *plan_object(Plan *plan, const Unit *unit, Step *host_ir, Step *device_ir) {
    Arena *arena = plan->arena;
    const char *placeholder = scratch_path(arena, "placeholder");
    write_file(arena, placeholder, "no code", 8);
    Step *host = add_unit_step(plan, unit, ".host.o");
    host->command = clang_command(plan, false);
    place_side_files(plan, &host->command);
    ADD(arena, &host->command, "-Xclang",
        arena_format(arena, "-fembed-offload-object=%s", placeholder), "-c", "-o", host->output,
        need(&plan->graph, host, host_ir));
    host->run = run_host_back_end;

    Step *object = add_unit_step(plan, unit, ".o");
    need(&plan->graph, object, host);
    ADD(arena, &object->command, ":", "embed", need(&plan->graph, object, device_ir), "in",
        object->output);
    object->run = run_embedding;
    object->data = arena_copy(arena, &(Embedding){base_name(unit->path), architecture_of(plan)},
                              sizeof(Embedding));
    return object;
}

Step *plan_openmp_source(Plan *plan, Unit *unit) {
    Arena *arena = plan->arena;
    Mode mode = plan->options->mode;
    const char *remedy = NULL;
    const char *obstacle = openmp_obstacle(arena, &plan->clang, &remedy);
    if (obstacle)
        die(EXIT_FAULT, "-fopenmp %s\nInstall it with: %s", obstacle, remedy);
    if (mode >= MODE_PREPROCESS || plan->options->offloads_nothing) {
        Step *step = add_reading(plan, unit, mode >= MODE_PREPROCESS ? ".ii" : ".o", false);
        add_word(arena, &step->command, mode >= MODE_PREPROCESS ? "-E" : "-c");
        place_side_files(plan, &step->command);
        if (mode < MODE_PREPROCESS)
            check_openmp_directives(plan, unit, step);
        return step;
    }
    Step *host = add_reading(plan, unit, ".host.bc", false);
    /* Asking for remarks that match nothing makes clang tell the runtime each construct's line. */
    ADD(arena, &host->command, TO_IR, "-Rpass=^$");
    check_openmp_directives(plan, unit, host);
    Step *device = plan_device_side(plan, unit, host);
    return mode == MODE_PTX ? plan_openmp_ptx(plan, unit, device, architecture_of(plan))
                            : plan_object(plan, unit, host, device);
}
