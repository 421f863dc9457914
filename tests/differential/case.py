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

    def difference(self, result: bytes) -> str | None:
        """Describes the first word of the buffer that is wrong, if there is one."""
        wrong = int.from_bytes(result, "little") & int.from_bytes(self.defined, "little")
        wrong ^= int.from_bytes(self.expected, "little")
        if not wrong:
            return None
        start = ((wrong & -wrong).bit_length() - 1) // 64 * 8
        got, expected = (data[start : start + 8][::-1].hex() for data in (result, self.expected))
        return f"the word at byte {start} is 0x{got}, not 0x{expected}"
