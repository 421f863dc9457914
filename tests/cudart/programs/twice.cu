// Compiled twice and linked together, so two objects register the one host stub of a template.
#include "check.h"

template <typename T> __global__ void triple(T *value) {
    *value *= 3;
}

static __device__ int own = PART;

static int work() {
    int *place;
    OK(cudaGetSymbolAddress((void **)&place, own));
    triple<<<1, 1>>>(place);
    return fetch(place);
}

int other_part();

#if PART == 1
int main() {
    EQUAL(work(), 3);
    EQUAL(other_part(), 6);
}
#else
int other_part() {
    return work();
}
#endif
