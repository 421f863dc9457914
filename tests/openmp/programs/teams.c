/* Sequential code runs once for each team, and its variables are seen by the team's threads. */
#include "check.h"

static void side_effects_once(void) {
    int counter = 0;
    int tickets[4] = {0};
    int sums[4] = {0};
#pragma omp target teams num_teams(4) map(counter)
    {
        int team = omp_get_team_num();
        int ticket;
#pragma omp atomic capture
        ticket = counter++;
        tickets[ticket]++;
        int *heap = malloc(8 * sizeof *heap);
        int table[8];
        for (int i = 0; i < 8; i++)
            table[(i + ticket) % 8] = i;
        for (int round = 0; round < 3; round++) {
#pragma omp parallel for
            for (int i = 0; i < 8; i++)
                heap[i] = table[i]++;
            for (int i = 0; i < 8; i++)
                sums[team] += heap[i];
        }
        free(heap);
    }
    EQUAL(counter, 4);
    for (int i = 0; i < 4; i++) {
        EQUAL(tickets[i], 1);
        EQUAL(sums[i], 28 + 36 + 44);
    }
}

static void private_to_team(void) {
    int x = 5;
    int array[3] = {1, 2, 3};
    int results[2] = {0};
#pragma omp target teams num_teams(2) firstprivate(x, array)
#pragma omp parallel num_threads(40)
    {
#pragma omp atomic
        x++;
#pragma omp atomic
        array[1]++;
#pragma omp barrier
#pragma omp master
        results[omp_get_team_num()] = 100 * x + array[1];
    }
    EQUAL(results[0], 4542);
    EQUAL(results[1], 4542);
}

#pragma omp declare target
static int fill(int *cells, int count) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(count)
    for (int i = 0; i < count; i++)
        sum += cells[i] = omp_get_level();
    return count > 1 ? sum + fill(cells + count, count / 2) : sum;
}

__attribute__((noinline)) static int who(void) {
    return 100 * omp_get_num_threads() + omp_get_thread_num();
}
#pragma omp end declare target

static void regions_in_functions(void) {
    int sums[2];
#pragma omp target map(from : sums)
    {
        int cells[80];
        sums[0] = fill(cells, 40);
#pragma omp parallel num_threads(2)
#pragma omp single
        sums[1] = fill(cells, 40);
    }
    EQUAL(sums[0], 78);
    EQUAL(sums[1], 2 * 78);

    int names[3];
#pragma omp target parallel num_threads(3) map(from : names)
    names[omp_get_thread_num()] = who();
    EQUAL(names[2], 302);
}

static void large_and_variable_arrays(void) {
    int n = 70;
    long sum = 0;
#pragma omp target map(sum)
    {
        int large[20000];
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            large[i * 285] = i;
        for (int i = 0; i < n; i++)
            sum += large[i * 285];
    }
    EQUAL(sum, 69 * 35);
}

static void iteration_until_settled(void) {
    double x[50];
    int rounds = 0;
    for (int i = 0; i < 50; i++)
        x[i] = 20 * i;
#pragma omp target map(rounds)
    for (double largest = 2; largest > 1; rounds++) {
        largest = 0;
#pragma omp parallel for reduction(max : largest)
        for (int i = 0; i < 50; i++) {
            x[i] /= 2;
            largest = x[i] > largest ? x[i] : largest;
        }
    }
    EQUAL(rounds, 10);
}

static void nesting(void) {
    int seen[9];
#pragma omp target map(from : seen)
    {
        seen[0] = omp_in_parallel();
        omp_set_num_threads(6);
#pragma omp parallel
        if (omp_get_thread_num() == 4) {
#pragma omp parallel num_threads(3)
            {
                seen[1] = omp_get_level();
                seen[2] = omp_get_active_level();
                seen[3] = omp_get_num_threads();
                seen[4] = omp_get_ancestor_thread_num(1);
                seen[5] = omp_get_team_size(1);
            }
            seen[6] = omp_get_thread_num();
        }
#pragma omp parallel if (seen[0])
        seen[7] = omp_get_num_threads();
        seen[8] = omp_is_initial_device();
    }
    const int expected[] = {0, 2, 1, 1, 4, 6, 4, 1, 0};
    for (int i = 0; i < 9; i++)
        EQUAL(seen[i], expected[i]);
}

static void count_once(int *count) {
#pragma omp critical
    ++*count;
}

static void exclusion(void) {
    int counts[4] = {0};
    double real = 0;
#pragma omp target teams num_teams(3) thread_limit(35) map(real)
    {
        omp_nest_lock_t lock;
        omp_init_nest_lock(&lock);
        int locked = 0;
        count_once(counts);
#pragma omp parallel
        {
#pragma omp critical
            counts[1]++;
            omp_set_nest_lock(&lock);
            int depth = omp_test_nest_lock(&lock);
            locked += depth;
            omp_unset_nest_lock(&lock);
            omp_unset_nest_lock(&lock);
#pragma omp atomic
            real += 0.5;
#pragma omp atomic compare
            counts[3] = counts[3] < depth ? depth : counts[3];
        }
#pragma omp atomic
        counts[2] += locked;
    }
    EQUAL(counts[0], 3);
    EQUAL(counts[1], 105);
    EQUAL(counts[2], 210);
    EQUAL(counts[3], 2);
    EQUAL(real, 52.5);
}

