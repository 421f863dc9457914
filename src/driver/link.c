#include "driver/link.h"

#include "driver/device_code.h"
#include "driver/files.h"
#include "driver/host_source.h"
#include "driver/messages.h"
#include "driver/openmp.h"
#include "toolkit/opencl.h"

#include <unistd.h>

static bool is_named(const char *choice, const char *name) {
    return choice && strcmp(choice, name) == 0;
}

static bool folder_has(Arena *arena, const char *folder, const char *name, const char *suffix) {
    return access(arena_format(arena, "%s/lib%s%s", folder, name, suffix), R_OK) == 0;
}

static Words user_library_options(const Plan *plan) {
    Words words = {0};
    Words folders = plan->options->library_folders;
    for (uint32_t i = 0; i < folders.count; i++)
        add_word(plan->arena, &words, arena_format(plan->arena, "-L%s", folders.items[i]));
    return words;
}

Words toolkit_library_options(const Plan *plan) {
    Arena *arena = plan->arena;
    Words words = {0};
    if (plan->toolkit.stubs)
        add_word(arena, &words, arena_format(arena, "-L%s", plan->toolkit.stubs));
    add_word(arena, &words, arena_format(arena, "-L%s", plan->toolkit.libraries));
    return words;
}

static bool uses_device_runtime(const Plan *plan) {
    return !plan->options->for_simulator && !is_named(plan->options->cudadevrt, "none") &&
           folder_has(plan->arena, plan->toolkit.libraries, "cudadevrt", ".a");
}

/* The file that -l`name` finds in these folders, or null. */
static const char *library_in(Arena *arena, Words folders, const char *name) {
    static const char *const suffixes[] = {".so", ".a"};
    for (uint32_t i = 0; i < folders.count; i++)
        for (size_t j = 0; j < COUNT_OF(suffixes); j++)
            if (folder_has(arena, folders.items[i], name, suffixes[j]))
                return arena_format(arena, "%s/lib%s%s", folders.items[i], name, suffixes[j]);
    return NULL;
}

/* The archive that -l`name` finds in the user's folders or the toolkit's, if it finds one. */
static const char *static_library(const Plan *plan, const char *name) {
    Words folders = copy_words(plan->arena, plan->options->library_folders);
    add_word(plan->arena, &folders, plan->toolkit.libraries);
    const char *path = library_in(plan->arena, folders, name);
    return path && strcmp(strrchr(path, '.'), ".a") == 0 ? path : NULL;
}

/* The file with relocatable device code that an input stands for, or null. */
static const char *relocatable_file(const Plan *plan, const Input *input) {
    if (input->kind == INPUT_CUBIN)
        return input->text;
    const char *path = input->kind == INPUT_BINARY ? input->text : NULL;
    if (input->kind == INPUT_LIBRARY)
        path = static_library(plan, input->text);
    if (!path || strstr(base_name(path), ".so") || starts_with(base_name(path), "libcudadevrt."))
        return NULL;
    String contents = try_read_file(plan->arena, path);
    bool is_thin_archive = string_starts_with(contents, STRING("!<thin>"));
    return is_thin_archive || find_text(contents, "__nv_module_id") ? path : NULL;
}

static Step *add_nvlink(Plan *plan, Step *const *objects, const char *architecture) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Step *step = add_step(&plan->graph, arena_format(arena, "dlink.%s.cubin", architecture));
    ADD(arena, &step->command, plan->toolkit.nvlink, "-m64", "--arch", architecture,
        "--register-link-binaries", sibling(arena, step->output, "dlink.reg.c"));
    if (options->debugs_device)
        add_word(arena, &step->command, "-g");
    if (options->shows_resources)
        add_word(arena, &step->command, "-v");
    add_words(arena, &step->command, options->nvlink);
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const char *path = objects[i] ? need(&plan->graph, step, objects[i])
                                      : relocatable_file(plan, &options->inputs.items[i]);
        if (path)
            add_word(arena, &step->command, path);
    }
    if (uses_device_runtime(plan))
        ADD(arena, &step->command, "-L", plan->toolkit.libraries, "-lcudadevrt");
    if (starts_with(architecture, "sm_"))
        ADD(arena, &step->command, "-o", step->output);
    return step;
}

