"""Csmith's programs as cases: clang's unoptimized and optimized IR, and the host's checksum.

Making them costs more than testing them, so they are made in batches, each a zip file in a cache.
With the cache filled, neither Csmith nor clang is needed.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from differential.case import Case
from harness import build, tools

BATCH = 50
SUPPORT = Path(__file__).parent / "csmith"
# A pointer to a member of a packed struct is undefined behaviour. The limits keep programs near
# 500 lines; many of those find more than a few large ones.
CSMITH_FLAGS = """--no-packed-struct --no-argc --concise --max-funcs 4 --max-block-depth 4
    --max-expr-complexity 7 --max-array-len-per-dim 5""".split()  # noqa: SIM905
# The front end itself, since it takes many files in one process.
CLANG_FLAGS = ["-cc1", "-w", "-ffreestanding", "-relaxed-aliasing", "-discard-value-names"]
HOST_FLAGS = ["-emit-obj", "-mrelocation-model", "pic", "-pic-level", "2"]
DEVICE_FLAGS = ["-emit-llvm-bc", "-triple", "nvptx64-nvidia-cuda", "-target-cpu", "sm_75"]
LEVELS = ["-O2", "-O1", "-O3", "-Os"]  # one for each batch, in turn


def source(seed: int, folder: Path) -> Path:
    path = folder / f"{seed}.c"
    program = build.run(tools.need("csmith"), "--seed", seed, *CSMITH_FLAGS, cwd=folder).stdout
    path.write_text(f"#define SEED {seed}\n{program}")
    return path


def _clang(flags: list[str], sources: list[Path]) -> None:
    """Writes each output beside its source."""
    clang = tools.need("clang-22")
    own_headers = Path(build.run(clang, "-print-resource-dir").stdout.strip(), "include")
    csmith_headers = tools.need("csmith").parents[1] / "include" / "csmith"
    includes = [f"-I{folder}" for folder in (SUPPORT, csmith_headers, own_headers)]
    build.run(clang, *CLANG_FLAGS, *includes, *flags, *sources)


def _host_checksums(sources: list[Path], folder: Path) -> dict[int, int]:
    _clang(HOST_FLAGS, sources)
    objects = [path.with_suffix(".o") for path in sources]
    build.run("cc", SUPPORT / "host.c", *objects, "-o", folder / "host")
    lines = build.run(folder / "host").stdout.splitlines()
    return {int(seed): int(checksum) for seed, checksum in map(str.split, lines)}


def _make_batch(batch: int, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as name:
        folder = Path(name)
        seeds = range(batch * BATCH, (batch + 1) * BATCH)
        checksums = _host_checksums([source(seed, folder) for seed in seeds], folder)
        forms = {
            "unoptimized": ["-O1", "-disable-llvm-passes"],
            "optimized": [LEVELS[batch % len(LEVELS)]],
        }
        with zipfile.ZipFile(folder / "batch", "w", zipfile.ZIP_DEFLATED) as archive:
            for form, flags in forms.items():
                _clang([*DEVICE_FLAGS, *flags], [folder / f"{seed}.c" for seed in checksums])
                for seed, checksum in checksums.items():
                    archive.write(folder / f"{seed}.bc", f"{seed}-{form}-{checksum}.bc")
        (folder / "batch").replace(path)


def _cache() -> Path:
    """A folder for batches that were made in the present way."""
    recipe = hashlib.sha256(repr([BATCH, CSMITH_FLAGS, CLANG_FLAGS, DEVICE_FLAGS, LEVELS]).encode())
    for path in sorted(SUPPORT.iterdir()):
        recipe.update(path.read_bytes())
    root = Path(os.environ.get("LLPTX_CSMITH_CACHE", build.BUILD / "csmith")).resolve()
    return root / recipe.hexdigest()[:8]


def cases(seeds: range) -> Iterator[tuple[int, Case]]:
    """Two for each seed whose program ends soon."""
    for batch in range(seeds.start // BATCH, (seeds.stop + BATCH - 1) // BATCH):
        path = _cache() / f"{batch}.zip"
        if not path.exists():
            _make_batch(batch, path)
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                seed, form, checksum = Path(member).stem.split("-")
                if int(seed) in seeds:
                    name, module = f"csmith-{seed}-{form}.bc", archive.read(member)
                    expected = int(checksum).to_bytes(8, "little")
                    yield int(seed), Case(name, module, 1, (0,), bytes(8), expected, b"\xff" * 8)
