/* Times OpenMP kernels beside those of kernels.cu, on data that stays on the device, and checks
 * that they agree. With an argument, the sizes are small enough for the simulator. */
#include "kernels.h"

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

double dot_result;

static void triad(double *out, const double *a, const double *b, int n) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        out[i] = a[i] + 0.4 * b[i];
}

static void dot(double *out, const double *a, const double *b, int n) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    dot_result = sum;
}

static void stencil(double *out, const double *a, const double *b, int n) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            out[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] +
                                     a[i * n + j + 1]);
}

static void product(double *out, const double *a, const double *b, int n) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            out[i * n + j] = sum;
        }
    }
}

static void rows(double *out, const double *a, const double *b, int n) {
#pragma omp target teams distribute
    for (int i = 0; i < n; i++) {
        double sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * b[j];
        out[i] = sum;
    }
}

static void empty(double *out, const double *a, const double *b, int n) {
#pragma omp target
    ;
}

typedef struct Case {
    const char *name;
    Kernel *kernels[2]; /* CUDA's, then OpenMP's */
    int n[2];           /* for a GPU, then for the simulator */
    int repeats;
} Case;

static const Case cases[] = {
    {"triad", {cuda_triad, triad}, {1 << 26, 4000}, 10},
    {"dot product", {cuda_dot, dot}, {1 << 26, 4000}, 10},
    {"stencil", {cuda_stencil, stencil}, {4096, 60}, 30},
    {"matrix product", {cuda_product, product}, {1024, 40}, 10},
    {"row reduction", {cuda_rows, rows}, {8192, 60}, 20},
    {"empty", {cuda_empty, empty}, {0, 0}, 500},
};

enum { CASE_COUNT = sizeof cases / sizeof *cases, ROUNDS = 7 };

/* The inputs are small integers, so the sums are exact in any order. */
static double take_checksum(double *out, int length, bool is_dot) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < length; i++) {
        sum += round(20 * out[i]) * (1 + i % 5);
        out[i] = 0;
    }
    return is_dot ? dot_result : sum;
}

/* The least, over the rounds, of a call's mean time in microseconds. The two take turns. */
static void measure(const Case *test, double *arrays[3], int length, bool is_small,
                    double times[2]) {
    double checksums[2] = {0};
    for (int round = 0; round < (is_small ? 1 : ROUNDS); round++) {
        for (int side = 0; side < 2; side++) {
            double *own[3];
            for (int i = 0; i < 3; i++)
                own[i] = side ? arrays[i] : omp_get_mapped_ptr(arrays[i], omp_get_default_device());
            int repeats = is_small ? 1 : test->repeats;
            double start = omp_get_wtime();
            for (int i = 0; i < repeats; i++)
                test->kernels[side](own[0], own[1], own[2], test->n[is_small]);
            double time = (omp_get_wtime() - start) / repeats * 1e6;
            times[side] = round ? fmin(times[side], time) : time;
            checksums[side] = take_checksum(arrays[0], length, test->kernels[1] == dot);
        }
        if (checksums[0] != checksums[1] || (test->n[0] && !checksums[0])) {
            printf("%s: CUDA gives %.17g and OpenMP %.17g\n", test->name, checksums[0],
                   checksums[1]);
            exit(EXIT_FAILURE);
        }
    }
}

int main(int argc, char **argv) {
    bool is_small = argc > 1;
    int length = cases[0].n[is_small];
    double *out = malloc(length * sizeof *out);
    double *a = malloc(length * sizeof *a);
    double *b = malloc(length * sizeof *b);
#pragma omp target enter data map(alloc : out[ : length], a[ : length], b[ : length])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < length; i++) {
        out[i] = 0;
        a[i] = i % 7;
        b[i] = i % 11;
    }
    printf("%-20s%10s%11s%16s\n", "OpenMP offload", "CUDA us", "OpenMP us", "OpenMP / CUDA");
    double ratios = 1;
    for (int i = 0; i < CASE_COUNT; i++) {
        if (i == CASE_COUNT - 1)
            printf("%-41s%16.2f\n", "geometric mean", pow(ratios, 1.0 / i));
        double times[2];
        measure(&cases[i], (double *[]){out, a, b}, length, is_small, times);
        printf("%-20s%10.1f%11.1f%16.2f\n", cases[i].name, times[0], times[1], times[1] / times[0]);
        ratios *= times[1] / times[0];
    }
    return 0;
}
