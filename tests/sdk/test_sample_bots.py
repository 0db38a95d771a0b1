import pytest
from hypothesis import given, settings

from games import tables
from ninehole import events, play_match
from ninehole.rules.presets import PRESETS
from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.random import Random
from sample_bots.tactician import Tactician
from simulations.margins import margin

THINKERS = [Greedy, Counter, Tactician]


def standard_errors_ahead(bot, rival, rules, deals):
    mean, error = margin(bot, rival, rules, range(deals))
    return mean / error


@pytest.mark.parametrize("bot, weaker", [(Counter, Greedy), (Tactician, Counter)])
def test_each_sample_is_stronger_than_the_last(bot, weaker):
    assert standard_errors_ahead(bot, weaker, "six", deals=20) > 3


@pytest.mark.parametrize("bot", THINKERS)
@pytest.mark.parametrize("preset", PRESETS)
def test_each_clearly_beats_random_on_every_preset(bot, preset):
    assert standard_errors_ahead(bot, Random, preset, deals=6) > 5


@pytest.mark.parametrize("bot", THINKERS)
def test_each_knocks_peeks_and_trades_in_cambio(bot):
    done = set()

    class Watcher(Greedy):
        def on_event(self, event):
            if getattr(event, "seat", None) == 0 and getattr(event, "owner", 1) == 1:
                done.add(type(event))

    for seed in range(5):
        play_match([bot, Watcher], rules="cambio", seed=seed)
    assert done >= {events.Knocked, events.Peeked, events.Traded}


@settings(max_examples=40)
@given(tables())
def test_they_play_any_house_rules(table):
    rules, seats = table
    result = play_match([*THINKERS[::-1], *[Random] * 5][:seats], rules=rules, seed=0)
    assert len(result.totals) == seats
