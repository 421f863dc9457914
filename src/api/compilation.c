#include "api/compilation.h"

#include "api/options.h"
#include "opt/pipeline.h"
#include "ptx/emit.h"
#include "read/import/import.h"

#include <stdlib.h>

/* All that a compilation owns. */
typedef struct Compilation {
    jmp_buf escape;
    Arena arena;
    Arena scratch;
    Diagnostics diagnostics;
    Text ptx;
    llptx_status failure; /* what an error means at this stage */
} Compilation;

/* glibc gives the heap back to the system once twice the largest block is free, and faulting it in
 * again would cost a compile a tenth of its time. So one block outweighs all the rest. Pages
 * that are not touched cost nothing, and glibc keeps no block of 32 MiB. */
enum { LEAST_FIRST_SIZE = 4 << 20, LARGEST_FIRST_SIZE = 30 << 20, FIRST_SCRATCH_SIZE = 1 << 20 };

static size_t first_arena_size(const Request *request) {
    size_t size = LEAST_FIRST_SIZE;
    for (size_t i = 0; request->modules && i < request->module_count; i++) {
        size_t input = request->modules[i].lazy ? 0 : request->modules[i].size;
        size = input < (LARGEST_FIRST_SIZE - size) / 8 ? size + 8 * input : LARGEST_FIRST_SIZE;
    }
    return size;
}

/* The log of a compilation that could not be sure of room for one. */
static const char out_of_memory[] = "error: out of memory\n";

static const LlvmDebugLevel debug_levels[] = {[DEBUG_NONE] = LLVM_DEBUG_NONE,
                                              [DEBUG_LINES] = LLVM_DEBUG_LOCATIONS,
                                              [DEBUG_FULL] = LLVM_DEBUG_VARIABLES};

static void check_modules(Diagnostics *diagnostics, const Request *request) {
    if (!request->modules || !request->module_count)
        fail(diagnostics, 0, "there is no module");
    for (size_t i = 0; i < request->module_count; i++)
        if (!request->modules[i].data && request->modules[i].size)
            report(diagnostics, 0, "the data of module %zu is null", i);
}

static void run_stages(Compilation *compilation, const Request *request) {
    Arena *arena = &compilation->arena;
    Diagnostics *diagnostics = &compilation->diagnostics;
    compilation->failure = LLPTX_ERROR_OPTION;
    Options options = parse_options(diagnostics, request->options, request->option_count);
    check_modules(diagnostics, request);
    stop_on_errors(diagnostics);

    compilation->failure = LLPTX_ERROR_INPUT;
    LlvmDebugLevel debug_level = debug_levels[options.debug];
    LlvmContext *llvm =
        request->task == TASK_VERIFY
            ? llvm_verify(arena, &compilation->scratch, diagnostics, request->modules,
                          request->module_count)
            : llvm_link(arena, diagnostics, request->modules, request->module_count, debug_level);
    Program program;
    program_start(&program, arena, &compilation->scratch, diagnostics, &options);
    Builder builder = {.program = &program};
    if (request->task == TASK_VERIFY) {
        import_verify(llvm, &builder);
    } else {
        import_program(llvm, &builder);
        optimize_program(&builder);
        emit_ptx(&builder, &compilation->ptx);
    }
    stop_on_errors(diagnostics);
}

/* The compilation belongs to the caller, since a jump leaves this function's own variables in
 * doubt. */
static llptx_status run_with_escape(Compilation *compilation, const Request *request) {
    switch (setjmp(compilation->escape)) {
    case 0:
        run_stages(compilation, request);
        return LLPTX_OK;
    case ESCAPE_ERROR:
        return compilation->failure;
    default:
        return LLPTX_ERROR_MEMORY;
    }
}

/* A result owns those of its strings that are not empty. */
static void hand_over(Text *text, bool is_wanted, const char **string, size_t *size) {
    if (!is_wanted || !text->length) {
        free(text->data);
        return;
    }
    text->data[text->length] = '\0';
    *string = text->data;
    *size = text->length;
}

llptx_status run_compilation(const Request *request, llptx_result *result) {
    Compilation compilation = {
        .arena = {.escape = &compilation.escape, .first_size = first_arena_size(request)},
        .scratch = {.escape = &compilation.escape, .first_size = FIRST_SCRATCH_SIZE},
        .diagnostics = {.arena = &compilation.arena, .log.escape = &compilation.escape},
        .ptx.escape = &compilation.escape,
    };
    llptx_status status = run_with_escape(&compilation, request);
    arena_free(&compilation.scratch);
    arena_free(&compilation.arena);

    *result = (llptx_result){.ptx = "", .log = ""};
    hand_over(&compilation.ptx, status == LLPTX_OK, &result->ptx, &result->ptx_size);
    hand_over(&compilation.diagnostics.log, status != LLPTX_ERROR_MEMORY, &result->log,
              &result->log_size);
    if (status == LLPTX_ERROR_MEMORY) {
        result->log = out_of_memory;
        result->log_size = sizeof out_of_memory - 1;
    }
    return status;
}

void release_result(llptx_result *result) {
    if (result->ptx_size)
        free((char *)result->ptx);
    if (result->log_size && result->log != out_of_memory)
        free((char *)result->log);
    *result = (llptx_result){.ptx = "", .log = ""};
}
