"""Images in kernels and in commands."""

import ctypes

import numpy as np
import pytest

from harness import opencl
from harness.opencl import call, create

R, RG, RGBA, BGRA = 0x10B0, 0x10B2, 0x10B5, 0x10B6
FLOAT, UINT32 = 0x10DE, 0x10DC
IMAGE_2D, IMAGE_3D, ARRAY_2D, IMAGE_1D, ARRAY_1D, BUFFER_1D = range(0x10F1, 0x10F7)
NO_EVENTS = 0, None, None

# The channel type, its storage, the functions' suffix, and what 1.0 is stored as.
TYPES = [
    (0x10D0, "i1", "f", 127),
    (0x10D1, "i2", "f", 32767),
    (0x10D2, "u1", "f", 255),
    (0x10D3, "u2", "f", 65535),
    (0x10D7, "i1", "i", 1),
    (0x10D8, "i2", "i", 1),
    (0x10D9, "i4", "i", 1),
    (0x10DA, "u1", "ui", 1),
    (0x10DB, "u2", "ui", 1),
    (UINT32, "u4", "ui", 1),
    (0x10DD, "f2", "f", 1),
    (FLOAT, "f4", "f", 1),
]
COLORS = {
    "f": np.float32([0.31, -2, 1.5, 0.75]),
    "i": np.int32([-70000, 200, -3, 5]),
    "ui": np.uint32([70000, 300, 3, 5]),
}
CHANNELS = {R: [0], RG: [0, 1], RGBA: [0, 1, 2, 3], BGRA: [2, 1, 0, 3]}


@pytest.fixture(scope="module")
def program(cl):
    return cl.build("""
        #define AT (int2)(1, 0)
        #define BOTH(s, T) \\
            kernel void put_##s(write_only image2d_t to, T c) { write_image##s(to, AT, c); } \\
            kernel void get_##s(image2d_t from, global T *c) { *c = read_image##s(from, AT); }
        BOTH(f, float4) BOTH(i, int4) BOTH(ui, uint4)
        kernel void sample(image2d_t from, sampler_t how, global float *at) {
            size_t i = get_global_id(0);
            at[i] = read_imagef(from, how, (float2)(at[i], 0.5f)).x;
        }""")


@pytest.mark.parametrize("order", CHANNELS)
def test_formats(cl, program, order):
    channels = CHANNELS[order]
    for channel, storage, suffix, one in TYPES:
        if order == BGRA and storage[1] != "1":
            continue
        color, texels = COLORS[suffix], np.zeros((3, len(channels)), storage)
        stored = color[channels] * np.float64(one)
        if storage[0] != "f":
            limits = np.iinfo(storage)
            stored = stored.round().clip(limits.min + (one > 1 and limits.min < 0), limits.max)
        stored = stored.astype(storage)
        image, seen = cl.image(IMAGE_2D, order, channel, (3, 1), texels), cl.buffer(color)
        cl.launch(cl.kernel(program, f"put_{suffix}", image, color), (1,))
        call("clEnqueueFillImage", cl.queue, image, color, (2, 0, 0), (1, 1, 1), *NO_EVENTS)
        cl.launch(cl.kernel(program, f"get_{suffix}", image, seen), (1,))
        assert (cl.read(image, texels, (3, 1, 1)) == [0 * stored, stored, stored]).all(), storage
        expected = np.float64([0, 0, 0, 1])
        expected[channels] = stored / np.float64(one)
        np.testing.assert_allclose(cl.read(seen, color), expected, rtol=1e-6, err_msg=storage)


@pytest.mark.parametrize(
    ("is_normalized", "addressing", "is_linear", "places", "expected"),
    [
        (0, 1, 0, [-3, 0.9, 2, 9], [1, 1, 4, 8]),
        (0, 2, 0, [-0.5, 0, 3.9, 4], [0, 1, 8, 0]),
        (0, 1, 1, [0, 1, 2.75, 5], [1, 1.5, 5, 8]),
        (0, 2, 1, [0, 0.5, 4, 5], [0.5, 1, 4, 0]),
        (1, 0, 0, [0.1, 0.3, 0.6, 0.9], [1, 2, 4, 8]),
        (1, 3, 0, [-0.1, 1.1, 2.6, 0.3], [8, 1, 4, 2]),
        (1, 3, 1, [0, 1, 1.25, 0.5], [4.5, 4.5, 1.5, 3]),
        (1, 4, 0, [-0.1, 1.1, 1.6, 2.3], [1, 8, 2, 2]),
    ],
)
def test_samplers(cl, program, is_normalized, addressing, is_linear, places, expected):
    image = cl.image(IMAGE_2D, R, FLOAT, (4, 1), np.float32([1, 2, 4, 8]))
    modes = is_normalized, 0x1130 + addressing, 0x1140 + is_linear
    sampler, at = create("clCreateSampler", cl.context, *modes), cl.buffer(np.float32(places))
    cl.launch(cl.kernel(program, "sample", image, sampler, at), (4,))
    assert cl.read(at, np.float32(places)).tolist() == expected


