; Reverses an array with one thread for each element.

target triple = "nvptx64-nvidia-cuda"

; Address space 3 is shared memory. The size of an external array is given at launch.
@static = internal addrspace(3) global [64 x i32] undef, align 4
@dynamic = external addrspace(3) global [0 x i32], align 4

define internal void @reverse(ptr %data, ptr addrspace(3) %buffer) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %count = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %element = getelementptr inbounds i32, ptr %data, i32 %thread
  %own = getelementptr inbounds i32, ptr addrspace(3) %buffer, i32 %thread
  %value = load i32, ptr %element
  store i32 %value, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier0()
  %last = sub i32 %count, 1
  %mirror = sub i32 %last, %thread
  %other = getelementptr inbounds i32, ptr addrspace(3) %buffer, i32 %mirror
  %result = load i32, ptr addrspace(3) %other
  store i32 %result, ptr %element
  ret void
}

define ptx_kernel void @reverse_static(ptr %data) {
  call void @reverse(ptr %data, ptr addrspace(3) @static)
  ret void
}

define ptx_kernel void @reverse_dynamic(ptr %data) {
  call void @reverse(ptr %data, ptr addrspace(3) @dynamic)
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
