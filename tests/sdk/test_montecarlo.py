from functools import partial
from random import Random

import pytest
from hypothesis import given, settings

from games import Game, tables
from ninehole import Discard, Rules, Swap, View, play_match
from ninehole.rules.presets import PRESETS
from sample_bots import montecarlo
from sample_bots.greedy import Greedy
from sample_bots.montecarlo import MonteCarlo
from sample_bots.random import Random as RandomBot


def lead(rival, rules, seeds, rollouts):
    """Points a hole, over mirrored deals."""
    bot, points = partial(MonteCarlo, rollouts), 0
    for seed in seeds:
        first = play_match([bot(), rival], rules=rules, seed=seed).totals
        second = play_match([rival, bot()], rules=rules, seed=seed).totals
        points += first[1] - first[0] + second[0] - second[1]
    return points / (2 * rules.holes * len(seeds))


@pytest.fixture
def rollouts(monkeypatch):
    played, real = [], montecarlo.lead_after
    monkeypatch.setattr(montecarlo, "lead_after", lambda *given: played.append(1) or real(*given))
    return played


def test_a_small_search_beats_greedy():
    assert lead(Greedy, Rules(holes=5), range(2), rollouts=36) > 2


@pytest.mark.parametrize("preset", PRESETS)
def test_it_beats_random_on_every_preset(preset):
    assert lead(RandomBot, Rules.preset(preset, holes=2), [0], rollouts=12) > 5


@settings(max_examples=10)
@given(tables())
def test_it_plays_any_house_rules(table):
    rules, seats = table
    bots = [MonteCarlo(rollouts=4), *[RandomBot] * (seats - 1)]
    assert len(play_match(bots, rules=rules, seed=0).totals) == seats


def test_its_play_repeats():
    rules = Rules(holes=2)
    results = [play_match([MonteCarlo(12), Greedy], rules=rules, seed=3) for _ in range(2)]
    assert results[0] == results[1]


def test_the_search_finishes_a_won_hole_where_counting_would_discard():
    game = Game("AS 3S KS AH 3H 7C  QS JS TS 9H 8H 6H  5D  7D", opening_cards=5).open().play("draw")
    bot = MonteCarlo()
    bot.rng = Random(0)
    assert (montecarlo.shortlist(game.view)[0], bot.act(game.view)) == (Discard(), Swap(5))


def test_it_keeps_to_its_rollouts_and_stops_when_time_is_short(rollouts):
    view = Game().open().play("draw").view
    MonteCarlo(rollouts=36).act(view)
    assert len(rollouts) == 36
    hurried = View(view.rules, view.seats, view.seat, view._data, view._menu, lambda: 0.01)
    assert MonteCarlo(rollouts=36).act(hurried) == montecarlo.shortlist(view)[0]
    assert len(rollouts) == 36
