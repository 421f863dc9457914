// Launches, from the device, a kernel that it only declares.
#include "check.h"

__global__ void add(int *sum, char step);

__global__ void parent(int *sum) {
    add<<<2, 3, 0, cudaStreamFireAndForget>>>(sum, threadIdx.x + 1);
    add<<<1, 1>>>(sum, 50);
    add<<<1, 1, 0, cudaStreamTailLaunch>>>(sum, 100);
}

int main() {
    int *sum = allocate<int>(1);
    parent<<<1, 2>>>(sum);
    EQUAL(fetch(sum), 318);
}
