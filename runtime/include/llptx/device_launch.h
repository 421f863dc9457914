/* For <<< >>> in device code, clang fills what cudaGetParameterBuffer returns and hands it to
 * cudaLaunchDevice. NVIDIA's functions of those names refuse cudaStreamTailLaunch and
 * cudaStreamFireAndForget, so clang gets ours, which go through the pair that nvcc uses. */
#pragma clang system_header

#pragma push_macro("cudaGetParameterBuffer")
#pragma push_macro("cudaLaunchDevice")
#undef cudaGetParameterBuffer
#undef cudaLaunchDevice

/* Room in the caller's frame, with its size in the word before it. */
extern "C" __device__ void *cudaGetParameterBuffer(size_t, size_t) __asm__("llvm.llptx.arguments");

static inline __device__ __attribute__((always_inline)) cudaError_t
cudaLaunchDevice(void *__kernel, void *__arguments, dim3 __grid, dim3 __block,
                 unsigned __shared_size, cudaStream_t __stream) {
    void *__buffer = cudaGetParameterBufferV2(__kernel, __grid, __block, __shared_size);
    if (!__buffer)
        return cudaPeekAtLastError();
    __builtin_memcpy(__buffer, __arguments, ((const unsigned *)__arguments)[-1]);
    return cudaLaunchDeviceV2(__buffer, __stream);
}

/* A program's own calls reach NVIDIA's. */
#pragma pop_macro("cudaGetParameterBuffer")
#pragma pop_macro("cudaLaunchDevice")
