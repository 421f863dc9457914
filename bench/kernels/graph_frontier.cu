// One level of a bottom-up breadth-first search: short divergent loops that end early.
struct Graph {
    const int *starts;
    const int *neighbours;
    __device__ const int *begin(int vertex) const {
        return neighbours + starts[vertex];
    }
    __device__ const int *end(int vertex) const {
        return neighbours + starts[vertex + 1];
    }
};

extern "C" __global__ void graph_frontier(const int *starts, const int *neighbours,
                                          const unsigned char *levels, int *parents,
                                          unsigned *found, int n, int level) {
    Graph graph{starts, neighbours};
    int vertex = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_reached = false;
    if (vertex < n && levels[vertex] > level) {
        for (const int *next = graph.begin(vertex); next != graph.end(vertex); ++next) {
            if (levels[*next] == level) {
                parents[vertex] = *next;
                is_reached = true;
                break;
            }
        }
    }
    unsigned votes = __ballot_sync(~0u, is_reached);
    if (threadIdx.x % 32 == 0 && votes)
        atomicAdd(found, __popc(votes));
}
