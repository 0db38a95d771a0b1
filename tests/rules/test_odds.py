from itertools import permutations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import Game, cards, random_move, tables
from ninehole import Card, Rules, Trade
from ninehole.rules.cards import CARDS, code_of
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.odds import Odds

FEW_RANKS = st.sampled_from([code_of(card) for card in cards("2S 2H 9S 9H KS KH X")])


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(joker_line=-10, values={"KH": -3}),
        Rules.preset("nine", lines=["columns", "rows", "diagonals"], joker_line=4),
        Rules.preset("cambio"),
        Rules.preset("eight", jokers=20, values={"2": -2, "KH": -3}),
        Rules.preset("nine", jokers=20, keep_negative=True, set_bonus={2: -7, 4: 9, 5: -30}),
    ],
)
@settings(max_examples=40)
@given(data=st.data())
def test_the_expected_score_is_the_mean_over_every_way_to_fill_the_grid(rules, data):
    size = rules.rows * rules.columns
    grid = data.draw(st.lists(FEW_RANKS, min_size=size, max_size=size))
    unknown = data.draw(st.sets(st.integers(0, size - 1), max_size=4))
    unseen = data.draw(st.lists(FEW_RANKS, min_size=4, max_size=6))

    def filled(fill):
        hidden = dict(zip(unknown, fill, strict=True))
        return rules.score([CARDS[hidden.get(slot, card)] for slot, card in enumerate(grid)])

    masked = [0 if slot in unknown else card for slot, card in enumerate(grid)]
    exact = fmean(map(filled, permutations(unseen, len(unknown))))
    assert Odds(rules._scorer, rules._terms, bytes(map(unseen.count, range(54)))).expected_score(
        bytes(masked)
    ) == pytest.approx(exact)


@settings(max_examples=60)
@given(table=tables(), seed=st.integers(0, 999))
def test_swap_gains_are_differences_of_expected_scores(table, seed):
    rules, seats = table
    match, rng = Match(rules, seats, shuffle_by(b"%d" % seed)), Random(seed)
    while not match.over and match.moves_in_hole < 60:
        view, card, seat = match.view(), rng.choice([*CARDS.values()]), rng.randrange(seats)
        grid = view.grids[seat]
        after = [[*grid[:slot], card, *grid[slot + 1 :]] for slot in range(len(grid))]
        expected = [view.expected_score(grid) - view.expected_score(new) for new in after]
        assert view.swap_gains(card, seat) == pytest.approx(expected, abs=1e-9)
        assert sum(view.draw_odds().values()) == pytest.approx(1)
        match.play(random_move(match, rng))


def test_unseen_cards_are_the_pack_less_all_that_the_seat_has_seen():
    view = Game("AS 3S 4S 5S 6S 7S  AH 3H 4H 5H 6H 7H  9D KC").open().play("draw").view
    assert set(CARDS.values()) - set(view.unseen()) == set(cards("AS 3S AH 3H 9D KC X"))
    assert view.draw_odds()[Card.parse("4S")] == 1 / 46


def test_trade_gains_are_for_both_seats():
    view = Game("9S 3S / 4S 5S  AH 3H / 4H 5H  9D", "four", lines=[]).open().view
    assert view.trade_gains(Trade(0, 1, 0)) == pytest.approx((8, -8))


def test_a_wild_jack_in_the_grid_is_expected_to_cancel_any_card_but_a_joker():
    view = Game(wild_jacks=True).view
    assert view.expected_score(cards("JS KS KH / ? KD KC")) == pytest.approx(0)
