"""Every table of bots plays every round."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, combinations_with_replacement, product


def count_matches(bots: int, seats: int, rounds: int) -> int:
    return math.comb(bots, seats) * rounds * seats


def deals(
    bots: Sequence[str], seats: int, rounds: int, processes: int
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The round and the table of each deal.

    A field whose processes cannot all run at once is cut into groups. The tables drawn from a few
    groups then play all their rounds together, so that processes are seldom started again.
    """
    size = len(bots) if len(bots) * seats <= processes else max(1, processes // seats**2)
    groups = [tuple(bots[at : at + size]) for at in range(0, len(bots), size)]
    for mix in combinations_with_replacement(groups, seats):
        picks = [combinations(group, count) for group, count in Counter(mix).items()]
        tables = [tuple(chain(*pick)) for pick in product(*picks)]
        for round in range(rounds if tables else 0):
            for table in tables:
                yield round, table
