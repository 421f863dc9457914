"""Takes the place of LLVM's back end in Triton, whose own code still finishes the PTX."""

import sys
from pathlib import Path
from typing import Any

from triton import knobs
from triton._C.libtriton import llvm
from triton.backends import nvidia
from triton.runtime import cache

from llptx._compiler import compile, fingerprint
from llptx._report import report


def _compile(ir: str, target: str, fuses: bool) -> str:
    # Triton has linked its libdevice already, but some of LLVM's intrinsics are in it too.
    default = Path(nvidia.__path__[0], "lib", "libdevice.10.bc")
    library = Path(knobs.nvidia.libdevice_path or default)
    options = [f"-fp-contract={'fast' if fuses else 'on'}", "-lineinfo"]
    ptx = compile(ir, target, options=options, libraries=library, libdevice=False)
    report(f"compiled a Triton kernel for {target}")
    return ptx


def _replace_back_end() -> None:
    original = llvm.translate_to_asm

    def translate_to_asm(ir: str, triple: str, target: str, *settings: Any, **tuning: Any) -> Any:
        if not triple.startswith("nvptx"):
            return original(ir, triple, target, *settings, **tuning)
        # Each release of Triton adds settings for LLVM's back end after these.
        _features, _flags, fuses, *_ = settings
        return _compile(ir, target, fuses)

    llvm.translate_to_asm = translate_to_asm


def _separate_caches() -> None:
    """Triton and TorchInductor key their caches on the version of Triton's compiler."""
    original = cache.triton_key

    def triton_key() -> str:
        return f"{original()}-{fingerprint()}"

    cache.triton_key = triton_key
    inductor: Any = sys.modules.get("torch._inductor.runtime.triton_compat")
    if inductor:
        inductor.triton_key = triton_key


def install() -> None:
    _replace_back_end()
    _separate_caches()
