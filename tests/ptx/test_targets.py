"""Each target gets PTX that ptxas accepts, at the lowest version that serves."""

import functools
import re

import pytest

from harness import build, tools
from harness.tools import assemble
from ptx.kernels import compiled, error_of

TARGETS = re.findall(
    r"\w+",
    """20 21 30 32 35 37 50 52 53 60 61 62 70 72 75 80 86 87 88 89 90 90a 100 100a 100f
    101 101a 101f 103 103a 103f 110 110a 110f 120 120a 120f 121 121a 121f""",
)


def float_operations(kind, suffix, is_scalar):
    steps = [f"{name} {kind} %x, %y" for name in ("fadd", "fsub", "fmul", "fdiv")]
    intrinsics = {"fabs": 1, "sqrt": 1, "floor": 1, "minnum": 2, "fma": 3}
    declarations = []
    for name, count in intrinsics.items():
        operands = [f"{kind} %x", f"{kind} %y", f"{kind} %y"][:count]
        declarations.append(f"declare {kind} @llvm.{name}.{suffix}({', '.join([kind] * count)})")
        steps.append(f"call {kind} @llvm.{name}.{suffix}({', '.join(operands)})")
    steps.append(f"atomicrmw fadd ptr %p, {kind} %x seq_cst")
    lines = [
        f"%v{i} = {step}\n store volatile {kind} %v{i}, ptr %p" for i, step in enumerate(steps)
    ]
    for i, other in enumerate(["i8", "i32", "i64", "float", "double"] if is_scalar else []):
        there, back = ("fptosi", "uitofp") if other[0] == "i" else ("fpext", "fptrunc")
        lines.append(f"""
            %there{i} = {there} {kind} %x to {other}
            store volatile {other} %there{i}, ptr %p
            %other{i} = load volatile {other}, ptr %p
            %back{i} = {back} {other} %other{i} to {kind}
            %less{i} = fcmp olt {kind} %back{i}, %y
            store volatile i1 %less{i}, ptr %p""")
    head = f"define void @on_{suffix}(ptr %p, {kind} %x, {kind} %y) {{"
    return "\n".join([*declarations, head, *lines, "ret void }"])


# All that the back end does differently from one target to the next.
EVERYTHING = "\n".join(
    [
        float_operations("half", "f16", True),
        float_operations("bfloat", "bf16", True),
        float_operations("<2 x half>", "v2f16", False),
        float_operations("<2 x bfloat>", "v2bf16", False),
        """
        declare i32 @llvm.fshl.i32(i32, i32, i32)
        define ptx_kernel void @kernel(ptr noalias readonly %in, ptr noalias %p) {
            %x = load i32, ptr %in
            %turned = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %x)
            store atomic i32 %turned, ptr %p syncscope("cluster") seq_cst, align 4
            atomicrmw max ptr %p, i64 1 acquire
            atomicrmw fadd ptr %p, double 1.0 syncscope("block") monotonic
            cmpxchg ptr %p, i16 1, i16 2 release monotonic
            fence acq_rel
            ret void
        }
        define void @stop() noreturn {
            call void asm sideeffect "trap;", ""()
            unreachable
        }""",
    ]
)


@functools.cache
def known_to_ptxas():
    return re.findall(r"'sm_(\w+)'", build.run(tools.need("ptxas"), "--help").stdout)


def version_of(ptx):
    return re.search(r"\.version (\S+)", ptx)[1]


def test_the_targets_are_those_that_the_library_lists():
    assert re.findall(r"sm_(\w+)", error_of("", "-arch=none")) == TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_ptxas_accepts(target):
    ptx = compiled(EVERYTHING, f"-arch=sm_{target}")
    assert f".target sm_{target}\n" in ptx
    if TARGETS.index(target) < TARGETS.index("75") or target in known_to_ptxas():
        assemble(ptx)


@pytest.mark.parametrize(("target", "version"), [("60", "50"), ("70", "60"), ("53", "42")])
def test_an_old_version_gets_older_instructions(target, version):
    ptx = compiled(EVERYTHING, f"-mcpu=sm_{target}", f"-mattr=+ptx{version}")
    assert version_of(ptx) == ".".join(version)
    assemble(ptx)


