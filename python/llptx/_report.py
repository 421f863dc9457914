"""Tells the user which compiler got each kernel, if LLPTX_LOG names a file to append that to."""

import os
from pathlib import Path


def report(event: str) -> None:
    if path := os.environ.get("LLPTX_LOG"):
        with Path(path).open("a", encoding="utf-8") as log:
            log.write(f"llptx: {event}\n")
