"""Small kernels for the back end's tests, and how to run them."""

from harness.compiler import compile_ptx, try_compile
from harness.device import Buffer, Module

THREAD = "%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
DECLARE_THREAD = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()"


def compiled(ir, *options):
    return compile_ptx(ir, options=["--verify-each", *options])


def error_of(ir, *options):
    result = try_compile(ir, options=options)
    assert result.ptx == ""
    return result.log


def launch(ir, *options, words=1, block=1, arguments=(), initial=None, shared=0):
    """Runs @kernel(ptr %out, ...) and returns the 64-bit words at %out."""
    with (
        Module(compiled(ir, *options)) as module,
        Buffer.pack("Q", initial or [0] * words) as out,
    ):
        module.launch("kernel", out, *arguments, block=block, shared=shared)
        return out.read("Q")
