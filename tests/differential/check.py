"""Compiles and runs a case, and finds the passes that a failure depends on."""

import functools
import os
import pickle
import random
import signal
import traceback
from collections.abc import Callable
from typing import TypeVar

from differential.case import Case
from harness import compiler, device

Result = TypeVar("Result")

CPU_SECONDS = 20  # for one compile and run
STACK_SIZE = 1 << 14
TARGETS = ["sm_90", "sm_75", "sm_90", "sm_80", "sm_90", "sm_60"]


@functools.cache
def passes() -> list[str]:
    log = compiler.try_compile("", options=["--disable-pass="]).log
    return log.partition("the passes are ")[2].strip().split(", ")


def configurations(seed: int) -> list[list[str]]:
    """Both ends of the scale, and a third way: passes hide each other's faults, so some are off."""
    chosen = random.Random(seed)
    target = chosen.choice(TARGETS)
    third = chosen.choice(
        ["-O1", "-O2", *3 * [f"--disable-pass={','.join(chosen.sample(passes(), 3))}"]]
    )
    ways = [("-O0", target), ("-O3", target), (third, "sm_90")]
    return [[way, f"-arch={architecture}", "--verify-each"] for way, architecture in ways]


def _run(case: Case, ptx: str) -> bytes:
    device.set_limit(device.LIMIT_STACK_SIZE, STACK_SIZE)
    with device.Module(ptx) as module, device.Buffer.of(case.initial) as buffer:
        arguments = [
            device.u64(buffer.address + it) if isinstance(it, int) else it for it in case.arguments
        ]
        module.launch("kernel", *arguments, block=case.threads)
        return bytes(buffer.bytes())


def fault(case: Case, options: list[str]) -> str | None:
    """What goes wrong, if anything. A hang ends the process."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        ptx = compiler.compile_ptx(compiler.Module(case.module, case.name), options=options)
        result = _run(case, ptx)
    except (compiler.CompileError, device.CudaError) as error:
        return str(error).strip()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    wrong = int.from_bytes(result, "little") & int.from_bytes(case.defined, "little")
    wrong ^= int.from_bytes(case.expected, "little")
    if not wrong:
        return None
    start = ((wrong & -wrong).bit_length() - 1) // 64 * 8
    got, expected = (data[start : start + 8][::-1].hex() for data in (result, case.expected))
    return f"the word at byte {start} is 0x{got}, not 0x{expected}"


def isolated(function: Callable[[], Result]) -> Result | signal.Signals:
    """Calls the function in a child process. Gives the signal that ended it, if one did."""
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            with os.fdopen(writer, "wb") as pipe:
                pickle.dump(function(), pipe)
            os._exit(0)
        finally:
            traceback.print_exc()
            os.abort()
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        data = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status:
        return signal.Signals(-status) if status < 0 else signal.SIGABRT
    result: Result = pickle.loads(data)
    return result


def isolated_fault(case: Case, options: list[str]) -> str | None:
    result = isolated(lambda: fault(case, options))
    if isinstance(result, signal.Signals):
        return "it hangs" if result == signal.SIGPROF else f"it crashes with {result.name}"
    return result


def suspects(case: Case, options: list[str]) -> list[str]:
    """The passes without any one of which the case passes, in their order."""
    return [
        name for name in passes() if not isolated_fault(case, [*options, f"--disable-pass={name}"])
    ]
