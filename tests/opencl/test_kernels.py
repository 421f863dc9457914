"""What kernels compute: the conventions, and the built-in functions that are ours."""

import ctypes

import numpy as np
import pytest

from bench import opencl_time
from harness import opencl
from harness.opencl import Local

HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def run(cl, source, out, *arguments, size=(1,), group=None, offset=None, options=""):
    """Runs `k`, whose first argument is a buffer that starts as `out`, and returns that."""
    buffer = cl.buffer(out)
    cl.launch(cl.kernel(cl.build(source, options), "k", buffer, *arguments), size, group, offset)
    return cl.read(buffer, out)


@pytest.mark.parametrize("options", ["", "-cl-opt-disable", "-g"])
def test_work_items_in_a_function_that_is_not_inlined(cl, options):
    source = """
        __attribute__((noinline)) void tell(global ulong *out, uint axis) {
            ulong facts[] = {get_global_id(axis), get_global_offset(axis), get_global_size(axis),
                             get_group_id(axis), get_num_groups(axis), get_local_id(axis),
                             get_local_size(axis), get_work_dim()};
            for (int i = 0; i < 8; i++) out[axis * 8 + i] = facts[i];
        }
        kernel void k(global ulong *out) {
            if (get_global_linear_id() == 6 * 4 - 1)
                for (uint axis = 0; axis < 4; axis++) tell(out, axis);
        }"""
    far, out = 1 << 40, np.zeros((4, 8), np.uint64)
    shape = {"size": (6, 4), "group": (3, 1), "offset": (far, 7)}
    assert run(cl, source, out, **shape, options=f"-cl-std=CL3.0 {options}").tolist() == [
        [far + 5, far, 6, 1, 2, 2, 3, 2],
        [10, 7, 4, 3, 4, 0, 1, 2],
        *[[0, 0, 1, 0, 1, 0, 1, 2]] * 2,
    ]


def test_more_groups_than_a_grid_holds(cl):
    source = """kernel void k(global uint4 *out) {
        out[get_group_id(1)] =
            (uint4)(get_global_id(1), get_num_groups(1), get_global_offset(1), 0);
    }"""
    count = 65540
    out = run(
        cl, source, np.zeros((count, 4), np.uint32), size=(1, count), group=(1, 1), offset=(0, 3)
    )
    assert (out[:, 0] == np.arange(count) + 3).all()
    assert (out[:, 1:3] == [count, 3]).all()


def test_every_kind_of_argument(cl):
    source = """
        typedef struct { char small; double large; } Pair;
        constant int table[] = {100, 200};
        kernel void inner(global double *out, double value) { out[get_global_id(0)] = value; }
        kernel void k(global double *out, local char *bytes, local long16 *wide,
                      constant int *given, global int *none, Pair pair, float3 triple,
                      short tiny, half fraction) {
            local int own[2];
            size_t id = get_local_id(0);
            bytes[id] = 1 + id, wide[id] = (long16)(10 + 10 * id), own[id] = 1000 + 1000 * id;
            barrier(CLK_LOCAL_MEM_FENCE);
            constant int *either = id ? table : given;
            inner(out, bytes[1 - id] + wide[1 - id].sf + own[1 - id] + either[1] + (none != 0) +
                           pair.small * pair.large + triple.z + tiny + (float)fraction);
        }"""
    pair = np.array((2, 1e4), np.dtype("i1,f8", align=True))
    given, triple = cl.buffer(np.int32([0, 300])), np.float32([0, 0, 0.25, 0])
    arguments = Local(3), Local(256), given, opencl.Handle(), pair, triple, np.int16(-5)
    out = run(cl, HALF + source, np.zeros(2), *arguments, np.float16(0.5), size=(2,), group=(2,))
    assert out.tolist() == [22317.75, 21206.75]


def test_printf(cl, capfd):
    source = r"""kernel void k(global int *out) {
        int16 v = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        out[0] = printf("%.1v3hlf|%v2hhd|%#v2hx|%v2lu|%5s|%c%%|%hhu|%ld|%g\n", (float3)(1, 2, 3.5f),
                        (char2)(-1, 2), (short2)(-1, 16), (ulong2)(1UL << 40, 2), "ab", 'z', 257,
                        -1L << 33, 0.5f);
        printf("%v16hld %v16hld %v16hlx\n", v, v, v);
        printf(out[1] ? "%d!\n" : "%d?\n", 7);
    }"""
    assert run(cl, source, np.int32([9, 0]))[0] == 0
    opencl.call("clFinish", cl.queue)
    ctypes.CDLL(None).fflush(None)
    decimal, hexadecimal = (",".join(format(i, base) for i in range(16)) for base in "dx")
    assert capfd.readouterr().out.splitlines() == [
        "1.0,2.0,3.5|-1,2|0xffff,0x10|1099511627776,2|   ab|z%|1|-8589934592|0.5",
        f"{decimal} {decimal} {hexadecimal}",
        "7?",
    ]


def test_printf_is_written_when_its_event_completes(cl, capfd):
    event = cl.launch(cl.kernel(cl.build('kernel void k() { printf("done"); }'), "k"), (1,))
    while opencl.number("clGetEventInfo", event, 0x11D3) > 0:
        pass
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == "done"


