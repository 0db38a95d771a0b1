"""Simulations that the tests run briefly, and `benchmarks/` at full size."""
