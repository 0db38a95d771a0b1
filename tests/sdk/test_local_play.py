import dataclasses
import math

import pytest

from ninehole import (
    Bot,
    Discard,
    Draw,
    Flip,
    IllegalMove,
    Knock,
    Pass,
    Peek,
    Rules,
    Swap,
    Take,
    Trade,
    events,
    play_match,
)
from sample_bots.greedy import Greedy
from sample_bots.random import Random


class Diary(Random):
    def __init__(self):
        self.heard, self.views = [], []

    def act(self, view):
        self.views.append(view)
        return super().act(view)

    def on_event(self, event):
        self.heard.append(event)

    on_match_start = on_match_end = on_event


def test_actions_are_immutable_hashable_and_print_as_in_the_rules():
    every = [
        Flip(0),
        Draw(),
        Take(),
        Swap(3),
        Discard(),
        Knock(),
        Peek(1, 2),
        Trade(0, 1, 2),
        Pass(),
    ]
    texts = "flip 0, draw, take, swap 3, discard, knock, peek 1 2, trade 0 1 2, pass"
    assert ", ".join(map(str, every)) == texts
    assert len({*every, Swap(3), Flip(3)}) == 10
    with pytest.raises(dataclasses.FrozenInstanceError):
        Swap(3).slot = 4


def test_one_seed_gives_one_match():
    results = [play_match([Random, Random()], seed=seed) for seed in (1, 1, 2)]
    assert results[0] == results[1] != results[2]


def test_hooks_tell_of_the_start_every_event_and_the_result():
    bot = Diary()
    result = play_match([Greedy, bot, Greedy], rules=Rules(holes=2), seed=1)
    start, *heard, end = bot.heard
    assert (start.seat, start.seats, start.rules.decks, end) == (1, 3, 1, result)
    own = [event.score for event in heard if isinstance(event, events.Scored) and event.seat == 1]
    assert (len(own), sum(own)) == (2, result.totals[1])
    assert (bot.views[-1].hole, bot.views[-1].totals[1]) == (1, own[0])


def test_a_view_cannot_be_altered_and_does_not_change_afterwards():
    bot = Diary()
    play_match([bot, Greedy], seed=1)
    first = bot.views[0]
    assert (first.grid, first.phase, first.time_left) == ((None,) * 6, "opening", math.inf)
    with pytest.raises(AttributeError):
        first.seat = 1
    with pytest.raises(TypeError):
        first.rules.values["K"] = -9


@pytest.mark.parametrize(
    "answer, message",
    [
        (None, "act returned None, which is not an Action"),
        ("draw", "act returned 'draw', which is not an Action"),
        ([Draw()], "act returned a list"),
        (Draw, r"act returned the class Draw: write Draw\(\);"),
        (Flip, r"act returned the class Flip: write Flip\(slot\);"),
        (Flip(6), "flip 6 is not legal here; the legal actions are flip 0, flip 1"),
        (Flip("0"), r"Flip\(slot='0'\) is not legal here"),
    ],
)
def test_a_wrong_answer_is_explained(answer, message):
    class Wrong(Bot):
        def act(self, view):
            return answer

    with pytest.raises(IllegalMove, match=message):
        play_match([Wrong, Greedy])


def test_one_object_cannot_take_two_seats():
    with pytest.raises(ValueError, match="two seats"):
        play_match([Greedy()] * 2)
