from itertools import cycle, islice
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from games import Game, random_move
from ninehole import Rules
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from ninehole_server.config.flags import Flags
from ninehole_server.judge.use import is_slow, judged, when_to_judge
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.model.matches import MatchKey, MatchRecord
from ninehole_server.plans.practice import plan_duel
from ninehole_server.ratings.luck import USUAL_WEIGHTS, Luck, duel_measures
from ninehole_server.ratings.luck_weights import LuckWeights
from ninehole_server.ratings.margins import Mean
from ninehole_server.ratings.reveals import DRAWN, Reveals
from sample_bots.champion._game import game_of
from sample_bots.champion._weights import shipped_model
from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.tactician import Tactician
from simulations.duels import duel_in_process


def record_of(match, key=b""):
    seats = tuple(map(str, range(match.seats)))
    moves, holes = bytes(match.moves), len(match.scores)
    return MatchRecord(MatchKey(0, 0, 0, seats, key), moves, match.totals, (), (), (), holes)


def orders_of(pack):
    if not pack:
        yield ()
    for card in set(pack):
        at = pack.index(card)
        yield from ((card, *rest) for rest in orders_of(pack[:at] + pack[at + 1 :]))


FOUR_RANKS = 5, 5, 5, 33, 33, 33, 37, 49
THREE_RANKS = 5, 5, 5, 33, 33, 33, 33, 33, 49  # Enough for two turns each, with no reshuffle.
LONGER = {"opening_cards": 1, "turn_limit": 2}


@pytest.mark.parametrize(
    "pack, more",
    [
        (FOUR_RANKS, {"powers": {"9": "peek-trade"}}),
        (THREE_RANKS, {"flip_turn": True, "flip_after_discard": True, "skip_flip": "always"}),
        (THREE_RANKS, LONGER | {"last_round": False, "keep_negative": True}),
        (THREE_RANKS, LONGER | {"finisher_knocks": True, "knock_penalty": "add"}),
        ((5,) * 4 + (33,) * 7, {"columns": 2, "lines": ["rows", "columns"], "set_bonus": {2: -9}}),
    ],
    ids=["powers", "flips", "no last round", "a finisher's penalty", "set bonuses"],
)
def test_luck_sums_to_exactly_zero_over_every_order_of_a_small_pack(monkeypatch, pack, more):
    """The bots choose by what they see."""
    options = {"rows": 2, "columns": 1, "opening_cards": 0, "holes": 1, "turn_limit": 1}
    rules = for_seats(Rules(**options | more), 2)
    vars(rules)["_pack"] = pack
    total, spread, luck, game = 0, 0, Luck(rules), game_of(rules)
    network = shipped_model(rules).network(game, 2)  # A duel on this grid would not be judged.
    monkeypatch.setattr("ninehole_server.judge.luck.find_network", lambda *_: network)
    for order in orders_of(pack):

        def shuffle(*_, order=order):
            return list(order)

        match = Match(rules, 2, shuffle)
        while not match.over:
            legal = match.view().legal_actions
            match.play(match.hole.menu.find(Random(match.hole.observe()).choice(legal)))
        with patch("ninehole_server.replay.walk.shuffle_by", return_value=shuffle):
            record = judged(record_of(match), rules)
            found = duel_measures(luck.measure(Reveals(record, rules)), record, [1, -1], method=2)
        total, spread = total + found, spread + abs(found)
    assert np.abs(total[..., : len(USUAL_WEIGHTS)]).max() < 1e-6 and np.abs(total).max() < 0.01
    assert all(part.sum() > 500 for part in np.dsplit(spread, [len(USUAL_WEIGHTS)]))


def luck_in(game, measure):
    """By seat."""
    with patch("ninehole_server.replay.walk.shuffle_by", return_value=game.match._shuffle):
        seen = Reveals(record_of(game.match), game.match.rules)
    return Luck(game.match.rules).measure(seen)[0, :, list(USUAL_WEIGHTS).index(measure)]


