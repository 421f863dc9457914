; What LLVM 23 and 24 add. newest.llvm24.bc is this module as LLVM 24 writes it.
target datalayout = "e-p1(global):64:64-pu3(shared):32:32-i64:64-A5"
module asm(target_features: "+ptx80", target_cpu: "sm_90")
    "// one"
    "// two"

@reals = internal constant [6 x float] [float f0x3FC00000, float 0.1, float -inf, float +qnan, float +snan(0x5), float 0x1.8p+1]
@lone = internal constant float +nan(0x1)

define ptx_kernel void @test(ptr nofreeobj %out, i32 %zero) denormal_fpenv(ieee, float: preservesign) prefalign(16) {
  %reals = load [6 x b32], ptr @reals
  store [6 x b32] %reals, ptr %out
  %out.6 = getelementptr [4 x i8], ptr %out, i64 6
  %bytes = bitcast ptr %out.6 to b64
  %back = bitcast b64 %bytes to ptr
  %lone = load b32, ptr @lone
  %number = bitcast b32 %lone to i32
  store i32 %number, ptr %back
  %out.7 = getelementptr [4 x i8], ptr %out, i64 7
  %old = atomicrmw elementwise fadd ptr %out.7, <2 x half> <half 1.0, half 2.0> monotonic

  %global = addrspacecast nonnull ptr %out to ptr addrspace("global")
  %slot = alloca <8 x b8>, addrspace("A")
  %address = bitcast ptr addrspace(1) %global to <8 x b8>
  store <8 x b8> %address, ptr addrspace(5) %slot
  %again = load ptr addrspace(1), ptr addrspace(5) %slot
  %out.8 = getelementptr i32, ptr addrspace(1) %again, i64 8
  store atomic elementwise <2 x i32> <i32 -1, i32 5>, ptr addrspace(1) %out.8 monotonic, align 4
  %before = atomicrmw elementwise add ptr addrspace(1) %out.8, <2 x i32> splat (i32 2) monotonic, align 4
  %whole = atomicrmw add ptr addrspace(1) %out.8, <2 x i32> %before monotonic, align 8
  %pair = load atomic elementwise <2 x i32>, ptr addrspace(1) %out.8 acquire, align 4
  %packed = bitcast <2 x i32> %pair to b64
  %position = add i32 %zero, 28
  %inserted = bitinsert b64 %packed, half 1.0, i32 8
  %extracted = bitextract i8, b64 %inserted, i32 %position
  %out.10 = getelementptr i32, ptr %out, i64 10
  store b64 %inserted, ptr %out.10
  %out.12 = getelementptr i32, ptr %out, i64 12
  store i8 %extracted, ptr %out.12
  ret void
}

^0 = module: (path: "newest.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 1
