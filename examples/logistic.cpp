// Iterates the logistic map from 10^8 starting points, or from as many as the argument says.
//
//     llptx cc -fopenmp -O3 logistic.cpp && ./a.out                    # on the GPU
//     llptx cc -fopenmp -foffload=disable -O3 logistic.cpp && ./a.out  # on CPU threads
#include <cstdio>
#include <cstdlib>
#include <omp.h>

int main(int argc, char **argv) {
    const long N = argc > 1 ? std::atol(argv[1]) : 100000000;
    float *start = new float[N];
    float *end = new float[N];
    for (long i = 0; i < N; i++) {
        start[i] = 0.1f + 0.8f * float(i) / float(N);
        end[i] = 0;
    }

    // The first region also starts the device and loads the code.
    bool is_on_host = true;
#pragma omp target map(from : is_on_host)
    is_on_host = omp_is_initial_device();

    double before = omp_get_wtime();
#pragma omp target teams distribute parallel for map(to : start[ : N]) map(from : end[ : N])
    for (long i = 0; i < N; i++) {
        float x = start[i];
        for (int step = 0; step < 1000; step++)
            x = 2.5f * x * (1 - x);
        end[i] = x;
    }
    double seconds = omp_get_wtime() - before;

    double sum = 0;
    for (long i = 0; i < N; i++)
        sum += end[i];
    std::printf("%ld points settle at %.4f, in %.3f s on the %s\n", N, sum / double(N), seconds,
                is_on_host ? "CPU" : "GPU");
    delete[] start;
    delete[] end;
}
