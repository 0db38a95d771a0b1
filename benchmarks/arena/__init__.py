"""The arena's figures. Each module is one benchmark: python -m benchmarks.arena.NAME"""
