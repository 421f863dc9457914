"""Buffers, queues and events."""

import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness import opencl
from harness.opencl import Handle, call, create, number, status

NO_EVENTS = 0, None, None
STATUS, QUEUED, COMPLETE = 0x11D3, 3, 0
EventCallback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
Destructor = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)


@pytest.fixture(scope="module")
def program(cl):
    return cl.build("""
        kernel void add(global int *x, int step) { x[get_global_id(0)] += step; }
        kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(local int *x) {}""")


def test_sub_buffers_and_mapping(cl, program):
    host = np.zeros(256, np.int32)
    whole = cl.buffer(host, opencl.USE_HOST)
    part = create("clCreateSubBuffer", whole, 0, 0x1220, (512, 16))
    cl.launch(cl.kernel(program, "add", part, np.int32(5)), (4,))
    mapped = create("clEnqueueMapBuffer", cl.queue, part, 1, 3, 4, 8, *NO_EVENTS)
    assert mapped.value == host[129:].ctypes.data
    assert host[129:131].tolist() == [5, 5]
    host[130] = 9
    call("clEnqueueUnmapMemObject", cl.queue, part, mapped, *NO_EVENTS)
    assert cl.read(whole, host)[127:133].tolist() == [0, 5, 5, 9, 5, 0]
    assert status("clEnqueueUnmapMemObject", cl.queue, part, mapped, *NO_EVENTS) == -30


def test_rectangles(cl):
    data, blank = np.arange(120, dtype=np.uint8).reshape(4, 5, 6), np.zeros((3, 3, 4), np.uint8)
    source, target, box = cl.buffer(data), cl.buffer(blank), (3, 2, 2)
    origins, pitches = ((1, 2, 1), (0, 1, 1)), (6, 30, 4, 12)
    call("clEnqueueCopyBufferRect", cl.queue, source, target, *origins, box, *pitches, *NO_EVENTS)
    read = blank.copy()
    call("clEnqueueReadBufferRect", cl.queue, source, 1, *origins, box, *pitches, read, *NO_EVENTS)
    blank[1:, 1:, :3] = data[1:3, 2:4, 1:4]
    assert (cl.read(target, blank) == blank).all()
    assert (read == blank).all()
    for origin, code in ((3, 0, 0), 0), ((2, 1, 1), -8), ((0, 0, 3), -30), ((0, 0, 1 << 63), -30):
        within = source, source, (0, 0, 0), origin, box, 6, 30, 6, 30
        assert status("clEnqueueCopyBufferRect", cl.queue, *within, *NO_EVENTS) == code


@pytest.mark.parametrize("size", [1, 2, 4, 8, 128])
def test_fill(cl, size):
    pattern, data = np.arange(1, size + 1, dtype=np.uint8), np.zeros((9, size), np.uint8)
    buffer = cl.buffer(data)
    call("clEnqueueFillBuffer", cl.queue, buffer, pattern, size, size, 7 * size, *NO_EVENTS)
    data[1:8] = pattern
    assert (cl.read(buffer, data) == data).all()


def enqueue_after(queue, kernel, event):
    later = Handle()
    call("clEnqueueTask", queue, kernel, 1, [event], ctypes.byref(later))
    return later


@pytest.mark.parametrize("outcome", [COMPLETE, -1])
def test_user_event_holds_back_two_queues(cl, program, outcome):
    buffer, gate = cl.buffer(np.int32([0])), create("clCreateUserEvent", cl.context)
    other = create("clCreateCommandQueue", cl.context, cl.device, 0)
    kernel = cl.kernel(program, "add", buffer, np.int32(1))
    first = enqueue_after(cl.queue, kernel, gate)
    call("clSetKernelArg", kernel, 1, 4, np.int32([10]))
    second = enqueue_after(other, kernel, first)
    call("clReleaseKernel", kernel)
    call("clReleaseCommandQueue", other)
    told, seen = threading.Event(), []
    callback = EventCallback(lambda _event, code, _data: (seen.append(code), told.set()))
    call("clSetEventCallback", second, COMPLETE, callback, None)
    assert number("clGetEventInfo", second, STATUS) == QUEUED

    call("clSetUserEventStatus", gate, outcome)
    assert told.wait(60)
    assert seen == [-14 if outcome else COMPLETE]
    assert status("clWaitForEvents", 1, [second]) == seen[0]
    assert cl.read(buffer, np.int32([0]))[0] == (0 if outcome else 11)
    assert status("clSetUserEventStatus", gate, COMPLETE) == -59


