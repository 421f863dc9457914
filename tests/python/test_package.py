"""llptx.compile, llptx.verify and `python -m llptx`."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import build, tools
from harness.device import Buffer, Module, f32

KERNEL = """declare float @twice(float)
define ptx_kernel void @kernel(ptr %out, float %x) {
  %y = call float @twice(float %x)
  store float %y, ptr %out
  ret void
}
"""
TWICE = "define float @twice(float %x) {\n %y = fadd float %x, %x\n ret float %y\n}\n"
CUBE_ROOT = KERNEL.replace("twice", "__nv_cbrtf")


def computed(ptx, x):
    with Module(ptx) as module, Buffer.zeros(4) as out:
        module.launch("kernel", out, f32(x))
        return out.read("f")[0]


def test_every_form_of_source(llptx, tmp_path):
    path = tmp_path / "a b é.ll"
    path.write_bytes(b"\xef\xbb\xbf" + TWICE.replace("\n", "\r\n").encode())
    ptx = llptx.compile([KERNEL, TWICE])
    assert computed(ptx, 21) == 42
    data = TWICE.encode()
    for source in path, data, bytearray(data), memoryview(data):
        assert llptx.compile(iter([KERNEL, source])) == ptx
        assert llptx.compile(source) == llptx.compile(TWICE)
    build.run(tools.need("llvm-as-22"), "-o", path, stdin=TWICE)
    assert llptx.compile([KERNEL, path.read_bytes()]) == ptx


@pytest.mark.parametrize(
    ("arch", "target"), [(None, "75"), (90, "90"), ("sm_90a", "90a"), ("compute_80", "80")]
)
def test_targets(llptx, arch, target):
    assert f".target sm_{target}\n" in llptx.compile(TWICE, arch=arch)


def test_options_and_libraries(llptx):
    ptx = llptx.compile(KERNEL, options=["-ftz=1"], libraries=TWICE)
    assert ".visible .func" not in ptx
    assert (computed(ptx, 2), computed(ptx, 2**-130)) == (4, 0)


def test_libdevice_is_found(llptx):
    tools.need("libdevice")
    assert computed(llptx.compile(CUBE_ROOT), 27) == pytest.approx(3)
    assert ".extern" in llptx.compile(CUBE_ROOT, libdevice=False)


def test_a_missing_libdevice_says_how_to_get_it(llptx, monkeypatch):
    monkeypatch.setattr(llptx._compiler, "find_libdevice", lambda: None)
    assert llptx.compile(TWICE)
    with pytest.raises(llptx.CompileError, match=r"(?s)'__nv_cbrtf' is in .*pip install"):
        llptx.compile(CUBE_ROOT)


def test_faults_come_with_their_places(llptx, tmp_path):
    faulty = TWICE.replace("%x, %x", "%x, %z")
    with pytest.raises(llptx.CompileError, match=r"^<ir 1>:2:\d+: error: .*%z") as caught:
        llptx.compile([KERNEL, faulty])
    assert pickle.loads(pickle.dumps(caught.value)).log == str(caught.value)
    (tmp_path / "unused.ll").write_text(faulty.replace("define", "define internal"))
    llptx.compile(tmp_path / "unused.ll")
    with pytest.raises(llptx.CompileError, match=r"unused\.ll:2:"):
        llptx.verify(tmp_path / "unused.ll")
    llptx.verify([KERNEL, TWICE], 90)


def test_wrong_arguments(llptx, tmp_path):
    for error, message, arguments in [
        (ValueError, "unknown target", {"arch": "sm_1"}),
        (ValueError, "unknown option '-x'", {"options": ["-x"]}),
        (ValueError, "NUL", {"options": ["-O0\0"]}),
        (ValueError, "no module", {"ir": []}),
        (TypeError, "sequence of strings", {"options": "-O0"}),
        (TypeError, "not int", {"ir": 5}),
        (FileNotFoundError, "missing", {"ir": tmp_path / "missing.ll"}),
    ]:
        with pytest.raises(error, match=message):
            llptx.compile(**{"ir": TWICE, **arguments})


def test_threads(llptx):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(llptx.compile, [TWICE] * 200)) == {llptx.compile(TWICE)}


def test_a_script_runs_as_under_python(python, tmp_path):
    (tmp_path / "beside.py").write_text("value = 5")
    script = """
        import sys, beside
        print(__name__, sys.argv, beside.value, sys.flags.optimize)
        print("numba" in sys.modules, "triton" in sys.modules)
        sys.exit(7)
    """
    arguments = ["script.py", "--help", "a b"]
    process = python("-O", "-m", "llptx", *arguments, script=script, status=7)
    assert process.stdout == f"__main__ {arguments} 5 1\nFalse False\n"
    assert python("-mllptx", "-c", "print(1)").stdout == "1\n"
    assert python("-m", "llptx", "-m", "beside").stdout == ""


def test_usage(python, llptx):
    assert "usage: python -m llptx" in python("-m", "llptx", status=2).stderr
    assert "SCRIPT" in python("-m", "llptx", "--help").stdout
    assert python("-m", "llptx", "--version").stdout == f"llptx {llptx.__version__}\n"
    assert "missing.py" in python("-m", "llptx", "missing.py", status=2).stderr
    assert "-E" in python("-m", "llptx", "-E", "-c", "pass", status=2).stderr


def test_another_sitecustomize_still_runs(python, site, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "sitecustomize.py").write_text("value = 'theirs'")
    code = "import sitecustomize; print(sitecustomize.value)"
    path = {"PYTHONPATH": f"{site}:{tmp_path / 'other'}"}
    assert python("-m", "llptx", "-c", code, env=path).stdout == "theirs\n"


def test_an_interpreter_without_the_package_starts_quietly(site):
    settings = {"PYTHONPATH": str(site / "llptx" / "_startup"), "LLPTX_CLIENTS": "numba"}
    process = build.run(sys.executable, "-c", "print(1)", env=settings)
    assert (process.stdout, process.stderr) == ("1\n", "")
