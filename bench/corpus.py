"""Compiles every job in a folder, and checks that ptxas accepts each result."""

import argparse
import os
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.jobs import Job, find_jobs
from harness import build, tools

# ptxas 13 makes code for nothing older, but takes older PTX for it.
OLDEST_ARCHITECTURE = 75


def _first_line(log: str) -> str:
    lines = log.splitlines() or [""]
    return next((line for line in lines if re.search("error|fatal", line)), lines[0])


def find_fault(job: Job, options: list[str], ptxas: Path | None) -> str | None:
    ours = build.llptx("ptx", *job.options, *options, "--", *job.modules, status=None)
    if ours.returncode:
        return f"llptx, status {ours.returncode}: {_first_line(ours.stderr)}"
    if ptxas is None:
        return None
    target = re.search(r"^\.target sm_(\d+)([af]?)", ours.stdout, re.MULTILINE)
    if target is None:
        return "the PTX names no target"
    architecture = f"-arch=sm_{max(int(target[1]), OLDEST_ARCHITECTURE)}{target[2]}"
    with tempfile.TemporaryDirectory() as folder:
        # -c, because a job may call functions that are linked later.
        command = [ptxas, architecture, "-c", "-", "-o", Path(folder, "job.o")]
        theirs = build.run(*command, stdin=ours.stdout, status=None)
    return _first_line(theirs.stderr) or "ptxas crashed" if theirs.returncode else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path)
    parser.add_argument("--options", default="", help="added to each job's, as in --options=-O1")
    parser.add_argument("--no-ptxas", action="store_true", help="only compile")
    arguments = parser.parse_args()
    jobs, options = find_jobs(arguments.jobs), shlex.split(arguments.options)
    if not jobs:
        parser.error(f"{arguments.jobs} holds no .ll or .bc file")
    ptxas = None if arguments.no_ptxas else tools.need("ptxas")
    passed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = pool.map(lambda job: find_fault(job, options, ptxas), jobs)
        for job, fault in zip(jobs, faults, strict=True):
            passed += fault is None
            if fault:
                print(f"{job.group}/{job.name}: {fault}", flush=True)
    print(f"{passed} of {len(jobs)} jobs compile" + (" and pass ptxas" if ptxas else ""))
    return 0 if passed == len(jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
