#include "driver/build.h"

#include "driver/cache.h"
#include "driver/cuda_source.h"
#include "driver/depfile.h"
#include "driver/device_code.h"
#include "driver/files.h"
#include "driver/host_source.h"
#include "driver/link.h"
#include "driver/messages.h"
#include "driver/openmp.h"
#include "driver/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_source(InputKind kind, Mode mode) {
    return kind <= INPUT_PTX || (kind == INPUT_CUBIN && mode == MODE_FATBIN);
}

static bool is_file(InputKind kind) {
    return kind <= INPUT_BINARY;
}

static bool is_host_source(InputKind kind) {
    return kind == INPUT_C || kind == INPUT_CXX;
}

/* Where an output goes that would be called `name` if the user had not named it. */
static const char *output_path(const Plan *plan, const char *name) {
    const BuildOptions *options = plan->options;
    if (options->output && options->mode != MODE_DEPENDENCIES)
        return options->output;
    return options->output_folder ? arena_format(plan->arena, "%s/%s", options->output_folder, name)
                                  : name;
}

static void deliver(Plan *plan, const Step *step, const char *path, bool is_program) {
    for (uint32_t i = 0; i < plan->options->inputs.count; i++) {
        const Input *input = &plan->options->inputs.items[i];
        if (is_file(input->kind) && would_overwrite(path, input->text))
            die(EXIT_USAGE, "writing '%s' would destroy the input '%s'", path, input->text);
    }
    for (uint32_t i = 0; i < plan->deliveries.count && strcmp(path, "-") != 0; i++)
        if (strcmp(plan->deliveries.items[i].path, path) == 0)
            die(EXIT_USAGE, "two outputs would both be '%s'; build them one at a time", path);
    ARRAY_PUSH(plan->arena, &plan->deliveries, (Delivery){step, path, is_program});
}

/* Without -rdc, IR is linked into each CUDA source's device code, and is no unit of its own. */
static Words shared_ir(const Plan *plan) {
    Words files = {0};
    bool has_cuda = false;
    for (uint32_t i = 0; i < plan->options->inputs.count; i++) {
        const Input *input = &plan->options->inputs.items[i];
        has_cuda |= input->kind == INPUT_CUDA;
        if (input->kind == INPUT_IR)
            add_word(plan->arena, &files, input->text);
    }
    return has_cuda && !plan->options->is_relocatable ? files : (Words){0};
}

/* A source is read several times, so one from a pipe is first saved. */
static const char *rereadable(Arena *arena, const char *path) {
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    String contents = read_file(arena, path);
    const char *copy = scratch_path(arena, "stdin");
    write_file(arena, copy, contents.data, contents.length);
    return copy;
}

static Unit make_unit(const Plan *plan, const Input *input) {
    Arena *arena = plan->arena;
    Unit unit = {
        .kind = input->kind,
        .path = rereadable(arena, input->text),
        .libraries = input->kind == INPUT_CUDA ? shared_ir(plan) : (Words){0},
        .tracks_headers = plan->options->writes_depfile || plan->options->mode == MODE_DEPENDENCIES,
        .diagnostics = ALLOCATE(arena, StringMap, 1),
    };
    unit.stem = without_suffix(arena, base_name(unit.path));
    if (input->kind == INPUT_IR)
        add_word(arena, &unit.libraries, unit.path);
    return unit;
}

static const Image *only_image(const Plan *plan) {
    const Image *image = &plan->images.items[0];
    bool wants_cubin = plan->options->mode == MODE_CUBIN;
    if (plan->images.count > 1 || (wants_cubin && image->real.count != 1))
        die(EXIT_USAGE, "%s needs one %s, as in -arch=sm_90; -fatbin holds several",
            wants_cubin ? "-cubin" : "-ptx", wants_cubin ? "real architecture" : "architecture");
    return image;
}

