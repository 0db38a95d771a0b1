from functools import partial
from random import Random

import pytest

from ninehole import Discard, Draw, Flip, Knock, Pass, Rules, Swap, Take, Trade, position
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.scoring import find_places
from ninehole_server.judge.costs import mistakes_in
from ninehole_server.judge.kinds import kind_of
from ninehole_server.judge.summary import Summary, split_holes
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.matches import MatchKey, MatchRecord
from ninehole_server.replay.walk import position_at
from sample_bots.champion import Champion

at = partial(position, rivals=["A 3 ? / ? ? ?"])
OPEN, NEARLY_DONE = "9 Q 4 / 9 ? ?", "9 8 4 / 9 3 ?"


@pytest.mark.parametrize(
    "view, played, best, kind",
    [
        (at(OPEN, drawn="5"), Swap(0), Swap(1), "broke a pair"),
        (at(OPEN, drawn="Q"), Discard(), Swap(4), "missed a pair"),
        (at(OPEN, drawn="6"), Discard(), Swap(4), "should have replaced a face-down one"),
        (at(OPEN, drawn="6"), Discard(), Swap(1), "should have replaced a face-up one"),
        (at(OPEN, drawn="J"), Swap(5), Discard(), "face-down card when it should have discarded"),
        (at(OPEN, drawn="6"), Swap(1), Swap(5), "a face-up card instead of a face-down one"),
        (at(OPEN, drawn="6"), Swap(4), Swap(5), "the wrong face-down slot"),
        (at(OPEN, drawn="K"), Swap(2), Swap(1), "when a worse one was there"),
        (at(OPEN, drawn="6", rivals=["Q 3 ? / ? ? ?"]), Swap(1), Swap(4), "a card that it needed"),
        (at(NEARLY_DONE, drawn="J", rivals="K A 2 / K A ?"), Swap(5), Discard(), "while behind"),
        (at(NEARLY_DONE, drawn="K"), Swap(5), Swap(1), "too small a lead"),
        (at(NEARLY_DONE, drawn="K"), Swap(1), Swap(5), "should have finished"),
        (at(OPEN, top_discard="Q"), Draw(), Take(), "would have made a pair"),
        (at(OPEN, top_discard="K"), Draw(), Take(), "was better than a draw"),
        (at(OPEN, top_discard="8"), Take(), Draw(), "a draw was better"),
        (position("5 ? / 7 ?", rules="four"), Knock(), Draw(), "knocked too early"),
        (position("5 ? / 5 ?", rules="four"), Draw(), Knock(), "should have knocked"),
        (position("5 ? ? / ? ? ?", phase="opening"), Flip(1), Flip(3), "turned up the wrong card"),
        (at(OPEN, rules="six-powers", phase="trade"), Pass(), Trade(1, 1, 0), "should have traded"),
        (at(OPEN, rules="six-powers", drawn="J"), Swap(5), Discard(), "used its power"),
    ],
)
def test_a_mistake_is_named_by_how_it_differs_from_the_best_move(view, played, best, kind):
    assert {played, best} <= {*view.legal_actions}
    assert kind in kind_of(view, played, best)


def played_by_chance_and_champion(rules, seed, seats=2):
    """Seat 0 plays at random."""
    key = MatchKey(0, 0, 0, tuple("abc"[:seats]), b"%d" % seed)
    match, rng, champion = Match(rules, seats, shuffle_by(key.deal_key)), Random(seed), Champion()
    while not match.over:
        view = match.view()
        move = champion.act(view) if view.seat else rng.choice(view.legal_actions)
        match.play(match.hole.menu.find(move))
    places, holes = find_places(match.totals), len(match.scores)
    return MatchRecord(key, bytes(match.moves), match.totals, places, (), (), holes)


@pytest.mark.parametrize("preset, seats", [("six", 2), ("cambio", 3)])
def test_a_cost_is_what_champion_says_of_the_movers_own_view(preset, seats):
    rules = Rules.preset(preset, holes=2, decks=1)
    record = played_by_chance_and_champion(rules, 0, seats)
    mistakes = mistakes_in(usual_judge(rules, seats), rules, record)
    assert {mistake.view.seat for mistake in mistakes if mistake.cost > 0.01} == {0}
    for mistake in mistakes:
        values = Champion().action_values(position_at(record, rules, mistake.hole, mistake.move))
        assert mistake.cost == pytest.approx(
            max(values.values()) - values[mistake.played], abs=0.01
        )
        assert mistake.best in mistake.nearly_best and mistake.played not in mistake.nearly_best
    own, rival = (split_holes(record, rules, seat, mistakes) for seat in (0, 1))
    totals, cost = record.totals, sum(mistake.cost for mistake in mistakes)
    margin = sum(totals[1:]) / (seats - 1) - totals[0]
    assert sum(hole.margin for hole in own) == pytest.approx(margin)
    assert sum(hole.luck for hole in own) == pytest.approx(margin + cost, abs=0.05)
    gained = sum(hole.margin - hole.luck for hole in rival)
    assert gained == pytest.approx(cost / (seats - 1), abs=0.05)


def test_the_same_cards_played_again_add_no_certainty():
    rules = Rules(holes=4, decks=1)
    record = played_by_chance_and_champion(rules, 1)
    mistakes = mistakes_in(usual_judge(rules, 2), rules, record)
    once, twice = Summary("a", "champion", rules), Summary("a", "champion", rules)
    for summary in once, twice, twice:
        summary.add(record, mistakes)
    assert twice.cost_error == pytest.approx(once.cost_error) and once.cost_error > 0
    assert sum(kind.cost_per_hole for kind in twice.kinds) == pytest.approx(once.cost_per_hole)
