/* Each kernel is written twice. All of them return when their work is done. */
#ifndef BENCH_OPENMP_KERNELS_H
#define BENCH_OPENMP_KERNELS_H

/* Reads `a` and `b`, and writes `out`. `n` is a length, or the side of a square. */
typedef void Kernel(double *out, const double *a, const double *b, int n);

/* These take the device's addresses. */
Kernel cuda_triad, cuda_dot, cuda_stencil, cuda_product, cuda_rows, cuda_empty;

/* What the dot products leave on the host. */
extern double dot_result;

#endif
