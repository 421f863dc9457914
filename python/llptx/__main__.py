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
    for client in CLIENTS:
        use_once_imported(client)
    # A new interpreter inherits the hooks, and runs the program exactly as `python` would.
    own_flags = sys.orig_argv[1 : -len(command) - 2]
    os.execv(sys.executable, [sys.executable, *own_flags, *command])


main()
