from collections import Counter
from itertools import product
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from games import Game, cards, random_move, tables
from ninehole import Discard, Draw, IllegalMove, Rules, Simulation, Swap, play_match
from ninehole.rules.cards import RANKS
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from ninehole.rules.sampling import Hidden, _shuffled, rebuild
from sample_bots.random import Random as RandomBot
from support import ROOT

TRADING = Rules(
    holes=40,
    rows=1,
    columns=2,
    lines=[],
    opening_cards=1,
    flip_after_discard=True,
    powers=dict.fromkeys(RANKS, "trade"),
)
AWKWARD = [
    *product((Rules.preset(name, holes=2) for name in PRESETS), [3]),
    # A stock of five cards, so that recycled ones are soon laid face down.
    (Rules.preset("cambio", holes=2, decks=1, columns=3), 8),
    # Trades often make the finisher.
    (TRADING, 4),
    (Rules(holes=3, turn_limit=2), 3),
]


def in_every_variant(test):
    for (rules, seats), dawdle in product(AWKWARD, (0.0, 0.8)):
        test = example(table=(for_seats(rules, seats), seats), seed=1, dawdle=dawdle)(test)
    inputs = given(table=tables(), seed=st.integers(0, 999), dawdle=st.sampled_from([0.0, 0.95]))
    return settings(max_examples=25)(inputs(test))


def positions(table, seed, dawdle):
    match, rng = Match(*table, shuffle_by(b"%d" % seed)), Random(seed)
    while not match.over:
        yield match
        match.play(random_move(match, rng, dawdle))


def seen(view):
    return view.seat, view._data, view.legal_actions


def play_out(simulation, rng):
    views = []
    while not simulation.over:
        views.append(seen(simulation.view()))
        simulation.play(rng.choice(simulation.legal_actions))
    return views, simulation.scores


def truth(hole):
    real, done = hole.cards.copy(), hole.cards.reshuffles

    def shuffle(pile, number, count):
        return real._shuffle(pile, number, count + max(0, done - 1))

    return Hidden(bytes(real.grids), bytes(real.stock), real._restocked, shuffle)


@in_every_variant
def test_a_sample_agrees_with_the_view_and_holds_the_whole_pack(table, seed, dawdle):
    rng = Random(seed)
    for match in positions(table, seed, dawdle):
        simulation = Simulation(match.view(), rng)
        assert seen(simulation.view()) == seen(match.view())
        hole = simulation._hole
        held = [*hole.cards.grids, *hole.cards.pile, *hole.cards.stock, hole.hand]
        assert sorted(filter(None, held)) == sorted(table[0]._pack)
        assert len(hole.cards.stock) == match.view().stock_size


@in_every_variant
def test_with_the_true_cards_it_plays_on_as_the_real_hole_does(table, seed, dawdle):
    match, rng, rebuilt = Match(*table, shuffle_by(b"%d" % seed)), Random(seed), []
    while not match.over:
        hole = match.hole
        # With no recycled card left, a view cannot count the reshuffles as `truth` does.
        if hole.cards.stock_size or not hole.cards.reshuffles:
            # The oldest are kept, so that some are followed to the end from far off.
            rebuilt = [*rebuilt[:-4][::8], *rebuilt[-4:], rebuild(match.view(), truth(hole))]
        code = random_move(match, rng, dawdle)
        match.play(code)
        assert rebuilt
        for twin in rebuilt:
            twin.play(code)
            assert twin.scores == hole.scores
            assert hole.scores or seen(twin.view()) == seen(hole.view())
        if hole.scores:
            rebuilt = []


@in_every_variant
def test_a_copy_is_independent_and_meets_the_same_cards(table, seed, dawdle):
    for match in positions(table, seed, dawdle):
        if match.moves_in_hole % 97 == 20 or (match.hole.number, match.moves_in_hole) == (0, 0):
            simulation = Simulation(match.view(), Random(seed))
            twin = simulation.copy()
            assert play_out(twin, Random(1)) == play_out(simulation, Random(1))
            assert len(twin.scores) == table[1]


