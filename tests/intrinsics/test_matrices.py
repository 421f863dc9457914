"""Tensor cores: products of small whole numbers, which every format holds exactly."""

import numpy as np
import pytest

from intrinsics.calls import kernel, run, struct_type

PAIR = "<2 x half>"
PARAMETERS = "ptr %out, ptr %a, ptr %b, ptr %c"


def matrix(rows, columns, seed):
    return np.random.default_rng(seed).integers(-3, 4, (rows, columns))


def fragment(label, registers, call):
    """Lines that make a call, and its results as a list of arguments."""
    kind = struct_type(registers)
    lines = f"\n%{label} = call {kind} @llvm.nvvm.{call}" + "".join(
        f"\n%{label}{i} = extractvalue {kind} %{label}, {i}" for i in range(len(registers))
    )
    return lines, ", ".join(f"{register} %{label}{i}" for i, register in enumerate(registers))


def check_product(body, shape, inputs, accumulator):
    """Runs a kernel that takes A and C by rows and B by columns, and gives D by rows."""
    m, n, k = shape
    a, b, c = matrix(m, k, 1), matrix(k, n, 2), matrix(m, n, 3)
    arguments = a.astype(inputs), b.T.astype(inputs, order="C"), c.astype(accumulator)
    found = run(kernel(body, PARAMETERS), np.zeros((m, n), accumulator), *arguments, block=32)
    assert (found == a @ b + c).all()


@pytest.mark.parametrize(
    ("shape", "types", "codes", "a", "b", "c"),
    [
        ((16, 16, 16), "f16 f32 f32.f32", "ef", [PAIR] * 8, [PAIR] * 8, ["float"] * 8),
        ((32, 8, 16), "f16 f16 f16.f16", "ee", [PAIR] * 8, [PAIR] * 8, [PAIR] * 4),
        ((16, 16, 16), "s8 s32 s8", "bi", ["i32"] * 2, ["i32"] * 2, ["i32"] * 8),
        ((16, 16, 8), "tf32 f32 tf32", "ff", ["i32"] * 4, ["i32"] * 4, ["float"] * 8),
    ],
)
def test_wmma(shape, types, codes, a, b, c):
    m, n, k = shape
    name = f"wmma.m{m}n{n}k{k}"
    given, summed, both = types.split()
    load_a, a = fragment("x", a, f"{name}.load.a.row.stride.{given}.p0(ptr %a, i32 {k})")
    load_b, b = fragment("y", b, f"{name}.load.b.col.{given}.p0(ptr %b)")
    load_c, addend = fragment("z", c, f"{name}.load.c.row.stride.{summed}.p0(ptr %c, i32 {n})")
    multiply, d = fragment("d", c, f"{name}.mma.row.col.{both}({a}, {b}, {addend})")
    store = f"\ncall void @llvm.nvvm.{name}.store.d.row.stride.{summed}.p0(ptr %out, {d}, i32 {n})"
    check_product(load_a + load_b + load_c + multiply + store, shape, *codes)


def test_hmma():
    name, halves, floats = "hmma.m8n32k16", ["i32"] * 8, ["float"] * 8
    load_a, a = fragment("x", halves, f"{name}.ld.a.p0i32(ptr %a, i32 16, i32 0)")
    load_b, b = fragment("y", halves, f"{name}.ld.b.p0i32(ptr %b, i32 16, i32 1)")
    load_c, c = fragment("z", floats, f"{name}.ld.c.f32.p0f32(ptr %c, i32 32, i32 0)")
    multiply, d = fragment("d", floats, f"{name}.mma.f32.f32(i32 1, i32 0, {a}, {b}, {c})")
    store = f"\ncall void @llvm.nvvm.{name}.st.c.f32.p0float(ptr %out, i32 32, i32 0, {d})"
    check_product(load_a + load_b + load_c + multiply + store, (8, 32, 16), "e", "f")


def test_mma():
    # A thread has two neighbouring elements from each 8 by 8 tile, in the row of its group of four.
    body = "%row = lshr i32 %tid, 2\n%pair = and i32 %tid, 3"

    def address(label, base, kind, pairs, down, right):
        return f"""
            %{label}.row = add i32 %row, {8 * down}
            %{label}.pair = add i32 %pair, {4 * right}
            %{label}.at = getelementptr [{pairs} x {kind}], ptr {base}, i32 %{label}.row, \
                i32 %{label}.pair"""

    arguments = []
    for i, (base, down, right) in enumerate(
        [("%a", 0, 0), ("%a", 1, 0), ("%a", 0, 1), ("%a", 1, 1), ("%b", 0, 0), ("%b", 0, 1)]
    ):
        body += (
            address(f"v{i}", base, PAIR, 8, down, right) + f"\n%v{i} = load {PAIR}, ptr %v{i}.at"
        )
        arguments.append(f"{PAIR} %v{i}")
    for i in range(4):
        body += address(f"c{i}", f"%c.{i % 2}", "<2 x float>", 4, i // 2, 0)
        body += f"\n%c{i} = load float, ptr %c{i}.at"
        arguments.append(f"float %c{i}")
    body += fragment("d", ["float"] * 4, f"mma.m16n8k16.row.col.f32.f32({', '.join(arguments)})")[0]
    for i in range(4):
        body += address(f"o{i}", f"%out.{i % 2}", "<2 x float>", 4, i // 2, 0)
        body += f"\nstore float %d{i}, ptr %o{i}.at"
    starts = "".join(
        f"%{name}.{i} = getelementptr float, ptr %{name}, i32 {i}\n"
        for name in ("c", "out")
        for i in range(2)
    )
    check_product(starts + body, (16, 8, 16), "e", "f")


def test_ldmatrix_and_stmatrix_transpose_four_tiles():
    shared, name = "ptr addrspace(3)", "matrix.sync.aligned.m8n8.x4"
    load, registers = fragment("r", ["i32"] * 4, f"ld{name}.trans.b16.p3({shared} %row)")
    body = f"""
        %at = getelementptr <8 x i16>, ptr %out, i32 %tid
        %row = getelementptr <8 x i16>, {shared} @tiles, i32 %tid
        %old = load <8 x i16>, ptr %at
        store <8 x i16> %old, {shared} %row
        call void @llvm.nvvm.bar.warp.sync(i32 -1) {load}
        call void @llvm.nvvm.bar.warp.sync(i32 -1)
        call void @llvm.nvvm.st{name}.b16.p3({shared} %row, {registers})
        call void @llvm.nvvm.bar.warp.sync(i32 -1)
        %new = load <8 x i16>, {shared} %row
        store <8 x i16> %new, ptr %at"""
    source = kernel(body, outside="@tiles = addrspace(3) global [256 x i16] undef, align 16")
    tiles = np.arange(256, dtype="h").reshape(4, 8, 8)
    assert (run(source, tiles, block=32) == tiles.transpose(0, 2, 1)).all()
