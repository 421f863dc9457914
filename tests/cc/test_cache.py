"""The cache of precompiled headers saves work, and never changes a result."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.build import LLPTX
from harness.cuda import ENVIRONMENT, cc, execute, findings, kernel_value, launch, write

SOURCE = "#include <library.h>\n__global__ void k(int *p) { *p = value; }\n"

# Stands for clang, and logs each time that it is to precompile headers.
LOGGING_CLANG = """#!/bin/sh
case "$*" in *-emit-pch*) echo >>"$0.log" ;; esac
exec '{clang}' {flags} "$@"
"""


class Site:
    """Two include folders, a clang and a cache. Tests share them, since most then need only the
    upper layer of headers to be made."""

    def __init__(self, root):
        self.front, self.back, self.clang = root / "front", root / "back", root / "clang"
        self.environment = {"LLPTX_CLANG": str(self.clang), "LLPTX_CACHE_DIR": str(root / "cache")}
        self.flags = ["-I", self.front, "-I", self.back]
        self.back.mkdir()
        self.set_clang("")

    def set_clang(self, flags):
        write(self.clang, LOGGING_CLANG.format(clang=findings()["clang"]["path"], flags=flags))
        self.clang.chmod(0o755)

    def precompilations(self):
        """The number since the last call."""
        log = self.clang.with_suffix(".log")
        count = len(log.read_text()) if log.exists() else 0
        log.write_text("")
        return count

    def value(self, *flags, source=SOURCE, **variables):
        time.sleep(0.02)  # a file as new as the build is not cached
        environment = {**self.environment, **variables}
        return kernel_value(write("k.cu", source), *flags, *self.flags, env=environment)

    def cached_value(self, *flags, **variables):
        """The value, after checking that a second build takes all its headers from the cache."""
        value = self.value(*flags, **variables)
        self.precompilations()
        assert self.value(*flags, **variables) == value
        assert self.precompilations() == 0
        return value


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def site(shared_site):
    for header in [*shared_site.front.rglob("*.h"), *shared_site.back.rglob("*.h")]:
        header.unlink()
    return shared_site


def test_an_edited_source_needs_no_headers_made(site):
    write(site.back / "library.h", "const int value = 1;")
    assert site.value() == 1
    assert site.precompilations() > 0
    assert site.value(source="/* New. */\n\n" + SOURCE.replace("= value", "= __LINE__")) == 4
    assert site.precompilations() == 0


def test_a_changed_header_even_with_its_old_size_and_time(site):
    write(site.back / "library.h", '#include "inner.h"')
    inner = write(site.back / "inner.h", "const int value = 1;")
    assert site.cached_value() == 1
    old = inner.stat()
    write(inner, "const int value = 2;")
    os.utime(inner, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert site.value() == 2


def test_a_new_header_that_hides_another(site):
    write(site.back / "library.h", "#include <deep/outer.h>")
    write(site.back / "deep/outer.h", '#include "inner.h"')
    write(site.back / "inner.h", "const int value = 1;")
    assert site.cached_value() == 1
    write(site.front / "inner.h", "const int value = 2;")
    assert site.value() == 2
    write(site.back / "deep/inner.h", "const int value = 3;")
    assert site.value() == 3
    write(site.front / "deep/outer.h", "const int value = 4;")
    assert site.value() == 4


def test_a_header_that_was_only_asked_about(site):
    text = "#if __has_include(<extra/maybe.h>)\nconst int value = 2;\n#else\nconst int value = 1;\n"
    write(site.back / "library.h", text + "#endif")
    assert site.cached_value() == 1
    maybe = write(site.back / "extra/maybe.h", "")
    assert site.value() == 2
    maybe.unlink()
    assert site.value() == 1


def test_a_header_that_appears_beside_the_source(site):
    source = SOURCE.replace("<library.h>", '"library.h"')
    write(site.back / "library.h", "const int value = 1;")
    assert site.cached_value(source=source) == 1
    write("library.h", "const int value = 2;")
    assert site.value(source=source) == 2


def test_a_changed_macro_flag_or_include_path(site, tmp_path):
    text = "#ifndef N\n#define N 0\n#endif\nconst int value = N + __cplusplus / 100;"
    write(site.back / "library.h", text)
    write("other/library.h", "const int value = 7;")
    assert site.cached_value() == 2017
    assert site.value("-DN=1") == 2018
    assert site.value("-std=c++20") == 2020
    assert site.value("-I", tmp_path / "other") == 7
    assert site.value() == 2017


def test_a_changed_variable_or_working_folder(site, monkeypatch):
    write("first/include/library.h", "const int value = 1;")
    write("second/include/library.h", "const int value = 2;")
    monkeypatch.chdir("first")
    assert site.cached_value(CPATH="include") == 1
    monkeypatch.chdir("../second")
    assert site.value(CPATH="include") == 2
    assert site.value(CPATH="../first/include") == 1


def test_a_changed_clang(site):
    text = "#ifdef NEWER\nconst int value = 2;\n#else\nconst int value = 1;\n#endif"
    write(site.back / "library.h", text)
    assert site.cached_value() == 1
    site.set_clang("-DNEWER")
    assert site.value() == 2


def test_headers_that_precompiling_could_change_the_meaning_of(site):
    write(site.back / "step.h", "#error")
    write(site.back / "library.h", "constexpr int value = __COUNTER__ + sizeof __BASE_FILE__;")
    assert site.cached_value() == len("k.cu") + 1
    write(site.back / "library.h", '#define value 1\n#pragma push_macro("value")\n#undef value')
    assert site.value(source=SOURCE.replace("\n", '\n#pragma pop_macro("value")\n', 1)) == 1
    write(site.back / "library.h", "const int value = 5; /* with no guard */")
    assert site.value(source="// \\\n#include <step.h>\n" + SOURCE) == 5


@pytest.mark.parametrize(
    "declaration",
    [
        "static __device__ int variable;",
        "inline __device__ __align__(8) int variable = 0;",
        "namespace { __constant__ int variable; }",
        "#define ON_DEVICE __device__\nstatic ON_DEVICE int variable;\nint f();",
    ],
)
def test_a_device_variable_that_only_a_header_uses_on_the_host(site, declaration):
    write(site.back / "library.h", declaration + "\ninline void *address() { return &variable; }")
    source = """#include <library.h>
        __global__ void k(int *result) { *result = variable; }
        int main() {
            int *value;
            cudaMallocManaged(&value, sizeof *value);
            *value = 42;
            cudaMemcpyToSymbol((const void *)address(), value, sizeof *value);
            k<<<1, 1>>>(value);
            return cudaDeviceSynchronize() + *value;
        }"""
    cc("--sim", write("k.cu", source), *site.flags, env=site.environment)
    execute(status=42)


def test_a_header_of_device_functions_is_precompiled(site):
    header = """#define BOTH __host__ __device__
        struct S { __device__ int operator[](int i) { return i; } };
        static __device__ __attribute__((noinline)) int f() { return 6; }
        #define value f() + S()[1]"""
    write(site.back / "library.h", header)
    assert site.value() == 7
    entries = Path(site.environment["LLPTX_CACHE_DIR"]).rglob("*.pch")
    assert max(entries, key=lambda entry: entry.stat().st_mtime_ns).stat().st_size > 0


