"""Textures and surfaces, through objects and through references."""

import contextlib
import ctypes
import struct

import numpy as np
import pytest

from harness import device
from harness.device import u64
from intrinsics.calls import kernel, put, run

FORMATS = {"B": 1, "H": 2, "I": 3, "i": 10, "f": 32}
LAYERED, FOR_SURFACES, CUBEMAP, GATHER = 1, 2, 4, 8
READ_AS_INTEGER = 1
HOST, ARRAY = 1, 3
ANNOTATED = """
    @image = addrspace(1) global i64 0
    !nvvm.annotations = !{{!0}}
    !0 = !{{ptr addrspace(1) @image, !"{}", i32 1}}"""


@pytest.fixture
def stack():
    with contextlib.ExitStack() as resources:
        yield resources


def make_array(stack, texels, flags=0):
    """`texels` is indexed by z or layer, y, x and channel. An axis of one element is left out."""
    depth, height, width, channels = texels.shape
    sizes = [width, *(size if size > 1 else 0 for size in (height, depth))]
    descriptor = struct.pack("3Q3I4x", *sizes, FORMATS[texels.dtype.char], channels, flags)
    array = device.create("cuArray3DCreate_v2", descriptor)
    stack.callback(device.call, "cuArrayDestroy", array)
    row = texels[0, 0].nbytes
    source = struct.pack("32xQQ24xQQ", HOST, texels.ctypes.data, row, height)
    target = struct.pack("32xQ16xQ24x", ARRAY, array.value)
    device.call("cuMemcpy3D_v2", source + target + struct.pack("3Q", row, height, depth))
    return array


def resource(array):
    return struct.pack("8xQ128x", array.value)


def make_texture(stack, texels, flags=0):
    sampling = struct.pack("5I84x", 1, 1, 1, 0, READ_AS_INTEGER * (texels.dtype.kind != "f"))
    array = make_array(stack, texels, flags)
    texture = device.create("cuTexObjectCreate", resource(array), sampling, None)
    stack.callback(device.call, "cuTexObjectDestroy", texture)
    return texture


def make_surface(stack, texels, flags=0):
    array = make_array(stack, texels, flags | FOR_SURFACES)
    surface = device.create("cuSurfObjectCreate", resource(array))
    stack.callback(device.call, "cuSurfObjectDestroy", surface)
    return surface


def numbered(depth, height, width=4, channels=4, code="f"):
    shape = depth, height, width, channels
    return np.arange(1, 1 + np.prod(shape)).astype(code).reshape(shape)


def fetch(call, kind="float", count=4):
    """Lines that make a call and store its results."""
    results = "{" + ", ".join([kind] * count) + "}"
    members = "".join(f"\n%t{i} = extractvalue {results} %t, {i}" for i in range(count))
    stores = put(kind, *(f"%t{i}" for i in range(count)))
    return f"\n%t = call {results} @llvm.nvvm.{call}{members}{stores}"


def with_handle(body):
    return kernel(body, "ptr %out, i64 %handle")


X, Y, Z, ZERO = "float 2.5", "float 1.5", "float 3.5", "float 0.0"


@pytest.mark.parametrize(
    ("name", "shape", "flags", "arguments", "index"),
    [
        ("1d.v4f32.f32", (1, 1), 0, [X], (0, 0, 2)),
        ("2d.v4f32.f32", (1, 3), 0, [X, Y], (0, 1, 2)),
        ("2d.v4f32.s32", (1, 3), 0, ["i32 2, i32 1"], (0, 1, 2)),
        ("3d.v4f32.f32", (4, 3), 0, [X, Y, Z], (3, 1, 2)),
        ("1d.array.v4f32.f32", (4, 1), LAYERED, ["i32 3", X], (3, 0, 2)),
        ("2d.array.v4f32.f32", (4, 3), LAYERED, ["i32 3", X, Y], (3, 1, 2)),
        ("2d.level.v4f32.f32", (1, 3), 0, [X, Y, ZERO], (0, 1, 2)),
        ("3d.grad.v4f32.f32", (4, 3), 0, [X, Y, Z, *[ZERO] * 6], (3, 1, 2)),
        ("cube.v4f32.f32", (6, 4), CUBEMAP, ["float 0.25, float 0.25, float 1.0"], (4, 1, 2)),
    ],
)
def test_texture_objects(stack, name, shape, flags, arguments, index):
    texels = numbered(*shape)
    source = with_handle(fetch(f"tex.unified.{name}(i64 %handle, {', '.join(arguments)})"))
    assert (
        run(source, np.zeros(4, "f"), make_texture(stack, texels, flags)) == texels[index]
    ).all()


