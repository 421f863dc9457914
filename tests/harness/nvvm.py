"""A libNVVM, ours or NVIDIA's, through ctypes."""

import ctypes
import enum
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.build import BUILD

HOME = BUILD / "lib" / "llptx" / "nvvm"
OURS = HOME / "lib64" / "libnvvm.so.4"


class Result(enum.IntEnum):
    SUCCESS = 0
    OUT_OF_MEMORY = 1
    IR_VERSION_MISMATCH = 3
    INVALID_INPUT = 4
    INVALID_PROGRAM = 5
    INVALID_IR = 6
    INVALID_OPTION = 7
    NO_MODULE_IN_PROGRAM = 8
    COMPILATION = 9


@functools.cache
def library(path: Path = OURS) -> ctypes.CDLL:
    return ctypes.CDLL(str(path))


class Program:
    """An nvvmProgram, which a `with` block destroys."""

    def __init__(self, *modules: str | bytes, path: Path = OURS) -> None:
        self.library, self.handle = library(path), ctypes.c_void_p()
        assert self.library.nvvmCreateProgram(ctypes.byref(self.handle)) == Result.SUCCESS
        for module in modules:
            assert self.add(module) == Result.SUCCESS

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self.library.nvvmDestroyProgram(ctypes.byref(self.handle))

    def call(self, name: str, *arguments: Any) -> Result:
        return Result(getattr(self.library, name)(self.handle, *arguments))

    def add(self, module: str | bytes, name: bytes | None = None, lazy: bool = False) -> Result:
        data = module.encode() if isinstance(module, str) else module
        function = "nvvmLazyAddModuleToProgram" if lazy else "nvvmAddModuleToProgram"
        return self.call(function, data, ctypes.c_size_t(len(data)), name)

    def _process(self, function: str, options: Sequence[str]) -> Result:
        words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
        return self.call(function, len(options), words)

    def verify(self, *options: str) -> Result:
        return self._process("nvvmVerifyProgram", options)

    def compile(self, *options: str) -> Result:
        return self._process("nvvmCompileProgram", options)

    def _fetch(self, function: str) -> bytes:
        size = ctypes.c_size_t()
        assert self.call(f"{function}Size", ctypes.byref(size)) == Result.SUCCESS
        buffer = ctypes.create_string_buffer(size.value)
        assert self.call(function, buffer) == Result.SUCCESS
        return buffer.raw

    def result(self) -> bytes:
        """With its final NUL, as is the log."""
        return self._fetch("nvvmGetCompiledResult")

    def log(self) -> bytes:
        return self._fetch("nvvmGetProgramLog")


def compile_ptx(*modules: str | bytes, options: Sequence[str] = (), path: Path = OURS) -> str:
    with Program(*modules, path=path) as program:
        assert program.compile(*options) == Result.SUCCESS, program.log().decode()
        return program.result()[:-1].decode()
