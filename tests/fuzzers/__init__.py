"""Runs libFuzzer on each of the parsers: `python3 -m fuzzers SECONDS [NAME...]`."""
