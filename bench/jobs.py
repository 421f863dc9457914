"""Compile jobs. In a folder of them, each .ll or .bc file is a job, unless its folder has a file
named `options`: then that folder is one job, whose modules are linked."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench import prepare


@dataclass(frozen=True)
class Job:
    group: str  # the folder that holds it
    name: str
    modules: list[Path]
    options: list[str]  # in libNVVM's spelling


def find_jobs(folder: Path) -> list[Job]:
    default = f"-arch={prepare.ARCHITECTURE.replace('sm', 'compute')}"
    files = [path for path in folder.iterdir() if path.suffix in (".ll", ".bc") and path.is_file()]
    files.sort(key=lambda path: (len(path.name), path.name))  # 2.ll links before 10.ll
    if (folder / "options").is_file():
        options = (folder / "options").read_text(encoding="utf-8-sig").split()
        if not any(option.startswith("-arch") for option in options):
            options.append(default)
        return [Job(folder.resolve().parent.name, folder.name, files, options)]
    jobs = [Job(folder.resolve().name, path.name, [path], [default]) for path in files]
    for child in sorted(folder.iterdir()):
        if child.is_dir():
            jobs += find_jobs(child)
    return jobs


# For compute_100, libNVVM 13.0 reads a dialect that is two releases older than clang 22's. These
# spellings mean the same, and all three compilers take them.
_LAYOUT = (
    "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64"
    "-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
)
_OLDER_SPELLINGS = (
    (r"captures\(none\)", "nocapture"),
    (r"captures\([^)]*\)|\bdead_on_return\b|\bnocreateundeforpoison\b", ""),
    (r"(call void @llvm\.lifetime\.\w+\.p0\()", r"\1i64 -1, "),
    (r"(declare void @llvm\.lifetime\.\w+\.p0\()", r"\1i64, "),
    (r"barrier\.cta\.sync\.aligned\.all\(i32( 0)?\)", "barrier0()"),
    (r"target datalayout = .*", f'target datalayout = "{_LAYOUT}"'),
    (r"\Z", "!nvvmir.version = !{!1000000}\n!1000000 = !{i32 2, i32 0}\n"),
)


def _respelled(group: str, source: Path, folder: Path) -> Job:
    text = source.read_text()
    for pattern, older in _OLDER_SPELLINGS:
        text = re.sub(pattern, older, text)
    module = folder / source.name
    module.write_text(text)
    return Job(group, source.stem, [module], ["-arch=compute_100"])


def own_jobs(folder: Path) -> list[Job]:
    """Writes a job for each benchmark kernel into the folder, and one for a Thrust program."""
    jobs = [_respelled("kernels", prepare.ir_path(name), folder) for name in prepare.kernel_names()]
    if thrust := prepare.thrust_ir():
        jobs.append(_respelled("thrust", thrust, folder))
    return jobs
