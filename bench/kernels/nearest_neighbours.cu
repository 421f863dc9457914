// The eight nearest points to each query, kept by insertion in a list that stays in registers.
constexpr int KEPT = 8;

struct Candidate {
    float distance;
    int index;
    __device__ bool operator<(const Candidate &other) const {
        return distance < other.distance;
    }
};

template <typename T> static __device__ void swap(T &left, T &right) {
    T kept = left;
    left = right;
    right = kept;
}

extern "C" __global__ void nearest_neighbours(const float2 *points, int count,
                                              const float2 *queries, int *nearest, int n) {
    int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= n)
        return;
    Candidate best[KEPT];
    for (Candidate &candidate : best)
        candidate = {INFINITY, -1};
    for (int i = 0; i < count; i++) {
        float x = points[i].x - queries[query].x, y = points[i].y - queries[query].y;
        Candidate candidate = {fmaf(x, x, y * y), i};
        if (!(candidate < best[KEPT - 1]))
            continue;
        best[KEPT - 1] = candidate;
        for (int k = KEPT - 1; k > 0; k--)
            if (best[k] < best[k - 1])
                swap(best[k], best[k - 1]);
    }
    for (int k = 0; k < KEPT; k++)
        nearest[k * n + query] = best[k].index;
}
