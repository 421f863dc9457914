; Follows the Collatz sequence from 1, 2, 3 and so on, with collatz.cu.

target triple = "nvptx64-nvidia-cuda"

%Flight = type { i32, i32 }

declare %Flight @fly(i32)

define i32 @next_number(i32 %number) {
  %is_odd = trunc i32 %number to i1
  %tripled = mul i32 %number, 3
  %up = add i32 %tripled, 1
  %down = lshr i32 %number, 1
  %next = select i1 %is_odd, i32 %up, i32 %down
  ret i32 %next
}

define ptx_kernel void @tabulate(ptr %all_steps, ptr %all_peaks) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = add i32 %thread, 1
  %flight = call %Flight @fly(i32 %start)
  %steps = extractvalue %Flight %flight, 0
  %peak = extractvalue %Flight %flight, 1
  %steps.place = getelementptr inbounds i32, ptr %all_steps, i32 %thread
  %peak.place = getelementptr inbounds i32, ptr %all_peaks, i32 %thread
  store i32 %steps, ptr %steps.place
  store i32 %peak, ptr %peak.place
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
