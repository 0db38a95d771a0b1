"""The options by which families differ over how a hole ends, what it scores, and a match's end."""

import pickle

import pytest

from games import Game, score
from ninehole import Rules, _wire, parse_options, position
from ninehole.events import LastRound
from ninehole.rules.checks import OPTIONAL
from ninehole.rules.options import for_seats, options_of

# Seat 0 has 12 points and seat 1 has 7. Each opens with its top row.
FOUR = "3S 4S / 5S KS  AH 2H / 3H 5H  9D  TD JD QD TC JC QC"
SMALL = {"columns": 2}


def finish(game):
    """Seat 0 turns up its last two cards, as whole turns, while seat 1 idles."""
    return game.open().play("flip 2").idle().play("flip 3")


def test_with_no_last_round_the_hole_ends_with_the_finishers_turn():
    game = finish(Game(FOUR, **SMALL, flip_turn=True, last_round=False))
    assert game.match.scores == [(12, 7)] and LastRound(0) in game.told(1)
    assert not finish(Game(FOUR, **SMALL, flip_turn=True)).match.over


def test_with_no_last_round_a_knock_ends_it_too():
    game = Game(FOUR, "four", last_round=False).open().play("knock")
    assert game.match.scores == [(22, 7)]


def test_with_no_last_round_a_trader_still_ends_its_turn():
    options = {"powers": {"J": "trade"}, "flip_after_discard": True, "flip_turn": True}
    game = Game(FOUR, **SMALL, **options, last_round=False, opening_cards=1).open()
    game.play("flip 1, flip 1, flip 2, flip 2, draw, discard")
    assert game.view.phase == "trade"
    game.play("trade 0 1 3")
    assert (game.view.phase, game.view.finisher, game.match.over) == ("flip", 1, False)
    assert game.play("flip 0").match.over


@pytest.mark.parametrize(
    "skip_flip, with_two_down, with_one_down",
    [("never", False, False), ("last-card", False, True), ("always", True, True)],
)
def test_when_a_flip_may_be_skipped(skip_flip, with_two_down, with_one_down):
    game = Game(FOUR, **SMALL, flip_after_discard=True, skip_flip=skip_flip).open().idle()
    assert game.legal == ["flip 2", "flip 3", *["pass"] * with_two_down]
    game.play("flip 2, draw, swap 0").idle()
    assert game.legal == ["flip 3", *["pass"] * with_one_down]
    assert game.play_default() == "flip 3"


def test_a_skipped_flip_ends_the_turn_even_after_a_power():
    options = {"flip_after_discard": True, "skip_flip": "always", "powers": {"T": "peek-trade"}}
    game = Game(FOUR, **SMALL, **options).open().play("draw, discard, pass, pass")
    assert game.view.phase == "flip"
    assert (game.play("pass").view.seat, game.view.phase) == (1, "turn")


def test_a_flip_may_be_a_whole_turn_in_the_last_round_too():
    game = Game(FOUR, **SMALL, flip_turn=True, final_turn_take=False).open()
    assert game.legal == ["draw", "take", "flip 2", "flip 3"]
    assert game.play("flip 3").view.seat == 1 and game.play_default() == "draw"
    assert game.play("discard").view.turn == 1
    assert game.play("flip 2").legal == ["draw", "flip 2", "flip 3"]
    assert game.play("flip 2").match.over


@pytest.mark.parametrize(
    "options, scores",
    [
        ({"finisher_knocks": True, "knock_penalty": "double"}, (24, 7)),
        ({"finisher_knocks": True, "knock_bonus": "steal", "values": {"A": 20}}, (7, 31)),
        ({"knock": True, "knock_penalty": "double"}, (12, 7)),
    ],
)
def test_a_finisher_may_be_scored_as_a_knocker(options, scores):
    game = finish(Game(FOUR, **SMALL, flip_turn=True, **options))
    assert game.view.knocker is None
    assert game.idle().match.scores == [scores]


def test_a_hole_that_reaches_the_turn_limit_has_no_finisher_to_charge():
    game = Game(FOUR, **SMALL, finisher_knocks=True, knock_penalty="add", turn_limit=1)
    assert game.open().idle(2).match.scores == [(12, 7)]


def test_a_negative_card_may_keep_its_value_in_a_matched_line():
    assert score("2 5 X / 2 5 X", keep_negative=True) == -14
    assert score("KH 2 3 / KS JS 4", keep_negative=True, wild_jacks=True, values={"KH": -1}) == 4


