"""Python runs this at the start of each interpreter that descends from one that uses llptx."""

import importlib.machinery
import importlib.util
import os
import sys


def _run_hidden_sitecustomize() -> None:
    """Runs the module of the same name that this one keeps Python from finding."""
    here = os.path.dirname(__file__)  # noqa: PTH120 (pathlib is slow to import)
    later = sys.path[sys.path.index(here) + 1 :]
    spec = importlib.machinery.PathFinder.find_spec(__name__, later)
    if spec and spec.loader:
        sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


# The interpreter may belong to another environment, which lacks llptx.
if importlib.util.find_spec("llptx"):
    importlib.import_module("llptx._clients").use_as_inherited()
_run_hidden_sitecustomize()
