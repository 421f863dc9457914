"""What the tests and the benchmarks share: the build, the library, outside tools, a device."""
