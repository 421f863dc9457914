/* The libFuzzer target for PTX, which the simulator parses and links, and the command skims. */
#include "cli/outline.h"
#include "entry.h"
#include "sim/program.h"

#include <stdlib.h>

enum { MOST_PLACED_BYTES = 1 << 20 };

static void load(String text) {
    Program *program;
    char *log = NULL;
    CUresult result = program_load(&program, &(Source){STRING("input"), text}, 1, 512, &log);
    if (result != CUDA_SUCCESS) {
        if (!log || !strstr(log, "error: "))
            abort();
        free(log);
        return;
    }
    char *data = program->data_size <= MOST_PLACED_BYTES ? calloc(1, program->data_size + 1) : NULL;
    if (data)
        program_place(program, data);
    program_free(program);
    free(data);
}

static void skim(const String *text) {
    jmp_buf escape;
    if (setjmp(escape))
        abort();
    Arena arena = {.escape = &escape};
    outline_ptx(&arena, *text);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The driver hands on a copy that ends in a NUL. */
    char *copy = strndup((const char *)data, size);
    if (!copy)
        abort();
    load(string_of(copy));
    free(copy);

    skim(&(String){(const char *)data, (uint32_t)size});
    return 0;
}
