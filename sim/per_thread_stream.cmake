# A program that is built with a default stream for each thread calls these under other names. Work
# is done at once on any stream, so the same functions serve.
set(taking_a_stream
    EventRecord EventRecordWithFlags GraphLaunch GraphUpload LaunchCooperativeKernel LaunchHostFunc
    LaunchKernel LaunchKernelEx MemAllocAsync MemAllocFromPoolAsync MemFreeAsync MemPrefetchAsync_v2
    Memcpy2DAsync_v2 Memcpy3DAsync_v2 MemcpyAsync MemcpyAtoHAsync_v2 MemcpyDtoDAsync_v2
    MemcpyDtoHAsync_v2 MemcpyHtoAAsync_v2 MemcpyHtoDAsync_v2 MemcpyPeerAsync MemsetD16Async
    MemsetD2D16Async MemsetD2D32Async MemsetD2D8Async MemsetD32Async MemsetD8Async StreamAddCallback
    StreamAttachMemAsync StreamBeginCapture_v2 StreamEndCapture StreamGetAttribute
    StreamGetCaptureInfo_v3 StreamGetCtx StreamGetCtx_v2 StreamGetDevice StreamGetFlags StreamGetId
    StreamGetPriority StreamIsCapturing StreamQuery StreamSetAttribute StreamSynchronize
    StreamWaitEvent StreamWriteValue32_v2 StreamWriteValue64_v2)
set(using_the_default
    Memcpy Memcpy2DUnaligned_v2 Memcpy2D_v2 Memcpy3D_v2 MemcpyAtoA_v2 MemcpyAtoD_v2 MemcpyAtoH_v2
    MemcpyDtoA_v2 MemcpyDtoD_v2 MemcpyDtoH_v2 MemcpyHtoA_v2 MemcpyHtoD_v2 MemcpyPeer MemsetD16_v2
    MemsetD2D16_v2 MemsetD2D32_v2 MemsetD2D8_v2 MemsetD32_v2 MemsetD8_v2)
list(TRANSFORM taking_a_stream REPLACE ".+" "LINKER:--defsym=cu\\0_ptsz=cu\\0")
list(TRANSFORM using_the_default REPLACE ".+" "LINKER:--defsym=cu\\0_ptds=cu\\0")
target_link_options(sim PRIVATE ${taking_a_stream} ${using_the_default})
