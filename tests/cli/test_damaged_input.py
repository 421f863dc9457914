"""Damaged IR either compiles or gets an error. It never crashes or hangs the compiler."""

import random
import re

import pytest

from harness import tools
from harness.build import FUZZ_SCALE, ROOT, llptx, run

EXAMPLES = sorted((ROOT / "examples").glob("*.ll"))
CASES = 50


def damage_text(data, chance):
    """Puts a word where another of its kind stood, so that most results pass the parser."""
    kind = chance.choice([rb"%[\w.]+", rb"\b(i\d+|float|ptr)\b", rb"\b\d+\b", rb"\S+", rb".+\n"])
    words = list(re.finditer(kind, data))
    old, new = chance.choice(words), chance.choice(words)
    return data[: old.start()] + new[0] + data[old.end() :]


def damage_bytes(data, chance):
    place = chance.randrange(len(data))
    rest = b"" if chance.random() < 0.1 else data[place + 1 :]
    return data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + rest


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", range(FUZZ_SCALE))
@pytest.mark.parametrize("form", ["text", "bitcode"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_damaged_ir(example, form, seed, tmp_path):
    module, damage = tmp_path / "module", damage_text
    module.write_bytes(example.read_bytes())
    if form == "bitcode":
        run(tools.need("llvm-as-22"), example, "-o", module)
        damage = damage_bytes
    sound, chance = module.read_bytes(), random.Random(seed)
    for _ in range(CASES):
        module.write_bytes(damage(sound, chance))
        result = llptx("ptx", "--verify-each", module, status=None)
        assert result.returncode in (0, 1), result.stderr
        assert ("error: " in result.stderr) == (result.returncode == 1) == (result.stdout == "")
        assert "internal error" not in result.stderr
