// C++ abstraction: Newton's method over dual numbers, with templates, lambdas and a range.
namespace {

template <typename T> struct Dual {
    T value, slope;
    __device__ Dual(T value, T slope = 0) : value(value), slope(slope) {
    }
    friend __device__ Dual operator+(const Dual &a, const Dual &b) {
        return {a.value + b.value, a.slope + b.slope};
    }
    friend __device__ Dual operator*(const Dual &a, const Dual &b) {
        return {a.value * b.value, a.value * b.slope + a.slope * b.value};
    }
};

template <typename X, typename First, typename... Rest>
__device__ X horner(const X &x, const First &first, const Rest &...rest) {
    if constexpr (sizeof...(rest) == 0)
        return X(first);
    else
        return X(first) + x * horner(x, rest...);
}

template <typename T, typename Function> __device__ T newton(T guess, int steps, Function &&f) {
    while (steps-- > 0) {
        auto [value, slope] = f(Dual<T>(guess, 1));
        guess -= value / slope;
    }
    return guess;
}

struct GridRange {
    struct Iterator {
        size_t index;
        __device__ size_t operator*() const {
            return index;
        }
        __device__ void operator++() {
            index += gridDim.x * blockDim.x;
        }
        __device__ bool operator!=(size_t limit) const {
            return index < limit;
        }
    };
    size_t count;
    __device__ Iterator begin() const {
        return {blockIdx.x * blockDim.x + threadIdx.x};
    }
    __device__ size_t end() const {
        return count;
    }
};

template <typename T> struct Span {
    T *data;
    size_t size;
    __device__ T &operator[](size_t index) const {
        return data[index];
    }
};

template <typename In, typename Out, typename Function>
__device__ void transform(Span<In> in, Span<Out> out, Function function) {
    for (size_t i : GridRange{in.size})
        out[i] = function(in[i]);
}

} // namespace

extern "C" __global__ void dual_numbers(const float *targets, float *roots, size_t n, int steps) {
    transform(Span<const float>{targets, n}, Span<float>{roots, n}, [=](float target) {
        return newton(0.5f, steps,
                      [&](auto x) { return horner(x, -target, 2.0f, 0.3f, 1.0f, 0.1f, 0.5f); });
    });
}
