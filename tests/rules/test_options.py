import pickle
import re

import pytest
from hypothesis import given

from games import tables
from ninehole import Card, Rules, _wire, parse_options
from ninehole.rules.checks import RulesError
from ninehole.rules.options import for_seats, nearest_preset, options_of
from ninehole.rules.presets import PRESETS


@pytest.mark.parametrize(
    "options, reason",
    [
        ({"opening_cards": 6}, "turning 6 leaves no card of a 2x3 grid face down"),
        ({"opening": "column", "opening_cards": 3}, "3 cards do not fit in one column"),
        ({"rows": 1}, "the columns of a 1x3 grid are lines of one card"),
        ({"rows": 3, "columns": 1, "lines": ["rows"]}, "the rows of a 3x1 grid are lines of one"),
        ({"lines": ["diagonals"]}, "diagonals need a square grid"),
        ({"knock_penalty": "add"}, 'knock_penalty: "add" needs knock = true'),
        ({"knock_bonus": "zero"}, 'knock_bonus: "zero" needs knock = true'),
        ({"swap_face_down": True}, "swap_face_down needs knock, flip_after_discard or flip_turn"),
        ({"jokers": -1}, "jokers: must be from 0 to 64, not -1"),
        ({"holes": 0}, "holes: must be from 1 to 1000, not 0"),
        ({"decks": 17}, "decks: must be from 1 to 16"),
        ({"rows": 7, "columns": 7}, "has 49 cards, and the limit is 40"),
        ({"holes": True}, "holes: must be a whole number, not true"),
        ({"knock": "yes"}, 'knock: must be true or false, not "yes"'),
        ({"lines": "rows"}, "lines: must be a list"),
        ({"lines": ["colums"]}, 'unknown line "colums". Did you mean "columns"?'),
        ({"jokrs": 2}, 'unknown option "jokrs". Did you mean "jokers"?'),
        ({"values": {"Z": 1}}, 'values: unknown card "Z"'),
        ({"values": {"T": 1, "10": 2}}, "values: T is given twice"),
        ({"values": {"K": 1.5}}, "values: K: must be a whole number, not 1.5"),
        ({"powers": {"K": "trad"}}, 'powers: K: unknown power "trad". Did you mean "trade"?'),
    ],
)
def test_options_that_cannot_be_played_are_refused_with_the_reason(options, reason):
    with pytest.raises(RulesError, match=re.escape(reason)):
        Rules.preset("six", **options)


def test_a_deal_must_leave_a_stock():
    with pytest.raises(RulesError, match="no stock is left after the deal"):
        for_seats(Rules.preset("nine", decks=1, jokers=3), 6)
    assert for_seats(Rules.preset("nine", decks=1, jokers=4), 6).decks == 1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seats", range(2, 9))
def test_every_preset_seats_two_to_eight_and_is_known_by_its_options(preset, seats):
    assert nearest_preset(for_seats(Rules.preset(preset), seats), seats) == (preset, {})


def test_values_and_powers_merge_into_the_presets_and_none_removes_one():
    rules = Rules.preset("Cambio", values={"queen": 13}, powers={"7": "None", "8h": "Peek_Other"})
    assert [rules.value(Card.parse(name)) for name in ("QS", "KH", "KS")] == [13, -1, 10]
    powers = [rules.power(Card.parse(name)) for name in ("7S", "8S", "8H", "KS", "KH")]
    assert powers == [None, "peek-own", "peek-other", "peek-trade", None]


@given(tables())
def test_rules_survive_the_wire_the_store_and_pickling(table):
    rules, _ = table
    copies = [
        _wire.decode_rules(_wire.encode_rules(rules)),
        Rules(**options_of(rules)),
        pickle.loads(pickle.dumps(rules)),
    ]
    assert copies == [rules] * 3
    assert {hash(copy) for copy in copies} == {hash(rules)}


def test_options_are_parsed_as_they_are_typed_and_later_ones_add_to_a_table():
    typed = ["values.K=-2", "lines=[rows]", "knock=True", "values={Q=13}", "knock_bonus=zero"]
    assert Rules.preset("six", **parse_options(typed)) == Rules(
        values={"K": -2, "Q": 13}, lines=["rows"], knock=True, knock_bonus="zero"
    )
    with pytest.raises(ValueError, match="is not OPTION=VALUE"):
        parse_options(["jokers"])
