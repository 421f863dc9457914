"""Many compiles from eight threads. `make stress` runs more, and adds ThreadSanitizer."""

import os
from pathlib import Path

from harness import tools
from harness.build import BUILD, ROOT, run


def test_outputs_are_identical_and_memory_does_not_grow():
    count = os.environ.get("LLPTX_STRESS_COUNT", "2000")
    files = [Path(__file__).with_name("maths.ll"), *sorted(ROOT.glob("examples/**/*.ll"))]
    report = run(BUILD / "tests/nvvm/nvvm_stress", count, tools.need("libdevice"), *files).stdout
    print(report)
    assert report.endswith("every output is the same, and memory has not grown\n")
