"""A sample of each family: ptxas takes it for the least target and version that we claim."""

import re

import pytest

from harness import compiler, tools
from harness.expressions import declare_intrinsics
from intrinsics.calls import function_calling

G, S, T, C = (f"ptr addrspace({space})" for space in (1, 3, 6, 7))
H = "<2 x half>"
SCALES = "i32, 2*i16, i32, 2*i16"

# For each least target and version, some intrinsics with their signatures.
SAMPLES = {
    ("sm_20", "3.0"): [
        ("vote.ballot", "i32(i1)"),
        ("barrier.cta.arrive.aligned.count", "(2*i32)"),
        ("read.ptx.sreg.envreg31", "i32()"),
        ("prefetchu.L1", "(ptr)"),
        ("pm.event.mask", "(i16 5)"),
    ],
    ("sm_30", "3.0"): [("shfl.bfly.f32p", "float, i1(float, 2*i32)")],
    ("sm_30", "3.1"): [
        ("sust.p.2d.v2i32.trap", "(i64, 4*i32)"),
        ("read.ptx.sreg.globaltimer", "i64()"),
    ],
    ("sm_30", "4.0"): [("istypep.sampler", "i1(i64)")],
    ("sm_30", "4.1"): [("sust.p.2d.array.v2i32.trap", "(i64, 5*i32)")],
    ("sm_30", "4.3"): [("tex.unified.cube.array.grad.v4u32.f32", "4*i32(i64, i32, 9*float)")],
    ("sm_30", "6.2"): [("activemask", "i32()")],
    ("sm_70", "6.0"): [("match.all.sync.i64p", "i64, i1(i32, i64)")],
    ("sm_70", "6.4"): [("mma.m8n8k4.col.row.f32.f16", f"8*float(8*{H})")],
    ("sm_72", "6.3"): [("wmma.m32n8k16.mma.col.row.u8.satfinite", "8*i32(13*i32)")],
    ("sm_75", "6.3"): [("wmma.m8n8k128.load.b.col.stride.b1.p3", f"i32({S}, i32)")],
    ("sm_75", "7.0"): [("ex2.approx.f16x2", f"{H}({H})")],
    ("sm_80", "7.0"): [
        ("wmma.m8n8k4.mma.row.col.rz.f64", "2*double(4*double)"),
        ("wmma.m8n32k16.load.b.row.bf16.p1", f"8*i32({G})"),
        ("mma.m16n8k64.row.col.satfinite.u4.s4", "4*i32(10*i32)"),
        ("cp.async.mbarrier.arrive.noinc.shared", f"({S})"),
        ("mbarrier.arrive.drop.noComplete", "i64(ptr, i32)"),
    ],
    ("sm_80", "7.1"): [("mma.sp.m16n8k16.row.col.bf16", "4*float(4*i32, 4*float, i32, i32 3)")],
    ("sm_80", "7.4"): [("discard.global.L2", f"({G}, i64 128)")],
    ("sm_80", "7.6"): [("read.ptx.sreg.reserved_smem_offset_cap", "i32()")],
    ("sm_89", "8.4"): [("mma.m16n8k32.row.col.f32.e4m3.e5m2.f32", "4*float(6*i32, 4*float)")],
    ("sm_90", "7.8"): [
        ("membar", "(i32 4)"),
        ("mapa.shared.cluster", f"{C}({S}, i32)"),
        ("griddepcontrol.launch.dependents", "()"),
        ("mma.m16n8k16.row.col.f64", "4*double(16*double)"),
    ],
    ("sm_90", "8.0"): [
        ("cluster.barrier", "(i32 16)"),
        ("cp.async.bulk.shared.cta.to.global", f"({G}, {S}, i32, i64, i1 1)"),
        ("cp.async.bulk.tensor.g2s.tile.2d", f"({S}, {S}, ptr, 2*i32, i16, i64, i1 0, i1 1)"),
        ("cp.async.bulk.tensor.prefetch.im2col.5d", "(ptr, 5*i32, 3*i16, i64, i1 0)"),
        ("cp.async.bulk.tensor.reduce.min.tile.3d", f"({S}, ptr, 3*i32, i64, i1 1)"),
        ("mbarrier.arrive.scope.cluster.space.cluster", f"({C}, i32)"),
    ],
    ("sm_90", "8.3"): [("fence.proxy.tensormap_generic.acquire.gpu", "(ptr, i32 128)")],
    ("sm_90a", "8.0"): [
        ("wgmma.wait_group.sync.aligned", "(i64 1)"),
        ("setmaxnreg.inc.sync.aligned.u32", "(i32 232)"),
    ],
    ("sm_90a", "8.3"): [("tensormap.replace.box.dim.p3", f"({S}, i32 1, i32)")],
    ("sm_100", "8.6"): [
        ("clusterlaunchcontrol.query_cancel.get_first_ctaid.y", "i32(i128)"),
        ("st.bulk.shared.cta", f"({S}, i64, i64 0)"),
    ],
    ("sm_100a", "8.6"): [
        ("ff.to.e2m1x2.rn.relu.satfinite", "i16(2*float)"),
        ("redux.sync.fmax.abs.NaN", "float(float, i32)"),
        ("ldmatrix.sync.aligned.m16n16.x2.trans.b8x16.b4x16_p64.p3", f"4*i32({S})"),
        ("tcgen05.alloc.shared.cg1", f"({S}, i32)"),
        ("tcgen05.ld.16x32bx2.x128", f"<128 x i32>({T}, i64 2, i1 1)"),
        ("tcgen05.st.16x256b.x1", f"({T}, <4 x i32>, i1 0)"),
        ("tcgen05.mma.shared", f"({T}, 2*i64, i32, i1, i32 3, i32 1, i32 2)"),
        ("tcgen05.mma.ws.sp.tensor", f"(2*{T}, i64, i32, i1, {T}, i32 0, i32 1, i32 2)"),
    ],
    ("sm_100a", "8.7"): [
        ("f32x4.to.e4m3x4.rs.satfinite", "<4 x i8>(<4 x float>, i32)"),
        ("tensormap.replace.elemtype.p1", f"({G}, i32 13)"),
    ],
    ("sm_100a", "8.8"): [
        ("tcgen05.mma.sp.shared.mxf4.block_scale", f"({T}, 2*i64, i32, i1, 3*{T}, i32 1, i32 0)"),
        ("tcgen05.mma.shared.mxf8f6f4.block_scale", f"({T}, 2*i64, i32, i1, 2*{T}, i32 1, i32 0)"),
    ],
    ("sm_120a", "8.7"): [
        (
            "mma.block.scale.m16n8k64.row.col.mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3",
            f"4*float(6*i32, 4*float, {SCALES})",
        )
    ],
}
TARGETS = [f"sm_{name}" for name in (20, 30, 62, 70, 72, 75, 80, 87, 89, 90, "90a", 100, "100a")]
TARGETS += ["sm_120a"]


