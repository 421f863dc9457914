"""What the comments of cuda.h forbid or promise, in the corners of the driver API."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import device
from harness.device import Buffer, Module, call, create, status, u64
from sim.ptx import kernel

INVALID_VALUE, INVALID_HANDLE, ILLEGAL_STATE, NOT_PERMITTED, NOT_SUPPORTED = 1, 400, 401, 800, 801
UNSUPPORTED, INVALIDATED, IMPLICIT, WRONG_THREAD = 900, 901, 906, 908
GLOBAL, THREAD_LOCAL, RELAXED = range(3)

pytestmark = pytest.mark.skipif(device.ON_GPU, reason="the documents do not give every code")


@pytest.fixture(autouse=True)
def in_a_new_context():
    device.context()
    yield
    device.reset()


def out():
    return ctypes.byref(u64())


def capturing(mode=GLOBAL, flags=0):
    stream = create("cuStreamCreate", flags)
    call("cuStreamBeginCapture_v2", stream, mode)
    return stream


def on_another_thread(name, *arguments):
    context = device.context()
    with ThreadPoolExecutor() as pool:
        work = pool.submit(lambda: status("cuCtxSetCurrent", context) or status(name, *arguments))
        return work.result()


def look_up(name, version, flags):
    address, outcome = ctypes.c_void_p(), ctypes.c_int()
    arguments = name, ctypes.byref(address), version, u64(flags), ctypes.byref(outcome)
    return status("cuGetProcAddress_v2", *arguments), outcome.value, address.value


def test_a_threads_own_default_stream_is_captured():
    fill = ctypes.CFUNCTYPE(ctypes.c_int, u64, ctypes.c_uint, u64, u64)(
        look_up(b"cuMemsetD32Async", 13000, 2)[2]
    )
    buffer, graph = Buffer.zeros(4), u64()
    call("cuStreamBeginCapture_v2_ptsz", None, GLOBAL)
    assert fill(buffer.address, 7, 1, 0) == 0
    call("cuStreamEndCapture_ptsz", None, ctypes.byref(graph))
    assert buffer.read("I") == [0]
    call("cuGraphLaunch_ptsz", create("cuGraphInstantiateWithFlags", graph, u64(0)), None)
    assert buffer.read("I") == [7]
    call("cuStreamBeginCapture_v2_ptsz", None, GLOBAL)
    assert status("cuMemsetD8_v2_ptds", buffer.handle, 0, u64(1)) == UNSUPPORTED


def test_a_look_up_gives_no_function_of_another_signature():
    assert look_up(b"cuGraphExecUpdate", 11000, 0) == (0, 2, None)
    assert look_up(b"cuGraphExecUpdate", 12000, 0)[2]
    assert look_up(b"cuInit", 99000, 0)[0] == INVALID_VALUE


def test_the_legacy_stream_would_wait_for_a_blocking_capture():
    buffer = Buffer.zeros(4)
    capturing(flags=1)
    call("cuMemsetD8_v2", buffer.handle, 1, u64(1))
    stream = capturing()
    assert status("cuStreamIsCapturing", None, out()) == IMPLICIT
    call("cuMemsetD8Async", buffer.handle, 2, u64(1), stream)
    assert status("cuMemsetD8_v2", buffer.handle, 3, u64(1)) == IMPLICIT
    assert status("cuStreamEndCapture", stream, out()) == INVALIDATED
    assert buffer.read("I") == [1]


@pytest.mark.parametrize(
    ("mode", "elsewhere", "here"),
    [(GLOBAL, UNSUPPORTED, UNSUPPORTED), (THREAD_LOCAL, 0, UNSUPPORTED), (RELAXED, 0, 0)],
)
def test_a_captures_mode_says_who_may_allocate_and_end_it(mode, elsewhere, here):
    stream = capturing(mode)
    assert on_another_thread("cuMemAlloc_v2", out(), u64(4)) == elsewhere
    assert status("cuMemAlloc_v2", out(), u64(4)) == here
    assert on_another_thread("cuStreamEndCapture", stream, out()) == (WRONG_THREAD if here else 0)


def test_a_capture_forbids_waiting_until_its_stream_goes():
    stream, edges = capturing(), ctypes.POINTER(u64)()
    call("cuStreamWaitEvent", stream, create("cuEventCreate", 0), 1)
    call("cuStreamGetCaptureInfo_v3", stream, out(), None, None, out(), ctypes.byref(edges), out())
    assert edges[0] == 0
    assert status("cuCtxSynchronize") == UNSUPPORTED
    call("cuStreamDestroy_v2", stream)
    assert status("cuCtxSynchronize") == status("cuMemAlloc_v2", out(), u64(4)) == 0


def test_a_dependency_is_added_once():
    graph = create("cuGraphCreate", 0)
    first = create("cuGraphAddEmptyNode", graph, None, u64(0))
    twice = (u64 * 2)(first, first)
    assert status("cuGraphAddEmptyNode", out(), graph, twice, u64(2)) == INVALID_VALUE
    second = ctypes.byref(create("cuGraphAddEmptyNode", graph, twice, u64(1)))
    assert status("cuGraphAddDependencies_v2", graph, twice, second, None, u64(1)) == INVALID_VALUE


def test_events_and_their_flags():
    event = create("cuEventCreate", 6)
    assert status("cuEventRecordWithFlags", event, None, 1) == ILLEGAL_STATE
    assert status("cuStreamWaitEvent", None, event, 1) == ILLEGAL_STATE
    other = create("cuCtxCreate_v2", 0, 0)
    assert status("cuEventRecord", event, None) == INVALID_HANDLE
    call("cuCtxDestroy_v2", other)


def test_bad_values_are_refused():
    managed, function = create("cuMemAllocManaged", u64(64), 1), Module(kernel("")).function("test")
    calls = [
        ("cuEventCreate", out(), 4),
        ("cuEventCreate", out(), 8),
        ("cuCtxCreate_v2", out(), 3, 0),
        ("cuCtxSetCacheConfig", 4),
        ("cuFuncSetAttribute", function, 9, 101),
        ("cuFuncSetAttribute", function, 10, 1),
        ("cuStreamGetAttribute", None, 2, bytes(64)),
        ("cuMemsetD2D16_v2", managed, u64(5), 0, u64(1), u64(2)),
        ("cuMemAdvise_v2", managed, u64(64), 7, u64(1)),
        ("cuMemAdvise_v2", managed, u64(64), 3, u64(0)),
        ("cuStreamAttachMemAsync", None, managed, u64(32), 1),
        ("cuStreamAttachMemAsync", None, managed, u64(64), 3),
        ("cuArray3DCreate_v2", out(), struct.pack("3Q3I", 1, 1, 16385, 1, 1, 0)),
        ("cuArray3DCreate_v2", out(), struct.pack("3Q3I", 1, 1, 2049, 1, 1, 1)),
        ("cuGraphExecDestroy", None),
    ]
    assert [words[0] for words in calls if status(*words) != INVALID_VALUE] == []
    assert status("cuMemPrefetchAsync_v2", managed, u64(64), u64(1 | 5 << 32), 0, None) == 101
    call("cuMemAdvise_v2", managed, u64(64), 1, u64(0))
    call("cuStreamAttachMemAsync", None, managed, u64(64), 1)


@pytest.mark.parametrize(("offset", "pitch", "code"), [(512, 32, 0), (256, 32, 1), (0, 16, 1)])
def test_a_texture_over_memory_is_aligned(offset, pitch, code):
    start = Buffer.zeros(1024).address + offset
    resource = struct.pack("I4xQ2I3Q96x", 3, start, 32, 1, 4, 4, pitch)
    assert status("cuTexObjectCreate", out(), resource, bytes(104), None) == code


def test_what_a_library_has_fixed_stays_so():
    source = kernel("", "", ".reqnctapercluster 2").encode()
    library = create("cuLibraryLoadData", source, None, None, 0, None, None, 0)
    assert status("cuModuleUnload", create("cuLibraryGetModule", library)) == NOT_PERMITTED
    function = create("cuLibraryGetKernel", library, b"test")
    assert status("cuKernelSetAttribute", 11, 4, function, 0) == NOT_PERMITTED
    call("cuLibraryUnload", library)


def test_answers():
    pooled, value = create("cuMemAllocAsync", u64(4), None), (ctypes.c_int * 16)()
    pool = create("cuDeviceGetDefaultMemPool", 0)
    assert create("cuPointerGetAttribute", 17, pooled).value == pool.value
    call("cuStreamGetAttribute", create("cuStreamCreateWithPriority", 0, -2), 8, value)
    assert value[0] == -2
    name = ctypes.c_char_p()
    call("cuGetErrorName", 704, ctypes.byref(name))
    assert name.value == b"CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"
    log = ctypes.create_string_buffer(100)
    values = (u64 * 2)(ctypes.addressof(log), 100)
    create("cuModuleLoadDataEx", kernel("").encode(), 2, (ctypes.c_int * 2)(3, 4), values)
    assert values[1] == 0


def test_a_function_that_is_lacking_names_itself(capfd):
    assert status("cuIpcGetMemHandle", bytes(64), u64(0)) == NOT_SUPPORTED
    assert "cuIpcGetMemHandle is not supported" in capfd.readouterr().err
