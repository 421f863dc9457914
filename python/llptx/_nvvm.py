"""The drop-in libNVVM through ctypes."""

import ctypes
import functools
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(__file__).with_name("libnvvm.so.4")))


class NvvmError(Exception):
    """A call failed; the arguments are its nvvmResult and the program's log."""


class Program:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        if library().nvvmCreateProgram(ctypes.byref(self._handle)):
            raise MemoryError
        weakref.finalize(self, library().nvvmDestroyProgram, ctypes.byref(self._handle))

    def _call(self, function: str, *arguments: Any) -> None:
        if status := getattr(library(), function)(self._handle, *arguments):
            raise NvvmError(status, self.log())

    def _fetch(self, function: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"{function}Size", ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        self._call(function, buffer)
        return buffer.raw

    def add(self, data: bytes, *, lazy: bool) -> None:
        function = "nvvmLazyAddModuleToProgram" if lazy else "nvvmAddModuleToProgram"
        self._call(function, data, ctypes.c_size_t(len(data)), None)

    def verify(self, options: Sequence[bytes]) -> None:
        self._call("nvvmVerifyProgram", len(options), (ctypes.c_char_p * len(options))(*options))

    def compile(self, options: Sequence[bytes]) -> bytes:
        self._call("nvvmCompileProgram", len(options), (ctypes.c_char_p * len(options))(*options))
        return self._fetch("nvvmGetCompiledResult")

    def log(self) -> str:
        return self._fetch("nvvmGetProgramLog")[:-1].decode(errors="replace").rstrip()
