"""Runs a kernel on Oclgrind, in this process, through its OpenCL library."""

import ctypes
import functools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.launches import Launch
from harness.device import three, u64

_ANY_DEVICE, _USE_HOST_MEMORY = 0xFFFFFFFF, 9


def library_path() -> Path | None:
    program = shutil.which("oclgrind")
    found = Path(program).parents[1].glob("lib*/**/liboclgrind-rt.so") if program else iter([])
    return next(found, None)


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(library_path()))


def _call(name: str, *arguments: Any) -> None:
    if code := _library()[name](*arguments):
        raise OSError(f"{name} failed with {code}")


def _create(name: str, *arguments: Any) -> u64:
    function, code = _library()[name], ctypes.c_int()
    function.restype = u64
    handle = u64(function(*arguments, ctypes.byref(code)))
    if code:
        raise OSError(f"{name} failed with {code.value}")
    return handle


def prepare(source: str, name: str, launch: Launch) -> Callable[[], None]:
    """Returns a function that runs the kernel, in place on the launch's arrays."""
    platform, device = u64(), u64()
    _call("clGetPlatformIDs", 1, ctypes.byref(platform), None)
    _call("clGetDeviceIDs", platform, u64(_ANY_DEVICE), 1, ctypes.byref(device), None)
    context = _create("clCreateContext", None, 1, ctypes.byref(device), None, None)
    queue = _create("clCreateCommandQueue", context, device, u64(0))
    text = ctypes.c_char_p(source.encode())
    program = _create("clCreateProgramWithSource", context, 1, ctypes.byref(text), None)
    _call("clBuildProgram", program, 0, None, None, None, None)
    kernel = _create("clCreateKernel", program, name.encode())
    for index, value in enumerate(launch.arguments.values()):
        data = value
        if not isinstance(value, bytes):
            flags, size = u64(_USE_HOST_MEMORY), u64(value.nbytes)
            data = bytes(_create("clCreateBuffer", context, flags, size, value.ctypes))
        _call("clSetKernelArg", kernel, index, u64(len(data)), data)
    block = three(launch.block)
    items = [groups * size for groups, size in zip(three(launch.grid), block, strict=True)]

    def run() -> None:
        sizes = (u64 * 3)(*items), (u64 * 3)(*block)
        _call("clEnqueueNDRangeKernel", queue, kernel, 3, None, *sizes, 0, None, None)
        _call("clFinish", queue)

    return run