static Step *wrap_cubin(Plan *plan, const Unit *unit) {
    for (uint32_t i = 0; i < plan->images.count; i++)
        if (plan->images.items[i].real.count)
            return plan_wrapped_cubin(plan, unit, plan->images.items[i].real.items[0]);
    die(EXIT_USAGE, "'%s' needs its architecture, as in -arch=sm_90", unit->path);
}

/* Adds the steps for one source, as far as the mode goes, and returns the last. */
static Step *plan_unit(Plan *plan, Unit *unit, Mode mode) {
    bool is_for_device = mode >= MODE_FATBIN && mode <= MODE_PTX;
    if (is_host_source(unit->kind) && plan->options->has_openmp &&
        (!is_for_device || (mode == MODE_PTX && !plan->options->offloads_nothing)))
        return plan_openmp_source(plan, unit);
    if (is_for_device ? is_host_source(unit->kind)
                      : mode >= MODE_PREPROCESS && unit->kind > INPUT_CXX)
        die(EXIT_USAGE,
            is_for_device ? "'%s' has no device code; -x cu makes it CUDA"
                          : "'%s' is not a source that can be preprocessed",
            unit->path);
    if (is_host_source(unit->kind))
        return plan_host_source(plan, unit);
    switch (mode) {
    case MODE_PREPROCESS:
    case MODE_DEPENDENCIES:
        return plan_cuda_preprocessing(plan, unit);
    case MODE_PTX:
        return plan_ptx(plan, unit, only_image(plan));
    case MODE_CUBIN:
        return plan_cubin(plan, unit, plan_ptx(plan, unit, only_image(plan)),
                          plan->images.items[0].real.items[0]);
    case MODE_FATBIN:
        return unit->kind == INPUT_CUBIN ? wrap_cubin(plan, unit) : plan_fatbin(plan, unit);
    default:
        return plan_cuda_object(plan, unit, plan_fatbin(plan, unit));
    }
}

static const char *suffix_for(Mode mode) {
    return mode == MODE_FATBIN  ? ".fatbin"
           : mode == MODE_CUBIN ? ".cubin"
           : mode == MODE_PTX   ? ".ptx"
                                : ".o";
}

static uint32_t source_count(const BuildOptions *options) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < options->inputs.count; i++)
        count += is_source(options->inputs.items[i].kind, options->mode);
    return count;
}

static void deliver_unit(Plan *plan, const Unit *unit, const Step *step, Mode mode) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    const char *printed = options->output ? options->output : "-";
    const char *path = output_path(plan, arena_format(arena, "%s%s", unit->stem, suffix_for(mode)));
    if (mode >= MODE_OBJECT && mode != MODE_DEPENDENCIES)
        deliver(plan, step, mode == MODE_PREPROCESS ? printed : path, false);
    if (!unit->tracks_headers)
        return;
    const char *depfile = mode == MODE_DEPENDENCIES ? printed
                          : mode >= MODE_OBJECT || (options->output && source_count(options) == 1)
                              ? arena_format(arena, "%s.d", without_suffix(arena, path))
                              : arena_format(arena, "%s.d", unit->stem);
    deliver(plan, plan_depfile(plan, unit, path), options->depfile ? options->depfile : depfile,
            false);
}

/* Returns the last step for each input that is a unit. */
static Step **plan_units(Plan *plan) {
    const BuildOptions *options = plan->options;
    Mode mode = options->links_device_code ? MODE_DEVICE_LINK : options->mode;
    Step **steps = ALLOCATE(plan->arena, Step *, options->inputs.count);
    bool has_unit = false;
    bool shares_ir = shared_ir(plan).count;
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const Input *input = &options->inputs.items[i];
        if (!is_source(input->kind, mode) || (input->kind == INPUT_IR && shares_ir))
            continue;
        has_unit = true;
        Unit unit = make_unit(plan, input);
        steps[i] = plan_unit(plan, &unit, mode);
        deliver_unit(plan, &unit, steps[i], mode);
    }
    if (mode >= MODE_OBJECT && !has_unit)
        die(EXIT_USAGE, "no input is a source file; -x cu makes one CUDA whatever its name");
    return steps;
}

