// Assigns each point to its nearest centre: nested loops of unknown length with strided loads.
extern "C" __global__ void kmeans(const float *points, const float *centres, int *owners, int n,
                                  int clusters, int features) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= n)
        return;
    int nearest = -1;
    float least = INFINITY;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float distance = 0;
        for (int feature = 0; feature < features; feature++) {
            float offset = points[feature * n + point] - centres[cluster * features + feature];
            distance = fmaf(offset, offset, distance);
        }
        if (distance < least) {
            least = distance;
            nearest = cluster;
        }
    }
    owners[point] = nearest;
}
