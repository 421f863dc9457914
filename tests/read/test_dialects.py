"""Each version of LLVM, as text and as bitcode, means the same."""

import random
import struct

import pytest

from harness import compiler, device, tools
from harness.expressions import assert_stores, modules
from read.forms import INPUTS, TARGET, bitcode, convert

TYPED = (INPUTS / "typed.ll").read_text()
OPAQUE = (INPUTS / "opaque.ll").read_text()
TYPED_14 = TYPED.replace("byval align", "byval(%0) align")
NEWEST = [
    *(0x3FC00000, 0x3DCCCCCD, 0xFF800000, 0x7FC00000, 0x7F800005, 0x40400000),
    *(0x7FC00001, 0x40003C00, 0, 12, 0x3C0000, 12, 0xC0),
]


def ptx(module, *options):
    result = compiler.verify(module, options=TARGET)
    assert (result.status, result.log) == (compiler.Status.OK, "")
    return compiler.compile_ptx(module, options=[*TARGET, *options])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("typed.ll", [42, 77, 2**32 - 3, 0x5C2261, 12, 15, 18, 9]),
        ("typed.llvm7.bc", [42, 77, 2**32 - 3, 0x5C2261, 12, 15, 18, 9]),
        ("opaque.ll", [21, 5, 11, 1, 76]),
        ("newest.ll", NEWEST),
        ("newest.llvm24.bc", NEWEST),
    ],
)
def test_values(name, expected):
    for module in modules(INPUTS / name):
        with device.Buffer.zeros(4 * len(expected)) as out:
            module.launch("test", out, device.u32(0))
            assert out.read("I") == expected


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_bitcode_of_llvm_7(level):
    assert ptx(INPUTS / "typed.llvm7.bc", level, "-G") == ptx(TYPED, level, "-G")


@pytest.mark.parametrize(
    ("text", "version"),
    [(TYPED_14, 14), (TYPED_14, 19), (TYPED_14, 22), (OPAQUE, 22)],
    ids=["typed-14", "typed-19", "typed-22", "opaque-22"],
)
def test_text_and_bitcode_give_the_same_ptx(text, version):
    binary = bitcode(text, version)
    rewritten = convert(f"llvm-dis-{version}", binary)
    for level in "-O0", "-O3":
        assert ptx(binary, level, "-G") == ptx(rewritten, level, "-G")
    assert ptx(binary) == ptx(text)


@pytest.mark.parametrize("flags", [["-O0"], ["-O0", "-g"], ["-O2", "-g"]], ids=" ".join)
@pytest.mark.parametrize("version", [14, 19, 22])
def test_cpp(version, flags):
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_75", "-fno-rtti", "-fexceptions"]
    target += tools.CLANG_PTX_VERSION
    source = (INPUTS / "classes.cpp").read_bytes()
    binary = convert(f"clang-{version}", source, *target, *flags, "-xc++", "-emit-llvm", "-c")
    assert ptx(binary, "-G") == ptx(convert(f"llvm-dis-{version}", binary), "-G")
    assert_stores(
        "call void @compute(ptr %out, i32 %zero)",
        [36, 0, 4],
        top="declare void @compute(ptr, i32)",
        others=[compiler.Module(binary, lazy=True)],
    )


@pytest.mark.parametrize("convention", ["fastcc", "webkit_jscc", "preserve_mostcc", "cc 10"])
def test_calling_conventions_are_ignored(convention):
    assert_stores(
        f'%r = call {convention} i32 @f(i32 %zero) ["tag"(ptr %out)]\nstore i32 %r, ptr %out',
        [3],
        top=f"define {convention} i32 @f(i32 %a) {{ %r = add i32 %a, 3 ret i32 %r }}",
    )


def test_all_of_libdevice_verifies():
    result = compiler.verify(tools.need("libdevice"), options=TARGET)
    assert (result.status, result.log) == (compiler.Status.OK, "")


def test_wrapped_and_padded_bitcode():
    binary = (INPUTS / "typed.llvm7.bc").read_bytes()
    wrapped = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(binary), 0) + binary + bytes(12)
    assert ptx(wrapped) == ptx(binary + b"\0") == ptx(binary)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip() + b"\0",
        lambda data: data.replace(b"\n", b' ; caf\xe9 { " ( \n'),
        lambda data: data.replace(b"\n", b' /* } " ; */\n'),
        lambda data: data.replace(b"  ", b"\t").replace(b" x ", b"x "),
        lambda data: b" ".join(line for line in data.splitlines() if not line.startswith(b";")),
        lambda data: b"\n".join(line for line in data.splitlines() if b"target t" not in line),
    ],
    ids=["crlf", "bom", "nul", "latin-1", "comments", "spacing", "one line", "no triple"],
)
def test_ways_of_saving(save):
    assert ptx(save(TYPED.encode())) == ptx(TYPED)


def initial_bytes(constant):
    with device.Module(ptx(f"@variable = addrspace(1) global {constant}, align 16")) as module:
        return module.variable("variable").bytes()


def test_decimal_fractions_round_to_nearest():
    chance = random.Random(1)
    literals = ["4.9e-324", "2.4703282292062328e-324", "1.7976931348623157e+308", "1.0e-999", "-0."]
    literals += ["9007199254740993.0", "9007199254740993." + "0" * 900 + "1"]
    literals += [
        f"{chance.getrandbits(40)}.{chance.getrandbits(60)}e{chance.randrange(-330, 290):+}"
        for _ in range(500)
    ]
    elements = ", ".join(f"double {literal}" for literal in literals)
    expected = struct.pack(f"<{len(literals)}d", *map(float, literals))
    assert initial_bytes(f"[{len(literals)} x double] [{elements}]") == expected


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        ("float 1.000000e+01", struct.pack("<f", 10)),
        ("float 0x36A0000000000000", b"\1\0\0\0"),
        ("double -0x1.8p+1", struct.pack("<d", -3)),
        ("[2 x i16] [i16 u0x8001, i16 65535]", b"\1\x80\xff\xff"),
        ("[2 x i8] [i8 1, i8 u0x2]", b"\1\2"),
        ("i128 -170141183460469231731687303715884105727", b"\1" + bytes(14) + b"\x80"),
        (r'[4 x i8] c"\\\0a\q"', b"\\\n\\q"),
    ],
)
def test_literals(constant, expected):
    assert initial_bytes(constant) == expected
