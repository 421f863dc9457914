/* The rest of cuda.h. A program that only mentions one of these must still link and start, and one
 * that calls it is told which it was. Their arguments are left unread. */
#include "sim/driver/inputs.h"

#define NO(name)                                                                                   \
    CUDA_DECLARE(name, (void))                                                                     \
    CUresult name(void) {                                                                          \
        return log_error(&(Log){0}, CUDA_ERROR_NOT_SUPPORTED, "error: %s is not supported\n",      \
                         #name);                                                                   \
    }

// NOLINTBEGIN(misc-use-internal-linkage): programs call them.
// clang-format off

/* Graphics, and memory and semaphores of other APIs. */
NO(cuDestroyExternalMemory) NO(cuDestroyExternalSemaphore) NO(cuDeviceGetLuid)
NO(cuDeviceGetNvSciSyncAttributes) NO(cuExternalMemoryGetMappedBuffer)
NO(cuExternalMemoryGetMappedMipmappedArray) NO(cuFlushGPUDirectRDMAWrites)
NO(cuGraphAddExternalSemaphoresSignalNode) NO(cuGraphAddExternalSemaphoresWaitNode)
NO(cuGraphExecExternalSemaphoresSignalNodeSetParams)
NO(cuGraphExecExternalSemaphoresWaitNodeSetParams) NO(cuGraphExternalSemaphoresSignalNodeGetParams)
NO(cuGraphExternalSemaphoresSignalNodeSetParams) NO(cuGraphExternalSemaphoresWaitNodeGetParams)
NO(cuGraphExternalSemaphoresWaitNodeSetParams) NO(cuGraphicsMapResources)
NO(cuGraphicsMapResources_ptsz) NO(cuGraphicsResourceGetMappedMipmappedArray)
NO(cuGraphicsResourceGetMappedPointer_v2) NO(cuGraphicsResourceSetMapFlags_v2)
NO(cuGraphicsSubResourceGetMappedArray) NO(cuGraphicsUnmapResources)
NO(cuGraphicsUnmapResources_ptsz) NO(cuGraphicsUnregisterResource) NO(cuImportExternalMemory)
NO(cuImportExternalSemaphore) NO(cuSignalExternalSemaphoresAsync)
NO(cuSignalExternalSemaphoresAsync_ptsz) NO(cuWaitExternalSemaphoresAsync)
NO(cuWaitExternalSemaphoresAsync_ptsz)

/* Other devices and other processes. */
NO(cuCheckpointProcessCheckpoint) NO(cuCheckpointProcessGetRestoreThreadId)
NO(cuCheckpointProcessGetState) NO(cuCheckpointProcessLock) NO(cuCheckpointProcessRestore)
NO(cuCheckpointProcessUnlock) NO(cuDeviceGetP2PAtomicCapabilities) NO(cuDeviceGetP2PAttribute)
NO(cuIpcCloseMemHandle) NO(cuIpcGetEventHandle) NO(cuIpcGetMemHandle) NO(cuIpcOpenEventHandle)
NO(cuIpcOpenMemHandle_v2) NO(cuLaunchCooperativeKernelMultiDevice) NO(cuMemExportToShareableHandle)
NO(cuMemGetAccess) NO(cuMemImportFromShareableHandle) NO(cuMemPoolExportPointer)
NO(cuMemPoolExportToShareableHandle) NO(cuMemPoolGetAccess) NO(cuMemPoolImportFromShareableHandle)
NO(cuMemPoolImportPointer) NO(cuMemPoolSetAccess) NO(cuMemcpy3DPeer) NO(cuMemcpy3DPeerAsync)
NO(cuMemcpy3DPeerAsync_ptsz) NO(cuMemcpy3DPeer_ptds) NO(cuMulticastAddDevice)
NO(cuMulticastBindAddr) NO(cuMulticastBindMem) NO(cuMulticastCreate) NO(cuMulticastGetGranularity)
NO(cuMulticastUnbind)

/* The rest of graphs. */
NO(cuDeviceGetGraphMemAttribute) NO(cuDeviceGraphMemTrim) NO(cuDeviceSetGraphMemAttribute)
NO(cuGraphAddBatchMemOpNode) NO(cuGraphAddMemAllocNode) NO(cuGraphAddMemFreeNode)
NO(cuGraphAddNode_v2) NO(cuGraphBatchMemOpNodeGetParams) NO(cuGraphBatchMemOpNodeSetParams)
NO(cuGraphChildGraphNodeGetGraph) NO(cuGraphConditionalHandleCreate) NO(cuGraphDebugDotPrint)
NO(cuGraphDestroyNode) NO(cuGraphEventRecordNodeGetEvent) NO(cuGraphEventRecordNodeSetEvent)
NO(cuGraphEventWaitNodeGetEvent) NO(cuGraphEventWaitNodeSetEvent)
NO(cuGraphExecBatchMemOpNodeSetParams) NO(cuGraphExecChildGraphNodeSetParams)
NO(cuGraphExecEventRecordNodeSetEvent) NO(cuGraphExecEventWaitNodeSetEvent) NO(cuGraphExecGetFlags)
NO(cuGraphExecHostNodeSetParams) NO(cuGraphExecMemcpyNodeSetParams)
NO(cuGraphExecMemsetNodeSetParams) NO(cuGraphExecNodeSetParams) NO(cuGraphHostNodeGetParams)
NO(cuGraphHostNodeSetParams) NO(cuGraphInstantiateWithParams) NO(cuGraphInstantiateWithParams_ptsz)
NO(cuGraphKernelNodeCopyAttributes) NO(cuGraphKernelNodeGetAttribute)
NO(cuGraphKernelNodeGetParams_v2) NO(cuGraphKernelNodeSetAttribute) NO(cuGraphMemAllocNodeGetParams)
NO(cuGraphMemFreeNodeGetParams) NO(cuGraphMemcpyNodeGetParams) NO(cuGraphMemcpyNodeSetParams)
NO(cuGraphMemsetNodeGetParams) NO(cuGraphMemsetNodeSetParams) NO(cuGraphNodeFindInClone)
NO(cuGraphNodeGetDependencies_v2) NO(cuGraphNodeGetDependentNodes_v2) NO(cuGraphNodeGetEnabled)
NO(cuGraphNodeSetEnabled) NO(cuGraphNodeSetParams) NO(cuGraphReleaseUserObject)
NO(cuGraphRemoveDependencies_v2) NO(cuGraphRetainUserObject) NO(cuStreamBeginCaptureToGraph)
NO(cuStreamBeginCaptureToGraph_ptsz) NO(cuStreamUpdateCaptureDependencies_v2)
NO(cuStreamUpdateCaptureDependencies_v2_ptsz) NO(cuUserObjectCreate) NO(cuUserObjectRelease)
NO(cuUserObjectRetain)

/* Everything else. */
NO(cuArrayGetMemoryRequirements) NO(cuArrayGetPlane) NO(cuArrayGetSparseProperties)
NO(cuCoredumpGetAttribute) NO(cuCoredumpGetAttributeGlobal) NO(cuCoredumpSetAttribute)
NO(cuCoredumpSetAttributeGlobal) NO(cuCtxAttach) NO(cuCtxDetach) NO(cuCtxFromGreenCtx)
NO(cuCtxGetDevResource) NO(cuCtxGetExecAffinity) NO(cuCtxGetSharedMemConfig) NO(cuCtxRecordEvent)
NO(cuCtxSetSharedMemConfig) NO(cuCtxWaitEvent) NO(cuDevResourceGenerateDesc)
NO(cuDevSmResourceSplitByCount) NO(cuDeviceGetDevResource) NO(cuDeviceGetExecAffinitySupport)
NO(cuDeviceGetHostAtomicCapabilities) NO(cuDeviceGetProperties)
NO(cuDeviceGetTexture1DLinearMaxWidth) NO(cuDeviceRegisterAsyncNotification)
NO(cuDeviceUnregisterAsyncNotification) NO(cuFuncSetBlockShape) NO(cuFuncSetSharedMemConfig)
NO(cuFuncSetSharedSize) NO(cuGreenCtxCreate) NO(cuGreenCtxDestroy) NO(cuGreenCtxGetDevResource)
NO(cuGreenCtxGetId) NO(cuGreenCtxRecordEvent) NO(cuGreenCtxStreamCreate) NO(cuGreenCtxWaitEvent)
NO(cuLaunch) NO(cuLaunchGrid) NO(cuLaunchGridAsync) NO(cuLibraryGetUnifiedFunction)
NO(cuLogsCurrent) NO(cuLogsDumpToFile) NO(cuLogsDumpToMemory) NO(cuLogsRegisterCallback)
NO(cuLogsUnregisterCallback) NO(cuMemBatchDecompressAsync) NO(cuMemBatchDecompressAsync_ptsz)
NO(cuMemDiscardAndPrefetchBatchAsync) NO(cuMemDiscardAndPrefetchBatchAsync_ptsz)
NO(cuMemDiscardBatchAsync) NO(cuMemDiscardBatchAsync_ptsz)
NO(cuMemGetAllocationPropertiesFromHandle) NO(cuMemGetDefaultMemPool)
NO(cuMemGetHandleForAddressRange) NO(cuMemGetMemPool) NO(cuMemMapArrayAsync)
NO(cuMemMapArrayAsync_ptsz) NO(cuMemPrefetchBatchAsync) NO(cuMemPrefetchBatchAsync_ptsz)
NO(cuMemRangeGetAttribute) NO(cuMemRangeGetAttributes) NO(cuMemRetainAllocationHandle)
NO(cuMemSetMemPool) NO(cuMemcpy3DBatchAsync_v2) NO(cuMemcpy3DBatchAsync_v2_ptsz)
NO(cuMemcpyBatchAsync_v2) NO(cuMemcpyBatchAsync_v2_ptsz) NO(cuMipmappedArrayGetMemoryRequirements)
NO(cuMipmappedArrayGetSparseProperties) NO(cuParamSetSize) NO(cuParamSetTexRef) NO(cuParamSetf)
NO(cuParamSeti) NO(cuParamSetv) NO(cuPointerSetAttribute) NO(cuStreamBatchMemOp_v2)
NO(cuStreamBatchMemOp_v2_ptsz) NO(cuStreamCopyAttributes) NO(cuStreamCopyAttributes_ptsz)
NO(cuStreamGetGreenCtx) NO(cuStreamWaitValue32_v2) NO(cuStreamWaitValue32_v2_ptsz)
NO(cuStreamWaitValue64_v2) NO(cuStreamWaitValue64_v2_ptsz) NO(cuSurfRefGetArray)
NO(cuTensorMapEncodeIm2col) NO(cuTensorMapEncodeIm2colWide) NO(cuTensorMapEncodeTiled)
NO(cuTensorMapReplaceAddress) NO(cuTexObjectGetResourceViewDesc) NO(cuTexRefCreate)
NO(cuTexRefDestroy) NO(cuTexRefGetAddressMode) NO(cuTexRefGetAddress_v2) NO(cuTexRefGetArray)
NO(cuTexRefGetBorderColor) NO(cuTexRefGetFilterMode) NO(cuTexRefGetFlags) NO(cuTexRefGetFormat)
NO(cuTexRefGetMaxAnisotropy) NO(cuTexRefGetMipmapFilterMode) NO(cuTexRefGetMipmapLevelBias)
NO(cuTexRefGetMipmapLevelClamp) NO(cuTexRefGetMipmappedArray) NO(cuTexRefSetAddress2D_v3)
NO(cuTexRefSetBorderColor) NO(cuTexRefSetMaxAnisotropy) NO(cuTexRefSetMipmapFilterMode)
NO(cuTexRefSetMipmapLevelBias) NO(cuTexRefSetMipmapLevelClamp) NO(cuTexRefSetMipmappedArray)
// NOLINTEND(misc-use-internal-linkage)