def test_a_headers_warning_is_heard_every_time(site):
    write(site.back / "library.h", "#warning beware\nconst int value = 1;")
    time.sleep(0.02)
    for _ in range(2):
        said = cc("-ptx", "-arch=sm_90", write("k.cu", SOURCE), *site.flags, env=site.environment)
        assert said.stderr.count("warning: beware") == 1
        assert said.stderr.startswith("In file included from k.cu:1:")


def test_damaged_entries_only_cost_time(site):
    write(site.back / "library.h", "const int value = 1;")
    assert site.cached_value() == 1
    entries = list(Path(site.environment["LLPTX_CACHE_DIR"]).rglob("*.*"))
    for entry in (entry for entry in entries if entry.suffix == ".pch"):
        old = entry.stat()
        with entry.open("r+b") as file:
            file.write(bytes(min(old.st_size, 1000)))
        os.utime(entry, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert site.value() == 1
    for entry in entries:
        os.truncate(entry, entry.stat().st_size // 2)
    assert site.cached_value() == 1


def test_parallel_builds_make_each_layer_once_even_after_a_kill(site, tmp_path):
    write(site.back / "library.h", "const int value = 3;")
    command = [LLPTX, "cc", "-ptx", "-arch=sm_90", *site.flags, write("k.cu", SOURCE), "-o", "-"]
    environment = {**os.environ, **ENVIRONMENT, **site.environment}
    environment |= {"LLPTX_CACHE_DIR": "fresh", "TMPDIR": str(tmp_path)}
    site.precompilations()
    killed = subprocess.Popen(command, env=environment, start_new_session=True)
    while not site.clang.with_suffix(".log").read_text() and killed.poll() is None:
        time.sleep(0.01)
    os.killpg(killed.pid, signal.SIGKILL)
    killed.wait()
    site.precompilations()
    builds = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(3)]
    assert [launch(build.communicate()[0].decode()) for build in builds] == [3, 3, 3]
    assert site.precompilations() == 2


def test_the_cache_is_bounded_and_drops_the_oldest_of_its_own_files(site):
    cache = Path(site.environment["LLPTX_CACHE_DIR"])
    write(site.back / "library.h", "const int value = 1;")
    assert site.value() == 1
    other = write(cache / "a.pch", "not ours")
    stale = next(cache.rglob("*.stamps")).with_name("0.pch")
    stale.write_bytes(bytes(40 << 20))
    os.utime(stale, (0, 0))
    write(site.back / "library.h", "const int value = 2;")
    assert site.cached_value(LLPTX_CACHE_SIZE="40M") == 2
    assert sum(entry.stat().st_size for entry in cache.rglob("*.*")) <= 40 << 20
    assert other.exists()
    assert not stale.exists()
    assert "LLPTX_CACHE_SIZE" in cc("k.cu", env={"LLPTX_CACHE_SIZE": "big"}, status=2).stderr


def test_the_same_object_from_a_cold_warm_full_or_unusable_cache():
    source = """#include <array>
        static __device__ std::array<int, 2> table;
        __global__ void k(int i) { table = {i}; }
        void start() { k<<<1, 1>>>(std::array<int, 3>{}.size()); }"""
    write("k.cu", source)
    write("file", "")
    settings = [{}, {}, {"LLPTX_CACHE_DIR": "file/cache"}]
    settings.append({"LLPTX_CACHE_DIR": "full", "LLPTX_CACHE_SIZE": "1M"})
    objects = set()
    for number, setting in enumerate(settings):
        flags = ["-g", "-lineinfo", "-arch=sm_90", "-dc", "k.cu", "-o", f"{number}.o"]
        assert not cc(*flags, env={"LLPTX_CACHE_DIR": "cache", **setting}).stderr
        objects.add(Path(f"{number}.o").read_bytes())
    assert len(objects) == 1
