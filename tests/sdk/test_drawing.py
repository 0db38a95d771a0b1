import re
from random import Random
from xml.etree import ElementTree

import pytest

from games import random_move
from ninehole import Rules, position
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS

LETTERS = str.maketrans("♠♥♦♣", "SHDC", "\ufe0e")


def text_of(view):
    page = ElementTree.fromstring(view._repr_html_().replace("<br>", " "))
    return " ".join(" ".join(page.itertext()).translate(LETTERS).split())


def test_a_view_draws_its_whole_table():
    view = position(
        "(5H) ? / (X) ?", rivals=["? ? / ? (KD)", "? ? / ? ?"], rules="cambio", seat=1, hole=2,
        drawn="TS", discards="2C 3C 4C", knocker=0, totals=[7, 8, 9], turn=3,
    )  # fmt: skip
    text = text_of(view)
    assert text.startswith('Seat 1 to move: hole=2, turn=3, phase="drawn", last round')
    assert "Seat 0 knocked ? ? ? ?" in text and "Seat 2 ? ? ? (KD)" in text
    assert f"Seat 1 (5H) ? (X) ? Expected score {view.expected_score():.1f} Total 8" in text
    assert f"In hand TS Pile 4C Stock: {view.stock_size}" in text and "first: 3C 2C" in text
    assert text.endswith("Legal: swap 0, swap 1, swap 2, swap 3, discard")


@pytest.mark.parametrize("seats", [2, 6])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_view_of_a_hole_draws_the_cards_that_its_seat_knows_and_no_others(preset, seats):
    rules = for_seats(Rules.preset(preset, holes=1), seats)
    match, rng = Match(rules, seats, shuffle_by(b"")), Random(0)
    while not match.over:
        view = match.view()
        known = [view.drawn, *view.discards, *(card for grid in view.grids for card in grid)]
        drawn = re.findall(r"\b(?:[A2-9TJQK][SHDC]|X)\b", text_of(view))
        assert sorted(drawn) == sorted(str(card) for card in known if card)
        match.play(random_move(match, rng))
