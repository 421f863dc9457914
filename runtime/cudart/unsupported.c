/* The rest of what NVIDIA's library exports. A program that only mentions one of these must still
 * start, and one that calls it is told which it was. Their arguments are left unread. */
#include "cudart/runtime.h"

#include <stdio.h>

static cudaError_t refuse(const char *name) {
    fprintf(stderr, "llptx: error: %s is not supported on the simulator\n", name);
    return fail(cudaErrorNotSupported);
}

#define NO(name)                                                                                   \
    EXPORT cudaError_t name(void) {                                                                \
        return refuse(#name);                                                                      \
    }

// clang-format off

/* Graphics, and memory and semaphores of other APIs. */
NO(cudaDestroyExternalMemory) NO(cudaDestroyExternalSemaphore)
NO(cudaDeviceFlushGPUDirectRDMAWrites) NO(cudaDeviceGetNvSciSyncAttributes)
NO(cudaEGLStreamConsumerAcquireFrame) NO(cudaEGLStreamConsumerConnect)
NO(cudaEGLStreamConsumerConnectWithFlags) NO(cudaEGLStreamConsumerDisconnect)
NO(cudaEGLStreamConsumerReleaseFrame) NO(cudaEGLStreamProducerConnect)
NO(cudaEGLStreamProducerDisconnect) NO(cudaEGLStreamProducerPresentFrame)
NO(cudaEGLStreamProducerReturnFrame) NO(cudaEventCreateFromEGLSync)
NO(cudaExternalMemoryGetMappedBuffer) NO(cudaExternalMemoryGetMappedMipmappedArray)
NO(cudaGLGetDevices) NO(cudaGLMapBufferObject) NO(cudaGLMapBufferObjectAsync)
NO(cudaGLRegisterBufferObject) NO(cudaGLSetBufferObjectMapFlags) NO(cudaGLSetGLDevice)
NO(cudaGLUnmapBufferObject) NO(cudaGLUnmapBufferObjectAsync) NO(cudaGLUnregisterBufferObject)
NO(cudaGraphAddExternalSemaphoresSignalNode) NO(cudaGraphAddExternalSemaphoresWaitNode)
NO(cudaGraphExecExternalSemaphoresSignalNodeSetParams)
NO(cudaGraphExecExternalSemaphoresWaitNodeSetParams)
NO(cudaGraphExternalSemaphoresSignalNodeGetParams)
NO(cudaGraphExternalSemaphoresSignalNodeSetParams) NO(cudaGraphExternalSemaphoresWaitNodeGetParams)
NO(cudaGraphExternalSemaphoresWaitNodeSetParams) NO(cudaGraphicsEGLRegisterImage)
NO(cudaGraphicsGLRegisterBuffer) NO(cudaGraphicsGLRegisterImage) NO(cudaGraphicsMapResources)
NO(cudaGraphicsResourceGetMappedEglFrame) NO(cudaGraphicsResourceGetMappedMipmappedArray)
NO(cudaGraphicsResourceGetMappedPointer) NO(cudaGraphicsResourceSetMapFlags)
NO(cudaGraphicsSubResourceGetMappedArray) NO(cudaGraphicsUnmapResources)
NO(cudaGraphicsUnregisterResource) NO(cudaGraphicsVDPAURegisterOutputSurface)
NO(cudaGraphicsVDPAURegisterVideoSurface) NO(cudaImportExternalMemory)
NO(cudaImportExternalSemaphore) NO(cudaSignalExternalSemaphoresAsync)
NO(cudaSignalExternalSemaphoresAsync_ptsz) NO(cudaVDPAUGetDevice) NO(cudaVDPAUSetVDPAUDevice)
NO(cudaWaitExternalSemaphoresAsync) NO(cudaWaitExternalSemaphoresAsync_ptsz)

/* Other devices and other processes. */
NO(cudaDeviceDisablePeerAccess) NO(cudaDeviceEnablePeerAccess)
NO(cudaDeviceGetP2PAtomicCapabilities) NO(cudaDeviceGetP2PAttribute) NO(cudaIpcCloseMemHandle)
NO(cudaIpcGetEventHandle) NO(cudaIpcGetMemHandle) NO(cudaIpcOpenEventHandle)
NO(cudaIpcOpenMemHandle) NO(cudaMemPoolExportPointer) NO(cudaMemPoolExportToShareableHandle)
NO(cudaMemPoolGetAccess) NO(cudaMemPoolImportFromShareableHandle) NO(cudaMemPoolImportPointer)
NO(cudaMemPoolSetAccess)

/* The rest of graphs. */
NO(cudaDeviceGetGraphMemAttribute) NO(cudaDeviceGraphMemTrim) NO(cudaDeviceSetGraphMemAttribute)
NO(cudaGraphAddMemAllocNode) NO(cudaGraphAddMemFreeNode) NO(cudaGraphAddNode)
NO(cudaGraphChildGraphNodeGetGraph) NO(cudaGraphConditionalHandleCreate) NO(cudaGraphDebugDotPrint)
NO(cudaGraphDestroyNode) NO(cudaGraphEventRecordNodeGetEvent) NO(cudaGraphEventRecordNodeSetEvent)
NO(cudaGraphEventWaitNodeGetEvent) NO(cudaGraphEventWaitNodeSetEvent)
NO(cudaGraphExecChildGraphNodeSetParams) NO(cudaGraphExecEventRecordNodeSetEvent)
NO(cudaGraphExecEventWaitNodeSetEvent) NO(cudaGraphExecGetFlags) NO(cudaGraphExecHostNodeSetParams)
NO(cudaGraphExecMemcpyNodeSetParams) NO(cudaGraphExecMemcpyNodeSetParams1D)
NO(cudaGraphExecMemcpyNodeSetParamsFromSymbol) NO(cudaGraphExecMemcpyNodeSetParamsToSymbol)
NO(cudaGraphExecMemsetNodeSetParams) NO(cudaGraphExecNodeSetParams) NO(cudaGraphHostNodeGetParams)
NO(cudaGraphHostNodeSetParams) NO(cudaGraphInstantiateWithParams)
NO(cudaGraphInstantiateWithParams_ptsz) NO(cudaGraphKernelNodeCopyAttributes)
NO(cudaGraphKernelNodeGetAttribute) NO(cudaGraphKernelNodeGetParams)
NO(cudaGraphKernelNodeSetAttribute) NO(cudaGraphMemAllocNodeGetParams)
NO(cudaGraphMemFreeNodeGetParams) NO(cudaGraphMemcpyNodeGetParams) NO(cudaGraphMemcpyNodeSetParams)
NO(cudaGraphMemcpyNodeSetParams1D) NO(cudaGraphMemcpyNodeSetParamsFromSymbol)
NO(cudaGraphMemcpyNodeSetParamsToSymbol) NO(cudaGraphMemsetNodeGetParams)
NO(cudaGraphMemsetNodeSetParams) NO(cudaGraphNodeFindInClone) NO(cudaGraphNodeGetDependencies)
NO(cudaGraphNodeGetDependentNodes) NO(cudaGraphNodeGetEnabled) NO(cudaGraphNodeSetEnabled)
NO(cudaGraphNodeSetParams) NO(cudaGraphReleaseUserObject) NO(cudaGraphRemoveDependencies)
NO(cudaGraphRetainUserObject) NO(cudaStreamBeginCaptureToGraph)
NO(cudaStreamBeginCaptureToGraph_ptsz) NO(cudaStreamUpdateCaptureDependencies)
NO(cudaStreamUpdateCaptureDependencies_ptsz) NO(cudaUserObjectCreate) NO(cudaUserObjectRelease)
NO(cudaUserObjectRetain)

/* Everything else. */
NO(__cudaGetProcAddress) NO(__cudaRegisterHostVar) NO(__cudaRegisterUnifiedTable)
NO(cudaArrayGetMemoryRequirements) NO(cudaArrayGetPlane) NO(cudaArrayGetSparseProperties)
NO(cudaDeviceGetHostAtomicCapabilities) NO(cudaDeviceGetTexture1DLinearMaxWidth)
NO(cudaDeviceRegisterAsyncNotification) NO(cudaDeviceUnregisterAsyncNotification)
NO(cudaGetExportTable) NO(cudaGetTextureObjectResourceViewDesc) NO(cudaLibraryGetUnifiedFunction)
NO(cudaLogsCurrent) NO(cudaLogsDumpToFile) NO(cudaLogsDumpToMemory) NO(cudaLogsRegisterCallback)
NO(cudaLogsUnregisterCallback) NO(cudaMemDiscardAndPrefetchBatchAsync)
NO(cudaMemDiscardAndPrefetchBatchAsync_ptsz) NO(cudaMemDiscardBatchAsync)
NO(cudaMemDiscardBatchAsync_ptsz) NO(cudaMemGetDefaultMemPool) NO(cudaMemGetMemPool)
NO(cudaMemPrefetchBatchAsync) NO(cudaMemPrefetchBatchAsync_ptsz) NO(cudaMemRangeGetAttribute)
NO(cudaMemRangeGetAttributes) NO(cudaMemSetMemPool) NO(cudaMemcpy3DBatchAsync)
NO(cudaMemcpy3DBatchAsync_ptsz) NO(cudaMemcpyBatchAsync) NO(cudaMemcpyBatchAsync_ptsz)
NO(cudaMipmappedArrayGetMemoryRequirements) NO(cudaMipmappedArrayGetSparseProperties)
NO(cudaStreamCopyAttributes) NO(cudaStreamCopyAttributes_ptsz)
