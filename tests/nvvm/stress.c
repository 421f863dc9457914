/* Compiles files many times over from eight threads, through nvvm.h, and fails if any result
 * differs from the first or the memory in use grows.
 *
 *     stress COUNT LIBDEVICE FILE...
 */
#include "nvvm/nvvm.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 10, MOST_FILES = 64, LARGEST_FILE = 1 << 20 };

/* What the allocator's own books may add from round to round. A leak of one block in each compile
 * passes it within a thousand. */
enum { TOLERATED_GROWTH = 16 << 10 };

typedef struct File {
    const char *path;
    char *contents;
    size_t size;
    char *first_output;
} File;

static File libdevice;
static File files[MOST_FILES];
static long file_count;
static atomic_long compiles_left;
static atomic_long differences;

static void require(bool is_true, const char *what) {
    if (!is_true) {
        fprintf(stderr, "stress: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static File read_file(const char *path) {
    File file = {.path = path, .contents = malloc(LARGEST_FILE)};
    FILE *stream = fopen(path, "rb");
    require(stream && file.contents, path);
    file.size = fread(file.contents, 1, LARGEST_FILE, stream);
    require(feof(stream), "a file is too large");
    fclose(stream);
    return file;
}

/* Makes numba-cuda's calls, and returns the PTX, or else the log. */
static char *compile(const File *file) {
    const char *options[] = {"-arch=compute_90"};
    nvvmProgram program;
    require(nvvmCreateProgram(&program) == NVVM_SUCCESS, "no program");
    nvvmAddModuleToProgram(program, file->contents, file->size, file->path);
    nvvmResult verdict = nvvmVerifyProgram(program, 1, options);
    nvvmLazyAddModuleToProgram(program, libdevice.contents, libdevice.size, NULL);
    bool is_good = nvvmCompileProgram(program, 1, options) == NVVM_SUCCESS;
    require(is_good == (verdict == NVVM_SUCCESS), "verifying and compiling disagree");
    size_t size = 0;
    (is_good ? nvvmGetCompiledResultSize : nvvmGetProgramLogSize)(program, &size);
    char *output = malloc(size);
    require(output && size > 1, "no output");
    (is_good ? nvvmGetCompiledResult : nvvmGetProgramLog)(program, output);
    nvvmDestroyProgram(&program);
    return output;
}

static void *work(void *unused) {
    for (long left; (left = atomic_fetch_sub(&compiles_left, 1)) > 0;) {
        const File *file = &files[left % file_count];
        char *output = compile(file);
        differences += strcmp(output, file->first_output) != 0;
        free(output);
    }
    return unused;
}

static void run_round(long count) {
    pthread_t threads[THREADS];
    compiles_left = count;
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, NULL) == 0, "no thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static long resident_kib(void) {
    char line[256];
    long size = 0;
    FILE *status = fopen("/proc/self/status", "r");
    require(status, "/proc/self/status");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            size = strtol(line + 6, NULL, 10);
    fclose(status);
    return size;
}

int main(int argc, char **argv) {
    require(argc > 3 && argc - 3 < MOST_FILES, "usage: stress COUNT LIBDEVICE FILE...");
    long count = strtol(argv[1], NULL, 10) / ROUNDS;
    libdevice = read_file(argv[2]);
    for (int i = 3; i < argc; i++)
        files[file_count++] = read_file(argv[i]);
    /* Half a module, for the path that errors take. */
    files[file_count] = files[0];
    files[file_count++].size /= 2;
    for (long i = 0; i < file_count; i++)
        files[i].first_output = compile(&files[i]);

    printf("compiles  heap in use, KiB  resident, KiB\n");
    size_t first = 0;
    for (long round = 1; round <= ROUNDS; round++) {
        run_round(count);
        printf("%8ld  %16zu  %13ld\n", round * count, heap_in_use() >> 10, resident_kib());
        first = round == 1 ? heap_in_use() : first;
    }
    require(!differences, "some outputs differ");
    require(heap_in_use() <= first + TOLERATED_GROWTH, "memory has grown");
    printf("every output is the same, and memory has not grown\n");
    return 0;
}
