from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import cards, random_move, tables
from ninehole import Card, Discard, Draw, Knock, Rules, Simulation, Swap, Take, position
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.presets import PRESETS
from ninehole_server.workbench.as_tests import arguments_for

GRID = "5 ? K / 5 ? ?"


def ranks(grid):
    return " ".join(card.rank if card else "?" for card in grid)


def test_a_drawn_grid_becomes_a_view():
    view = position(
        """5 ? K
           5 ? ?""",
        rivals=["2 2 ? / 9 ? ?"],
        top_discard="K",
        drawn="7",
    )
    assert list(map(ranks, view.grids)) == ["5 ? K 5 ? ?", "2 2 ? 9 ? ?"]
    assert (view.phase, view.drawn.rank, view.top_discard.rank) == ("drawn", "7", "K")
    assert view.legal_actions == (*map(Swap, range(6)), Discard())
    assert (view.stock_size, len(view.unseen())) == (52 - 12 - 2, 52 - 6 - 2)
    assert len({*view.grid, view.top_discard} - {None}) == 4


def test_a_grid_may_be_typed_in_any_of_the_usual_ways():
    ways = [
        "10h, ?, k♠ | 5d, .., ..",
        [["TH", None, "KS"], ["5D", "?", "?"]],
        "\r\nTH ? KS\r\n\t5D ? ?\r\n",
        cards("TH ? KS 5D ? ?"),
    ]
    assert {position(way).grid for way in ways} == {cards("TH ? KS 5D ? ?")}


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("last_round", [False, True])
def test_what_is_left_out_gets_a_default_that_can_be_played_to_the_end(preset, last_round):
    size = {"four": "? ? / 5 9", "cambio": "? ? / 5 9", "nine": "5 ? K / ? ? ? / ? ? ?"}
    size["eight"] = "5 ? K ? / ? ? ? ?"
    view = position(size.get(preset, GRID), rules=preset, last_round=last_round)
    assert (view.phase, view.last_round, view.seats) == ("turn", last_round, 2)
    rng, moves = Random(0), 0
    simulation = Simulation(view, rng)
    while not simulation.over:
        simulation.play(rng.choice([a for a in simulation.legal_actions if a != Knock()]))
        moves += 1
    assert len(simulation.scores) == 2 and (moves <= 4) == last_round


def test_a_top_discard_that_ends_the_discards_is_not_added_again():
    for discards in "7S 8H", "7S 8", "7S":
        assert position(GRID, discards=discards, top_discard="8H").discards == cards("7S 8H")


def test_a_rival_with_every_card_up_has_begun_the_last_round():
    view = position(GRID, rivals=["A 2 ? / ? ? ?", "A 2 3 / 4 6 7"], rules="six-strict", seat=1)
    assert (view.finisher, view.knocker, view.legal_actions) == (0, None, (Draw(),))
    assert ranks(view.grids[2]) == "A 2 ? ? ? ?"


def test_where_no_card_is_ever_face_up_a_named_card_is_known_and_face_down():
    view = position("? ? / 5 KH", rivals="? 3 / ? ?", rules="cambio")
    assert view.face_up == ((False,) * 4,) * 2
    assert view.known_by == ((set(), set(), {0}, {0}), (set(), {0, 1}, {1}, {1}))
    assert view.legal_actions == (Draw(), Take(), Knock())


@pytest.mark.parametrize(
    "grid, more, reason",
    [
        ("5 ? K / 5 ?", {}, "grid: a 2x3 grid has 6 cards, but this one has 5"),
        (GRID, {"rivals": ["5 ? Z / 5 ? ?"]}, r'rivals\[0\]: unknown card "Z"'),
        ("5 5 5 / 5 ? ?", {"drawn": "5"}, 'too many cards are "5": the pack has 4'),
        ("KS ? 2 / ? ? ?", {"top_discard": "KS"}, 'too many cards are "KS": the pack has 1'),
        ("X ? 2 / ? ? ?", {}, "no jokers"),
        ("A 2 3 / 4 5 6", {}, "every card is face up"),
        ("A ? ? / ? ? ?", {}, "opens with 2 face up, and this has 1"),
        ("5 (7) K / 5 ? ?", {}, r"no way to know \(7\)"),
        ("? ? ? / (5) ? ?", {"rules": Rules(opening="peek")}, "name slot 4"),
        (GRID, {"phase": "turn", "drawn": "7"}, "no card is in hand"),
        (GRID, {"phase": "taken"}, "a card is in hand"),
        (GRID, {"phase": "drwan"}, 'Did you mean "drawn"'),
        (GRID, {"phase": "trade"}, 'no phase "trade"'),
        (GRID, {"phase": "opening"}, "all its opening cards"),
        (GRID, {"phase": "trade", "rules": "six-powers", "top_discard": "5"}, 'gives no "trade"'),
        (GRID, {"rivals": [GRID], "last_round": True}, "no knock"),
        (GRID, {"rivals": ["A 2 3 / 4 6 7"], "last_round": False}, "it has begun"),
        (GRID, {"finisher": 0}, "cannot be the finisher"),
        (GRID, {"top_discard": "?"}, "top_discard: only a card in a grid"),
        (GRID, {"hole": 9}, "hole: must be from 0 to 8"),
        (GRID, {"turn": 50}, "turn: must be from 0 to 49"),
        (GRID, {"totals": [3]}, "each of the 2 seats"),
        (GRID, {"reshuffled": "3 4"}, "the stock has 39"),
        (GRID, {"known_by": {(1, 5): [0]}}, "name the card"),
        (GRID, {"rivals": [GRID] * 8}, "2 to 8 seats"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(grid, more, reason):
    with pytest.raises(ValueError, match=reason):
        position(grid, **more)


@settings(max_examples=60)
@given(tables(), st.integers(), st.sampled_from([0, 0.9]))
def test_any_view_of_a_real_match_can_be_written_down_and_made_again(table, seed, dawdle):
    rng, match = Random(seed), Match(*table, shuffle_by(b"%d" % seed))
    views = {}
    while not match.over:
        view = match.view()
        views[view.phase, view.last_round, bool(match.hole.cards.reshuffles)] = view
        match.play(random_move(match, rng, dawdle))
    for view in rng.sample(list(views.values()), min(4, len(views))):
        made = position(**arguments_for(view))
        assert (made.rules, made.seat, made._data) == (view.rules, view.seat, view._data)
        assert made.legal_actions == view.legal_actions


def test_text_works_wherever_a_card_is_wanted():
    view, rules, king = position(GRID), Rules.preset("cambio"), Card.parse("KS")
    assert view.swap_gains("KS") == view.swap_gains("king") == view.swap_gains(king)
    assert view.expected_score(["5S", "?", king, "5H", None, "?"]) == view.expected_score(GRID)
    assert (rules.value("KH"), rules.power("K"), rules.score("A 2 / 3 10h")) == (
        -1,
        "peek-trade",
        16,
    )
    with pytest.raises(ValueError, match="needs a suit"):
        Rules(values={"KS": 1, "KH": 2, "KD": 3, "KC": 4}).value("K")
    for wrong in None, 5:
        with pytest.raises(TypeError, match='a Card, or text such as "KS"'):
            view.swap_gains(wrong)
