"""Building, linking, binaries and the cache."""

import ctypes
import time

import numpy as np
import pytest

from harness import opencl
from harness.opencl import OpenclError, call, create, number, text


def value_of(cl, program):
    buffer = cl.buffer(np.int32([0]))
    cl.launch(cl.kernel(program, "k", buffer), (1,))
    return cl.read(buffer, np.int32([0]))[0]


def binary_of(program):
    room = ctypes.create_string_buffer(number("clGetProgramInfo", program, 0x1165))
    call("clGetProgramInfo", program, 0x1166, 8, (ctypes.addressof(room),), None)
    return room.raw


def storing(value):
    return f"kernel void k(global int *out) {{ *out = {value}; }}"


@pytest.mark.parametrize(
    ("source", "options", "code", "log"),
    [
        ("\n" + storing("missing"), "", -11, ":2:41: error: use of undeclared identifier"),
        ("int f(void);" + storing("f()"), "", -11, "'f' is used, but is not defined"),
        (storing(1), "-fplugin=x", -43, "'-fplugin=x' is unknown"),
        (storing(1), "-D", -43, "'-D' is unknown or incomplete"),
        ("#warning heed\n", "-Werror", -11, "heed"),
    ],
)
def test_failures(cl, source, options, code, log):
    with pytest.raises(OpenclError) as failure:
        cl.build(source, options)
    assert failure.value.code == code
    assert log in failure.value.log


def test_source_as_people_save_it(cl):
    source = "\ufeff#define A \\\r\n 4 // é\r\n" + storing("A + sizeof(TEXT)")
    assert value_of(cl, cl.build(source, "-D 'TEXT=\"a $b\"'")) == 9


def test_binary(cl):
    binary = binary_of(cl.build(storing(5)))
    assert value_of(cl, cl.build(cl.from_binary(binary))) == 5
    assert value_of(cl, cl.from_binary(binary)) == 5
    for damaged in binary[:-9], binary[1:], binary.replace(b"global 8", b"global 4"):
        with pytest.raises(OpenclError, match="-42"):
            cl.from_binary(damaged)
    with pytest.raises(OpenclError, match="clBuildProgram gave -42"):
        cl.build(cl.from_binary(binary.replace(b"ret;", b"wrong;")))


def test_compile_and_link(cl):
    def compiled(source):
        program, header = cl.source(source), cl.source("int twice(int);\n#define N 21\n")
        call("clCompileProgram", program, 0, None, "-g", 1, [header], [b"a/b.h"], None, None)
        return program

    def link(options, *parts):
        arguments = cl.context, 0, None, options, len(parts), list(parts), None, None
        return create("clLinkProgram", *arguments)

    user = compiled('#include "a/b.h"\n' + storing("twice(N)"))
    library = link(
        "-create-library", compiled("int twice(int x) { return x * (get_work_dim() + 1); }")
    )
    assert number("clGetProgramBuildInfo", library, cl.device, 0x1184) == 2
    whole = link("", user, cl.from_binary(binary_of(library)))
    assert value_of(cl, whole) == 42
    assert b".loc" in binary_of(whole)
    for parts in (user,), (user, library, library):
        with pytest.raises(OpenclError, match="-17"):
            link("", *parts)


def test_queries(cl):
    program = cl.build(
        """
        typedef image2d_t Picture;
        kernel void first() {}
        __attribute__((vec_type_hint(uint4), reqd_work_group_size(2, 3, 4)))
        kernel void k(global const volatile uint *restrict p, local float4 *l, Picture i) {}""",
        "-cl-kernel-arg-info",
    )
    assert text("clGetProgramInfo", program, 0x1168) == "first;k"
    kernel = cl.kernel(program, "k")
    attributes = text("clGetKernelInfo", kernel, 0x1195)
    assert attributes == "reqd_work_group_size(2,3,4) vec_type_hint(uint4)"
    assert text("clGetKernelInfo", cl.kernel(cl.from_binary(binary_of(program)), "k"), 0x1195) == ""
    facts = [
        [read("clGetKernelArgInfo", kernel, i, 0x1196 + n) for i in range(3)]
        for n, read in enumerate([number, number, text, number, text])
    ]
    assert facts == [
        [0x119B, 0x119C, 0x119B],
        [0x11A3, 0x11A3, 0x11A0],
        ["uint*", "float4*", "Picture"],
        [7, 0, 0],
        ["p", "l", "i"],
    ]
    assert opencl.status("clBuildProgram", program, 0, None, "", None, None) == -59


def test_cache(cl, tmp_path, monkeypatch):
    monkeypatch.setenv("LLPTX_CACHE_DIR", str(tmp_path / "cache"))

    def save(path, contents):
        path.parent.mkdir(exist_ok=True)
        path.write_text(contents)
        time.sleep(0.02)  # a file as new as a build does not vouch for it

    def build(options=""):
        return cl.build(source, f'-I "{tmp_path}/first one" -I {tmp_path}/second {options}')

    source = '#include "n.h"\n#warning heed\n' + storing("N")
    save(tmp_path / "second/n.h", "#define N 1\n")
    assert value_of(cl, build()) == 1
    with monkeypatch.context() as patch:
        patch.setenv("LLPTX_CLANG", "/nowhere")
        assert value_of(cl, build()) == 1
        assert "heed" in cl.log(build())
        with pytest.raises(OpenclError, match="needs clang"):
            build("-DOTHER")
    save(tmp_path / "second/n.h", "#define N 2\n")
    assert value_of(cl, build()) == 2
    save(tmp_path / "first one/n.h", "#define N 3\n")
    assert value_of(cl, build()) == 3
    for entry in tmp_path.glob("cache/*/*.program"):
        entry.write_bytes(entry.read_bytes().replace(b", 3;", b", 4;"))
    assert value_of(cl, build()) == 3
