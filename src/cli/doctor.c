#include "cli/commands.h"
#include "cli/json.h"
#include "driver/cache.h"
#include "driver/files.h"
#include "driver/openmp.h"
#include "toolkit/compilers.h"
#include "toolkit/cuda.h"
#include "toolkit/interpreters.h"
#include "toolkit/opencl.h"

#include <inttypes.h>
#include <unistd.h>

static const char HELP[] =
    "usage: llptx doctor [--json]\n"
    "\n"
    "  llptx doctor\n"
    "\n"
    "Shows the CUDA toolkit, the compilers, the driver and the GPUs that llptx finds, and the\n"
    "command that mends each that is missing. Exits with 1 if CUDA programs cannot be built, or\n"
    "cannot run on the GPU that is there. Having no GPU is no fault.\n" JSON_HELP;

typedef enum Health {
    HEALTH_OK,
    HEALTH_NOTE, /* llptx works without it */
    HEALTH_FAULT,
} Health;

/* A string that does not apply is null. */
typedef struct Finding {
    const char *name;
    Health health;
    const char *version;
    const char *path;
    const char *detail;
    const char *remedy; /* a command */
} Finding;

static Finding check_toolkit(Arena *arena, const Toolkit *toolkit) {
    Finding finding = {"toolkit", .path = toolkit->root};
    Words missing = missing_parts(arena, toolkit);
    if (missing.count) {
        finding.health = HEALTH_FAULT;
        finding.detail = toolkit->root
                             ? arena_format(arena, "lacks %s", join_words(arena, missing, ", "))
                             : "not found";
        finding.remedy = toolkit_remedy();
        return finding;
    }
    finding.version = arena_format(arena, "%u.%u.%u", toolkit->major, toolkit->minor,
                                   toolkit_build(arena, toolkit));
    const char *variable = setting("CUDA_HOME") ? "CUDA_HOME" : "CUDA_PATH";
    const char *named = setting(variable) ? real_path(arena, setting(variable)) : NULL;
    if (setting(variable) && !(named && starts_with(real_path(arena, toolkit->root), named))) {
        finding.health = HEALTH_NOTE;
        finding.detail =
            arena_format(arena, "%s is passed over, since it holds no whole toolkit", variable);
        finding.remedy =
            arena_format(arena, "export %s=%s", variable, quote_word(arena, toolkit->root));
    }
    return finding;
}

static Finding check_libdevice(Arena *arena) {
    const char *path = find_libdevice(arena);
    if (path)
        return (Finding){"libdevice", .path = path};
    return (Finding){"libdevice", HEALTH_FAULT, .detail = "not found",
                     .remedy = "python3 -m pip install nvidia-nvvm"};
}

static Finding check_clang(Arena *arena, const Clang *clang) {
    Finding finding = {"clang", .path = clang->path};
    if (clang->version)
        finding.version = arena_format(arena, "%u", clang->version);
    if (clang->version >= FIRST_CLANG_VERSION)
        return finding;
    finding.health = HEALTH_FAULT;
    finding.detail = arena_format(arena, "%s; CUDA needs %d or newer",
                                  clang->path ? "too old" : "not found", FIRST_CLANG_VERSION);
    finding.remedy = clang_remedy(arena);
    return finding;
}

static Finding check_openmp(Arena *arena, const Clang *clang) {
    const char *remedy = NULL;
    const char *obstacle = openmp_obstacle(arena, clang, &remedy);
    if (obstacle)
        return (Finding){"openmp", HEALTH_NOTE, .remedy = remedy,
                         .detail = arena_format(arena, "unavailable: it %s", obstacle)};
    return (Finding){"openmp", .path = find_libomp(arena, clang)};
}

static Finding check_host_compiler(Arena *arena, const Clang *clang) {
    Finding finding = {"host compiler",
                       .path = find_host_compiler(arena, setting("NVCC_CCBIN"), clang)};
    if (finding.path && program_output(arena, WORDS(finding.path, "-E", "-include", "cstddef", "-x",
                                                    "c++", "/dev/null"))) {
        const char *version = program_output(arena, WORDS(finding.path, "-dumpversion"));
        finding.version =
            version ? arena_format(arena, "%.*s", (int)strcspn(version, "\n"), version) : NULL;
        return finding;
    }
    finding.health = HEALTH_FAULT;
    finding.detail = finding.path ? "has no C++ library" : "not found";
    finding.remedy = "sudo apt-get install g++";
    return finding;
}

static bool has_nvidia_card(Arena *arena) {
    Words vendors = find_all_below(arena, "/sys/bus/pci/devices", "*/vendor");
    for (uint32_t i = 0; i < vendors.count; i++)
        if (find_text(try_read_file(arena, vendors.items[i]), "0x10de"))
            return true;
    return false;
}

