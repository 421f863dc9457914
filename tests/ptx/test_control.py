"""Switches, and the moves and shared registers that stand for phis."""

import random
import re

import pytest

from harness.expressions import Case, check
from ptx.kernels import compiled

CASES = {
    "chain": [3, -1, 9],
    "dense": list(range(20)),
    "dense_with_holes": [value for value in range(-9, 12) if value % 4],
    "sparse": [-128, -100, -7, 0, 1, 2, 30, 64, 100, 127],
    "two_clusters": [*range(-120, -110), *range(100, 110)],
}


@pytest.mark.parametrize("options", [["-jump-table-density=50"], ["-arch=sm_30"]], ids=str)
@pytest.mark.parametrize("width", [8, 32, 64])
@pytest.mark.parametrize("shape", CASES)
def test_switch(options, width, shape):
    values = CASES[shape]
    # The first case goes straight to the join, so its edge has a move of its own.
    cases = " ".join(
        f"i{width} {value}, label %{f'case{i}' if i else 'join'}" for i, value in enumerate(values)
    )
    others = range(1, len(values))
    blocks = "\n".join(f"case{i}:\n %v{i} = udiv i32 %b, {i + 2}\n br label %join" for i in others)
    incoming = "".join(f", [%v{i}, %case{i}]" for i in others)
    top = f"""define i32 @choose(i{width} %a, i32 %b) {{
        entry:
            switch i{width} %a, label %default [{cases}]
        {blocks}
        default:
            br label %join
        join:
            %r = phi i32 [7, %default], [%b, %entry]{incoming}
            ret i32 %r
        }}"""
    inputs = [*range(-128, 128), 2**32, 2**32 + 1, -(2**63), 2**63 - 1]
    results = {value % 2**width: 10**6 // (i + 2) if i else 10**6 for i, value in enumerate(values)}
    case = Case("i32", f"call i32 @choose(i{width} %a, i32 %b)", lambda a, _: results.get(a, 7))
    rows = [(a % 2**width, 10**6) for a in inputs]
    check([f"i{width}", "i32"], rows, [case], top=top, options=options)


def test_counted_loop_has_no_moves_and_one_branch():
    ptx = compiled("""
        define void @clear(ptr %out, i32 %count) {
        entry:
            br label %loop
        loop:
            %i = phi i32 [0, %entry], [%next, %loop]
            store volatile i32 %i, ptr %out
            %next = add i32 %i, 1
            %more = icmp slt i32 %next, %count
            br i1 %more, label %loop, label %done, !llvm.loop !0
        done:
            ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!"llvm.loop.unroll.disable"}""")
    loop = ptx[ptx.index(":\n") :]
    assert '.pragma "nounroll";' in loop
    assert re.findall(r"\b(mov|bra)\b", loop) == ["bra"]


class Graph:
    """A random function whose blocks each take a few values and some fuel, compute a few more,
    and pass any of them on. The last block returns a hash of all that it can see."""

    VALUES = 4

    def __init__(self, seed):
        generator = random.Random(seed)
        self.count = generator.randrange(2, 7)
        self.visible = [[f"{b}.{i}" for i in range(2 * self.VALUES)] for b in range(self.count)]
        self.steps = [
            [
                (generator.choice(["add", "mul", "freeze"]), *generator.choices(names[:i], k=2))
                for i in range(self.VALUES, 2 * self.VALUES)
            ]
            for names in self.visible
        ]
        self.edges = []
        for block, names in enumerate(self.visible):
            # Block 0 dominates the others, so they may use its values directly.
            choices = names * 2 + self.visible[0]
            targets = generator.sample(range(self.count), generator.choice([1, 2]))
            passed = [generator.choices(choices, k=self.VALUES) for _ in range(3)]
            self.edges.append(dict(zip([self.count, *targets], passed, strict=False)))
            if generator.random() < 0.5 and block + 1 < self.count and len(targets) == 1:
                self.edges[-1] = {block + 1: passed[0]}
        self.seen_at_end = generator.sample(self.visible[0], 2)

    def block_text(self, block):
        sources = [(b, edges[block]) for b, edges in enumerate(self.edges) if block in edges]
        lines = [f"b{block}:"]
        for i in [*range(self.VALUES), "fuel"]:
            incoming = [
                f"[%v{f'{b}.left' if i == 'fuel' else passed[i]}, %b{b}]" for b, passed in sources
            ]
            if block == 0:
                incoming.append(f"[{12 if i == 'fuel' else ['%a', '%b', 3, '%a'][i]}, %entry]")
            operation = f"phi i32 {', '.join(incoming)}" if incoming else "freeze i32 undef"
            lines.append(f"%v{block}.{i} = {operation}")
        if block == self.count:
            return lines
        for i, (name, left, right) in enumerate(self.steps[block], self.VALUES):
            operands = f"%v{left}" if name == "freeze" else f"%v{left}, %v{right}"
            lines.append(f"%v{block}.{i} = {name} i32 {operands}")
        lines.append(f"%v{block}.left = add i32 %v{block}.fuel, -1")
        end, *targets = self.edges[block]
        lines.append(f"%out{block} = icmp slt i32 %v{block}.left, 0")
        if len(targets) < 2:
            test = f"i1 %out{block}, label %b{end}, label %b{targets[0]}" if targets else None
            return [*lines, f"br {test or f'label %b{end}'}"]
        return [
            *lines,
            f"%odd{block} = and i32 %v{block}.0, 1",
            f"%way{block} = select i1 %out{block}, i32 2, i32 %odd{block}",
            f"switch i32 %way{block}, label %b{end} "
            f"[i32 0, label %b{targets[0]} i32 1, label %b{targets[1]}]",
        ]

    def hashed(self):
        return [f"{self.count}.{i}" for i in range(self.VALUES)] + self.seen_at_end

    def text(self, name):
        lines = [f"define i32 @{name}(i32 %a, i32 %b) noinline {{", "entry:", "br label %b0"]
        for block in range(self.count + 1):
            lines += self.block_text(block)
        lines.append("%h0 = add i32 0, 0")
        for i, value in enumerate(self.hashed()):
            lines += [f"%m{i} = mul i32 %h{i}, 31", f"%h{i + 1} = add i32 %m{i}, %v{value}"]
        return "\n".join([*lines, f"ret i32 %h{len(self.hashed())}", "}"])

    def result(self, a, b):
        block, passed, fuel, values = 0, [a, b, 3, a], 12, {}
        while True:
            values.update((f"{block}.{i}", value) for i, value in enumerate(passed))
            if block == self.count:
                terms = [values[name] for name in reversed(self.hashed())]
                return sum(term * 31**i for i, term in enumerate(terms)) % 2**32
            for i, (name, left, right) in enumerate(self.steps[block], self.VALUES):
                x, y = values[left], values[right]
                values[f"{block}.{i}"] = {"add": x + y, "mul": x * y, "freeze": x}[name] % 2**32
            fuel -= 1
            end, *targets = self.edges[block]
            target = targets[values[f"{block}.0"] % len(targets)] if targets and fuel >= 0 else end
            block, passed = target, [values[name] for name in self.edges[block][target]]


def test_random_graphs_of_phis():
    graphs = {f"graph{seed}": Graph(seed) for seed in range(200)}
    top = "\n".join(graph.text(name) for name, graph in graphs.items())
    cases = [
        Case("i32", f"call i32 @{name}(i32 %a, i32 %b)", graph.result)
        for name, graph in graphs.items()
    ]
    check(["i32"] * 2, [(5, 7), (0x12345, 0x6789B), (2, 0xFFFFFFFF), (9, 4)], cases, top=top)
