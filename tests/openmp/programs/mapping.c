/* What is copied and when, and what pointers mean on the device. */
#include "check.h"

#include <pthread.h>

static int on_device(const int *value) {
    int result = 0;
#pragma omp target map(from : result)
    result = *value;
    return result;
}

static void reference_counts(void) {
    int x = 1;
#pragma omp target enter data map(to : x)
    x = 2;
#pragma omp target enter data map(to : x)
    EQUAL(on_device(&x), 1);
#pragma omp target enter data map(always, to : x)
#pragma omp target map(x)
    x *= 10;
    EQUAL(x, 2);
#pragma omp target exit data map(from : x)
    EQUAL(x, 2);
#pragma omp target exit data map(always, from : x)
    EQUAL(x, 20);
#pragma omp target enter data map(to : x)
#pragma omp target exit data map(delete : x)
    EQUAL(omp_target_is_present(&x, 0), 0);
}

typedef struct Vector {
    char tag;
    int length;
    int *items;
} Vector;

static void members_and_pointers(void) {
    int items[4] = {1, 2, 3, 4};
    Vector vector = {'v', 4, items};
#pragma omp target data map(vector.length, vector.items, vector.items[1 : 3])
    {
#pragma omp target update to(vector.items)
#pragma omp target
        vector.length = vector.items[3]++ + 1;
#pragma omp target update from(vector.items)
        EQUAL(vector.items == items, 1);
    }
    EQUAL(vector.length, 5);
    EQUAL(items[3], 5);
    EQUAL(vector.items == items, 1);

    int *base = items;
#pragma omp target data map(base[2 : 2])
#pragma omp target
    base[2] = 30;
    EQUAL(items[2], 30);
}

#pragma omp declare mapper(whole : Vector v) map(v, v.items[ : v.length])

static void mappers(void) {
    int items[6] = {1, 2, 3, 4, 5, 6};
    Vector vectors[2] = {{'a', 2, items}, {'b', 3, items + 3}};
#pragma omp target map(mapper(whole), tofrom : vectors[ : 2])
    vectors[0].items[1] = vectors[1].items[2] + vectors[1].tag;
    EQUAL(items[1], 6 + 'b');
    EQUAL(vectors[1].items == items + 3, 1);
    EQUAL(omp_target_is_present(items, 0), 0);
}

int resident = 7;
int linked[3];
#pragma omp declare target to(resident) link(linked)

static void declared_variables(void) {
    resident = 8;
    EQUAL(on_device(&resident), 7);
#pragma omp target update to(resident)
    linked[1] = 2;
#pragma omp target map(linked)
    linked[1] *= resident++;
    EQUAL(linked[1], 16);
    EQUAL(resident, 8);
    EQUAL(omp_target_is_present(linked, 0), 0);
}

int thrice(int x) {
    return 3 * x;
}
#pragma omp declare target to(thrice) indirect

static void host_function_pointers(void) {
    int (*functions[1])(int) = {thrice};
    int x = 5;
#pragma omp target map(x)
    x = functions[0](x);
    EQUAL(x, 15);
}

static void strided_updates(void) {
    struct {
        int first;
        int cells[3][6][8];
    } s = {0};
    int *flat = &s.cells[0][0][0];
    int two = 2;
#pragma omp target data map(from : s)
    {
#pragma omp target update to(s)
        for (int i = 0; i < 144; i++)
            flat[i] = 1;
#pragma omp target update to(s.cells[2][1 : two : two][3 : 2 : 4])
#pragma omp target update to(flat[1 : two : 3])
    }
    for (int i = 0; i < 144; i++)
        EQUAL(flat[i], i == 1 || i == 4 || i == 107 || i == 111 || i == 123 || i == 127);
}

static void device_pointers(void) {
    int host = omp_get_initial_device();
    int square[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    int corner[4] = {0};
    int *memory = omp_target_alloc(sizeof corner, 0);
    EQUAL(omp_target_memcpy_rect(memory, square, sizeof(int), 2, (size_t[]){2, 2}, (size_t[]){0, 0},
                                 (size_t[]){1, 1}, (size_t[]){2, 2}, (size_t[]){3, 3}, 0, host),
          0);
#pragma omp target is_device_ptr(memory)
    memory[0] += memory[3];
    EQUAL(omp_target_associate_ptr(corner, memory, sizeof corner, 0, 0), 0);
#pragma omp target update from(corner)
    EQUAL(corner[0], 14);
    int *pointer = corner + 1;
#pragma omp target data use_device_ptr(pointer)
    EQUAL(pointer == memory + 1, 1);
    omp_target_memset(memory, 0, sizeof(int), 0);
    EQUAL(omp_target_memcpy(memory, memory, sizeof(int), sizeof(int), 0, 0, 0), 0);
    EQUAL(on_device(corner + 1), 0);
    EQUAL(omp_target_disassociate_ptr(corner, 0), 0);
    EQUAL(omp_target_is_present(NULL, host), 1);
    EQUAL(omp_target_disassociate_ptr(corner, 0) != 0, 1);
    omp_target_free(memory, 0);
}

static void dependences(void) {
    int x = 1;
    int y = 0;
#pragma omp target enter data map(to : x) depend(out : x) nowait
    for (int i = 0; i < 5; i++) {
#pragma omp target map(x) depend(inout : x) nowait
        x = 2 * x + i;
    }
#pragma omp target exit data map(from : x) depend(inout : x) nowait
#pragma omp task depend(in : x) shared(x, y)
    y = x;
#pragma omp taskwait
    EQUAL(y, 58);
}

static int shared_table[64];

static void *sum_table(void *result) {
    for (int round = 0; round < 20; round++) {
        int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : shared_table)
        for (int i = 0; i < 64; i++)
            sum += shared_table[i];
        *(int *)result += sum;
    }
    return NULL;
}

