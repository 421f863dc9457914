# Builds OpenCL programs, for the command and for the platform. It needs no OpenCL headers.
set(extensions
    cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics)
set(features
    __opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes
    __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device)
# clang only parses: with LLVM's passes off, -O2 just keeps the IR fit to optimize.
# Unless it is given a version of PTX, it wants a CUDA toolkit to take one from.
set(target_options
    --target=nvptx64-nvidia-nvcl -march=sm_75 -nogpulib -O2 -Xclang -disable-llvm-passes
    --cuda-feature=+ptx70 -fno-strict-aliasing -emit-llvm)

add_library(opencl STATIC binary.c kernels.c language.c request.c source.c)
target_link_libraries(opencl PUBLIC driver)
list(JOIN extensions " " extension_names)
list(JOIN features " " feature_names)
list(JOIN target_options "\",\"" quoted_options)
target_compile_definitions(opencl PRIVATE
    EXTENSION_NAMES="${extension_names}" FEATURE_NAMES="${feature_names}"
    TARGET_OPTIONS="${quoted_options}")

# The built-ins are compiled as programs are.
string(JOIN ",+" switches -all ${extensions} ${features})
set(OPENCL_C_OPTIONS ${target_options} -Xclang -cl-ext=${switches} CACHE INTERNAL "")