@pytest.mark.parametrize(
    ("call", "message"),
    [('"%v4hld", (int2)1', "asks for 4"), ('"%d %d", 1', "more arguments"), ('"%k"', "lacks")],
)
def test_printf_that_cannot_be_right(cl, call, message):
    with pytest.raises(opencl.OpenclError, match=message):
        cl.build(f"kernel void k() {{ printf({call}); }}")


def test_atomics(cl):
    source = """
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
        kernel void k(global long *out) {
            long id = get_global_id(0);
            global atomic_long *atomics = (global atomic_long *)out;
            atom_add(out, id << 33);
            atom_min(out + 1, -id);
            atom_max((global ulong *)out + 2, -id);
            atomic_fetch_sub_explicit(atomics + 3, 2L, memory_order_relaxed, memory_scope_device);
            long seen = atomic_load(atomics + 4);
            while (!atomic_compare_exchange_weak(atomics + 4, &seen, seen + 3)) {}
        }"""
    out = run(cl, source, np.zeros(5, np.int64), size=(64,), options="-cl-std=CL3.0")
    assert out.tolist() == [2016 << 33, -63, -1, -128, 192]


MATHS = {
    "sin(x)": np.sin,
    "exp10(x)": lambda x: 10**x,
    "pow(x, x + 1)": lambda x: x ** (x + 1),
    "atan2(x, 1 - x)": lambda x: np.arctan2(x, 1 - x),
    "sqrt(x)": np.sqrt,
    "rootn(x, 3)": np.cbrt,
    "fma(x, x, x)": lambda x: x * x + x,
    "clamp(x, (S)0.5, (S)1)": lambda x: x.clip(0.5, 1),
    "fract(x, &y) + 2 * y": lambda x: x % 1 + 2 * np.floor(x),
    "select(x, -x, isless(x, (V)1))": lambda x: np.where(x < 1, -x, x),
    "isinf(1 / (x - (S)1.5)) ? -x : x": lambda x: np.where(x == 1.5, -x, x),
    "x + fract(x / 0, &y)": lambda x: x,
    "(V)isinf(x.x / 0)": np.ones_like,
    "(V)dot(x, x)": lambda x: (x * x).sum() + 0 * x,
}


@pytest.mark.parametrize(("name", "kind"), [("half", "f2"), ("float", "f4"), ("double", "f8")])
def test_maths(cl, name, kind):
    lines = "".join(f"vstore4({each}, {i}, out);" for i, each in enumerate(MATHS))
    source = f"{HALF}kernel void k(global S *out) {{ V x = vload4(0, out), y; {lines} }}"
    out = np.tile(np.array([0.25, 0.75, 1.5, 2.125], kind), (len(MATHS), 1))
    expected = [function(out[0].astype(np.float64)) for function in MATHS.values()]
    result = run(cl, source, out, options=f"-D S={name} -DV={name}4")
    np.testing.assert_allclose(result, expected, rtol=4 * np.finfo(kind).eps)


def test_native_maths(cl):
    names = {"sin": np.sin, "tan": np.tan, "exp": np.exp, "log10": np.log10, "sqrt": np.sqrt}
    lines = "".join(f"out[{i}] = native_{name}(out[{i}]);" for i, name in enumerate(names))
    out = np.tile(np.float32([0.5, 1.25]), (len(names), 1))
    result = run(cl, f"kernel void k(global float2 *out) {{ {lines} }}", out)
    np.testing.assert_allclose(result, [f(out[0]) for f in names.values()], rtol=1e-5)


def test_rounding_to_half(cl):
    source = """kernel void k(global half *out, int odd, double tiny) {
        vstore4((half4)(convert_half(odd), convert_half_rtp(odd), convert_half_rtz(-odd),
                        convert_half_rtn(-odd)), 0, out);
        vstore4((half4)(convert_half_rtp(1 + tiny), convert_half_rtz(odd * 100),
                        nextafter((half)1, (half)0), convert_uchar_sat((half)odd)), 1, out);
    }"""
    out = run(cl, HALF + source, np.zeros(8, np.float16), np.int32(2049), np.float64(1e-12))
    assert out.tolist() == [2048, 2050, -2048, -2050, 1 + 2**-10, 65504, 1 - 2**-11, 255]


def test_loose_pointer_types_only_warn(cl):
    source = "kernel void k(global int *out) { global int2 *pair = out; *pair = (int2)(1, 2); }"
    assert run(cl, source, np.int32([0, 0])).tolist() == [1, 2]


def test_options_for_floats(cl):
    source = "kernel void k(global float *out) { out[0] *= out[1]; out[2] = sqrt(out[2]) / 3; }"
    out = np.float32([1e-38, 0.25, 7])
    assert run(cl, source, out, options="-cl-denorms-are-zero")[0] == 0
    exact = run(cl, source, out, options="-cl-fp32-correctly-rounded-divide-sqrt")
    assert exact.tolist() == [out[0] / np.float32(4), 0.25, np.sqrt(out[2]) / np.float32(3)]


def test_benchmark_kernels():
    data = np.random.default_rng(1).random((64, 64), np.float32)
    contender = opencl_time.Contender(opencl.find_platform("llptx"), data)
    results = {name: contender.run(name, 1)[1] for name in opencl_time.ranges(64)}
    assert all(result.any() for result in results.values())
    assert (results["transpose"] == data.T).all()
    assert results["histogram"].sum() == data.size
    product = data[:32, :16] @ data[:16, :32]
    np.testing.assert_allclose(results["matrix_product"][:32, :32], product, rtol=1e-5)
