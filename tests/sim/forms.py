"""Every form of the instructions that compute a value, in families.

A line has the types of `%d`, `%a`, `%b`, `%c` and `%e`, and then instructions that set `%d`. In it,
`<x|y>` stands for each of its choices in turn, and `$1` repeats the first such choice. `$W` is the
result's width, and `&` is PTX's `|`.
"""

import itertools
import re

import numpy as np

from sim import operands, ptx

ROUNDED = "<.rn|.rz|.rm|.rp>"
WHOLE = "<.rni|.rzi|.rmi|.rpi>"
FLAGS = "<|.ftz><|.sat>"
INTEGERS = "<s16|u16|s32|u32|s64|u64>"
SIZES = "<s8|u8|s16|u16|s32|u32|s64|u64>"
WORDS = "<s32|u32|s64|u64>"
BITS = "<b16|b32|b64>"
HALVES = "<f16|f16x2>"
BRAINS = "<bf16|bf16x2>"
ORDERS = "<eq|ne|lt|le|gt|ge>"
TESTS = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>"
SIGNS = "<u32|s32>"
# Of the last quarter of the rows, some are for threads that skip the instruction.
TAKES_PART = np.arange(operands.ROWS) & 0x605 != 0x601
EVERYONE = "0xffffffff"


def atomic(types, operations, extra=""):
    """What the operation returns, and then what it leaves in memory."""
    return [
        f"{types} $1 $1 $1: st.{space}.b$W [%own_{space}], %a; "
        f"atom.{space}.{operations}.$1 %d, [%own_{space}], %b{extra}{ending}"
        for space in ("global", "shared")
        for ending in ("", f"; ld.{space}.b$W %d, [%own_{space}]")
    ]


