; What LLVM 23 adds.
module asm(target_features: "+ptx80", target_cpu: "sm_90")
    "// one"
    "// two"

@reals = internal constant [6 x float] [float f0x3FC00000, float 0.1, float -inf, float +qnan, float +snan(0x5), float 0x1.8p+1]
@lone = internal constant float +nan(0x1)

define ptx_kernel void @test(ptr %out, i32 %zero) denormal_fpenv(ieee, float: preservesign) prefalign(16) {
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
  ret void
}

^0 = module: (path: "newest.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 1
