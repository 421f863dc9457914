"""Records what a GPU computes for every form of instruction, as a checksum for each family:

    LLPTX_DEVICE=gpu PYTHONPATH=tests python3 -m sim.record [FILE.npz] > tests/sim/hardware.txt

FILE.npz gets the values themselves. Without a GPU, `--compare FILE.npz` lists where the simulator
differs from them.
"""

import sys
import zlib

import numpy as np

from sim import forms, images, matrices, operands

FAMILIES = {family: module for module in (forms, matrices, images) for family in module.FAMILIES}


def results(family):
    module = FAMILIES[family]
    return module.results(module.forms_of(family))


def checksum(values):
    return f"{zlib.crc32(values.tobytes()):08x}"


def compare(recorded):
    for family, module in FAMILIES.items():
        for form, ours, theirs in zip(
            module.forms_of(family), results(family), recorded[family], strict=True
        ):
            wrong = np.flatnonzero(ours != theirs)
            kinds = form.split(":")[0].split()[1:] if module is forms else []
            if wrong.size:
                print(f"{form}: {wrong.size} differ")
            for row in wrong[:: max(1, wrong.size // 3)][:3]:
                given = [f"{operands.column(kind, i)[row]:x}" for i, kind in enumerate(kinds)]
                print(f"    [{row}]", *given, f"gives {ours[row]:x}, not {theirs[row]:x}")


def main(arguments):
    if arguments[:1] == ["--compare"]:
        compare(np.load(arguments[1]))
        return
    values = {family: results(family) for family in FAMILIES}
    for family, found in values.items():
        print(checksum(found), family)
    if arguments:
        np.savez_compressed(arguments[0], **values)


if __name__ == "__main__":
    main(sys.argv[1:])
