; LLVM 7's dialect, with typed pointers. Later LLVMs read it once `byval` has its type.
; typed.llvm7.bc is this file as LLVM 7.0.1's llvm-as writes it.
source_filename = "typed"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

module asm "// one"
module asm "// two"

%Link = type { i32, %Link* }
%"a pair" = type <{ i8, i32 }>
%Hidden = type opaque
%0 = type { float, [2 x i16] }

$twice = comdat any

@last = internal global %Link { i32 30, %Link* null }
@first = internal global %Link { i32 12, %Link* @last }, align 8
@pair = private unnamed_addr constant %"a pair" <{ i8 1, i32 77 }>
@0 = internal addrspace(4) constant %0 { float 2.500000e+00, [2 x i16] [i16 -3, i16 4] }
@text = internal constant [4 x i8] c"a\22\5C\00", section "words"
@table = internal addrspace(1) global [3 x i32] [i32 5, i32 6, i32 7]
@second = internal alias i32, i32 addrspace(1)* getelementptr inbounds ([3 x i32], [3 x i32] addrspace(1)* @table, i64 0, i64 1)
@tally = internal addrspace(3) global i64 undef, align 8
@sum = common addrspace(1) global i32 0, align 4
@llvm.used = appending global [1 x i8*] [i8* bitcast (i32 (i32)* @twice to i8*)], section "llvm.metadata"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture writeonly, i8* nocapture readonly, i64, i1)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @unused(%Hidden*, ...)

define linkonce_odr hidden i32 @twice(i32) local_unnamed_addr #0 comdat {
  %2 = shl nuw nsw i32 %0, 1
  ret i32 %2
}

define internal fastcc signext i16 @field(%0* byval align 4 %copy) #0 {
  %address = getelementptr inbounds %0, %0* %copy, i32 0, i32 1, i32 0
  %value = load i16, i16* %address, align 2, !tbaa !3, !range !6
  ret i16 %value
}

define internal void @put(i32* noalias %out, i32 %index, i32 %value) alwaysinline {
  %address = getelementptr i32, i32* %out, i32 %index
  store i32 %value, i32* %address
  ret void
}

define internal i32* @same(i32* returned %pointer) noinline {
  ret i32* %pointer
}

; The values of these updates are defined further on, so old bitcode gives them no type.
define internal i32 @update(i32* %counter, i1 %never) {
entry:
  %slot = alloca i32*
  %link = alloca %Link
  store i32* %counter, i32** %slot
  br label %define

use:
  %loaded = load i32*, i32** %slot
  %called = call i32* @same(i32* %counter)
  %chosen = select i1 %never, i32* %called, i32* %loaded
  %field = getelementptr %Link, %Link* @first, i32 0, i32 0
  %indexed = getelementptr i32, i32* %field, i1 %never
  atomicrmw add i32* %counter, i32 %amount monotonic
  atomicrmw add i32* %loaded, i32 %amount seq_cst
  atomicrmw add i32* %called, i32 %amount acquire
  atomicrmw volatile add i32* %chosen, i32 %amount release
  atomicrmw add i32* %ahead, i32 %amount syncscope("singlethread") monotonic
  atomicrmw xchg i64 addrspace(3)* @tally, i64 %wide monotonic
  atomicrmw max i64* addrspacecast (i64 addrspace(3)* @tally to i64*), i64 %wide monotonic
  %old = atomicrmw sub i32* %indexed, i32 %amount acq_rel
  fence seq_cst
  ret i32 %old

define:
  %amount = select i1 %never, i32 0, i32 3
  %wide = zext i32 %amount to i64
  %ahead = getelementptr i32, i32* %counter, i32 0
  br label %use
}

