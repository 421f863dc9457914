; Adds each value to a managed variable, and then negates the value.

target triple = "nvptx64-nvidia-cuda"

@total = addrspace(1) global i32 1000

define ptx_kernel void @accumulate(ptr %values) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr inbounds i32, ptr %values, i32 %thread
  %value = load i32, ptr %place
  atomicrmw add ptr addrspace(1) @total, i32 %value monotonic
  %negated = sub i32 0, %value
  store i32 %negated, ptr %place
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @total, !"managed", i32 1}