@pytest.mark.parametrize(
    ("target", "version"), [("20", "3.0"), ("75", "6.3"), ("90", "7.8"), ("90a", "8.0")]
)
def test_lowest_version(target, version):
    assert (
        version_of(compiled("define ptx_kernel void @f() { ret void }", f"-arch=sm_{target}"))
        == version
    )


def test_feature_raises_the_version_or_is_an_error():
    ir = "@v = global i8 0\n@packed = global <{i8, ptr}> <{i8 1, ptr @v}>"
    assert version_of(compiled(ir)) == "7.1"
    assert re.match(r"test.ll:2:\d+: error: .* needs PTX 7.1", error_of(ir, "-mattr=+ptx70"))


@pytest.mark.parametrize(
    ("ir", "message"),
    [
        ("define ptx_kernel void @f(ptr byval([32765 x i8]) %p) { ret void }", "32764 bytes"),
        ('define ptx_kernel void @f() "nvvm.blocksareclusters" { ret void }', "nvvm.reqntid"),
        (
            """@v = addrspace(4) global i32 1
            !nvvm.annotations = !{!0}
            !0 = !{ptr addrspace(4) @v, !"managed", i32 1}""",
            "must be in global memory",
        ),
        (
            "define ptx_kernel void @f(ptr %p, ptr addrspace(4) %table) {"
            " %generic = addrspacecast ptr addrspace(4) %table to ptr"
            " store ptr %generic, ptr %p  ret void }",
            "no generic addresses of constant memory",
        ),
    ],
)
def test_what_ptx_forbids_is_an_error_with_its_place(ir, message):
    assert re.match(rf"test.ll:1:\d+: error: .*{message}", error_of(ir, "-arch=sm_90"))


@pytest.mark.parametrize(
    ("target", "text", "version"),
    [
        ("75", "ld.global.u32 r, [a];", "6.3"),
        ("35", "mov.u32 r, %clock_hi;", "5.0"),
        ("30", "suq.array_size.b32 r, [a];", "4.2"),
        ("50", "shfl.sync.up.b32 r, r, 1, 0, -1;", "6.0"),
        ("70", "nanosleep.u32 r;", "6.3"),
        ("75", "ldmatrix.sync.aligned.m8n8.x1.b16 {r}, [a];", "6.5"),
        ("75", "tanh.approx.f32 r, r;", "7.0"),
        ("80", "ld.global.L1::evict_last.u32 r, [a];", "7.4"),
        ("80", "ld.shared::cta.u32 r, [r];", "7.8"),
        ("80", "cp.async.commit_group;", "7.0"),
        ("80", "mbarrier.arrive.shared.b64 _, [r];", "7.1"),
        ("80", ".reg .pred p; lop3.or.b32 r|p, r, r, r, 1, p;", "8.2"),
        ("89", ".reg .b16 h; cvt.rn.f16x2.e4m3x2 r, h;", "8.1"),
        ("90", "fence.proxy.async;", "8.0"),
        ("90", "fence.mbarrier_init.release.cluster;", "8.0"),
        ("90", "prefetch.tensormap [a];", "8.0"),
        ("90", "fence.proxy.tensormap::generic.release.gpu;", "8.3"),
        ("90", "mbarrier.arrive_drop.relaxed.cta.shared.b64 a, [r];", "8.6"),
        ("90", "mbarrier.arrive.expect_tx.shared.b64 a, [r], 4;", "8.0"),
        ("90", "red.global.add.v2.f32 [a], {r, r};", "8.1"),
        ("90", ".reg .b128 q; ld.global.b128 q, [a];", "8.3"),
        ("90", "fence.acquire.gpu;", "8.6"),
        ("100", "ld.global.v4.b64 {a, a, a, a}, [a];", "8.8"),
    ],
)
def test_inline_assembly_raises_the_version(target, text, version):
    ir = f"""define void @f() {{
        call void asm sideeffect "{{ .reg .b32 r; .reg .b64 a; {text} }}", ""()
        ret void
    }}"""
    ptx = compiled(ir, f"-arch=sm_{target}")
    assert version_of(ptx) == version
    assemble(ptx)
