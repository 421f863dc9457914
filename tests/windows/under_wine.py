"""The build for Windows gives the same bytes as that for Linux. `make windows` runs this."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import tools
from harness.build import BUILD, LLPTX, ROOT, run

WINDOWS = BUILD / "windows"
COMMAND = WINDOWS / "bin/llptx.exe"
NVVM = WINDOWS / "lib/llptx/nvvm"
SAXPY = ROOT / "examples/saxpy.ll"
INPUTS = [*ROOT.glob("examples/**/*.ll"), *ROOT.glob("tests/read/inputs/*.ll")]
INPUTS += ROOT.glob("tests/read/inputs/*.bc")
FAULTY = "define i32 @f() {\n  ret i32 %missing\n}\ndefine void @g() {\n  frob\n}\n"
ENVIRONMENT = {"WINEPREFIX": str(WINDOWS / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}


@pytest.fixture(scope="module", autouse=True)
def wine_server():
    """Wine's services start once, and with no pipe of ours to hold open."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = {**os.environ, **ENVIRONMENT}
    Path(ENVIRONMENT["WINEPREFIX"]).mkdir(exist_ok=True)
    subprocess.call([tools.need("wineserver"), "--persistent"], env=environment, **quiet)
    subprocess.call([tools.need("wine"), "wineboot"], env=environment, **quiet)
    yield
    subprocess.call(["wineserver", "--kill"], env=environment, **quiet)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_HOME", str(tools.need("libdevice").parents[2]))


def outcome(program, *arguments, stdin=b""):
    command = ["wine", program] if Path(program).suffix == ".exe" else [program]
    environment = {**os.environ, **ENVIRONMENT}
    process = subprocess.run(
        [*command, *arguments], input=stdin, capture_output=True, env=environment, check=False
    )
    return process.returncode, process.stdout, process.stderr.replace(b"\r\n", b"\n")


def on_both(*arguments, stdin=b""):
    expected = outcome(LLPTX, *arguments, stdin=stdin)
    assert outcome(COMMAND, *arguments, stdin=stdin) == expected
    return expected


@pytest.mark.parametrize("option", ["-O3", "-g"])
@pytest.mark.parametrize("source", INPUTS, ids=lambda path: path.name)
def test_ptx(source, option):
    assert on_both("ptx", "-arch=sm_90", option, "-", stdin=source.read_bytes())[0] == 0


def test_libdevice_is_found():
    status, ptx, _ = on_both("ptx", ROOT / "tests/nvvm/maths.ll")
    assert status == 0
    assert b".extern" not in ptx


@pytest.mark.parametrize("command", ["ptx", "verify"])
def test_faults(command):
    assert on_both(command, "-", stdin=FAULTY.encode())[0] == 1
    deepest = "@g = global " + "i32 add (i32 1, " * 256 + "i32 1" + ")" * 256
    assert on_both(command, "-", stdin=deepest.encode())[0] == 0


def test_files():
    folder = Path("café 日本")
    folder.mkdir()
    shutil.copy(ROOT / "tests/read/inputs/typed.llvm7.bc", folder / "a.bc")
    expected = outcome(LLPTX, "ptx", "-arch=sm_90", folder / "a.bc")[1]
    for _ in "new", "old":
        words = ["ptx", "-arch=sm_90", rf"{folder}\a.bc", "-o", rf"{folder}\a.ptx"]
        assert outcome(COMMAND, *words) == (0, b"", b"")
        assert (folder / "a.ptx").read_bytes() == expected
    assert outcome(COMMAND, "ptx", folder / "a.bc", "-o", rf".\{folder}\A.BC")[0] == 2
    assert outcome(COMMAND, "ptx", SAXPY, "-o", "NUL") == (0, b"", b"")
    assert outcome(COMMAND, "ptx", SAXPY, "-o", r"missing\a.ptx")[0] == 1
    assert sorted(path.name for path in Path().rglob("*")) == ["a.bc", "a.ptx", folder.name]


@pytest.mark.parametrize("words", [["cc", "a.cu"], ["run", "a.ll"], ["ptx", "a.cu"]])
def test_the_rest_needs_linux(words):
    status, _, said = outcome(COMMAND, *words)
    assert (status, b"needs Linux" in said) == (2, True)


def build_client(source, headers, linux_library, library):
    shutil.copy(library, ".")
    run("x86_64-w64-mingw32-gcc", source, "-I", headers, library.name, "-o", "client.exe")
    run("cc", source, "-I", headers, linux_library, f"-Wl,-rpath,{linux_library.parent}")
    exports = run("x86_64-w64-mingw32-objdump", "-p", library).stdout
    visible = run("nm", "-D", "--defined-only", "--format=just-symbols", linux_library).stdout
    assert re.findall(r"^\t\[ *\d+\] (\w+)$", exports, re.MULTILINE) == sorted(visible.split())


def client_agrees(*arguments):
    status, printed, _ = outcome("./a.out", *arguments)
    assert outcome("client.exe", *arguments)[:2] == (status, printed.replace(b"\n", b"\r\n"))
    return printed


def test_the_library():
    library = WINDOWS / "bin/llptx.dll"
    build_client(ROOT / "examples/compile.c", ROOT / "include", BUILD / "lib/libllptx.so", library)
    assert b".entry" in client_agrees()


def test_the_drop_in():
    source = Path(__file__).with_name("nvvm_client.c")
    linux_library = BUILD / "lib/llptx/nvvm/lib64/libnvvm.so.4"
    build_client(source, NVVM / "include", linux_library, NVVM / "bin/nvvm64_40_0.dll")
    assert b".entry" in client_agrees(SAXPY)
    Path("faulty.ll").write_text(FAULTY)
    assert b"input:2:" in client_agrees("faulty.ll")
