/* Building, compiling and linking. What the cache lacks is made by `llptx opencl-build`. */
#include "opencl/language.h"
#include "opencl/program.h"
#include "opencl/request.h"
#include "toolkit/locations.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, DRIVER_LOG_SIZE = 16 << 10 };

typedef void Notify(cl_program program, void *data);

/* One call of the three. */
typedef struct Job {
    const char *task; /* as a request names it */
    cl_int bad_options;
    cl_int failure;
    const char *options;
    cl_uint count; /* of the programs: headers, or what is to be linked */
    const cl_program *programs;
    const char **header_names;
    Notify *notify;
    void *data;
} Job;

/* The application may have closed its own standard streams, whose numbers must stay free. */
static int create_stream(void) {
    int first = memfd_create("llptx", MFD_CLOEXEC);
    int moved = fcntl(first, F_DUPFD_CLOEXEC, STREAM_COUNT);
    close(first);
    return moved;
}

/* Returns zero or an errno. The exit status counts for nothing, since the application may take it.
 */
static int run_builder(const char *command, const int streams[STREAM_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child;
    int error = posix_spawn(&child, command, &actions, NULL,
                            (char *const *)WORDS(command, "opencl-build").items, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return error;
}

static Answer ask_builder(Arena *arena, Words request) {
    const char *command = own_path(arena, "/../../bin/llptx");
    String input = pack_words(arena, request);
    int streams[] = {create_stream(), create_stream(), create_stream()};
    bool is_ready = streams[STDOUT_FILENO] >= 0 && streams[STDERR_FILENO] >= 0 &&
                    pwrite(streams[STDIN_FILENO], input.data, input.length, 0) == input.length;
    int error = is_ready ? run_builder(command, streams) : errno;
    Answer answer = {.text = read_descriptor(arena, streams[STDOUT_FILENO]).data,
                     .log = read_descriptor(arena, streams[STDERR_FILENO]).data};
    for (int i = 0; i < STREAM_COUNT; i++)
        close(streams[i]);
    if (error || !answer.log)
        answer.log = arena_format(arena, "error: cannot run '%s': %s\n", command, strerror(error));
    return answer;
}

static void ask(cl_program program, const char *task, const char *options, Words inputs) {
    Build *build = program->build;
    Arena *arena = &build->arena;
    const char *capability =
        arena_format(arena, "%u", capability_of(program->object.context->device));
    Words request = copy_words(arena, WORDS(task, capability, options));
    add_words(arena, &request, inputs);
    Answer answer = recall_answer(arena, answer_path(arena, request));
    if (!answer.text)
        answer = ask_builder(arena, request);
    build->log = answer.log;
    build->binary = read_binary(arena, string_of(answer.text ? answer.text : ""));
    build->text = build->binary.type ? answer.text : NULL;
}

static bool load_module(cl_program program) {
    Build *build = program->build;
    char *log = ALLOCATE(&build->arena, char, DRIVER_LOG_SIZE + 1);
    CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(uintptr_t)DRIVER_LOG_SIZE};
    build->prints = strstr(build->binary.modules.items[0], "vprintf");
    enter_context(program->object.context);
    CUresult result = driver.cuModuleLoadDataEx(&build->module, build->binary.modules.items[0],
                                                COUNT_OF(names), names, values);
    if (leave_context(program->object.context, result) == CL_SUCCESS)
        return true;
    const char *why = "";
    driver.cuGetErrorString(result, &why);
    build->module = NULL;
    build->log = arena_format(&build->arena, "%serror: the driver refused the program: %s\n%s\n",
                              build->log, why, log);
    return false;
}

static Words inputs_of(Arena *arena, cl_program program, const Job *job) {
    Words inputs = {0};
    if (program->source)
        add_word(arena, &inputs, program->source);
    for (cl_uint i = 0; i < job->count; i++) {
        if (program->source)
            ADD(arena, &inputs, job->header_names[i], job->programs[i]->source);
        else
            add_word(arena, &inputs, job->programs[i]->build->text);
    }
    return inputs;
}

static cl_int make(cl_program program, const Job *job) {
    Build *build = program->build;
    Arena *arena = &build->arena;
    build->options = arena_format(arena, "%s", job->options ? job->options : "");
    if (program->given) {
        build->text = program->given;
        build->binary = read_binary(arena, string_of(program->given));
    }
    build->shows_arguments = strstr(build->options, "-cl-kernel-arg-info");
    for (cl_uint i = 0; i < job->count; i++)
        build->shows_arguments |= job->programs[i]->build->shows_arguments;
    bool only_links = !program->source && !program->given;
    const char *fault =
        read_option_text(arena, build->options, only_links ? OPENCL_LINKING : OPENCL_COMPILING)
            .fault;
    if (fault) {
        build->log = arena_format(arena, "error: %s\n", fault);
        return job->bad_options;
    }
    if (!program->given)
        ask(program, job->task, build->options, inputs_of(arena, program, job));
    else if (build->binary.type != BINARY_EXECUTABLE)
        ask(program, "link", "", WORDS(program->given));
    else
        return load_module(program) ? CL_SUCCESS : CL_INVALID_BINARY;
    bool is_made =
        build->binary.type == BINARY_EXECUTABLE ? load_module(program) : build->text != NULL;
    return is_made ? CL_SUCCESS : job->failure;
}

static cl_int make_with_escape(cl_program program, const Job *job) {
    TRY(start_build(program));
    if (setjmp(program->build->escape))
        return CL_OUT_OF_HOST_MEMORY;
    return make(program, job);
}

/* The work is done before this returns, even if there is a function to tell. */
static cl_int run_job(cl_program program, const Job *job) {
    REQUIRE(!program->kernel_references &&
                atomic_exchange(&program->status, CL_BUILD_IN_PROGRESS) != CL_BUILD_IN_PROGRESS,
            INVALID_OPERATION);
    cl_int error = make_with_escape(program, job);
    program->status = error == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (job->notify)
        job->notify(program, job->data);
    return error;
}

static cl_int check_job(cl_context context, cl_uint count, const cl_device_id *devices,
                        const Job *job) {
    TRY(check_devices(context, count, devices));
    REQUIRE((job->notify || !job->data) && !job->count == !job->programs, INVALID_VALUE);
    for (cl_uint i = 0; i < job->count; i++) {
        TRY(check_object(job->programs[i], KIND_PROGRAM));
        REQUIRE(job->programs[i]->object.context == context, INVALID_CONTEXT);
    }
    return CL_SUCCESS;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, Notify *notify, void *data) {
    Job job = {"build", CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE,
               options, .notify = notify,         .data = data};
    TRY(check_object(program, KIND_PROGRAM));
    TRY(check_job(program->object.context, count, devices, &job));
    REQUIRE(program->source || program->given, INVALID_OPERATION);
    return run_job(program, &job);
}

cl_int require_executable(cl_program program) {
    TRY(check_object(program, KIND_PROGRAM));
    if (program->status == CL_BUILD_NONE && program->build->binary.type == BINARY_EXECUTABLE)
        build_program(program, 0, NULL, NULL, NULL, NULL);
    REQUIRE(program->status == CL_BUILD_SUCCESS && program->build->module,
            INVALID_PROGRAM_EXECUTABLE);
    return CL_SUCCESS;
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, Notify *notify, void *data) {
    Job job = {"compile",
               CL_INVALID_COMPILER_OPTIONS,
               CL_COMPILE_PROGRAM_FAILURE,
               options,
               header_count,
               headers,
               names,
               notify,
               data};
    TRY(check_object(program, KIND_PROGRAM));
    REQUIRE(!header_count == !names, INVALID_VALUE);
    TRY(check_job(program->object.context, count, devices, &job));
    REQUIRE(program->source, INVALID_OPERATION);
    for (cl_uint i = 0; i < header_count; i++) {
        REQUIRE(names[i], INVALID_VALUE);
        REQUIRE(headers[i]->source, INVALID_OPERATION);
    }
    return run_job(program, &job);
}

/* A link that fails still gives a program, for the sake of its log. */
static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               Notify *notify, void *data, cl_int *error) {
    Job job = {"link",
               CL_INVALID_LINKER_OPTIONS,
               CL_LINK_PROGRAM_FAILURE,
               options,
               input_count,
               inputs,
               NULL,
               notify,
               data};
    TRY_OR_NULL(check_object(context, KIND_CONTEXT));
    TRY_OR_NULL(check_job(context, count, devices, &job));
    REQUIRE_OR_NULL(input_count, INVALID_VALUE);
    for (cl_uint i = 0; i < input_count; i++)
        REQUIRE_OR_NULL(inputs[i]->status != CL_BUILD_IN_PROGRESS &&
                            inputs[i]->build->binary.type & (BINARY_OBJECT | BINARY_LIBRARY),
                        INVALID_OPERATION);
    cl_program program = create_program(context);
    REQUIRE_OR_NULL(program, OUT_OF_HOST_MEMORY);
    cl_int code = run_job(program, &job);
    return code == job.failure ? with_error(program, code, error)
                               : finish_creating(program, code, error);
}

void add_build_functions(cl_icd_dispatch *table) {
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
}