static void many_threads(void) {
    pthread_t threads[4];
    int sums[4] = {0};
    for (int i = 0; i < 64; i++)
        shared_table[i] = i;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, sum_table, &sums[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        EQUAL(sums[i], 20 * 2016);
    }
}

static void each_device(void) {
    for (int device = 0; device <= omp_get_num_devices(); device++) {
        int number = -1;
        int is_host = -1;
#pragma omp target device(device) map(number, is_host)
        {
            number = omp_get_device_num();
            is_host = omp_is_initial_device();
        }
        EQUAL(number, device);
        EQUAL(is_host, device == omp_get_initial_device());
    }
}

static void interop(void) {
    omp_interop_t object = omp_interop_none;
#pragma omp interop init(target, targetsync : object)
    int status = 0;
    omp_get_interop_int(object, omp_ipr_targetsync, &status);
    EQUAL(strcmp(omp_get_interop_rc_desc(object, status), "the property is a pointer"), 0);
    EQUAL(strcmp(omp_get_interop_name(object, omp_ipr_device_context), "device_context"), 0);
    EQUAL(strcmp(omp_get_interop_type_desc(object, omp_ipr_targetsync), "CUstream"), 0);
    EQUAL(omp_get_interop_name(object, omp_get_num_interop_properties(object)) == NULL, 1);
    EQUAL(omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_ifr_cuda_driver);
    EQUAL(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL) != NULL, 1);
#pragma omp interop destroy(object)
    EQUAL(object == omp_interop_none, 1);
}

static void modifiers_of_mappers(void) {
    int items[3] = {1, 2, 3};
    Vector vectors[3] = {{'a', 1, items}, {'b', 1, items + 1}, {'c', 1, items + 2}};
#pragma omp target enter data map(mapper(whole), to : vectors)
    items[0] = 10;
#pragma omp target enter data map(always, mapper(whole), to : vectors[0])
    EQUAL(on_device(items), 10);
    items[1] = 20;
    items[2] = 30;
#pragma omp target update to(mapper(whole) : vectors[0 : 2 : 2])
    EQUAL(on_device(items + 1), 2);
    EQUAL(on_device(items + 2), 30);
#pragma omp target exit data map(always, mapper(whole), from : vectors[1])
    EQUAL(items[1], 2);
#pragma omp target enter data map(mapper(whole), to : vectors[0])
#pragma omp target exit data map(mapper(whole), delete : vectors[0])
    EQUAL(omp_target_is_present(vectors, 0), 0);
    EQUAL(omp_target_is_present(items, 0), 0);
}

static void empty_sections(void) {
    int array[4] = {0};
    int *pointer = array;
#pragma omp target enter data map(to : array)
#pragma omp target data map(pointer[ : 0])
#pragma omp target data use_device_ptr(pointer)
    EQUAL(pointer == array, 0);
    EQUAL(omp_target_is_present(array, 0), 1);
#pragma omp target exit data map(release : pointer[ : 0])
    EQUAL(omp_target_is_present(array, 0), 0);
#pragma omp target enter data map(to : array)
#pragma omp target enter data map(to : array)
#pragma omp target exit data map(delete : pointer[ : 0])
    EQUAL(omp_target_is_present(array, 0), 0);
}

static void partial_updates(void) {
    int array[8] = {0};
#pragma omp target data map(from : array[1 : 2])
#pragma omp target data map(from : array[5 : 2])
    {
        for (int i = 0; i < 8; i++)
            array[i] = i;
#pragma omp target update to(array)
        memset(array, 0, sizeof array);
    }
    for (int i = 0; i < 8; i++)
        EQUAL(array[i], i % 4 == 1 || i % 4 == 2 ? i : 0);
}

static void base_above_section(void) {
    int array[8] = {0};
    int *middle = array + 6;
#pragma omp target data map(middle[-5 : 2])
#pragma omp target
    middle[-4] = 7;
    EQUAL(array[2], 7);
}

static void settings_between_regions(void) {
    for (int teams = 2; teams < 4; teams++) {
        int seen = 0;
        omp_set_num_teams(teams);
#pragma omp target map(seen)
        seen = omp_get_max_teams();
        EQUAL(seen, teams);
    }
}

static void run_cases(void) {
    RUN(reference_counts)
    RUN(members_and_pointers)
    RUN(mappers)
    RUN(declared_variables)
    RUN(host_function_pointers)
    RUN(strided_updates)
    RUN(device_pointers)
    RUN(dependences)
    RUN(many_threads)
    RUN(each_device)
    RUN(interop)
    RUN(modifiers_of_mappers)
    RUN(empty_sections)
    RUN(partial_updates)
    RUN(base_above_section)
    RUN(settings_between_regions)
}
