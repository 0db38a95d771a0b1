"""The sample bots: `random`, `greedy`, `counter`, `tactician`, `montecarlo` and `champion`.

Import them to test against, as in `from sample_bots.greedy import Greedy`.
"""