static bool is_header(const char *path) {
    const char *suffix = strrchr(base_name(path), '.');
    return suffix && has_word(WORDS(".cuh", ".h", ".hpp"), suffix);
}

static void check_inputs(const BuildOptions *options) {
    bool has_input = false;
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const Input *input = &options->inputs.items[i];
        bool is_piped = strcmp(input->text, "-") == 0;
        has_input |= input->kind != INPUT_LINKER_WORD;
        if (is_piped && input->kind == INPUT_BINARY)
            die(EXIT_USAGE, "standard input needs a language, as in -x cu");
        if (input->kind == INPUT_BINARY && is_opencl_source(input->text))
            die(EXIT_USAGE,
                "'%s' is OpenCL C, which the program builds as it runs; `llptx ptx` compiles it "
                "beforehand",
                input->text);
        if (input->kind == INPUT_BINARY && is_header(input->text))
            die(EXIT_USAGE, "'%s' is a header; name a source that includes it, or add -x cu",
                input->text);
        if (is_file(input->kind) && !is_piped && access(input->text, R_OK) != 0)
            die(EXIT_FAULT, "cannot read '%s': %s", input->text, strerror(errno));
    }
    if (!has_input)
        die(EXIT_USAGE, "no input file; see `llptx cc --help`");
    if (options->output && kind_of_file(options->output) <= INPUT_CXX &&
        options->mode < MODE_PREPROCESS && access(options->output, F_OK) == 0)
        die(EXIT_USAGE, "-o would replace the source file '%s'", options->output);
}

/* CMake learns the toolkit's folders from these lines. */
static void print_settings(const Plan *plan) {
    Arena *arena = plan->arena;
    const Toolkit *toolkit = &plan->toolkit;
    fprintf(stderr, "#$ _HERE_=%s\n#$ TOP=%s\n#$ NVVMIR_LIBRARY_DIR=%s\n#$ PATH=%s\n",
            parent_folder(arena, toolkit->ptxas), toolkit->root,
            parent_folder(arena, toolkit->libdevice), setting("PATH") ? setting("PATH") : "");
    fprintf(stderr, "#$ INCLUDES=\"-I%s\"\n", toolkit->headers);
    if (toolkit->cccl)
        fprintf(stderr, "#$ SYSTEM_INCLUDES=\"-isystem\" \"%s\"\n", toolkit->cccl);
    fprintf(stderr, "#$ LIBRARIES=%s\n", command_text(arena, toolkit_library_options(plan)));
}

static Plan start_plan(Arena *arena, const BuildOptions *options) {
    const char *terminal = setting("TERM");
    Plan plan = {
        .arena = arena,
        .options = options,
        .graph = {.arena = arena, .is_verbose = options->is_verbose},
        .has_colour = isatty(STDERR_FILENO) && !setting("NO_COLOR") &&
                      !(terminal && strcmp(terminal, "dumb") == 0),
    };
    if (options->thread_limit)
        plan.graph.thread_limit = (unsigned)strtoul(options->thread_limit, NULL, 10);
    /* If our parent ignores it, we could not learn how a program ended. */
    signal(SIGCHLD, SIG_DFL);
    cache_limit();
    find_tools(&plan);
    if (options->is_verbose || options->is_dry_run)
        print_settings(&plan);
    check_inputs(options);
    plan.images = choose_images(arena, options, &plan.toolkit);
    return plan;
}

static void keep_files(const Plan *plan) {
    Arena *arena = plan->arena;
    const char *folder = plan->options->keep_folder ? plan->options->keep_folder : ".";
    mkdir(folder, 0777);
    for (uint32_t i = 0; i < plan->graph.steps.count; i++) {
        const Step *step = plan->graph.steps.items[i];
        const char *path = arena_format(arena, "%s/%s", folder, base_name(step->output));
        bool is_kept = step->has_ended;
        for (uint32_t j = 0; j < plan->deliveries.count; j++)
            is_kept &= plan->deliveries.items[j].step != step;
        for (uint32_t j = 0; j < plan->options->inputs.count; j++)
            is_kept &= !would_overwrite(path, plan->options->inputs.items[j].text);
        String contents = is_kept ? try_read_file(arena, step->output) : (String){0};
        if (contents.data)
            write_file(arena, path, contents.data, contents.length);
    }
}