static void one_thread(void) {
    int counts[3] = {0};
    int copies[34];
#pragma omp target parallel num_threads(34)
    {
        int value = -1;
        double more[2] = {0};
#pragma omp single copyprivate(value, more)
        {
            value = 7;
            more[1] = 3;
        }
        copies[omp_get_thread_num()] = value + (int)more[1];
#pragma omp masked filter(33)
        counts[0] += omp_get_thread_num();
#pragma omp sections
        {
            counts[1] += 1;
#pragma omp section
            counts[2] += 2;
        }
    }
    EQUAL(copies[33], 10);
    EQUAL(counts[0], 33);
    EQUAL(counts[1], 1);
    EQUAL(counts[2], 2);
}

#pragma omp declare target
static int fibonacci(int n) {
    int left = n;
    int right = 0;
    if (n < 2)
        return n;
#pragma omp task shared(left)
    left = fibonacci(n - 1);
#pragma omp task shared(right) untied
    {
        right = fibonacci(n - 2);
#pragma omp taskyield
    }
#pragma omp taskwait
    return left + right;
}
#pragma omp end declare target

static void tasks(void) {
    int results[5] = {0};
#pragma omp target parallel num_threads(4)
#pragma omp single
    {
        results[0] = fibonacci(7);
        int x = 1;
#pragma omp task depend(out : x) shared(x) final(1)
        x = 10 + omp_in_final();
#pragma omp task depend(in : x) shared(x) if (0)
        results[1] = x;
        int sum = 0;
        int last = 0;
        int is_first = 1;
#pragma omp taskloop num_tasks(4) reduction(+ : sum) lastprivate(last) firstprivate(is_first)
        for (int i = 3; i < 30; i += 3) {
            sum += 1000 * is_first + i;
            is_first = 0;
            last = i;
        }
        results[2] = sum;
        results[3] = last;
    }
    EQUAL(results[0], 13);
    EQUAL(results[1], 11);
    EQUAL(results[2], 4135);
    EQUAL(results[3], 27);
}

static void allocators(void) {
    long results[3];
    omp_alloctrait_t traits[] = {
        {omp_atk_alignment, 256}, {omp_atk_pool_size, 100}, {omp_atk_fallback, omp_atv_null_fb}};
#pragma omp target map(from : results) map(to : traits)
    {
        omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
        int *first = omp_calloc(20, sizeof *first, pool);
        results[0] = (long)first % 256 + first[19];
        results[1] = omp_alloc(80, pool) == NULL;
        first[3] = 9;
        first = omp_realloc(first, 400, omp_default_mem_alloc, pool);
        results[2] = first[3];
        omp_free(first, omp_null_allocator);
        omp_destroy_allocator(pool);
    }
    EQUAL(results[0], 0);
    EQUAL(results[1], 1);
    EQUAL(results[2], 9);

    omp_allocator_handle_t own = omp_init_allocator(omp_default_mem_space, 1, traits);
    EQUAL((long)omp_alloc(8, own) % 256, 0);
}

static void settings_of_tasks(void) {
    int seen[3];
#pragma omp target map(from : seen)
    {
        omp_set_num_threads(3);
#pragma omp task if (0) shared(seen)
        {
            seen[0] = omp_get_max_threads();
            omp_set_num_threads(5);
        }
        seen[1] = omp_get_max_threads();
        seen[2] = omp_get_place_num_procs(0);
    }
    EQUAL(seen[0], 3);
    EQUAL(seen[1], 3);
    EQUAL(seen[2], 0);
}

static void complex_atomics(void) {
    double _Complex sum = 0;
    float _Complex last = 0;
    float _Complex step = __builtin_complex(1.0F, 2.0F);
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(20) map(sum, last)
    for (int i = 0; i < 40; i++) {
#pragma omp atomic
        sum += step;
#pragma omp atomic write
        last = step;
    }
    EQUAL(__real__ sum, 40);
    EQUAL(__imag__ sum, 80);
    EQUAL(__imag__ last, 2);
}

static void run_cases(void) {
    RUN(side_effects_once)
    RUN(private_to_team)
    RUN(regions_in_functions)
    RUN(large_and_variable_arrays)
    RUN(iteration_until_settled)
    RUN(nesting)
    RUN(exclusion)
    RUN(one_thread)
    RUN(tasks)
    RUN(allocators)
    RUN(settings_of_tasks)
    RUN(complex_atomics)
}
