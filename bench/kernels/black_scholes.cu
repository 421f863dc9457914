// Option prices in double precision: division, square root, log, exp and erfc.
static __device__ double normal_distribution(double x) {
    return 0.5 * erfc(-x * 0.70710678118654752);
}

static __device__ void price(double &call, double &put, double spot, double strike, double years,
                             double rate, double volatility) {
    double spread = volatility * sqrt(years);
    double d1 = (log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
    double discounted = strike * exp(-rate * years);
    call = spot * normal_distribution(d1) - discounted * normal_distribution(d1 - spread);
    put = call - spot + discounted;
}

extern "C" __global__ void black_scholes(double *calls, double *puts, const double *spots,
                                         const double *strikes, const double *years, double rate,
                                         double volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        price(calls[i], puts[i], spots[i], strikes[i], years[i], rate, volatility);
}
