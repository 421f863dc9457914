"""Our declarations of the runtime API and the driver API, against NVIDIA's own."""

import json
import re

import pytest

from harness import tools
from harness.build import ROOT, SIMULATOR, run

SOURCES = ROOT / "runtime" / "cudart"
OUR_FLAGS = ["-D_GNU_SOURCE", "-I", ROOT / "runtime", "-I", ROOT / "src"]
OUR_HEADERS = '#include "cudart/types.h"\n#include "cudart/properties.h"\n'
THEIR_HEADERS = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <cuda_profiler_api.h>\n"


def in_toolkit(*names):
    return tools.in_toolkit(*names) or pytest.skip(f"the CUDA toolkit has no {names[0]}")


def their_flags():
    return ["-w", "-I", in_toolkit("include/cuda_profiler_api.h").parent]


def clang(*arguments, source=""):
    return run(tools.need("clang-22"), *arguments, stdin=source).stdout


def members(record):
    """The path of each field, also of those in a nested struct or union."""
    nested = []
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            nested = members(node)
        elif node["kind"] == "FieldDecl":
            yield node["name"]
            yield from (f"{node['name']}.{path}" for path in nested)
            nested = []


def facts():
    """An expression for each size, offset and constant that our headers state."""
    flags = ["-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json", *OUR_FLAGS]
    for node in json.loads(clang(*flags, "-", source=OUR_HEADERS))["inner"]:
        name = node.get("name", "")
        if node["kind"] == "EnumDecl":
            yield from (constant["name"] for constant in node["inner"] if "name" in constant)
        elif node.get("completeDefinition") and name.startswith(("cu", "CU", "dim3")):
            yield f"sizeof({name})"
            for path in members(node):
                yield f"__builtin_offsetof({name}, {path})"
                yield f"sizeof((({name} *)0)->{path})"


def test_layouts_and_constants():
    expressions = list(facts())
    probe = "".join(f"long fact_{i} = {text};\n" for i, text in enumerate(expressions))

    def values(flags, headers):
        ir = clang("-xc++", "-S", "-emit-llvm", "-o-", *flags, "-", source=headers + probe)
        return dict(zip(expressions, re.findall(r"@fact_\d+ = .* i64 (-?\d+)", ir), strict=True))

    assert len(expressions) > 500
    assert values(OUR_FLAGS, OUR_HEADERS) == values(their_flags(), THEIR_HEADERS)


def signatures(ir, keyword):
    """How each function is called, as the IR's types say it."""
    noise = r" ?(dso_local|noundef|dead_on_unwind|noalias|writable|align \d+|%\d+)"
    pattern = rf"^{keyword} (.*) @(cu(?:da|[A-Z])\w+)(\(.*\))"
    found = re.findall(pattern, re.sub(noise, "", ir), re.MULTILINE)
    return {name: result + parameters for result, name, parameters in found}


def test_signatures():
    files = [file for file in SOURCES.rglob("*.c") if file.name != "unsupported.c"]
    ir = "".join(clang("-S", "-emit-llvm", "-o-", *OUR_FLAGS, file) for file in files)
    ours = signatures(ir, "define")
    uses = "".join(f"void *use_{name} = {name};\n" for name in ours)
    flags = ["-xc", "-S", "-emit-llvm", "-o-", *their_flags()]
    assert len(ours) > 150
    assert ours == signatures(clang(*flags, "-", source=THEIR_HEADERS + uses), "declare")


def exports(library):
    listing = run("nm", "--dynamic", "--defined-only", "--with-symbol-versions", library)
    return set(re.findall(r" T (\S+)", listing.stdout))


@pytest.mark.parametrize("macros", [[], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]])
def test_the_simulator_has_every_function_of_cuda_h_with_its_signature(macros):
    flags = ["-xc", *macros, *their_flags()]
    header = clang("-E", *flags, "-", source="#include <cuda.h>")
    names = set(re.findall(r"(?<!inline )CUresult\s+(cu\w+)\(", header))
    assert names - exports(SIMULATOR) == set()

    def declared(flags, text, names):
        uses = "".join(f"void *use_{name} = {name};\n" for name in names)
        ir = clang("-S", "-emit-llvm", "-o-", *flags, "-", source=text + uses)
        return signatures(ir, "declare") | signatures(ir, "define")

    source = (ROOT / "sim/driver/per_thread.c").read_text()
    names -= set(re.findall(r"NO\((\w+)", (ROOT / "sim/driver/unsupported.c").read_text()))
    ours = declared(["-xc", *OUR_FLAGS, "-I", ROOT], source, names)
    assert len(names) > 200
    theirs = declared(flags, "#include <cuda.h>\n", names)
    assert [name for name in names if ours[name] != theirs[name]] == []


def test_exports_what_nvidias_library_does():
    theirs = in_toolkit("lib64/libcudart.so.13", "lib/libcudart.so.13")
    assert exports(SIMULATOR.with_name("libcudart.so.13")) == exports(theirs)
