"""Vectors and aggregates, which the importer splits into scalars."""

import functools
import itertools
import operator

import pytest

from harness.expressions import (
    Case,
    assert_stores,
    check,
    join,
    lanes_of,
    lanewise,
    random_rows,
    results,
    signed,
    split,
    width_of,
)

KINDS = ["<1 x i32>", "<3 x i1>", "<5 x i3>", "<2 x i8>", "<7 x i8>", "<3 x i16>", "<4 x i24>"]
KINDS += ["<3 x i64>", "<2 x i65>", "<2 x i128>"]
each_kind = pytest.mark.parametrize("kind", KINDS)


@each_kind
def test_lanewise_operations(kind):
    count, lane = lanes_of(kind)
    width = width_of(lane)
    mask, wide, suffix = f"<{count} x i1>", f"<{count} x i{width + 7}>", f"v{count}{lane}"
    overflow = (
        f"%t = call {{{kind}, {mask}}} @llvm.uadd.with.overflow.{suffix}({kind} %a, {kind} %b)"
    )
    overflow += f"\n%r = extractvalue {{{kind}, {mask}}} %t, "
    functions = [
        (kind, f"mul {kind} %a, %b", operator.mul),
        (kind, f"sub {kind} %a, splat ({lane} 1)", lambda a, _: a - 1),
        (mask, f"icmp slt {kind} %a, %b", lambda a, b: signed(a, width) < signed(b, width)),
        (kind, f"%t = icmp ult {kind} %a, %b\n%r = select {mask} %t, {kind} %a, {kind} %b", min),
        (wide, f"sext {kind} %a to {wide}", lambda a, _: signed(a, width)),
        (kind, f"call {kind} @llvm.ctpop.{suffix}({kind} %a)", lambda a, _: a.bit_count()),
        (kind, overflow + "0", operator.add),
        (mask, overflow + "1", lambda a, b: a + b >> width),
    ]
    cases = [Case(result, text, lanewise(kind, result, f)) for result, text, f in functions]
    check([kind] * 2, random_rows([kind] * 2), cases)


@each_kind
def test_moving_lanes(kind):
    count, lane = lanes_of(kind)
    width = width_of(lane)
    order = [2 * count - 1, 0, count, count - 1]

    def inserted(a, b, index):
        lanes = split(a, kind)
        lanes[index] = split(b, kind)[0]
        return join(lanes, width)

    def shuffled(a, b, _):
        return join(((split(a, kind) + split(b, kind))[index] for index in order), width)

    insert = f"%t = extractelement {kind} %b, i32 0\n%r = insertelement {kind} %a, {lane} %t, "
    choices = ", ".join(f"i32 {index}" for index in order)
    cases = [
        Case(lane, f"extractelement {kind} %a, i8 %c", lambda a, _, c: split(a, kind)[c]),
        Case(kind, insert + "i8 %c", inserted),
        Case(kind, insert + f"i64 {count - 1}", lambda a, b, _: inserted(a, b, count - 1)),
        Case(
            f"<4 x {lane}>", f"shufflevector {kind} %a, {kind} %b, <4 x i32> <{choices}>", shuffled
        ),
    ]
    rows = [(*row, index) for row in random_rows([kind] * 2, 4) for index in range(count)]
    check([kind, kind, "i8"], rows, cases)


@pytest.mark.parametrize("lane", ["i3", "i32", "i65"])
def test_rearranging_intrinsics(lane):
    kind, double = f"<2 x {lane}>", f"<4 x {lane}>"
    halves = f"{{{kind}, {kind}}}"
    apart = f"%t = call {halves} @llvm.vector.deinterleave2({double} %a)\n"
    apart += f"%r = extractvalue {halves} %t, "
    inner = f"%t = call {kind} @llvm.vector.extract({double} %a, i64 2)\n"
    # Lanes 0 to 3 are those of %a, and 4 and 5 those of %b.
    orders = {
        f"call {double} @llvm.vector.reverse({double} %a)": [3, 2, 1, 0],
        f"call {double} @llvm.vector.insert({double} %a, {kind} %b, i64 2)": [0, 1, 4, 5],
        f"{inner}%r = call {double} @llvm.vector.interleave2({kind} %t, {kind} %b)": [2, 4, 3, 5],
        f"call {kind} @llvm.vector.splice({kind} %b, {kind} %b, i32 -1)": [5, 4],
        f"{inner}%r = call {kind} @llvm.vector.splice.left({kind} %t, {kind} %b, i32 1)": [3, 4],
        f"{inner}%r = call {kind} @llvm.vector.splice.right({kind} %t, {kind} %b, i32 2)": [2, 3],
        apart + "0": [0, 2],
        apart + "1": [1, 3],
    }

    def arranged(order, a, b):
        return join(((split(a, double) + split(b, kind))[i] for i in order), width_of(lane))

    cases = [
        Case(f"<{len(order)} x {lane}>", text, functools.partial(arranged, order))
        for text, order in orders.items()
    ]
    steps = join(range(4), width_of(lane))
    cases.append(Case(double, f"call {double} @llvm.stepvector()", lambda *_: steps))
    check([double, kind], random_rows([double, kind], 4), cases)


