"""One program and the memory that it must leave."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """A module with a kernel named `kernel`, to be run as one block. All its memory is one buffer.

    An argument is an offset into that buffer, or else the bytes of a value. `defined` has 0xFF for
    each byte that the program defines, and `expected` has zero for the others.
    """

    name: str
    module: bytes
    threads: int
    arguments: tuple[int | bytes, ...]
    initial: bytes
    expected: bytes
    defined: bytes
