from itertools import permutations

from ninehole_server.model.matches import Fault, FaultCause, MatchKey, MatchRecord
from ninehole_server.scheduler.sequencer import ResultSequencer


def record(round, forfeit):
    faults = (Fault(0, 0, 0, FaultCause("error", "oops")),) * forfeit
    return MatchRecord(
        MatchKey(0, round, 0, ("a", "b"), b""), b"", (), (), (0,) * forfeit, faults, 1
    )


def outcome(records, order, stop_after=None, stop_rule=lambda record: False):
    """Who is withdrawn, and which matches stand, if they finish in this order."""
    sequencer, kept = ResultSequencer({}, stop_rule), set()
    for match in records:
        sequencer.expect(match.key)
    for count, index in enumerate(order):
        if count == stop_after:
            sequencer = ResultSequencer(sequencer.withdrawn, stop_rule)
            for match in records:
                (sequencer.add_saved(match) if match.key in kept else sequencer.expect(match.key))
        sequencer.add_finished(records[index])
        unsaved = sequencer.take_unsaved()
        kept = (kept | {match.key for match in unsaved.records}) - set(unsaved.cancelled)
    return set(sequencer.withdrawn), sorted(match_key.round for match_key in kept)


def test_a_bot_is_withdrawn_at_the_same_match_whatever_order_matches_finish_in():
    records = [record(round, forfeit=round > 0) for round in range(7)]
    for number, order in enumerate(permutations(range(7))):
        assert outcome(records, order, stop_after=number % 8) == ({"a"}, [0, 1, 2, 3, 4, 5])


def test_forfeits_that_are_not_in_a_row_withdraw_nobody():
    records = [record(round, forfeit=round != 4) for round in range(9)]
    assert outcome(records, [0, 1, 2, 3, 5, 6, 7, 8, 4]) == (set(), list(range(9)))


def test_a_stop_rule_ends_play_at_the_same_match_whatever_order_matches_finish_in():
    records = [record(round, forfeit=False) for round in range(5)]
    for order in permutations(range(5)):
        assert outcome(records, order, stop_rule=lambda r: r.key.round == 2)[1] == [0, 1, 2]
