/* Each kernel reads `in`, of n by n floats between 0 and 1, and writes or adds to `out`. */
#define ARGUMENTS global const float *in, global float *out, int n

kernel void triad(ARGUMENTS) {
    size_t i = get_global_id(0);
    float4 x = ((global const float4 *)in)[i];
    ((global float4 *)out)[i] = x + 3.0f * x.wzyx;
}

kernel void stencil(ARGUMENTS) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = 0.25f * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] +
                                  in[(y + 1) * n + x]);
}

kernel void transpose(ARGUMENTS) {
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}

kernel void matrix_product(ARGUMENTS) {
    local float a[16][16], b[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n / 4; start += 16) {
        a[y][x] = in[row * n + start + x];
        b[y][x] = in[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void reduction(ARGUMENTS, local float *sums) {
    uint id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    if (id == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void histogram(ARGUMENTS) {
    local uint bins[256];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n * n; i += get_global_size(0))
        atomic_inc(&bins[(int)(in[i] * 255)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[get_local_id(0)];
}

kernel void gravity(ARGUMENTS) {
    global const float4 *bodies = (global const float4 *)in;
    float3 place = bodies[get_global_id(0)].xyz, pull = 0;
    for (int i = 0; i < n; i++) {
        float3 way = bodies[i].xyz - place;
        float closeness = rsqrt(dot(way, way) + 0.01f);
        pull += fabs(way) * (bodies[i].w * closeness * closeness * closeness);
    }
    vstore3(pull, get_global_id(0), out);
}

kernel void option_prices(ARGUMENTS) {
    size_t i = get_global_id(0);
    float price = 80 + 40 * in[i], sum = 0;
    for (int month = 1; month <= 12; month++) {
        float years = month / 12.0f, spread = 0.3f * sqrt(years);
        float d = (log(price / 100) + 0.065f * years) / spread;
        sum += price * erfc(-d * M_SQRT1_2_F) -
               100 * exp(-0.02f * years) * erfc((spread - d) * M_SQRT1_2_F);
    }
    out[i] = sum / 2;
}

kernel void waves(ARGUMENTS) {
    size_t i = get_global_id(0);
    double x = in[i], sum = 8;
    for (int k = 1; k <= 8; k++)
        sum += sin(k * x) / k;
    out[i] = sum;
}

kernel void hash(ARGUMENTS) {
    size_t i = get_global_id(0);
    uint4 state = (uint4)(as_uint(in[i]), i, n, 0x9E3779B9);
    for (int round = 0; round < 32; round++) {
        state.xz += state.yw;
        state.wy = rotate(state.wy ^ state.xz, (uint2)(7, 13));
        state.x += mul_hi(state.z, 0xD2511F53U);
    }
    out[i] = (state.x ^ state.y ^ state.z ^ state.w) >> 8;
}

kernel void convolution(ARGUMENTS, constant float *weights) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < 7; j++)
        for (int i = 0; i < 7; i++)
            sum += weights[j * 7 + i] * in[clamp(y + j - 3, 0, n - 1) * n + clamp(x + i - 3, 0, n - 1)];
    out[y * n + x] = sum;
}

kernel void image_blur(ARGUMENTS, read_only image2d_t image) {
    const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += read_imagef(image, sampler, at + (int2)(x, y));
    vstore4(sum / 25, at.y * get_image_width(image) + at.x, out);
}
