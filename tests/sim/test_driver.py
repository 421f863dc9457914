"""The driver API: contexts, modules, memory and streams, and the errors that each gives."""

import ctypes
import struct
import threading

import numpy as np
import pytest

from harness import build, device, tools
from harness.device import Buffer, CudaError, Module, call, create, status, u64
from sim.ptx import HEADER, kernel, run

INVALID_VALUE, INVALID_CONTEXT, NOT_FOUND, ILLEGAL_ADDRESS = 1, 201, 500, 700
COUNTING = kernel("st.u32 [%at], %index;")
only_simulated = pytest.mark.skipif(device.ON_GPU, reason="a GPU's driver need not check this")


def number(name, *arguments):
    return ctypes.c_int32(create(name, *arguments).value).value


def test_the_device_describes_itself():
    warp_size, block_threads, major = (
        number("cuDeviceGetAttribute", which, 0) for which in (10, 1, 75)
    )
    assert (warp_size, block_threads, major) == (32, 1024, 9)
    assert status("cuDeviceGetAttribute", ctypes.byref(u64()), 9999, 0) == INVALID_VALUE
    assert status("cuDeviceGet", ctypes.byref(u64()), 99) == 101


def test_each_thread_has_its_own_stack_of_contexts():
    ours, primary = device.context().value, create("cuDevicePrimaryCtxRetain", 0)
    seen = []

    def elsewhere():
        seen.extend(
            [create("cuCtxGetCurrent").value, status("cuMemAlloc_v2", ctypes.byref(u64()), u64(4))]
        )
        call("cuCtxSetCurrent", primary)
        seen.append(run(COUNTING, block=3).tolist())

    thread = threading.Thread(target=elsewhere)
    thread.start()
    thread.join()
    assert seen == [0, INVALID_CONTEXT, [0, 1, 2]]
    call("cuCtxPushCurrent_v2", primary)
    assert create("cuCtxPopCurrent_v2").value == primary.value
    assert create("cuCtxGetCurrent").value == ours
    call("cuDevicePrimaryCtxRelease_v2", 0)


@pytest.mark.faults
def test_a_fault_stays_with_its_context():
    with Module(COUNTING) as module:
        arguments = (ctypes.c_void_p * 2)(*[ctypes.addressof(null := u64(8))] * 2)
        call("cuLaunchKernel", module.function("test"), 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
        assert status("cuCtxSynchronize") == ILLEGAL_ADDRESS
        assert status("cuMemAlloc_v2", ctypes.byref(null), u64(4)) == ILLEGAL_ADDRESS
        device.reset()
    if not device.ON_GPU:
        assert run(COUNTING, block=2).tolist() == [0, 1]


def test_entry_points_by_name():
    def look_up(name, version):
        address, found = ctypes.c_void_p(), ctypes.c_int()
        call(
            "cuGetProcAddress_v2", name, ctypes.byref(address), version, u64(0), ctypes.byref(found)
        )
        return address.value, found.value

    free, total = u64(), u64()
    get_info = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
        look_up(b"cuMemGetInfo", 12000)[0]
    )
    assert get_info(ctypes.byref(free), ctypes.byref(total)) == 0
    assert 0 < free.value <= total.value
    assert look_up(b"cuCtxCreate", 11000) != look_up(b"cuCtxCreate", 13000)
    assert look_up(b"cuNothing", 12000) == look_up(b"malloc", 12000) == (None, 1)


@pytest.mark.parametrize(
    "options",
    [
        ["--compress=false"],
        ["--compress-all", "--compress-mode=size"],
        ["--compress-all", "--compress-mode=speed"],
    ],
)
def test_a_fatbin_gives_its_newest_ptx_that_fits(tmp_path, options):
    images = []
    for target in 75, 89, 100:
        (tmp_path / f"{target}.ptx").write_text(
            kernel(f"st.u32 [%at], {target};").replace("sm_90", f"sm_{target}")
        )
        images.append(f"--image3=kind=ptx,sm={target},file={target}.ptx")
    build.run(
        tools.need("fatbinary"), "-64", "--create=all.fatbin", *options, *images, cwd=tmp_path
    )
    assert run((tmp_path / "all.fatbin").read_bytes()).tolist() == [89]


