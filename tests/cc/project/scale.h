#pragma once

extern __managed__ int calls;

__device__ int scale(int value);
void set_factor(int value);
