#include "driver/cuda_source.h"

#include "driver/cache.h"
#include "driver/files.h"
#include "driver/front_end.h"
#include "driver/ir_edits.h"
#include "driver/messages.h"
#include "driver/object.h"
#include "driver/process.h"

/* The newest toolkit and PTX that clang 22 knows. They choose the launch ABI and the built-ins. */
#define SDK_VERSION "-target-sdk-version=12.9"
#define PTX_FEATURE "--cuda-feature=+ptx90"

/* One reading of the source. */
typedef struct Pass {
    FrontEnd front_end;
    const char *id;
    Words back_end; /* for the host: the command that compiles IR */
    bool is_relocatable;
    StubRules rules; /* for the host */
} Pass;

/* What nvcc and gcc let pass. */
#define LENIENCE                                                                                   \
    "-Wno-unknown-cuda-version", "-Wno-unknown-warning-option",                                    \
        "-Wno-unused-command-line-argument", "-Wno-ignored-optimization-argument",                 \
        "-Wno-c++11-narrowing", "-Wno-register", "-Wno-vla-cxx-extension",                         \
        "-Wno-error=reserved-user-defined-literal",                                                \
        "-Wno-error=missing-template-arg-list-after-template-kw", "-Wno-error=non-pod-varargs",    \
        "-Wno-error=invalid-constexpr", "-Wno-deprecated-literal-operator"

/* Options that clang lacks or must not get, and that cannot change what a program does. */
static bool is_for_gcc_alone(const char *word) {
    return starts_with_any(word, WORDS("-flto", "-fno-lto", "-ffat-lto", "-fno-fat-lto",
                                       "-fno-gnu-unique", "-fuse-linker-plugin",
                                       "-fdiagnostics-urls", "-fconcepts", "-fopt-info", "-ftree-",
                                       "-fno-tree-", "-fipa-", "-fno-ipa-", "-fvect-cost-model",
                                       "-fno-var-tracking", "-ftrack-macro", "-fdevirtualize",
                                       "-floop-", "-fgraphite", "-pipe"));
}

/* Those that would change device code, which nvcc does not let them do. */
static bool is_for_host_alone(const char *word) {
    return starts_with_any(
        word,
        WORDS("-O", "-g", "-pg", "-ffast-math", "-ffp-", "-funsafe-math", "-ffinite-math",
              "-fassociative-math", "-freciprocal-math", "-fno-signed-zeros", "-fcx-",
              "-frounding-math", "-ftrapping-math", "-ftrapv", "-fwrapv", "-fsanitize", "-fstack-",
              "-fcf-protection", "--coverage", "-fprofile", "-ftest-coverage", "-fcoverage",
              "-finstrument", "-ftrivial-auto-var-init", "-fzero-call-used-regs", "-fno-inline",
              "-fno-builtin", "-fno-unroll-loops", "-Wa,", "-ftime-trace", "-fsave-optimization",
              "-mcmodel", "-mfpmath", "-mtls"));
}

void add_host_options(const Plan *plan, Words *command, bool is_device) {
    Words host = plan->options->host;
    for (uint32_t i = 0; i < host.count; i++)
        if (!is_for_gcc_alone(host.items[i]) && !(is_device && is_for_host_alone(host.items[i])))
            add_word(plan->arena, command, host.items[i]);
}

static void add_feature_macros(const Plan *plan, Words *command) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    ADD(arena, command, "-U__CUDA_ARCH_LIST__", architecture_list_macro(arena, plan->images));
    if (options->is_relocatable)
        ADD(arena, command, "-fgpu-rdc", "-D__CUDACC_RDC__");
    if (options->debugs_device)
        add_word(arena, command, "-D__CUDACC_DEBUG__");
    if (options->has_extended_lambdas)
        add_word(arena, command, "-D__CUDACC_EXTENDED_LAMBDA__");
    if (options->has_relaxed_constexpr)
        add_word(arena, command, "-D__CUDACC_RELAXED_CONSTEXPR__");
}

