// Prices an Asian option by random walks, with a counter-based generator kept in an object.
namespace {

class Philox {
  public:
    __device__ Philox(unsigned long long seed, unsigned stream)
        : key{(unsigned)seed, (unsigned)(seed >> 32)}, counter{0, 0, stream, 0} {
    }

    __device__ uint4 next() {
        uint4 x = counter;
        uint2 k = key;
        for (int round = 0; round < 10; round++) {
            x = {__umulhi(0xCD9E8D57, x.z) ^ x.y ^ k.x, 0xCD9E8D57 * x.z,
                 __umulhi(0xD2511F53, x.x) ^ x.w ^ k.y, 0xD2511F53 * x.x};
            k = {k.x + 0x9E3779B9, k.y + 0xBB67AE85};
        }
        if (++counter.x == 0)
            ++counter.y;
        return x;
    }

  private:
    uint2 key;
    uint4 counter;
};

__device__ void box_muller(unsigned a, unsigned b, float *normals) {
    float radius = sqrtf(-2 * logf(((a >> 8) + 1) * 0x1p-24f));
    float sine, cosine;
    sincospif((b >> 8) * 0x1p-23f, &sine, &cosine);
    normals[0] = radius * sine;
    normals[1] = radius * cosine;
}

} // namespace

extern "C" __global__ void monte_carlo(unsigned long long seed, int steps, float *payoffs) {
    unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
    Philox generator(seed, path);
    float interval = 1.0f / steps, price = 100, total = 0;
    for (int step = 0; step < steps; step += 4) {
        uint4 random = generator.next();
        float normals[4];
        box_muller(random.x, random.y, normals);
        box_muller(random.z, random.w, normals + 2);
        for (float normal : normals) {
            price *= __expf(0.03f * interval + 0.2f * sqrtf(interval) * normal);
            total += price;
        }
    }
    payoffs[path] = fmaxf(total / steps - 95, 0);
}
