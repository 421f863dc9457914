"""Textures and surfaces in each format, shape and mode, at random places in and around them."""

import contextlib
import struct

import numpy as np

from harness import device
from sim import operands, ptx
from sim.forms import expand

ROWS = 256
FORMATS = {"u1": 1, "u2": 2, "u4": 3, "i1": 8, "i2": 9, "i4": 10, "f2": 16, "f4": 32}
MODES = ["wrap", "clamp", "mirror", "border"]
FLAGS = {"integer": 1, "normalized": 2, "srgb": 16}
# Width, height, depth and flags.
SHAPES = {
    "1d": (16, 0, 0, 2),
    "2d": (16, 8, 0, 2),
    "3d": (8, 4, 4, 2),
    "a1d": (16, 0, 3, 3),
    "a2d": (8, 4, 3, 3),
    "cube": (8, 8, 6, 4),
    "acube": (4, 4, 12, 5),
}
COORDINATES = {
    "1d": "%r1",
    "2d": "%r1, %r2",
    "3d": "%r1, %r2, %r3, %r3",
    "a1d": "%r0, %r1",
    "a2d": "%r0, %r1, %r2, %r2",
    "cube": "%r1, %r2, %r3, %r3",
    "acube": "%r0, %r1, %r2, %r3",
}
ANY_MODE = "<wrap|clamp|mirror|border>"
ANY_FORMAT = "<u1|i1|u2|i2|u4|i4|f2|f4>"

# A form is a shape, a format, a count of channels, the sampling, and an instruction.
FAMILIES = {
    "texel formats": [
        f"2d {ANY_FORMAT} <1|2|4> <clamp|border>,integer tex.2d.v4.u32.f32",
        "2d <u1|i1|u2|i2> 4 clamp tex.2d.v4.f32.f32",
    ],
    "texture addresses": [
        f"<1d|2d|3d|a1d|a2d> f4 4 {ANY_MODE}<|,normalized> tex.$1.v4.f32.f32",
        "<2d|3d|a2d> f4 4 <clamp|border> tex.$1.v4.f32.s32",
        "<cube|acube> f4 4 clamp,normalized tex.$1.v4.f32.f32",
        "linear <f4|u1> <1|4> clamp,integer tex.1d.v4.u32.s32",
        f"pitched f4 4 {ANY_MODE},normalized tex.2d.v4.f32.f32",
        f"2d f4 4 {ANY_MODE},normalized tld4.<r|a>.2d.v4.f32.f32",
        "<1d|2d|3d> f4 4 wrap,normalized,mipmap tex.level.$1.v4.f32.f32",
    ],
    "texture filters": [
        f"<2d|a2d> f4 4 {ANY_MODE}<|,normalized>,linear tex.$1.v4.f32.f32",
        "1d f4 4 <wrap|clamp|mirror><|,normalized>,linear tex.1d.v4.f32.f32",
    ],
    "surfaces": [
        "<1d|2d|3d|a1d|a2d> u4 1 clamp <suld|sust>.b.$1.b32.<clamp|zero>",
        "2d u1 <1|4> clamp <suld|sust>.b.2d.<b8|v4.b8>.zero",
        "2d u4 4 clamp <suld|sust>.b.2d.v4.b32.<clamp|zero>",
        "2d <u4|f4> <1|4> clamp sust.p.2d.v4.b32.zero",
        "2d <u1|i2|f2> 4 clamp sust.p.2d.v4.b32.zero",
        "2d u4 1 clamp sured.b.add.2d.u32.zero",
    ],
}


def texels(kind, count, seed="texels"):
    words = operands.noise(seed, count)
    return (
        (words % np.uint64(1024)).astype(kind) / np.dtype(kind).type(1024)
        if kind[0] == "f"
        else words.astype(kind)
    )


def _copy(array, data, shape, is_upload):
    row = data.nbytes // (max(shape[1], 1) * max(shape[2], 1))
    host = struct.pack("32xQQ24xQQ", 1, data.ctypes.data, row, max(shape[1], 1))
    inside = struct.pack("32xQ16xQ24x", 3, array.value)
    sizes = struct.pack("3Q", row, max(shape[1], 1), max(shape[2], 1))
    device.call("cuMemcpy3D_v2", (host + inside if is_upload else inside + host) + sizes)


def _fill(array, shape, kind, channels):
    data = texels(kind, channels * int(np.prod([size or 1 for size in shape[:3]])), f"{shape[0]}")
    _copy(array, data, shape, True)
    return data