@pytest.mark.parametrize(
    "last_two, options",
    [
        ("2S 2H", {"keep_negative": True}),
        ("5D 5C", {"set_bonus": {2: -10}}),
        ("KS KH", {"finisher_knocks": True, "knock_penalty": "add"}),
    ],
)
def test_the_luck_of_the_last_card_is_what_it_changed_the_margin_by(last_two, options):
    """Seat 0 finishes with 3 points. Seat 1 has a pair of fives, and one card face down."""
    third, last = last_two.split()
    margins, lucks = [], []
    for card in last, "9C":
        top = f"AS KD 2D 7C  5S {third} 5H {card}  8D 4C QC"
        game = Game(top, rows=2, columns=2, opening_cards=3, **options)
        game.play("flip 0, flip 1, flip 2, flip 0, flip 1, flip 2, draw, swap 3, draw, discard")
        margins.append(np.subtract(*game.match.totals))
        lucks.append(-np.subtract(*luck_in(game, "scored")))
    assert np.subtract(*lucks) == pytest.approx(np.subtract(*margins), abs=0.01)


def test_with_no_last_round_the_finishers_discard_is_no_luck_for_the_next_seat():
    options = {"last_round": False, "opening_cards": 3}
    game = Game("AS KD 2D KC  5S 9S 5H 9C  8D 4C", rows=2, columns=2, **options)
    game.play("flip 0, flip 1, flip 2, flip 0, flip 1, flip 2, draw, swap 3")
    assert game.match.over and not luck_in(game, "uncovered").any()


@pytest.mark.parametrize("preset", PRESETS)
def test_each_card_comes_from_its_pool_and_the_pools_hold_what_nobody_has_seen(preset):
    rules, rng = for_seats(Rules.preset(preset, holes=4), 3), Random(preset)
    match = Match(rules, 3, shuffle_by(b"key"))
    while not match.over:
        match.play(random_move(match, rng, dawdle=0.9 * (match.hole.number % 2)))
    seen = Reveals(record_of(match, b"key"), rules)
    pools = np.frombuffer(seen.pools, np.uint8).reshape(len(seen.rows), -1)
    assert {row.hole for row in seen.rows} == {hole.number for hole in seen.holes} == {0, 1, 2, 3}
    assert all(pool[row.card] for pool, row in zip(pools, seen.rows, strict=True))
    for hole in seen.holes:
        rows = [at for at, row in enumerate(seen.rows) if row.hole == hole.number]
        left = pools[rows[-1]].sum() - 1
        # After a reshuffle, the stock and the grids' unseen cards are separate pools.
        from_grids = hole.cards.reshuffles and seen.rows[rows[-1]].how != DRAWN
        assert left == (0 if from_grids else hole.cards.stock_size)


def test_taking_the_luck_out_narrows_the_error_and_keeps_the_margin():
    duel = duel_in_process([(Greedy, {"threshold": 4}), (Greedy, {"threshold": 5})], 1, 160)
    assert duel.margin.error < duel.raw_margin.error / 1.7
    assert duel.document(complete=True, scheduled=160)["saving"] > 8
    assert abs(duel.margin.value - duel.raw_margin.value) < 2.5 * duel.raw_margin.error


def test_taking_the_luck_out_helps_from_the_start_between_bots_that_seldom_differ():
    """One hole in twenty is played differently, and luck is three quarters of its variance."""
    rng, usual = np.random.default_rng(1), np.array([*USUAL_WEIGHTS.values()])
    raw, corrected = [], []
    for _ in range(50):
        weights = LuckWeights(usual)
        for _ in range(20):
            differs = rng.random(9) < 0.05
            luck = rng.normal(size=(9, len(usual))) * differs[:, None]
            margins = luck @ usual + rng.normal(size=9) * differs * (usual @ usual / 3) ** 0.5
            raw.append(margins.mean())
            corrected.append(weights.correct(margins, luck))
    assert np.var(corrected) < np.var(raw) / 3


def test_a_measure_that_has_been_tiny_gets_no_wild_weight():
    weights = LuckWeights(np.array([1.0, 0.5]))
    weights.correct(np.array([8.0, 0, 0]), np.array([[2, 1e-3], [0, 0], [0, 0]]))
    assert abs(weights.correct(np.array([2.5]), np.array([[0, 5.0]]))) < 0.1


def test_the_judge_takes_out_more_luck_and_keeps_the_margin():
    players = [(Tactician, {}), (Counter, {})]
    plain, by_judge = (duel_in_process(players, 1, 60, judge=judge) for judge in (False, True))
    assert by_judge.margin.error < plain.margin.error * 0.95
    assert abs(by_judge.margin.value - plain.margin.value) < 2 * plain.margin.error


