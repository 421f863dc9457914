// C++ on the device.
#include "check.h"

#include <complex>

struct Shape {
    virtual int area() const = 0;
    virtual ~Shape() {
    }
};

struct Square : Shape {
    int side;
    explicit Square(int side) : side(side) {
    }
    int area() const override {
        return side * side + omp_get_thread_num();
    }
};

static void virtual_calls() {
    int areas[4];
#pragma omp target map(from : areas)
    {
        Shape *shape = new Square(3);
#pragma omp parallel num_threads(4)
        areas[omp_get_thread_num()] = shape->area();
        delete shape;
    }
    EQUAL(areas[3], 12);
}

#pragma omp declare target
struct Table {
    int *squares;
    Table() : squares(new int[4]) {
        for (int i = 0; i < 4; i++)
            squares[i] = i * i;
    }
    ~Table() {
        delete[] squares;
    }
} table;
#pragma omp end declare target

static void constructors() {
    int square = 0;
#pragma omp target map(square)
    square = table.squares[3];
    EQUAL(square, 9);
}

template <class Function> static void for_each(int count, Function function) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
        function(i);
}

static void lambdas() {
    int values[5] = {0};
    int scale = 3;
#pragma omp target data map(values, scale)
    for_each(5, [&](int i) { values[i] = scale * i; });
    EQUAL(values[4], 12);
}

struct Signal {
    std::complex<double> *samples;
    int count;

    double energy() const {
        double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : samples[ : count])
        for (int i = 0; i < count; i++)
            sum += std::norm(samples[i]) + std::abs(samples[i] * std::exp(samples[0]));
        return sum;
    }
};

static void members() {
    std::complex<double> samples[] = {0, {3, 4}, {0, 2}};
    EQUAL((Signal{samples, 3}.energy()), 36);
}

#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)

static void complex_sums() {
    std::complex<double> sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += std::complex<double>(i, 1);
    EQUAL(sum.real(), 4950);
    EQUAL(sum.imag(), 100);
}

static int make_once(int *count) {
    static int value = __atomic_add_fetch(count, 1, __ATOMIC_RELAXED) + 6;
    return value;
}

static void local_statics() {
    int count = 0;
    int sum = 0;
#pragma omp target teams num_teams(2) thread_limit(40) map(count) reduction(+ : sum)
#pragma omp parallel reduction(+ : sum)
    sum += make_once(&count);
    EQUAL(count, 1);
    EQUAL(sum, 80 * 7);
}

static void lambda_copied_back() {
    int x = 5;
    int y = 0;
    auto read = [&x] { return x; };
#pragma omp target map(read, y)
    y = read();
    x = 6;
    EQUAL(y, 5);
    EQUAL(read(), 6);
}

// The regions cannot start until the loop has ended.
static void deferred_copies() {
    int results[3] = {0};
    int *cells = results;
    omp_event_handle_t event;
#pragma omp target data map(results)
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : cells) detach(event)
        ;
        for (int i = 0; i < 3; i++) {
            int pair[2] = {0, 10 * i};
            auto store = [cells, i](int value) { cells[i] = value + i; };
#pragma omp target nowait depend(in : cells) firstprivate(pair) if (i)
            store(pair[1] + 100);
        }
        omp_fulfill_event(event);
    }
    EQUAL(results[1], 111);
    EQUAL(results[2], 122);
}

struct Owner {
    int *releases;
    explicit Owner(int *releases) : releases(releases) {
    }
    Owner(Owner &&other) : releases(other.releases) {
        other.releases = nullptr;
    }
    ~Owner() {
        if (releases)
            ++*releases;
    }
};

static void release(Owner given) {
    Owner taken(static_cast<Owner &&>(given));
}

static void moved_arguments() {
    int releases = 0;
#pragma omp target map(releases)
    release(Owner(&releases));
    EQUAL(releases, 1);
}

static void run_cases() {
    RUN(complex_sums)
    RUN(virtual_calls)
    RUN(constructors)
    RUN(moved_arguments)
    RUN(lambdas)
    RUN(members)
    RUN(deferred_copies)
    RUN(local_statics)
    RUN(lambda_copied_back)
}
