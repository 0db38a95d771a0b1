"""Each bot here plays as champion does, but for one planted fault."""

from dataclasses import replace
from functools import cache
from random import Random
from types import SimpleNamespace

import pytest

from ninehole import Discard, Draw, Rules, Swap, Take, position
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.scoring import find_places
from ninehole_server.judge.costs import Seated, valued_moves
from ninehole_server.judge.situations import facts_of
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.matches import MatchKey, MatchRecord
from ninehole_server.workbench.reviews import add_up
from sample_bots.champion import Champion


@cache
def champions_moves(preset="six", seats=2, matches=30):
    """Each match once for each seat, with that seat's valued moves."""
    rules = Rules.preset(preset, decks=1)
    keys = [MatchKey(0, n, 0, tuple("abc"[:seats]), b"%d" % n) for n in range(matches)]
    games = [Match(rules, seats, shuffle_by(key.deal_key)) for key in keys]
    bots = [Champion() for _ in games]
    while playing := [game for game in games if not game.over]:
        moves = Champion.act_many(bots[: len(playing)], [game.view() for game in playing])
        for game, move in zip(playing, moves, strict=True):
            game.play(game.hole.menu.find(move))
    seated = [
        Seated(
            MatchRecord(
                key,
                bytes(game.moves),
                game.totals,
                find_places(game.totals),
                (),
                (),
                len(game.scores),
            ),
            seat,
        )
        for key, game in zip(keys, games, strict=True)
        for seat in range(seats)
    ]
    valued = valued_moves(usual_judge(rules, seats), rules, seated)
    return [(each.record, moves) for each, moves in zip(seated, valued, strict=True)]


def hurries(view, best):
    best_hurries = isinstance(best, Swap) and view.grid[best.slot] is None
    return Swap(view.grid.index(None)) if view.drawn and not best_hurries else None


def never_takes(view, best):
    return Draw() if best == Take() else None


def always_takes(view, best):
    return Take() if best == Draw() else None


def throws_away(view, best):
    return Discard() if view.phase == "drawn" else None


def slips(view, best):
    return Random(view._data).choice(view.legal_actions)


def situations(matches, fault, how_often):
    """By kind, the dearest first. `how_often` gives the odds of the fault from a move's facts."""
    rng = Random(0)

    def planted(decision, view, values):
        best = view.legal_actions[values.index(max(values))]
        wrong = rng.random() < how_often(facts_of(view)) and fault(view, best)
        return replace(decision, played=wrong or best), view, values

    played = [(record, [planted(*move) for move in moves]) for record, moves in matches]
    _, view, _ = matches[0][1][0]
    tournament = SimpleNamespace(rules=view.rules, seats=view.seats)
    review = add_up(tournament, "a", "champion", played, kind="", keep_values=False)
    return {each.kind: each.situation for each in review.kinds}


@pytest.mark.parametrize(
    "fault, holds, when",
    [
        (
            hurries,
            lambda facts: facts.lead < 0 and facts.rival_face_down == 1,
            "it is behind and the rival has 1 card face down",
        ),
        (never_takes, lambda facts: facts.lead >= 5, "it is ahead by 5 or more"),
        (never_takes, lambda facts: facts.last_round, "it is the last round"),
        (always_takes, lambda facts: facts.turn < 2, "it is in its first 2 turns"),
        (always_takes, lambda facts: facts.turn >= 6, "it is past its first 6 turns"),
        (throws_away, lambda facts: facts.face_down == 3, "it has 3 cards face down"),
    ],
)
def test_a_fault_in_one_situation_is_told_that_situation(fault, holds, when):
    dearest, *_ = situations(champions_moves(), fault, holds).values()
    assert (dearest.when, dearest.share_of_cost, dearest.rate_elsewhere) == (when, 1, 0)


def test_a_fault_that_is_only_commoner_in_one_situation_is_told_it_with_both_rates():
    found = situations(
        champions_moves(), always_takes, lambda facts: 0.5 if facts.lead < 0 else 0.1
    )
    (situation,) = found.values()
    assert situation.when == "it is behind"
    assert situation.rate == pytest.approx(0.5, abs=0.05)
    assert situation.rate_elsewhere == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("odds", [1, 0.1])
@pytest.mark.parametrize("fault", [hurries, never_takes, always_takes, throws_away, slips])
def test_the_same_fault_everywhere_is_told_no_situation(fault, odds):
    found = situations(champions_moves(), fault, lambda facts: odds)
    assert set(found.values()) == {None}


def test_a_few_mistakes_prove_nothing_however_often_the_same_cards_are_played():
    one_match = champions_moves()[:1]
    for matches in one_match, one_match * 50:
        found = situations(matches, never_takes, lambda facts: facts.lead < 0)
        assert set(found.values()) == {None}


def test_the_facts_are_of_the_mean_rival_and_of_the_one_nearest_to_finishing():
    view = position("K K K / K A ?", rivals=["5 ? ? / 6 ? ?", "9 8 7 / ? ? 4"], seat=1, turn=5)
    mine, *rivals = (view.expected_score(view.grids[seat]) for seat in (1, 2, 0))
    assert facts_of(view) == (False, pytest.approx(sum(rivals) / 2 - mine), 1, 2, 5)
