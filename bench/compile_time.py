"""Times the step from IR to PTX beside libNVVM and beside LLVM's `opt` and `llc`. Each peer is
compared on the jobs that it and llptx both accept. Times are CPU times."""

import argparse
import ctypes
import itertools
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import prepare
from bench.jobs import Job, find_jobs, own_jobs
from harness import build, compiler, nvvm, tools

Timer = Callable[[Job], float | None]
"""Compiles a job, and returns the seconds that it took, or None if the job was refused."""


class Libnvvm:
    """Ours or NVIDIA's, in this process, from making a program to destroying it. The arguments are
    made beforehand, since making them in Python can take as long as compiling a small kernel."""

    def __init__(self, path: Path, verifies: bool) -> None:
        self.library, self.verifies = nvvm.library(path), verifies
        self.result = ctypes.create_string_buffer(1 << 20)

    def __call__(self, job: Job) -> float | None:
        texts = [*(path.read_bytes() for path in job.modules), compiler.libdevice().data]
        *modules, libdevice = ((text, ctypes.c_size_t(len(text)), None) for text in texts)
        words = (ctypes.c_char_p * len(job.options))(*map(str.encode, job.options))
        library, program, size = self.library, ctypes.c_void_p(), ctypes.c_size_t()
        start = time.process_time()
        library.nvvmCreateProgram(ctypes.byref(program))
        for module in modules:
            library.nvvmAddModuleToProgram(program, *module)
        status = self.verifies and library.nvvmVerifyProgram(program, len(words), words)
        library.nvvmLazyAddModuleToProgram(program, *libdevice)
        status = status or library.nvvmCompileProgram(program, len(words), words)
        if not status:
            library.nvvmGetCompiledResultSize(program, ctypes.byref(size))
            if size.value > len(self.result):
                self.result = ctypes.create_string_buffer(size.value)
            library.nvvmGetCompiledResult(program, self.result)
        library.nvvmDestroyProgram(ctypes.byref(program))
        return None if status else time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Llvm:
    """`opt` and `llc`. Linking the job's modules and libdevice comes first and is not counted,
    which is to LLVM's advantage."""

    TOOLS = ("llvm-link-22", "opt-22", "llc-22")

    def __init__(self, scratch: Path) -> None:
        self.linked, self.optimized = scratch / "linked.ll", scratch / "optimized.bc"

    def _compile(self, level: str, architecture: str) -> float:
        flags = [level, "-mtriple=nvptx64-nvidia-cuda", f"-mcpu={architecture}", "-mattr=+ptx88"]
        start = children_seconds()
        build.run("opt-22", *flags, self.linked, "-o", self.optimized)
        build.run("llc-22", *flags, self.optimized, "-o", self.optimized.with_suffix(".ptx"))
        return children_seconds() - start

    def __call__(self, job: Job) -> float | None:
        settings = dict(option.partition("=")[::2] for option in job.options)
        link = ["llvm-link-22", "-S", "-o", self.linked]
        try:
            build.run(*link, *job.modules)
            if b"@__nv_" in self.linked.read_bytes():
                library = tools.need("libdevice")
                build.run(*link, "--only-needed", "--internalize", self.linked, library)
            level, target = settings.get("-opt", "3"), settings["-arch"].replace("compute", "sm")
            return self._compile(f"-O{level}", target)
        except build.CommandError:
            return None

    def start_up(self, _: Job) -> float:
        self.linked.write_text("")
        return self._compile("-O3", "sm_90")


@dataclass(frozen=True)
class Compiler:
    timer: Timer
    start_up: Timer = lambda _: 0  # the part of the time that is not counted


def find_peers(names: list[str], scratch: Path, verifies: bool) -> dict[str, Compiler]:
    peers = {}
    if "libnvvm" in names:
        if path := tools.libnvvm():
            peers["libNVVM"] = Compiler(Libnvvm(path, verifies))
        else:
            print("libNVVM is not installed.")
    if "llvm" in names:
        if all(map(tools.program, Llvm.TOOLS)):
            llvm = Llvm(scratch)
            peers["opt + llc 22"] = Compiler(llvm, llvm.start_up)
        else:
            print("LLVM 22's tools are not installed.")
    return peers


def least_time(rounds: list[tuple[float | None, float | None]]) -> float | None:
    """From a job's time and the start-up's in each round."""
    times = [(whole, start) for whole, start in rounds if whole is not None and start is not None]
    return min(whole for whole, _ in times) - min(start for _, start in times) if times else None


def time_jobs(compilers: list[Compiler], jobs: list[Job], repeats: int) -> list[list[float | None]]:
    """Each compiler's least time for each job. They take turns, so that a slow spell of the machine
    falls on all of them. A turn begins with an untimed compile, which loads the compiler."""
    rounds: list[list[list[tuple[float | None, float | None]]]] = [[] for _ in compilers]
    for _ in range(repeats):
        for each, its_rounds in zip(compilers, rounds, strict=True):
            each.timer(jobs[0])
            its_rounds.append([(each.timer(job), each.start_up(job)) for job in jobs])
    return [[least_time(list(times)) for times in zip(*its, strict=True)] for its in rounds]


def print_group(
    group: str, jobs: list[Job], llptx: Compiler, peers: dict[str, Compiler], repeats: int
) -> bool:
    """Returns whether llptx compiled every job."""
    ours, *theirs = time_jobs([llptx, *peers.values()], jobs, repeats)
    done = [seconds for seconds in ours if seconds is not None]
    print(f"{group:20}{'':14}{f'{len(done)}/{len(jobs)}':>9}{1000 * sum(done):11.1f}", flush=True)
    for name, times in zip(peers, theirs, strict=True):
        pairs = zip(ours, times, strict=True)
        both = [(own, peer) for own, peer in pairs if own is not None and peer is not None]
        row = f"{'':20}{name:14}{f'{len(both)}/{len(jobs)}':>9}"
        if both:
            own, peer = map(sum, zip(*both, strict=True))
            row += f"{1000 * own:11.1f}{1000 * peer:11.1f}{peer / own:14.1f}"
        print(row, flush=True)
    return len(done) == len(jobs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="?", type=Path, help="default: our own kernels")
    parser.add_argument("--peers", default="libnvvm,llvm", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=3, help="take each job's least of so many")
    parser.add_argument("--verify", action="store_true", help="verify first, as numba-cuda does")
    options = parser.parse_args()
    if not options.jobs and not prepare.is_done():
        return prepare.skip("Compile time", prepare.NOT_DONE)
    with tempfile.TemporaryDirectory() as scratch:
        jobs = find_jobs(options.jobs) if options.jobs else own_jobs(Path(scratch))
        if not jobs:
            parser.error(f"{options.jobs} holds no .ll or .bc file")
        llptx = Compiler(Libnvvm(nvvm.OURS, options.verify))
        peers = find_peers(options.peers.split(","), Path(scratch), options.verify)
        print(f"{'Compile time':20}{'peer':14}{'jobs':>9}   llptx ms    peer ms  times faster")
        complete = [
            print_group(group, list(members), llptx, peers, options.repeats)
            for group, members in itertools.groupby(jobs, lambda job: job.group)
        ]
    return 0 if all(complete) else 1


if __name__ == "__main__":
    sys.exit(main())
