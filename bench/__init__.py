"""The benchmarks: compile time and kernel time, each beside its peers in one run."""

import sys
from pathlib import Path

# They share the tests' harness.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
