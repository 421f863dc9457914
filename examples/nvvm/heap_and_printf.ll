; A stack on the device's heap. The driver supplies malloc, free and vprintf.

target triple = "nvptx64-nvidia-cuda"

%node = type { ptr, i32 }

@top = internal addrspace(1) global ptr null
@format = private addrspace(1) constant [20 x i8] c"half of %d is %.1f\0A\00"

define ptx_kernel void @push(i32 %value) {
entry:
  %node = call ptr @malloc(i64 16)
  %failed = icmp eq ptr %node, null
  br i1 %failed, label %done, label %link

link:
  %below = load ptr, ptr addrspace(1) @top
  %contents = insertvalue %node poison, ptr %below, 0
  %whole = insertvalue %node %contents, i32 %value, 1
  store %node %whole, ptr %node
  store ptr %node, ptr addrspace(1) @top
  br label %done

done:
  ret void
}

define ptx_kernel void @drain() {
entry:
  ; vprintf takes its arguments as a struct, with floats widened to doubles.
  %arguments = alloca { i32, double }
  br label %test

test:
  %node = load ptr, ptr addrspace(1) @top
  %empty = icmp eq ptr %node, null
  br i1 %empty, label %done, label %pop

pop:
  %whole = load %node, ptr %node
  %below = extractvalue %node %whole, 0
  %value = extractvalue %node %whole, 1
  %real = sitofp i32 %value to double
  %half = fmul double %real, 0.5
  %second = getelementptr inbounds { i32, double }, ptr %arguments, i32 0, i32 1
  store i32 %value, ptr %arguments
  store double %half, ptr %second
  call i32 @vprintf(ptr addrspacecast (ptr addrspace(1) @format to ptr), ptr %arguments)
  call void @free(ptr %node)
  store ptr %below, ptr addrspace(1) @top
  br label %test

done:
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @vprintf(ptr, ptr)
