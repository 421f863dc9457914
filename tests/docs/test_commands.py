"""Runs each `sh` and `console` block of README.md and docs/, in a folder that has `build`,
`examples`, and from files/ what stands for the reader's own. A console block must print what it
shows, but for the figures in a table, which depend on the toolkit."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness.build import BUILD, ROOT, run
from harness.cuda import ENVIRONMENT, findings, need_cuda

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# make is only asked what it would do. The other tools need a GPU, a network, root, or minutes.
PRELUDE = """
set -e
make() { command make --dry-run -C "$CHECKOUT" "$@" >/dev/null; }
for tool in apt-get compute-sanitizer cuda-gdb git ncu pip python python3 sudo tar; do
    eval "$tool() { :; }"
done
"""
# What a block names, and where it is tested in its place or else why it is not.
LEFT_OUT = {
    "check_folding": "tests/folding runs it briefly",
    "cd examples/nvvm": "tests/nvvm builds and runs these examples",
}
# What a block names, and the check of `llptx doctor` that it then needs.
NEEDS = {"llptx mex": "mex", "openmp": "openmp", "opencl": "opencl", ".cl ": "opencl"}


def blocks():
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"^```(sh|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            if not any(words in block[2] for words in LEFT_OUT):
                yield pytest.param(block[1], block[2], id=f"{page.name}:{line}")


@pytest.fixture
def folder():
    """It keeps its path from block to block, and so its precompiled headers."""
    folder = BUILD / "tests" / "docs" / "reader"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("files"), folder)
    (folder / "build").symlink_to(BUILD)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "program").symlink_to(shutil.which("true"))
    return folder


def without_table_figures(text):
    return re.sub(r" {2,}\d+", " N", text)


@pytest.mark.skipif("LLPTX_SANITIZER_RUNTIME" in os.environ, reason="it is for a plain build")
@pytest.mark.parametrize(("kind", "text"), list(blocks()))
def test_block(folder, kind, text):
    need_cuda()
    for words, check in NEEDS.items():
        if words in text and findings()[check]["status"] != "ok":
            pytest.skip(f"{check} is unavailable; see `llptx doctor`")
    script, shown = text, None
    if kind == "console":
        command = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
        script, shown = "".join(command.findall(text)), command.sub("", text)
    if not shutil.which("nvcc"):  # set-up's wheel has one, but it cannot link a program
        script = re.sub(r"^nvcc .*\n", "", script, flags=re.MULTILINE)
    # A command that fails before `&&` would not end the script.
    script = script.replace(" && ", "; ")
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    settings = {**ENVIRONMENT, "PATH": path, "CHECKOUT": str(ROOT), "HOME": str(folder)}
    printed = run("bash", "-c", PRELUDE + script, cwd=folder, env=settings)
    if shown:
        notes = re.compile(r"^llptx: running on the simulator.*\n", re.MULTILINE)
        said = notes.sub("", printed.stderr) + printed.stdout
        assert without_table_figures(said) == without_table_figures(shown)
