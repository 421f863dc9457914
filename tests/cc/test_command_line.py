"""nvcc's options reach the right tool, and wrong ones are refused."""

import re
from pathlib import Path

import pytest

from harness.build import run
from harness.cuda import cc, write
from harness.tools import need


def expansion(text, *flags, env=None):
    """What the preprocessor makes of a line of C."""
    return cc("-E", "-P", write("macros.c", text), *flags, env=env).stdout.strip()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["-DA=1", "-D", "B"], "1 1"),
        (["--define-macro=A=2,B=3"], "2 3"),
        (["-DA=f(x,y)", '-DB="a, b"'], 'f(x,y) "a, b"'),
        (["-DA=x\\,y", "-DB=1,2"], "x,y 1,2"),
        (["-DA=$(touch x); `y`", "-DB", "-UB"], "$(touch x); `y` B"),
        (["-Xcompiler", "-DA=1,-DB=2"], "1 2"),
        (["-Xcompiler", ',"-DA=1","-DB=2"'], "1 2"),
        (['--compiler-options="-DA=1 -DB=2"'], "1 2"),
    ],
)
def test_macros(flags, expected):
    assert expansion("A B", *flags) == expected


def test_include_folders_and_files():
    write("one/a.h", "first")
    write("it's two/b.h", "second")
    write("three/c.h", "third")
    write("early.h", "zeroth")
    flags = [
        "-I",
        "none,one",
        "-isystem=it's two",
        "--include-path",
        "three",
        "-include",
        "early.h",
    ]
    text = "#include <a.h>\n#include <b.h>\n#include <c.h>"
    assert expansion(text, *flags).split() == ["zeroth", "first", "second", "third"]


def test_options_files_and_variables_keep_their_order():
    write("inner file", "-DC=3")
    write("outer", '\ufeff-UA -DA="1 + 1"\r\n"@inner file" -DD=0')
    variables = {"NVCC_PREPEND_FLAGS": "-DA=0 -DB=2", "NVCC_APPEND_FLAGS": "-UD"}
    assert expansion("A B C D", "--options-file", "outer", env=variables) == "1 + 1 2 3 D"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--frobnicate", "unknown option '--frobnicate'"),
        ("-o", "'-o' needs a value"),
        ("-ptx -cubin", "ask for different outputs"),
        ("-rdc=maybe", "takes one of true, false"),
        ("-maxrregcount=many", "takes a number"),
        ("-optix-ir", "is not supported"),
        ("-m32", "64-bit"),
        ("a.cuh", "is a header"),
        ("-device-stack-protector=true", "is not supported"),
        ("-x fortran", "takes one of"),
        ("@loop", "name itself"),
        ("-c b.cu -o both.o", "two outputs would both be 'both.o'"),
        ("-c folder/a.cu", "two outputs would both be 'a.o'"),
        ("-o a.cu", "'a.cu'"),
        ("-o b.cu", "would replace the source file 'b.cu'"),
        ("-c -MD -MF a.cu", "would destroy the input 'a.cu'"),
    ],
)
def test_wrong_usage(flags, message):
    sources = [write(name, "int x;") for name in ("a.cu", "b.cu", "folder/a.cu")]
    write("loop", "@loop")
    assert message in cc("a.cu", *flags.split(), status=2).stderr
    assert all(source.read_text() == "int x;" for source in sources)


def test_every_option_of_nvcc_is_known():
    manual = run(need("nvcc"), "--help").stdout
    options = re.findall(r"^(--[\w-]+).*? +\((-[\w-]+)\)", manual, re.MULTILINE)
    assert len(options) > 100
    for long, short in options:
        assert "unknown option" not in cc("-h", long, "64", short, "64", status=None).stderr


def test_options_reach_c_sources_as_they_do_for_nvcc():
    assert expansion("__CUDA_ARCH_LIST__", "-arch=sm_80") == "800"
    write("warns.c", "#warning beware\nint main(void) { return 7; }")
    assert "beware" in cc("-c", "-Werror", "all-warnings", "warns.c", status=1).stderr
    cc("-E", "-w", "warns.c", "-o", "ready.i")
    cc("-c", "ready.i")
    assert " T main" in run("nm", "ready.o").stdout
    cc("-MMD", "-w", "warns.c", "-cudart=none", "-o", "app.bin")
    assert Path("app.d").read_text() == "app.bin : warns.c\n"


