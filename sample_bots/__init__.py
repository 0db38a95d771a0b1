"""The sample bots: `random`, `greedy`, `counter`, `tactician`, and `montecarlo`, which searches.

Import them to test against, as in `from sample_bots.greedy import Greedy`.
"""
