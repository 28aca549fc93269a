"""Footage, people and tools that the tests and the benchmarks share. It imports neither."""
