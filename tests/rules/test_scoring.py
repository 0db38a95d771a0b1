import json

import pytest

from games import cards, score
from ninehole import Card, Rules
from ninehole.rules.scoring import find_places, settle_knock
from support import ROOT

# From the tests of other Golf programs; each case names its source.
PUBLISHED = json.loads((ROOT / "tests/data/scoring.json").read_text())


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: f"{case['source']}: {case['grid']}")
def test_published_scores(case):
    assert score(case["grid"], case["preset"], **case["options"]) == case["score"]


def test_card_values():
    grid = cards("AS 2S 3S 9S TS JS QS KS X")
    assert [Rules().value(card) for card in grid] == [1, -2, 3, 9, 10, 10, 10, 0, -5]


def test_a_pair_cancels_only_in_a_column():
    assert score("5 Q 3 / A K 3") == 16
    assert score("5 Q 3 / A 3 K") == 22


def test_a_pair_of_twos_cancels_like_any_other_pair():
    assert score("2 K 5 / 2 4 A") == 10


def test_ten_jack_and_queen_are_different_ranks():
    assert score("T J Q / J Q T") == 60


def test_a_line_of_three_needs_all_three():
    assert score("9 K A / 9 A K / 8 K A", "nine") == 29


def test_a_card_in_two_matched_lines_is_cancelled_once():
    assert score("9 9 9 / 9 A K / 9 K A", "nine") == 2


def test_only_the_two_straight_diagonals_count():
    lines = ["diagonals"]
    assert score("9 K 9 / A 9 K / 9 A 9", "nine", lines=lines) == 2
    assert score("K 9 A / A K 9 / 9 A 3", "nine", lines=lines) == 33


def test_a_cards_own_value_beats_its_ranks_and_matching_stays_by_rank():
    values = {"K": 10, "KH": -1}
    assert score("KH KS A / 3 3 A", values=values) == 15
    assert score("KH 3 A / KS 3 A", values=values) == 0


@pytest.mark.parametrize("points", [0, -10, 7])
def test_each_line_of_jokers_scores_joker_line_in_place_of_its_cards(points):
    assert score("X X X / X X A", jokers=6, joker_line=points) == 2 * points - 4


def test_only_one_eyed_jacks_are_wild():
    assert score("JS JH JD / 9 8 7", wild_jacks=True) == 17
    assert score("JS JH JD / 9 8 7") == 54


def test_a_wild_jack_cannot_stand_for_a_joker():
    assert score("JS K K / X K K", wild_jacks=True, jokers=2) == 5


def test_a_wild_jack_stands_for_a_different_rank_in_each_line():
    assert score("JS 9 9 / 8 A K / 8 K A", "nine", wild_jacks=True) == 2


def test_a_wild_line_counts_only_if_it_lowers_the_score():
    assert score("JS K K / 2 K K", wild_jacks=True) == 0
    assert score("JS 9 9 / 2 A K / 2 K A", "nine", wild_jacks=True) == -2
    assert score("JS K K / 2 K K", wild_jacks=True, values={"J": 0}) == -2


def test_a_natural_pair_of_jacks_cancels_even_if_that_hurts():
    assert score("JS K K / JD K K", wild_jacks=True, values={"J": -3}) == 0


@pytest.mark.parametrize(
    "options, before, after",
    [
        ({"knock_penalty": "add"}, [5, 6, 4], [5, 16, 4]),
        ({"knock_penalty": "add", "penalty_points": 3}, [5, 6], [5, 9]),
        ({"knock_penalty": "double"}, [5, 6], [5, 12]),
        ({"knock_penalty": "double"}, [-5, -2], [-5, -2]),
        ({"knock_penalty": "highest"}, [5, 6, 20], [5, 20, 20]),
        ({"knock_bonus": "zero"}, [7, 6], [7, 0]),
        ({"knock_bonus": "zero"}, [7, -3], [7, -3]),
        ({"knock_bonus": "subtract"}, [7, 6], [7, 1]),
        ({"knock_bonus": "steal"}, [9, 6, 8], [14, 1, 8]),
        ({"knock_bonus": "steal"}, [9, 6, 7, 9], [9, 1, 7, 14]),
        ({"knock_penalty": "add", "knock_bonus": "zero"}, [6, 6, 9], [6, 6, 9]),
    ],
)
def test_what_a_knock_by_seat_one_costs_or_earns(options, before, after):
    assert settle_knock(Rules(knock=True, **options), before, 1) == after


def test_equal_totals_share_a_place():
    assert find_places([10, 10, 12]) == (1, 1, 3)


def test_seats_that_forfeit_share_the_last_place():
    assert find_places([1, 50, 2, 40], forfeits=[0, 2]) == (3, 2, 3, 1)


@pytest.mark.parametrize("typed", ["TH", "th", "10h", "tenH", "10♥"])
def test_cards_may_be_typed_in_many_ways(typed):
    assert Card.parse(typed) == Card("T", "H")


def test_a_grid_may_be_typed_in_many_ways():
    assert score("five, QUEEN, 3c; ace, kd, 3") == score("5 q 3 a k 3") == 16
    assert score("joker 10 K / A K K") == 6


def test_a_rank_typed_with_no_suit_is_an_ordinary_card():
    assert score("J K K / 9 K K", wild_jacks=True) == 19
    assert score("K A / A A", "cambio") == 13


@pytest.mark.parametrize(
    "text, message",
    [
        ("5 Q 3 / A K", "a 2x3 grid has 6 cards, but this one has 5"),
        ("5 Q / 3 A / K 3", "has rows of 3 cards, but row 1 has 2"),
        ("5 Q 3 / A K 11", 'unknown card "11"'),
        ("5 Q 3 / A K XS", 'unknown card "XS"'),
    ],
)
def test_a_bad_grid_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        score(text)
