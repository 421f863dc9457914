; Each thread counts itself, and launches two blocks of three threads for the next level:
;
;     branch<<<2, 3>>>(count + 1, levels - 1);

target triple = "nvptx64-nvidia-cuda"

%dim3 = type { i32, i32, i32 }

define ptx_kernel void @branch(ptr %count, i32 %levels) {
entry:
  atomicrmw add ptr %count, i32 1 monotonic
  %remaining = sub i32 %levels, 1
  %is_last = icmp sle i32 %remaining, 0
  br i1 %is_last, label %done, label %prepare

prepare:
  %buffer = call ptr @cudaGetParameterBufferV2(ptr @branch, %dim3 { i32 2, i32 1, i32 1 },
                                               %dim3 { i32 3, i32 1, i32 1 }, i32 0)
  %failed = icmp eq ptr %buffer, null
  br i1 %failed, label %done, label %launch

launch:
  %next = getelementptr inbounds i32, ptr %count, i32 1
  %second = getelementptr inbounds { ptr, i32 }, ptr %buffer, i32 0, i32 1
  store ptr %next, ptr %buffer
  store i32 %remaining, ptr %second
  call i32 @cudaLaunchDeviceV2(ptr %buffer, ptr null)
  br label %done

done:
  ret void
}

; The kernel, the grid, the block, and the size of dynamic shared memory.
declare ptr @cudaGetParameterBufferV2(ptr, %dim3, %dim3, i32)
; The buffer and the stream.
declare i32 @cudaLaunchDeviceV2(ptr, ptr)
