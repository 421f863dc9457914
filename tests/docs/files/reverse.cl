/* Stands for the reader's OpenCL kernel. */
#ifndef SCALE
#define SCALE 1
#endif

kernel void reverse(global float *out, global const float *in, local float *tile) {
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = SCALE * tile[get_local_size(0) - 1 - get_local_id(0)];
}