@pytest.mark.parametrize(
    "grid, points",
    [
        ("3 3 7 X / 3 3 K X", -13),
        ("3 4 5 6 / 3 4 5 6", 0),
        ("3 3 3 4 / 3 3 3 4", -15),
        ("3 3 4 4 / 3 3 4 4", -20),
        ("Q Q Q Q / Q Q Q Q", -20),
        ("X X K A / X X K 2", -27),
    ],
)
def test_the_bonuses_of_eight(grid, points):
    assert score(grid, "eight") == points


def test_a_set_gets_the_largest_bonus_that_it_reaches():
    bonus = {"set_bonus": {2: -10, 4: -40}}
    assert score("5 5 5 / 5 5 5", **bonus) == -10
    assert score("5 5 5 / 5 K A / 5 A K", "nine", **bonus) == -8
    assert score("5 5 K / 5 JS K", wild_jacks=True, **bonus) == 0
    assert score("JD JC K / JH JS K", wild_jacks=True, **bonus) == -10


def test_eight_has_108_cards():
    rules = for_seats(Rules.preset("eight"), 2)
    values = sorted(rules._scorer.values[card] for card in rules._pack)
    assert values == [-5] * 4 + [value for value in range(13) for _ in range(8)]


@pytest.mark.parametrize("play_to, holes, played", [(24, 9, 2), (25, 9, 3), (25, 2, 2), (1, 9, 1)])
def test_a_match_ends_when_a_total_is_reached(play_to, holes, played):
    game = Game(FOUR, **SMALL, turn_limit=1, holes=holes, play_to=play_to)
    while not game.match.over:
        game.open().idle(2)
    assert game.match.totals == (12 * played, 7 * played)


@pytest.mark.parametrize(
    "options, reason",
    [
        ({"skip_flip": "always"}, "needs flip_after_discard"),
        ({"keep_negative": True, "joker_line": -10}, "set only one"),
        ({"set_bonus": {1: -5}}, "from 2 to 40, not 1"),
        ({"set_bonus": {2: -5, "2": -6}}, "2 is given twice"),
        ({"set_bonus": -10}, "must be a table"),
        ({"play_to": 0}, "from 1 to"),
        ({"knock_penalty": "add"}, "needs knock = true or finisher_knocks = true"),
    ],
)
def test_what_cannot_be_played_is_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        Rules(**options)


@pytest.mark.parametrize(
    "guess, meant",
    [
        ("finish_penalty", "finisher_knocks"),
        ("Finisher-Penalty", "finisher_knocks"),
        ("final_turn", "last_round"),
        ("final_turns", "last_round"),
        ("target_score", "play_to"),
        ("final_turn_tak", "final_turn_take"),
        ("knock_penalti", "knock_penalty"),
    ],
)
def test_a_guess_is_pointed_to_the_option_that_it_means(guess, meant):
    with pytest.raises(ValueError, match=f'Did you mean "{meant}"'):
        parse_options([f"{guess}=1"])


def test_a_set_bonus_replaces_the_presets_and_may_be_typed_by_entry():
    def bonus_of(*typed):
        return dict(Rules.preset("eight", **parse_options(typed)).set_bonus)

    assert bonus_of("set_bonus={}") == {}
    assert bonus_of("set_bonus.2=-5", "set_bonus.3=-9") == {2: -5, 3: -9}
    assert Rules(**parse_options(["play_to=100", "play_to=none"])).play_to is None


def test_the_rules_survive_the_protocol_and_one_that_lacks_them_gets_the_defaults():
    rules = Rules.preset("eight", last_round=False, play_to=100, flip_turn=True)
    assert _wire.decode_rules(_wire.encode_rules(rules)) == rules
    assert pickle.loads(pickle.dumps(rules)) == Rules(**options_of(rules)) == rules
    message = type(sent := _wire.encode_rules(usual := Rules(decks=1)))()
    message.CopyFrom(sent)
    for option in OPTIONAL:
        message.ClearField(option)
    assert _wire.decode_rules(message) == usual


def test_a_position_has_the_actions_and_the_limits_of_these_rules():
    view = position("5 5 K 2 / 5 5 K ?", rules="eight", phase="flip")
    assert list(map(str, view.legal_actions)) == ["flip 7", "pass"]
    view = position("5 5 K / 5 5 ?", rules=Rules(flip_turn=True))
    assert list(map(str, view.legal_actions)) == ["draw", "take", "flip 5"]
    with pytest.raises(ValueError, match="no last round"):
        position("5 5 K / ? ? ?", rules=Rules(last_round=False), last_round=True)
    with pytest.raises(ValueError, match="a total reached 50"):
        position("5 5 K / ? ? ?", rules=Rules(play_to=50), totals=[3, 50])
