"""Runs an unchanged program, with numba-cuda and Triton compiling through llptx."""

import argparse
import os
import sys

import llptx
from llptx._clients import CLIENTS, use_once_imported


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m llptx",
        usage="%(prog)s [-h] [--version] (SCRIPT | -m MODULE | -c CODE) [ARG ...]",
        description=__doc__,
    )
    parser.add_argument("--version", action="version", version=f"llptx {llptx.__version__}")
    command = sys.argv[1:]
    if not command:
        parser.error("name a script")
    if command[0] in ("-h", "--help", "--version"):
        parser.parse_args(command[:1])
    if command[0].startswith("-") and command[0][:2] not in ("-", "-m", "-c"):
        parser.error(f"unknown option {command[0]}")
    if sys.flags.ignore_environment or sys.flags.no_site:
        parser.error("Python's -E, -I and -S would keep the program from finding llptx")
    flags = sys.orig_argv[1 : -len(command)]
    del flags[-2 if flags[-1] == "llptx" else -1 :]  # `-m llptx` or `-mllptx`
    for client in CLIENTS:
        use_once_imported(client)
    # A new interpreter inherits the hooks, and runs the program exactly as `python` would.
    os.execv(sys.executable, [sys.executable, *flags, *command])


main()
