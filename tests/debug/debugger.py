"""A debugger that needs no GPU. Its breakpoint is PTX, put in at the start of a line, that copies
variables out from wherever the DWARF says they are."""

import re
import struct

from debug.dwarf import At, Bytes, Tag, read_unit
from harness.device import Buffer, Module, u32

SPACES = {4: "const", 5: "global", 6: "local", 8: "shared"}
LOCAL, GENERIC = 6, 12
OPTIMIZED_OUT = "<optimized out>"
TRACE = ".visible .global .u64 trace[1024];\n"


def _underlying(type_):
    while type_[At.TYPE] and not type_[At.BYTE_SIZE] and not _is_pointer(type_):
        if type_.tag == Tag.ARRAY:
            break
        type_ = type_[At.TYPE]
    return type_


def _is_pointer(type_):
    return type_.tag in (Tag.POINTER, Tag.REFERENCE)


def _size(type_):
    type_ = _underlying(type_)
    if type_.tag != Tag.ARRAY:
        return 8 if _is_pointer(type_) else type_[At.BYTE_SIZE]
    size = _size(type_[At.TYPE])
    for dimension in type_.children:
        size *= dimension[At.COUNT]
    return size


def _scalar(type_, bits, width):
    encoding = _underlying(type_[At.TYPE] or type_)[At.ENCODING] if not _is_pointer(type_) else 0
    if encoding == 4:
        return struct.unpack("<f" if width == 32 else "<d", bits.to_bytes(width // 8, "little"))[0]
    if encoding in (5, 6) and bits >> width - 1:
        bits -= 1 << width
    names = {child[At.CONSTANT]: child.name for child in type_.children}
    return names.get(bits, bits)


def _read_array(element, counts, offset, load):
    if not counts:
        return _read(element, offset, load)
    stride = _size(element)
    for count in counts[1:]:
        stride *= count
    return [_read_array(element, counts[1:], offset + i * stride, load) for i in range(counts[0])]


def _read_member(member, offset, load):
    if width := member[At.BIT_SIZE]:
        byte, shift = divmod(member[At.BIT_OFFSET], 8)
        bits = load(offset + byte, 1) >> shift & (1 << width) - 1
        return _scalar(_underlying(member[At.TYPE]), bits, width)
    distance = Bytes(member[At.MEMBER_LOCATION][1:]).leb128()
    return _read(member[At.TYPE], offset + distance, load)


def _read(type_, offset, load):
    """A value, whose bytes `load(offset, size)` gives."""
    type_ = _underlying(type_)
    if type_.tag == Tag.ARRAY:
        counts = [dimension[At.COUNT] for dimension in type_.children]
        return _read_array(type_[At.TYPE], counts, offset, load)
    if type_.tag in (Tag.STRUCTURE, Tag.CLASS, Tag.UNION):
        return {
            member.name or member[At.TYPE].name: _read_member(member, offset, load)
            for member in type_.children
            if member[At.MEMBER_LOCATION] or member[At.BIT_SIZE]
        }
    return _scalar(type_, load(offset, _size(type_)), 8 * _size(type_))


def _address_code(variable):
    """PTX that leaves the variable's generic address in %at."""
    expression = Bytes(variable[At.LOCATION])
    assert expression.fixed(1) == 0x03
    symbol, lines, spaces = expression.fixed(8), [], []
    while expression:
        operation, number = expression.fixed(1), expression.leb128()
        if operation == 0x23:
            lines.append(f"add.u64 %at, %at, {number};")
        else:
            assert (operation, expression.take(2)) == (0x10, [0x16, 0x18])
            lines.append("ld.u64 %at, [%at];")
            spaces.append(number)
    first, *others = [*spaces, variable[At.ADDRESS_CLASS]]
    assert set(others) <= {GENERIC}
    return [f"cvta.{SPACES[first]}.u64 %at, {symbol};", *lines]


class Debugger:
    """For PTX with a `kernel(int *out, int n)`, which runs in one thread."""

    def __init__(self, ptx):
        self.ptx = ptx
        self.unit = read_unit(ptx)

    def line_starts(self, line):
        """The places in the text where the code of a line starts."""
        starts, last = [], None
        for match in re.finditer(r"\.loc \d+ (\d+) \d+\n", self.ptx):
            if int(match[1]) == line != last:
                starts.append(match.end())
            last = int(match[1])
        return starts

    def scopes(self, place):
        """The entries that cover a place, innermost first."""
        return [
            entry
            for entry in self.unit.walk()
            if entry[At.HIGH_PC]
            and self.ptx.index(entry[At.LOW_PC] + ":") < place
            and self.ptx.index(entry[At.HIGH_PC] + ":") >= place
        ][::-1]

    def frames(self, line):
        """The functions at a line, innermost first, each with the line that it is inlined at."""
        scopes = self.scopes(self.line_starts(line)[0])
        return [(scope.name, scope[At.CALL_LINE]) for scope in scopes if scope.tag != Tag.BLOCK]

    def visible(self, place):
        """The variables that can be named at a place."""
        entries = []
        for scope in self.scopes(place):
            entries += scope.children
            if scope.tag != Tag.BLOCK:
                break
        entries += self.unit.children
        entries += [
            entry for outer in self.unit.children if outer.tag == 0x39 for entry in outer.children
        ]
        kinds = Tag.VARIABLE, Tag.PARAMETER
        return {entry.name: entry for entry in reversed(entries) if entry.tag in kinds}

    def _look(self, place, names, load, code):
        visible, values = self.visible(place), {}
        for name in names:
            variable = visible[name.lstrip("*")]
            if variable[At.LOCATION] is None:
                constant = variable[At.CONSTANT]
                values[name] = OPTIMIZED_OUT if constant is None else constant
                continue
            code += _address_code(variable)
            type_ = variable[At.TYPE]
            if name.startswith("*"):
                code.append("ld.u64 %at, [%at];")
                type_ = _underlying(type_)[At.TYPE]
            values[name] = _read(type_, 0, load)
        return values

    def _breakpoint(self, place, names):
        """Adds the place and then each scalar to the trace, whose first word is its length."""
        code = ["{ .reg .b64 %at, %to, %word;"]

        def append():
            code.append(
                "ld.global.u64 %to, [trace]; add.u64 %to, %to, 1; st.global.u64 [trace], %to;"
                "mov.u64 %base, trace; mad.lo.u64 %to, %to, 8, %base; st.global.u64 [%to], %word;"
            )

        def load(offset, size):
            code.append(f"ld.u{8 * size} %word, [%at+{offset}];")
            append()
            return 0

        code.append(f".reg .b64 %base; mov.u64 %word, {place};")
        append()
        self._look(place, names, load, code)
        return "\n".join([*code, "}\n"])

    def watch(self, line, *names, n=3):
        """Runs the kernel, and gives the variables' values for each time that it reaches a line.
        A star before a name follows a pointer."""
        ptx = self.ptx
        for place in reversed(self.line_starts(line)):
            ptx = ptx[:place] + self._breakpoint(place, names) + ptx[place:]
        ptx = ptx.replace(".address_size 64\n", ".address_size 64\n" + TRACE)
        with Module(ptx) as module, Buffer.zeros(64) as out:
            module.launch("kernel", out, u32(n))
            length, *trace = module.variable("trace").read("Q")
        words = iter(trace[:length])
        return [self._look(place, names, lambda *_: next(words), []) for place in words]
