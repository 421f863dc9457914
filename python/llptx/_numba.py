"""Takes the place of NVIDIA's libNVVM in numba-cuda.

numba-cuda may have bound to NVIDIA's library already, so the drop-in is not substituted for that:
it gets the compiles that ask for PTX, and NVIDIA's keeps those that ask for LTO code.
"""

import contextlib
import enum
import functools
import struct
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from numba import cuda

from llptx._compiler import fingerprint
from llptx._nvvm import NvvmError, Program, library
from llptx._report import report


@contextlib.contextmanager
def _as_numba_error() -> Iterator[None]:
    """Raises what numba-cuda's callers expect, with the diagnostics in its message."""
    try:
        yield
    except NvvmError as failure:
        status, log = failure.args
        error = cuda.cudadrv.nvvm.nvvmError(status)
        error.args = (f"{error}\n{log}",)
        raise error from None


class _CompilationUnit:
    """Has the methods of numba-cuda's class of that name."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = [self._spell(name, value).encode() for name, value in options.items()]
        # `cuda.atomic` means CUDA's atomics, but its IR leaves their scope unsaid.
        self.options.append(b"-atomic-scope=device")
        self.log = ""
        self._program = Program()

    @staticmethod
    def _spell(name: str, value: object) -> str:
        option = f"-{name.replace('_', '-')}"
        if value is None:
            return option
        return f"{option}={int(value) if isinstance(value, bool) else value}"

    def add_module(self, buffer: bytes) -> None:
        self._program.add(bytes(buffer), lazy=False)

    def lazy_add_module(self, buffer: bytes) -> None:
        self._program.add(bytes(buffer), lazy=True)

    def verify(self) -> None:
        with _as_numba_error():
            self._program.verify(self.options)

    def compile(self) -> bytes:
        with _as_numba_error():
            ptx = self._program.compile(self.options)
        report("compiled a numba-cuda function")
        return ptx

    def get_log(self) -> str:
        return self._program.log()


def _replace_compiler() -> None:
    # numba-cuda takes any libnvvm.so.4 that is loaded, and must find the one that suits its linker.
    with contextlib.suppress(RuntimeError):
        cuda.cudadrv.nvvm.is_available()
    library()
    nvidias = cuda.cudadrv.nvvm.CompilationUnit

    def compilation_unit(options: dict[str, Any]) -> Any:
        if options.keys() & {"gen-lto", "gen_lto"}:
            report("passed a numba-cuda function on to NVIDIA's libNVVM for LTO")
            return nvidias(options)
        return _CompilationUnit(options)

    cuda.cudadrv.nvvm.CompilationUnit = compilation_unit


def _separate_caches() -> None:
    original = cuda.codegen.JITCUDACodegen.magic_tuple
    cuda.codegen.JITCUDACodegen.magic_tuple = lambda self: (*original(self), fingerprint())


class _Lto(enum.IntEnum):
    """A kernel's `lto` option where its author chose none. numba-cuda takes it for False."""

    IF_LINKED_CODE_NEEDS_IT = 0


def _holds_lto_code(data: bytes) -> bool:
    """Whether a fat binary anywhere in a file, such as an object or archive, has an LTO entry."""
    magic, header, entry, lto_kind = b"\x50\xed\x55\xba\x01\x00", 16, struct.Struct("<H2xIQ"), 8
    for fat_binary in data.split(magic)[1:]:
        offset = header - len(magic)
        end = min(offset + int.from_bytes(fat_binary[2:offset], "little"), len(fat_binary))
        while offset + entry.size <= end:
            kind, header_size, payload_size = entry.unpack_from(fat_binary, offset)
            if kind == lto_kind:
                return True
            offset += max(header_size + payload_size, entry.size)
    return False


def _needs_lto(file: Any) -> bool:
    """Takes an item of a kernel's `link` list. A faulty one is left for numba-cuda to report."""
    if isinstance(file, cuda.CUSource | cuda.LTOIR):
        return True
    if isinstance(file, cuda.Fatbin | cuda.Object | cuda.Archive):
        return _holds_lto_code(bytes(file.data))
    if not isinstance(file, str):
        return False
    path = Path(file)
    if path.suffix in (".fatbin", ".o", ".a") and path.is_file():
        return _holds_lto_code(path.read_bytes())
    return path.suffix in (".cu", ".ltoir")


def _leave_lto_undecided() -> None:
    original = cuda.decorators.jit
    position = original.__code__.co_varnames.index("lto")

    @functools.wraps(original)
    def jit(*arguments: Any, **options: Any) -> Any:
        lto = arguments[position] if len(arguments) > position else options.get("lto")
        if lto is None and len(arguments) <= position:
            return original(*arguments, **{**options, "lto": _Lto.IF_LINKED_CODE_NEEDS_IT})
        decorator = original(*arguments, **options)
        if lto is None or isinstance(decorator, cuda.dispatcher.CUDADispatcher):
            return decorator

        # Where it is given no signature, numba-cuda's decorator forgets the choice.
        def decorate(function: Callable[..., Any]) -> Any:
            kernel = decorator(function)
            kernel.targetoptions["lto"] = lto
            return kernel

        return decorate

    cuda.jit = cuda.device_init.jit = cuda.decorators.jit = jit


def _decide_lto_for_each_kernel() -> None:
    original = cuda.dispatcher._Kernel.__init__

    @functools.wraps(original)
    def initialize(kernel: Any, *arguments: Any, lto: Any = False, **options: Any) -> None:
        original(kernel, *arguments, lto=bool(lto), **options)
        if lto is _Lto.IF_LINKED_CODE_NEEDS_IT and not kernel.debug:
            is_needed = any(map(_needs_lto, kernel.library._linking_files))
            kernel.library._lto = is_needed and cuda.cudadrv.driver._have_nvjitlink()

    cuda.dispatcher._Kernel.__init__ = initialize


def install() -> None:
    if getattr(cuda, "implementation", None) != "NVIDIA":
        message = "llptx needs the numba-cuda package; Numba's own CUDA target is left as it is"
        warnings.warn(message, stacklevel=1)
        return
    if cuda.config.ENABLE_CUDASIM:  # numba-cuda's own simulator compiles nothing
        return
    _replace_compiler()
    _separate_caches()
    _leave_lto_undecided()
    _decide_lto_for_each_kernel()
