import math
from collections import Counter
from itertools import combinations
from random import Random
from statistics import fmean

import pytest

from ninehole_server.formats import format_of
from ninehole_server.model.matches import Result
from ninehole_server.model.tournaments import Extension, StopTerms
from simulations.stopping import simulate
from stocking import plan_for


def field(count):
    return [f"{number:02}" for number in range(count)]


def by_number(table, rotation):
    """The lower number wins."""
    return tuple(1 + sorted(table).index(name) for name in table)


def play(plan, places=by_number, totals=None, out=()):
    """The format at its end, and the draws of each step."""
    format, steps = format_of(plan), []
    for step in format.steps():
        steps.append(list(step))
        format.out = set(out)
        for stage, round, table, _ in steps[-1]:
            for rotation in range(plan.seats if format.out.isdisjoint(table) else 0):
                placed = places(table, rotation)
                format.add(Result(b"", table, totals or placed, placed, (), (), stage, round))
    return format, steps


def titles(format):
    return {name: merit.title for name, merit in format.scores().items()}


@pytest.mark.parametrize("bots, seats", [(2, 2), (5, 2), (40, 2), (9, 3), (9, 8), (17, 5)])
def test_in_a_round_robin_every_table_plays_every_round_once(bots, seats):
    format, (draws,) = play(plan_for(field(bots), seats, rounds=2))
    tables = combinations(field(bots), seats)
    assert Counter((d.round, d.table) for d in draws) == Counter(
        (r, t) for t in tables for r in (0, 1)
    )
    assert format.most_matches() == seats * len(draws)


def test_each_update_adds_only_what_is_missing_after_all_that_came_before():
    earlier = Extension(2, 2, b"a"), Extension(3, 2, b"b")
    _, steps = play(plan_for("abc", rounds=3, earlier=earlier))
    assert [[(d.round, "".join(d.table), d.extension) for d in step] for step in steps] == [
        [(0, "ab", 0), (1, "ab", 0)],
        [(0, "ac", 1), (0, "bc", 1), (1, "ac", 1), (1, "bc", 1)],
        [(2, "ab", 2), (2, "ac", 2), (2, "bc", 2)],
    ]


@pytest.mark.parametrize("seats", [2, 3])
def test_in_a_gauntlet_the_first_bot_and_its_new_versions_face_each_table_of_the_rest(seats):
    plan = plan_for([*"abcd", "a@2"], seats, format="gauntlet", earlier=(Extension(4, 1, b""),))
    format, steps = play(plan)
    for hero, draws in zip(["a", "a@2"], steps, strict=True):
        assert [d.table for d in draws] == [
            (hero, *rest) for rest in combinations("bcd", seats - 1)
        ]
    assert format.most_matches() == seats * sum(map(len, steps))


def can_pair_off(names, met):
    if not names:
        return True
    first, *rest = names
    fresh = (rival for rival in rest if frozenset((first, rival)) not in met)
    return any(can_pair_off([name for name in rest if name != rival], met) for rival in fresh)


@pytest.mark.parametrize("bots", [2, 3, 6, 7, 10])
def test_a_swiss_repeats_no_pairing_while_another_exists_and_shares_byes_fairly(bots):
    for seed in range(15):
        rng, names = Random(seed), field(bots)
        plan = plan_for(names, format="swiss", terms=StopTerms(stages=bots + 1))
        format, steps = play(plan, lambda *_, rng=rng: rng.choice([(1, 2), (2, 1)]))
        met, byes = set(), Counter(dict.fromkeys(names, 0))
        assert len(steps) == bots + 1
        for draws in steps:
            pairs, seated = {frozenset(d.table) for d in draws}, [n for d in draws for n in d.table]
            assert len(set(seated)) == len(seated) == bots // 2 * 2
            due = [name for name in names if byes[name] == min(byes.values())] if bots % 2 else [""]
            possible = any(can_pair_off([n for n in names if n != bye], met) for bye in due)
            assert pairs.isdisjoint(met) == possible
            met |= pairs
            byes.update(set(names) - set(seated))
            assert max(byes.values()) - min(byes.values()) <= 1
        assert format.most_matches() == 2 * sum(map(len, steps))


def test_a_swiss_pairs_like_scores_and_ranks_by_score():
    format, steps = play(plan_for(field(8), format="swiss", terms=StopTerms(stages=3)))
    assert [d.table for d in steps[1]] == [("00", "02"), ("04", "06"), ("01", "03"), ("05", "07")]
    assert [titles(format)[name] for name in ("00", "04", "07")] == ["3", "2", "0"]


@pytest.mark.parametrize("bots", [2, 3, 5, 8, 13])
def test_a_knockout_gives_byes_to_the_top_seeds_who_meet_last(bots):
    format, steps = play(plan_for(field(bots), format="knockout"))
    byes = 2 ** math.ceil(math.log2(bots)) - bots
    assert sorted(name for draw in steps[0] for name in draw.table) == field(bots)[byes:]
    assert [draw.table for draw in steps[-1]] == [("00", "01")]
    assert (titles(format)["00"], titles(format)["01"]) == ("won", "final")
    assert format.most_matches() == 2 * sum(map(len, steps))


@pytest.mark.parametrize("totals, winner", [((5, 5), "a"), ((6, 5), "b")])
def test_a_knockout_tie_plays_on_up_to_a_limit_and_then_goes_by_points_and_seed(totals, winner):
    plan = plan_for("ab", format="knockout", rounds=2, terms=StopTerms(tiebreak_rounds=3))
    format, steps = play(plan, lambda _, rotation: [(1, 2), (2, 1)][rotation], totals)
    assert [[draw.round for draw in step] for step in steps] == [[0, 1], [2], [3], [4]]
    assert titles(format)[winner] == "won"


def test_a_withdrawn_bot_gives_a_walkover():
    format, _ = play(plan_for("abcd", format="knockout"), out="a")
    assert titles(format) == {"a": "last 4", "b": "won", "c": "last 4", "d": "final"}


def test_auto_stops_sooner_the_further_apart_the_bots_are_and_is_seldom_wrong():
    terms, lengths = StopTerms(auto=True, confidence=0.8, elo_margin=80), []
    for gap in (200, 100, 40):
        runs = [simulate(gap, terms, 10, 200, seed) for seed in range(10)]
        lengths.append(fmean(rounds for rounds, _, _ in runs))
        assert sum(wrong for _, wrong, _ in runs) <= 2
    assert lengths[0] < lengths[1] < lengths[2] < 200
