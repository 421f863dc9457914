"""The inputs that each fuzzer starts from, all made from the project's own files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import tools
from harness.build import ROOT, llptx, run
from harness.cuda import cc
from sim import forms, images, matrices

INPUTS = ROOT / "tests" / "read" / "inputs"
SAXPY = ROOT / "examples" / "saxpy.ll"


def text() -> Iterator[bytes]:
    return (path.read_bytes() for path in sorted(INPUTS.glob("*.ll")))


def bitcode() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in INPUTS.glob("*.bc"))
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "seed.bc")
        for version, name in (22, "opaque.ll"), (14, "typed.ll"):
            source = (INPUTS / name).read_text().replace("byval align", "byval(%0) align")
            run(tools.need(f"llvm-as-{version}"), "-o", output, stdin=source)
            yield output.read_bytes()


def ptx() -> Iterator[bytes]:
    for source in *INPUTS.glob("*.ll"), *ROOT.glob("examples/**/*.ll"):
        yield llptx("ptx", "-arch=sm_90", "-g", "--no-libdevice", source).stdout.encode()
    for family in forms.FAMILIES:
        yield forms.source_of(forms.forms_of(family)[::40])[0].encode()
    for family in matrices.FAMILIES:
        yield matrices.source_of(matrices.forms_of(family)[0])[0].encode()
    for family in images.FAMILIES:
        yield images.source_of(images.forms_of(family)[-1]).encode()


def fatbin() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "seed")
        both = [f"-gencode=arch=compute_{number},code=compute_{number}" for number in (80, 100)]
        for packing in "none", "speed", "size":
            cc(
                "-fatbin",
                *both,
                "-Xfatbin=-compress-all",
                f"-compress-mode={packing}",
                SAXPY,
                "-o",
                output,
            )
            yield output.read_bytes()
        yield b"!<arch>\n" + output.read_bytes() * 2
        cc("-c", "-arch=sm_90", SAXPY, "-o", output)
        yield output.read_bytes()


def command_line() -> Iterator[bytes]:
    for line in Path(__file__).with_name("command_lines.txt").read_bytes().splitlines():
        words, bar, file = line.partition(b"|")
        yield words.replace(b" ", b"\n") + bar + file
