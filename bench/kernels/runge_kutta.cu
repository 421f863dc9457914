// Integrates Lorenz's equations over a small vector class whose operators are loops.
template <typename T, int N> struct Vector {
    T parts[N];
    __device__ T &operator[](int i) {
        return parts[i];
    }
    __device__ friend Vector operator+(Vector left, const Vector &right) {
        for (int i = 0; i < N; i++)
            left[i] += right.parts[i];
        return left;
    }
    __device__ friend Vector operator*(T scale, Vector vector) {
        for (T &part : vector.parts)
            part *= scale;
        return vector;
    }
};
using State = Vector<double, 3>;

struct Lorenz {
    double sigma, rho, beta;
    __device__ State operator()(State s) const {
        return {{sigma * (s[1] - s[0]), s[0] * (rho - s[2]) - s[1], s[0] * s[1] - beta * s[2]}};
    }
};

template <typename System> __device__ State advance(const System &f, State s, double h) {
    State a = f(s), b = f(s + h / 2 * a), c = f(s + h / 2 * b), d = f(s + h * c);
    return s + h / 6 * (a + 2 * b + 2 * c + d);
}

extern "C" __global__ void runge_kutta(State *states, Lorenz system, double step, int steps,
                                       int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int t = 0; i < n && t < steps; t++)
        states[i] = advance(system, states[i], step);
}
