"""libllptx through ctypes, which releases the interpreter's lock during each call."""

import ctypes
import functools
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from llptx._libdevice import find_libdevice
from llptx._structures import Module, Result

Source = str | bytes | bytearray | memoryview | os.PathLike[str]
"""One module: its text, the bytes of its text or bitcode, or the path of its file."""

_PATH = Path(__file__).with_name("libllptx.so")
_ERROR_INPUT, _ERROR_OPTION, _ERROR_MEMORY = 1, 2, 3


class CompileError(Exception):
    """The IR is faulty, or needs something that the target lacks."""

    @property
    def log(self) -> str:
        """The diagnostics, as `file:line:column: error: what`."""
        return str(self)


_library = ctypes.CDLL(str(_PATH))
_library.llptx_version.restype = ctypes.c_char_p


def version() -> str:
    return str(_library.llptx_version(), "ascii")


@functools.cache
def fingerprint() -> str:
    """Tells this build of the compiler from any other, for the keys of clients' caches."""
    return f"llptx-{hashlib.sha256(_PATH.read_bytes()).hexdigest()}"


def _module(source: Source, name: str, *, lazy: bool) -> Module:
    if isinstance(source, os.PathLike):
        name, data = os.fspath(source), Path(source).read_bytes()
    elif isinstance(source, str):
        data = source.encode(errors="surrogateescape")
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        raise TypeError(f"a module is a str, bytes or a path, not {type(source).__name__}")
    return Module(os.fsencode(name), data, len(data), lazy)


def _modules(sources: Source | Iterable[Source], name: str, *, lazy: bool) -> list[Module]:
    if isinstance(sources, str | bytes | bytearray | memoryview) or not isinstance(
        sources, Iterable
    ):
        return [_module(sources, f"<{name}>", lazy=lazy)]
    return [_module(each, f"<{name} {i}>", lazy=lazy) for i, each in enumerate(sources)]


def _options(arch: str | int | None, options: Sequence[str]) -> list[bytes]:
    if isinstance(options, str):
        raise TypeError("options is a sequence of strings, one for each option")
    target = f"sm_{arch}" if isinstance(arch, int) else arch
    words = [*options] if target is None else [f"-arch={target}", *options]
    if any("\0" in word for word in words):
        raise ValueError("an option holds a NUL character")
    return [word.encode() for word in words]


def _run(function: str, modules: list[Module], options: list[bytes]) -> str:
    result = Result()
    try:
        status = getattr(_library, function)(
            (Module * len(modules))(*modules),
            ctypes.c_size_t(len(modules)),
            (ctypes.c_char_p * len(options))(*options),
            ctypes.c_size_t(len(options)),
            ctypes.byref(result),
        )
        ptx = ctypes.string_at(result.ptx, result.ptx_size).decode(errors="surrogateescape")
        log = ctypes.string_at(result.log, result.log_size).decode(errors="replace")
    finally:
        _library.llptx_result_free(ctypes.byref(result))
    errors = {_ERROR_INPUT: CompileError, _ERROR_OPTION: ValueError, _ERROR_MEMORY: MemoryError}
    if status:
        raise errors[status](log.rstrip())
    if log:
        sys.stderr.write(log)  # the dumps that the options asked for
    return ptx


@functools.cache
def _read_libdevice(path: Path) -> Module:
    return _module(path, "libdevice", lazy=True)


def compile(
    ir: Source | Iterable[Source],
    arch: str | int | None = None,
    *,
    options: Sequence[str] = (),
    libraries: Source | Iterable[Source] = (),
    libdevice: bool = True,
) -> str:
    """Links one module or several, and returns their PTX.

    `arch` is a target such as "sm_90a", "compute_80" or 90; the default is sm_75. `options` take
    libNVVM's, nvcc's or llc's spelling. `libraries` give only what the modules use, as NVIDIA's
    libdevice does unless `libdevice` is false.

    Raises CompileError for faulty IR, and ValueError for a bad target or option.
    """
    modules = _modules(ir, "ir", lazy=False)
    if not modules:
        raise ValueError("there is no module")
    modules += _modules(libraries, "library", lazy=True)
    path = find_libdevice() if libdevice else None
    if path:
        modules.append(_read_libdevice(path))
    ptx = _run("llptx_compile", modules, _options(arch, options))
    if libdevice and not path and (call := re.search(r"\.extern \.func.*\b(__nv_\w+)", ptx)):
        raise CompileError(
            f"error: '{call[1]}' is in NVIDIA's libdevice, which was not found\n"
            "note: `pip install nvidia-nvvm`, or set CUDA_HOME to a CUDA toolkit"
        )
    return ptx


def verify(
    ir: Source | Iterable[Source], arch: str | int | None = None, *, options: Sequence[str] = ()
) -> None:
    """Checks the modules, unused functions included. A CompileError lists every fault."""
    _run("llptx_verify", _modules(ir, "ir", lazy=False), _options(arch, options))