static Words clang_command(const Plan *plan, bool is_device) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    if (plan->clang.version < FIRST_CLANG_VERSION)
        die(EXIT_FAULT, "CUDA sources need clang %d or newer, and %s\nInstall it with: %s",
            FIRST_CLANG_VERSION,
            plan->clang.path ? arena_format(arena, "'%s' is older", plan->clang.path)
                             : "none was found",
            clang_remedy(arena));
    Words command = {0};
    ADD(arena, &command, plan->clang.path, "--driver-mode=g++", "-nocudainc", "-nocudalib",
        "--no-offload-new-driver", "--no-cuda-version-check", "-Xclang", SDK_VERSION,
        "-fno-crash-diagnostics", LENIENCE);
    if (plan->gcc_installation)
        add_word(arena, &command,
                 arena_format(arena, "--gcc-install-dir=%s", plan->gcc_installation));
    ADD(arena, &command, "-isystem", own_path(arena, "/include"), "-include",
        own_path(arena, "/include/llptx_cuda.h"));
    add_feature_macros(plan, &command);
    Words preprocessor = preprocessor_options(plan);
    add_words(arena, &command, preprocessor);
    /* The macro redirects the runtime's functions, but not the launch in a kernel's stub. */
    for (uint32_t i = 0; i < preprocessor.count; i++)
        if (starts_with(preprocessor.items[i], "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"))
            ADD(arena, &command, "-Xclang", "-fgpu-default-stream=per-thread");
    bool is_for_cxx = options->standard && strstr(options->standard, "++");
    add_word(arena, &command,
             arena_format(arena, "-std=%s", is_for_cxx ? options->standard : "gnu++17"));
    add_host_options(plan, &command, is_device);
    add_words(arena, &command, options->warnings);
    if (options->is_quiet)
        add_word(arena, &command, "-w");
    return command;
}