def is_uniform(samples, pool):
    """By chi-squared, within four standard deviations."""
    counts, copies = Counter(samples), Counter(pool)
    expected = {card: len(samples) * count / len(pool) for card, count in copies.items()}
    chi_squared = sum((counts[card] - mean) ** 2 / mean for card, mean in expected.items())
    freedom = len(copies) - 1
    return counts.keys() == copies.keys() and chi_squared < freedom + 4 * (2 * freedom) ** 0.5


def after(view, rng, *moves):
    simulation = Simulation(view, rng)
    for move in moves:
        simulation.play(move)
    return simulation.view()


def test_draws_and_face_down_cards_are_uniform_over_the_unseen():
    view, rng = Game(preset="six-jokers").open().view, Random(0)
    assert is_uniform([after(view, rng, Draw()).drawn for _ in range(1000)], view.unseen())
    turned = [after(view, rng, Draw(), Swap(5)).top_discard for _ in range(1000)]
    assert is_uniform(turned, view.unseen())


def test_after_a_reshuffle_draws_are_old_discards_and_face_down_cards_are_not():
    game, rng = Game().open(), Random(0)
    view = game.idle(game.view.stock_size).view
    assert is_uniform([after(view, rng, Draw()).drawn for _ in range(800)], [*view.draw_odds()])
    turned = [after(view, rng, Draw(), Swap(5)).top_discard for _ in range(400)]
    assert is_uniform(turned, view.unseen())


def test_a_recycled_card_that_a_rival_hid_lies_where_that_rival_knows_a_card():
    game, rng = (
        Game(preset="cambio", powers=dict.fromkeys([*"789TJQ", "KS", "KC"], "none")),
        Random(0),
    )
    view = game.idle(game.view.stock_size).play("draw, swap 0").view
    assert view.seat == 0
    recycled = [card._code for card in view.draw_odds()]
    grids = [Simulation(view, rng)._hole.cards.grid(1) for _ in range(600)]
    places = [slot for grid in grids for slot in range(4) if grid[slot] in recycled]
    assert len(places) == len(grids)
    assert is_uniform(places, [0, 2, 3])


def test_a_rival_in_a_simulation_knows_its_own_cards_and_not_mine():
    view = Game("AS 2S 3S 4S", preset="cambio").view
    rival = after(view, Random(0), Draw(), Swap(0))
    assert (view.grid, rival.seat, rival.grids[0]) == (cards("? ? 3S 4S"), 1, cards("? ? ? ?"))
    assert [card is not None for card in rival.grid] == [False, False, True, True]
    assert set(cards("3S 4S")) <= set(rival.unseen())


def test_a_wrong_move_changes_nothing_and_a_finished_hole_takes_none():
    simulation = Simulation(Game().open().view, Random(0))
    before = seen(simulation.view())
    with pytest.raises(IllegalMove, match="discard is not legal here"):
        simulation.play(Discard())
    assert (seen(simulation.view()), simulation.scores) == (before, ())
    play_out(simulation, Random(0))
    assert simulation.legal_actions == ()
    with pytest.raises(IllegalMove, match="the hole is over"):
        simulation.play(Draw())
    with pytest.raises(ValueError, match="the hole is over"):
        simulation.view()


def test_the_example_in_the_docs_plays():
    page, names = (ROOT / "docs/search-and-learning.md").read_text(encoding="utf-8"), {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert play_match([names["Closer"], RandomBot], seed=1).places == (1, 2)


@given(cards=st.binary(max_size=300), seed=st.integers(0, 99))
def test_the_quick_shuffle_is_pythons_own(cards, seed):
    ours, pythons = Random(seed), Random(seed)
    assert list(_shuffled(cards, ours)) == pythons.sample(cards, len(cards))
    assert ours.getstate() == pythons.getstate()