@pytest.mark.parametrize(
    "matches, fixed, seed, wanted",
    [
        (20, True, 1, "always"),
        (2000, True, None, "always"),
        (18, True, None, "never"),
        (2002, True, None, "if slow"),
        (400, False, None, "if slow"),
        (400, False, 1, "never"),
    ],
)
def test_the_judge_is_used_where_it_is_worth_its_time(matches, fixed, seed, wanted):
    flags = Flags(database=Path(), settings={} if seed is None else {"seed": seed})
    plan = plan_duel(["greedy"] * 2, matches, DuelTerms(fixed_length=fixed), flags)
    assert when_to_judge(plan) == wanted


def test_one_slow_first_answer_does_not_make_a_bot_slow():
    assert not is_slow([1.0] + [1e-4] * 99) and is_slow([0.01, 1e-4] * 50)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_bot_against_itself_has_no_margin_among_rivals_too(preset):
    players = [(Greedy, {}), (Greedy, {}), (Counter, {}), (Greedy, {"threshold": 6})]
    duel = duel_in_process(players, 1, 12, judge=True, preset=preset, options={"holes": 2})
    assert (duel.margin.value, duel.margin.error, duel.swings) == (pytest.approx(0),) * 2 + ([],)


def verdict_on(draw, most, equal_within):
    mean = Mean()
    while mean.count < most and mean.verdict(equal_within, sequential=True) == "undecided":
        mean.add(draw())
    return mean.verdict(equal_within, sequential=True)


@pytest.mark.parametrize("shape", ["normal", "seldom differing", "lopsided"])
def test_looking_after_every_deal_gives_few_false_verdicts(shape):
    rng = Random(shape)
    draw = {
        "normal": lambda: rng.gauss(0, 3),
        "seldom differing": lambda: rng.gauss(0, 2) * (rng.random() < 0.03),
        "lopsided": lambda: 1.9 if rng.random() < 0.05 else -0.1,
    }[shape]
    verdicts = [verdict_on(draw, 600, equal_within=0) for _ in range(200)]
    assert verdicts.count("undecided") >= 0.95 * len(verdicts)


@pytest.mark.parametrize(
    "truth, wanted, barred",
    [(0.3, "first", "equal"), (-0.3, "second", "equal"), (0, "equal", "first")],
)
def test_equal_means_within_the_margin(truth, wanted, barred):
    rng = Random(truth)
    verdicts = [verdict_on(lambda: rng.gauss(truth, 0.8), 5000, 0.3) for _ in range(100)]
    assert verdicts.count(wanted) >= 93 and verdicts.count(barred) <= 5


@pytest.mark.parametrize("margin, sequential", [(0.4, True), (0.4, False), (0.0, True)])
def test_the_deals_that_a_verdict_needs_are_foreseen(margin, sequential):
    mean, samples = Mean(), cycle([margin - 1, margin + 1])
    for sample in islice(samples, 20):
        mean.add(sample)
    foreseen = mean.deals_for_verdict(0.1, sequential)
    while mean.verdict(0.1, sequential) == "undecided":
        mean.add(next(samples))
    assert mean.count > 20 and foreseen == pytest.approx(mean.count, rel=0.15)


@pytest.mark.parametrize("truth, spread", [(0.3, 0.6), (-1.5, 3)])
def test_the_margin_of_a_duel_that_stops_early_is_not_overstated(truth, spread):
    rng, plain, allowed = Random(1), Mean(), Mean()
    for _ in range(1500):
        mean = Mean()
        while mean.verdict(0.1, sequential=True) == "undecided":
            mean.add(rng.gauss(truth, spread))
        plain.add(mean.value / truth - 1)
        allowed.add((mean.value - mean.overstatement()) / truth - 1)
    assert plain.value > 6 * plain.error and abs(allowed.value) < 2.5 * allowed.error


def test_no_number_of_deals_shows_that_equal_bots_are_exactly_equal():
    mean = Mean()
    for sample in (-1, 1):
        mean.add(sample)
    assert mean.deals_for_verdict(0, sequential=True) is None
