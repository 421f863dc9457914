"""Runs the cases in cases/ beside the host, and checks what their comments say of each pass."""

import ctypes
import functools
import random
import re
import struct
from pathlib import Path

import pytest

from harness import build, compiler, device, tools

SOURCES = sorted((Path(__file__).parent / "cases").glob("*.c"))
WORDS = 2048
COUNTS = [0, 1, 2, 3, 4, 7, 8, 9, 21, 40]
DATA = random.Random(1).randbytes(8 * WORDS)
PASSES = re.findall(r"^\| `([a-z-]+)` \|", (build.ROOT / "docs/optimizer.md").read_text(), re.M)
CLAIM = re.compile(r"@(\S+) (adds|removes|keeps|lacks) (.*) \*/\n[A-Z]+\((\w+)\)")
CLAIMS = [(source, *claim) for source in SOURCES for claim in CLAIM.findall(source.read_text())]


@functools.cache
def parsed(source):
    flags = "--target=nvptx64-nvidia-cuda -march=sm_75 -ffreestanding -ffp-contract=fast -O2"
    raw = "-Xclang -disable-llvm-passes -S -emit-llvm -o -"
    clang = [tools.need("clang-22"), *tools.CLANG_PTX_VERSION]
    return build.run(*clang, *flags.split(), *raw.split(), source).stdout


@functools.cache
def compiled(source, *options):
    return compiler.compile_ptx(parsed(source), options=["--verify-each", *options])


def launches(source):
    """Each case with its count, and the byte offset of `in` from `out`."""
    for kind, name in re.findall(r"^(CASE|APART)\((\w+)\)", source.read_text(), re.M):
        for count in COUNTS:
            for distance in (4 * WORDS, 16) if kind == "CASE" else (4 * WORDS,):
                yield name, count, distance


@pytest.fixture(scope="module", params=SOURCES, ids=lambda path: path.stem)
def cases(request, tmp_path_factory):
    """A source file, and the memory that the host leaves after each launch."""
    library = tmp_path_factory.mktemp("host") / "cases.so"
    build.run("cc", "-shared", "-fPIC", request.param, "-o", library)
    host = ctypes.CDLL(str(library))
    expected = {}
    for name, count, distance in launches(request.param):
        memory = (ctypes.c_longdouble * (len(DATA) // 16)).from_buffer_copy(DATA)
        getattr(host, name)(memory, ctypes.byref(memory, distance), count)
        expected[name, count, distance] = bytes(memory)
    return request.param, expected


def check_values(source, expected, *options):
    with device.Module(compiled(source, *options)) as module, device.Buffer.of(DATA) as memory:
        for (name, count, distance), after in expected.items():
            memory.write(DATA)
            second = struct.pack("<Q", memory.address + distance)
            module.launch(name, memory, second, struct.pack("<i", count))
            is_right = memory.bytes() == after
            assert is_right, (name, count, distance, options)


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3"])
def test_values_match_the_host(cases, level):
    check_values(*cases, level)


def test_any_pass_can_be_switched_off(cases):
    source, expected = cases
    some = {key: after for key, after in expected.items() if key[1] == 9}
    assert len(PASSES) > 20
    for name in PASSES:
        if name not in ("import", "block-operations", "align"):
            check_values(source, some, f"--disable-pass={name}")


@pytest.mark.parametrize(
    ("source", "passes", "verb", "pattern", "name"), CLAIMS, ids=[claim[-1] for claim in CLAIMS]
)
def test_a_pass_has_its_effect(source, passes, verb, pattern, name):
    def is_found(*options):
        kernel = re.search(rf"\.entry {name}\(.*?\n}}", compiled(source, *options), re.S)[0]
        return re.search(pattern, kernel) is not None

    assert is_found() == (verb in ("adds", "keeps"))
    assert is_found(f"--disable-pass={passes}") == (verb in ("removes", "keeps"))


@pytest.mark.parametrize("name", [name for name in PASSES if not name.startswith("openmp")])
def test_the_ir_can_be_dumped_after_any_pass(name):
    result = compiler.try_compile(parsed(SOURCES[0]), options=[f"--dump-after={name}"])
    assert f"; after {name}\n" in result.log
    assert result.ptx == compiled(SOURCES[0])
