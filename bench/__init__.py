"""The benchmarks: compile time and kernel time, each beside its peers in one run."""
