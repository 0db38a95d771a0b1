"""The published figures are from the tests of atomflunder/skillratings and of fastchess, and from
the citation data of R's BradleyTerry2."""

from itertools import count
from random import Random

import pytest

from ninehole_server.model.matches import Result
from ninehole_server.ratings import running_elo
from ninehole_server.ratings.fit import ELO_PER_LOGIT, Fit
from ninehole_server.ratings.ladder import Ladder, Version
from ninehole_server.ratings.standings import Scoreboard
from ninehole_server.ratings.tally import Tally
from simulations.coverage import Scenario, coverage

WIN, TIE, LOSS = (1, 2), (1, 1), (2, 1)
_deals = count()


def deals(bots, outcomes, times=1):
    """Results of that many deals, in each of which the matches had these outcomes."""
    zeros = (0,) * len(bots)
    return [
        Result(key, tuple(bots), places, places, zeros, zeros)
        for key in [b"%d" % next(_deals) for _ in range(times)]
        for places in outcomes
    ]


def fit_of(results, **options):
    tally = Tally()
    for result in results:
        tally.add(result.deal, result.bots, result.places)
    return Fit(tally, **options)


def standings_of(names, results, withdrawn=()):
    board = Scoreboard(names)
    for result in results:
        board.add(result)
    for name in withdrawn:
        board.withdraw(name, "why")
    return board.standings()


@pytest.mark.parametrize(
    "before, after", [((1000, 1000), (1016, 984)), ((500, 1500), (531.90, 1468.10))]
)
def test_running_elo_matches_published_updates(before, after):
    ratings = dict(zip("ab", before, strict=True))
    running_elo.update(ratings, "ab", WIN)
    assert (ratings["a"], ratings["b"]) == pytest.approx(after, abs=0.005)


def test_running_elo_matches_the_published_expectation():
    assert running_elo.expected_score(2251, 1934) == pytest.approx(0.8611, abs=5e-5)


def test_a_larger_table_shares_one_k_among_its_pairs():
    ratings = {}
    running_elo.update(ratings, "abc", (1, 2, 3))
    assert ratings == {"a": 1516, "b": 1500, "c": 1484}


def test_the_fit_matches_the_published_citation_data():
    wins = [[0, 730, 498, 221], [33, 0, 68, 17], [320, 813, 0, 142], [284, 276, 325, 0]]
    results = [
        result
        for winner, row in zip("abcd", wins, strict=True)
        for loser, times in zip("abcd", row, strict=True)
        for result in deals(winner + loser, [WIN], times)
    ]
    fit = fit_of(results, prior=0)
    strengths = [fit.gap(bot, "a").elo / ELO_PER_LOGIT for bot in "bcd"]
    assert strengths == pytest.approx([-2.9491, -0.4796, 0.2690], abs=1e-4)
    assert sum(fit.rating(bot).elo for bot in "abcd") / 4 == pytest.approx(1500)


def test_a_chain_is_not_rated_by_pooled_score():
    results = deals("ab", [WIN], 750) + deals("ab", [LOSS], 250)
    results += deals("bc", [WIN], 75) + deals("bc", [LOSS], 25)
    for fit, tolerance in ((fit_of(results, prior=0), 0.005), (fit_of(results), 2)):
        gaps = [fit.gap("a", "b").elo, fit.gap("b", "c").elo]
        assert gaps == pytest.approx([190.85] * 2, abs=tolerance)


@pytest.mark.parametrize(
    "counts, elo, error",
    [((34, 54, 63, 64, 75), 55.58, 27.65), ((332, 433, 498, 333, 334), -8.64, 10.33)],
)
def test_intervals_match_those_published_for_mirrored_pairs(counts, elo, error):
    pairs = [(LOSS, LOSS), (LOSS, TIE), (WIN, LOSS), (WIN, TIE), (WIN, WIN)]
    results = [r for pair, n in zip(pairs, counts, strict=True) for r in deals("ab", pair, n)]
    gap = fit_of(results).gap("a", "b")
    assert (gap.elo, (gap.high - gap.low) / 2) == pytest.approx((elo, error), abs=0.15)


def test_the_matches_of_one_deal_are_one_sample():
    def width(results):
        gap = fit_of(results).gap("a", "b")
        return gap.high - gap.low

    together = deals("ab", [WIN, WIN], 200) + deals("ab", [LOSS, LOSS], 200)
    apart = deals("ab", [WIN], 400) + deals("ab", [LOSS], 400)
    assert width(together) / width(apart) == pytest.approx(2**0.5, rel=0.02)


