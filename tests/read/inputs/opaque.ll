; LLVM 22's dialect.
target datalayout = "e-p3:32:32-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@halves = internal constant [2 x half] [half 0xH3C00, half -2.0]
@brains = internal constant <2 x bfloat> splat (bfloat 0xR4040)
@mixed = internal constant [3 x i32] [i32 8, i32 poison, i32 trunc (i64 ptrtoint (ptr getelementptr (i16, ptr null, i32 5) to i64) to i32)]
@cell = internal addrspace(3) global float poison

declare void @llvm.assume(i1 noundef) memory(inaccessiblemem: write)

define internal noundef range(i32 -8, 100) i32 @first(ptr noundef readonly byval([2 x i32]) align 4 captures(none) %pair) #0 {
  %value = load i32, ptr %pair, align 4, !noundef !{}
  ret i32 %value
}

define internal void @make(ptr dead_on_unwind writable sret([2 x i32]) initializes((0, 8)) %pair, i32 %value) noinline memory(argmem: write) {
  store <2 x i32> splat (i32 21), ptr %pair, align 4
  ret void
}

define internal i32 @second(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %skipped = va_arg ptr %list, double
  %value = va_arg ptr %list, i32
  call void @llvm.va_end(ptr %list)
  ret i32 %value
}

declare i32 @personality(...)

define internal i32 @guarded(i32 %value) personality ptr @personality !dbg !8 {
entry:
    #dbg_value(i32 %value, !9, !DIExpression(), !10)
  %result = invoke i32 (i32, ...) @second(i32 2, double 1.0, i32 %value)
          to label %done unwind label %thrown, !dbg !10
thrown:
  %lost = phi i32 [ %value, %entry ]
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
done:
  %same = phi i32 [ %result, %entry ]
  ret i32 %same
}

define ptx_kernel void @test(ptr noalias %out, i32 %zero) "nvvm.maxntid"="32,2" "nvvm.maxnreg"="40" !dbg !1 {
  %pair = alloca [2 x i32], align 4
    #dbg_declare(ptr %pair, !5, !DIExpression(), !4)
  call void @llvm.assume(i1 true) [ "align"(ptr %out, i64 4) ]
  call void @make(ptr sret([2 x i32]) %pair, i32 %zero), !dbg !4
  %10 = call i32 @first(ptr byval([2 x i32]) align 4 %pair), !dbg !4
    #dbg_value(!DIArgList(i32 %10, i32 1), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !4)
  store i32 %10, ptr %out
  %frozen = freeze i32 %zero
  %odd = or disjoint i32 %frozen, 1
  %index = zext nneg i32 %odd to i64
  %out.1 = getelementptr inbounds nuw i32, ptr %out, i64 %index
  %half.address = getelementptr nusw half, ptr @halves, i64 %index
  %half = load half, ptr %half.address, !invariant.load !{}
  %negated = fneg nnan half %half
  %two = fpext contract half %negated to float
  %brain = load bfloat, ptr @brains
  %three = fpext bfloat %brain to float
  store atomic float %two, ptr addrspace(3) @cell syncscope("block") release, align 4
  %old = atomicrmw fadd ptr addrspace(3) @cell, float %three syncscope("device") monotonic
  %five = load atomic float, ptr addrspace(3) @cell acquire, align 4
  %whole = fptoui float %five to i32
  store i32 %whole, ptr %out.1
  %ten = load i32, ptr getelementptr inbounds nuw (i8, ptr @mixed, i64 8)
  %is_less = icmp samesign ult i32 %whole, %ten
  %larger = call i32 @llvm.umax(i32 %whole, i32 %ten)
  %narrow = trunc nuw nsw i32 %larger to i16
  %smaller = call i16 @llvm.umax(i16 %narrow, i16 11)
  %eleven = zext i16 %smaller to i32
  %chosen = select i1 %is_less, i32 %eleven, i32 poison
  %out.2 = getelementptr i32, ptr %out, i64 2
  store i32 %chosen, ptr %out.2
  %variadic = call i32 @guarded(i32 64), !dbg !4
  %out.3 = getelementptr i32, ptr %out, i64 3
  %wrapped = atomicrmw uinc_wrap ptr %out.3, i32 %variadic monotonic
  %here = ptrtoaddr ptr %out.3 to i64
  %there = ptrtoaddr ptr %out to i64
  %distance = sub i64 %here, %there
  %twelve = trunc i64 %distance to i32
  %sum = add i32 %twelve, %variadic
  %out.4 = getelementptr i32, ptr %out, i64 4
  store i32 %sum, ptr %out.4
  ret void
}

attributes #0 = { mustprogress nofree noinline willreturn memory(read, inaccessiblemem: none) "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!2}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "test", scope: !3, file: !3, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "opaque.c", directory: "/source")
!4 = !DILocation(line: 2, column: 3, scope: !1)
!5 = !DILocalVariable(name: "pair", scope: !1, file: !3, line: 2, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 64, elements: !{!DISubrange(count: 2)}))
!6 = !DILocalVariable(name: "next", scope: !1, file: !3, line: 3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = distinct !DISubprogram(name: "guarded", scope: !3, file: !3, line: 9, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !2)
!9 = !DILocalVariable(name: "value", arg: 1, scope: !8, file: !3, line: 9, type: !7)
!10 = !DILocation(line: 10, column: 3, scope: !8)
