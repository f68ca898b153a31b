"""Timings of the `annai` command. Run `python -m benchmarks --help`."""
