from collections import Counter
from itertools import combinations, permutations

import pytest

from ninehole_server.records import Fault, MatchRecord, Mishap, Pairing
from ninehole_server.scheduler import round_robin
from ninehole_server.scheduler.withdrawals import Withdrawals


@pytest.mark.parametrize("bots, seats", [(2, 2), (5, 2), (40, 2), (9, 3), (9, 8), (12, 5)])
@pytest.mark.parametrize("processes", [8, 64])
def test_every_table_plays_every_round_once(bots, seats, processes):
    names = [f"{number:02}" for number in range(bots)]
    deals = Counter(round_robin.deals(names, seats, 3, processes))
    assert deals == Counter((r, table) for table in combinations(names, seats) for r in range(3))
    assert round_robin.count_matches(bots, seats, 3) == seats * len(deals)


def record(round, forfeit):
    faults = (Fault(0, 0, 0, Mishap("error", "oops")),) * forfeit
    return MatchRecord(Pairing(0, round, 0, ("a", "b"), b""), b"", (), (), (0,) * forfeit, faults)


def judge(records, order):
    """Who is withdrawn, and which matches stand, if they finish in this order."""
    withdrawals, kept = Withdrawals(), set()
    for match in records:
        withdrawals.expect(match.pairing)
    for index in order:
        if not withdrawals.names:
            kept.add(records[index].pairing)
            for withdrawal in withdrawals.finished(records[index]):
                kept -= set(withdrawal.struck_out)
    return withdrawals.names, sorted(pairing.round for pairing in kept)


def test_a_bot_is_withdrawn_at_the_same_match_whatever_order_matches_finish_in():
    records = [record(round, forfeit=round > 0) for round in range(7)]
    for order in permutations(range(7)):
        assert judge(records, order) == ({"a"}, [0, 1, 2, 3, 4, 5])


def test_forfeits_that_are_not_in_a_row_withdraw_nobody():
    records = [record(round, forfeit=round != 4) for round in range(9)]
    assert judge(records, [0, 1, 2, 3, 5, 6, 7, 8, 4]) == (set(), list(range(9)))
