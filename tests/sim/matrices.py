"""Every form of the tensor cores' instructions, on random matrices."""

import numpy as np

from sim import operands, ptx
from sim.forms import expand

WARPS = 4
# The widths of the exponent and of the fraction, where the integers have only the latter.
FORMATS = operands.FLOATS | {"tf32": (8, 23), "e4m3": (4, 3), "e5m2": (5, 2)}
SUMS = "<f16|f32>"
BYTES = "s32.<s8|u8>.<s8|u8>.s32"
NIBBLES = "s32.<s4|u4>.<s4|u4>.s32"
EIGHTS = "f32.<e4m3|e5m2>.<e4m3|e5m2>.f32"
LAYOUTS = "<row|col>.<row|col>"

FAMILIES = {
    "mma of halves": [
        f"mma m16n8k<8|16> row.col {SUMS}.f16.f16.$2",
        "mma m16n8k<8|16> row.col f32.bf16.bf16.f32",
        "mma m16n8k<4|8> row.col f32.tf32.tf32.f32",
    ],
    "mma of quad pairs": [
        f"mma m8n8k4 {LAYOUTS} <f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32>"
    ],
    "mma of eight-bit floats": [
        f"mma m16n8k<16|32> row.col {EIGHTS}",
        f"mma.sp m16n8k64 row.col {EIGHTS}",
        "mma m16n8k<16|32> row.col f16.<e4m3|e5m2>.e4m3.f16",
    ],
    "mma of doubles": ["mma <m8n8k4|m16n8k4|m16n8k8|m16n8k16> row.col f64.f64.f64.f64"],
    "mma of integers": [
        f"mma <m8n8k16|m16n8k16|m16n8k32> row.col<|.satfinite> {BYTES}",
        f"mma <m8n8k32|m16n8k32|m16n8k64> row.col {NIBBLES}",
        "mma <m8n8k128|m16n8k128|m16n8k256> row.col.<and|xor>.popc s32.b1.b1.s32",
    ],
    "sparse mma": [
        f"mma.sp m16n8k<16|32> row.col {SUMS}.f16.f16.$2",
        "mma.sp::ordered_metadata m16n8k<16|32> row.col f32.bf16.bf16.f32",
        "mma.sp m16n8k<8|16> row.col f32.tf32.tf32.f32",
        f"mma.sp m16n8k<32|64> row.col {BYTES}",
        f"mma.sp m16n8k<64|128> row.col {NIBBLES}",
    ],
    "wmma": [
        f"wmma <m16n16k16|m8n32k16|m32n8k16> {LAYOUTS} "
        "<f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32|s32.s8.s8.s32>",
        f"wmma m16n16k8 {LAYOUTS} f32.tf32.tf32.f32",
        f"wmma m8n8k4 {LAYOUTS}<|.rz|.rp> f64.f64.f64.f64",
        "wmma m8n8k32 row.col s32.<s4|u4>.$1.s32",
        "wmma m8n8k128 row.col.xor.popc s32.b1.b1.s32",
    ],
}


def _bits(kind):
    return sum(FORMATS[kind]) + 1 if kind in FORMATS else int(kind[1:])


def _random(kind, seed):
    """4 KiB for each warp. Floats are between 1/32 and 8, so that sums lose bits."""
    if kind not in FORMATS:
        return operands.noise(seed, 512 * WARPS).tobytes()
    exponent_bits, fraction_bits = FORMATS[kind]
    words = operands.noise(seed, 8 * 4096 * WARPS // _bits(kind)).astype("q")
    exponents = (1 << exponent_bits - 1) - 6 + (words >> 52 & 7)
    values = ((words >> 63 & 1) << exponent_bits | exponents) << fraction_bits | words % (
        1 << fraction_bits
    )
    return values.astype(f"u{_bits(kind) // 8}").tobytes()


def _metadata(kind):
    choices = np.array([4, 14] if kind == "tf32" else [4, 8, 9, 12, 13, 14], "B")
    fields = choices[operands.noise("metadata", 2 * 4096 * WARPS) % np.uint64(len(choices))]
    return (fields[::2] | fields[1::2] << 4).tobytes()


def _listed(name, count):
    return "{" + ", ".join(f"%{name}{i}" for i in range(count)) + "}"


def source_of(form):
    """Parts a, b, c and the metadata are 16 KiB apart in `%in`, and the warps 4 KiB."""
    name, shape, qualifiers, types = form.split()
    m, n, k = map(int, shape[1:].replace("k", "n").split("n"))
    kinds = dict(zip("dabc", types.split("."), strict=True))
    copies = 4 if (m, k, kinds["a"]) == (8, 4, "f16") else 1
    sizes = {"d": m * n, "a": m * k // (2 if "sp" in name else 1), "b": n * k, "c": m * n}
    word = 64 if kinds["d"] == "f64" else 32
    counts = {
        part: copies * size * _bits(kinds[part]) // (32 * word) for part, size in sizes.items()
    }
    lines = [f".reg .b{word} %a<8>, %b<8>, %c<8>, %d<8>;"]
    lines += [f"mad.wide.u32 {base}, %block, 4096, {base};" for base in ("%in", "%out")]
    if name == "wmma":
        lines += _wmma(shape, qualifiers, kinds, counts)
    else:
        lines += [f"mad.wide.u32 {base}, %lane, 64, {base};" for base in ("%in", "%out")]
        for index, part in enumerate("abc"):
            lines += [
                f"ld.b{word} %{part}{i}, [%in+{16384 * index + 8 * i}];"
                for i in range(counts[part])
            ]
        lists = ", ".join(_listed(part, count) for part, count in counts.items())
        selector = 1 if sizes["a"] * _bits(kinds["a"]) < 4096 or _bits(kinds["a"]) > 8 else 0
        lines.append("ld.b32 %r0, [%in+49152];")
        sparse = f", %r0, {selector}" if "sp" in name else ""
        lines.append(f"{name}.sync.aligned.{shape}.{qualifiers}.{types} {lists}{sparse};")
        lines += [f"st.b{word} [%out+{8 * i}], %d{i};" for i in range(counts["d"])]
    return ptx.kernel("\n".join(lines)), kinds


def _wmma(shape, qualifiers, kinds, counts):
    if kinds["a"] == "f16":
        counts = counts | {"a": 8, "b": 8}
    lists = {part: _listed(part, count) for part, count in counts.items()}
    layouts = dict(zip("abcd", qualifiers.split(".")[:2] * 2, strict=True))
    rest = {part: f"{part}.sync.aligned.{layouts[part]}.{shape}.{kinds[part]}" for part in kinds}
    for index, part in enumerate("abc"):
        yield f"wmma.load.{rest[part]} {lists[part]}, [%in+{16384 * index}];"
    types = ".".join(kinds[part] for part in ("dc" if kinds["a"] == "f16" else "dabc"))
    yield f"wmma.mma.sync.aligned.{qualifiers}.{shape}.{types} {', '.join(lists.values())};"
    yield f"wmma.store.{rest['d']} [%out], {lists['d']}, 32;"


def result(form):
    source, kinds = source_of(form)
    given = b"".join(_random(kinds[part], part) for part in "abc") + _metadata(kinds["a"])
    return ptx.run(source, np.zeros(512 * WARPS, "Q"), given, grid=WARPS, block=32)


def results(forms):
    return np.array([result(form) for form in forms])


def forms_of(family):
    return [form for line in FAMILIES[family] for form in expand(line)]
