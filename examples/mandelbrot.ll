; Draws the Mandelbrot set. The threads of one block, of any size, share out the characters of the
; picture and meet at a barrier; then the first thread prints it.
;
;     llptx run examples/mandelbrot.ll --block 256

target triple = "nvptx64-nvidia-cuda"

; 21 rows of 72 characters, each with its NUL.
@picture = internal addrspace(1) global [21 x [73 x i8]] zeroinitializer
@shades = private addrspace(4) constant [9 x i8] c" .:-=+*%@"
@format = private addrspace(1) constant [4 x i8] c"%s\0A\00"

; How many steps of z = z * z + c, up to 32, it takes for z to leave the circle of radius 2.
define internal i32 @escape_time(float %real, float %imaginary) {
entry:
  br label %step

step:
  %count = phi i32 [ 0, %entry ], [ %count.next, %step ]
  %x = phi float [ 0.0, %entry ], [ %x.next, %step ]
  %y = phi float [ 0.0, %entry ], [ %y.next, %step ]
  %y.negated = fneg float %y
  %rest = call float @llvm.fma.f32(float %y.negated, float %y, float %real)
  %x.next = call float @llvm.fma.f32(float %x, float %x, float %rest)
  %x.doubled = fadd float %x, %x
  %y.next = call float @llvm.fma.f32(float %x.doubled, float %y, float %imaginary)
  %y.squared = fmul float %y.next, %y.next
  %norm = call float @llvm.fma.f32(float %x.next, float %x.next, float %y.squared)
  %count.next = add i32 %count, 1
  %is.near = fcmp olt float %norm, 4.0
  %has.time = icmp ult i32 %count.next, 32
  %again = and i1 %is.near, %has.time
  br i1 %again, label %step, label %done

done:
  ret i32 %count.next
}

define internal void @draw(i32 %index) {
  %row = udiv i32 %index, 72
  %column = urem i32 %index, 72
  %x = uitofp i32 %column to float
  %y = uitofp i32 %row to float
  %real = call float @llvm.fma.f32(float %x, float 0.0390625, float -2.125)
  %imaginary = call float @llvm.fma.f32(float %y, float 0.109375, float -1.09375)
  %count = call i32 @escape_time(float %real, float %imaginary)
  %level = udiv i32 %count, 4
  %shade.address = getelementptr i8, ptr addrspace(4) @shades, i32 %level
  %shade = load i8, ptr addrspace(4) %shade.address
  %place = getelementptr [73 x i8], ptr addrspace(1) @picture, i32 %row, i32 %column
  store i8 %shade, ptr addrspace(1) %place
  ret void
}

define ptx_kernel void @mandelbrot() {
entry:
  %arguments = alloca ptr
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %work

work:
  %index = phi i32 [ %thread, %entry ], [ %index.next, %work ]
  call void @draw(i32 %index)
  %index.next = add i32 %index, %threads
  %has.work = icmp ult i32 %index.next, 1512
  br i1 %has.work, label %work, label %meet

meet:
  call void @llvm.nvvm.barrier0()
  %is.first = icmp eq i32 %thread, 0
  br i1 %is.first, label %print, label %done

print:
  %row = phi i32 [ 0, %meet ], [ %row.next, %print ]
  %line = getelementptr [73 x i8], ptr addrspacecast (ptr addrspace(1) @picture to ptr), i32 %row
  store ptr %line, ptr %arguments
  call i32 @vprintf(ptr addrspacecast (ptr addrspace(1) @format to ptr), ptr %arguments)
  %row.next = add i32 %row, 1
  %has.rows = icmp ult i32 %row.next, 21
  br i1 %has.rows, label %print, label %done

done:
  ret void
}

declare float @llvm.fma.f32(float, float, float)
declare void @llvm.nvvm.barrier0()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @vprintf(ptr, ptr)