define void @test(i32* %out, i32 %zero) !dbg !10 {
"the entry":
  %copy = alloca %0, align 4
  %never = icmp ne i32 %zero, 0, !dbg !13
  br label %walk

walk:
  %link = phi %Link* [ @first, %"the entry" ], [ %next, %walk ]
  %total = phi i32 [ 0, %"the entry" ], [ %more, %walk ]
  %whole = load %Link, %Link* %link
  %item = extractvalue %Link %whole, 0
  %next = extractvalue %Link %whole, 1
  %more = add nsw i32 %total, %item, !dbg !13
  call void @llvm.dbg.value(metadata i32 %more, metadata !14, metadata !DIExpression()), !dbg !13
  %done = icmp eq %Link* %next, null
  br i1 %done, label %rest, label %walk, !llvm.loop !7

rest:
  call void @put(i32* %out, i32 0, i32 %more), !dbg !13
  %packed = load i32, i32* getelementptr (%"a pair", %"a pair"* @pair, i32 0, i32 1), align 1
  call void @put(i32* %out, i32 1, i32 %packed), !dbg !13
  %bytes = bitcast %0* %copy to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %bytes, i8* addrspacecast (i8 addrspace(4)* bitcast (%0 addrspace(4)* @0 to i8 addrspace(4)*) to i8*), i64 8, i1 false)
  %short = call fastcc signext i16 @field(%0* byval align 4 %copy), !dbg !13
  %long = sext i16 %short to i32
  call void @put(i32* %out, i32 2, i32 %long), !dbg !13
  %word = load i32, i32* bitcast ([4 x i8]* @text to i32*), align 1
  call void @put(i32* %out, i32 3, i32 %word), !dbg !13
  %six = load volatile i32, i32 addrspace(1)* @second
  %function = select i1 %never, i32 (i32)* null, i32 (i32)* @twice
  %twelve = tail call i32 %function(i32 %six), !dbg !13
  call void @put(i32* %out, i32 4, i32 %twelve), !dbg !13
  %counter = getelementptr i32, i32* %out, i64 5
  %old = call i32 @update(i32* %counter, i1 %never), !dbg !13
  switch i32 %old, label %impossible [
    i32 12, label %numbers
    i32 -1, label %numbers
  ]

numbers:
  %real = sitofp i32 %twelve to float
  %scaled = fmul fast float %real, 0x3FF8000000000000
  %lanes = insertelement <2 x float> <float undef, float 1.0>, float %scaled, i32 0
  %swapped = shufflevector <2 x float> %lanes, <2 x float> undef, <2 x i32> <i32 1, i32 0>
  %lane = extractelement <2 x float> %swapped, i32 1
  %eighteen = fptosi float %lane to i32
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !9
  %result = call i32 asm "add.s32 $0, $1, $2;", "=r,r,r"(i32 %eighteen, i32 %thread)
  call void @put(i32* %out, i32 6, i32 %result), !dbg !13
  %exchange = cmpxchg i32 addrspace(1)* @sum, i32 0, i32 1 acq_rel monotonic
  %won = extractvalue { i32, i1 } %exchange, 1
  %large = zext i1 %won to i128
  %larger = mul i128 %large, 166020696663385964544
  %high = lshr exact i128 %larger, 64
  %nine = trunc i128 %high to i32
  call void @put(i32* %out, i32 7, i32 %nine), !dbg !13
  ret void

impossible:
  unreachable
}

attributes #0 = { noinline nounwind "target-cpu"="sm_60" }
attributes #1 = { nounwind readnone }

!nvvm.annotations = !{!0, !1}
!llvm.module.flags = !{!2}
!llvm.dbg.cu = !{!11}

!0 = !{void (i32*, i32)* @test, !"kernel", i32 1}
!1 = !{void (i32*, i32)* @test, !"maxntidx", i32 64, !"minctasm", i32 2}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{!4, !4, i64 0}
!4 = !{!"short", !5, i64 0}
!5 = !{!"root"}
!6 = !{i16 -5, i16 5}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.unroll.disable"}
!9 = !{i32 0, i32 64}
!10 = distinct !DISubprogram(name: "test", scope: !12, file: !12, line: 1, type: !DISubroutineType(types: !{null}), isLocal: false, isDefinition: true, scopeLine: 1, flags: DIFlagPrototyped, isOptimized: true, unit: !11)
!11 = distinct !DICompileUnit(language: DW_LANG_C99, file: !12, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!12 = !DIFile(filename: "typed.c", directory: "/source")
!13 = !DILocation(line: 2, column: 3, scope: !10)
!14 = !DILocalVariable(name: "more", scope: !10, file: !12, line: 2, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