FAMILIES = {
    "integer sums": [
        f"{INTEGERS} $1 $1: <add|sub|min|max>.$1 %d, %a, %b",
        "<s16x2|u16x2> $1 $1: <add|min|max>.$1 %d, %a, %b",
        "<s32|s16x2> $1 $1: <min|max>.relu.$1 %d, %a, %b",
        "s32 s32 s32: <add|sub>.sat.s32 %d, %a, %b",
        f"{INTEGERS} $1 $1 $1: sad.$1 %d, %a, %b, %c",
        "<s16|s32|s64> $1: <neg|abs>.$1 %d, %a",
    ],
    "integer products": [
        f"{INTEGERS} $1 $1: mul.<lo|hi>.$1 %d, %a, %b",
        f"{INTEGERS} $1 $1 $1: mad.<lo|hi>.$1 %d, %a, %b, %c",
        "<s|u>32 $116 $116 $132: mul.wide.$116 %d, %a, %b",
        "<s|u>64 $132 $132 $164: mul.wide.$132 %d, %a, %b",
        "<s|u>32 $116 $116 $132: mad.wide.$116 %d, %a, %b, %c",
        "<s|u>64 $132 $132 $164: mad.wide.$132 %d, %a, %b, %c",
        f"{SIGNS} $1 $1: mul24.<lo|hi>.$1 %d, %a, %b",
        f"{SIGNS} $1 $1 $1: mad24.<lo|hi>.$1 %d, %a, %b, %c",
        "s32 s32 s32 s32: <mad|mad24>.hi.sat.s32 %d, %a, %b, %c",
        f"u32 u32 u32 u32: <dp4a|dp2a.lo|dp2a.hi>.{SIGNS}.{SIGNS} %d, %a, %b, %c",
    ],
    "integer quotients": [f"{INTEGERS} $1 $1: setp.ne.$1 %p1, %b, 0; @%p1 <div|rem>.$1 %d, %a, %b"],
    "carries": [
        f"{WORDS} $1 $1 $1: <add|sub>.cc.$1 %d, %a, %b; $2c.$1 %d, %d, %c",
        f"{WORDS} $1 $1 $1: <add|sub>.cc.$1 %d, %a, %c; $2c.cc.$1 %d, %a, %b; $2c.$1 %d, %d, 0",
        f"{WORDS} $1 $1 $1: mad.<lo|hi>.cc.$1 %d, %a, %b, %c; madc.<lo|hi>.cc.$1 %d, %a, %c, %d; "
        "addc.$1 %d, %d, 0",
        "u32 u32 u32: sub.cc.u32 %d, %a, %b; addc.u32 %d, 0, 0",
    ],
    "logic": [
        "<b16|b32|b64|pred> $1 $1: <and|or|xor>.$1 %d, %a, %b",
        f"{BITS} $1: <not|cnot>.$1 %d, %a",
        "pred pred: <not|mov>.pred %d, %a",
        "b32 b32 b32 b32: lop3.b32 %d, %a, %b, %c, <0x96|0xE8|0x1B|0>",
        "pred b32 b32 b32 pred: lop3.<and|or>.b32 _|%d, %a, %b, %c, 0x80, %e",
    ],
    "shifts": [
        f"{BITS} $1 count: <shl|shr>.$1 %d, %a, %b",
        f"{INTEGERS} $1 count: shr.$1 %d, %a, %b",
        "b32 b32 b32 count: shf.<l|r>.<wrap|clamp>.b32 %d, %a, %b, %c",
    ],
    "bits": [
        "u32 <b32|b64>: <popc|clz>.$1 %d, %a",
        "<b32|b64> $1: brev.$1 %d, %a",
        f"u32 {WORDS}: bfind<|.shiftamt>.$1 %d, %a",
        f"{WORDS} $1 count count: bfe.$1 %d, %a, %b, %c",
        "<b32|b64> $1 $1 count count: bfi.$1 %d, %a, %b, %c, %e",
        "b32 count count: bmsk.<wrap|clamp>.b32 %d, %a, %b",
        f"{SIGNS} $1 count: szext.<wrap|clamp>.$1 %d, %a, %b",
        "b32 b32 count count: and.b32 %b, %b, 31; rem.u32 %c, %c, 13; sub.s32 %c, %c, 6; "
        "fns.b32 %d, %a, %b, %c",
        "b32 b32 b32 b32: prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16> %d, %a, %b, %c",
        "b64 b32 b32: mov.b64 %d, {%a, %b}",
        "b16 b64: mov.b64 {_, %h1, %d, %h2}, %a",
    ],
    "integer comparisons": [
        f"pred {INTEGERS} $1: setp.{ORDERS}.$1 %d, %a, %b",
        "pred <u16|u32|u64> $1: setp.<lo|ls|hi|hs>.$1 %d, %a, %b",
        "pred s32 s32 pred: setp.lt.<and|or|xor>.s32 <%d|%p1&%d>, %a, %b, <|!>%c",
        f"<u32|s32|f32|f16|bf16> {INTEGERS} $2 pred: set.le.xor.$1.$2 %d, %a, %b, %c",
        "<b16|b32|b64|f32|f64> $1 $1 pred: selp.$1 %d, %a, %b, %c",
        "<b16|b32|b64> $1 $1 <s32|f32>: slct.$1.$2 %d, %a, %b, %c",
        "b32 b32 b32 f32: slct.ftz.b32.f32 %d, %a, %b, %c",
    ],
    "float comparisons": [
        f"pred <f16|bf16|f32|f64> $1: setp.{TESTS}.$1 %d, %a, %b",
        "pred <f16x2|bf16x2> $1: setp.<eq|ltu>.$1 <%d&%p1|%p1&%d>, %a, %b",
        "<u32|f32|f16> <f32|f64> $2: set.<eq|ltu>.$1.$2 %d, %a, %b",
        "<u16|s32|f16> f16 f16: set.<eq|ltu><|.ftz>.$1.f16 %d, %a, %b",
        "<u32|s32> <f16x2|bf16x2> $2: set.<eq|ltu>.$1.$2 %d, %a, %b",
        "<f16x2|bf16x2> $1 $1: set.<eq|ltu>.$1.$1 %d, %a, %b",
        "pred <f32|f64>: testp.<finite|infinite|number|notanumber|normal|subnormal>.$1 %d, %a",
    ],
    # ptxas 13.0 drops .ftz from a guarded setp.f32, so these have every thread take part.
    "comparisons that flush": [
        "pred <f16|f32> $1: bar.warp.sync -1; setp.<eq|lt|geu>.ftz.$1 %d, %a, %b"
    ],
    "f32 arithmetic": [
        "f32 f32 f32: and.b32 %b, %b, 15; sub.u32 %b, 0x3F800000, %b; "
        "and.b32 %a, %a, 0x80000007; or.b32 %a, %a, 0x800000; "
        f"<mul|div>{ROUNDED}.ftz.f32 %d, %a, %b",
        f"f32 f32 f32: <add|sub|mul>{ROUNDED}{FLAGS}.f32 %d, %a, %b",
        f"f32 f32 f32 f32: <fma|mad>{ROUNDED}{FLAGS}.f32 %d, %a, %b, %c",
        f"f32 f32 f32: mul.rn.f32 %d, %a, %b; neg.f32 %d, %d; fma{ROUNDED}.f32 %d, %a, %b, %d",
        f"f32 f32 f32: div{ROUNDED}<|.ftz>.f32 %d, %a, %b",
        f"f32 f32: <rcp|sqrt>{ROUNDED}<|.ftz>.f32 %d, %a",
        "f32 f32 f32: <min|max><|.ftz><|.NaN><|.xorsign.abs>.f32 %d, %a, %b",
        "f32 f32: <neg|abs><|.ftz>.f32 %d, %a",
        "f32 f32 f32: copysign.f32 %d, %a, %b",
    ],
    "f64 arithmetic": [
        f"f64 f64 f64: <add|sub|mul|div>{ROUNDED}.f64 %d, %a, %b",
        f"f64 f64 f64 f64: fma{ROUNDED}.f64 %d, %a, %b, %c",
        f"f64 f64: <rcp|sqrt>{ROUNDED}.f64 %d, %a",
        "f64 f64 f64: <min|max|copysign>.f64 %d, %a, %b",
        "f64 f64: <neg|abs>.f64 %d, %a",
    ],
    "half arithmetic": [
        f"{HALVES} $1 $1: <add|sub|mul>.rn{FLAGS}.$1 %d, %a, %b",
        f"{HALVES} $1 $1 $1: fma.rn<|.ftz><|.sat|.relu>.$1 %d, %a, %b, %c",
        f"{HALVES} $1 $1: <min|max><|.ftz><|.NaN><|.xorsign.abs>.$1 %d, %a, %b",
        f"{HALVES} $1: <neg|abs><|.ftz>.$1 %d, %a",
        f"{BRAINS} $1 $1: <add|sub|mul>.rn.$1 %d, %a, %b",
        f"{BRAINS} $1 $1 $1: fma.rn<|.relu>.$1 %d, %a, %b, %c",
        f"{BRAINS} $1 $1: <min|max><|.NaN><|.xorsign.abs>.$1 %d, %a, %b",
        f"{BRAINS} $1: <neg|abs>.$1 %d, %a",
    ],
    "conversions of integers": [
        f"{SIZES} {SIZES}: cvt.$1.$2 %d, %a",
        "<s8|u8|s16|u16> <s32|u32|s64|u64>: cvt.sat.$1.$2 %d, %a",
        "<u32|u64> <s16|s32|s64>: cvt.sat.$1.$2 %d, %a",
        "<s32|s64> u64: cvt.sat.$1.u64 %d, %a",
        "b64 b32: cvt.<s8|u8|s16|u16|s32|u32>.<s8|u16|s32> %d, %a",
        "b32 s32 s32: cvt.pack.sat.<u16|s16>.s32 %d, %a, %b",
        "b32 s32 s32 b32: cvt.pack.sat.<u8|s8|u4|s4|u2|s2>.s32.b32 %d, %a, %b, %c",
    ],
    "conversions to floats": [
        f"<f16|f32|f64> {SIZES}: cvt{ROUNDED}.$1.$2 %d, %a",
        f"bf16 {INTEGERS}: cvt{ROUNDED}.bf16.$1 %d, %a",
        "<f16|f32|f64> s32: cvt.rn.sat.$1.s32 %d, %a",
    ],
    "conversions from floats": [
        f"{SIZES} <f16|f32|f64>: cvt{WHOLE}.$1.$2 %d, %a",
        f"{INTEGERS} bf16: cvt{WHOLE}.$1.bf16 %d, %a",
        f"<s32|u64> f32: cvt{WHOLE}.ftz<|.sat>.$1.f32 %d, %a",
    ],
    "conversions between floats": [
        f"<f16|bf16|f32|f64> $1: cvt{WHOLE}.$1.$1 %d, %a",
        f"f32 f32: cvt<|.rni|.rmi|.rpi>{FLAGS}.f32.f32 %d, %a",
        "<f16|f64> $1: cvt.sat.$1.$1 %d, %a",
        "<f32|f64> <f16|bf16>: cvt.$1.$2 %d, %a",
        f"f64 f32: cvt{FLAGS}.f64.f32 %d, %a",
        f"f32 f64: cvt{ROUNDED}{FLAGS}.f32.f64 %d, %a",
        f"f16 f32: cvt{ROUNDED}{FLAGS}.f16.f32 %d, %a",
        f"<f16|bf16> <f32|f64>: cvt{ROUNDED}.$1.$2 %d, %a",
        "bf16 f16: cvt.rn.bf16.f16 %d, %a",
        "f16 bf16: cvt.rn.f16.bf16 %d, %a",
        "<f16|bf16> f32: cvt<.rn|.rz><|.relu><|.satfinite>.$1.f32 %d, %a",
        "<f16x2|bf16x2> f32 f32: cvt<.rn|.rz><|.relu><|.satfinite>.$1.f32 %d, %a, %b",
        "b32 f32: cvt<.rna|.rn|.rz|.rn.relu>.tf32.f32 %d, %a",
        "b32 f32: testp.number.f32 %p1, %a; @%p1 cvt.rna.satfinite.tf32.f32 %d, %a",
        "<e4m3x2|e5m2x2> f32 f32: cvt.rn.satfinite<|.relu>.$1.f32 %d, %a, %b",
        "<e4m3x2|e5m2x2> f16x2: cvt.rn.satfinite<|.relu>.$1.f16x2 %d, %a",
        "f16x2 <e4m3x2|e5m2x2>: cvt.rn<|.relu>.f16x2.$1 %d, %a",
    ],
    # What ptxas makes for Hopper departs from the manual in saturation that is unsigned or of a
    # part, in unsigned vmad with a scale, and in merging into .h1. The simulator keeps to it.
    "video": [
        f"u32 u32 u32 u32: <vadd|vsub|vabsdiff|vmin|vmax>.{SIGNS}.{SIGNS}.{SIGNS} %d, %a<|.b2>, "
        "%b<|.h1>",
        f"u32 u32 u32: <vadd|vsub|vabsdiff|vmin|vmax>.s32.{SIGNS}.{SIGNS}.sat %d, %a, %b<|.h1>",
        f"u32 u32 u32 u32: <vadd|vabsdiff|vmin|vmax>.{SIGNS}.$2.$2.<add|min|max> %d, %a.b1, "
        "%b.h0, %c",
        f"u32 u32 u32 u32: <vmin|vmax>.{SIGNS}.$2.$2.<add|min|max> %d, %a, %b, %c",
        f"u32 u32 u32 u32: <vadd|vsub>.{SIGNS}.$2.$2 %d<.b0|.b2|.h0>, %a.h0, %b.b3, %c",
        f"u32 u32 count: <vshl|vshr>.{SIGNS}.$2.u32.<clamp|wrap> %d, %a, %b",
        f"u32 u32 count u32: <vshl|vshr>.{SIGNS}.$2.u32.clamp.add %d, %a, %b, %c",
        f"u32 u32 u32 u32: vset.{SIGNS}.{SIGNS}.{ORDERS}.add %d, %a, %b.h1, %c",
        "u32 u32 u32 u32: vmad.s32.s32.s32<|.po><|.sat><|.shr7|.shr15> %d, %a.h0, %b<|.b1>, %c",
        "u32 u32 u32 u32: vmad.u32.u32.u32<|.po> %d, %a.h0, %b<|.b1>, %c",
        "u32 u32 u32 u32: vmad.s32.s32.s32<|.sat> %d, <-%a, %b, %c|%a, %b, -%c>",
    ],
    "video in parts": [
        "u32 u32 u32 u32: "
        f"<vadd|vsub|vavrg|vabsdiff|vmin|vmax><2|4>.{SIGNS}.$3.{SIGNS}<|.sat|.add> %d, %a, %b, %c",
        f"u32 u32 u32 u32: vset<2|4>.{SIGNS}.$2.{ORDERS}<|.add> %d, %a, %b, %c",
        "u32 u32 u32 u32: vsub4.s32.s32.s32<|.add> %d.b310, %a.b0527, %b.b6143, %c",
        "u32 u32 u32 u32: vsub2.s32.s32.s32<|.add> %d.h1, %a.h02, %b.h13, %c",
    ],
    "atomics": [
        *atomic("<u32|s32|u64|f32|f64>", "add"),
        *atomic("<f16|f16x2|bf16|bf16x2>", "add.noftz"),
        *atomic(WORDS, "<min|max>"),
        *atomic("<u32>", "<inc|dec>"),
        *atomic("<b32|b64>", "<and|or|xor|exch>"),
        *atomic(BITS, "cas", ", %c"),
    ],
    "warp": [
        "b32 b32 count b32: and.b32 %c, %c, 0x1f1f; and.b32 %b, %b, 31; "
        f"shfl.sync.<up|down|bfly|idx>.b32 %d, %a, %b, <%c|31|0|0x181f>, {EVERYONE}",
        "pred b32 count b32: and.b32 %c, %c, 0x1f1f; and.b32 %b, %b, 31; "
        f"shfl.sync.<up|down|bfly|idx>.b32 %r1&%d, %a, %b, %c, {EVERYONE}",
        "pred s32: setp.<gt|ne>.s32 %p1, %a, 0; "
        f"vote.sync.<all|any|uni>.pred %d, <|!>%p1, {EVERYONE}",
        f"b32 pred: vote.sync.ballot.b32 %d, <|!>%a, {EVERYONE}",
        f"b32 <b32|b64>: match.any.sync.$1 %d, %a, {EVERYONE}",
        f"b32 count: shr.u32 %a, %a, 7; match.all.sync.b32 %d, %a, {EVERYONE}",
        f"{SIGNS} $1: redux.sync.<add|min|max>.$1 %d, %a, {EVERYONE}",
        f"b32 b32: redux.sync.<and|or|xor>.b32 %d, %a, {EVERYONE}",
        "b32 b32: movmatrix.sync.aligned.m8n8.trans.b16 %d, %a",
        "b32 b32: mov.b32 %d, %lanemask_<eq|lt|le|gt|ge>",
    ],
}