static void carry_out(Plan *plan) {
    Arena *arena = plan->arena;
    if (plan->options->is_dry_run) {
        for (uint32_t i = 0; i < plan->graph.steps.count; i++)
            print_step(arena, plan->graph.steps.items[i]);
        exit(EXIT_SUCCESS);
    }
    bool has_succeeded = run_steps(&plan->graph);
    if (plan->options->keeps)
        keep_files(plan);
    if (!has_succeeded)
        exit(EXIT_FAULT);
    for (uint32_t i = 0; i < plan->deliveries.count; i++) {
        const Delivery *delivery = &plan->deliveries.items[i];
        String contents = read_file(arena, delivery->step->output);
        if (!try_write_file(arena, delivery->path, contents, delivery->is_program))
            die(EXIT_FAULT, "cannot write '%s': %s", delivery->path, strerror(errno));
    }
}

static _Noreturn void run_built(Arena *arena, const BuildOptions *options, const char *program) {
    Words command = {0};
    add_word(arena, &command,
             arena_format(arena, "%s%s", strchr(program, '/') ? "" : "./", program));
    add_words(arena, &command, options->run_arguments);
    become_program(command);
}

/* Meson has nvcc run a finished program, whose name it puts in quotes. */
static const char *finished_program(Arena *arena, const BuildOptions *options) {
    if (options->mode != MODE_RUN || options->inputs.count != 1)
        return NULL;
    const char *path = replace_text(arena, string_of(options->inputs.items[0].text), "\"", "").data;
    return strcmp(path + strlen(without_suffix(arena, path)), ".exe") == 0 ? path : NULL;
}

void build(Arena *arena, const BuildOptions *options) {
    const char *finished = finished_program(arena, options);
    if (finished)
        run_built(arena, options, finished);
    Plan plan = start_plan(arena, options);
    Step **objects = plan_units(&plan);
    const char *program = output_path(&plan, "a.out");
    if (options->links_device_code) {
        if (options->mode == MODE_CUBIN)
            only_image(&plan);
        const char *name = arena_format(arena, "a_dlink%s", suffix_for(options->mode));
        deliver(&plan, plan_device_link(&plan, objects), output_path(&plan, name), false);
    } else if (options->mode == MODE_LIBRARY) {
        deliver(&plan, plan_archive(&plan, objects), output_path(&plan, "a.a"), false);
    } else if (options->mode <= MODE_RUN) {
        deliver(&plan, plan_link(&plan, objects), program, !options->is_partial_link);
    }
    carry_out(&plan);
    remove_scratch();
    if (options->mode == MODE_RUN)
        run_built(arena, options, program);
}

void build_with_linker(Arena *arena, const BuildOptions *options, Linker *linker,
                       const void *data) {
    Plan plan = start_plan(arena, options);
    deliver(&plan, linker(&plan, plan_units(&plan), data), options->output, true);
    carry_out(&plan);
    remove_scratch();
}

void build_and_run(Arena *arena, BuildOptions *options, Words arguments) {
    if (options->mode > MODE_RUN || options->output || options->is_shared)
        die(EXIT_USAGE, "`llptx run` keeps no output; `llptx cc` does");
    options->mode = MODE_RUN;
    Plan plan = start_plan(arena, options);
    const Step *link = plan_link(&plan, plan_units(&plan));
    carry_out(&plan);
    /* An open file can still be run when its name is gone. */
    int program = open(link->output, O_RDONLY | O_CLOEXEC);
    remove_scratch();
    signal(SIGXFSZ, SIG_DFL);
    fexecve(program, (char *const *)arguments.items, environ);
    die(EXIT_FAULT, "cannot run the program: %s", strerror(errno));
}