@pytest.mark.parametrize(("target", "version"), SAMPLES)
def test_least_target(target, version):
    samples = SAMPLES[target, version]
    functions = [function_calling(f"f{i}", *sample) for i, sample in enumerate(samples)]
    for (name, _), function in zip(samples, functions, strict=True):
        source = declare_intrinsics(function)
        assert f".version {version}" in compiler.compile_ptx(source, options=[f"-arch={target}"])
        if target != TARGETS[0]:
            older = TARGETS[TARGETS.index(target) - 1]
            assert name in compiler.try_compile(source, options=[f"-arch={older}"]).log
    ptx = compiler.compile_ptx(declare_intrinsics("".join(functions)), options=[f"-arch={target}"])
    tools.assemble(ptx, "-O1")


@pytest.mark.parametrize(
    ("name", "signature", "target", "other"),
    [
        (
            "tcgen05.mma.shared.scale_d",
            f"({T}, 2*i64, i32, i1, i64 3, i32 0, i32 1, i32 0)",
            "sm_103f",
            "sm_110a",
        ),
        ("tensormap.replace.swizzle.mode.p1", f"({G}, i32 4)", "sm_103a", "sm_103f"),
    ],
)
def test_an_operand_that_only_some_targets_take(name, signature, target, other):
    source = declare_intrinsics(function_calling("f", name, signature))
    tools.assemble(compiler.compile_ptx(source, options=[f"-arch={target}"]))
    assert "one of the targets" in compiler.try_compile(source, options=[f"-arch={other}"]).log


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("ff2f16x2.rz", f"{H}(2*float)"), ("ff2f16x2.rz", f"{H}(2*float, i1 0)")),
        (("mbarrier.init.shared", f"({S}, i32)"), ("mbarrier.init.p3", f"({S}, i32, i32 0)")),
        (("tcgen05.commit.shared.cg2", f"({S})"), ("tcgen05.commit.cg2.p3", f"({S})")),
        (
            ("cp.async.bulk.tensor.reduce.dec.tile.1d", f"({S}, ptr, i32, i64, i1 1)"),
            ("cp.async.bulk.tensor.reduce.tile.1d", f"({S}, ptr, i32, i64, i32 4, i1 1)"),
        ),
    ],
)
def test_spellings_of_llvm_24(old, new):
    sources = [declare_intrinsics(function_calling("f", *call)) for call in (old, new)]
    first, second = (compiler.compile_ptx(each, options=["-arch=sm_100a"]) for each in sources)
    assert first == second


def test_a_module_has_one_texture_mode():
    separate = function_calling("f", "tex.1d.v4f32.s32", "4*float(2*i64, i32)")
    unified = function_calling("g", "tex.unified.1d.v4f32.s32", "4*float(i64, i32)")
    assert "separate samplers" in compiler.try_compile(declare_intrinsics(unified + separate)).log


def test_a_sampler_that_is_a_handle():
    fetch = function_calling("f", "tex.cube.v4f32.f32", "4*float(2*i64, 3*float)")
    ptx = compiler.compile_ptx(declare_intrinsics(fetch), options=["-arch=sm_30"])
    assert ".version 4.3" in ptx
    tools.assemble(ptx)


@pytest.mark.parametrize("options", [["-O0"], ["-O3"], ["--use_fast_math"]])
def test_all_of_libdevice(options):
    library = compiler.Module(compiler.libdevice().data, "libdevice")
    ptx = compiler.compile_ptx(library, options=["-arch=sm_75", "--verify-each", *options])
    assert len(set(re.findall(r"\.func .*?(__nv_\w+)", ptx))) > 300
    tools.assemble(ptx, "-O1")
