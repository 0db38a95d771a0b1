from ninehole.rules.dealing import Deal
from ninehole_server.model.matches import MatchRecord, MatchSpec
from ninehole_server.runner.pending import PendingMatches


def lineup(bots, rotation):
    return frozenset((bot, rotation) for bot in bots)


def spec(bots, rotation, round=0):
    return MatchSpec.of(Deal.of(b"", 0, round, tuple(bots)), rotation)


def pending_for(*tables):
    pending = PendingMatches()
    for bots in tables:
        for rotation in (0, 1):
            pending.add(lineup(bots, rotation), spec(bots, rotation))
    return pending


def order(pending, running=frozenset()):
    return [
        "".join(sorted(dict(each))) + str(min(dict(each).values()))
        for each in pending.by_urgency(running)
    ]


def finish(pending, bots, forfeits):
    pending.note_finished(MatchRecord(spec(bots, 0).key, b"", (0, 0), (1, 2), forfeits, (), 1))


def test_a_lineups_matches_are_taken_in_the_order_of_the_schedule():
    pending, both = PendingMatches(), lineup("ab", 0)
    specs = [spec("ab", 0, round) for round in range(2)]
    for each in specs:
        pending.add(both, each)
    assert [pending.take(both), pending.take(both)] == specs
    assert not pending.queues


def test_running_processes_come_first_and_then_one_rotation():
    pending = pending_for("ab", "ac", "bc")
    assert order(pending) == ["ab0", "ac0", "bc0", "ab1", "ac1", "bc1"]
    assert order(pending, lineup("bc", 1)) == ["bc1", "ab0", "ac0", "bc0", "ab1", "ac1"]


def test_a_rotation_keeps_its_turn_until_it_has_no_match_left():
    pending = pending_for("ab", "ac")
    pending.take(lineup("ab", 0))
    pending.take(lineup("ac", 0))
    assert order(pending) == ["ab1", "ac1"]
    for rotation in (0, 1):
        pending.add(lineup("bc", rotation), spec("bc", rotation))
    assert order(pending) == ["ab1", "ac1", "bc1", "bc0"]


def test_the_schedules_order_holds_while_a_bot_may_be_withdrawn():
    pending = pending_for("ab", "ac")
    finish(pending, "cd", forfeits=(1,))
    assert order(pending) == ["ab0", "ac0", "ab1", "ac1"]  # It has no match waiting.
    finish(pending, "cd", forfeits=(0,))
    assert order(pending) == ["ab0", "ab1", "ac0", "ac1"]
    finish(pending, "cd", forfeits=())
    assert order(pending) == ["ab0", "ac0", "ab1", "ac1"]


def test_a_dropped_bot_loses_only_its_own_matches():
    pending = pending_for("ab", "ac", "bc")
    pending.drop_bot("a")
    assert order(pending) == ["bc0", "bc1"]
