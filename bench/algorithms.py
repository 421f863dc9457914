"""Times Thrust's and CUB's algorithms on a GPU, built by `llptx cc` and by nvcc, and compares their
results. A build that is up to date is kept, so it can be made on another machine."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import prepare
from harness import build, tools

SOURCE = Path(__file__).with_suffix(".cu")
TURNS = 3


def make(name: str, compiler: Path) -> Path:
    program = prepare.PREPARED / f"algorithms.{name}"
    changed = max(SOURCE.stat().st_mtime, compiler.stat().st_mtime)
    if not program.exists() or program.stat().st_mtime < changed:
        prepare.PREPARED.mkdir(parents=True, exist_ok=True)
        build.run(compiler, "-O2", f"-arch={prepare.ARCHITECTURE}", SOURCE, "-o", program)
    return program


def measure(program: Path, count: int) -> dict[str, tuple[float, str]]:
    """Each algorithm's microseconds, and the digest of its result."""
    rows = (line.split("\t") for line in build.run(program, count).stdout.splitlines())
    return {name: (float(time), digest) for name, time, digest in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1 << 26, help="items (default: 2^26)")
    count = parser.parse_args().count
    nvcc = tools.program("nvcc")
    if not nvcc or not tools.program("nvidia-smi"):
        return prepare.skip("Timing Thrust and CUB", "it needs nvcc and a GPU")
    with ThreadPoolExecutor() as pool:
        compilers = [nvcc, build.LLPTX.with_name("llptx-nvcc")]
        programs = list(pool.map(make, ["nvcc", "llptx"], compilers))
    turns = [[measure(program, count) for program in programs] for _ in range(TURNS)]
    print(f"{'algorithm':36} {'nvcc, us':>10} {'llptx, us':>10} {'ratio':>6}")
    status = 0
    for name in turns[0][0]:
        theirs, ours = (min(turn[side][name][0] for turn in turns) for side in (0, 1))
        is_wrong = len({results[name][1] for turn in turns for results in turn}) > 1
        print(f"{name:36} {theirs:10.1f} {ours:10.1f} {ours / theirs:6.2f}{' WRONG' * is_wrong}")
        status |= is_wrong
    return status


if __name__ == "__main__":
    sys.exit(main())