/* With no real architecture nvlink only lists the objects, and the driver links their PTX. */
static Step *plan_linked_fatbin(Plan *plan, Step *const *objects) {
    Arena *arena = plan->arena;
    Words command = fatbinary_command(plan);
    uint32_t first = plan->graph.steps.count;
    Words linked = {0};
    for (uint32_t i = 0; i < plan->images.count; i++) {
        const Image *image = &plan->images.items[i];
        for (uint32_t j = 0; j < image->real.count; j++) {
            const char *name = architecture_name(arena, "sm_", image->real.items[j]);
            if (has_word(linked, name))
                continue;
            add_word(arena, &linked, name);
            const char *cubin = add_nvlink(plan, objects, name)->output;
            add_word(arena, &command, image_option(arena, "elf", image->real.items[j], cubin));
        }
    }
    if (!linked.count)
        add_nvlink(plan, objects,
                   architecture_name(arena, "compute_", ARRAY_LAST(&plan->images).virtual));
    Step *step = add_step(&plan->graph, "dlink.fatbin");
    for (uint32_t i = first; i + 1 < plan->graph.steps.count; i++)
        need(&plan->graph, step, plan->graph.steps.items[i]);
    step->command = command;
    ADD(arena, &step->command, "-link", arena_format(arena, "--create=%s", step->output),
        arena_format(arena, "--embedded-fatbin=%s.c", step->output));
    return step;
}

Step *plan_device_link(Plan *plan, Step *const *objects) {
    Arena *arena = plan->arena;
    if (plan->options->mode == MODE_CUBIN)
        return add_nvlink(plan, objects,
                          architecture_name(arena, "sm_", plan->images.items[0].real.items[0]));
    Step *fatbin = plan_linked_fatbin(plan, objects);
    if (plan->options->mode == MODE_FATBIN)
        return fatbin;
    Step *step = add_step(&plan->graph, "dlink.o");
    step->command = host_command(plan);
    add_words(arena, &step->command, preprocessor_options(plan));
    ADD(arena, &step->command, "-I", parent_folder(arena, need(&plan->graph, step, fatbin)), "-I",
        parent_folder(arena, fatbin->needs.items[0]->output), "-DFATBINFILE=\"dlink.fatbin.c\"",
        "-DREGISTERLINKBINARYFILE=\"dlink.reg.c\"", "-D__NV_EXTRA_INITIALIZATION=",
        "-D__NV_EXTRA_FINALIZATION=", "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__", "-w", "-g0",
        "-fPIC", "-fno-lto", "-c", "-x", "c++", plan->toolkit.link_stub, "-o", step->output);
    return step;
}

static bool needs_device_link(const Plan *plan) {
    const BuildOptions *options = plan->options;
    for (uint32_t i = 0; i < options->inputs.count && !options->skips_device_link; i++) {
        const Input *input = &options->inputs.items[i];
        bool has_device_code =
            input->kind == INPUT_CUDA || input->kind == INPUT_IR || input->kind == INPUT_PTX;
        if (has_device_code ? options->is_relocatable : relocatable_file(plan, input) != NULL)
            return true;
    }
    return false;
}

/* Whether an -l option names a library that starts so. */
static bool links_library(const BuildOptions *options, const char *prefix) {
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const Input *input = &options->inputs.items[i];
        if (input->kind == INPUT_LIBRARY && starts_with(input->text, prefix))
            return true;
    }
    return false;
}

static void add_run_path(Arena *arena, Words *command, const char *folder) {
    if (!has_word(*command, folder) && !is_system_library_folder(folder))
        ADD(arena, command, "-Xlinker", "-rpath", "-Xlinker", folder);
}

/* LD_LIBRARY_PATH often names NVIDIA's libraries, and only the older kind of run path outranks it.
 */
static void add_simulator(const Plan *plan, Words *command) {
    Arena *arena = plan->arena;
    const char *folder = find_simulator_folder(arena);
    if (!folder)
        die(EXIT_FAULT, "%s", SIMULATOR_IS_MISSING);
    if (!is_named(plan->options->cudart, "none") || links_library(plan->options, "cudart")) {
        const char *runtime =
            arena_format(arena, "%s/libcudart.so.%u", folder, plan->toolkit.major);
        if (access(runtime, R_OK) != 0)
            die(EXIT_FAULT,
                "the simulator has no runtime for CUDA %u; set CUDA_HOME to CUDA 13, "
                "which this installs: %s",
                plan->toolkit.major, toolkit_remedy());
        add_word(arena, command, runtime);
    }
    ADD(arena, command, "-Wl,--push-state,--no-as-needed", own_path(arena, "/sim/libcuda.so.1"),
        "-Wl,--pop-state,--disable-new-dtags");
    add_run_path(arena, command, folder);
}

/* Only a program that calls OpenCL comes to depend on its loader. */
static void add_opencl(const Plan *plan, Words *command) {
    Arena *arena = plan->arena;
    const char *loader = find_opencl_loader(arena);
    if (!loader)
        return;
    ADD(arena, command, "-Wl,--push-state,--as-needed", loader, "-Wl,--pop-state");
    add_run_path(arena, command, parent_folder(arena, loader));
}

/* The program finds the toolkit's libraries with no LD_LIBRARY_PATH. Wheels, and a driver without a
 * toolkit's stubs, have them only under names with versions. */
