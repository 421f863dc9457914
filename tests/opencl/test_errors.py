"""What the specification has calls refuse, and what it has queries answer."""

import ctypes

import numpy as np
import pytest

from harness import opencl
from harness.opencl import OpenclError, call, create, number, status, text

NO_EVENTS = 0, None, None
MAP_READ, MAP_WRITE, MAP_INVALIDATE = 1, 2, 4
REGION, MEMORY_FLAGS, MAP_COUNT = 0x1220, 0x1101, 0x1104
IMAGE_2D, IMAGE_3D = 0x10F1, 0x10F2
RGB, RGBA, UINT8, PACKED_565 = 0x10B4, 0x10B5, 0x10DA, 0x10D4
INVALID_VALUE, INVALID_CONTEXT, INVALID_OPERATION = -30, -34, -59


def refusal(function, *arguments):
    with pytest.raises(OpenclError) as failure:
        create(function, *arguments)
    return failure.value.code


def test_the_platform_lists_its_devices_extensions(cl):
    names = text("clGetPlatformInfo", opencl.find_platform("llptx"), 0x0904).split()
    assert names == ["cl_khr_icd", *text("clGetDeviceInfo", cl.device, 0x1030).split()]


@pytest.mark.parametrize(("flags", "code"), [(4, -30), (8, -30), (9, -30), (5, -35), (13, -35)])
def test_queues_on_the_device(cl, flags, code):
    place = cl.context, cl.device
    assert refusal("clCreateCommandQueueWithProperties", *place, (0x1093, flags, 0)) == code
    assert refusal("clCreateCommandQueue", *place, flags) == INVALID_VALUE


def test_flags_come_back_as_given(cl):
    whole = create("clCreateBuffer", cl.context, 0, 256, None)
    part = create("clCreateSubBuffer", whole, 4, REGION, (0, 8))
    assert [number("clGetMemObjectInfo", each, MEMORY_FLAGS) for each in (whole, part)] == [0, 4]


def test_copies_within_a_buffer(cl):
    buffer = cl.buffer(np.zeros(256, np.uint8))
    assert status("clEnqueueCopyBuffer", cl.queue, buffer, buffer, 0, 0, 0, *NO_EVENTS) == 0
    copy = "clEnqueueCopyBufferRect", cl.queue, buffer, buffer, (0, 0, 0), (0, 0, 2), (2, 2, 2)
    assert status(*copy, 4, 8, 4, 8, *NO_EVENTS) == 0
    assert status(*copy, 4, 8, 4, 16, *NO_EVENTS) == INVALID_VALUE


def test_overlapping_maps_of_a_buffer(cl):
    def request(buffer, flags, offset, size):
        return "clEnqueueMapBuffer", cl.queue, buffer, 1, flags, offset, size, *NO_EVENTS

    whole = cl.buffer(np.zeros(256, np.uint8))
    part = create("clCreateSubBuffer", whole, 0, REGION, (128, 64))
    mapped = create(*request(part, MAP_WRITE, 0, 8))
    ctypes.memset(mapped, 7, 8)
    assert refusal(*request(part, MAP_INVALIDATE, 7, 4)) == INVALID_OPERATION
    assert refusal(*request(whole, MAP_WRITE, 0, 129)) == INVALID_OPERATION
    for flags, offset in (MAP_WRITE, 120), (MAP_READ, 136), (MAP_READ, 136):
        create(*request(whole, flags, offset, 8))
    assert [number("clGetMemObjectInfo", each, MAP_COUNT) for each in (whole, part)] == [3, 1]
    assert status("clEnqueueUnmapMemObject", cl.queue, whole, mapped, *NO_EVENTS) == INVALID_VALUE
    call("clEnqueueUnmapMemObject", cl.queue, part, mapped, *NO_EVENTS)
    assert ctypes.string_at(create(*request(whole, MAP_WRITE, 134, 2)), 2) == b"\7\7"


def test_overlapping_maps_of_an_image(cl):
    def request(origin, region):
        pitches = ctypes.byref(ctypes.c_size_t()), None
        box = (*origin, 0), (*region, 1)
        return "clEnqueueMapImage", cl.queue, image, 1, MAP_WRITE, *box, *pitches, *NO_EVENTS

    image = cl.image(IMAGE_2D, RGBA, UINT8, (4, 4), np.zeros(64, np.uint8))
    create(*request((0, 0), (2, 4)))
    create(*request((2, 1), (2, 2)))
    assert refusal(*request((3, 2), (1, 1))) == INVALID_OPERATION


def test_images(cl):
    def creating(order, channel, *descriptor):
        return "clCreateImage", cl.context, 0, np.uint32([order, channel]), descriptor, None

    flat = IMAGE_2D, 2, 2, 0, 0, 0, 0, 0, 0
    assert refusal(*creating(RGB, PACKED_565, *flat)) == -10
    assert refusal(*creating(RGBA, PACKED_565, *flat)) == -39
    assert refusal(*creating(RGBA, UINT8, IMAGE_3D, 2, 2, 2, 0, 0, 16, 0, 0)) == -65
    thin = np.uint32([RGBA, UINT8]), 2, 2, 1, 0, 0, None
    assert refusal("clCreateImage3D", cl.context, 0, *thin) == -40
    image, room = create(*creating(RGBA, UINT8, *flat)), np.zeros(16, np.uint8)
    with_slices = image, 1, (0, 0, 0), (2, 2, 1), 8, 16, room
    assert status("clEnqueueReadImage", cl.queue, *with_slices, *NO_EVENTS) == INVALID_VALUE


def test_objects_of_another_context(cl):
    other = opencl.Session(opencl.find_platform("llptx"))
    program = cl.build("kernel void k(global int *x, sampler_t s, image2d_t i) {}")
    kernel = cl.kernel(program, "k")
    sampler = create("clCreateSampler", other.context, 0, 0x1130, 0x1140)
    for index, handle in enumerate([other.buffer(np.int32([0])), sampler]):
        assert status("clSetKernelArg", kernel, index, 8, [handle]) == INVALID_CONTEXT
    assert [status("clSetKernelArg", kernel, index, 8, None) for index in range(3)] == [0, -41, -38]

    header = 1, [other.source("")], [b"h"]
    compiling = cl.source(""), 0, None, "", *header, None, None
    assert status("clCompileProgram", *compiling) == INVALID_CONTEXT
    linking = other.context, 0, None, "", 1, [program], None, None
    assert refusal("clLinkProgram", *linking) == INVALID_CONTEXT


def test_only_an_executable_knows_of_constructors(cl):
    assert status("clGetProgramInfo", cl.source(""), 0x116A, 0, None, None) == -45
