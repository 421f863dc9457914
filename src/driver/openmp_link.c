/* The host's linker knows best which members of which archives a program needs. So the program is
 * linked once to find its device code, and again with the PTX. */
#include "driver/cache.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/object.h"
#include "driver/openmp.h"
#include "driver/process.h"

#include <stdio.h>

/* The device's runtime as IR, which the cache keeps for each clang. */
static const char *device_runtime(Arena *arena, const Plan *plan) {
    const char *remedy = NULL;
    const char *obstacle = openmp_obstacle(arena, &plan->clang, &remedy);
    if (obstacle)
        die(EXIT_FAULT, "linking device code for -fopenmp %s\nInstall it with: %s", obstacle,
            remedy);
    const char *folder = own_path(arena, "/openmp");
    Words command =
        copy_words(arena, WORDS(plan->clang.path, "--target=nvptx64-nvidia-cuda", "-march=sm_75",
                                "--cuda-feature=+ptx78", "-nogpulib", "-ffreestanding", "-O2", "-w",
                                "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-I", folder,
                                "-x", "c", arena_format(arena, "%s/all.c", folder)));
    Words facts = copy_words(arena, command);
    Words files = find_all_below(arena, folder, "*.[ch]");
    add_words(arena, &files, find_all_below(arena, folder, "opt/openmp/*.h"));
    for (uint32_t i = 0; i < files.count; i++)
        add_word(arena, &facts, terminated(arena, read_file(arena, files.items[i])));
    const char *cached = cache_path(arena, hash_words(arena, facts), ".bc");
    const char *path = scratch_path(arena, "runtime.bc");
    String ir = cached ? try_read_file(arena, cached) : (String){0};
    if (ir.length) {
        cache_touch(cached);
        write_file(arena, path, ir.data, ir.length);
        return path;
    }
    ADD(arena, &command, "-o", path);
    run_or_fail(command);
    if (cached)
        cache_store(arena, cached, read_file(arena, path));
    return path;
}

static Words compile_command(const Plan *plan, unsigned architecture, const char *output) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Words command = {0};
    ADD(arena, &command, own_program(arena), "ptx", "-fopenmp", "--whole-program",
        arena_format(arena, "-arch=compute_%u", architecture), "--libdevice",
        plan->toolkit.libdevice, "-o", output);
    if (options->has_line_info || options->debugs_device)
        add_word(arena, &command, "-lineinfo");
    if (options->register_limit)
        ADD(arena, &command, "-maxrregcount", options->register_limit);
    add_words(arena, &command, options->compiler);
    return command;
}

/* Messages name the sources, and not the scratch files that hold their IR. */
static void compile(Arena *arena, const Plan *plan, Words command) {
    const char *log = scratch_path(arena, "messages");
    ADD(arena, &command, "--library", device_runtime(arena, plan));
    int status = run_program(command, NULL, log);
    String messages = read_file(arena, log);
    for (uint32_t i = 0; i < command.count && messages.length; i++) {
        const char *path = command.items[i];
        if (strstr(base_name(path), ".bc"))
            messages = replace_text(arena, messages, path, without_suffix(arena, base_name(path)));
    }
    fwrite(messages.data, 1, messages.length, stderr);
    if (status)
        fail_like(command, status);
}

static void run_compilation(Arena *arena, const Step *step) {
    compile(arena, step->data, step->command);
}

Step *plan_openmp_ptx(Plan *plan, const Unit *unit, Step *ir, unsigned architecture) {
    Step *step = add_unit_step(plan, unit, ".ptx");
    step->command = compile_command(plan, architecture, step->output);
    add_word(plan->arena, &step->command, need(&plan->graph, step, ir));
    step->run = run_compilation;
    step->data = plan;
    return step;
}

/* Writes each source's IR to a file that bears its name. */
static Words unpack(Arena *arena, String section, unsigned *architecture) {
    Words paths = {0};
    while (section.length) {
        DeviceCodeHeader header = {0};
        memcpy(&header, section.data, min_u32(section.length, sizeof header));
        const char *name = section.data + sizeof header;
        uint64_t size = align_up(sizeof header + header.name_size + header.size, 8);
        if (header.size > section.length || size > section.length || header.name_size < 2 ||
            name[header.name_size - 1] || strchr(name, '/'))
            die(EXIT_FAULT, "an object has device code that is damaged, or is not llptx's");
        const char *path = scratch_path(arena, arena_format(arena, "%s.bc", name));
        write_file(arena, path, name + header.name_size, header.size);
        add_word(arena, &paths, path);
        *architecture = max_u32(*architecture, header.architecture);
        section = (String){section.data + size, section.length - (uint32_t)size};
    }
    return paths;
}

/* Returns an object that registers the PTX. */
static const char *make_image(Arena *arena, const Plan *plan, String section) {
    unsigned architecture = OPENMP_ARCHITECTURE;
    Words sources = unpack(arena, section, &architecture);
    const char *ptx_path = scratch_path(arena, "device.ptx");
    Words command = compile_command(plan, architecture, ptx_path);
    add_words(arena, &command, sources);
    compile(arena, plan, command);
    String ptx = read_file(arena, ptx_path);
    String object =
        fill_section(arena, read_file(arena, own_path(arena, "/openmp/start.o")),
                     ".rodata.llptx_ptx", (String){terminated(arena, ptx), ptx.length + 1});
    const char *path = scratch_path(arena, "device.o");
    write_file(arena, path, object.data, object.length);
    return path;
}

static void run_link(Arena *arena, const Step *step) {
    const Plan *plan = step->data;
    const char *log = scratch_path(arena, "messages");
    int status = run_program(step->command, NULL, log);
    String program = status ? (String){0} : read_file(arena, step->output);
    String section = status ? (String){0} : section_contents(program, DEVICE_CODE_SECTION);
    /* A program that never calls the runtime has no use for its device code. */
    if (section.length && find_text(program, OPENMP_RUNTIME)) {
        Words command = copy_words(arena, step->command);
        ADD(arena, &command, make_image(arena, plan, section), own_path(arena, "/" OPENMP_RUNTIME));
        run_or_fail(command);
    } else {
        String messages = read_file(arena, log);
        fwrite(messages.data, 1, messages.length, stderr);
    }
    if (status)
        fail_like(step->command, status);
    if (section.length)
        run_or_fail(WORDS("objcopy", "--remove-section", DEVICE_CODE_SECTION, step->output));
}

void link_device_code(Plan *plan, Step *link) {
    link->run = run_link;
    link->data = plan;
}