def test_memory_outlives_its_commands(cl, program):
    buffer, gate = cl.buffer(np.int32([0])), create("clCreateUserEvent", cl.context)
    gone = threading.Event()
    destructor = Destructor(lambda *_: gone.set())
    call("clSetMemObjectDestructorCallback", buffer, destructor, None)
    kernel = cl.kernel(program, "add", buffer, np.int32(1))
    enqueue_after(cl.queue, kernel, gate)
    call("clReleaseMemObject", buffer)
    assert not gone.is_set()
    call("clSetUserEventStatus", gate, COMPLETE)
    assert gone.wait(60)
    assert status("clEnqueueTask", cl.queue, kernel, *NO_EVENTS) == -38


def test_rebuilding_spares_a_waiting_command(cl):
    program = cl.build("kernel void k(global int *x) { *x = N; }", "-DN=1")
    buffer, gate = cl.buffer(np.int32([0])), create("clCreateUserEvent", cl.context)
    kernel = cl.kernel(program, "k", buffer)
    enqueue_after(cl.queue, kernel, gate)
    call("clReleaseKernel", kernel)
    cl.build(program, "-DN=2")
    call("clSetUserEventStatus", gate, COMPLETE)
    assert cl.read(buffer, np.int32([0]))[0] == 1


def test_profiling(cl, program):
    event = cl.launch(cl.kernel(program, "add", cl.buffer(np.int32([0])), np.int32(1)), (1,))
    assert opencl.nanoseconds(event) > 0
    times = [number("clGetEventProfilingInfo", event, name) for name in range(0x1280, 0x1285)]
    assert times == sorted(times)


def test_threads_share_a_queue(cl, program):
    buffer = cl.buffer(np.int32([0]))

    def work(_):
        kernel = cl.kernel(program, "add", buffer, np.int32(1))
        for _ in range(50):
            call("clWaitForEvents", 1, [cl.launch(kernel, (1,))])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert cl.read(buffer, np.int32([0]))[0] == 200


def test_bad_launches(cl, program):
    def launch(kernel, size, group):
        arguments = cl.queue, kernel, len(size), None, size, group
        return status("clEnqueueNDRangeKernel", *arguments, *NO_EVENTS)

    add, fixed = cl.kernel(program, "add"), cl.kernel(program, "fixed", opencl.Local(4))
    assert launch(add, (1,), None) == -52
    assert status("clSetKernelArg", add, 0, 8, (0x1234,)) == -38
    assert status("clSetKernelArg", add, 1, 8, (0,)) == -51
    assert status("clSetKernelArg", add, 2, 4, (0,)) == -49
    assert launch(fixed, (8, 2), None) == 0
    assert launch(fixed, (0, 2), (4, 2)) == 0
    assert launch(fixed, (8, 2), (8, 1)) == -54
    assert launch(fixed, (6, 2), (4, 2)) == -54
    assert launch(fixed, (4, 2, 1, 1), None) == -53
    call("clSetKernelArg", fixed, 0, 1 << 40, None)
    assert launch(fixed, (4, 2), None) == -5


def test_features_that_are_lacking(cl):
    with pytest.raises(opencl.OpenclError, match="-59"):
        create("clCreatePipe", cl.context, 0, 4, 4, None)
    with pytest.raises(opencl.OpenclError, match="-35"):
        create("clCreateCommandQueue", cl.context, cl.device, 1)
    assert number("clGetDeviceInfo", cl.device, 0x1053) == 0
