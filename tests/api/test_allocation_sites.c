/* Makes an allocation fail at each place where compiling the given files allocates. The library is
 * built so that every allocation reaches malloc. At each call stack that is new, a child process
 * goes on without the memory, and must end with a clean LLPTX_ERROR_MEMORY. */
#include "allocator.h"
#include "llptx.h"

#include <execinfo.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The frames reach from here through the arena's helpers to their caller, at any optimization. */
enum { FRAME_COUNT = 8, TABLE_SIZE = 1 << 20, LARGEST_FILE = 1 << 22 };

static uint64_t seen[TABLE_SIZE];
static long stack_count;
static long fault_count;
static bool is_child;

static bool is_new(void *const *frames) {
    uint64_t hash = 1;
    for (int i = 0; i < FRAME_COUNT; i++)
        hash = (hash ^ (uintptr_t)frames[i]) * 0x9E3779B97F4A7C15;
    size_t slot = (hash >> 32) % TABLE_SIZE;
    while (seen[slot] && seen[slot] != hash)
        slot = (slot + 1) % TABLE_SIZE;
    bool was_seen = seen[slot];
    seen[slot] = hash;
    return !was_seen;
}

static void fail_in_a_child(void) {
    void *frames[FRAME_COUNT] = {0};
    if (is_child || !backtrace(frames, FRAME_COUNT) || !is_new(frames))
        return;
    stack_count++;
    pid_t child = fork();
    int status = 0;
    if (child == 0) {
        is_child = true;
        allocations_left = 0;
    } else if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        fputs("a failure is mishandled here:\n", stderr);
        backtrace_symbols_fd(frames, FRAME_COUNT, STDERR_FILENO);
        fault_count++;
    }
}

static void try(__typeof__(llptx_compile) *task, llptx_module module, const char *option) {
    const char *options[] = {"-arch=sm_90", option};
    llptx_result result;
    llptx_status status = task(&module, 1, options, 2, &result);
    bool is_refused = status == LLPTX_ERROR_MEMORY && !*result.ptx && strstr(result.log, "memory");
    llptx_result_free(&result);
    if (is_child)
        _exit(!is_refused || live_blocks);
}

int main(int count, char **paths) {
    static char bytes[LARGEST_FILE];
    before_allocation = fail_in_a_child;
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (!file)
            return EXIT_FAILURE;
        llptx_module module = {paths[i], bytes, fread(bytes, 1, sizeof bytes, file), 0};
        fclose(file);
        try(llptx_compile, module, "--verify-each");
        try(llptx_compile, module, "-g");
        try(llptx_compile, module, "--dump-after=promote");
        try(llptx_compile, module, "--mistyped");
        try(llptx_verify, module, "-O3");
        module.size /= 2;
        try(llptx_verify, module, "-O3");
    }
    printf("%ld failures at as many call stacks, %ld mishandled\n", stack_count, fault_count);
    return fault_count || !stack_count;
}
