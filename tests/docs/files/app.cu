// Stands for the reader's CUDA program.
static __managed__ int answer;

static __global__ void find() {
    answer = 42;
}

int main() {
    find<<<1, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess || answer != 42;
}
