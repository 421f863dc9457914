/* Every iteration runs once, in the thread and the order that its schedule promises. */
#include "check.h"

#include <limits.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

enum { N = 333 };

#define EACH_ONCE(Type, ...)                                                                       \
    for (int n = 0; n <= N; n += n < 2 ? 1 : N - 2) {                                              \
        int hits[N + 1] = {0};                                                                     \
        long last = -1;                                                                            \
        PRAGMA(omp target __VA_ARGS__ lastprivate(last) map(hits, last))                           \
        for (Type i = 0; i < (Type)n; i++) {                                                       \
            hits[i]++;                                                                             \
            last = (long)i;                                                                        \
        }                                                                                          \
        for (int i = 0; i <= N; i++)                                                               \
            EQUAL(hits[i], i < n);                                                                 \
        EQUAL(n ? last : -1, n - 1);                                                               \
    }

static void combined(void) {
    EACH_ONCE(int, teams distribute parallel for)
    EACH_ONCE(unsigned, teams distribute parallel for num_teams(3) thread_limit(40))
    EACH_ONCE(long, teams distribute parallel for simd num_teams(2) num_threads(33))
    EACH_ONCE(size_t, teams distribute parallel for num_teams(4) dist_schedule(static, 17))
    EACH_ONCE(int, teams distribute parallel for num_teams(3) schedule(dynamic, 5))
    EACH_ONCE(int, teams distribute parallel for num_teams(3) schedule(static, 7) if (parallel : n))
    EACH_ONCE(int, teams distribute parallel for simd num_teams(3) if (simd : n == 1))
    EACH_ONCE(int, teams distribute parallel for simd num_threads(9) if (simd : n != 1))
    EACH_ONCE(int, teams distribute num_teams(7))
    EACH_ONCE(int, teams distribute simd dist_schedule(static, 4))
}

static void schedules(void) {
    EACH_ONCE(int, parallel for)
    EACH_ONCE(int, parallel for schedule(static))
    EACH_ONCE(int, parallel for schedule(static, INT_MAX))
    EACH_ONCE(unsigned, parallel for schedule(guided, 2) num_threads(5))
    EACH_ONCE(long, parallel for schedule(runtime))
    EACH_ONCE(int, parallel for schedule(auto))
    EACH_ONCE(int, parallel for schedule(static) ordered num_threads(5))
    EACH_ONCE(int, parallel for simd schedule(simd : static, 8))
}

static void static_owners(void) {
    int teams[N];
    int threads[N];
#pragma omp target teams distribute parallel for num_teams(3) num_threads(4)                       \
    dist_schedule(static, 24) schedule(static, 3)
    for (int i = 0; i < N; i++) {
        teams[i] = omp_get_team_num();
        threads[i] = omp_get_thread_num();
    }
    for (int i = 0; i < N; i++) {
        EQUAL(teams[i], i / 24 % 3);
        EQUAL(threads[i], i % 24 / 3 % 4);
    }
}

static void collapsed(void) {
    int rows = 9;
    int cells[9][14] = {{0}};
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) thread_limit(32)
    for (int i = rows - 1; i >= 0; i -= 2)
        for (int j = 1; j < rows + 5; j += 3)
            cells[i][j] += 100 * i + j;
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 14; j++)
            EQUAL(cells[i][j], i % 2 == 0 && j % 3 == 1 ? 100 * i + j : 0);
}

static void early_continue(void) {
    int sums[N] = {0};
#pragma omp target
    {
        int bonus = sums[0] + 5;
#pragma omp parallel for num_threads(7)
        for (int i = 0; i < N; i++) {
            if (i % 3 == 0)
                continue;
            for (int j = 0; j < i % 5; j++)
                sums[i] += bonus;
        }
    }
    for (int i = 0; i < N; i++)
        EQUAL(sums[i], i % 3 ? 5 * (i % 5) : 0);
}

static void ordered(void) {
    int order[100];
    int count = 0;
#pragma omp target parallel num_threads(37) map(order, count)
    {
#pragma omp for ordered schedule(dynamic, 2) nowait
        for (int i = 0; i < 100; i++) {
            if (i % 2 == 0) {
#pragma omp ordered
                order[count++] = i / 2;
            }
        }
#pragma omp for ordered
        for (int i = 50; i < 100; i++) {
#pragma omp ordered
            order[count++] = i;
        }
    }
    for (int i = 0; i < 100; i++)
        EQUAL(order[i], i);
}

static void wavefront(void) {
    int paths[8][8];
#pragma omp target parallel for ordered(2) num_threads(5)
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 8; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            paths[i][j] = i && j ? paths[i - 1][j] + paths[i][j - 1] : 1;
#pragma omp ordered depend(source)
        }
    }
    EQUAL(paths[7][7], 3432);
}

static void reductions(void) {
    for (int threads = 1; threads < 200; threads = 2 * threads + 3) {
        double sum = 0.5;
        char most = 0;
        long bits = 0;
        int all = 1;
#pragma omp target teams distribute parallel for num_teams(threads + 200) thread_limit(threads)    \
    reduction(+ : sum) reduction(max : most) reduction(^ : bits) reduction(&& : all)
        for (int i = 1; i < 2048; i++) {
            sum += i;
            most = i % 101 > most ? (char)(i % 101) : most;
            bits ^= (long)(i + 1) << 30;
            all = all && i != 1500;
        }
        EQUAL(sum, 2047 * 1024 + 0.5);
        EQUAL(most, 100);
        EQUAL(bits, 2049L << 30);
        EQUAL(all, 0);
    }
}

typedef struct Best {
    float value;
    int index;
} Best;

#pragma omp declare reduction(best:Best : omp_out =                                                \
                                  omp_in.value > omp_out.value ? omp_in : omp_out)                 \
    initializer(omp_priv = {-1, -1})

static void other_reductions(void) {
    Best best = {-1, -1};
    int counts[3] = {0};
#pragma omp target teams distribute parallel for reduction(best : best) reduction(+ : counts)
    for (int i = 0; i < N; i++) {
        if (i * 7 % N > best.value)
            best = (Best){(float)(i * 7 % N), i};
        counts[i % 3]++;
    }
    EQUAL(best.index * 7 % N, N - 1);
    EQUAL(counts[2], N / 3);

    int total = 0;
#pragma omp target teams distribute reduction(+ : total) num_teams(20)
    for (int i = 0; i < 40; i++) {
        int row = 1;
#pragma omp parallel for reduction(+ : row) num_threads(i + 1)
        for (int j = 0; j < 50; j++)
            row += j;
        total += row;
    }
    EQUAL(total, 40 * 1226);
}

static void same_static_owners(void) {
    int owners[2][10];
#pragma omp target parallel num_threads(4)
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 10; i++)
            owners[0][i] = omp_get_thread_num();
#pragma omp for schedule(static) ordered
        for (int i = 0; i < 10; i++)
            owners[1][i] = omp_get_thread_num();
    }
    for (int i = 0; i < 10; i++)
        EQUAL(owners[1][i], owners[0][i]);
}

static void run_cases(void) {
    RUN(combined)
    RUN(schedules)
    RUN(static_owners)
    RUN(collapsed)
    RUN(early_continue)
    RUN(ordered)
    RUN(wavefront)
    RUN(reductions)
    RUN(other_reductions)
    RUN(same_static_owners)
}