def expand(line):
    pieces = re.split(r"<([^<>]*)>", line)
    for choices in itertools.product(*(piece.split("|") for piece in pieces[1::2])):
        text = "".join(itertools.chain(*zip(pieces[::2], [*choices, ""], strict=True)))
        for number, choice in enumerate(choices, 1):
            text = text.replace(f"${number}", choice)
        yield text.replace("&", "|")


def _register_type(kind):
    return "pred" if kind == "pred" else f"b{max(operands.width(kind), 16)}"


def _block(form, index, offsets):
    kinds, code = form.split(": ")
    result, *sources = kinds.split()
    code = code.replace("$W", str(operands.width(result)))
    lines = [f".reg .{_register_type(result)} %d;", f"mov.{_register_type(result)} %d, 1;"]
    for position, kind in enumerate(sources):
        name, offset = (
            f"%{'abce'[position]}",
            offsets.setdefault((kind, position), 8 * operands.ROWS * len(offsets)),
        )
        lines.append(f".reg .{_register_type(kind)} {name};")
        if kind == "pred":
            lines.append(f"ld.global.u32 %r0, [%in+{offset}]; setp.ne.u32 {name}, %r0, 0;")
        else:
            lines.append(f"ld.global.{_register_type(kind)} {name}, [%in+{offset}];")
    lines.append(f"{code};" if ".sync" in code else f"@%p0 bra done; {code}; done:")
    place = f"[%out+{8 * operands.ROWS * index}]"
    if result == "pred":
        lines.append(f"selp.u32 %r0, 1, 0, %d; st.global.u32 {place}, %r0;")
    else:
        lines.append(f"st.global.{_register_type(result)} {place}, %d;")
    return "{ " + " ".join(lines) + " }"


