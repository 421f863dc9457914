// Checks for programs that are their own tests. The first that fails ends the program.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_equal(double got, double wanted, const char *what, int line) {
    if (got == wanted)
        return;
    fprintf(stderr, "line %d: %s is %.17g, not %.17g\n", line, what, got, wanted);
    if (!getenv("KEEP_GOING"))
        exit(1);
}

#define EQUAL(got, wanted) check_equal((got), (wanted), #got, __LINE__)
#define HOLDS(condition) EQUAL((bool)(condition), true)
#define OK(call) EQUAL(call, cudaSuccess)

// The call fails so, and cudaGetLastError says so once.
#define FAILS(call, error)                                                                         \
    do {                                                                                           \
        EQUAL(call, error);                                                                        \
        EQUAL(cudaGetLastError(), error);                                                          \
        OK(cudaGetLastError());                                                                    \
    } while (0)

template <typename T> T *allocate(size_t count) {
    T *pointer;
    OK(cudaMalloc(&pointer, count * sizeof(T)));
    OK(cudaMemset(pointer, 0, count * sizeof(T)));
    OK(cudaDeviceSynchronize());
    return pointer;
}

template <typename T> T fetch(const T *pointer) {
    T value;
    OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}