def test_a_sweep_is_finite_and_its_interval_admits_what_was_not_seen():
    fit = fit_of(deals("ab", [WIN, WIN], 50))
    gap = fit.gap("a", "b")
    # A bot that wins 97% of deals, which is 600 Elo, sweeps fifty of them one time in five.
    assert 300 < gap.low < 600 < gap.elo < 1000 < gap.high < 3000
    assert fit.tells_apart("a", "b")
    assert not fit_of(deals("ab", [WIN, WIN], 2)).tells_apart("a", "b")


@pytest.mark.parametrize("outcomes", [[TIE, TIE], [WIN, LOSS]])
def test_nothing_but_ties_keeps_an_honest_width(outcomes):
    gap = fit_of(deals("ab", outcomes, 20)).gap("a", "b")
    # Sweeping one deal in ten, which is 35 Elo, goes unseen in twenty one time in eight.
    assert gap.elo == pytest.approx(0) and 35 < gap.high == pytest.approx(-gap.low)


def test_a_larger_table_counts_as_its_pairs():
    table = fit_of(deals("abc", [(1, 2, 2)], 10))
    pairs = fit_of(deals("ab", [WIN], 10) + deals("ac", [WIN], 10) + deals("bc", [TIE], 10))
    assert [table.rating(b).elo for b in "abc"] == pytest.approx(
        [pairs.rating(b).elo for b in "abc"]
    )


def test_the_order_of_matches_does_not_matter():
    rng = Random(1)
    results = [
        result
        for _ in range(60)
        for result in deals(rng.sample("abcd", 2), rng.choices([WIN, WIN, TIE, LOSS], k=2))
    ]
    first, second = standings_of("abcd", results), standings_of("dcba", rng.sample(results, 120))
    assert len(first) == 4
    for row, other in zip(first, second, strict=True):
        assert (row.name, row.wins, row.ties) == (other.name, other.wins, other.ties)
        assert (row.rating.elo, row.rating.low) == pytest.approx(
            (other.rating.elo, other.rating.low)
        )


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario("luck of the seat", bots=4, seats=2, rounds=20, spread=200, seat_luck=1.5),
        Scenario("luck of the deal", bots=3, seats=2, rounds=30, spread=300, deal_luck=0.8),
        Scenario("larger table", bots=4, seats=4, rounds=20, spread=200, deal_luck=0.4),
    ],
    ids=lambda scenario: scenario.name,
)
def test_intervals_cover_the_truth_about_95_percent_of_the_time(scenario):
    assert 0.925 <= coverage(scenario, tournaments=250) <= 0.98


def test_standings_share_ranks_and_mark_neighbours_that_are_too_close():
    results = deals("ab", [WIN, LOSS], 30) + deals("ac", [WIN] * 2, 30) + deals("bc", [WIN] * 2, 30)
    rows = [
        (r.name, r.rank, r.close_to_next, r.wins, r.losses) for r in standings_of("cba", results)
    ]
    assert rows == [("a", 1, True, 90, 30), ("b", 1, False, 90, 30), ("c", 3, False, 0, 120)]


def test_a_withdrawn_bots_matches_are_left_out_of_the_fit():
    fair = deals("ab", [WIN, TIE], 5)
    rows = standings_of("abc", fair + deals("bc", [WIN, WIN], 5), withdrawn="c")
    assert rows[:2] == standings_of("ab", fair)
    assert (rows[2].name, rows[2].rating, rows[2].losses) == ("c", None, 10)


def test_running_elo_carries_across_versions_and_the_fit_does_not():
    ladder, rival = Ladder(), Version("b", 1)
    ladder.add_tournament(1, {"a": Version("a", 1), "b": rival}, deals("ab", [WIN, WIN], 10))
    ladder.add_tournament(2, {"a": Version("a", 2), "b": rival}, deals("ab", [LOSS, LOSS]))
    old, _, new = ladder.rows()
    assert (old.version.number, old.current, new.version.number, new.current) == (1, False, 2, True)
    assert new.rating.elo < 1500 < new.running_elo < ladder.history[0].running_elo


def test_a_seeded_tournament_played_twice_is_no_more_evidence():
    results = deals("ab", [WIN, WIN], 120) + deals("ab", [LOSS, LOSS], 80)
    ladder, widths = Ladder(), []
    for tournament in (1, 2):
        ladder.add_tournament(tournament, {name: Version(name, 1) for name in "ab"}, results)
        widths.append(ladder.rows()[0].rating.high - ladder.rows()[0].rating.low)
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_bots_that_never_met_are_in_separate_groups():
    fit = fit_of(deals("ab", [WIN]) + deals("cd", [WIN]) + deals("de", [WIN]))
    assert (fit.groups, fit.gap("a", "c")) == ([["a", "b"], ["c", "d", "e"]], None)