def source_of(forms):
    """Returns a kernel, and the columns that it reads."""
    offsets = {}
    blocks = "\n".join(_block(form, index, offsets) for index, form in enumerate(forms))
    body = f"""
        .reg .b64 %own_global, %own_shared;
        mad.wide.u32 %in, %index, 8, %in;
        mad.wide.u32 %out, %index, 8, %out;
        add.u64 %own_global, %out, {8 * operands.ROWS * len(forms)};
        mov.u64 %own_shared, cells;
        mad.wide.u32 %own_shared, %thread, 8, %own_shared;
        and.b32 %r0, %index, 0x605;
        setp.eq.u32 %p0, %r0, 0x601;
        {blocks}"""
    return ptx.kernel(body, ".shared .align 8 .b64 cells[256];"), list(offsets)


def results(forms):
    """A row of bits for each form."""
    source, columns = source_of(forms)
    given = np.array([operands.column(*column) for column in columns])
    out = np.zeros((len(forms) + 1, operands.ROWS), "Q")
    found = ptx.run(source, out, given, grid=operands.ROWS // 256, block=256)[:-1]
    # Which of two NaNs an operation on f64 passes on depends on how ptxas orders them.
    is_double = np.array([form.startswith("f64 f64 f64") for form in forms])[:, None]
    return np.where(is_double & np.isnan(found.view("d")), found & np.uint64(2**63 - 1), found)


def forms_of(family):
    return [form for line in FAMILIES[family] for form in expand(line)]
