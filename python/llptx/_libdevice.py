"""Finds NVIDIA's maths library."""

import functools
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

_IN_TOOLKIT = "nvvm/libdevice/libdevice.10.bc"


def _candidates() -> Iterator[Path]:
    for variable in "CUDA_HOME", "CUDA_PATH":
        if prefix := os.environ.get(variable):
            yield Path(prefix, _IN_TOOLKIT)
    for folder in sys.path:
        yield from sorted(Path(folder).glob(f"nvidia/*/{_IN_TOOLKIT}"))
        yield Path(folder, "triton/backends/nvidia/lib/libdevice.10.bc")
    yield Path(sys.prefix, _IN_TOOLKIT)
    if ptxas := shutil.which("ptxas"):
        yield Path(ptxas).resolve().parent.parent / _IN_TOOLKIT
    for prefix in "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda":
        yield Path(prefix, _IN_TOOLKIT)


@functools.cache
def find_libdevice() -> Path | None:
    return next((path for path in _candidates() if os.access(path, os.R_OK)), None)
