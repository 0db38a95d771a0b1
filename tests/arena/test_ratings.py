"""The fit, and who plays next."""

import random
from collections import defaultdict
from itertools import combinations
from statistics import fmean

import pytest

from ninehole import Rules
from ninehole_server.arena.pairing import Contender, choose_round
from ninehole_server.ratings.anchored_fit import anchored_fit
from ninehole_server.ratings.pair_sums import PairSums, sums_of
from simulations.arena import Field, arena_rounds, normal_noise
from stocking import plan_for, played


def field_of(elos, styles=None, anchors=(0,)):
    return Field(elos, styles or [0] * len(elos), normal_noise(random.Random(1)), 0.15, anchors)


def round_robin(field, deals):
    sums, rng = defaultdict(PairSums), random.Random(2)
    for pair in list(combinations(range(len(field.elos)), 2)) * deals:
        field.play(*pair, sums[pair], rng)
    return anchored_fit(sums, field.anchors, 2)


def test_it_finds_the_true_ratings_on_the_anchors_scale_and_then_rests():
    field = field_of([40 * bot for bot in range(10)], anchors=(1, 8))
    *_, (_, ratings) = arena_rounds(field, 50, random.Random(3))
    assert fmean(ratings[bot].elo for bot in field.anchors) == pytest.approx(1500)
    assert all(rating.high - rating.elo <= 50 for rating in ratings.values())
    assert sum(ratings[bot].low < 1320 + 40 * bot < ratings[bot].high for bot in ratings) >= 9


def test_margins_narrow_an_interval_that_wins_alone_would_leave_wide():
    rating = round_robin(field_of([0] * 6, anchors=range(6)), deals=4)[3]
    by_wins_alone = 1.96 * 347 / 40**0.5 * (5 / 6)
    assert rating.high - rating.elo < 0.7 * by_wins_alone


@pytest.mark.parametrize("style", [-400, 400])
def test_a_bot_whose_margins_mislead_is_rated_by_its_wins(style):
    ratings = round_robin(field_of([0] * 6, [0] * 5 + [style], anchors=range(5)), deals=40)
    assert ratings[5].low < 1500 < ratings[5].high


def test_only_whole_deals_count_and_each_pair_at_a_table_does():
    plan = plan_for("abc", seats=3, rules=Rules(holes=1))
    deal = [played(plan, "abc", 0, rotation) for rotation in range(3)]
    sums = sums_of([*deal, played(plan, "abc", 1)], plan.rules, {"a": 3, "b": 2, "c": 1})
    assert {pair: (own.matches, own.deals) for pair, own in sums.items()} == dict.fromkeys(
        [(1, 2), (1, 3), (2, 3)], (3, 1)
    )
    totals = [dict(zip(record.key.seats, record.totals, strict=True)) for record in deal]
    assert sums[1, 3].raw == sum(each["a"] - each["c"] for each in totals)
    assert sums[1, 3].wins == sum(each["c"] < each["a"] for each in totals)


SETTLED = [Contender(id, 1000 + 100 * id, 10, 900, anchor=id == 4) for id in range(12)]


@pytest.mark.parametrize("seats", [2, 4])
def test_a_newcomer_goes_first_and_meets_an_anchor(seats):
    assert choose_round(SETTLED, seats, 30, random.Random(1)) is None
    doubtful, newcomer = Contender(20, 1500, 200, 10), Contender(21, seconds_used=100)
    round = choose_round([*SETTLED, doubtful, newcomer], seats, 30, random.Random(1))
    assert {newcomer, SETTLED[4]} <= {*round.tables[0]}
    assert {len({*table}) for table in round.tables} == {seats}


@pytest.mark.parametrize("seats", [2, 4])
def test_a_newcomer_and_a_slow_bot_share_no_round(seats):
    quick = Contender(20)
    slow = [Contender(21, seconds_a_match=60), Contender(22, 1500, 99, 9, 60, anchor=True)]
    for seed in range(20):
        for first, apart in ((quick, slow), (slow[0], [quick])):
            round = choose_round([*SETTLED, *slow, quick], seats, 30, random.Random(seed), first)
            bots = {bot for table in round.tables for bot in table}
            assert first in bots and bots.isdisjoint(apart)


def test_a_slow_bot_gets_no_more_of_the_machine_than_a_quick_one():
    costs, used, rng = {20: 5.0, 21: 0.2}, {20: 0.0, 21: 0.0}, random.Random(1)
    for _ in range(100):
        bots = [Contender(id, 1500, 100, 100, costs[id], used[id]) for id in costs]
        round = choose_round([*SETTLED, *bots], 2, 30, rng)
        for bot in (bot for table in round.tables for bot in table if bot.id in used):
            used[bot.id] += 2 * round.deals * bot.seconds_a_match
    assert used[20] == pytest.approx(used[21], rel=0.2)
