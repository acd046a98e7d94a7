"""Baselines and inputs that the benchmarks share."""