def test_a_texture_of_integers(stack):
    texels = -numbered(1, 3, code="i")
    source = with_handle(fetch(f"tex.unified.2d.v4s32.f32(i64 %handle, {X}, {Y})", "i32"))
    assert (run(source, np.zeros(4, "i"), make_texture(stack, texels)) == texels[0, 1, 2]).all()


def test_gathering(stack):
    texels = numbered(1, 3)
    source = with_handle(fetch("tld4.unified.g.2d.v4f32.f32(i64 %handle, float 2.0, float 1.0)"))
    found = run(source, np.zeros(4, "f"), make_texture(stack, texels, GATHER))
    assert found.tolist() == [texels[0, y, x, 1] for y, x in ((1, 1), (1, 2), (0, 2), (0, 1))]


@pytest.mark.parametrize(("query", "make"), [("txq", make_texture), ("suq", make_surface)])
def test_queries(stack, query, make):
    sizes = ["width", "height", "depth"]
    body = "".join(f"\n%{size} = call i32 @llvm.nvvm.{query}.{size}(i64 %handle)" for size in sizes)
    source = with_handle(body + put("i32", *(f"%{size}" for size in sizes)))
    assert run(source, np.zeros(3, "i"), make(stack, numbered(2, 3))).tolist() == [4, 3, 2]


@pytest.mark.parametrize(
    ("geometry", "shape", "flags", "place", "index"),
    [
        ("1d", (1, 1), 0, "i32 8", (0, 0, 2)),
        ("2d", (1, 3), 0, "i32 8, i32 1", (0, 1, 2)),
        ("3d", (4, 3), 0, "i32 8, i32 1, i32 3", (3, 1, 2)),
        ("1d.array", (4, 1), LAYERED, "i32 3, i32 8", (3, 0, 2)),
        ("2d.array", (4, 3), LAYERED, "i32 3, i32 8, i32 1", (3, 1, 2)),
    ],
)
def test_surface_objects(stack, geometry, shape, flags, place, index):
    texels = numbered(*shape, channels=2, code="H")
    surface = make_surface(stack, texels, flags)
    load = with_handle(fetch(f"suld.{geometry}.v2i16.trap(i64 %handle, {place})", "i16", 2))
    store = f"call void @llvm.nvvm.sust.b.{geometry}.v4i8.trap(i64 %handle, {place}, {{}})"
    assert (run(load, np.zeros(2, "H"), surface) == texels[index]).all()
    run(with_handle(store.format("i16 1, i16 2, i16 3, i16 4")), np.zeros(1), surface)
    assert run(load, np.zeros(2, "H"), surface).tolist() == [0x0201, 0x0403]


def test_reading_outside_a_surface(stack):
    body = """
        %zero = call i32 @llvm.nvvm.suld.1d.i32.zero(i64 %handle, i32 400)
        %last = call i32 @llvm.nvvm.suld.1d.i32.clamp(i64 %handle, i32 400)"""
    surface = make_surface(stack, numbered(1, 1, channels=1, code="I"))
    source = with_handle(body + put("i32", "%zero", "%last"))
    assert run(source, np.ones(2, "I"), surface).tolist() == [0, 4]


def binder(kind, array, flags):
    def bind(module):
        reference = u64()
        device.call(f"cuModuleGet{kind}Ref", ctypes.byref(reference), module.handle, b"image")
        device.call(f"cu{kind}RefSetArray", reference, array, flags)

    return bind


def test_a_texture_reference(stack):
    texels, image = numbered(1, 3), "ptr addrspace(1) @image"
    body = f"%handle = call i64 @llvm.nvvm.texsurf.handle.p1(metadata {image}, {image})"
    body += fetch(f"tex.unified.2d.v4f32.f32(i64 %handle, {X}, {Y})")
    source = kernel(body, outside=ANNOTATED.format("texture"))
    found = run(source, np.zeros(4, "f"), prepare=binder("Tex", make_array(stack, texels), 1))
    assert (found == texels[0, 1, 2]).all()


def test_a_surface_reference_whose_handle_passes_through_memory(stack):
    texels = numbered(1, 3, channels=2, code="I")
    body = """
        %first = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @image)
        %cell = alloca i64
        store i64 %first, ptr %cell
        %handle = load i64, ptr %cell"""
    body += fetch("suld.2d.v2i32.clamp(i64 %handle, i32 16, i32 1)", "i32", 2)
    source = kernel(body, outside=ANNOTATED.format("surface"))
    bind = binder("Surf", make_array(stack, texels, FOR_SURFACES), 0)
    assert (run(source, np.zeros(2, "I"), prepare=bind) == texels[0, 1, 2]).all()