/* A driver runs the programs of any toolkit with its own major version or an older one. */
static Finding check_driver(Arena *arena, const Toolkit *toolkit, const Device *device,
                            const char *why_not) {
    const char *install = "sudo apt-get install nvidia-driver";
    if (why_not)
        return (Finding){"driver", HEALTH_NOTE, .detail = why_not,
                         .remedy = has_nvidia_card(arena) ? install : NULL};
    int version = 0;
    device->cuDriverGetVersion(&version);
    unsigned major = (unsigned)version / 1000;
    unsigned minor = (unsigned)version % 1000 / 10;
    Finding finding = {"driver", .version = arena_format(arena, "%u.%u", major, minor)};
    if (major < toolkit->major) {
        finding.health = HEALTH_FAULT;
        finding.detail = arena_format(
            arena,
            "too old for the programs of CUDA %u; update it, or set CUDA_HOME to an older toolkit",
            toolkit->major);
        finding.remedy = arena_format(
            arena,
            "conda create -n cuda -c conda-forge cuda-nvcc cuda-cudart-static cuda-version=%u.%u",
            major, minor);
    }
    return finding;
}

static Finding check_gpus(Arena *arena, Device *device, const char *why_not) {
    if (why_not)
        return (Finding){"gpus", HEALTH_NOTE, .detail = "none; `llptx run` uses the simulator"};
    Words names = {0};
    for (int i = 0; i < device_count(device); i++) {
        device_select(device, i);
        add_word(arena, &names,
                 arena_format(arena, "%s (sm_%u)", device_name(arena, device),
                              device_capability(device)));
    }
    return (Finding){"gpus", .detail = join_words(arena, names, ", ")};
}

static Finding check_simulator(Arena *arena) {
    const char *why_not = device_load(arena, true, &(Device){0});
    return (Finding){"simulator", why_not ? HEALTH_NOTE : HEALTH_OK,
                     .path = find_simulator_folder(arena), .detail = why_not,
                     .remedy = why_not ? "make install" : NULL};
}

static Finding check_interpreter(Arena *arena) {
    Interpreter interpreter = find_interpreter(arena);
    if (interpreter.kind)
        return (Finding){"mex", .detail = interpreter.title};
    return (Finding){"mex", HEALTH_NOTE, .detail = "no MATLAB or Octave to build MEX files for"};
}

static Finding check_opencl(Arena *arena) {
    Finding finding = {"opencl", .path = find_opencl_platform(arena),
                       .detail = why_no_opencl_builtins(arena)};
    if (!finding.detail && !finding.path)
        finding.detail = "llptx was built without OpenCL's headers, and so without its platform";
    if (!finding.detail && !find_opencl_loader(arena))
        finding.detail = "the loader, libOpenCL.so.1, was not found";
    if (finding.detail) {
        finding.health = HEALTH_NOTE;
        finding.remedy = "sudo apt-get install clang-22 libclc-22 ocl-icd-opencl-dev && make";
    }
    return finding;
}

static Finding check_cache(Arena *arena) {
    const char *folder = cache_folder(arena);
    const char *existing = folder;
    while (existing && access(existing, F_OK) != 0)
        existing = parent_folder(arena, existing);
    if (!existing || access(arena_format(arena, "%s/.", existing), W_OK) != 0)
        return (Finding){"cache", HEALTH_NOTE, .path = folder,
                         .detail = "cannot be written, so builds are slower",
                         .remedy = "export LLPTX_CACHE_DIR=$(mktemp -d)"};
    return (Finding){"cache", .path = folder,
                     .detail = arena_format(arena, "%" PRIu64 " of %" PRIu64 " MiB used",
                                            cache_size(arena) >> 20, cache_limit() >> 20)};
}

static const char *const HEALTH_NAMES[] = {"ok", "note", "missing"};

static json_t *finding_as_json(Arena *arena, const Finding *finding) {
    return json_pack(
        "{ss ss so so so so}", "name", finding->name, "status", HEALTH_NAMES[finding->health],
        "version", json_text(arena, finding->version), "path", json_text(arena, finding->path),
        "detail", json_text(arena, finding->detail), "remedy", json_text(arena, finding->remedy));
}

static void print_finding(Arena *arena, const Finding *finding) {
    const char *parts[] = {finding->version, finding->path, finding->detail};
    Words facts = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            add_word(arena, &facts, parts[i]);
    const char *text = arena_format(arena, "%-8s %-14s %s\n", HEALTH_NAMES[finding->health],
                                    finding->name, join_words(arena, facts, ", "));
    if (finding->remedy)
        text = arena_format(arena, "%s%23s %s\n", text, "to mend:", finding->remedy);
    print_bytes(text, strlen(text));
}

void command_doctor(Arena *arena, CommandLine *line) {
    bool is_json = wants_json(line, HELP);
    Toolkit toolkit = find_toolkit(arena);
    Clang clang = find_clang(arena);
    Device device = {0};
    const char *why_no_gpu = device_load(arena, false, &device);
    const Finding findings[] = {
        check_toolkit(arena, &toolkit),
        check_libdevice(arena),
        check_clang(arena, &clang),
        check_host_compiler(arena, &clang),
        check_openmp(arena, &clang),
        check_driver(arena, &toolkit, &device, why_no_gpu),
        check_gpus(arena, &device, why_no_gpu),
        check_simulator(arena),
        check_interpreter(arena),
        check_opencl(arena),
        check_cache(arena),
    };
    bool is_well = true;
    json_t *list = is_json ? json_array() : NULL;
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        is_well &= findings[i].health != HEALTH_FAULT;
        if (is_json)
            json_array_append_new(list, finding_as_json(arena, &findings[i]));
        else
            print_finding(arena, &findings[i]);
    }
    if (is_json)
        print_json(json_pack("{sb so}", "ok", is_well, "checks", list));
    if (!is_well)
        exit(EXIT_FAULT);
}
