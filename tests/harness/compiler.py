"""libllptx through ctypes, for compiles that cost no new process."""

import ctypes
import enum
import functools
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import build, tools


class Status(enum.IntEnum):
    OK = 0
    ERROR_INPUT = 1
    ERROR_OPTION = 2
    ERROR_MEMORY = 3


@dataclass(frozen=True)
class Module:
    data: bytes
    name: str = "test.ll"
    lazy: bool = False


@dataclass(frozen=True)
class Result:
    status: Status
    ptx: str
    log: str


class CompileError(Exception):
    """A compile that had to succeed did not; the message is the log."""


Source = str | bytes | Path | Module
"""IR as text, as the bytes of either form, or in a file."""

# The package cannot be imported from the checkout, where it has no library.
_STRUCTURES = runpy.run_path(str(build.ROOT / "python" / "llptx" / "_structures.py"))
_Module, _Result = _STRUCTURES["Module"], _STRUCTURES["Result"]


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(build.LIBRARY))


@functools.cache
def libdevice() -> Module:
    """NVIDIA's maths library as a lazy module. Skips the calling test if it is missing."""
    return Module(tools.need("libdevice").read_bytes(), "libdevice", lazy=True)


def _as_module(source: Source) -> Module:
    if isinstance(source, Module):
        return source
    if isinstance(source, Path):
        return Module(source.read_bytes(), str(source))
    return Module(source.encode() if isinstance(source, str) else source)


def _call(function: str, sources: Sequence[Source], options: Sequence[str]) -> Result:
    modules = [
        _Module(module.name.encode(), module.data, len(module.data), module.lazy)
        for module in map(_as_module, sources)
    ]
    result = _Result()
    status = getattr(library(), function)(
        (_Module * len(modules))(*modules),
        ctypes.c_size_t(len(modules)),
        (ctypes.c_char_p * len(options))(*(option.encode() for option in options)),
        ctypes.c_size_t(len(options)),
        ctypes.byref(result),
    )
    ptx = ctypes.string_at(result.ptx, result.ptx_size).decode(errors="replace")
    log = ctypes.string_at(result.log, result.log_size).decode(errors="replace")
    library().llptx_result_free(ctypes.byref(result))
    return Result(Status(status), ptx, log)


def try_compile(*sources: Source, options: Sequence[str] = ()) -> Result:
    return _call("llptx_compile", sources, options)


def verify(*sources: Source, options: Sequence[str] = ()) -> Result:
    return _call("llptx_verify", sources, options)


def compile_ptx(*sources: Source, options: Sequence[str] = ()) -> str:
    """Links and compiles the sources, and returns the PTX. Pass libdevice() where it is needed."""
    result = try_compile(*sources, options=options)
    if result.status != Status.OK:
        raise CompileError(result.log)
    return result.ptx