def test_the_last_word_on_relocatable_code_counts():
    write("k.ll", "define ptx_kernel void @k() {\n  ret void\n}\n")
    flags = ["--dryrun", "-arch=sm_90", "-res-usage", "-device-stack-protector=false", "k.ll"]
    assert "--compile-only" not in cc(*flags, "-rdc=true", "-dw").stderr
    assert re.search(r"nvlink .* -v ", cc(*flags, "-rdc=true").stderr)


def test_missing_inputs():
    assert "no input file" in cc("-c", status=2).stderr
    assert "cannot read 'gone.cu'" in cc("gone.cu", status=1).stderr
    Path("folder.cu").mkdir()
    assert "Is a directory" in cc("folder.cu", status=1).stderr


def test_a_dry_run_shows_each_tools_options_and_makes_nothing():
    flags = ["-arch=sm_90", "-lineinfo", "-maxrregcount=40", "-Xptxas", "-O1,-dlcm=ca"]
    flags += ["-Xlinker=-z,now", "-forward-unknown-to-host-compiler", "--odd", "-ccbin", "gcc"]
    steps = cc("--dryrun", write("a.cu", ""), *flags, "-diag-suppress", 177).stderr.splitlines()
    ptxas, link = next(step for step in steps if "bin/ptxas" in step), steps[-1]
    assert "--generate-line-info -maxrregcount 40 -O1 -dlcm=ca" in ptxas
    assert link.split()[1].endswith("/gcc")
    assert all(word in link for word in ("--odd", "-Xlinker -z -Xlinker now", "-lstdc++"))
    assert list(Path().iterdir()) == [Path("a.cu")]


def test_kept_files_can_be_built_further():
    write("k.cu", "__global__ void k() {}")
    cc("-c", "-arch=sm_90", "k.cu", "--keep", "--keep-dir", "kept")
    Path("out").mkdir()
    cc("-cubin", "-arch=sm_90", "kept/k.ptx", "-odir", "out")
    assert Path("out/k.cubin").read_bytes() == Path("kept/k.sm_90.cubin").read_bytes()
    run("objcopy", "-O", "binary", "-j", ".nv_fatbin", "k.o", "embedded")
    assert Path("embedded").read_bytes() == Path("kept/k.fatbin").read_bytes()


SIDES = """#include <stdio.h>
#ifdef __CUDA_ARCH__
#include "for device.h"
#else
#include "for$host#.h"
#endif
"""


def test_make_reads_a_depfile_with_the_headers_of_both_sides():
    headers = [write("for device.h", ""), write("for$host#.h", "")]
    cc("-c", "-arch=sm_90", "-MMD", "-MP", write("a b.cu", SIDES), "-o", "my out.o")
    assert "stdio.h" not in Path("my out.d").read_text()
    write("Makefile", "include my\\ out.d\nmy\\ out.o: ; false")
    run("make", "-q", "my out.o")
    for header in headers:
        run("make", "-q", "-W", header, "my out.o", status=1)
    cc("-c", "-arch=sm_90", "-MD", "-MT", "goal", "-MF", "all.d", "a b.cu")
    rule = Path("all.d").read_text()
    assert rule.startswith("goal : a\\ b.cu ")
    assert "/stdio.h" in rule


def test_preprocessing_shows_the_devices_view_and_then_the_hosts():
    write("for device.h", "int on_device = __CUDA_ARCH__;")
    write("for$host#.h", "int on_host;")
    text = cc("-E", "-arch=sm_80", write("a.cu", SIDES)).stdout
    assert text.index("on_device = 800") < text.index("\n#if 0\n") < text.index("on_host;")
    assert cc("-MM", write("plain.c", '#include "for device.h"')).stdout.split() == [
        *("plain.o", ":", "plain.c", "\\", "for\\", "device.h")
    ]
