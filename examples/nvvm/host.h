/* What the examples' host programs share. Any failure is reported, and ends the program. */
#ifndef HOST_H
#define HOST_H

#include <cuda.h>

#define CHECK(call) check_driver(call, #call)
void check_driver(CUresult result, const char *call);

/* Opens the first device, and makes its primary context current. */
CUdevice open_device(void);

/* Compiles a file of IR for the device, through nvvm.h. The caller frees the PTX. */
char *compile_file(const char *path, CUdevice device);

/* Opens the device, compiles a file, and loads the result. */
CUmodule load_file(const char *path);

/* The same, linking the result with another file first. */
CUmodule load_file_with(const char *path, CUjitInputType other_type, const char *other_path);

/* Runs one block of a kernel to its end. */
void run_block(CUmodule module, const char *kernel, unsigned threads, unsigned shared_size,
               void **arguments);

void print_integers(const char *label, CUdeviceptr integers, unsigned count);

#endif