@only_simulated
def test_machine_code_is_refused(tmp_path):
    build.run(tools.need("ptxas"), "-arch=sm_90", "-", "-o", tmp_path / "a.cubin", stdin=COUNTING)
    with pytest.raises(CudaError, match=r"NO_BINARY_FOR_GPU\n.*holds no PTX"):
        Module((tmp_path / "a.cubin").read_bytes())


@only_simulated
@pytest.mark.parametrize(
    ("header_size", "size", "flags"),
    [(8, 0, 0), (64, 1 << 40, 0), (64, 16, 0x2000), (64, 16, 0x8000)],
)
def test_a_damaged_fatbin_is_refused(header_size, size, flags):
    entry = (
        struct.pack("<HHIQI8xI8xQ8xQ", 1, 257, header_size, size, 16, 90, flags, 100) + b"\xff" * 16
    )
    with pytest.raises(CudaError, match="INVALID_IMAGE"):
        Module(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)


def test_linking():
    user = kernel(
        "call bump; ld.global.u32 %r0, [count]; st.u32 [%at], %r0;",
        ".extern .func bump(); .extern .global .u32 count;",
    )
    library = f"""{HEADER} .visible .global .u32 count = 40;
        .visible .func bump() {{ red.global.add.u32 [count], 2; membar.gl; ret; }}"""
    assert run(device.link(user, library)).tolist() == [42]
    with pytest.raises(CudaError, match="bump"):
        device.link(user)


def test_a_library_and_its_kernel(tmp_path):
    path = tmp_path / "a library.ptx"
    path.write_text(
        kernel(
            "ld.global.u32 %r0, [shown]; st.u32 [%at], %r0;",
            ".global .attribute(.managed) .u32 shown = 5;",
        )
    )
    library = create("cuLibraryLoadFromFile", bytes(path), None, None, 0, None, None, 0)
    shown = ctypes.c_uint32.from_address(
        create("cuLibraryGetManaged", None, library, b"shown").value
    )
    shown.value += 1
    assert status("cuLibraryGetKernel", ctypes.byref(u64()), library, b"shown") == NOT_FOUND
    with Buffer.zeros(4) as out:
        packed, size = (u64 * 2)(out.address), u64(16)
        extra = (u64 * 5)(1, ctypes.addressof(packed), 2, ctypes.addressof(size), 0)
        call(
            "cuLaunchKernel",
            create("cuLibraryGetKernel", library, b"test"),
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            None,
            None,
            extra,
        )
        assert out.read("I") == [6]
    call("cuLibraryUnload", library)


