"""Makes numba-cuda and Triton compile through llptx, in this process and in those that it starts.

TorchInductor and multiprocessing compile in new interpreters. Those inherit a variable that names
the clients, and a path on which they find _startup/sitecustomize.py, which reads it.
"""

import functools
import importlib
import os
import sys
from pathlib import Path

from llptx._imports import when_imported

# For each client, the module that its hook must wait for. The hook is `install` in llptx._NAME.
CLIENTS = {"numba": "numba.cuda", "triton": "triton"}

_VARIABLE = "LLPTX_CLIENTS"
_STARTUP = str(Path(__file__).resolve().with_name("_startup"))


def _put_first(variable: str, item: str, separator: str) -> None:
    items = os.environ[variable].split(separator) if os.environ.get(variable) else []
    os.environ[variable] = separator.join([item, *(each for each in items if each != item)])


@functools.cache
def _install(client: str) -> None:
    importlib.import_module(f"llptx._{client}").install()


@functools.cache
def use_once_imported(client: str) -> None:
    when_imported(CLIENTS[client], lambda: _install(client))
    _put_first(_VARIABLE, client, ",")
    _put_first("PYTHONPATH", _STARTUP, os.pathsep)
    # TorchInductor makes its workers' PYTHONPATH from sys.path.
    if _STARTUP not in sys.path:
        sys.path.insert(1, _STARTUP)


def use_as_inherited() -> None:
    for client in CLIENTS.keys() & os.environ.get(_VARIABLE, "").split(","):
        use_once_imported(client)


def _use(client: str) -> None:
    importlib.import_module(CLIENTS[client])
    use_once_imported(client)


def use_in_numba() -> None:
    """Makes numba-cuda compile through llptx. Call it before defining kernels.

    Link-time optimization, which needs NVIDIA's compiler, becomes the default only for kernels
    that link CUDA sources or LTO code.
    """
    _use("numba")


def use_in_triton() -> None:
    """Makes Triton, and so torch.compile, compile through llptx. Call it before either runs."""
    _use("triton")