static void add_library(const Plan *plan, Words *command, const char *name) {
    Arena *arena = plan->arena;
    const char *folder = plan->toolkit.libraries;
    bool is_driver = strcmp(name, "cuda") == 0;
    if (plan->options->for_simulator && (is_driver || starts_with(name, "cudart")))
        return;
    if (strcmp(name, "OpenCL") == 0 && !plan->options->library_folders.count &&
        find_opencl_loader(arena))
        return;
    const char *shared = find_below(arena, folder, WORDS(arena_format(arena, "lib%s.so.*", name)));
    if (is_driver && !plan->toolkit.stubs)
        name = ":libcuda.so.1";
    else if (shared && !folder_has(arena, folder, name, ".so") &&
             !library_in(arena, plan->options->library_folders, name))
        name = arena_format(arena, ":%s", base_name(shared));
    add_word(arena, command, arena_format(arena, "-l%s", name));
    if (!shared)
        return;
    /* The toolkit's folder has NVIDIA's runtime too. */
    if (plan->options->for_simulator)
        add_run_path(arena, command, own_path(arena, "/sim"));
    add_run_path(arena, command, folder);
}

static void add_runtime(const Plan *plan, Words *command) {
    const char *choice = plan->options->cudart;
    if (uses_device_runtime(plan))
        add_word(plan->arena, command, "-lcudadevrt");
    if (plan->options->for_simulator)
        add_simulator(plan, command);
    else if (!is_named(choice, "none"))
        add_library(plan, command, is_named(choice, "shared") ? "cudart" : "cudart_static");
    add_opencl(plan, command);
    ADD(plan->arena, command, "-lrt", "-lpthread", "-ldl");
    /* The host's compiler may go by its name for C. */
    if (!strstr(base_name(plan->host_compiler), "++"))
        ADD(plan->arena, command, "-lstdc++", "-lm");
}

/* clang's OpenMP code calls LLVM's runtime, which serves gcc's too if it comes first. */
static void add_openmp(const Plan *plan, Words *command) {
    Arena *arena = plan->arena;
    const char *library = find_libomp(arena, &plan->clang);
    if (!library)
        return;
    /* Ours stands before libomp, whose routines for devices it replaces. */
    ADD(arena, command, "-Wl,--push-state,--as-needed", own_path(arena, "/" OPENMP_RUNTIME));
    /* clang reduces wide types, such as complex numbers, through libatomic. */
    if (plan->options->has_openmp)
        ADD(arena, command, "-latomic", "-Wl,--no-as-needed");
    ADD(arena, command, library, "-Wl,--pop-state");
    add_run_path(arena, command, own_path(arena, ""));
    add_run_path(arena, command, parent_folder(arena, library));
}

Step *plan_link(Plan *plan, Step *const *objects) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Step *device_link = needs_device_link(plan) ? plan_device_link(plan, objects) : NULL;
    Step *step = add_step(&plan->graph, "a.out");
    Words *command = &step->command;
    *command = host_command(plan);
    if (options->is_shared || options->is_partial_link)
        add_word(arena, command, options->is_shared ? "-shared" : "-r");
    add_word(arena, command, "-Wl,--start-group");
    if (device_link)
        add_word(arena, command, need(&plan->graph, step, device_link));
    bool lacks_openmp = !options->is_partial_link &&
                        (has_word(options->host, "-fopenmp") || links_library(options, "gomp"));
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const Input *input = &options->inputs.items[i];
        if (lacks_openmp && input->kind == INPUT_LIBRARY && starts_with(input->text, "gomp")) {
            add_openmp(plan, command);
            lacks_openmp = false;
        }
        if (objects[i])
            add_word(arena, command, need(&plan->graph, step, objects[i]));
        else if (input->kind == INPUT_LIBRARY)
            add_library(plan, command, input->text);
        else if (input->kind == INPUT_BINARY || input->kind == INPUT_LINKER_WORD)
            add_word(arena, command, input->text);
    }
    if (lacks_openmp)
        add_openmp(plan, command);
    add_words(arena, command, user_library_options(plan));
    add_words(arena, command, toolkit_library_options(plan));
    if (!options->is_partial_link)
        add_runtime(plan, command);
    ADD(arena, command, "-Wl,--end-group", "-o", step->output);
    if (!options->is_partial_link && has_word(options->host, "-fopenmp"))
        link_device_code(plan, step);
    return step;
}

Step *plan_archive(Plan *plan, Step *const *objects) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Step *step = add_step(&plan->graph, "library.a");
    ADD(arena, &step->command, options->archiver ? options->archiver : "ar", "qcsD");
    add_words(arena, &step->command, options->archive);
    add_word(arena, &step->command, step->output);
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        if (objects[i])
            add_word(arena, &step->command, need(&plan->graph, step, objects[i]));
        else if (options->inputs.items[i].kind == INPUT_BINARY)
            add_word(arena, &step->command, options->inputs.items[i].text);
    }
    return step;
}
