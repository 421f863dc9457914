"""Calls OpenCL through its loader, with our platform and NVIDIA's registered. Numbers such as
0x1183 are those of CL/cl.h."""

import ctypes
import functools
import os
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import build

PLATFORM = build.BUILD / "lib" / "llptx" / "libllptx-opencl.so"
READ_WRITE, USE_HOST, COPY_HOST = 1, 8, 32
Array = NDArray[Any]


class OpenclError(Exception):
    def __init__(self, function: str, code: int, log: str = "") -> None:
        super().__init__(f"{function} gave {code}\n{log}")
        self.code, self.log = code, log


class Handle(ctypes.c_void_p):
    """ctypes gives back a subclass as it is."""


class Local(int):
    """A kernel's local argument of so many bytes."""


def need_platform() -> None:
    if not PLATFORM.exists():
        raise unittest.SkipTest(
            "the OpenCL platform was not built; `scripts/setup test` adds tools"
        )
    lines = build.llptx("doctor", status=None).stdout.splitlines()
    line = next(line for line in lines if line.split()[1] == "opencl")
    if not line.startswith("ok"):
        raise unittest.SkipTest(" ".join(line.split()[1:]))


@functools.cache
def _loader() -> ctypes.CDLL:
    need_platform()
    fetched = build.ROOT / ".venv/conda/lib/libOpenCL.so.1"
    loader = ctypes.CDLL(str(fetched) if fetched.exists() else "libOpenCL.so.1")
    os.environ.setdefault("LLPTX_DEVICE", "sim")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "llptx.icd").write_text(f"{PLATFORM}\n")
        Path(folder, "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        os.environ["OCL_ICD_VENDORS"] = f"{folder}/"
        loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
        del os.environ["OCL_ICD_VENDORS"]
    return loader


def _convert(argument: object) -> object:
    """A list becomes an array of handles or strings, and a tuple one of sizes."""
    if isinstance(argument, int):
        return ctypes.c_ssize_t(argument)
    if isinstance(argument, str):
        return argument.encode()
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data_as(ctypes.c_void_p)
    if isinstance(argument, tuple):
        return (ctypes.c_size_t * len(argument))(*argument)
    if isinstance(argument, list) and isinstance(argument[0], bytes):
        return (ctypes.c_char_p * len(argument))(*argument)
    if isinstance(argument, list):
        return (Handle * len(argument))(*argument)
    return argument


def status(function: str, *arguments: object) -> int:
    return int(_loader()[function](*map(_convert, arguments)))


def call(function: str, *arguments: object) -> None:
    if code := status(function, *arguments):
        raise OpenclError(function, code)


def create(function: str, *arguments: object) -> Handle:
    """For a function whose last parameter takes the error."""
    error, creator = ctypes.c_int(), _loader()[function]
    creator.restype = Handle
    handle: Handle = creator(*map(_convert, arguments), ctypes.byref(error))
    if error.value:
        raise OpenclError(function, error.value)
    return handle


def query(function: str, *arguments: object) -> bytes:
    size = ctypes.c_size_t()
    call(function, *arguments, 0, None, ctypes.byref(size))
    answer = ctypes.create_string_buffer(size.value)
    call(function, *arguments, size.value, answer, None)
    return answer.raw


def number(function: str, *arguments: object) -> int:
    return int.from_bytes(query(function, *arguments), "little", signed=True)


def text(function: str, *arguments: object) -> str:
    return query(function, *arguments)[:-1].decode()


def find_platform(name: str) -> Handle | None:
    platforms, count = (Handle * 16)(), ctypes.c_uint()
    status("clGetPlatformIDs", 16, platforms, ctypes.byref(count))
    named = (p for p in platforms[: count.value] if name in text("clGetPlatformInfo", p, 0x0902))
    return next(named, None)


class Session:
    """A context and a profiled queue on a platform's first device."""

    def __init__(self, platform: Handle) -> None:
        self.device = Handle()
        call("clGetDeviceIDs", platform, 0xFFFFFFFF, 1, ctypes.byref(self.device), None)
        self.context = create("clCreateContext", None, 1, [self.device], None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.device, 2)

    def source(self, source: str) -> Handle:
        return create("clCreateProgramWithSource", self.context, 1, [source.encode()], None)

    def from_binary(self, binary: bytes) -> Handle:
        arguments = self.context, 1, [self.device], (len(binary),), [binary], None
        return create("clCreateProgramWithBinary", *arguments)

    def log(self, program: Handle) -> str:
        return text("clGetProgramBuildInfo", program, self.device, 0x1183)

    def build(self, source: str | Handle, options: str = "") -> Handle:
        program = self.source(source) if isinstance(source, str) else source
        if code := status("clBuildProgram", program, 0, None, options, None, None):
            raise OpenclError("clBuildProgram", code, self.log(program))
        return program

    def buffer(self, contents: Array, flags: int = COPY_HOST) -> Handle:
        return create("clCreateBuffer", self.context, flags, contents.nbytes, contents)

    def image(
        self, kind: int, order: int, channel: int, shape: Sequence[int], contents: Array | Handle
    ) -> Handle:
        """`shape` is the width, the height, the depth and the layers. A handle is a buffer."""
        is_shared = isinstance(contents, Handle)
        buffer = contents.value if isinstance(contents, Handle) else 0
        descriptor = kind, *shape, *[0] * (7 - len(shape)), buffer
        image_format = np.array([order, channel], np.uint32)
        arguments = image_format, descriptor, None if is_shared else contents
        return create("clCreateImage", self.context, 0 if is_shared else COPY_HOST, *arguments)

    def read(self, memory: Handle, like: Array, region: tuple[int, ...] | None = None) -> Array:
        """An image needs its region."""
        result = np.empty_like(like)
        place = ((0, 0, 0), region, 0, 0) if region else (0, result.nbytes)
        function = "clEnqueueReadImage" if region else "clEnqueueReadBuffer"
        call(function, self.queue, memory, 1, *place, result, 0, None, None)
        return result

    def kernel(self, program: Handle, name: str, *arguments: object) -> Handle:
        """Each argument is a handle, a Local, or a NumPy scalar or array to pass by value."""
        kernel = create("clCreateKernel", program, name)
        for index, argument in enumerate(arguments):
            if isinstance(argument, Local):
                call("clSetKernelArg", kernel, index, argument, None)
            elif isinstance(argument, Handle):
                call("clSetKernelArg", kernel, index, 8, [argument])
            else:
                value = np.array(argument)
                call("clSetKernelArg", kernel, index, value.nbytes, value)
        return kernel

    def launch(
        self,
        kernel: Handle,
        size: tuple[int, ...],
        group: tuple[int, ...] | None = None,
        offset: tuple[int, ...] | None = None,
    ) -> Handle:
        event = Handle()
        arguments = self.queue, kernel, len(size), offset, size, group, 0, None
        call("clEnqueueNDRangeKernel", *arguments, ctypes.byref(event))
        return event


def nanoseconds(event: Handle) -> int:
    """Waits for a command, and gives the time that it ran."""
    call("clWaitForEvents", 1, [event])
    start, end = (number("clGetEventProfilingInfo", event, name) for name in (0x1282, 0x1283))
    return end - start
