"""Compiles LLVM IR of any version to PTX, on its own or for numba-cuda and Triton."""

from llptx._clients import use_in_numba, use_in_triton
from llptx._compiler import CompileError, Source, compile, verify, version

__version__ = version()
__all__ = ["CompileError", "Source", "compile", "use_in_numba", "use_in_triton", "verify"]
