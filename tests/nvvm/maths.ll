; Gives stress.c a module that draws on libdevice, with a loop to optimize.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @series(ptr %out, float %x, i32 %count) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %step = sitofp i32 %i to float
  %angle = fmul float %x, %step
  %term = call float @__nv_sinf(float %angle)
  %more = fadd float %sum, %term
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done

done:
  store float %more, ptr %out
  ret void
}

declare float @__nv_sinf(float)