@each_kind
def test_reductions(kind):
    count, lane = lanes_of(kind)
    functions = {"add": operator.add, "mul": operator.mul, "xor": operator.xor, "umax": max}
    functions["smin"] = functools.partial(min, key=lambda a: signed(a, width_of(lane)))
    cases = [
        Case(
            lane,
            f"call {lane} @llvm.{spelling}.{name}.v{count}{lane}({kind} %a)",
            lambda a, f=function: functools.reduce(f, split(a, kind)),
        )
        for name, function in functions.items()
        for spelling in ("vector.reduce", "experimental.vector.reduce")
    ]
    check([kind], random_rows([kind]), cases)


@pytest.mark.parametrize(
    ("name", "expected"), [("sdiv", -3), ("srem", -1), ("udiv", 2**31 - 4), ("urem", 1)]
)
def test_masked_division(name, expected):
    body = f"""
    %b = insertelement <2 x i32> splat (i32 2), i32 %zero, i32 0
    %on = icmp ne <2 x i32> %b, zeroinitializer
    %r = call <2 x i32> @llvm.masked.{name}(<2 x i32> <i32 1, i32 -7>, <2 x i32> %b, <2 x i1> %on)
    %lane = extractelement <2 x i32> %r, i32 1
    store i32 %lane, ptr %out"""
    assert_stores(body, [expected])


@pytest.mark.parametrize(("name", "expected"), [("fminimumnum", 1.0), ("fmaximumnum", 2.0)])
def test_reductions_that_pass_over_a_nan(name, expected):
    body = f"""
    %r = call float @llvm.vector.reduce.{name}(<3 x float> <float +qnan, float 2.0, float 1.0>)
    store float %r, ptr %out"""
    assert_stores(body, [expected], code="f")


def test_float_reductions_go_in_order():
    body = """
    %one = sitofp i32 %zero to float
    %v = insertelement <4 x float> <float 1.0e8, float 1.0, float -1.0e8, float 0.0>,
        float %one, i32 3
    %sum = call float @llvm.vector.reduce.fadd.v4f32(float 2.0, <4 x float> %v)
    %most = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %v)
    %least = call float @llvm.vector.reduce.fminimum.v4f32(<4 x float> %v)"""
    assert_stores(body + results("float", "%sum", "%most", "%least"), [0, 1e8, -1e8], code="f")


@pytest.mark.parametrize(
    "kinds",
    [
        ["i16", "half", "<2 x i8>", "<16 x i1>", "<4 x i4>"],
        ["i24", "<3 x i8>", "<8 x i3>", "<2 x i12>"],
        ["i64", "double", "<2 x float>", "<4 x bfloat>", "<8 x i8>", "<64 x i1>"],
        ["i192", "<3 x i64>", "<2 x i96>", "<8 x i24>", "<6 x float>", "<12 x i16>"],
    ],
    ids=lambda kinds: kinds[0],
)
def test_bit_casts_keep_the_bits(kinds):
    whole = kinds[0]
    cases = [
        Case(
            second, f"%t = bitcast {whole} %a to {first}\n%r = bitcast {first} %t to {second}", int
        )
        for first, second in itertools.permutations(kinds, 2)
    ]
    check([whole], random_rows([whole]), cases)