static Words device_command(const Plan *plan, Architecture virtual) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Words command = clang_command(plan, true);
    /* clang has no families; their instructions come as inline assembly. */
    Architecture for_clang =
        *virtual.variant == 'f' ? (Architecture){.number = virtual.number} : virtual;
    ADD(arena, &command, "--cuda-device-only",
        architecture_name(arena, "--offload-arch=sm_", for_clang), PTX_FEATURE, "-Xclang",
        "-disable-llvm-passes", MARK_COPIES);
    if (*virtual.variant)
        add_word(arena, &command,
                 arena_format(arena, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%u0", virtual.number));
    if (*virtual.variant == 'a')
        add_word(arena, &command,
                 arena_format(arena, "-D__CUDA_ARCH_SPECIFIC__=%u0", virtual.number));
    if (options->has_fast_math)
        add_word(arena, &command, "-fgpu-approx-transcendentals");
    if (options->debugs_device && !options->optimizes_debugged_device)
        ADD(arena, &command, "-O0", "-g");
    else if (options->debugs_device || options->has_line_info)
        ADD(arena, &command, "-O2", "-gline-directives-only");
    else
        add_word(arena, &command, "-O2");
    return command;
}

static Words host_side_command(const Plan *plan) {
    Words command = clang_command(plan, false);
    ADD(plan->arena, &command, "--cuda-host-only", PTX_FEATURE,
        arena_format(plan->arena, "--offload-arch=sm_%u",
                     ARRAY_LAST(&plan->images).virtual.number));
    return command;
}

/* Tells this source's static names from those of others in a device link. */
static const char *unit_id(const Plan *plan, const Unit *unit) {
    const char *path = unit->kind == INPUT_CUDA ? unit->path : unit->libraries.items[0];
    const char *real = real_path(plan->arena, path);
    Words facts = copy_words(plan->arena, WORDS(real ? real : path));
    add_words(plan->arena, &facts, plan->options->preprocessor);
    add_words(plan->arena, &facts, plan->options->host);
    return hash_words(plan->arena, facts);
}

/* The part of the step's command that follows the front end's own. */
static Words action_of(Arena *arena, const Step *step) {
    uint32_t skipped = ((const Pass *)step->data)->front_end.command.count;
    return copy_words(arena,
                      (Words){step->command.items + skipped, step->command.count - skipped, 0});
}

static void run_pass(Arena *arena, const Step *step) {
    run_front_end(arena, &((const Pass *)step->data)->front_end, action_of(arena, step));
}

static Step *add_pass(Plan *plan, Unit *unit, const char *suffix, Words command, Words action) {
    Arena *arena = plan->arena;
    Step *step = add_unit_step(plan, unit, suffix);
    Pass *pass = ALLOCATE(arena, Pass, 1);
    bool is_cuda = unit->kind == INPUT_CUDA;
    pass->front_end = (FrontEnd){command, is_cuda ? unit->path : "/dev/null",
                                 .precompiles = plan->options->mode < MODE_PREPROCESS};
    ADD(arena, &pass->front_end.trusted_headers, own_path(arena, "/include/"),
        arena_format(arena, "%s/", plan->toolkit.headers));
    pass->id = unit_id(plan, unit);
    step->command = copy_words(arena, command);
    if (plan->has_colour)
        add_word(arena, &step->command, "-fdiagnostics-color=always");
    if (is_cuda)
        track_headers(plan, unit, step);
    add_words(arena, &step->command, action);
    ADD(arena, &step->command, arena_format(arena, "-cuid=%s", pass->id), "-x", "cuda",
        pass->front_end.source, "-o", step->output);
    step->run = run_pass;
    step->data = pass;
    step->diagnostics = unit->diagnostics;
    return step;
}

static void run_relocatable_pass(Arena *arena, const Step *step) {
    run_pass(arena, step);
    String ir = edit_device_ir(arena, read_file(arena, step->output));
    write_file(arena, step->output, ir.data, ir.length);
}

Step *plan_device_ir(Plan *plan, Unit *unit, Architecture virtual) {
    bool is_edited = plan->options->is_relocatable;
    const char *suffix =
        arena_format(plan->arena, "%s.%s", architecture_name(plan->arena, ".compute_", virtual),
                     is_edited ? "ll" : "bc");
    Step *step = add_pass(plan, unit, suffix, device_command(plan, virtual),
                          WORDS("-emit-llvm", is_edited ? "-S" : "-c"));
    if (is_edited)
        step->run = run_relocatable_pass;
    return step;
}

static void compile_through_ir(Arena *arena, const Step *step) {
    const Pass *pass = step->data;
    const char *path = scratch_path(arena, "host.ll");
    Words action = action_of(arena, step);
    ADD(arena, &action, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", path);
    run_front_end(arena, &pass->front_end, action);
    String ir = edit_host_ir(arena, read_file(arena, path), pass->id, pass->rules.keeps_kernels);
    write_file(arena, path, ir.data, ir.length);
    Words command = copy_words(arena, pass->back_end);
    ADD(arena, &command, "-w", "-c", path, "-o", step->output);
    become_program(command);
}

/* Few sources need their IR edited, and the others are quicker without. */
static void run_host_pass(Arena *arena, const Step *step) {
    if (!((const Pass *)step->data)->is_relocatable) {
        run_pass(arena, step);
        if (!has_section(read_file(arena, step->output), MANAGED_SECTION))
            return;
    }
    compile_through_ir(arena, step);
}

static void run_embedding(Arena *arena, const Step *step) {
    String object = read_file(arena, step->needs.items[0]->output);
    String fatbin =
        step->needs.count > 1 ? read_file(arena, step->needs.items[1]->output) : STRING("");
    object = finish_object(arena, object, fatbin);
    object = confine_stubs(arena, object, *(const StubRules *)step->data);
    write_file(arena, step->output, object.data, object.length);
}

/* Both options are on by default from CUDA 13. */
static StubRules stub_rules(const Plan *plan) {
    const BuildOptions *options = plan->options;
    const char *usual = plan->toolkit.major >= 13 ? "true" : "false";
    const char *templates = options->static_template_stubs ? options->static_template_stubs : usual;
    const char *kernels = options->hidden_kernels ? options->hidden_kernels : usual;
    return (StubRules){
        .keeps_templates = strcmp(templates, "true") == 0 && !options->is_relocatable,
        .keeps_kernels = strcmp(kernels, "true") == 0,
    };
}

/* The host's side is built around a placeholder, and so need not wait for the device's. A sanitizer
 * would guard the bytes past the placeholder, so under one it does wait. */
Step *plan_cuda_object(Plan *plan, Unit *unit, Step *fatbin) {
    Arena *arena = plan->arena;
    bool waits = has_word_starting(plan->options->host, WORDS("-fsanitize="));
    const char *embedded = waits ? fatbin->output : scratch_path(arena, "placeholder");
    if (!waits)
        write_file(arena, embedded, "no code", 8);
    Step *host = add_pass(plan, unit, ".host.o", host_side_command(plan),
                          WORDS("-Xclang", "-fcuda-include-gpubinary", "-Xclang", embedded, "-c"));
    Pass *pass = (Pass *)host->data;
    pass->is_relocatable = plan->options->is_relocatable;
    pass->rules = stub_rules(plan);
    add_word(arena, &pass->back_end, plan->clang.path);
    add_host_options(plan, &pass->back_end, false);
    place_side_files(plan, &pass->back_end);
    place_side_files(plan, &host->command);
    host->run = run_host_pass;

    Step *object = add_unit_step(plan, unit, ".o");
    need(&plan->graph, object, host);
    need(&plan->graph, waits ? host : object, fatbin);
    ADD(arena, &object->command, ":", "embed", fatbin->output, "in", object->output);
    object->run = run_embedding;
    object->data = &pass->rules;
    return object;
}

/* nvcc shows the device's view alone. The others follow it, switched off, so that ccache notices a
 * change to any. */
static void join_views(Arena *arena, const Step *step) {
    Text text = {.escape = arena->escape};
    for (uint32_t i = 0; i < step->needs.count; i++) {
        const char *path = step->needs.items[i]->output;
        if (i)
            text_put(&text, "#if 0\n");
        text_string(&text, read_file(arena, path));
        text_put(&text, i ? "#endif\n" : "");
    }
    text_format(&text, "#pragma llptx %s\n", (const char *)step->data);
    String views = finish_text(arena, &text);
    write_file(arena, step->output, views.data, views.length);
}

Step *plan_cuda_preprocessing(Plan *plan, Unit *unit) {
    Arena *arena = plan->arena;
    uint32_t first = plan->graph.steps.count;
    Words codes = {0};
    for (uint32_t i = plan->images.count; i-- > 0;) {
        const Image *image = &plan->images.items[i];
        const char *name = architecture_name(arena, "compute_", image->virtual);
        add_pass(plan, unit, arena_format(arena, ".%s.ii", name),
                 device_command(plan, image->virtual), WORDS("-E"));
        add_word(arena, &codes, name);
        for (uint32_t j = 0; j < image->real.count; j++)
            add_word(arena, &codes, architecture_name(arena, "sm_", image->real.items[j]));
    }
    add_pass(plan, unit, ".host.ii", host_side_command(plan), WORDS("-E"));
    Step *step = add_unit_step(plan, unit, ".ii");
    for (uint32_t i = first; i + 1 < plan->graph.steps.count; i++)
        need(&plan->graph, step, plan->graph.steps.items[i]);
    ADD(arena, &step->command, ":", "write", step->output);
    step->run = join_views;
    step->data = join_words(arena, codes, " ");
    return step;
}
