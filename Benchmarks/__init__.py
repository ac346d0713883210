"""Sluice beside its peers; see docs/benchmarks.md."""