def test_nested_aggregates():
    top = "%T = type {i1, [2 x {i8, <2 x i16>, {}}], i65, [0 x i32], double}"
    body = """
    %slot = alloca %T
    %seven = add i32 %zero, 7
    %byte = trunc i32 %seven to i8
    %first = insertvalue %T zeroinitializer, i8 %byte, 1, 1, 0
    %second = insertvalue %T %first, <2 x i16> <i16 3, i16 4>, 1, 0, 1
    %third = insertvalue %T %second, i65 -2, 2
    %is_zero = icmp eq i32 %zero, 0
    %chosen = select i1 %is_zero, %T %third, %T %first
    store volatile %T %chosen, ptr %slot
    %whole = load volatile %T, ptr %slot
    %pair = extractvalue %T %whole, 1
    %vector = extractvalue [2 x {i8, <2 x i16>, {}}] %pair, 0, 1
    %a = bitcast <2 x i16> %vector to i32
    %place = getelementptr %T, ptr %slot, i32 0, i32 1, i32 1, i32 0
    %b.8 = load i8, ptr %place
    %b = zext i8 %b.8 to i32
    %wide = extractvalue %T %whole, 2
    %high = ashr i65 %wide, 60
    %c = trunc i65 %high to i32
    %untouched = extractvalue %T %first, 2
    %d = trunc i65 %untouched to i32"""
    assert_stores(body + results("i32", "%a", "%b", "%c", "%d"), [0x40003, 7, -1, 0], top=top)


def test_long_chains_of_insertions_keep_earlier_values():
    count, kind = 200, "[200 x i32]"
    lines = [f"%v0 = insertvalue {kind} zeroinitializer, i32 %zero, 0"]
    lines += [f"%v{i} = insertvalue {kind} %v{i - 1}, i32 {i}, {i}" for i in range(1, count)]
    lines += [f"%both = insertvalue [2 x {kind}] undef, {kind} %v100, 0"]
    lines += [f"%all = insertvalue [2 x {kind}] %both, {kind} %v199, 1"]
    lines += [f"store [2 x {kind}] %all, ptr %out"]
    assert_stores("\n".join(lines), [*range(101), *[0] * 99, *range(count)])


def test_vectors_of_pointers():
    body = """
    %base = insertelement <2 x i32> <i32 0, i32 1>, i32 %zero, i32 0
    %rows = getelementptr {i32, [3 x i32]}, ptr %out, <2 x i32> %base, i32 1,
        <2 x i64> <i64 2, i64 0>
    %data = add <2 x i32> %base, splat (i32 5)
    %all = icmp ult <2 x i32> %base, %data
    call void @llvm.masked.scatter.v2i32(<2 x i32> %data, <2 x ptr> %rows, i32 4, <2 x i1> %all)
    %before = getelementptr i32, <2 x ptr> %rows, i8 -1
    %numbers = ptrtoint <2 x ptr> %before to <2 x i64>
    %again = inttoptr <2 x i64> %numbers to <2 x ptr>
    %is_first = icmp eq <2 x i32> %base, zeroinitializer
    %else = add <2 x i32> %base, splat (i32 8)
    %got = call <2 x i32> @llvm.masked.gather(<2 x ptr> %rows, <2 x i1> %is_first, <2 x i32> %else)
    call void @llvm.masked.scatter.v2i32(<2 x i32> %got, <2 x ptr> %again, i32 4, <2 x i1> %all)
    """
    assert_stores(body, [0, 0, 5, 5, 9, 6, 0, 0])


def test_masked_accesses_touch_only_their_lanes():
    kind, mask = "<4 x i16>", "<4 x i1>"

    def through_memory(text):
        return f"%p = alloca {kind}\nstore {kind} %a, ptr %p\n{text}"

    def active(c):
        return [index for index in range(4) if c >> index & 1]

    def moved(into, source, pairs):
        lanes = split(into, kind)
        for to, origin in pairs:
            lanes[to] = split(source, kind)[origin]
        return join(lanes, 16)

    reload = f"\n%r = load {kind}, ptr %p"
    load = f"%r = call {kind} @llvm.masked.load.v4i16.p0(ptr %p, i32 8, {mask} %c, {kind} %b)"
    store = f"call void @llvm.masked.store.v4i16.p0({kind} %b, ptr align 8 %p, {mask} %c)"
    expand = f"%r = call {kind} @llvm.masked.expandload.v4i16(ptr %p, {mask} %c, {kind} %b)"
    compress = f"call void @llvm.masked.compressstore.v4i16({kind} %b, ptr %p, {mask} %c)"
    texts = {
        load: lambda a, b, c: moved(b, a, ((i, i) for i in active(c))),
        store + reload: lambda a, b, c: moved(a, b, ((i, i) for i in active(c))),
        expand: lambda a, b, c: moved(b, a, ((i, n) for n, i in enumerate(active(c)))),
        compress + reload: lambda a, b, c: moved(a, b, enumerate(active(c))),
    }
    cases = [Case(kind, through_memory(text), function) for text, function in texts.items()]
    rows = [(0x4444333322221111, 0xDDDDCCCCBBBBAAAA, bits) for bits in range(16)]
    check([kind, kind, mask], rows, cases)