@pytest.mark.parametrize(
    ("kind", "name", "shape", "region", "place", "size"),
    [
        (IMAGE_1D, "image1d_t", (24,), (24, 1, 1), "at.x", "width"),
        (BUFFER_1D, "image1d_buffer_t", (24,), (24, 1, 1), "at.x", "width"),
        (ARRAY_1D, "image1d_array_t", (6, 0, 0, 4), (6, 4, 1), "at.xy", "array_size"),
        (IMAGE_2D, "image2d_t", (6, 4), (6, 4, 1), "at.xy", "height"),
        (ARRAY_2D, "image2d_array_t", (2, 3, 0, 4), (2, 3, 4), "at", "array_size"),
        (IMAGE_3D, "image3d_t", (2, 3, 4), (2, 3, 4), "at", "depth"),
    ],
)
def test_shapes(cl, kind, name, shape, region, place, size):
    source = f"""
        #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        kernel void k(read_only {name} from, write_only {name} to) {{
            int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
            uint size = get_image_{size}(to);
            write_imageui(to, {place}, 100 * read_imageui(from, {place}) + size);
        }}"""
    texels = np.arange(24, dtype=np.uint32)

    def contents():
        if kind != BUFFER_1D:
            return texels
        return create("clCreateSubBuffer", cl.buffer(np.pad(texels, 32)), 0, 0x1220, (128, 96))

    images = [cl.image(kind, R, UINT32, shape, contents()) for _ in range(2)]
    cl.launch(cl.kernel(cl.build(source), "k", *images), region)
    assert (cl.read(images[1], texels, region) == 100 * texels + shape[-1]).all()


def test_copying_and_mapping(cl):
    texels = np.arange(60, dtype=np.uint32).reshape(3, 4, 5)
    deep = cl.image(IMAGE_3D, R, UINT32, (5, 4, 3), texels)
    layers = cl.image(ARRAY_1D, R, UINT32, (5, 0, 0, 4), 0 * texels)
    call("clEnqueueCopyImage", cl.queue, deep, layers, (1, 1, 2), (0, 2, 0), (3, 2, 1), *NO_EVENTS)
    assert (cl.read(layers, texels[0], (5, 4, 1))[2:, :3] == texels[2, 1:3, 1:4]).all()

    buffer, box = cl.buffer(np.zeros(9, np.uint32)), (2, 2, 2)
    call("clEnqueueCopyImageToBuffer", cl.queue, deep, buffer, (3, 2, 1), box, 4, *NO_EVENTS)
    call("clEnqueueCopyBufferToImage", cl.queue, buffer, deep, 4, (0, 0, 0), box, *NO_EVENTS)
    texels[:2, :2, :2] = texels[1:, 2:, 3:]
    call("clEnqueueFillImage", cl.queue, deep, np.uint32([7] * 4), (3, 0, 1), box, *NO_EVENTS)
    texels[1:, :2, 3:] = 7

    row, plane = ctypes.c_size_t(), ctypes.c_size_t()
    pitches = ctypes.byref(row), ctypes.byref(plane)
    mapped = create("clEnqueueMapImage", cl.queue, deep, 1, 3, (1, 1, 1), box, *pitches, *NO_EVENTS)
    corner = ctypes.c_uint32.from_address(mapped.value + plane.value + row.value + 4)
    assert corner.value == texels[2, 2, 2]
    corner.value = texels[2, 2, 2] = 999
    call("clEnqueueUnmapMemObject", cl.queue, deep, mapped, *NO_EVENTS)
    assert (cl.read(deep, texels, (5, 4, 3)) == texels).all()

    overlapping = cl.queue, deep, deep, (0, 0, 0), (1, 1, 1), box, *NO_EVENTS
    assert opencl.status("clEnqueueCopyImage", *overlapping) == -8
    beyond = cl.queue, deep, 1, (4, 0, 0), box, 0, 0, texels, *NO_EVENTS
    assert opencl.status("clEnqueueReadImage", *beyond) == -30
