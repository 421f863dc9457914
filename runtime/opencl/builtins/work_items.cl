/* Where a work-item is. llptx's platform says so in an OpenclLaunch, and NVIDIA's in registers. */
#include "builtins.h"

/* The compiler supplies these two. */
int __llptx_has_launch(void);
const OpenclLaunch *__llptx_launch(void);

#define REGISTER(name) (uint) __nvvm_read_ptx_sreg_##name()
#define PICK(axis, x, y, z, beyond) ((axis) == 0 ? x : (axis) == 1 ? y : (axis) == 2 ? z : beyond)
#define AXIS_REGISTER(axis, name, beyond)                                                          \
    PICK(axis, REGISTER(name##_x), REGISTER(name##_y), REGISTER(name##_z), beyond)
#define ENVIRONMENT(number) PTX(uint, "=r", "mov.b32 %0, %%envreg" #number ";")

#define LAUNCH(field, axis, beyond, x, y, z)                                                       \
    (__llptx_has_launch() ? (axis < 3 ? __llptx_launch()->field[axis] : beyond)                    \
                          : PICK(axis, ENVIRONMENT(x), ENVIRONMENT(y), ENVIRONMENT(z), beyond))
#define FIRST_GROUP(axis) LAUNCH(first_group, axis, 0, 0, 1, 2)
#define FIRST_ID(axis) LAUNCH(first_id, axis, 0, 3, 4, 5)

BUILTIN size_t get_num_groups(uint axis) {
    return LAUNCH(group_count, axis, 1, 6, 7, 8);
}

BUILTIN uint get_work_dim(void) {
    return __llptx_has_launch() ? __llptx_launch()->dimension_count : ENVIRONMENT(9);
}

BUILTIN size_t get_local_id(uint axis) {
    return AXIS_REGISTER(axis, tid, 0);
}

BUILTIN size_t get_local_size(uint axis) {
    return AXIS_REGISTER(axis, ntid, 1);
}

BUILTIN size_t get_enqueued_local_size(uint axis) {
    return get_local_size(axis);
}

BUILTIN size_t get_group_id(uint axis) {
    return FIRST_GROUP(axis) + AXIS_REGISTER(axis, ctaid, 0);
}

BUILTIN size_t get_global_size(uint axis) {
    return get_num_groups(axis) * get_local_size(axis);
}

BUILTIN size_t get_global_offset(uint axis) {
    return FIRST_ID(axis) - FIRST_GROUP(axis) * get_local_size(axis);
}

BUILTIN size_t get_global_id(uint axis) {
    return AXIS_REGISTER(axis, ctaid, 0) * get_local_size(axis) + FIRST_ID(axis) +
           get_local_id(axis);
}

BUILTIN size_t get_global_linear_id(void) {
    size_t id = 0;
#pragma unroll
    for (int axis = 2; axis >= 0; axis--)
        id = id * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    return id;
}
