"""The sample bots, weakest first: `random`, `greedy`, `counter` and `tactician`.

Import them to test against, as in `from sample_bots.greedy import Greedy`.
"""
