"""The toolkit is found in each layout, and `doctor` and `devices` tell what is there."""

import json
from pathlib import Path

import pytest

from harness.build import llptx
from harness.cuda import ENVIRONMENT, cc, execute, findings, write

WHEEL = "lib/python3.12/site-packages/nvidia/cu13"
TARGET = "targets/x86_64-linux"
DEBIAN = "lib/nvidia-cuda-toolkit"

# The root, and below it the folders of the headers, the libraries, libdevice and link.stub.
LAYOUTS = {
    "installer": (".", "include", "lib64", "nvvm/libdevice", "bin/crt"),
    "conda": (".", f"{TARGET}/include", f"{TARGET}/lib", "nvvm/libdevice", "bin/crt"),
    "debian": (".", "include", "lib/x86_64-linux-gnu", f"{DEBIAN}/libdevice", f"{DEBIAN}/bin/crt"),
    "wheels": (WHEEL, "include", "lib", "nvvm/libdevice", "bin/crt"),
}
PTXAS = "#!/bin/sh\necho \"release 12.4, V12.4.131 'sm_50','sm_90'\"\n"


def mock_toolkit(prefix, layout):
    root, headers, libraries, libdevice, stub = LAYOUTS[layout]
    root = (Path(prefix) / root).resolve()
    write(root / headers / "cuda.h", "#define CUDA_VERSION 12040\n")
    for name in ("cuda_runtime.h", "crt/host_runtime.h"):
        write(root / headers / name, "")
    for name in ("libcudart_static.a", "libcublas.so.12"):
        write(root / libraries / name, "")
    write(root / libdevice / "libdevice.10.bc", "")
    write(root / stub / "link.stub", "")
    for name in ("ptxas", "fatbinary", "nvlink"):
        write(root / "bin" / name, PTXAS).chmod(0o755)
    return root


def doctor(status=0, **variables):
    environment = {**ENVIRONMENT, "CUDA_HOME": "", "CUDA_PATH": "", "VIRTUAL_ENV": "", **variables}
    answer = json.loads(llptx("doctor", "--json", status=status, env=environment).stdout)
    assert answer["ok"] == (status == 0)
    return {check["name"]: check for check in answer["checks"]}


@pytest.mark.parametrize(
    ("layout", "variable"),
    [
        ("installer", "CUDA_HOME"),
        ("installer", "CUDA_PATH"),
        ("conda", "CONDA_PREFIX"),
        ("debian", "CUDA_HOME"),
        ("wheels", "VIRTUAL_ENV"),
    ],
)
def test_layouts(tmp_path, layout, variable):
    prefix = tmp_path / 'a "café" [1]'
    root = mock_toolkit(prefix, layout)
    toolkit = doctor(**{variable: str(prefix)})["toolkit"]
    assert (toolkit["status"], toolkit["version"], toolkit["path"]) == ("ok", "12.4.131", str(root))


def test_a_toolkit_on_the_path_decides_the_architectures_and_libraries(tmp_path, monkeypatch):
    root = mock_toolkit(tmp_path, "installer")
    write(root / "bin/nvcc", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(root / "bin"), prepend=":")
    for variable in ("CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    steps = cc("--dryrun", write("a.cu", ""), "-lcublas").stderr
    assert "kind=ptx,sm=50" in steps
    assert f"-l:libcublas.so.12 -Xlinker -rpath -Xlinker {root}/lib64" in steps
    write("mine/libcublas.so", "")
    assert " -lcublas " in cc("--dryrun", "a.cu", "-Lmine", "-lcublas").stderr


def test_a_partial_toolkit_is_passed_over_with_a_note(tmp_path):
    (mock_toolkit(tmp_path, "installer") / "bin/fatbinary").unlink()
    toolkit = doctor(CUDA_HOME=str(tmp_path))["toolkit"]
    assert toolkit["status"] == "note"
    assert toolkit["remedy"] == f"export CUDA_HOME={toolkit['path']}"
    assert toolkit["path"] != str(tmp_path)


def test_an_old_clang_is_named_with_its_remedy(tmp_path):
    write("clang", "#!/bin/sh\necho 15.0.7\n").chmod(0o755)
    old = {"LLPTX_CLANG": str(tmp_path / "clang")}
    clang = doctor(status=1, **old)["clang"]
    assert (clang["status"], clang["version"]) == ("missing", "15")
    assert clang["remedy"] in llptx("doctor", status=1, env=old).stdout
    assert clang["remedy"] in cc(write("a.cu", ""), status=1, env=old).stderr


def test_doctor_sees_a_driver_and_an_unusable_cache():
    checks = doctor(
        LD_LIBRARY_PATH=findings()["simulator"]["path"], LLPTX_CACHE_DIR=f"{write('file', '')}/x"
    )
    assert checks["driver"]["status"] == "ok"
    assert checks["gpus"]["detail"] == "llptx simulator (sm_90)"
    assert checks["cache"]["status"] == "note"


def test_devices_agrees_with_what_a_program_is_told():
    source = """
        #include <cuda_runtime.h>
        #include <stdio.h>
        int main(void) {
            struct cudaDeviceProp p;
            cudaGetDeviceProperties(&p, 0);
            printf("%s %zu ", p.name, p.totalGlobalMem);
            printf("%d %d", p.multiProcessorCount, p.maxGridSize[2]);
        }"""
    cc("--sim", write("query.c", source))
    only_simulator = {"LLPTX_DEVICE": "sim"}
    (device,) = json.loads(llptx("devices", "--json", env=only_simulator).stdout)["devices"]
    listed = [device[key] for key in ("name", "memory_bytes", "multiprocessors")]
    assert execute() == " ".join(map(str, [*listed, device["largest_grid"][2]]))
    assert "simulator 0: llptx simulator\n" in llptx("devices", env=only_simulator).stdout
    no_gpu = {**ENVIRONMENT, "LLPTX_DEVICE": "gpu"}
    assert "no device is usable" in llptx("devices", status=1, env=no_gpu).stderr