def test_attributes_and_occupancy():
    source = kernel(
        "mov.u32 %r0, room; st.u32 [%at], %r0;", ".shared .u32 room[10000];", ".maxntid 256"
    )
    with Module(source) as module:
        function = module.function("test")
        assert [number("cuFuncGetAttribute", which, function) for which in (0, 1, 8)] == [
            256,
            40000,
            9152,
        ]
        assert number("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, 128, u64(0)) == 5
        block_size = ctypes.c_int()
        create(
            "cuOccupancyMaxPotentialBlockSize", ctypes.byref(block_size), function, None, u64(0), 0
        )
        assert block_size.value == 256


@pytest.mark.parametrize(
    "shape",
    [
        {"grid": 0},
        {"block": 1025},
        {"block": (1, 1, 65)},
        {"grid": (1, 65536)},
        {"grid": 3, "cluster": 2},
        {"grid": 32, "cluster": 32},
    ],
)
def test_impossible_launches_are_refused(shape):
    with pytest.raises(CudaError, match=r"INVALID_VALUE|INVALID_CLUSTER_SIZE"):
        run(COUNTING, np.zeros(1), **shape)


@pytest.mark.parametrize("kind", ["managed", "pinned", "registered"])
def test_memory_that_the_host_shares(kind):
    own = np.zeros(4096, "I")
    address = u64(own.ctypes.data)
    if kind == "registered":
        call("cuMemHostRegister_v2", address, u64(own.nbytes), 2)
    else:
        address = create("cuMemAllocManaged" if kind == "managed" else "cuMemHostAlloc", u64(64), 1)
    with Module(COUNTING) as module:
        module.launch("test", address, address, block=4)
    assert list((ctypes.c_uint32 * 4).from_address(address.value)) == [0, 1, 2, 3]
    memory_type, is_managed = (number("cuPointerGetAttribute", which, address) for which in (2, 8))
    assert (memory_type, is_managed) == ((2, 1) if kind == "managed" else (1, 0))
    call(
        {"managed": "cuMemFree_v2", "pinned": "cuMemFreeHost", "registered": "cuMemHostUnregister"}[
            kind
        ],
        address,
    )


def test_pitched_copies_and_fills():
    pitch, found = u64(), np.zeros((4, 6), "H")
    address = create("cuMemAllocPitch_v2", ctypes.byref(pitch), u64(12), u64(4), 4)
    call("cuMemsetD2D16_v2", address, pitch, 7, u64(6), u64(4))
    call("cuMemsetD2D8_v2", u64(address.value + pitch.value + 4), pitch, 1, u64(2), u64(2))
    source = struct.pack("3Q8xQ8xQ", 2, 1, 2, address.value, pitch.value)
    target = struct.pack("4Q16xQ", 0, 0, 1, found.ctypes.data, 12)
    call("cuMemcpy2D_v2", source + target + struct.pack("2Q", 6, 3))
    assert found[:, :4].tolist() == [[7, 257, 7, 0], [7, 257, 7, 0], [7, 7, 7, 0], [0] * 4]
    call("cuMemFree_v2", address)


def test_bad_addresses_are_refused():
    with Buffer.zeros(100) as buffer:
        assert status("cuMemcpyHtoD_v2", buffer.handle, bytes(4096), u64(4096)) == INVALID_VALUE
        assert status("cuMemsetD32_v2", u64(buffer.address + 2), 0, u64(1)) == INVALID_VALUE
        assert status("cuMemFree_v2", u64(buffer.address + 4)) == INVALID_VALUE
    assert status("cuMemFree_v2", buffer.handle) == INVALID_VALUE
    assert status("cuMemAlloc_v2", ctypes.byref(u64()), u64(1 << 50)) == 2


@only_simulated
def test_stale_handles_are_refused():
    stream, module = create("cuStreamCreate", 0), Module(COUNTING)
    function = module.function("test")
    module.close()
    call("cuStreamDestroy_v2", stream)
    assert (
        status("cuStreamSynchronize", stream)
        == status("cuFuncGetName", ctypes.byref(u64()), function)
        == 400
    )


def test_work_on_streams_keeps_its_order():
    first, second = create("cuStreamCreate", 1), create("cuStreamCreate", 1)
    start, filled = create("cuEventCreate", 0), create("cuEventCreate", 0)
    host, seen = create("cuMemAllocHost_v2", u64(4)), []
    callback = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int))(
        lambda data: seen.append(data[0])
    )
    call("cuEventRecord", start, first)
    address = create("cuMemAllocAsync", u64(4), first)
    call("cuMemsetD32Async", address, 42, u64(1), first)
    call("cuEventRecord", filled, first)
    call("cuStreamWaitEvent", second, filled, 0)
    call("cuMemcpyDtoHAsync_v2", host, address, u64(4), second)
    call("cuLaunchHostFunc", second, callback, host)
    call("cuMemFreeAsync", address, second)
    call("cuStreamSynchronize", second)
    milliseconds = ctypes.c_float()
    call("cuEventElapsedTime", ctypes.byref(milliseconds), start, filled)
    assert seen == [42]
    assert milliseconds.value > 0
    device.reset()


def test_one_piece_of_memory_mapped_twice():
    properties, access = struct.pack("4I16x", 1, 0, 1, 0), struct.pack("3I", 1, 0, 3)
    size = create("cuMemGetAllocationGranularity", properties, 0)
    both = u64(2 * size.value)
    start = create("cuMemAddressReserve", both, u64(0), u64(0), u64(0))
    second = u64(start.value + size.value)
    memory = create("cuMemCreate", size, properties, u64(0))
    for address in start, second:
        call("cuMemMap", address, size, u64(0), memory, u64(0))
    call("cuMemRelease", memory)
    call("cuMemSetAccess", start, both, access, u64(1))
    call("cuMemsetD32_v2_ptds", start, 9, u64(size.value // 2))
    with Module(COUNTING) as module:
        module.launch("test", start, start, block=2)
    assert Buffer(second.value - 4, 16).read("I") == [9, 0, 1, 9]
    call("cuMemUnmap", start, both)
    assert status("cuMemsetD8_v2", second, 0, u64(1)) == INVALID_VALUE
    call("cuMemAddressFree", start, both)
