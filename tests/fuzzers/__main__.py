"""Runs each fuzzer for so many seconds of CPU time. BUILD/fuzzer keeps corpora and finds."""

import argparse
import os
import resource
import signal
import subprocess
import sys

from fuzzers import seeds
from harness.build import BUILD

FOLDER = BUILD / "fuzzer"

# Each corpus has a program and seeds.
CORPORA = {
    "text": ("fuzz-llvm", seeds.text),
    "bitcode": ("fuzz-llvm", seeds.bitcode),
    "ptx": ("fuzz-ptx", seeds.ptx),
    "fatbin": ("fuzz-fatbin", seeds.fatbin),
    "command_line": ("fuzz-command_line", seeds.command_line),
}


def fuzz(name: str, seconds: int) -> bool:
    program, make_seeds = CORPORA[name]
    corpus, log = FOLDER / name, FOLDER / f"{name}.log"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(make_seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    options = ["-timeout=60", "-close_fd_mask=2", f"-artifact_prefix={corpus}-"]
    command = [str(FOLDER / "bin" / program), *options, str(corpus)]
    with log.open("w") as output:
        status = subprocess.call(command, stderr=output, preexec_fn=limit)
    is_clean = status == -signal.SIGXCPU
    outcome = f"no fault in {seconds} s" if is_clean else f"FAILED; see {os.path.relpath(log)}"
    print(f"{name}: {outcome}", flush=True)
    return is_clean


parser = argparse.ArgumentParser(prog="fuzzers", description=__doc__)
parser.add_argument("seconds", type=int)
parser.add_argument("names", nargs="*", metavar="name", help=f"some of: {', '.join(CORPORA)}")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(CORPORA):
    parser.error(f"there is no fuzzer {unknown.pop()}")
failures = [name for name in arguments.names or CORPORA if not fuzz(name, arguments.seconds)]
sys.exit(bool(failures))