def _resource(stack, geometry, kind, channels, is_mipmap):
    """Returns the description; and for a plain array, a function that reads it back."""
    layout = struct.pack("2I", FORMATS[kind], channels)
    if geometry in ("linear", "pitched"):
        buffer = stack.enter_context(device.Buffer.of(texels(kind, 32 * 8 * channels)))
        texel = channels * int(kind[1])
        code, sizes = (2, (16 * texel, 0, 0)) if geometry == "linear" else (3, (16, 8, 32 * texel))
        return struct.pack("QQ8s3Q96x", code, buffer.address, layout, *sizes), None
    shape = SHAPES[geometry]
    descriptor = struct.pack("3Q8sI4x", *shape[:3], layout, shape[3])
    if is_mipmap:
        mipmap = device.create("cuMipmappedArrayCreate", descriptor, 3)
        stack.callback(device.call, "cuMipmappedArrayDestroy", mipmap)
        for level in range(3):
            array = device.create("cuMipmappedArrayGetLevel", mipmap, level)
            _fill(array, [size >> level for size in shape], kind, channels)
        return struct.pack("QQ128x", 1, mipmap.value), None
    array = device.create("cuArray3DCreate_v2", descriptor)
    stack.callback(device.call, "cuArrayDestroy", array)
    data = _fill(array, shape, kind, channels)
    return struct.pack("8xQ128x", array.value), lambda: _copy(array, data, shape, False) or data


def points(form):
    """Rows of a layer, three coordinates and a level of detail. None is near a texel's edge."""
    geometry, _, _, sampling, instruction = form.split()
    words = operands.noise("points", ROWS * 5).reshape(ROWS, 5).astype("q")
    steps = words % 96 - 32
    if instruction.startswith("su"):
        size = (
            1
            if ".p." in instruction
            else (4 if "v4" in instruction else 1) * (1 if "b8" in instruction else 4)
        )
        steps = (steps // 4 * [1, size, 1, 1, 1]) // [8, 1, 2, 4, 1]
    if not instruction.endswith("f32"):
        steps = steps if instruction.startswith("su") else steps // 3
        steps[:, 0] = words[:, 0] % 3
        return steps.astype("i").view("I")
    places = np.add(steps, [0, 0.317, 0.571, 0.133, 0]) / (32 if "normalized" in sampling else 3)
    places[:, 1:4] -= 0.5 * ("cube" in geometry)
    places[:, 4] = words[:, 4] % 32 / 10 + 0.02
    places = places.astype("f").view("I")
    places[:, 0] = words[:, 0] % 2
    return places


def source_of(form):
    """What is stored depends on the place alone, since several threads may store there."""
    geometry, _, _, _, instruction = form.split()
    geometry = {"linear": "1d", "pitched": "2d"}.get(geometry, geometry)
    place = f"[%q0, {{{COORDINATES[geometry]}}}]"
    prefix = "%h" if "b8" in instruction else "%r1"
    values = "{" + ", ".join(f"{prefix}{i}" for i in range(4 if "v4" in instruction else 1)) + "}"
    code = {"sust": f"{place}, {values}", "sure": f"{place}, %r10"}.get(
        instruction[:4], f"{values}, {place}"
    )
    widen = "".join(f"and.b16 %h{i}, %h{i}, 255; cvt.u32.u16 %r1{i}, %h{i};" for i in range(4))
    return ptx.kernel(f"""
        ld.u64 %q0, [%in];
        mad.wide.u32 %in, %index, 20, %in;
        {"".join(f"ld.u32 %r{i}, [%in+{8 + 4 * i}];" for i in range(5))}
        {"".join(f"mov.b32 %r1{i}, {0x3F000001 + i}; mov.b16 %h{i}, {i + 1};" for i in range(4))}
        {instruction} {code}{", %r4" if "level" in instruction else ""};
        {widen if "b8" in instruction else ""}
        mad.wide.u32 %at, %index, 16, %out;
        st.v4.u32 [%at], {{%r10, %r11, %r12, %r13}};""")


def result(form):
    geometry, kind, channels, sampling, instruction = form.split()
    mode, *options = sampling.split(",")
    with contextlib.ExitStack() as stack:
        resource, read_back = _resource(stack, geometry, kind, int(channels), "mipmap" in options)
        if instruction.startswith("su"):
            handle = device.create("cuSurfObjectCreate", resource)
            stack.callback(device.call, "cuSurfObjectDestroy", handle)
        else:
            is_linear, flags = "linear" in options, sum(FLAGS.get(option, 0) for option in options)
            border = (0, 0, 0, 0) if kind[0] != "f" else (0.25, 0.5, 0.75, 1)
            description = struct.pack(
                "7I7f48x",
                *[MODES.index(mode)] * 3,
                is_linear,
                flags,
                0,
                is_linear,
                0,
                0,
                2,
                *border,
            )
            handle = device.create("cuTexObjectCreate", resource, description, None)
            stack.callback(device.call, "cuTexObjectDestroy", handle)
        given = bytes(handle) + points(form).tobytes()
        found = ptx.run(source_of(form), np.zeros(4 * ROWS, "I"), given, block=ROWS)
        if instruction[:4] in ("sust", "sure"):
            found = np.resize(read_back().view("I"), found.shape)
        return found


def results(forms):
    return np.array([result(form) for form in forms])


def forms_of(family):
    return [form for line in FAMILIES[family] for form in expand(line)]
