/* What Csmith's programs include, in place of Csmith's own header, which needs a C library. Each
 * program defines SEED first. It becomes a kernel that stores its checksum or, on the host, hands
 * itself to host.c. */
#ifndef CSMITH_H
#define CSMITH_H

#include <limits.h>
#include <stdint.h>

/* Csmith's arithmetic without undefined behaviour. */
#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

static uint64_t checksum;

static void add_to_checksum(uint64_t value) {
    checksum = (checksum ^ value ^ (checksum >> 29)) * 0x9E3779B97F4A7C15U + 1;
}

#define transparent_crc(value, name, is_verbose) add_to_checksum(value)
#define platform_main_begin()
#define platform_main_end(crc, is_verbose)
#define crc32_gentab()
#define printf(...)
#define main program

static int program(void);

#ifdef __NVPTX__

__attribute__((nvptx_kernel)) void kernel(uint64_t *result) {
    program();
    *result = checksum;
}

/* In half of the programs, no optimizer may assume what the variables start as. */
#if SEED % 2
#define static
#endif

#else

void run_program(int seed, int (*start)(void), const uint64_t *result);
void count_iteration(void);

__attribute__((constructor)) static void run_at_start(void) {
    run_program(SEED, program, &checksum);
}

/* clang-format off */
#define for(...) for (__VA_ARGS__) if (count_iteration(), 0) {} else
#define goto if (count_iteration(), 0) {} else goto
/* clang-format on */

#endif

#endif
