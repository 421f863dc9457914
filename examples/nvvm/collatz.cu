// The CUDA C half of cuda_linking.ll.
struct Flight {
    int steps;
    int peak;
};

extern "C" __device__ int next_number(int number);

extern "C" __device__ Flight fly(int number) {
    Flight flight = {0, number};
    while (number != 1) {
        number = next_number(number);
        flight.steps++;
        flight.peak = max(flight.peak, number);
    }
    return flight;
}
