import pytest
from hypothesis import given, settings

from games import tables
from ninehole import Rules, events, play_match, position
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


HOUSE_RULES = [
    {"last_round": False},
    {"flip_after_discard": True, "skip_flip": "always"},
    {"flip_turn": True},
    {"flip_turn": True, "swap_face_down": True, "columns": 2},
    {"finisher_knocks": True, "knock_penalty": "double"},
    {"keep_negative": True, "set_bonus": {2: -20}},
    {"play_to": 60, "holes": 100},
]


@pytest.mark.parametrize("bot", THINKERS)
@pytest.mark.parametrize("options", HOUSE_RULES, ids=str)
def test_each_beats_random_under_house_rules_and_ends_most_holes_itself(bot, options):
    assert standard_errors_ahead(bot, Random, Rules(**options), deals=6) > 4
    heard = []

    class Watcher(bot):
        def on_event(self, event):
            heard.append(type(event))

    play_match([bot, Watcher], rules=Rules(**options), seed=0)
    assert heard.count(events.LastRound) > 0.7 * heard.count(events.HoleStarted)


@pytest.mark.parametrize("bot", THINKERS)
def test_each_keeps_its_last_card_down_if_its_grid_is_poor(bot):
    def choice(grid):
        view = position(grid, rivals="5 6 7 8 / 9 4 3 ?", rules="eight", phase="flip")
        return str(bot().act(view))

    assert [choice("Q J 9 8 / T 7 6 ?"), choice("K K A 2 / K K A ?")] == ["pass", "flip 7"]


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_each_pairs_twos_only_if_they_then_keep_their_value(bot):
    def choice(**options):
        return str(bot().act(position("2 8 K / 9 A ?", drawn="2", rules=Rules(**options))))

    assert choice(keep_negative=True) == "swap 3" != choice()
