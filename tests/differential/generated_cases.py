"""The modules of our own generator as cases, with the results of its interpreter."""

import io
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator

from differential.case import Case
from harness import build

GENERATOR = build.BUILD / "tests" / "differential" / "generate_ir"


def _generate(seeds: range, disabled: Iterable[int] = ()) -> Iterator[tuple[int, Case, int]]:
    """Each seed, with its case and its number of nodes."""
    command = [str(word) for word in (GENERATOR, seeds.start, seeds.stop, *disabled)]
    output = io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for seed, line in zip(seeds, output, strict=False):
        facts = json.loads(line)
        arguments = [it if isinstance(it, int) else bytes.fromhex(it) for it in facts["arguments"]]
        case = Case(
            f"generated-{seed}.ll",
            output.read(facts["size"]),
            facts["threads"],
            tuple(arguments),
            *(bytes.fromhex(facts[key]) for key in ("initial", "expected", "defined")),
        )
        yield seed, case, facts["nodes"]


def cases(seeds: range) -> Iterator[tuple[int, Case]]:
    return ((seed, case) for seed, case, _ in _generate(seeds))


def reduce(seed: int, fails: Callable[[Case], bool]) -> Case:
    """Disables as many nodes as it can while the case still fails. The generator settles the module
    anew each time, so no undefined behaviour creeps in."""
    seeds = range(seed, seed + 1)
    [(_, case, count)] = _generate(seeds)
    everything = set(range(count))
    kept = sorted(everything)
    for size in [*(count >> shift for shift in range(2, count.bit_length() - 1)), 1, 1]:
        for start in reversed(range(0, len(kept), size)):
            fewer = kept[:start] + kept[start + size :]
            for _, smaller, _ in _generate(seeds, everything.difference(fewer)):
                if smaller.module != case.module and fails(smaller):
                    kept, case = fewer, smaller
    return case
