"""Times ptxas on our PTX beside a peer's: nvcc's for the benchmark kernels, or libNVVM's for a
folder of jobs. For jobs it also gives the whole way from IR to a cubin. Times are CPU times."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from bench import prepare
from bench.compile_time import children_seconds
from bench.jobs import Job, find_jobs
from harness import build, compiler, nvvm, tools


def assemble(ptx: str) -> float:
    target = re.search(r"^\.target (sm_\w+)", ptx, re.MULTILINE)
    assert target
    with tempfile.TemporaryDirectory() as folder:
        start = children_seconds()
        output = Path(folder, "job.o")
        build.run(tools.need("ptxas"), f"-arch={target[1]}", "-c", "-", "-o", output, stdin=ptx)
        return children_seconds() - start


def time_job(library: Path, job: Job) -> tuple[float, float] | None:
    """The seconds to PTX and from there to a cubin, or None if the library refuses the job."""
    modules = [path.read_bytes() for path in job.modules]
    start = time.process_time()
    with nvvm.Program(*modules, path=library) as program:
        program.add(compiler.libdevice().data, lazy=True)
        if program.compile(*job.options):
            return None
        ptx = program.result()[:-1].decode()
    return time.process_time() - start, assemble(ptx)


def print_jobs(folder: Path, peer: Path) -> None:
    pairs = [(time_job(nvvm.OURS, job), time_job(peer, job)) for job in find_jobs(folder)]
    both = [(*own, *other) for own, other in pairs if own and other]
    if not both:
        print("libNVVM accepts none of the jobs.")
        return
    own_compile, own_ptxas, peer_compile, peer_ptxas = map(sum, zip(*both, strict=True))
    print(f"{f'Seconds for {len(both)} jobs':24}{'llptx':>9}{'libNVVM':>9}{'ratio':>8}")
    for label, own, other in (
        ("ptxas", own_ptxas, peer_ptxas),
        ("IR to cubin", own_compile + own_ptxas, peer_compile + peer_ptxas),
    ):
        print(f"{label:24}{own:9.2f}{other:9.2f}{own / other:8.2f}")


def print_kernels() -> None:
    times = {}
    for name in prepare.kernel_names():
        ours = build.llptx("ptx", f"-arch={prepare.ARCHITECTURE}", prepare.ir_path(name)).stdout
        texts = ours, prepare.nvcc_ptx_path(name).read_text()
        times[name] = [min(assemble(text) for _ in range(3)) for text in texts]
    own, other = map(sum, zip(*times.values(), strict=True))
    worst = max(times, key=lambda name: times[name][0] / times[name][1])
    print(f"ptxas takes {own:.2f} s on our PTX of the kernels, {own / other:.2f} of nvcc's.")
    print(f"The worst is {worst}, at {times[worst][0] / times[worst][1]:.2f}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="?", type=Path, help="default: the benchmark kernels")
    jobs = parser.parse_args().jobs
    if not jobs and not prepare.is_done():
        return prepare.skip("ptxas's time", prepare.NOT_DONE)
    peer = tools.libnvvm()
    if not peer or not tools.program("ptxas"):
        return prepare.skip("ptxas's time", "it needs the CUDA toolkit")
    if jobs:
        print_jobs(jobs, peer)
    else:
        print_kernels()
    return 0


if __name__ == "__main__":
    sys.exit(main())
