"""Reads the DWARF in PTX's sections into a tree of entries."""

import enum
import re
from dataclasses import dataclass, field


class Tag(enum.IntEnum):
    ARRAY = 0x01
    CLASS = 0x02
    ENUMERATION = 0x04
    PARAMETER = 0x05
    BLOCK = 0x0B
    MEMBER = 0x0D
    POINTER = 0x0F
    REFERENCE = 0x10
    STRUCTURE = 0x13
    UNION = 0x17
    VARIANT = 0x19
    INHERITANCE = 0x1C
    INLINED = 0x1D
    BASE = 0x24
    FUNCTION = 0x2E
    VARIANT_PART = 0x33
    VARIABLE = 0x34


class At(enum.IntEnum):
    LOCATION = 0x02
    NAME = 0x03
    BYTE_SIZE = 0x0B
    BIT_SIZE = 0x0D
    LOW_PC = 0x11
    HIGH_PC = 0x12
    DISCRIMINANT = 0x15
    DISCRIMINANT_VALUE = 0x16
    CONSTANT = 0x1C
    ORIGIN = 0x31
    ADDRESS_CLASS = 0x33
    COUNT = 0x37
    MEMBER_LOCATION = 0x38
    ENCODING = 0x3E
    TYPE = 0x49
    CALL_LINE = 0x59
    BIT_OFFSET = 0x6B


@dataclass(eq=False)
class Entry:
    tag: int
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def __getitem__(self, name):
        return self.attributes.get(name)

    @property
    def name(self):
        return (self[At.ORIGIN] or self)[At.NAME]

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


class Bytes:
    """Numbers of one byte each. A name takes up the bytes of its address."""

    def __init__(self, items):
        self.items, self.at = items, 0

    def __bool__(self):
        return self.at < len(self.items)

    def take(self, count):
        self.at += count
        assert self.at <= len(self.items)
        return self.items[self.at - count : self.at]

    def fixed(self, size):
        items = self.take(size)
        return items[0] if isinstance(items[0], str) else int.from_bytes(bytes(items), "little")

    def leb128(self, signed=False):
        number = shift = 0
        while True:
            byte = self.fixed(1)
            number, shift = number | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return number - (1 << shift) if signed and byte & 0x40 else number

    def string(self):
        return bytes(self.take(self.items.index(0, self.at) + 1 - self.at)[:-1]).decode()


def _section(ptx, name):
    body = re.search(rf"\.section \.debug_{name}\n{{\n(.*?)}}", ptx, re.DOTALL)[1]
    items = []
    for bits, text in re.findall(r"\.b(\d+) (.*)", body):
        items += map(int, text.split(",")) if bits == "8" else [text] * (int(bits) // 8)
    return Bytes(items)


def _value(data, form):
    if form == 0x08:
        return data.string()
    if form == 0x0A:
        return data.take(data.fixed(1))
    if form == 0x0D:
        return data.leb128(signed=True)
    return data.fixed({0x01: 8, 0x05: 2, 0x06: 4, 0x07: 8, 0x0B: 1, 0x0C: 1, 0x13: 4}[form])


def read_unit(ptx):
    data, shapes = _section(ptx, "abbrev"), {}
    while code := data.leb128():
        head = data.leb128(), data.fixed(1)
        shapes[code] = *head, list(iter(lambda: (data.leb128(), data.leb128()), (0, 0)))

    data = _section(ptx, "info")
    assert data.fixed(4) == len(data.items) - 4
    data.take(7)
    path, entries, references = [Entry(0)], {}, []
    while data:
        offset, code = data.at, data.leb128()
        if not code:
            path.pop()
            continue
        tag, has_children, attributes = shapes[code]
        entry = entries[offset] = Entry(tag, {at: _value(data, form) for at, form in attributes})
        references += [(entry, at) for at, form in attributes if form == 0x13]
        path[-1].children.append(entry)
        path += [entry] * has_children
    for entry, at in references:
        entry.attributes[at] = entries[entry[at]]
    (root,) = path
    return root.children[0]
