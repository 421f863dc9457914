; out[i] = i * i. This is NVVM's own dialect, that of LLVM 7: pointers have types, and metadata marks
; the kernel. The other examples use that of today's LLVM.

target triple = "nvptx64-nvidia-cuda"

define void @squares(i32* %out, i32 %count) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %size
  %i = add i32 %first, %thread
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %write, label %done

write:
  %square = mul i32 %i, %i
  %place = getelementptr inbounds i32, i32* %out, i32 %i
  store i32 %square, i32* %place
  br label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

!nvvm.annotations = !{!0}
!nvvmir.version = !{!1}
!0 = !{void (i32*, i32)* @squares, !"kernel", i32 1}
!1 = !{i32 2, i32 0}
